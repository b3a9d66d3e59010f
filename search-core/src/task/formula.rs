//! Ground conditions and numbers, and their values in a packed state.

use super::{FactId, Failure, Variables, Word};
use crate::model::{Arithmetic, ArithmeticError, Comparison, Unary};

/// A ground condition, with negation only at the leaves. It is read left to right.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Test {
    Constant(bool),
    Fact(FactId),
    /// The fact's variable has some other value. A two-valued one uses its other fact instead.
    NotFact(FactId),
    /// A number lies in a closed range.
    Within {
        word: Word,
        least: i64,
        most: i64,
    },
    Compare(Comparison, Box<[Expr; 2]>),
    And(Box<[Test]>),
    Or(Box<[Test]>),
    Fail(Failure),
}

/// A ground number. The value of an `f64` is its word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Expr {
    Constant(i64),
    Number(Word),
    Binary(Arithmetic, Box<[Expr; 2]>),
    Abs(Box<Expr>),
    /// The sum of the terms whose tests hold.
    Sum(Box<[(Test, Expr)]>),
    Unary(Unary, Box<Expr>),
    /// Like `Sum`, for `f64`s, which are added in order.
    RealSum(Box<[(Test, Expr)]>),
    Fail(Failure),
}

/// Something that a formula reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Read {
    /// A fact whose truth can only help to make the formula true.
    Needs(FactId),
    /// The variable of this fact, any value of which may help or harm.
    Variable(FactId),
    Number(Word),
}

impl Read {
    /// The same read, where a fact may harm as well as help.
    pub fn either_way(self) -> Self {
        match self {
            Self::Needs(fact) => Self::Variable(fact),
            other => other,
        }
    }
}

impl Test {
    pub const TRUE: Self = Self::Constant(true);
    pub const FALSE: Self = Self::Constant(false);
    /// May go either way, or fail, so nothing folds it away. No state is ever tested with it.
    pub const UNKNOWN: Self = Self::Fail(Failure::Unknown);

    /// The conjunction of `parts`, or their disjunction.
    pub fn junction(conjunctive: bool, mut parts: impl ExactSizeIterator<Item = Self>) -> Self {
        match (parts.len(), conjunctive) {
            (0 | 1, _) => parts.next().unwrap_or(Self::Constant(conjunctive)),
            (_, true) => Self::And(parts.collect()),
            (_, false) => Self::Or(parts.collect()),
        }
    }

    /// The conjunction of `parts`, with its constants folded.
    pub fn all(mut parts: Vec<Self>) -> Self {
        parts.retain(|part| *part != Self::TRUE);
        if let Some(first) = parts.iter().position(|part| *part == Self::FALSE) {
            parts.truncate(first);
            Self::decide(true, &mut parts, 0);
        }
        Self::junction(true, parts.into_iter())
    }

    /// The test that `then` holds if this one does.
    pub fn implying(&self, then: Self, vars: &Variables) -> Self {
        match (self, then) {
            (Self::Constant(false), _) | (_, Self::Constant(true)) => Self::TRUE,
            (Self::Constant(true), then) => then,
            (_, Self::Constant(false)) => self.negated(vars),
            (_, then) => Self::Or([self.negated(vars), then].into()),
        }
    }

    /// Ends the junction `parts[from..]` with the constant that decides it. The parts before that
    /// stay only if reading them could be an error.
    pub fn decide(conjunctive: bool, parts: &mut Vec<Self>, from: usize) {
        if !parts[from..].iter().any(Self::can_fail) {
            parts.truncate(from);
        }
        parts.push(Self::Constant(!conjunctive));
    }

    /// The simplest test that two numbers compare so.
    pub fn compare(comparison: Comparison, left: Expr, right: Expr) -> Self {
        let (word, bound) = match (&left, &right) {
            (&Expr::Constant(left), &Expr::Constant(right)) => {
                return Self::Constant(comparison.holds(left, right));
            }
            (Expr::Constant(_), _) => return Self::compare(comparison.mirrored(), right, left),
            (&Expr::Number(word), &Expr::Constant(bound)) => (word, bound),
            _ => return Self::Compare(comparison, Box::new([left, right])),
        };
        let range = match comparison {
            Comparison::NotEqual => return Self::Compare(comparison, Box::new([left, right])),
            Comparison::Equal => Some((bound, bound)),
            Comparison::Less => bound.checked_sub(1).map(|most| (i64::MIN, most)),
            Comparison::AtMost => Some((i64::MIN, bound)),
            Comparison::Greater => bound.checked_add(1).map(|least| (least, i64::MAX)),
            Comparison::AtLeast => Some((bound, i64::MAX)),
        };
        range.map_or(Self::FALSE, |(least, most)| Self::Within {
            word,
            least,
            most,
        })
    }

    /// The test that a derived fact which may have no value is `truth`. Its first variable has the
    /// fact `maybe`, and is true on a failure. Its second follows, and is false then.
    ///
    /// The literal holds on a failure too, so it can serve as a plain precondition and still lead
    /// to the check.
    pub fn checked(maybe: FactId, truth: bool) -> Self {
        let surely = maybe + 2;
        let agree = [
            Self::Fact(maybe - 1),
            Self::Fact(surely),
            Self::Fail(Failure::Derived),
        ];
        let literal = Self::Fact(if truth { maybe } else { surely - 1 });
        Self::And([Self::Or(agree.into()), literal].into())
    }

    /// Whether this is the part of [`checked`](Self::checked) that users did not write, or its negation.
    pub fn is_check(&self) -> bool {
        matches!(self, Self::And(parts) | Self::Or(parts) if parts.last() == Some(&Self::Fail(Failure::Derived)))
    }

    /// The tests of which this is the conjunction.
    pub fn conjuncts(&self) -> &[Self] {
        match self {
            Self::And(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The tests of which this is the disjunction.
    pub fn cases(&self) -> &[Self] {
        match self {
            Self::Or(cases) => cases,
            _ => std::slice::from_ref(self),
        }
    }

    /// The test that holds exactly when this one does not, and fails when it fails.
    pub fn negated(&self, vars: &Variables) -> Self {
        let all_negated = |parts: &[Self]| parts.iter().map(|part| part.negated(vars)).collect();
        match self {
            Self::Constant(truth) => Self::Constant(!truth),
            &Self::Fact(fact) if vars.var_of(fact).size == 2 => {
                Self::Fact(vars.var_of(fact).first + 1 - vars.value_of(fact))
            }
            &Self::Fact(fact) => Self::NotFact(fact),
            &Self::NotFact(fact) => Self::Fact(fact),
            &Self::Within { word, least, most } => {
                let outside =
                    [(Comparison::Less, least), (Comparison::Greater, most)].map(|(side, end)| {
                        Self::compare(side, Expr::Number(word), Expr::Constant(end))
                    });
                let sides: Vec<_> = outside
                    .into_iter()
                    .filter(|side| *side != Self::FALSE)
                    .collect();
                Self::junction(false, sides.into_iter())
            }
            Self::Compare(comparison, sides) => {
                let [left, right] = (**sides).clone();
                Self::compare(comparison.negated(), left, right)
            }
            Self::And(parts) => Self::Or(all_negated(parts)),
            Self::Or(parts) => Self::And(all_negated(parts)),
            Self::Fail(failure) => Self::Fail(*failure),
        }
    }

    #[inline]
    pub fn holds(&self, vars: &Variables, state: &[u64]) -> Result<bool, Failure> {
        // The leaves are inlined into callers, and so into the loops over a junction's parts.
        match *self {
            Self::Constant(truth) => Ok(truth),
            Self::Fact(fact) => Ok(vars.holds(fact, state)),
            Self::Within { word, least, most } => {
                Ok((least..=most).contains(&(state[word as usize] as i64)))
            }
            _ => self.compound_holds(vars, state),
        }
    }

    #[inline(never)]
    fn compound_holds(&self, vars: &Variables, state: &[u64]) -> Result<bool, Failure> {
        match self {
            Self::And(parts) | Self::Or(parts) => {
                let decisive = matches!(self, Self::Or(_));
                for part in parts {
                    if part.holds(vars, state)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Self::NotFact(fact) => Ok(!vars.holds(*fact, state)),
            Self::Compare(comparison, sides) => {
                let left = sides[0].value(vars, state)?;
                Ok(comparison.holds(left, sides[1].value(vars, state)?))
            }
            Self::Fail(failure) => Err(*failure),
            Self::Constant(_) | Self::Fact(_) | Self::Within { .. } => self.holds(vars, state),
        }
    }

    /// Its truth if each comparison that cannot be evaluated is taken to be false.
    #[cold]
    pub fn holds_despite_failures(&self, vars: &Variables, state: &[u64]) -> bool {
        let holds = |part: &Self| part.holds_despite_failures(vars, state);
        match self {
            Self::And(parts) => parts.iter().all(holds),
            Self::Or(parts) => parts.iter().any(holds),
            _ => self.holds(vars, state) == Ok(true),
        }
    }

    /// How far the sides of a comparison are from meeting. Other tests have no degrees.
    pub fn gap(&self, vars: &Variables, state: &[u64]) -> u128 {
        let value = |expr: &Expr| expr.value(vars, state).map_or(0, i128::from);
        match *self {
            Self::Within { word, least, most } => {
                let now = value(&Expr::Number(word));
                now.abs_diff(now.clamp(least.into(), most.into()))
            }
            Self::Compare(comparison, ref sides) if comparison != Comparison::NotEqual => {
                value(&sides[0]).abs_diff(value(&sides[1]))
            }
            _ => 0,
        }
    }

    /// A measure of the work of reading it, which is the same on every platform.
    pub fn size(&self) -> usize {
        let mut size = 1;
        self.for_each_read(&mut |_| size += 1);
        size
    }

    /// The memory that it owns.
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Compare(_, sides) => block_bytes(&**sides, Expr::heap_bytes),
            Self::And(parts) | Self::Or(parts) => block_bytes(parts, Self::heap_bytes),
            _ => 0,
        }
    }

    /// Whether reading it could be an error in some state.
    pub fn can_fail(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Fact(_) | Self::NotFact(_) | Self::Within { .. } => false,
            Self::Compare(_, sides) => sides.iter().any(Expr::can_fail),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(Self::can_fail),
            Self::Fail(_) => true,
        }
    }

    pub fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        match self {
            Self::Constant(_) | Self::Fail(_) => {}
            Self::Fact(fact) => visit(Read::Needs(*fact)),
            Self::NotFact(fact) => visit(Read::Variable(*fact)),
            Self::Within { word, .. } => visit(Read::Number(*word)),
            Self::Compare(_, sides) => sides.iter().for_each(|side| side.for_each_read(visit)),
            Self::And(parts) | Self::Or(parts) => {
                parts.iter().for_each(|part| part.for_each_read(visit));
            }
        }
    }
}

impl Expr {
    /// The result of an operation, computed now if both sides are known.
    pub fn binary(operation: Arithmetic, left: Self, right: Self) -> Self {
        match (&left, &right) {
            (&Self::Constant(left), &Self::Constant(right)) => operation.apply(left, right).into(),
            _ => Self::Binary(operation, Box::new([left, right])),
        }
    }

    /// The absolute value, computed now if it is known.
    pub fn abs(self) -> Self {
        match self {
            Self::Constant(value) => absolute(value).into(),
            other => Self::Abs(Box::new(other)),
        }
    }

    /// The sum of the terms whose tests hold, computed now if they are known.
    pub fn sum(terms: Vec<(Test, Self)>) -> Self {
        let known = |term: &(Test, Self)| match *term {
            (Test::Constant(true), Self::Constant(value)) => Some(i128::from(value)),
            _ => None,
        };
        match terms.iter().map(known).sum() {
            Some(total) => narrowed(total).into(),
            None => Self::Sum(terms.into()),
        }
    }

    /// Likewise for `f64`s.
    pub fn real_sum(mut terms: Vec<(Test, Self)>) -> Self {
        let known = |term: &(Test, Self)| match *term {
            (Test::Constant(true), Self::Constant(value)) => Some(value),
            _ => None,
        };
        let add = |total, value| Arithmetic::RealAdd.apply(total, value);
        match terms.iter().map(known).collect::<Option<Vec<_>>>() {
            Some(values) => values.into_iter().try_fold(0, add).into(),
            None if matches!(terms[..], [(Test::Constant(true), _)]) => terms.remove(0).1,
            None => Self::RealSum(terms.into()),
        }
    }

    /// A function of it, computed now if it is known.
    pub fn unary(self, function: Unary) -> Self {
        match self {
            Self::Constant(value) => function.apply(value).into(),
            other => Self::Unary(function, Box::new(other)),
        }
    }

    /// Whether it is an `f64`. A constant does not say.
    pub fn is_real(&self, vars: &Variables) -> bool {
        match self {
            Self::Constant(_) | Self::Sum(_) | Self::Fail(_) => false,
            Self::Number(word) => vars.is_real(*word),
            Self::Binary(Arithmetic::Min | Arithmetic::Max, sides) => {
                sides.iter().any(|side| side.is_real(vars))
            }
            Self::Binary(operation, _) => operation.is_real(),
            Self::Abs(inner) => inner.is_real(vars),
            Self::Unary(function, _) => function.gives_real(),
            Self::RealSum(_) => true,
        }
    }

    #[inline]
    pub fn value(&self, vars: &Variables, state: &[u64]) -> Result<i64, Failure> {
        match *self {
            Self::Constant(value) => Ok(value),
            Self::Number(word) => Ok(state[word as usize] as i64),
            _ => self.compound_value(vars, state),
        }
    }

    #[inline(never)]
    fn compound_value(&self, vars: &Variables, state: &[u64]) -> Result<i64, Failure> {
        match self {
            Self::Binary(operation, sides) => {
                let left = sides[0].value(vars, state)?;
                Ok(operation.apply(left, sides[1].value(vars, state)?)?)
            }
            Self::Abs(inner) => Ok(absolute(inner.value(vars, state)?)?),
            Self::Sum(terms) => {
                let mut total = 0;
                for (test, term) in terms {
                    if test.holds(vars, state)? {
                        total += i128::from(term.value(vars, state)?);
                    }
                }
                Ok(narrowed(total)?)
            }
            Self::Unary(function, inner) => Ok(function.apply(inner.value(vars, state)?)?),
            Self::RealSum(terms) => real_total(terms, vars, state),
            Self::Fail(failure) => Err(*failure),
            Self::Constant(_) | Self::Number(_) => self.value(vars, state),
        }
    }

    /// The memory that it owns.
    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Binary(_, sides) => block_bytes(&**sides, Self::heap_bytes),
            Self::Abs(inner) | Self::Unary(_, inner) => {
                block_bytes(std::slice::from_ref(&**inner), Self::heap_bytes)
            }
            Self::Sum(terms) | Self::RealSum(terms) => {
                block_bytes(terms, |term| term.0.heap_bytes() + term.1.heap_bytes())
            }
            _ => 0,
        }
    }

    /// Whether reading it could be an error in some state.
    pub fn can_fail(&self) -> bool {
        match self {
            Self::Constant(_) | Self::Number(_) => false,
            Self::Binary(Arithmetic::Min | Arithmetic::Max, sides) => {
                sides.iter().any(Self::can_fail)
            }
            Self::Sum(terms) => {
                let size = |(test, term): &(Test, Self)| match *term {
                    Self::Constant(value) if !test.can_fail() => Some(i128::from(value).abs()),
                    _ => None,
                };
                let most: Option<i128> = terms.iter().map(size).sum();
                most.is_none_or(|most| narrowed(most).is_err())
            }
            Self::Binary(..)
            | Self::Abs(_)
            | Self::Unary(..)
            | Self::RealSum(_)
            | Self::Fail(_) => true,
        }
    }

    pub fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        match self {
            Self::Constant(_) | Self::Fail(_) => {}
            Self::Number(word) => visit(Read::Number(*word)),
            Self::Binary(_, sides) => sides.iter().for_each(|side| side.for_each_read(visit)),
            Self::Abs(inner) | Self::Unary(_, inner) => inner.for_each_read(visit),
            Self::Sum(terms) | Self::RealSum(terms) => {
                for (test, term) in terms {
                    test.for_each_read(&mut |read| visit(read.either_way()));
                    term.for_each_read(visit);
                }
            }
        }
    }
}

impl From<Result<i64, ArithmeticError>> for Expr {
    fn from(result: Result<i64, ArithmeticError>) -> Self {
        result.map_or_else(|error| Self::Fail(error.into()), Self::Constant)
    }
}

/// The memory of one allocation, with the allocator's usual overhead, and of what its items own.
pub(super) fn block_bytes<T>(items: &[T], owned: impl Fn(&T) -> usize) -> usize {
    let own = if items.is_empty() {
        0
    } else {
        (size_of_val(items) + 8).next_multiple_of(16)
    };
    own + items.iter().map(owned).sum::<usize>()
}

#[inline(never)]
fn real_total(terms: &[(Test, Expr)], vars: &Variables, state: &[u64]) -> Result<i64, Failure> {
    let mut total = 0;
    for (test, term) in terms {
        if test.holds(vars, state)? {
            total = Arithmetic::RealAdd.apply(total, term.value(vars, state)?)?;
        }
    }
    Ok(total)
}

fn absolute(value: i64) -> Result<i64, ArithmeticError> {
    value.checked_abs().ok_or(ArithmeticError::Overflow)
}

#[inline]
pub(super) fn narrowed(exact: i128) -> Result<i64, ArithmeticError> {
    i64::try_from(exact).map_err(|_| ArithmeticError::Overflow)
}

/// A precondition or goal: plain facts, and whatever else there is to test once they hold.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Guard {
    /// Sorted, and at most one for each variable.
    pub facts: Vec<FactId>,
    pub rest: Test,
}

impl Guard {
    pub const TRUE: Self = Self {
        facts: Vec::new(),
        rest: Test::TRUE,
    };

    /// Becomes the conjunction of `parts`. If that is plainly false, so is `rest`.
    pub fn assign(&mut self, parts: impl Iterator<Item = Test>, vars: &Variables) {
        self.facts.clear();
        let mut rest = Vec::new();
        for part in parts {
            match part {
                Test::Constant(true) => {}
                Test::Fact(fact) => self.facts.push(fact),
                Test::And(parts) => {
                    for part in parts {
                        match part {
                            Test::Fact(fact) => self.facts.push(fact),
                            other => rest.push(other),
                        }
                    }
                }
                other => rest.push(other),
            }
        }
        self.facts.sort_unstable();
        self.facts.dedup();
        self.rest = if vars.clash(&self.facts) || rest.contains(&Test::FALSE) {
            self.facts.clear();
            Test::FALSE
        } else {
            Test::junction(true, rest.into_iter())
        };
    }

    /// The same condition as one test.
    pub fn to_test(&self) -> Test {
        let facts = self.facts.iter().copied().map(Test::Fact);
        Test::all(facts.chain([self.rest.clone()]).collect())
    }

    /// Also demands `more`, after all that it does now.
    pub fn extend(&mut self, more: impl Iterator<Item = Test>, vars: &Variables) {
        let Self { facts, rest } = std::mem::replace(self, Self::TRUE);
        let own = facts.into_iter().map(Test::Fact).chain([rest]);
        self.assign(own.chain(more), vars);
    }

    pub fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        self.facts.iter().for_each(|&fact| visit(Read::Needs(fact)));
        self.rest.for_each_read(visit);
    }

    #[inline]
    pub fn holds(&self, vars: &Variables, state: &[u64]) -> Result<bool, Failure> {
        Ok(vars.all_hold(&self.facts, state) && self.rest.holds(vars, state)?)
    }
}
