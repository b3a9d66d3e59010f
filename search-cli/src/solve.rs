//! `search-plan solve`.

use std::task::Poll;

use search_core::search::PlanFor;
use search_core::{Ending, NoPlan, Planner, Situation, Stats, pddl};
use serde_json::json;

use crate::args::Solve;
use crate::budget::Budget;
use crate::page::Page;
use crate::plan_file::PlanFile;
use crate::progress::{Progress, REFRESH};
use crate::report::{Report, Status, counted};
use crate::task::{self, Phases};
use crate::validate::replay;

pub fn solve(options: &Solve) -> Result<Report, Report> {
    let budget = Budget::start(&options.limits)?;
    let plan_file = options.plan_file.as_ref();
    let plan_file = plan_file.map(|path| PlanFile::prepare(path, &options.task));
    let plan_file = plan_file.transpose()?;
    let page = Page::prepare(options)?;
    let (progress, mut phases) = (Progress::new(), Phases::default());
    let task = task::ground(&options.task, &budget, &progress, &mut phases)?;

    progress.show("searching");
    let mut solver = Solver {
        options,
        budget: &budget,
        task: &task,
        progress: &progress,
        plan_file,
        found: None,
        stats: None,
    };
    let outcome = phases.time("search", || solver.search());
    let mut report = outcome.unwrap_or_else(|failure| failure);
    if let Some((page, plan)) = page.zip(solver.found) {
        report = phases.time("report", || page.write(&task, &plan, report));
    }
    if let Some(stats) = solver.stats {
        let fields = json!({
            "expanded": stats.expanded,
            "generated": stats.generated,
            "evaluated": stats.evaluated,
        });
        let size = counted(task.step_count(), "ground action");
        report = report
            .note(format!("{size}; {stats}"))
            .field("stats", fields);
    }
    Ok(phases.add_to(report.field("ground_actions", task.step_count())))
}

struct Solver<'a> {
    options: &'a Solve,
    budget: &'a Budget,
    task: &'a Situation,
    progress: &'a Progress,
    plan_file: Option<PlanFile>,
    found: Option<PlanFor<Situation>>,
    stats: Option<Stats>,
}

impl Solver<'_> {
    fn search(&mut self) -> Result<Report, Report> {
        let mode = &self.options.mode;
        let planner = match (mode.fast, mode.anytime) {
            (true, _) => Planner::fast(),
            (_, true) => Planner::anytime(),
            _ => Planner::optimal(),
        };
        let planner = planner.limits(&self.budget.limits());
        let planner = planner.threads(self.options.threads.get());
        if mode.anytime {
            return self.improve(&planner);
        }
        let plan = self.first_plan(&planner).map_err(|why| self.no_plan(why))?;
        let report = self.accept(&plan)?;
        self.found = Some(plan.clone());
        Ok(conclude(report, &plan, !mode.fast))
    }

    fn first_plan(&mut self, planner: &Planner) -> Result<PlanFor<Situation>, NoPlan> {
        // A sliced run has one thread.
        if self.options.threads.get() > 1 {
            let plan = planner.run(self.task)?;
            self.stats = Some(*plan.stats());
            return Ok(plan);
        }
        let mut run = planner.start(self.task);
        loop {
            let progress = run.advance_for(REFRESH);
            self.stats = Some(run.stats());
            match progress {
                Poll::Ready(result) => return result,
                Poll::Pending => self.progress.show(format!("searching: {}", run.stats())),
            }
        }
    }

    fn improve(&mut self, planner: &Planner) -> Result<Report, Report> {
        let mut plans = planner.plans(self.task);
        let mut best = None;
        for plan in &mut plans {
            let cost = plan.cost();
            self.progress
                .show(format!("cost {cost}; searching for a cheaper plan"));
            best = Some((self.accept(&plan)?, plan));
        }
        self.stats = Some(plans.stats());
        self.found = best.as_ref().map(|(_, plan)| plan.clone());
        let ending = match plans.ending().cloned() {
            Some(Ending::Exhausted) => NoPlan::Unsolvable,
            Some(Ending::Stopped(limit)) => limit.into(),
            Some(Ending::Invalid(fault)) => fault.into(),
            _ => NoPlan::GaveUp,
        };
        match (best, ending) {
            (None, ending) => Err(self.no_plan(ending)),
            (Some((report, plan)), NoPlan::Unsolvable) => Ok(conclude(report, &plan, true)),
            (Some((report, plan)), ending) => Ok(conclude(report, &plan, false).note(ending)),
        }
    }

    fn no_plan(&self, verdict: NoPlan) -> Report {
        if verdict != NoPlan::Unsolvable {
            return verdict.into();
        }
        self.progress.show("unsolvable; finding out why");
        let planner = Planner::fast().limits(&self.budget.limits_for_extras());
        let report = Report::from(verdict);
        match planner.why_not(self.task) {
            Ok(Some(why)) => report.note(&why).field("why_not", why.to_string()),
            _ => report,
        }
    }

    /// Validates a plan and saves it. One that cannot be saved is still printed.
    fn accept(&self, plan: &PlanFor<Situation>) -> Result<Report, Report> {
        let steps: Vec<_> = plan.actions().iter().map(|a| a.step().clone()).collect();
        let replayed = replay(self.task.instance(), &steps);
        if replayed != Ok(plan.cost()) {
            let fault = replayed.map_or_else(|e| e.to_string(), |cost| format!("it costs {cost}"));
            let reason = format!("internal error: the plan that was found is wrong: {fault}");
            return Err(Report::new(Status::GaveUp).reason(reason));
        }
        let text = pddl::write_plan(self.task, plan).map_err(Report::error)?;
        let saved = self.plan_file.as_ref().map(|file| file.write(&text));
        let lines: Vec<_> = text.lines().take(plan.len()).collect();
        let with_plan = |report: Report| {
            let report = report.field("plan", lines).field("cost", plan.cost());
            report.field("length", plan.len()).output(text.clone())
        };
        match saved {
            Some(Err(complaint)) => Err(with_plan(Report::error(complaint))),
            _ => Ok(with_plan(Report::new(Status::Solved))),
        }
    }
}

fn conclude(report: Report, plan: &PlanFor<Situation>, is_optimal: bool) -> Report {
    let (length, cost) = (counted(plan.len(), "step"), plan.cost());
    let proof = if is_optimal {
        "optimal"
    } else {
        "not proved optimal"
    };
    let report = report.note(format!("solved: {length}, cost {cost} ({proof})"));
    report.field("optimal", is_optimal)
}
