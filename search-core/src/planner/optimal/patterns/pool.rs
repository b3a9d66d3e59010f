//! The projections in use, and the making of a partition that suits one state.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::super::Dice;
use super::flaws::{Prices, Prober};
use super::partition::Partition;
use super::projection::{DEAD, Projection, Workspace};
use super::views::{OpSet, Views, insert};
use super::walker::{Pattern, size_of_pattern};
use crate::pace::{Held, Pace};
use crate::task::VarId;

/// No pattern has more ranks, and no projection more steps.
const MOST_RANKS: u64 = 1 << 21;
const MOST_STEPS: u64 = 1 << 21;
/// No projection is added to a pool of this size.
const MOST_BYTES: usize = 256 << 20;

/// How new patterns are looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Method {
    /// After the known ones have been served: the smallest that can use what is left.
    Extend,
    /// Not at all.
    Reorder,
    /// Before them: each grown from a goal until it is too large.
    Deepen,
}

impl Method {
    pub const ALL: [Self; 3] = [Self::Extend, Self::Reorder, Self::Deepen];

    /// Its share of the work.
    pub fn weight(self) -> u64 {
        if self == Self::Deepen { 1 } else { 3 }
    }
}

struct Member {
    projection: Arc<Projection>,
    /// How much of what it needs the others need too.
    contested: u64,
    /// It has shown a state that the search met to be a dead end.
    deadly: bool,
}

pub(super) struct Pool<'a> {
    views: Views<'a>,
    pace: &'a Pace,
    held: Held<'a>,
    costs: Vec<u32>,
    members: Vec<Member>,
    member_bytes: usize,
    /// The sum of the members' needs, by operator, as of the first `weighed` of them.
    demand: Vec<u64>,
    weighed: usize,
    /// Each pattern that was ever wanted, and the limit on steps that it exceeded, if it did.
    tried: FxHashMap<Pattern, u64>,
    prober: Prober,
    space: Workspace,
    dice: Dice,
}

/// A partition in the making.
struct Attempt<'s> {
    state: &'s [u64],
    partition: Partition,
    left: Vec<u32>,
    /// The search for patterns ends at this reading of the pace.
    until: u64,
    most_steps: u64,
}

impl<'a> Pool<'a> {
    pub fn new(views: Views<'a>, costs: Vec<u32>, pace: &'a Pace) -> Self {
        Self {
            views,
            pace,
            held: pace.hold(0),
            demand: vec![0; costs.len()],
            costs,
            members: Vec::new(),
            member_bytes: 0,
            weighed: 0,
            tried: FxHashMap::default(),
            prober: Prober::default(),
            space: Workspace::default(),
            dice: Dice::default(),
        }
    }

    /// One attempt in a round of `round` units of work, which sets how far it looks.
    pub async fn partition_for(&mut self, state: &[u64], method: Method, round: u64) -> Partition {
        let look = round / 8;
        let mut attempt = Attempt {
            state,
            partition: Partition::default(),
            left: self.costs.clone(),
            until: self.pace.spent() + look,
            most_steps: (round / 64).clamp(1 << 10, MOST_STEPS),
        };
        if method == Method::Deepen {
            self.add_deepest(&mut attempt).await;
        }
        let order = self.order_for(state).await;
        for projection in &order {
            self.serve(&mut attempt, projection).await;
        }
        if method == Method::Extend {
            attempt.until = self.pace.spent() + look;
            self.add_smallest(&mut attempt).await;
        }
        // What the state has no use for goes to the others.
        let Attempt {
            mut partition,
            mut left,
            ..
        } = attempt;
        let served: Vec<_> = partition.projections().cloned().collect();
        let unserved: Vec<_> = order
            .into_iter()
            .filter(|projection| partition.share_of(projection).is_none())
            .collect();
        for projection in served.iter().chain(&unserved) {
            partition
                .serve(projection, None, &mut left, &mut self.space, self.pace)
                .await;
        }
        partition
    }

    /// Gives a projection what it can use for the attempt's state.
    async fn serve(&mut self, attempt: &mut Attempt<'_>, projection: &Arc<Projection>) -> bool {
        let node = projection.node_of(&self.views.task.vars, attempt.state);
        let Attempt {
            partition, left, ..
        } = attempt;
        !matches!(projection.distances[node], 0 | DEAD)
            && partition
                .serve(projection, Some(node), left, &mut self.space, self.pace)
                .await
    }

    /// The members, by what they know of a state for what they take from the others.
    async fn order_for(&mut self, state: &[u64]) -> Vec<Arc<Projection>> {
        if self.weighed < self.members.len() {
            self.weigh().await;
        }
        let mut merits = Vec::new();
        for Member {
            projection,
            contested,
            ..
        } in &self.members
        {
            let distance = projection.distances[projection.node_of(&self.views.task.vars, state)];
            // The noise lets attempts on similar states differ.
            let merit = u128::from(distance) * u128::from(100 + self.dice.below(25));
            merits.push((
                (merit << 32) / u128::from(*contested).max(1),
                Arc::clone(projection),
            ));
        }
        merits.sort_by_key(|merit| Reverse(merit.0));
        self.pace.work(32 * merits.len()).await;
        merits.into_iter().map(|merit| merit.1).collect()
    }

    async fn weigh(&mut self) {
        for member in &self.members[self.weighed..] {
            let needs = member.projection.needs();
            self.pace
                .work(
                    needs
                        .map(|(op, need)| self.demand[op as usize] += u64::from(need))
                        .count(),
                )
                .await;
        }
        self.weighed = self.members.len();
        for member in &mut self.members {
            let mut work = 8;
            let contested = member.projection.needs().map(|(op, need)| {
                work += 1;
                let excess =
                    self.demand[op as usize].saturating_sub(self.costs[op as usize].into());
                excess.min(need.into())
            });
            member.contested = contested.sum();
            self.pace.work(work).await;
        }
    }

    /// Serves each pattern that can use what is left, smallest first. Any such pattern grows from a
    /// goal by variables that spoil a free abstract plan.
    async fn add_smallest(&mut self, attempt: &mut Attempt<'_>) {
        let vars = &self.views.task.vars;
        let (mut queue, mut seen) = (BinaryHeap::new(), FxHashSet::default());
        let mut parent = Pattern::new();
        self.prober.flaws.clone_from(&self.views.goal_vars);
        let mut free = self.free_ops(&attempt.left);
        loop {
            for &var in &self.prober.flaws {
                let pattern = grown(&parent, var);
                let size = size_of_pattern(vars, &pattern);
                if size <= ranks_for(attempt.most_steps) && seen.insert(pattern.clone()) {
                    queue.push(Reverse((size, self.dice.below(1 << 16), pattern)));
                }
            }
            self.pace.work(32 * self.prober.flaws.len()).await;
            let _held = self.pace.hold(2 * seen.len() * size_of::<Pattern>());
            // Single variables are always tried, so that no goal is left out.
            let late = self.pace.spent() >= attempt.until;
            let Some(Reverse((.., pattern))) =
                std::iter::from_fn(|| queue.pop()).find(|entry| !late || entry.0.2.len() == 1)
            else {
                return;
            };
            parent = pattern;
            if self.probe(&parent, attempt, Some(&free)).await.is_some() {
                continue;
            }
            if let Some(projection) = self.member(&parent, attempt.most_steps).await
                && self.serve(attempt, &projection).await
            {
                free = self.free_ops(&attempt.left);
                self.probe(&parent, attempt, Some(&free)).await;
            }
        }
    }

    /// Grows patterns from goals in a random order, each by a random flaw at a time, and serves the
    /// least of each line that has its greatest distance.
    async fn add_deepest(&mut self, attempt: &mut Attempt<'_>) {
        let mut goals = self.views.goal_vars.clone();
        while !goals.is_empty() && self.pace.spent() < attempt.until {
            let goal = goals.swap_remove(self.dice.below(goals.len() as u64) as usize);
            let (mut pattern, mut best) = (grown(&[], goal), (0, None));
            let most_work = attempt.most_steps * 2;
            loop {
                let began = self.pace.spent();
                let distance = self.probe(&pattern, attempt, None).await.unwrap_or(DEAD);
                if distance > best.0 {
                    best = (distance, Some(pattern.clone()));
                }
                let vars = &self.views.task.vars;
                let room = ranks_for(attempt.most_steps) / size_of_pattern(vars, &pattern);
                let flaws = &mut self.prober.flaws;
                flaws.retain(|&var| u64::from(vars.vars[var as usize].size) <= room);
                if flaws.is_empty() || self.pace.spent() - began > most_work {
                    break;
                }
                // Earlier flaws are likelier, since they are what goes wrong first.
                let count = self.dice.below(flaws.len() as u64) + 1;
                pattern = grown(&pattern, flaws[self.dice.below(count) as usize]);
            }
            if let (_, Some(pattern)) = best
                && let Some(projection) = self.member(&pattern, attempt.most_steps * 2).await
            {
                self.serve(attempt, &projection).await;
            }
        }
    }

    async fn probe(
        &mut self,
        pattern: &Pattern,
        attempt: &Attempt<'_>,
        only: Option<&OpSet>,
    ) -> Option<u32> {
        self.views.prepare(pattern, self.pace).await;
        self.held.set(self.bytes());
        let prices = Prices {
            costs: &attempt.left,
            only,
        };
        self.prober
            .probe(&self.views, pattern, attempt.state, prices, self.pace)
            .await
    }

    fn free_ops(&self, left: &[u32]) -> OpSet {
        let mut free = vec![0; self.views.words];
        left.iter()
            .zip(0..)
            .filter(|pair| *pair.0 == 0)
            .for_each(|(_, op)| insert(&mut free, op));
        self.pace.charge(left.len() / 2);
        free
    }

    /// The projection of a pattern, which joins the pool if it is new and not too large.
    async fn member(&mut self, pattern: &Pattern, most_steps: u64) -> Option<Arc<Projection>> {
        self.pace.charge(self.members.len());
        if let Some(member) = self
            .members
            .iter()
            .find(|member| member.projection.pattern == *pattern)
        {
            return Some(Arc::clone(&member.projection));
        }
        let most_steps = if pattern.len() == 1 {
            MOST_STEPS
        } else {
            most_steps
        };
        let exceeded = self.tried.entry(pattern.clone()).or_default();
        if *exceeded >= most_steps || self.member_bytes > MOST_BYTES {
            return None;
        }
        let built = Projection::new(
            &self.views,
            pattern,
            &self.costs,
            most_steps as usize,
            &mut self.space,
            self.pace,
        );
        let Some(projection) = built.await.map(Arc::new) else {
            *exceeded = most_steps;
            return None;
        };
        self.member_bytes += projection.bytes();
        self.members.push(Member {
            projection: Arc::clone(&projection),
            contested: 0,
            deadly: false,
        });
        self.held.set(self.bytes());
        Some(projection)
    }

    /// Marks members that show these states to be dead ends, and counts the states that are new to
    /// those marked before.
    pub async fn note_dead_ends(&mut self, samples: &[&[u64]]) -> usize {
        let (vars, mut count) = (&self.views.task.vars, 0);
        let known: Vec<_> = self.members.iter().map(|member| member.deadly).collect();
        for state in samples {
            let shows = |&at: &usize| {
                let projection = &self.members[at].projection;
                projection.distances[projection.node_of(vars, state)] == DEAD
            };
            let witnesses = (0..self.members.len()).filter(shows);
            if let Some(at) = witnesses.max_by_key(|&at| (known[at], self.members[at].deadly)) {
                count += usize::from(!known[at]);
                self.members[at].deadly = true;
            }
            self.pace.work(4 * self.members.len()).await;
        }
        count
    }

    /// Drops the members that these partitions do not use and that tell no dead ends. Gives the rest.
    pub async fn keep_for(&mut self, partitions: &[Partition]) -> Vec<Arc<Projection>> {
        let mut used = FxHashSet::default();
        for partition in partitions {
            used.extend(
                partition
                    .projections()
                    .map(|projection| &projection.pattern),
            );
            self.pace.work(8 * partition.projections().len()).await;
        }
        for member in std::mem::take(&mut self.members) {
            if member.deadly || used.contains(&member.projection.pattern) {
                self.members.push(member);
            } else {
                self.member_bytes -= member.projection.bytes();
                self.pace.work(64 + member.projection.bytes() / 64).await;
            }
        }
        self.demand.fill(0);
        self.weighed = 0;
        self.held.set(self.bytes());
        self.members
            .iter()
            .map(|member| Arc::clone(&member.projection))
            .collect()
    }

    fn bytes(&self) -> usize {
        let tried = self.tried.len() * size_of::<(Pattern, u64)>();
        self.member_bytes + self.views.bytes + self.prober.bytes() + tried
    }
}

/// Most ranks of a large pattern cannot be reached, so it may have more of them than steps.
fn ranks_for(most_steps: u64) -> u64 {
    (4 * most_steps).min(MOST_RANKS)
}

fn grown(pattern: &[VarId], var: VarId) -> Pattern {
    let mut pattern = Pattern::from_slice(pattern);
    pattern.insert(pattern.partition_point(|&other| other < var), var);
    pattern
}
