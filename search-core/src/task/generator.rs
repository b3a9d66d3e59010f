//! Finds the operators whose plain preconditions hold, without trying each.

use std::cmp::Reverse;
use std::ops::Range;

use super::{FactId, Field, Lists, OpId, Variables};
use crate::pace::Pace;

/// Up to this many operators are quicker to scan, without a branch, than to look up.
const MOST_SCANNED: usize = 96;
/// A node with this few operators tests them one by one.
const LEAF_SIZE: usize = 2;
const NO_NODE: u32 = 0;

#[derive(Clone, Debug)]
pub(super) enum Generator {
    /// The mask and bits that each operator needs of the first word, which holds all they need.
    Scan(Vec<(u64, u64)>),
    Trie(Trie),
}

/// A trie over the operators' preconditions. Node 0 is the root.
#[derive(Clone, Debug, Default)]
pub(super) struct Trie {
    /// For each node, the operators that need only the facts on the way to it.
    sure: Lists<OpId>,
    /// For each node, the operators that need more.
    unsure: Lists<OpId>,
    branches: Lists<Branch>,
    tables: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
enum Branch {
    /// One child for each bit of `mask` that is set in the word, numbered from `first`.
    Bits {
        word: u32,
        mask: u64,
        first: u32,
    },
    /// One child for each value of a variable, listed in `tables` from `table`.
    Switch {
        field: Field,
        table: u32,
    },
    Fact {
        fact: FactId,
        child: u32,
    },
}

impl Generator {
    pub async fn new(vars: &Variables, pre: &Lists<FactId>, pace: &Pace) -> Self {
        let fact = |&fact: &FactId| vars.facts[fact as usize];
        if pre.len() > MOST_SCANNED || pre.items().iter().map(fact).any(|fact| fact.word > 0) {
            return Self::Trie(Trie::new(vars, pre, pace).await);
        }
        let needs = |facts: &[FactId]| {
            let facts = facts.iter().map(fact);
            facts.fold((0, 0), |(mask, bits), fact| {
                (mask | fact.mask, bits | fact.bits)
            })
        };
        Self::Scan(pre.iter().map(needs).collect())
    }

    /// Replaces `found` with the operators whose facts in `pre` hold.
    #[inline]
    pub fn find(
        &self,
        vars: &Variables,
        pre: &Lists<FactId>,
        state: &[u64],
        stack: &mut Vec<u32>,
        found: &mut Vec<OpId>,
    ) {
        found.clear();
        match self {
            Self::Scan(needs) => {
                let (word, mut count) = (state[0], 0);
                found.resize(needs.len(), 0);
                for (&(mask, bits), op) in needs.iter().zip(0..) {
                    found[count] = op;
                    count += usize::from(word & mask == bits);
                }
                found.truncate(count);
            }
            Self::Trie(trie) => trie.find(vars, pre, state, stack, found),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Scan(needs) => size_of_val(&**needs),
            Self::Trie(trie) => {
                trie.sure.bytes()
                    + trie.unsure.bytes()
                    + trie.branches.bytes()
                    + size_of_val(&*trie.tables)
            }
        }
    }
}

impl Trie {
    async fn new(vars: &Variables, pre: &Lists<FactId>, pace: &Pace) -> Self {
        let paths = paths(vars, pre, pace).await;
        let mut trie = Self::default();
        // Each entry is an operator after the next fact on its path. A node is a range of them,
        // and nodes are made in the order of their numbers.
        let mut entries: Vec<(Option<FactId>, OpId)> =
            (0..pre.len() as OpId).map(|op| (None, op)).collect();
        let mut nodes = vec![(0..entries.len() as u32, 0_u32)];
        let (mut branches, mut children) = (Vec::new(), Vec::new());
        while let Some((range, depth)) = nodes.get(trie.sure.len()).cloned() {
            let start = range.start;
            let here = &mut entries[start as usize..range.end as usize];
            for part in here.chunks_mut(1024) {
                for (next, op) in part.iter_mut() {
                    *next = paths[*op].get(depth as usize).copied();
                }
                pace.work(16 * part.len()).await;
            }
            pace.sort_by(here, Ord::cmp).await;
            pace.work(16).await;
            let (sure, rest) = here.split_at(here.partition_point(|entry| entry.0.is_none()));
            let (unsure, rest) = rest.split_at(if rest.len() <= LEAF_SIZE {
                rest.len()
            } else {
                0
            });
            trie.sure.push(sure.iter().map(|entry| entry.1));
            trie.unsure.push(unsure.iter().map(|entry| entry.1));

            let mut at = start + sure.len() as u32;
            children.clear();
            for group in rest.chunk_by(|a, b| a.0 == b.0) {
                children.extend(group[0].0.map(|fact| (fact, at..at + group.len() as u32)));
                at += group.len() as u32;
            }
            let order =
                |child: &(FactId, _)| (family(vars, child.0), vars.facts[child.0 as usize].bits);
            pace.sort_by(&mut children, |a, b| order(a).cmp(&order(b)))
                .await;
            let mut first = nodes.len() as u32;
            for alike in children.chunk_by(|a, b| family(vars, a.0) == family(vars, b.0)) {
                trie.branch(vars, alike, first, &mut branches);
                first += alike.len() as u32;
                nodes.extend(alike.iter().map(|(_, range)| (range.clone(), depth + 1)));
                pace.work(4 * alike.len()).await;
            }
            trie.branches.push(branches.drain(..));
        }
        trie
    }

    /// Makes the branches to children of one [`family`], which will be numbered from `first`.
    fn branch(
        &mut self,
        vars: &Variables,
        alike: &[(FactId, Range<u32>)],
        first: u32,
        branches: &mut Vec<Branch>,
    ) {
        let facts = alike.iter().map(|child| child.0).zip(first..);
        let var = vars.var_of(alike[0].0);
        if let (true, word) = family(vars, alike[0].0) {
            let mask = facts.fold(0, |mask, (fact, _)| mask | vars.facts[fact as usize].mask);
            branches.push(Branch::Bits { word, mask, first });
        } else if alike.len() > 1 && var.size as usize <= 16 * alike.len() {
            let table = self.tables.len();
            self.tables.resize(table + var.size as usize, NO_NODE);
            facts
                .for_each(|(fact, child)| self.tables[table + (fact - var.first) as usize] = child);
            branches.push(Branch::Switch {
                field: var.field,
                table: table as u32,
            });
        } else {
            branches.extend(facts.map(|(fact, child)| Branch::Fact { fact, child }));
        }
    }

    fn find(
        &self,
        vars: &Variables,
        pre: &Lists<FactId>,
        state: &[u64],
        queue: &mut Vec<u32>,
        found: &mut Vec<OpId>,
    ) {
        queue.clear();
        queue.push(0);
        let mut at = 0;
        while let Some(&node) = queue.get(at) {
            at += 1;
            for &op in &self.sure[node] {
                found.push(op);
            }
            for &op in &self.unsure[node] {
                if vars.all_hold(&pre[op], state) {
                    found.push(op);
                }
            }
            for branch in &self.branches[node] {
                match *branch {
                    Branch::Bits { word, mask, first } => {
                        let mut set = state[word as usize] & mask;
                        while set != 0 {
                            let below = !set & (set - 1);
                            queue.push(first + (mask & below).count_ones());
                            set &= set - 1;
                        }
                    }
                    Branch::Switch { field, table } => {
                        let child = self.tables[table as usize + field.get(state) as usize];
                        if child != NO_NODE {
                            queue.push(child);
                        }
                    }
                    Branch::Fact { fact, child } => {
                        if vars.holds(fact, state) {
                            queue.push(child);
                        }
                    }
                }
            }
        }
    }
}

/// What children that share a branch have in common: they are set bits of one word, or else values
/// of one variable.
fn family(vars: &Variables, fact: FactId) -> (bool, u32) {
    match vars.facts[fact as usize] {
        bit if bit.bits == bit.mask && bit.mask.is_power_of_two() => (true, bit.word),
        other => (false, other.var),
    }
}

/// Each operator's preconditions in the order that the trie tests them. Much-used variables go
/// first, so that one test serves many operators; facts being false go last, since most are.
async fn paths(vars: &Variables, pre: &Lists<FactId>, pace: &Pace) -> Lists<FactId> {
    let mut uses = vec![0_u32; vars.vars.len()];
    for &fact in pre.items() {
        uses[vars.var_id(fact) as usize] += 1;
    }
    let mut paths = Lists::with_capacity(pre.len(), pre.items().len());
    let mut path = Vec::new();
    for facts in pre.iter() {
        path.extend_from_slice(facts);
        path.sort_unstable_by_key(|&fact| {
            let var = vars.var_of(fact);
            (
                var.size == 2 && fact == var.first,
                Reverse(uses[vars.var_id(fact) as usize]),
                fact,
            )
        });
        paths.push(path.drain(..));
        pace.work(8 * facts.len()).await;
    }
    paths
}
