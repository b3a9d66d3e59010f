//! The loops and their data structures, over states that are known by 32-bit ids.
//!
//! No buffer here borrows anything, and each has a `clear` that keeps its memory and takes time in
//! proportion to its last use. Each `bytes` counts the memory in use, not spare capacity, which the
//! operating system does not back until it is written.

mod a_star;
mod breadth_first;
mod column;
mod frontier_loop;
mod hash;
mod heap;
mod heuristic;
mod hints;
mod packed;
mod queue;
mod records;
mod stacks;
mod table;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use a_star::AStar;
pub(super) use a_star::MOST_STALE_ENTRIES;
pub(crate) use breadth_first::BreadthFirst;
pub(crate) use column::CostColumn;
pub(crate) use frontier_loop::{Frontier, FrontierLoop, Next, Progress, Space};
pub(crate) use hash::{hash_state, mix};
pub(super) use heap::{Busy, Entry, Key};
pub(crate) use heuristic::{Blind, Heuristic};
pub(crate) use hints::prefetch;
pub(crate) use packed::PackedStore;
pub(crate) use queue::Queue;
pub(super) use queue::UNTIED;
pub(crate) use table::{IdTable, Vacancy};
pub(super) use tree::MAX_STATES;
pub(crate) use tree::Tree;

/// A stored state. Ids count up from 0 in the order in which states are first stored.
pub type Id = u32;
