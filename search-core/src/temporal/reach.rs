//! The relaxation with a clock: when each proposition could hold if nothing were ever undone. It is
//! the temporal relaxed planning graph of Sapa and POPF, found by Dijkstra's algorithm.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::timeline::Time;
use crate::analysis::relaxation::{Action, Graph, NONE, Prop};
use crate::pace::{Pace, QUANTUM};
use crate::task::{OpId, Task};

/// How a proposition is reached. The way with the least sum of time and effort is kept.
#[derive(Clone, Copy, Debug)]
pub(super) struct Label {
    pub time: Time,
    /// When its supporter starts.
    pub start: Time,
    effort: f32,
    pub supporter: Action,
}

const UNREACHED: Label = Label {
    time: Time::MAX,
    start: 0,
    effort: 0.0,
    supporter: NONE,
};
/// Efforts add up, and so can grow exponentially. They stop here.
const MOST_EFFORT: f32 = 1e18;

impl Label {
    #[inline]
    pub fn key(self) -> Time {
        self.time.saturating_add(self.effort as Time)
    }

    pub fn is_reached(self) -> bool {
        self.time != Time::MAX
    }
}

/// When an operator would start and give its effects, and the effort of it.
pub(super) struct Placement {
    pub start: Time,
    pub end: Time,
    pub effort: f32,
}

pub(super) struct Reach<'a> {
    pub graph: &'a Graph<'a>,
    pub labels: Vec<Label>,
    pub deficits: Vec<u64>,
    /// Its times are lower bounds. Otherwise what holds is never achieved again, however late it came.
    is_exact: bool,
    unmet: Vec<u32>,
    needs: Vec<u32>,
    is_wanted: Vec<bool>,
    agenda: BinaryHeap<Reverse<(Time, Prop)>>,
    /// The propositions that hold from time 0, which need no sorting.
    first: Vec<Prop>,
}

impl<'a> Reach<'a> {
    pub fn new(graph: &'a Graph<'a>, is_exact: bool) -> Self {
        let needs: Vec<_> = graph
            .relaxed
            .pre
            .iter()
            .map(|pre| pre.len() as u32)
            .collect();
        Self {
            graph,
            labels: vec![UNREACHED; graph.relaxed.props],
            deficits: Vec::new(),
            is_exact,
            unmet: needs.clone(),
            needs,
            is_wanted: vec![false; graph.relaxed.props],
            agenda: BinaryHeap::new(),
            first: Vec::new(),
        }
    }

    /// Starts again from a state, given the time since which each proposition holds.
    pub fn begin(&mut self, task: &Task, state: &[u64], since: impl Fn(Prop) -> Time) {
        self.unmet.copy_from_slice(&self.needs);
        self.labels.fill(UNREACHED);
        self.agenda.clear();
        self.first.clear();
        let (graph, mut deficits) = (self.graph, std::mem::take(&mut self.deficits));
        graph.relaxed.seed(task, state, &mut deficits, |prop| {
            self.seed(prop, since(prop))
        });
        self.deficits = deficits;
    }

    /// Says that a proposition will hold at a time, whatever is done.
    #[inline]
    pub fn seed(&mut self, prop: Prop, time: Time) {
        if time < self.labels[prop as usize].time {
            self.labels[prop as usize] = Label { time, ..UNREACHED };
            if time == 0 {
                self.first.push(prop)
            } else {
                self.agenda.push(Reverse((time, prop)))
            }
        }
    }

    /// Goes on until the labels of the `wanted` are final, and says whether all are reached.
    /// `place` is given an operator and the time from which its precondition holds.
    pub async fn explore(
        &mut self,
        wanted: &[Prop],
        place: impl Fn(OpId, Time) -> Option<Placement>,
        pace: &Pace,
    ) -> bool {
        let graph = self.graph;
        let mut left = wanted
            .iter()
            .filter(|&&it| self.is_exact || !self.labels[it as usize].is_reached())
            .filter(|&&it| !std::mem::replace(&mut self.is_wanted[it as usize], true))
            .count();
        let mut work = self.unmet.len() / 16 + 2 * self.labels.len();
        graph
            .unconditional
            .iter()
            .for_each(|&action| self.fire(action, &place));
        while left > 0 {
            let prop = match self
                .first
                .pop()
                .map(|prop| Reverse((0, prop)))
                .or_else(|| self.agenda.pop())
            {
                Some(Reverse((key, prop))) if key == self.labels[prop as usize].key() => prop,
                Some(_) => continue,
                None => break,
            };
            left -= usize::from(self.is_wanted[prop as usize]);
            for &action in &graph.consumers[prop] {
                self.unmet[action as usize] -= 1;
                if self.unmet[action as usize] == 0 {
                    self.fire(action, &place);
                    work += 10;
                }
            }
            work += 20 + graph.consumers[prop].len() / 2;
            if work > QUANTUM as usize {
                pace.work(std::mem::take(&mut work)).await;
            }
        }
        wanted
            .iter()
            .for_each(|&prop| self.is_wanted[prop as usize] = false);
        pace.work(work).await;
        left == 0
    }

    #[inline]
    fn fire(&mut self, action: Action, place: &impl Fn(OpId, Time) -> Option<Placement>) {
        let (relaxed, mut time, mut effort) = (&self.graph.relaxed, 0, 0.0);
        for &need in &relaxed.pre[action] {
            let label = &self.labels[need as usize];
            (time, effort) = (label.time.max(time), label.effort + effort);
        }
        // Most actions lead only to what has been reached already.
        let least = time.saturating_add(effort as Time);
        let is_open = |&prop: &Prop| {
            let old = &self.labels[prop as usize];
            least < old.key() && (self.is_exact || !old.is_reached() || old.supporter != NONE)
        };
        if !relaxed.effects[action].iter().any(is_open) {
            return;
        }
        let own = match relaxed.ops[action as usize] {
            NONE => Some(Placement {
                start: time,
                end: time,
                effort: 0.0,
            }),
            op => place(op, time),
        };
        let Some(own) = own else { return };
        for &prop in &relaxed.effects[action] {
            if own.end >= self.labels[prop as usize].key() {
                continue;
            }
            let repeats = if prop < relaxed.numeric_props() && !self.is_exact {
                relaxed.repeats(action, prop, &self.deficits)
            } else {
                1
            };
            let effort = (effort + own.effort * repeats as f32).min(MOST_EFFORT);
            let (label, old) = (
                Label {
                    time: own.end,
                    start: own.start,
                    effort,
                    supporter: action,
                },
                self.labels[prop as usize],
            );
            if label.key() < old.key()
                && (!old.is_reached() || old.supporter != NONE || self.is_exact)
            {
                self.labels[prop as usize] = label;
                self.agenda.push(Reverse((label.key(), prop)));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        8 * self.needs.len() + 2 * size_of_val(&*self.labels)
    }
}
