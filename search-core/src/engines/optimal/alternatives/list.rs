//! Lists the paths of a graph that visit no state twice, the lightest first (Yen, 1971; Lawler, 1972).
//!
//! The plans that remain are divided by their endings. The lightest with one ending is found by a
//! search back to the start, which the costs of the forward search guide perfectly until the ending
//! itself is in the way.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use super::graph::{Edge, StepGraph, Weight};
use super::is_own;
use crate::job::{Job, Route};
use crate::pace::Pace;
use crate::search::Invalid;
use crate::search::engine::{CostColumn, Id, PackedStore};
use crate::support::lock;
use crate::task::OpId;

/// The plans that have been handed out, as a trie. A graph that has grown gives them again, and so
/// does the graph of another search.
pub(crate) struct Listed {
    trie: PackedStore,
    bytes: usize,
}

impl Default for Listed {
    fn default() -> Self {
        let mut trie = PackedStore::default();
        trie.reset(1);
        Self { trie, bytes: 0 }
    }
}

impl Listed {
    /// Stands for the root of the trie, and for the end of a plan.
    const NOTHING: u32 = u32::MAX;

    pub fn is_empty(&self) -> bool {
        self.trie.len() == 0
    }

    /// Says whether the plan is new. Its memory is held until the end of the run that has this pace.
    fn insert(&mut self, route: &[OpId], pace: &Pace) -> bool {
        let known = self.trie.len();
        let steps = route.iter().rev().chain([&Self::NOTHING]);
        steps.fold(Self::NOTHING, |node, &op| {
            self.trie.insert(&[u64::from(node) << 32 | u64::from(op)])
        });
        let before = self.bytes;
        self.bytes = before.max(self.trie.bytes());
        pace.add_bytes(self.bytes - before);
        self.trie.len() > known
    }
}

/// The last part of some plans, from a state on.
#[derive(Clone, Copy)]
struct Tail {
    state: Id,
    /// Its first step and what follows that, unless `state` is the goal.
    next: Option<(OpId, usize)>,
    weight: Weight,
}

/// Tails by the least weight of a plan that ends with each. Of equals, the latest comes first.
type Queue = BinaryHeap<(Reverse<Weight>, usize)>;

struct Lister<'a> {
    job: Job<'a>,
    graph: &'a StepGraph,
    costs: &'a CostColumn<u64>,
    /// No heavier plan is listed.
    most: Weight,
    tails: Vec<Tail>,
    /// Each plan that is still to be listed ends with exactly one of these.
    remaining: Queue,
    /// The open list of the search for one plan.
    open: Queue,
    /// For each state, the last search that closed it.
    closed_in: Vec<u64>,
    searches: u64,
    has_overflowed: bool,
}

/// Hands out the new plans that the graph proves to be the next lightest, if it has grown enough.
pub(super) async fn hand_out(
    job: Job<'_>,
    (graph, costs): (&mut StepGraph, &CostColumn<u64>),
    listed: &Mutex<Listed>,
    is_whole: bool,
) -> Result<(), Invalid> {
    let pace = job.pace;
    if !is_whole && (!graph.has_proved_plan() || pace.spent() < graph.next_listing) {
        return Ok(());
    }
    let began = pace.spent();
    let mut lister = Lister {
        job,
        graph,
        costs,
        most: if is_whole { Weight::MAX } else { graph.bound() },
        tails: Vec::new(),
        remaining: Queue::new(),
        open: Queue::new(),
        closed_in: vec![0; graph.len()],
        searches: 0,
        has_overflowed: false,
    };
    let mut held = pace.hold(0);
    for &state in graph.goals() {
        let (next, weight) = (None, Weight::default());
        let entry = lister.file(Tail {
            state,
            next,
            weight,
        });
        lister.remaining.extend(entry);
        pace.work(16).await;
    }
    while let Some(route) = lister.next().await {
        loop {
            let Some(work) = lock(listed).trie.grow_in_steps() else {
                break;
            };
            pace.work(work).await;
        }
        let is_new = lock(listed).insert(&route, &job.control.pace);
        held.set(lister.bytes());
        pace.work(16 * route.len()).await;
        if is_new {
            job.improve(route).await;
        }
    }
    if is_whole && lister.has_overflowed {
        return Err(Invalid::CostOverflow);
    }
    // The search gets as much work as this took, so that listing plans again costs at most half.
    graph.next_listing = pace.spent() + (pace.spent() - began);
    Ok(())
}

impl Lister<'_> {
    async fn next(&mut self) -> Option<Route> {
        while let Some((Reverse(least), tail)) = self.remaining.pop() {
            let filed = self.tails.len();
            let plan = self.complete(tail).await;
            match plan.map(|plan| (plan, self.tails[plan].weight)) {
                Some((plan, weight)) if weight <= least => {
                    let route = self.route_of(plan);
                    let longer = self.steps_of(plan).take_while(|it| it.0 != tail);
                    let longer = Vec::from_iter(longer.map(|(at, _)| self.tails[at]));
                    self.tails.truncate(filed);
                    self.divide(tail, &longer).await;
                    return Some(route);
                }
                Some((_, weight)) => self.remaining.push((Reverse(weight), tail)),
                None => {}
            }
            self.tails.truncate(filed);
        }
        None
    }

    /// The lightest whole plan that ends with a tail.
    async fn complete(&mut self, tail: usize) -> Option<usize> {
        self.searches += 1;
        let mut later = self.tails[tail].next;
        while let Some((_, at)) = later {
            self.closed_in[self.tails[at].state as usize] = self.searches;
            later = self.tails[at].next;
            self.job.pace.charge(2);
        }
        self.open.clear();
        self.open.push((Reverse(Weight::default()), tail));
        while let Some((_, at)) = self.open.pop() {
            let state = self.tails[at].state;
            self.job.pace.work(16).await;
            if std::mem::replace(&mut self.closed_in[state as usize], self.searches)
                == self.searches
            {
                continue;
            }
            if state == 0 {
                return Some(at);
            }
            for edge in self.graph.edges_into(state) {
                if self.closed_in[edge.from as usize] != self.searches {
                    let entry = self.extend(at, edge);
                    self.open.extend(entry);
                }
                self.job.pace.work(8).await;
            }
        }
        None
    }

    /// Divides the other plans with this tail by where they first differ, going back, from the one
    /// that has been listed. `earlier` has its longer tails, the longest first.
    async fn divide(&mut self, mut tail: usize, earlier: &[Tail]) {
        for longer in earlier.iter().rev() {
            let taken = longer.next.map(|(op, _)| (longer.state, op));
            for edge in self.graph.edges_into(self.tails[tail].state) {
                if Some((edge.from, edge.op)) != taken {
                    let entry = self.extend(tail, edge);
                    self.remaining.extend(entry);
                }
                self.job.pace.work(8).await;
            }
            let next = longer.next.map(|(op, _)| (op, tail));
            tail = self.tails.len();
            self.tails.push(Tail { next, ..*longer });
        }
    }

    fn extend(&mut self, tail: usize, edge: Edge) -> Option<(Reverse<Weight>, usize)> {
        let weight = self.tails[tail].weight.plus(edge.weight);
        self.has_overflowed |= weight.is_none();
        self.file(Tail {
            state: edge.from,
            next: Some((edge.op, tail)),
            weight: weight?,
        })
    }

    /// Keeps a tail and gives its entry for a queue, unless every plan with it is too heavy.
    fn file(&mut self, tail: Tail) -> Option<(Reverse<Weight>, usize)> {
        let before = self.graph.weight_of(tail.state, self.costs.get(tail.state));
        let least = before.plus(tail.weight);
        self.has_overflowed |= least.is_none();
        let least = least.filter(|&least| least <= self.most)?;
        self.tails.push(tail);
        Some((Reverse(least), self.tails.len() - 1))
    }

    /// A tail and each shorter one that has a step, with that step.
    fn steps_of(&self, mut tail: usize) -> impl Iterator<Item = (usize, OpId)> {
        std::iter::from_fn(move || {
            let (op, rest) = self.tails[tail].next?;
            Some((std::mem::replace(&mut tail, rest), op))
        })
    }

    fn route_of(&self, plan: usize) -> Route {
        let origins = self.steps_of(plan).map(|(_, op)| self.job.origin(op));
        origins.filter(|&op| is_own(self.job, op)).collect()
    }

    fn bytes(&self) -> usize {
        let entries = self.remaining.len() + self.open.capacity();
        size_of_val(&*self.tails)
            + entries * size_of::<(Weight, usize)>()
            + size_of_val(&*self.closed_in)
    }
}
