//! What the user's system makes of the world.

use std::fmt::{Debug, Display};

use bevy_ecs::entity::Entity;
use search_core::__private::Named;
use search_core::{Building, PlanCost, Planning, Problem};

/// A problem that an [`Agent`](crate::Agent) can pursue. Every `problem!` struct is one.
pub trait AgentProblem:
    Problem<Cost: PlanCost, Action: Named + Debug + Display + PartialEq + Send + Sync>
    + Planning<<Self as AgentProblem>::Price>
    + Send
    + Sync
    + 'static
{
    #[doc(hidden)]
    type Price: PlanCost;
}

impl<P, C: PlanCost> AgentProblem for P
where
    P: Problem<Cost = C, Action: Named + Debug + Display + PartialEq + Send + Sync>,
    P: Planning<C> + Send + Sync + 'static,
{
    type Price = C;
}

/// The entities among an action's arguments.
pub(crate) fn targets(action: &impl Named) -> impl Iterator<Item = Entity> {
    action.parts().objects().copied()
}

/// The world as one agent sees it, and what that agent wants.
///
/// The system of a [`PlanningPlugin`](crate::PlanningPlugin) returns this, or what converts to it:
///
/// | Value | The agent |
/// | --- | --- |
/// | A problem | Pursues it from its start. |
/// | A [`Building`] | Grounds it in slices, within the budget, and then pursues it. |
/// | An array or a `Vec` of copies of one problem | Pursues the first that has something to do and can be done, from the start of the first. With none, it is idle. |
#[derive(Debug)]
pub struct Reading<P>(pub(crate) Source<P>);

#[derive(Debug)]
pub(crate) enum Source<P> {
    Goals(Vec<P>),
    Building(Building<P>),
}

impl<P: AgentProblem> From<P> for Reading<P> {
    fn from(problem: P) -> Self {
        vec![problem].into()
    }
}

impl<P: AgentProblem> From<Building<P>> for Reading<P> {
    fn from(building: Building<P>) -> Self {
        Self(Source::Building(building))
    }
}

impl<P: AgentProblem> From<Vec<P>> for Reading<P> {
    fn from(goals: Vec<P>) -> Self {
        Self(Source::Goals(goals))
    }
}

impl<P: AgentProblem, const N: usize> From<[P; N]> for Reading<P> {
    fn from(goals: [P; N]) -> Self {
        Vec::from(goals).into()
    }
}
