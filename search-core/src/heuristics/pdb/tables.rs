//! The finished heuristic: the greatest of several sums of table entries.
//!
//! An abstract state leads to one row, which holds its distance in every partition side by side, so
//! that one vector addition serves many partitions. Equal rows are stored once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cost_partitioning::Partition;
use super::projection::{DEAD, Projection};
use crate::heuristics::potentials::{Potentials, Sums};
use crate::heuristics::scale::Scale;
use crate::heuristics::{Estimate, Heuristic, Query};
use crate::job::Job;
use crate::pace::Pace;
use crate::search::engine::mix;
use crate::task::{Field, Lists, Task, Var, VarId};

/// The partitions in one block of a row.
pub(super) const LANES: usize = 16;

/// They depend on the task, its goal and its start, and never change.
#[derive(Debug)]
pub(crate) struct Pdbs {
    scale: Scale,
    /// Where each pattern's ranks begin in `row_of`.
    offsets: Vec<u32>,
    /// Where the row of each rank begins in `rows`.
    row_of: Vec<u32>,
    rows: Rows,
    /// The blocks in a row.
    blocks: usize,
    /// For each bit of a state, its variable.
    var_at: Vec<u32>,
    vars: Vec<Var>,
    /// The bits of each word that it reads.
    masks: Vec<u64>,
    /// For each variable, the patterns that have it and the weight of its digit there.
    weights: Lists<(u32, u32)>,
    potentials: Potentials,
}

/// The entries are narrow if no sum can fill them. A full one marks a dead end.
#[derive(Debug)]
enum Rows {
    Narrow(Vec<[u16; LANES]>),
    Wide(Vec<[u32; LANES]>),
}

impl Pdbs {
    /// `projections` has all those of the partitions. Any others only tell dead ends.
    pub(super) async fn new(
        task: &Task,
        scale: Scale,
        projections: &[Arc<Projection>],
        partitions: &[Partition],
        pace: &Pace,
    ) -> Self {
        let blocks = partitions.len().div_ceil(LANES).max(1);
        // So that no sum reaches `DEAD`.
        let most = (DEAD - 1) / projections.len().max(1) as u32;
        let mut rows = RowSet::new(blocks);
        let (mut offsets, mut row_of, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        let mut greatest = vec![0; partitions.len()];
        for (projection, index) in projections.iter().zip(0..) {
            let shares = partitions.iter().enumerate();
            let shares: Vec<_> = shares
                .filter_map(|(lane, partition)| Some((lane, partition.share_of(projection)?)))
                .collect();
            let (mut row, mut tops) = (vec![0; blocks * LANES], vec![0; shares.len()]);
            let mut row_of_node = Vec::with_capacity(projection.distances.len());
            pace.charge(64 * partitions.len());
            for (node, &distance) in projection.distances.iter().enumerate() {
                if distance == DEAD {
                    row_of_node.push(0);
                    continue;
                }
                for (&(lane, distances), top) in shares.iter().zip(&mut tops) {
                    row[lane] = distances[node].min(most);
                    *top = row[lane].max(*top);
                }
                row_of_node.push(rows.intern(&row));
                pace.work(8 + shares.len() + 4 * blocks).await;
            }
            for (&(lane, _), top) in shares.iter().zip(tops) {
                greatest[lane] += top;
            }
            offsets.push(row_of.len() as u32);
            for nodes in projection.nodes.chunks(2048) {
                row_of.extend(nodes.iter().map(|&node| row_of_node[node as usize]));
                pace.work(nodes.len() / 2).await;
            }
            let mut weight = 1;
            for &var in &projection.pattern {
                weights.push((var, (index, weight)));
                weight *= task.vars.vars[var as usize].size;
            }
        }
        let is_narrow = greatest.iter().all(|&sum| sum < u16::MAX.into());
        let mut tables = Self {
            scale,
            offsets,
            row_of,
            rows: rows.finish(is_narrow, pace).await,
            blocks,
            var_at: vec![0; 64 * task.words],
            vars: task.vars.vars.clone(),
            masks: vec![0; task.words],
            potentials: Potentials::default(),
            weights: Lists::grouped(task.vars.vars.len(), weights.iter().copied()),
        };
        weights.iter().for_each(|&(var, _)| tables.read(var));
        tables
    }

    /// From now on no estimate is below that of these potentials.
    pub(super) fn include(&mut self, task: &Task, potentials: &Potentials) {
        if !potentials.is_empty() {
            (0..task.vars.vars.len() as VarId).for_each(|var| self.read(var));
            self.potentials = potentials.clone();
        }
    }

    fn read(&mut self, var: VarId) {
        let Field { word, shift, mask } = self.vars[var as usize].field;
        self.masks[word as usize] |= mask;
        self.var_at[(64 * word + shift) as usize..][..mask.count_ones() as usize].fill(var);
    }

    pub fn bytes(&self) -> usize {
        let rows = match &self.rows {
            Rows::Narrow(rows) => size_of_val(&**rows),
            Rows::Wide(rows) => size_of_val(&**rows),
        };
        let indexes =
            size_of_val(&*self.row_of) + self.weights.bytes() + size_of_val(&*self.var_at);
        rows + indexes + self.potentials.bytes()
    }
}

/// Rows without repeats. The first is that of dead ends.
struct RowSet {
    entries: Vec<u32>,
    /// By hash. A row whose hash is taken by another is just stored again.
    known: FxHashMap<u64, u32>,
}

impl RowSet {
    fn new(blocks: usize) -> Self {
        Self {
            entries: vec![DEAD; blocks * LANES],
            known: FxHashMap::default(),
        }
    }

    /// The row's first block.
    fn intern(&mut self, row: &[u32]) -> u32 {
        let new = (self.entries.len() / LANES) as u32;
        let pairs = row.as_chunks().0.iter().zip(0_u64..);
        let hashes = pairs
            .map(|(&[a, b], at)| mix((u64::from(a) << 32 | u64::from(b)) ^ at.rotate_right(8)));
        let known = *self
            .known
            .entry(hashes.fold(0, u64::wrapping_add))
            .or_insert(new);
        if known != new && self.entries[known as usize * LANES..][..row.len()] == *row {
            return known;
        }
        self.entries.extend_from_slice(row);
        new
    }

    async fn finish(self, narrow: bool, pace: &Pace) -> Rows {
        let mut rows = if narrow {
            Rows::Narrow(Vec::new())
        } else {
            Rows::Wide(Vec::new())
        };
        for block in self.entries.as_chunks::<LANES>().0 {
            match &mut rows {
                Rows::Narrow(rows) => {
                    rows.push(block.map(|entry| entry.try_into().unwrap_or(u16::MAX)))
                }
                Rows::Wide(rows) => rows.push(*block),
            }
            pace.work(8).await;
        }
        rows
    }
}

/// Reads [`Pdbs`]. It keeps the ranks of the last state, since the next is mostly much the same.
#[derive(Debug)]
pub(crate) struct PdbLookup {
    tables: Arc<Pdbs>,
    last: Vec<u64>,
    /// For each pattern, its place in `row_of`.
    places: Vec<u32>,
    sums: Sums,
    /// The work done since this was last taken.
    pub work: usize,
}

impl PdbLookup {
    pub fn new(tables: Arc<Pdbs>) -> Self {
        Self {
            last: vec![0; tables.masks.len()],
            places: tables.offsets.clone(),
            sums: (tables.potentials).sums(tables.vars.iter().map(|var| var.first)),
            work: 0,
            tables,
        }
    }

    /// `None` for a dead end.
    #[inline]
    pub fn look_up(&mut self, state: &[u64]) -> Option<u64> {
        let (tables, places) = (&*self.tables, &mut self.places[..]);
        let mut changes = 0;
        let words = self.last.iter_mut().zip(state).zip(&tables.masks);
        for (word, ((last, &now), mask)) in words.enumerate() {
            let mut changed = (*last ^ now) & mask;
            while changed != 0 {
                let var = tables.var_at[64 * word + changed.trailing_zeros() as usize];
                let Var { field, first, .. } = tables.vars[var as usize];
                let Field { shift, mask, .. } = field;
                let [old, new] = [*last, now].map(|word| ((word & mask) >> shift) as u32);
                if !tables.potentials.is_empty() {
                    (tables.potentials).exchange(&mut self.sums, first + old, first + new);
                }
                let change = new.wrapping_sub(old);
                for &(pattern, weight) in &tables.weights[var] {
                    let place = &mut places[pattern as usize];
                    *place = place.wrapping_add(change.wrapping_mul(weight));
                }
                changes += 8 + tables.weights[var].len();
                changed &= !mask;
            }
            *last = now;
        }
        self.work += 8 + (changes + places.len() * (1 + tables.blocks)) / 4;
        let greatest = match &tables.rows {
            Rows::Narrow(rows) => {
                u32::from(tables.greatest_sum(rows, places, u16::saturating_add, u16::MAX)?)
            }
            Rows::Wide(rows) => tables.greatest_sum(rows, places, u32::saturating_add, u32::MAX)?,
        };
        Some((tables.scale.up(greatest.into())).max(Potentials::estimate(&self.sums)))
    }
}

impl Pdbs {
    #[inline]
    fn greatest_sum<T: Copy + Ord + Default>(
        &self,
        rows: &[[T; LANES]],
        places: &[u32],
        add: impl Fn(T, T) -> T + Copy,
        dead: T,
    ) -> Option<T> {
        // With a constant number of blocks, the sums stay in registers.
        let greatest = match self.blocks {
            1 => self.greatest_of::<T, 1>(rows, places, add),
            2 => self.greatest_of::<T, 2>(rows, places, add),
            3 => self.greatest_of::<T, 3>(rows, places, add),
            _ => self.greatest_of::<T, 4>(rows, places, add),
        };
        (greatest != dead).then_some(greatest)
    }

    #[inline(never)]
    fn greatest_of<T: Copy + Ord + Default, const BLOCKS: usize>(
        &self,
        rows: &[[T; LANES]],
        places: &[u32],
        add: impl Fn(T, T) -> T,
    ) -> T {
        let mut sums = [[T::default(); LANES]; BLOCKS];
        for &place in places {
            let row = &rows[self.row_of[place as usize] as usize..][..BLOCKS];
            for (sum, &entry) in sums.as_flattened_mut().iter_mut().zip(row.as_flattened()) {
                *sum = add(*sum, entry);
            }
        }
        let sums = sums.as_flattened().iter().copied();
        sums.fold(T::default(), T::max)
    }
}

impl Heuristic for PdbLookup {
    #[inline]
    fn begin(&mut self, job: &Job<'_>, query: Query<'_>) -> Estimate {
        let estimate = self.look_up(query.state);
        job.pace.charge(std::mem::take(&mut self.work));
        estimate.map_or(Estimate::DeadEnd, Estimate::Finished)
    }

    /// The tables are shared, and their builder counts them.
    fn bytes(&self) -> usize {
        0
    }
}
