//! Turns a lifted formula with bound variables into a ground one, folding in what is known.
//!
//! An atom that has not been found counts as false. While atoms are still being found, the binder
//! lists those it missed, so that the caller can try again when one turns up.

use search_model::real::{decode, finite};
use smallvec::SmallVec;

use super::calls::Calls;
use super::cases::Assumption;
use super::halt::{Halt, Tried, keep};
use super::join::{Among, Join};
use super::knowledge::{Knowledge, Known, Stage, with_value};
use super::missing::{Missing, have_values};
use super::query::{Query, binding_count};
use super::tuples::{Key, atom_of, key_by, object};
use super::{Meter, Need, ProblemError, Reader};
use crate::model::{Atom, Comparison, Condition, Effect, GroundAtom, Number, RustCall, Variable};
use crate::task::{Expr, FactId, Failure, Test};

/// The bindings of a quantifier's variables.
pub(super) type Answer = SmallVec<[u32; 4]>;

/// What a binder reads.
#[derive(Clone, Copy)]
pub(super) struct Context<'a> {
    pub knowledge: &'a Knowledge,
    pub meter: &'a Meter,
}

impl Context<'_> {
    /// Counts the memory of a formula's parts, if the formula is to be kept.
    #[inline]
    fn hold<T>(self, parts: &[T]) {
        if let Stage::Numbered(_) = self.knowledge.stage {
            self.meter.pace.add_bytes(size_of_val(parts));
        }
    }
}

/// Takes a write, or an `if` whose condition may fail and so must be kept even if it has none.
pub(super) type EffectSink<'a> = dyn FnMut(&mut Binder, &Effect) -> Result<(), Halt> + 'a;

#[derive(Default)]
pub(super) struct Binder {
    /// The variables in scope.
    pub binding: Vec<u32>,
    /// The parts of the junctions being built.
    pub parts: Vec<Test>,
    /// The conditions of the `if`s around the current effect that depend on the state.
    pub guards: Vec<Test>,
    /// Changes whenever `guards` does.
    pub guard_epoch: u64,
    pub misses: Vec<Key>,
    /// The values that were read, but that the problem does not give.
    pub unstated: Vec<GroundAtom>,
    /// Counts the reads of such numbers that are no error, as in PDDL.
    pub gaps: u64,
    /// The derived facts that were read and could be errors, even if folding has dropped them.
    pub fallible: Vec<FactId>,
    /// What the case being ground takes for granted.
    pub assumed: Vec<Assumption>,
    pub calls: Calls,
    pub tried: Tried,
}

impl Binder {
    /// Starts on a new formula, with these parameters.
    #[inline]
    pub fn bind(&mut self, params: &[u32]) {
        self.binding.clear();
        self.binding.extend_from_slice(params);
        self.parts.clear();
        self.misses.clear();
        self.unstated.clear();
        self.fallible.clear();
    }

    /// Takes the reads of values that the problem does not give.
    pub fn needs(&mut self, reader: Reader) -> impl Iterator<Item = Need> {
        (self.unstated.drain(..)).map(move |atom| Need { atom, reader })
    }

    #[inline]
    pub fn key(&self, atom: &Atom) -> Key {
        key_by(atom.symbol, &atom.args, |term| object(term, &self.binding))
    }

    /// Leaves the conjuncts of a precondition or goal in `parts`, unless it cannot hold. One that
    /// cannot hold is never evaluated, so errors before its false part do not count.
    pub fn requirement(&mut self, cx: Context, condition: &Condition) -> Result<bool, Halt> {
        Ok(!self.gather(cx, condition, true, true)?)
    }

    /// The test that `condition` is `truth`.
    pub fn test(&mut self, cx: Context, condition: &Condition, truth: bool) -> Result<Test, Halt> {
        let conjunctive = match condition {
            Condition::Not(inner) => return self.test(cx, inner, !truth),
            Condition::And(_) | Condition::All(..) => truth,
            Condition::Or(_) | Condition::Any(..) => !truth,
            Condition::Fact(atom) => return Ok(self.fact(cx, self.key(atom), truth)),
            &Condition::Is(ref atom, value) => {
                return Ok(self.is(cx, atom, object(value, &self.binding), truth));
            }
            &Condition::Same(left, right) => {
                let same = object(left, &self.binding) == object(right, &self.binding);
                return Ok(Test::Constant(same == truth));
            }
            &Condition::Compare(comparison, ref left, ref right) => {
                return self.comparison(cx, comparison, [left, right], truth);
            }
            Condition::Rust(call) => {
                return Ok(Test::Constant((self.call(cx, call) != 0) == truth));
            }
        };
        let mark = self.parts.len();
        if self.gather(cx, condition, truth, conjunctive)? {
            Test::decide(conjunctive, &mut self.parts, mark);
        }
        cx.hold(&self.parts[mark..]);
        Ok(Test::junction(conjunctive, self.parts.drain(mark..)))
    }

    fn comparison(
        &mut self,
        cx: Context,
        comparison: Comparison,
        [left, right]: [&Number; 2],
        truth: bool,
    ) -> Result<Test, Halt> {
        let (knowledge, gaps) = (cx.knowledge, self.gaps);
        let comparison = match truth {
            true => comparison,
            false => comparison.negated(),
        };
        let (left, right) = (self.number(cx, left)?, self.number(cx, right)?);
        let vars = match &knowledge.stage {
            Stage::Numbered(vars) if self.gaps > gaps => vars,
            // Until all is known, a value that is missing now may yet be assigned.
            _ => return Ok(Test::compare(comparison, left, right)),
        };
        let has_values = have_values(knowledge, [&left, &right]);
        let test = Test::compare(comparison, left, right);
        Ok(if truth && knowledge.missing == Missing::Blocks {
            Test::all(vec![has_values, test])
        } else {
            has_values.implying(test, vars)
        })
    }

    /// The test that a derived fact, a symbol followed by its arguments, holds by its rules.
    pub fn definition(&mut self, cx: Context, fact: &[u32]) -> Result<Test, ProblemError> {
        self.bind(&fact[1..]);
        let name = &cx.knowledge.instance.domain.symbol(fact[0]).name;
        let mut cases = Vec::new();
        for body in cx.knowledge.bodies(fact) {
            let case = (self.tried.tick(cx.meter)).and_then(|()| self.test(cx, body, true));
            cases.push(case.map_err(|halt| halt.within("the derived fact", name))?);
        }
        Ok(Test::junction(false, cases.into_iter()))
    }

    /// Adds parts to a conjunction or a disjunction. Says whether one of them decides it.
    fn gather(
        &mut self,
        cx: Context,
        condition: &Condition,
        truth: bool,
        conjunctive: bool,
    ) -> Result<bool, Halt> {
        let same_kind =
            matches!(condition, Condition::And(_) | Condition::All(..)) == (truth == conjunctive);
        match condition {
            Condition::Not(inner) => self.gather(cx, inner, !truth, conjunctive),
            Condition::And(parts) | Condition::Or(parts) if same_kind => {
                for part in parts {
                    if self.gather(cx, part, truth, conjunctive)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            Condition::All(variables, body) | Condition::Any(variables, body) if same_kind => {
                let matters = (&**body, matches!(condition, Condition::Any(..)));
                self.for_bindings(cx, variables, matters, &mut |binder| {
                    keep(binder.parts.len())?;
                    binder.gather(cx, body, truth, conjunctive)
                })
            }
            _ => match self.test(cx, condition, truth)? {
                Test::Constant(value) => Ok(value != conjunctive),
                part => {
                    self.parts.push(part);
                    Ok(false)
                }
            },
        }
    }

    #[inline]
    fn fact(&mut self, cx: Context, fact: Key, truth: bool) -> Test {
        let info = || &cx.knowledge.symbols[fact[0] as usize];
        match cx.knowledge.get(&fact) {
            Some(Known::Fact(id)) => {
                if info().fallible {
                    self.fallible.push(id);
                }
                match info().checked {
                    true => Test::checked(id, truth),
                    false => Test::Fact(id - u32::from(!truth)),
                }
            }
            Some(_) => Test::Constant(truth),
            None => {
                if !info().complete {
                    self.misses.push(fact);
                }
                Test::Constant(!truth)
            }
        }
    }

    fn is(&mut self, cx: Context, atom: &Atom, value: u32, truth: bool) -> Test {
        let (knowledge, atom) = (cx.knowledge, self.key(atom));
        if let Some(assumed) = self.assumed.iter().find(|assumed| assumed.atom == atom) {
            return Test::Constant((assumed.object == value) == truth);
        }
        let lacking = match (knowledge.get(&atom), &knowledge.stage) {
            (Some(Known::Constant(object)), _) => {
                return Test::Constant((object == value.into()) == truth);
            }
            (Some(Known::Object { lacking: None }), _) => None,
            // It has no value yet, but may be given any.
            (_, Stage::Exploring) => return Test::UNKNOWN,
            (Some(Known::Object { lacking }), _) => lacking,
            _ => {
                self.unstated.push(atom_of(&atom));
                return Test::Fail(Failure::Unstated);
            }
        };
        let mut test = self.fact(cx, with_value(&atom, value), true);
        if let Some(lacking) = lacking {
            self.unstated.push(atom_of(&atom));
            if test == Test::FALSE {
                // Folding this away would also drop the step that reads it, and the error.
                test = Test::And([Test::Fact(lacking), Test::Fail(Failure::Unstated)].into());
            }
        }
        match (test, &knowledge.stage) {
            (test, _) if truth => test,
            (test, Stage::Numbered(vars)) => test.negated(vars),
            (Test::Fact(fact), Stage::Exploring) => Test::NotFact(fact),
            (constant, Stage::Exploring) => Test::Constant(constant == Test::FALSE),
        }
    }

    pub fn number(&mut self, cx: Context, number: &Number) -> Result<Expr, Halt> {
        Ok(match number {
            Number::Constant(value) => Expr::Constant(*value),
            Number::Real(value) => Expr::Constant(value.word()),
            &Number::Variable { slot, first } => {
                Expr::Constant(first + i64::from(self.binding[slot as usize]))
            }
            Number::Rust(call) if call.gives_real => finite(decode(self.call(cx, call))).into(),
            Number::Rust(call) => Expr::Constant(self.call(cx, call)),
            Number::State(atom) => self.state_number(cx, atom),
            Number::Binary(operation, left, right) => {
                Expr::binary(*operation, self.number(cx, left)?, self.number(cx, right)?)
            }
            Number::Abs(inner) => self.number(cx, inner)?.abs(),
            Number::Unary(function, inner) => self.number(cx, inner)?.unary(*function),
            Number::Sum(variables, filter, term) => {
                let mut terms = Vec::new();
                self.for_bindings(cx, variables, (filter, true), &mut |binder| {
                    let test = binder.test(cx, filter, true)?;
                    if test != Test::FALSE {
                        terms.push((test, binder.number(cx, term)?));
                    }
                    keep(terms.len()).map(|()| false)
                })?;
                cx.hold(&terms);
                match term.is_real(&cx.knowledge.instance.domain) {
                    true => Expr::real_sum(terms),
                    false => Expr::sum(terms),
                }
            }
        })
    }

    pub fn state_number(&mut self, cx: Context, atom: &Atom) -> Expr {
        let atom = self.key(atom);
        let (number, given) = match cx.knowledge.get(&atom) {
            Some(Known::Constant(value)) => (Expr::Constant(value), true),
            Some(Known::Number { word, given }) => (Expr::Number(word), given.is_none()),
            _ => (Expr::Fail(Failure::Unstated), false),
        };
        match cx.knowledge.missing {
            _ if given => {}
            Missing::IsError => self.unstated.push(atom_of(&atom)),
            Missing::Blocks | Missing::IsIgnored => self.gaps += 1,
        }
        number
    }

    fn call(&mut self, cx: Context, call: &RustCall) -> i64 {
        if let Some((listed, inputs)) = call.listing() {
            let candidates = cx.knowledge.candidates(call.block, inputs, &self.binding);
            return (candidates
                .binary_search(&self.binding[listed as usize])
                .is_ok())
            .into();
        }
        let key = key_by(call.block, &call.args, |slot| self.binding[slot as usize]);
        let host = &cx.knowledge.instance.host;
        self.calls.result(&key, || host.call(call.block, &key[1..]))
    }

    /// Gives `sink` each write that may happen, with its conditions in `guards`.
    pub fn effects(
        &mut self,
        cx: Context,
        effects: &[Effect],
        sink: &mut EffectSink,
    ) -> Result<(), Halt> {
        for effect in effects {
            match effect {
                Effect::If(condition, then, otherwise) => {
                    for (branch, truth) in [(then, true), (otherwise, false)] {
                        if branch.is_empty() && !truth {
                            continue;
                        }
                        match self.test(cx, condition, truth)? {
                            Test::Constant(false) => {}
                            Test::Constant(true) => self.effects(cx, branch, sink)?,
                            guard => {
                                let can_fail = guard.can_fail();
                                self.guards.push(guard);
                                self.guard_epoch += 1;
                                if can_fail {
                                    sink(self, effect)?;
                                }
                                self.effects(cx, branch, sink)?;
                                self.guards.pop();
                                self.guard_epoch += 1;
                            }
                        }
                    }
                }
                Effect::For(variables, body) => {
                    let always = Condition::TRUE;
                    let filter = match &body[..] {
                        [Effect::If(filter, _, otherwise)] if otherwise.is_empty() => filter,
                        _ => &always,
                    };
                    self.for_bindings(cx, variables, (filter, true), &mut |binder| {
                        binder.effects(cx, body, sink).map(|()| false)
                    })?;
                }
                write => sink(self, write)?,
            }
        }
        Ok(())
    }

    /// Visits, in order, at least the bindings of `variables` under which a condition can have the
    /// given truth, until `visit` says to stop. Says whether it did.
    pub fn for_bindings(
        &mut self,
        cx: Context,
        variables: &[Variable],
        matters: (&Condition, bool),
        visit: &mut dyn FnMut(&mut Self) -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        let outer = self.binding.len();
        let Some(query) = Query::narrowing(cx.knowledge, outer, variables, matters) else {
            (self.tried).expect(binding_count(&cx.knowledge.instance, variables))?;
            return self.for_all_bindings(cx, variables, visit);
        };

        let mut answers: Vec<Answer> = Vec::new();
        let mut join = Join::new(cx, &query, &self.binding, Among::All(&self.assumed));
        while let Some(is_answer) = join.turn(&mut self.tried)? {
            if is_answer {
                answers.push(join.answer().into());
            }
            keep(answers.len())?;
        }
        drop(join);
        answers.sort_unstable();
        answers.dedup();
        for answer in answers {
            self.tried.tick(cx.meter)?;
            self.binding.extend(answer);
            let stop = visit(self)?;
            self.binding.truncate(outer);
            if stop {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn for_all_bindings(
        &mut self,
        cx: Context,
        variables: &[Variable],
        visit: &mut dyn FnMut(&mut Self) -> Result<bool, Halt>,
    ) -> Result<bool, Halt> {
        let Some((first, rest)) = variables.split_first() else {
            return visit(self);
        };
        for binding in cx.knowledge.instance.bindings(first.extent) {
            self.tried.tick(cx.meter)?;
            self.binding.push(binding);
            let stop = self.for_all_bindings(cx, rest, visit)?;
            self.binding.pop();
            if stop {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
