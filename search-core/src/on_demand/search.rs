//! A* over the actor's stop and the rest of the state, which is called a *layer*.
//!
//! A leg stays within its layer, so to follow one takes a comparison and no hashing. Ties go to
//! the earliest arrival.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::atlas::{Atlas, Place};
use super::binder::Binder;
use super::guide::Guide;
use super::states::States;
use super::steps::Run;
use super::walk::Move;
use super::{Declined, Effort, Outcome};
use crate::model::Condition;
use crate::search::Stats;

/// A guide gets as much work as the search has had, and at least this much.
const LEAST_GUIDE: u64 = 16_000;
/// The search gets a better one each time that its work has grown by this factor.
const GUIDE_GROWTH: u64 = 8;
/// How many times its guide's estimate a greedy search counts.
const GREED: f64 = 2.0;
/// A greedy search has lost this share of the start's estimate for each stop of a layer that it
/// has tried, so that it does not comb the map for one rare place while there are other ways.
const IMPATIENCE: f64 = 1.0 / 128.0;

/// What a cell holds for a stop that has been expanded, and for one that has not been reached.
const CLOSED: f64 = -1.0;
const UNREACHED: f64 = f64::INFINITY;

#[derive(Clone, Copy)]
struct Layer {
    /// Its cells, which hold the cost of each stop. Most layers are never expanded, and get none.
    row: Run,
    /// The cell of the stop at which it was first reached, until there is a row.
    stop: u32,
    cost: f64,
    estimate: f64,
    visits: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Via {
    Start,
    Step(u32),
    Leg(u32),
    /// It is no arrival, but a reminder to look for longer legs from its parent's stop.
    Horizon,
}

#[derive(Clone, Copy)]
struct Arrival {
    cost: f64,
    layer: u32,
    stop: u32,
    parent: u32,
    via: Via,
}

/// The memory of a search.
#[derive(Default)]
pub(super) struct Frontier {
    states: States,
    layers: Vec<Layer>,
    cells: Vec<f64>,
    arrivals: Vec<Arrival>,
    /// The bits of each waiting arrival's priority, above its position.
    queue: BinaryHeap<Reverse<u128>>,
    pub here: Vec<u64>,
    pub next: Vec<u64>,
}

impl Frontier {
    pub fn bytes(&self) -> usize {
        self.states.bytes()
            + size_of_val(&*self.layers)
            + size_of_val(&*self.cells)
            + size_of_val(&*self.arrivals)
            + size_of_val(self.queue.as_slice())
    }

    #[inline(always)]
    fn enqueue(&mut self, arrival: Arrival, estimate: f64) {
        let priority = (arrival.cost + estimate).to_bits();
        (self.queue).push(Reverse(
            u128::from(priority) << 64 | self.arrivals.len() as u128,
        ));
        self.arrivals.push(arrival);
    }

    /// The cost of a stop in a layer, if there is a cell for it.
    #[inline(always)]
    fn cell(&mut self, layer: u32, stop: u32) -> Option<&mut f64> {
        let layer = &mut self.layers[layer as usize];
        match layer.row {
            row if stop < row.end - row.start => Some(&mut self.cells[(row.start + stop) as usize]),
            _ => (layer.stop == stop).then_some(&mut layer.cost),
        }
    }

    /// Gives a layer a cell for each of these many stops, and gives the work of that.
    #[inline]
    fn make_row(&mut self, layer: u32, stops: usize) -> usize {
        let Layer {
            row, stop, cost, ..
        } = self.layers[layer as usize];
        let (old, first) = (row.ids().len(), self.cells.len());
        if old >= stops {
            return 0;
        }
        self.cells
            .extend_from_within(row.start as usize..row.end as usize);
        self.cells.resize(first + stops.max(2 * old), UNREACHED);
        if old == 0 {
            self.cells[first + stop as usize] = cost;
        }
        self.layers[layer as usize].row = Run::since(first, &self.cells);
        8 + stops / 2
    }
}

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

pub(super) struct Search<'s, 'a> {
    pub binder: &'s mut Binder<'a>,
    pub atlas: &'s mut Atlas,
    pub frontier: &'s mut Frontier,
    pub goal: &'s Condition,
    pub effort: Effort,
    pub guide: Option<Guide>,
    pub stats: Stats,
    /// What each visit adds to a layer's estimate.
    pub impatience: f64,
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
            if pace.spent() - began >= next_guide {
                next_guide = self.reguide(LEAST_GUIDE.max(pace.spent() - began)).await?;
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
                    report(self.stats);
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

    fn bytes(&self) -> usize {
        let guide = self.guide.as_ref().map_or(0, Guide::bytes);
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
        frontier.next.clear();
        self.atlas.first_reach = self.effort.reach;
        self.atlas.open(self.binder, self.goal, true)?;
        let stop = self.atlas.stop(0);
        self.arrive(0.0, stop, 0, Via::Start);
        Ok(())
    }

    /// Makes a better guide, and says when the next is due.
    #[cold]
    async fn reguide(&mut self, spent: u64) -> Outcome<u64> {
        let is_greedy = self.effort.is_greedy;
        let guide = crate::pace::apart(Guide::new(self.binder, self.goal, spent, is_greedy)).await;
        let Some(guide) = guide.filter(|it| it.is_informed || !self.effort.needs_guide) else {
            return if self.effort.needs_guide {
                Err(Declined)
            } else {
                Ok(u64::MAX)
            };
        };
        let is_final = guide.is_final || is_greedy && guide.is_informed;
        self.guide = Some(guide);
        for layer in 0..self.frontier.layers.len() {
            self.load(layer as u32);
            let here = std::mem::take(&mut self.frontier.here);
            self.frontier.layers[layer].estimate = self.estimate(&here);
            self.frontier.here = here;
            self.binder.pace.work(24).await;
        }
        let Frontier {
            layers,
            arrivals,
            queue,
            ..
        } = &mut *self.frontier;
        if is_greedy && layers[0].estimate.is_finite() {
            self.impatience = IMPATIENCE * layers[0].estimate;
        }
        let renewed = queue.drain().map(|Reverse(key)| {
            let Arrival { cost, layer, .. } = arrivals[key as u32 as usize];
            let priority = cost + layers[layer as usize].estimate;
            Reverse(u128::from(priority.to_bits()) << 64 | u128::from(key as u32))
        });
        *queue = renewed.collect();
        self.binder.pace.charge(4 * queue.len());
        Ok(if is_final {
            u64::MAX
        } else {
            GUIDE_GROWTH * spent
        })
    }

    #[inline]
    fn estimate(&mut self, state: &[u64]) -> f64 {
        let Some(guide) = &mut self.guide else {
            return 0.0;
        };
        self.stats.evaluated += 1;
        self.binder.pace.charge(12);
        guide.estimate(state) * if self.effort.is_greedy { GREED } else { 1.0 }
    }

    /// Puts a layer in `here`, and makes `next` as wide.
    #[inline(always)]
    fn load(&mut self, layer: u32) {
        let Frontier {
            states, here, next, ..
        } = &mut *self.frontier;
        let (stored, initial) = (states.get(layer), &self.binder.slots.initial);
        here.resize(initial.len(), 0);
        next.resize(initial.len(), 0);
        for (at, (word, initial)) in here.iter_mut().zip(initial).enumerate() {
            *word = *stored.get(at).unwrap_or(initial);
        }
    }

    /// Expands arrivals until something else has to be done.
    fn advance(&mut self) -> Outcome<Turn> {
        while !self.binder.pace.is_due() {
            let Some(Reverse(key)) = self.frontier.queue.pop() else {
                return Ok(Turn::Ended(Ending::Exhausted));
            };
            self.binder.pace.charge(16);
            let id = key as u32;
            let arrival = self.frontier.arrivals[id as usize];
            if self.frontier.layers[arrival.layer as usize].estimate == f64::INFINITY {
                continue;
            }
            let (mut origin, mut needed) = (id, 0.0);
            if arrival.via == Via::Horizon {
                origin = arrival.parent;
                needed = arrival.cost;
            } else if !self.close(arrival) || !self.enter(arrival)? {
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
            let mut next = steps.start;
            while let Some(step) = self.passing(next, steps.end) {
                self.try_step(step, id, arrival)?;
                next = step + 1;
            }
        }
        Ok(None)
    }

    /// The first of some steps that passes its checks.
    #[inline(always)]
    fn passing(&self, start: u32, end: u32) -> Option<u32> {
        let (steps, here) = (&*self.binder.steps, &*self.frontier.here);
        let mut candidates = Run { start, end }.of(&steps.all).iter();
        (candidates.position(|step| steps.passes_checks(step, here))).map(|at| start + at as u32)
    }

    #[inline(always)]
    fn try_step(&mut self, id: u32, parent: u32, from: Arrival) -> Outcome<()> {
        if self.binder.steps.all[id as usize].is_pending && !self.complete(id, from)? {
            return Ok(());
        }
        let (binder, frontier) = (&mut *self.binder, &mut *self.frontier);
        let (step, states) = (
            &binder.steps.all[id as usize],
            (&*frontier.here, &mut *frontier.next),
        );
        let Some(cost) =
            (binder.steps).take(step, binder.slots, states, &mut binder.draft.scratch)?
        else {
            return Ok(());
        };
        let stop = match step.to {
            None => from.stop,
            Some(to) => {
                let place = self.atlas.place(binder, self.goal, to)?;
                binder.slots.widen(&mut frontier.here);
                binder.slots.widen(&mut frontier.next);
                self.atlas.stop(place)
            }
        };
        self.stats.generated += 1;
        if !(from.cost + cost).is_finite() {
            return Err(Declined);
        }
        self.arrive(from.cost + cost, stop, parent, Via::Step(id));
        Ok(())
    }

    /// Grounds the rest of a pending step if its condition holds, and says whether it then passes.
    #[cold]
    fn complete(&mut self, id: u32, from: Arrival) -> Outcome<bool> {
        let place = self.atlas.stops[from.stop as usize].place;
        self.binder.here = self.atlas.places[place as usize].object;
        let passes = self
            .binder
            .passes_when_complete(id, &mut self.frontier.here)?;
        self.binder.slots.widen(&mut self.frontier.next);
        Ok(passes)
    }

    /// Arrives at a stop, in the layer that is in `next`.
    #[inline(always)]
    fn arrive(&mut self, cost: f64, stop: u32, parent: u32, via: Via) {
        let Frontier { states, next, .. } = &mut *self.frontier;
        self.binder.pace.charge(20 + next.len());
        let (layer, is_new) = states.insert(self.binder.slots.trimmed(next));
        if is_new {
            let mut estimate = 0.0;
            if self.guide.is_some() {
                let next = std::mem::take(&mut self.frontier.next);
                estimate = self.estimate(&next);
                self.frontier.next = next;
            }
            let (row, visits) = (Run::default(), 0);
            (self.frontier.layers).push(Layer {
                row,
                stop,
                cost,
                estimate,
                visits,
            });
        } else if let Some(best) = self.frontier.cell(layer, stop) {
            if *best <= cost {
                return;
            }
            *best = cost;
        }
        let Layer {
            estimate, visits, ..
        } = self.frontier.layers[layer as usize];
        let arrival = Arrival {
            cost,
            layer,
            stop,
            parent,
            via,
        };
        self.frontier
            .enqueue(arrival, estimate + self.impatience * f64::from(visits));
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
        let layer = &mut frontier.layers[from.layer as usize];
        layer.visits += 1;
        let (row, estimate) = (
            layer.row,
            layer.estimate + self.impatience * f64::from(layer.visits),
        );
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
