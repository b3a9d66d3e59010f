//! Estimates the cost to the goal by the same problem with its map taken out.
//!
//! In that abstraction the actor is everywhere at once, and whatever depends on a place is
//! forgotten. It is ground without looking at any place, and is searched from the start for a
//! while. Distances in the part that was seen, to its goals or to its edge, are consistent.

use super::binder::{Abstraction, Binder, UNKNOWN};
use super::queue::Queue;
use super::states::States;
use super::steps::{Run, Step};
use super::{MOST_TRIES, Outcome};
use crate::model::Condition;
use crate::task::Lists;

pub(super) struct Guide {
    states: States,
    /// The bits of a state that the abstraction keeps.
    kept: Vec<u64>,
    distances: Vec<f64>,
    /// The estimate for a state that was not seen.
    unseen: f64,
    probe: Vec<u64>,
    /// It has seen a way to the goal that costs something.
    pub is_informed: bool,
    /// More work would not improve it for a search that has not come to plans of this cost.
    pub radius: f64,
}

/// The abstraction is explored until its costs are this many times those of its cheapest plan.
const MARGIN: f64 = 1.5;

/// How a guide is to be made.
#[derive(Clone, Copy)]
pub(super) struct Brief {
    pub work: u64,
    /// No plan costs less than this.
    pub least_cost: f64,
    /// The cost of a usual road, if it is for a greedy search. It then charges each step for the
    /// likely way to a place for it, and points only to the goals that it has seen.
    pub usual_road: Option<f64>,
}

/// The part of the abstraction that has been seen.
#[derive(Default)]
struct Graph {
    /// The state that each step leads to, and that it comes from, with its cost.
    edges: Vec<(u32, (u32, f64))>,
    goals: Vec<u32>,
    /// The states that were not expanded.
    edge: Vec<u32>,
}

impl Guide {
    /// `None` if it would say nothing.
    pub async fn new(binder: &mut Binder<'_>, goal: &Condition, brief: Brief) -> Option<Self> {
        let greedy = brief.usual_road.is_some();
        let ground = ground(binder, goal, brief.usual_road);
        let kept = binder.abstraction.take().map(|it| it.kept);
        let ((steps, goal), mut kept) = (ground.ok()?, kept?);
        kept.resize(binder.slots.initial.len(), 0);
        let mut guide = Self {
            states: States::default(),
            probe: kept.clone(),
            kept,
            distances: Vec::new(),
            unseen: 0.0,
            is_informed: false,
            radius: f64::INFINITY,
        };
        guide.states.clear();
        let graph = guide.explore(binder, steps, goal, brief).await.ok()?;
        if graph.goals.contains(&0) {
            return None;
        }
        let ends = graph
            .edge
            .iter()
            .filter(|_| !greedy || graph.goals.is_empty());
        guide
            .measure(binder, &graph, ends.chain(&graph.goals))
            .await;
        guide.is_informed = !graph.goals.is_empty() && guide.distances[0] > 0.0;
        if greedy && !graph.edge.is_empty() {
            let finite = guide.distances.iter().copied().filter(|it| it.is_finite());
            let far = finite.fold(0.0, f64::max);
            guide.distances.iter_mut().for_each(|it| *it = it.min(far));
            guide.unseen = far;
        }
        Some(guide)
    }

    /// Dijkstra's algorithm from the start.
    async fn explore(
        &mut self,
        binder: &mut Binder<'_>,
        steps: Run,
        goal: Option<u32>,
        brief: Brief,
    ) -> Outcome<Graph> {
        let (mut graph, mut queue) = (Graph::default(), Queue::default());
        let (mut here, until) = (self.kept.clone(), binder.pace.spent() + brief.work);
        project(&binder.slots.initial, &self.kept, &mut here);
        self.states.insert(&here, &self.kept);
        queue.push(0.0, 0);
        let (mut costs, mut enough) = (vec![0.0_f64], f64::INFINITY);
        while let Some((cost, from)) = queue.pop() {
            if cost != costs[from as usize] {
                continue;
            }
            if binder.pace.spent() > until || cost > enough {
                self.radius = self.radius.min(cost);
                graph.edge.push(from);
                continue;
            }
            here.copy_from_slice(self.states.get(from));
            if goal.map_or(Ok(false), |goal| {
                binder.steps.admits(goal, binder.slots, &here)
            })? {
                graph.goals.push(from);
                let margin = brief.usual_road.map_or(MARGIN, |_| MARGIN.sqrt());
                enough = enough.min(if from == 0 {
                    -1.0
                } else {
                    margin * cost.max(brief.least_cost)
                });
                continue;
            }
            let edges = graph.edges.len();
            for step in steps.of(&binder.steps.all) {
                let states = (&*here, &mut *self.probe);
                if binder.steps.passes_checks(step, &here)
                    && let Some(own) =
                        binder
                            .steps
                            .take(step, binder.slots, states, &mut binder.draft.scratch)?
                {
                    let (to, is_new) = self.states.insert(&self.probe, &self.kept);
                    costs.extend(is_new.then_some(f64::INFINITY));
                    graph.edges.push((to, (from, own)));
                    let total = costs[from as usize] + own;
                    if total < costs[to as usize] {
                        costs[to as usize] = total;
                        queue.push(total, to);
                    }
                }
            }
            let made = graph.edges.len() - edges;
            binder
                .pace
                .work(24 + 2 * steps.ids().len() + (24 + here.len()) * made)
                .await;
        }
        self.distances = costs;
        Ok(graph)
    }

    /// Dijkstra's algorithm backwards from `ends`.
    async fn measure(
        &mut self,
        binder: &Binder<'_>,
        graph: &Graph,
        ends: impl Iterator<Item = &u32>,
    ) {
        let ways_in = Lists::grouped(self.distances.len(), graph.edges.iter().copied());
        self.distances.fill(f64::INFINITY);
        let mut queue = Queue::default();
        for &end in ends {
            self.distances[end as usize] = 0.0;
            queue.push(0.0, end);
        }
        while let Some((distance, to)) = queue.pop() {
            if distance != self.distances[to as usize] {
                continue;
            }
            for &(from, cost) in &ways_in[to] {
                let total = distance + cost;
                if total < self.distances[from as usize] {
                    self.distances[from as usize] = total;
                    queue.push(total, from);
                }
            }
            binder.pace.work(8 + 4 * ways_in[to].len()).await;
        }
    }

    /// It is infinite if the goal is out of reach.
    pub fn estimate(&mut self, state: &[u64]) -> f64 {
        project(state, &self.kept, &mut self.probe);
        let seen = self.states.find(&self.probe, &self.kept);
        seen.map_or(self.unseen, |id| self.distances[id as usize])
    }

    pub fn bytes(&self) -> usize {
        self.states.bytes() + size_of_val(&*self.distances)
    }
}

fn project(state: &[u64], kept: &[u64], projected: &mut [u64]) {
    for (to, (word, kept)) in projected.iter_mut().zip(state.iter().zip(kept)) {
        *to = word & kept;
    }
}

/// The steps and the goal of the abstraction. Dropping one symbol may make changes to another
/// uncertain, so this goes on until no more are dropped.
fn ground(
    binder: &mut Binder<'_>,
    goal: &Condition,
    usual_road: Option<f64>,
) -> Outcome<(Run, Option<u32>)> {
    let is_mover = |symbol| binder.mover.is_some_and(|it| it.symbol as usize == symbol);
    let mut is_dropped: Vec<_> = (0..binder.outline.symbols.len()).map(is_mover).collect();
    (binder.here, binder.tries_left) = (UNKNOWN, MOST_TRIES);
    loop {
        let first = binder.steps.all.len();
        binder.abstraction = Some(Abstraction {
            is_dropped: is_dropped.clone(),
            kept: Vec::new(),
            unknowns: 0,
            may_call: false,
        });
        for operator in 0..binder.outline.schemas.len() {
            let may_call = binder
                .steps
                .called
                .checked_shr(operator as u32)
                .unwrap_or(0)
                & 1
                == 1;
            (binder.abstraction.iter_mut()).for_each(|it| it.may_call = may_call);
            let detour = usual_road.map_or(0.0, |road| {
                (road * roads_to_place_for(operator, binder)).round()
            });
            binder.operator(operator, &mut |binder, mut step: Step| {
                step.cost += detour;
                if !step.changes.is_empty() || step.extra.is_some() {
                    binder.steps.push(step);
                }
            })?;
        }
        let steps = Run::since(first, &binder.steps.all);
        match &mut binder.abstraction {
            Some(now) if now.is_dropped != is_dropped => {
                is_dropped = std::mem::take(&mut now.is_dropped)
            }
            now => {
                now.iter_mut().for_each(|it| it.may_call = false);
                binder.binding.clear();
                return Ok((steps, binder.condition(goal)?));
            }
        }
    }
}

/// About how many roads it takes to reach a place for an operator, if the map is a plane.
fn roads_to_place_for(operator: usize, binder: &Binder<'_>) -> f64 {
    let marked = binder.mover.zip(binder.outline.schemas[operator].marker);
    marked.map_or(0.0, |(mover, marker)| {
        let places = binder.instance.members[mover.places as usize].len();
        (places as f64 / binder.start.table.count(marker).max(1) as f64).sqrt() / 2.0
    })
}
