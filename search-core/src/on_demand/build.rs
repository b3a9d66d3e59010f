//! Grounds operators, the goal and the constraints into [`Step`]s.

use super::binder::{Binder, UNKNOWN};
use super::steps::{Change, Check, Label, Run, Step};
use super::{BINDING_WORK, Declined, MOST_TRIES, Outcome};
use crate::model::{Condition, Constraint, Slot, SymbolId, Update};
use crate::task::{Expr, Extra, Test, When, Write};

/// With more writes than this, a step is taken to have two with one target.
const MOST_COMPARED: usize = 24;

/// How much is known of a step's precondition.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Trust {
    Nothing,
    /// Its arguments came from their sources.
    Sources,
    /// Also, the parts without blocks have held in some state.
    Met,
}

impl Binder<'_> {
    /// Whether a fact that no step adds, and that an operator needs of its place, is false here.
    #[inline]
    pub fn lacks(&self, marker: SymbolId) -> bool {
        let code = self.start.table.code(marker, [self.here].into_iter());
        self.start.word(marker, code) != Some(1)
    }

    /// Hands `keep` each step of an operator that may apply at the present place.
    #[inline]
    pub fn operator(
        &mut self,
        operator: usize,
        keep: &mut impl FnMut(&mut Self, Step),
    ) -> Outcome<()> {
        let params = &self.instance.domain.operators[operator].params;
        self.binding.clear();
        params.iter().for_each(|_| self.binding.push(UNKNOWN));
        let here = self.mover.and(self.outline.schemas[operator].here);
        let here = here.map(|(slot, _)| slot).filter(|_| self.here != UNKNOWN);
        if let Some(slot) = here {
            if !self
                .instance
                .admits(params[slot as usize].extent, self.here)
            {
                return Ok(());
            }
            self.binding[slot as usize] = self.here;
        }
        self.parameters(operator, 0, here, keep)
    }

    fn parameters(
        &mut self,
        operator: usize,
        slot: usize,
        here: Option<Slot>,
        keep: &mut impl FnMut(&mut Self, Step),
    ) -> Outcome<()> {
        let slot = slot + usize::from(here == Some(slot as Slot));
        let Some(param) = self.instance.domain.operators[operator].params.get(slot) else {
            let trust = here.map_or(Trust::Nothing, |_| Trust::Sources);
            if let Some(step) = self.step(operator, trust)? {
                keep(self, step);
            }
            return Ok(());
        };
        let schema = &self.outline.schemas[operator];
        let source = self.source_of(schema, slot, here, param.extent);
        let bindings = self.bindings(source, param.extent, false)?;
        let rest = |binder: &mut Self| {
            binder
                .parameters(operator, slot + 1, here, keep)
                .map(|()| false)
        };
        self.for_each((slot, param.extent), bindings, rest)
            .map(drop)
    }

    /// Says whether all of `parts` may hold.
    #[inline]
    pub fn require(&mut self, parts: &[(Condition, bool)], met: Option<usize>) -> Outcome<bool> {
        for (at, (part, truth)) in parts.iter().enumerate() {
            if met != Some(at) && self.gather(part, *truth, true)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The step of an operator for the present bindings, unless it cannot apply.
    pub fn step(&mut self, index: usize, trust: Trust) -> Outcome<Option<Step>> {
        self.pace.charge(BINDING_WORK);
        let (operator, schema) = (
            &self.instance.domain.operators[index],
            &self.outline.schemas[index],
        );
        self.draft.parts.clear();
        let met = self
            .mover
            .and(schema.here)
            .filter(|_| trust != Trust::Nothing);
        if !self.require(&schema.tests, met.map(|(_, at)| at))?
            || trust != Trust::Met && !self.require(&schema.listings, None)?
        {
            return Ok(None);
        }
        if schema.has_block && self.abstraction.is_none() {
            // The grounder runs no block for a step that is out of reach, and programs rely on that.
            if trust != Trust::Met && !self.draft.parts.is_empty() {
                let (label, is_pending) = (self.label(index), true);
                return Ok(Some(Step {
                    label,
                    is_pending,
                    ..self.gate()
                }));
            }
            self.steps.called |= 1_u128.checked_shl(index as u32).unwrap_or(0);
        }
        self.is_guarded = false;
        if !self.require(&schema.block_tests, None)? {
            return Ok(None);
        }
        let unknowns = self.unknowns();
        let cost = self.number(&operator.cost)?;
        let cost = if self.unknowns() == unknowns {
            cost
        } else {
            Expr::Constant(0)
        };
        let draft = &mut *self.draft;
        (draft.leaves, draft.to) = (false, None);
        draft.writes.clear();
        draft.whens.clear();
        draft.guards.clear();
        self.effects(&operator.effects, false)?;
        // The actor must end up at exactly one place.
        let to = self.draft.to.filter(|&to| to != self.here);
        if self.mover.is_some_and(|it| it.argument.is_some())
            && (to.is_some() && !self.draft.leaves || self.draft.leaves && self.draft.to.is_none())
        {
            return Err(Declined);
        }
        let mut step = Step {
            label: self.label(index),
            to,
            ..self.gate()
        };
        self.add_writes(&mut step);
        match cost {
            Expr::Constant(word) if let Ok(cost) = self.steps.cost(word) => step.cost = cost,
            cost => self.extra(&mut step).cost = Some(cost),
        }
        Ok(Some(step))
    }

    /// Grounds the rest of a pending step if its condition holds in `state`, at the present place.
    /// Says whether the whole step passes its checks there.
    #[cold]
    pub fn passes_when_complete(&mut self, id: u32, state: &mut Vec<u64>) -> Outcome<bool> {
        if !self.steps.admits(id, self.slots, state)? {
            return Ok(false);
        }
        self.tries_left = MOST_TRIES;
        let named = self.steps.named(self.steps.all[id as usize].label);
        let operator = named.operator as usize;
        self.binding = named.args.into();
        let whole = self.step(operator, Trust::Met)?.unwrap_or_else(|| {
            self.draft.parts.clear();
            self.draft.parts.push(Test::FALSE);
            self.gate()
        });
        self.steps.all[id as usize] = whole;
        self.slots.widen(state);
        Ok(self.steps.passes_checks(&whole, state))
    }

    /// Whether a state has none of these violations.
    pub fn allows(&self, violations: [Run; 2], state: &[u64]) -> Outcome<bool> {
        for violation in violations.into_iter().flat_map(Run::ids) {
            self.pace.charge(2);
            if self.steps.admits(violation, self.slots, state)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline]
    pub fn label(&mut self, operator: usize) -> Label {
        let labels = &mut self.steps.labels;
        let label = labels.len() as Label;
        labels.extend([operator as u32, self.binding.len() as u32]);
        self.binding.iter().for_each(|&arg| labels.push(arg));
        label
    }

    /// A step that needs the draft's parts, and does nothing.
    #[inline]
    fn gate(&mut self) -> Step {
        let mut step = Step {
            first: None,
            checks: Run::default(),
            changes: Run::default(),
            extra: None,
            cost: 0.0,
            to: None,
            label: 0,
            stop: None,
            is_pending: false,
        };
        if !self.draft.parts.is_empty() {
            self.add_tests(&mut step);
        }
        step
    }

    fn add_tests(&mut self, step: &mut Step) {
        let (checks, facts) = (&mut self.steps.checks, &self.slots.vars.facts);
        let first = checks.len();
        self.draft.parts.retain(|part| {
            let (word, mask, least, span) = match *part {
                Test::Fact(fact) => {
                    let fact = facts[fact as usize];
                    (fact.word, fact.mask, fact.bits, 0)
                }
                Test::Within { word, least, most } => {
                    (word, u64::MAX, least as u64, most.abs_diff(least))
                }
                _ => return true,
            };
            // Facts of one word are checked at once.
            match checks[first..].last_mut() {
                Some(last) if last.word == word && last.mask & mask == 0 => {
                    (last.mask, last.least) = (last.mask | mask, last.least | least);
                }
                _ => checks.push(Check {
                    word,
                    mask,
                    least,
                    span,
                }),
            }
            false
        });
        (step.first, step.checks) = (checks.get(first).copied(), Run::since(first, checks));
        if !self.draft.parts.is_empty() {
            let rest = Test::junction(true, self.draft.parts.drain(..));
            self.steps.may_fail |= rest.can_fail();
            self.extra(step).test = rest;
        }
    }

    fn extra(&mut self, step: &mut Step) -> &mut Extra {
        let extras = &mut self.steps.extras;
        let at = *step.extra.get_or_insert_with(|| {
            extras.push(Extra {
                test: Test::TRUE,
                whens: Box::default(),
                cost: None,
                overlapping: false,
            });
            extras.len() as u32 - 1
        });
        &mut extras[at as usize]
    }

    #[inline]
    fn add_writes(&mut self, step: &mut Step) {
        if !(self.draft.writes.is_empty() && self.draft.whens.is_empty()) {
            self.add_some_writes(step);
        }
    }

    fn add_some_writes(&mut self, step: &mut Step) {
        let (draft, changes) = (&mut *self.draft, &mut self.steps.changes);
        // The facts of a variable differ in their lowest bit, which a word's target has set.
        let target = |write: &Write| match *write {
            Write::Add(fact) | Write::Delete(fact) | Write::Assign(fact) => fact & !1,
            Write::Update(word, ..) => 2 * word + 1,
        };
        let (mut targets, mut count, mut overlapping) = ([0; MOST_COMPARED], 0, false);
        let mut note = |write: &Write| {
            overlapping |= count == MOST_COMPARED || targets[..count].contains(&target(write));
            if !overlapping {
                (targets[count], count) = (target(write), count + 1);
            }
        };
        draft.writes.iter().for_each(&mut note);
        (draft.whens.iter()).for_each(|when| when.writes.iter().for_each(&mut note));
        let (first, facts) = (changes.len(), &self.slots.vars.facts);
        draft.writes.retain(|write| {
            let (word, is_real, keep, add) = match *write {
                _ if overlapping => return true,
                Write::Add(fact) | Write::Delete(fact) | Write::Assign(fact) => {
                    let fact = facts[fact as usize];
                    (fact.word, false, !fact.mask, fact.bits as i64)
                }
                Write::Update(word, update, Expr::Constant(amount)) if amount != i64::MIN => {
                    let is_real = update != update.on_integers();
                    match update.on_integers() {
                        Update::Set => (word, false, 0, amount),
                        Update::Increase => (word, is_real, u64::MAX, amount),
                        _ => (word, is_real, u64::MAX, -amount),
                    }
                }
                Write::Update(..) => return true,
            };
            match changes[first..].last_mut() {
                Some(last) if last.word == word => {
                    (last.keep, last.add) = (last.keep & keep, last.add | add)
                }
                _ => changes.push(Change {
                    word,
                    is_real,
                    keep,
                    add,
                }),
            }
            false
        });
        step.changes = Run::since(first, changes);
        if !draft.writes.is_empty() {
            let (test, writes) = (Test::TRUE, draft.writes.drain(..).collect());
            draft.whens.push(When { test, writes });
        }
        if !draft.whens.is_empty() {
            let whens = draft.whens.drain(..).collect();
            let extra = self.extra(step);
            (extra.whens, extra.overlapping) = (whens, overlapping);
        }
    }

    /// The step whose condition is `condition` for the present bindings, unless that cannot hold.
    pub fn condition(&mut self, condition: &Condition) -> Outcome<Option<u32>> {
        self.draft.parts.clear();
        self.is_guarded = false;
        let is_false = self.gather(condition, true, true)?;
        // A violation that cannot be evaluated bars a state, so no check may come before it.
        if self.draft.parts.iter().any(Test::can_fail) {
            self.draft.parts.extend(is_false.then_some(Test::FALSE));
            let whole = Test::junction(true, self.draft.parts.drain(..));
            self.draft.parts.push(whole);
        } else if is_false {
            return Ok(None);
        }
        let step = self.gate();
        Ok(Some(self.steps.push(step)))
    }

    /// The violations that can arise at the present place: of the constraints that depend on it,
    /// or of the others.
    pub fn violations(&mut self, are_local: bool) -> Outcome<Run> {
        let (first, constraints) = (self.steps.all.len(), &self.instance.domain.constraints);
        for (Constraint { params, body, .. }, &is_local) in
            constraints.iter().zip(&self.outline.local_constraints)
        {
            if (is_local && self.mover.is_some()) == are_local {
                self.binding.clear();
                self.for_bindings(params, (body, true), &mut |binder| {
                    binder.condition(body).map(|_| false)
                })?;
            }
        }
        Ok(Run::since(first, &self.steps.all))
    }
}
