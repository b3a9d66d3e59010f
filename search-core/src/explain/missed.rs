//! Why a plan misses a wish.

use super::why_not::{WhyNot, failure, why_not};
use crate::model::Condition;
use crate::search::{Invalid, Limits, NoPlan};
use crate::situation::{Situation, State};

/// Why no plan meets a wish: at all, or else along with the wishes that hold in `end`.
pub(crate) fn why_missed(
    situation: &Situation,
    (end, wish): (&State, usize),
    limits: &Limits,
) -> Result<Option<WhyNot>, NoPlan> {
    let (wishes, watch) = (situation.wishes(), limits.watch());
    let Some(wanted) = wishes.get(wish) else {
        let count = wishes.len();
        return Err(Invalid::message(format_args!("there is no wish {wish} among {count}")).into());
    };
    let missed = situation.missed_in(end);
    if missed.binary_search(&wish).is_err() {
        return Ok(None);
    }
    let plain = situation
        .wishing_within(&[], Some(&watch))
        .map_err(failure)?;
    let mut demands = vec![situation.goal().clone(), wanted.condition.clone()];
    let explain = |demands: &[Condition]| {
        let demanding = plain.redirected(&Condition::And(demands.to_vec()), Some(&watch));
        why_not(&demanding.map_err(failure)?, limits)
    };
    let alone = explain(&demands)?;
    if alone.is_some() || missed.len() == wishes.len() {
        return Ok(alone);
    }
    let held = (0..wishes.len()).filter(|at| missed.binary_search(at).is_err());
    demands.extend(held.map(|at| wishes[at].condition.clone()));
    explain(&demands)
}
