//! Ground operators, in flat arrays.

use super::interval::Numbers;
use super::writes::Target;
use super::{
    Expr, Extra, FactId, Guard, Interval, Lists, OpId, Read, Test, Variables, When, Write,
};
use crate::model::Update;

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

    pub fn extras(&self) -> impl Iterator<Item = &Extra> + Clone {
        self.extras.iter().flatten().map(|extra| &**extra)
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

        let least = cost
            .bounds(&Numbers(vars, |word| pre.rest.narrow(word, Interval::ANY)))
            .least;
        let varying_cost = !matches!(cost, Expr::Constant(0..));
        self.pre.push(pre.facts.iter().copied());
        self.effects.push(effects.iter().copied());
        self.costs.push(least.max(0) as u64);
        self.some_are_free |= least <= 0;
        self.costs_differ |= varying_cost || self.costs[0] != self.costs[op as usize];
        if pre.rest != Test::TRUE || !whens.is_empty() || varying_cost {
            let extra = Extra {
                test: std::mem::replace(&mut pre.rest, Test::TRUE),
                whens: whens.drain(..).collect(),
                cost: varying_cost.then(|| cost.clone()),
                overlapping: targets.windows(2).any(|pair| pair[0] == pair[1]),
            };
            self.push_extra(op as usize, extra);
        }
        op
    }

    /// Adds an operator of `others` that needs one more fact, which comes after all of theirs.
    pub fn push_restricted(&mut self, others: &Self, op: OpId, fact: FactId) {
        let (own, cost) = (self.len(), others.costs[op as usize]);
        self.pre.push(others.pre[op].iter().copied().chain([fact]));
        self.effects.push(others.effects[op].iter().copied());
        self.costs.push(cost);
        self.some_are_free |= cost == 0;
        self.costs_differ |= self.costs[0] != cost;
        if let Some(extra) = others.extra(op) {
            self.costs_differ |= extra.cost.is_some();
            self.push_extra(own, extra.clone());
        }
    }

    fn push_extra(&mut self, op: usize, extra: Extra) {
        self.extras.resize(op, None);
        self.extra_bytes += extra.bytes();
        self.reads += 2 + 2 * extra.whens.len();
        extra.for_each_read(&mut |_| self.reads += 1);
        self.extras.push(Some(Box::new(extra)));
    }

    /// Replaces each cost by a function of it that never falls as the cost rises.
    pub(super) fn reprice(&mut self, new: impl Fn(Expr) -> Expr) {
        for cost in &mut self.costs {
            // A bound that is too large belongs to a step whose cost cannot be evaluated.
            *cost = match new(Expr::Constant(*cost as i64)) {
                Expr::Constant(least) => least as u64,
                _ => 0,
            };
        }
        for extra in self.extras.iter_mut().flatten() {
            extra.cost = extra.cost.take().map(&new);
        }
        self.some_are_free = self.costs.contains(&0);
    }

    pub fn bytes(&self) -> usize {
        let extras = size_of_val(&*self.extras) + self.extra_bytes;
        self.pre.bytes() + self.effects.bytes() + size_of_val(&*self.costs) + extras
    }
}
