//! Builds a schedule from nothing, each time in another style.

use super::guide::Taste;
use super::seek::{Sought, Target};
use super::{Greedy, last_window};
use crate::analysis::relaxation::{NONE, Prop};
use crate::job::log::decided;
use crate::search::NoPlan;
use crate::temporal::timeline::Time;

/// The first attempts may be stuck for this much work and so many passes over the relaxation.
const PATIENCE: (u64, u64) = (1 << 17, 128);
/// The patience doubles after this many attempts.
const ATTEMPTS_AT_EACH_PATIENCE: u64 = 6;

/// Where goals may undo each other, each is achieved this often on average before all are sought at once.
const TRIES_AT_EACH_GOAL: usize = 3;

impl Greedy<'_> {
    pub fn patience(&self) -> u64 {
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
        if !self.wishes.is_empty() {
            self.choose_appetite();
        }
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
        Ok((!is_serial
            || self
                .one_by_one(self.attempts.is_multiple_of(4), patience)
                .await?)
            && self.finish(patience).await? == Sought::Found)
    }

    /// Extends the timeline to the goal, and to the wishes that seem worth it.
    pub(super) async fn finish(&mut self, patience: u64) -> Result<Sought, NoPlan> {
        let props = self.goal.clone();
        let outcome = self
            .seek(Target {
                props: &props,
                is_final: true,
                patience,
            })
            .await?;
        if outcome == Sought::Found {
            self.grant_wishes(patience).await?;
        }
        Ok(outcome)
    }

    /// The time after which a part of the goal cannot be achieved.
    fn last_chance(&self, prop: Prop) -> Time {
        let dues = self.guide.dues.iter().filter(|due| due.0 == prop);
        dues.map(|due| due.1)
            .fold(last_window(self.timed, self.graph, prop), Time::min)
    }

    /// Achieves the parts of the goal in turn, the most urgent or else the soonest first. One that an
    /// attempt could not reach goes earlier in the next (Joslin and Clements, 1999).
    ///
    /// Unless it `keeps` the parts so far, one that a later part undoes goes later instead.
    async fn one_by_one(&mut self, keeps: bool, patience: u64) -> Result<bool, NoPlan> {
        let (goal, own_symbols) = (self.goal.clone(), self.timed.problem.domain.symbols.len());
        let spread = self.guide.beat << self.pick(4);
        let mut parts = Vec::new();
        for (at, &prop) in goal.iter().enumerate() {
            let fact = self.graph.fact_of[prop as usize];
            if fact == NONE || (self.timed.grounding.atom(fact)[0] as usize) < own_symbols {
                let due = if self.is_pressed {
                    self.last_chance(prop)
                } else {
                    Time::MAX
                };
                let luck = self.dice.below(spread as u64) as Time
                    - spread.saturating_mul(self.failures[at].into());
                parts.push(Part {
                    at,
                    due,
                    luck,
                    undone: 0,
                });
            }
        }
        let (mut kept, heeds_dues) = (Vec::new(), self.pick(4) > 0);
        for _ in 0..=TRIES_AT_EACH_GOAL * parts.len() {
            let is_hopeful = self.guide.explore(&self.timeline, &goal).await;
            let label = |part: &Part| self.guide.reach.labels[goal[part.at] as usize];
            if !is_hopeful {
                for part in &parts {
                    self.failures[part.at] += u32::from(label(part).time >= part.due);
                }
                return Ok(false);
            }
            for part in parts
                .iter_mut()
                .filter(|part| label(part).supporter != NONE)
            {
                part.undone += kept.extract_if(.., |prop| *prop == goal[part.at]).count();
            }
            let urgency = |part: &&Part| {
                let due = if heeds_dues { part.due } else { Time::MAX };
                (
                    part.undone,
                    (due / 2)
                        .saturating_add(label(part).time / 2)
                        .saturating_add(part.luck),
                )
            };
            let unmet = parts.iter().filter(|part| label(part).supporter != NONE);
            let Some(at) = unmet.min_by_key(urgency).map(|part| part.at) else {
                break;
            };
            kept.push(goal[at]);
            let props = if keeps {
                &kept[..]
            } else {
                &kept[kept.len() - 1..]
            };
            if self
                .seek(Target {
                    props,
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
        Ok(true)
    }
}

/// A part of the goal.
struct Part {
    /// Its position among the goal's propositions.
    at: usize,
    due: Time,
    /// It is taken to be this much later than it is.
    luck: Time,
    /// How often it has been achieved and then undone.
    undone: usize,
}
