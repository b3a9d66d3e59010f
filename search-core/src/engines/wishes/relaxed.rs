//! The relaxation of a task, with a proposition for each wish.

use rustc_hash::FxHashMap;

use super::WishJob;
use crate::analysis::relaxation::{Graph, Prop};
use crate::pace::apart;
use crate::task::{Guard, Test};

pub(super) struct Relaxed<'a> {
    pub graph: Graph<'a>,
    /// That of each wish, and then that of the goal.
    pub props: Vec<Prop>,
}

impl<'a> Relaxed<'a> {
    pub async fn new(WishJob { job, wishes, .. }: WishJob<'a>) -> Self {
        // A disjunction gets a proposition when it is first met, and no ground one has a single case.
        // So those of the graph's goal are in the order of the distinct tests.
        let (mut distinct, mut known, mut places) = (Vec::new(), FxHashMap::default(), Vec::new());
        for guard in wishes.guards.iter().copied().chain([job.goal]) {
            places.push(*known.entry(guard).or_insert_with(|| {
                distinct.push(Test::Or([guard.to_test()].into()));
                distinct.len() - 1
            }));
            job.pace.work(32 + 8 * guard.rest.size()).await;
        }
        let goal = Guard {
            facts: Vec::new(),
            rest: Test::And(distinct.into()),
        };
        let graph = apart(Graph::towards(job.task, &goal, job.pace)).await;
        let props = places.iter().map(|&at| graph.relaxed.goal[at]).collect();
        Self { graph, props }
    }
}
