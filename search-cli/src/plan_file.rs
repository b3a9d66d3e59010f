//! Replaces the plan file in one step, so that it never holds half a plan.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::args::Files;
use crate::report::Report;

pub struct PlanFile {
    path: PathBuf,
    /// A device or a pipe is written to, never replaced.
    is_stream: bool,
}

impl PlanFile {
    /// Fails now, and not after a long search, if the file could not be written.
    pub fn prepare(path: &Path, inputs: &Files) -> Result<Self, Report> {
        let kind = fs::metadata(path).map(|metadata| metadata.file_type());
        let file = Self {
            // A link stays a link.
            path: path.canonicalize().unwrap_or_else(|_| path.to_owned()),
            is_stream: kind.as_ref().is_ok_and(|kind| !kind.is_file()),
        };
        let is_this = |input: &Path| input.canonicalize().is_ok_and(|input| input == file.path);
        let usable = if kind.is_ok_and(|kind| kind.is_dir()) {
            Err(io::ErrorKind::IsADirectory.into())
        } else if file.is_stream {
            Ok(())
        } else if is_this(&inputs.domain) || is_this(&inputs.problem) {
            Err(io::Error::other("it is one of the task's files"))
        } else {
            file.draft().map(drop)
        };
        usable.map_err(|error| Report::error(file.complaint(&error)))?;
        Ok(file)
    }

    pub fn write(&self, plan: &str) -> Result<(), String> {
        let written = if self.is_stream {
            fs::write(&self.path, plan)
        } else {
            self.replace(plan)
        };
        written.map_err(|error| self.complaint(&error))
    }

    fn replace(&self, plan: &str) -> io::Result<()> {
        let mut draft = self.draft()?;
        draft.as_file_mut().write_all(plan.as_bytes())?;
        if let Ok(old) = fs::metadata(&self.path) {
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.persist(&self.path)?;
        Ok(())
    }

    /// A new file beside the plan file, with the permissions of any new file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().unwrap_or(Path::new("."));
        tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))
    }

    fn complaint(&self, error: &io::Error) -> String {
        format!("cannot write {}: {error}", self.path.display())
    }
}
