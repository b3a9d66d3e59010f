//! Says what the parts of a task mean in the model.

use std::sync::Arc;

use super::binder::{Binder, Context};
use super::cases::Meanings;
use super::knowledge::Known;
use super::{Content, Grounding, Meter, Need, ProblemError, Reader, atom_of};
use crate::model::eval::Violation;
use crate::model::{
    Arithmetic, Atom, Comparison, Condition, Number, Real, StepRef, SymbolId, SymbolKind, Term,
    Unary,
};
use crate::search::Invalid;
use crate::task::{Expr, FactId, Failure, OpId, Test, Word};

impl Grounding {
    #[inline]
    pub fn step(&self, op: OpId) -> StepRef<'_> {
        let step = self.steps.key(op);
        StepRef {
            operator: step[0],
            args: &step[1..],
        }
    }

    pub fn step_name(&self, op: OpId) -> String {
        self.instance().step_name(&self.step(op).into())
    }

    /// The `never` and its arguments behind one of the task's violations.
    pub fn violation(&self, at: u32) -> Violation {
        let name = &self.violations[at];
        (name[0], name[1..].into())
    }

    /// The error for a step, or else the goal, that cannot be evaluated.
    #[cold]
    pub fn invalid(&self, op: Option<OpId>, failure: Failure) -> Invalid {
        Invalid::Message(self.fault_text(op, failure))
    }

    #[cold]
    pub fn fault_text(&self, op: Option<OpId>, failure: Failure) -> Arc<str> {
        match op {
            Some(op) => format!("in `{}`, {failure}", self.step_name(op)).into(),
            None => format!("in the goal, {failure}").into(),
        }
    }

    /// The error for the first of some reads of values that the problem does not give.
    pub fn refuse_needs(&self, needs: &[Need]) -> Result<(), ProblemError> {
        let Some(need) = needs.first() else {
            return Ok(());
        };
        let instance = self.instance();
        let domain = &instance.domain;
        let reader = match need.reader {
            Reader::Step(op) => format!("`{}`", self.step_name(op)),
            Reader::Constraint(at) => format!("`never {}`", domain.constraints[at as usize].name),
            Reader::Rule(symbol) => format!("`derive {}`", domain.symbol(symbol).name),
            Reader::Goal => "the goal".to_owned(),
            Reader::Wish => "a wish".to_owned(),
        };
        Err(ProblemError::Unstated {
            name: instance.atom_name(&need.atom),
            reader,
        })
    }

    /// The symbol and arguments of the atom that a fact is about.
    pub fn atom(&self, fact: FactId) -> &[u32] {
        &self.knowledge.atoms.lists[self.knowledge.atom_id(fact)]
    }

    /// The symbol and arguments of the stated fact that `fact` says is true, if it says so.
    pub fn true_atom(&self, fact: FactId) -> Option<&[u32]> {
        // The facts that settle wishes come after the problem's own.
        self.task.vars.facts.get(fact as usize)?;
        let atom = self.atom(fact);
        let stated = self.instance().domain.symbol(atom[0]).kind == SymbolKind::Fact;
        (stated && self.task.vars.value_of(fact) == 1).then_some(atom)
    }

    /// The parts of a step's precondition that depend on the state, in the order written, and then
    /// the facts that make its case.
    pub fn preconditions(&self, op: OpId) -> Vec<Test> {
        let (step, assumed) = (self.step(op), self.steps.assumed(op));
        let (knowledge, layout) = (&self.knowledge, &self.layout);
        let meanings = Meanings { knowledge, layout };
        let case = assumed.iter().filter_map(|&fact| meanings.assumption(fact));
        let pre = &self.instance().domain.operators[step.operator as usize].pre;
        let mut binder = Binder::default();
        binder.assumed.extend(case);
        let mut parts = self.conjuncts_by(binder, pre, step.args);
        parts.extend(assumed.iter().copied().map(Test::Fact));
        parts
    }

    /// Likewise for any condition that has been ground before, with its variables bound.
    pub fn conjuncts(&self, condition: &Condition, args: &[u32]) -> Vec<Test> {
        self.conjuncts_by(Binder::default(), condition, args)
    }

    fn conjuncts_by(&self, mut binder: Binder, condition: &Condition, args: &[u32]) -> Vec<Test> {
        binder.bind(args);
        match binder.requirement(self.context(&Meter::default()), condition) {
            Ok(true) => binder.parts,
            _ => vec![Test::FALSE],
        }
    }

    /// The test that a condition, with its variables bound, has the given truth. One that is too
    /// large to ground is taken to.
    pub fn test(&self, condition: &Condition, truth: bool, args: &[u32]) -> Test {
        let mut binder = Binder::default();
        binder.bind(args);
        (binder.test(self.context(&Meter::default()), condition, truth)).unwrap_or(Test::TRUE)
    }

    fn context<'a>(&'a self, meter: &'a Meter) -> Context<'a> {
        let knowledge = &self.knowledge;
        Context { knowledge, meter }
    }

    /// Whether a symbol is written by an operator, or derived.
    pub fn may_change(&self, symbol: SymbolId) -> bool {
        self.is_written(symbol) || self.instance().domain.symbol(symbol).kind == SymbolKind::Derived
    }

    /// A test as text, in the macros' syntax.
    pub fn test_name(&self, test: &Test) -> String {
        self.instance()
            .condition_name(&self.condition(test), &[], &[])
    }

    /// The condition that a test stands for. A part that cannot be evaluated becomes false.
    pub fn condition(&self, test: &Test) -> Condition {
        match test {
            Test::Constant(true) => Condition::TRUE,
            Test::Constant(false) | Test::Fail(_) => Condition::Or(Vec::new()),
            &Test::Fact(fact) => self.fact_condition(fact),
            &Test::NotFact(fact) => !self.fact_condition(fact),
            &Test::Within { word, least, most } => {
                let bound = |how, end| self.bound(word, how, end);
                match (least, most) {
                    _ if least == most => bound(Comparison::Equal, least),
                    (i64::MIN, _) => bound(Comparison::AtMost, most),
                    (_, i64::MAX) => bound(Comparison::AtLeast, least),
                    _ => Condition::And(vec![
                        bound(Comparison::AtLeast, least),
                        bound(Comparison::AtMost, most),
                    ]),
                }
            }
            Test::Compare(comparison, sides) => {
                let is_real = sides.iter().any(|side| side.is_real(&self.task.vars));
                let [left, right] = sides.each_ref().map(|side| self.number(side, is_real));
                Condition::Compare(*comparison, left.into(), right.into())
            }
            Test::And(parts) | Test::Or(parts) => {
                let written = parts.iter().filter(|part| !part.is_check());
                let mut parts: Vec<_> = written.map(|part| self.condition(part)).collect();
                match test {
                    _ if parts.len() == 1 => parts.swap_remove(0),
                    Test::And(_) => Condition::And(parts),
                    _ => Condition::Or(parts),
                }
            }
        }
    }

    fn fact_condition(&self, fact: FactId) -> Condition {
        let (key, value) = (self.atom(fact), self.task.vars.value_of(fact) as usize);
        let atom = Atom::from(&atom_of(key));
        let slot = self.layout.atoms.find(key);
        match slot.map(|slot| &self.layout.slots[slot as usize].content) {
            Some(Content::Object { values }) => match values[value] {
                Some(object) => Condition::Is(atom, Term::Object(object)),
                None => Condition::Or(Vec::new()),
            },
            _ if value == 1 => Condition::Fact(atom),
            _ => !Condition::Fact(atom),
        }
    }

    fn state_number(&self, word: Word) -> Number {
        let is_it =
            |known: &Known| matches!(known, Known::Number { word: its, .. } if *its == word);
        let id = self.knowledge.known.iter().position(is_it);
        let id = id.expect("every number has an atom");
        Number::State(Atom::from(&atom_of(&self.knowledge.atoms.lists[id as u32])))
    }

    /// `is_real` says what kind of number the place of `expr` wants.
    fn number(&self, expr: &Expr, is_real: bool) -> Number {
        match expr {
            Expr::Constant(word) => literal(*word, is_real),
            Expr::Fail(_) => literal(0, is_real),
            Expr::Number(word) => self.state_number(*word),
            Expr::Binary(operation, sides) => {
                let [left, right] = sides.each_ref().map(|side| self.number(side, is_real));
                Number::binary(*operation, left, right)
            }
            Expr::Abs(inner) => Number::Abs(self.number(inner, is_real).into()),
            Expr::Unary(function, inner) => Number::Unary(
                *function,
                self.number(inner, *function != Unary::ToReal).into(),
            ),
            Expr::Sum(terms) | Expr::RealSum(terms) => self.sum(terms, is_real),
        }
    }

    /// Splits in halves, so that a long sum is not a deep one.
    fn sum(&self, terms: &[(Test, Expr)], is_real: bool) -> Number {
        match terms {
            [] => literal(0, is_real),
            [(Test::Constant(true), term)] => self.number(term, is_real),
            [(test, term)] => Number::Sum(
                Vec::new(),
                Box::new(self.condition(test)),
                Box::new(self.number(term, is_real)),
            ),
            _ => {
                let (left, right) = terms.split_at(terms.len().div_ceil(2));
                let halves = [left, right].map(|half| self.sum(half, is_real));
                Number::mixed(Arithmetic::Add, halves, &self.instance().domain)
            }
        }
    }

    /// The condition that a number is at least, at most or exactly `end`.
    fn bound(&self, word: Word, comparison: Comparison, end: i64) -> Condition {
        let is_real = self.task.vars.is_real(word);
        // `x < 0.2` was ground as `x <= 0.19999999999999998`.
        let strict = match comparison {
            Comparison::AtLeast => (Comparison::Greater, end.saturating_sub(1)),
            Comparison::AtMost => (Comparison::Less, end.saturating_add(1)),
            _ => (comparison, end),
        };
        let digits = |end| Real::from_word(end).to_string().len();
        let (comparison, end) = match is_real && digits(strict.1) < digits(end) {
            true => strict,
            false => (comparison, end),
        };
        Condition::Compare(
            comparison,
            self.state_number(word).into(),
            literal(end, is_real).into(),
        )
    }
}

fn literal(word: i64, is_real: bool) -> Number {
    match is_real {
        true => Number::Real(Real::from_word(word)),
        false => Number::Constant(word),
    }
}
