//! Graphs large enough for a search to change its tables and its queue, with indices and without.

use pathfinding::prelude::dijkstra;
use search_core::prelude::*;
use std::fmt::Debug;
use std::hash::Hash;
use std::task::Poll;

/// Each node has three moves, with parallel ones and loops among them. A move's action is its cost.
struct Web<State> {
    moves: Vec<[(usize, u64); 3]>,
    state: fn(usize) -> State,
    node: fn(&State) -> usize,
}

impl<State: Clone + Eq + Hash + Debug> Web<State> {
    fn new(
        nodes: usize,
        dearest: u64,
        state: fn(usize) -> State,
        node: fn(&State) -> usize,
    ) -> Self {
        let mut rng = fastrand::Rng::with_seed(dearest);
        let mut moves_of = |from: usize| {
            let near = (from + rng.usize(..3)).min(nodes - 1);
            [(from + 1).min(nodes - 1), near, rng.usize(..nodes - 20)]
                .map(|to| (to, rng.u64(..=dearest)))
        };
        let moves = (0..nodes).map(&mut moves_of).collect();
        Self { moves, state, node }
    }

    fn problem(&self) -> impl Problem<State = State, Action = u64, Cost = u64> {
        let moves = |state: &State| {
            self.moves[(self.node)(state)].map(|(to, cost)| (cost, (self.state)(to), cost))
        };
        FnProblem::new((self.state)(0), moves, |state| {
            (self.node)(state) + 1 == self.moves.len()
        })
    }

    fn least(&self, length: fn(u64) -> u64) -> u64 {
        let moves = |&from: &usize| self.moves[from].map(|(to, cost)| (to, length(cost)));
        dijkstra(&0, moves, |&node| node + 1 == self.moves.len())
            .unwrap()
            .1
    }

    /// Each step must be the cheapest move between its states.
    fn checked(&self, plan: Result<Plan<State, u64, u64>, NoPlan>) -> Plan<State, u64, u64> {
        let plan = plan.unwrap();
        for (from, &action, to) in plan.steps() {
            let moves = self.moves[(self.node)(from)].into_iter();
            let cheapest = moves.filter(|it| it.0 == (self.node)(to)).min();
            assert_eq!(cheapest.map(|it| it.1), Some(action));
        }
        assert_eq!(plan.cost(), plan.iter().sum());
        plan
    }

    fn judge(&self, is_thorough: bool) {
        let (problem, count) = (self.problem(), self.moves.len());
        let cheapest = self.least(|cost| cost);
        // The last steps cost at least this. It is admissible, and not consistent.
        let last = &self.moves[count - 3..count - 1];
        let last = last
            .iter()
            .flatten()
            .filter(|it| it.0 + 1 == count)
            .map(|it| it.1)
            .min()
            .unwrap();
        let h = |state: &State| {
            last * u64::from((self.node)(state).is_multiple_of(3) && (self.node)(state) + 1 < count)
        };

        let plan = self.checked(Search::a_star(h).run(&problem));
        assert_eq!(plan.cost(), cheapest);
        let mut run = Search::a_star(h)
            .indexed_by(count, self.node)
            .start(&problem);
        let sliced = std::iter::repeat_with(|| run.advance(37)).find(Poll::is_ready);
        assert_eq!(
            (sliced, run.stats()),
            (Some(Poll::Ready(Ok(plan.clone()))), *plan.stats())
        );

        let plan = self.checked(Search::breadth_first().run(&problem));
        assert_eq!(plan.len() as u64, self.least(|_| 1));
        if is_thorough {
            let indexed = Search::breadth_first().indexed_by(count, self.node);
            assert_eq!(indexed.run(&problem), Ok(plan));
            let plan = self.checked(Search::uniform_cost().run(&problem));
            assert_eq!(plan.cost(), cheapest);
            let indexed = Search::uniform_cost().indexed_by(count, self.node);
            assert_eq!(indexed.run(&problem), Ok(plan));
        }
    }
}

#[test]
fn plans_are_cheapest_and_the_same_however_states_are_found() {
    for (nodes, dearest) in [
        (100, 9),
        (3000, 2),
        (3000, 1 << 40),
        (30_000, 20),
        (30_000, 50_000),
    ] {
        Web::new(nodes, dearest, |node| node, |&node| node).judge(true);
        Web::new(nodes, dearest, |node| (node, [0_u128; 2]), |state| state.0).judge(true);
        Web::new(nodes, dearest, Box::new, |state| **state).judge(true);
    }
}

#[test]
fn so_are_they_in_a_search_that_leaves_the_caches() {
    Web::new(400_000, 100, |node| node, |&node| node).judge(false);
}

#[test]
fn a_wrong_index_is_an_error() {
    let line = FnProblem::new(0, |&n: &usize| [((), n + 1, 1)], |&n| n == 5000);
    let error = |count, index: fn(&usize) -> usize| {
        let outcome = Search::uniform_cost().indexed_by(count, index).run(&line);
        assert_eq!(
            Search::breadth_first().indexed_by(count, index).run(&line),
            outcome
        );
        outcome.unwrap_err().to_string()
    };
    assert!(error(0, |&n| n).contains("the index 0, which is not below 0"));
    assert!(error(100, |&n| n).contains("the index 100, which is not below 100"));
    assert!(error(100, |n| n % 100).contains("two different states the index 0"));
    // These states are stored before the table is made.
    assert!(error(100_000, |&n| n.max(3)).contains("two different states the index 3"));
    assert!(error(100_000, |&n| n << 16).contains("which is not below 100000"));
}

#[test]
fn indices_too_many_for_the_memory_limit_are_not_used() {
    let line = FnProblem::new(0, |&n: &usize| [((), n + 1, 1)], |&n| n == 10_000);
    for count in [1 << 20, usize::MAX] {
        let search = Search::breadth_first().indexed_by(count, |&n: &usize| n);
        assert_eq!(
            search
                .memory_limit(1 << 20)
                .run(&line)
                .map(|plan| plan.len()),
            Ok(10_000)
        );
    }
}
