//! `state`, `actions`, `do` and `why`.

use search_model::costs::Price;

use super::names::read;
use super::{Answer, Explorer, MOST_LINES, Moment, flag, numbered, refusal};
use crate::model::{GroundAtom, Step, SymbolKind};
use crate::plural::counted;
use crate::tools::changes;
use crate::{NamedStep, Planning, State};

/// More unchanging facts than this would bury the rest.
const MOST_UNCHANGING: usize = 20;
const LINE_WIDTH: usize = 78;

impl Explorer {
    pub(super) fn show(&self, option: &str) -> Answer {
        let (instance, is_complete) = (self.names.instance(), flag(option, "all")?);
        let mut written = instance.domain.written_symbols();
        for (atom, _) in instance.events.iter().flat_map(|event| &event.writes) {
            written[atom.symbol as usize] = true;
        }
        let entries = self.now.state.entries().into_iter();
        let (changing, unchanging): (Vec<_>, Vec<_>) =
            entries.partition(|(atom, _)| written[atom.symbol as usize]);
        let listing = |entries: &[changes::Entry]| {
            let named = entries
                .iter()
                .map(|(atom, value)| (atom, instance.entry_name(atom, *value)));
            filled(named)
        };
        let mut text = if changing.is_empty() {
            "nothing that can change holds\n".to_owned()
        } else {
            listing(&changing)
        };
        if unchanging.len() > MOST_UNCHANGING && !is_complete {
            text += &format!(
                "and {}, which `state all` shows\n",
                counted(unchanging.len(), "unchanging fact")
            );
        } else if !unchanging.is_empty() {
            text += &format!("unchanging:\n{}", listing(&unchanging));
        }
        if instance
            .domain
            .symbols
            .iter()
            .any(|symbol| symbol.kind == SymbolKind::Derived)
        {
            text += "derived facts are left out, but `find` sees them\n";
        }
        Ok(text + &self.progress())
    }

    /// Each step that applies, with its cost.
    pub(super) fn applicable(&self) -> Answer<Vec<(Step, Price)>> {
        self.one_at_a_time()?;
        let mut steps = Vec::new();
        let Moment { problem, state, .. } = &self.now;
        match problem.expand(state, &mut |step, _, cost| steps.push((step.into(), cost))) {
            Err(crate::Invalid::SetAside(_)) if !steps.is_empty() => Ok(steps),
            listed => listed.map(|()| steps).map_err(refusal),
        }
    }

    pub(super) fn actions(&self, filter: &str) -> Answer {
        let operators = read(filter)?
            .into_iter()
            .map(|name| self.names.operator(&name));
        let operators: Vec<_> = operators.collect::<Answer<_>>()?;
        let steps = self.applicable()?;
        let mut wanted = (1..)
            .zip(&steps)
            .filter(|(_, (step, _))| operators.is_empty() || operators.contains(&step.operator));
        let lines = wanted
            .by_ref()
            .take(MOST_LINES)
            .map(|(number, (step, cost))| (number, self.priced(step, *cost)));
        let Some(text) = numbered(lines) else {
            return Ok("no action applies; `why ACTION` says what one lacks".to_owned());
        };
        Ok(match wanted.count() {
            0 => text,
            more => format!("{text}\n… and {more} more"),
        })
    }

    fn priced(&self, step: &Step, cost: Price) -> String {
        let name = self.names.instance().step_name(step);
        let cost = self.names.instance().domain.costs.name(cost);
        if cost == "1" {
            name
        } else {
            format!("{name}  [cost {cost}]")
        }
    }

    /// The step that is named, or numbered as in `actions`.
    fn chosen(&self, text: &str) -> Answer<Step> {
        self.one_at_a_time()?;
        let Ok(number) = text.parse::<usize>() else {
            return self.names.step(text);
        };
        let steps = self.applicable()?;
        let step = steps
            .get(number.wrapping_sub(1))
            .map(|(step, _)| step.clone());
        step.ok_or_else(|| {
            refusal(format!(
                "there is no action {number}: `actions` lists {}",
                steps.len()
            ))
        })
    }

    pub(super) fn take(&mut self, text: &str) -> Answer {
        self.take_step(&self.chosen(text)?)
    }

    pub(super) fn take_step(&mut self, step: &Step) -> Answer {
        let Moment {
            problem,
            state: before,
            plan,
        } = self.now.clone();
        let (state, cost) = problem.take_step(&before, step).map_err(refusal)?;
        let mut plan = plan.filter(|plan| plan.steps().first().map(NamedStep::step) == Some(step));
        if let Some(plan) = &mut plan {
            plan.taken += 1;
        }
        let arrival = if problem.tasks().is_some() {
            let is_done = plan.as_ref().is_some_and(|plan| plan.steps().is_empty());
            if is_done { "\nthe tasks are done" } else { "" }
        } else if problem.check(&state, &[]).is_ok() {
            "\nthe goal is reached"
        } else {
            ""
        };
        let name = self.names.instance().step_name(step);
        self.advance(
            name,
            Moment {
                problem,
                state,
                plan,
            },
        );
        Ok(self.priced(step, cost) + &self.changes_since(&before) + arrival)
    }

    pub(super) fn why(&self, text: &str) -> Answer {
        let step = self.chosen(text.strip_prefix("not ").unwrap_or(text))?;
        Ok(match self.now.problem.take_step(&self.now.state, &step) {
            Ok(_) => format!("`{}` does apply", self.names.instance().step_name(&step)),
            Err(reason) => reason.to_string(),
        })
    }

    /// A line break and a line, for each change.
    pub(super) fn changes_since(&self, before: &State) -> String {
        let changes = changes::between(before, &self.now.state);
        let line = |change: &changes::Change| {
            format!(
                "\n  {} {}",
                change.sign(),
                change.text(self.names.instance())
            )
        };
        changes.iter().map(line).collect()
    }
}

/// Fills indented lines, and begins a new one with each symbol.
fn filled<'a>(entries: impl Iterator<Item = (&'a GroundAtom, String)>) -> String {
    let (mut text, mut symbol, mut width) = (String::new(), None, 0);
    for (atom, name) in entries {
        let length = name.chars().count() + 2;
        if symbol.replace(atom.symbol) != Some(atom.symbol) || width + length > LINE_WIDTH {
            text += if text.is_empty() { "" } else { "\n" };
            width = 0;
        }
        text.extend(["  ", &name]);
        width += length;
    }
    text + "\n"
}
