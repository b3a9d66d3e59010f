//! `plan`, `next` and `explain`.

use search_model::costs::Price;

use super::{Ahead, Answer, Explorer, flag, refusal};
use crate::plural::counted;
use crate::search::PlanFor;
use crate::tools::wishes::missed_text;
use crate::{Cancel, NoPlan, Planner, Planning, Situation};

pub(super) const NO_PLAN: &str = "no plan exists from here; `explain` says why";
const ARRIVED: &str = "the goal is reached, so there is nothing to do";

impl Explorer {
    /// What to say of a plan with no steps.
    fn arrived(&self) -> String {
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
        match planner.cancel_on(cancel).run(&self.here()?) {
            Ok(plan) => {
                self.now.plan = Some(Ahead {
                    plan: plan.actions().into(),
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
        if self.now.plan.is_none() {
            self.search(Planner::optimal(), cancel)?;
        }
        Ok(self.now.plan.clone())
    }

    pub(super) fn plan(&mut self, option: &str, cancel: &Cancel) -> Answer {
        let (planner, quality) = if !option.eq_ignore_ascii_case("optimal") && flag(option, "fast")?
        {
            (Planner::fast(), "not proved optimal")
        } else {
            (Planner::optimal(), "optimal")
        };
        Ok(match self.search(planner, cancel)? {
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

    pub(super) fn explain(&mut self, cancel: &Cancel) -> Answer {
        let here = self.here()?;
        let Some(plan) = self.current_plan(cancel)? else {
            let reason = Planner::fast()
                .cancel_on(cancel)
                .why_not(&here)
                .map_err(refusal)?;
            return Ok(reason.map_or_else(
                || NoPlan::Unsolvable.to_string(),
                |reason| reason.to_string(),
            ));
        };
        if plan.steps().is_empty() {
            return Ok(self.arrived());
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
