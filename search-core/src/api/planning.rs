//! The trait that joins a problem in the user's own types to the planner.

use std::fmt::Display;
use std::sync::Arc;

use super::plan_cost::cost_of;
use super::{Schedule, ScheduleFor};
use crate::api::{PlanCost, tasks};
use crate::engines::Strategy;
use crate::explain::{Rationale, WhyNot, why_missed, why_not};
use crate::ground::ProblemError;
use crate::model::eval::{CheckError, ScheduleError, StepError};
use crate::model::{Step, StepRef};
use crate::on_demand::Itinerary;
use crate::search::{Limits, NoPlan, Plan, PlanFor, Problem, Stats};
use crate::situation::{Found, NamedStep, Situation, State};
use crate::task::OpId;

/// A problem whose structure the [`Planner`](crate::Planner) can see. Every `problem!` struct implements it.
///
/// `C` is the [type of its costs](PlanCost).
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// let rush = Rush::new()?;
/// let plan = rush.solve()?;
/// let now = rush.apply(&rush.start(), &plan.actions()[0])?;
/// assert_eq!(rush.check(&now, &plan.actions()[1..]), Ok(49));
/// assert_eq!(rush.starting_at(&now)?.solve()?.len(), 49);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Planning<C: PlanCost = u64>:
    Problem<State = State, Cost = C, Action: Display> + Clone
{
    /// The same problem without the user's types.
    fn situation(&self) -> &Situation;

    /// Gives the user's types to a copy of [`situation`](Self::situation).
    #[must_use]
    fn with_situation(&self, situation: Situation) -> Self;

    /// The action that a step of this problem stands for.
    ///
    /// # Panics
    /// May panic if the step belongs to another problem.
    fn action(&self, step: StepRef<'_>) -> Self::Action;

    /// The step that an action stands for.
    ///
    /// # Errors
    /// Fails if an argument is not among the problem's objects, or is out of range.
    fn step(&self, action: &Self::Action) -> Result<Step, ProblemError>;

    /// The cheapest plan. This is [`Planner::optimal`](crate::Planner::optimal) with the default limits.
    ///
    /// # Errors
    /// See [`NoPlan`].
    fn solve(&self) -> Result<PlanFor<Self>, NoPlan> {
        plan_by(self, Strategy::Optimal, &Limits::new(), 1)
    }

    /// The cheapest schedule, in which steps overlap wherever that is safe. This is
    /// [`Planner::optimal`](crate::Planner::optimal) with the default limits. [`Schedule`] has an example.
    ///
    /// # Errors
    /// See [`NoPlan`].
    fn schedule(&self) -> Result<ScheduleFor<Self>, NoPlan> {
        crate::Planner::optimal().schedule(self)
    }

    /// The cost of a schedule, if it is valid whenever its plain effects take place. It replays the
    /// operators as they were written, and shares nothing with the planner.
    /// [`Schedule::from_times`] has an example.
    ///
    /// # Errors
    /// Names the first thing that could go wrong, and its time.
    fn check_schedule(&self, schedule: &Schedule<Self::Action, C>) -> Result<C, ScheduleError> {
        Ok(super::schedule::check(self, schedule)?.0)
    }

    /// The state in which a schedule ends.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// ops! { mod tea { state { hot; sweet; } op boil() { add: hot; duration: 3; } op shop() { add: sweet; duration: 30; } } }
    /// problem! { struct Break for tea { goal: hot; prefer: sweet worth 5; } }
    ///
    /// let problem = Break::new()?;
    /// let end = problem.end_of(&problem.schedule()?)?;
    /// assert!(problem.holds(&end, tea::hot()));
    /// assert_eq!(problem.missed(&end), [0]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`check_schedule`](Self::check_schedule).
    fn end_of(&self, schedule: &Schedule<Self::Action, C>) -> Result<State, ScheduleError> {
        let (_, end) = super::schedule::check(self, schedule)?;
        Ok(self.situation().state_from(&end))
    }

    /// A cheap copy whose plans begin in `state`.
    ///
    /// # Errors
    /// Refuses a state that breaks a `never`, or that lacks a value which would be read. If edits
    /// make it ground again, the limits that the problem was built with can stop it.
    fn starting_at(&self, state: &State) -> Result<Self, ProblemError> {
        Ok(self.with_situation(self.situation().restarted(state, false, None)?))
    }

    /// Like [`starting_at`](Self::starting_at), but `state` may break constraints. A violation
    /// that is there may last, but no step may worsen it or cause a new one, and none may remain at
    /// the goal.
    ///
    /// With quantifiers and derived facts written out, a violation's *reasons* are its true literals
    /// and comparisons whose enclosing parts are all true. A step worsens it if it adds a reason, or
    /// moves a reason's two sides further apart. If every repair has to get worse first, there is no
    /// plan, and [`why_not`](Self::why_not) says so.
    ///
    /// # Errors
    /// Refuses a state that lacks a value which would be read.
    fn recovering_from(&self, state: &State) -> Result<Self, ProblemError> {
        Ok(self.with_situation(self.situation().restarted(state, true, None)?))
    }

    /// The state after `action`.
    ///
    /// # Errors
    /// Names the condition that is not met, or the `never` that the step would break or worsen.
    fn apply(&self, state: &State, action: &Self::Action) -> Result<State, StepError> {
        let (situation, step) = (self.situation(), step_of(self, action)?);
        let explained = |error| {
            let operator = &situation.instance().domain.operators[step.operator as usize];
            match operator.timing().has_exact_moments() {
                true => StepError::Timed {
                    step: action.to_string(),
                },
                false => error,
            }
        };
        Ok(situation.take_step(state, &step).map_err(explained)?.0)
    }

    /// The cost of `actions`, if they lead from `state` to the goal. It includes the worth of the
    /// wishes that they miss. With tasks, they must be the steps of some decomposition, and the
    /// cost is that of the cheapest such.
    ///
    /// # Errors
    /// Names the first step that cannot be taken, or the part of the goal that is not met.
    fn check(&self, state: &State, actions: &[Self::Action]) -> Result<C, CheckError> {
        let (situation, steps) = (self.situation(), steps_of(self, actions)?);
        situation.check_sequential().or(Err(CheckError::Timed))?;
        if situation.tasks().is_some() {
            return Ok(cost_of(
                situation,
                tasks::decompose(situation, state, &steps)?.price,
            ));
        }
        situation
            .quick_check(state, &steps)
            .map_or_else(|| situation.validate_steps(state, &steps), Ok)
            .map(|price| cost_of(situation, price))
    }

    /// Like [`check`](Self::check) from the start, but always by replaying the operators as they
    /// were written. That is slower, and shares nothing with the planner, so it can judge it.
    ///
    /// # Errors
    /// Those of [`check`](Self::check).
    fn validate(&self, actions: &[Self::Action]) -> Result<C, CheckError> {
        let situation = self.situation();
        if situation.tasks().is_some() || situation.check_sequential().is_err() {
            return self.check(situation.start_state(), actions);
        }
        situation
            .validate_steps(situation.start_state(), &steps_of(self, actions)?)
            .map(|price| cost_of(situation, price))
    }

    /// The positions of the wishes that do not hold in `state`, in rising order.
    ///
    /// Wishes are counted as `prefer:` makes them, with its loops written out.
    /// [`with_wishes`](crate::Typed::with_wishes) has an example.
    #[must_use]
    fn missed(&self, state: &State) -> Vec<usize> {
        self.situation().missed_in(state)
    }

    /// A cheap copy of this problem with no wishes.
    ///
    /// # Errors
    /// If edits make it ground again, the limits that the problem was built with can stop it.
    fn without_wishes(&self) -> Result<Self, ProblemError> {
        Ok(self.with_situation(self.situation().wishing(&[])?))
    }

    /// Why there is no plan. It is `None` if there is one, or if the default limits leave that
    /// open; [`Planner::why_not`](crate::Planner::why_not) takes limits and tells the two apart.
    #[must_use]
    fn why_not(&self) -> Option<WhyNot> {
        why_not(self.situation(), &Limits::new()).ok().flatten()
    }

    /// Why a plan that leads to `end` misses the wish at a position: no plan meets it, or none along
    /// with the wishes that hold there. It is `None` if the wish holds, if it only takes more steps,
    /// or if the default limits leave that open; [`Planner::why_missed`](crate::Planner::why_missed)
    /// takes limits.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// ops! { mod shop { state { coin; tea; jam; }
    ///     op buy_tea() { pre: coin; del: coin; add: tea; }
    ///     op buy_jam() { pre: coin; del: coin; add: jam; }
    /// } }
    /// problem! { struct Errand for shop { init: coin; prefer: tea worth 5, jam worth 9; } }
    ///
    /// let errand = Errand::new()?;
    /// let reason = errand.why_missed(errand.solve()?.end(), 0).unwrap();
    /// assert_eq!(reason.to_string(), "`tea` and `jam` cannot hold together");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    fn why_missed(&self, end: &State, wish: usize) -> Option<WhyNot> {
        why_missed(self.situation(), (end, wish), &Limits::new())
            .ok()
            .flatten()
    }

    /// What each step of a plan is for, and which steps can run at the same time.
    ///
    /// # Errors
    /// Those of [`check`](Self::check) from the start.
    fn why_this(&self, actions: &[Self::Action]) -> Result<Rationale, CheckError> {
        let situation = self.situation();
        self.check(situation.start_state(), actions)?;
        let flattened = situation
            .is_lifted()
            .then(|| situation.flattened())
            .transpose();
        let flattened = flattened.map_err(|error| CheckError::Undecomposed {
            reason: format!("its steps cannot be explained, since {error}"),
        })?;
        let situation = flattened.as_ref().unwrap_or(situation);
        Ok(Rationale::new(
            situation,
            &situation.route(&steps_of(self, actions)?),
        ))
    }
}

pub(super) fn plan_by<P: Planning<C>, C: PlanCost>(
    problem: &P,
    strategy: Strategy,
    limits: &Limits,
    threads: usize,
) -> Result<PlanFor<P>, NoPlan> {
    problem.situation().check_sequential()?;
    if problem.situation().tasks().is_some() {
        return tasks::plan_by(problem, strategy, limits);
    }
    let situation = problem.situation();
    if situation.head_start(strategy, limits).is_some() {
        return crate::Planner::with(strategy)
            .limits(limits)
            .start(problem)
            .finish();
    }
    let effort = situation.effort(strategy, limits);
    if effort.is_some() || situation.is_unground() {
        return match situation.route_or_itinerary((strategy, effort), limits, threads)? {
            (Found::Itinerary(itinerary), _) => Ok(plan_of(problem, itinerary)),
            (Found::Route(route), stats) => {
                plan_along(problem, &situation.packed_start(), &route, true, stats)
            }
        };
    }
    let (start, goal) = (
        problem.situation().packed_start(),
        &problem.situation().goal,
    );
    let (route, stats) = strategy.route(goal.request(&start), limits, threads)?;
    plan_along(problem, &start, &route, true, stats)
}

/// Turns an itinerary into the user's plan.
pub(super) fn plan_of<P: Planning<C>, C: PlanCost>(
    problem: &P,
    itinerary: Arc<Itinerary>,
) -> PlanFor<P> {
    let actions = itinerary.steps().map(|step| problem.action(step)).collect();
    let (cost, stats) = (
        cost_of(problem.situation(), itinerary.cost),
        itinerary.stats,
    );
    Plan::along(
        problem.situation().trail_along(itinerary),
        actions,
        cost,
        stats,
    )
}

/// Turns a route into the user's plan.
pub(crate) fn plan_along<P: Planning<C>, C: PlanCost>(
    problem: &P,
    start: &[u64],
    route: &[OpId],
    whole: bool,
    stats: Stats,
) -> Result<PlanFor<P>, NoPlan> {
    let situation = problem.situation();
    let (trail, cost) = situation.trail(start, route, whole)?;
    let actions = route
        .iter()
        .map(|&op| problem.action(situation.goal.grounding.step(op)));
    Ok(Plan::along(
        trail,
        actions.collect(),
        cost_of(situation, cost),
        stats,
    ))
}

fn step_of<P: Planning<C>, C: PlanCost>(
    problem: &P,
    action: &P::Action,
) -> Result<Step, StepError> {
    problem
        .step(action)
        .map_err(|error| StepError::BadArgument {
            step: action.to_string(),
            reason: error.to_string(),
        })
}

pub(crate) fn steps_of<P: Planning<C>, C: PlanCost>(
    problem: &P,
    actions: &[P::Action],
) -> Result<Vec<Step>, CheckError> {
    let step = |(index, action)| {
        step_of(problem, action).map_err(|error| CheckError::Step { index, error })
    };
    actions.iter().enumerate().map(step).collect()
}

impl Planning for Situation {
    fn situation(&self) -> &Situation {
        self
    }

    fn with_situation(&self, situation: Situation) -> Self {
        situation
    }

    fn action(&self, step: StepRef<'_>) -> NamedStep {
        self.named(step)
    }

    fn step(&self, action: &NamedStep) -> Result<Step, ProblemError> {
        Ok(action.step().clone())
    }
}
