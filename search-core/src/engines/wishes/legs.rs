//! The ways from one wish to another, remembered so that a tour is quick to replay and to estimate.
//!
//! A way that was found in one state may fail in the next, and is then looked for anew.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::WishJob;
use super::subsets::FAST;
use super::survey::{Errand, Place, Surveyor};
use super::tariff::{Tariff, Toll};
use super::valuation::Valuation;
use super::walk::Walk;
use crate::job::Job;
use crate::search::NoPlan;
use crate::task::{Guard, OpId, Packed, Scratch, Test};

/// Searches that fail may take one part in this many of all the work.
const FAILING_SHARE: u64 = 4;
/// They may also take the work of so many of a planner's searches.
const FREE_FAILURES: u64 = 1;
/// A toll is taken to fit a budget that it passes by this fraction, which rounding may explain.
pub(super) const LEEWAY: f32 = 1e-5;

/// The rows may hold this many tolls in each direction, some 300 MB in all with their ways.
const MOST_TOLLS: usize = 1 << 21;

const UNKNOWN: Toll = Toll {
    effort: f32::INFINITY,
    cost: 0.0,
    uses: [0.0; super::budgets::MOST_BUDGETS],
};

struct Leg {
    ops: SmallVec<[OpId; 4]>,
    toll: Toll,
}

/// The tolls from one place to each other, and from each to it. Where only the way in the other
/// direction is known, that stands in.
pub(super) struct Row {
    pub out: Vec<Toll>,
    pub back: Vec<Toll>,
    is_surveyed: bool,
}

pub(super) struct Legs<'a> {
    surveyor: Surveyor<'a>,
    tariff: &'a Tariff<'a>,
    /// The place of the start and of the goal.
    pub ends: Place,
    legs: FxHashMap<(Place, Place), Leg>,
    rows: Vec<Option<Row>>,
    /// The places that have rows.
    visited: Vec<Place>,
    leg_bytes: usize,
    /// Some way was found only by a wide search, so all are wide now.
    pub is_wide: bool,
    search_work: u64,
    /// The work of the searches that have failed, and of those that have not.
    failing: u64,
    pub succeeding: u64,
    /// Some way was known, and took more of a budget than was left.
    pub has_run_short: bool,
    next: Packed,
    scratch: Scratch,
}

impl<'a> Legs<'a> {
    pub fn new(
        job: Job<'a>,
        wishes: &'a Valuation<'a>,
        tariff: &'a Tariff<'a>,
        search_work: u64,
    ) -> Self {
        Self {
            surveyor: Surveyor::new(job, wishes, tariff),
            tariff,
            ends: wishes.len() as Place,
            legs: FxHashMap::default(),
            rows: (0..=wishes.len()).map(|_| None).collect(),
            visited: Vec::new(),
            leg_bytes: 0,
            is_wide: false,
            search_work,
            failing: 0,
            succeeding: 0,
            has_run_short: false,
            next: job.start.into(),
            scratch: Scratch::default(),
        }
    }

    /// The row of a place, which is made if there is none.
    pub fn open_row(&mut self, place: Place) -> &mut Row {
        if self.rows[place as usize].is_none() {
            let mut row = Row {
                out: vec![UNKNOWN; self.rows.len()],
                back: vec![UNKNOWN; self.rows.len()],
                is_surveyed: false,
            };
            for &other in &self.visited {
                row.out[other as usize] = self.row(other).back[place as usize];
                row.back[other as usize] = self.row(other).out[place as usize];
            }
            self.visited.push(place);
            return self.rows[place as usize].insert(row);
        }
        self.rows[place as usize].as_mut().expect("it is there")
    }

    /// The row of a place that has been [opened](Self::open_row).
    #[inline]
    pub fn row(&self, place: Place) -> &Row {
        self.rows[place as usize].as_ref().expect("it is open")
    }

    fn learn(&mut self, (from, to): (Place, Place), ops: &[OpId], toll: Toll) {
        let is_mirrored = from.max(to) < self.ends && !self.legs.contains_key(&(to, from));
        let mirror = is_mirrored.then_some((to, from));
        for (from, to) in mirror.into_iter().chain([(from, to)]) {
            if let Some(row) = &mut self.rows[from as usize] {
                row.out[to as usize] = toll;
            }
            if let Some(row) = &mut self.rows[to as usize] {
                row.back[from as usize] = toll;
            }
        }
        let ops = SmallVec::from_slice(ops);
        self.leg_bytes += size_of_val(&*ops);
        let old = self.legs.insert((from, to), Leg { ops, toll });
        self.leg_bytes -= old.map_or(0, |old| size_of_val(&*old.ops));
    }

    /// Remembers some steps as the way between two places.
    pub fn adopt(&mut self, job: Job<'_>, places: (Place, Place), route: &[OpId]) {
        let tolls = (route.iter()).map(|&op| self.tariff.toll(op, job.task.ops.costs[op as usize]));
        let toll = tolls.fold(Toll::default(), |sum, toll| sum + toll);
        self.learn(places, route, toll);
    }

    async fn survey(
        &mut self,
        job: Job<'_>,
        from: Place,
        state: &[u64],
        errand: Errand,
    ) -> Result<(), NoPlan> {
        self.open_row(from).is_surveyed |= errand.wanted.is_none();
        self.surveyor.search(job, state, errand).await?;
        let ways: Vec<_> = self.surveyor.ways().collect();
        for (to, route, toll) in ways {
            self.learn((from, to), &route, toll);
            job.pace.work(48 + 4 * route.len()).await;
        }
        Ok(())
    }

    /// A state with its budgets as they were at the start, so that the ways from it serve any tour.
    fn replenished(&mut self, job: Job<'_>, state: &[u64]) -> Packed {
        let mut state = Packed::from_slice(state);
        (self.tariff.budgets.words()).for_each(|word| state[word] = job.start[word]);
        job.task.derive(&mut state, &mut self.scratch);
        state
    }

    /// Learns the ways to the places near a state, unless that was done before and is not wanted `anew`.
    pub async fn look_around(
        &mut self,
        job: Job<'_>,
        from: Place,
        state: &[u64],
        anew: bool,
    ) -> Result<(), NoPlan> {
        if anew || !self.open_row(from).is_surveyed {
            let (state, wanted, is_wide) = (self.replenished(job, state), None, self.is_wide);
            (self.survey(job, from, &state, Errand { wanted, is_wide })).await?;
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.visited.len() * self.rows.len() > MOST_TOLLS
    }

    /// Whether searches that may well fail have had less than their share.
    pub fn may_persist(&self) -> bool {
        self.failing <= FREE_FAILURES * self.search_work + self.succeeding / (FAILING_SHARE - 1)
    }

    /// Counts the work of a search that succeeded as if it had failed.
    pub fn regret(&mut self, work: u64) {
        self.succeeding = self.succeeding.saturating_sub(work);
        self.failing += work;
    }

    /// Goes on to a place, if it finds a way. Otherwise the walk stays as it is.
    pub async fn travel(
        &mut self,
        it: WishJob<'_>,
        (from, to): (Place, Place),
        walk: &mut Walk,
    ) -> Result<bool, NoPlan> {
        if self.follow(it, (from, to), walk) {
            return Ok(true);
        }
        if self.is_too_far((from, to), walk) || !self.may_persist() {
            return Ok(false);
        }
        let began = it.job.pace.spent();
        let has_arrived = self.find(it, (from, to), walk).await?;
        let work = it.job.pace.spent() - began;
        *if has_arrived {
            &mut self.succeeding
        } else {
            &mut self.failing
        } += work;
        Ok(has_arrived)
    }

    fn is_too_far(&mut self, places: (Place, Place), walk: &Walk) -> bool {
        let left = self.tariff.left(&walk.state);
        let passes =
            |leg: &Leg| (leg.toll.uses.iter().zip(left)).any(|(&uses, left)| uses > left + LEEWAY);
        let is_too_far = self.legs.get(&places).is_some_and(passes);
        self.has_run_short |= is_too_far;
        is_too_far
    }

    /// Tries ever dearer searches.
    async fn find(
        &mut self,
        it: WishJob<'_>,
        (from, to): (Place, Place),
        walk: &mut Walk,
    ) -> Result<bool, NoPlan> {
        let (job, wanted) = (it.job, Some(to));
        let mut states = vec![self.replenished(job, &walk.state), walk.state.clone()];
        states.dedup();
        for is_wide in [false, true].into_iter().skip(self.is_wide.into()) {
            for state in &states {
                (self.survey(job, from, state, Errand { wanted, is_wide })).await?;
                if self.follow(it, (from, to), walk) {
                    self.is_wide = is_wide;
                    return Ok(true);
                } else if self.is_too_far((from, to), walk) {
                    return Ok(false);
                } else if !self.surveyor.has_reached(to) {
                    break;
                }
            }
        }
        let place = self.guard(it, to);
        let mut goals = vec![
            it.wishes.joined(place, &it.wishes.held(&walk.state)),
            place.clone(),
        ];
        goals.dedup();
        job.pace.charge(16 * it.wishes.work);
        for goal in goals.iter().filter(|goal| goal.rest != Test::FALSE) {
            let start = &walk.state;
            let part = Job { start, goal, ..job };
            if let Some(route) = it.attempt(part, FAST, self.search_work).await? {
                self.adopt(job, (from, to), &route);
                return Ok(self.follow(it, (from, to), walk));
            }
        }
        Ok(false)
    }

    fn guard<'j>(&self, it: WishJob<'j>, place: Place) -> &'j Guard {
        (it.wishes.guards.get(place as usize).copied()).unwrap_or(it.job.goal)
    }

    /// Takes the way that is known, if it still leads there.
    pub fn follow(&mut self, it: WishJob<'_>, (from, to): (Place, Place), walk: &mut Walk) -> bool {
        let Job { task, pace, .. } = it.job;
        let guard = self.guard(it, to);
        let has_arrived = |state: &[u64]| guard.holds(&task.vars, state) == Ok(true);
        pace.charge(16 + task.words);
        if has_arrived(&walk.state) {
            return true;
        }
        let Some(leg) = self.legs.get(&(from, to)) else {
            return false;
        };
        let (steps, cost, state) = (walk.route.len(), walk.cost, walk.state.clone());
        for &op in &leg.ops {
            // If it does not apply, what it was for may be done already.
            walk.take(it.job, op, (&mut self.next, &mut self.scratch));
        }
        if !has_arrived(&walk.state) {
            walk.go_back(steps, cost, &state);
            return false;
        }
        true
    }

    pub fn bytes(&self) -> usize {
        self.surveyor.bytes()
            + self.visited.len() * self.rows.len() * 2 * size_of::<Toll>()
            + self.legs.capacity() * (size_of::<Leg>() + 9)
            + self.leg_bytes
    }
}
