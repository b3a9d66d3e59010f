//! A task as a state space from which needless steps and symmetric states are left out.

use super::Techniques;
use crate::job::space::{Expansion, cheapest_step};
use crate::job::{Job, Route, fault};
use crate::pace::apart;
use crate::pruning::stubborn::Stubborn;
use crate::pruning::symmetry::{Symmetries, Unfolding};
use crate::pruning::trips::Trips;
use crate::search::Invalid;
use crate::search::engine::{Id, PackedStore, Space, Tree};
use crate::task::{Failure, OpId, Scratch, copy_state};

/// What makes a task's state space smaller, and serves all the searches of it.
#[derive(Default)]
pub(super) struct Reductions {
    pub symmetries: Symmetries,
    pub trips: Option<Trips>,
}

impl Reductions {
    pub async fn new(job: Job<'_>, symmetries: Symmetries, techniques: Techniques) -> Self {
        // Dominance compares states with the same facts, and trips skip most of those.
        let trips = match techniques.trips && job.task.numbers.is_empty() {
            true => apart(Trips::new(job)).await,
            false => None,
        };
        Self { symmetries, trips }
    }

    pub fn bytes(&self) -> usize {
        self.symmetries.bytes() + self.trips.as_ref().map_or(0, Trips::bytes)
    }
}

/// State 0 is the start. The others are representatives.
pub(super) struct PrunedSpace<'a> {
    pub job: Job<'a>,
    /// The same, unless its steps are `trips`.
    stepping: Job<'a>,
    trips: Option<&'a Trips>,
    symmetries: &'a Symmetries,
    stubborn: Option<Stubborn>,
    /// Stubborn sets or dominance have been used, so a step that fails ends the search.
    pub has_pruned: bool,
    /// The first stored state from which a step failed.
    faulty: Option<Id>,
    is_fault_reported: bool,
    /// Successors come in the opposite order, and so ties are broken the other way.
    backwards: bool,
    store: PackedStore,
    scratch: Scratch,
    ops: Vec<OpId>,
    expansion: Expansion,
    /// The operator and the cost of each step of one expansion.
    steps: Vec<(OpId, u64)>,
    /// The operators that make up one step.
    spelled: Vec<OpId>,
    /// Room for one state each.
    next: Vec<u64>,
    spare: Vec<u64>,
}

impl<'a> PrunedSpace<'a> {
    pub fn new(
        job: Job<'a>,
        Reductions { symmetries, trips }: &'a Reductions,
        stubborn: Option<Stubborn>,
        backwards: bool,
    ) -> Self {
        let (trips, mut store) = (trips.as_ref(), PackedStore::default());
        store.reset(job.task.words);
        store.insert(job.start);
        Self {
            job,
            stepping: trips.map_or(job, |trips| trips.job(job)),
            trips,
            spelled: Vec::new(),
            symmetries,
            has_pruned: stubborn.is_some(),
            faulty: None,
            is_fault_reported: false,
            stubborn,
            backwards,
            store,
            scratch: Scratch::default(),
            ops: Vec::new(),
            expansion: Expansion::default(),
            steps: Vec::new(),
            next: job.start.to_vec(),
            spare: job.start.to_vec(),
        }
    }

    /// Like [`Space::expand`], but `visit` is told the step's operators too.
    #[inline]
    pub fn successors(
        &mut self,
        id: Id,
        mut visit: impl FnMut(Id, &[u64], &[OpId], u64) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        let Job {
            task, goal, pace, ..
        } = self.stepping;
        let (before, batch) = self.store.begin(id);
        let ops = self.expansion.next_part(task, |ops| {
            task.candidates(before, &mut self.scratch, ops);
            pace.charge(16 + task.vars.vars.len() + ops.len());
            if let Some(stubborn) = &mut self.stubborn {
                stubborn.prune(task, goal, before, ops, pace);
                self.stubborn.take_if(|stubborn| !stubborn.pays());
            }
            if self.backwards {
                ops.reverse();
            }
        });
        let mut work = ops.len() * task.step_work();
        self.steps.clear();
        for &op in ops {
            let Some(fare) = fare(self.trips, op, before) else {
                continue;
            };
            let after = batch.push(before, self.steps.len() as u64);
            match task.step(op, before, after, &mut self.scratch) {
                Ok(Some(cost)) => {
                    work += self.symmetries.reduce(
                        after,
                        (id > 0).then_some(before),
                        &mut self.spare,
                        |_| {},
                    );
                    self.steps.push((op, cost + fare));
                }
                Ok(None) => batch.pop(),
                Err(failure) if self.has_pruned || failure == Failure::NegativeCost => {
                    return Err(self.stepping.invalid(Some(op), failure));
                }
                Err(failure) => {
                    batch.pop();
                    self.faulty.get_or_insert(id);
                    if self.is_fault_reported {
                        self.stepping.set_aside(Some(op), failure)?;
                    }
                }
            }
        }
        pace.charge(work);
        copy_state(before, &mut self.next);
        self.store.commit(|id, state, step| {
            let (op, cost) = self.steps[step as usize];
            let Some(trips) = self.trips else {
                return visit(id, state, &[op], cost);
            };
            trips.spell_out(op, &self.next, &mut self.spelled);
            visit(id, state, &self.spelled, cost)
        })
    }

    pub fn has_met_fault(&self) -> bool {
        self.faulty.is_some()
    }

    /// Whether some operators lead from one stored state to exactly the other.
    pub fn find_steps_between(&mut self, parent: Id, child: Id) -> bool {
        let (before, after) = (self.store.get(parent), self.store.get(child));
        let buffers = (&mut self.scratch, &mut self.ops, &mut self.next[..]);
        let found = &mut self.spelled;
        steps_between(self.stepping, self.trips, (before, after), buffers, found)
    }

    /// Those operators, just after they have been found.
    pub fn found_steps(&self) -> &[OpId] {
        &self.spelled
    }

    /// The real steps along the tree's path to a stored state, and the real state after them.
    pub async fn unfold(&mut self, tree: &Tree, id: Id) -> Result<(Route, Vec<u64>), Invalid> {
        let (job, mut path) = (self.job, Vec::new());
        tree.path_to(id, &mut path);
        let mut unfolding = Unfolding::new(job.task, self.symmetries);
        let (mut before, mut after) = (job.start.to_vec(), job.start.to_vec());
        let mut route = Route::new();
        for pair in path.windows(2) {
            if !self.symmetries.is_empty() {
                unfolding.follow(&self.permutations_between(pair[0], pair[1]));
            }
            unfolding.unfold(self.store.get(pair[1]), &mut after);
            let buffers = (&mut self.scratch, &mut self.ops, &mut self.next[..]);
            let found = &mut self.spelled;
            if !steps_between(self.stepping, self.trips, (&before, &after), buffers, found) {
                return Err(fault("a state does not follow from its parent"));
            }
            route.extend(found.iter().map(|&op| job.origin(op)));
            std::mem::swap(&mut before, &mut after);
            job.pace.work(job.task.vars.vars.len()).await;
        }
        Ok((route, before))
    }

    /// The permutations that follow the cheapest step between two stored states.
    fn permutations_between(&mut self, parent: Id, child: Id) -> Vec<usize> {
        let Job { task, pace, .. } = self.stepping;
        let (before, after) = (self.store.get(parent), self.store.get(child));
        task.candidates(before, &mut self.scratch, &mut self.ops);
        let ways = self.ops.iter().filter_map(|&op| {
            let cost = fare(self.trips, op, before)?
                + task
                    .try_step(op, before, &mut self.next, &mut self.scratch)
                    .ok()??;
            let mut applied = Vec::new();
            let work = self.symmetries.reduce(
                &mut self.next,
                (parent > 0).then_some(before),
                &mut self.spare,
                |at| applied.push(at),
            );
            pace.charge(work + task.step_work());
            (self.next == after).then_some((cost, applied))
        });
        ways.min().map(|(_, applied)| applied).unwrap_or_default()
    }

    /// Sets aside the steps that fail in the real state behind a stored one, so that the error names
    /// real objects.
    #[cold]
    pub fn report_faults(&mut self, tree: &Tree, id: Id) -> Result<(), Invalid> {
        let Job { task, pace, .. } = self.stepping;
        let (_, real) = pace.complete(self.unfold(tree, id))?;
        let mut ops = Vec::new();
        task.candidates(&real, &mut self.scratch, &mut ops);
        ops.retain(|&op| fare(self.trips, op, &real).is_some());
        self.is_fault_reported = true;
        ops.into_iter().try_for_each(|op| {
            let outcome = task.try_step(op, &real, &mut self.next, &mut self.scratch);
            self.stepping.allowed(op, outcome).map(drop)
        })
    }

    /// The same for the first state in which a step was left out.
    #[inline]
    pub fn report_first_fault(&mut self, tree: &Tree) -> Result<(), Invalid> {
        match self.faulty {
            Some(id) if !self.is_fault_reported => self.report_faults(tree, id),
            _ => Ok(()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes() + self.stubborn.as_ref().map_or(0, Stubborn::bytes)
    }
}

/// What a step costs beyond its own operator, unless it is a trip for which there is no way.
#[inline]
fn fare(trips: Option<&Trips>, op: OpId, state: &[u64]) -> Option<u64> {
    trips.map_or(Some(0), |trips| trips.fare(op, state))
}

/// Sets `found` to the operators of the cheapest step between two states, and says if there is one.
fn steps_between(
    stepping: Job<'_>,
    trips: Option<&Trips>,
    (before, after): (&[u64], &[u64]),
    buffers: (&mut Scratch, &mut Vec<OpId>, &mut [u64]),
    found: &mut Vec<OpId>,
) -> bool {
    // The two states settle where the travellers go, so all such trips have one fare.
    let Some(op) = cheapest_step(stepping, before, after, buffers) else {
        return false;
    };
    match trips {
        Some(trips) if trips.fare(op, before).is_none() => return false,
        Some(trips) => trips.spell_out(op, before, found),
        None => [op][..].clone_into(found),
    }
    true
}

impl Space for PrunedSpace<'_> {
    type State = [u64];
    type Cost = u64;

    #[inline]
    fn state(&self, id: Id) -> &[u64] {
        self.store.get(id)
    }

    #[inline]
    fn grow_in_steps(&mut self) -> bool {
        let work = self.store.grow_in_steps();
        work.map(|work| self.job.pace.charge(work)).is_some()
    }

    #[inline]
    fn is_goal(&mut self, id: Id) -> Result<bool, Invalid> {
        let Job { task, goal, .. } = self.job;
        match task.satisfies(self.state(id), goal) {
            Err(failure) if self.has_pruned => Err(self.job.invalid(None, failure)),
            Err(failure) => self.job.set_aside(None, failure).map(|()| false),
            Ok(is_goal) => Ok(is_goal),
        }
    }

    fn expand(
        &mut self,
        id: Id,
        mut visit: impl FnMut(Id, &[u64], u64) -> Result<(), Invalid>,
    ) -> Result<(), Invalid> {
        self.successors(id, |id, state, _, cost| visit(id, state, cost))
    }

    #[inline]
    fn is_midway(&self) -> bool {
        self.expansion.is_midway()
    }
}
