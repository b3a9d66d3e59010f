//! The steps that an A* search has taken, filed under the states that they lead to.

use std::cmp::Ordering;

use crate::search::engine::{CostColumn, Id};
use crate::task::OpId;

/// Fractions are rounded to units, so two ways of one cost may differ by one part in this many.
const ROUNDING: u64 = 1_000_000_000;
const NO_EDGE: u32 = u32::MAX;
/// This leaves room for the edges that are added between two checks of the limits.
const MOST_EDGES: usize = (u32::MAX - (1 << 28)) as usize;

/// What plans are ordered by. Since a free step weighs something, every cycle does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Weight {
    pub cost: u64,
    pub free_steps: u32,
}

impl Weight {
    pub const MAX: Self = Self::new(u64::MAX, u32::MAX);

    pub const fn new(cost: u64, free_steps: u32) -> Self {
        Self { cost, free_steps }
    }

    #[inline]
    pub fn plus(self, other: Self) -> Option<Self> {
        let free_steps = self.free_steps.saturating_add(other.free_steps);
        Some(Self::new(self.cost.checked_add(other.cost)?, free_steps))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub from: Id,
    pub op: OpId,
    pub weight: Weight,
}

/// An edge in the list of those into one state.
struct Link {
    from: Id,
    op: OpId,
    next: u32,
}

#[derive(Clone, Copy)]
struct Node {
    first_link: u32,
    /// How often it has been taken from the queue, as far as that can be counted.
    turns: u8,
}

/// The free steps of the lightest way to a state.
#[derive(Clone, Copy, Default)]
struct FreeSteps {
    now: u32,
    /// The least that `now` has been. It never exceeds the tie of any entry in the queue.
    least: u32,
}

pub(crate) struct StepGraph {
    nodes: Vec<Node>,
    links: Vec<Link>,
    step_costs: CostColumn<u64>,
    /// Empty if no step can be free.
    free_steps: Vec<FreeSteps>,
    /// The operators from here on settle wishes, and are never free steps.
    own_steps: usize,
    least_step: u64,
    /// Only the cheapest plans are wanted, so dearer ways to a state are left out.
    is_counting: bool,
    has_fractions: bool,
    goals: Vec<Id>,
    best: Option<(Weight, Id)>,
    /// Every plan that weighs less lies in the graph.
    bound: Weight,
    /// The reading of the pace from which it is worth listing its plans again.
    pub next_listing: u64,
}

impl StepGraph {
    const UNSEEN: Node = Node {
        first_link: NO_EDGE,
        turns: 0,
    };

    /// A graph of the start alone. `costs` has the least cost of each operator.
    pub fn new(costs: &[u64], own_steps: usize, is_counting: bool, has_fractions: bool) -> Self {
        Self {
            nodes: vec![Self::UNSEEN],
            links: Vec::new(),
            step_costs: CostColumn::default(),
            free_steps: vec![FreeSteps::default(); costs[..own_steps].contains(&0).into()],
            own_steps,
            least_step: costs.iter().copied().min().unwrap_or(0),
            is_counting,
            has_fractions,
            goals: Vec::new(),
            best: None,
            bound: Weight::default(),
            next_listing: 0,
        }
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    pub fn goals(&self) -> &[Id] {
        &self.goals
    }

    pub fn best_goal(&self) -> Option<Id> {
        self.best.map(|best| best.1)
    }

    pub fn bound(&self) -> Weight {
        self.bound
    }

    /// Whether a plan has been found that none outside the graph is lighter than.
    pub fn has_proved_plan(&self) -> bool {
        self.best.is_some_and(|best| best.0 <= self.bound)
    }

    /// The weight of the lightest known way to a state, which has this cost.
    #[inline]
    pub fn weight_of(&self, id: Id, cost: u64) -> Weight {
        Weight::new(
            cost,
            self.free_steps.get(id as usize).map_or(0, |it| it.now),
        )
    }

    /// The most that a way may cost and be as cheap as `least`.
    #[inline]
    pub fn tolerating(&self, least: u64) -> u64 {
        match self.has_fractions {
            true => least.saturating_add(least / ROUNDING),
            false => least,
        }
    }

    /// Where steps may be free, states of one priority must be taken in the order of this.
    #[inline]
    pub fn tie(&self, id: Id) -> Option<u32> {
        self.free_steps.get(id as usize).map(|it| it.least)
    }

    /// Notes that a state is at the front of the queue, and says whether the search is to go on.
    #[inline]
    pub fn reach(&mut self, id: Id, priority: u64) -> bool {
        let least = Weight::new(priority, self.tie(id).unwrap_or(0));
        self.bound = self.bound.max(least);
        self.is_wanted(least)
    }

    #[inline]
    fn is_wanted(&self, plan: Weight) -> bool {
        match self.best {
            Some((best, _)) if self.is_counting => match self.tolerating(best.cost) {
                most if most > best.cost => plan.cost <= most,
                _ => plan <= best,
            },
            _ => true,
        }
    }

    /// Notes that it is a state's turn, and says whether to expand it. A plan ends at its first goal.
    #[inline]
    pub fn take(&mut self, id: Id, cost: u64, is_goal: bool) -> bool {
        let turns = &mut self.nodes[id as usize].turns;
        *turns = turns.saturating_add(1);
        if !is_goal {
            return self.is_wanted(Weight::new(cost.saturating_add(self.least_step), 0));
        }
        if *turns == 1 {
            self.goals.push(id);
        }
        let plan = (self.weight_of(id, cost), id);
        self.best = Some(self.best.map_or(plan, |best| best.min(plan)));
        false
    }

    /// Records a step of this cost. `way` is the cost of `to` through it, and `known` its cost
    /// before, unless it is new. Says whether the step gives a lighter way than any before.
    #[inline]
    pub fn add(
        &mut self,
        (from, op, to): (Id, OpId, Id),
        cost: u64,
        way: u64,
        known: Option<u64>,
    ) -> bool {
        if known.is_none() {
            self.nodes.push(Self::UNSEEN);
        }
        let is_detour = known.is_some_and(|known| way > self.tolerating(known));
        let is_repeat = || {
            let is_same = |edge: Edge| (edge.from, edge.op) == (from, op);
            self.nodes[from as usize].turns > 1 && self.edges_into(to).any(is_same)
        };
        if !(is_detour && self.is_counting || from == to || is_repeat()) {
            let first = &mut self.nodes[to as usize].first_link;
            let next = std::mem::replace(first, self.links.len() as u32);
            self.links.push(Link { from, op, next });
            self.step_costs.push(cost);
        }
        let order = known.map_or(Ordering::Less, |known| way.cmp(&known));
        let Some(before) = self.free_steps.get(from as usize) else {
            return order.is_lt();
        };
        let now = before.now + self.weigh(op, cost).free_steps;
        let Some(old) = self.free_steps.get_mut(to as usize) else {
            self.free_steps.push(FreeSteps { now, least: now });
            return true;
        };
        let is_lighter = order.then(now.cmp(&old.now)).is_lt();
        if is_lighter {
            (old.now, old.least) = (now, old.least.min(now));
        }
        is_lighter
    }

    #[inline]
    fn weigh(&self, op: OpId, cost: u64) -> Weight {
        Weight::new(cost, (cost == 0 && (op as usize) < self.own_steps).into())
    }

    pub fn edges_into(&self, id: Id) -> impl Iterator<Item = Edge> {
        let mut at = self.nodes[id as usize].first_link;
        std::iter::from_fn(move || {
            let &Link { from, op, next } = self.links.get(at as usize)?;
            let cost = self.step_costs.get(std::mem::replace(&mut at, next));
            let weight = self.weigh(op, cost);
            Some(Edge { from, op, weight })
        })
    }

    /// Exceeds every limit when the edges are about to run out of numbers.
    pub fn bytes(&self) -> usize {
        if self.links.len() > MOST_EDGES {
            return usize::MAX;
        }
        size_of_val(&*self.nodes)
            + size_of_val(&*self.links)
            + self.step_costs.bytes()
            + size_of_val(&*self.free_steps)
            + size_of_val(&*self.goals)
    }
}
