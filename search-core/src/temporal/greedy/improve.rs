//! Simulated annealing over sequences of steps. Most moves ruin a part of the schedule and recreate
//! it (Schrimpf and others, 2000), and each gets work in proportion to its success.

use super::Greedy;
use super::seek::{Sought, Target};
use crate::analysis::relaxation::{NONE, Prop};
use crate::engines::shorten::Course;
use crate::job::Job;
use crate::job::log::decided;
use crate::search::NoPlan;
use crate::task::{FactId, Guard, OpId};
use crate::temporal::compile::Role;
use crate::temporal::timeline::{Clock, Time};

/// Among schedules of one cost, those with less work and with earlier goals are nearer to a better
/// one. These are the weights of the two, as shares of the makespan.
const TIE_WEIGHTS: (f64, f64) = (0.15, 0.1);
/// A schedule that is worse by this share is accepted about one time in three, at the hottest.
const TEMPERATURE: f64 = 0.015;
/// The temperature falls to nothing over so many moves for each step, and then begins again.
const MOVES_PER_STEP: u64 = 24;
/// A search within a move looks at nothing that is this much dearer than the schedule in hand.
const CEILING: f64 = 1.25;

#[derive(Clone, Copy, Debug)]
enum Move {
    /// Builds a new schedule.
    Restart,
    /// Puts a critical step before the one that it waits for.
    Swap,
    /// Moves a step to another place in the sequence.
    Shift,
    /// Keeps what starts before some time.
    Cut,
    /// Leaves out some goals, and achieves them at another place.
    Reinsert,
    /// Leaves out a critical step and all that depends on it.
    Remove,
    /// Works a wish that is missed in at some place. It comes last, since it needs wishes.
    Grant,
}

const MOVES: [Move; 7] = [
    Move::Restart,
    Move::Swap,
    Move::Shift,
    Move::Reinsert,
    Move::Cut,
    Move::Remove,
    Move::Grant,
];

#[derive(Clone)]
struct Solution {
    ops: Vec<OpId>,
    cost: f64,
    score: f64,
}

pub(crate) struct Improver<'g, 'a> {
    greedy: &'g mut Greedy<'a>,
    current: Solution,
    best: Solution,
    /// How many steps ran at once in the first schedule, on average.
    breadth: f64,
    /// The work and the successes of each move.
    accounts: [(f64, f64); MOVES.len()],
    moves: u64,
}

impl<'g, 'a> Improver<'g, 'a> {
    /// Begins with the schedule on the timeline.
    pub fn new(greedy: &'g mut Greedy<'a>) -> Self {
        let first = Solution {
            ops: greedy.route(),
            cost: greedy.cost(),
            score: f64::INFINITY,
        };
        let breadth = busy_time(greedy) / greedy.timeline.makespan().max(1) as f64;
        Self {
            greedy,
            current: first.clone(),
            best: first,
            breadth: breadth.max(1.0),
            accounts: Default::default(),
            moves: 0,
        }
    }

    /// Works until the pace is past `until`, or for so many moves.
    pub async fn run(&mut self, until: u64, most_moves: u64) -> Result<(), NoPlan> {
        let pace = self.greedy.pace;
        self.greedy.until = until;
        self.consider(true).await;
        while pace.spent() < until && self.moves < most_moves {
            let due = |&at: &usize| self.accounts[at].0 / (1.0 + self.accounts[at].1);
            let chosen = (0..MOVES.len() - usize::from(self.greedy.wishes.is_empty()))
                .min_by(|a, b| due(a).total_cmp(&due(b)))
                .unwrap_or(0);
            let (began, before) = (pace.spent(), self.current.score);
            self.moves += 1;
            if self.moves.is_multiple_of(self.period()) {
                self.current = self.best.clone();
                self.accounts
                    .iter_mut()
                    .for_each(|account| *account = (account.0 / 4.0, account.1 / 4.0));
            }
            self.greedy.ceiling = CEILING * self.current.cost + 1e-9;
            if self.make(MOVES[chosen]).await? {
                self.consider(!matches!(MOVES[chosen], Move::Swap | Move::Shift))
                    .await;
            }
            pace.work(256).await;
            let account = &mut self.accounts[chosen];
            account.0 += (pace.spent() - began) as f64;
            account.1 += ((before - self.current.score) / before * 100.0)
                .clamp(0.0, 4.0)
                .max(0.0);
        }
        Ok(())
    }

    fn period(&self) -> u64 {
        MOVES_PER_STEP * (8 + self.best.ops.len() as u64)
    }

    fn score(&self) -> f64 {
        let (greedy, domain) = (&*self.greedy, &self.greedy.timed.problem.domain);
        let goals = &greedy.timed.goal.facts;
        let times = goals
            .iter()
            .map(|&fact| Clock::ticks(greedy.timeline.since(fact)) as f64);
        let lateness =
            (times.map(|time| time * time).sum::<f64>() / goals.len().max(1) as f64).sqrt();
        let ticks = TIE_WEIGHTS.0 * busy_time(greedy) / self.breadth + TIE_WEIGHTS.1 * lateness;
        greedy
            .pace
            .charge(4 * (goals.len() + greedy.timeline.len()));
        greedy.cost() + domain.price_of_time() * ticks / domain.ticks_per_unit() as f64
    }

    /// Makes the schedule on the timeline the current one, if it is good enough.
    async fn consider(&mut self, may_have_waste: bool) {
        let (mut ops, mut score) = (self.greedy.route(), self.score());
        if may_have_waste && score < CEILING * self.current.score {
            let shorter = self
                .greedy
                .shortened(&ops, &[])
                .await
                .filter(|it| *it != ops);
            if let Some(shorter) = shorter
                && self.greedy.timeline.replace(&shorter).await
                && self.score() <= score
            {
                (ops, score) = (shorter, self.score());
            }
        }
        let heat = TEMPERATURE * (1.0 - (self.moves % self.period()) as f64 / self.period() as f64);
        let luck = -((1 + self.greedy.dice.below(1 << 20)) as f64 / f64::from(1 << 20)).ln();
        if score > self.current.score * (1.0 + heat * luck)
            || !self.greedy.timeline.replace(&ops).await
        {
            return;
        }
        // In the order of time, a place in the sequence is a time, and no step waits for a later one.
        let mut order: Vec<_> = (0..ops.len()).collect();
        order.sort_by_key(|&at| self.greedy.timeline.interval(at).0);
        let sorted: Vec<_> = order.into_iter().map(|at| ops[at]).collect();
        let (timed, timeline) = (self.greedy.timed, &mut self.greedy.timeline);
        if timeline.replace(&sorted).await
            && timed.task().satisfies(timeline.state(), &timed.goal) == Ok(true)
            && self.score() <= score
        {
            (ops, score) = (sorted, self.score());
        }
        if self.greedy.timeline.replace(&ops).await && self.greedy.is_complete().await {
            self.current = Solution {
                ops,
                cost: self.greedy.cost(),
                score,
            };
            if (self.current.cost, score) < (self.best.cost, self.best.score) {
                self.best = self.current.clone();
                decided!(
                    self.greedy.job,
                    "move {} gives a cost of {}",
                    self.moves,
                    self.best.cost
                );
            }
        }
    }

    /// Says whether the move has left a whole schedule on the timeline.
    async fn make(&mut self, chosen: Move) -> Result<bool, NoPlan> {
        let (greedy, ops) = (&mut *self.greedy, &self.current.ops);
        if matches!(chosen, Move::Restart) || ops.is_empty() || !greedy.timeline.replace(ops).await
        {
            greedy.ceiling *= CEILING;
            return greedy.attempt().await;
        }
        greedy.choose_style();
        let chain = greedy
            .timeline
            .critical_chain(|count| greedy.dice.below(count as u64) as usize);
        let (link, anywhere) = (greedy.pick(chain.len()), greedy.pick(ops.len()));
        let victim = chain.get(link).copied().unwrap_or(anywhere);
        let is_mended = match chosen {
            Move::Swap => return Ok(greedy.swap(ops, &chain).await),
            Move::Shift => {
                let step = if greedy.pick(2) == 0 {
                    victim
                } else {
                    anywhere
                };
                return Ok(greedy.shift(ops, step).await);
            }
            Move::Reinsert => greedy.reinsert(ops, &chain).await?,
            Move::Grant => {
                let missed = greedy.granted_and_missed().1;
                greedy.timeline.truncate(anywhere);
                let is_granted = greedy.grant_one(missed).await?;
                if is_granted {
                    greedy.resume(&ops[anywhere..]).await?;
                }
                is_granted
            }
            Move::Remove => {
                greedy.timeline.truncate(victim);
                for &op in &ops[victim + 1..] {
                    greedy.timeline.push(op);
                    greedy.pace.work(0).await;
                }
                greedy.drop_waste().await
            }
            Move::Cut | Move::Restart => {
                greedy.timeline.truncate(anywhere);
                true
            }
        };
        Ok(is_mended && greedy.finish(greedy.patience() / 4).await? == Sought::Found)
    }
}

fn busy_time(greedy: &Greedy<'_>) -> f64 {
    let steps = greedy
        .timeline
        .ops()
        .filter(|&op| !matches!(greedy.timed.role(op), Role::End(_)));
    steps
        .map(|op| greedy.timed.durations[op as usize] as f64)
        .sum()
}

impl Greedy<'_> {
    /// The operators without those that serve nothing but the `dropped` facts. They must be on the timeline.
    async fn shortened(&self, ops: &[OpId], dropped: &[FactId]) -> Option<Vec<OpId>> {
        let (timed, state) = (self.timed, self.timeline.state());
        let mut goal = Guard::TRUE;
        for guard in std::iter::once(&timed.goal).chain(&timed.wishes.guards) {
            let is_goal = std::ptr::eq(guard, &timed.goal);
            if is_goal
                || guard.holds(timed.vars(), state) == Ok(true)
                    && !guard.facts.iter().any(|it| dropped.contains(it))
            {
                let facts = guard
                    .facts
                    .iter()
                    .filter(|&&it| timed.vars().holds(it, state) && !dropped.contains(&it));
                let rest = guard
                    .rest
                    .conjuncts()
                    .iter()
                    .filter(|it| it.holds(timed.vars(), state) == Ok(true));
                goal.extend(
                    facts
                        .copied()
                        .map(crate::task::Test::Fact)
                        .chain(rest.cloned()),
                    timed.vars(),
                );
            }
        }
        let (job, work) = (
            Job {
                goal: &goal,
                ..self.job
            },
            (self.patience() / 2).min(self.until.saturating_sub(self.pace.spent())),
        );
        Some(
            Course::shortened(job, Some(self.graph), ops, work)
                .await
                .ok()?
                .ops,
        )
    }

    async fn drop_waste(&mut self) -> bool {
        match self.shortened(&self.route(), &[]).await {
            Some(ops) => self.timeline.replace(&ops).await,
            None => false,
        }
    }

    async fn swap(&mut self, ops: &[OpId], chain: &[usize]) -> bool {
        /// Many waits are for a cause, and cannot be turned round. So several are tried.
        const TRIES: usize = 6;
        for _ in 0..TRIES.min(chain.len().saturating_sub(1)) {
            let link = self.pick(chain.len() - 1);
            let reach = (link + 1 + self.pick(4) / 3).min(chain.len() - 1);
            let (first, last) = (chain[reach], chain[link]);
            if first >= last || !self.timeline.replace(ops).await {
                continue;
            }
            let moves_up = self
                .timeline
                .ancestors_between(first, last, chain[link + 1]);
            let (early, late): (Vec<_>, Vec<_>) = (first..=last).partition(|&at| moves_up[at]);
            let order = (0..first)
                .chain(early)
                .chain(late)
                .chain(last + 1..ops.len());
            let swapped: Vec<_> = order.map(|at| ops[at]).collect();
            if self.timeline.replace(&swapped).await
                && self
                    .timed
                    .task()
                    .satisfies(self.timeline.state(), &self.timed.goal)
                    == Ok(true)
            {
                return true;
            }
        }
        false
    }

    async fn shift(&mut self, ops: &[OpId], from: usize) -> bool {
        /// It goes at most this many places, since further ones seldom work.
        const REACH: usize = 12;
        let (mut distance, is_forward) = (1 + self.pick(REACH), self.pick(2) == 0);
        while distance > 0 {
            let mut shifted = ops.to_vec();
            match is_forward {
                true => shifted[from..=(from + distance).min(ops.len() - 1)].rotate_left(1),
                false => shifted[from.saturating_sub(distance)..=from].rotate_right(1),
            }
            if self.timeline.replace(&shifted).await {
                return self
                    .timed
                    .task()
                    .satisfies(self.timeline.state(), &self.timed.goal)
                    == Ok(true);
            }
            distance /= 2;
        }
        false
    }

    async fn reinsert(&mut self, ops: &[OpId], chain: &[usize]) -> Result<bool, NoPlan> {
        let (task, prop_of) = (self.timed.task(), &self.graph.relaxed.prop_of);
        let own_symbols = self.timed.problem.domain.symbols.len() as u32;
        let wanted = self
            .timed
            .wish_targets
            .iter()
            .chain([&self.timed.goal])
            .flat_map(|it| &it.facts)
            .copied();
        let mut wanted: Vec<_> = wanted
            .filter(|&fact| self.timed.grounding.atom(fact)[0] < own_symbols)
            .collect();
        if wanted.is_empty() {
            return Ok(false);
        }
        wanted.sort_unstable();
        let made = chain.iter().flat_map(|&at| &task.ops.effects[ops[at]]);
        let critical: Vec<_> = made
            .copied()
            .filter(|fact| wanted.binary_search(fact).is_ok())
            .collect();
        let mut dropped = Vec::new();
        for _ in 0..[1, 1, 1, 2, 2, 3, 5][self.pick(7)] {
            let from = if critical.is_empty() || self.pick(3) == 0 {
                &wanted
            } else {
                &critical
            };
            dropped.push(from[self.pick(from.len())]);
        }
        let Some(rest) = self.shortened(ops, &dropped).await else {
            return Ok(false);
        };
        let place = self.pick(rest.len() + rest.len() / 4 + 1).min(rest.len());
        dropped.retain(|fact| self.timed.goal.facts.contains(fact));
        let props: Vec<_> = dropped.iter().map(|&fact| prop_of[fact as usize]).collect();
        if !(self.timeline.replace(&rest[..place]).await && self.reach(&props).await?) {
            return Ok(false);
        }
        self.resume(&rest[place..]).await?;
        Ok(true)
    }

    /// Appends the steps that still work or can be mended.
    async fn resume(&mut self, ops: &[OpId]) -> Result<(), NoPlan> {
        /// After this many searches for a precondition, the rest is left to one search for the goal.
        const MOST_REPAIRS: u32 = 6;
        let mut repairs = 0;
        for &op in ops {
            self.pace.work(0).await;
            let action = self.guide.actions[op as usize];
            if self.timeline.push(op)
                || action == NONE
                || self.substitute(op)
                || repairs == MOST_REPAIRS
            {
                continue;
            }
            repairs += 1;
            if self.reach(&self.graph.relaxed.pre[action]).await? {
                self.timeline.push(op);
            }
        }
        Ok(())
    }

    pub(super) async fn reach(&mut self, props: &[Prop]) -> Result<bool, NoPlan> {
        let target = Target {
            props,
            is_final: false,
            patience: self.patience() / 16,
        };
        Ok(self.seek(target).await? == Sought::Found)
    }

    /// Gives what an operator would have made true by one other step, and says whether it holds then.
    fn substitute(&mut self, op: OpId) -> bool {
        let (task, prop_of) = (self.timed.task(), &self.graph.relaxed.prop_of);
        let made = task.ops.effects[op]
            .iter()
            .filter(|&&fact| task.vars.value_of(fact) > 0 || task.vars.var_of(fact).size > 2);
        let made: Vec<_> = made
            .map(|&fact| prop_of[fact as usize])
            .filter(|&prop| prop != NONE)
            .collect();
        match made.iter().find(|&&prop| !self.holds(prop)) {
            None => !made.is_empty(),
            Some(&prop) => (self.dispatch.soonest(prop, Time::MIN, &mut self.timeline))
                .is_some_and(|(_, other)| self.timeline.push(other)),
        }
    }
}
