//! The clauses of an operator.

use std::collections::HashMap;

use proc_macro2::Ident;
use search_model::{Condition, Effect, Number, Operator, Update};

use super::formula::{Value, Want};
use super::lower;
use super::resolved::{Atom, SymbolKind, Variable};
use super::scope::{Bulk, Checker, Meaning};
use super::time::Timeline;
use crate::names;
use crate::syntax::tree::{self, Assignment, Clause, Expr, Kind};

pub const ROUND_IT: &str = "make it whole with `floor`, `ceil` or `round`";

/// The clauses that only the top level of an operator has, or that of one of its moments.
#[derive(Default)]
pub struct Head<'a> {
    pub pre: Vec<Condition>,
    /// The preconditions since the last `let`, in which a name has one meaning.
    pub comparable: Vec<&'a Expr>,
    cost: Option<Number>,
    timeline: Timeline<'a>,
    /// The word `at_start` or `at_end`, for a moment.
    moment: Option<&'a Ident>,
}

impl<'a> Head<'a> {
    pub fn of_moment(word: &'a Ident) -> Self {
        Self {
            moment: Some(word),
            ..Self::default()
        }
    }
}

impl<'a> Checker<'a, '_> {
    pub fn operator(&mut self, syntax: &'a tree::Operator) -> (Vec<Variable>, Operator) {
        self.enter(&syntax.attrs);
        let params = self.variables_with_candidates(&syntax.params);
        let mut head = Head::default();
        let effects = self.with(&params, Some(&syntax.name), |checker| {
            head.pre = checker.among_candidates(&params);
            checker.clauses(&syntax.clauses, Some(&mut head))
        });
        self.refute(head.comparable);
        if !effects
            .iter()
            .chain(head.timeline.effects())
            .any(changes_state)
            && !self.is_called(&names::plain(&syntax.name))
        {
            let name = names::plain(&syntax.name);
            let message = format!(
                "`{name}` changes nothing, so no plan needs it; give it an `add`, a `del` or a `set`"
            );
            self.report.warn(
                "no_effect",
                &syntax.name,
                &[&self.domain.syntax.attrs, &syntax.attrs],
                message,
            );
        }
        let is_cost_written = head.cost.is_some();
        let cost = head
            .cost
            .or(head.timeline.duration())
            .unwrap_or(self.whole_cost(1));
        let (name, pre) = (names::plain(&syntax.name), Condition::And(head.pre));
        let mut lowered = Operator::new(name, lower::variables(&params), pre, effects, cost);
        lowered.is_cost_written = is_cost_written;
        (params, self.in_time(lowered, head.timeline, syntax))
    }

    pub fn clauses(
        &mut self,
        clauses: &'a [Clause],
        mut head: Option<&mut Head<'a>>,
    ) -> Vec<Effect> {
        let mut effects = Vec::new();
        let mut added: HashMap<Atom, bool> = HashMap::new();
        for clause in clauses {
            match (clause, head.as_deref_mut()) {
                (Clause::Let(name, ty, value), head) => {
                    if let Some(head) = head {
                        self.refute(head.comparable.drain(..));
                    }
                    self.bind(name, ty.as_ref(), value);
                }
                (Clause::Pre(_, parts), Some(head)) => {
                    head.pre.extend(self.conditions(parts));
                    head.comparable.extend(parts);
                }
                (
                    Clause::Cost(word, _) | Clause::Timed(word, _),
                    Some(Head {
                        moment: Some(moment),
                        ..
                    }),
                ) => {
                    let message = format!("`{word}` cannot go inside `{moment}`");
                    self.report.help(word, message, "move it to the top level");
                }
                (Clause::Timed(word, timed), Some(head)) => {
                    self.timed(word, timed, &mut head.timeline)
                }
                (Clause::Timed(word, _), None) => {
                    let help = "move it to the top level; `for` and `if` can go inside `at_start` and `at_end`";
                    self.report.help(
                        word,
                        format!("`{word}` cannot go inside `for` or `if`"),
                        help,
                    );
                }
                (Clause::Cost(word, cost), Some(head)) => self.cost(word, cost, head),
                (Clause::Pre(word, _), None) => {
                    let help = "move it to the top level; `all(x: Type) { … }` states a condition on every object";
                    self.report
                        .help(word, "`pre` cannot go inside `for` or `if`", help);
                }
                (Clause::Cost(word, _), None) => {
                    let help =
                        "move it to the top level; `sum(x: Type if condition) { … }` adds up costs";
                    self.report
                        .help(word, "`cost` cannot go inside `for` or `if`", help);
                }
                (Clause::Add(fact) | Clause::Del(fact), _) => {
                    let Some(atom) = self.changed_fact(fact) else {
                        continue;
                    };
                    let is_add = matches!(clause, Clause::Add(_));
                    if *added.entry(atom.clone()).or_insert(is_add) != is_add {
                        let help = "an add beats a delete, so the delete would do nothing; remove one of them";
                        self.report
                            .help(fact.at, "this fact is both added and deleted", help);
                    }
                    let mut reads = self.reads();
                    let change = if is_add { Effect::Add } else { Effect::Delete };
                    let effect = change(self.flat_atom(atom, &mut reads));
                    effects.push(reads.effect(effect));
                }
                (Clause::Set(target, assignment, value), _) => {
                    effects.extend(self.write(target, *assignment, value))
                }
                (Clause::For(binder, body), _) => {
                    let variables = self.variables_with_candidates(&binder.variables);
                    let body = self.with(&variables, None, |checker| {
                        let filter = |it: &mut Self| Some(it.condition(binder.filter.as_ref()?));
                        match checker.narrowed(&variables, filter) {
                            Some(filter) => {
                                vec![Effect::If(filter, checker.nested(body), Vec::new())]
                            }
                            None => checker.nested(body),
                        }
                    });
                    effects.push(Effect::For(lower::variables(&variables), body));
                }
                (Clause::If(condition, then, otherwise), _) => {
                    effects.push(Effect::If(
                        self.condition(condition),
                        self.nested(then),
                        self.nested(otherwise),
                    ));
                }
            }
        }
        effects
    }

    fn nested(&mut self, clauses: &'a [Clause]) -> Vec<Effect> {
        self.scope.level += 1;
        let effects = self.with(&[], None, |checker| checker.clauses(clauses, None));
        self.scope.level -= 1;
        effects
    }

    fn bind(&mut self, name: &Ident, ty: Option<&Ident>, value: &Expr) {
        let outer = self.scope.bulk;
        self.scope.bulk.depth = self.scope.level;
        let value = match ty {
            Some(ty) if ty == "f64" => Value::Number(self.real(value)),
            Some(_) => Value::Number(self.integer(value, ROUND_IT)),
            None => self.value(value, Want::Operand),
        };
        let bulk = Bulk {
            size: self.scope.bulk.size - outer.size,
            depth: self.scope.bulk.depth - self.scope.level,
        };
        self.declare(name, Meaning::Let(value, bulk, self.scope.depth));
    }

    fn cost(&mut self, word: &Ident, cost: &Expr, head: &mut Head<'a>) {
        if cost.is_negative_literal() {
            let help =
                "to favour this operator, give it a cost of 0 and raise the costs of the others";
            self.report.help(cost.at, "a cost cannot be negative", help);
        }
        let cost = self.like_costs(cost, "costs");
        if head.cost.replace(cost).is_some() {
            self.report.help(
                word,
                "this operator already has a cost",
                "add the two in one `cost` clause",
            );
        }
    }

    /// The state that an effect writes, unless it is derived or has a mistake.
    pub fn target(&mut self, expr: &Expr, want: Want) -> Option<(Atom, String)> {
        let Some((name, args)) = expr.as_atom() else {
            match expr.kind {
                Kind::Not(_) => self.report.help(
                    expr.at,
                    "an effect has no `!`",
                    "`del:` makes a fact false, and `add:` makes it true",
                ),
                _ => self.report.help(
                    expr.at,
                    "expected the name of a state",
                    "separate the entries of a clause with commas",
                ),
            }
            return None;
        };
        let text = names::plain(name);
        if !self.symbol_ids.contains_key(&text)
            && self.scope.locals.iter().any(|local| local.text == text)
        {
            self.report.help(
                name,
                format!("`{text}` is a variable, which nothing can change"),
                "an effect changes what is declared under `state`",
            );
            return None;
        }
        let atom = self.atom(expr.at, name, args, want)?;
        if self.domain.symbols[atom.symbol].kind == SymbolKind::Derived {
            let help = "change the state that it is derived from";
            self.report.help(
                name,
                format!("`{text}` is a derived fact, which nothing can write"),
                help,
            );
            return None;
        }
        Some((atom, text))
    }

    fn changed_fact(&mut self, expr: &Expr) -> Option<Atom> {
        let (atom, text) = self.target(expr, Want::Condition)?;
        let is = match self.domain.symbols[atom.symbol].kind {
            SymbolKind::Number | SymbolKind::Real => "a number".to_owned(),
            SymbolKind::Object(ty) => self.describe_object(ty),
            _ => return Some(atom),
        };
        self.report.help(
            expr.at,
            format!("expected a fact, but `{text}` is {is}"),
            "change it under `set:`, with `=`",
        );
        None
    }

    fn write(&mut self, target: &Expr, assignment: Assignment, value: &Expr) -> Option<Effect> {
        let Some((atom, text)) = self.target(target, Want::Operand) else {
            self.value(value, Want::Operand);
            return None;
        };
        let (kind, mut reads) = (self.domain.symbols[atom.symbol].kind, self.reads());
        let atom = self.flat_atom(atom, &mut reads);
        match kind {
            SymbolKind::Number | SymbolKind::Real => {
                let update = match assignment.sign {
                    "+=" => Update::Increase,
                    "-=" => Update::Decrease,
                    _ => Update::Set,
                };
                let (update, mut amount) = match kind {
                    SymbolKind::Real => (update.on_reals(), self.real(value)),
                    _ => (
                        update,
                        self.integer(value, &format!("{ROUND_IT}, or declare `{text}: f64`")),
                    ),
                };
                lower::deepening(self.scope.depth, reads.depth()).number(&mut amount);
                return Some(reads.effect(Effect::Update(atom, update, amount)));
            }
            SymbolKind::Object(ty) if assignment.sign == "=" => {
                let value = self.object(value, ty)?;
                let value = self.flat_term(value, &mut reads);
                return Some(reads.effect(Effect::Assign(atom, value)));
            }
            SymbolKind::Object(ty) => {
                let message = format!(
                    "`{}` needs a number, but `{text}` is {}",
                    assignment.sign,
                    self.describe_object(ty)
                );
                self.report
                    .help(assignment.at, message, "give it a new value with `=`");
            }
            SymbolKind::Fact => {
                let message =
                    format!("`set` changes a number or an object, but `{text}` is a fact");
                self.report.help(
                    target.at,
                    message,
                    "`add:` makes a fact true, and `del:` makes it false",
                );
            }
            SymbolKind::Derived | SymbolKind::Unknown => {}
        }
        None
    }
}

fn changes_state(effect: &Effect) -> bool {
    match effect {
        Effect::If(_, then, otherwise) => then.iter().chain(otherwise).any(changes_state),
        Effect::For(_, body) => body.iter().any(changes_state),
        _ => true,
    }
}
