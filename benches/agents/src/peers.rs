//! The peers. Each gives a function from a start's position to the cost of the plan that it finds.

use dogoap::prelude::{Compare, Datum, LocalState, Mutator};
use search_core::State;

use crate::table::{Needs, Table};

pub type Solver<'a> = Box<dyn FnMut(usize) -> u64 + 'a>;

pub fn dogoap(table: &Table, starts: &[State]) -> Solver<'static> {
    let compares = |needs: &Needs| -> Vec<(String, Compare)> {
        let facts = needs
            .facts
            .iter()
            .map(|&(fact, truth)| (table.fact_name(fact), Compare::Equals(Datum::Bool(truth))));
        let bounds = needs.at_least.iter().map(|&(number, least)| {
            (
                table.number_name(number),
                Compare::GreaterThanEquals(Datum::I64(least)),
            )
        });
        facts.chain(bounds).collect()
    };
    let action = |action: &crate::table::Action| {
        let sets = action
            .sets
            .iter()
            .map(|&(fact, truth)| Mutator::Set(table.fact_name(fact), Datum::Bool(truth)));
        let adds = action.adds.iter().map(|&(number, change)| {
            Mutator::Increment(table.number_name(number), Datum::I64(change))
        });
        let bare = dogoap::prelude::Action {
            preconditions: compares(&action.needs),
            ..dogoap::prelude::Action::new(&action.name)
        };
        sets.chain(adds)
            .fold(bare, dogoap::prelude::Action::add_mutator)
            .set_cost(action.cost as usize)
    };
    let start = |state| {
        let facts = table
            .truths(state)
            .map(|(fact, truth)| (table.fact_name(fact), Datum::Bool(truth)));
        let numbers = table
            .amounts(state)
            .map(|(number, amount)| (table.number_name(number), Datum::I64(amount)));
        LocalState {
            data: facts.chain(numbers).collect(),
        }
    };
    let actions: Vec<_> = table.actions.iter().map(action).collect();
    let starts: Vec<_> = starts.iter().map(start).collect();
    let goal = dogoap::prelude::Goal::from_reqs(&compares(&table.goal));
    Box::new(move |at| {
        dogoap::planner::make_plan(&starts[at], &actions, &goal)
            .expect("a plan")
            .1 as u64
    })
}

pub fn goap(table: &Table, starts: &[State]) -> Solver<'static> {
    use goap::prelude::{Action, Goal, Planner, State, StateOperation, StateVar};
    let state = |facts: &mut dyn Iterator<Item = (usize, bool)>,
                 numbers: &mut dyn Iterator<Item = (usize, i64)>| {
        let mut state = State::empty();
        facts.for_each(|(fact, truth)| state.set(&table.fact_name(fact), truth));
        numbers.for_each(|(number, amount)| state.set(&table.number_name(number), amount));
        state
    };
    let needs = |needs: &Needs| {
        state(
            &mut needs.facts.iter().copied(),
            &mut needs.at_least.iter().copied(),
        )
    };
    let action = |action: &crate::table::Action| {
        let sets = action.sets.iter().map(|&(fact, truth)| {
            (
                table.fact_name(fact),
                StateOperation::Set(StateVar::Bool(truth)),
            )
        });
        let adds = action
            .adds
            .iter()
            .map(|&(number, change)| (table.number_name(number), StateOperation::add_i64(change)));
        Action::from_parts(
            &action.name,
            action.cost.into(),
            needs(&action.needs),
            sets.chain(adds).collect(),
        )
    };
    let actions: Vec<_> = table.actions.iter().map(action).collect();
    let starts: Vec<_> = starts
        .iter()
        .map(|start| state(&mut table.truths(start), &mut table.amounts(start)))
        .collect();
    let goal = Goal::from_state("goal", needs(&table.goal), 1);
    Box::new(move |at| {
        Planner::new()
            .plan(starts[at].clone(), &goal, &actions)
            .expect("a plan")
            .cost as u64
    })
}

/// Up to four numbers take a byte each at the top of the state, and facts a bit each below them.
const NUMBERS_FROM: usize = 32;
/// The top bit of each number's byte, which lets one subtraction test all the lower bounds.
const GUARDS: u64 = 0x8080_8080 << NUMBERS_FROM;

#[derive(Clone, Copy)]
struct Masks {
    tested: u64,
    wanted: u64,
    at_least: u64,
}

impl Masks {
    fn new(needs: &Needs) -> Self {
        Self {
            tested: bits(needs.facts.iter().map(|&(fact, _)| (fact, true))),
            wanted: bits(needs.facts.iter().copied()),
            at_least: bytes(needs.at_least.iter().copied()),
        }
    }

    fn hold(self, state: u64) -> bool {
        (state & self.tested == self.wanted)
            & (((state | GUARDS) - self.at_least) & GUARDS == GUARDS)
    }
}

fn bits(facts: impl Iterator<Item = (usize, bool)>) -> u64 {
    facts
        .inspect(|fact| assert!(fact.0 < NUMBERS_FROM))
        .map(|(fact, truth)| u64::from(truth) << fact)
        .sum()
}

fn bytes(numbers: impl Iterator<Item = (usize, i64)>) -> u64 {
    numbers.fold(0, |sum, (number, amount)| {
        sum.wrapping_add((amount as u64) << (NUMBERS_FROM + 8 * number))
    })
}

/// A* over one-word states, with no allocation in its successor function. Its heuristic is the
/// usual admissible one: each unmet goal costs its cheapest achiever's share.
pub fn hand_written(table: &Table, starts: &[State]) -> Solver<'static> {
    let action = |action: &crate::table::Action| {
        let kept = !bits(action.sets.iter().map(|&(fact, _)| (fact, true)));
        let change =
            bits(action.sets.iter().copied()).wrapping_add(bytes(action.adds.iter().copied()));
        (Masks::new(&action.needs), kept, change, action.cost)
    };
    let actions: Vec<_> = table.actions.iter().map(action).collect();
    let starts: Vec<_> = starts
        .iter()
        .map(|start| bits(table.truths(start)) + bytes(table.amounts(start)))
        .collect();

    let serves = |action: &crate::table::Action| {
        action
            .sets
            .iter()
            .filter(|set| table.goal.facts.contains(set))
            .count() as u32
    };
    let share = |goal: &(usize, bool)| {
        let achievers = table
            .actions
            .iter()
            .filter(|action| action.sets.contains(goal));
        (
            goal.0,
            achievers
                .map(|action| action.cost / serves(action))
                .min()
                .unwrap_or(0),
        )
    };
    let shares: Vec<_> = table.goal.facts.iter().map(share).collect();
    // For a number: its place, its bound, and the least cost of a unit of it as a fraction.
    let rate = |&(number, least): &(usize, i64)| {
        let gains = table
            .actions
            .iter()
            .filter(|action| serves(action) == 0)
            .filter_map(|action| {
                let gain = action
                    .adds
                    .iter()
                    .find(|add| add.0 == number && add.1 > 0)?
                    .1 as u32;
                Some((action.cost, gain))
            });
        let (cost, gain) = gains
            .min_by(|a, b| (a.0 * b.1).cmp(&(b.0 * a.1)))
            .unwrap_or((0, 1));
        (NUMBERS_FROM + 8 * number, least as u32, cost, gain)
    };
    let rates: Vec<_> = table.goal.at_least.iter().map(rate).collect();
    let goal = Masks::new(&table.goal);

    Box::new(move |at| {
        let successors = |&state: &u64| {
            let applicable = actions.iter().filter(move |action| action.0.hold(state));
            applicable
                .map(move |&(_, kept, change, cost)| ((state & kept).wrapping_add(change), cost))
        };
        let estimate =
            |&state: &u64| {
                let facts = shares
                    .iter()
                    .map(|&(fact, share)| ((state ^ goal.wanted) >> fact & 1) as u32 * share);
                let lack =
                    |shift: usize, least: u32| least.saturating_sub((state >> shift & 0xff) as u32);
                facts
                    .chain(rates.iter().map(|&(shift, least, cost, gain)| {
                        (lack(shift, least) * cost).div_ceil(gain)
                    }))
                    .sum()
            };
        pathfinding::prelude::astar(&starts[at], successors, estimate, |&state| goal.hold(state))
            .expect("a plan")
            .1
            .into()
    })
}
