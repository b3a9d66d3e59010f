//! Extends a timeline until a target holds: greedy best-first search, with deferred evaluation and
//! preferred operators, that dispatches each relaxed plan as far as it goes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::Greedy;
use super::guide::Taste;
use crate::analysis::relaxation::{NONE, Prop};
use crate::search::NoPlan;
use crate::support::hash;
use crate::task::OpId;
use crate::temporal::timeline::Time;

/// A dispatch is followed by another although it led no nearer, this many times in a row.
const MOMENTUM: u32 = 3;
/// Until there is a schedule, a search that minds the clock has this many times less patience.
const HASTE: u64 = 4;
/// Stands for every operator that applies.
const ANY: OpId = OpId::MAX - 1;

/// How a search ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sought {
    Found,
    Exhausted,
    OutOfWork,
}

/// What a search is to reach.
#[derive(Clone, Copy)]
pub(super) struct Target<'t> {
    pub props: &'t [Prop],
    /// They are the whole goal, so the timeline must give a valid schedule.
    pub is_final: bool,
    /// It gives up after this much work with no progress.
    pub patience: u64,
}

/// An estimate, an order of arrival, a node, and the operator to apply there, if any.
type Entry = Reverse<(u64, u32, u32, OpId)>;

#[derive(Default)]
pub(super) struct Tree {
    /// The length of the timeline at the root.
    base: usize,
    /// Each node's parent, operator and depth.
    nodes: Vec<(u32, OpId, u32)>,
    /// The nodes that are on the timeline, by depth.
    path: Vec<u32>,
    /// The preferred entries, and the others.
    queues: [BinaryHeap<Entry>; 2],
    arrivals: u32,
    /// The least cost at which each state has been evaluated, by its hash.
    closed: FxHashMap<u64, f64>,
}

impl Tree {
    fn enqueue(&mut self, queue: usize, estimate: u64, node: u32, op: OpId) {
        self.arrivals += 1;
        self.queues[queue].push(Reverse((estimate, self.arrivals, node, op)));
    }

    pub fn bytes(&self) -> usize {
        12 * self.nodes.len()
            + 24 * (self.queues[0].len() + self.queues[1].len() + self.closed.len())
    }
}

impl Greedy<'_> {
    /// Unless it finds the target, it leaves the timeline as it was.
    pub(super) async fn seek(&mut self, target: Target<'_>) -> Result<Sought, NoPlan> {
        if self.is_pressed || !self.record.is_empty() {
            return self.search(target).await;
        }
        let hasty = Target {
            patience: target.patience / HASTE,
            ..target
        };
        if let outcome @ (Sought::Found | Sought::Exhausted) = self.search(hasty).await? {
            return Ok(outcome);
        }
        // With an eye on the clock, the work may pass from one idle actor to the next for ever.
        let taste = std::mem::replace(&mut self.guide.taste, Taste::FRUGAL);
        let tolerance = std::mem::replace(&mut self.tolerance, Time::MAX);
        let outcome = self.search(target).await;
        (self.guide.taste, self.tolerance) = (taste, tolerance);
        outcome
    }

    async fn search(&mut self, target: Target<'_>) -> Result<Sought, NoPlan> {
        let base = self.timeline.len();
        self.tree = Tree {
            base,
            nodes: vec![(0, NONE, 0)],
            path: vec![0],
            ..Tree::default()
        };
        self.tree.enqueue(0, 0, 0, NONE);
        let (mut nearest, mut since, mut turn, mut boost) = (u64::MAX, self.pace.spent(), 0, 0);
        let outcome = 'search: loop {
            turn += 1;
            boost -= u32::from(boost > 0);
            let first = if boost > 0 { 0 } else { turn % 2 };
            let queues = &mut self.tree.queues;
            let Some(Reverse((estimate, _, node, op))) =
                queues[first].pop().or_else(|| queues[1 - first].pop())
            else {
                break Sought::Exhausted;
            };
            self.go_to(node);
            self.pace.work(16).await;
            if op == ANY {
                self.enqueue_all(node, estimate);
                continue;
            }
            if op != NONE && !self.timeline.push(op) {
                continue;
            }
            let (mut previous, mut momentum) = (estimate, if op == NONE { MOMENTUM } else { 1 });
            while let Some(estimate) = self.evaluate(target).await? {
                if estimate == 0 && (!target.is_final || self.is_complete().await) {
                    break 'search Sought::Found;
                }
                if estimate < nearest {
                    (nearest, since, boost) = (estimate, self.pace.spent(), 64);
                }
                momentum = if estimate < previous {
                    MOMENTUM
                } else {
                    momentum
                };
                let (node, length) = (self.adopt(), self.timeline.len());
                self.enqueue_successors(node, estimate);
                if momentum == 0 || self.pace.spent() > self.until {
                    break;
                }
                (previous, momentum) = (estimate.min(previous), momentum - 1);
                self.dispatch
                    .follow(&self.guide.plan, self.tolerance, &mut self.timeline)
                    .await;
                let is_last = target.is_final && self.goal.iter().all(|&prop| self.holds(prop));
                if self.minds_fuel && !is_last {
                    self.keep_fuel(length).await;
                }
                if self.timeline.len() == length {
                    break;
                }
            }
            self.hold();
            if self.pace.spent() - since > target.patience || self.pace.spent() > self.until {
                break Sought::OutOfWork;
            }
        };
        if outcome != Sought::Found {
            self.timeline.truncate(base);
        }
        Ok(outcome)
    }

    /// The estimate of the timeline's state, unless that is known, hopeless or too dear.
    async fn evaluate(&mut self, target: Target<'_>) -> Result<Option<u64>, NoPlan> {
        let (cost, key) = (
            self.timeline.cost(),
            hash(self.timeline.state().iter().copied()),
        );
        let known = self.tree.closed.entry(key).or_insert(f64::INFINITY);
        // Arriving sooner is worth another look only if time can run out.
        if cost >= self.ceiling || cost >= *known || known.is_finite() && !self.is_pressed {
            return Ok(None);
        }
        *known = cost;
        self.record.count(1, 1)?;
        if !self.guide.explore(&self.timeline, target.props).await {
            return Ok(None);
        }
        let (estimate, end) = self.guide.extract(target.props);
        Ok((self.timeline.cost_until(end) < self.ceiling).then_some(estimate))
    }

    /// Makes nodes of the operators that the timeline has gained, and gives the last.
    fn adopt(&mut self) -> u32 {
        let tree = &mut self.tree;
        for op in self.timeline.ops().skip(tree.base + tree.path.len() - 1) {
            tree.nodes
                .push((tree.path[tree.path.len() - 1], op, tree.path.len() as u32));
            tree.path.push(tree.nodes.len() as u32 - 1);
        }
        tree.path[tree.path.len() - 1]
    }

    fn go_to(&mut self, mut node: u32) {
        let (tree, mut way) = (&mut self.tree, Vec::new());
        while tree.path.get(tree.nodes[node as usize].2 as usize) != Some(&node) {
            way.push(node);
            node = tree.nodes[node as usize].0;
        }
        tree.path.truncate(tree.nodes[node as usize].2 as usize + 1);
        self.timeline.truncate(tree.base + tree.path.len() - 1);
        for node in way.into_iter().rev() {
            if !self.timeline.push(tree.nodes[node as usize].1) {
                return;
            }
            tree.path.push(node);
        }
    }

    fn enqueue_successors(&mut self, node: u32, estimate: u64) {
        let task = self.timed.task();
        for item in &self.guide.plan {
            if task
                .vars
                .all_hold(&task.ops.pre[item.op], self.timeline.state())
            {
                self.tree.enqueue(0, estimate, node, item.op);
            }
        }
        self.tree.enqueue(1, estimate, node, ANY);
    }

    fn enqueue_all(&mut self, node: u32, estimate: u64) {
        let mut ops = Vec::new();
        self.timed
            .task()
            .candidates(self.timeline.state(), &mut Default::default(), &mut ops);
        self.pace.charge(32 + 24 * ops.len());
        while !ops.is_empty() {
            let op = ops.swap_remove(self.dice.below(ops.len() as u64) as usize);
            self.tree.enqueue(1, estimate, node, op);
        }
    }
}
