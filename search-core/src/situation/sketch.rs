//! Decides which problems are searched [on demand](crate::on_demand), and runs that search before
//! the planners. The choice depends on the problem, the start and the goal alone.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use super::footing::Aim;
use super::world::World;
use super::{Situation, State};
use crate::engines::{Request, Strategy, Worker, suits_tables};
use crate::ground::{Leniency, ProblemError};
use crate::job::log::decided;
use crate::job::{Control, Route};
use crate::model::{Condition, Instance, Step};
use crate::on_demand::{
    Census, Effort, Errand, Itinerary, Outline, Table, gives_all_for, lacks_no_value,
};
use crate::pace::apart;
use crate::search::{Limits, NoPlan, Stats, Trail, Watch};
use crate::support::lock;

/// A problem is tiny if it has at most this many steps for each place, and bindings in all. Above
/// that, the grounder's reachability and its index of the steps pay.
const TINY: (u64, u64) = (160, 4096);
/// A problem that reads the program's own world is light up to this many bindings.
const MOST_LIGHT: u64 = 1 << 24;
/// Routes pay for a problem that is ground once it has this many places.
const LEAST_PLACES: u64 = 16;
/// The tables that replanning keeps are quicker than routes, unless they have numbers to guess at,
/// and each state has this many moves.
const MOST_MOVES_FOR_TABLES: u64 = 32;
/// The work that the search gets, and how much more for each step of the problem: for the cheapest
/// plan and for any, each without a map and with one. Grounding takes about 200 for each step.
const CHEAPEST: [(u64, u64); 2] = [(96_000, 32), (400_000, 400)];
const ANY: [(u64, u64); 2] = [(24_000, 8), (64_000, 200)];

/// By this many expansions most numbers have been seen, and few states have been wasted.
const COMPARE_AFTER: u64 = 24;
/// A guide costs about as much as a search of this work, which is all that most agents need.
const GUIDE_AFTER: u64 = 24_000;
/// The waypoints that are gone through at first to find a place's neighbours.
const FIRST_REACH: u32 = 128;

/// What a search on demand needs of a problem.
#[derive(Debug)]
pub(crate) struct Sketch {
    outline: Shared,
    pub(super) table: Table,
    census: Census,
    /// From its own start, it is searched on demand whatever its map.
    is_light: bool,
    /// What the search for the cheapest plan from its own start came to.
    answer: OnceLock<Answer>,
}

#[derive(Debug)]
enum Shared {
    Domain(&'static Outline),
    Own(Box<Outline>),
}

#[derive(Debug)]
pub(super) struct Answer {
    itinerary: Option<Arc<Itinerary>>,
    stats: Stats,
    work: u64,
}

impl Sketch {
    /// For a `problem!`, if that may be light. `has_givens` says that its domain has any.
    pub fn if_light(
        instance: &Instance,
        outline: &'static Outline,
        has_givens: bool,
    ) -> Option<Self> {
        let reads_world = has_givens || outline.has_candidates();
        if !instance.is_classical() || !reads_world && instance.init.len() as u64 > TINY.1 {
            return None;
        }
        let mut sketch = Self::new(instance, Shared::Domain(outline))?;
        let Census {
            steps,
            bindings,
            places,
            ..
        } = sketch.census;
        sketch.is_light = steps / places.max(1) <= TINY.0 && bindings <= TINY.1
            || reads_world && places > 0 && bindings <= MOST_LIGHT;
        Some(sketch)
    }

    /// For any other problem, if it may have routes.
    fn if_mapped(instance: &Instance) -> Option<Self> {
        let is_large = |members: &Vec<_>| members.len() as u64 >= LEAST_PLACES;
        if !instance.members.iter().any(is_large) || !instance.is_classical() {
            return None;
        }
        let outline = Outline::with_moves(&instance.domain)?;
        Self::new(instance, Shared::Own(Box::new(outline)))
    }

    fn new(instance: &Instance, outline: Shared) -> Option<Self> {
        let table = Table::new(instance, outline.get())?;
        Some(Self {
            census: Census::new(instance, outline.get(), &table),
            outline,
            table,
            is_light: false,
            answer: OnceLock::new(),
        })
    }

    /// Whether most steps only move the one actor.
    fn has_routes(&self) -> bool {
        self.census.moves > 0 && self.census.moves >= self.census.steps / 3
    }
}

impl Shared {
    #[inline]
    fn get(&self) -> &Outline {
        match self {
            Self::Domain(outline) => outline,
            Self::Own(outline) => outline,
        }
    }
}

impl World {
    #[inline]
    pub fn sketch(&self) -> Option<&Sketch> {
        let make = || Sketch::if_mapped(&self.instance).filter(|_| self.leniency.is_none());
        self.sketch.get_or_init(make).as_ref()
    }

    /// Its own start and goal.
    fn errand<'a>(&'a self, sketch: &'a Sketch) -> Errand<'a> {
        Errand {
            instance: &self.instance,
            outline: sketch.outline.get(),
            table: &sketch.table,
            calls: &self.calls,
            changes: &[],
            goal: &self.instance.goal,
        }
    }

    /// Whether it is plain that grounding would find no mistake.
    fn is_sound(&self, sketch: &Sketch) -> bool {
        lacks_no_value(&self.instance, sketch.outline.get(), &sketch.table)
            && (self.instance.domain.constraints.is_empty()
                || self.errand(sketch).allows_start() == Some(true))
    }
}

impl Situation {
    /// Builds a `problem!`, and leaves it unground if it is light. `rest` is what is left of the limits.
    pub(crate) fn sketched(
        instance: Instance,
        sketch: Option<Sketch>,
        limits: &Limits,
        rest: Option<&Watch>,
    ) -> Result<Self, ProblemError> {
        let world = World::unground(instance, limits, Leniency::default(), sketch);
        // Whoever sets limits on building is told of them now, unless no small limit would matter.
        let may_wait = |sketch: &&Sketch| {
            sketch.is_light
                && (sketch.census.bindings <= TINY.0
                    || limits.are_default()
                    || sketch.census.bindings > TINY.1)
        };
        let sketch = world.sketch.get().and_then(Option::as_ref);
        if sketch
            .filter(may_wait)
            .is_some_and(|sketch| world.is_sound(sketch))
        {
            let start = State::initial(world);
            return Ok(Self {
                goal: Aim::own(start.world()),
                start,
                recovering: false,
                tasks: None,
            });
        }
        Self::on(world.ground(rest)?)
    }

    /// Its goal from the problem's own start.
    #[inline]
    fn errand<'a>(&'a self, sketch: &'a Sketch) -> Errand<'a> {
        Errand {
            goal: self.goal(),
            ..self.start.world().errand(sketch)
        }
    }

    /// Whether another goal can be left unground too.
    pub(super) fn may_wait_with(&self, goal: &Condition) -> bool {
        self.unground()
            .is_some_and(|it| gives_all_for(goal, it.instance, it.outline, it.table))
    }

    /// Its start and goal, while the problem has not been ground.
    pub(super) fn unground(&self) -> Option<Errand<'_>> {
        let world = self.start.world();
        if self.goal.ground().is_some() || world.is_ground() || self.tasks.is_some() {
            return None;
        }
        Some(self.errand(world.sketch()?))
    }

    /// Whether the problem has yet to be ground.
    pub(crate) fn is_unground(&self) -> bool {
        self.unground().is_some()
    }

    /// Whether it begins at a light problem's own start.
    #[inline]
    fn is_light(&self, sketch: &Sketch) -> bool {
        sketch.is_light && self.start.is_initial()
    }

    #[inline]
    fn routes_pay(&self, sketch: &Sketch) -> bool {
        let Census { places, moves, .. } = sketch.census;
        places >= LEAST_PLACES
            && (self.start.is_initial() || {
                let task = &self.goal.grounding.task;
                !suits_tables(task)
                    || !task.numbers.is_empty() && moves / places >= MOST_MOVES_FOR_TABLES
            })
    }

    /// How far a search on demand is to go, if the strategy begins with one.
    #[inline]
    pub(crate) fn effort(&self, strategy: Strategy, limits: &Limits) -> Option<Effort> {
        let is_greedy = match strategy {
            Strategy::Optimal | Strategy::Anytime | Strategy::InOrder | Strategy::Patient(_) => {
                false
            }
            Strategy::Fast => true,
            _ => return None,
        };
        let sketch = self.start.world().sketch()?;
        let (is_light, has_routes) = (self.is_light(sketch), sketch.has_routes());
        if !(is_light || has_routes && self.routes_pay(sketch))
            || !self.wishes().is_empty()
            || self.tasks.is_some()
            || (self.goal.ground()).is_some_and(|goal| !goal.variant.lasting.is_empty())
        {
            return None;
        }
        let is_large = sketch.census.bindings > TINY.1;
        let (base, more) =
            if is_greedy { ANY } else { CHEAPEST }[usize::from(sketch.census.places > 0)];
        Some(Effort {
            work: base + more * sketch.census.steps.min(MOST_LIGHT),
            expansions: limits.expansions,
            is_greedy,
            compare_after: COMPARE_AFTER,
            guide_after: GUIDE_AFTER,
            reach: FIRST_REACH,
            needs_guide: !is_light || !is_large && (is_greedy || strategy == Strategy::Anytime),
        })
    }

    /// Searches on demand. A plan is left in the report.
    async fn search_on_demand(
        &self,
        effort: Effort,
        control: &Control,
    ) -> Option<Result<(), NoPlan>> {
        let (world, pace) = (self.start.world(), &control.pace);
        let sketch = world.sketch()?;
        let answer = self.goal.answer(&sketch.answer);
        let is_kept =
            !effort.is_greedy && effort.needs_guide != sketch.is_light && self.start.is_initial();
        let known = (answer.get()).filter(|it| is_kept && it.stats.expanded < effort.expansions);
        let (itinerary, stats) = match known {
            Some(known) => {
                pace.charge(known.work as usize);
                (known.itinerary.clone(), known.stats)
            }
            None => {
                let errand = Errand {
                    changes: &self.start.changes(),
                    ..self.errand(sketch)
                };
                let report = &mut |stats| lock(&control.report).stats = stats;
                let (itinerary, stats) = match errand.search(effort, pace, report).await {
                    Some(Ok(itinerary)) => {
                        let stats = itinerary.stats;
                        (Some(Arc::new(itinerary)), stats)
                    }
                    Some(Err(verdict)) => return Some(Err(verdict)),
                    None => (None, control.stats()),
                };
                if is_kept {
                    let (itinerary, work) = (itinerary.clone(), pace.spent());
                    _ = answer.set(Answer {
                        itinerary,
                        stats,
                        work,
                    });
                }
                (itinerary, stats)
            }
        };
        let report = &mut *lock(&control.report);
        (report.stats, report.itinerary) = (stats, itinerary);
        report.itinerary.as_ref().map(|_| Ok(()))
    }

    /// Searches on demand, if there is an `effort` for that, and else grounds the problem. Says
    /// whether a plan is in the report.
    pub(super) async fn begin(
        &self,
        effort: Option<Effort>,
        control: &Control,
    ) -> Result<bool, NoPlan> {
        if let Some(effort) = effort
            && let Some(outcome) = self.search_on_demand(effort, control).await
        {
            decided!(in control, "a search on demand has settled it");
            return outcome.map(|()| true);
        }
        apart(self.start.world().ground_for(control)).await;
        (control.grounding_bytes).store(self.grounding_bytes(), Relaxed);
        // The planners' turns must not depend on whether it was ground already.
        control.pace.pause().await;
        Ok(false)
    }

    /// Like [`Strategy::pursue`], for a situation that is searched on demand or is not ground yet.
    /// If the report has an itinerary, the route is empty.
    pub(super) async fn pursue(
        &self,
        strategy: Strategy,
        effort: Option<Effort>,
        control: &Control,
    ) -> Result<Route, NoPlan> {
        if self.begin(effort, control).await? {
            return Ok(Route::new());
        }
        let start = self.packed_start();
        let request = Request {
            is_searched: effort.is_some_and(|it| !it.is_greedy && control.pace.spent() > it.work),
            ..self.goal.request(&start)
        };
        apart(strategy.pursue(request, control, Worker::ALONE)).await
    }

    /// Likewise for [`Strategy::route`].
    pub(crate) fn route_or_itinerary(
        &self,
        (strategy, effort): (Strategy, Option<Effort>),
        limits: &Limits,
        threads: usize,
    ) -> Result<(Found, Stats), NoPlan> {
        let (watch, control) = (limits.watch(), strategy.control(limits, threads));
        let check = || watch.check_holding(control.pace.bytes(), self.grounding_bytes());
        watch.check(0, 0)?;
        let outcome = if threads == 1 || strategy != Strategy::Fast {
            (control.pace).finish(
                std::pin::pin!(self.pursue(strategy, effort, &control)),
                check,
            )
        } else if control.pace.finish(self.begin(effort, &control), check)?? {
            Ok(Ok(Route::new()))
        } else {
            let start = self.packed_start();
            let (route, stats) =
                strategy.route(self.goal.request(&start), &watch.rest(), threads)?;
            return Ok((Found::Route(route), stats));
        };
        let (route, stats) = control.conclude(outcome)?;
        let itinerary = lock(&control.report).itinerary.take();
        Ok((
            itinerary.map_or(Found::Route(route), Found::Itinerary),
            stats,
        ))
    }

    /// The memory of its grounding, if it has one yet.
    pub(super) fn grounding_bytes(&self) -> usize {
        match self.goal.ground().is_some() || self.start.world().is_ground() {
            true => self.goal.grounding.bytes(),
            false => self.start.world().sketch().map_or(0, |it| it.table.bytes()),
        }
    }

    /// From a light problem's own start: a plan made of some of `steps`, if there plainly is one.
    pub(crate) fn mend_on_demand(
        &self,
        steps: impl Iterator<Item = Step>,
    ) -> Option<Option<Arc<Itinerary>>> {
        let world = self.start.world();
        let sketch = world.sketch().filter(|it| self.is_light(it))?;
        let is_plain = self.wishes().is_empty() && self.tasks.is_none();
        is_plain.then(|| {
            self.errand(sketch)
                .mend(&steps.collect::<Vec<_>>())
                .map(Arc::new)
        })
    }

    /// The states of an itinerary. They are worked out when they are asked for.
    pub(crate) fn trail_along(&self, itinerary: Arc<Itinerary>) -> Trail<State> {
        let situation = self.clone();
        Trail::unexplored(self.start.clone(), move |start, wants_all| {
            let mut states = vec![start.clone()];
            for step in itinerary.steps() {
                let next = situation.take_step(&states[states.len() - 1], &step.into());
                states.truncate(if wants_all { states.len() } else { 0 });
                states.push(next.expect("the itinerary has been replayed once").0);
            }
            states
        })
    }
}

/// A plan, on the problem's own task or on the lifted model.
pub(crate) enum Found {
    Route(Route),
    Itinerary(Arc<Itinerary>),
}
