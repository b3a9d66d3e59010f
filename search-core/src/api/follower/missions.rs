//! The part of a follower that keeps its place in each problem with tasks.

use std::task::Poll;
use std::time::Instant;

use crate::api::{PlanCost, Planner, Planning};
use crate::hierarchy::Mission;
use crate::search::{NoPlan, Problem};
use crate::situation::State;

pub(super) struct Missions<P: Problem> {
    /// For each of the follower's goals that has been pursued, and has tasks.
    all: Vec<Option<Mission>>,
    /// The goal whose step was last given, and its plan from some earlier step on.
    active: Option<(usize, Vec<P::Action>)>,
}

impl<P: Problem> Default for Missions<P> {
    fn default() -> Self {
        let (all, active) = (Vec::new(), None);
        Self { all, active }
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Missions<P> {
    pub fn goal(&self) -> Option<usize> {
        self.active.as_ref().map(|active| active.0)
    }

    pub fn remaining(&self) -> Option<&[P::Action]> {
        let (goal, actions) = self.active.as_ref()?;
        let left = self.all[*goal].as_ref()?.remaining().len();
        Some(&actions[actions.len() - left..])
    }

    /// Goes on with new problems for the same goals.
    pub fn switch_to(&mut self, goals: &[P]) {
        for (mission, goal) in self.all.iter_mut().zip(goals) {
            *mission = mission.take().and_then(|it| it.moved_to(goal.situation()));
        }
        self.active.take_if(|(goal, _)| self.all[*goal].is_none());
    }

    /// Notes that no step has been taken since the last was given.
    pub fn retract(&mut self) {
        self.all.iter_mut().flatten().for_each(Mission::retract);
    }

    /// The next action of the tasks in hand, if `state` is as planned and they have one.
    pub fn go_on(&mut self, state: &State) -> Option<P::Action> {
        let goal = self.goal()?;
        let mission = self.all[goal].as_mut()?;
        if !mission.observe(state) || mission.remaining().is_empty() {
            self.active = None;
            return None;
        }
        mission.hand_out();
        self.remaining()?.first().cloned()
    }

    /// The next action of a goal's tasks, unless they are done.
    pub fn pursue(
        &mut self,
        (goal, problem): (usize, &P),
        state: &State,
        (planner, deadline): (&Planner, Option<Instant>),
        searches: &mut u64,
    ) -> Poll<Result<Option<P::Action>, NoPlan>> {
        self.all.resize_with(self.all.len().max(goal + 1), || None);
        let mission = self.all[goal].get_or_insert_with(|| Mission::new(problem.situation()));
        let search = (planner.strategy, &planner.limits);
        std::task::ready!(mission.prepare(state, search, deadline, searches))?;
        let actions = mission
            .remaining()
            .iter()
            .map(|step| problem.action(step.into()));
        let actions: Vec<_> = actions.collect();
        let first = actions.first().cloned();
        if first.is_some() {
            mission.hand_out();
            self.active = Some((goal, actions));
        }
        Poll::Ready(Ok(first))
    }
}
