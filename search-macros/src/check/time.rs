//! The timed clauses of an operator, and where a deadline may stand.

use proc_macro2::Ident;
use search_model::{
    Arithmetic, Comparison, Condition, Costs, Effect, Number, Operator, Snap, Timing, Update,
};

use super::effects::{Head, ROUND_IT};
use super::formula::Want;
use super::lower;
use super::resolved::{Atom, SymbolKind};
use super::scope::Checker;
use crate::report::Report;
use crate::syntax::tree::{self, Clause, Expr, Kind, Quantifier, Timed, Use};

/// The timed clauses that an operator has had so far.
#[derive(Default)]
pub struct Timeline<'a> {
    is_timed: bool,
    duration: Option<Number>,
    uses: Moment,
    /// What `uses` takes, with the amount if it is a number.
    taken: Vec<(Atom, Option<Number>)>,
    at_start: Moment,
    during: Vec<Condition>,
    first_during: Option<&'a Ident>,
    at_end: Moment,
}

#[derive(Default)]
struct Moment {
    pre: Vec<Condition>,
    effects: Vec<Effect>,
}

impl From<Moment> for Snap {
    fn from(moment: Moment) -> Self {
        Self::new(Condition::And(moment.pre), moment.effects)
    }
}

impl Timeline<'_> {
    pub fn effects(&self) -> impl Iterator<Item = &Effect> {
        self.at_start.effects.iter().chain(&self.at_end.effects)
    }

    pub fn duration(&self) -> Option<Number> {
        self.duration.clone()
    }
}

impl<'a> Checker<'a, '_> {
    pub fn timed(&mut self, word: &'a Ident, clause: &'a Timed, timeline: &mut Timeline<'a>) {
        timeline.is_timed = true;
        match clause {
            Timed::Duration(length) => {
                if length.is_negative_literal() {
                    self.report
                        .error(length.at, "a duration cannot be negative");
                }
                let length = self.like_costs(length, "durations");
                if timeline.duration.replace(length).is_some() {
                    let help = "add the two in one `duration` clause";
                    self.report
                        .help(word, "this operator already has a duration", help);
                }
            }
            Timed::Uses(entries) => entries.iter().for_each(|entry| self.take(entry, timeline)),
            Timed::During(parts) => {
                timeline.during.extend(self.conditions(parts));
                timeline.first_during.get_or_insert(word);
                self.refute(parts);
            }
            Timed::AtStart(body) => self.moment(word, body, &mut timeline.at_start),
            Timed::AtEnd(body) => self.moment(word, body, &mut timeline.at_end),
        }
    }

    fn moment(&mut self, word: &'a Ident, body: &'a [Clause], moment: &mut Moment) {
        let mut head = Head::of_moment(word);
        let effects = self.with(&[], None, |checker| checker.clauses(body, Some(&mut head)));
        self.refute(head.comparable);
        moment.pre.extend(head.pre);
        moment.effects.extend(effects);
    }

    fn take(&mut self, Use { amount, what }: &Use, timeline: &mut Timeline<'a>) {
        let want = amount.as_ref().map_or(Want::Condition, |_| Want::Number);
        let Some((atom, text)) = self.target(what, want) else {
            if let Some(amount) = amount {
                self.value(amount, Want::Operand);
            }
            return;
        };
        // The entry itself is no other mention.
        self.scope.mentions.pop();
        let (message, help) = match (self.domain.symbols[atom.symbol].kind, amount) {
            (SymbolKind::Fact, None) => return self.take_fact(atom, timeline),
            (SymbolKind::Number | SymbolKind::Real, Some(amount)) => {
                return self.take_amount(atom, amount, timeline);
            }
            (SymbolKind::Number | SymbolKind::Real, None) => (
                format!("`{text}` is a number, so `uses` needs an amount of it"),
                format!("write `1 of {text}`"),
            ),
            (SymbolKind::Fact, Some(_)) => (
                format!("`{text}` is a fact, so it has no amount"),
                format!("list it alone, or declare `{text}: i64`"),
            ),
            (SymbolKind::Object(ty), _) => (
                format!(
                    "`uses` takes a fact or a number, but `{text}` is {}",
                    self.describe_object(ty)
                ),
                "declare a fact such as `idle`, and list that".to_owned(),
            ),
            (SymbolKind::Derived | SymbolKind::Unknown, _) => return,
        };
        self.report.help(what.at, message, help);
    }

    fn take_fact(&mut self, atom: Atom, timeline: &mut Timeline<'a>) {
        let (mut for_test, mut for_effect) = (self.reads(), self.reads());
        let test = Condition::Fact(self.flat_atom(atom.clone(), &mut for_test));
        let effect = Effect::Delete(self.flat_atom(atom.clone(), &mut for_effect));
        timeline.uses.pre.push(for_test.condition(test));
        timeline.uses.effects.push(for_effect.effect(effect));
        timeline.taken.push((atom, None));
    }

    fn take_amount(&mut self, atom: Atom, written: &Expr, timeline: &mut Timeline<'a>) {
        if written.is_negative_literal() {
            self.report
                .error(written.at, "`uses` cannot take a negative amount");
        }
        let (update, mut amount) = match self.domain.symbols[atom.symbol].kind {
            SymbolKind::Real => (Update::RealDecrease, self.real(written)),
            _ => (Update::Decrease, self.integer(written, ROUND_IT)),
        };
        let at_least = |sides| Condition::mixed(Comparison::AtLeast, sides, &self.domain.model);
        if amount.literal().is_none() {
            (timeline.uses.pre).push(at_least([amount.clone(), Number::Constant(0)]));
        }
        let (mut for_test, mut for_effect) = (self.reads(), self.reads());
        let stock = Number::State(self.flat_atom(atom.clone(), &mut for_test));
        let needed = self.with_earlier_takings(&atom, amount.clone(), &timeline.taken);
        timeline
            .uses
            .pre
            .push(at_least([for_test.number(stock), needed]));
        timeline.taken.push((atom.clone(), Some(amount.clone())));

        let target = self.flat_atom(atom, &mut for_effect);
        lower::deepening(self.scope.depth, for_effect.depth()).number(&mut amount);
        let effect = Effect::Update(target, update, amount);
        timeline.uses.effects.push(for_effect.effect(effect));
    }

    /// `amount`, and what earlier entries take when their arguments make them the same number.
    fn with_earlier_takings(
        &self,
        atom: &Atom,
        amount: Number,
        taken: &[(Atom, Option<Number>)],
    ) -> Number {
        let model = &self.domain.model;
        let alike = taken
            .iter()
            .filter(|(other, _)| other.symbol == atom.symbol);
        let amounts = alike.filter_map(|(other, amount)| {
            let pairs = atom.args.iter().zip(&other.args).filter(|(a, b)| a != b);
            let tests = pairs.map(|(one, other)| {
                let mut reads = self.reads();
                let [one, other] = [one, other].map(|arg| self.side(arg.clone(), &mut reads));
                reads.same(one, other, model)
            });
            let is_same = Condition::And(tests.collect());
            Some(Number::Sum(
                Vec::new(),
                is_same.into(),
                amount.clone()?.into(),
            ))
        });
        amounts.fold(amount, |sum, more| {
            Number::mixed(Arithmetic::Add, [sum, more], model)
        })
    }

    /// A cost or a duration, in the kind of number that the domain's costs have.
    pub fn like_costs(&mut self, expr: &Expr, what: &str) -> Number {
        let help = format!("for {what} with fractions, add `costs: f64;` to the domain");
        match self.domain.model.costs {
            Costs::Real => self.real(expr),
            _ => self.integer(expr, &help),
        }
    }

    pub fn in_time(
        &mut self,
        operator: Operator,
        timeline: Timeline<'_>,
        syntax: &tree::Operator,
    ) -> Operator {
        if !timeline.is_timed {
            return operator;
        }
        for (atom, at) in std::mem::take(&mut self.scope.mentions) {
            if timeline.taken.iter().any(|(taken, _)| *taken == atom) {
                let help = "`uses` already needs it, takes it and gives it back; to do more, write it all out under `at_start` and `at_end`";
                let message = "the operator `uses` this, so its other clauses cannot mention it";
                self.report.help(at, message, help);
            }
        }
        if let (Some(word), None) = (timeline.first_during, &timeline.duration) {
            let message = "this operator has no `duration`, so `during` asks nothing";
            let scopes = [&self.domain.syntax.attrs[..], &syntax.attrs];
            self.report.warn("no_duration", word, &scopes, message);
        }
        let mut timing = Timing::lasting(timeline.duration.unwrap_or(self.whole_cost(0)));
        timing.uses = timeline.uses.into();
        timing.at_start = timeline.at_start.into();
        timing.during = Condition::And(timeline.during);
        timing.at_end = timeline.at_end.into();
        operator.timed(timing)
    }

    pub fn whole_cost(&self, units: i64) -> Number {
        match self.domain.model.costs {
            Costs::Real => Number::Real(units.into()),
            _ => Number::Constant(units),
        }
    }
}

/// Refuses each `by` that is not on a part of the goal that must hold. `place` says why there can
/// be none in `expr`, if so.
pub fn deadlines(expr: &Expr, place: Option<&str>, report: &mut Report) {
    let mut inside = |part, here: Option<&str>| deadlines(part, place.or(here), report);
    match &expr.kind {
        Kind::Due(condition, _) => {
            inside(condition, Some("inside another deadline"));
            if let Some(place) = place {
                let help =
                    "`by` follows a condition that the goal requires, as in `(a || !b) by 60`";
                report.help(expr.at, format!("a deadline cannot go {place}"), help);
            }
        }
        Kind::Parenthesized(_, inner) => inside(inner, None),
        Kind::And(parts) => parts.iter().for_each(|part| inside(part, None)),
        Kind::Control(control) => {
            let parts = control.branches.iter().flat_map(|branch| &branch.body);
            parts.for_each(|part| inside(part, None));
        }
        Kind::Not(inner) => inside(inner, Some("inside `!`")),
        Kind::Or(parts) => parts
            .iter()
            .for_each(|part| inside(part, Some("inside `||`"))),
        Kind::Quantified(quantifier, binder, body) => {
            (binder.filter.iter()).for_each(|filter| inside(filter, Some("in a filter")));
            let here = "inside `any`, `count` or `sum`";
            inside(body, (*quantifier != Quantifier::All).then_some(here));
        }
        Kind::Compare(_, left, right) | Kind::Arithmetic(_, left, right) => {
            [left, right]
                .into_iter()
                .for_each(|side| inside(side, Some("inside a number")));
        }
        Kind::Negated(inner) => inside(inner, Some("inside a number")),
        Kind::Call(_, args) => args
            .iter()
            .for_each(|arg| inside(arg, Some("in an argument"))),
        _ => {}
    }
}
