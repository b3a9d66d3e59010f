//! Restates a timed problem as a classical one, so that the grounder and the heuristics serve it.
//!
//! Most steps become one operator, as if nothing overlapped them (Coles and others, 2009, call
//! such steps compression-safe). An *envelope*, which provides something only while it runs,
//! becomes an operator for its start and one for its end.

mod compose;
mod loosen;
mod polarity;
mod windows;

use std::sync::Arc;

pub(super) use loosen::loosened;
pub(super) use windows::{Span, WindowLiteral};

use crate::model::{
    Arithmetic, Atom, Condition, Constraint, Costs, Domain, Effect, Event, Extent, GroundAtom,
    Instance, Number, Operator, Real, Snap, Symbol, SymbolKind, Term, Timing, Unary, Update, Value,
    Variable,
};
use compose::Composer;
use polarity::Wants;

/// Which steps are cut into a start and an end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cut {
    Envelopes,
    /// All that do something at their start, and more later.
    Generously,
    /// All, with ends that need nothing. That is no model of the problem, but it reaches all that
    /// a schedule can, and it keeps every event as it is.
    Relaxed,
}

/// What an operator of the classical problem stands for, by the position of the operator or event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Whole(u32),
    Start(u32),
    End(u32),
    Event(u32),
    /// It never applies.
    Idle,
}

#[derive(Default)]
pub(super) struct Compiled {
    pub roles: Vec<Role>,
    /// For each timed operator, the classical one that starts it.
    pub starts: Vec<u32>,
    /// The clauses of each, without the literals that are windows.
    pub timings: Vec<Timing>,
    pub windows: Vec<Vec<WindowLiteral>>,
    /// The events, without their writes to windows.
    pub events: Vec<Event>,
    /// A fact that is false for ever, though the grounder is not to know.
    pub seed: Option<(GroundAtom, Value)>,
    pub has_cuts: bool,
    /// Each wish as plain facts, which a heuristic can aim for.
    pub wish_targets: Vec<Condition>,
}

/// Whether the steps of every schedule can also be taken one at a time, in some order.
pub(crate) fn is_serializable(problem: &Instance) -> bool {
    let wants = Wants::of(problem);
    let mut timings = problem.domain.operators.iter().flat_map(|op| &op.timing);
    timings.all(|timing| !timing.has_exact_moments() && !wants.is_envelope(timing))
}

/// Whether there is no time for a step's `during` to hold in.
fn is_instant(domain: &Domain, timing: &Timing) -> bool {
    timing.duration.literal() == Some(0) && !domain.follows_pddl()
}

/// For each symbol, whether an event changes it, directly or through what it is derived from.
fn changed_by_events(problem: &Instance) -> Vec<bool> {
    let mut is_changed = vec![false; problem.domain.symbols.len()];
    for (atom, _) in problem.events.iter().flat_map(|event| &event.writes) {
        is_changed[atom.symbol as usize] = true;
    }
    problem.domain.readers().spread(is_changed)
}

/// Whether it may matter that the last step ends after some event.
pub(super) fn goal_reads_events(problem: &Instance) -> bool {
    let (is_changed, wishes) = (
        changed_by_events(problem),
        problem.wishes.iter().map(|wish| &wish.condition),
    );
    !wishes
        .chain([&problem.goal])
        .all(|wanted| wanted.avoids(&is_changed))
}

pub(super) fn compile(problem: &Instance, cut: Cut) -> (Instance, Compiled) {
    let domain = &*problem.domain;
    let mut timings: Vec<_> =
        (domain.operators.iter().map(|op| op.timing().into_owned())).collect();
    let mut compiler = Compiler {
        problem,
        instance: problem.clone(),
        domain: domain.clone(),
        roles: vec![Role::Idle; domain.operators.len()],
        impossible: Condition::TRUE,
    };
    // The originals stay, since they say which symbols can change.
    for original in &mut compiler.domain.operators {
        original.pre = Condition::Or(Vec::new());
    }
    compiler.domain.costs = Costs::Whole;
    compiler.domain.unpriced_metric = None;
    let impossible = compiler.declare("impossible", &[]);
    let seed = GroundAtom {
        symbol: impossible.symbol,
        args: Default::default(),
    };
    compiler.impossible = Condition::Fact(impossible.clone());
    compiler.domain.operators.push(Operator::new(
        "impossible",
        Vec::new(),
        Condition::Or(Vec::new()),
        vec![Effect::Delete(impossible)],
        Number::Constant(0),
    ));
    compiler.roles.push(Role::Idle);

    let mut is_window = windows::symbols(problem, &timings);
    is_window
        .iter_mut()
        .for_each(|it| *it &= cut != Cut::Relaxed);
    let events = windows::set_apart(&mut compiler.instance, &is_window);
    let (wants, mut starts, mut all_windows) = (Wants::of(problem), Vec::new(), Vec::new());
    let changing = domain
        .changing_symbols()
        .into_iter()
        .zip(changed_by_events(problem));
    let changing: Vec<_> = changing
        .map(|(by_steps, by_events)| by_steps || by_events)
        .collect();
    for ((operator, timing), at) in domain.operators.iter().zip(&mut timings).zip(0..) {
        let windows = windows::take_from(timing, &is_window);
        let lasts = !is_instant(domain, timing);
        let opens = (windows.iter()).filter(|it| it.truth && (lasts || it.span != Span::During));
        let opens = opens.map(|it| Condition::Fact(it.atom.clone())).collect();
        starts.push(compiler.domain.operators.len() as u32);
        match cut {
            Cut::Relaxed => compiler.add_relaxed(operator, timing, at, &changing),
            _ => {
                let is_cut = wants.is_envelope(timing)
                    || cut == Cut::Generously
                        && timing.has_exact_moments()
                        && !(timing.at_start.effects.is_empty() && timing.uses.is_empty());
                compiler.add(operator, timing, at, (opens, is_cut));
            }
        }
        all_windows.push(windows);
    }
    compiler.add_events(&events, cut);
    let wish_targets = problem
        .wishes
        .iter()
        .map(|wish| compiler.as_facts(&wish.condition))
        .collect();
    let Compiler {
        mut instance,
        domain,
        roles,
        ..
    } = compiler;
    instance.domain = Arc::new(domain);
    let compiled = Compiled {
        has_cuts: roles.iter().any(|role| matches!(role, Role::Start(_))),
        roles,
        starts,
        timings,
        windows: all_windows,
        wish_targets,
        events,
        seed: Some((seed, Value::Truth(false))),
    };
    (instance, compiled)
}

impl Compiled {
    /// A domain as it is, with steps that all last 1.
    pub fn as_is(domain: &Domain) -> Self {
        let timing = |operator: &Operator| {
            let mut timing = Timing::lasting(Number::Constant(1));
            timing.pre = operator.pre.clone();
            timing
        };
        let all = 0..domain.operators.len() as u32;
        Self {
            roles: all.clone().map(Role::Whole).collect(),
            starts: all.collect(),
            timings: domain.operators.iter().map(timing).collect(),
            ..Self::default()
        }
    }
}

/// A classical problem that has a plan if the timed one has a schedule, or nearly so.
pub(crate) fn without_time(problem: &Instance) -> Instance {
    let (mut instance, _) = compile(problem, Cut::Envelopes);
    Arc::make_mut(&mut instance.domain)
        .operators
        .drain(..=problem.domain.operators.len());
    instance.deadlines.clear();
    instance
}

/// The events' writes that may take something away from a schedule, by their positions.
pub(crate) fn closings(problem: &Instance) -> Vec<(usize, usize)> {
    let wants = Wants::with_goal(problem);
    let writes = problem
        .events
        .iter()
        .enumerate()
        .flat_map(|(at, event)| event.writes.iter().enumerate().map(move |it| (at, it)));
    writes
        .filter(|(_, (_, (atom, value)))| wants.may_harm(atom.symbol, *value))
        .map(|(event, (write, _))| (event, write))
        .collect()
}

struct Compiler<'a> {
    problem: &'a Instance,
    instance: Instance,
    domain: Domain,
    roles: Vec<Role>,
    impossible: Condition,
}

impl Compiler<'_> {
    /// Declares a fact about some parameters, and gives it applied to them.
    fn declare(&mut self, name: &str, params: &[Variable]) -> Atom {
        let types = params.iter().map(|param| match param.extent {
            Extent::Objects(ty) => ty,
            Extent::Integers { count, .. } => {
                self.domain.types.push(param.name.clone());
                self.instance.members.push((0..count).collect());
                self.domain.types.len() as u32 - 1
            }
        });
        let symbol = Symbol::new(name, types.collect(), SymbolKind::Fact);
        self.domain.symbols.push(symbol);
        Atom {
            symbol: self.domain.symbols.len() as u32 - 1,
            args: (0..params.len() as u32).map(Term::Variable).collect(),
        }
    }

    fn push(&mut self, role: Role, like: &Operator, Snap { pre, effects, .. }: Snap, cost: Number) {
        let operator = Operator::new(&like.name, like.params.clone(), pre, effects, cost);
        self.domain.operators.push(operator);
        self.roles.push(role);
    }

    /// What a classical planner is to keep low: the duration and the written cost, in ticks.
    fn effort(&self, operator: &Operator, timing: &Timing) -> Number {
        let domain = &*self.problem.domain;
        let per_unit = domain.ticks_per_unit() as i64;
        let scaled = |number: &Number, factor: i64| match number.is_real(domain) {
            true => {
                let per_unit = Number::Real(Real::from(per_unit));
                Number::binary(Arithmetic::RealMultiply, number.clone(), per_unit)
                    .passed_to(Unary::Round, domain)
            }
            false if factor <= 1 => number.clone(),
            false => Number::binary(
                Arithmetic::Multiply,
                number.clone(),
                Number::Constant(factor),
            ),
        };
        // A negative one is an error, which is for the scheduler to name.
        let at_least_0 = |number| Number::binary(Arithmetic::Max, number, Number::Constant(0));
        let duration = at_least_0(scaled(&timing.duration, 1));
        match operator.is_cost_written {
            true => Number::binary(
                Arithmetic::Add,
                duration,
                scaled(&operator.cost, per_unit / domain.costs.scale()),
            ),
            false => duration,
        }
    }

    fn add(
        &mut self,
        operator: &Operator,
        timing: &Timing,
        at: u32,
        (mut pre, is_cut): (Vec<Condition>, bool),
    ) {
        let composer = Composer::new(self.problem, &operator.params, self.impossible.clone());
        pre.extend([&timing.pre, &timing.uses.pre, &timing.at_start.pre].map(Condition::clone));
        let first = Snap::new(Condition::And(pre), timing.at_start.effects.clone());
        let during = if is_instant(&self.domain, timing) {
            Condition::TRUE
        } else {
            timing.during.clone()
        };
        let middle = Snap::new(during.clone(), operator.effects.clone());
        let effort = self.effort(operator, timing);
        let begun = composer.then(&first, &middle);
        let whole = begun
            .as_ref()
            .and_then(|begun| composer.then(begun, &timing.at_end));
        if let (Some(whole), false) = (whole, is_cut) {
            return self.push(Role::Whole(at), operator, whole, effort);
        }

        let running = self.declare(&format!("{} under way", operator.name), &operator.params);
        let is_running = Condition::Fact(running.clone());
        let mut start =
            begun.unwrap_or_else(|| Snap::new(first.pre, [first.effects, middle.effects].concat()));
        start.pre = Condition::And(vec![start.pre, !is_running.clone()]);
        start.effects.extend(timing.uses.effects.iter().cloned());
        start.effects.push(Effect::Add(running.clone()));
        self.push(Role::Start(at), operator, start, effort);

        let mut end = timing.at_end.clone();
        end.pre = Condition::And(vec![is_running.clone(), end.pre]);
        end.effects
            .extend(timing.uses.effects.iter().map(given_back));
        end.effects.push(Effect::Delete(running));
        self.push(Role::End(at), operator, end, Number::Constant(0));

        let params = operator.params.clone();
        if during != Condition::TRUE {
            let body = Condition::And(vec![is_running.clone(), !during]);
            self.domain
                .constraints
                .push(Constraint::new(&operator.name, params.clone(), body));
        }
        let goal = std::mem::replace(&mut self.instance.goal, Condition::TRUE);
        self.instance.goal =
            Condition::And(vec![goal, Condition::All(params, (!is_running).into())]);
    }

    fn add_relaxed(&mut self, operator: &Operator, timing: &Timing, at: u32, changing: &[bool]) {
        let mut pre = [&timing.pre, &timing.uses.pre, &timing.at_start.pre]
            .map(Condition::clone)
            .to_vec();
        let is_lasting =
            self.domain.follows_pddl() || timing.duration.literal().is_some_and(|it| it > 0);
        let mut later = Vec::new();
        timing.at_end.pre.conjuncts(true, &mut later);
        if is_lasting {
            timing.during.conjuncts(true, &mut later);
        }
        later.retain(|(part, _)| part.avoids(changing) && !part.has_arithmetic_that_can_fail());
        pre.extend(
            later
                .into_iter()
                .map(|(part, truth)| if truth { part.clone() } else { !part.clone() }),
        );
        let pre = Condition::And(pre);

        let effects = [&timing.uses.effects[..], &timing.at_start.effects].concat();
        let effort = self.effort(operator, timing);
        self.push(
            Role::Start(at),
            operator,
            Snap::new(pre.clone(), effects),
            effort,
        );
        let gifts = timing.uses.effects.iter().map(given_back);
        // Each write may be the last to its atom, so none is to hide another.
        let may = Condition::Or(vec![self.impossible.clone(), !self.impossible.clone()]);
        let is_simple = timing.uses.is_empty()
            && (operator.effects.is_empty() || timing.at_end.effects.is_empty());
        let mut effects: Vec<_> = operator
            .effects
            .iter()
            .chain(&timing.at_end.effects)
            .cloned()
            .collect();
        if !is_simple && timing.has_exact_moments() {
            effects = vec![Effect::If(may, effects, Vec::new())];
        }
        effects.extend(gifts);
        self.push(
            Role::End(at),
            operator,
            Snap::new(pre.clone(), effects),
            Number::Constant(0),
        );

        // Only the derived facts that something reads get rules, and only such values are asked for.
        if timing.has_exact_moments()
            && !(self.domain.follows_pddl() && self.domain.rules.is_empty())
        {
            let read =
                |part: &Condition| Condition::Or(vec![self.impossible.clone(), part.clone()]);
            let pre = vec![
                self.impossible.clone(),
                pre,
                read(&timing.during),
                read(&timing.at_end.pre),
            ];
            self.push(
                Role::Idle,
                operator,
                Snap::new(Condition::And(pre), Vec::new()),
                Number::Constant(0),
            );
        }
    }

    /// A conjunction of literals that holds when a wish does.
    fn as_facts(&mut self, wish: &Condition) -> Condition {
        let mut parts = Vec::new();
        wish.conjuncts(true, &mut parts);
        if parts
            .iter()
            .all(|part| matches!(part, (Condition::Fact(_), _) | (Condition::Is(..), true)))
        {
            return wish.clone();
        }
        let granted = self.declare("a wish", &[]);
        self.domain.symbols[granted.symbol as usize].kind = SymbolKind::Derived;
        self.domain.rules.push(crate::model::Rule::new(
            granted.symbol,
            Vec::new(),
            wish.clone(),
        ));
        // Only what something reads gets its rule.
        self.instance.wishes.push(crate::model::Wish::new(
            Condition::Fact(granted.clone()),
            Value::Number(0),
        ));
        Condition::Fact(granted)
    }

    /// Each event becomes a step that can be taken once, after the one before it.
    fn add_events(&mut self, events: &[Event], cut: Cut) {
        let like = Operator::new(
            "an event",
            Vec::new(),
            Condition::TRUE,
            Vec::new(),
            Number::Constant(0),
        );
        let mut previous = None;
        for (event, at) in events.iter().zip(0..) {
            let effects = event
                .writes
                .iter()
                .map(|(atom, value)| Effect::giving(atom, *value));
            let mut snap = Snap::new(Condition::TRUE, effects.collect());
            if cut != Cut::Relaxed {
                let past = self.declare("past", &[]);
                let is_past = Condition::Fact(past.clone());
                let pre = previous
                    .replace(is_past.clone())
                    .into_iter()
                    .chain([!is_past]);
                snap.pre = Condition::And(pre.collect());
                snap.effects.push(Effect::Add(past));
            }
            self.push(Role::Event(at), &like, snap, Number::Constant(0));
        }
    }
}

/// The opposite of an effect of `uses`.
fn given_back(effect: &Effect) -> Effect {
    let all = |effects: &[Effect]| effects.iter().map(given_back).collect();
    match effect.clone() {
        Effect::Delete(atom) => Effect::Add(atom),
        Effect::Update(atom, Update::Decrease, amount) => {
            Effect::Update(atom, Update::Increase, amount)
        }
        Effect::Update(atom, Update::RealDecrease, amount) => {
            Effect::Update(atom, Update::RealIncrease, amount)
        }
        Effect::If(condition, then, otherwise) => {
            Effect::If(condition, all(&then), all(&otherwise))
        }
        Effect::For(variables, body) => Effect::For(variables, all(&body)),
        other => other,
    }
}

/// Visits each effect that is a write, with its atom.
fn for_each_write<'e>(effects: &'e [Effect], visit: &mut dyn FnMut(&'e Atom, &'e Effect)) {
    for effect in effects {
        match effect {
            Effect::Add(atom)
            | Effect::Delete(atom)
            | Effect::Assign(atom, _)
            | Effect::Update(atom, ..) => {
                visit(atom, effect);
            }
            Effect::If(_, then, otherwise) => [then, otherwise]
                .iter()
                .for_each(|it| for_each_write(it, visit)),
            Effect::For(_, body) => for_each_write(body, visit),
        }
    }
}
