//! Looks for a step that costs less than nothing.
//!
//! A cost that never changes is evaluated if its form leaves a doubt. One that reads the state is
//! judged by its form, and the planners refuse a negative value that they meet all the same.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::unrolling::any_update;
use crate::Arithmetic::{Multiply, RealMultiply, RealSubtract, Subtract};
use crate::eval::table::Frame;
use crate::eval::{Interpreter, Snapshot};
use crate::{Condition, Instance, Number, Operator, Slot, SymbolId, Update, Variable};

/// The most bindings for which one cost is evaluated: about a second's work.
const MOST_TRIED: u64 = 1 << 23;

/// The first operator that may have a negative cost.
pub(super) fn refunding_operator(instance: &Instance) -> Option<&Operator> {
    let is_plain = |operator: &&Operator| matches!(operator.cost.literal(), Some(0..));
    let operators = instance.domain.operators.iter();
    let mut doubtful = operators.filter(|op| !is_plain(op)).peekable();
    doubtful.peek()?;
    let mut signs = Signs {
        instance,
        may_be_negative: may_be_negative(instance),
        changing: instance.domain.changing_symbols(),
        frames: Vec::new(),
        start: OnceCell::new(),
    };
    doubtful.find(|operator| !signs.within(&operator.params, &demands(operator), &operator.cost))
}

/// All that an operator asks for, at whatever moment.
fn demands(operator: &Operator) -> Cow<'_, Condition> {
    let Some(timing) = &operator.timing else {
        return Cow::Borrowed(&operator.pre);
    };
    let parts = [&timing.at_start.pre, &timing.during, &timing.at_end.pre];
    Cow::Owned(Condition::And(parts.map(Condition::clone).into()))
}

/// For each symbol, whether it starts below 0, or a step lowers it without looking at it.
fn may_be_negative(instance: &Instance) -> Vec<bool> {
    let mut negative = vec![false; instance.domain.symbols.len()];
    let events = instance.events.iter().flat_map(|event| &event.writes);
    for (atom, value) in instance.init.iter().chain(events) {
        negative[atom.symbol as usize] |= matches!(value.word(), Some(..0));
    }
    for operator in &instance.domain.operators {
        let mut read = Vec::new();
        let note = &mut |symbol, _| read.push(symbol);
        demands(operator).for_each_read(note);
        operator
            .all_effects()
            .for_each(|effect| effect.for_each_read(note));
        read.sort_unstable();
        for effect in operator.all_effects() {
            any_update(std::slice::from_ref(effect), 0, &mut |target, update, _| {
                let is_unchecked = read.binary_search(&target.symbol).is_err();
                negative[target.symbol as usize] |=
                    is_unchecked && update.on_integers() == Update::Decrease;
                false
            });
        }
    }
    negative
}

struct Signs<'i> {
    instance: &'i Instance,
    may_be_negative: Vec<bool>,
    changing: Vec<bool>,
    /// The variables in scope, with the unchanging conditions on them.
    frames: Vec<Frame>,
    start: OnceCell<(Interpreter<'i>, Snapshot)>,
}

impl Signs<'_> {
    /// The symbols that a number reads and that steps change.
    fn changing_in(&self, number: &Number) -> Vec<SymbolId> {
        let mut found = Vec::new();
        number.for_each_read(&mut |symbol, _| {
            found.extend(self.changing[symbol as usize].then_some(symbol))
        });
        found
    }

    /// Whether a number can serve as a cost for the bindings that satisfy `guard`.
    fn within(&mut self, variables: &[Variable], guard: &Condition, number: &Number) -> bool {
        let mut conjuncts = Vec::new();
        guard.conjuncts(true, &mut conjuncts);
        conjuncts.retain(|(part, _)| part.avoids(&self.changing));
        let guards = conjuncts.into_iter().map(|(part, truth)| match truth {
            true => part.clone(),
            false => !part.clone(),
        });
        self.frames.push(Frame {
            variables: variables.to_vec(),
            guards: guards.collect(),
        });
        let is_cost = self.is_cost(number);
        self.frames.pop();
        is_cost
    }

    fn is_cost(&mut self, number: &Number) -> bool {
        if self.changing_in(number).is_empty() {
            return self.has_no_minus(number) || self.is_never_negative(number);
        }
        match number {
            // What is left of an amount, as in `(- (wanted) (bought))`.
            Number::Binary(Subtract | RealSubtract, left, _) => {
                left.literal() != Some(0) && self.is_cost(left)
            }
            _ if self.has_no_minus(number) => true,
            Number::Binary(_, left, right) => self.is_cost(left) && self.is_cost(right),
            Number::Unary(_, inner) => self.is_cost(inner),
            Number::Sum(variables, filter, term) => {
                // A `when` that looks at its own amount is taken to rule out a negative one.
                let (amounts, mut looks) = (self.changing_in(term), false);
                filter.for_each_read(&mut |symbol, _| looks |= amounts.contains(&symbol));
                looks || self.within(variables, filter, term)
            }
            _ => false,
        }
    }

    fn has_no_minus(&self, number: &Number) -> bool {
        match number {
            Number::State(atom) => !self.may_be_negative[atom.symbol as usize],
            Number::Binary(Multiply | RealMultiply, zero, _) if zero.literal() == Some(0) => true,
            Number::Binary(Subtract | RealSubtract, ..) => false,
            Number::Binary(_, left, right) => self.has_no_minus(left) && self.has_no_minus(right),
            Number::Unary(_, inner) | Number::Sum(_, _, inner) => self.has_no_minus(inner),
            _ => matches!(number.literal(), Some(0..)),
        }
    }

    /// For a number that never changes.
    fn is_never_negative(&self, number: &Number) -> bool {
        let (interpreter, start) = self.start.get_or_init(|| {
            let interpreter = Interpreter::new(self.instance);
            let start = interpreter.start();
            (interpreter, start)
        });
        let slots = self
            .frames
            .iter()
            .map(|frame| frame.variables.len() as Slot);
        let columns = Vec::from_iter(0..slots.sum());
        let values = interpreter.table(start, &self.frames, (number, &columns), MOST_TRIED);
        values.is_some_and(|values| values.into_values().all(|value| value >= 0))
    }
}
