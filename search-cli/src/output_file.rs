//! Replaces a file in one step, so that it never holds half a plan or page.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{self, Path, PathBuf};

use same_file::Handle;
use tempfile::NamedTempFile;

use crate::args::Files;
use crate::report::Report;
use crate::watchdog::{Standing, Watchdog};

pub struct OutputFile {
    /// As the user gave it.
    name: PathBuf,
    target: Target,
}

#[derive(PartialEq)]
enum Target {
    /// The whole path of an ordinary file, past any links. It need not exist.
    File(PathBuf),
    /// A device or a pipe, which is written to and never replaced.
    Stream,
    /// The file that standard output or standard error goes to, which may hold more than ours.
    Standard(Handle),
}

impl OutputFile {
    /// Fails now, and not after a long search, if the file could not be written.
    pub fn prepare(path: &Path, inputs: &Files, watchdog: &Watchdog) -> Result<Self, Report> {
        let _no_exit_with_a_draft = watchdog.standing();
        let target = target(path, inputs).map_err(|e| Report::error(complaint(path, &e)))?;
        let name = path.to_owned();
        Ok(Self { name, target })
    }

    pub fn would_replace(&self, other: &Self) -> bool {
        matches!(self.target, Target::File(_)) && self.target == other.target
    }

    /// Writes the text and then calls `done`. If an ordinary file is replaced, the command does
    /// not end between the two.
    pub fn write(
        &self,
        text: &str,
        watchdog: &Watchdog,
        done: impl FnOnce(&mut Standing),
    ) -> Result<(), String> {
        let written = match &self.target {
            Target::File(path) => {
                let replaced = replace(path, text, watchdog, done);
                return replaced.map_err(|error| complaint(&self.name, &error));
            }
            Target::Stream => fs::write(&self.name, text),
            Target::Standard(handle) => handle.as_file().write_all(text.as_bytes()),
        };
        written.map_err(|error| complaint(&self.name, &error))?;
        done(&mut watchdog.standing());
        Ok(())
    }
}

fn complaint(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {error}", path.display())
}

fn target(path: &Path, inputs: &Files) -> io::Result<Target> {
    let whole = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        Ok(old) if !old.is_file() => return Ok(Target::Stream),
        Ok(old) => {
            // Renaming over a file asks nothing of its permissions.
            let this = Handle::from_file(File::options().append(true).open(path)?)?;
            let standard = [Handle::stdout(), Handle::stderr()].into_iter().flatten();
            if let Some(standard) = { standard }.find(|standard| *standard == this) {
                return Ok(Target::Standard(standard));
            }
            if old.permissions().readonly() {
                return Err(io::Error::other("it is read-only"));
            }
            path.canonicalize()?
        }
        Err(error) if error.kind() == ErrorKind::NotFound => new_file(path)?,
        Err(error) => return Err(error),
    };
    let is_this = |input: &Path| input.canonicalize().is_ok_and(|input| input == whole);
    if is_this(&inputs.domain) || is_this(&inputs.problem) {
        return Err(io::Error::other("it is one of the task's files"));
    }
    draft(&whole)?;
    Ok(Target::File(whole))
}

/// Where a file that does not exist would be made. A link to nothing stays a link.
fn new_file(path: &Path) -> io::Result<PathBuf> {
    let names_a_folder = path.to_string_lossy().ends_with(path::is_separator);
    let path = path::absolute(path)?;
    let parts = path.parent().zip(path.file_name());
    let (folder, name) = parts
        .filter(|_| !names_a_folder)
        .ok_or(ErrorKind::IsADirectory)?;
    match path.read_link() {
        Ok(link) => new_file(&folder.join(link)),
        Err(_) => Ok(folder.canonicalize()?.join(name)),
    }
}

/// A new file beside `path`, with the permissions of any new file.
fn draft(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().expect("the path is whole");
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}

fn replace(
    path: &Path,
    text: &str,
    watchdog: &Watchdog,
    done: impl FnOnce(&mut Standing),
) -> io::Result<()> {
    let file = {
        let mut standing = watchdog.standing();
        let (file, name) = draft(path)?.into_parts();
        standing.draft = Some(name);
        file
    };
    let filled = fill(file, text, path);
    let mut standing = watchdog.standing();
    let draft = standing.draft.take().expect("only an exit takes it");
    filled?;
    draft.persist(path)?;
    done(&mut standing);
    Ok(())
}

fn fill(mut draft: File, text: &str, replaced: &Path) -> io::Result<()> {
    let Ok(old) = fs::metadata(replaced) else {
        return draft.write_all(text.as_bytes());
    };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only some users may give a file away, and the others still want their plan.
        let _ = fchown(&draft, None, Some(old.gid()));
        let _ = fchown(&draft, Some(old.uid()), None);
    }
    draft.set_permissions(old.permissions())?;
    draft.write_all(text.as_bytes())?;
    // Some disks say only now that they are full.
    draft.sync_data()
}
