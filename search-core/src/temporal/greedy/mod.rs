//! Finds schedules by dispatching greedily, and improves them by local search. It is incomplete.

mod construct;
mod dispatch;
mod fuel;
mod guide;
mod improve;
mod seek;
mod wishes;

use super::ground::Timed;
use super::record::Record;
use super::timeline::{Time, Timeline};
use crate::analysis::relaxation::{Graph, NONE, Prop};
use crate::job::Job;
use crate::pace::{Held, Pace};
use crate::support::Dice;
use crate::task::{Guard, OpId};
use dispatch::Dispatch;
use guide::Guide;
use wishes::{Appetite, Wish};

pub(super) use improve::Improver;

/// To let an event come, this many of the last steps are tried for holding back.
const MOST_HELD_BACK: usize = 8;

pub(super) struct Greedy<'a> {
    timed: &'a Timed,
    job: Job<'a>,
    graph: &'a Graph<'a>,
    record: &'a Record<'a>,
    pace: &'a Pace,
    held: Held<'a>,
    timeline: Timeline<'a>,
    guide: Guide<'a>,
    dispatch: Dispatch<'a>,
    tree: seek::Tree,
    dice: Dice,
    fuels: fuel::Fuels,
    minds_fuel: bool,
    /// How much later than planned a step may end.
    tolerance: Time,
    goal: Vec<Prop>,
    wishes: Vec<Wish>,
    appetite: Appetite,
    /// How often each proposition of the goal has been out of reach.
    failures: Vec<u32>,
    /// There are windows, events or deadlines.
    is_pressed: bool,
    /// No search looks at what costs this much, or works on when the pace is past `until`.
    ceiling: f64,
    until: u64,
    attempts: u64,
}

/// The goal with the plain facts of every wish, so that the relaxation keeps what serves them.
pub(super) fn all_that_is_wanted(timed: &Timed) -> Guard {
    let mut all = timed.goal.clone();
    all.facts.extend(
        timed
            .wishes
            .guards
            .iter()
            .chain(&timed.wish_targets)
            .flat_map(|wish| &wish.facts),
    );
    all
}

/// The time after which every step that achieves a proposition finds a window closed.
fn last_window(timed: &Timed, graph: &Graph<'_>, prop: Prop) -> Time {
    let ops = (graph.achievers[prop].iter()).map(|&action| graph.relaxed.ops[action as usize]);
    let closings = ops.map(|op| match op {
        NONE => Time::MAX,
        op => timed.windows.last_chance(op),
    });
    closings.max().unwrap_or(Time::MAX)
}

impl<'a> Greedy<'a> {
    /// The graph is for [`all_that_is_wanted`].
    pub fn new(
        timed: &'a Timed,
        job: Job<'a>,
        graph: &'a Graph<'a>,
        record: &'a Record<'a>,
    ) -> Self {
        let (pace, prop_of) = (job.pace, &graph.relaxed.prop_of);
        let props = |guard: &Guard| -> Vec<_> {
            guard
                .facts
                .iter()
                .map(|&fact| prop_of[fact as usize])
                .collect()
        };
        let wishes = timed.wish_targets.iter().map(props);
        let wishes = (wishes.zip(&timed.wishes.worths))
            .filter(|it| !it.0.is_empty())
            .map(|(props, &worth)| Wish {
                worth: timed.problem.domain.costs.value(worth),
                last_chance: (props.iter().map(|&prop| last_window(timed, graph, prop)))
                    .fold(Time::MAX, Time::min),
                props,
            })
            .collect();
        let mut is_optional = vec![false; graph.relaxed.props];
        (timed
            .wishes
            .guards
            .iter()
            .chain(&timed.wish_targets)
            .flat_map(props))
        .for_each(|prop| is_optional[prop as usize] = true);
        props(&timed.goal)
            .into_iter()
            .for_each(|prop| is_optional[prop as usize] = false);
        let goal: Vec<_> = graph
            .relaxed
            .goal
            .iter()
            .copied()
            .filter(|&prop| !is_optional[prop as usize])
            .collect();
        let guide = Guide::new(timed, graph, pace);
        let fuels = fuel::fuels(timed.task(), &guide.actions);
        Self {
            timed,
            job,
            graph,
            record,
            pace,
            held: pace.hold(0),
            timeline: Timeline::new(timed, pace),
            guide,
            minds_fuel: !fuels.is_empty(),
            fuels,
            tolerance: 0,
            dispatch: Dispatch::new(timed, graph, pace),
            tree: seek::Tree::default(),
            dice: Dice::default(),
            failures: vec![0; goal.len()],
            goal,
            wishes,
            appetite: Appetite::FIRST,
            is_pressed: !(timed.windows.is_empty()
                && timed.events.is_empty()
                && timed.dues.is_empty()),
            ceiling: f64::INFINITY,
            until: u64::MAX,
            attempts: 0,
        }
    }

    fn hold(&mut self) {
        self.held
            .set(self.timeline.bytes() + self.guide.bytes() + self.tree.bytes());
    }

    fn holds(&self, prop: Prop) -> bool {
        let fact = self.graph.fact_of[prop as usize];
        fact != NONE && self.timed.vars().holds(fact, self.timeline.state())
    }

    fn pick(&mut self, count: usize) -> usize {
        self.dice.below(count as u64) as usize
    }

    /// The cost of the timeline, with the wishes that it misses.
    fn cost(&self) -> f64 {
        let (timed, costs) = (self.timed, self.timed.problem.domain.costs);
        let missed = timed.wishes.missed(timed.task(), self.timeline.state());
        self.timeline.cost()
            + missed
                .map(|at| costs.value(timed.wishes.worths[at]))
                .sum::<f64>()
    }

    /// Whether the timeline reaches the goal. If it may be the best so far, it is checked and handed out.
    async fn is_complete(&mut self) -> bool {
        let timed = self.timed;
        if timed.task().satisfies(self.timeline.state(), &timed.goal) != Ok(true) {
            return false;
        }
        if self.cost() >= self.record.bound() {
            return true;
        }
        let length = if self.timeline.has_events() {
            self.timeline.len()
        } else {
            0
        };
        for waiting in std::iter::once(None).chain((0..length).rev().take(MOST_HELD_BACK).map(Some))
        {
            if let Some(slots) = self.timeline.slots(waiting)
                && self.record.offer(timed, slots, self.pace).await.is_ok()
            {
                return true;
            }
        }
        false
    }

    /// Gives times to a classical plan, and says whether that makes a schedule.
    pub async fn adopt_route(&mut self, route: &[OpId]) -> bool {
        self.timeline.replace(route).await && self.is_complete().await
    }

    pub fn route(&self) -> Vec<OpId> {
        self.timeline.ops().collect()
    }
}
