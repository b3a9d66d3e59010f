//! Jobs of differing worth under a budget of daylight, and two rivals written by hand.

use search_core::prelude::*;

ops! {
    pub mod day {
        type Job = usize;
        state { at: Job; light: i64; dist(Job, Job): i64; done(Job); }

        op visit(from: Job, to: Job) {
            pre: at == from, !done(to), light >= dist(from, to);
            add: done(to);
            set: at = to, light -= dist(from, to);
            cost: 0;
        }
    }
}

problem! {
    pub struct Day(jobs: &Jobs) for day {
        objects { Job: 0..jobs.worths.len(); }
        init: at = 0, done(0), light = jobs.daylight,
              for (from, row) in jobs.distances.iter().enumerate() {
                  for (to, &distance) in row.iter().enumerate() { dist(from, to) = distance }
              };
        prefer: for (job, worth) in jobs.worths.iter().enumerate().skip(1) { done(job) worth worth };
    }
}

/// Job 0 is home, and is worth nothing.
pub struct Jobs {
    pub distances: Vec<Vec<i64>>,
    pub worths: Vec<i64>,
    pub daylight: i64,
}

impl Jobs {
    pub fn random(count: usize, daylight: i64, seed: u64) -> Self {
        let mut bits = 88_172_645_463_325_252 + seed;
        let mut below = |bound: u64| {
            bits ^= bits << 13;
            bits ^= bits >> 7;
            bits ^= bits << 17;
            ((bits >> 11) % bound) as i64
        };
        let places: Vec<_> = (0..=count).map(|_| (below(100), below(100))).collect();
        let worths = (0..=count).map(|job| if job == 0 { 0 } else { 1 + below(50) });
        let from = |a: &(i64, i64)| {
            let to = |b: &(i64, i64)| (a.0 - b.0).abs() + (a.1 - b.1).abs() + 10;
            places.iter().map(to).collect()
        };
        Self {
            worths: worths.collect(),
            distances: places.iter().map(from).collect(),
            daylight,
        }
    }

    pub fn total(&self) -> i64 {
        self.worths.iter().sum()
    }

    /// What it gains to take the job with the most worth for its distance, again and again.
    pub fn greedy(&self) -> i64 {
        let (mut at, mut left, mut gain) = (0, self.daylight, 0);
        let mut open: Vec<usize> = (1..self.worths.len()).collect();
        loop {
            let distance = &self.distances[at];
            let within = open.iter().filter(|&&job| distance[job] <= left);
            let Some(&job) = within.max_by_key(|&&job| 1000 * self.worths[job] / distance[job])
            else {
                return gain;
            };
            (at, left, gain) = (job, left - distance[job], gain + self.worths[job]);
            open.retain(|&other| other != job);
        }
    }

    /// The best that simulated annealing finds, in some restarts of so many moves.
    pub fn annealed(&self, restarts: u64, moves: u32) -> i64 {
        let gains = (0..restarts).map(|seed| self.anneal(fastrand::Rng::with_seed(seed), moves));
        gains.max().unwrap_or(0)
    }

    fn anneal(&self, mut rng: fastrand::Rng, moves: u32) -> i64 {
        let measure = |tour: &[usize]| {
            let legs = tour.windows(2).map(|leg| self.distances[leg[0]][leg[1]]);
            let gain: i64 = tour.iter().map(|&job| self.worths[job]).sum();
            (gain, legs.sum::<i64>())
        };
        let (mut tour, mut next, mut energy, mut best) = (vec![0], Vec::new(), 0.0, 0);
        for turn in 0..moves {
            next.clone_from(&tour);
            let (job, at) = (rng.usize(1..self.worths.len()), rng.usize(1..=tour.len()));
            match (tour.iter().position(|&other| other == job), rng.u8(..3)) {
                (None, 0) if at < tour.len() => next[at] = job,
                (None, _) => next.insert(at, job),
                (Some(old), 0) => _ = next.remove(old),
                (Some(old), 1) => next[old.min(at)..old.max(at)].reverse(),
                (Some(old), _) => {
                    next.remove(old);
                    next.insert(at.min(next.len()), job);
                }
            }
            let (gain, length) = measure(&next);
            if length <= self.daylight {
                best = best.max(gain);
            }
            let excess = (length - self.daylight).max(0);
            let new = 0.5 * length as f64 + 2.0 * excess as f64 - gain as f64;
            let heat = 20.0 * (1.0 - f64::from(turn) / f64::from(moves));
            if new <= energy - heat * rng.f64().ln() {
                std::mem::swap(&mut tour, &mut next);
                energy = new;
            }
        }
        best
    }
}
