//! What `solve` looks for: a plan, or for a timed task a schedule.

use std::task::Poll;

use search_core::model::Step;
use search_core::model::eval::Interpreter;
use search_core::pddl::Score;
use search_core::search::PlanFor;
use search_core::{Ending, NoPlan, Planner, ScheduleFor, Situation, Stats, pddl, picture};

use crate::progress::REFRESH;
use crate::report::Report;

/// A result with whether it is proved to be the cheapest, or why there is none.
pub type First<F> = Result<(F, bool), (NoPlan, Option<Stats>)>;

pub trait Found: Sized {
    /// Plans without a pause, so that the planner can use several threads.
    fn at_once(planner: &Planner, task: &Situation) -> Result<Self, NoPlan>;

    /// Plans in slices, and gives `report` the figures after each.
    fn in_slices(planner: &Planner, task: &Situation, report: &dyn Fn(Stats)) -> First<Self>;

    /// Gives `accept` each better result, and then says why there are no more.
    fn improve(
        planner: &Planner,
        task: &Situation,
        accept: &mut dyn FnMut(Self) -> Result<(), Report>,
    ) -> Result<(Option<Ending>, Stats), Report>;

    fn length(&self) -> usize;

    fn work(&self) -> Stats;

    /// What the validator makes of it.
    fn score(&self, task: &Situation) -> Result<Score, String>;

    /// The text of its plan file.
    fn text(&self, task: &Situation) -> Result<String, pddl::Error>;

    /// Adds the fields that list its steps.
    fn list(&self, task: &Situation, text: &str, report: Report) -> Report;

    fn page(&self, task: &Situation) -> Result<String, String>;
}

/// The runs for plans and for schedules have the same methods, but no trait in common.
macro_rules! runs {
    ($at_once:ident, $in_slices:ident, $improving:ident) => {
        fn at_once(planner: &Planner, task: &Situation) -> Result<Self, NoPlan> {
            planner.$at_once(task)
        }

        fn in_slices(planner: &Planner, task: &Situation, report: &dyn Fn(Stats)) -> First<Self> {
            let mut run = planner.$in_slices(task);
            loop {
                match run.advance_for(REFRESH) {
                    Poll::Ready(Ok(found)) => return Ok((found, run.is_proved_optimal())),
                    Poll::Ready(Err(why)) => return Err((why, Some(run.stats()))),
                    Poll::Pending => report(run.stats()),
                }
            }
        }

        fn improve(
            planner: &Planner,
            task: &Situation,
            accept: &mut dyn FnMut(Self) -> Result<(), Report>,
        ) -> Result<(Option<Ending>, Stats), Report> {
            let mut results = planner.$improving(task);
            results.try_for_each(accept)?;
            Ok((results.ending().cloned(), results.stats()))
        }
    };
}

impl Found for PlanFor<Situation> {
    runs!(run, start, plans);

    fn length(&self) -> usize {
        self.len()
    }

    fn work(&self) -> Stats {
        *self.stats()
    }

    fn score(&self, task: &Situation) -> Result<Score, String> {
        let (instance, steps) = (task.instance(), steps_of(self));
        let (judge, tree) = (Interpreter::new(instance), self.decomposition());
        let follows_tasks = task.tasks().zip(tree).map_or(Ok(0), |(tasks, tree)| {
            judge.validate_tree(&judge.start(), tasks, tree, &instance.goal)
        });
        match follows_tasks.and_then(|_| pddl::score(instance, &steps)) {
            Ok(score) if score.cost.is_none_or(|cost| cost == self.cost()) => Ok(score),
            Ok(score) => Err(format!("it costs {score}")),
            Err(error) => Err(error.to_string()),
        }
    }

    fn text(&self, task: &Situation) -> Result<String, pddl::Error> {
        pddl::write_plan(task, self)
    }

    fn list(&self, task: &Situation, text: &str, report: Report) -> Report {
        if self.decomposition().is_none() {
            return report.list("plan", &Vec::from_iter(text.lines().take(self.len())));
        }
        let tree = text.lines().take_while(|line| !line.starts_with(';'));
        let report = report.list("decomposition", &Vec::from_iter(tree));
        list_steps(task, &steps_of(self), report)
    }

    fn page(&self, task: &Situation) -> Result<String, String> {
        picture::plan_page(task, self.actions()).map_err(|error| error.to_string())
    }
}

impl Found for ScheduleFor<Situation> {
    runs!(schedule, start_schedule, schedules);

    fn length(&self) -> usize {
        self.len()
    }

    fn work(&self) -> Stats {
        self.stats()
    }

    fn score(&self, task: &Situation) -> Result<Score, String> {
        pddl::score_schedule(task.instance(), self.timed_steps()).map_err(|e| e.to_string())
    }

    fn text(&self, task: &Situation) -> Result<String, pddl::Error> {
        pddl::write_schedule(task, self)
    }

    fn list(&self, task: &Situation, _: &str, report: Report) -> Report {
        let (domain, timed) = (&task.instance().domain, self.timed_steps().iter());
        let starts = timed.clone().map(|step| domain.units(step.start));
        let durations = timed
            .clone()
            .map(|step| domain.units(step.end - step.start));
        let report = report.field("starts", Vec::from_iter(starts));
        let report = report.field("durations", Vec::from_iter(durations));
        list_steps(
            task,
            &Vec::from_iter(timed.map(|it| it.step.clone())),
            report,
        )
    }

    fn page(&self, task: &Situation) -> Result<String, String> {
        picture::schedule_page(task, self).map_err(|error| error.to_string())
    }
}

fn steps_of(plan: &PlanFor<Situation>) -> Vec<Step> {
    plan.iter().map(|action| action.step().clone()).collect()
}

fn list_steps(task: &Situation, steps: &[Step], report: Report) -> Report {
    let text = pddl::write_steps(task.instance(), steps);
    report.list("plan", &Vec::from_iter(text.lines()))
}
