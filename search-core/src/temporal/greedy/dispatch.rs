//! Follows a relaxed plan on the timeline, earliest step first, for as long as it keeps to its times.
//!
//! A relaxed plan gives the nearest actor all the work. The steps that then come out late are left
//! for the next plan, which knows that actor to be busy.

use super::guide::Item;
use crate::analysis::relaxation::{Graph, NONE, Prop};
use crate::pace::Pace;
use crate::task::OpId;
use crate::temporal::compile::Role;
use crate::temporal::ground::Timed;
use crate::temporal::timeline::{Clock, Time, Timeline};

/// The view ends this far beyond the first step that can be taken.
const SIGHT: usize = 128;
/// So many of the steps that the first would spoil are looked at, for one that spoils none.
const MOST_RIVALS: usize = 16;
/// This many other ways to a proposition are tried on the timeline.
const MOST_TRIALS: usize = 48;

pub(super) struct Dispatch<'a> {
    timed: &'a Timed,
    graph: &'a Graph<'a>,
    pace: &'a Pace,
    /// The state that the plan was made in, if moves are to be left out once their purpose is spoilt.
    planned_in: Vec<u64>,
    /// What is left of the plan, earliest last.
    items: Vec<Item>,
    possible: Vec<usize>,
}

impl<'a> Dispatch<'a> {
    pub fn new(timed: &'a Timed, graph: &'a Graph<'a>, pace: &'a Pace) -> Self {
        Self {
            timed,
            graph,
            pace,
            planned_in: Vec::new(),
            items: Vec::new(),
            possible: Vec::new(),
        }
    }

    /// A step may end later than planned by `tolerance`.
    pub async fn follow(&mut self, plan: &[Item], tolerance: Time, timeline: &mut Timeline<'_>) {
        self.planned_in.clear();
        self.planned_in
            .extend(timeline.state().iter().filter(|_| tolerance < Time::MAX));
        self.items.clear();
        self.items.extend(plan.iter().rev());
        let first = timeline.len();
        loop {
            self.pace.work(8).await;
            self.look(timeline.state());
            // Some step is always taken, or the next plan would be the same.
            let tolerance = if timeline.len() == first {
                Time::MAX
            } else {
                tolerance
            };
            let (at, is_taken) = match self.choose() {
                Some(at) => (at, self.take(self.items[at], tolerance, timeline)),
                None => {
                    let mut places = (0..self.items.len()).rev().take(2 * SIGHT);
                    let Some(at) =
                        places.find(|&at| self.take(self.items[at], tolerance, timeline))
                    else {
                        return;
                    };
                    (at, true)
                }
            };
            self.items[at].repeats -= 1;
            if self.items[at].repeats == 0 || !is_taken {
                self.items.remove(at);
            }
        }
    }

    fn look(&mut self, state: &[u64]) {
        let (task, fact_of) = (self.timed.task(), &self.graph.fact_of);
        let (mut at, mut sight) = (self.items.len(), usize::MAX);
        self.possible.clear();
        while at > 0 && sight > 0 {
            (at, sight) = (at - 1, sight - 1);
            let Item { prop, op, .. } = self.items[at];
            self.pace.charge(3);
            if fact_of[prop as usize] != NONE && task.vars.holds(fact_of[prop as usize], state) {
                self.items.remove(at);
                self.possible.iter_mut().for_each(|later| *later -= 1);
            } else if task.vars.all_hold(&task.ops.pre[op], state)
                && task
                    .ops
                    .extra(op)
                    .is_none_or(|extra| extra.test.holds(&task.vars, state) == Ok(true))
            {
                self.possible.push(at);
                sight = sight.min(SIGHT);
            }
        }
    }

    /// The first possible step, unless it would spoil others. Then it is one of those that spoils none,
    /// or else the one whose purpose comes first.
    fn choose(&self) -> Option<usize> {
        let (vars, ops) = (self.timed.vars(), &self.timed.task().ops);
        let spoils = |one: usize, other: usize| {
            let needs = &ops.pre[self.items[other].op];
            let mut changed = ops.effects[self.items[one].op]
                .iter()
                .map(|&fact| vars.var_id(fact));
            one != other && changed.any(|var| needs.iter().any(|&need| vars.var_id(need) == var))
        };
        let &first = self.possible.first()?;
        let rivals = || {
            self.possible
                .iter()
                .copied()
                .filter(|&other| spoils(first, other))
        };
        self.pace.charge(6 * self.possible.len());
        let harmless = rivals().take(MOST_RIVALS).find(|&rival| {
            self.pace.charge(4 * self.possible.len());
            !self.possible.iter().any(|&other| spoils(rival, other))
        });
        harmless.or_else(|| {
            std::iter::once(first)
                .chain(rivals())
                .min_by_key(|&at| self.items[at].purpose.0)
        })
    }

    /// Takes the planned step if it is on time, and else whichever gives the same soonest.
    fn take(&self, item: Item, tolerance: Time, timeline: &mut Timeline<'_>) -> bool {
        let (length, task) = (timeline.len(), self.timed.task());
        let is_lost = |&need: &u32| {
            task.vars.holds(need, &self.planned_in) && !task.vars.holds(need, timeline.state())
        };
        if item.purpose.1 != item.op
            && !self.planned_in.is_empty()
            && task.ops.pre[item.purpose.1].iter().any(is_lost)
        {
            return false;
        }
        // Only a delay that the next plan would see is a reason to leave a step to it.
        let visible_start = |op: OpId, timeline: &Timeline<'_>| {
            task.ops.pre[op]
                .iter()
                .map(|&need| timeline.since(need))
                .fold(timeline.free_to_write(op), Time::max)
        };
        let drift = (visible_start(item.op, timeline) - item.start).max(0);
        let early = item
            .end
            .saturating_add(if drift <= tolerance / 4 { drift } else { 0 });
        if timeline.push(item.op) {
            if timeline.interval(length).1 <= early {
                return true;
            }
            timeline.truncate(length);
        }
        self.soonest(item.prop, early, timeline)
            .is_some_and(|(_, op)| {
                let end =
                    visible_start(op, timeline) + Clock::length(self.timed.durations[op as usize]);
                let is_part = matches!(self.timed.role(op), Role::End(_) | Role::Start(_));
                (is_part || end.saturating_sub(item.end) <= tolerance) && timeline.push(op)
            })
    }

    /// The step that achieves a proposition soonest, or any that does by `early`, with its end.
    pub fn soonest(
        &self,
        prop: Prop,
        early: Time,
        timeline: &mut Timeline<'_>,
    ) -> Option<(Time, OpId)> {
        let (graph, vars, length) = (self.graph, self.timed.vars(), timeline.len());
        let (mut best, mut trials) = (None::<(Time, OpId)>, 0);
        self.pace.charge(2 * graph.achievers[prop].len());
        for &action in &graph.achievers[prop] {
            let op = graph.relaxed.ops[action as usize];
            let is_met = |&need: &Prop| {
                let fact = graph.fact_of[need as usize];
                fact == NONE || vars.holds(fact, timeline.state())
            };
            if op == NONE || !graph.relaxed.pre[action].iter().all(is_met) {
                continue;
            }
            if timeline.push(op) {
                let own = (timeline.interval(length).1, op);
                best = Some(best.map_or(own, |best| best.min(own)));
                timeline.truncate(length);
                trials += 1;
            }
            if trials == MOST_TRIALS || best.is_some_and(|best| best.0 <= early) {
                break;
            }
        }
        best
    }
}
