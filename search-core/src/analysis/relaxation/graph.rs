//! The relaxation, indexed in both directions.

use super::{Action, NONE, Relaxation};
use crate::job::Job;
use crate::pace::{Held, Pace, apart};
use crate::task::{FactId, Guard, Lists, Task};

/// What all the searches on one task share.
pub(crate) struct Graph<'a> {
    pub relaxed: Relaxation,
    /// For each proposition, the actions that need it.
    pub consumers: Lists<Action>,
    /// For each proposition, the actions that add it.
    pub achievers: Lists<Action>,
    /// The actions that need nothing.
    pub unconditional: Vec<Action>,
    /// The fact of each proposition, or [`NONE`].
    pub fact_of: Vec<FactId>,
    _held: Held<'a>,
}

impl<'a> Graph<'a> {
    pub async fn new(job: Job<'a>) -> Self {
        Self::towards(job.task, job.goal, job.pace).await
    }

    pub async fn towards(task: &Task, goal: &Guard, pace: &'a Pace) -> Self {
        let relaxed = apart(Relaxation::new(task, goal, pace)).await;
        let held = pace.hold(2 * relaxed.bytes());
        let consumers = relaxed.pre.inverted_at(pace, relaxed.props).await;
        let achievers = relaxed.effects.inverted_at(pace, relaxed.props).await;
        let actions = 0..relaxed.ops.len() as Action;
        let unconditional = actions.filter(|&action| relaxed.pre[action].is_empty());
        let mut fact_of = vec![NONE; relaxed.props];
        for (&prop, fact) in relaxed.prop_of.iter().zip(0..) {
            if prop != NONE {
                fact_of[prop as usize] = fact;
            }
        }
        Self {
            unconditional: unconditional.collect(),
            relaxed,
            consumers,
            achievers,
            fact_of,
            _held: held,
        }
    }

    /// About the work of so many passes over it, or evaluations of FF.
    pub fn passes(&self, count: u64) -> u64 {
        count
            * (self.relaxed.props + self.consumers.items().len() + self.achievers.items().len())
                as u64
    }
}
