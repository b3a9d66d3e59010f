//! Searches the lifted model, and grounds only what the search comes to.
//!
//! It serves two kinds of problem: those so small that grounding would take longer than the
//! search, and those in which one actor moves over a map. Operators are ground for one place at a
//! time, the search branches over the places that matter ([`atlas`]), and a long search is led by
//! the problem without its map ([`guide`]).
//!
//! It is optimal unless it is told to be greedy. It has a budget of work, and it *declines* whatever
//! it cannot judge, such as a step that fails to evaluate. The problem is then ground in full.

mod atlas;
mod binder;
mod blocks;
mod build;
mod census;
mod effects;
mod frontier;
mod guide;
mod landmarks;
mod outline;
mod queue;
mod resources;
mod roads;
mod search;
mod slots;
mod sources;
mod states;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod walk;

use search_model::costs::Price;
use smallvec::SmallVec;

pub(crate) use census::{Census, gives_all_for, lacks_no_value};
pub(crate) use outline::Outline;
pub(crate) use table::Table;

use crate::ground::CallRecord;
use crate::model::{Condition, Costs, GroundAtom, Instance, Step, StepRef, Value};
use crate::pace::Pace;
use crate::search::{Limit, NoPlan, Stats};
use crate::task::Lists;
use atlas::Atlas;
use binder::Binder;
use frontier::Frontier;
use search::{Ending, Estimator, Search};
use walk::{Move, Walker};

/// The work of looking an atom up, of trying a binding, and of a call of a block.
const ATOM_WORK: usize = 8;
const BINDING_WORK: usize = 16;
const BLOCK_WORK: usize = 16;
/// The most bindings tried for one place, which takes a millisecond or two.
const MOST_TRIES: usize = 1 << 15;
/// Larger buffers are freed, not kept for the domain's next search.
const MOST_BYTES_KEPT: usize = 1 << 20;

/// The problem has to be ground in full.
#[derive(Clone, Copy, Debug)]
struct Declined;

type Outcome<T> = Result<T, Declined>;

/// A start and a goal of a problem that need not be ground.
#[derive(Clone, Copy)]
pub(crate) struct Errand<'a> {
    pub instance: &'a Instance,
    pub outline: &'a Outline,
    pub table: &'a Table,
    pub calls: &'a CallRecord,
    /// How the start differs from the problem's own.
    pub changes: &'a [(GroundAtom, Value)],
    pub goal: &'a Condition,
}

/// How far a search is to go.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    pub work: u64,
    pub expansions: u64,
    /// Any plan will do.
    pub is_greedy: bool,
    /// It gives up early if it has neither a guide that sees the goal nor many waypoints to skip.
    pub needs_guide: bool,
    /// The expansions after which it begins to compare states by their resources.
    pub compare_after: u64,
    /// The work after which it first gets a guide.
    pub guide_after: u64,
    /// The waypoints that the first look for a place's legs goes through.
    pub reach: u32,
}

/// A plan, as steps of the lifted model.
#[derive(Clone, Debug)]
pub(crate) struct Itinerary {
    /// Each operator, followed by its arguments.
    steps: Lists<u32>,
    pub cost: Price,
    pub stats: Stats,
}

impl Itinerary {
    /// The plan of no steps.
    pub fn empty(costs: Costs, stats: Stats) -> Self {
        let (steps, cost) = (Lists::default(), costs.nothing());
        Self { steps, cost, stats }
    }

    pub fn steps(&self) -> impl ExactSizeIterator<Item = StepRef<'_>> {
        self.steps.iter().map(|step| StepRef {
            operator: step[0],
            args: &step[1..],
        })
    }
}

/// The buffers of a search. They hold nothing of one search that the next reads.
#[derive(Default)]
struct Memory {
    slots: slots::Slots,
    steps: steps::Steps,
    blocks: blocks::Blocks,
    indexes: sources::Indexes,
    draft: steps::Draft,
    atlas: Atlas,
    frontier: Frontier,
    moves: Vec<Move>,
}

/// What is left of [`Memory`] once a binder has its share.
type Rest<'m> = (&'m mut Atlas, &'m mut Frontier, &'m mut Vec<Move>);

impl<'a> Errand<'a> {
    /// `None` if it is left to the planners. It reports its statistics at each pause, and at its end.
    pub async fn search(
        self,
        effort: Effort,
        pace: &Pace,
        report: &mut (dyn FnMut(Stats) + Send),
    ) -> Option<Result<Itinerary, NoPlan>> {
        let mut memory = self.outline.spares.take().unwrap_or_default();
        let outcome = {
            let (mut binder, (atlas, frontier, moves)) = self.binder(&mut memory, pace);
            let mut search = Search {
                binder: &mut binder,
                atlas,
                frontier,
                goal: self.goal,
                effort,
                estimator: Estimator::default(),
                stats: Stats::default(),
                bound: 0.0,
            };
            let ending = search.run(report).await;
            report(search.stats());
            ending.and_then(|ending| self.conclude(search, ending, moves))
        };
        pace.set_bytes(0);
        self.give_back(memory);
        outcome.ok()
    }

    fn conclude(
        self,
        search: Search<'_, '_>,
        ending: Ending,
        moves: &mut Vec<Move>,
    ) -> Outcome<Result<Itinerary, NoPlan>> {
        match ending {
            Ending::Found(arrival) => search.moves_to(arrival, moves),
            Ending::Exhausted if search.binder.steps.may_fail => return Err(Declined),
            Ending::Exhausted => return Ok(Err(NoPlan::Unsolvable)),
            Ending::OutOfExpansions => return Ok(Err(Limit::Expansions.into())),
        }
        let (stats, is_guided) = (search.stats(), search.estimator.guide.is_some());
        let mut walker = self.walker(search.binder, search.atlas, search.frontier);
        walker.trim(moves, search.effort.is_greedy && is_guided)?;
        walker.itinerary(moves, stats).map(Ok)
    }

    /// Whether the constraints allow the start, if that can be told.
    pub fn allows_start(self) -> Option<bool> {
        self.at_start(|walker, _| walker.is_allowed())
    }

    /// Whether the goal holds at the start, if that can be told.
    pub fn starts_at_goal(self) -> Option<bool> {
        self.at_start(|walker, _| walker.is_at_goal())
    }

    /// A plan made of some of `steps`, in their order, if there plainly is one.
    pub fn mend(self, steps: &[Step]) -> Option<Itinerary> {
        self.at_start(|walker, moves| {
            walker.mend(steps, moves)?.then_some(()).ok_or(Declined)?;
            walker.trim(moves, true)?;
            walker.itinerary(moves, Stats::default())
        })
    }

    fn at_start<T>(
        self,
        walk: impl FnOnce(&mut Walker<'_, '_>, &mut Vec<Move>) -> Outcome<T>,
    ) -> Option<T> {
        let (mut memory, pace) = (
            self.outline.spares.take().unwrap_or_default(),
            Pace::default(),
        );
        let outcome = {
            let (mut binder, (atlas, frontier, moves)) = self.binder(&mut memory, &pace);
            atlas.open(&mut binder, self.goal, false).and_then(|()| {
                let mut walker = self.walker(&mut binder, atlas, frontier);
                walker.restart();
                walk(&mut walker, moves)
            })
        };
        self.give_back(memory);
        outcome.ok()
    }

    fn walker<'w, 'b>(
        self,
        binder: &'w mut Binder<'b>,
        atlas: &'w mut Atlas,
        frontier: &'w mut Frontier,
    ) -> Walker<'w, 'b>
    where
        'a: 'w,
    {
        let (goal, place, cost) = (self.goal, 0, 0.0);
        Walker {
            binder,
            atlas,
            frontier,
            goal,
            place,
            cost,
        }
    }

    fn binder<'m>(self, memory: &'m mut Memory, pace: &'m Pace) -> (Binder<'m>, Rest<'m>)
    where
        'a: 'm,
    {
        let Self {
            instance,
            outline,
            table,
            ..
        } = self;
        memory.slots.reset(table.dense_codes());
        memory.steps.reset(instance.domain.costs == Costs::Real);
        memory.indexes.clear();
        memory.blocks.reset(self.calls.is_empty());
        let start = table::Start::new(table, self.changes);
        let here = outline.mover.and_then(|mover| start.place(instance, mover));
        let binder = Binder {
            instance,
            outline,
            start,
            pace,
            record: self.calls,
            calls: None,
            blocks: &mut memory.blocks,
            mover: here.and(outline.mover),
            here: here.unwrap_or(0),
            abstraction: None,
            slots: &mut memory.slots,
            steps: &mut memory.steps,
            indexes: &mut memory.indexes,
            draft: &mut memory.draft,
            binding: SmallVec::new(),
            listed_by: SmallVec::new(),
            tries_left: MOST_TRIES,
            is_guarded: false,
        };
        (
            binder,
            (&mut memory.atlas, &mut memory.frontier, &mut memory.moves),
        )
    }

    fn give_back(self, memory: Box<Memory>) {
        let Memory {
            slots,
            steps,
            indexes,
            atlas,
            frontier,
            ..
        } = &*memory;
        let bytes = slots.bytes() + steps.bytes() + atlas.bytes() + frontier.bytes();
        if bytes + memory.blocks.bytes() + size_of_val(&*indexes.pairs) <= MOST_BYTES_KEPT {
            self.outline.spares.give_back(memory);
        }
    }
}
