//! Chooses the derived facts that are written out where they are read.
//!
//! Other derived facts are computed in every state. That would be wrong for one that divides,
//! since a guard in front of it must protect it.

use crate::model::{Arithmetic, Condition, Domain, Number, SymbolId};

/// Writing out goes through at most this many derived facts, one inside another.
const MOST_NESTED: usize = 8;

/// For each symbol, whether it divides by something other than a literal, or reads one that does.
/// A recursive one cannot be written out.
pub(super) fn inlined(domain: &Domain) -> Vec<bool> {
    let mut chosen = vec![false; domain.symbols.len()];
    let dividing = domain.rules.iter().filter(|rule| divides(&rule.body));
    let mut level: Vec<SymbolId> = dividing.map(|rule| rule.symbol).collect();
    if level.is_empty() {
        return chosen;
    }
    let readers = domain.readers();
    let mut depths = vec![0; chosen.len()];
    // Twice as far, so that some member of any recursion ends up too deep.
    for depth in 1..=2 * MOST_NESTED {
        level.sort_unstable();
        level.dedup();
        level
            .iter()
            .for_each(|&symbol| depths[symbol as usize] = depth);
        level = level
            .iter()
            .flat_map(|&symbol| readers.of(symbol))
            .copied()
            .collect();
    }
    chosen
        .iter_mut()
        .zip(depths)
        .for_each(|(chosen, depth)| *chosen = (1..=MOST_NESTED).contains(&depth));
    chosen
}

fn divides(condition: &Condition) -> bool {
    match condition {
        Condition::Fact(_) | Condition::Is(..) | Condition::Same(..) | Condition::Rust(_) => false,
        Condition::Compare(_, left, right) => number_divides(left) || number_divides(right),
        Condition::Not(inner) | Condition::All(_, inner) | Condition::Any(_, inner) => {
            divides(inner)
        }
        Condition::And(parts) | Condition::Or(parts) => parts.iter().any(divides),
    }
}

fn number_divides(number: &Number) -> bool {
    match number {
        Number::Constant(_) | Number::Variable { .. } | Number::State(_) | Number::Rust(_) => false,
        Number::Binary(operation, left, right) => {
            let is_safe = !matches!(operation, Arithmetic::Divide | Arithmetic::Remainder)
                || matches!(**right, Number::Constant(1..));
            !is_safe || number_divides(left) || number_divides(right)
        }
        Number::Abs(inner) => number_divides(inner),
        Number::Sum(_, filter, term) => divides(filter) || number_divides(term),
    }
}
