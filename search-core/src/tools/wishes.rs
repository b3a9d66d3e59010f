//! How the tools speak of wishes.

use crate::plural::counted;
use crate::{Situation, State};

/// A wish as `prefer:` spells it.
pub(super) fn wish_name(situation: &Situation, at: usize) -> String {
    let (instance, wish) = (situation.instance(), &situation.wishes()[at]);
    let condition = instance.condition_name(&wish.condition, &[], &[]);
    let worth = instance.domain.costs.name(situation.goal.wishes.worths[at]);
    format!("{condition} worth {worth}")
}

/// The wishes that a state misses, as in "2 wishes worth 7", if there are any.
pub(super) fn missed_text(situation: &Situation, state: &State) -> Option<String> {
    let count = match situation.missed_in(state).len() {
        0 => return None,
        1 => counted(1, "wish"),
        count => format!("{count} wishes"),
    };
    let worth = situation.missed_worth(state);
    Some(format!(
        "{count} worth {}",
        situation.instance().domain.costs.name(worth)
    ))
}
