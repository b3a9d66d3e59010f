//! A timed problem, ground through its classical restatement.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;
use search_model::costs::Price;
use search_model::real::decode;

use super::activity::{Activity, Moment};
use super::change::{Change, Delta, Resource};
use super::compile::{Compiled, Cut, Role, compile};
use super::gauges::Gauges;
use super::windows::Windows;
use crate::ground::{
    self, CallRecord, Given, Grounding, Layout, Leniency, Meter, ProblemError, Wishes, key,
};
use crate::model::eval::Violation;
use crate::model::{Condition, Costs, Effect, Instance, Step, Ticks};
use crate::pace::{Pace, apart};
use crate::search::Invalid;
use crate::task::{Expr, Failure, Guard, Lists, OpId, Read, Scratch, Task, Test, Variables};

/// The work of grounding the moments of one step.
const ACTIVITY_WORK: usize = 768;

/// Room for the activities of so many operators is made at once.
const PAGE: usize = 32;

type Lazy = OnceLock<Result<Box<Activity>, Invalid>>;
type Derivation = (u32, OnceLock<Box<[Resource]>>);

/// A part of the goal with its deadline.
#[derive(Debug)]
pub(super) struct Due {
    pub test: Test,
    pub time: Ticks,
    pub reads: Vec<Resource>,
}

pub(super) struct Timed {
    pub problem: Arc<Instance>,
    pub compiled: Compiled,
    pub grounding: Arc<Grounding>,
    pub start: Vec<u64>,
    pub goal: Guard,
    pub wishes: Wishes,
    pub wish_targets: Vec<Guard>,
    /// By rising time.
    pub dues: Vec<Due>,
    /// For each resource, the positions of those that read it.
    pub due_watchers: Lists<u32>,
    pub events: Vec<(Ticks, Moment)>,
    pub is_event_written: Vec<bool>,
    pub gauges: Gauges,
    /// The moment that does nothing, which most of a step's are.
    pub nothing: Arc<Moment>,
    pub windows: Windows,
    /// For each operator, the least that its step lasts.
    pub durations: Vec<Ticks>,
    /// No step's duration depends on the state.
    pub has_fixed_durations: bool,
    /// It only orders a plan that has no times, and every such order must end in the very same state.
    pub is_untimed: bool,
    activities: Vec<OnceLock<Box<[Lazy; PAGE]>>>,
    /// The rule of each derived variable, and the resources that it depends on.
    rules: Vec<Option<Derivation>>,
    calls: Arc<CallRecord>,
}

impl Timed {
    /// `lasting` are the violations that the start has.
    pub async fn new(
        problem: &Arc<Instance>,
        (cut, lasting): (Cut, &[Violation]),
        calls: &Arc<CallRecord>,
        meter: &Meter,
    ) -> Result<Self, ProblemError> {
        let ((instance, compiled), pace) = (compile(problem, cut), &meter.pace);
        let instance = Arc::new(instance);
        let given = Given::new(&instance, pace).await?;
        let request = ground::Request {
            seeds: compiled.seed.as_slice(),
            goal: None,
            wishes: &[],
            lasting,
            leniency: &Leniency::default(),
            calls,
            most_steps: usize::MAX,
        };
        let grounding = apart(Grounding::new(
            &instance,
            &given,
            Layout::default(),
            &request,
            meter,
        ))
        .await?;
        let task = &grounding.task;
        let guard = |condition: &Condition| {
            let (guard, needs) = grounding
                .goal(condition, meter)?
                .expect("the goal's rules are there");
            grounding.refuse_needs(&needs).map(|()| guard)
        };
        grounding.refuse_needs(&grounding.needs)?;
        let mut goal = guard(&instance.goal)?;
        goal.extend(task.constraints.repairs(&task.vars), &task.vars);
        let mut wishes = Wishes::default();
        for wish in &problem.wishes {
            wishes.guards.push(guard(&wish.condition)?);
            wishes.worths.extend(wish.price(problem.domain.costs));
        }
        let wish_targets = compiled
            .wish_targets
            .iter()
            .map(guard)
            .collect::<Result<_, _>>()?;
        let mut start = grounding.layout.initial.clone();
        start.resize(task.words, 0);
        task.derive(&mut start, &mut Scratch::default());
        let mut timed = Self::bare(Arc::clone(problem), compiled, Arc::new(grounding), start);
        (timed.goal, timed.wishes, timed.wish_targets, timed.calls) =
            (goal, wishes, wish_targets, Arc::clone(calls));
        timed.add_events_and_dues(meter)?;
        (timed.durations, timed.has_fixed_durations) = timed.least_durations(meter).await?;
        timed.gauges = apart(Gauges::new(&timed, timed.task().ops.ids(), pace)).await;
        timed.windows = apart(Windows::new(&timed, pace)).await;
        Ok(timed)
    }

    /// A problem's own task, as far as is needed to order the steps of one plan.
    pub fn untimed(grounding: &Arc<Grounding>, start: &[u64], ops: &[OpId], pace: &Pace) -> Self {
        let problem = grounding.shared_instance();
        let compiled = Compiled::as_is(&problem.domain);
        let mut timed = Self::bare(problem, compiled, Arc::clone(grounding), start.to_vec());
        timed.is_untimed = true;
        timed.gauges = pace.complete(apart(Gauges::new(&timed, ops.iter().copied(), pace)));
        timed
    }

    fn bare(
        problem: Arc<Instance>,
        compiled: Compiled,
        grounding: Arc<Grounding>,
        start: Vec<u64>,
    ) -> Self {
        let task = &grounding.task;
        let derivable = if task.rules.is_empty() {
            0
        } else {
            task.vars.vars.len()
        };
        let mut rules: Vec<_> = (0..derivable).map(|_| None).collect();
        for (rule, at) in task.rules.rules.iter().zip(0..) {
            rules[task.vars.var_id(rule.head) as usize] = Some((at, OnceLock::new()));
        }
        let resources = task.vars.vars.len() + task.words;
        Self {
            problem,
            activities: (0..task.ops.len().div_ceil(PAGE))
                .map(|_| OnceLock::new())
                .collect(),
            is_untimed: false,
            compiled,
            grounding,
            start,
            goal: Guard::TRUE,
            wishes: Wishes::default(),
            wish_targets: Vec::new(),
            dues: Vec::new(),
            due_watchers: Lists::default(),
            events: Vec::new(),
            is_event_written: vec![false; resources],
            gauges: Gauges::default(),
            nothing: Arc::new(Moment::nothing()),
            windows: Windows::default(),
            durations: Vec::new(),
            has_fixed_durations: true,
            rules,
            calls: Arc::default(),
        }
    }

    fn add_events_and_dues(&mut self, meter: &Meter) -> Result<(), ProblemError> {
        let mut binder = self.grounding.snap_binder(&self.calls, meter);
        let (mut events, mut dues) = (Vec::new(), Vec::new());
        let mut is_event_written = vec![false; self.resources()];
        for event in &self.compiled.events {
            let effects: Vec<_> = event
                .writes
                .iter()
                .map(|(atom, value)| Effect::giving(atom, *value))
                .collect();
            let moment = Moment::new(self, &mut binder, (&Condition::TRUE, &effects), None, &[])?;
            for delta in super::change::real(moment.fixed.as_deref().unwrap_or_default()) {
                is_event_written[delta.resource as usize] = true;
            }
            events.push((event.time, moment));
        }
        for deadline in &self.problem.deadlines {
            for test in binder.snap(&deadline.condition, &[], &[])?.0.conjuncts() {
                let mut reads = Vec::new();
                test.for_each_read(&mut |read| self.sources(read, &mut reads));
                reads.sort_unstable();
                reads.dedup();
                dues.push(Due {
                    test: test.clone(),
                    time: deadline.time,
                    reads,
                });
            }
        }
        drop(binder);
        dues.sort_by_key(|due| due.time);
        let reads = dues
            .iter()
            .zip(0..)
            .flat_map(|(due, at)| due.reads.iter().map(move |&read| (read, at)));
        self.due_watchers = Lists::grouped(self.resources(), reads);
        (self.events, self.dues, self.is_event_written) = (events, dues, is_event_written);
        Ok(())
    }

    async fn least_durations(&self, meter: &Meter) -> Result<(Vec<Ticks>, bool), ProblemError> {
        let mut binder = self.grounding.snap_binder(&self.calls, meter);
        let (mut durations, mut are_fixed) = (Vec::with_capacity(self.task().ops.len()), true);
        for op in self.task().ops.ids() {
            let step = self.grounding.step(op);
            durations.push(match self.role(op) {
                Role::Whole(operator) | Role::Start(operator) | Role::End(operator) => {
                    let number = binder.number(
                        &self.compiled.timings[operator as usize].duration,
                        step.args,
                    )?;
                    are_fixed &= matches!(number, Expr::Constant(_));
                    let least = number.bounds(&|_| crate::task::Interval::ANY).least;
                    self.ticks(operator, least).unwrap_or(0)
                }
                Role::Event(_) | Role::Idle => 0,
            });
            meter.pace.work(24).await;
        }
        Ok((durations, are_fixed))
    }

    #[inline]
    pub fn task(&self) -> &Task {
        &self.grounding.task
    }

    #[inline]
    pub fn vars(&self) -> &Variables {
        &self.grounding.task.vars
    }

    pub fn is_pddl(&self) -> bool {
        self.problem.domain.follows_pddl() && !self.is_untimed
    }

    pub fn resources(&self) -> usize {
        self.vars().vars.len() + self.task().words
    }

    #[inline]
    pub fn role(&self, op: OpId) -> Role {
        self.compiled.roles[self.grounding.step(op).operator as usize]
    }

    /// The position of the timed operator behind an operator that is not an event.
    pub fn operator(&self, op: OpId) -> u32 {
        match self.role(op) {
            Role::Whole(operator) | Role::Start(operator) | Role::End(operator) => operator,
            Role::Event(_) | Role::Idle => unreachable!("it is part of no step"),
        }
    }

    pub fn step(&self, op: OpId) -> Step {
        Step {
            operator: self.operator(op),
            args: self.grounding.step(op).args.into(),
        }
    }

    /// The one operator that stands for a step, among its cases, its start and its end.
    pub fn representative(&self, step: &Step) -> Option<OpId> {
        self.grounding.op(&key(
            self.compiled.starts[step.operator as usize],
            &step.args,
        ))
    }

    pub fn activity(&self, op: OpId, pace: &Pace) -> Result<&Activity, Invalid> {
        let page = self.activities[op as usize / PAGE]
            .get_or_init(|| Box::new(std::array::from_fn(|_| Lazy::new())));
        let activity = page[op as usize % PAGE].get_or_init(|| {
            pace.charge(ACTIVITY_WORK);
            let meter = Meter::default();
            let mut binder = self.grounding.snap_binder(&self.calls, &meter);
            let activity = Activity::new(
                self,
                &mut binder,
                self.operator(op),
                self.grounding.step(op).args,
            );
            activity.map(Box::new).map_err(Invalid::message)
        });
        activity.as_deref().map_err(Invalid::clone)
    }

    /// The value of an operator's duration in ticks, unless it is negative or too long.
    pub fn ticks(&self, operator: u32, value: i64) -> Option<Ticks> {
        let domain = &self.problem.domain;
        match self.compiled.timings[operator as usize]
            .duration
            .is_real(domain)
        {
            true => domain.ticks(decode(value)),
            false => Ticks::try_from(value)
                .ok()
                .filter(|&ticks| ticks <= search_model::LATEST),
        }
    }

    /// The price that the value of a cost stands for.
    pub fn price(&self, value: i64) -> Result<Price, Failure> {
        match (self.problem.domain.costs, value) {
            (_, ..0) => Err(Failure::NegativeCost),
            (Costs::Real, _) => Ok(Price::Real(decode(value))),
            _ => Ok(Price::Units(value.unsigned_abs())),
        }
    }

    /// What is to be kept low, in the user's units.
    pub fn objective(&self, makespan: Ticks, price: Price) -> f64 {
        let domain = &self.problem.domain;
        domain.price_of_time() * domain.units(makespan) + domain.costs.value(price)
    }

    pub fn rule(&self, var: u32) -> Option<&crate::task::Rule> {
        Some(&self.task().rules.rules[self.rules.get(var as usize)?.as_ref()?.0 as usize])
    }

    /// Lists the resources that a read depends on.
    pub fn sources(&self, read: Read, found: &mut Vec<Resource>) {
        let resource = self.resource(read);
        match self.rules.get(resource as usize) {
            Some(Some(_)) => found.extend_from_slice(self.derivation(resource)),
            _ => found.push(resource),
        }
    }

    pub fn resource(&self, read: Read) -> Resource {
        match read {
            Read::Needs(fact) | Read::Variable(fact) => self.vars().var_id(fact),
            Read::Number(word) => self.vars().vars.len() as Resource + word,
        }
    }

    /// The resources that a derived variable depends on. Any other resource has none.
    pub fn derivation(&self, var: Resource) -> &[Resource] {
        let Some(Some((_, known))) = self.rules.get(var as usize) else {
            return &[];
        };
        known.get_or_init(|| {
            let (mut open, mut seen, mut found) = (vec![var], FxHashSet::default(), Vec::new());
            while let Some(next) = open.pop() {
                match self.rules.get(next as usize) {
                    _ if !seen.insert(next) => {}
                    Some(Some((rule, _))) => {
                        let body = &self.task().rules.rules[*rule as usize].body;
                        body.for_each_read(&mut |read| open.push(self.resource(read)));
                    }
                    _ => found.push(next),
                }
            }
            found.into()
        })
    }

    /// The facts of a variable, or a word counted on from the facts.
    pub fn causes(&self, resource: Resource) -> std::ops::Range<u32> {
        let vars = self.vars();
        vars.vars.get(resource as usize).map_or_else(
            || {
                let cause = (vars.facts.len() - vars.vars.len()) as u32 + resource;
                cause..cause + 1
            },
            |var| var.facts(),
        )
    }

    /// The terms of gauges that a change to this state may alter.
    pub fn terms_touched<'s>(
        &'s self,
        delta: Delta,
        state: &[u64],
    ) -> impl Iterator<Item = u32> + use<'s> {
        let watchers = &self.gauges.watchers;
        let (new, old) = match delta.change {
            Change::Fact(fact) => (fact, self.vars().var_of(fact).fact_in(state)),
            _ => (self.causes(delta.resource).start, u32::MAX),
        };
        watchers
            .get(new)
            .unwrap_or_default()
            .iter()
            .chain(watchers.get(old).unwrap_or_default())
            .copied()
    }

    pub fn bytes(&self) -> usize {
        self.grounding.bytes() + self.gauges.bytes() + 48 * self.task().ops.len()
    }
}
