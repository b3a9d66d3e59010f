//! Grounds a formula for the actor's present place, folding in all that cannot change.
//!
//! Unlike the grounder's binder, this one does not know what can be reached, and makes a slot for
//! any atom that some operator could change.

use search_model::real::{decode, finite};
use smallvec::SmallVec;

use super::blocks::Blocks;
use super::outline::{Mover, Outline};
use super::slots::Slots;
use super::sources::{Indexes, Scope};
use super::steps::{Draft, Steps};
use super::table::Start;
use super::{ATOM_WORK, Declined, Outcome};
use crate::ground::{CallRecord, Calls};
use crate::model::{
    Atom, Comparison, Condition, Extent, Instance, Number, ObjectId, RustCall, Slot, Term, Variable,
};
use crate::pace::Pace;
use crate::task::{Expr, FactId, Failure, Test, Word};

/// Stands for no place, and for any place in an [`Abstraction`].
pub(super) const UNKNOWN: u32 = u32::MAX;

/// What an atom holds.
#[derive(Clone, Copy)]
pub(super) enum Cell {
    Constant(i64),
    /// The fact that it is true.
    Fact(FactId),
    Word(Word),
    Unknown,
}

/// While there is one, formulas are ground for every place at once. What depends on the place is
/// unknown, and a condition that reads it may hold.
pub(super) struct Abstraction {
    /// The symbols whose changes depend on the place.
    pub is_dropped: Vec<bool>,
    /// The bits of the state that its steps mention.
    pub kept: Vec<u64>,
    /// Counts the reads of what is unknown.
    pub unknowns: u64,
    /// Blocks without arguments may be run, since the search has come to this operator.
    pub may_call: bool,
}

pub(super) struct Binder<'a> {
    pub instance: &'a Instance,
    pub outline: &'a Outline,
    pub start: Start<'a>,
    pub pace: &'a Pace,
    pub record: &'a CallRecord,
    pub calls: Option<Calls>,
    pub blocks: &'a mut Blocks,
    /// Only if the problem has one actor.
    pub mover: Option<Mover>,
    /// The place that formulas are being ground for.
    pub here: ObjectId,
    pub abstraction: Option<Abstraction>,
    pub slots: &'a mut Slots,
    pub steps: &'a mut Steps,
    pub indexes: &'a mut Indexes,
    pub draft: &'a mut Draft,
    pub binding: SmallVec<[u32; 8]>,
    /// The blocks that listed the bindings of the variables in scope.
    pub listed_by: SmallVec<[u32; 4]>,
    /// Grounding cannot pause, so it gives up after this many more bindings.
    pub tries_left: usize,
    /// Some facts that may be out of reach guard this part of the formula, so no block may run.
    pub is_guarded: bool,
}

impl Binder<'_> {
    #[inline]
    pub fn object(&self, term: Term) -> u32 {
        match term {
            Term::Variable(slot) => self.binding[slot as usize],
            Term::Object(object) => object,
        }
    }

    /// Whether a variable stands for all places at once.
    #[inline]
    pub fn is_left_open(&self, extent: Extent) -> bool {
        self.abstraction.is_some()
            && self
                .mover
                .is_some_and(|it| extent == Extent::Objects(it.places))
    }

    #[inline]
    pub fn unknowns(&self) -> u64 {
        self.abstraction.as_ref().map_or(0, |it| it.unknowns)
    }

    #[cold]
    fn unknown<T>(&mut self, stand_in: T) -> T {
        (self.abstraction.iter_mut()).for_each(|it| it.unknowns += 1);
        stand_in
    }

    /// What an atom that is not derived holds.
    #[inline]
    pub fn read(&mut self, atom: &Atom) -> Outcome<Cell> {
        match self.abstraction {
            None => self.cell(atom),
            Some(_) => self.abstract_cell(atom),
        }
    }

    #[inline(never)]
    fn abstract_cell(&mut self, atom: &Atom) -> Outcome<Cell> {
        let is_dropped = |it: &Abstraction| it.is_dropped[atom.symbol as usize];
        if self.abstraction.as_ref().is_some_and(is_dropped)
            || atom.args.iter().any(|&arg| self.object(arg) == UNKNOWN)
        {
            return Ok(self.unknown(Cell::Unknown));
        }
        let cell = self.cell(atom)?;
        let (word, mask) = match cell {
            Cell::Fact(fact) => {
                let fact = self.slots.vars.facts[fact as usize];
                (fact.word, fact.mask)
            }
            Cell::Word(word) => (word, u64::MAX),
            _ => return Ok(cell),
        };
        if let Some(Abstraction { kept, .. }) = &mut self.abstraction {
            kept.resize(self.slots.initial.len(), 0);
            kept[word as usize] |= mask;
        }
        Ok(cell)
    }

    #[inline]
    fn cell(&mut self, atom: &Atom) -> Outcome<Cell> {
        self.pace.charge(ATOM_WORK);
        let usage = self.outline.symbols[atom.symbol as usize];
        if usage.is_local
            && let Some(mover) = self.mover
        {
            let is_here = |at| self.object(atom.args[at]) == self.here;
            let value = mover
                .argument
                .map_or(self.here.into(), |at| is_here(at).into());
            return Ok(Cell::Constant(value));
        }
        let code =
            (self.start.table).code(atom.symbol, atom.args.iter().map(|&it| self.object(it)));
        let slot = || self.slots.get(code);
        if usage.is_fact {
            let truth = self.start.word(atom.symbol, code) == Some(1);
            return Ok(
                match if truth {
                    usage.is_deleted
                } else {
                    usage.is_added
                } {
                    true => Cell::Fact(slot().unwrap_or_else(|| self.slots.add_fact(code, truth))),
                    false => Cell::Constant(truth.into()),
                },
            );
        }
        let value = self.start.word(atom.symbol, code).ok_or(Declined)?;
        Ok(match usage.is_added {
            true => {
                Cell::Word(slot().unwrap_or_else(|| self.slots.add_word(atom.symbol, code, value)))
            }
            false => Cell::Constant(value),
        })
    }

    /// The test that `condition` is `truth`.
    pub fn test(&mut self, condition: &Condition, truth: bool) -> Outcome<Test> {
        let conjunctive = match condition {
            Condition::Not(inner) => return self.test(inner, !truth),
            Condition::And(_) | Condition::All(..) => truth,
            Condition::Or(_) | Condition::Any(..) => !truth,
            Condition::Fact(atom) if self.outline.symbols[atom.symbol as usize].is_derived => {
                !truth
            }
            Condition::Fact(atom) => {
                return Ok(match self.read(atom)? {
                    Cell::Constant(value) => Test::Constant((value == 1) == truth),
                    Cell::Fact(fact) => Test::Fact(fact - u32::from(!truth)),
                    Cell::Word(_) | Cell::Unknown => Test::TRUE,
                });
            }
            &Condition::Is(ref atom, value) => {
                let (held, value) = (self.read(atom)?, self.object(value));
                let comparison = if truth {
                    Comparison::Equal
                } else {
                    Comparison::NotEqual
                };
                return Ok(match held {
                    _ if value == UNKNOWN => self.unknown(Test::TRUE),
                    Cell::Constant(held) => Test::Constant((held == value.into()) == truth),
                    Cell::Word(word) => {
                        Test::compare(comparison, Expr::Number(word), Expr::Constant(value.into()))
                    }
                    Cell::Fact(_) | Cell::Unknown => Test::TRUE,
                });
            }
            &Condition::Same(left, right) => {
                return Ok(match (self.object(left), self.object(right)) {
                    (UNKNOWN, _) | (_, UNKNOWN) => self.unknown(Test::TRUE),
                    (left, right) => Test::Constant((left == right) == truth),
                });
            }
            Condition::Compare(comparison, left, right) => {
                let comparison = if truth {
                    *comparison
                } else {
                    comparison.negated()
                };
                let unknowns = self.unknowns();
                let (left, right) = (self.number(left)?, self.number(right)?);
                return Ok(match self.unknowns() == unknowns {
                    true => Test::compare(comparison, left, right),
                    false => Test::TRUE,
                });
            }
            Condition::Rust(call) => {
                let value = self.call(call)?;
                return Ok(Test::Constant(
                    value.is_none_or(|value| (value != 0) == truth),
                ));
            }
        };
        let (mark, was_guarded) = (self.draft.parts.len(), self.is_guarded);
        if self.gather(condition, truth, conjunctive)? {
            Test::decide(conjunctive, &mut self.draft.parts, mark);
        }
        self.is_guarded = was_guarded;
        Ok(Test::junction(conjunctive, self.draft.parts.drain(mark..)))
    }

    /// Adds parts to a conjunction or a disjunction. Says whether one of them decides it.
    pub fn gather(
        &mut self,
        condition: &Condition,
        truth: bool,
        conjunctive: bool,
    ) -> Outcome<bool> {
        let is_all = truth == conjunctive;
        match condition {
            Condition::Not(inner) => self.gather(inner, !truth, conjunctive),
            Condition::And(parts) if is_all => self.gather_each(parts, truth, conjunctive),
            Condition::Or(parts) if !is_all => self.gather_each(parts, truth, conjunctive),
            Condition::All(variables, body) | Condition::Any(variables, body)
                if is_all == matches!(condition, Condition::All(..)) =>
            {
                self.for_bindings(variables, (body, !is_all), &mut |binder| {
                    binder.gather(body, truth, conjunctive)
                })
            }
            Condition::Fact(atom)
                if !is_all && self.outline.symbols[atom.symbol as usize].is_derived =>
            {
                self.gather_rules(atom, truth, conjunctive)
            }
            _ => match self.test(condition, truth)? {
                Test::Constant(value) => Ok(value != conjunctive),
                part => {
                    self.is_guarded |= !matches!(part, Test::Within { .. });
                    self.draft.parts.push(part);
                    Ok(false)
                }
            },
        }
    }

    fn gather_each(
        &mut self,
        parts: &[Condition],
        truth: bool,
        conjunctive: bool,
    ) -> Outcome<bool> {
        for part in parts {
            if self.gather(part, truth, conjunctive)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Writes a derived fact out as the disjunction of its rules.
    fn gather_rules(&mut self, atom: &Atom, truth: bool, conjunctive: bool) -> Outcome<bool> {
        let args: SmallVec<_> = atom.args.iter().map(|&arg| self.object(arg)).collect();
        if args.contains(&UNKNOWN) {
            return Ok(self.unknown(!conjunctive));
        }
        self.tries_left = self.tries_left.checked_sub(1).ok_or(Declined)?;
        let (instance, outer) = (self.instance, std::mem::replace(&mut self.binding, args));
        let mut is_decided = false;
        for rule in instance
            .domain
            .rules
            .iter()
            .filter(|it| it.symbol == atom.symbol)
        {
            let mut bound = rule.params.iter().zip(&self.binding);
            if !is_decided && bound.all(|(param, &arg)| instance.admits(param.extent, arg)) {
                is_decided = self.gather(&rule.body, truth, conjunctive)?;
            }
        }
        self.binding = outer;
        Ok(is_decided)
    }

    pub fn number(&mut self, number: &Number) -> Outcome<Expr> {
        const OPEN: Expr = Expr::Fail(Failure::Unknown);
        Ok(match number {
            Number::Constant(value) => Expr::Constant(*value),
            Number::Real(value) => Expr::Constant(value.word()),
            &Number::Variable { slot, first } => {
                Expr::Constant(first + i64::from(self.binding[slot as usize]))
            }
            Number::Rust(call) => match self.call(call)? {
                Some(word) if call.gives_real => finite(decode(word)).into(),
                value => value.map_or(OPEN, Expr::Constant),
            },
            Number::State(atom) => match self.read(atom)? {
                Cell::Constant(value) => Expr::Constant(value),
                Cell::Word(word) => Expr::Number(word),
                Cell::Fact(_) | Cell::Unknown => OPEN,
            },
            Number::Binary(operation, left, right) => {
                Expr::binary(*operation, self.number(left)?, self.number(right)?)
            }
            Number::Abs(inner) => self.number(inner)?.abs(),
            Number::Unary(function, inner) => self.number(inner)?.unary(*function),
            Number::Sum(variables, filter, term) => {
                let mut terms = SmallVec::<[(Test, Expr); 1]>::new();
                self.for_bindings(variables, (filter, true), &mut |binder| {
                    let (test, was_guarded) = (binder.test(filter, true)?, binder.is_guarded);
                    if test != Test::FALSE {
                        binder.is_guarded |=
                            !matches!(test, Test::Constant(_) | Test::Within { .. });
                        terms.push((test, binder.number(term)?));
                        binder.is_guarded = was_guarded;
                    }
                    Ok(false)
                })?;
                match terms[..] {
                    [(Test::Constant(true), _)] => terms.remove(0).1,
                    _ if term.is_real(&self.instance.domain) => Expr::real_sum(terms.into_vec()),
                    _ => Expr::sum(terms.into_vec()),
                }
            }
        })
    }

    /// What a block gives, unless that is unknown.
    fn call(&mut self, call: &RustCall) -> Outcome<Option<i64>> {
        if (self.abstraction.as_ref()).is_some_and(|it| !it.may_call || !call.args.is_empty()) {
            return Ok(self.unknown(None));
        }
        if let Some((listed, _)) = call.listing() {
            if self.listed_by.contains(&call.block) {
                return Ok(Some(1));
            }
            let (run, own) = (self.candidates(call, false)?, self.binding[listed as usize]);
            let is_listed = run.of(&self.blocks.listed).binary_search(&own).is_ok();
            self.blocks.listed.truncate(run.start as usize);
            return Ok(Some(is_listed.into()));
        }
        match self.is_guarded {
            true => Err(Declined),
            false => Ok(Some(self.run_block(call, false))),
        }
    }

    /// Visits, in order, at least the bindings of `variables` under which a condition can have the
    /// given truth, until `visit` says to stop. Says whether it did.
    pub fn for_bindings(
        &mut self,
        variables: &[Variable],
        (condition, truth): (&Condition, bool),
        visit: &mut dyn FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let mut parts = SmallVec::<[_; 8]>::new();
        condition.conjuncts(truth, &mut parts);
        // To skip a binding for a part after one that may fail would hide the error.
        let is_safe = |(part, _): &&(&Condition, bool)| match part {
            Condition::Fact(atom) => !self.outline.symbols[atom.symbol as usize].is_derived,
            _ => matches!(
                part,
                Condition::Is(..) | Condition::Same(..) | Condition::Rust(_)
            ),
        };
        let safe = parts.iter().take_while(is_safe).count();
        let outer = self.binding.len();
        self.binding.resize(outer + variables.len(), UNKNOWN);
        let has_stopped = self.bind_rest(variables, &parts[..safe], visit)?;
        self.binding.truncate(outer);
        Ok(has_stopped)
    }

    /// Binds the last variables in scope.
    fn bind_rest(
        &mut self,
        variables: &[Variable],
        parts: &[(&Condition, bool)],
        visit: &mut dyn FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let Some((first, rest)) = variables.split_first() else {
            return visit(self);
        };
        if self.is_left_open(first.extent) {
            self.unknown(());
        }
        let slot = self.binding.len() - variables.len();
        let source = self.scope(slot, None).source(parts.iter().copied());
        let bindings = self.bindings(source, first.extent, false)?;
        self.for_each((slot, first.extent), bindings, |binder| {
            binder.bind_rest(rest, parts, visit)
        })
    }

    #[inline]
    pub fn scope(&self, slot: usize, here: Option<Slot>) -> Scope<'_> {
        Scope {
            symbols: &self.outline.symbols,
            mover: self.mover,
            slot: slot as Slot,
            here,
            depth: self.binding.len() as Slot,
        }
    }
}
