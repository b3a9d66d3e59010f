//! Keeps what is timed as instantaneous operators while a task is read, and joins them at the end.
//!
//! So pricing and scaling need to know little of time. A durative action's start has its place
//! among the operators. After those come each one's invariant and end, and then each event.

use super::cost::Setting;
use super::init::Start;
use super::metric::Weights;
use super::symbols::types_of;
use crate::pddl::score::ground;
use crate::{
    Args, Arithmetic, Atom, Condition, Domain, Effect, Event, GroundAtom, Number, ObjectId,
    Operator, Slot, Snap, Symbol, SymbolId, SymbolKind, Term, Ticks, Unary, Update, Value,
};

/// A hidden number with more atoms than this gets no values at the start. It works without them,
/// but the analyses know less of it.
const MOST_ZEROS: usize = 100_000;

/// A durative action's invariant and end.
pub(super) type Rest = [Operator; 2];

/// A duration as a plan prints it. While a task is being read, `Round` rounds to ticks.
pub(super) fn rounded(duration: Number) -> Number {
    Number::Unary(Unary::Round, duration.into())
}

/// Where the timed parts are among a domain's operators.
#[derive(Default)]
pub(super) struct Snaps {
    actions: usize,
    /// The position of each durative action's start.
    starts: Vec<usize>,
    times: Vec<Ticks>,
}

impl Snaps {
    pub(super) fn lay_out(operators: &mut Vec<Operator>, rests: Vec<Rest>) -> Self {
        let actions = operators.len();
        let starts = Vec::from_iter((0..actions).filter(|&at| operators[at].timing.is_some()));
        operators.extend(rests.into_iter().flatten());
        let times = Vec::new();
        Self {
            actions,
            starts,
            times,
        }
    }

    /// The times must rise.
    pub(super) fn add_event(&mut self, domain: &mut Domain, time: Ticks, effects: Vec<Effect>) {
        let (name, free) = (":init", Number::Constant(0));
        let event = Operator::new(name, Vec::new(), Condition::TRUE, effects, free);
        domain.operators.push(event);
        self.times.push(time);
    }

    pub(super) fn is_timed(&self) -> bool {
        !self.starts.is_empty() || !self.times.is_empty()
    }

    /// The positions of each durative action's start, invariant and end.
    fn triples(&self) -> impl Iterator<Item = [usize; 3]> {
        let rests = (self.actions..).step_by(2);
        (self.starts.iter().zip(rests)).map(|(&start, rest)| [start, rest, rest + 1])
    }

    /// Why a price for the makespan and costs that are read at the start cannot stand for a metric.
    pub(super) fn obstacle(&self, weights: &Weights, domain: &Domain) -> Option<String> {
        if self.is_timed() && weights.per_step.numerator < 0 {
            return Some("waiting improves it".to_owned());
        }
        let (changing, none_idle) = (domain.changing_symbols(), vec![false; domain.symbols.len()]);
        self.triples().find_map(|[_, _, end]| {
            let end = &domain.operators[end];
            let mut price = weights.price(&end.effects, &none_idle)?;
            Replacement::new(Number::Constant(0)).number(&mut price);
            let name = &end.name;
            reads_any(&price, &changing)
                .then(|| format!("what `{name}` adds to it is known only at its end"))
        })
    }

    /// Sets the operators' costs, and in a timed task the price of the makespan.
    pub(super) fn charge(&self, mut weights: Weights, domain: &mut Domain, setting: Setting<'_>) {
        if !self.is_timed() {
            return weights.charge(domain, setting);
        }
        let of_time = std::mem::replace(&mut weights.per_step, super::ratio::Ratio::ZERO);
        domain.makespan_weight = Some(of_time.to_real()).filter(|weight| weight.get() != 1.0);
        weights.charge(domain, setting);
        for [start, _, end] in self.triples() {
            let costs = [start, end].map(|at| take(&mut domain.operators[at].cost));
            let costs = costs.into_iter().filter(|cost| cost.literal() != Some(0));
            let cost = Number::balanced(Arithmetic::Add, costs.collect());
            domain.operators[start].cost = cost.unwrap_or(Number::Constant(0));
        }
        for operator in &mut domain.operators {
            operator.is_cost_written = operator.cost.literal() != Some(0);
        }
    }

    /// Keeps in a hidden number each duration that is used after what it reads may have changed.
    pub(super) fn remember_durations(
        &self,
        domain: &mut Domain,
        members: &[Vec<ObjectId>],
        init: &mut Start,
    ) {
        let changing = domain.changing_symbols();
        for [start, invariant, end] in self.triples() {
            let action = &domain.operators[start];
            let duration = action.timing().duration.clone();
            if !reads_any(&duration, &changing) {
                continue;
            }
            let name = format!("duration of {}", action.name);
            let symbol = Symbol::new(name, types_of(&action.params), SymbolKind::Number);
            let slots = 0..action.params.len() as Slot;
            let memory = Atom {
                symbol: domain.symbols.len() as SymbolId,
                args: slots.map(Term::Variable).collect(),
            };
            let mut replacement = Replacement::new(Number::State(memory.clone()));
            for later in [invariant, end] {
                replacement.condition(&mut domain.operators[later].pre);
                replacement.effects(&mut domain.operators[later].effects);
            }
            if !replacement.is_used {
                continue;
            }
            for args in tuples(&symbol, members) {
                let symbol = memory.symbol;
                init.push_zero(GroundAtom { symbol, args });
            }
            domain.symbols.push(symbol);
            for (at, value) in [(start, duration), (end, Number::Constant(0))] {
                let keeping = Effect::Update(memory.clone(), Update::Set, value);
                domain.operators[at].effects.push(keeping);
            }
        }
    }

    /// Makes each durative action one operator, and takes out the events.
    pub(super) fn join(self, domain: &mut Domain) -> Vec<Event> {
        let mut rest = domain.operators.split_off(self.actions).into_iter();
        let snap = |operator: &mut Operator| {
            let pre = std::mem::replace(&mut operator.pre, Condition::TRUE);
            Snap::new(pre, std::mem::take(&mut operator.effects))
        };
        for start in self.starts {
            let action = &mut domain.operators[start];
            let mut next = || snap(&mut rest.next().expect("each start has its rest"));
            let mut timing = *action.timing.take().expect("a start has the duration");
            (timing.at_start, timing.during, timing.at_end) = (snap(action), next().pre, next());
            *action = action.clone().timed(timing);
        }
        let events = self.times.into_iter().zip(rest);
        let event = |(time, event): (_, Operator)| {
            Event::new(time, event.effects.iter().map(written).collect())
        };
        events.map(event).collect()
    }
}

fn take(cost: &mut Number) -> Number {
    std::mem::replace(cost, Number::Constant(0))
}

fn reads_any(number: &Number, symbols: &[bool]) -> bool {
    let mut reads = false;
    number.for_each_read(&mut |symbol, _| reads |= symbols[symbol as usize]);
    reads
}

/// Every list of arguments of a symbol, or none if there are too many.
fn tuples(symbol: &Symbol, members: &[Vec<ObjectId>]) -> Vec<Args> {
    let mut tuples = vec![Args::new()];
    for objects in symbol.params.iter().map(|&ty| &members[ty as usize]) {
        if tuples.len().saturating_mul(objects.len()) > MOST_ZEROS {
            return Vec::new();
        }
        let longer = |args: &Args, &object| args.iter().copied().chain([object]).collect();
        let each = (tuples.iter()).flat_map(|args| objects.iter().map(|o| longer(args, o)));
        tuples = each.collect();
    }
    tuples
}

fn written(effect: &Effect) -> (GroundAtom, Value) {
    match effect {
        Effect::Add(atom) => (ground(atom), Value::Truth(true)),
        Effect::Delete(atom) => (ground(atom), Value::Truth(false)),
        Effect::Update(atom, _, Number::Constant(units)) => (ground(atom), Value::Number(*units)),
        Effect::Update(atom, _, Number::Real(value)) => (ground(atom), Value::Real(*value)),
        _ => unreachable!("an event writes only literals"),
    }
}

/// Puts a number in the place of each `?duration`.
struct Replacement {
    by: Number,
    is_used: bool,
}

impl Replacement {
    fn new(by: Number) -> Self {
        Self { by, is_used: false }
    }

    fn number(&mut self, number: &mut Number) {
        match number {
            Number::Unary(Unary::Round, _) => (*number, self.is_used) = (self.by.clone(), true),
            Number::Binary(_, left, right) => {
                [left, right].into_iter().for_each(|n| self.number(n))
            }
            Number::Sum(_, filter, term) => {
                self.condition(filter);
                self.number(term);
            }
            _ => {}
        }
    }

    fn condition(&mut self, condition: &mut Condition) {
        match condition {
            Condition::Compare(_, left, right) => {
                [left, right].into_iter().for_each(|n| self.number(n));
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter_mut().for_each(|part| self.condition(part));
            }
            Condition::Not(body) | Condition::All(_, body) | Condition::Any(_, body) => {
                self.condition(body);
            }
            _ => {}
        }
    }

    fn effects(&mut self, effects: &mut [Effect]) {
        for effect in effects {
            match effect {
                Effect::Update(_, _, amount) => self.number(amount),
                Effect::If(condition, body, _) => {
                    self.condition(condition);
                    self.effects(body);
                }
                Effect::For(_, body) => self.effects(body),
                _ => {}
            }
        }
    }
}
