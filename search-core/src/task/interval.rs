//! Bounds on the values that a number can take.

use std::borrow::Borrow;

use super::{Expr, Extra, FactId, Test, Variables, Word, Write};
use crate::model::{Arithmetic, Comparison, Update};

/// A closed range of numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Interval {
    pub least: i64,
    pub most: i64,
}

/// What is known of some states: a range for each number, and perhaps the truth of facts.
pub(crate) trait Ranges {
    fn number(&self, word: Word) -> Interval;

    /// Whether a fact may hold, and whether it may not.
    fn fact(&self, _: FactId) -> (bool, bool) {
        (true, true)
    }

    /// The variables of the states, which tell what the opposite of a fact is.
    fn variables(&self) -> Option<&Variables> {
        None
    }
}

/// Ranges for the numbers of a task, and nothing about its facts.
pub(super) struct Numbers<'a, F>(pub &'a Variables, pub F);

impl<F: Fn(Word) -> Interval> Ranges for Numbers<'_, F> {
    fn number(&self, word: Word) -> Interval {
        self.1(word)
    }

    fn variables(&self) -> Option<&Variables> {
        Some(self.0)
    }
}

impl<F: Fn(Word) -> Interval> Ranges for F {
    fn number(&self, word: Word) -> Interval {
        self(word)
    }
}

impl Interval {
    pub const ANY: Self = Self {
        least: i64::MIN,
        most: i64::MAX,
    };

    pub fn point(value: i64) -> Self {
        Self {
            least: value,
            most: value,
        }
    }

    /// The least range that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }

    /// Results outside `i64` are errors, never values, so clamping loses none.
    fn clamped(least: i128, most: i128) -> Self {
        let clamp = |exact: i128| exact.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Self {
            least: clamp(least),
            most: clamp(most),
        }
    }

    fn ends(self) -> (i128, i128) {
        (self.least.into(), self.most.into())
    }

    /// A range that holds every result of the operation on values from these two.
    pub fn apply(self, operation: Arithmetic, right: Self) -> Self {
        let ((a, b), (c, d)) = (self.ends(), right.ends());
        let spanning = |[p, q, r, s]: [i128; 4]| (p.min(q).min(r).min(s), p.max(q).max(r).max(s));
        let size = a.abs().max(b.abs());
        let (least, most) = match operation {
            Arithmetic::Add => (a + c, b + d),
            Arithmetic::Subtract => (a - d, b - c),
            Arithmetic::Multiply => spanning([a * c, a * d, b * c, b * d]),
            // An empty range may have its ends in either order.
            Arithmetic::Divide if c * d > 0 => spanning([a / c, a / d, b / c, b / d]),
            Arithmetic::Divide => (-size, size),
            Arithmetic::Remainder if a == b && c == d && c != 0 => (a % c, a % c),
            Arithmetic::Remainder => {
                let below = (c.abs().max(d.abs()) - 1).max(0);
                (a.clamp(-below, 0), b.clamp(0, below))
            }
            Arithmetic::Min => (a.min(c), b.min(d)),
            Arithmetic::Max => (a.max(c), b.max(d)),
            _ => return self.apply_to_reals(operation, right),
        };
        Self::clamped(least, most)
    }

    /// A sum or difference in which an end at the limit of `i64` means "no bound", and stays so.
    pub fn open_ended(self, operation: Arithmetic, right: Self) -> Self {
        let (low, high) = (right.least == i64::MIN, right.most == i64::MAX);
        let (low, high) = if operation == Arithmetic::Add {
            (low, high)
        } else {
            (high, low)
        };
        let exact = self.apply(operation, right);
        Self {
            least: if low || self.least == i64::MIN {
                i64::MIN
            } else {
                exact.least
            },
            most: if high || self.most == i64::MAX {
                i64::MAX
            } else {
                exact.most
            },
        }
    }

    /// Whether some value of this range stands in the relation to some value of `right`.
    fn may(self, comparison: Comparison, right: Self) -> bool {
        match comparison {
            Comparison::Equal => self.least <= right.most && right.least <= self.most,
            Comparison::NotEqual => self != right || self.least != self.most,
            Comparison::Less | Comparison::AtMost => comparison.holds(self.least, right.most),
            Comparison::Greater | Comparison::AtLeast => comparison.holds(self.most, right.least),
        }
    }
}

impl Expr {
    /// The two numbers that it chooses between, if it is an `if` and `else` that may go either way.
    fn open_branches(&self, known: &dyn Ranges) -> Option<[&Self; 2]> {
        if let Self::Binary(Arithmetic::Add | Arithmetic::RealAdd, sides) = self
            && let [Self::Sum(one), Self::Sum(other)] | [Self::RealSum(one), Self::RealSum(other)] =
                &**sides
            && let ([(test, then)], [(opposite, otherwise)]) = (&**one, &**other)
            && test.outcomes(known) == (true, true)
            && test.negated(known.variables()?) == *opposite
        {
            return Some([then, otherwise]);
        }
        None
    }

    /// A range that holds its value in each of the known states.
    pub fn bounds(&self, known: &dyn Ranges) -> Interval {
        match self {
            Self::Constant(value) => Interval::point(*value),
            Self::Number(word) => known.number(*word),
            _ if let Some(branches) = self.open_branches(known) => {
                let [then, otherwise] = branches.map(|branch| branch.bounds(known));
                then.hull(otherwise)
            }
            Self::Binary(operation, sides) => {
                let [left, right] = sides.each_ref().map(|side| side.bounds(known));
                left.apply(*operation, right)
            }
            Self::Abs(inner) => {
                let (least, most) = inner.bounds(known).ends();
                Interval::clamped(least.max(-most).max(0), most.max(-least))
            }
            Self::Sum(terms) => {
                let (mut least, mut most) = (0, 0);
                for range in counted(terms, known) {
                    least += range.ends().0;
                    most += range.ends().1;
                }
                Interval::clamped(least, most)
            }
            Self::Unary(function, inner) => inner.bounds(known).mapped(*function),
            Self::RealSum(terms) => counted(terms, known)
                .fold(Interval::point(0), |total, range| {
                    total.apply(Arithmetic::RealAdd, range)
                }),
            Self::Fail(_) => Interval::ANY,
        }
    }
}

/// The range of what each term of a sum adds, unless that is surely nothing.
fn counted<'a>(terms: &'a [(Test, Expr)], known: &'a dyn Ranges) -> impl Iterator<Item = Interval> {
    terms
        .iter()
        .filter_map(|(test, term)| match test.outcomes(known) {
            (false, _) => None,
            (true, false) => Some(term.bounds(known)),
            (true, true) => Some(term.bounds(known).hull(Interval::point(0))),
        })
}

impl Test {
    /// Whether it may hold in some of the known states, and whether it may not.
    pub fn outcomes(&self, known: &dyn Ranges) -> (bool, bool) {
        match *self {
            Self::Constant(truth) => (truth, !truth),
            Self::Fail(_) => (true, true),
            Self::Fact(fact) => known.fact(fact),
            Self::NotFact(fact) => {
                let (may_hold, may_not) = known.fact(fact);
                (may_not, may_hold)
            }
            Self::Within { word, least, most } => {
                let (range, allowed) = (known.number(word), Interval { least, most });
                (
                    range.may(Comparison::Equal, allowed),
                    range.hull(allowed) != allowed,
                )
            }
            Self::Compare(comparison, ref sides) => {
                let [left, right] = sides.each_ref().map(|side| side.bounds(known));
                (
                    left.may(comparison, right),
                    left.may(comparison.negated(), right),
                )
            }
            Self::And(ref parts) => parts.iter().fold((true, false), |(all, any), part| {
                let (may_hold, may_not) = part.outcomes(known);
                (all && may_hold, any || may_not)
            }),
            Self::Or(ref parts) => parts.iter().fold((false, true), |(any, all), part| {
                let (may_hold, may_not) = part.outcomes(known);
                (any || may_hold, all && may_not)
            }),
        }
    }

    /// Narrows the range of a number to what this test allows.
    pub fn narrow(&self, number: Word, range: Interval) -> Interval {
        match *self {
            Self::Within { word, least, most } if word == number => {
                let (least, most) = (least.max(range.least), most.min(range.most));
                // An empty range belongs to a test that never holds, for which any range will do.
                Interval {
                    least,
                    most: most.max(least),
                }
            }
            Self::And(ref parts) => parts
                .iter()
                .fold(range, |range, part| part.narrow(number, range)),
            _ => range,
        }
    }
}

impl Extra {
    /// A range that holds a number after a step, given what the tests of its effects come to.
    pub fn range_after(
        &self,
        word: Word,
        tests: &[impl Borrow<Test>],
        known: &dyn Ranges,
    ) -> Interval {
        let (mut change, mut set) = (Interval::point(0), None::<Interval>);
        let (mut real_changes, mut last_real) = (0, Interval::point(0));
        for (when, test) in self
            .whens
            .iter()
            .zip(tests.iter().map(Borrow::borrow))
            .filter(|pair| *pair.1 != Test::FALSE)
        {
            for write in &when.writes {
                let (&Write::Update(target, update, ref amount), is_sure) =
                    (write, *test == Test::TRUE)
                else {
                    continue;
                };
                if target != word {
                    continue;
                }
                let value = amount.bounds(known);
                let value = if is_sure || update == Update::Set {
                    value
                } else {
                    value.hull(Interval::point(0))
                };
                match update {
                    Update::Set if is_sure => return value,
                    Update::Set => set = Some(set.map_or(value, |set| set.hull(value))),
                    Update::Increase => change = change.open_ended(Arithmetic::Add, value),
                    Update::Decrease => change = change.open_ended(Arithmetic::Subtract, value),
                    Update::RealIncrease | Update::RealDecrease => {
                        last_real = value.added_by(update);
                        real_changes += 1;
                        change = change.hull(last_real.directions());
                    }
                }
            }
        }
        // The order in which several changes to an `f64` are rounded depends on their amounts.
        let moved = match real_changes {
            1 => known.number(word).apply(Arithmetic::RealAdd, last_real),
            _ => known.number(word).open_ended(Arithmetic::Add, change),
        };
        set.map_or_else(|| self.foreseen(word, moved), |set| set.hull(moved))
    }

    /// Narrows the range after a step such as `x += n`, by a precondition such as `x + n <= 9`.
    fn foreseen(&self, word: Word, range: Interval) -> Interval {
        let is_own = |write: &&Write| matches!(write, Write::Update(to, ..) if *to == word);
        let (Some(sure), 1) = (self.whens.first(), self.writes().filter(is_own).count()) else {
            return range;
        };
        let own = sure
            .writes
            .iter()
            .find(is_own)
            .filter(|_| sure.test == Test::TRUE);
        let (operation, amount) = match own {
            Some(Write::Update(_, Update::Increase, amount)) => (Arithmetic::Add, amount),
            Some(Write::Update(_, Update::Decrease, amount)) => (Arithmetic::Subtract, amount),
            Some(Write::Update(_, Update::RealIncrease, amount)) => (Arithmetic::RealAdd, amount),
            Some(Write::Update(_, Update::RealDecrease, amount)) => {
                (Arithmetic::RealSubtract, amount)
            }
            _ => return range,
        };
        self.test
            .conjuncts()
            .iter()
            .fold(range, |range, part| match part {
                Test::Compare(comparison, sides)
                    if let [Expr::Binary(how, terms), bound @ Expr::Constant(_)] = &**sides
                        && (*how, &terms[0], &terms[1])
                            == (operation, &Expr::Number(word), amount) =>
                {
                    Test::compare(*comparison, Expr::Number(word), bound.clone())
                        .narrow(word, range)
                }
                _ => range,
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_empty_range_that_ends_at_zero_can_be_a_divisor() {
        for (least, most) in [(1, 0), (0, -1)] {
            let quotient = Interval::point(6).apply(Arithmetic::Divide, Interval { least, most });
            assert_eq!((quotient.least, quotient.most), (-6, 6));
        }
    }
}
