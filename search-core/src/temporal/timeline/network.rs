//! A simple temporal network (Dechter, Meiri and Pearl, 1991) that keeps each node at its earliest
//! time as constraints come, and can take them back.

use std::collections::VecDeque;

use super::clock::{Clock, LATEST, Time};
use crate::model::Ticks;
use crate::task::OpId;
use crate::temporal::windows::Windows;

pub(super) type NodeId = u32;
const NO_EDGE: u32 = u32::MAX;

/// A time relative to a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Point {
    pub node: NodeId,
    pub offset: Time,
}

impl Point {
    /// Time 0, which nothing comes before.
    pub const ORIGIN: Self = Self { node: 0, offset: 0 };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The start of a step, with its duration.
    Step(OpId, Ticks),
    /// The later of some points.
    Join,
    Fixed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Node {
    pub time: Time,
    latest: Time,
    pub kind: Kind,
    last_edge: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub from: Point,
    pub to: Point,
    /// The edge before it from the same node.
    previous: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Mark {
    nodes: usize,
    edges: usize,
    trail: usize,
    makespan: Ticks,
}

pub(super) struct Network<'a> {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    pub makespan: Ticks,
    /// The work done since it was last taken.
    pub work: usize,
    clock: Clock,
    windows: &'a Windows,
    /// Nodes with their times and bounds as they were.
    trail: Vec<(NodeId, Time, Time)>,
    raised: VecDeque<NodeId>,
}

impl<'a> Network<'a> {
    pub fn new(clock: Clock, windows: &'a Windows) -> Self {
        let mut network = Self {
            nodes: Vec::new(),
            edges: Vec::new(),
            makespan: 0,
            work: 0,
            clock,
            windows,
            trail: Vec::new(),
            raised: VecDeque::new(),
        };
        network.add(Kind::Fixed, 0);
        network
    }

    pub fn mark(&self) -> Mark {
        Mark {
            nodes: self.nodes.len(),
            edges: self.edges.len(),
            trail: self.trail.len(),
            makespan: self.makespan,
        }
    }

    pub fn settle(&mut self) {
        self.trail.clear();
    }

    pub fn undo(&mut self, mark: Mark) {
        for (node, time, latest) in self.trail.drain(mark.trail..).rev() {
            let node = &mut self.nodes[node as usize];
            (node.time, node.latest) = (time, latest);
        }
        for edge in self.edges.drain(mark.edges..).rev() {
            self.nodes[edge.from.node as usize].last_edge = edge.previous;
        }
        self.nodes.truncate(mark.nodes);
        self.makespan = mark.makespan;
    }

    /// Adds a node no earlier than `time`. A fixed one stays there.
    pub fn add(&mut self, kind: Kind, time: Time) -> Option<NodeId> {
        let (id, latest) = (
            self.nodes.len() as NodeId,
            if kind == Kind::Fixed { time } else { LATEST },
        );
        self.nodes.push(Node {
            time: -1,
            latest,
            kind,
            last_edge: NO_EDGE,
        });
        self.raise(id, time).map(|()| id)
    }

    #[inline]
    pub fn time(&self, point: Point) -> Time {
        self.nodes[point.node as usize]
            .time
            .saturating_add(point.offset)
    }

    fn raise(&mut self, id: NodeId, mut time: Time) -> Option<()> {
        let node = &mut self.nodes[id as usize];
        if let Kind::Step(op, duration) = node.kind {
            time = self.clock.start_from(time);
            if self.windows.bind(op) {
                time = self.windows.fit(op, duration, time)?;
            }
            self.makespan = self.makespan.max(Clock::ticks(time) + duration);
        }
        (time <= node.latest && self.makespan <= search_model::LATEST).then_some(())?;
        self.trail.push((id, node.time, node.latest));
        node.time = time;
        Some(())
    }

    /// Demands that one point comes no later than another. After a failure, it must be undone.
    #[inline]
    pub fn order(&mut self, from: Point, to: Point) -> Option<()> {
        if from == Point::ORIGIN {
            return Some(());
        }
        if from.node == to.node {
            return (from.offset <= to.offset).then_some(());
        }
        let previous = std::mem::replace(
            &mut self.nodes[from.node as usize].last_edge,
            self.edges.len() as u32,
        );
        self.edges.push(Edge { from, to, previous });
        self.work += 6;
        if self.time(from) <= self.time(to) {
            Some(())
        } else {
            self.propagate(from, to)
        }
    }

    fn propagate(&mut self, source: Point, target: Point) -> Option<()> {
        self.raise(target.node, self.time(source) - target.offset)?;
        self.raised.clear();
        self.raised.push_back(target.node);
        while let Some(node) = self.raised.pop_front() {
            let mut next = self.nodes[node as usize].last_edge;
            while let Some(&Edge { from, to, previous }) = self.edges.get(next as usize) {
                self.work += 3;
                if self.time(from) > self.time(to) {
                    // Coming back to the source means a cycle.
                    (to.node != source.node).then_some(())?;
                    self.raise(to.node, self.time(from) - to.offset)?;
                    self.raised.push_back(to.node);
                }
                next = previous;
            }
        }
        Some(())
    }

    /// Demands that a point comes no later than a time.
    pub fn cap(&mut self, point: Point, time: Time) -> Option<()> {
        if point == Point::ORIGIN {
            return Some(());
        }
        let node = &mut self.nodes[point.node as usize];
        self.trail.push((point.node, node.time, node.latest));
        node.latest = node.latest.min(time - point.offset);
        (node.time <= node.latest).then_some(())
    }

    /// A point that is always the later of two.
    #[inline]
    pub fn join(&mut self, one: Point, other: Point) -> Point {
        if one == Point::ORIGIN || one.node == other.node && one.offset <= other.offset {
            return other;
        }
        if other == Point::ORIGIN || one.node == other.node {
            return one;
        }
        let (node, time) = (
            self.nodes.len() as NodeId,
            self.time(one).max(self.time(other)),
        );
        self.nodes.push(Node {
            time,
            latest: Time::MAX,
            kind: Kind::Join,
            last_edge: NO_EDGE,
        });
        let joined = Point { node, offset: 0 };
        self.order(one, joined);
        self.order(other, joined);
        joined
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.nodes) + size_of_val(&*self.edges) + size_of_val(&*self.trail)
    }
}
