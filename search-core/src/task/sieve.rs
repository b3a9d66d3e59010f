//! The applicable operators of a small task, in order, and their effects as masks.
//!
//! For each value of each byte of a state, a table has a bit for every operator that accepts it.
//! That is several times as quick as the trie, and takes longer to build.

use super::{Expr, Extra, Failure, OpId, Task, Test, Word, Write};
use crate::model::Update;
use std::collections::BTreeMap;
use std::hint::select_unpredictable;

/// With more look-ups for a state than this, the trie is as quick, and the tables pass a megabyte.
const MOST_LOOK_UPS: usize = 512;
/// The widest state that has [`Masks`]. A wider one takes longer to store than to make.
const MOST_WORDS: usize = 4;
/// A sum of two numbers that are smaller than this cannot overflow.
const SAFE: u64 = 1 << 62;
/// Constraints that read more than this in all are better checked only where a step could break them.
const MOST_CONSTRAINT_SIZE: usize = 32;

#[derive(Debug)]
pub(crate) struct Sieve {
    groups: Vec<Group>,
    masks: Option<Masks>,
}

/// Up to 64 operators. A set of them has a bit for each.
#[derive(Debug)]
struct Group {
    all: u64,
    bytes: Vec<Byte>,
    ranges: Vec<Range>,
}

#[derive(Debug)]
struct Byte {
    word: Word,
    shift: u32,
    /// For each value, the operators that accept it.
    accepting: [u64; 256],
}

#[derive(Debug)]
struct Range {
    word: Word,
    least: i64,
    span: u64,
    /// The operators that do not need the number to lie in it.
    others: u64,
}

/// The effects of a task in which every operator has a fixed cost, and only sets or adds constants.
#[derive(Debug)]
struct Masks {
    /// For each operator and each word, the bits to keep and the amount then to add.
    changes: Vec<(u64, u64)>,
    /// The sign bit, for each word that holds a sum.
    signs: [u64; MOST_WORDS],
    /// Whether every operator that passes the sieve applies.
    is_settled: bool,
}

impl Sieve {
    /// `None` if the task is too large.
    pub fn new(task: &Task) -> Option<Self> {
        let (mut groups, mut spare) = (Vec::new(), MOST_LOOK_UPS);
        for first in task.ops.ids().step_by(64) {
            let ops = first..task.ops.ids().end.min(first + 64);
            spare = spare.checked_sub(1)?;
            groups.push(Group::new(task, ops, &mut spare)?);
        }
        let masks = Masks::new(task);
        Some(Self { groups, masks })
    }

    /// Visits, in rising order, the operators whose plain preconditions hold, and the ranges with
    /// which the rest begin.
    #[inline(always)]
    pub fn for_each_candidate(&self, state: &[u64], mut visit: impl FnMut(OpId)) {
        let mut first = 0;
        for group in &self.groups {
            let mut accepted = group.all;
            for byte in &group.bytes {
                let value = (state[byte.word as usize] >> byte.shift) as u8;
                accepted &= byte.accepting[usize::from(value)];
            }
            for range in &group.ranges {
                let excess = state[range.word as usize].wrapping_sub(range.least as u64);
                accepted &= select_unpredictable(excess <= range.span, u64::MAX, range.others);
            }
            while accepted != 0 {
                visit(first + accepted.trailing_zeros());
                accepted &= accepted - 1;
            }
            first += 64;
        }
    }

    /// Whether it has masks, and they are right for the states that can be reached from `start`.
    pub fn has_masks_for(&self, task: &Task, start: &[u64]) -> bool {
        self.masks.is_some() && is_allowed(task, start) == Ok(true)
    }

    /// Whether it has masks, and steps need no test beyond its own.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.masks.as_ref().is_some_and(|masks| masks.is_settled)
    }

    /// Visits each candidate in order, with the result that it has if it [`applies`]; or else
    /// none, and returns false.
    #[inline(always)]
    pub fn for_each_successor<const WORDS: usize>(
        &self,
        state: [u64; WORDS],
        mut visit: impl FnMut(OpId, [u64; WORDS]),
    ) -> bool {
        let Some(Masks { changes, signs, .. }) = &self.masks else {
            return false;
        };
        if (0..WORDS).fold(0, |risk, at| {
            risk | state[at].wrapping_add(SAFE) & signs[at]
        }) != 0
        {
            return false;
        }
        let changes = changes.as_chunks::<WORDS>().0;
        self.for_each_candidate(
            &state,
            #[inline(always)]
            |op| {
                let (own, mut after) = (&changes[op as usize], state);
                for at in 0..WORDS {
                    after[at] = (after[at] & own[at].0).wrapping_add(own[at].1);
                }
                visit(op, after);
            },
        );
        true
    }
}

/// Whether a candidate of a task with masks may lead from `before` to `after`.
#[inline(always)]
pub(crate) fn applies(
    task: &Task,
    op: OpId,
    before: &[u64],
    after: &[u64],
) -> Result<bool, Failure> {
    if let Some(extra) = task.ops.extra(op)
        && !extra.test.holds(&task.vars, before)?
    {
        return Ok(false);
    }
    is_allowed(task, after)
}

/// It reads every constraint, so that no failure is passed over.
#[inline(always)]
fn is_allowed(task: &Task, state: &[u64]) -> Result<bool, Failure> {
    let mut violations = task.constraints.violations.iter();
    violations.try_fold(
        true,
        |so_far, it| Ok(so_far & !it.holds(&task.vars, state)?),
    )
}

/// The ranges with which a test begins. Nothing can fail before they are read.
fn leading_ranges(test: &Test) -> impl Iterator<Item = (Word, i64, i64)> {
    test.conjuncts().iter().map_while(|part| match *part {
        Test::Within { word, least, most } if least <= most => Some((word, least, most)),
        _ => None,
    })
}

impl Group {
    /// Takes its look-ups from the `spare` ones, if there are enough.
    fn new(task: &Task, ops: std::ops::Range<OpId>, spare: &mut usize) -> Option<Self> {
        // For each bit of a byte, the operators that refuse a 0 there, and those that refuse a 1.
        let mut bytes = BTreeMap::<(Word, u32), [[u64; 2]; 8]>::new();
        let (mut ranges, mut all) = (BTreeMap::<_, u64>::new(), 0);
        for op in ops {
            let own = 1 << (op % 64);
            all |= own;
            for &fact in &task.ops.pre[op] {
                let fact = task.vars.facts[fact as usize];
                for bit in fact.mask.trailing_zeros()..64 - fact.mask.leading_zeros() {
                    let refusing = bytes.entry((fact.word, bit / 8 * 8)).or_default();
                    refusing[bit as usize % 8][usize::from(fact.bits >> bit & 1 == 0)] |= own;
                }
            }
            let test = task.ops.extra(op).map_or(&Test::TRUE, |extra| &extra.test);
            leading_ranges(test).for_each(|range| *ranges.entry(range).or_default() |= own);
            spare.checked_sub(bytes.len() + ranges.len())?;
        }
        *spare -= bytes.len() + ranges.len();
        let range = |((word, least, most), needing): ((Word, i64, i64), u64)| Range {
            word,
            least,
            span: most.abs_diff(least),
            others: !needing,
        };
        Some(Self {
            all,
            bytes: bytes.into_iter().map(Byte::new).collect(),
            ranges: ranges.into_iter().map(range).collect(),
        })
    }
}

impl Byte {
    fn new(((word, shift), refusing): ((Word, u32), [[u64; 2]; 8])) -> Self {
        let mut accepting = [u64::MAX; 256];
        for (bit, [zero, one]) in refusing.into_iter().enumerate() {
            let (low, high) = accepting[..2 << bit].split_at_mut(1 << bit);
            for (low, high) in low.iter_mut().zip(high) {
                (*low, *high) = (*low & !zero, *low & !one);
            }
        }
        Self {
            word,
            shift,
            accepting,
        }
    }
}

impl Masks {
    fn new(task: &Task) -> Option<Self> {
        let constraints = &task.constraints;
        let sizes = constraints.violations.iter().map(Test::size);
        if task.words > MOST_WORDS
            || !task.rules.is_empty()
            || !constraints.lasting.is_empty()
            || sizes.take(MOST_CONSTRAINT_SIZE + 1).sum::<usize>() > MOST_CONSTRAINT_SIZE
        {
            return None;
        }
        let mut is_settled = constraints.is_empty();
        let mut changes = vec![(u64::MAX, 0); task.ops.len() * task.words];
        let mut signs = [0; MOST_WORDS];
        for (op, own) in task.ops.ids().zip(changes.chunks_mut(task.words)) {
            for &fact in &task.ops.effects[op] {
                let fact = task.vars.facts[fact as usize];
                let (kept, added) = &mut own[fact.word as usize];
                (*kept, *added) = (*kept & !fact.mask, *added | fact.bits);
            }
            let Some(extra) = task.ops.extra(op) else {
                continue;
            };
            has_fixed_outcome(extra).then_some(())?;
            let test = &extra.test;
            is_settled &=
                *test == Test::TRUE || leading_ranges(test).count() == test.conjuncts().len();
            for write in extra.writes() {
                let Write::Update(word, update, Expr::Constant(amount)) = *write else {
                    return None;
                };
                own[word as usize] = match update {
                    Update::Set => (0, amount as u64),
                    _ if amount.unsigned_abs() >= SAFE => return None,
                    Update::Increase => (u64::MAX, amount as u64),
                    Update::Decrease => (u64::MAX, -amount as u64),
                    Update::RealIncrease | Update::RealDecrease => return None,
                };
                signs[word as usize] |= u64::from(update != Update::Set) << 63;
            }
        }
        Some(Self {
            changes,
            signs,
            is_settled,
        })
    }
}

/// Whether a step is sure to make each of its writes, alone and at a fixed cost.
fn has_fixed_outcome(extra: &Extra) -> bool {
    extra.whens.iter().all(|when| when.test == Test::TRUE)
        && extra.cost.is_none()
        && !extra.overlapping
}
