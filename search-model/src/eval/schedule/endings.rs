//! What could go wrong if the steps under way end in another order than the schedule's, or fail.
//!
//! All of them must be open, so that the pending writes begin with their plain effects, in order.

use super::cases::indeterminate;
use super::{Breach, Progress, Underway};
use crate::eval::effects::Writes;

impl Progress<'_> {
    /// Checks that no `never` breaks, and that each step has the same effects, in any order. The
    /// first cannot be known without the second.
    pub fn check_endings(&mut self) -> Result<(), Breach> {
        let all = self.standing.underway.clone();
        let endings = (all.iter().enumerate()).map(|(place, it)| self.last_writes(place, it));
        let endings: Vec<_> = endings.collect::<Result<_, _>>()?;
        let mut changed = Vec::new();
        for (underway, last) in all.iter().zip(&endings) {
            changed.extend(last.atoms().chain(underway.gives_back.atoms()).cloned());
            (self.pending).push_ending(last.clone(), underway.gives_back.clone());
        }
        self.check_constraints(&changed)?;
        let instance = self.world.instance;
        for (place, (underway, last)) in all.iter().zip(&endings).enumerate() {
            let step = &underway.step;
            for own in self.pending.parts(place) {
                self.pending.is_decided[own] = true;
            }
            if self.writes(step, &self.operator(step).effects)? != underway.plain
                || self.last_writes(place, underway)? != *last
            {
                return Err(indeterminate(&self.world, step));
            }
            // The order of two ends is known afterwards, but not that of an end and plain effects.
            self.pending.is_decided[all.len()..].fill(true);
            self.pending.is_decided[place] = true;
            self.check_agreement(last, &|| format!("`{}`", instance.step_name(step)))?;
            self.pending.is_decided.fill(false);
        }
        self.list_pending();
        Ok(())
    }

    /// Checks that the latest step, by ending early, could take no other's `pre` away.
    pub fn check_early_end(&mut self) -> Result<(), Breach> {
        let mut others = self.standing.underway.clone();
        let latest = others.pop().expect("a step has started");
        let last = self.last_writes(others.len(), &latest)?;
        self.pending.push(last);
        for (place, Underway { step, .. }) in others.iter().enumerate() {
            self.pending.is_decided[place] = true;
            self.require(step, &self.operator(step).timing().pre)?;
            self.pending.is_decided[place] = false;
        }
        self.list_pending();
        Ok(())
    }

    /// What a step writes at its end, which follows its plain effects.
    fn last_writes(&mut self, place: usize, underway: &Underway) -> Result<Writes, Breach> {
        let effects = &self.operator(&underway.step).timing().at_end.effects;
        if effects.is_empty() {
            return Ok(Writes::default());
        }
        let old = self.world.values_under(&underway.plain);
        self.world.commit(underway.plain.clone())?;
        self.pending.is_decided[place] = true;
        let last = self.writes(&underway.step, effects)?;
        self.pending.is_decided[place] = false;
        self.world.restore(old);
        Ok(last)
    }
}
