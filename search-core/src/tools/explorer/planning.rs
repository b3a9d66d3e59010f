//! `plan`, `next` and `explain`.

use search_model::costs::Price;

use super::{Ahead, Answer, Explorer, flag, refusal};
use crate::plural::counted;
use crate::search::PlanFor;
use crate::tools::wishes::missed_text;
use crate::{Cancel, NoPlan, Planner, PlannerRun, Planning, Situation};

pub(super) const NO_PLAN: &str = "no plan exists from here; `explain` says why";
const ARRIVED: &str = "the goal is reached, so there is nothing to do";

/// The planner that an option asks for, and what it promises.
pub(super) fn chosen_planner(option: &str) -> Answer<(Planner, &'static str)> {
    Ok(
        match !option.eq_ignore_ascii_case("optimal") && flag(option, "fast")? {
            true => (Planner::fast(), "not proved optimal"),
            false => (Planner::optimal(), "optimal"),
        },
    )
}

impl Explorer {
    /// What to say of a plan with no steps.
    fn arrived(&self) -> String {
        if self.now.problem.tasks().is_some() {
            return "the tasks need no more steps".to_owned();
        }
        match missed_text(&self.now.problem, &self.now.state) {
            Some(missed) => {
                format!("the goal is reached, and the plan is to stop, missing {missed}")
            }
            None => ARRIVED.to_owned(),
        }
    }

    /// The problem that starts in the current state, which an edit may have made illegal.
    pub(super) fn here(&self) -> Answer<Situation> {
        self.now
            .problem
            .recovering_from(&self.now.state)
            .map_err(refusal)
    }

    /// `None` if there is proved to be no plan.
    fn search(&mut self, planner: Planner, cancel: &Cancel) -> Answer<Option<PlanFor<Situation>>> {
        let (here, planner) = (self.here()?, planner.cancel_on(cancel));
        // Only a run can tell whether a search among HDDL's tasks has proved anything.
        let mut run = here.tasks().map(|_| planner.start(&here));
        match run
            .as_mut()
            .map_or_else(|| planner.run(&here), PlannerRun::finish)
        {
            Ok(plan) => {
                self.now.plan = Some(Ahead {
                    plan: plan.actions().into(),
                    tree: run.is_some().then(|| here.tree(&plan).into()),
                    is_proved_optimal: run.is_none_or(|run| run.is_proved_optimal()),
                    taken: 0,
                });
                Ok(Some(plan))
            }
            Err(NoPlan::Unsolvable) => Ok(None),
            Err(failure) => Err(refusal(failure)),
        }
    }

    /// What is left of the last plan, or else the cheapest one.
    pub(super) fn current_plan(&mut self, cancel: &Cancel) -> Answer<Option<Ahead>> {
        self.one_at_a_time()?;
        if self.now.plan.is_none() {
            self.search(Planner::optimal(), cancel)?;
        }
        Ok(self.now.plan.clone())
    }

    pub(super) fn plan(&mut self, option: &str, cancel: &Cancel) -> Answer {
        if self.needs_schedule() {
            return self.schedule(option, cancel);
        }
        let (planner, quality) = match option.eq_ignore_ascii_case("in_order") {
            true => (Planner::in_order(), "optimal"),
            false => chosen_planner(option)?,
        };
        let found = self.search(planner, cancel)?;
        let is_proved = self
            .now
            .plan
            .as_ref()
            .is_some_and(|plan| plan.is_proved_optimal);
        let quality = if is_proved {
            quality
        } else {
            "not proved optimal"
        };
        Ok(match found {
            None => NO_PLAN.to_owned(),
            Some(plan) if plan.is_empty() => self.arrived(),
            Some(plan) => format!(
                "{plan}\n{}, cost {}{} ({quality})",
                counted(plan.len(), "step"),
                self.names
                    .instance()
                    .domain
                    .costs
                    .name(Price::Units(plan.cost())),
                missed_text(&self.now.problem, plan.end())
                    .map_or(String::new(), |missed| format!(", missing {missed}")),
            ),
        })
    }

    pub(super) fn next(&mut self, cancel: &Cancel) -> Answer {
        let plan = self.current_plan(cancel)?.ok_or(refusal(NO_PLAN))?;
        self.take_step(plan.steps().first().ok_or(refusal(self.arrived()))?.step())
    }

    fn why_not(&self, cancel: &Cancel) -> Answer {
        let reason = Planner::fast().cancel_on(cancel).why_not(&self.here()?);
        Ok(reason.map_err(refusal)?.map_or_else(
            || NoPlan::Unsolvable.to_string(),
            |reason| reason.to_string(),
        ))
    }

    pub(super) fn explain(&mut self, cancel: &Cancel) -> Answer {
        if self.needs_schedule() {
            return (self.explain_schedule(cancel)?).map_or_else(|| self.why_not(cancel), Ok);
        }
        let here = self.here()?;
        let Some(plan) = self.current_plan(cancel)? else {
            return self.why_not(cancel);
        };
        if plan.steps().is_empty() {
            return Ok(self.arrived());
        }
        if plan.tree.is_some() {
            return self.tree(cancel);
        }
        let rationale = here.why_this(plan.steps()).map_err(refusal)?;
        let mut text = rationale.to_string();
        for stage in rationale.stages().iter().filter(|stage| stage.len() > 1) {
            let numbers: Vec<_> = stage.iter().map(|step| (step + 1).to_string()).collect();
            text += &format!("\nsteps {} can run at the same time", numbers.join(", "));
        }
        Ok(text)
    }
}
