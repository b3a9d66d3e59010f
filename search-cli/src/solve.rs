//! `search-plan solve`.

use std::path::PathBuf;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use search_core::pddl::Score;
use search_core::search::PlanFor;
use search_core::{Ending, NoPlan, Planner, ScheduleFor, Situation, Stats};
use serde_json::json;

use crate::alternatives::Listing;
use crate::args::Solve;
use crate::found::Found;
use crate::output_file::OutputFile;
use crate::progress::REFRESH;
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
    solver.stand_by(None);
    let wants_many = options.mode.count || options.mode.alternatives.is_some();
    match options.mode.alternatives {
        _ if wants_many && task.instance().is_timed() => Err(Report::error(
            "the task is timed, and schedules cannot be listed or counted",
        )),
        Some(most) => solver.draw(solver.list(most.get())?, page_file),
        None if options.mode.count => solver.draw(solver.count()?, page_file),
        None if task.instance().is_timed() => {
            solver.draw(solver.search::<ScheduleFor<Situation>>()?, page_file)
        }
        None => solver.draw(solver.search::<PlanFor<Situation>>()?, page_file),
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
    fn draw(
        &self,
        (report, plan): (Report, impl Found),
        page_file: Option<OutputFile>,
    ) -> Result<Report, Report> {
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

    fn planner(&self) -> Planner {
        let mode = &self.options.mode;
        let planner = match (mode.fast, mode.anytime) {
            (true, _) => Planner::fast(),
            (_, true) => Planner::anytime(),
            _ if mode.in_order => Planner::in_order(),
            _ => Planner::optimal(),
        };
        let planner = planner.limits(&self.watchdog.limits());
        planner.threads(self.options.threads.get())
    }

    fn search<F: Found>(&self) -> Result<(Report, F), Report> {
        let planner = self.planner();
        if self.options.mode.anytime {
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
        let (mode, instance) = (&self.options.mode, self.task.instance());
        // With time or tasks, only a sliced run tells whether it has proved its plan the cheapest.
        let proves =
            !(mode.fast || mode.in_order || instance.is_timed() || self.task.tasks().is_some());
        if self.options.threads.get() > 1 && (mode.fast || proves) {
            let plan = F::at_once(planner, self.task).map_err(|why| self.no_plan(why, None))?;
            return Ok((plan, proves));
        }
        let report = |stats| self.show(stats);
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
        let ending = why_no_more(ending);
        let Some((report, plan, score)) = best else {
            return Err(self.no_plan(ending, Some(stats)));
        };
        let report = match ending {
            NoPlan::Unsolvable => concluded(report, &plan, &score, true),
            ending => concluded(report, &plan, &score, false).note(ending),
        };
        Ok((self.measured(report, Some(stats)), plan))
    }

    fn count(&self) -> Result<(Report, PlanFor<Situation>), Report> {
        let mut run = self.planner().start_count(self.task);
        let (plan, count) = loop {
            match run.advance_for(REFRESH) {
                Poll::Ready(found) => {
                    break found.map_err(|why| self.no_plan(why, Some(run.stats())))?;
                }
                Poll::Pending => self.show(run.stats()),
            }
        };
        let (score, text) = (
            self.validated(&plan)?,
            plan.text(self.task).map_err(Report::error)?,
        );
        let conclude = |report| {
            let report = concluded(report, &plan, &score, true)
                .output(format!("{text}; cheapest plans = {count}\n"))
                .number("cheapest_plans", &count);
            self.measured(report, Some(run.stats()))
        };
        Ok((conclude(self.accept(&plan, &score, conclude)?), plan))
    }

    /// The first plan is the one that is saved and drawn.
    fn list(&self, most: usize) -> Result<(Report, PlanFor<Situation>), Report> {
        let mut plans = self.planner().alternatives(self.task);
        let (mut listing, mut first, mut standing) = (Listing::default(), None, 0);
        while listing.len() < most && plans.ending().is_none() {
            let progress = plans.advance_for(REFRESH);
            let is_slow = progress.is_pending();
            if let Poll::Ready(Some(plan)) = progress {
                let (score, text) = (
                    self.validated(&plan)?,
                    plan.text(self.task).map_err(Report::error)?,
                );
                listing.push(&self.described(&plan, &text, &score), &text, &score);
                if first.is_none() {
                    let conclude = |report| concluded(report, &plan, &score, true);
                    first = Some((conclude(self.accept(&plan, &score, conclude)?), plan));
                }
            }
            // Copying the list after each plan would take longer than finding them.
            let enough = if is_slow { 0 } else { standing / 8 };
            match &first {
                Some((report, _)) if listing.len() > standing + enough => {
                    let report = listing.add_to(report.clone(), false);
                    self.watchdog.standing().report =
                        Some(self.measured(report, Some(plans.stats())));
                    standing = listing.len();
                    self.watchdog.progress.show(counted(standing, "plan"));
                }
                Some(_) => {}
                None => self.show(plans.stats()),
            }
        }
        let (ending, stats) = (why_no_more(plans.ending().cloned()), Some(plans.stats()));
        let Some((report, plan)) = first else {
            return Err(self.no_plan(ending, stats));
        };
        let mut report = listing.add_to(report, ending == NoPlan::Unsolvable);
        if matches!(ending, NoPlan::Stopped(_) | NoPlan::Invalid(_)) {
            report = report.note(ending);
        }
        Ok((self.measured(report, stats), plan))
    }

    fn show(&self, stats: Stats) {
        self.stand_by(Some(stats));
        self.watchdog.progress.show(format!("searching: {stats}"));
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
        let report = self.described(plan, &text, score).output(Arc::clone(&text));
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

    fn described(&self, plan: &impl Found, text: &str, score: &Score) -> Report {
        let report = plan.list(self.task, text, Report::new(Status::Solved));
        report.scored(score).field("length", plan.length())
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

fn why_no_more(ending: Option<Ending>) -> NoPlan {
    match ending {
        Some(Ending::Exhausted) => NoPlan::Unsolvable,
        Some(Ending::Stopped(limit)) => limit.into(),
        Some(Ending::Invalid(fault)) => fault.into(),
        _ => NoPlan::GaveUp,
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
