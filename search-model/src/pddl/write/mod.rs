//! The lifted model to PDDL text.

mod condition;
mod count;
mod effect;
mod files;
mod hierarchy;
mod memory;
mod never;
mod number;
mod requirements;
mod scope;
mod timed;
mod tree;
mod unchanging;
mod vocabulary;
mod wishes;
mod worsening;

use super::names::Namer;
use super::{Error, ErrorKind};
use crate::eval::table::Frame;
use crate::eval::{Interpreter, Snapshot};
use crate::{Costs, Domain, Instance, Number, Operator, Update, Variable};
use never::Safeguards;
use scope::Declared;
use tree::{Sx, and, form, word};
use unchanging::Changing;
use vocabulary::Vocabulary;

/// A problem as PDDL. `search_core::pddl::export` makes one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Export {
    /// The text of the domain file.
    pub domain: String,
    /// The text of the problem file.
    pub problem: String,
    /// Whether it needs `:numeric-fluents`, which classical planners such as Fast Downward lack.
    pub is_numeric: bool,
}

type Written<T> = Result<T, Error>;

fn unsupported(what: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("PDDL cannot express {what}"),
    )
}

fn too_large(what: &str) -> Error {
    Error::new(
        ErrorKind::TooLarge,
        format!("{what} is too large to export"),
    )
}

struct Writer<'a> {
    instance: &'a Instance,
    interpreter: Interpreter<'a>,
    start: Snapshot,
    changing: Changing,
    /// The timed literals, if the problem is timed.
    literals: Option<&'a [timed::Literal]>,
    vocabulary: Vocabulary<'a>,
    rules: Vec<Sx>,
    /// Whether some cost is more than `:action-costs` allows.
    has_changing_cost: bool,
    /// The operator, rule or constraint that is being written.
    owner: String,
    variable_names: Namer,
    /// The names that its variables must avoid.
    reserved: Namer,
    /// The variables in scope, with the unchanging conditions that guard this place.
    frames: Vec<Frame>,
    /// How each variable in scope is written.
    spelled: Vec<Sx>,
}

/// Writes an instance as PDDL, without grounding it.
pub fn write(instance: &Instance) -> Result<Export, Error> {
    let timed = instance
        .is_timed()
        .then(|| timed::restate(instance))
        .transpose()?;
    let (instance, literals) = match &timed {
        Some((restated, literals)) => (restated, Some(&literals[..])),
        None => (instance, None),
    };
    let interpreter = Interpreter::new(instance);
    let writer = Writer {
        instance,
        start: interpreter.start(),
        interpreter,
        changing: Changing::of(&instance.domain, literals.unwrap_or_default()),
        literals,
        vocabulary: Vocabulary::new(instance),
        rules: Vec::new(),
        has_changing_cost: false,
        owner: String::new(),
        variable_names: Namer::new(),
        reserved: Namer::new(),
        frames: Vec::new(),
        spelled: Vec::new(),
    };
    writer.export()
}

impl Declared {
    fn rule(self, predicate: &str, body: Sx) -> Sx {
        let body = and(self.confined.into_iter().chain([body]));
        form(":derived", [form(predicate, self.variables), body])
    }
}

impl Writer<'_> {
    fn export(mut self) -> Written<Export> {
        let (instance, domain) = (self.instance, &self.instance.domain);
        let broken = self.interpreter.violations(&self.start);
        let broken = broken.map_err(|fault| Error::new(ErrorKind::Invalid, fault.to_string()))?;
        let safeguards = self.safeguards(&broken)?;
        for rule in &domain.rules {
            self.changing.define(Some(rule.symbol));
            let name = self.vocabulary.symbol(rule.symbol).to_owned();
            let (head, body) = self.item(&name, &rule.params, |w| w.condition(&rule.body))?;
            self.rules.push(head.rule(&name, body));
        }
        self.changing.define(None);
        let priced = match self.literals {
            Some(_) => domain
                .operators
                .iter()
                .any(|operator| operator.is_cost_written),
            None => is_priced(domain) || !instance.wishes.is_empty(),
        };
        let (mut actions, htn) = self.hierarchy()?;
        for (operator, name) in domain
            .operators
            .iter()
            .zip(self.vocabulary.names.operators.clone())
        {
            let is_paid = priced && (self.literals.is_none() || operator.is_cost_written);
            actions.push(match &operator.timing {
                Some(timing) => self.durative_action(operator, timing, name)?,
                None => self.action(operator, name, is_paid, &safeguards)?,
            });
        }
        let (_, goal) = self.item("goal", &[], |this| this.condition(&instance.goal))?;
        let (preferences, penalties) = self.preferences()?;
        let goal = and(safeguards.goal.into_iter().chain([goal]));
        // Even a goal that cannot be reached has the preferences that the metric names.
        let goal = match preferences.is_empty() {
            true => goal,
            false => form(
                "and",
                [goal]
                    .into_iter()
                    .filter(|goal| *goal != tree::truth(true))
                    .chain(preferences),
            ),
        };
        self.timed_literals(self.literals.unwrap_or_default());
        Ok(self.files(actions, (htn, goal), priced, penalties))
    }

    /// Writes an operator, a rule, a constraint or the goal.
    fn item<T>(
        &mut self,
        name: &str,
        params: &[Variable],
        body: impl FnOnce(&mut Self) -> Written<T>,
    ) -> Written<(Declared, T)> {
        name.clone_into(&mut self.owner);
        self.variable_names = self.reserved.clone();
        self.scoped(params, body)
            .map_err(|error| Error::new(error.kind(), format!("in `{name}`: {}", error.message())))
    }

    fn action(
        &mut self,
        operator: &Operator,
        name: String,
        priced: bool,
        safeguards: &Safeguards,
    ) -> Written<Sx> {
        let (declared, (pre, clauses)) = self.item(&operator.name, &operator.params, |this| {
            let pre = this.condition(&operator.pre)?;
            this.assume(&operator.pre, true);
            let mut clauses = this.effects(&operator.effects, &operator.pre)?;
            if priced {
                clauses.extend(this.payment(operator)?);
            }
            Ok((pre, clauses))
        })?;
        let guards = declared.confined.into_iter().chain(safeguards.pre.clone());
        let effect = and([effect::join(&clauses), effect::join(&safeguards.effects)]);
        let parts = [
            word(name),
            Sx::Keyed(":parameters", Sx::List(declared.variables).into()),
            Sx::Keyed(":precondition", and(guards.chain([pre])).into()),
            Sx::Keyed(":effect", effect.into()),
        ];
        Ok(form(":action", parts))
    }

    /// The effects that add an operator's cost to the total.
    fn payment(&mut self, operator: &Operator) -> Written<Vec<effect::Clause>> {
        if operator.cost.literal() == Some(0) {
            return Ok(Vec::new());
        }
        self.has_changing_cost |= self.changing.number(&operator.cost);
        self.update(&total_cost(), Update::Increase, &operator.cost)
    }
}

fn total_cost() -> Sx {
    form("total-cost", [])
}

/// Whether some step costs other than 1.
pub fn is_priced(domain: &Domain) -> bool {
    let mut operators = domain.operators.iter();
    domain.costs != Costs::Whole || operators.any(|operator| operator.cost != Number::Constant(1))
}
