//! Stubborn sets: of steps that can be taken in any order, only one order is tried.
//!
//! These are weak stubborn sets (Sievers and Wehrle, 2021), found fact by fact (Röger and others,
//! 2020). They keep a cheapest plan from every state of a plain STRIPS task whose goal is a list of
//! facts, whatever its fixed costs, and stand aside for every other task.

use crate::pace::Pace;
use crate::task::{FactId, Guard, Lists, OpId, Task, Test};

/// The pruning is judged after this many expansions, or this much work, and at each doubling.
const TRIAL_EXPANSIONS: u64 = 256;
const TRIAL_WORK: u64 = 1 << 20;
/// It ends unless it has removed one step in this many.
const LEAST_YIELD: u64 = 5;

#[derive(Debug)]
pub(super) struct Stubborn {
    producers: Lists<OpId>,
    consumers: Lists<OpId>,
    /// Something is marked if its entry here is the current round.
    round: u32,
    chosen: Vec<u32>,
    applicable: Vec<u32>,
    /// The facts whose producers are all chosen.
    produced: Vec<u32>,
    /// The facts whose consumers are all chosen too.
    protected: Vec<u32>,
    /// The facts whose siblings are all protected.
    written: Vec<u32>,
    /// Chosen operators that are still to be looked at. The applicable ones go first.
    ready: Vec<OpId>,
    blocked: Vec<OpId>,
    /// The applicable operators that are not chosen.
    spared: usize,
    tally: Tally,
    trials: u64,
}

#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    expansions: u64,
    work: u64,
    offered: u64,
    pruned: u64,
}

impl Stubborn {
    pub async fn new(task: &Task, goal: &Guard, pace: &Pace) -> Option<Self> {
        if !task.is_strips() || goal.rest != Test::TRUE {
            return None;
        }
        let (facts, ops) = (task.vars.facts.len(), &task.ops);
        let producers = ops.effects.inverted_at(pace, facts).await;
        let consumers = ops.pre.inverted_at(pace, facts).await;
        Some(Self {
            producers,
            consumers,
            round: 0,
            chosen: vec![0; ops.len()],
            applicable: vec![0; ops.len()],
            produced: vec![0; facts],
            protected: vec![0; facts],
            written: vec![0; facts],
            ready: Vec::new(),
            blocked: Vec::new(),
            spared: 0,
            tally: Tally::default(),
            trials: 1,
        })
    }

    /// Removes from the applicable operators some that need not be tried now.
    pub fn prune(
        &mut self,
        task: &Task,
        goal: &Guard,
        state: &[u64],
        ops: &mut Vec<OpId>,
        pace: &Pace,
    ) {
        self.round += 1;
        self.spared = ops.len();
        self.ready.clear();
        self.blocked.clear();
        for &op in &*ops {
            self.applicable[op as usize] = self.round;
        }
        let Some(mut work) = self.enable(task, &goal.facts, state) else {
            return;
        };
        while self.spared > 0 {
            if let Some(op) = self.ready.pop() {
                work += self.protect_from(task, op);
            } else if let Some(op) = self.blocked.pop() {
                work += self.enable(task, &task.ops.pre[op], state).unwrap_or(0);
            } else {
                break;
            }
        }
        work += 2 * ops.len();
        pace.charge(work);
        self.tally.expansions += 1;
        self.tally.work += work as u64;
        self.tally.offered += ops.len() as u64;
        self.tally.pruned += self.spared as u64;
        ops.retain(|&op| self.chosen[op as usize] == self.round);
    }

    /// Chooses the producers of one unmet fact, if there is one, and gives the work done.
    #[inline]
    fn enable(&mut self, task: &Task, needs: &[FactId], state: &[u64]) -> Option<usize> {
        let mut best = None;
        for &fact in needs.iter().filter(|&&fact| !task.vars.holds(fact, state)) {
            if self.produced[fact as usize] == self.round {
                return Some(needs.len());
            }
            let entry = (self.producers[fact].len(), fact);
            best = Some(best.map_or(entry, |best| entry.min(best)));
        }
        let (_, fact) = best?;
        self.produced[fact as usize] = self.round;
        Some(needs.len() + self.choose(fact, false))
    }

    /// Chooses the operators that `op` would disable or contradict, and gives the work done.
    fn protect_from(&mut self, task: &Task, op: OpId) -> usize {
        let (round, mut work) = (self.round, 4);
        let mark = |marks: &mut [u32], fact: FactId| {
            std::mem::replace(&mut marks[fact as usize], round) != round
        };
        for &effect in &task.ops.effects[op] {
            if !mark(&mut self.written, effect) {
                continue;
            }
            for sibling in task.vars.var_of(effect).facts() {
                work += 1;
                if sibling != effect && mark(&mut self.protected, sibling) {
                    work += self.choose(sibling, true);
                    if mark(&mut self.produced, sibling) {
                        work += self.choose(sibling, false);
                    }
                }
            }
        }
        work
    }

    /// Chooses the consumers of a fact, or else its producers, and gives their number.
    #[inline]
    fn choose(&mut self, fact: FactId, consumers: bool) -> usize {
        let lists = if consumers {
            &self.consumers
        } else {
            &self.producers
        };
        for &op in &lists[fact] {
            if std::mem::replace(&mut self.chosen[op as usize], self.round) == self.round {
                continue;
            }
            if self.applicable[op as usize] == self.round {
                self.spared -= 1;
                self.ready.push(op);
            } else {
                self.blocked.push(op);
            }
        }
        lists[fact].len()
    }

    /// Whether it has pruned enough so far to go on.
    #[inline]
    pub fn pays(&mut self) -> bool {
        let Tally {
            expansions,
            work,
            offered,
            pruned,
        } = self.tally;
        if expansions < self.trials * TRIAL_EXPANSIONS && work < self.trials * TRIAL_WORK {
            return true;
        }
        self.trials *= 2;
        // The rounds must not wrap around before the next trial.
        pruned * LEAST_YIELD >= offered && self.trials * TRIAL_EXPANSIONS <= 1 << 31
    }

    pub fn bytes(&self) -> usize {
        let marks = 2 * size_of_val(&*self.chosen) + 3 * size_of_val(&*self.produced);
        self.producers.bytes() + self.consumers.bytes() + marks
    }
}
