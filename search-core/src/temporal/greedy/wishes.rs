//! Adds wishes to a schedule, each time the one that gives the most worth for the wait.

use super::Greedy;
use super::seek::{Sought, Target};
use crate::analysis::relaxation::Prop;
use crate::search::NoPlan;
use crate::temporal::timeline::Time;

/// The best wishes come first, so after this many in a row that cannot be had, the rest are left.
const MOST_REFUSALS: u32 = 8;

/// A wish that steps can grant.
#[derive(Clone)]
pub(super) struct Wish {
    pub props: Vec<Prop>,
    pub worth: f64,
    /// The time after which a window of it has closed for good.
    pub last_chance: Time,
}

/// How wishes are ranked.
#[derive(Clone, Copy)]
pub(super) struct Appetite {
    /// The soonest wish is taken to need this many beats. The more, the more worth counts against time.
    pub beats: f64,
    /// A wish counts as later by this share of the time that it could still wait.
    pub urgency: f64,
    /// It counts as later by up to this share, at random.
    pub noise: f64,
    /// A wish may pay only with others that share its steps, so it is taken even if it does not pay.
    pub is_bold: bool,
}

impl Appetite {
    pub const FIRST: Self = Self {
        beats: 4.0,
        urgency: 0.125,
        noise: 0.0,
        is_bold: true,
    };
}

impl Greedy<'_> {
    pub(super) fn choose_appetite(&mut self) {
        self.appetite = Appetite {
            beats: [1.0, 2.0, 4.0, 16.0][self.pick(4)],
            urgency: [0.0, 0.0625, 0.125, 0.5][self.pick(4)],
            noise: [0.125, 0.5, 1.0, 8.0][self.pick(4)],
            is_bold: self.pick(3) == 0,
        };
    }

    /// The positions of the wishes that hold on the timeline, and of the others.
    pub(super) fn granted_and_missed(&self) -> (Vec<usize>, Vec<usize>) {
        self.pace.charge(4 * self.wishes.len());
        (0..self.wishes.len()).partition(|&at| self.is_granted(at))
    }

    fn is_granted(&self, wish: usize) -> bool {
        self.wishes[wish].props.iter().all(|&prop| self.holds(prop))
    }

    fn props_of(&self, wishes: &[usize]) -> Vec<Prop> {
        let props = wishes.iter().flat_map(|&at| &self.wishes[at].props);
        props.copied().collect()
    }

    /// Extends a timeline that reaches the goal to the wishes that seem worth it.
    pub async fn grant_wishes(&mut self, patience: u64) -> Result<(), NoPlan> {
        let (mut granted, mut missed) = self.granted_and_missed();
        if missed.is_empty() {
            return Ok(());
        }
        let (mut best, ceiling, mut refusals) = ((self.cost(), self.route()), self.ceiling, 0);
        while refusals < MOST_REFUSALS && self.pace.spent() < self.until {
            if refusals == 0 {
                granted.extend(missed.extract_if(.., |&mut at| self.is_granted(at)));
                self.rank(&mut missed).await;
            }
            let Some(wish) = missed.pop() else { break };
            let before = self.timeline.len();
            if !self.appetite.is_bold {
                self.ceiling = ceiling.min(self.timeline.cost() + self.wishes[wish].worth);
            }
            if refusals == 0 {
                self.head_for(wish).await;
            }
            granted.push(wish);
            let mut props = self.props_of(&granted);
            let mut is_met = self.reaches(&props, false, patience).await?;
            // The next wish goes on from here, and not from the way back to the goal.
            let after = self.timeline.len();
            props.extend(&self.goal);
            self.ceiling = ceiling;
            is_met = is_met && self.reaches(&props, true, patience).await?;
            if is_met && self.cost() < best.0 {
                best = (self.cost(), self.route());
            }
            self.timeline.truncate(if is_met { after } else { before });
            granted.truncate(granted.len() - usize::from(!is_met));
            refusals = if is_met { 0 } else { refusals + 1 };
        }
        self.timeline.replace(&best.1).await;
        Ok(())
    }

    /// Extends the timeline to the best of some wishes, and says whether it could.
    pub(super) async fn grant_one(&mut self, mut wishes: Vec<usize>) -> Result<bool, NoPlan> {
        self.rank(&mut wishes).await;
        let Some(wish) = wishes.pop() else {
            return Ok(false);
        };
        self.head_for(wish).await;
        self.reach(&self.props_of(&[wish])).await
    }

    /// Drops the wishes that are out of reach, and puts the best last.
    async fn rank(&mut self, wishes: &mut Vec<usize>) {
        if wishes.is_empty() {
            return;
        }
        let props = self.props_of(wishes);
        self.guide.explore(&self.timeline, &props).await;
        let labels = &self.guide.reach.labels;
        let time_of = |at: usize| {
            let own = self.wishes[at].props.iter().map(|&it| labels[it as usize]);
            own.map(|label| label.key()).max().unwrap_or(0)
        };
        wishes.retain(|&at| time_of(at) < Time::MAX);
        let soonest = wishes.iter().map(|&at| time_of(at)).min().unwrap_or(0);
        let closings = wishes.iter().map(|&at| self.wishes[at].last_chance);
        let horizon = closings.filter(|&it| it < Time::MAX).max().unwrap_or(0);
        let (appetite, beat) = (self.appetite, self.guide.beat as f64);
        wishes.sort_by_cached_key(|&at| {
            let (wish, time) = (&self.wishes[at], time_of(at));
            let leeway = (wish.last_chance.min(horizon) - time).max(0) as f64;
            let wait = (time - soonest) as f64 + appetite.beats * beat + appetite.urgency * leeway;
            let chance = self.dice.below(1 << 10) as f64 / f64::from(1 << 10);
            // The bits of a float that is not negative sort as it does.
            (wish.worth / wait / (1.0 + appetite.noise * chance)).to_bits()
        });
        self.pace.charge(32 * wishes.len());
    }

    /// Right after [`rank`](Self::rank), takes the steps that it found if they simply grant a wish.
    /// That saves a search its first pass over the relaxation.
    async fn head_for(&mut self, wish: usize) {
        let length = self.timeline.len();
        self.guide.extract(&self.wishes[wish].props);
        (self.dispatch)
            .follow(&self.guide.plan, Time::MAX, &mut self.timeline)
            .await;
        if self.minds_fuel || !self.is_granted(wish) {
            self.timeline.truncate(length);
        }
    }

    async fn reaches(
        &mut self,
        props: &[Prop],
        is_final: bool,
        patience: u64,
    ) -> Result<bool, NoPlan> {
        let target = Target {
            props,
            is_final,
            patience: patience / 4,
        };
        Ok(self.seek(target).await? == Sought::Found)
    }
}
