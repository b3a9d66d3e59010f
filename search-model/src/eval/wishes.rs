//! The wishes that a state misses, and what that costs.

use super::world::World;
use super::{CheckError, Fault, Interpreter, Snapshot};
use crate::Wish;
use crate::costs::Price;

impl<'a> Interpreter<'a> {
    /// The same interpreter, with these wishes instead of the instance's.
    #[must_use]
    pub fn with_wishes(self, wishes: &'a [Wish]) -> Self {
        Self { wishes, ..self }
    }

    /// The positions of the wishes that do not hold in `state`.
    ///
    /// ```
    /// # use search_core::{model::eval::Interpreter, prelude::*};
    /// # ops! { mod camp { state { fed; } op eat() { add: fed; } } }
    /// problem! { struct Lunch for camp { prefer: !fed worth 2, fed worth 50; } }
    ///
    /// let instance = Lunch::new()?.situation().to_instance();
    /// let interpreter = Interpreter::new(&instance);
    /// assert_eq!(interpreter.missed(&interpreter.start()), Ok(vec![1]));
    /// assert_eq!(interpreter.missed_worth(&interpreter.start()), Ok(50));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Fails if a wish is too large to evaluate. One that has no value is missed.
    pub fn missed(&self, state: &Snapshot) -> Result<Vec<usize>, Fault> {
        self.missed_in(&mut self.world(state))
    }

    /// Their worth in all, in [units](crate::Costs::scale).
    ///
    /// # Errors
    /// Fails as [`missed`](Self::missed) does, and if the total overflows or a worth is no cost.
    pub fn missed_worth(&self, state: &Snapshot) -> Result<u64, CheckError> {
        self.missed_price(state).map(Price::units)
    }

    /// Like [`missed_worth`](Self::missed_worth), with a cost of either kind.
    #[doc(hidden)]
    pub fn missed_price(&self, state: &Snapshot) -> Result<Price, CheckError> {
        self.missed_price_in(&mut self.world(state))
    }

    pub(super) fn missed_price_in(&self, world: &mut World<'_>) -> Result<Price, CheckError> {
        let costs = self.instance.domain.costs;
        let add = |total: Price, at: usize| total.plus(self.wishes[at].price(costs)?);
        let mut missed = self.missed_in(world)?.into_iter();
        (missed.try_fold(costs.nothing(), add)).ok_or(CheckError::CostOverflow)
    }

    fn missed_in(&self, world: &mut World<'_>) -> Result<Vec<usize>, Fault> {
        let mut missed = Vec::new();
        for (at, wish) in self.wishes.iter().enumerate() {
            match world.holds(&wish.condition, &mut Vec::new()) {
                Ok(true) => {}
                Err(fault @ Fault::TooLarge { .. }) => return Err(fault),
                Ok(false) | Err(_) => missed.push(at),
            }
        }
        Ok(missed)
    }
}
