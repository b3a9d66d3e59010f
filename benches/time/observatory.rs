//! Telescopes that observe what they can of some stars, each between its rising and its setting.

use std::sync::Arc;

use search_core::prelude::*;

struct Star {
    bearing: f64,
    rises: f64,
    sets: f64,
    exposure: f64,
    merit: f64,
}

pub struct Sky {
    stars: Vec<Star>,
    scopes: usize,
}

ops! {
    pub mod dome {
        costs: f64;
        type Target = usize;
        type Scope = usize;
        given sky: Sky;
        state { aimed(Scope): Target; idle(Scope); up(Target); seen(Target); }

        op slew(s: Scope, from: Target, to: Target) {
            pre: aimed(s) == from, from != to;
            uses: idle(s);
            set: aimed(s) = to;
            duration: { sky.slew(*from, *to) };
        }
        op expose(s: Scope, t: Target) {
            pre: aimed(s) == t, !seen(t);
            uses: idle(s);
            during: up(t);
            add: seen(t);
            duration: { sky.stars[*t].exposure };
        }
    }
}

problem! {
    pub struct Night(sky: &Arc<Sky>) for dome {
        given { sky; }
        objects { Target: 0..sky.stars.len(); Scope: 0..sky.scopes; }
        init: for s in 0..sky.scopes { idle(s), aimed(s) = 0 };
        events: for (t, star) in sky.stars.iter().enumerate() {
            at star.rises { up(t) }, at star.sets { !up(t) }
        };
        prefer: for (t, star) in sky.stars.iter().enumerate() { seen(t) worth star.merit };
    }
}

impl Sky {
    pub fn new(stars: usize, scopes: usize, mut below: impl FnMut(usize) -> usize) -> Arc<Self> {
        let mut tenths = |least: f64, spread: usize| least + below(10 * spread) as f64 / 10.0;
        let stars = (0..stars).map(|_| {
            let rises = tenths(0.0, 400);
            Star {
                bearing: tenths(0.0, 360),
                rises,
                sets: tenths(rises + 60.0, 140),
                exposure: tenths(5.0, 30),
                merit: tenths(100.0, 200),
            }
        });
        let stars = stars.collect();
        Arc::new(Self { stars, scopes })
    }

    fn slew(&self, from: usize, to: usize) -> f64 {
        0.5 + (self.stars[from].bearing - self.stars[to].bearing).abs() / 30.0
    }

    /// The cost of always taking the observation that can end soonest.
    pub fn greedy(&self) -> f64 {
        let mut scopes = vec![(0, 0.0); self.scopes];
        let mut left: Vec<_> = (0..self.stars.len()).collect();
        loop {
            let pairs = (0..scopes.len()).flat_map(|s| left.iter().map(move |&t| (s, t)));
            let ends = pairs.filter_map(|(s, t)| {
                let ((from, now), star): ((usize, f64), _) = (scopes[s], &self.stars[t]);
                let aimed = now + if from == t { 0.0 } else { self.slew(from, t) };
                let end = aimed.max(star.rises) + star.exposure;
                (end <= star.sets).then_some((end, s, t))
            });
            let Some((end, s, t)) = ends.min_by(|a, b| a.0.total_cmp(&b.0)) else {
                let makespan = scopes.iter().map(|scope| scope.1).fold(0.0, f64::max);
                return makespan + left.iter().map(|&t| self.stars[t].merit).sum::<f64>();
            };
            scopes[s] = (t, end);
            left.retain(|&other| other != t);
        }
    }
}
