//! What a problem would like to hold, and does not insist on.

use super::costs::Price;
use super::{Condition, Costs, Value};

/// A condition that a plan may leave unmet, at a price.
///
/// A plan costs its steps plus the worth of each wish that does not hold at its end. A wish that
/// cannot be evaluated there does not hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Wish {
    /// It has no free variables.
    pub condition: Condition,
    /// What missing it costs: a [`Value::Real`] with [`Costs::Real`], and otherwise a
    /// [`Value::Number`] of the domain's [units](Costs::scale). It is not negative.
    pub worth: Value,
    /// The name of the PDDL preference that it comes from. Several wishes may share one.
    pub name: Option<String>,
}

impl Wish {
    /// A wish with no name.
    ///
    /// ```
    /// # use search_core::model::*;
    /// assert_eq!(Wish::new(Condition::TRUE, Value::Number(50)).name, None);
    /// ```
    pub fn new(condition: Condition, worth: Value) -> Self {
        Self {
            condition,
            worth,
            name: None,
        }
    }

    /// Its worth, unless that is negative or of another kind than these costs.
    #[doc(hidden)]
    #[inline]
    pub fn price(&self, costs: Costs) -> Option<Price> {
        match (self.worth, costs == Costs::Real) {
            (Value::Number(units), false) => u64::try_from(units).ok().map(Price::Units),
            (Value::Real(worth), true) if worth.get() >= 0.0 => Some(Price::Real(worth.get())),
            _ => None,
        }
    }
}
