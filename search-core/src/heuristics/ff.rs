//! The FF heuristic (Hoffmann and Nebel, 2001): the price of a relaxed plan, whose steps are the
//! best supporters under the additive heuristic (Keyder and Geffner, 2008).
//!
//! It is not admissible. It supports every feature, and calls a state a dead end only if the
//! relaxation proves it. A step counts as often as a comparison of numbers needs it.

use super::prices::Prices;
use super::{Estimate, Heuristic, Query};
use crate::analysis::relaxation::{Action, Graph, NONE, Prop};
use crate::job::Job;
use crate::pace::QUANTUM;
use crate::support::agenda::Agenda;
use crate::task::OpId;

const UNREACHED: u32 = u32::MAX;

/// One proposition of a relaxed plan, and how it is achieved.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Support {
    pub prop: Prop,
    pub op: OpId,
    pub repeats: u32,
    /// The additive cost of what the step needs. It is 0 if the step can be taken now.
    pub distance: u32,
}

pub(crate) struct Ff<'a> {
    graph: &'a Graph<'a>,
    goal: &'a [Prop],
    prices: Prices,
    /// For each action, its cost so far, above `count_bits` bits that count its unmet needs. So
    /// meeting a need is one addition, and starting again is one copy.
    counters: Vec<u32>,
    fresh_counters: Vec<u32>,
    count_bits: u32,
    /// Costs stop here, so that no counter overflows.
    ceiling: u32,
    costs: Vec<u32>,
    supporters: Vec<Action>,
    is_goal: Vec<bool>,
    unreached_goals: usize,
    agenda: Agenda<true>,
    /// The actions whose last need has just been met.
    ready: Vec<Action>,
    deficits: Vec<u64>,
    wanted: Vec<Prop>,
    /// How often the relaxed plan takes each operator. All zero between evaluations.
    uses: Vec<u32>,
    plan: Vec<Support>,
}

impl<'a> Ff<'a> {
    pub async fn new(job: Job<'a>, graph: &'a Graph<'a>, goal: &'a [Prop], prices: Prices) -> Self {
        let relaxed = &graph.relaxed;
        let most_needs = relaxed.pre.iter().map(<[_]>::len).max().unwrap_or(0) as u32;
        let count_bits = u32::BITS - most_needs.leading_zeros();
        let ceiling = (u32::MAX >> count_bits) / (most_needs + 2);
        let mut fresh_counters = Vec::with_capacity(relaxed.ops.len());
        for (needs, &op) in relaxed.pre.iter().zip(&relaxed.ops) {
            let price = if op == NONE {
                0
            } else {
                prices.of(job.task, op)
            };
            fresh_counters.push(price.min(ceiling) << count_bits | needs.len() as u32);
            job.pace.work(2).await;
        }
        let mut is_goal = vec![false; relaxed.props];
        for &goal in goal {
            is_goal[goal as usize] = true;
        }
        let most_ready = graph.consumers.iter().map(<[_]>::len).max().unwrap_or(0);
        Self {
            graph,
            goal,
            prices,
            counters: vec![0; fresh_counters.len()],
            fresh_counters,
            count_bits,
            ceiling,
            costs: vec![UNREACHED; relaxed.props],
            supporters: vec![NONE; relaxed.props],
            is_goal,
            unreached_goals: 0,
            agenda: Agenda::new(64 + 4 * relaxed.props),
            ready: vec![0; most_ready],
            deficits: Vec::new(),
            wanted: Vec::new(),
            uses: vec![0; job.task.ops.len()],
            plan: Vec::new(),
        }
    }

    /// Passes on the final cost of a proposition, and gives the work in half units.
    #[inline]
    fn settle(&mut self, prop: Prop, cost: u32) -> usize {
        let consumers = &self.graph.consumers[prop];
        let change = (cost << self.count_bits).wrapping_sub(1);
        let unmet = (1 << self.count_bits) - 1;
        let (counters, ready) = (&mut self.counters[..], &mut self.ready[..]);
        let mut count = 0;
        for &action in consumers {
            let counter = &mut counters[action as usize];
            *counter = counter.wrapping_add(change);
            // Whether this was the last need cannot be predicted, so there is no branch on it.
            ready[count] = action;
            count += usize::from(*counter & unmet == 0);
        }
        for at in 0..count {
            self.fire(self.ready[at]);
        }
        12 + consumers.len() + 4 * count
    }

    #[inline(always)]
    fn fire(&mut self, action: Action) {
        let relaxed = &self.graph.relaxed;
        let once = (self.counters[action as usize] >> self.count_bits).min(self.ceiling);
        for &prop in &relaxed.effects[action] {
            if once < self.costs[prop as usize] {
                let mut cost = once;
                if prop < relaxed.numeric_props() {
                    let more = u64::from(self.repeats(action, prop) - 1);
                    let total = u64::from(once) + more * u64::from(self.price(action));
                    cost = total.min(self.ceiling.into()) as u32;
                    if cost >= self.costs[prop as usize] {
                        continue;
                    }
                }
                self.costs[prop as usize] = cost;
                self.supporters[prop as usize] = action;
                self.agenda.push(cost, prop);
            }
        }
    }

    fn price(&self, action: Action) -> u32 {
        self.fresh_counters[action as usize] >> self.count_bits
    }

    fn repeats(&self, action: Action, prop: Prop) -> u32 {
        let repeats = self.graph.relaxed.repeats(action, prop, &self.deficits);
        repeats.try_into().unwrap_or(u32::MAX)
    }

    /// Collects the supporters of the goal, and gives their price.
    fn extract(&mut self, job: &Job<'_>) -> u64 {
        let relaxed = &self.graph.relaxed;
        self.plan.clear();
        self.wanted.extend(self.goal.iter().rev());
        let (mut total, mut work) = (0_u64, 0);
        while let Some(prop) = self.wanted.pop() {
            work += 2;
            let action = std::mem::replace(&mut self.supporters[prop as usize], NONE);
            if action == NONE {
                continue;
            }
            self.wanted.extend_from_slice(&relaxed.pre[action]);
            let op = relaxed.ops[action as usize];
            if op != NONE {
                let repeats = self.repeats(action, prop);
                let uses = &mut self.uses[op as usize];
                let more = repeats.saturating_sub(*uses);
                *uses += more;
                let price = u64::from(self.prices.of(job.task, op));
                total = total.saturating_add(u64::from(more) * price);
                let cost = self.counters[action as usize] >> self.count_bits;
                self.plan.push(Support {
                    prop,
                    op,
                    repeats,
                    distance: cost - self.price(action),
                });
            }
        }
        for support in &self.plan {
            self.uses[support.op as usize] = 0;
        }
        job.pace.charge(work + 6 * self.plan.len());
        total
    }

    /// Finds the additive cost of everything that can be reached from a state.
    pub async fn explore(&mut self, job: &Job<'_>, state: &[u64]) {
        self.begin(job, Query::new(0, state));
        self.unreached_goals = usize::MAX;
        while self.resume(job) == Estimate::Unfinished {
            job.pace.work(0).await;
        }
    }

    /// After that, the additive cost of what an action needs, if it can be reached.
    pub fn effort(&self, action: Action) -> Option<u32> {
        let counter = self.counters[action as usize];
        (counter.trailing_zeros() >= self.count_bits)
            .then(|| (counter >> self.count_bits) - self.price(action))
    }

    /// Likewise, the best action for a proposition that does not hold, and how often it is needed.
    pub fn supporter(&self, prop: Prop) -> Option<(Action, u32)> {
        let action = self.supporters[prop as usize];
        (self.distance(prop).is_some() && action != NONE)
            .then(|| (action, self.repeats(action, prop)))
    }

    /// The additive cost of a part of the goal, from the last state, if it can be reached.
    pub fn distance(&self, goal: Prop) -> Option<u32> {
        Some(self.costs[goal as usize]).filter(|&cost| cost != UNREACHED)
    }

    /// The relaxed plan of the last state that was not a dead end. An operator may recur in it.
    pub fn plan(&self) -> &[Support] {
        &self.plan
    }
}

impl Heuristic for Ff<'_> {
    fn begin(&mut self, job: &Job<'_>, Query { state, .. }: Query<'_>) -> Estimate {
        let (task, graph) = (job.task, self.graph);
        self.counters.copy_from_slice(&self.fresh_counters);
        self.costs.fill(UNREACHED);
        self.agenda.clear();
        self.unreached_goals = self.goal.len();
        graph.relaxed.seed(task, state, &mut self.deficits, |prop| {
            self.costs[prop as usize] = 0;
            self.supporters[prop as usize] = NONE;
            self.agenda.push(0, prop);
        });
        for &action in &graph.unconditional {
            self.fire(action);
        }
        let seeds = task.vars.vars.len() + 4 * (self.deficits.len() + graph.unconditional.len());
        let copies = (self.counters.len() + self.costs.len()) / 24;
        job.pace.charge(16 + seeds + copies);
        Estimate::Unfinished
    }

    fn resume(&mut self, job: &Job<'_>) -> Estimate {
        let mut work = 0;
        let outcome = loop {
            if self.unreached_goals == 0 {
                break Estimate::Finished(self.extract(job));
            }
            if work > 2 * QUANTUM as usize {
                break Estimate::Unfinished;
            }
            let Some((cost, prop)) = self.agenda.pop() else {
                break Estimate::DeadEnd;
            };
            if cost == self.costs[prop as usize] {
                self.unreached_goals -= usize::from(self.is_goal[prop as usize]);
                work += self.settle(prop, cost);
            }
        };
        job.pace.charge(work / 2);
        outcome
    }

    fn bytes(&self) -> usize {
        4 * (2 * self.counters.len() + self.uses.len() + 20 * self.costs.len())
    }
}
