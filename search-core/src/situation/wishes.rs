//! A situation's wishes, and those that a state misses.

use search_model::costs::Price;

use super::variant::Wanted;
use super::{Situation, State};
use crate::ground::ProblemError;
use crate::model::Wish;
use crate::search::Watch;

impl Situation {
    /// What plans pay for missing.
    #[inline]
    pub fn wishes(&self) -> &[Wish] {
        self.goal.ground().map_or(&[], |goal| &goal.wishes.written)
    }

    /// A copy with other wishes.
    ///
    /// # Errors
    /// Refuses a worth that is no cost, and a wish that reads a value that was never given.
    ///
    /// # Panics
    /// May panic on an id or an arity that does not fit this problem.
    pub fn wishing(&self, wishes: &[Wish]) -> Result<Self, ProblemError> {
        self.wishing_within(wishes, None)
    }

    /// Likewise, ground within a caller's limits too.
    pub(crate) fn wishing_within(
        &self,
        wishes: &[Wish],
        caller: Option<&Watch>,
    ) -> Result<Self, ProblemError> {
        let wanted = Wanted::new(&self.start.edits, &[]);
        let goal = (self.start.world()).goal_for(&wanted, self.goal(), wishes, caller)?;
        Ok(Self::checked(self.start.clone(), goal, self.recovering, caller)?.with_demands_of(self))
    }

    /// The positions of the wishes that do not hold. None holds in another problem's state.
    pub(crate) fn missed_in(&self, state: &State) -> Vec<usize> {
        if self.wishes().is_empty() {
            return Vec::new();
        }
        match self.packed(state) {
            Ok((goal, packed)) => goal.wishes.missed(&goal.grounding.task, &packed).collect(),
            Err(_) => (0..self.wishes().len()).collect(),
        }
    }

    /// Their worth in all.
    pub(crate) fn missed_worth(&self, state: &State) -> Price {
        let nothing = self.instance().domain.costs.nothing();
        let worths = self.missed_in(state).into_iter();
        let add = |sum: Price, at: usize| sum.plus(self.goal.wishes.worths[at]).unwrap_or(sum);
        worths.fold(nothing, add)
    }

    /// What a plan of no steps costs from `state`, if the goal holds there.
    pub(crate) fn cost_of_stopping(&self, state: &State) -> Option<Price> {
        (self.reached(state) == Ok(true)).then(|| self.missed_worth(state))
    }

    /// The cost of a plan whose steps cost `steps` and lead to `end`, if it can be stated.
    #[inline]
    pub(crate) fn with_missed(&self, steps: Price, end: &State) -> Option<Price> {
        if self.wishes().is_empty() {
            return Some(steps);
        }
        let (goal, packed) = self.packed(end).ok()?;
        goal.wishes.total(steps, &goal.grounding.task, &packed)
    }
}
