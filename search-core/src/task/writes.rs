//! What an operator has beyond STRIPS, and how its writes combine.

use super::formula::{block_bytes, narrowed};
use super::{Expr, FactId, Failure, Read, Test, Variables, Word};
use crate::model::{Arithmetic, Update};

/// One change that an operator may make.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Write {
    /// Gives a two-valued variable its value 1, whatever else the step says.
    Add(FactId),
    /// Gives a two-valued variable its value 0, unless the step adds its value 1.
    Delete(FactId),
    /// Gives a variable a value. Another value in the same step is an error.
    Assign(FactId),
    Update(Word, Update, Expr),
}

/// What a [`Write`] changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Target {
    Var(u32),
    Number(Word),
}

impl Write {
    /// The fact that it makes true, unless it changes a number.
    #[inline]
    pub fn fact(&self) -> Option<FactId> {
        match *self {
            Self::Add(fact) | Self::Delete(fact) | Self::Assign(fact) => Some(fact),
            Self::Update(..) => None,
        }
    }

    /// Its fact, or its word counted from `first_word`: one numbering for all that can be written.
    #[inline]
    pub fn cause(&self, first_word: u32) -> u32 {
        match *self {
            Self::Add(fact) | Self::Delete(fact) | Self::Assign(fact) => fact,
            Self::Update(word, ..) => first_word + word,
        }
    }

    pub(super) fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        if let Self::Update(_, _, amount) = self {
            amount.for_each_read(visit);
        }
    }

    pub(super) fn target(&self, vars: &Variables) -> Target {
        match *self {
            Self::Add(fact) | Self::Delete(fact) | Self::Assign(fact) => {
                Target::Var(vars.var_id(fact))
            }
            Self::Update(word, ..) => Target::Number(word),
        }
    }
}

/// Writes that happen if a test holds before the step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct When {
    pub test: Test,
    pub writes: Box<[Write]>,
}

impl When {
    pub fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        self.test.for_each_read(visit);
        self.writes
            .iter()
            .for_each(|write| write.for_each_read(visit));
    }
}

/// Whatever an operator has beyond STRIPS.
#[derive(Clone, Debug)]
pub(crate) struct Extra {
    /// The rest of the precondition.
    pub test: Test,
    /// These write no variable that the operator's plain effects write.
    pub whens: Box<[When]>,
    /// The cost, if it depends on the state.
    pub cost: Option<Expr>,
    /// Two writes have one target.
    pub overlapping: bool,
}

impl Extra {
    pub fn writes(&self) -> impl Iterator<Item = &Write> + Clone {
        self.whens.iter().flat_map(|when| &when.writes)
    }

    /// Visits what its conditions, amounts and cost read.
    pub fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        self.test.for_each_read(visit);
        self.for_each_outcome_read(visit);
    }

    /// Visits what its effects and its cost depend on.
    pub fn for_each_outcome_read(&self, visit: &mut dyn FnMut(Read)) {
        self.cost.iter().for_each(|cost| cost.for_each_read(visit));
        self.whens.iter().for_each(|when| when.for_each_read(visit));
    }

    /// The numbers that it may write, in order.
    pub fn written_words(&self) -> Vec<Word> {
        let words = self.writes().filter_map(|write| match *write {
            Write::Update(word, ..) => Some(word),
            _ => None,
        });
        let mut words: Vec<_> = words.collect();
        words.sort_unstable();
        words.dedup();
        words
    }

    pub(super) fn bytes(&self) -> usize {
        let write = |write: &Write| match write {
            Write::Update(_, _, amount) => amount.heap_bytes(),
            _ => 0,
        };
        let when = |when: &When| when.test.heap_bytes() + block_bytes(&when.writes, write);
        block_bytes(std::slice::from_ref(self), |_| self.test.heap_bytes())
            + block_bytes(&self.whens, when)
            + self.cost.as_ref().map_or(0, Expr::heap_bytes)
    }

    /// Makes its writes and gives the step's cost, unless the rest of the precondition is false.
    #[inline]
    pub(super) fn take(
        &self,
        vars: &Variables,
        mut cost: u64,
        before: &[u64],
        after: &mut [u64],
        pending: &mut Pending,
    ) -> Result<Option<u64>, Failure> {
        if !self.test.holds(vars, before)? {
            return Ok(None);
        }
        if let Some(varying) = &self.cost {
            let value = varying.value(vars, before)?;
            cost = u64::try_from(value).map_err(|_| Failure::NegativeCost)?;
        }
        self.apply(vars, before, after, pending)?;
        Ok(Some(cost))
    }

    /// Likewise for a step outside any task, whose fixed cost counts as 0.
    #[inline]
    pub fn take_alone(
        &self,
        vars: &Variables,
        before: &[u64],
        after: &mut [u64],
        scratch: &mut super::Scratch,
    ) -> Result<Option<u64>, Failure> {
        self.take(vars, 0, before, after, &mut scratch.pending)
    }

    /// Makes the writes whose tests hold in `before`.
    #[inline]
    fn apply(
        &self,
        vars: &Variables,
        before: &[u64],
        after: &mut [u64],
        pending: &mut Pending,
    ) -> Result<(), Failure> {
        pending.0.clear();
        for when in &self.whens {
            if !when.test.holds(vars, before)? {
                continue;
            }
            for write in &when.writes {
                let (kind, value) = match *write {
                    Write::Add(fact) | Write::Delete(fact) => (Merge::Greatest, fact.into()),
                    Write::Assign(fact) => (Merge::Agree, fact.into()),
                    Write::Update(_, update, ref amount) => {
                        let amount = i128::from(amount.value(vars, before)?);
                        match update {
                            Update::Set => (Merge::Agree, amount),
                            Update::Increase => (Merge::Total, amount),
                            Update::Decrease => (Merge::Total, -amount),
                            Update::RealIncrease => (Merge::InTurn, amount),
                            Update::RealDecrease => (Merge::InTurn, -amount),
                        }
                    }
                };
                let target = write.target(vars);
                if self.overlapping {
                    pending.0.push((target, kind, value));
                } else {
                    store(vars, target, outcome(target, kind, value, before)?, after)?;
                }
            }
        }
        if self.overlapping {
            pending.merge(vars, before, after)
        } else {
            Ok(())
        }
    }
}

/// How several writes to one target combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Merge {
    Greatest,
    Agree,
    Total,
    /// Changes to an `f64`, from the most negative up.
    InTurn,
}

/// The writes of one step that are still to be merged.
#[derive(Debug, Default)]
pub(super) struct Pending(Vec<(Target, Merge, i128)>);

impl Pending {
    fn merge(
        &mut self,
        vars: &Variables,
        before: &[u64],
        after: &mut [u64],
    ) -> Result<(), Failure> {
        self.0.sort_unstable();
        for writes in self.0.chunk_by(|a, b| a.0 == b.0) {
            let target = writes[0].0;
            let mut agreed = None;
            for alike in writes.chunk_by(|a, b| a.1 == b.1) {
                let (kind, least, greatest) = (alike[0].1, alike[0].2, alike[alike.len() - 1].2);
                let value = match kind {
                    Merge::Agree if least != greatest => return Err(Failure::Conflict),
                    Merge::Agree | Merge::Greatest => greatest,
                    Merge::Total => alike.iter().map(|write| write.2).sum(),
                    Merge::InTurn => least,
                };
                let mut value = outcome(target, kind, value, before)?;
                if kind == Merge::InTurn {
                    value =
                        (alike[1..].iter()).try_fold(value, |sum, write| real_sum(sum, write.2))?;
                }
                if *agreed.get_or_insert(value) != value {
                    return Err(Failure::Conflict);
                }
                store(vars, target, value, after)?;
            }
        }
        Ok(())
    }
}

/// The fact or number that a write leaves.
#[inline]
fn outcome(target: Target, kind: Merge, value: i128, before: &[u64]) -> Result<i128, Failure> {
    let old = |word: Word| i128::from(before[word as usize] as i64);
    match (target, kind) {
        (Target::Number(word), Merge::Total) => Ok(value + old(word)),
        (Target::Number(word), Merge::InTurn) => real_sum(old(word), value),
        _ => Ok(value),
    }
}

fn real_sum(left: i128, right: i128) -> Result<i128, Failure> {
    Ok(Arithmetic::RealAdd.apply(left as i64, right as i64)?.into())
}

#[inline]
fn store(vars: &Variables, target: Target, value: i128, after: &mut [u64]) -> Result<(), Failure> {
    match target {
        Target::Var(_) => vars.establish(value as FactId, after),
        Target::Number(word) => after[word as usize] = narrowed(value)? as u64,
    }
    Ok(())
}
