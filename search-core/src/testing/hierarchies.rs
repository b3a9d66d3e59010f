//! The planners for tasks, against an enumeration of decompositions on the interpreter.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use search_model::costs::Price;

use super::brute_force::all_steps;
use super::random_model::{Features, ROUNDED, random_hierarchy};
use super::seeds;
use crate::model::eval::{Fault, Interpreter, Snapshot, StepError};
use crate::model::{
    Args, Argument, Condition, Costs, Extent, Instance, Method, Real, Step, Subtask, Variable,
};
use crate::search::PlanFor;
use crate::{Follower, Limit, NoPlan, Planner, Planning, Problem, Situation, WhyNot};

/// The enumeration is cut off at so many nodes, and at a stack of this height.
const MOST_NODES: usize = 500;
const MOST_DUE: usize = 24;
/// The planners are cut off too, since some hierarchies have no end.
const MOST_EXPANDED: u64 = 1_500;
/// Where an answer is known to be near, they may still try many orders of an `any_order` first.
const AMPLE: u64 = 300_000;

type Entry<'m> = (u32, &'m [Subtask], Args);

/// Something that is left to do.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Due<'m> {
    Subtask(&'m Subtask, Args),
    AnyOrder(Vec<Entry<'m>>, &'m [(u32, u32)]),
    /// The end of a task that began in some state. Only the search in order keeps these.
    End(u32, Args, Snapshot),
}

/// A state, and a stack with what comes next on top.
type Node<'m> = (Snapshot, Vec<Due<'m>>);

struct Enumeration<'m> {
    instance: &'m Instance,
    interpreter: Interpreter<'m>,
    is_in_order: bool,
    nodes: usize,
    /// Something was left out, for its size or for being an `achieve` that needs steps.
    is_partial: bool,
    has_cut_a_loop: bool,
    is_faulty: bool,
}

fn then<'m>(mut stack: Vec<Due<'m>>, body: &'m [Subtask], args: &[u32]) -> Vec<Due<'m>> {
    stack.extend(body.iter().rev().map(|it| Due::Subtask(it, args.into())));
    stack
}

impl<'m> Enumeration<'m> {
    fn new(instance: &'m Instance, is_in_order: bool) -> Self {
        Self {
            instance,
            interpreter: Interpreter::new(instance),
            is_in_order,
            nodes: 0,
            is_partial: false,
            has_cut_a_loop: false,
            is_faulty: false,
        }
    }

    /// The expansions that a planner gets for what has been enumerated.
    fn limit(&self) -> u64 {
        if self.is_partial {
            MOST_EXPANDED
        } else {
            AMPLE
        }
    }

    fn start(&self) -> Node<'m> {
        let tasks = self.instance.tasks.as_ref().unwrap();
        (self.interpreter.start(), then(Vec::new(), &tasks.body, &[]))
    }

    fn sound<T>(&mut self, result: Result<T, Fault>) -> Option<T> {
        self.is_faulty |= result.is_err();
        result.ok()
    }

    fn holds(&mut self, state: &Snapshot, condition: &Condition, args: &[u32]) -> Option<bool> {
        let found = self
            .interpreter
            .extensions(state, (&[], condition), args, 1);
        self.sound(found).map(|found| !found.is_empty())
    }

    fn is_end(&mut self, (state, stack): &Node<'m>) -> bool {
        stack.is_empty()
            && self.holds(state, &self.instance.goal, &[]) == Some(true)
            && self
                .sound(self.interpreter.violations(state))
                .is_some_and(|it| it.is_empty())
    }

    fn pass(
        &mut self,
        state: &Snapshot,
        (params, args): (&[Variable], &[Argument]),
        scope: &[u32],
    ) -> Option<Args> {
        let bind = |(param, arg): (&Variable, _)| {
            let value = self.sound(self.interpreter.argument(state, arg, scope))?;
            let binding = match param.extent {
                Extent::Integers { first, .. } => u32::try_from(value - first).ok()?,
                Extent::Objects(_) => value as u32,
            };
            self.instance
                .admits(param.extent, binding)
                .then_some(binding)
        };
        params.iter().zip(args).map(bind).collect()
    }

    fn take(&mut self, state: &Snapshot, step: &Step) -> Option<(Snapshot, u64)> {
        let taken = self.interpreter.apply(state, step);
        self.is_faulty |= matches!(taken, Err(StepError::Fault { .. }));
        taken.ok()
    }

    fn rounds(
        &mut self,
        state: &Snapshot,
        entry: &'m Subtask,
        scope: &Args,
    ) -> Option<Vec<(&'m [Subtask], Args)>> {
        let Subtask::For(variables, filter, body) = entry else {
            return Some(vec![(std::slice::from_ref(entry), scope.clone())]);
        };
        let rounds =
            self.sound(
                self.interpreter
                    .extensions(state, (variables, filter), scope, usize::MAX),
            )?;
        Some(rounds.into_iter().map(|args| (&body[..], args)).collect())
    }

    /// The bindings of a method's parameters that satisfy its precondition, each with its cost.
    fn beginnings(&mut self, state: &Snapshot, method: &Method, args: &[u32]) -> Vec<(Args, u64)> {
        let own = (&method.params[args.len()..], &Condition::TRUE);
        let mut all = self
            .interpreter
            .extensions(state, own, args, usize::MAX)
            .unwrap();
        all.retain(|it| self.holds(state, &method.pre, it) == Some(true));
        let cost = method.cost.literal().unwrap();
        let cost = match self.instance.domain.costs {
            Costs::Real => Price::Real(Real::from_word(cost).get()).units(),
            _ => cost as u64,
        };
        all.into_iter().map(|it| (it, cost)).collect()
    }

    /// What can come next, in the order of preference, each with its cost and its step.
    fn successors(
        &mut self,
        (state, mut stack): Node<'m>,
    ) -> Option<Vec<(Node<'m>, u64, Option<Step>)>> {
        self.nodes += 1;
        if self.nodes > MOST_NODES || stack.len() > MOST_DUE {
            self.is_partial = true;
            return None;
        }
        let (domain, mut next) = (&self.instance.domain, Vec::new());
        let free = |stack| ((state.clone(), stack), 0, None);
        let (subtask, scope) = match stack.pop()? {
            Due::Subtask(subtask, scope) => (subtask, scope),
            Due::End(..) => return Some(vec![free(stack)]),
            Due::AnyOrder(entries, _) if entries.is_empty() => return Some(vec![free(stack)]),
            Due::AnyOrder(entries, before) => {
                for at in 0..entries.len() {
                    let (mut stack, mut rest) = (stack.clone(), entries.clone());
                    let (position, body, args) = rest.remove(at);
                    if !rest
                        .iter()
                        .any(|other| before.contains(&(other.0, position)))
                    {
                        stack.push(Due::AnyOrder(rest, before));
                        next.push(free(then(stack, body, &args)));
                    }
                }
                return Some(next);
            }
        };
        match subtask {
            &Subtask::Operator(operator, ref args) => {
                let args = self.pass(
                    &state,
                    (&domain.operators[operator as usize].params, args),
                    &scope,
                )?;
                let step = Step { operator, args };
                let (after, cost) = self.take(&state, &step)?;
                next.push(((after, stack), cost, Some(step)));
            }
            &Subtask::Task(id, ref args) => {
                let task = &domain.tasks[id as usize];
                let args = self.pass(&state, (&task.params, args), &scope)?;
                let end = Due::End(id, args.clone(), state.clone());
                if stack.contains(&end) {
                    self.has_cut_a_loop = true;
                    return None;
                }
                stack.extend(self.is_in_order.then_some(end));
                for method in &task.methods {
                    for (all, cost) in self.beginnings(&state, method, &args) {
                        next.push((
                            (state.clone(), then(stack.clone(), &method.body, &all)),
                            cost,
                            None,
                        ));
                    }
                }
            }
            Subtask::Achieve(condition) if self.holds(&state, condition, &scope)? => {
                next.push(free(stack))
            }
            // Which cheapest plan it gets is the planner's business.
            Subtask::Achieve(_) if self.is_in_order => self.is_partial = true,
            Subtask::Achieve(_) => {
                stack.push(Due::Subtask(subtask, scope));
                for step in all_steps(self.instance) {
                    let taken = self.take(&state, &step);
                    next.extend(
                        taken.map(|(after, cost)| ((after, stack.clone()), cost, Some(step))),
                    );
                }
            }
            Subtask::If(condition, yes, no) => {
                let holds = self.holds(&state, condition, &scope)?;
                next.push(free(then(stack, if holds { yes } else { no }, &scope)));
            }
            Subtask::InOrder(body) => next.push(free(then(stack, body, &scope))),
            Subtask::For(..) => {
                let rounds = self.rounds(&state, subtask, &scope)?.into_iter().rev();
                next.push(free(
                    rounds.fold(stack, |stack, (body, args)| then(stack, body, &args)),
                ));
            }
            Subtask::AnyOrder(entries, before) => {
                let mut all = Vec::new();
                for (entry, position) in entries.iter().zip(0..) {
                    let rounds = self.rounds(&state, entry, &scope)?.into_iter();
                    all.extend(rounds.map(|(body, args)| (position, body, args)));
                }
                stack.push(Due::AnyOrder(all, before));
                next.push(free(stack));
            }
        }
        Some(next)
    }

    fn least_cost(&mut self) -> Option<u64> {
        let (mut nodes, mut open) = (vec![self.start()], BinaryHeap::from([Reverse((0, 0))]));
        let mut closed = FxHashMap::default();
        while let Some(Reverse((cost, id))) = open.pop() {
            let node: Node<'m> = nodes[id].clone();
            if self.is_end(&node) {
                return Some(cost);
            } else if closed.insert(node.clone(), cost).is_none() {
                for (next, more, _) in self.successors(node).unwrap_or_default() {
                    open.push(Reverse((cost.saturating_add(more), nodes.len())));
                    nodes.push(next);
                }
            }
        }
        None
    }

    fn first_steps(&mut self) -> Option<Vec<Step>> {
        let mut open = vec![(self.start(), Vec::new())];
        while let Some((node, steps)) = open.pop() {
            if self.is_end(&node) {
                return Some(steps);
            }
            let successors = self.successors(node).unwrap_or_default().into_iter().rev();
            open.extend(
                successors
                    .map(|(next, _, step)| (next, steps.iter().cloned().chain(step).collect())),
            );
        }
        None
    }
}

/// Every mix of features. Some have steps that fail, some fractions, and some a broken start.
fn problems() -> impl Iterator<Item = (u64, Instance, Situation)> {
    seeds().filter_map(|seed| {
        let features = match (Features::mixed(seed), seed % 7) {
            (features, 0) => features.with_fractions(&ROUNDED),
            (features, 1) => Features {
                faults: true,
                ..features
            },
            (features, _) => features,
        };
        let instance = random_hierarchy(seed, features);
        let situation = Situation::new(instance.clone()).ok()?;
        Some((seed, instance, situation))
    })
}

/// Panics unless the interpreter accepts a plan's tree at its cost.
fn vouch_for(seed: u64, instance: &Instance, plan: &PlanFor<Situation>) {
    let (judge, tasks) = (Interpreter::new(instance), instance.tasks.as_ref().unwrap());
    let cost = judge.validate_tree(
        &judge.start(),
        tasks,
        plan.decomposition().unwrap(),
        &instance.goal,
    );
    assert!(
        cost.as_ref()
            .is_ok_and(|cost| cost.abs_diff(plan.cost()) <= slack(instance)),
        "seed {seed}: {cost:?}"
    );
}

/// How many units two sums of `f64`s may differ by.
fn slack(instance: &Instance) -> u64 {
    if instance.domain.costs == Costs::Real {
        64
    } else {
        0
    }
}

#[test]
fn the_cheapest_decomposition_and_every_verdict_agree_with_enumeration() {
    let (mut solved, mut refuted, mut long) = (0, 0, 0);
    for (seed, instance, situation) in problems() {
        let mut all = Enumeration::new(&instance, false);
        let least = all.least_cost();
        for (planner, is_optimal) in [
            (Planner::optimal(), true),
            (Planner::anytime(), true),
            (Planner::fast(), false),
        ] {
            let limit = all.limit();
            match planner.expansion_limit(limit).run(&situation) {
                Ok(plan) => {
                    vouch_for(seed, &instance, &plan);
                    let was_stopped = plan.stats().expanded >= limit * 9 / 10;
                    let is_least =
                        least.is_none_or(|least| plan.cost() <= least + slack(&instance));
                    assert!(
                        is_least || !is_optimal || was_stopped,
                        "seed {seed}: {} > {least:?}",
                        plan.cost()
                    );
                    assert!(least.is_some() || all.is_partial, "seed {seed}");
                    solved += 1;
                    long += usize::from(plan.len() >= 3);
                }
                Err(NoPlan::Unsolvable) => {
                    assert_eq!(least, None, "seed {seed}");
                    refuted += 1;
                }
                Err(NoPlan::Stopped(Limit::Expansions)) => assert!(all.is_partial, "seed {seed}"),
                Err(NoPlan::Invalid(fault)) => {
                    let text = fault.to_string();
                    assert!(
                        !text.contains("internal") && (least.is_none() || text.contains("cost")),
                        "seed {seed}: {text}"
                    );
                    assert!(
                        all.is_faulty || all.is_partial || seed % 7 == 1,
                        "seed {seed}: {text}"
                    );
                }
                Err(other) => panic!("seed {seed}: {other}"),
            }
        }
    }
    assert!(
        solved > 200 && refuted > 200 && long > 20,
        "{solved}, {refuted}, {long}"
    );
}

#[test]
fn in_order_finds_the_first_decomposition() {
    let mut compared = 0;
    for (seed, instance, situation) in problems() {
        let mut all = Enumeration::new(&instance, true);
        let first = all.first_steps();
        let found = Planner::in_order()
            .expansion_limit(all.limit())
            .run(&situation);
        found
            .iter()
            .for_each(|plan| vouch_for(seed, &instance, plan));
        if found == Err(NoPlan::Unsolvable) {
            assert_eq!(
                Enumeration::new(&instance, false).least_cost(),
                None,
                "seed {seed}"
            );
        }
        if !all.is_partial && !matches!(found, Err(NoPlan::Invalid(_)) if seed % 7 == 1) {
            assert!(
                found != Err(NoPlan::GaveUp) || all.has_cut_a_loop,
                "seed {seed}"
            );
            let steps = found
                .ok()
                .map(|plan| plan.iter().map(|it| it.step().clone()).collect());
            assert_eq!(steps, first, "seed {seed}");
            compared += usize::from(first.is_some_and(|steps| !steps.is_empty()));
        }
    }
    assert!(compared > 20, "{compared}");
}

#[test]
fn plans_are_restored_followed_and_their_lack_explained() {
    for (seed, _, situation) in problems().filter(|(seed, ..)| seed % 7 != 1) {
        let planner = Planner::optimal().expansion_limit(MOST_EXPANDED);
        match planner.run(&situation) {
            Ok(plan) => {
                let cost = situation.validate(plan.actions());
                assert!(
                    cost.as_ref().is_ok_and(|it| it.abs_diff(plan.cost()) <= 64),
                    "seed {seed}: {cost:?}"
                );
                let (mut follower, mut state) = (
                    Follower::new(&situation).planner(planner.expansion_limit(AMPLE)),
                    situation.start(),
                );
                let mut taken = Vec::new();
                while let Some(action) = follower.next_action(&state).unwrap() {
                    state = situation.apply(&state, &action).unwrap();
                    taken.push(action);
                }
                assert!(
                    situation.validate(&taken).is_ok() && follower.searches() == 1,
                    "seed {seed}"
                );
            }
            Err(NoPlan::Unsolvable) => match planner.why_not(&situation) {
                Ok(Some(why @ WhyNot::Stuck(_))) => {
                    assert!(!why.to_string().contains("``"), "seed {seed}: {why}")
                }
                other => assert!(
                    matches!(other, Err(NoPlan::Stopped(_))),
                    "seed {seed}: {other:?}"
                ),
            },
            Err(_) => {}
        }
    }
}

/// The world takes steps of its own. Whatever a follower then says to do must be possible.
#[test]
fn a_follower_that_is_disturbed_gives_only_steps_that_apply() {
    let mut given = 0;
    for (seed, _, situation) in problems().filter(|(seed, ..)| seed % 7 != 1) {
        let planner = [Planner::in_order(), Planner::fast()][seed as usize / 7 % 2].clone();
        let mut follower = Follower::new(&situation).planner(planner.expansion_limit(200));
        let (mut state, mut rng) = (situation.start(), fastrand::Rng::with_seed(seed));
        for _ in 0..6 {
            let Ok(Some(action)) = follower.next_action(&state) else {
                break;
            };
            let next = situation.apply(&state, &action);
            state = next.unwrap_or_else(|why| panic!("seed {seed}: {why}"));
            given += 1;
            let mut moves = Vec::new();
            _ = situation.expand_lifted(&state, &mut |_, next, _| moves.push(next));
            state = rng.choice(moves).unwrap_or(state);
        }
    }
    assert!(given > 50, "{given}");
}

/// The machine takes steps with code of its own, so each is compared with the interpreter's.
#[test]
fn the_machine_takes_the_steps_that_the_interpreter_does() {
    let mut taken = 0;
    for (seed, instance, situation) in problems() {
        let (judge, steps, mut state) = (
            Interpreter::new(&instance),
            all_steps(&instance),
            situation.start(),
        );
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..4 {
            let (before, mut moves) = (state.snapshot(), Vec::new());
            let outcomes = steps
                .iter()
                .map(|step| Some((step.clone(), judge.apply(&before, step).ok()?)));
            let expected: Vec<_> = outcomes.flatten().collect();
            _ = situation.expand_lifted(&state, &mut |step, next, cost| {
                moves.push((Step::from(step), next, cost))
            });
            let got = moves
                .iter()
                .map(|(step, next, cost)| (step.clone(), (next.snapshot(), cost.units())));
            assert_eq!(got.collect::<Vec<_>>(), expected, "seed {seed}");
            taken += moves.len();
            state = rng.choice(moves).map_or(state, |(_, next, _)| next);
        }
    }
    assert!(taken > 2000, "{taken}");
}
