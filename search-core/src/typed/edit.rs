//! Reads and edits a state in the user's own types.

use std::borrow::Borrow;

use super::goal::Goal;
use super::named::{Assembled, Named, Vocabulary};
use super::object::IntoObject;
use super::objects::{Bindings, Objects};
use super::valued::Valued;
use super::worth::Worth;
use crate::api::planning::steps_of;
use crate::api::tasks::{decompose, plan_of};
use crate::model::{GroundAtom, Step, Value, Wish};
use crate::search::{PlanFor, Trail};
use crate::{CheckError, Missing, Plan, PlanCost, Planning, ProblemError, Situation, State, Stats};

/// What a [`problem!`](crate::problem) struct can do with the facts of its domain: read and edit a
/// state, and take a new goal.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod camp {
///         state { has_axe; wood: i64; }
///         op chop() { pre: has_axe; set: wood += 3; }
///         op gather() { set: wood += 1; }
///     }
/// }
/// problem! { struct Camp for camp { init: wood = 0; } }
///
/// let problem = Camp::new()?;
/// let mut now = problem.start();
/// problem.set(&mut now, camp::has_axe(), true)?;
/// problem.set_value(&mut now, camp::wood(), 2)?;
///
/// let plan = problem.starting_at(&now)?.with_goal(camp::wood().at_least(8))?.solve()?;
/// assert_eq!(plan.actions(), [camp::Action::Chop; 2]);
/// assert!(problem.holds(plan.end(), camp::has_axe()));
/// assert_eq!(problem.value(plan.end(), camp::wood()), Some(8));
/// assert_eq!(problem.facts(plan.end()), [camp::has_axe()]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Typed<C: PlanCost = u64>: Planning<C> {
    /// The `Fact` enum of the domain.
    type Fact: Vocabulary;

    /// Makes a fact true or false in `state`. No constraint is checked.
    ///
    /// # Errors
    /// Refuses a derived fact, an object that the problem does not list, and another problem's
    /// state.
    fn set(
        &self,
        state: &mut State,
        fact: impl Borrow<Self::Fact>,
        holds: bool,
    ) -> Result<(), ProblemError> {
        let situation = self.situation();
        let atom = Objects::of(situation.instance()).atom(&fact.borrow().parts())?;
        write(situation, state, &atom, Value::Truth(holds))
    }

    /// Gives a number or an object-valued state a value in `state`. No constraint is checked.
    ///
    /// # Errors
    /// Refuses an object that the problem does not list, an `f64` that is not finite, and another
    /// problem's state.
    fn set_value<V: Valued<Self::Fact>>(
        &self,
        state: &mut State,
        name: V,
        value: impl IntoObject<V::Value>,
    ) -> Result<(), ProblemError> {
        let situation = self.situation();
        let objects = Objects::of(situation.instance());
        write(
            situation,
            state,
            &objects.atom(&name.key().parts())?,
            name.encode(&value.into_object(), objects)?,
        )
    }

    /// Whether a fact, stated or derived, holds in `state`. One about an unlisted object does not.
    #[must_use]
    fn holds(&self, state: &State, fact: impl Borrow<Self::Fact>) -> bool {
        let atom = objects_of::<Self::Fact>(state)
            .and_then(|objects| objects.known_atom(&fact.borrow().parts()));
        atom.is_some_and(|atom| state.get(&atom) == Some(Value::Truth(true)))
    }

    /// What a number or an object-valued state holds in `state`, if it was ever given a value.
    #[must_use]
    fn value<V: Valued<Self::Fact>>(&self, state: &State, name: V) -> Option<V::Value> {
        let objects = objects_of::<Self::Fact>(state)?;
        let atom = objects.known_atom(&name.key().parts())?;
        let (value, import) = (state.get(&atom)?, objects.import.as_ref());
        name.decode(
            import.map_or(value, |it| it.shown(atom.symbol, value)),
            objects,
        )
    }

    /// The facts that are true in `state`, in the order of their declarations and then of their
    /// objects. Derived facts are left out; [`holds`](Self::holds) computes them.
    #[must_use]
    fn facts(&self, state: &State) -> Vec<Self::Fact> {
        let Some(objects) = objects_of::<Self::Fact>(state) else {
            return Vec::new();
        };
        let facts = state
            .entries()
            .into_iter()
            .filter(|(atom, value)| *value == Value::Truth(true) && objects.is_declared(atom));
        facts.map(|(atom, _)| assembled(&atom, objects)).collect()
    }

    /// The fact that a link of a [`WhyNot`](crate::WhyNot) of this problem names, unless that
    /// condition is a negation or a comparison.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// # ops! { mod camp { state { wood; fire; } op light() { pre: wood; add: fire; } } }
    /// # problem! { #[allow(deprecated)] struct Camp for camp { goal: fire; } }
    /// let problem = Camp::new()?;
    /// let Some(WhyNot::Unreachable { chain, .. }) = problem.why_not() else { panic!() };
    /// assert_eq!(problem.missing_fact(&chain[1]), Some(camp::wood()));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[must_use]
    fn missing_fact(&self, missing: &Missing) -> Option<Self::Fact> {
        let objects = Objects::of(self.situation().instance());
        (missing.fact.as_ref())
            .filter(|atom| objects.is_declared(atom))
            .map(|atom| assembled(atom, objects))
    }

    /// A cheap copy of this problem with another goal: a fact, or a [`Goal`]. It keeps its wishes,
    /// tasks and events, but not its deadlines, which are part of the old goal.
    ///
    /// # Errors
    /// Refuses a goal that names an unlisted object, reads a value that was never given, or nests
    /// more than 128 levels deep.
    fn with_goal(&self, goal: impl Into<Goal<Self::Fact>>) -> Result<Self, ProblemError> {
        let situation = self.situation();
        let objects = Objects::of(situation.instance());
        let mut condition = goal.into().condition(objects)?;
        if let Some(import) = &objects.import {
            import.restate(&mut condition)?;
        }
        Ok(self.with_situation(situation.with_condition(condition)?))
    }

    /// A cheap copy of this problem with other wishes, each a fact or a [`Goal`] with its worth.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// # ops! { mod camp { state { fed; warm; } op eat() { add: fed; cost: 5; } op light() { add: warm; cost: 5; } } }
    /// # problem! { struct Evening for camp {} }
    /// let evening = Evening::new()?.with_wishes([(camp::fed(), 20), (camp::warm(), 3)])?;
    /// let plan = evening.solve()?;
    /// assert_eq!((plan.actions(), plan.cost()), (&[camp::Action::Eat][..], 5 + 3));
    /// assert_eq!(evening.missed(plan.end()), [1]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Those of [`with_goal`](Self::with_goal), and a worth that is negative or not finite.
    fn with_wishes(
        &self,
        wishes: impl IntoIterator<Item = (impl Into<Goal<Self::Fact>>, impl Worth<C>)>,
    ) -> Result<Self, ProblemError> {
        let situation = self.situation();
        let objects = Objects::of(situation.instance());
        let wishes = wishes
            .into_iter()
            .map(|(goal, worth)| Ok(Wish::new(goal.into().condition(objects)?, worth.value()?)));
        let mut wishes = wishes.collect::<Result<Vec<_>, ProblemError>>()?;
        if let Some(import) = &objects.import {
            wishes
                .iter_mut()
                .try_for_each(|wish| import.restate_wish(wish))?;
        }
        Ok(self.with_situation(situation.wishing(&wishes)?))
    }

    /// Makes a plan of actions that were stored or written by hand, if they lead from this
    /// problem's start to its goal. With tasks, it gets the cheapest decomposition that has those steps.
    ///
    /// # Errors
    /// Names the first step that cannot be taken, or the part of the goal that is not met.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
    /// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 20; } }
    /// let rush = Rush::new()?;
    /// assert_eq!(rush.restore(vec![mine::Action::Dig; 2])?.cost(), 2);
    /// assert!(rush.restore(vec![mine::Action::Dig]).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    fn restore(&self, actions: Vec<Self::Action>) -> Result<PlanFor<Self>, CheckError> {
        let situation = self.situation();
        if situation.tasks().is_some() {
            let solution = decompose(
                situation,
                situation.start_state(),
                &steps_of(self, &actions)?,
            )?;
            return Ok(plan_of(self, solution, Stats::default()));
        }
        let cost = self.check(self.situation().start_state(), &actions)?;
        let trail = trail(self.situation().clone(), steps_of(self, &actions)?);
        Ok(Plan::along(trail, actions, cost, Stats::default()))
    }
}

#[inline]
fn write(
    situation: &Situation,
    state: &mut State,
    atom: &GroundAtom,
    value: Value,
) -> Result<(), ProblemError> {
    let instance = situation.instance();
    match &Objects::of(instance).import {
        None => situation.write(state, atom, value),
        Some(import) => situation.write(state, atom, import.held(instance, atom, value)?),
    }
}

fn assembled<F: Assembled>(atom: &GroundAtom, objects: &Objects) -> F {
    let args = &atom.args;
    F::assemble(atom.symbol, Bindings { objects, args })
}

/// The states along steps that have been checked.
fn trail(situation: Situation, steps: Vec<Step>) -> Trail<State> {
    let start = situation.start_state().clone();
    let take = move |state: &State, step: &Step| {
        let taken = situation.take_step(state, step);
        taken.expect("the steps have been checked").0
    };
    let end = steps
        .iter()
        .fold(start.clone(), |state, step| take(&state, step));
    Trail::deferred([start, end], move |start| {
        let mut steps = steps.iter();
        let next = |state: &State| Some(take(state, steps.next()?));
        std::iter::successors(Some(start.clone()), next).collect()
    })
}

/// The objects that the ids in `state` stand for, unless it belongs to another domain.
fn objects_of<F: Named>(state: &State) -> Option<&Objects> {
    Objects::find(state.instance()).filter(|objects| std::ptr::eq(objects.schema, F::schema()))
}
