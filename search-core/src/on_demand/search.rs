//! A* over the actor's stop and the rest of the state, which is called a *layer*.
//!
//! A leg stays within its layer, so to follow one takes a comparison and no hashing. Ties go to
//! the earliest arrival.

use super::atlas::{Atlas, Place};
use super::binder::Binder;
use super::frontier::{Arrival, CLOSED, Frontier, Layer, Via};
use super::guide::{Brief, Guide};
use super::landmarks::Landmarks;
use super::steps::Run;
use super::walk::Move;
use super::{Declined, Effort, Outcome};
use crate::model::Condition;
use crate::search::Stats;
use crate::task::copy_state;

/// A guide gets as much work as the search has had, and at least this much.
const LEAST_GUIDE: u64 = 16_000;
/// The search gets a better one each time that its work has grown by this factor.
const GUIDE_GROWTH: u64 = 4;
/// A search that needs a guide gets one part in this many of its work without one, unless it has
/// seen this many places for each stop.
const UNGUIDED_SHARE: u64 = 64;
const WAYPOINTS_THAT_PAY: usize = 4;
/// How many times its guide's estimate a greedy search counts.
const GREED: f64 = 8.0;

pub(super) enum Ending {
    /// With the arrival at the goal.
    Found(u32),
    Exhausted,
    OutOfExpansions,
}

/// Why the inner loop has returned.
enum Turn {
    Ended(Ending),
    Paused,
    /// The legs from this arrival's stop have to be looked for, and followed.
    Look(u32),
}

/// Estimates by the guide if there is one, and else by the landmarks.
#[derive(Default)]
pub(super) struct Estimator {
    pub guide: Option<Guide>,
    weight: f64,
    pub evaluated: u64,
}

impl Estimator {
    #[inline(always)]
    fn estimate(&mut self, state: &[u64], landmarks: &Landmarks) -> f64 {
        let estimate = match &mut self.guide {
            Some(guide) => self.weight * guide.estimate(state),
            None if landmarks.is_informed() => landmarks.estimate(state),
            None => return 0.0,
        };
        self.evaluated += 1;
        estimate
    }
}

pub(super) struct Search<'s, 'a> {
    pub binder: &'s mut Binder<'a>,
    pub atlas: &'s mut Atlas,
    pub frontier: &'s mut Frontier,
    pub goal: &'s Condition,
    pub effort: Effort,
    pub estimator: Estimator,
    pub stats: Stats,
    /// The priority of the latest arrival to be taken.
    pub bound: f64,
}

impl Search<'_, '_> {
    pub async fn run(&mut self, report: &mut (dyn FnMut(Stats) + Send)) -> Outcome<Ending> {
        let pace = self.binder.pace;
        let (began, has_mover) = (pace.spent(), self.binder.mover.is_some());
        self.begin()?;
        let (mut looking, mut next_guide) = (
            0,
            if has_mover {
                self.effort.guide_after
            } else {
                u64::MAX
            },
        );
        loop {
            // A guide saves expansions, and with them only some of the work of looking.
            let spent = pace.spent() - began - looking / 4 * 3;
            if spent >= next_guide
                && self
                    .estimator
                    .guide
                    .as_ref()
                    .is_none_or(|it| self.bound >= it.radius)
            {
                next_guide = self.reguide(LEAST_GUIDE.max(spent)).await?;
            }
            match self.advance()? {
                Turn::Ended(ending) => return Ok(ending),
                Turn::Look(arrival) => {
                    let (stop, before) =
                        (self.frontier.arrivals[arrival as usize].stop, pace.spent());
                    self.atlas.look(self.binder, self.goal, stop).await?;
                    looking += pace.spent() - before;
                    self.travel(arrival);
                }
                Turn::Paused => {
                    pace.set_bytes(self.bytes());
                    report(self.stats());
                    pace.pause().await;
                    let spent = pace.spent() - began;
                    // The grounder and the planners would have to go through every waypoint too.
                    if spent - looking / 8 * 7 > self.effort.work {
                        return Err(Declined);
                    }
                }
            }
        }
    }

    pub fn stats(&self) -> Stats {
        let mut stats = self.stats;
        stats.evaluated = self.estimator.evaluated;
        stats
    }

    fn bytes(&self) -> usize {
        let guide = self.estimator.guide.as_ref().map_or(0, Guide::bytes);
        // Lists grow by doubling.
        2 * (self.frontier.bytes() + self.atlas.bytes() + self.binder.steps.bytes() + guide)
            + self.binder.slots.bytes()
    }

    fn begin(&mut self) -> Outcome<()> {
        let frontier = &mut *self.frontier;
        frontier.states.clear();
        frontier.layers.clear();
        frontier.cells.clear();
        frontier.arrivals.clear();
        frontier.queue.clear();
        frontier.rivals.clear();
        frontier.here.clear();
        frontier.next.clear();
        self.atlas.first_reach = self.effort.reach;
        self.atlas.open(self.binder, self.goal, true)?;
        let landmarks = &mut self.frontier.landmarks;
        landmarks.clear();
        if let (None, Some(goal)) = (self.binder.mover, self.atlas.places[0].goal) {
            landmarks.find(self.binder.steps, self.atlas.steps, goal);
        }
        let stop = self.atlas.stop(0);
        let (frontier, initial) = (&mut *self.frontier, &self.binder.slots.initial);
        let (layer, via) = (frontier.states.insert(initial, initial).0, Via::Start);
        let estimate = self.estimator.estimate(initial, &frontier.landmarks);
        frontier.add_layer(
            Arrival {
                cost: 0.0,
                layer,
                stop,
                parent: 0,
                via,
            },
            estimate,
        );
        Ok(())
    }

    /// Makes a better guide, and says when the next is due.
    #[cold]
    async fn reguide(&mut self, spent: u64) -> Outcome<u64> {
        let is_greedy = self.effort.is_greedy;
        let brief = Brief {
            work: if is_greedy {
                GUIDE_GROWTH * spent
            } else {
                spent
            },
            least_cost: if is_greedy { 0.0 } else { self.bound },
            usual_road: is_greedy.then(|| self.atlas.usual_road()),
        };
        let guide = crate::pace::apart(Guide::new(self.binder, self.goal, brief)).await;
        let is_informed = guide.as_ref().is_some_and(|guide| guide.is_informed);
        let has_waypoints = self.atlas.places.len() > WAYPOINTS_THAT_PAY * self.atlas.stops.len();
        if self.effort.needs_guide
            && !is_informed
            && !has_waypoints
            && (guide.is_none() || spent > self.effort.work / UNGUIDED_SHARE)
        {
            return Err(Declined);
        }
        let Some(guide) = guide else {
            return Ok(u64::MAX);
        };
        let is_final = is_greedy && guide.is_informed;
        self.estimator.guide = Some(guide);
        self.estimator.weight = if is_greedy { GREED } else { 1.0 };
        for layer in 0..self.frontier.layers.len() {
            self.load(layer as u32);
            let Frontier {
                here,
                landmarks,
                layers,
                ..
            } = &mut *self.frontier;
            layers[layer].estimate = self.estimator.estimate(here, landmarks);
            self.binder.pace.work(24).await;
        }
        let Frontier {
            layers,
            arrivals,
            queue,
            ..
        } = &mut *self.frontier;
        let waiting: Vec<_> = std::iter::from_fn(|| queue.pop()).collect();
        queue.clear();
        for &(_, id) in &waiting {
            let Arrival { cost, layer, .. } = arrivals[id as usize];
            queue.push(cost + layers[layer as usize].estimate, id);
        }
        self.binder.pace.charge(8 * waiting.len());
        Ok(if is_final {
            u64::MAX
        } else {
            GUIDE_GROWTH * spent
        })
    }

    /// Puts a layer in `here`, and makes `next` as wide.
    #[inline(always)]
    fn load(&mut self, layer: u32) {
        let Frontier {
            states, here, next, ..
        } = &mut *self.frontier;
        let (stored, slots) = (states.get(layer), &*self.binder.slots);
        slots.widen(here);
        slots.widen(next);
        if stored.len() == here.len() {
            copy_state(stored, here);
        } else {
            here.clear();
            here.extend_from_slice(stored);
            slots.widen(here);
        }
    }

    /// Expands arrivals until something else has to be done.
    fn advance(&mut self) -> Outcome<Turn> {
        while !self.binder.pace.is_due() {
            let Some((bound, id)) = self.frontier.queue.pop() else {
                return Ok(Turn::Ended(Ending::Exhausted));
            };
            self.binder.pace.charge(16);
            self.bound = bound;
            let arrival = self.frontier.arrivals[id as usize];
            if bound == f64::INFINITY {
                return Ok(Turn::Ended(Ending::Exhausted));
            }
            let (mut origin, mut needed) = (id, 0.0);
            if arrival.via == Via::Horizon {
                origin = arrival.parent;
                needed = arrival.cost;
            } else if !self.close(arrival) || !self.enter(arrival)? || self.is_beaten(arrival) {
                continue;
            } else if let Some(ending) = self.expand(id, arrival)? {
                return Ok(Turn::Ended(ending));
            } else if self.binder.mover.is_none() {
                continue;
            }
            let cost = self.frontier.arrivals[origin as usize].cost;
            let horizon = self.atlas.stops[arrival.stop as usize].horizon;
            if horizon < 0.0 || origin != id && cost + horizon <= needed {
                return Ok(Turn::Look(origin));
            }
            self.travel(origin);
        }
        Ok(Turn::Paused)
    }

    /// Says whether this is the best arrival at its stop in its layer, and the first to be taken.
    #[inline(always)]
    fn close(
        &mut self,
        Arrival {
            cost, layer, stop, ..
        }: Arrival,
    ) -> bool {
        if self.frontier.cell(layer, stop).is_none() {
            let work = self.frontier.make_row(layer, self.atlas.stops.len());
            self.binder.pace.charge(work);
        }
        let best = self
            .frontier
            .cell(layer, stop)
            .filter(|best| cost <= **best);
        best.map(|best| *best = CLOSED).is_some()
    }

    /// Loads an arrival's layer, and says whether the constraints allow it.
    #[inline(always)]
    fn enter(&mut self, arrival: Arrival) -> Outcome<bool> {
        self.load(arrival.layer);
        if self.binder.outline.local_constraints.is_empty() {
            return Ok(true);
        }
        let place = self.atlas.stops[arrival.stop as usize].place;
        let anywhere = match arrival.via {
            Via::Leg(_) => Run::default(),
            _ => self.atlas.violations,
        };
        let violations = [self.atlas.places[place as usize].violations, anywhere];
        self.binder.allows(violations, &self.frontier.here)
    }

    #[inline(always)]
    fn is_beaten(&mut self, Arrival { stop, cost, .. }: Arrival) -> bool {
        let (Frontier { rivals, here, .. }, slots) = (&mut *self.frontier, &*self.binder.slots);
        if self.stats.expanded == self.effort.compare_after && !slots.numbers.is_empty() {
            // States that are alike grow commoner as a search goes on, so it tries again later.
            self.effort.compare_after = 6 * (self.stats.expanded + 1);
            rivals.begin(&self.binder.outline.leeways, self.goal, slots);
        }
        self.binder.pace.charge(4 * slots.numbers.len());
        rivals.beat(here, stop, cost, slots)
    }

    /// Tests for the goal, and takes every step but the roads.
    #[inline(always)]
    fn expand(&mut self, id: u32, arrival: Arrival) -> Outcome<Option<Ending>> {
        let place = self.atlas.stops[arrival.stop as usize].place;
        let Place { steps, goal, .. } = self.atlas.places[place as usize];
        let is_new_layer = !matches!(arrival.via, Via::Leg(_));
        let holds = |step| {
            self.binder
                .steps
                .admits(step, self.binder.slots, &self.frontier.here)
        };
        if (is_new_layer || !self.atlas.goal_is_anywhere()) && goal.map_or(Ok(false), holds)? {
            return Ok(Some(Ending::Found(id)));
        }
        if self.stats.expanded >= self.effort.expansions {
            return Ok(Some(Ending::OutOfExpansions));
        }
        self.stats.expanded += 1;
        let anywhere = if is_new_layer || !self.atlas.commutes {
            self.atlas.steps
        } else {
            Run::default()
        };
        self.binder
            .pace
            .charge(8 + steps.ids().len() + anywhere.ids().len());
        for steps in [anywhere, steps] {
            let mut rest = steps;
            while !rest.is_empty()
                && let Some(step) = self.take_plain(rest, id, arrival)?
            {
                if self.prepare(step, arrival)? {
                    rest.start = step;
                } else {
                    rest.start = step + 1;
                }
            }
        }
        Ok(None)
    }

    /// Takes those of some steps that apply, up to the first that needs more grounding, and gives that.
    #[inline(never)]
    fn take_plain(&mut self, own: Run, parent: u32, from: Arrival) -> Outcome<Option<u32>> {
        let frontier = &mut *self.frontier;
        let (here, mut next) = (
            std::mem::take(&mut frontier.here),
            std::mem::take(&mut frontier.next),
        );
        // A copy of the loop for one word is twice as quick.
        let outcome = match (&here[..], &mut next[..]) {
            (&[only], [_]) => self.take_from((&[only], &mut [only]), own, parent, from),
            (here, next) => self.take_from((here, &mut next[..here.len()]), own, parent, from),
        };
        (self.frontier.here, self.frontier.next) = (here, next);
        outcome
    }

    #[inline(always)]
    fn take_from(
        &mut self,
        (here, next): (&[u64], &mut [u64]),
        own: Run,
        parent: u32,
        from: Arrival,
    ) -> Outcome<Option<u32>> {
        let (steps, slots, pace) = (&*self.binder.steps, &*self.binder.slots, self.binder.pace);
        let (frontier, scratch) = (&mut *self.frontier, &mut self.binder.draft.scratch);
        let (initial, mut generated, mut unready) = (&slots.initial[..here.len()], 0, None);
        for (step, id) in own.of(&steps.all).iter().zip(own.ids()) {
            if !steps.passes_checks(step, here) {
                continue;
            }
            let stop = match (step.is_pending, step.stop, step.to) {
                (false, Some(stop), _) => stop,
                (false, None, None) => from.stop,
                _ => {
                    unready = Some(id);
                    break;
                }
            };
            let Some(cost) = steps.take(step, slots, (here, next), scratch)? else {
                continue;
            };
            generated += 1;
            if here.len() == 1 && here == next && stop == from.stop {
                continue;
            }
            let (layer, is_new) = frontier.states.insert(next, initial);
            let (cost, via) = (from.cost + cost, Via::Step(id));
            let arrival = Arrival {
                cost,
                layer,
                stop,
                parent,
                via,
            };
            if is_new {
                let estimate = self.estimator.estimate(next, &frontier.landmarks);
                frontier.add_layer(arrival, estimate);
            } else {
                frontier.reach(arrival);
            }
        }
        self.stats.generated += generated;
        pace.charge(generated as usize * (16 + here.len()));
        Ok(unready)
    }

    /// Grounds the rest of a pending step, or the place that a step leads to. Says whether the step
    /// is to be tried again.
    #[cold]
    fn prepare(&mut self, id: u32, from: Arrival) -> Outcome<bool> {
        let (binder, frontier) = (&mut *self.binder, &mut *self.frontier);
        let step = binder.steps.all[id as usize];
        let applies = binder.steps.admits(id, binder.slots, &frontier.here)?;
        if applies && step.is_pending {
            let place = self.atlas.stops[from.stop as usize].place;
            binder.here = self.atlas.places[place as usize].object;
            binder.passes_when_complete(id, &mut frontier.here)?;
        } else if let (true, Some(to)) = (applies, step.to) {
            let place = self.atlas.place(binder, self.goal, to)?;
            binder.steps.all[id as usize].stop = Some(self.atlas.stop(place));
        }
        binder.slots.widen(&mut frontier.here);
        binder.slots.widen(&mut frontier.next);
        Ok(applies)
    }

    /// Follows the known legs from an arrival's stop.
    fn travel(&mut self, parent: u32) {
        let (frontier, atlas) = (&mut *self.frontier, &*self.atlas);
        let from = frontier.arrivals[parent as usize];
        let stop = atlas.stops[from.stop as usize];
        let mut work = 8 + stop.legs.ids().len();
        if !stop.legs.is_empty() {
            work += frontier.make_row(from.layer, atlas.stops.len());
        }
        let Layer { row, estimate, .. } = frontier.layers[from.layer as usize];
        for (leg, id) in stop.legs.of(&atlas.legs).iter().zip(stop.legs.start..) {
            let (best, cost) = (
                &mut frontier.cells[(row.start + leg.stop) as usize],
                from.cost + leg.cost,
            );
            if cost < *best {
                *best = cost;
                let (stop, via) = (leg.stop, Via::Leg(id));
                frontier.enqueue(
                    Arrival {
                        cost,
                        stop,
                        parent,
                        via,
                        ..from
                    },
                    estimate,
                );
                self.stats.generated += 1;
                work += 8;
            }
        }
        if stop.horizon.is_finite() {
            let (cost, via) = (from.cost + stop.horizon, Via::Horizon);
            frontier.enqueue(
                Arrival {
                    cost,
                    parent,
                    via,
                    ..from
                },
                estimate,
            );
        }
        self.binder.pace.charge(work);
    }

    /// The moves that lead to an arrival.
    pub fn moves_to(&self, mut id: u32, moves: &mut Vec<Move>) {
        moves.clear();
        loop {
            let Arrival { via, parent, .. } = self.frontier.arrivals[id as usize];
            match via {
                Via::Step(step) => moves.push(Move::Step(step)),
                Via::Leg(leg) => moves.extend(self.atlas.roads_back(leg).map(Move::Road)),
                Via::Start | Via::Horizon => return moves.reverse(),
            }
            id = parent;
        }
    }
}
