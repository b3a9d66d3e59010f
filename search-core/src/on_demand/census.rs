//! What can be told of a problem without grounding it: its size, and that it lacks no value.

use super::outline::{Group, Outline};
use super::sources::{FEW, Scope, Source};
use super::table::{Start, Table};
use crate::model::{
    Atom, Condition, Domain, Effect, Extent, Instance, Number, Operator, Slot, SymbolId,
    SymbolKind, Term, Update, Variable,
};

/// A block is taken to list this many candidates.
const USUAL_CANDIDATES: u64 = 12;

/// What the formulas of a domain read and range over.
#[derive(Default)]
pub(super) struct Survey {
    /// The reads of numbers and objects.
    reads: Vec<Read>,
    /// The variables around the body of each quantifier, with the operator that it is in.
    nests: Vec<(Option<usize>, Vec<Extent>)>,
}

#[derive(PartialEq)]
struct Read {
    symbol: SymbolId,
    /// A fact that must hold for the read to happen, and which of its arguments each of the read's is.
    guard: Option<(SymbolId, Vec<usize>)>,
}

struct Walker<'a> {
    survey: &'a mut Survey,
    operator: Option<usize>,
    /// The facts of the operator's precondition that no step writes.
    guards: Vec<&'a Atom>,
    nest: Vec<Extent>,
    depth: Slot,
}

impl Survey {
    pub fn of(domain: &Domain) -> Self {
        let (mut survey, written) = (Self::default(), domain.written_symbols());
        for (at, operator) in domain.operators.iter().enumerate() {
            let mut parts = Vec::new();
            operator.pre.conjuncts(true, &mut parts);
            let guards = parts.into_iter().filter_map(|part| match part {
                (Condition::Fact(atom), true) if !written[atom.symbol as usize] => {
                    (domain.symbol(atom.symbol).kind == SymbolKind::Fact).then_some(atom)
                }
                _ => None,
            });
            let mut walker = Walker {
                operator: Some(at),
                guards: guards.collect(),
                depth: operator.params.len() as Slot,
                ..Walker::new(&mut survey)
            };
            walker.condition(&operator.pre);
            walker.number(&operator.cost);
            walker.effects(&operator.effects);
        }
        let rules = domain.rules.iter().map(|rule| (&rule.params, &rule.body));
        for (params, body) in
            rules.chain(domain.constraints.iter().map(|it| (&it.params, &it.body)))
        {
            Walker::new(&mut survey).within(params, body, |walker| walker.condition(body));
        }
        survey
    }
}

impl<'a> Walker<'a> {
    fn new(survey: &'a mut Survey) -> Self {
        Self {
            survey,
            operator: None,
            guards: Vec::new(),
            nest: Vec::new(),
            depth: 0,
        }
    }

    fn within(&mut self, variables: &[Variable], filter: &Condition, walk: impl FnOnce(&mut Self)) {
        let (outer, mut parts) = (self.nest.len(), Vec::new());
        filter.conjuncts(true, &mut parts);
        filter.conjuncts(false, &mut parts);
        for variable in variables {
            let own = self.depth;
            let narrowed = parts.iter().find_map(|&part| match part {
                (Condition::Is(_, value), true) if *value == Term::Variable(own) => Some(1),
                (Condition::Rust(call), true) if call.listing()?.0 == own => Some(USUAL_CANDIDATES),
                _ => None,
            });
            let few = |count| Extent::Integers {
                first: 0,
                count: count as u32,
            };
            self.nest.push(narrowed.map_or(variable.extent, few));
            self.depth += 1;
        }
        let nest = (self.operator, self.nest.clone());
        if !self.survey.nests.contains(&nest) {
            self.survey.nests.push(nest);
        }
        walk(self);
        self.depth -= variables.len() as Slot;
        self.nest.truncate(outer);
    }

    fn read(&mut self, atom: &Atom) {
        let guard = self.guards.iter().find_map(|guard| {
            let position = |arg| guard.args.iter().position(|other| other == arg);
            let positions: Option<Vec<_>> = atom.args.iter().map(position).collect();
            Some((guard.symbol, positions.filter(|it| !it.is_empty())?))
        });
        let read = Read {
            symbol: atom.symbol,
            guard,
        };
        if !self.survey.reads.contains(&read) {
            self.survey.reads.push(read);
        }
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Fact(_) | Condition::Same(..) | Condition::Rust(_) => {}
            Condition::Is(atom, _) => self.read(atom),
            Condition::Compare(_, left, right) => {
                self.number(left);
                self.number(right);
            }
            Condition::Not(inner) => self.condition(inner),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| self.condition(part));
            }
            Condition::All(variables, body) | Condition::Any(variables, body) => {
                self.within(variables, body, |walker| walker.condition(body));
            }
        }
    }

    fn number(&mut self, number: &Number) {
        match number {
            Number::Constant(_) | Number::Real(_) | Number::Variable { .. } | Number::Rust(_) => {}
            Number::State(atom) => self.read(atom),
            Number::Binary(_, left, right) => {
                self.number(left);
                self.number(right);
            }
            Number::Abs(inner) | Number::Unary(_, inner) => self.number(inner),
            Number::Sum(variables, filter, term) => self.within(variables, filter, |walker| {
                walker.condition(filter);
                walker.number(term);
            }),
        }
    }

    fn effects(&mut self, effects: &[Effect]) {
        for effect in effects {
            match effect {
                Effect::Add(_) | Effect::Delete(_) | Effect::Assign(..) => {}
                Effect::Update(atom, update, amount) => {
                    if *update != Update::Set {
                        self.read(atom);
                    }
                    self.number(amount);
                }
                Effect::If(condition, then, otherwise) => {
                    self.condition(condition);
                    self.effects(then);
                    self.effects(otherwise);
                }
                Effect::For(variables, body) => {
                    self.within(variables, filter_of(body), |walker| walker.effects(body));
                }
            }
        }
    }
}

/// What a binding must satisfy for the body of a `for` to do anything.
pub(super) fn filter_of(body: &[Effect]) -> &Condition {
    static ALWAYS: Condition = Condition::TRUE;
    match body {
        [Effect::If(filter, _, otherwise)] if otherwise.is_empty() => filter,
        _ => &ALWAYS,
    }
}

/// About how large a problem would be if it were ground.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Census {
    pub steps: u64,
    /// The steps, and the bindings of all quantifiers.
    pub bindings: u64,
    /// Where the one actor can be, or 0 if there is not just one.
    pub places: u64,
    /// The steps that only move it.
    pub moves: u64,
}

impl Census {
    pub fn new(instance: &Instance, outline: &Outline, table: &Table) -> Self {
        let mover = outline
            .mover
            .filter(|&it| Start::new(table, &[]).place(instance, it).is_some());
        let mut census = Self {
            places: mover.map_or(0, |it| instance.members[it.places as usize].len() as u64),
            ..Self::default()
        };
        let size = |extent| instance.bindings(extent).len() as u64;
        let steps_of = |at: usize| {
            let (Operator { params, .. }, schema) =
                (&instance.domain.operators[at], &outline.schemas[at]);
            let factor = |(slot, param): (Slot, &Variable)| {
                let (all, depth) = (size(param.extent), params.len() as Slot);
                if all <= FEW as u64 {
                    return all;
                }
                let (symbols, here) = (&*outline.symbols, None);
                let scope = Scope {
                    symbols,
                    mover,
                    slot,
                    here,
                    depth,
                };
                let parts = schema
                    .listings
                    .iter()
                    .chain(&schema.tests)
                    .map(|(it, truth)| (it, *truth));
                // Each place has its own steps, so being there narrows nothing.
                let parts =
                    parts.filter(|(part, _)| mover.is_none_or(|it| it.place_in(part).is_none()));
                match scope.source(parts) {
                    Some(Source::Listed(_)) => USUAL_CANDIDATES,
                    Some(Source::Facts(symbol, _, None)) => all.min(table.count(symbol) as u64),
                    Some(Source::Facts(symbol, _, Some((known, _)))) => {
                        let ty = instance.domain.symbol(symbol).params[known];
                        (table.count(symbol) as u64).div_ceil(size(Extent::Objects(ty)).max(1))
                    }
                    _ => all,
                }
            };
            let cases = match (schema.group, schema.here) {
                (Group::Local | Group::Road, None) => census.places.max(1),
                _ => 1,
            };
            (0..)
                .zip(params)
                .map(factor)
                .fold(cases, u64::saturating_mul)
        };
        let (mut steps, mut moves, mut quantified) = (0_u64, 0_u64, 0_u64);
        for (at, schema) in outline.schemas.iter().enumerate() {
            let own = steps_of(at);
            steps = steps.saturating_add(own);
            moves = moves.saturating_add(if schema.only_moves { own } else { 0 });
        }
        for (operator, nest) in &outline.survey.nests {
            let own = nest.iter().map(|&extent| size(extent));
            let own = own.fold(operator.map_or(1, steps_of), u64::saturating_mul);
            quantified = quantified.saturating_add(own);
        }
        (census.steps, census.bindings) = (steps, steps.saturating_add(quantified));
        census.moves = if mover.is_some() { moves } else { 0 };
        census
    }
}

fn is_total(symbol: SymbolId, instance: &Instance, table: &Table) -> bool {
    let params = instance.domain.symbol(symbol).params.iter();
    let sizes = params.map(|&ty| instance.members[ty as usize].len());
    table.count(symbol) == sizes.fold(1, usize::saturating_mul)
}

/// Whether it is plain that all that a goal reads, other than through rules, has been given a value.
pub(crate) fn gives_all_for(
    goal: &Condition,
    instance: &Instance,
    outline: &Outline,
    table: &Table,
) -> bool {
    let mut is_given = true;
    goal.for_each_read(&mut |symbol, _| {
        let usage = outline.symbols[symbol as usize];
        is_given &= usage.is_fact || usage.is_derived || is_total(symbol, instance, table);
    });
    is_given
}

/// Likewise for the domain and the problem's own goal.
pub(crate) fn lacks_no_value(instance: &Instance, outline: &Outline, table: &Table) -> bool {
    let is_given = |Read { symbol, guard }: &Read| {
        is_total(*symbol, instance, table)
            || guard.as_ref().is_some_and(|(guard, positions)| {
                let mut facts = instance
                    .init
                    .iter()
                    .filter(|(atom, _)| atom.symbol == *guard);
                facts.all(|(fact, _)| {
                    let args = positions.iter().map(|&at| fact.args[at]);
                    table.word(table.code(*symbol, args)).is_some()
                })
            })
    };
    gives_all_for(&instance.goal, instance, outline, table)
        && outline.survey.reads.iter().all(is_given)
}
