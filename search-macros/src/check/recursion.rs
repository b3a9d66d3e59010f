//! Refuses a derived fact that is negated or counted inside its own recursion, since it would have
//! no least fixpoint.

use super::resolved::{Symbol, SymbolId};
use super::scope::Checker;
use crate::names;
use crate::report::{Location, Report};

/// How a definition's truth follows that of a fact inside it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Polarity {
    #[default]
    Positive,
    Negative,
    Counted,
}

/// A use of a derived fact.
pub struct Read {
    symbol: SymbolId,
    polarity: Polarity,
    at: Location,
}

impl Checker<'_, '_> {
    /// Runs `check` on a formula that has this polarity within the current one.
    pub fn under<T>(&mut self, polarity: Polarity, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.polarity;
        self.scope.polarity = match (outer, polarity) {
            (Polarity::Counted, _) | (_, Polarity::Counted) => Polarity::Counted,
            _ if outer == polarity => Polarity::Positive,
            _ => Polarity::Negative,
        };
        let checked = check(self);
        self.scope.polarity = outer;
        checked
    }

    pub fn note_derived_read(&mut self, symbol: SymbolId, at: Location) {
        self.scope.reads.push(Read {
            symbol,
            polarity: self.scope.polarity,
            at,
        });
    }
}

/// `reads` holds what the definition of each symbol reads. Each faulty cycle is reported once.
pub fn check(symbols: &[Symbol], reads: &[Vec<Read>], report: &mut Report) {
    let name = |symbol: SymbolId| format!("`{}`", names::plain(&symbols[symbol].syntax.name));
    let mut is_reported = vec![false; symbols.len()];
    for (defined, own_reads) in reads.iter().enumerate() {
        for read in own_reads
            .iter()
            .filter(|read| read.polarity != Polarity::Positive)
        {
            if is_reported[defined] {
                break;
            }
            let Some(cycle) = path(reads, read.symbol, defined) else {
                continue;
            };
            cycle.iter().for_each(|&symbol| is_reported[symbol] = true);
            let (noun, verb) = if read.polarity == Polarity::Negative {
                ("negation", "negates")
            } else {
                ("count", "counts")
            };
            let chain: Vec<_> = cycle.into_iter().map(name).collect();
            let help = format!(
                "{} {verb} {}; a derived fact may be negated or counted only outside its own recursion",
                name(defined),
                chain.join(", which reads "),
            );
            report.help(
                read.at,
                format!("{} depends on its own {noun}", name(defined)),
                help,
            );
        }
    }
}

/// A shortest chain of definitions from `from` to `to`, both included.
fn path(reads: &[Vec<Read>], from: SymbolId, to: SymbolId) -> Option<Vec<SymbolId>> {
    let mut reader = std::collections::HashMap::from([(from, None)]);
    let mut pending = std::collections::VecDeque::from([from]);
    while let Some(symbol) = pending.pop_front() {
        if symbol == to {
            let mut chain: Vec<_> =
                std::iter::successors(Some(to), |symbol| reader[symbol]).collect();
            chain.reverse();
            return Some(chain);
        }
        for read in &reads[symbol] {
            reader.entry(read.symbol).or_insert_with(|| {
                pending.push_back(read.symbol);
                Some(symbol)
            });
        }
    }
    None
}
