//! The open list, against a sorted set.

use super::open_list::OpenList;
use crate::search::Cost;
use crate::search::engine::{Entry, Id};
use std::collections::BTreeSet;

/// `key` makes a priority of an integer, and keeps the order.
fn always_gives_a_least_key<C: Cost>(key: impl Fn(u64) -> C) {
    for seed in 0..48 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let spread = [2, 12, 300, 100_000, 1 << 45, 40][seed as usize % 6];
        let (has_ties, pushes) = (seed / 6 % 2 == 0, [300, 9000][seed as usize / 36]);
        let (mut open, mut held) = (OpenList::<C>::default(), BTreeSet::new());
        let (mut entries, mut floor) = (Vec::<(u64, u32)>::new(), 0);
        while entries.len() < pushes || !held.is_empty() {
            let id = entries.len() as Id;
            if entries.len() < pushes && rng.u8(..4) > 0 {
                // Some keys fall below the last one taken, and some lie far ahead.
                let step = rng.u64(..spread) << (rng.u8(..40) / 39 * 6);
                let priority = (floor + step).saturating_sub(rng.u64(..30) / 29 * spread);
                let tie = rng.u32(..5);
                open.push(key(priority), has_ties.then_some(tie), id);
                held.insert((key(priority).key(), id));
                entries.push((priority, tie));
                continue;
            }
            let tie_of = has_ties.then_some(|id: Id, _| entries[id as usize].1);
            let popped =
                std::iter::repeat_with(|| open.pop(tie_of, Entry::id)).find_map(Result::ok);
            assert_eq!(popped.flatten().is_some(), !held.is_empty(), "seed {seed}");
            if let Some(id) = popped.flatten() {
                floor = entries[id as usize].0;
                assert_eq!(key(floor).key(), held.first().unwrap().0, "seed {seed}");
                assert!(held.remove(&(key(floor).key(), id)), "seed {seed}");
            }
            assert_eq!(open.len(), held.len());
        }
    }
}

#[test]
fn the_open_list_always_gives_a_least_key() {
    always_gives_a_least_key(|key| key);
    always_gives_a_least_key(|key| key as f64 / 7.0);
    always_gives_a_least_key(|key| u128::from(key) + u128::from(u64::MAX - 500));
    always_gives_a_least_key(|key| key.saturating_add(u64::MAX - 500));
}
