//! Runs the lifted model directly, and validates plans with it.
//!
//! This is the engine's independent judge, so it shares no code with the grounder.

mod candidates;
mod decomposition;
mod derived;
mod effects;
mod error;
#[cfg(feature = "pddl")]
pub(crate) mod interleaved;
mod print;
mod probe;
mod schedule;
mod snapshot;
#[cfg(feature = "pddl")]
pub(crate) mod table;
mod unmet;
mod unscaled;
mod wishes;
mod world;
mod worsening;

use std::borrow::Cow;

pub use error::{CheckError, Fault, StepError};
pub use schedule::{Breach, ScheduleError, Totals};
#[doc(hidden)]
pub use schedule::{Progress, Standing, Underway};
pub use snapshot::Snapshot;

use super::costs::Price;
use super::{Args, Condition, Costs, Instance, Real, Step, Wish};
use derived::Definitions;
use world::World;

/// A constraint's position in [`Domain::constraints`](super::Domain::constraints), and the binding
/// of its parameters.
pub type Violation = (u32, Args);

/// Evaluates conditions and takes steps on the lifted model, without grounding it.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// let instance = Rush::new()?.situation().to_instance();
/// let interpreter = search_core::model::eval::Interpreter::new(&instance);
/// assert_eq!(interpreter.holds(&interpreter.start(), &instance.goal), Ok(false));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Interpreter<'a> {
    instance: &'a Instance,
    definitions: Definitions<'a>,
    wishes: &'a [Wish],
}

impl<'a> Interpreter<'a> {
    /// An interpreter of `instance`.
    pub fn new(instance: &'a Instance) -> Self {
        Self {
            instance,
            definitions: Definitions::of(&instance.domain),
            wishes: &instance.wishes,
        }
    }

    /// The instance's start state.
    pub fn start(&self) -> Snapshot {
        self.instance.init.iter().cloned().collect()
    }

    /// Whether a condition with no free variables holds.
    ///
    /// # Errors
    /// Fails if a part that is needed for the answer has no value.
    pub fn holds(&self, state: &Snapshot, closed: &Condition) -> Result<bool, Fault> {
        self.world(state).holds(closed, &mut Vec::new())
    }

    /// Every broken `never`, in rising order.
    ///
    /// # Errors
    /// Fails if a constraint has no value.
    pub fn violations(&self, state: &Snapshot) -> Result<Vec<Violation>, Fault> {
        self.world(state).violations()
    }

    /// The true derived facts of one symbol. One that cannot be evaluated is false.
    #[doc(hidden)]
    pub fn derived_facts(&self, state: &Snapshot, symbol: u32) -> Vec<super::GroundAtom> {
        let variable = |&ty| super::Variable {
            name: String::new(),
            extent: super::Extent::Objects(ty),
        };
        let params = &self.instance.domain.symbol(symbol).params;
        let variables: Vec<_> = params.iter().map(variable).collect();
        let (mut world, mut facts) = (self.world(state), Vec::new());
        let mut visit = |world: &mut World<'_>, args: &mut Vec<u32>| {
            let args = args[..].into();
            let fact = super::GroundAtom { symbol, args };
            facts.extend((world.derive(fact.clone()) == Ok(true)).then_some(fact));
            Ok(())
        };
        let visited = world.for_each(&variables, &Condition::TRUE, &mut Vec::new(), &mut visit);
        visited.map_or_else(|_| Vec::new(), |()| facts)
    }

    /// The state after a step, and the step's cost in [units](Costs::scale).
    ///
    /// # Errors
    /// Refuses a step whose precondition is false, that cannot be evaluated, or that causes or
    /// worsens a violation.
    pub fn apply(&self, state: &Snapshot, step: &Step) -> Result<(Snapshot, u64), StepError> {
        let (after, price) = self.successor(state, step)?;
        Ok((after, price.units()))
    }

    /// Like [`apply`](Self::apply), with a cost of either kind.
    #[doc(hidden)]
    pub fn successor(&self, state: &Snapshot, step: &Step) -> Result<(Snapshot, Price), StepError> {
        let mut world = self.world(state);
        let cost = self.take(&mut world, step)?;
        let fault = |fault| self.fault_in(step, fault);
        let after = world.violations().map_err(fault)?;
        if !after.is_empty() {
            let before = self.violations(state).map_err(fault)?;
            self.refuse_harm(step, (state, &before), (&mut world, &after))?;
        }
        Ok((world.state.into_owned(), cost))
    }

    /// Replays a plan and gives its cost in [units](Costs::scale), with the wishes that it misses.
    ///
    /// # Errors
    /// Names the first step that cannot be taken, or what is wrong with the last state.
    pub fn validate(
        &self,
        start: &Snapshot,
        steps: &[Step],
        goal: &Condition,
    ) -> Result<u64, CheckError> {
        self.price(start, steps, goal).map(Price::units)
    }

    /// Like [`validate`](Self::validate), with a cost of either kind.
    #[doc(hidden)]
    pub fn price(
        &self,
        start: &Snapshot,
        steps: &[Step],
        goal: &Condition,
    ) -> Result<Price, CheckError> {
        self.replay(&mut self.world(start), steps, goal)
    }

    /// Like [`price`](Self::price), and gives the last state too.
    #[doc(hidden)]
    pub fn outcome(
        &self,
        start: &Snapshot,
        steps: &[Step],
        goal: &Condition,
    ) -> Result<(Snapshot, Price), CheckError> {
        let mut world = self.world(start);
        let cost = self.replay(&mut world, steps, goal)?;
        Ok((world.state.into_owned(), cost))
    }

    /// The numbers with no value that are read where a plan fails.
    #[doc(hidden)]
    pub fn missing_values(&self, steps: &[Step]) -> Vec<String> {
        let start = self.start();
        let mut world = self.world(&start);
        match self.replay(&mut world, steps, &self.instance.goal) {
            Ok(_) => Vec::new(),
            Err(_) => (world
                .missing
                .iter()
                .map(|atom| self.instance.atom_name(atom)))
            .collect(),
        }
    }

    fn replay(
        &self,
        world: &mut World<'_>,
        steps: &[Step],
        goal: &Condition,
    ) -> Result<Price, CheckError> {
        let mut violations = world.violations()?;
        let mut total = self.instance.domain.costs.nothing();
        for (index, step) in steps.iter().enumerate() {
            let failed = |error| CheckError::Step { index, error };
            let before = (!violations.is_empty()).then(|| Snapshot::clone(&world.state));
            let before = before.unwrap_or_default();
            let cost = self.take(world, step).map_err(failed)?;
            let after = world.violations();
            let after = after.map_err(|fault| failed(self.fault_in(step, fault)))?;
            self.refuse_harm(step, (&before, &violations), (world, &after))
                .map_err(failed)?;
            world.missing.clear();
            violations = after;
            total = total.plus(cost).ok_or(CheckError::CostOverflow)?;
        }
        if let Some(violation) = violations.first() {
            let constraint = self.instance.violation_name(violation);
            return Err(CheckError::Violated { constraint });
        }
        match world.unmet(goal, &[], &[])? {
            Some(condition) => Err(CheckError::GoalUnmet { condition }),
            None => (total.plus(self.missed_price_in(world)?)).ok_or(CheckError::CostOverflow),
        }
    }

    fn world<'w>(&'w self, state: &'w Snapshot) -> World<'w> {
        World::new(self.instance, &self.definitions, Cow::Borrowed(state))
    }

    /// Takes a step in place, without regard to the constraints.
    fn take(&self, world: &mut World<'_>, step: &Step) -> Result<Price, StepError> {
        self.check_arguments(step)?;
        world.tried = 0;
        let operator = &self.instance.domain.operators[step.operator as usize];
        let fault = |fault| self.fault_in(step, fault);
        let unmet = world.unmet(&operator.pre, &operator.params, &step.args);
        if let Some(condition) = unmet.map_err(fault)? {
            let step = self.instance.step_name(step);
            return Err(StepError::Unmet { step, condition });
        }
        let bindings = &mut step.args.to_vec();
        let cost = world.number(&operator.cost, bindings).map_err(fault)?;
        let cost = self.priced(cost).map_err(fault)?;
        world.perform(&operator.effects, bindings).map_err(fault)?;
        Ok(cost)
    }

    fn priced(&self, cost: i64) -> Result<Price, Fault> {
        let real = Real::from_word(cost);
        match (self.instance.domain.costs, cost) {
            (Costs::Real, ..0) => Err(Fault::NegativeRealCost { cost: real }),
            (Costs::Real, _) => Ok(Price::Real(real.get())),
            (_, ..0) => Err(Fault::NegativeCost { cost }),
            (_, _) => Ok(Price::Units(cost.unsigned_abs())),
        }
    }

    fn check_arguments(&self, step: &Step) -> Result<(), StepError> {
        let Some(operator) = self.instance.domain.operators.get(step.operator as usize) else {
            return Err(StepError::BadArgument {
                step: format!("operator {}", step.operator),
                reason: "the domain has no such operator".to_owned(),
            });
        };
        let (wanted, given) = (operator.params.len(), step.args.len());
        let mut bound = operator.params.iter().zip(&step.args);
        let reason = if wanted != given {
            format!("it takes {wanted} arguments, not {given}")
        } else if let Some((param, _)) =
            bound.find(|&(param, &arg)| !self.instance.admits(param.extent, arg))
        {
            let extent = self.instance.extent_name(param.extent);
            format!("the argument for `{}` is not in `{extent}`", param.name)
        } else {
            return Ok(());
        };
        let step = operator.name.clone();
        Err(StepError::BadArgument { step, reason })
    }

    /// Judges a step by the states around it, each with its violations.
    fn refuse_harm(
        &self,
        step: &Step,
        (before, old): (&Snapshot, &[Violation]),
        (after, new): (&mut World<'_>, &[Violation]),
    ) -> Result<(), StepError> {
        let names = |violation| {
            (
                self.instance.step_name(step),
                self.instance.violation_name(violation),
            )
        };
        if let Some(caused) = new.iter().find(|v| old.binary_search(v).is_err()) {
            let (step, constraint) = names(caused);
            return Err(StepError::Forbidden { step, constraint });
        }
        for lasting in new {
            let is_worse = after.is_worse_than(&mut self.world(before), lasting);
            if is_worse.map_err(|fault| self.fault_in(step, fault))? {
                let (step, constraint) = names(lasting);
                return Err(StepError::Worsens { step, constraint });
            }
        }
        Ok(())
    }

    fn fault_in(&self, step: &Step, fault: Fault) -> StepError {
        let step = self.instance.step_name(step);
        StepError::Fault { step, fault }
    }
}
