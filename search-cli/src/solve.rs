//! `search-plan solve`.

use std::path::PathBuf;
use std::sync::Arc;
use std::task::Poll;
use std::time::Instant;

use search_core::model::Step;
use search_core::model::eval::Interpreter;
use search_core::pddl::Score;
use search_core::search::PlanFor;
use search_core::{Ending, NoPlan, Planner, Situation, Stats, pddl, picture};
use serde_json::json;

use crate::args::Solve;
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
    let (report, plan) = solver.search()?;
    let Some(page_file) = page_file else {
        // Freeing a long plan would only delay the exit.
        std::mem::forget(plan);
        return Ok(report);
    };
    watchdog.standing().report = Some(report.clone().note("the report was not written"));
    let page = picture::plan_page(task, plan.actions()).map_err(|error| error.to_string());
    let done = |standing: &mut Standing| standing.report = Some(report.clone());
    match page.and_then(|page| page_file.write(&page, watchdog, done)) {
        Ok(()) => Ok(report),
        Err(complaint) => Err(report.failed(complaint)),
    }
}

type Solved = (Report, PlanFor<Situation>);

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
    fn search(&self) -> Result<Solved, Report> {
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
        let (plan, is_optimal) = self.first_plan(&planner)?;
        let score = self.validated(&plan)?;
        let conclude = |report| {
            let report = concluded(report, &plan, &score, is_optimal);
            self.measured(report, Some(*plan.stats()))
        };
        Ok((conclude(self.accept(&plan, &score, conclude)?), plan))
    }

    /// A plan, and whether it is proved to be the cheapest.
    fn first_plan(&self, planner: &Planner) -> Result<(PlanFor<Situation>, bool), Report> {
        // A sliced run has one thread.
        if self.options.threads.get() > 1 && self.options.mode.fast {
            return planner
                .run(self.task)
                .map(|plan| (plan, false))
                .map_err(|why| self.no_plan(why, None));
        }
        let mut run = planner.start(self.task);
        loop {
            if let Poll::Ready(result) = run.advance_for(REFRESH) {
                let plan = result.map_err(|why| self.no_plan(why, Some(run.stats())))?;
                return Ok((plan, run.is_proved_optimal()));
            }
            self.stand_by(Some(run.stats()));
            self.watchdog
                .progress
                .show(format!("searching: {}", run.stats()));
        }
    }

    fn improve(&self, planner: &Planner) -> Result<Solved, Report> {
        let mut plans = planner.plans(self.task);
        let mut best = None;
        for plan in &mut plans {
            let score = self.validated(&plan)?;
            let message = format!("cost {score}; searching for a cheaper plan");
            self.watchdog.progress.show(message);
            let for_now = |report| {
                self.measured(concluded(report, &plan, &score, false), Some(*plan.stats()))
            };
            best = Some((self.accept(&plan, &score, for_now)?, plan, score));
        }
        let ending = match plans.ending().cloned() {
            Some(Ending::Exhausted) => NoPlan::Unsolvable,
            Some(Ending::Stopped(limit)) => limit.into(),
            Some(Ending::Invalid(fault)) => fault.into(),
            _ => NoPlan::GaveUp,
        };
        let Some((report, plan, score)) = best else {
            return Err(self.no_plan(ending, Some(plans.stats())));
        };
        let report = match ending {
            NoPlan::Unsolvable => concluded(report, &plan, &score, true),
            ending => concluded(report, &plan, &score, false).note(ending),
        };
        Ok((self.measured(report, Some(plans.stats())), plan))
    }

    /// Leaves the figures so far, in case the watchdog ends the search.
    fn stand_by(&self, stats: Option<Stats>) {
        self.watchdog.standing().report = Some(self.measured(Report::new(Status::Stopped), stats));
    }

    fn no_plan(&self, verdict: NoPlan, stats: Option<Stats>) -> Report {
        let is_proved = verdict == NoPlan::Unsolvable;
        let report = self.measured(verdict.into(), stats);
        if !is_proved {
            return report;
        }
        self.watchdog.standing().report = Some(report.clone());
        self.watchdog.progress.show("unsolvable; finding out why");
        let planner = Planner::fast().limits(&self.watchdog.limits_for_extras());
        match planner.why_not(self.task) {
            Ok(Some(why)) => report.note(&why).field("why_not", why.to_string()),
            _ => report,
        }
    }

    fn validated(&self, plan: &PlanFor<Situation>) -> Result<Score, Report> {
        let (instance, steps) = (self.task.instance(), steps_of(plan));
        let (judge, tree) = (Interpreter::new(instance), plan.decomposition());
        let follows_tasks = self.task.tasks().zip(tree).map_or(Ok(0), |(tasks, tree)| {
            judge.validate_tree(&judge.start(), tasks, tree, &instance.goal)
        });
        let fault = match follows_tasks.and_then(|_| pddl::score(instance, &steps)) {
            Ok(score) if score.cost.is_none_or(|cost| cost == plan.cost()) => return Ok(score),
            Ok(score) => format!("it costs {score}"),
            Err(error) => error.to_string(),
        };
        let reason = format!("internal error: the plan that was found is wrong: {fault}");
        Err(Report::new(Status::GaveUp).reason(reason))
    }

    /// Saves a plan. One that cannot be saved is still printed. From then on,
    /// what `conclude` makes of its report stands.
    fn accept(
        &self,
        plan: &PlanFor<Situation>,
        score: &Score,
        conclude: impl Fn(Report) -> Report,
    ) -> Result<Report, Report> {
        let text = Arc::new(pddl::write_plan(self.task, plan).map_err(Report::error)?);
        let mut report = Report::new(Status::Solved);
        let bare = (plan.decomposition())
            .map(|_| pddl::write_steps(self.task.instance(), &steps_of(plan)));
        if bare.is_some() {
            let tree = text.lines().take_while(|line| !line.starts_with(';'));
            report = report.list("decomposition", &Vec::from_iter(tree));
        }
        let steps = bare.as_ref().unwrap_or(&text).lines().take(plan.len());
        let report = report
            .list("plan", &Vec::from_iter(steps))
            .scored(score)
            .field("length", plan.len())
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
        let size = self.task.step_count();
        if let Some(stats) = stats {
            let fields = json!({
                "expanded": stats.expanded,
                "generated": stats.generated,
                "evaluated": stats.evaluated,
            });
            let note = format!("{}; {stats}", counted(size, "ground action"));
            report = report.figures(note).field("stats", fields);
        }
        let phases = self.phases.with("search", self.began.elapsed());
        phases.add_to(report.field("ground_actions", size))
    }
}

fn steps_of(plan: &PlanFor<Situation>) -> Vec<Step> {
    plan.iter().map(|action| action.step().clone()).collect()
}

fn concluded(report: Report, plan: &PlanFor<Situation>, score: &Score, is_optimal: bool) -> Report {
    let (length, cost) = (counted(plan.len(), "step"), worded(score));
    let proof = if is_optimal {
        "optimal"
    } else {
        "not proved optimal"
    };
    let report = report.note(format!("solved: {length}, {cost} ({proof})"));
    report.field("optimal", is_optimal)
}
