//! Turns the lifted model into a task.
//!
//! Grounding assumes only what its [`Layout`] says: an atom with no slot keeps its initial value.
//! So the task is right for every state that the layout can hold, reachable or not, and for any
//! goal. Whatever depends on one start or goal is left to the planner.

mod binder;
mod build;
mod cases;
mod error;
mod given;
mod inlining;
mod join;
mod knowledge;
mod layout;
mod meter;
mod names;
mod numbering;
mod query;
mod reach;
mod steps;
mod tuples;

use std::sync::Arc;

pub use error::ProblemError;
pub(crate) use given::Given;
pub(crate) use layout::{Content, Layout};
pub(crate) use meter::Meter;
pub(crate) use tuples::{Tuples, atom_of, key};

use crate::model::{Condition, GroundAtom, Instance, SymbolId};
use crate::task::{Field, Guard, Lists, OpId, Task};
use binder::{Binder, Context};
use build::Builder;
use cases::Meanings;
use knowledge::Knowledge;
use steps::Steps;

/// A read of a value that the problem does not give, and that a start state therefore must.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    pub atom: GroundAtom,
    pub reader: Reader,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Reader {
    Step(OpId),
    Constraint(u32),
    Rule(SymbolId),
    Goal,
}

/// A task, and what its parts mean in the model.
#[derive(Debug)]
pub(crate) struct Grounding {
    pub task: Task,
    /// Says what the first words of the task's states hold. Derived variables follow.
    pub layout: Layout,
    steps: Steps,
    /// The constraint and the arguments of each violation.
    pub violations: Lists<u32>,
    pub needs: Vec<Need>,
    /// The field of each object-valued slot, and how many of its codes are known here.
    pub codes: Vec<(Field, u64)>,
    knowledge: Knowledge,
    /// The atom behind each variable.
    var_atoms: Vec<u32>,
    bytes: usize,
}

impl Grounding {
    /// Grounds for every state that `layout` can hold, extending it by what those can lead to.
    /// The derived facts that `goals` read get rules.
    pub fn new(
        instance: &Arc<Instance>,
        given: &Given,
        mut layout: Layout,
        goals: &[Condition],
        meter: &Meter,
    ) -> Result<Self, ProblemError> {
        let strata = instance
            .domain
            .strata()
            .map_err(|symbol| ProblemError::Unstratified {
                name: instance.domain.symbol(symbol).name.clone(),
            })?;
        meter.set_given_bytes(given.bytes);
        let mut knowledge = Knowledge::new(instance, given, &layout, meter)?;
        let mut binder = Binder::default();
        let steps = reach::explore(&mut knowledge, &strata, &mut binder, meter)?;
        let numbering = numbering::seal(&mut knowledge, given, &mut layout, meter)?;
        let fixed_bytes = given.bytes + layout.bytes() + size_of_val(&*numbering.var_atoms);
        meter.set_given_bytes(fixed_bytes);

        let mut builder = Builder::new(
            Context {
                knowledge: &knowledge,
                meter,
            },
            &mut binder,
        );
        let meanings = Meanings {
            knowledge: &knowledge,
            layout: &layout,
            var_atoms: &numbering.var_atoms,
        };
        let steps = builder.operators(&steps, meanings)?;
        let violations = builder.constraints()?;
        if !instance.domain.rules.is_empty() {
            for goal in goals {
                builder.goal(goal)?;
            }
            builder.rules(&numbering.var_atoms, &strata)?;
        }
        let Builder {
            mut parts, needs, ..
        } = builder;

        let mut packer = layout.packer;
        packer.bits = 64 * packer.words();
        for rule in &parts.rules {
            knowledge
                .vars
                .place(knowledge.vars.var_id(rule.head), packer.field(1));
        }
        parts.vars = knowledge.vars.clone();
        parts.numbers = numbering.numbers;
        parts.words = packer.words();
        let named_bytes = knowledge.bytes() + steps.bytes() + violations.bytes();
        meter.set_table_bytes(named_bytes + parts.ops.bytes());
        let task = meter.run(async |pace| Task::new(parts, pace).await)?;
        let codes = layout.slots.iter().filter_map(|slot| match &slot.content {
            Content::Object { values } => Some((slot.field, values.len() as u64)),
            _ => None,
        });
        let codes = codes.collect();
        Ok(Self {
            bytes: fixed_bytes + named_bytes + task.bytes(),
            task,
            layout,
            steps,
            violations,
            needs,
            codes,
            knowledge,
            var_atoms: numbering.var_atoms,
        })
    }

    pub fn instance(&self) -> &Instance {
        &self.knowledge.instance
    }

    /// Grounds a goal, unless it reads a derived fact that has no rule here.
    pub fn goal(
        &self,
        condition: &Condition,
        meter: &Meter,
    ) -> Result<Option<(Guard, Vec<Need>)>, ProblemError> {
        let mut binder = Binder::default();
        let mut builder = Builder::new(
            Context {
                knowledge: &self.knowledge,
                meter,
            },
            &mut binder,
        );
        let goal = builder.goal(condition)?;
        Ok(builder.demands_are_met().then_some(goal))
    }

    /// A ground operator for a lifted one followed by its arguments. See [`Self::case_in`].
    pub fn op(&self, step: &[u32]) -> Option<OpId> {
        self.steps.find(step)
    }

    /// The operator that takes the same step as `op` in this state, if any does.
    #[inline]
    pub fn case_in(&self, op: OpId, state: &[u64]) -> OpId {
        self.steps
            .case_in(op, |fact| self.task.vars.var_of(fact).fact_in(state))
    }

    pub fn step_count(&self) -> usize {
        self.steps.count
    }

    /// Its memory, with that of the problem as it was given.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
