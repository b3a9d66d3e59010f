//! LM-cut, the landmark-cut heuristic (Helmert and Domshlak, 2009).
//!
//! It is admissible for every feature: it works on the [`Relaxation`], with the least cost of each
//! operator. Comparisons of numbers count how often a step must be repeated (Kuroiwa and others,
//! 2022). A state starts from the landmarks of its parent (Pommerening and Helmert, 2013), and cuts
//! are found without a forward pass (Lauer and Fickert, 2020).

mod h_max;
mod landmarks;

use super::scale::Scale;
use super::{Boxed, Estimate, Heuristic, Kind, Query};
use crate::analysis::relaxation::{self, Action, Prop, Relaxation};
use crate::job::Job;
use crate::pace::{Pace, apart};
use crate::search::engine::Id;
use crate::task::{OpId, Ranges};
use h_max::{Explored, HMax};
use landmarks::Landmarks;

/// Costs are split this finely, in bits, where a landmark may take a fraction of one.
const NUMERIC_PRECISION: u32 = 8;

pub(super) const KIND: Kind = Kind {
    name: "LM-cut",
    is_admissible: true,
    is_blind_to: relaxation::UNSEEN,
    make: |job| apart(async move { Some(Box::new(LmCut::new(job).await) as Boxed<'_>) }),
};

#[derive(Clone, Copy, Debug)]
enum Stage {
    Explore { enough: u64 },
    Cut,
    Spread,
}

/// Estimates one state at a time, and remembers the landmarks of those that it has finished.
#[derive(Debug)]
pub(crate) struct LmCut {
    relaxation: Relaxation,
    reach: HMax,
    scale: Scale,
    /// The scaled cost of each operator, and a last one of zero for the free actions.
    costs: Vec<u32>,
    /// What the landmarks of the current state leave of `costs`.
    left: Vec<u32>,
    landmarks: Landmarks,
    current: Id,
    next: Stage,
    deficits: Vec<u64>,
    zone: Vec<Prop>,
    in_zone: Vec<bool>,
    /// The ways into the zone.
    entries: Vec<(Action, Prop)>,
    cut: Vec<OpId>,
    /// What each operator pays to the current cut.
    shares: Vec<u32>,
}

impl LmCut {
    pub async fn new(job: Job<'_>) -> Self {
        let (task, pace) = (job.task, job.pace);
        let relaxation = apart(Relaxation::new(task, job.goal, pace)).await;
        let _held = pace.hold(5 * relaxation.bytes() + 32 * relaxation.props);
        let numeric = relaxation.numeric_props() > 0;
        let scale = Scale::new(&task.ops.costs, u32::from(numeric) * NUMERIC_PRECISION);
        let costs = task.ops.costs.iter().map(|&cost| scale.down(cost));
        let costs: Vec<_> = costs.chain([0]).collect();
        Self {
            reach: HMax::new(&relaxation, task.ops.len(), pace).await,
            scale,
            left: costs.clone(),
            landmarks: Landmarks::new(numeric),
            current: 0,
            next: Stage::Cut,
            deficits: Vec::new(),
            zone: Vec::new(),
            in_zone: vec![false; relaxation.props + 1],
            entries: Vec::new(),
            cut: Vec::new(),
            shares: vec![0; costs.len()],
            costs,
            relaxation,
        }
    }

    /// A bound for all the `known` states, which have the stated facts of `state`, or `None` if they
    /// are dead ends. It is worked out afresh, and not remembered.
    pub async fn estimate_all(
        &mut self,
        job: &Job<'_>,
        state: &[u64],
        known: &(impl Ranges + Sync),
    ) -> Option<u64> {
        let Job { task, pace, .. } = job;
        self.landmarks.forget();
        self.left.copy_from_slice(&self.costs);
        self.reach.reset(pace);
        let seed = |prop| self.reach.seed(prop);
        (self.relaxation).seed_all(task, state, known, &mut self.deficits, seed);
        pace.charge(32 + self.left.len() / 16 + task.vars.vars.len() + 8 * self.deficits.len());
        let mut estimate = self.explore(u64::MAX, pace);
        while estimate == Estimate::Unfinished {
            pace.work(0).await;
            estimate = self.resume(job);
        }
        estimate.value()
    }

    fn explore(&mut self, enough: u64, pace: &Pace) -> Estimate {
        let (scale, known) = (self.scale, self.landmarks.total());
        let with = |distance: u32| scale.up(known.saturating_add(distance.into()));
        let too_far = |distance| with(distance) > enough;
        self.next = match self.reach.explore(&self.left, too_far, pace) {
            Explored::Unreachable => return Estimate::DeadEnd,
            Explored::TooFar(distance) => return Estimate::Above(with(distance)),
            Explored::Paused => Stage::Explore { enough },
            Explored::Reached => Stage::Cut,
        };
        Estimate::Unfinished
    }

    /// Finds one more landmark, if there is one.
    fn cut(&mut self, pace: &Pace) -> Estimate {
        let Some(goal) = self.reach.farthest(&self.relaxation.goal) else {
            self.landmarks.keep_for(self.current);
            return Estimate::Finished(self.total());
        };
        self.find_entries(goal, pace);
        let value = self.share_out();
        let shares = self.cut.iter().map(|&op| (op, self.shares[op as usize]));
        self.landmarks.add(value, shares);
        for &op in &self.cut {
            self.left[op as usize] -= std::mem::take(&mut self.shares[op as usize]);
        }
        self.reach.cheapen(&self.cut, &self.left, pace);
        self.next = Stage::Spread;
        Estimate::Unfinished
    }

    /// Grows the zone from which `goal` is free, and lists the actions that may be first to enter
    /// it. Nothing in the zone holds yet, since all of it is at least as far away as `goal`.
    fn find_entries(&mut self, goal: Prop, pace: &Pace) {
        let (reach, left, pre) = (&self.reach, &self.left, &self.relaxation.pre);
        let (zone, in_zone, entries) = (&mut self.zone, &mut self.in_zone, &mut self.entries);
        let is_inside =
            |action, in_zone: &[bool]| pre[action].iter().any(|&prop| in_zone[prop as usize]);
        entries.clear();
        zone.push(goal);
        in_zone[goal as usize] = true;
        let (mut at, mut work) = (0, 32 + self.relaxation.goal.len());
        while let Some(&prop) = zone.get(at) {
            at += 1;
            work += 4 + reach.achievers[prop].len();
            for &action in &reach.achievers[prop] {
                let supporter = reach.supporter(action);
                if supporter.is_none_or(|supporter| in_zone[supporter as usize]) {
                    continue;
                }
                if left[reach.payer(action) as usize] > 0 {
                    entries.push((action, prop));
                } else if !is_inside(action, in_zone) {
                    let needed = reach.farthest(&pre[action]);
                    let needed =
                        needed.expect("what a free action adds is no farther than what it needs");
                    in_zone[needed as usize] = true;
                    zone.push(needed);
                }
            }
        }
        pace.charge(work + 4 * entries.len());
        entries.retain(|&(action, _)| !is_inside(action, in_zone));
        zone.drain(..)
            .for_each(|prop| in_zone[prop as usize] = false);
    }

    /// Sets the cut and its shares, and gives the least that any plan pays in such shares.
    fn share_out(&mut self) -> u64 {
        // The part of the way that one step covers, unless it is all of it. A deficit may be
        // understated, and is, to keep the products in range.
        let fraction = |action, prop: Prop| {
            let deficit = (*self.deficits.get(prop as usize)?).min(u32::MAX.into());
            let gain = self.relaxation.gain(action, prop).max(1);
            (gain < deficit).then_some((gain, deficit))
        };
        let price = |&(action, prop): &(Action, Prop)| {
            let cost = u64::from(self.left[self.reach.payer(action) as usize]);
            fraction(action, prop).map_or(cost, |(gain, deficit)| cost * deficit / gain)
        };
        let value = self.entries.iter().map(price).min();
        let value = value.expect("a goal that is reached has a way in");
        self.cut.clear();
        for &(action, prop) in &self.entries {
            let share = fraction(action, prop).map_or(value, |(gain, deficit)| {
                (u128::from(value) * u128::from(gain)).div_ceil(deficit.into()) as u64
            });
            let op = self.reach.payer(action);
            let greatest = &mut self.shares[op as usize];
            if *greatest == 0 {
                self.cut.push(op);
            }
            *greatest = (*greatest).max(share as u32);
        }
        value
    }

    fn total(&self) -> u64 {
        self.scale.up(self.landmarks.total())
    }
}

impl Heuristic for LmCut {
    #[inline]
    fn remembers(&self, id: Id) -> bool {
        self.landmarks.has(id)
    }

    fn begin(&mut self, job: &Job<'_>, query: Query<'_>) -> Estimate {
        let (Job { task, pace, .. }, Query { id, state, .. }) = (job, query);
        self.current = id;
        self.left.copy_from_slice(&self.costs);
        pace.charge(16 + self.left.len() / 16);
        if self.remembers(id) {
            pace.charge(self.landmarks.inherit(Some((id, &[])), &mut self.left));
            return Estimate::Finished(self.total());
        }
        pace.charge(self.landmarks.inherit(query.step, &mut self.left));

        self.reach.reset(pace);
        let seed = |prop| self.reach.seed(prop);
        self.relaxation.seed(task, state, &mut self.deficits, seed);
        pace.charge(task.vars.vars.len() + 4 * self.deficits.len());
        self.explore(query.enough, pace)
    }

    fn resume(&mut self, Job { pace, .. }: &Job<'_>) -> Estimate {
        match self.next {
            Stage::Explore { enough } => self.explore(enough, pace),
            Stage::Spread if !self.reach.spread(&self.left, pace) => Estimate::Unfinished,
            Stage::Spread | Stage::Cut => self.cut(pace),
        }
    }

    /// What the landmarks of the last state still ask for after the steps.
    #[inline]
    fn after(&self, ops: &[OpId]) -> u64 {
        let paid = |&op: &OpId| u64::from(self.costs[op as usize] - self.left[op as usize]);
        self.scale.up(self
            .landmarks
            .total()
            .saturating_sub(ops.iter().map(paid).sum()))
    }

    fn bytes(&self) -> usize {
        let per_op = 3 * size_of_val(&*self.costs);
        self.relaxation.bytes() + self.reach.bytes() + self.landmarks.bytes() + per_op
    }
}
