//! Restates a timed problem of the macros in what PDDL has: exact moments and timed literals.
//!
//! Plain effects move to the end. That is as good as any instant inside the step, since a fact
//! marks each step that is running, and no step starts beside one that it could disturb. A `never`
//! or a deadline is checked before each write that bears on it, and in the goal.

use super::super::{Written, unsupported};
use super::Literal;
use super::access::{Access, Accesses, Kind, Meeting, clashes, joint_writes};
use crate::substitution::Substitution;
use crate::{
    Args, Atom, Condition, Domain, Effect, Extent, GroundAtom, Instance, Operator, Slot, Snap,
    Symbol, SymbolId, SymbolKind, Term, Ticks, Timing, Update, Value,
};

/// How long after an event the steps that it would disturb may start: PDDL's usual separation.
const PAUSE: f64 = 0.001;

/// A condition that must hold in every state.
struct Watch {
    condition: Condition,
    reads: Vec<Access>,
    /// Whether two writes can break it between them, though it holds before and after both.
    is_joint: bool,
}

/// What an operator touches.
struct Footprint {
    /// At the unknown instant, which an instantaneous step does not have.
    plain: Vec<Access>,
    all: Vec<Access>,
    /// The fact that says it is running, with the parameters that are objects.
    running: Option<Atom>,
}

pub(super) struct Cautious<'a> {
    old: &'a Instance,
    new: Instance,
    literals: &'a mut Vec<Literal>,
    domain: Domain,
    event_writes: Vec<Access>,
    do_events_bear_on_goal: bool,
    watches: Vec<Watch>,
    /// What conditions read that [are joint](Watch::is_joint), `during` included.
    jointly_read: Vec<Access>,
    /// Read and written by each write of those, which keeps such writes apart in time.
    turn: Option<Atom>,
    /// False for a moment at each event.
    calm: Option<Atom>,
}

impl<'a> Cautious<'a> {
    pub(super) fn restate(old: &'a Instance, literals: &'a mut Vec<Literal>) -> Written<Instance> {
        let writes = old.events.iter().flat_map(|event| &event.writes);
        let event_writes = Vec::from_iter(writes.map(|(atom, _)| write_of(atom)));
        let wishes = old.wishes.iter().map(|wish| wish.condition.clone());
        let at_the_end = Condition::And(wishes.chain([old.goal.clone()]).collect());
        let goal = Accesses::new(&old.domain, 0).condition(&at_the_end).take();
        let mut this = Self {
            old,
            new: old.clone(),
            literals,
            domain: Domain::clone(&old.domain),
            do_events_bear_on_goal: !clashes(&goal, &event_writes).is_empty(),
            event_writes,
            watches: Vec::new(),
            jointly_read: Vec::new(),
            turn: None,
            calm: None,
        };
        this.watch_constraints()?;
        this.watch_deadlines()?;
        let operators = &old.domain.operators;
        let footprints = Vec::from_iter(operators.iter().map(|op| this.footprint(op)));
        for (at, operator) in operators.iter().enumerate() {
            let locks = this.locks(operator, &footprints[at], &footprints);
            this.domain.operators[at] = this.operator(operator, &footprints[at], locks)?;
        }
        this.domain.constraints.clear();
        this.new.domain = this.domain.into();
        Ok(this.new)
    }

    fn accesses(&self, params: usize) -> Accesses<'a> {
        Accesses::new(&self.old.domain, params)
    }

    fn declare(&mut self, name: &str, params: Vec<u32>) -> SymbolId {
        (self.domain.symbols).push(Symbol::new(name, params, SymbolKind::Fact));
        self.domain.symbols.len() as SymbolId - 1
    }

    /// A new fact with no arguments, which holds at the start and then as the `changes` say.
    fn flag(&mut self, name: &str, changes: impl IntoIterator<Item = (f64, bool)>) -> Atom {
        let (symbol, args) = (self.declare(name, Vec::new()), Args::new());
        let flag = GroundAtom { symbol, args };
        self.new.init.push((flag.clone(), Value::Truth(true)));
        let literal = |(time, truth)| (time, flag.clone(), Value::Truth(truth));
        self.literals.extend(changes.into_iter().map(literal));
        Atom::from(&flag)
    }

    fn event_times(&self) -> Vec<f64> {
        let times = self.old.events.iter().map(|event| event.time);
        times.map(|time| self.old.domain.units(time)).collect()
    }

    fn watch(&mut self, condition: Condition, reads: Vec<Access>, is_joint: bool) {
        if is_joint {
            self.jointly_read.extend_from_slice(&reads);
        }
        self.watches.push(Watch {
            condition,
            reads,
            is_joint,
        });
    }

    fn watch_constraints(&mut self) -> Written<()> {
        let mut goal = vec![self.old.goal.clone()];
        for constraint in &self.old.domain.constraints {
            let (params, body) = (&constraint.params, &constraint.body);
            let reads = self.accesses(params.len()).condition(body).take();
            if !clashes(&reads, &self.event_writes).is_empty() {
                let what = format!("an event that bears on `never {}`", constraint.name);
                return Err(unsupported(&what));
            }
            goal.push(!Condition::Any(params.clone(), body.clone().into()));
            self.watch(goal[goal.len() - 1].clone(), reads, true);
        }
        self.new.goal = Condition::And(goal);
        Ok(())
    }

    fn watch_deadlines(&mut self) -> Written<()> {
        let mut flags = std::collections::BTreeMap::<Ticks, Atom>::new();
        for deadline in &self.old.deadlines {
            let reads = self.accesses(0).condition(&deadline.condition).take();
            let later = self.old.events.iter().filter(|e| e.time > deadline.time);
            let writes = later.flat_map(|event| &event.writes);
            if !clashes(&reads, &Vec::from_iter(writes.map(|w| write_of(&w.0)))).is_empty() {
                return Err(unsupported("an event that bears on an earlier deadline"));
            }
            let time = self.old.domain.units(deadline.time);
            let declare = || self.flag(&format!("before-{time}"), [(time, false)]);
            let is_early =
                Condition::Fact(flags.entry(deadline.time).or_insert_with(declare).clone());
            let is_joint = self.is_joint(&deadline.condition);
            let kept = Condition::Or(vec![is_early, deadline.condition.clone()]);
            self.watch(kept, reads, is_joint);
        }
        Ok(())
    }

    /// Whether it is more than a list of stated facts and their negations.
    fn is_joint(&self, condition: &Condition) -> bool {
        let mut parts = Vec::new();
        condition.conjuncts(true, &mut parts);
        parts.iter().any(|(part, _)| match part {
            Condition::Fact(atom) => self.domain.symbol(atom.symbol).kind == SymbolKind::Derived,
            other => !matches!(other, Condition::Is(..) | Condition::Same(..)),
        })
    }

    fn footprint(&mut self, operator: &Operator) -> Footprint {
        let (timing, mut accesses) = (operator.timing(), self.accesses(operator.params.len()));
        accesses.condition(&timing.pre).effects(&operator.effects);
        let plain = accesses.number(&operator.cost).list.clone();
        for snap in [&timing.uses, &timing.at_start, &timing.at_end] {
            accesses.condition(&snap.pre).effects(&snap.effects);
        }
        accesses.effects(&released(&timing.uses.effects));
        let mut all = accesses.number(&timing.duration).take();
        let invariant = accesses.condition(&timing.during).take();
        if self.is_joint(&timing.during) {
            self.jointly_read.extend_from_slice(&invariant);
        }
        all.extend(invariant);
        if timing.duration.literal() == Some(0) {
            let (plain, running) = (Vec::new(), None);
            return Footprint {
                plain,
                all,
                running,
            };
        }
        let objects = (0..)
            .zip(&operator.params)
            .filter_map(|(slot, param)| match param.extent {
                Extent::Objects(ty) => Some((Term::Variable(slot), ty)),
                _ => None,
            });
        let (args, types) = objects.unzip();
        let symbol = self.declare(&format!("{}-runs", operator.name), types);
        let running = Some(Atom { symbol, args });
        Footprint {
            plain,
            all,
            running,
        }
    }

    /// That no step is running which this one could disturb, or be disturbed by.
    fn locks(&self, operator: &Operator, own: &Footprint, all: &[Footprint]) -> Vec<Condition> {
        let mut locks = Vec::new();
        for (rival, other) in self.old.domain.operators.iter().zip(all) {
            let Some(running) = &other.running else {
                continue;
            };
            let mut meetings = Vec::<Meeting>::new();
            if own.running == other.running {
                meetings.push(running.args.iter().map(|&arg| (arg, arg)).collect());
            }
            for (these, those) in [(&own.plain, &other.all), (&own.all, &other.plain)] {
                meetings.extend(clashes(these, those));
                let joint = self.watches.iter().filter(|watch| watch.is_joint);
                meetings.extend(joint.flat_map(|watch| joint_writes(&watch.reads, these, those)));
            }
            for pattern in widest_patterns(running, &meetings) {
                let mut variables = Vec::new();
                let args = pattern.into_iter().zip(&running.args).map(|(known, arg)| {
                    known.unwrap_or_else(|| {
                        let Term::Variable(slot) = *arg else {
                            unreachable!("its arguments are parameters")
                        };
                        variables.push(rival.params[slot as usize].clone());
                        Term::Variable((operator.params.len() + variables.len() - 1) as Slot)
                    })
                });
                let (symbol, args) = (running.symbol, args.collect());
                let is_idle = !Condition::Fact(Atom { symbol, args });
                locks.push(Condition::All(variables, is_idle.into()));
            }
        }
        locks
    }

    fn operator(
        &mut self,
        old: &Operator,
        own: &Footprint,
        locks: Vec<Condition>,
    ) -> Written<Operator> {
        let (timing, params) = (old.timing(), old.params.len());
        let refusal = |what: &str| unsupported(&format!("`{}`, {what}", old.name));
        let demands = [&timing.pre, &timing.uses.pre, &timing.at_start.pre].map(Condition::clone);
        let mut pre = [demands.into(), locks].concat();
        pre.extend(self.apartness(old).ok_or_else(|| {
            refusal("whose plain clauses or `uses` touch what its other clauses do")
        })?);
        let mut new = old.clone();
        let Some(running) = own.running.clone() else {
            if timing.has_exact_moments() {
                return Err(refusal("which has exact moments but no duration"));
            }
            let step = self.guarded(pre, old.effects.clone(), params);
            (new.pre, new.effects, new.timing) = (step.pre, step.effects, None);
            return Ok(new);
        };

        let mut accesses = self.accesses(params);
        let (taken, release) = (&timing.uses.effects, released(&timing.uses.effects));
        let changing = self.old.domain.written_symbols();
        let varies = |read: &Access| {
            changing[read.symbol as usize]
                || self.event_writes.iter().any(|w| w.symbol == read.symbol)
        };
        if (accesses.effects(taken).take().iter()).any(|read| !read.is_write() && varies(read)) {
            return Err(refusal("whose `uses` reads state that changes"));
        }
        let plain = accesses.effects(&old.effects).number(&old.cost).take();
        let last = [&timing.at_end.effects[..], &release].concat();
        let at_end = accesses.effects(&last).take();
        let mut watched = self.watches.iter().filter(|watch| watch.is_joint);
        if watched.any(|watch| !joint_writes(&watch.reads, &plain, &at_end).is_empty()) {
            return Err(refusal(
                "whose plain effects and end bear on one `never` or deadline",
            ));
        }
        let mut during = vec![timing.pre.clone(), timing.during.clone()];
        if !clashes(&plain, &self.event_writes).is_empty() {
            during.push(Condition::Fact(self.calm()));
        }

        // PDDL lets an event at the very end count towards the goal.
        let mut at_last = vec![timing.at_end.pre.clone()];
        if self.do_events_bear_on_goal {
            at_last.push(Condition::Fact(self.calm()));
        }

        let first = [
            &taken[..],
            &timing.at_start.effects,
            &[Effect::Add(running.clone())],
        ]
        .concat();
        let last = [&old.effects[..], &last, &[Effect::Delete(running)]].concat();
        let mut exact = Timing::lasting(timing.duration.clone());
        exact.at_start = self.guarded(pre, first, params);
        exact.during = Condition::And(during);
        exact.at_end = self.guarded(at_last, last, params);
        (new.pre, new.effects) = (Condition::TRUE, Vec::new());
        Ok(new.timed(exact))
    }

    /// That the arguments keep apart the clauses of one step that will share a moment, though they
    /// follow each other here. Gives `None` if no arguments can.
    fn apartness(&self, operator: &Operator) -> Option<Vec<Condition>> {
        let (timing, mut accesses) = (operator.timing(), self.accesses(operator.params.len()));
        let (first, last) = (&timing.at_start, &timing.at_end);
        let mut writes = accesses.effects(&operator.effects).take();
        writes.retain(Access::is_write);
        accesses.condition(&timing.during).condition(&last.pre);
        let mut meetings = clashes(&writes, &accesses.effects(&last.effects).list);
        accesses.condition(&first.pre).effects(&first.effects);
        accesses.condition(&timing.pre).effects(&operator.effects);
        let others = accesses.take();
        let mut taken = accesses.effects(&timing.uses.effects).take();
        taken.retain(Access::is_write);
        meetings.extend(
            taken
                .iter()
                .flat_map(|a| others.iter().filter_map(|b| a.meeting(b))),
        );
        let apart = meetings.into_iter().map(|mut pairs| {
            pairs.retain(|(one, other)| one != other);
            let tests = pairs
                .iter()
                .map(|&(one, other)| !Condition::Same(one, other));
            (!pairs.is_empty()).then(|| Condition::Or(tests.collect()))
        });
        apart.collect()
    }

    /// A moment that first checks what its effects bear on.
    fn guarded(
        &mut self,
        mut pre: Vec<Condition>,
        mut effects: Vec<Effect>,
        params: usize,
    ) -> Snap {
        let mut writes = Accesses::new(&self.domain, params).effects(&effects).take();
        writes.retain(Access::is_write);
        for watch in &self.watches {
            if !clashes(&watch.reads, &writes).is_empty() {
                let mut condition = watch.condition.clone();
                let deeper = |slot| Term::Variable(slot + params as Slot);
                Substitution::new(0, deeper).condition(&mut condition);
                pre.push(condition);
            }
        }
        if !clashes(&self.jointly_read, &writes).is_empty() {
            let turn = self.turn();
            pre.push(Condition::Fact(turn.clone()));
            effects.push(Effect::Add(turn));
        }
        Snap::new(Condition::And(pre), effects)
    }

    fn turn(&mut self) -> Atom {
        let renewals = self.event_times().into_iter().map(|time| (time, true));
        let turn = self.turn.take();
        let turn = turn.unwrap_or_else(|| self.flag("one-at-a-time", renewals));
        self.turn.insert(turn).clone()
    }

    fn calm(&mut self) -> Atom {
        let times = self.event_times();
        let changes = times.iter().enumerate().flat_map(|(at, &time)| {
            let has_room = times
                .get(at + 1)
                .is_none_or(|&next| next > time + 2.0 * PAUSE);
            [
                Some((time, false)),
                has_room.then_some((time + PAUSE, true)),
            ]
        });
        let calm = self.calm.take();
        let calm = calm.unwrap_or_else(|| self.flag("between-events", changes.flatten()));
        self.calm.insert(calm).clone()
    }
}

fn write_of(atom: &GroundAtom) -> Access {
    Access {
        symbol: atom.symbol,
        args: atom.args.iter().map(|&o| Some(Term::Object(o))).collect(),
        kind: Kind::Assign,
    }
}

/// The effects that give back what `uses` took.
fn released(taken: &[Effect]) -> Vec<Effect> {
    let undone = |effect: &Effect| match effect.clone() {
        Effect::Delete(atom) => Effect::Add(atom),
        Effect::Update(atom, Update::Decrease, n) => Effect::Update(atom, Update::Increase, n),
        Effect::Update(atom, _, n) => Effect::Update(atom, Update::RealIncrease, n),
        Effect::If(condition, body, _) => Effect::If(condition, released(&body), Vec::new()),
        Effect::For(variables, body) => Effect::For(variables, released(&body)),
        Effect::Add(_) | Effect::Assign(..) => unreachable!("`uses` only deletes and decreases"),
    };
    taken.iter().map(undone).collect()
}

/// For each meeting, the arguments of `running` that it fixes. One that another covers is left out.
fn widest_patterns(running: &Atom, meetings: &[Meeting]) -> Vec<Vec<Option<Term>>> {
    let covers = |wide: &[Option<Term>], narrow: &[Option<Term>]| {
        (wide.iter().zip(narrow)).all(|(wide, narrow)| wide.is_none() || wide == narrow)
    };
    let mut patterns = Vec::<Vec<_>>::new();
    for meeting in meetings {
        let fixed = |arg: &Term| {
            meeting
                .iter()
                .find(|pair| pair.1 == *arg)
                .map(|pair| pair.0)
        };
        let pattern = Vec::from_iter(running.args.iter().map(fixed));
        if !patterns.iter().any(|old| covers(old, &pattern)) {
            patterns.retain(|old| !covers(&pattern, old));
            patterns.push(pattern);
        }
    }
    patterns
}
