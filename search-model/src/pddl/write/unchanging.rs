//! The parts of a model that no step can change.

use super::timed::Literal;
use crate::strata::Readers;
use crate::{Condition, Domain, Number, SymbolId};

pub(super) struct Changing {
    readers: Readers,
    changing: Vec<bool>,
    /// The derived facts that depend on the rule being written. One that ends up true may still be
    /// false when the rule reads it.
    unsettled: Option<Vec<bool>>,
}

impl Changing {
    pub(super) fn of(domain: &Domain, literals: &[Literal]) -> Self {
        let (readers, mut written) = (domain.readers(), domain.written_symbols());
        for (_, atom, _) in literals {
            written[atom.symbol as usize] = true;
        }
        Self {
            changing: readers.spread(written),
            unsettled: None,
            readers,
        }
    }

    /// Says which derived fact is being defined, if any.
    pub(super) fn define(&mut self, derived: Option<SymbolId>) {
        let unchanging = derived.filter(|&symbol| !self.symbol(symbol));
        let symbols = (0..).take(self.changing.len());
        let only = |defined| symbols.map(|symbol: SymbolId| symbol == defined).collect();
        self.unsettled = unchanging.map(|defined| self.readers.spread(only(defined)));
    }

    fn symbol(&self, symbol: SymbolId) -> bool {
        self.changing[symbol as usize]
    }

    pub(super) fn condition(&self, condition: &Condition) -> bool {
        let mut changes = false;
        condition.for_each_read(&mut |symbol, _| changes |= self.symbol(symbol));
        changes
    }

    pub(super) fn number(&self, number: &Number) -> bool {
        let mut changes = false;
        number.for_each_read(&mut |symbol, _| changes |= self.symbol(symbol));
        changes
    }

    /// An unchanging condition that holds wherever `condition` can have the truth `wanted`.
    pub(super) fn possible(&self, condition: &Condition, wanted: bool) -> Condition {
        let each = |parts: &[Condition]| parts.iter().map(|p| self.possible(p, wanted)).collect();
        match (condition, wanted) {
            (Condition::Not(inner), _) => self.possible(inner, !wanted),
            (Condition::And(parts), true) | (Condition::Or(parts), false) => {
                Condition::And(each(parts))
            }
            (Condition::And(parts) | Condition::Or(parts), _) => Condition::Or(each(parts)),
            (Condition::All(variables, body), true) | (Condition::Any(variables, body), false) => {
                Condition::All(variables.clone(), self.possible(body, wanted).into())
            }
            (Condition::All(variables, body) | Condition::Any(variables, body), _) => {
                Condition::Any(variables.clone(), self.possible(body, wanted).into())
            }
            (Condition::Fact(atom), false)
                if self
                    .unsettled
                    .as_ref()
                    .is_some_and(|unsettled| unsettled[atom.symbol as usize]) =>
            {
                Condition::TRUE
            }
            _ if self.condition(condition) => Condition::TRUE,
            (_, true) => condition.clone(),
            (_, false) => !condition.clone(),
        }
    }
}
