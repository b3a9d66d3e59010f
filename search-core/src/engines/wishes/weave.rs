//! Works the steps for one more wish into a plan, each where it is the least detour.
//!
//! A plan is kept as its steps without those along [`Roads`], which are filled in when it is
//! replayed. So wishes share their travel, as parcels share a van, which the legs of a tour cannot.
//! Wishes are put in and taken out under a falling threshold. It supports every feature, since a
//! plan counts only as its real steps have been taken.

use super::WishJob;
use super::annealing::{Annealing, Standing};
use super::recipes::Recipes;
use super::relaxed::Relaxed;
use super::roads::Roads;
use super::tariff::Tariff;
use super::valuation::WishId;
use super::walk::Walk;
use crate::job::Job;
use crate::task::{FactId, OpId, Packed, Scratch};

/// Learning recipes takes one part in this many of the work.
const LEARNING_SHARE: u64 = 6;
/// A gap's detour is changed by up to this fraction of the wish's worth.
const NOISE: f32 = 0.2;
/// Each step of others that lies between two of one wish counts as up to this fraction of its
/// worth, since what is carried meanwhile may be in their way.
const SPREAD: f32 = 0.04;

/// The first sweep accepts a wish as if at this heat, since later ones may share its steps.
const SWEEPING_HEAT: f32 = 1.0;
/// Unless it has no limit, the search ends after this many fruitless changes for each wish.
const PATIENCE: u64 = 64;

/// A step that is no passage, and the wish that it was put in for.
type Key = (OpId, Option<WishId>);

/// Some steps that have been replayed.
#[derive(Clone)]
struct Draft {
    keys: Vec<Key>,
    /// The state before each of them, and after the last.
    states: Vec<u64>,
    /// Up to the goal.
    walk: Walk,
    standing: Standing,
}

pub(super) struct Weaver<'a> {
    it: WishJob<'a>,
    tariff: &'a Tariff<'a>,
    roads: Roads<'a>,
    recipes: Recipes<'a>,
    annealing: Annealing,
    next: Packed,
    scratch: Scratch,
}

impl<'a> Weaver<'a> {
    pub async fn new(it: WishJob<'a>, tariff: &'a Tariff<'a>, relaxed: &'a Relaxed<'a>) -> Self {
        let (roads, mut recipes) = (
            Roads::new(it, tariff).await,
            Recipes::new(it, relaxed).await,
        );
        recipes.learn(it, &roads, it.job.start).await;
        Self {
            it,
            tariff,
            roads,
            recipes,
            annealing: Annealing::new(8 * it.wishes.len() as u64),
            next: it.job.start.into(),
            scratch: Scratch::default(),
        }
    }

    /// Tries each wish that the record misses once, the worthiest first, for up to `sweeping` units, and
    /// then changes the result for about `work`. It ends sooner if roads cannot replay the record, as where doors matter.
    pub async fn improve(&mut self, [sweeping, work]: [u64; 2]) {
        let WishJob {
            job,
            wishes,
            record,
        } = self.it;
        let Some(mut current) = self.record().await else {
            return;
        };
        let mut order: Vec<_> = wishes.ids().collect();
        order.sort_by_key(|&wish| std::cmp::Reverse(wishes.worth(wish)));
        let until = job.pace.spent().saturating_add(sweeping);
        for wish in order.into_iter().take_while(|_| job.pace.spent() < until) {
            if !wishes.holds(wish, &current.walk.state)
                && let Some(recipe) = self.recipes.of(wish).first().cloned()
            {
                let all: Vec<_> = (0..current.keys.len()).collect();
                let keys = self.woven(&current, &all, &recipe, Some(wish)).await;
                self.consider(&mut current, &keys, SWEEPING_HEAT).await;
            }
        }
        let (pace, began, mut best) = (job.pace, job.pace.spent(), current.clone());
        let (mut held, mut learning, mut fruitless) = (pace.hold(0), 0, 0);
        loop {
            for heat in self.annealing.cooling() {
                let spent = pace.spent() - began;
                if spent > work || work < u64::MAX && fruitless > PATIENCE * wishes.len() as u64 {
                    return;
                }
                if learning * LEARNING_SHARE < spent {
                    let at = self.annealing.below(current.keys.len() + 1);
                    (self
                        .recipes
                        .learn(self.it, &self.roads, self.state(&current, at)))
                    .await;
                    learning += pace.spent() - began - spent;
                }
                let keys = self.vary(&current).await;
                // The last cooling must end cold, however little work is left for it.
                let heat = heat.min(1.0 - spent as f32 / work as f32);
                self.consider(&mut current, &keys, heat).await;
                fruitless += 1;
                if current.standing.cost < best.standing.cost {
                    (best, fruitless) = (current.clone(), 0);
                }
                held.set(
                    self.roads.bytes() + self.recipes.bytes() + 3 * size_of_val(&*current.states),
                );
            }
            if record.cost() < Some(best.standing.cost)
                && let Some(draft) = self.record().await
                && draft.standing.cost < best.standing.cost
            {
                best = draft;
            }
            current = best.clone();
        }
    }

    async fn record(&mut self) -> Option<Draft> {
        let steps = self.it.record.route().into_iter();
        let keys = steps.filter(|&op| !self.roads.is_passage(op));
        self.replay(&keys.map(|op| (op, None)).collect::<Vec<_>>())
            .await
    }

    /// Replays some steps, and goes on from them if they are accepted.
    async fn consider(&mut self, current: &mut Draft, keys: &[Key], heat: f32) {
        let Some(draft) = self.replay(keys).await else {
            return;
        };
        if self.it.record.is_beaten_by(draft.standing.cost) {
            self.it.submit(&draft.walk.route).await;
        }
        if self
            .annealing
            .accepts(self.tariff, [current.standing, draft.standing], heat)
        {
            *current = draft;
        }
    }

    fn state<'d>(&self, draft: &'d Draft, at: usize) -> &'d [u64] {
        let words = self.it.job.task.words;
        &draft.states[at * words..][..words]
    }

    /// Takes the steps that can be made to apply, and then the roads to the goal.
    async fn replay(&mut self, keys: &[Key]) -> Option<Draft> {
        let WishJob { job, wishes, .. } = self.it;
        let (mut walk, mut kept, mut states) = (Walk::new(job), Vec::new(), job.start.to_vec());
        for &(op, wish) in keys {
            let (steps, cost) = (walk.route.len(), walk.cost);
            if self.go_to(&job.task.ops.pre[op], &mut walk).await && self.take(op, &mut walk) {
                kept.push((op, wish));
                states.extend_from_slice(&walk.state);
            } else {
                walk.go_back(steps, cost, &states[states.len() - job.task.words..]);
            }
            job.pace.work(8 + job.task.words).await;
        }
        job.pace.work(64 + wishes.work).await;
        self.go_to(&job.goal.facts, &mut walk).await.then_some(())?;
        (job.task.satisfies(&walk.state, job.goal) == Ok(true)).then(|| Draft {
            standing: Standing::of(self.it, self.tariff, &walk),
            keys: kept,
            states,
            walk,
        })
    }

    /// Takes the roads to those of some facts that are places, and says whether they all hold then.
    async fn go_to(&mut self, facts: &[FactId], walk: &mut Walk) -> bool {
        let vars = &self.it.job.task.vars;
        let is_within_reach =
            |&fact: &FactId| self.roads.network(fact).is_some() || vars.holds(fact, &walk.state);
        if !facts.iter().all(is_within_reach) {
            return false;
        }
        for &fact in facts {
            if !vars.holds(fact, &walk.state) {
                self.roads.chart(fact).await;
                let way: Option<smallvec::SmallVec<[_; 16]>> =
                    self.roads.way(&walk.state, fact).map(|way| way.1.collect());
                if !way.is_some_and(|way| way.into_iter().all(|op| self.take(op, walk))) {
                    return false;
                }
            }
        }
        true
    }

    fn take(&mut self, op: OpId, walk: &mut Walk) -> bool {
        walk.take(self.it.job, op, (&mut self.next, &mut self.scratch))
    }

    /// The steps of a draft with a wish taken out, one put in, or both.
    async fn vary(&mut self, draft: &Draft) -> Vec<Key> {
        let (wishes, kind) = (self.it.wishes, self.annealing.below(8));
        let mut keys: Vec<_> = (0..draft.keys.len()).collect();
        let mut dropped = None;
        if kind < 5 && !keys.is_empty() {
            let at = self.annealing.below(keys.len());
            dropped = draft.keys[at].1;
            keys.retain(|&other| {
                other != at && (dropped.is_none() || draft.keys[other].1 != dropped)
            });
            // A step that no wish has claimed is moved by itself.
            if dropped.is_none() && kind < 2 {
                return self.woven(draft, &keys, &[draft.keys[at].0], None).await;
            }
        }
        let missed: Vec<_> = wishes
            .ids()
            .filter(|&wish| !wishes.holds(wish, &draft.walk.state))
            .collect();
        self.it.job.pace.work(wishes.work + keys.len()).await;
        let wish = match kind {
            0..3 if dropped.is_some() => dropped,
            3 => None,
            _ => missed.get(self.annealing.below(missed.len())).copied(),
        };
        let recipes = wish.map_or(&[][..], |wish| self.recipes.of(wish));
        let recipe = recipes.get(self.annealing.below(recipes.len())).cloned();
        self.woven(draft, &keys, &recipe.unwrap_or_default(), wish)
            .await
    }

    /// The `kept` steps of a draft, with those of a recipe in their order at the gaps that seem best.
    async fn woven(
        &mut self,
        draft: &Draft,
        kept: &[usize],
        recipe: &[OpId],
        wish: Option<WishId>,
    ) -> Vec<Key> {
        let WishJob { job, wishes, .. } = self.it;
        let mut keys: Vec<_> = kept.iter().map(|&at| draft.keys[at]).collect();
        let usual = wishes.total / wishes.len() as u64;
        let worth = self
            .tariff
            .fraction(wish.map_or(usual, |wish| wishes.worth(wish)));
        let (noise, spread) = (
            NOISE * worth * self.annealing.fraction(),
            SPREAD * worth * self.annealing.fraction(),
        );
        // For each step and gap, the least effort up to it, and the gap of the step before.
        let mut table: Vec<Vec<(f32, usize)>> = Vec::with_capacity(recipe.len());
        for &op in recipe {
            let mut row = self.detours(&keys, op).await;
            let mut best = (f32::INFINITY, 0);
            for (gap, entry) in row.iter_mut().enumerate() {
                let earlier = match table.last() {
                    Some(earlier) => {
                        best.0 += spread;
                        best = if earlier[gap].0 <= best.0 {
                            (earlier[gap].0, gap)
                        } else {
                            best
                        };
                        best.0
                    }
                    None if self.may_begin(
                        op,
                        self.state(draft, kept.get(gap).copied().unwrap_or(draft.keys.len())),
                    ) =>
                    {
                        0.0
                    }
                    None => 4.0 * worth,
                };
                *entry = (
                    entry.0 + earlier + noise * self.annealing.fraction(),
                    best.1,
                );
            }
            job.pace.work(16 * row.len()).await;
            table.push(row);
        }
        let last = table.last().into_iter().flatten().enumerate();
        let mut gap = last
            .min_by(|a, b| a.1.0.total_cmp(&b.1.0))
            .map_or(0, |least| least.0);
        for (&op, row) in recipe.iter().zip(&table).rev() {
            keys.insert(gap, (op, wish));
            gap = row[gap].1;
        }
        keys
    }

    /// Whether a step lacks nothing but places.
    fn may_begin(&self, op: OpId, state: &[u64]) -> bool {
        let task = self.it.job.task;
        let is_met =
            |&fact: &FactId| task.vars.holds(fact, state) || self.roads.network(fact).is_some();
        task.ops.pre[op].iter().all(is_met)
            && (task.ops.extra(op))
                .is_none_or(|extra| extra.test.holds(&task.vars, state) == Ok(true))
    }

    /// For each gap, the effort that it adds to call at the places that a step needs.
    async fn detours(&mut self, keys: &[Key], op: OpId) -> Vec<(f32, usize)> {
        let Job {
            task,
            goal,
            start,
            pace,
            ..
        } = self.it.job;
        let mut row = vec![(0.0, 0); keys.len() + 1];
        for &place in &task.ops.pre[op] {
            let Some(network) = self.roads.network(place) else {
                continue;
            };
            self.roads.chart(place).await;
            let Some((mut from, _)) = self.roads.way(start, place) else {
                continue;
            };
            let needs = keys
                .iter()
                .map(|key| &task.ops.pre[key.0])
                .chain([&goal.facts[..]]);
            let mut first_gap = 0;
            for (at, facts) in needs.enumerate() {
                let to = facts
                    .iter()
                    .copied()
                    .find(|&fact| self.roads.network(fact) == Some(network));
                let mut detour = match to.is_some() || at == keys.len() {
                    true => self.roads.effort(from, place),
                    false => continue,
                };
                if let Some(to) = to {
                    self.roads.chart(to).await;
                    let direct = self.roads.effort(from, to);
                    detour += self.roads.effort(place, to)
                        - if direct.is_finite() { direct } else { 0.0 };
                    from = to;
                }
                row[first_gap..=at]
                    .iter_mut()
                    .for_each(|entry| entry.0 += detour);
                first_gap = at + 1;
            }
            pace.work(16 * row.len()).await;
        }
        row
    }
}
