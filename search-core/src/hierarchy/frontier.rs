//! The orders in which a chart's items are taken.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::lifted::Pc;
use crate::search::engine::mix;

/// Of this many turns, one goes to the items that were put off, so that none waits for ever.
const TURNS_FOR_ONE_PUT_OFF: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Order {
    /// By a lower bound of the whole plan's cost, so the first plan is the cheapest.
    Cheapest,
    /// The latest first, with the methods in the order written.
    DepthFirst,
    /// Likewise, but this seed decides for each choice in the methods whether its options are tried
    /// from the first or from the last.
    Shuffled(u32),
    /// By what is left to do and by novelty, and then the shortest first.
    Wide,
    /// Likewise, but then the latest first.
    Deep,
}

impl Order {
    /// Whether the options at an instruction are tried from the last to the first.
    pub fn reverses(self, pc: Pc) -> bool {
        matches!(self, Self::Shuffled(seed) if mix(mix(u64::from(seed) << 32 | u64::from(pc))) >> 63 == 1)
    }
}

/// The lesser comes first.
pub(super) type Key = (u64, u64);

pub(super) struct Frontier {
    order: Order,
    stack: Vec<u32>,
    /// Of equal keys, the latest comes first.
    heap: BinaryHeap<(Reverse<Key>, u32, u32)>,
    put_off: VecDeque<u32>,
    turns: u64,
    pushes: u32,
}

impl Frontier {
    pub fn new(order: Order) -> Self {
        Self {
            order,
            stack: Vec::new(),
            heap: BinaryHeap::new(),
            put_off: VecDeque::new(),
            turns: 0,
            pushes: 0,
        }
    }

    pub fn push(&mut self, key: Key, item: u32) {
        self.pushes = self.pushes.wrapping_add(1);
        match self.order {
            Order::DepthFirst | Order::Shuffled(_) => self.stack.push(item),
            _ => self.heap.push((Reverse(key), self.pushes, item)),
        }
    }

    /// Adds an item that is seldom of use, unless the order has to be exact.
    pub fn put_off(&mut self, key: Key, item: u32) {
        match self.order {
            Order::Cheapest => self.push((key.0, u64::MAX), item),
            _ => self.put_off.push_back(item),
        }
    }

    pub fn pop(&mut self) -> Option<(Key, u32)> {
        self.turns += 1;
        let is_its_turn = self.turns.is_multiple_of(TURNS_FOR_ONE_PUT_OFF);
        if (is_its_turn || self.stack.is_empty() && self.heap.is_empty())
            && let Some(item) = self.put_off.pop_front()
        {
            return Some((Key::default(), item));
        }
        let latest = self.stack.pop().map(|item| (Key::default(), item));
        latest.or_else(|| self.heap.pop().map(|(Reverse(key), _, item)| (key, item)))
    }

    pub fn bytes(&self) -> usize {
        4 * (self.stack.len() + self.put_off.len()) + self.heap.len() * size_of::<(Key, u64)>()
    }
}
