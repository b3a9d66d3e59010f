//! Builds a schedule from nothing, each time in another style.

use super::Greedy;
use super::guide::Taste;
use super::seek::{Sought, Target};
use crate::analysis::relaxation::{NONE, Prop};
use crate::job::log::decided;
use crate::search::NoPlan;
use crate::temporal::timeline::Time;

/// The first attempts may be stuck for this much work and so many passes over the relaxation.
const PATIENCE: (u64, u64) = (1 << 17, 128);
/// The patience doubles after this many attempts.
const ATTEMPTS_AT_EACH_PATIENCE: u64 = 6;

impl Greedy<'_> {
    pub(super) fn patience(&self) -> u64 {
        PATIENCE.0 + self.graph.passes(PATIENCE.1)
    }

    /// Chooses how to weigh steps, and how late to let them be.
    pub(super) fn choose_style(&mut self) {
        let (thrift, noise) = (self.pick(5), self.pick(4));
        self.guide.taste = Taste {
            thrift: [1.0 / 32.0, 0.125, 0.25, 0.5, 2.0][thrift],
            noise: [1.0 / 64.0, 0.125, 0.5, 1.0][noise],
            seed: self.dice.below(u64::MAX),
        };
        let (beat, tolerance) = (self.guide.beat, self.pick(5));
        self.minds_fuel = !self.fuels.is_empty() && self.pick(4) > 0;
        self.tolerance = [beat / 4, beat, 2 * beat, 6 * beat, Time::MAX][tolerance];
    }

    /// One attempt at a whole schedule, which is left on the timeline.
    pub async fn attempt(&mut self) -> Result<bool, NoPlan> {
        self.timeline.truncate(0);
        if self.attempts == 0 {
            self.tolerance = 2 * self.guide.beat;
        } else {
            self.choose_style();
        }
        let doublings = if self.record.is_empty() {
            self.attempts / ATTEMPTS_AT_EACH_PATIENCE
        } else {
            0
        };
        let (patience, is_serial) = (self.patience() << doublings.min(24), self.attempts % 2 == 1);
        self.attempts += 1;
        Ok((!is_serial || self.one_by_one(patience).await?)
            && self.finish(patience).await? == Sought::Found)
    }

    /// Extends the timeline to the goal, and to the wishes that seem worth it.
    pub(super) async fn finish(&mut self, patience: u64) -> Result<Sought, NoPlan> {
        let mut props = self.goal.clone();
        let outcome = self
            .seek(Target {
                props: &props,
                is_final: true,
                patience,
            })
            .await?;
        if outcome != Sought::Found {
            return Ok(outcome);
        }
        let mut wishes = self.wishes.clone();
        for (_, own) in wishes.extract_if(.., |wish| wish.1.iter().all(|&prop| self.holds(prop))) {
            props.extend(own);
        }
        // A wish may pay only with others that share its steps, so some attempts try for all.
        let is_bold = self.pick(3) == 0;
        let mut best = (self.cost(), self.timeline.len());
        let ceiling = self.ceiling;
        while !wishes.is_empty() && self.pace.spent() < self.until {
            let next = (0..3).map(|_| self.pick(wishes.len())).collect::<Vec<_>>();
            let worth = |&at: &usize| self.timed.wishes.worths[wishes[at].0].units();
            let (wish, own) = wishes.swap_remove(next.into_iter().max_by_key(worth).unwrap_or(0));
            let (kept, length) = (props.len(), self.timeline.len());
            let gain = self
                .timed
                .problem
                .domain
                .costs
                .value(self.timed.wishes.worths[wish]);
            self.ceiling = if is_bold {
                ceiling
            } else {
                ceiling.min(self.timeline.cost() + gain)
            };
            props.extend(own);
            let target = Target {
                props: &props,
                is_final: true,
                patience: patience / 4,
            };
            if self.seek(target).await? != Sought::Found {
                props.truncate(kept);
                self.timeline.truncate(length);
            } else if self.cost() < best.0 {
                best = (self.cost(), self.timeline.len());
            }
        }
        self.ceiling = ceiling;
        self.timeline.truncate(best.1);
        Ok(outcome)
    }

    /// The time after which a part of the goal cannot be achieved.
    fn last_chance(&self, prop: Prop) -> Time {
        let ops = self.graph.achievers[prop]
            .iter()
            .map(|&action| self.graph.relaxed.ops[action as usize]);
        let window = ops
            .map(|op| {
                if op == NONE {
                    Time::MAX
                } else {
                    self.timed.windows.last_chance(op)
                }
            })
            .max();
        let dues = self
            .guide
            .dues
            .iter()
            .filter(|due| due.0 == prop)
            .map(|due| due.1);
        dues.chain(window).min().unwrap_or(Time::MAX)
    }

    /// Achieves the parts of the goal in turn, the most urgent or else the soonest first. One that an
    /// attempt could not reach goes earlier in the next (Joslin and Clements, 1999).
    async fn one_by_one(&mut self, patience: u64) -> Result<bool, NoPlan> {
        let (goal, own_symbols) = (self.goal.clone(), self.timed.problem.domain.symbols.len());
        let is_real = |prop: Prop| match self.graph.fact_of[prop as usize] {
            NONE => true,
            fact => (self.timed.grounding.atom(fact)[0] as usize) < own_symbols,
        };
        let mut open: Vec<_> = (0..goal.len())
            .filter(|&at| is_real(goal[at]))
            .map(|at| (at, 0, 0))
            .collect();
        let spread = self.guide.beat << self.pick(4);
        for (at, due, luck) in &mut open {
            *due = if self.is_pressed {
                self.last_chance(goal[*at])
            } else {
                Time::MAX
            };
            *luck = self.dice.below(spread as u64) as Time
                - spread.saturating_mul(self.failures[*at].into());
        }
        let (mut kept, heeds_dues) = (Vec::new(), self.pick(4) > 0);
        loop {
            let is_hopeful = self.guide.explore(&self.timeline, &goal).await;
            let labels = &self.guide.reach.labels;
            if !is_hopeful {
                decided!(
                    self.job,
                    "an attempt ends with {} of {} goals",
                    kept.len(),
                    goal.len()
                );
                for &(at, due, _) in &open {
                    self.failures[at] += u32::from(labels[goal[at] as usize].time >= due);
                }
                return Ok(false);
            }
            let unmet = open
                .iter()
                .enumerate()
                .filter(|(_, it)| labels[goal[it.0] as usize].supporter != NONE);
            let urgency = |&(at, due, luck): &(usize, Time, Time)| {
                let (time, due) = (
                    labels[goal[at] as usize].time,
                    if heeds_dues { due } else { Time::MAX },
                );
                (due / 2).saturating_add(time / 2).saturating_add(luck)
            };
            let Some((next, _)) = unmet.min_by_key(|(_, it)| urgency(it)) else {
                return Ok(true);
            };
            let (at, ..) = open.swap_remove(next);
            kept.push(goal[at]);
            if self
                .seek(Target {
                    props: &kept,
                    is_final: false,
                    patience,
                })
                .await?
                != Sought::Found
            {
                self.failures[at] += 1;
                decided!(
                    self.job,
                    "an attempt is stuck at {} of {} goals",
                    kept.len(),
                    goal.len()
                );
                return Ok(false);
            }
        }
    }
}
