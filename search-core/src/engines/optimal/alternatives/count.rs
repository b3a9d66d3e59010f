//! Counts the lightest paths of a graph, by dynamic programming from the goals back to the start.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Natural;
use super::graph::StepGraph;
use crate::pace::Pace;
use crate::search::engine::{CostColumn, Id};

/// The cheapest ways from a state to a goal that have the fewest free steps.
struct Ways {
    free_steps: u32,
    count: Natural,
}

/// The number of cheapest plans with the fewest free steps. The graph must hold them all.
pub(super) async fn cheapest_plans(
    graph: &StepGraph,
    costs: &CostColumn<u64>,
    pace: &Pace,
) -> Natural {
    let (mut held, mut digits) = (pace.hold(0), 0);
    let least = graph.best_goal().map_or(0, |goal| costs.get(goal));
    // A state leaves the queue after all that it leads to: a step leads to a dearer state, or else
    // to one with fewer free steps to go, or else it settles a wish and leads to a later state.
    let (mut queue, mut waiting) = (BinaryHeap::new(), FxHashMap::default());
    let mut is_done = vec![false; graph.len()];
    for &goal in graph.goals() {
        if costs.get(goal) <= graph.tolerating(least) {
            let (free_steps, count) = (0, Natural::from(1));
            waiting.insert(goal, Ways { free_steps, count });
            queue.push((costs.get(goal), Reverse(0), goal));
        }
        pace.work(16).await;
    }
    while let Some((cost, _, id)) = queue.pop() {
        let Some(ways): Option<Ways> = waiting.remove(&id) else {
            continue;
        };
        if id == 0 {
            return ways.count;
        }
        is_done[id as usize] = true;
        for edge in graph.edges_into(id) {
            let (from, before): (Id, _) = (edge.from, costs.get(edge.from));
            let is_onward = before < cost || before == cost && edge.weight.cost == 0;
            let way = before.checked_add(edge.weight.cost);
            let is_cheapest = way.is_some_and(|way| way <= graph.tolerating(cost));
            if is_onward && is_cheapest && !is_done[from as usize] {
                let free_steps = ways.free_steps + edge.weight.free_steps;
                let known = waiting.get_mut(&from);
                match known.map(|known| (free_steps.cmp(&known.free_steps), known)) {
                    Some((Ordering::Greater, _)) => {}
                    Some((Ordering::Equal, known)) => known.count += &ways.count,
                    _ => {
                        let count = ways.count.clone();
                        waiting.insert(from, Ways { free_steps, count });
                        queue.push((before, Reverse(free_steps), from));
                    }
                }
            }
            pace.work(16 + ways.count.bytes() / 8).await;
        }
        digits = ways.count.bytes().max(digits);
        held.set(is_done.len() + waiting.len() * (3 * size_of::<Ways>() + digits));
    }
    Natural::default()
}
