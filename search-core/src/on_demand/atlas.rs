//! The places that have come into view, and the routes between those that matter.
//!
//! A place *matters* if the actor can do more there than move on, or if the goal or a constraint
//! depends on its being there. Any other is a *waypoint*. A *leg* is a cheapest way from one place
//! to another that matters, with only waypoints between them. Nothing but the actor's place changes
//! along it, so a cheapest plan needs no other way between the two.

use super::binder::Binder;
use super::outline::Group;
use super::queue::Queue;
use super::steps::{Label, Run, Step};
use super::{MOST_TRIES, Outcome};
use crate::model::{Condition, ObjectId, Term};

const NONE: u32 = u32::MAX;
/// Each look for a place's legs goes through this many times the waypoints of the last.
const GROWTH: u32 = 8;

#[derive(Clone, Copy)]
pub(super) struct Place {
    pub object: ObjectId,
    /// What can be done here, other than to take a road.
    pub steps: Run,
    pub violations: Run,
    /// The goal, if it can hold here.
    pub goal: Option<u32>,
    matters: bool,
    /// The roads among its local steps, and then those of the operators that are always roads.
    roads: [Run; 2],
    has_roads: bool,
    stop: u32,
    /// The latest look that came here, at what cost, and by which hop.
    look: u32,
    distance: f64,
    hop: u32,
}

/// A place at which a search holds states.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub place: u32,
    pub legs: Run,
    /// Every leg that costs less than this is known. It is negative until they have been looked for.
    pub horizon: f64,
    /// How many waypoints the next look may go through.
    reach: u32,
}

/// A step that only moves the actor, in any state.
#[derive(Clone, Copy)]
pub(super) struct Road {
    pub to: ObjectId,
    pub label: Label,
    pub cost: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Leg {
    pub stop: u32,
    /// The last of its hops.
    pub hop: u32,
    pub cost: f64,
}

/// A road of a leg, and the hop before it.
#[derive(Clone, Copy)]
struct Hop {
    road: u32,
    previous: u32,
}

#[derive(Default)]
pub(super) struct Atlas {
    pub places: Vec<Place>,
    pub stops: Vec<Stop>,
    pub roads: Vec<Road>,
    pub legs: Vec<Leg>,
    hops: Vec<Hop>,
    /// The position in `places` of each object.
    seen: Vec<u32>,
    /// The steps and violations that do not depend on the place.
    pub steps: Run,
    pub violations: Run,
    /// The goal, unless it depends on the place.
    goal: Option<Option<u32>>,
    /// The one place at which the goal can hold, if it names that.
    destination: Option<ObjectId>,
    /// A step that does not depend on the place can be taken before a leg as well as after it.
    pub commutes: bool,
    pub first_reach: u32,
    has_steps: bool,
    looks: u32,
    waypoints: Queue,
    found: Vec<u32>,
}

impl Atlas {
    /// Grounds what does not depend on the place, and then the binder's place, as the first. For
    /// a search, that includes the steps.
    pub fn open(
        &mut self,
        binder: &mut Binder<'_>,
        goal: &Condition,
        has_steps: bool,
    ) -> Outcome<()> {
        self.has_steps = has_steps;
        self.places.clear();
        self.stops.clear();
        self.roads.clear();
        self.legs.clear();
        self.hops.clear();
        self.seen.clear();
        let (outline, has_mover) = (binder.outline, binder.mover.is_some());
        self.seen.resize(
            if has_mover {
                binder.start.table.objects()
            } else {
                1
            },
            NONE,
        );
        self.looks = 0;
        self.commutes = !outline.local_constraints.contains(&true);
        self.steps = self.ground(binder, |group| !has_mover || group == Group::Anywhere)?;
        self.violations = binder.violations(false)?;
        let mut is_local = false;
        if has_mover {
            goal.for_each_read(&mut |read, _| is_local |= outline.symbols[read as usize].is_local);
        }
        binder.binding.clear();
        self.goal = (!is_local).then(|| binder.condition(goal)).transpose()?;
        self.destination = match (binder.mover, goal) {
            (Some(mover), Condition::And(parts)) => {
                parts.iter().find_map(|it| match mover.place_in(it)? {
                    Term::Object(place) => Some(place),
                    Term::Variable(_) => None,
                })
            }
            _ => None,
        };
        self.place(binder, goal, binder.here).map(drop)
    }

    /// Grounds some operators for the binder's place, and gives their steps that are not roads.
    #[inline(never)]
    fn ground(
        &mut self,
        binder: &mut Binder<'_>,
        is_wanted: impl Fn(Group) -> bool,
    ) -> Outcome<Run> {
        binder.tries_left = MOST_TRIES;
        let first = binder.steps.all.len();
        for (operator, schema) in binder.outline.schemas.iter().enumerate() {
            if !self.has_steps || !is_wanted(schema.group) {
                continue;
            }
            match (binder.mover, schema.marker, schema.destination) {
                (Some(_), Some(marker), _) if binder.lacks(marker) => binder.pace.charge(4),
                (Some(_), _, Some(slot)) => binder.roads(operator, slot, &mut self.roads)?,
                _ => self.ground_operator(binder, operator)?,
            }
        }
        Ok(Run::since(first, &binder.steps.all))
    }

    #[inline(never)]
    fn ground_operator(&mut self, binder: &mut Binder<'_>, operator: usize) -> Outcome<()> {
        binder.operator(operator, &mut |binder, step: Step| {
            let changes_nothing =
                step.changes.is_empty() && step.extra.is_none() && !step.is_pending;
            match step.to {
                None if changes_nothing => {}
                Some(to) if changes_nothing && step.checks.is_empty() => {
                    let (label, cost) = (step.label, step.cost);
                    self.roads.push(Road { to, label, cost });
                }
                _ => _ = binder.steps.push(step),
            }
        })
    }

    /// The place of an object, with all ground that can be done there.
    #[inline]
    pub fn place(
        &mut self,
        binder: &mut Binder<'_>,
        goal: &Condition,
        object: ObjectId,
    ) -> Outcome<u32> {
        match self.seen[object as usize] {
            NONE => self.discover(binder, goal, object),
            place => Ok(place),
        }
    }

    #[inline(never)]
    fn discover(
        &mut self,
        binder: &mut Binder<'_>,
        goal: &Condition,
        object: ObjectId,
    ) -> Outcome<u32> {
        binder.here = object;
        let (first_road, has_mover) = (self.roads.len(), binder.mover.is_some());
        let (mut steps, mut violations) = Default::default();
        if has_mover {
            steps = self.ground(binder, |group| group == Group::Local)?;
            if !self.commutes {
                violations = binder.violations(true)?;
            }
        }
        binder.binding.clear();
        let own_goal = match self.goal {
            Some(anywhere) => anywhere,
            None if self.destination.is_some_and(|only| only != object) => None,
            None => binder.condition(goal)?,
        };
        self.seen[object as usize] = self.places.len() as u32;
        self.places.push(Place {
            object,
            steps,
            violations,
            goal: own_goal,
            matters: !steps.is_empty()
                || !violations.is_empty()
                || self.goal.is_none() && own_goal.is_some()
                || !self.commutes && !self.steps.is_empty(),
            roads: [Run::since(first_road, &self.roads), Run::default()],
            has_roads: !has_mover,
            stop: NONE,
            look: 0,
            distance: 0.0,
            hop: NONE,
        });
        Ok(self.places.len() as u32 - 1)
    }

    /// Makes a place a stop, if it is not one yet.
    #[inline]
    pub fn stop(&mut self, place: u32) -> u32 {
        let stop = &mut self.places[place as usize].stop;
        if *stop == NONE {
            *stop = self.stops.len() as u32;
            self.stops.push(Stop {
                place,
                legs: Run::default(),
                horizon: -1.0,
                reach: self.first_reach,
            });
        }
        *stop
    }

    #[inline]
    fn roads_from(&mut self, binder: &mut Binder<'_>, place: u32) -> Outcome<[Run; 2]> {
        if !self.places[place as usize].has_roads {
            binder.here = self.places[place as usize].object;
            let first = self.roads.len();
            // A road is left over as a step only if it cannot be evaluated, or is too dear.
            if !self
                .ground(binder, |group| group == Group::Road)?
                .is_empty()
            {
                return Err(super::Declined);
            }
            let place = &mut self.places[place as usize];
            (place.roads[1], place.has_roads) = (Run::since(first, &self.roads), true);
        }
        Ok(self.places[place as usize].roads)
    }

    /// Looks further for the legs from a stop, by Dijkstra's algorithm through the waypoints.
    pub async fn look(
        &mut self,
        binder: &mut Binder<'_>,
        goal: &Condition,
        stop: u32,
    ) -> Outcome<()> {
        let Stop {
            place: origin,
            reach,
            ..
        } = self.stops[stop as usize];
        self.looks += 1;
        self.found.clear();
        self.waypoints.clear();
        let own = &mut self.places[origin as usize];
        (own.look, own.distance, own.hop) = (self.looks, 0.0, NONE);
        let (mut horizon, mut next) = (f64::INFINITY, Some(origin));
        for passed in 0.. {
            let Some(place) = next else { break };
            if passed > reach {
                horizon = self.places[place as usize].distance;
                break;
            }
            let work = self.pass(binder, goal, place)?;
            binder.pace.work(work).await;
            next = self.nearest_waypoint();
        }
        let first = self.legs.len();
        for at in 0..self.found.len() {
            let place = self.found[at];
            let Place {
                hop,
                distance: cost,
                ..
            } = self.places[place as usize];
            let stop = self.stop(place);
            self.legs.push(Leg { stop, hop, cost });
        }
        self.stops[stop as usize] = Stop {
            place: origin,
            legs: Run::since(first, &self.legs),
            horizon,
            reach: reach.saturating_mul(GROWTH),
        };
        Ok(())
    }

    fn nearest_waypoint(&mut self) -> Option<u32> {
        loop {
            let (distance, place) = self.waypoints.pop()?;
            if distance == self.places[place as usize].distance {
                return Some(place);
            }
        }
    }

    /// Follows each road from a place, and gives the work of that.
    fn pass(&mut self, binder: &mut Binder<'_>, goal: &Condition, from: u32) -> Outcome<usize> {
        let Place {
            distance,
            hop: previous,
            ..
        } = self.places[from as usize];
        let mut work = 16;
        for roads in self.roads_from(binder, from)? {
            work += 4 * roads.ids().len();
            for road in roads.ids() {
                let Road { to, cost, .. } = self.roads[road as usize];
                let (id, distance) = (self.place(binder, goal, to)?, distance + cost);
                let place = &mut self.places[id as usize];
                let is_new = std::mem::replace(&mut place.look, self.looks) != self.looks;
                if !is_new && place.distance <= distance {
                    continue;
                }
                (place.distance, place.hop) = (distance, self.hops.len() as u32);
                self.hops.push(Hop { road, previous });
                if !place.matters {
                    self.waypoints.push(distance, id);
                } else if is_new {
                    self.found.push(id);
                }
            }
        }
        Ok(work)
    }

    /// The roads of a leg, from the last to the first.
    pub fn roads_back(&self, leg: u32) -> impl Iterator<Item = u32> {
        let hop = |at: u32| self.hops.get(at as usize);
        let last = hop(self.legs[leg as usize].hop);
        std::iter::successors(last, move |it| hop(it.previous)).map(|hop| hop.road)
    }

    /// The mean cost of the roads that have been seen.
    pub fn usual_road(&self) -> f64 {
        self.roads.iter().map(|road| road.cost).sum::<f64>() / self.roads.len().max(1) as f64
    }

    /// Whether the goal can hold in a state only if it held before the last leg.
    pub fn goal_is_anywhere(&self) -> bool {
        self.goal.is_some()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.places)
            + size_of_val(&*self.stops)
            + size_of_val(&*self.roads)
            + size_of_val(&*self.legs)
            + size_of_val(&*self.hops)
            + size_of_val(&*self.seen)
    }
}
