//! Ground operators, in flat arrays.

use super::formula::{block_bytes, narrowed};
use super::{Expr, FactId, Failure, Guard, Interval, Lists, OpId, Read, Test, Variables, Word};
use crate::model::Update;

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
enum Target {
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

    fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        if let Self::Update(_, _, amount) = self {
            amount.for_each_read(visit);
        }
    }

    fn target(&self, vars: &Variables) -> Target {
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
    fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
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
    overlapping: bool,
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

    fn bytes(&self) -> usize {
        let write = |write: &Write| match write {
            Write::Update(_, _, amount) => amount.heap_bytes(),
            _ => 0,
        };
        let when = |when: &When| when.test.heap_bytes() + block_bytes(&when.writes, write);
        block_bytes(std::slice::from_ref(self), |_| self.test.heap_bytes())
            + block_bytes(&self.whens, when)
            + self.cost.as_ref().map_or(0, Expr::heap_bytes)
    }

    /// Makes the writes whose tests hold in `before`.
    #[inline]
    pub(super) fn apply(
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
                        }
                    }
                };
                let target = write.target(vars);
                if self.overlapping {
                    pending.0.push((target, kind, value));
                } else {
                    store(vars, target, outcome(target, kind, value, before), after)?;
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
                };
                let value = outcome(target, kind, value, before);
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
fn outcome(target: Target, kind: Merge, value: i128, before: &[u64]) -> i128 {
    match (target, kind) {
        (Target::Number(word), Merge::Total) => value + i128::from(before[word as usize] as i64),
        _ => value,
    }
}

#[inline]
fn store(vars: &Variables, target: Target, value: i128, after: &mut [u64]) -> Result<(), Failure> {
    match target {
        Target::Var(_) => vars.establish(value as FactId, after),
        Target::Number(word) => after[word as usize] = narrowed(value)? as u64,
    }
    Ok(())
}

/// An operator being put together. Its buffers serve for one after another.
#[derive(Debug)]
pub(crate) struct Draft {
    pub pre: Guard,
    /// The unconditional writes.
    pub writes: Vec<Write>,
    pub whens: Vec<When>,
    pub cost: Expr,
    targets: Vec<Target>,
    effects: Vec<FactId>,
    others: Vec<Write>,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            pre: Guard::TRUE,
            writes: Vec::new(),
            whens: Vec::new(),
            cost: Expr::Constant(0),
            targets: Vec::new(),
            effects: Vec::new(),
            others: Vec::new(),
        }
    }
}

impl Draft {
    /// Visits what its conditions, amounts and cost read.
    pub fn for_each_read(&self, visit: &mut dyn FnMut(Read)) {
        self.pre
            .facts
            .iter()
            .for_each(|&fact| visit(Read::Needs(fact)));
        self.for_each_formula_read(visit);
    }

    /// Likewise, but for the plain facts of its precondition.
    pub fn for_each_formula_read(&self, visit: &mut dyn FnMut(Read)) {
        self.pre.rest.for_each_read(visit);
        self.cost.for_each_read(visit);
        self.whens.iter().for_each(|when| when.for_each_read(visit));
        self.writes
            .iter()
            .for_each(|write| write.for_each_read(visit));
    }
}

/// The operators of a task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Operators {
    /// The plain facts that each needs: sorted, and at most one for each variable.
    pub pre: Lists<FactId>,
    /// The facts that each always makes true, likewise. None is among its `pre`.
    pub effects: Lists<FactId>,
    /// The cost of each, or a lower bound if it depends on the state.
    pub costs: Vec<u64>,
    /// Empty if no operator has any.
    extras: Vec<Option<Box<Extra>>>,
    costs_differ: bool,
    some_are_free: bool,
    /// The size of all the extras' formulas.
    pub reads: usize,
    extra_bytes: usize,
}

impl Operators {
    #[inline]
    pub fn len(&self) -> usize {
        self.costs.len()
    }

    pub fn ids(&self) -> std::ops::Range<OpId> {
        0..self.len() as OpId
    }

    #[inline]
    pub fn extra(&self, op: OpId) -> Option<&Extra> {
        self.extras.get(op as usize)?.as_deref()
    }

    /// Whether every operator is plain STRIPS with a fixed cost.
    pub fn are_plain(&self) -> bool {
        self.extras.is_empty()
    }

    /// Whether every step has one fixed cost.
    #[inline]
    pub fn cost_the_same(&self) -> bool {
        !self.costs_differ
    }

    /// Whether every step is sure to cost more than nothing.
    #[inline]
    pub fn cost_something(&self) -> bool {
        !self.some_are_free
    }

    /// Each fact that `op` may make true.
    pub fn possible_effects(&self, op: OpId) -> impl Iterator<Item = FactId> + Clone {
        let writes = self.extra(op).into_iter().flat_map(Extra::writes);
        self.effects[op]
            .iter()
            .copied()
            .chain(writes.filter_map(Write::fact))
    }

    /// The [`Write::cause`] of each thing that `op` may write.
    #[inline]
    pub fn causes(&self, op: OpId, first_word: u32) -> impl Iterator<Item = u32> + Clone {
        let writes = self.extra(op).into_iter().flat_map(Extra::writes);
        self.effects[op]
            .iter()
            .copied()
            .chain(writes.map(move |write| write.cause(first_word)))
    }

    /// Adds the drafted operator, and empties the draft's effects.
    pub fn push(&mut self, draft: &mut Draft, vars: &Variables) -> OpId {
        let op = self.len() as OpId;
        let Draft {
            pre,
            writes,
            whens,
            cost,
            targets,
            effects,
            others,
        } = draft;

        // Adding nothing matters only where it may disagree with another write.
        let is_idle = |write: &Write| {
            matches!(
                write,
                Write::Update(_, Update::Increase | Update::Decrease, Expr::Constant(0))
            )
        };
        let sets = |write: &Write| matches!(write, Write::Update(_, Update::Set, _));
        if writes.iter().any(is_idle)
            && !whens
                .iter()
                .flat_map(|when| &when.writes)
                .chain(&*writes)
                .any(sets)
        {
            writes.retain(|write| !is_idle(write));
        }

        // A write is plain if its variable is sure to end up with that value.
        targets.clear();
        targets.extend(
            whens
                .iter()
                .flat_map(|when| &when.writes)
                .map(|write| write.target(vars)),
        );
        targets.sort_unstable();
        writes.sort_by_key(Write::fact);
        effects.clear();
        others.clear();
        for rivals in writes.chunk_by(|a, b| a.target(vars) == b.target(vars)) {
            let last = &rivals[rivals.len() - 1];
            let contested = targets.binary_search(&last.target(vars)).is_ok()
                || matches!(last, Write::Assign(_)) && rivals[0] != *last;
            match last.fact() {
                Some(fact) if !contested => effects.push(fact),
                _ => others.extend_from_slice(rivals),
            }
        }
        writes.clear();
        effects.retain(|fact| pre.facts.binary_search(fact).is_err());
        if !others.is_empty() {
            targets.extend(others.iter().map(|write| write.target(vars)));
            targets.sort_unstable();
            whens.insert(
                0,
                When {
                    test: Test::TRUE,
                    writes: others.drain(..).collect(),
                },
            );
        }

        let least = cost.least(vars, &|word| pre.rest.narrow(word, Interval::ANY));
        let varying_cost = !matches!(cost, Expr::Constant(0..));
        self.pre.push(pre.facts.iter().copied());
        self.effects.push(effects.iter().copied());
        self.costs.push(least.max(0) as u64);
        self.some_are_free |= least <= 0;
        self.costs_differ |= varying_cost || self.costs[0] != self.costs[op as usize];
        if pre.rest != Test::TRUE || !whens.is_empty() || varying_cost {
            self.extras.resize(op as usize, None);
            let extra = Extra {
                test: std::mem::replace(&mut pre.rest, Test::TRUE),
                whens: whens.drain(..).collect(),
                cost: varying_cost.then(|| cost.clone()),
                overlapping: targets.windows(2).any(|pair| pair[0] == pair[1]),
            };
            self.extra_bytes += extra.bytes();
            self.reads += 2 + 2 * extra.whens.len();
            extra.for_each_read(&mut |_| self.reads += 1);
            self.extras.push(Some(Box::new(extra)));
        }
        op
    }

    pub fn bytes(&self) -> usize {
        let extras = size_of_val(&*self.extras) + self.extra_bytes;
        self.pre.bytes() + self.effects.bytes() + size_of_val(&*self.costs) + extras
    }
}
