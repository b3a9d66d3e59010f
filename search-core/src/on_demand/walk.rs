//! Takes moves one after another from the start: to vouch for a plan, to trim it, or to mend one.

use search_model::costs::Price;

use super::atlas::Atlas;
use super::binder::Binder;
use super::build::Trust;
use super::frontier::Frontier;
use super::{Itinerary, MOST_TRIES, Outcome};
use crate::model::{Condition, Step, StepRef};
use crate::search::Stats;
use crate::task::Lists;

/// The most work spent on trimming a plan, or on trying the endings of an old one.
const MOST_WORK: u64 = 200_000;

#[derive(Clone, Copy)]
pub(super) enum Move {
    Step(u32),
    Road(u32),
}

pub(super) struct Walker<'w, 'a> {
    pub binder: &'w mut Binder<'a>,
    pub atlas: &'w mut Atlas,
    /// Lends its two states.
    pub frontier: &'w mut Frontier,
    pub goal: &'w Condition,
    pub place: u32,
    pub cost: f64,
}

impl Walker<'_, '_> {
    /// Goes back to the start, whose place was the first to be seen.
    pub fn restart(&mut self) {
        self.frontier.here.clone_from(&self.binder.slots.initial);
        self.binder.listed_by.clear();
        (self.place, self.cost) = (0, 0.0);
    }

    /// Whether the constraints allow the present state.
    pub fn is_allowed(&self) -> Outcome<bool> {
        let violations = [
            self.atlas.places[self.place as usize].violations,
            self.atlas.violations,
        ];
        self.binder.allows(violations, &self.frontier.here)
    }

    pub fn is_at_goal(&self) -> Outcome<bool> {
        let holds = |goal| {
            self.binder
                .steps
                .admits(goal, self.binder.slots, &self.frontier.here)
        };
        self.atlas.places[self.place as usize]
            .goal
            .map_or(Ok(false), holds)
    }

    /// Takes a move that was ground for the present place, if it applies.
    fn take(&mut self, next: Move) -> Outcome<bool> {
        let (
            binder,
            Frontier {
                here, next: after, ..
            },
        ) = (&mut *self.binder, &mut *self.frontier);
        binder.pace.charge(16);
        let (cost, to) = match next {
            Move::Road(road) => {
                after.clone_from(here);
                let road = self.atlas.roads[road as usize];
                (road.cost, Some(road.to))
            }
            Move::Step(id) => {
                let step = &binder.steps.all[id as usize];
                if !binder.steps.passes_checks(step, here)
                    || step.is_pending && !binder.passes_when_complete(id, here)?
                {
                    return Ok(false);
                }
                after.resize(here.len(), 0);
                let step = &binder.steps.all[id as usize];
                match (binder.steps).take(
                    step,
                    binder.slots,
                    (here, after),
                    &mut binder.draft.scratch,
                )? {
                    Some(cost) => (cost, step.to),
                    None => return Ok(false),
                }
            }
        };
        let place = to.map_or(Ok(self.place), |to| self.atlas.place(binder, self.goal, to))?;
        binder.slots.widen(after);
        let violations = [
            self.atlas.places[place as usize].violations,
            self.atlas.violations,
        ];
        let is_allowed =
            binder.outline.local_constraints.is_empty() || binder.allows(violations, after)?;
        if is_allowed {
            std::mem::swap(here, after);
            (self.place, self.cost) = (place, self.cost + cost);
        }
        binder.slots.widen(here);
        Ok(is_allowed)
    }

    /// The cost of moves that lead from the start to the goal.
    pub fn replay(&mut self, moves: &[Move]) -> Outcome<Option<f64>> {
        self.restart();
        for &next in moves {
            if !self.take(next)? {
                return Ok(None);
            }
        }
        Ok(self.is_at_goal()?.then_some(self.cost))
    }

    /// Drops each free step that the plan can do without. If it `may_be_wasteful`, it does so for
    /// any step that leaves the actor where it is, too.
    pub fn trim(&mut self, moves: &mut Vec<Move>, may_be_wasteful: bool) -> Outcome<()> {
        if !may_be_wasteful && !moves.iter().any(|&it| self.may_be_free(it)) {
            return Ok(());
        }
        let Some(mut cost) = self.replay(moves)? else {
            return Ok(());
        };
        let (until, mut kept, mut at) = (self.binder.pace.spent() + MOST_WORK, Vec::new(), 0);
        while at < moves.len() && self.binder.pace.spent() < until {
            let reaches_goal = match (self.stays(moves[at]), self.may_be_free(moves[at])) {
                (true, is_free) if is_free || may_be_wasteful => {
                    self.do_without(moves, at, &mut kept)
                }
                // The later steps are then taken elsewhere, and must be ground anew.
                (false, true) => {
                    let others = (0..moves.len()).filter(|&other| other != at);
                    let steps: Vec<_> = others.map(|it| self.named(moves[it]).into()).collect();
                    self.follow(&steps, false, &mut kept)
                }
                _ => Ok(false),
            };
            at += 1;
            if matches!(reaches_goal, Ok(true)) && self.cost <= cost {
                (cost, at) = (self.cost, 0);
                std::mem::swap(moves, &mut kept);
            }
        }
        Ok(())
    }

    /// Takes the moves but one, and but the later ones that stay in place and then do not apply.
    fn do_without(
        &mut self,
        moves: &[Move],
        dropped: usize,
        kept: &mut Vec<Move>,
    ) -> Outcome<bool> {
        self.restart();
        kept.clear();
        for &next in moves[..dropped].iter().chain(&moves[dropped + 1..]) {
            if self.take(next)? {
                kept.push(next);
            } else if !self.stays(next) {
                return Ok(false);
            }
        }
        self.is_at_goal()
    }

    fn may_be_free(&self, next: Move) -> bool {
        0.0 == match next {
            Move::Step(step) => self.binder.steps.all[step as usize].cost,
            Move::Road(road) => self.atlas.roads[road as usize].cost,
        }
    }

    fn named(&self, next: Move) -> StepRef<'_> {
        self.binder.steps.named(match next {
            Move::Step(step) => self.binder.steps.all[step as usize].label,
            Move::Road(road) => self.atlas.roads[road as usize].label,
        })
    }

    fn stays(&self, next: Move) -> bool {
        matches!(next, Move::Step(step) if self.binder.steps.all[step as usize].to.is_none())
    }

    /// Leaves in `moves` some of `steps`, in their order, that lead to the goal, if there plainly are such.
    pub fn mend(&mut self, steps: &[Step], moves: &mut Vec<Move>) -> Outcome<bool> {
        let until = self.binder.pace.spent() + MOST_WORK;
        for from in (0..steps.len()).rev() {
            if self.binder.pace.spent() < until && self.follow(&steps[from..], false, moves)? {
                return Ok(true);
            }
        }
        self.follow(steps, true, moves)
    }

    /// Takes steps until the goal holds, and says whether it does. A step that does not apply is
    /// left out if it `may_skip`.
    fn follow(&mut self, steps: &[Step], may_skip: bool, moves: &mut Vec<Move>) -> Outcome<bool> {
        self.restart();
        moves.clear();
        let mut steps = steps.iter();
        while !self.is_at_goal()? {
            let Some(step) = steps.next() else {
                return Ok(false);
            };
            let binder = &mut *self.binder;
            (binder.here, binder.tries_left) =
                (self.atlas.places[self.place as usize].object, MOST_TRIES);
            binder.binding = step.args[..].into();
            let ground = binder.step(step.operator as usize, Trust::Nothing)?;
            let next = ground.map(|step| Move::Step(binder.steps.push(step)));
            binder.slots.widen(&mut self.frontier.here);
            match next {
                Some(next) if self.take(next)? => moves.push(next),
                _ if may_skip => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    /// The plan of some moves, if they are one.
    pub fn itinerary(&mut self, moves: &[Move], stats: Stats) -> Outcome<Itinerary> {
        let cost = self
            .replay(moves)?
            .filter(|cost| cost.is_finite())
            .ok_or(super::Declined)?;
        let mut steps = Lists::with_capacity(moves.len(), 3 * moves.len());
        for &next in moves {
            let step = self.named(next);
            steps.push(std::iter::once(step.operator).chain(step.args.iter().copied()));
        }
        let cost = match self.binder.steps.has_real_costs {
            true => Price::Real(cost),
            false => Price::Units(cost as u64),
        };
        Ok(Itinerary { steps, cost, stats })
    }
}
