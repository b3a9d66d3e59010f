//! Meets wishes one after another, and looks for a better choice and order of them.
//!
//! The first tour is greedy. Each later one ruins a part of the last and recreates it (Schrimpf and
//! others, 2000), and is accepted under a falling threshold. It supports every feature, since a
//! tour counts only as its real steps have been taken.

use super::WishJob;
use super::agenda::{Agenda, Candidate};
use super::annealing::{Annealing, Standing};
use super::legs::Legs;
use super::survey::Place;
use super::tariff::Tariff;
use super::valuation::Valuation;
use super::walk::{Trail, Walk};
use crate::job::Job;
use crate::search::NoPlan;

/// The first cooling takes this many tours.
const FIRST_COOLING: u64 = 64;
/// A tour takes on at most this many more wishes than the last.
const MOST_ADDED: usize = 64;
/// A ruin takes up to this many stops, or a third of them.
const RUIN: usize = 6;
/// The appeal of a wish is its worth, changed by up to this fraction.
const NOISE: f32 = 0.4;
/// Looking around from places a second time takes one part in this many of the work.
const REFRESHING_SHARE: u64 = 8;
/// Unless it has no limit, the search ends after this many fruitless tours for each wish.
const PATIENCE: u64 = 16;

/// Stops that have been walked, and then the way to the goal.
#[derive(Clone)]
struct Tour {
    stops: Vec<Place>,
    walk: Walk,
    standing: Standing,
}

pub(super) struct Tours<'a> {
    legs: Legs<'a>,
    /// Of each wish, as a fraction.
    worths: Vec<f32>,
    best: Option<Tour>,
    tariff: &'a Tariff<'a>,
    annealing: Annealing,
    refreshing: u64,
}

impl<'a> Tours<'a> {
    pub fn new(
        job: Job<'a>,
        wishes: &'a Valuation<'a>,
        tariff: &'a Tariff<'a>,
        search_work: u64,
    ) -> Self {
        Self {
            worths: wishes
                .worths
                .iter()
                .map(|&worth| tariff.fraction(worth))
                .collect(),
            legs: Legs::new(job, wishes, tariff, search_work),
            tariff,
            best: None,
            annealing: Annealing::new(FIRST_COOLING),
            refreshing: 0,
        }
    }

    /// Whether a budget has kept a tour from some wish.
    pub fn is_short_of_budget(&self) -> bool {
        self.legs.has_run_short
    }

    /// Whether some wish has needed more than going somewhere and acting there.
    pub fn has_errands(&self) -> bool {
        self.legs.is_wide
    }

    /// Goes on to the wish that gives the most for the effort while there is one, and keeps the best
    /// beginning of that. Says whether it could look around from each stop in about `work` units, or in
    /// `wide_work` if it needs wide searches.
    pub async fn begin(
        &mut self,
        it: WishJob<'_>,
        [work, wide_work]: [u64; 2],
    ) -> Result<bool, NoPlan> {
        let (job, mut here) = (it.job, self.legs.ends);
        let (mut trail, mut stops, mut held) = (Trail::new(job), Vec::new(), job.pace.hold(0));
        let (mut waiting, first) = (Vec::from_iter(it.wishes.ids()), job.pace.spent());
        let is_whole = loop {
            let began = job.pace.spent();
            (self.legs.look_around(job, here, &trail.walk.state, true)).await?;
            let (out, worths) = (&self.legs.row(here).out, &self.worths);
            let rank = |&wish: &Place| {
                let worth = worths[wish as usize];
                (worth / out[wish as usize].effort, worth)
            };
            waiting.sort_by(|a, b| rank(b).partial_cmp(&rank(a)).unwrap_or(a.cmp(b)));
            job.pace.work(16 * waiting.len()).await;
            self.legs.succeeding += job.pace.spent() - began;
            if job.pace.spent() - first > if self.legs.is_wide { wide_work } else { work } {
                break false;
            }
            let Some(at) = self.advance(it, here, &waiting, &mut trail).await? else {
                break true;
            };
            here = waiting.remove(at);
            stops.push(here);
            held.set(self.legs.bytes() + trail.bytes());
        };
        if !is_whole {
            self.hurry(it, here, &waiting, trail.walk.clone()).await?;
        }
        let tour = self.close(it, stops, trail).await?;
        self.submit(it, tour.as_ref()).await;
        Ok(is_whole)
    }

    /// Goes to the first of some wishes that can be reached and is a gain, and gives its position.
    async fn advance(
        &mut self,
        it: WishJob<'_>,
        here: Place,
        waiting: &[Place],
        trail: &mut Trail,
    ) -> Result<Option<usize>, NoPlan> {
        let (WishJob { job, wishes, .. }, is_first) = (it, trail.walk.route.is_empty());
        let missed = wishes.missed(&trail.walk.state);
        for (at, &wish) in waiting.iter().enumerate() {
            let began = job.pace.spent();
            if !wishes.holds(wish, &trail.walk.state)
                && self.legs.travel(it, (here, wish), &mut trail.walk).await?
            {
                trail.mark();
                job.pace.work(2 * wishes.work).await;
                // What held at the start may have to wait for the end, as being at home does.
                if is_first || wishes.missed(&trail.walk.state) < missed {
                    return Ok(Some(at));
                }
                trail.retreat();
                self.legs.regret(job.pace.spent() - began);
            }
            job.pace.work(2).await;
        }
        Ok(None)
    }

    /// Takes the ways from one place to each wish in turn, where they still work and pay. That is all
    /// that it needs to meet thousands of wishes that have little to do with each other.
    async fn hurry(
        &mut self,
        it: WishJob<'_>,
        here: Place,
        waiting: &[Place],
        mut walk: Walk,
    ) -> Result<(), NoPlan> {
        for &wish in waiting {
            let (steps, cost, state) = (walk.route.len(), walk.cost, walk.state.clone());
            if self.legs.follow(it, (here, wish), &mut walk)
                && walk.cost - cost >= it.wishes.worth(wish)
            {
                walk.go_back(steps, cost, &state);
            }
            it.job.pace.work(state.len()).await;
        }
        if self
            .legs
            .travel(it, (here, self.legs.ends), &mut walk)
            .await?
        {
            it.submit(&walk.route).await;
        }
        Ok(())
    }

    async fn submit(&mut self, it: WishJob<'_>, tour: Option<&Tour>) -> bool {
        let Some(tour) = tour else {
            return false;
        };
        if it.record.is_beaten_by(tour.standing.cost) {
            it.submit(&tour.walk.route).await;
        }
        let is_better = self
            .best
            .as_ref()
            .is_none_or(|best| tour.standing.cost < best.standing.cost);
        if is_better {
            self.best = Some(tour.clone());
        }
        is_better
    }

    /// Walks to those of some stops that can be reached, and looks around anew from the `fresh`th.
    async fn walk(
        &mut self,
        it: WishJob<'_>,
        agenda: &[Place],
        fresh: Option<usize>,
    ) -> Result<Option<Tour>, NoPlan> {
        let (job, mut here) = (it.job, self.legs.ends);
        let (mut trail, mut stops) = (Trail::new(job), Vec::with_capacity(agenda.len()));
        for at in 0..=agenda.len() {
            let (anew, began) = (fresh == Some(at), job.pace.spent());
            self.legs
                .look_around(job, here, &trail.walk.state, anew)
                .await?;
            self.refreshing += u64::from(anew) * (job.pace.spent() - began);
            if let Some(&wish) = agenda.get(at)
                && !it.wishes.holds(wish, &trail.walk.state)
                && self.legs.travel(it, (here, wish), &mut trail.walk).await?
            {
                stops.push(wish);
                trail.mark();
                here = wish;
            }
            job.pace.work(4).await;
        }
        self.close(it, stops, trail).await
    }

    /// Goes to the goal from the last stop, or from an earlier one if that is better.
    async fn close(
        &mut self,
        it: WishJob<'_>,
        mut stops: Vec<Place>,
        mut trail: Trail,
    ) -> Result<Option<Tour>, NoPlan> {
        let (ends, mut best) = (self.legs.ends, None::<Tour>);
        loop {
            let here = stops.last().copied().unwrap_or(ends);
            let price = |walk: &Walk| walk.cost.saturating_add(it.wishes.missed(&walk.state));
            let beats = |cost, best: &Option<Tour>| {
                best.as_ref().is_none_or(|best| cost < best.standing.cost)
            };
            it.job.pace.work(it.wishes.work).await;
            if beats(price(&trail.walk), &best) {
                let mut walk = trail.walk.clone();
                if self.legs.travel(it, (here, ends), &mut walk).await?
                    && let standing = Standing::of(it, self.tariff, &walk)
                    && beats(standing.cost, &best)
                {
                    let stops = stops.clone();
                    best = Some(Tour {
                        stops,
                        walk,
                        standing,
                    });
                }
            }
            // Without a cost to save, fewer stops only miss more.
            if stops.pop().is_none() || best.is_some() && trail.walk.cost == 0 {
                return Ok(best);
            }
            trail.retreat();
        }
    }

    /// Looks for better tours for about `work` units. It ends sooner if it has no room for more ways.
    pub async fn improve(&mut self, it: WishJob<'_>, work: u64) -> Result<(), NoPlan> {
        let (pace, began) = (it.job.pace, it.job.pace.spent());
        let (mut held, mut fruitless, mut is_first) = (pace.hold(0), 0, true);
        self.refreshing = 0;
        self.legs.open_row(self.legs.ends);
        loop {
            let mut current = self.best.clone();
            let mut is_restart = !std::mem::take(&mut is_first) && self.annealing.below(2) == 0;
            for heat in self.annealing.cooling() {
                let (before, spent) = (pace.spent(), pace.spent() - began);
                if spent > work
                    || self.legs.is_full()
                    || work < u64::MAX && fruitless > PATIENCE * self.worths.len() as u64
                {
                    return Ok(());
                }
                let may_refresh = self.refreshing * REFRESHING_SHARE < spent;
                let old = current
                    .as_ref()
                    .filter(|_| !std::mem::take(&mut is_restart));
                let tour = self.vary(it, old, may_refresh).await?;
                fruitless = if self.submit(it, tour.as_ref()).await {
                    0
                } else {
                    fruitless + 1
                };
                if let Some(new) = &tour
                    && old.is_none_or(|old| {
                        self.annealing
                            .accepts(self.tariff, [old.standing, new.standing], heat)
                    })
                {
                    current = tour;
                }
                self.legs.succeeding += (pace.spent() - before) / 2;
                held.set(self.legs.bytes());
            }
        }
    }

    /// Another tour, like `old`.
    async fn vary(
        &mut self,
        it: WishJob<'_>,
        old: Option<&Tour>,
        may_refresh: bool,
    ) -> Result<Option<Tour>, NoPlan> {
        let WishJob { job, wishes, .. } = it;
        let mut stops = old.map(|old| old.stops.clone()).unwrap_or_default();
        let mut is_free = vec![true; wishes.len()];
        let count = self.annealing.below(1 + RUIN.max(stops.len() / 3));
        let (count, is_stretch) = (count.min(stops.len()), self.annealing.below(4) > 0);
        let mut at = self.annealing.below(stops.len() - count + 1);
        for _ in 0..count {
            if !is_stretch {
                at = self.annealing.below(stops.len());
            }
            // Now and then the wish has to stay out, or the same tour would come back.
            is_free[stops.remove(at) as usize] = self.annealing.below(4) > 0;
        }
        stops
            .iter()
            .for_each(|&stop| is_free[stop as usize] = false);

        let end = old.map_or(job.start, |old| &old.walk.state);
        let (is_greedy, mut candidates) = (self.annealing.below(2) == 0, Vec::new());
        for wish in wishes.ids().filter(|&wish| is_free[wish as usize]) {
            if !(wishes.holds(wish, job.start) && wishes.holds(wish, end)) {
                let worth = self.worths[wish as usize];
                let appeal = worth * (1.0 + NOISE * (2.0 * self.annealing.fraction() - 1.0));
                candidates.push(Candidate::new(
                    wish,
                    if is_greedy {
                        appeal * worth.sqrt()
                    } else {
                        appeal
                    },
                ));
            }
        }
        job.pace.work(64 + 2 * wishes.work).await;

        let is_forced = !candidates.is_empty() && (old.is_none() || self.annealing.below(3) == 0);
        let forced = is_forced.then(|| {
            let at = self.annealing.below(candidates.len());
            candidates.swap_remove(at).wish
        });
        // Wishes that exclude each other spoil any tour that takes on all that seem to fit.
        let most = [count + MOST_ADDED, count + MOST_ADDED, count + 1, 1][self.annealing.below(4)];
        let optimism = [1.0, 1.0, 2.0, 4.0][self.annealing.below(4)];
        let untangles = self.annealing.below(2) == 0;
        let mut agenda = Agenda::new(&stops, &mut self.legs, &self.worths, job.pace);
        forced.inspect(|&wish| agenda.force(wish));
        if untangles {
            agenda.untangle().await;
        }
        agenda.shed(forced).await;
        agenda.fill(&mut candidates, most, optimism).await;
        if optimism > 1.0 {
            agenda.shed(None).await;
        }
        let stops = agenda.stops().to_vec();

        let fresh = may_refresh.then(|| self.annealing.below(stops.len() + 1));
        let Some(tour) = self.walk(it, &stops, fresh).await? else {
            return Ok(None);
        };
        let mut lasting = tour.stops.clone();
        lasting.retain(|&stop| wishes.holds(stop, &tour.walk.state));
        if lasting.len() == tour.stops.len() {
            return Ok(Some(tour));
        }
        let shorter = self.walk(it, &lasting, None).await?;
        Ok(shorter
            .filter(|it| it.standing.cost <= tour.standing.cost)
            .or(Some(tour)))
    }
}
