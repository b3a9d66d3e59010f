//! `search-plan solve --report`.

use std::path::{Path, absolute};

use search_core::search::PlanFor;
use search_core::{Situation, picture};

use crate::args::Solve;
use crate::plan_file::PlanFile;
use crate::report::Report;

/// Where the page goes.
pub struct Page(PlanFile);

impl Page {
    pub fn prepare(options: &Solve) -> Result<Option<Self>, Report> {
        let Some(path) = &options.report else {
            return Ok(None);
        };
        let whole = |path: &Path| path.canonicalize().or_else(|_| absolute(path)).ok();
        if options.plan_file.as_deref().map(whole) == Some(whole(path)) {
            return Err(Report::error("--report and --plan-file name the same file"));
        }
        Ok(Some(Self(PlanFile::prepare(path, &options.task)?)))
    }

    /// A plan whose page cannot be written is still printed.
    pub fn write(&self, task: &Situation, plan: &PlanFor<Situation>, report: Report) -> Report {
        let page = picture::plan_page(task, plan.actions()).map_err(|error| error.to_string());
        match page.and_then(|page| self.0.write(&page)) {
            Ok(()) => report,
            Err(complaint) => report.failed(complaint),
        }
    }
}
