//! The two types that a planning problem's costs can have.

use search_model::costs::Price;

use crate::model::Costs;
use crate::search::Cost;
use crate::situation::Situation;

/// The cost of a [`Planning`](crate::Planning) problem: `u64`, or `f64` in a domain that says
/// `costs: f64;`. The trait is sealed.
///
/// `Planning` alone means `Planning<u64>`. Code for both kinds names the cost:
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod camp { costs: f64; state { fed; } op eat() { add: fed; cost: 0.25; } } }
/// # problem! { struct Lunch for camp { goal: fed; } }
/// fn least_cost<C: PlanCost>(problem: &impl Planning<C>) -> Option<C> {
///     Some(problem.solve().ok()?.cost())
/// }
/// assert_eq!(least_cost(&Lunch::new()?), Some(0.25));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait PlanCost: Cost + Priced {}

impl PlanCost for u64 {}
impl PlanCost for f64 {}

/// A price in the user's type. An `f64` is never in units, though a domain from PDDL counts in them.
#[inline]
pub fn cost_of<C: PlanCost>(situation: &Situation, price: Price) -> C {
    C::from_price(match price {
        Price::Units(_) if is_real::<C>() => {
            Price::Real(situation.instance().domain.costs.value(price))
        }
        _ => price,
    })
}

/// The inverse.
pub(crate) fn price_of<C: PlanCost>(situation: &Situation, cost: C) -> Price {
    match (cost.to_price(), situation.instance().domain.costs) {
        (price @ Price::Units(_), _) | (price, Costs::Real) => price,
        (Price::Real(value), costs) => Price::Units((value * costs.scale() as f64).round() as u64),
    }
}

#[inline]
pub(crate) fn is_real<C: PlanCost>() -> bool {
    matches!(C::from_price(Price::Units(0)).to_price(), Price::Real(_))
}

/// Users cannot name it, which seals [`PlanCost`].
pub trait Priced {
    fn from_price(price: Price) -> Self;
    fn to_price(self) -> Price;
}

impl Priced for u64 {
    #[inline]
    fn from_price(price: Price) -> Self {
        price.units()
    }

    fn to_price(self) -> Price {
        Price::Units(self)
    }
}

impl Priced for f64 {
    #[inline]
    fn from_price(price: Price) -> Self {
        match price {
            Price::Units(units) => units as Self,
            Price::Real(value) => value,
        }
    }

    fn to_price(self) -> Price {
        Price::Real(self)
    }
}
