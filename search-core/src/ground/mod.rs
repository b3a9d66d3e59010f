//! Turns the lifted model into a task.
//!
//! Grounding assumes only what its [`Layout`] says: an atom with no slot keeps its given value.
//! So the task is right for every state that the layout can hold, reachable or not, and for any
//! goal. Whatever depends on one start or goal is left to the planner.
//!
//! It pauses as it goes, except within one formula. There the [`Meter`] checks the limits instead.

mod binder;
mod build;
mod calls;
mod cases;
mod error;
mod given;
mod halt;
mod join;
mod knowledge;
mod layout;
mod missing;
mod names;
mod numbering;
mod query;
mod reach;
mod reasons;
mod snaps;
mod steps;
mod tuples;
mod wishes;

use std::sync::Arc;

pub(crate) use calls::{CallRecord, Calls, Journal};
pub use error::ProblemError;
pub(crate) use given::Given;
pub(crate) use halt::finish;
pub(crate) use layout::{Content, Layout, Slot};
pub(crate) use search_model::meter::Meter;
pub(crate) use snaps::{PHANTOM, SnapBinder};
pub(crate) use tuples::{Tuples, atom_of, key, key_by};
pub(crate) use wishes::Wishes;

use search_model::costs::Price;

use crate::model::eval::Violation;
use crate::model::{Condition, Costs, GroundAtom, Instance, SymbolId, Value, Wish};
use crate::task::{Cursor, Failure, Guard, Lists, OpId, RealCosts, Task};
use binder::Binder;
use build::Builder;
use knowledge::{Knowledge, Stage};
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
    Wish,
}

/// What a grounding is to allow for, beyond the states that its layout can hold.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// Atoms that may vary, each with a value that it may have.
    pub seeds: &'a [(GroundAtom, Value)],
    /// The derived facts that this reads get rules, as those of the problem's own goal do.
    pub goal: Option<&'a Condition>,
    /// Likewise.
    pub wishes: &'a [Wish],
    /// The violations that a start has.
    pub lasting: &'a [Violation],
    pub leniency: &'a Leniency,
    pub calls: &'a CallRecord,
    /// Grounding fails if more steps than this can be reached.
    pub most_steps: usize,
}

/// The demands that an explanation drops, to see whether they are what stands in the way.
#[derive(Clone, Debug, Default)]
pub(crate) struct Leniency {
    /// In PDDL, a number with no value holds nothing up.
    pub ignores_missing: bool,
    pub may_worsen: Vec<Violation>,
    /// No step is ground, since a problem with tasks has no use for them.
    pub skips_operators: bool,
}

impl Leniency {
    pub fn is_none(&self) -> bool {
        !self.ignores_missing && self.may_worsen.is_empty() && !self.skips_operators
    }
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
    /// The violations that may have reasons which their tests do not read.
    pub folded_violations: Vec<u32>,
    /// Some of the rules serve only the requested goal.
    pub has_rules_for_goal: bool,
    /// Something reads a number that may have no value, and that is no error.
    pub has_gaps: bool,
    /// The steps that could be reached if nothing were undone.
    pub reached_steps: usize,
    /// What the steps really cost, if the task counts `f64`s in units of its own.
    real_costs: Option<RealCosts>,
    knowledge: Knowledge,
    bytes: usize,
}

impl Grounding {
    /// Grounds for every state that `layout` can hold, extending it by what those can lead to.
    pub async fn new(
        instance: &Arc<Instance>,
        given: &Given,
        mut layout: Layout,
        request: &Request<'_>,
        meter: &Meter,
    ) -> Result<Self, ProblemError> {
        let (domain, pace) = (&instance.domain, &meter.pace);
        let strata = (domain.strata()).map_err(|symbol| ProblemError::Unstratified {
            name: domain.symbol(symbol).name.clone(),
        })?;
        pace.set_bytes(given.bytes);
        let mut knowledge = Knowledge::new(instance, given, &layout, request, pace).await;
        let mut binder = Binder {
            calls: request.calls.open(),
            ..Binder::default()
        };
        let steps = reach::explore(&mut knowledge, &strata, &mut binder, request, meter).await?;
        let reached_steps = steps.len();
        binder.gaps = 0;
        let numbers = numbering::number(&mut knowledge, given, &mut layout, pace).await;
        pace.set_bytes(knowledge.bytes() + steps.bytes());

        let mut builder = Builder::new(&knowledge, meter, &mut binder);
        let steps = builder.operators(&steps, &layout).await?;
        let violations = builder.constraints().await?;
        for violation in request.lasting {
            builder.let_last(violation, request.leniency.may_worsen.contains(violation))?;
            pace.work(0).await;
        }
        let mut has_rules_for_goal = false;
        if !domain.rules.is_empty() || domain.follows_pddl() {
            builder.goal(&instance.goal)?;
            for wish in &instance.wishes {
                builder.goal(&wish.condition)?;
            }
            builder.rules(&strata).await?;
            if let Some(goal) = request.goal {
                let shared = builder.parts.rules.len();
                builder.goal(goal)?;
                for wish in request.wishes {
                    builder.goal(&wish.condition)?;
                }
                builder.rules(&strata).await?;
                has_rules_for_goal = builder.parts.rules.len() > shared;
            }
        }
        let (mut parts, needs) = (builder.parts, builder.needs);
        let is_folded: Vec<_> = (domain.constraints.iter())
            .map(|constraint| reasons::may_be_folded(domain, &constraint.body))
            .collect();
        let folded_violations = (0..violations.len() as u32)
            .filter(|&at| is_folded[violations[at][0] as usize])
            .collect();

        (pace.sort_by(&mut parts.rules, |a, b| a.head.cmp(&b.head))).await;
        let mut packer = layout.packer;
        packer.bits = 64 * packer.words();
        if let Stage::Numbered(vars) = &mut knowledge.stage {
            for rule in &parts.rules {
                vars.place(vars.var_id(rule.head), packer.field(1));
            }
            parts.vars = vars.clone();
        }
        parts.numbers = numbers;
        parts.words = packer.words();
        parts.conflicts_block = domain.follows_pddl();
        let real_costs = (domain.costs == Costs::Real).then(|| {
            let worths = instance.wishes.iter().filter_map(|wish| wish.worth.word());
            RealCosts::take_from(&mut parts.ops, worths, &layout.initial)
        });
        let named_bytes = real_costs.as_ref().map_or(0, RealCosts::bytes)
            + knowledge.bytes()
            + steps.bytes()
            + violations.bytes()
            + binder.calls.bytes();
        request.calls.close(binder.calls);
        pace.set_bytes(named_bytes + parts.ops.bytes());
        let task = Task::new(parts, pace).await;
        Ok(Self {
            bytes: named_bytes + task.bytes(),
            task,
            layout,
            steps,
            violations,
            needs,
            folded_violations,
            has_rules_for_goal,
            has_gaps: binder.gaps > 0,
            reached_steps,
            real_costs,
            knowledge,
        })
    }

    pub fn instance(&self) -> &Instance {
        &self.knowledge.instance
    }

    /// Whether some operator writes atoms of this symbol.
    #[inline]
    pub fn is_written(&self, symbol: SymbolId) -> bool {
        self.knowledge.symbols[symbol as usize].written
    }

    /// Grounds a goal, unless it reads a derived fact that has no rule here.
    pub fn goal(
        &self,
        condition: &Condition,
        meter: &Meter,
    ) -> Result<Option<(Guard, Vec<Need>)>, ProblemError> {
        let mut binder = Binder::default();
        let mut builder = Builder::new(&self.knowledge, meter, &mut binder);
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

    /// The first operator of the step that `op` is a case of.
    #[inline]
    pub fn first_case(&self, op: OpId) -> OpId {
        match self.steps.assumed(op) {
            [] => op,
            _ => self.steps.siblings(op).start,
        }
    }

    /// The price of a step from `before`, for which the task counts these units.
    #[inline]
    pub fn price(&self, op: OpId, units: u64, before: &[u64]) -> Result<Price, Failure> {
        match &self.real_costs {
            None => Ok(Price::Units(units)),
            Some(costs) => costs.of(op, &self.task.vars, before).map(Price::Real),
        }
    }

    /// Takes a step if it applies, and gives its price.
    #[inline]
    pub fn take(&self, op: OpId, cursor: &mut Cursor<'_>) -> Result<Option<Price>, Failure> {
        if self.real_costs.is_none() {
            return Ok(cursor.step(op)?.map(Price::Units));
        }
        let price = self.price(op, 0, cursor.state());
        cursor.step(op)?.map(|_| price).transpose()
    }

    pub fn step_count(&self) -> usize {
        self.steps.count
    }

    /// Its memory, with that of the problem as it was given.
    pub fn bytes(&self) -> usize {
        self.bytes
    }
}
