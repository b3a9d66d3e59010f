//! A relaxed plan whose steps are chosen with the clock in mind: an actor that is busy until late
//! offers its facts late, so the work goes to another.

use crate::analysis::relaxation::{Action, Graph, NONE, Prop};
use crate::pace::Pace;
use crate::search::engine::mix;
use crate::task::{OpId, Test};
use crate::temporal::compile::Role;
use crate::temporal::ground::Timed;
use crate::temporal::reach::{Placement, Reach};
use crate::temporal::timeline::{Clock, Time, Timeline};

/// A step is repeated at most this often before the guide is asked again.
const MOST_REPEATS: u64 = 1 << 10;

const AIMLESS: (Time, OpId) = (Time::MAX, NONE);

/// One proposition of the relaxed plan, and how and when it is achieved.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub prop: Prop,
    pub op: OpId,
    pub repeats: u32,
    pub start: Time,
    pub end: Time,
    /// The start and the operator of the step that a move is on its way to. Any other step is its own.
    pub purpose: (Time, OpId),
}

/// How the guide weighs the ways to a proposition.
#[derive(Clone, Copy, Debug)]
pub(super) struct Taste {
    /// What time spent counts for, beside the time of arrival.
    pub thrift: f32,
    /// Up to this much more is added at random for each operator.
    pub noise: f32,
    pub seed: u64,
}

impl Taste {
    /// The least effort, however late.
    pub const FRUGAL: Self = Self {
        thrift: 4096.0,
        noise: 0.0,
        seed: 0,
    };
}

/// What the guide needs of an operator, in one place.
#[derive(Clone, Copy)]
struct Profile {
    delay: Time,
    /// Its duration with a little more, and its written cost, both as times.
    spent: f32,
    cost: f32,
    is_special: bool,
    /// It changes every variable that it needs.
    is_move: bool,
}

pub(super) struct Guide<'a> {
    timed: &'a Timed,
    pace: &'a Pace,
    pub reach: Reach<'a>,
    pub taste: Taste,
    pub plan: Vec<Item>,
    /// The usual length of a step.
    pub beat: Time,
    /// The first action of each operator, or [`NONE`].
    pub actions: Vec<Action>,
    /// The propositions that have deadlines.
    pub dues: Vec<(Prop, Time)>,
    profiles: Vec<Profile>,
    uses: Vec<u32>,
    wanted: Vec<Prop>,
    /// For each proposition, the earliest purpose that it serves. All [`AIMLESS`] between calls.
    purposes: Vec<(Time, OpId)>,
}

impl<'a> Guide<'a> {
    pub fn new(timed: &'a Timed, graph: &'a Graph<'a>, pace: &'a Pace) -> Self {
        let (task, clock) = (timed.task(), Clock::of(&timed.problem.domain));
        let mut actions = vec![NONE; task.ops.len()];
        for (action, &op) in graph
            .relaxed
            .ops
            .iter()
            .enumerate()
            .rev()
            .filter(|it| *it.1 != NONE)
        {
            actions[op as usize] = action as Action;
        }
        let lasting = timed.durations.iter().filter(|&&it| it > 0);
        let (total, count) = lasting.fold((0.0, 0.0), |sum, &it| {
            (sum.0 + (it as f64).ln(), sum.1 + 1.0)
        });
        let beat = Clock::length((total / f64::max(count, 1.0)).exp() as u64).max(Clock::length(1));
        let price_of_time = timed.problem.domain.price_of_time().max(1.0 / 64.0) as f32;
        let profile = |op: OpId| {
            let (role, duration) = (timed.role(op), timed.durations[op as usize]);
            let length = if matches!(role, Role::End(_)) {
                0
            } else {
                Clock::length(duration)
            };
            Profile {
                delay: if matches!(role, Role::Whole(_)) {
                    clock.span(crate::temporal::compile::Span::End, duration).1
                } else {
                    0
                },
                spent: (length + beat / 8 + 1) as f32,
                cost: 4.0 * task.ops.costs[op as usize].saturating_sub(duration) as f32
                    / price_of_time,
                is_move: task.ops.pre[op].iter().all(|&need| {
                    task.ops.effects[op]
                        .iter()
                        .any(|&it| task.vars.var_id(it) == task.vars.var_id(need))
                }),
                is_special: matches!(role, Role::Event(_)) || timed.windows.bind(op),
            }
        };
        let dues = timed.dues.iter().filter_map(|due| match due.test {
            Test::Fact(fact) => Some((graph.relaxed.prop_of[fact as usize], clock.start(due.time))),
            _ => None,
        });
        pace.charge(16 * task.ops.len());
        Self {
            timed,
            pace,
            reach: Reach::new(graph, false),
            taste: Taste {
                thrift: 0.25,
                noise: 0.0,
                seed: 0,
            },
            plan: Vec::new(),
            beat,
            actions,
            dues: dues.filter(|due| due.0 != NONE).collect(),
            profiles: task.ops.ids().map(profile).collect(),
            uses: vec![0; task.ops.len()],
            wanted: Vec::new(),
            purposes: vec![AIMLESS; graph.relaxed.props],
        }
    }

    /// Finds when the target could hold, and says whether all of it could in time.
    pub async fn explore(&mut self, timeline: &Timeline<'_>, target: &[Prop]) -> bool {
        let is_timely = self.explore_by(self.taste, timeline, target).await;
        if is_timely || self.dues.is_empty() && self.timed.windows.is_empty() {
            return is_timely;
        }
        let hurried = Taste {
            thrift: 1.0 / 1024.0,
            noise: 0.0,
            seed: 0,
        };
        self.explore_by(hurried, timeline, target).await
    }

    pub async fn explore_by(
        &mut self,
        taste: Taste,
        timeline: &Timeline<'_>,
        target: &[Prop],
    ) -> bool {
        let (timed, graph, profiles) = (self.timed, self.reach.graph, &self.profiles);
        let (task, clock) = (timed.task(), Clock::of(&timed.problem.domain));
        self.reach.begin(task, timeline.state(), |prop| {
            match graph.fact_of[prop as usize] {
                NONE => 0,
                fact => timeline.since(fact),
            }
        });
        let place = |op: OpId, ready: Time| {
            let profile = &profiles[op as usize];
            let mut start = ready.max(timeline.free_to_write(op));
            if profile.is_special {
                start = match timed.role(op) {
                    Role::Event(event) => start.max(clock.event(timed.events[event as usize].0).0),
                    _ => timed.windows.fit(
                        op,
                        timed.durations[op as usize],
                        clock.start_from(start),
                    )?,
                };
            } else {
                start = clock.start_from(start);
            }
            let chance = (mix(taste.seed ^ u64::from(op)) >> 40) as f32 / (1 << 24) as f32;
            let effort = profile.spent * (taste.thrift + taste.noise * chance) + profile.cost;
            Some(Placement {
                start,
                end: start.saturating_add(profile.delay),
                effort,
            })
        };
        self.reach.explore(target, place, self.pace).await
            && self.dues.iter().all(|&(prop, due)| {
                self.reach.labels[prop as usize].time <= due || !target.contains(&prop)
            })
    }

    /// After that, makes the relaxed plan. Gives its length and when it ends.
    pub fn extract(&mut self, target: &[Prop]) -> (u64, Time) {
        let (relaxed, labels) = (&self.reach.graph.relaxed, &mut self.reach.labels);
        let (mut length, mut last) = (0_u64, 0);
        self.plan.clear();
        self.wanted.extend(target.iter().rev());
        while let Some(prop) = self.wanted.pop() {
            let label = labels[prop as usize];
            let action = std::mem::replace(&mut labels[prop as usize].supporter, NONE);
            if action == NONE {
                continue;
            }
            self.wanted.extend_from_slice(&relaxed.pre[action]);
            let op = relaxed.ops[action as usize];
            if op == NONE {
                continue;
            }
            let repeats = relaxed.repeats(action, prop, &self.reach.deficits);
            let uses = &mut self.uses[op as usize];
            let more = repeats.saturating_sub((*uses).into());
            let own = more.min(MOST_REPEATS) as u32;
            (*uses, length, last) = (
                *uses + own,
                length.saturating_add(more),
                last.max(label.time),
            );
            if own > 0 {
                self.plan.push(Item {
                    prop,
                    op,
                    repeats: own,
                    start: label.start,
                    end: label.time,
                    purpose: (label.start, op),
                });
            }
        }
        self.plan
            .iter()
            .for_each(|item| self.uses[item.op as usize] = 0);
        self.plan.reverse();
        self.plan.sort_by_key(|item| item.start);
        self.pace.charge(24 * self.plan.len() + target.len());
        self.find_purposes();
        (length, last)
    }

    /// A relaxed plan leads an actor to several places at once. Going by purposes, it goes first to
    /// the one where it is needed first.
    fn find_purposes(&mut self) {
        let pre = |item: &Item| &self.reach.graph.relaxed.pre[self.actions[item.op as usize]];
        for item in self.plan.iter_mut().rev() {
            let served = self.purposes[item.prop as usize];
            if self.profiles[item.op as usize].is_move && served != AIMLESS {
                item.purpose = served;
            }
            for &need in pre(item) {
                self.purposes[need as usize] = self.purposes[need as usize].min(item.purpose);
            }
        }
        self.plan
            .iter()
            .flat_map(pre)
            .for_each(|&need| self.purposes[need as usize] = AIMLESS);
    }

    pub fn bytes(&self) -> usize {
        self.reach.bytes() + 32 * self.profiles.len()
    }
}
