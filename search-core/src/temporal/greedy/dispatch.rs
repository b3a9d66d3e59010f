//! Follows a relaxed plan on the timeline, earliest step first, for as long as it keeps to its times.
//!
//! A relaxed plan gives the nearest actor all the work. The steps that then come out late are left
//! for the next plan, which knows that actor to be busy.

use super::guide::Item;
use crate::analysis::relaxation::{Graph, NONE, Prop};
use crate::pace::Pace;
use crate::task::OpId;
use crate::temporal::ground::Timed;
use crate::temporal::timeline::{Time, Timeline};

/// The view ends this far beyond the first step that can be taken.
const SIGHT: usize = 64;
/// This many other ways to a proposition are tried on the timeline.
const MOST_TRIALS: usize = 48;

pub(super) struct Dispatch<'a> {
    timed: &'a Timed,
    graph: &'a Graph<'a>,
    pace: &'a Pace,
    /// How much later than planned a step may end.
    pub tolerance: Time,
    /// What is left of the plan, earliest last.
    items: Vec<Item>,
    possible: Vec<usize>,
    /// For each variable, how many possible steps need it as it is. All zero between calls.
    claims: Vec<u32>,
}

impl<'a> Dispatch<'a> {
    pub fn new(timed: &'a Timed, graph: &'a Graph<'a>, pace: &'a Pace) -> Self {
        let claims = vec![0; timed.vars().vars.len()];
        Self {
            timed,
            graph,
            pace,
            tolerance: Time::MAX,
            items: Vec::new(),
            possible: Vec::new(),
            claims,
        }
    }

    pub async fn follow(&mut self, plan: &[Item], timeline: &mut Timeline<'_>) {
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
                self.tolerance
            };
            let (at, is_taken) = match self.harmless() {
                Some(at) => (at, self.take(self.items[at], tolerance, timeline)),
                None => {
                    let mut places = (0..self.items.len()).rev().take(4 * SIGHT);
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

    /// The first possible step that spoils no other, or else the first.
    fn harmless(&mut self) -> Option<usize> {
        let (vars, ops) = (self.timed.vars(), &self.timed.task().ops);
        self.pace.charge(8 * self.possible.len());
        let needs = self
            .possible
            .iter()
            .flat_map(|&at| &ops.pre[self.items[at].op]);
        let needs = needs.map(|&fact| vars.var_id(fact) as usize);
        needs.clone().for_each(|var| self.claims[var] += 1);
        let harmless = self.possible.iter().find(|&&at| {
            let op = self.items[at].op;
            ops.effects[op]
                .iter()
                .map(|&fact| vars.var_id(fact))
                .all(|var| {
                    let own = ops.pre[op].iter().any(|&need| vars.var_id(need) == var);
                    self.claims[var as usize] == u32::from(own)
                })
        });
        needs.for_each(|var| self.claims[var] = 0);
        harmless.or(self.possible.first()).copied()
    }

    /// Takes the planned step if it is on time, and else whichever gives the same soonest.
    fn take(&self, item: Item, tolerance: Time, timeline: &mut Timeline<'_>) -> bool {
        let length = timeline.len();
        if timeline.push(item.op) {
            if timeline.interval(length).1 <= item.end {
                return true;
            }
            timeline.truncate(length);
        }
        self.soonest(item.prop, item.end, timeline)
            .is_some_and(|(end, op)| end.saturating_sub(item.end) <= tolerance && timeline.push(op))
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
