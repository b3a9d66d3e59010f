//! When a PDDL action could gain by overlapping itself, which the search allows only a few times.

use crate::pace::Pace;
use crate::search::Invalid;
use crate::task::{Expr, FactId, OpId, Test, Write};
use crate::temporal::change::{self, Change, Delta};
use crate::temporal::compile::{Role, goal_reads_events};
use crate::temporal::ground::Timed;

/// A step of fixed duration that only gives fixed values, at its end. A copy that overlaps it is of
/// use only if something takes such a value away while the step's `during` goes on holding.
struct Repeater {
    op: OpId,
    gives: Vec<Delta>,
    during: Vec<FactId>,
}

pub(super) struct Copies {
    pub is_worthwhile: Vec<bool>,
    /// By operator.
    repeaters: Vec<Repeater>,
    /// The least bound of a node at which a copy of one of those was refused, and at which one was undone.
    refused: f64,
    undone: f64,
}

impl Copies {
    pub async fn new(timed: &Timed, pace: &Pace) -> Result<Self, Invalid> {
        let (is_worthwhile, mut repeaters) = (worth_copying(timed, pace).await?, Vec::new());
        // A step that changes nothing may still make a schedule last until an event.
        let may_wait = goal_reads_events(&timed.problem);
        for op in (timed.task().ops.ids()).filter(|&op| is_worthwhile[op as usize] && !may_wait) {
            let activity = timed.activity(op, pace)?;
            let Some(gives) = activity.end.fixed.as_deref().map(change::real) else {
                continue;
            };
            let is_fixed = |it: &Delta| matches!(it.change, Change::Fact(_) | Change::Set(_));
            let earlier = [&activity.uses, &activity.start, &activity.plain];
            if matches!(activity.duration, Expr::Constant(_))
                && earlier.iter().all(|moment| moment.whens.is_empty())
                && gives.iter().all(is_fixed)
            {
                let facts = (activity.during.pre.conjuncts().iter()).filter_map(|it| match *it {
                    Test::Fact(fact) => Some(fact),
                    _ => None,
                });
                // A derived fact may fail between two happenings of one instant.
                let is_stated = |&it: &FactId| timed.derivation(timed.vars().var_id(it)).is_empty();
                repeaters.push(Repeater {
                    op,
                    gives: gives.to_vec(),
                    during: facts.filter(is_stated).collect(),
                });
            }
        }
        Ok(Self {
            is_worthwhile,
            repeaters,
            refused: f64::INFINITY,
            undone: f64::INFINITY,
        })
    }

    pub fn only_repeats(&self, op: OpId) -> bool {
        self.repeaters.binary_search_by_key(&op, |it| it.op).is_ok()
    }

    pub fn note_refusal(&mut self, bound: f64) {
        self.refused = self.refused.min(bound);
    }

    /// Looks at one happening, from a node with this bound. Gives the work that it took.
    pub fn note_change(
        &mut self,
        timed: &Timed,
        [before, after]: [&[u64]; 2],
        bound: f64,
    ) -> usize {
        if bound >= self.undone || before == after {
            return 0;
        }
        let vars = timed.vars();
        let is_given = |delta: &Delta, state: &[u64]| match delta.change {
            Change::Fact(fact) => vars.holds(fact, state),
            Change::Set(value) => state[delta.resource as usize - vars.vars.len()] as i64 == value,
            _ => false,
        };
        let is_undone = |step: &Repeater| {
            (step.gives.iter()).any(|it| is_given(it, before) && !is_given(it, after))
                && vars.all_hold(&step.during, before)
                && vars.all_hold(&step.during, after)
        };
        if self.repeaters.iter().any(is_undone) {
            self.undone = bound;
        }
        4 * self.repeaters.len()
    }

    /// No schedule that needs a refused copy of a [`Repeater`] costs less than this.
    pub fn doubt(&self) -> f64 {
        self.refused.max(self.undone)
    }
}

/// For each step, whether overlapping itself could achieve anything. It cannot if it only gives
/// variables values that nothing ever takes away.
async fn worth_copying(timed: &Timed, pace: &Pace) -> Result<Vec<bool>, Invalid> {
    let (mut is_worth, vars) = (vec![false; timed.task().ops.len()], timed.vars());
    let mut writes = Vec::new();
    for op in timed
        .task()
        .ops
        .ids()
        .filter(|&op| timed.is_pddl() && matches!(timed.role(op), Role::Start(_)))
    {
        let activity = timed.activity(op, pace)?;
        let whens = activity.start.whens.iter().chain(&activity.end.whens);
        writes.extend(
            whens
                .flat_map(|when| &when.writes)
                .map(|write| (op, write.fact())),
        );
        is_worth[op as usize] = activity.start.fixed.is_none() || activity.end.fixed.is_none();
        pace.work(32).await;
    }
    let mut is_made = vec![false; vars.facts.len()];
    let classical = timed
        .task()
        .ops
        .ids()
        .flat_map(|op| timed.task().ops.possible_effects(op));
    let events = timed
        .events
        .iter()
        .flat_map(|event| &event.1.whens)
        .flat_map(|when| &when.writes)
        .filter_map(Write::fact);
    for fact in writes
        .iter()
        .filter_map(|write| write.1)
        .chain(classical)
        .chain(events)
    {
        is_made
            .get_mut(fact as usize)
            .into_iter()
            .for_each(|made| *made = true);
    }
    for (op, fact) in writes {
        let is_undone = |fact| {
            (fact as usize) < is_made.len()
                && vars
                    .var_of(fact)
                    .facts()
                    .any(|it| it != fact && is_made[it as usize])
        };
        is_worth[op as usize] |= fact.is_none_or(is_undone);
    }
    Ok(is_worth)
}
