//! Wishes as the goal preferences of PDDL 3.

use super::tree::{Sx, form, word};
use super::{Writer, Written};
use crate::Value;

impl Writer<'_> {
    /// A preference for each wish, and what the metric adds for each.
    pub(super) fn preferences(&mut self) -> Written<(Vec<Sx>, Vec<Sx>)> {
        let (mut preferences, mut penalties) = (Vec::new(), Vec::new());
        let mut names = self.reserved.clone();
        for (wish, at) in self.instance.wishes.iter().zip(0_usize..) {
            // Wishes that share a name need not share their worth, so each gets its own.
            let name = wish.name.clone().unwrap_or_else(|| format!("wish-{at}"));
            let name = names.fresh("wish", &name);
            let (_, condition) = self.item(&name, &[], |this| this.condition(&wish.condition))?;
            let worth = match wish.worth {
                Value::Real(worth) => Sx::Real(worth),
                other => Sx::Integer(other.word().unwrap_or(0)),
            };
            preferences.push(form("preference", [word(&name), condition]));
            penalties.push(form("*", [worth, form("is-violated", [word(name)])]));
        }
        Ok((preferences, penalties))
    }
}
