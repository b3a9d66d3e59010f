//! Turns a partial order of subtasks into a sequence of groups.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Subtask;

/// Pairs of positions, of which the first comes before the second.
pub(super) type Ordering = Vec<(u32, u32)>;

/// Splitting takes quadratic memory, so a larger network that is not a chain stays one group.
const MOST_SPLIT: usize = 1 << 12;

/// The subtasks as a body, in which those that the pairs leave unordered share an `any_order`.
/// There is none if the pairs have a cycle.
pub(super) fn arranged(subtasks: Vec<Subtask>, mut pairs: Ordering) -> Option<Vec<Subtask>> {
    let ranks = ranks(subtasks.len(), &pairs)?;
    let mut ranked: Vec<_> = ranks.iter().zip(subtasks).collect();
    ranked.sort_unstable_by_key(|&(rank, _)| rank);
    for (first, then) in &mut pairs {
        (*first, *then) = (ranks[*first as usize], ranks[*then as usize]);
    }
    pairs.sort_unstable_by_key(|&(first, then)| (then, first));
    pairs.dedup();

    let (mut subtasks, mut body, mut start) = (ranked.into_iter().map(|it| it.1), Vec::new(), 0);
    for end in group_ends(ranks.len(), &pairs) {
        let group = subtasks.by_ref().take((end - start) as usize);
        if end - start == 1 {
            body.extend(group);
        } else {
            let inner = pairs.iter().filter(|pair| pair.0 >= start && pair.1 < end);
            let inner = inner.map(|&(first, then)| (first - start, then - start));
            body.push(Subtask::AnyOrder(group.collect(), inner.collect()));
        }
        start = end;
    }
    Some(body)
}

/// The place of each subtask in an order that is allowed, and is as near to the written one as can be.
fn ranks(count: usize, pairs: &Ordering) -> Option<Vec<u32>> {
    let (mut waits, mut followers) = (vec![0; count], vec![Vec::new(); count]);
    for &(first, then) in pairs {
        waits[then as usize] += 1;
        followers[first as usize].push(then as usize);
    }
    let mut ready: BinaryHeap<_> = (0..count)
        .filter(|&at| waits[at] == 0)
        .map(Reverse)
        .collect();
    let mut ranks = vec![0; count];
    for rank in 0..count as u32 {
        let Reverse(next) = ready.pop()?;
        ranks[next] = rank;
        for &follower in &followers[next] {
            waits[follower] -= 1;
            ready.extend((waits[follower] == 0).then_some(Reverse(follower)));
        }
    }
    Some(ranks)
}

/// Each position such that all before it precede all from it on. The pairs are sorted by their second.
fn group_ends(count: usize, pairs: &Ordering) -> Vec<u32> {
    let links = pairs
        .iter()
        .filter(|(first, then)| first + 1 == *then)
        .count();
    if links + 1 >= count {
        return (1..=count as u32).collect();
    } else if count > MOST_SPLIT {
        return vec![count as u32];
    }
    let words = count.div_ceil(64);
    let mut ancestors = vec![0_u64; count * words];
    for &(first, then) in pairs {
        let (first, own) = (first as usize, then as usize * words);
        (0..words).for_each(|word| ancestors[own + word] |= ancestors[first * words + word]);
        ancestors[own + first / 64] |= 1 << (first % 64);
    }
    let (mut ends, mut shared) = (vec![count as u32], u32::MAX);
    for (at, ancestors) in ancestors.chunks(words).enumerate().skip(1).rev() {
        let full = ancestors
            .iter()
            .take_while(|&&word| word == u64::MAX)
            .count();
        shared = shared.min(64 * full as u32 + ancestors[full].trailing_ones());
        ends.extend((shared >= at as u32).then_some(at as u32));
    }
    ends.reverse();
    ends
}
