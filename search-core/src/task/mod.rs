//! The ground task: variables and operators in flat arrays, over bit-packed states.
//!
//! A task has no names, start or goal, and never changes once built. A state is a `[u64]` of
//! [`Task::words`] words, which holds its derived variables too, always up to date.
//!
//! An `f64` is held as the `i64` that [`search_model::real::encode`] gives, which sorts as it does.
//! Only arithmetic tells the two kinds apart, and [`Variables::is_real`] says which a word holds.

pub(crate) mod changes;
mod constraints;
mod cursor;
mod formula;
mod generator;
mod interval;
mod lists;
mod operators;
mod real_costs;
mod real_interval;
mod reasons;
mod rules;
pub(crate) mod sieve;
mod variables;
mod writes;

pub(crate) use constraints::{Constraints, watched};
pub(crate) use cursor::{Cursor, Packed};
pub(crate) use formula::{Expr, Guard, Read, Test};
pub(crate) use interval::{Interval, Ranges};
pub(crate) use lists::Lists;
pub(crate) use operators::{Draft, Operators};
pub(crate) use real_costs::RealCosts;
pub(crate) use reasons::{Part, Reasons, Shape};
pub(crate) use rules::{Rule, Rules};
pub(crate) use variables::{Field, Packer, Var, Variables};
pub(crate) use writes::{Extra, When, Write};

use crate::model::ArithmeticError;
use crate::pace::Pace;
use generator::Generator;

pub(crate) type VarId = u32;
pub(crate) type FactId = u32;
pub(crate) type OpId = u32;
/// A number, by the word of the state that holds it.
pub(crate) type Word = u32;

/// Why a formula or a step has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub(crate) enum Failure {
    #[error(transparent)]
    Arithmetic(#[from] ArithmeticError),
    #[error("two writes to one value disagree")]
    Conflict,
    #[error("the cost is negative")]
    NegativeCost,
    #[error("the duration is negative or too long")]
    BadDuration,
    #[error("a value is read that was never given")]
    Unstated,
    /// See [`Test::UNKNOWN`].
    #[error("the truth of a condition is not known")]
    Unknown,
    #[error("a derived fact has no value")]
    Derived,
    /// The task cannot judge the step, since it lacks the reasons of a violation that is there.
    #[error("a constraint is broken already")]
    Broken,
}

#[derive(Clone, Debug)]
pub(crate) struct Task {
    pub vars: Variables,
    /// The words that hold numbers of either kind, in rising order.
    pub numbers: Vec<Word>,
    /// The length of a state.
    pub words: usize,
    pub ops: Operators,
    pub rules: Rules,
    pub constraints: Constraints,
    /// A step whose writes disagree does not apply, as in PDDL, and is no error.
    pub conflicts_block: bool,
    generator: Generator,
    step_work: usize,
    /// The memory of the rules and the constraints.
    formula_bytes: usize,
}

/// What a [`Task`] is made of.
#[derive(Debug, Default)]
pub(crate) struct Parts {
    pub vars: Variables,
    pub numbers: Vec<Word>,
    pub words: usize,
    pub ops: Operators,
    pub rules: Vec<Rule>,
    pub violations: Vec<Test>,
    /// The violations that may last.
    pub lasting: Vec<Reasons>,
    /// No start has any other violation, so no state ever does.
    pub knows_start: bool,
    pub conflicts_block: bool,
}

/// Working memory for making successors.
#[derive(Debug, Default)]
pub(crate) struct Scratch {
    stack: Vec<u32>,
    pending: writes::Pending,
}

impl Task {
    /// The work of one pass over it.
    pub fn size(&self) -> u64 {
        let ops = &self.ops;
        (ops.len() + ops.pre.items().len() + ops.effects.items().len() + self.vars.facts.len())
            as u64
    }

    pub async fn new(parts: Parts, pace: &Pace) -> Self {
        let mut step_work = 8 + parts.words + parts.ops.reads / parts.ops.len().max(1);
        let mut formula_bytes = 0;
        for test in parts
            .rules
            .iter()
            .map(|rule| &rule.body)
            .chain(&parts.violations)
        {
            // With its share of the indexes.
            formula_bytes += (size_of::<Rule>() + test.heap_bytes()) / 4 * 5;
            pace.work(2 * test.size()).await;
        }
        let _held = pace.hold(formula_bytes + parts.ops.bytes());
        let rules = Rules::new(parts.rules, &parts.vars, pace).await;
        let constraints =
            Constraints::new(parts.violations, &parts.vars, &parts.ops, parts.words, pace).await;
        let constraints = constraints.with_lasting(parts.lasting, parts.knows_start);
        step_work += rules.work + constraints.work;
        Self {
            step_work,
            formula_bytes,
            generator: Generator::new(&parts.vars, &parts.ops.pre, pace).await,
            rules,
            constraints,
            conflicts_block: parts.conflicts_block,
            vars: parts.vars,
            numbers: parts.numbers,
            words: parts.words,
            ops: parts.ops,
        }
    }

    /// The operators that may write each fact, and then each word.
    pub async fn makers(&self, pace: &Pace) -> Lists<OpId> {
        let (first_word, mut pairs) = (self.vars.facts.len(), Vec::new());
        for op in self.ops.ids() {
            let causes = self.ops.causes(op, first_word as u32);
            pairs.extend(causes.map(|cause| (cause, op)));
            pace.work(8).await;
        }
        Lists::grouped_at(pace, first_word + self.words, &pairs).await
    }

    /// Whether the operators' plain preconditions, effects and costs are all there is to it.
    pub fn is_strips(&self) -> bool {
        self.ops.are_plain() && self.rules.is_empty() && self.constraints.is_empty()
    }

    /// The usual work of making and storing one successor, in the units of [`Pace`].
    #[inline]
    pub fn step_work(&self) -> usize {
        self.step_work
    }

    /// Replaces `found` with the operators whose plain preconditions hold, in no special order.
    #[inline]
    pub fn candidates(&self, state: &[u64], scratch: &mut Scratch, found: &mut Vec<OpId>) {
        self.generator
            .find(&self.vars, &self.ops.pre, state, &mut scratch.stack, found);
    }

    /// Takes a step with one of the [`candidates`](Self::candidates), and gives its cost, or
    /// `None` if the rest of its precondition or a constraint forbids it. `after` comes in as a
    /// copy of `before`.
    #[inline]
    pub fn step(
        &self,
        op: OpId,
        before: &[u64],
        after: &mut [u64],
        scratch: &mut Scratch,
    ) -> Result<Option<u64>, Failure> {
        let mut cost = self.ops.costs[op as usize];
        if let Some(extra) = self.ops.extra(op) {
            match extra.take(&self.vars, cost, before, after, &mut scratch.pending) {
                Ok(Some(own)) => cost = own,
                Ok(None) => return Ok(None),
                Err(failure) => return self.refusal(failure, before),
            }
        }
        for &fact in &self.ops.effects[op] {
            self.vars.establish(fact, after);
        }
        if !self.rules.is_empty() {
            self.rules
                .update(&self.vars, before, after, &mut scratch.stack);
        }
        if self.constraints.is_empty() {
            return Ok(Some(cost));
        }
        match (self.constraints).allow(&self.vars, (&self.ops, op), before, after) {
            Ok(allowed) => Ok(allowed.then_some(cost)),
            Err(failure) => self.refusal(failure, after),
        }
    }

    #[cold]
    fn refusal(&self, failure: Failure, state: &[u64]) -> Result<Option<u64>, Failure> {
        match failure {
            Failure::Conflict if self.conflicts_block => Ok(None),
            _ => Err(self.rules.cause(failure, &self.vars, state)),
        }
    }

    /// Whether a goal holds.
    #[inline]
    pub fn satisfies(&self, state: &[u64], goal: &Guard) -> Result<bool, Failure> {
        goal.holds(&self.vars, state)
            .map_err(|failure| self.rules.cause(failure, &self.vars, state))
    }

    /// Like [`step`](Self::step), for any operator, and `after` may hold anything.
    #[inline]
    pub fn try_step(
        &self,
        op: OpId,
        before: &[u64],
        after: &mut [u64],
        scratch: &mut Scratch,
    ) -> Result<Option<u64>, Failure> {
        if !self.vars.all_hold(&self.ops.pre[op], before) {
            return Ok(None);
        }
        copy_state(before, after);
        self.step(op, before, after, scratch)
    }

    /// Whether a constraint forbids a step whose precondition holds. `after` is room for a state.
    pub fn forbids(
        &self,
        op: OpId,
        before: &[u64],
        after: &mut [u64],
        scratch: &mut Scratch,
    ) -> bool {
        if self
            .ops
            .extra(op)
            .is_some_and(|extra| !extra.whens.is_empty())
            || !self.constraints.are_plain()
        {
            return self.try_step(op, before, after, scratch) == Ok(None);
        }
        copy_state(before, after);
        (self.ops.effects[op].iter()).for_each(|&fact| self.vars.establish(fact, after));
        (self.constraints).allow(&self.vars, (&self.ops, op), before, after) == Ok(false)
    }

    /// Brings the derived variables of a state up to date.
    #[inline]
    pub fn derive(&self, state: &mut [u64], scratch: &mut Scratch) {
        if !self.rules.is_empty() {
            self.rules.derive(&self.vars, state, &mut scratch.stack);
        }
    }

    /// Likewise, for a state that was a copy of `before` and has had some writes.
    #[inline]
    pub fn rederive(&self, before: &[u64], after: &mut [u64], scratch: &mut Scratch) {
        if !self.rules.is_empty() {
            self.rules
                .update(&self.vars, before, after, &mut scratch.stack);
        }
    }

    pub fn bytes(&self) -> usize {
        self.vars.bytes() + self.ops.bytes() + self.generator.bytes() + self.formula_bytes
    }
}

/// Copies a state, without the call that `copy_from_slice` makes even for a word or two.
#[inline]
pub(crate) fn copy_state(from: &[u64], to: &mut [u64]) {
    match (from, to) {
        (&[only], [to]) => *to = only,
        (&[first, second], [one, other]) => (*one, *other) = (first, second),
        (from, to) => to.copy_from_slice(from),
    }
}

impl std::fmt::Display for Task {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (ops, vars, numbers) = (self.ops.len(), self.vars.vars.len(), self.numbers.len());
        write!(f, "{ops} steps, {vars} variables and {numbers} numbers")
    }
}
