//! Seeded random graphs, with their true answers.

use search_core::prelude::*;
use search_core::search::{Frontier, Node, PlanFor};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Has cycles, self-loops, parallel edges, free edges, and several starts and goals.
#[derive(Debug)]
pub struct Graph {
    /// `(from, to, cost)`. An action is a position in this list.
    pub edges: Vec<(usize, usize, u64)>,
    leaving: Vec<Vec<usize>>,
    pub starts: Vec<usize>,
    pub goals: Vec<usize>,
    /// Admissible, and seldom consistent.
    estimates: Vec<u64>,
}

impl Graph {
    pub fn random(seed: u64, most_nodes: usize) -> Self {
        let dearest = [1, 3, 20, 10_000, 1 << 40][(seed % 5) as usize];
        Self::with_costs(seed, most_nodes, |rng| rng.u64(..=dearest))
    }

    pub fn with_costs(
        seed: u64,
        most_nodes: usize,
        cost: impl Fn(&mut fastrand::Rng) -> u64,
    ) -> Self {
        let mut rng = fastrand::Rng::with_seed(seed);
        let nodes = rng.usize(1..=most_nodes);
        let mut edges = vec![(0, 0, 0); rng.usize(..=nodes * 3)];
        edges.fill_with(|| (rng.usize(..nodes), rng.usize(..nodes), cost(&mut rng)));
        let mut some_nodes = || (0..rng.u8(1..=2)).map(|_| rng.usize(..nodes)).collect();
        let (starts, goals) = (some_nodes(), some_nodes());
        let mut leaving = vec![Vec::new(); nodes];
        for (index, edge) in edges.iter().enumerate() {
            leaving[edge.0].push(index);
        }
        let mut graph = Self {
            edges,
            leaving,
            starts,
            goals,
            estimates: Vec::new(),
        };

        let into = |node: &Option<usize>| match *node {
            None => graph
                .goals
                .iter()
                .map(|&goal| (Some(goal), 0))
                .collect::<Vec<_>>(),
            Some(node) => graph
                .edges
                .iter()
                .filter(|e| e.1 == node)
                .map(|e| (Some(e.0), e.2))
                .collect(),
        };
        let distances = pathfinding::prelude::dijkstra_all(&None, into);
        let far = 5 * cost(&mut rng);
        let distance = |node| distances.get(&Some(node)).map_or(far, |found| found.1);
        graph.estimates = (0..nodes).map(|node| rng.u64(..=distance(node))).collect();
        graph
    }

    pub fn heuristic(&self) -> impl Fn(&usize) -> u64 + Copy {
        |&node| self.estimates[node]
    }

    fn moves(&self, node: usize) -> impl Iterator<Item = (usize, usize, u64)> {
        self.leaving[node]
            .iter()
            .map(|&edge| (edge, self.edges[edge].1, self.edges[edge].2))
    }

    /// The least total of `length(cost)` over any plan, according to `pathfinding`.
    pub fn least(&self, length: fn(u64) -> u64) -> Option<u64> {
        let next = |&node: &usize| {
            self.moves(node)
                .map(move |(_, to, cost)| (to, length(cost)))
        };
        let from = |start| pathfinding::prelude::dijkstra(start, next, |node| self.is_goal(node));
        self.starts
            .iter()
            .filter_map(from)
            .map(|(_, total)| total)
            .min()
    }

    /// The start and the edges of each loop-free path to a goal, sorted.
    pub fn loop_free_paths(&self) -> Vec<(usize, Vec<usize>)> {
        let mut open: Vec<_> = self
            .starts
            .iter()
            .map(|&start| (vec![start], vec![]))
            .collect();
        let mut paths = Vec::new();
        while let Some((nodes, edges)) = open.pop() {
            let end = nodes[edges.len()];
            for (edge, to, _) in self.moves(end).filter(|(_, to, _)| !nodes.contains(to)) {
                open.push(([&nodes[..], &[to]].concat(), [&edges[..], &[edge]].concat()));
            }
            paths.extend(self.is_goal(&end).then_some((nodes[0], edges)));
        }
        paths.sort();
        paths.dedup();
        paths
    }

    /// The loop-free paths that pass no goal before their end.
    pub fn paths_to_first_goals(&self) -> Vec<(usize, Vec<usize>)> {
        let mut paths = self.loop_free_paths();
        paths.retain(|(_, edges)| edges.iter().all(|&edge| !self.is_goal(&self.edges[edge].0)));
        paths
    }

    /// The costs of those paths, sorted.
    pub fn costs_to_first_goals(&self) -> Vec<u64> {
        let cost = |(_, edges): (_, Vec<usize>)| edges.iter().map(|&edge| self.edges[edge].2).sum();
        let mut costs: Vec<_> = self.paths_to_first_goals().into_iter().map(cost).collect();
        costs.sort();
        costs
    }

    /// Gives back a plan that is a true path from a start to a goal, at its stated cost.
    pub fn checked(&self, plan: PlanFor<Self>) -> PlanFor<Self> {
        assert!(self.starts.contains(&plan.states()[0]) && self.is_goal(plan.end()));
        for (&from, &edge, &to) in plan.steps() {
            assert_eq!((self.edges[edge].0, self.edges[edge].1), (from, to));
        }
        assert_eq!(
            plan.cost(),
            plan.actions().iter().map(|&edge| self.edges[edge].2).sum()
        );
        plan
    }
}

impl Problem for Graph {
    type State = usize;
    type Action = usize;
    type Cost = u64;

    fn start(&self) -> usize {
        self.starts[0]
    }

    fn starts(&self, emit: impl FnMut(usize)) {
        self.starts.iter().copied().for_each(emit);
    }

    fn is_goal(&self, node: &usize) -> bool {
        self.goals.contains(node)
    }

    fn successors(&self, &node: &usize, mut emit: impl FnMut(usize, usize, u64)) {
        self.moves(node)
            .for_each(|(edge, to, cost)| emit(edge, to, cost));
    }
}

impl Reversible for Graph {
    fn goals(&self, emit: impl FnMut(usize)) {
        self.goals.iter().copied().for_each(emit);
    }

    fn predecessors(&self, &node: &usize, mut emit: impl FnMut(usize, usize, u64)) {
        let entering = self
            .edges
            .iter()
            .enumerate()
            .filter(|(_, edge)| edge.1 == node);
        entering.for_each(|(index, edge)| emit(index, edge.0, edge.2));
    }
}

/// Uniform-cost search as a user's frontier.
#[derive(Default)]
pub struct Cheapest(BinaryHeap<Reverse<(u64, Node)>>);

impl<State> Frontier<State, u64> for Cheapest {
    fn push(&mut self, node: Node, _: &State, cost: u64) {
        self.0.push(Reverse((cost, node)));
    }

    fn pop(&mut self) -> Option<Node> {
        self.0.pop().map(|Reverse((_, node))| node)
    }
}
