//! `prefer` and `missed`.

use super::planning::NO_PLAN;
use super::{Answer, Explorer, MOST_LINES, Moment, numbered, refusal};
use crate::model::{Costs, Real, Value, Wish};
use crate::tools::wishes::wish_name;
use crate::{Cancel, Planner, Planning};

const FORM: &str =
    "write a condition and its worth, as in `prefer fed worth 50`, or `prefer nothing`";

impl Explorer {
    pub(super) fn prefer(&mut self, text: &str) -> Answer {
        if !text.is_empty() {
            let mut wishes = Vec::new();
            if !text.eq_ignore_ascii_case("nothing") {
                wishes = self.now.problem.wishes().to_vec();
                wishes.push(self.wish(text)?);
            }
            let here = self.here().unwrap_or_else(|_| self.now.problem.clone());
            let next = Moment {
                problem: here.wishing(&wishes).map_err(refusal)?,
                state: self.now.state.clone(),
                plan: None,
            };
            self.advance(format!("prefer {text}"), next);
        }
        let Moment { problem, state, .. } = &self.now;
        let (count, missed) = (problem.wishes().len(), problem.missed(state));
        let line = |at: usize| {
            let verdict = missed.binary_search(&at).map_or("holds", |_| "missed");
            (at + 1, format!("{}  [{verdict}]", wish_name(problem, at)))
        };
        Ok(match numbered((0..count.min(MOST_LINES)).map(line)) {
            None => "there are no wishes".to_owned(),
            Some(text) if count > MOST_LINES => {
                format!("{text}\n… and {} more", count - MOST_LINES)
            }
            Some(text) => text,
        })
    }

    fn wish(&self, text: &str) -> Answer<Wish> {
        let (rest, worth) = text.rsplit_once(char::is_whitespace).ok_or(refusal(FORM))?;
        let rest = rest.trim_end().rsplit_once(char::is_whitespace);
        let (condition, _) =
            (rest.filter(|(_, word)| word.eq_ignore_ascii_case("worth"))).ok_or(refusal(FORM))?;
        let costs = self.names.instance().domain.costs;
        let value = match (costs, worth.parse().ok().and_then(Real::new)) {
            (Costs::Whole, _) => worth.parse().ok().map(Value::Number),
            (Costs::Real, real) => real.map(Value::Real),
            (_, real) => real.and_then(|real| {
                let (real, scale) = (real.get(), costs.scale() as f64);
                let units = (real * scale).round() as i64;
                (units as f64 / scale == real).then_some(Value::Number(units))
            }),
        };
        let value =
            value.ok_or_else(|| refusal(format!("`{worth}` cannot be a cost of this domain")))?;
        Ok(Wish::new(
            self.names.condition(self.names.formula(condition)?)?,
            value,
        ))
    }

    pub(super) fn missed(&mut self, text: &str, cancel: &Cancel) -> Answer {
        let count = self.now.problem.wishes().len();
        let Some(at) = text
            .parse()
            .ok()
            .and_then(|number: usize| number.checked_sub(1))
            .filter(|&at| at < count)
        else {
            return Err(refusal(format!(
                "there is no wish `{text}`: `prefer` lists {count}"
            )));
        };
        let (here, mut end) = (self.here()?, self.now.state.clone());
        if self.needs_schedule() {
            let schedule = self.find_schedule(Planner::optimal(), cancel)?;
            end = here
                .end_of(&schedule.ok_or(refusal(NO_PLAN))?)
                .map_err(refusal)?;
        } else {
            for action in self.current_plan(cancel)?.ok_or(refusal(NO_PLAN))?.steps() {
                end = here.apply(&end, action).map_err(refusal)?;
            }
        }
        if !here.missed(&end).contains(&at) {
            return Ok("the plan meets this wish".to_owned());
        }
        let reason = Planner::fast()
            .cancel_on(cancel)
            .why_missed(&here, &end, at);
        Ok(reason.map_err(refusal)?.map_or_else(
            || {
                "it can be had along with all that the plan meets, at the cost of more steps"
                    .to_owned()
            },
            |reason| reason.to_string(),
        ))
    }
}
