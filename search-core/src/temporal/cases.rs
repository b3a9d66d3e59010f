//! Reads a state in every case of which pending effects have taken place.
//!
//! Ranges settle most questions at once. Where they do not, one pending step is decided each way.

use super::change::{self, Change, Deltas, Resource};
use super::ground::Timed;
use crate::model::{Arithmetic, Unary};
use crate::pace::Pace;
use crate::task::{Expr, FactId, Failure, Interval, Ranges, Read, Scratch, Test, Word};

/// One question may take this many cases.
const MOST_CASES: u32 = 1 << 12;
/// Rules are written out to this depth.
const MOST_DEPTH: u32 = 3;
const END: u32 = u32::MAX;

/// Why something may not happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Invalid,
    Fault(Failure),
    /// It may be valid, but that could not be shown.
    Unsure,
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Fault(failure)
    }
}

pub(super) fn demand(holds: bool) -> Result<(), Refusal> {
    holds.then_some(()).ok_or(Refusal::Invalid)
}

pub(super) struct Cases<'a> {
    timed: &'a Timed,
    pace: &'a Pace,
    pub state: Vec<u64>,
    pending: Vec<Deltas>,
    /// Those that the case in hand has decided, or leaves out.
    pub is_decided: Vec<bool>,
    /// For each resource, its first entry: pending effects, their change, and the next entry.
    first: Vec<u32>,
    entries: Vec<(u32, Change, u32)>,
    scratch: Scratch,
}

impl<'a> Cases<'a> {
    pub fn new(timed: &'a Timed, pace: &'a Pace) -> Self {
        Self {
            timed,
            pace,
            state: timed.start.clone(),
            pending: Vec::new(),
            is_decided: Vec::new(),
            first: vec![END; timed.resources()],
            entries: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    pub fn clear(&mut self) {
        for deltas in self.pending.drain(..) {
            change::real(&deltas)
                .iter()
                .for_each(|it| self.first[it.resource as usize] = END);
        }
        self.entries.clear();
        self.is_decided.clear();
    }

    /// Adds pending effects, and gives their position.
    pub fn push(&mut self, deltas: &Deltas) -> usize {
        for delta in change::real(deltas) {
            let next = std::mem::replace(
                &mut self.first[delta.resource as usize],
                self.entries.len() as u32,
            );
            self.entries
                .push((self.pending.len() as u32, delta.change, next));
        }
        self.pace.charge(8);
        self.pending.push(deltas.clone());
        self.is_decided.push(false);
        self.pending.len() - 1
    }

    /// The undecided changes to a resource.
    pub fn writers(
        &self,
        resource: Resource,
    ) -> impl Iterator<Item = (usize, Change)> + use<'_, 'a> {
        let first = self.entries.get(self.first[resource as usize] as usize);
        std::iter::successors(first, |entry| self.entries.get(entry.2 as usize))
            .map(|entry| (entry.0 as usize, entry.1))
            .filter(|entry| !self.is_decided[entry.0])
    }

    pub fn apply(&mut self, deltas: &Deltas) -> Result<(), Failure> {
        let task = self.timed.task();
        if task.rules.is_empty() || deltas.is_empty() {
            return change::apply(deltas, &task.vars, &mut self.state);
        }
        let before = self.state.clone();
        change::apply(deltas, &task.vars, &mut self.state)?;
        task.rederive(&before, &mut self.state, &mut self.scratch);
        self.pace.charge(task.step_work());
        Ok(())
    }

    /// The first undecided effects that a formula reads.
    pub fn culprit(&self, for_each_read: impl FnOnce(&mut dyn FnMut(Read))) -> Option<usize> {
        let mut culprit = None;
        if !self.entries.is_empty() {
            for_each_read(&mut |read| {
                self.pace.charge(2);
                culprit = culprit.or_else(|| self.first_writer(self.timed.resource(read)));
            });
        }
        culprit
    }

    fn first_writer(&self, resource: Resource) -> Option<usize> {
        let mut all = self
            .timed
            .derivation(resource)
            .iter()
            .copied()
            .chain([resource]);
        all.find_map(|source| self.writers(source).next())
            .map(|writer| writer.0)
    }

    /// Runs `check` in one case of each group that `culprit` does not tell apart.
    fn split(
        &mut self,
        culprit: &dyn Fn(&Self) -> Option<usize>,
        check: &dyn Fn(&[u64]) -> Result<(), Refusal>,
        left: &mut u32,
    ) -> Result<(), Refusal> {
        *left = left.checked_sub(1).ok_or(Refusal::Unsure)?;
        check(&self.state)?;
        let Some(at) = culprit(self) else {
            return Ok(());
        };
        self.is_decided[at] = true;
        let before = self.state.clone();
        self.pace.charge(32 + before.len());
        let done = self.apply(&self.pending[at].clone()).map_err(Refusal::from);
        let done = done.and_then(|()| self.split(culprit, check, left));
        self.state = before;
        let outcome = done.and_then(|()| self.split(culprit, check, left));
        self.is_decided[at] = false;
        outcome
    }

    /// Whether ranges show that a test has one value in all cases.
    fn is_settled(&self, test: &Test) -> bool {
        test.outcomes(&Hull(self, 0)) != (true, true) && !test_may_fail(test)
    }

    fn is_fixed(&self, number: &Expr) -> bool {
        let range = number.bounds(&Hull(self, 0));
        range.least == range.most && !may_fail(number)
    }

    /// Demands that a test has this truth in every case.
    pub fn require(&mut self, test: &Test, truth: bool) -> Result<(), Refusal> {
        let vars = self.timed.vars();
        for part in if truth {
            test.conjuncts()
        } else {
            test.cases()
        } {
            self.pace.charge(4);
            let culprit = |cases: &Self| {
                cases
                    .culprit(|visit| part.for_each_read(visit))
                    .filter(|_| !cases.is_settled(part))
            };
            self.split(
                &culprit,
                &|state| demand(part.holds(vars, state)? == truth),
                &mut { MOST_CASES },
            )?;
        }
        Ok(())
    }

    /// The value of a number, which must be the same in every case.
    pub fn value(&mut self, number: &Expr) -> Result<i64, Refusal> {
        let vars = self.timed.vars();
        let value = number.value(vars, &self.state)?;
        let culprit = |cases: &Self| {
            cases
                .culprit(|visit| number.for_each_read(visit))
                .filter(|_| !cases.is_fixed(number))
        };
        self.split(
            &culprit,
            &|state| demand(number.value(vars, state)? == value),
            &mut { MOST_CASES },
        )?;
        Ok(value)
    }

    /// The changes of a moment, likewise.
    pub fn deltas(&mut self, moment: &super::activity::Moment) -> Result<Deltas, Refusal> {
        let vars = self.timed.vars();
        let deltas = moment.deltas(vars, &self.state)?;
        if moment.fixed.is_none() {
            let culprit = |cases: &Self| {
                moment.whens.iter().find_map(|when| {
                    let is_sure = |write: &crate::task::Write| match write {
                        crate::task::Write::Update(_, _, amount) => cases.is_fixed(amount),
                        _ => true,
                    };
                    let culprit = cases.culprit(|visit| when.for_each_read(visit));
                    culprit.filter(|_| {
                        !(cases.is_settled(&when.test) && when.writes.iter().all(is_sure))
                    })
                })
            };
            let check = |state: &[u64]| demand(moment.deltas(vars, state)? == deltas);
            self.split(&culprit, &check, &mut { MOST_CASES })?;
        }
        Ok(deltas)
    }
}

/// All the cases at once, with the depth of the rule that is being written out.
struct Hull<'c, 'a>(&'c Cases<'a>, u32);

impl Ranges for Hull<'_, '_> {
    fn number(&self, word: Word) -> Interval {
        let now = Interval::point(self.0.state[word as usize] as i64);
        let writers = self.0.writers(self.0.timed.resource(Read::Number(word)));
        writers.fold(now, |range, (_, change)| {
            let either = |amount| Interval::point(amount).hull(Interval::point(0));
            match change {
                Change::Add(amount) => range.apply(Arithmetic::Add, either(amount)),
                Change::AddReal(amount) => range.apply(Arithmetic::RealAdd, either(amount)),
                Change::Set(value) => range.hull(Interval::point(value)),
                Change::Fact(_) => range,
            }
        })
    }

    fn fact(&self, fact: FactId) -> (bool, bool) {
        let (cases, vars) = (self.0, self.0.timed.vars());
        let (var, now) = (vars.var_id(fact), vars.holds(fact, &cases.state));
        match cases.timed.rule(var) {
            None if cases
                .writers(var)
                .any(|writer| (writer.1 == Change::Fact(fact)) != now) =>
            {
                (true, true)
            }
            Some(rule) if cases.first_writer(var).is_some() => {
                let is_clear = self.1 < MOST_DEPTH && rule.on_failure.is_none();
                let (may, may_not) = if is_clear {
                    rule.body.outcomes(&Hull(cases, self.1 + 1))
                } else {
                    (true, true)
                };
                if fact == rule.head {
                    (may, may_not)
                } else {
                    (may_not, may)
                }
            }
            _ => (now, !now),
        }
    }
}

/// Whether it could fail other than by overflow, which ranges would not show.
fn test_may_fail(test: &Test) -> bool {
    match test {
        Test::Compare(_, sides) => sides.iter().any(may_fail),
        Test::And(parts) | Test::Or(parts) => !test.is_check() && parts.iter().any(test_may_fail),
        _ => matches!(test, Test::Fail(_)),
    }
}

fn may_fail(number: &Expr) -> bool {
    match number {
        Expr::Binary(operation, sides) => {
            let divides = matches!(
                operation.on_integers(),
                Arithmetic::Divide | Arithmetic::Remainder
            );
            divides && !matches!(sides[1], Expr::Constant(1..)) || sides.iter().any(may_fail)
        }
        Expr::Unary(Unary::Sqrt, _) | Expr::Fail(_) => true,
        Expr::Abs(inner) | Expr::Unary(_, inner) => may_fail(inner),
        Expr::Sum(terms) | Expr::RealSum(terms) => terms
            .iter()
            .any(|it| test_may_fail(&it.0) || may_fail(&it.1)),
        Expr::Constant(_) | Expr::Number(_) => false,
    }
}
