//! `search-plan solve`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use search_core::pddl::Score;
use search_core::search::PlanFor;
use search_core::{Ending, NoPlan, Planner, ScheduleFor, Situation, Stats};
use serde_json::json;

use crate::args::Solve;
use crate::found::Found;
use crate::output_file::OutputFile;
use crate::report::{Report, Status, counted, worded};
use crate::task::{self, Phases};
use crate::watchdog::{Standing, Watchdog};

pub fn solve(options: &Solve, watchdog: &Watchdog) -> Result<Report, Report> {
    let prepare = |path: &Option<PathBuf>| {
        let prepare = |path| OutputFile::prepare(path, &options.task, watchdog);
        path.as_deref().map(prepare).transpose()
    };
    let (plan_file, page_file) = (prepare(&options.plan_file)?, prepare(&options.report)?);
    if let (Some(plan_file), Some(page_file)) = (&plan_file, &page_file)
        && page_file.would_replace(plan_file)
    {
        return Err(Report::error("--report and --plan-file name the same file"));
    }
    if options.verbose {
        watchdog.progress.show_log();
    }
    let mut phases = Phases::default();
    let task = task::ground(&options.task, watchdog, &mut phases)?;

    watchdog.progress.show("searching");
    let solver = Solver {
        options,
        watchdog,
        task,
        plan_file,
        phases,
        began: Instant::now(),
    };
    match task.instance().is_timed() {
        true => solver.solve::<ScheduleFor<Situation>>(page_file),
        false => solver.solve::<PlanFor<Situation>>(page_file),
    }
}

struct Solver<'a> {
    options: &'a Solve,
    watchdog: &'a Watchdog,
    task: &'a Situation,
    plan_file: Option<OutputFile>,
    /// Those before the search.
    phases: Phases,
    began: Instant,
}

impl Solver<'_> {
    fn solve<F: Found>(&self, page_file: Option<OutputFile>) -> Result<Report, Report> {
        let (report, plan) = self.search::<F>()?;
        let Some(page_file) = page_file else {
            // Freeing a long plan would only delay the exit.
            std::mem::forget(plan);
            return Ok(report);
        };
        self.watchdog.standing().report = Some(report.clone().note("the report was not written"));
        let done = |standing: &mut Standing| standing.report = Some(report.clone());
        match (plan.page(self.task)).and_then(|page| page_file.write(&page, self.watchdog, done)) {
            Ok(()) => Ok(report),
            Err(complaint) => Err(report.failed(complaint)),
        }
    }

    fn search<F: Found>(&self) -> Result<(Report, F), Report> {
        let mode = &self.options.mode;
        let planner = match (mode.fast, mode.anytime) {
            (true, _) => Planner::fast(),
            (_, true) => Planner::anytime(),
            _ if mode.in_order => Planner::in_order(),
            _ => Planner::optimal(),
        };
        let planner = planner.limits(&self.watchdog.limits());
        let planner = planner.threads(self.options.threads.get());
        self.stand_by(None);
        if mode.anytime {
            return self.improve(&planner);
        }
        let (plan, is_optimal) = self.first_plan::<F>(&planner)?;
        let score = self.validated(&plan)?;
        let conclude = |report| {
            let report = concluded(report, &plan, &score, is_optimal);
            self.measured(report, Some(plan.work()))
        };
        Ok((conclude(self.accept(&plan, &score, conclude)?), plan))
    }

    /// A plan, and whether it is proved to be the cheapest.
    fn first_plan<F: Found>(&self, planner: &Planner) -> Result<(F, bool), Report> {
        // A sliced run has one thread.
        if self.options.threads.get() > 1 && self.options.mode.fast {
            let plan = F::at_once(planner, self.task).map_err(|why| self.no_plan(why, None))?;
            return Ok((plan, false));
        }
        let report = |stats| {
            self.stand_by(Some(stats));
            self.watchdog.progress.show(format!("searching: {stats}"));
        };
        F::in_slices(planner, self.task, &report).map_err(|(why, stats)| self.no_plan(why, stats))
    }

    fn improve<F: Found>(&self, planner: &Planner) -> Result<(Report, F), Report> {
        let mut best = None;
        let (ending, stats) = F::improve(planner, self.task, &mut |plan| {
            let score = self.validated(&plan)?;
            let message = format!("cost {score}; searching for a cheaper plan");
            self.watchdog.progress.show(message);
            let for_now =
                |report| self.measured(concluded(report, &plan, &score, false), Some(plan.work()));
            best = Some((self.accept(&plan, &score, for_now)?, plan, score));
            Ok(())
        })?;
        let ending = match ending {
            Some(Ending::Exhausted) => NoPlan::Unsolvable,
            Some(Ending::Stopped(limit)) => limit.into(),
            Some(Ending::Invalid(fault)) => fault.into(),
            _ => NoPlan::GaveUp,
        };
        let Some((report, plan, score)) = best else {
            return Err(self.no_plan(ending, Some(stats)));
        };
        let report = match ending {
            NoPlan::Unsolvable => concluded(report, &plan, &score, true),
            ending => concluded(report, &plan, &score, false).note(ending),
        };
        Ok((self.measured(report, Some(stats)), plan))
    }

    /// Leaves the figures so far, in case the watchdog ends the search.
    fn stand_by(&self, stats: Option<Stats>) {
        self.watchdog.standing().report = Some(self.measured(Report::new(Status::Stopped), stats));
    }

    fn no_plan(&self, verdict: NoPlan, stats: Option<Stats>) -> Report {
        let is_proved = verdict == NoPlan::Unsolvable;
        let report = self.measured(verdict.into(), stats);
        if !is_proved || self.options.no_explanation {
            return report;
        }
        let report = self.watchdog.announce(report);
        self.watchdog.progress.show("finding out why");
        let planner = Planner::fast().limits(&self.watchdog.limits_for_extras());
        match planner.why_not(self.task) {
            Ok(Some(why)) => report.note(&why).field("why_not", why.to_string()),
            _ => report,
        }
    }

    fn validated(&self, plan: &impl Found) -> Result<Score, Report> {
        plan.score(self.task).map_err(|fault| {
            let reason = format!("internal error: the plan that was found is wrong: {fault}");
            Report::new(Status::GaveUp).reason(reason)
        })
    }

    /// Saves a plan. One that cannot be saved is still printed. From then on,
    /// what `conclude` makes of its report stands.
    fn accept(
        &self,
        plan: &impl Found,
        score: &Score,
        conclude: impl Fn(Report) -> Report,
    ) -> Result<Report, Report> {
        let text = Arc::new(plan.text(self.task).map_err(Report::error)?);
        let report = plan
            .list(self.task, &text, Report::new(Status::Solved))
            .scored(score)
            .field("length", plan.length())
            .output(Arc::clone(&text));
        let stand = |standing: &mut Standing| standing.report = Some(conclude(report.clone()));
        match &self.plan_file {
            Some(file) => {
                let saved = file.write(&text, self.watchdog, stand);
                saved.map_err(|complaint| report.clone().failed(complaint))?;
            }
            None => stand(&mut self.watchdog.standing()),
        }
        Ok(report)
    }

    /// Adds the size of the task, the work done and the time taken.
    fn measured(&self, mut report: Report, stats: Option<Stats>) -> Report {
        let size = task::ground_actions(self.task);
        if let Some(stats) = stats {
            let fields = json!({
                "expanded": stats.expanded,
                "generated": stats.generated,
                "evaluated": stats.evaluated,
            });
            let size = size.map(|size| counted(size, "ground action") + "; ");
            report = report
                .figures(format!("{}{stats}", size.unwrap_or_default()))
                .field("stats", fields);
        }
        if let Some(size) = size {
            report = report.field("ground_actions", size);
        }
        let phases = self.phases.with("search", self.began.elapsed());
        phases.add_to(report)
    }
}

fn concluded(report: Report, plan: &impl Found, score: &Score, is_optimal: bool) -> Report {
    let (length, cost) = (counted(plan.length(), "step"), worded(score));
    let proof = if is_optimal {
        "optimal"
    } else {
        "not proved optimal"
    };
    let report = report.note(format!("solved: {length}, {cost} ({proof})"));
    report.field("optimal", is_optimal)
}
