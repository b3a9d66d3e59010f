//! What a search returns.

use super::{Problem, Trail};
use std::fmt::{self, Debug, Display};
use std::hash::{Hash, Hasher};
use std::ops::AddAssign;
use std::sync::Arc;

use search_model::Decomposition;

/// The work that a search did. The same input gives the same counts, except that a replan
/// does less once its problem has kept tables for the goal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stats {
    /// States whose successors were asked for.
    pub expanded: u64,
    /// Successors produced, repeats included.
    pub generated: u64,
    /// Calls of the heuristic.
    pub evaluated: u64,
    /// Expanded states that went back on the frontier because a cheaper path was found.
    pub reopened: u64,
}

impl AddAssign for Stats {
    fn add_assign(&mut self, other: Self) {
        self.expanded += other.expanded;
        self.generated += other.generated;
        self.evaluated += other.evaluated;
        self.reopened += other.reopened;
    }
}

impl Display for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} expanded, {} generated, {} evaluated",
            self.expanded, self.generated, self.evaluated
        )
    }
}

/// A sequence of actions, with the states that it passes through.
///
/// It prints as a numbered list, one action to a line. Two plans are equal when their states,
/// actions and costs are, however much work each took to find.
///
/// ```
/// # use search_core::prelude::*;
/// let problem = FnProblem::new(1, |&n: &u32| [("double", n * 2, 3), ("add", n + 1, 1)], |&n| n == 8);
/// let plan = Search::uniform_cost().run(&problem)?;
/// assert_eq!((plan.start(), plan.end(), plan.cost()), (&1, &8, 6));
/// assert_eq!(plan.iter().last(), Some(&"double"));
/// assert!(plan.to_string().starts_with("1. add\n2. add\n"));
/// # Ok::<(), NoPlan>(())
/// ```
#[derive(Clone)]
pub struct Plan<State, Action, Cost> {
    states: Trail<State>,
    actions: Vec<Action>,
    cost: Cost,
    decomposition: Option<Arc<Decomposition>>,
    pub(crate) stats: Stats,
}

/// The type of the plans for the problem `P`.
pub type PlanFor<P> = Plan<<P as Problem>::State, <P as Problem>::Action, <P as Problem>::Cost>;

impl<State, Action, Cost: Copy> Plan<State, Action, Cost> {
    /// `states` holds the start and the state after each action.
    pub(crate) fn new(states: Vec<State>, actions: Vec<Action>, cost: Cost, stats: Stats) -> Self {
        debug_assert_eq!(states.len(), actions.len() + 1);
        Self::along(Trail::Listed(states), actions, cost, stats)
    }

    pub(crate) fn along(
        states: Trail<State>,
        actions: Vec<Action>,
        cost: Cost,
        stats: Stats,
    ) -> Self {
        Self {
            states,
            actions,
            cost,
            decomposition: None,
            stats,
        }
    }

    pub(crate) fn decomposed(mut self, decomposition: Arc<Decomposition>) -> Self {
        self.decomposition = Some(decomposition);
        self
    }

    /// How the steps come from the problem's tasks, if it has any.
    /// [`Hierarchical::tree`](crate::Hierarchical::tree) gives this in the user's own types.
    pub fn decomposition(&self) -> Option<&Decomposition> {
        self.decomposition.as_deref()
    }

    /// The actions, in order.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The actions, one by one.
    pub fn iter(&self) -> std::slice::Iter<'_, Action> {
        self.actions.iter()
    }

    /// The actions, without the rest of the plan.
    pub fn into_actions(self) -> Vec<Action> {
        self.actions
    }

    /// The start, and the state after each action. A [`Planner`](crate::Planner)'s plan works them
    /// out when they are first asked for.
    pub fn states(&self) -> &[State] {
        self.states.states()
    }

    /// The state in which the plan begins.
    pub fn start(&self) -> &State {
        self.states.start()
    }

    /// The state in which the plan ends.
    pub fn end(&self) -> &State {
        self.states.ends()[1]
    }

    /// Each step as `(state before, action, state after)`.
    pub fn steps(
        &self,
    ) -> impl ExactSizeIterator<Item = (&State, &Action, &State)> + DoubleEndedIterator {
        let moves = self.states().windows(2).zip(&self.actions);
        moves.map(|(states, action)| (&states[0], action, &states[1]))
    }

    /// The sum of the costs of the steps.
    pub fn cost(&self) -> Cost {
        self.cost
    }

    /// The number of actions.
    pub fn len(&self) -> usize {
        self.actions.len()
    }

    /// Whether the plan ends where it starts, with no action.
    pub fn is_empty(&self) -> bool {
        self.actions.is_empty()
    }

    /// The work done up to the moment when this plan was found.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }
}

impl<S: PartialEq, A: PartialEq, C: PartialEq> PartialEq for Plan<S, A, C> {
    fn eq(&self, other: &Self) -> bool {
        self.cost == other.cost
            && self.actions == other.actions
            && self.decomposition == other.decomposition
            && self.states.agrees_with(&other.states)
    }
}

impl<S: Eq, A: Eq, C: Eq> Eq for Plan<S, A, C> {}

/// Hashes the actions alone.
impl<S, A: Hash, C> Hash for Plan<S, A, C> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.actions.hash(hasher);
    }
}

impl<S, A, C> IntoIterator for Plan<S, A, C> {
    type Item = A;
    type IntoIter = std::vec::IntoIter<A>;

    fn into_iter(self) -> Self::IntoIter {
        self.actions.into_iter()
    }
}

impl<'a, S, A, C> IntoIterator for &'a Plan<S, A, C> {
    type Item = &'a A;
    type IntoIter = std::slice::Iter<'a, A>;

    fn into_iter(self) -> Self::IntoIter {
        self.actions.iter()
    }
}

/// Leaves out the states, which can be very large.
impl<S, A: Debug, C: Debug> Debug for Plan<S, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Plan")
            .field("actions", &self.actions)
            .field("cost", &self.cost)
            .field("stats", &self.stats)
            .finish_non_exhaustive()
    }
}

impl<S, A: Display, C> Display for Plan<S, A, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(digits) = self.actions.len().checked_ilog10() else {
            return f.write_str("(nothing to do)");
        };
        let width = digits as usize + 1;
        for (number, action) in (1usize..).zip(&self.actions) {
            let separator = if number == 1 { "" } else { "\n" };
            write!(f, "{separator}{number:>width$}. {action}")?;
        }
        Ok(())
    }
}
