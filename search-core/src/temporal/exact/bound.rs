//! A lower bound on the cost of any schedule that goes on from a node.
//!
//! It is the critical path of the relaxation, or else the load on one resource: the steps that every
//! schedule needs must all fit between their earliest starts and what has to follow them (Carlier, 1982).

use rustc_hash::FxHashMap;
use search_model::costs::Price;

use super::zone::Zone;
use crate::analysis::relaxation::{Graph, NONE, Prop};
use crate::model::Ticks;
use crate::pace::Pace;
use crate::search::Invalid;
use crate::task::{Expr, Lists, OpId, Test, Write};
use crate::temporal::activity::Activity;
use crate::temporal::change::{self, Change, Resource};
use crate::temporal::compile::Role;
use crate::temporal::flight::Flight;
use crate::temporal::ground::Timed;
use crate::temporal::reach::{Placement, Reach};
use crate::temporal::timeline::Time;

/// With more steps on one resource, only the sets with the latest starts are weighed.
const MOST_FOR_ALL_SETS: usize = 40;

/// A step's share of a resource.
#[derive(Clone, Copy)]
struct Load {
    head: Time,
    duration: Time,
    tail: Time,
    amount: i64,
}

pub(super) struct Bound<'a> {
    timed: &'a Timed,
    pace: &'a Pace,
    reach: Reach<'a>,
    goal: &'a [Prop],
    dues: Vec<(Prop, Time)>,
    /// For each operator, the representative of its step, and how long its effects take to come.
    steps: Vec<(OpId, Time)>,
    /// For each step, what it holds of each resource, and its least written cost.
    holdings: Lists<(u32, i64)>,
    costs: Vec<f64>,
    capacities: Vec<i64>,
    loads: Vec<Vec<Load>>,
    /// For each proposition that must be achieved, the time that must follow. Else it is negative.
    tails: Vec<Time>,
    needed: Vec<Prop>,
    landmarks: Vec<(OpId, Time, Time)>,
}

impl<'a> Bound<'a> {
    pub async fn new(
        timed: &'a Timed,
        graph: &'a Graph<'a>,
        pace: &'a Pace,
    ) -> Result<Self, Invalid> {
        let ops = timed.task().ops.ids();
        let (mut steps, mut costs, mut held) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_disturbed = timed.is_event_written.clone();
        for op in ops.clone() {
            pace.work(64).await;
            let step = matches!(timed.role(op), Role::Start(_) | Role::End(_))
                .then(|| timed.representative(&timed.step(op)));
            let Some(step) = step.flatten() else {
                steps.push((NONE, 0));
                costs.push(0.0);
                continue;
            };
            let activity = timed.activity(step, pace)?;
            // The relaxation wants the conditions of effects at the start, which is too early for these.
            let is_delayed = matches!(timed.role(op), Role::End(_)) && activity.end.fixed.is_some();
            steps.push((
                step,
                if is_delayed {
                    timed.durations[op as usize] as Time
                } else {
                    0
                },
            ));
            costs.push(match activity.cost {
                Some(Expr::Constant(cost)) => timed
                    .price(cost)
                    .map_or(0.0, |it| timed.problem.domain.costs.value(it)),
                _ => 0.0,
            });
            if step == op {
                held.extend(
                    holdings(timed, activity, &mut is_disturbed)
                        .into_iter()
                        .map(|it| (op, it)),
                );
            }
        }
        let (mut ids, mut capacities) = (FxHashMap::default(), Vec::new());
        let mut pairs = Vec::new();
        for (op, (resource, amount)) in held.into_iter().filter(|it| !is_disturbed[it.1.0 as usize])
        {
            let word = (resource as usize).checked_sub(timed.vars().vars.len());
            let capacity = word.map_or(1, |word| (timed.start[word] as i64).max(1));
            // The steps that take more than half of a number also exclude each other.
            let kinds = [
                Some((false, capacity, amount)),
                (capacity > 1 && amount > capacity / 2).then_some((true, 1, 1)),
            ];
            for (is_clique, capacity, amount) in kinds.into_iter().flatten() {
                let id = *ids.entry((resource, is_clique)).or_insert_with(|| {
                    capacities.push(capacity);
                    capacities.len() as u32 - 1
                });
                pairs.push((op, (id, amount)));
            }
        }
        let dues = timed.dues.iter().filter_map(|due| match due.test {
            Test::Fact(fact) => Some((graph.relaxed.prop_of[fact as usize], due.time as Time)),
            _ => None,
        });
        Ok(Self {
            timed,
            pace,
            reach: Reach::new(graph, true),
            goal: &graph.relaxed.goal,
            dues: dues.filter(|due| due.0 != NONE).collect(),
            steps,
            holdings: Lists::grouped(ops.len(), pairs.iter().copied()),
            costs,
            loads: vec![Vec::new(); capacities.len()],
            capacities,
            tails: vec![-1; graph.relaxed.props],
            needed: Vec::new(),
            landmarks: Vec::new(),
        })
    }

    /// The bound, unless no schedule goes on from there. `release` gives the earliest start of a step.
    pub async fn of(
        &mut self,
        flight: &Flight,
        zone: &Zone,
        price: Price,
        release: impl Fn(OpId) -> Ticks,
    ) -> Option<f64> {
        let (timed, graph, now) = (self.timed, self.reach.graph, zone.now() as Time);
        self.reach.begin(timed.task(), &flight.state, |_| 0);
        let mut last = now;
        for (place, running) in flight.running.iter().enumerate() {
            let (activity, end) = (
                timed.activity(running.op, self.pace).ok()?,
                zone.end(place) as Time,
            );
            let writes = activity
                .plain
                .whens
                .iter()
                .chain(&activity.end.whens)
                .flat_map(|when| &when.writes);
            let gifts = running.gives.iter().filter_map(|delta| match delta.change {
                Change::Fact(fact) => Some(fact),
                _ => None,
            });
            let props = writes
                .filter_map(Write::fact)
                .chain(gifts)
                .filter_map(|fact| graph.relaxed.prop_of.get(fact as usize));
            let props = props
                .copied()
                .filter(|&prop| prop != NONE)
                .chain(0..graph.relaxed.numeric_props());
            props.for_each(|prop| self.reach.seed(prop, end));
            last = last.max(end);
        }
        let seeded: Vec<bool> = self
            .reach
            .labels
            .iter()
            .map(|label| label.is_reached())
            .collect();
        let steps = &self.steps;
        let place = |op: OpId, ready: Time| {
            let (step, delay) = steps[op as usize];
            let start = match (step, timed.role(op)) {
                (NONE, Role::Event(event)) if event >= flight.events => {
                    timed.events[event as usize].0
                }
                (NONE, _) => return None,
                _ => release(step),
            };
            let start = ready.max(start as Time);
            Some(Placement {
                start,
                end: start.saturating_add(delay),
                effort: 0.0,
            })
        };
        self.reach
            .explore(self.goal, place, self.pace)
            .await
            .then_some(())?;
        let labels = &self.reach.labels;
        self.dues
            .iter()
            .all(|&(prop, due)| labels[prop as usize].time <= due)
            .then_some(())?;
        last = self
            .goal
            .iter()
            .map(|&prop| labels[prop as usize].time)
            .fold(last, Time::max);

        self.find_landmarks(&seeded);
        self.loads.iter_mut().for_each(Vec::clear);
        let running = flight
            .running
            .iter()
            .enumerate()
            .map(|(place, it)| (it.op, now, zone.end(place) as Time - now, 0));
        let needed = self
            .landmarks
            .iter()
            .map(|&(op, head, tail)| (op, head, timed.durations[op as usize] as Time, tail));
        for (op, head, duration, tail) in running.chain(needed) {
            for &(id, amount) in self.holdings[op].iter().filter(|held| held.1 > 0) {
                self.loads[id as usize].push(Load {
                    head,
                    duration,
                    tail,
                    amount,
                });
            }
        }
        for (loads, &capacity) in self.loads.iter_mut().zip(&self.capacities) {
            self.pace
                .charge(loads.len() * loads.len().min(MOST_FOR_ALL_SETS));
            last = last.max(end_of_loads(loads, capacity));
        }
        let costs: f64 = self
            .landmarks
            .iter()
            .map(|landmark| self.costs[landmark.0 as usize])
            .sum();
        (last as Ticks <= search_model::LATEST)
            .then(|| timed.objective(last as Ticks, price) + costs)
    }

    /// Lists the steps that are the only way to something needed, with their heads and tails.
    fn find_landmarks(&mut self, seeded: &[bool]) {
        let (graph, labels) = (self.reach.graph, &self.reach.labels);
        let only_way = |prop: Prop| match graph.achievers[prop] {
            [action] if !seeded[prop as usize] => Some(action),
            _ => None,
        };
        self.needed
            .drain(..)
            .for_each(|prop| self.tails[prop as usize] = -1);
        let mut open = self.goal.to_vec();
        while let Some(prop) = open.pop() {
            if let Some(action) = only_way(prop)
                && self.tails[prop as usize] < 0
            {
                self.tails[prop as usize] = 0;
                self.needed.push(prop);
                open.extend_from_slice(&graph.relaxed.pre[action]);
            }
        }
        self.needed
            .sort_by_key(|&prop| std::cmp::Reverse(labels[prop as usize].time));
        self.landmarks.clear();
        for &prop in &self.needed {
            let action = graph.achievers[prop][0];
            let (step, delay) = self
                .steps
                .get(graph.relaxed.ops[action as usize] as usize)
                .map_or((NONE, 0), |&it| it);
            let tail = self.tails[prop as usize];
            for &need in &graph.relaxed.pre[action] {
                let known = &mut self.tails[need as usize];
                *known = if *known < 0 {
                    -1
                } else {
                    tail.saturating_add(delay).max(*known)
                };
            }
            if step != NONE && delay == self.timed.durations[step as usize] as Time {
                self.landmarks
                    .push((step, labels[prop as usize].start, tail));
            }
        }
        self.landmarks
            .sort_unstable_by_key(|landmark| (landmark.0, -landmark.2));
        self.landmarks.dedup_by_key(|landmark| landmark.0);
        self.pace.charge(32 * self.needed.len());
    }
}

/// What a step holds from its start to its end. Any other write to a resource disturbs it.
fn holdings(timed: &Timed, activity: &Activity, is_disturbed: &mut [bool]) -> Vec<(Resource, i64)> {
    let fixed = |moment: &crate::temporal::activity::Moment| {
        change::real(moment.fixed.as_deref().unwrap_or_default()).to_vec()
    };
    let mut held: Vec<_> = (fixed(&activity.uses).iter())
        .filter_map(|delta| match delta.change {
            Change::Fact(_) => Some((delta.resource, 1)),
            Change::Add(amount @ ..=0) => Some((delta.resource, amount.saturating_neg())),
            _ => None,
        })
        .collect();
    let used = held.len();
    // PDDL says `uses` with a fact that the start needs and deletes, and that the end adds.
    for delta in fixed(&activity.start) {
        if let Change::Fact(fact) = delta.change
            && timed.vars().value_of(fact) == 0
            && timed.vars().var_of(fact).size == 2
            && activity
                .start
                .pre
                .conjuncts()
                .contains(&Test::Fact(fact + 1))
            && fixed(&activity.end)
                .iter()
                .any(|last| last.change == Change::Fact(fact + 1))
        {
            held.push((delta.resource, 1));
        }
    }
    let moments = [
        (&activity.uses, &held[..used]),
        (&activity.start, &held[used..]),
        (&activity.end, &held[used..]),
        (&activity.plain, &[][..]),
    ];
    for (moment, own) in moments {
        for resource in moment
            .written(timed)
            .filter(|&it| own.iter().all(|own| own.0 != it))
        {
            is_disturbed[resource as usize] = true;
        }
    }
    held
}

/// The least time by which some steps on one resource, and all that follows them, can be over.
fn end_of_loads(loads: &mut [Load], capacity: i64) -> Time {
    loads.sort_unstable_by_key(|load| -load.head);
    // Times are multiplied by the capacity. What saturates only weakens the bound.
    let (mut end, work) = (0, |load: &Load| load.duration.saturating_mul(load.amount));
    let mut consider = |head: Time, total: Time, tail: Time| {
        end = total
            .saturating_add(head.saturating_add(tail).saturating_mul(capacity))
            .max(end);
    };
    if loads.len() > MOST_FOR_ALL_SETS {
        let (mut total, mut tail) = (0, Time::MAX);
        for load in &*loads {
            (total, tail) = (work(load).saturating_add(total), tail.min(load.tail));
            consider(load.head, total, tail);
        }
    } else {
        // Those with the latest heads come in turn, and are kept by falling tail.
        for next in 0..loads.len() {
            let (head, mut place) = (loads[next].head, next);
            while place > 0 && loads[place - 1].tail < loads[place].tail {
                loads.swap(place - 1, place);
                place -= 1;
            }
            if loads.get(next + 1).is_none_or(|load| load.head < head) {
                let mut total = 0;
                for load in &loads[..=next] {
                    total = work(load).saturating_add(total);
                    consider(head, total, load.tail);
                }
            }
        }
    }
    end.unsigned_abs().div_ceil(capacity.unsigned_abs()) as Time
}
