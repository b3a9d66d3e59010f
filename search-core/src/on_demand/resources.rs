//! Finds the numbers of which more, or less, is never worse, and skips a state that an expanded one
//! beats in all of those at no greater cost.
//!
//! The better state can take every step that the other can, at the same cost, and stays the better.
//! A step that it cannot evaluate ends the whole search.

use super::slots::Slots;
use super::states::States;
use crate::model::{Arithmetic, Comparison, Condition, Domain, Effect, Number, SymbolId, Update};
use crate::task::Word;

/// A state is compared with this many of the latest that differ from it only in resources.
const MOST_COMPARED: usize = 24;
/// Comparing stops if, of so many states, fewer than one in so many was beaten.
const TRIAL: (usize, usize) = (32, 8);
const NONE: u32 = u32::MAX;

/// The ways in which a number may change without harm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Leeway {
    pub may_rise: bool,
    pub may_fall: bool,
}

/// Narrows the leeway of each symbol by the formulas that it is shown.
struct Judge<'a>(&'a mut [Leeway]);

/// The leeway of each symbol in a domain.
pub(super) fn leeways(domain: &Domain) -> Vec<Leeway> {
    let leeway = |is_number| Leeway {
        may_rise: is_number,
        may_fall: is_number,
    };
    let mut leeways: Vec<_> = domain
        .symbols
        .iter()
        .map(|it| leeway(it.kind.is_number()))
        .collect();
    let mut judge = Judge(&mut leeways);
    for operator in &domain.operators {
        judge.condition(&operator.pre, true);
        operator.cost.for_each_read(&mut |read, _| judge.fix(read));
        judge.effects(&operator.effects);
    }
    for constraint in &domain.constraints {
        judge.condition(&constraint.body, false);
    }
    for rule in &domain.rules {
        rule.body.for_each_read(&mut |read, _| judge.fix(read));
    }
    leeways
}

impl Judge<'_> {
    fn fix(&mut self, symbol: SymbolId) {
        self.0[symbol as usize] = Leeway {
            may_rise: false,
            may_fall: false,
        };
    }

    /// The condition must keep this truth.
    fn condition(&mut self, condition: &Condition, truth: bool) {
        match condition {
            Condition::Fact(_) | Condition::Is(..) | Condition::Same(..) | Condition::Rust(_) => {}
            Condition::Not(inner) => self.condition(inner, !truth),
            Condition::All(_, body) | Condition::Any(_, body) => self.condition(body, truth),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| self.condition(part, truth));
            }
            Condition::Compare(Comparison::Equal | Comparison::NotEqual, ..) => {
                condition.for_each_read(&mut |read, _| self.fix(read));
            }
            Condition::Compare(comparison, left, right) => {
                let rises =
                    matches!(comparison, Comparison::Greater | Comparison::AtLeast) == truth;
                terms(left, rises, &mut |symbol, way| self.demand(symbol, way));
                terms(right, !rises, &mut |symbol, way| self.demand(symbol, way));
            }
        }
    }

    /// The symbol may only rise, may only fall, or must stay.
    fn demand(&mut self, symbol: SymbolId, rises: Option<bool>) {
        let leeway = &mut self.0[symbol as usize];
        leeway.may_rise &= rises == Some(true);
        leeway.may_fall &= rises == Some(false);
    }

    fn effects(&mut self, effects: &[Effect]) {
        for effect in effects {
            match effect {
                Effect::Add(_) | Effect::Delete(_) | Effect::Assign(..) => {}
                // A number may be worked out from itself, if that keeps the order of its values.
                Effect::Update(atom, update, amount) => {
                    let adds = update.on_integers() != Update::Decrease;
                    terms(amount, adds, &mut |read, rises| {
                        if read != atom.symbol || rises != Some(true) {
                            self.fix(read);
                        }
                    });
                }
                Effect::If(condition, then, otherwise) => {
                    condition.for_each_read(&mut |read, _| self.fix(read));
                    self.effects(then);
                    self.effects(otherwise);
                }
                Effect::For(_, body) => self.effects(body),
            }
        }
    }
}

/// Visits each symbol that a number reads. If the number is to rise, or to fall, it says which the
/// symbol should do, if that is plain.
fn terms(number: &Number, rises: bool, visit: &mut dyn FnMut(SymbolId, Option<bool>)) {
    use Arithmetic::{Add, Max, Min, RealAdd, RealSubtract, Subtract};
    match number {
        Number::State(atom) => visit(atom.symbol, Some(rises)),
        Number::Binary(
            operation @ (Add | RealAdd | Min | Max | Subtract | RealSubtract),
            left,
            right,
        ) => {
            terms(left, rises, visit);
            terms(
                right,
                rises != matches!(operation, Subtract | RealSubtract),
                visit,
            );
        }
        Number::Sum(_, filter, term) => {
            filter.for_each_read(&mut |read, _| visit(read, None));
            terms(term, rises, visit);
        }
        _ => number.for_each_read(&mut |read, _| visit(read, None)),
    }
}

/// The states that have been expanded, by all but their resources.
#[derive(Default)]
pub(super) struct Rivals {
    /// The word of each resource, and what makes more of it the better by exclusive-or.
    resources: Vec<(Word, i64)>,
    kinds: States,
    /// The latest entry of each kind.
    latest: Vec<u32>,
    /// Its cost, and the entry of its kind before it.
    entries: Vec<(f64, u32)>,
    /// The resources of each entry.
    amounts: Vec<i64>,
    probe: Vec<u64>,
    beaten: usize,
}

impl Rivals {
    pub fn clear(&mut self) {
        self.resources.clear();
    }

    /// Begins to compare states, by the resources that have slots now, unless it is doing so.
    pub fn begin(&mut self, leeways: &[Leeway], goal: &Condition, slots: &Slots) {
        if !self.resources.is_empty() {
            return;
        }
        let mut leeways = leeways.to_vec();
        Judge(&mut leeways).condition(goal, true);
        let resources = slots.numbers.iter().filter_map(|&(word, symbol)| {
            let Leeway { may_rise, may_fall } = leeways[symbol as usize];
            (may_rise || may_fall).then_some((word, if may_rise { 0 } else { -1 }))
        });
        self.resources.extend(resources);
        self.beaten = 0;
        self.kinds.clear();
        self.latest.clear();
        self.entries.clear();
        self.amounts.clear();
    }

    /// Whether an expanded state beats this one. If none does, this one is noted.
    #[inline]
    pub fn beat(&mut self, state: &[u64], stop: u32, cost: f64, slots: &Slots) -> bool {
        !self.resources.is_empty() && self.compare(state, stop, cost, slots)
    }

    fn compare(&mut self, state: &[u64], stop: u32, cost: f64, slots: &Slots) -> bool {
        let (first, width) = (self.amounts.len(), self.resources.len());
        self.probe.clear();
        self.probe.extend_from_slice(state);
        for &(word, sign) in &self.resources {
            let amount = std::mem::replace(&mut self.probe[word as usize], stop.into());
            self.amounts.push(amount as i64 ^ sign);
        }
        let (kind, is_new) = self.kinds.insert(&self.probe, &slots.initial);
        if is_new {
            self.latest.push(NONE);
        }
        let (latest, (others, own)) = (
            &mut self.latest[kind as usize],
            self.amounts.split_at(first),
        );
        let mut at = *latest;
        for _ in 0..MOST_COMPARED {
            let Some(&(their_cost, earlier)) = self.entries.get(at as usize) else {
                break;
            };
            let theirs = &others[at as usize * width..];
            if theirs.iter().zip(own).all(|(theirs, own)| theirs >= own) && their_cost <= cost {
                self.amounts.truncate(first);
                self.beaten += 1;
                return true;
            }
            at = earlier;
        }
        self.entries.push((cost, *latest));
        *latest = self.entries.len() as u32 - 1;
        if self.entries.len() == TRIAL.0 && self.beaten * TRIAL.1 < TRIAL.0 {
            self.resources.clear();
        }
        false
    }

    pub fn bytes(&self) -> usize {
        match self.resources.is_empty() {
            true => 0,
            false => self.kinds.bytes() + size_of_val(&*self.entries) + size_of_val(&*self.amounts),
        }
    }
}
