//! The path that a depth-first pass is on, indexed so that a loop is seen at once.

use crate::search::Cost;
use crate::search::route::Route;
use crate::search::rules::{Repeats, Ruling};

pub(super) struct Node<State, L> {
    pub state: State,
    pub length: L,
    pub estimate: L,
    pub depth: u32,
    /// The place of its move among the parent's successors.
    pub place: u32,
}

/// A node on the path. Those with one bucket form a chain, from the deepest up.
struct Frame<State, L> {
    node: Node<State, L>,
    hash: u32,
    next_in_bucket: u32,
}

const NO_FRAME: u32 = u32::MAX;
const BUCKETS_PER_FRAME: usize = 8;

/// The path to the least estimate so far.
struct Nearest<State, L> {
    estimate: Option<L>,
    steps: Vec<(State, u32)>,
    /// How much of it is still the current path, and need not be copied again.
    shared: usize,
}

pub(super) struct Path<State, L> {
    frames: Vec<Frame<State, L>>,
    buckets: Vec<u32>,
    nearest: Nearest<State, L>,
}

impl<State: Clone, L: Cost> Path<State, L> {
    #[inline]
    pub fn new() -> Self {
        Self {
            frames: Vec::with_capacity(16),
            buckets: vec![NO_FRAME; 8 * BUCKETS_PER_FRAME],
            nearest: Nearest {
                estimate: None,
                steps: Vec::new(),
                shared: 0,
            },
        }
    }

    /// The path must not be empty.
    #[inline(always)]
    pub fn top(&self) -> &Node<State, L> {
        &self.frames[self.frames.len() - 1].node
    }

    /// The nodes from the top down.
    #[inline(always)]
    pub fn nodes(&self) -> impl Iterator<Item = &Node<State, L>> {
        self.frames.iter().rev().map(|frame| &frame.node)
    }

    /// Backs up to the parent of `node` and steps into it, unless that closes a loop.
    #[inline(always)]
    pub fn enter(&mut self, node: Node<State, L>, rules: &impl Ruling<State>) -> bool {
        let (depth, mask) = (node.depth as usize, self.buckets.len() - 1);
        for frame in self.frames[depth..].iter().rev() {
            self.buckets[frame.hash as usize & mask] = frame.next_in_bucket;
        }
        self.frames.truncate(depth);
        self.nearest.shared = self.nearest.shared.min(depth);

        let checks_loops = rules.repeats() != Repeats::Kept;
        let hash = if checks_loops {
            // The high bits are the good ones.
            rules.hash(&node.state).swap_bytes()
        } else {
            0
        };
        let bucket = &mut self.buckets[hash as usize & mask];
        let mut index = *bucket;
        while checks_loops && let Some(frame) = self.frames.get(index as usize) {
            if frame.hash == hash && rules.same(&frame.node.state, &node.state) {
                return false;
            }
            index = frame.next_in_bucket;
        }
        let next_in_bucket = std::mem::replace(bucket, node.depth);
        self.frames.push(Frame {
            node,
            hash,
            next_in_bucket,
        });
        if depth * BUCKETS_PER_FRAME > self.buckets.len() {
            self.grow_buckets();
        }
        true
    }

    #[cold]
    fn grow_buckets(&mut self) {
        self.buckets = vec![NO_FRAME; self.buckets.len() * 2];
        let mask = self.buckets.len() - 1;
        for frame in &mut self.frames {
            let bucket = &mut self.buckets[frame.hash as usize & mask];
            frame.next_in_bucket = std::mem::replace(bucket, frame.node.depth);
        }
    }

    #[inline(always)]
    pub fn note_nearest(&mut self) {
        let estimate = self.top().estimate;
        let nearest = &mut self.nearest;
        if nearest.estimate.is_none_or(|least| estimate < least) {
            nearest.estimate = Some(estimate);
            nearest.steps.truncate(nearest.shared);
            nearest
                .steps
                .extend(self.frames[nearest.shared..].iter().map(Frame::step));
            nearest.shared = self.frames.len();
        }
    }

    pub fn current_route(&self) -> Route<State> {
        route(self.frames.iter().map(Frame::step))
    }

    /// The path to the least estimate; or, without estimates, the current one.
    pub fn nearest_route(&self) -> Option<Route<State>> {
        match self.nearest.estimate {
            Some(_) => Some(route(self.nearest.steps.iter().cloned())),
            None => (!self.frames.is_empty()).then(|| self.current_route()),
        }
    }

    /// The bytes of the path and of `others` more nodes, if each state owns `heap_bytes`.
    pub fn bytes(&self, others: usize, heap_bytes: usize) -> usize {
        if self.frames.len() >= NO_FRAME as usize / 2 {
            return usize::MAX;
        }
        let states = self.frames.len() + others + self.nearest.steps.len();
        let each = size_of::<Frame<State, L>>().saturating_add(heap_bytes);
        states
            .saturating_mul(each)
            .saturating_add(size_of_val(&self.buckets[..]))
    }
}

impl<State: Clone, L> Frame<State, L> {
    fn step(&self) -> (State, u32) {
        (self.node.state.clone(), self.node.place)
    }
}

fn route<State>(steps: impl Iterator<Item = (State, u32)>) -> Route<State> {
    let (states, mut places): (_, Vec<_>) = steps.unzip();
    // No move leads to the start.
    places.remove(0);
    Route { states, places }
}
