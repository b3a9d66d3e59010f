//! Choose blocks whose sizes add up to a target height.
//!
//! A state is the set of blocks used so far, in whatever order they were placed, so each goal state
//! is a different answer. A tower that is already too tall can only get worse, and pruning it saves
//! the search some work.
//!
//! Usage: `tower [TARGET SIZE...]`

use search_core::prelude::*;
use std::error::Error;

ops! {
    pub mod tower {
        type Block = usize;

        state {
            spare(Block);
            size(Block): i64;
            height: i64;
        }

        op place(block: Block) {
            pre: spare(block);
            del: spare(block);
            set: height += size(block);
        }
    }
}

problem! {
    pub struct Tower(target: u32, sizes: &[u32]) for tower {
        objects { Block: 0..sizes.len(); }
        init: height = 0,
              for (block, &size) in sizes.iter().enumerate() { spare(block), size(block) = i64::from(size) };
        goal: height == i64::from(target);
    }
}

/// The sizes of the blocks in a tower.
type Sizes = Vec<u32>;

/// Each tower of the right height, fewest blocks first, and the states expanded.
fn towers(target: u32, sizes: &[u32], prunes: bool) -> Result<(Vec<Sizes>, u64), Box<dyn Error>> {
    let problem = Tower::new(target, sizes)?;
    let is_too_tall =
        |state: &State| prunes && problem.value(state, tower::height()) > Some(target.into());
    let mut plans = Search::breadth_first().prune(is_too_tall).plans(&problem);
    let size = |&tower::Action::Place { block }: &tower::Action| sizes[block];
    let towers = plans
        .by_ref()
        .map(|plan| plan.actions().iter().map(size).collect())
        .collect();
    match plans.ending() {
        Some(Ending::Exhausted) => Ok((towers, plans.stats().expanded)),
        other => Err(format!("the search ended early: {other:?}").into()),
    }
}

/// A tower lying on its side: `[1][==3==][===4===]`.
fn picture(sizes: &[u32]) -> String {
    let block = |&size: &u32| {
        format!(
            "[{size:=^width$}]",
            width = 3 * size.clamp(1, 20) as usize - 2
        )
    };
    sizes.iter().map(block).collect()
}

fn show(target: u32, sizes: &[u32]) -> Result<(), Box<dyn Error>> {
    let (found, expanded) = towers(target, sizes, true)?;
    println!("A tower of {target} from the sizes {sizes:?}:");
    found
        .iter()
        .for_each(|tower| println!("  {}", picture(tower)));
    println!("  {} found, after {expanded} expansions", found.len());
    Ok(())
}

fn classics() -> Result<(), Box<dyn Error>> {
    for (target, sizes) in [(8, &[1, 2, 3, 4][..]), (9, &[5, 2, 3, 4]), (5, &[2, 4, 6])] {
        show(target, sizes)?;
        println!(
            "  without pruning it takes {}\n",
            towers(target, sizes, false)?.1
        );
    }
    Ok(())
}

fn main() -> std::process::ExitCode {
    let numbers: Result<Vec<u32>, _> = std::env::args().skip(1).map(|word| word.parse()).collect();
    let outcome = match numbers.as_deref() {
        Ok([]) => classics(),
        Ok([target, sizes @ ..]) => show(*target, sizes),
        Err(_) => {
            Err("usage: tower [TARGET SIZE...], all whole numbers that fit in 32 bits".into())
        }
    };
    outcome
        .inspect_err(|error| eprintln!("{error}"))
        .map_or(1, |()| 0)
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_tower_and_pruning_saves_work() {
        let cases = [
            (8, &[1, 2, 3, 4][..], vec![vec![1, 3, 4]]),
            (9, &[5, 2, 3, 4], vec![vec![5, 4], vec![2, 3, 4]]),
            (5, &[2, 4, 6], vec![]),
        ];
        for (target, sizes, expected) in cases {
            let [pruned, whole] =
                [true, false].map(|prunes| towers(target, sizes, prunes).unwrap());
            assert_eq!(pruned.0, expected);
            assert_eq!(whole.0, expected);
            assert!(pruned.1 < whole.1);
        }
    }

    #[test]
    fn the_planner_takes_the_fewest_blocks() {
        assert_eq!(
            Tower::new(9, &[5, 2, 3, 4])
                .unwrap()
                .solve()
                .unwrap()
                .cost(),
            2
        );
        assert_eq!(
            Tower::new(5, &[2, 4, 6]).unwrap().solve(),
            Err(NoPlan::Unsolvable)
        );
    }
}
