//! Problems that are too large for blind search.

use std::task::Poll;

use crate::analysis::relaxation::Graph;
use crate::engines::satisficing::analyses::{Analyses, Method};
use crate::engines::satisficing::budgeted::Budget;
use crate::engines::satisficing::lazy::Configuration;
use crate::engines::satisficing::portfolio::LOOKAHEAD;
use crate::prelude::*;
use crate::search::Ending;
use crate::testing::techniques::plan_with;

ops! {
    mod mine {
        type Tool = usize;

        state {
            held(Tool);
            at_face;
            has_pick;
            gold: i64;
            vein: i64;
        }

        op take(tool: Tool) { pre: !held(tool); add: held(tool); }
        op buy_pick() { pre: !at_face; add: has_pick; }
        op descend() { add: at_face; }
        op dig() { pre: at_face, has_pick; set: gold += 6 / vein; }
        op squander() { set: gold -= 1; }
    }
}

problem! {
    struct Mine(wanted: i64, richness: i64) for mine {
        objects { Tool: 0..30; }
        init: gold = 0, vein = richness;
        goal: gold >= wanted, held(3), held(4), held(5), held(6);
    }
}

ops! {
    mod slide {
        type Cell = usize;
        type Tile = usize;

        state {
            at(Tile, Cell);
            empty(Cell);
            beside(Cell, Cell);
            weight(Tile): i64;
        }

        op push(tile: Tile, from: Cell, to: Cell) {
            pre: at(tile, from), empty(to), beside(from, to);
            add: at(tile, to), empty(from);
            del: at(tile, from), empty(to);
            cost: weight(tile);
        }
    }
}

problem! {
    /// The last cell is empty, and each tile belongs in the cell of its own number.
    struct Slide(width: usize, tiles: &[usize], unit: i64) for slide {
        objects { Cell: 0..=tiles.len(); Tile: 0..tiles.len(); }
        init: empty(tiles.len()),
              for (cell, &tile) in tiles.iter().enumerate() {
                  at(tile, cell), weight(tile) = unit * (tile as i64 % 3),
                  if (cell + 1) % width != 0 { beside(cell, cell + 1), beside(cell + 1, cell) },
                  if cell + width <= tiles.len() { beside(cell, cell + width), beside(cell + width, cell) }
              };
        goal: for tile in 0..tiles.len() { at(tile, tile) };
    }
}

fn eleven() -> Slide {
    Slide::new(4, &[10, 9, 8, 7, 6, 5, 4, 3, 2, 0, 1], 1).unwrap()
}

/// Two tiles are swapped, which no moves can do.
fn impossible(width: usize, height: usize) -> Slide {
    let mut tiles: Vec<_> = (0..width * height - 1).collect();
    tiles.swap(0, 1);
    Slide::new(width, &tiles, 1).unwrap()
}

#[test]
fn the_heuristic_sees_numbers() {
    let plan = Planner::fast().run(&Mine::new(5000, 2).unwrap()).unwrap();
    assert_eq!(plan.len(), 4 + 2 + 5000_usize.div_ceil(3));
    assert!(plan.stats().expanded < 200, "{}", plan.stats());
}

#[test]
fn a_step_that_fails_deep_in_the_search_is_an_error() {
    let result = Planner::fast().run(&Mine::new(500, 0).unwrap());
    assert!(matches!(result, Err(NoPlan::Invalid(_))), "{result:?}");
}

#[test]
fn exhausting_a_large_space_proves_that_there_is_no_plan() {
    for planner in [
        Planner::fast(),
        Planner::fast().threads(3),
        Planner::anytime(),
    ] {
        assert_eq!(
            planner.run(&impossible(3, 2)).err(),
            Some(NoPlan::Unsolvable)
        );
    }
    let result = Planner::fast().threads(2).run(&impossible(4, 2));
    assert_eq!(result.err(), Some(NoPlan::Unsolvable));
}

#[test]
fn a_sliced_run_finds_the_plan_of_an_unbroken_one_and_makes_headway() {
    let problem = eleven();
    let (mut run, mut longest_partial) = (Planner::fast().start(&problem), 0);
    let sliced = loop {
        match run.advance(100) {
            Poll::Ready(result) => break result.unwrap(),
            Poll::Pending => longest_partial = longest_partial.max(run.partial_plan().len()),
        }
    };
    assert_eq!(problem.validate(sliced.actions()), Ok(sliced.cost()));
    let whole = Planner::fast().run(&problem).unwrap();
    assert_eq!(sliced.actions(), whole.actions());
    assert!(longest_partial > 10, "{longest_partial}");
}

#[test]
fn threads_find_a_valid_plan() {
    let problem = eleven();
    for threads in [2, 5] {
        let plan = Planner::fast().threads(threads).run(&problem).unwrap();
        assert_eq!(problem.validate(plan.actions()), Ok(plan.cost()));
    }
}

#[test]
fn limits_hold_across_searches_and_threads() {
    let problem = impossible(4, 4);
    let mut run = Planner::fast().expansion_limit(5000).start(&problem);
    let stop = |limit: Limit| Some(NoPlan::from(limit));
    let ending = run.advance(u64::MAX).map(Result::err);
    assert_eq!(ending, Poll::Ready(stop(Limit::Expansions)));
    assert_eq!(run.stats().expanded, 5000);
    let (fast, optimal) = (Planner::fast, Planner::optimal);
    for planner in [fast(), fast().threads(2), optimal().threads(2)] {
        let counted = planner.clone().expansion_limit(3000).run(&problem);
        assert_eq!(counted.err(), stop(Limit::Expansions));
        let cramped = planner.memory_limit(1 << 19).run(&problem);
        assert_eq!(cramped.err(), stop(Limit::Memory));
    }
}

#[test]
fn anytime_plans_fall_to_the_optimum_with_zero_and_huge_costs() {
    for unit in [1, 1 << 50] {
        let problem = Slide::new(4, &[6, 5, 4, 3, 2, 0, 1], unit).unwrap();
        let mut plans = Planner::anytime().plans(&problem);
        let costs: Vec<_> = plans.by_ref().map(|plan| plan.cost()).collect();
        assert!(costs.is_sorted_by(|a, b| a > b), "{costs:?}");
        assert_eq!(plans.ending(), Some(&Ending::Exhausted));
        let optimum = Planner::blind().run(&problem).unwrap().cost();
        assert_eq!(costs.last(), Some(&optimum));
    }
}

#[test]
fn a_stopped_anytime_run_has_a_plan_but_no_proof() {
    let first = Planner::fast().run(&eleven()).unwrap();
    let planner = Planner::anytime().expansion_limit(first.stats().expanded + 30_000);
    let mut plans = planner.plans(&eleven());
    assert!(plans.by_ref().last().unwrap().cost() < first.cost());
    assert_eq!(plans.ending(), Some(&Ending::Stopped(Limit::Expansions)));
}

ops! {
    mod trap {
        state {
            has_key;
            used_key;
            open;
            stage: i64;
            ticks: i64;
        }

        // The relaxation believes that the key can be both used up and kept.
        op use_key() { pre: has_key; add: used_key; del: has_key; }
        op take_key() { pre: !has_key; add: has_key; del: used_key; }
        op cheat() { pre: has_key, used_key, stage == 0; add: open; }
        op wait(length: 1..=20) { set: ticks += length; }
        op climb() { pre: ticks >= 0; set: stage += 1; }
        op arrive() { pre: stage >= 6; add: open; }
    }
}

problem! {
    struct Trap for trap {
        init: has_key, stage = 0, ticks = 0;
        goal: open;
    }
}

#[test]
fn an_endless_plateau_does_not_hide_a_plan() {
    let problem = Trap::new().unwrap();
    let configuration = Configuration {
        looks_ahead: false,
        ..LOOKAHEAD
    };
    let plan = plan_with(problem.situation(), async |job| {
        let (graph, budget) = (
            Graph::new(job).await,
            Budget {
                work: 1 << 26,
                patience: u64::MAX,
            },
        );
        let analyses = Analyses::plain(job, &graph);
        let route = analyses
            .search(job, Method::Lazy(configuration), 0, budget)
            .await?;
        route.ok_or(NoPlan::GaveUp)
    });
    assert!(plan.unwrap().len() >= 7);
}
