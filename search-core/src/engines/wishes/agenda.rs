//! An order in which to meet some wishes, and changes to it that the known tolls make look good.
//!
//! Nothing here takes a step, so all of it is a guess until the agenda has been walked.

use super::legs::{LEEWAY, Legs};
use super::survey::Place;
use super::tariff::Toll;
use crate::pace::Pace;

/// A detour counts as at least this much effort, so that worth still ranks those that are free.
const LEAST_EFFORT: f32 = 1e-8;

/// A wish that may be added, with how keenly it is wanted.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    pub wish: Place,
    pub appeal: f32,
    /// The effort of its least detour, and the place that this follows.
    best: (f32, Place),
}

impl Candidate {
    pub fn new(wish: Place, appeal: f32) -> Self {
        let best = (f32::INFINITY, 0);
        Self { wish, appeal, best }
    }
}

pub(super) struct Agenda<'l, 'a> {
    /// From the start to the goal. Each has a row.
    places: Vec<Place>,
    legs: &'l mut Legs<'a>,
    /// Of each wish, as a fraction.
    worths: &'l [f32],
    pace: &'l Pace,
}

impl<'l, 'a> Agenda<'l, 'a> {
    pub fn new(stops: &[Place], legs: &'l mut Legs<'a>, worths: &'l [f32], pace: &'l Pace) -> Self {
        Self {
            places: [&[legs.ends], stops, &[legs.ends]].concat(),
            legs,
            worths,
            pace,
        }
    }

    pub fn stops(&self) -> &[Place] {
        &self.places[1..self.places.len() - 1]
    }

    /// A way that is not known is taken to be free, so that it gets tried.
    #[inline]
    fn toll(&self, from: Place, to: Place) -> Toll {
        known(self.legs.row(from).out[to as usize]).unwrap_or_default()
    }

    fn total(&self) -> Toll {
        self.pace.charge(4 * self.places.len());
        let tolls = self.places.windows(2).map(|it| self.toll(it[0], it[1]));
        tolls.fold(Toll::default(), |sum, toll| sum + toll)
    }

    /// What it adds to go from one place to another by way of a wish.
    #[inline]
    fn detour(&self, from: Place, wish: Place, to: Place) -> Toll {
        let there = self.legs.row(from).out[wish as usize];
        match known(self.legs.row(to).back[wish as usize]) {
            Some(on) => there + on - self.toll(from, to),
            None => there,
        }
    }

    /// Lets each candidate consider the gap after one place.
    fn offer(&self, at: usize, candidates: &mut [Candidate]) {
        let (from, to) = (self.places[at], self.places[at + 1]);
        let (out, back) = (&self.legs.row(from).out, &self.legs.row(to).back);
        let direct = self.toll(from, to).effort;
        for candidate in candidates.iter_mut() {
            let wish = candidate.wish as usize;
            let on = back[wish].effort;
            let effort = out[wish].effort + if on.is_finite() { on - direct } else { 0.0 };
            if effort < candidate.best.0 {
                candidate.best = (effort, from);
            }
        }
        self.pace.charge(4 + candidates.len());
    }

    fn place(&self, candidates: &mut [Candidate]) {
        (candidates.iter_mut()).for_each(|candidate| candidate.best.0 = f32::INFINITY);
        (0..self.places.len() - 1).for_each(|at| self.offer(at, candidates));
    }

    fn gap_after(&self, place: Place) -> usize {
        let at = self.places.iter().position(|&other| other == place);
        at.expect("a candidate follows a place of the agenda")
    }

    fn insert(&mut self, gap: usize, wish: Place) {
        self.legs.open_row(wish);
        self.places.insert(gap + 1, wish);
    }

    /// Adds a wish where it is the least detour, whatever that takes.
    pub fn force(&mut self, wish: Place) {
        let mut only = [Candidate::new(wish, 0.0)];
        self.place(&mut only);
        let [Candidate { best, .. }] = only;
        let last = self.places.len() - 2;
        self.insert(
            if best.0.is_finite() {
                self.gap_after(best.1)
            } else {
                last
            },
            wish,
        );
    }

    /// Adds up to `most` candidates that fit the budgets, by their appeal for the effort. One may
    /// cost `optimism` times its worth, since others may lie near it.
    pub async fn fill(&mut self, candidates: &mut Vec<Candidate>, most: usize, optimism: f32) {
        self.place(candidates);
        let mut total = self.total();
        for _ in 0..most {
            let mut choice = None::<(f32, usize, usize, Toll)>;
            for (at, candidate) in candidates.iter().enumerate() {
                let rank = candidate.appeal / candidate.best.0.max(LEAST_EFFORT);
                if rank <= choice.map_or(0.0, |choice| choice.0) {
                    continue;
                }
                let gap = self.gap_after(candidate.best.1);
                let detour = self.detour(self.places[gap], candidate.wish, self.places[gap + 1]);
                self.pace.charge(6 + gap / 4);
                if fits(total + detour)
                    && detour.cost < optimism * self.worths[candidate.wish as usize]
                {
                    choice = Some((rank, at, gap, detour));
                }
            }
            self.pace.work(2 * candidates.len()).await;
            let Some((_, at, gap, detour)) = choice else {
                return;
            };
            self.insert(gap, candidates.swap_remove(at).wish);
            total = total + detour;
            for candidate in candidates.iter_mut() {
                if candidate.best.1 == self.places[gap] {
                    self.place(std::slice::from_mut(candidate));
                }
            }
            self.offer(gap, candidates);
            self.offer(gap + 1, candidates);
        }
    }

    /// Drops the stops that give least for their effort until the rest fit the budgets, and those
    /// that cost more than they are worth. It keeps `spared`.
    pub async fn shed(&mut self, spared: Option<Place>) {
        loop {
            let is_over = !fits(self.total());
            let rated = self.places.windows(3).zip(1..).filter_map(|(near, at)| {
                known(self.legs.row(near[0]).out[near[2] as usize])?;
                let detour = self.detour(near[0], near[1], near[2]);
                let worth = self.worths[near[1] as usize];
                let may_go = Some(near[1]) != spared && (is_over || detour.cost > worth);
                may_go.then_some((worth / detour.effort.max(LEAST_EFFORT), at))
            });
            let Some((_, at)) = rated.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                return;
            };
            self.places.remove(at);
            self.pace.work(10 * self.places.len()).await;
        }
    }

    /// Reverses stretches where that saves effort, which is one pass of 2-opt.
    pub async fn untangle(&mut self) {
        for first in 1..self.places.len() - 1 {
            let effort = |from: usize, to: usize| {
                self.legs.row(self.places[from]).out[self.places[to] as usize].effort
            };
            let (mut inside, mut best) = (0.0, (-LEAST_EFFORT, first));
            for last in first + 1..self.places.len() - 1 {
                inside += effort(last, last - 1) - effort(last - 1, last);
                let old = effort(first - 1, first) + effort(last, last + 1);
                let change = inside + effort(first - 1, last) + effort(first, last + 1) - old;
                if change.is_finite() && change + LEEWAY * old < best.0 {
                    best = (change, last);
                }
            }
            self.places[first..=best.1].reverse();
            self.pace.work(4 * (self.places.len() - first)).await;
        }
    }
}

#[inline]
fn known(toll: Toll) -> Option<Toll> {
    toll.effort.is_finite().then_some(toll)
}

#[inline]
fn fits(toll: Toll) -> bool {
    toll.uses.iter().all(|&uses| uses <= 1.0 + LEEWAY)
}
