//! Keeps a place in some tasks while they are carried out, and repairs the plan after a surprise.

use std::cmp::Ordering;
use std::sync::Mutex;
use std::task::Poll;
use std::time::Instant;

use super::walk::{Position, Progress, Walk};
use super::{Errand, binding_for};
use crate::engines::Strategy;
use crate::job::{Control, Route};
use crate::lifted::Binding;
use crate::model::{Step, Value};
use crate::search::{Limits, NoPlan};
use crate::situation::{Run, Situation, State};
use crate::support::lock;

/// So many of the open tasks are begun again one by one. Beyond them, each attempt skips more.
const MOST_REOPENED_SINGLY: u32 = 32;

pub(crate) struct Mission {
    situation: Situation,
    /// How the program that `origin` and `choices` belong to binds parameters.
    binding: Binding,
    /// Where the tasks had come to when the plan was made, unless they had not begun, and the state then.
    origin: (Option<Position>, State),
    choices: Route,
    /// The plan's steps, unless it is known to be of no more use.
    steps: Option<Vec<Step>>,
    /// How many of them are behind us, and the state after those.
    taken: usize,
    here: State,
    /// The next step has been handed out.
    is_underway: bool,
    /// The steps were found for another problem, whose Rust blocks may give other answers.
    is_doubted: bool,
    /// A repair that a time slice has interrupted, with the state that it began in.
    // A mutex that is never contended makes it `Sync`.
    repair: Option<(Mutex<Run>, State)>,
    /// The last state from which no repair was found.
    failure: Option<(State, Strategy, NoPlan)>,
}

impl Mission {
    pub fn new(situation: &Situation) -> Self {
        let start = situation.start_state();
        Self {
            situation: situation.clone(),
            binding: Binding::Late,
            origin: (None, start.clone()),
            choices: Route::new(),
            steps: None,
            taken: 0,
            here: start.clone(),
            is_underway: false,
            is_doubted: false,
            repair: None,
            failure: None,
        }
    }

    /// What is left of the plan, beginning with the step to take now.
    pub fn remaining(&self) -> &[Step] {
        self.steps
            .as_ref()
            .map_or(&[], |steps| &steps[self.taken..])
    }

    /// Notes that the first of those is being carried out.
    pub fn hand_out(&mut self) {
        self.is_underway = true;
    }

    /// Notes that it has not been carried out after all.
    pub fn retract(&mut self) {
        self.is_underway = false;
    }

    /// Judges whether the step that was handed out has been taken, and says whether `state` is as planned.
    pub fn observe(&mut self, state: &State) -> bool {
        if std::mem::take(&mut self.is_underway)
            && self.situation.owns(state)
            && let Some(step) = self.remaining().first()
        {
            let expected = self.here.along([step.into()].into_iter(), false).remove(0);
            if *state == expected || *state != self.here && self.seems_taken(step, &expected, state)
            {
                (self.here, self.taken) = (expected, self.taken + 1);
            }
        }
        self.is_as_planned(state)
    }

    fn is_as_planned(&self, state: &State) -> bool {
        self.steps.is_some() && !self.is_doubted && *state == self.here
    }

    /// The same place in a problem that has the same tasks and the same objects.
    pub fn moved_to(mut self, fresh: &Situation) -> Option<Self> {
        let (old, new) = (self.situation.instance(), fresh.instance());
        let looks_alike =
            |&object: &u32| old.host.object_name(object) == new.host.object_name(object);
        let is_alike = self.situation.tasks() == fresh.tasks()
            && old.members == new.members
            && old.members.iter().flatten().all(looks_alike)
            && Errand::new(&self.situation, self.binding)
                .is_laid_out_like(Errand::new(fresh, self.binding));
        is_alike.then_some(())?;
        let rest = self.steps.as_ref().map(|_| self.remaining().to_vec());
        self.move_origin_here();
        let here = fresh.adopt(&self.here)?;
        Some(Self {
            situation: fresh.clone(),
            origin: (self.origin.0, here.clone()),
            steps: rest,
            here,
            is_doubted: true,
            repair: None,
            failure: None,
            ..self
        })
    }

    /// Whether a state that has surprised us shows the effects of a step.
    fn seems_taken(&self, step: &Step, expected: &State, state: &State) -> bool {
        let (mut discrete, mut numeric) = (Vec::new(), Vec::new());
        for atom in self.here.written_by(step.into()) {
            let [before, after, now] = [&self.here, expected, state].map(|it| it.get(&atom));
            let trend = |to: Option<Value>| to.cmp(&before);
            match after {
                _ if trend(after) == Ordering::Equal => {}
                Some(Value::Number(_) | Value::Real(_)) => {
                    numeric.push((now == after, trend(now) == trend(after)))
                }
                _ => discrete.push(now == after),
            }
        }
        // The world moves numbers by itself more often than it changes just the facts that a step does.
        match discrete[..] {
            [] => numeric.iter().any(|it| it.0) || numeric.iter().all(|it| it.1),
            _ if !discrete.contains(&false) => true,
            _ => discrete.contains(&true) && self.situation.take_step(state, step).is_err(),
        }
    }

    /// Makes sure that [`remaining`](Self::remaining) does the rest of the tasks from `state`, and
    /// counts each search that it begins.
    pub fn prepare(
        &mut self,
        state: &State,
        (strategy, limits): (Strategy, &Limits),
        deadline: Option<Instant>,
        searches: &mut u64,
    ) -> Poll<Result<(), NoPlan>> {
        if self.is_as_planned(state) {
            return Poll::Ready(Ok(()));
        }
        if self.origin.0.is_none() && self.steps.is_none() {
            self.binding = binding_for(strategy);
        }
        self.move_origin_here();
        self.is_doubted = false;
        if self.repair.is_none() && self.adopt(0, state) {
            return Poll::Ready(Ok(()));
        }
        loop {
            if let Some((.., verdict)) = self
                .failure
                .as_ref()
                .filter(|it| it.0 == *state && it.1 == strategy)
            {
                return Poll::Ready(Err(verdict.clone()));
            }
            let (run, began) = self.repair.take().unwrap_or_else(|| {
                *searches += 1;
                (
                    self.start_repair(state, strategy, limits).into(),
                    state.clone(),
                )
            });
            let outcome = {
                let mut run = lock(&run);
                run.work(&mut |_, _| deadline.is_some_and(|it| Instant::now() >= it));
                match (run.result(), &run.best) {
                    (Some(Err(NoPlan::Stopped(_))), Some(best)) => Some(Ok(best.clone())),
                    (result, _) => result.cloned(),
                }
            };
            match outcome {
                None => {
                    self.repair = Some((run, began));
                    return Poll::Pending;
                }
                Some(Ok(route)) => {
                    let reopened = lock(&lock(&run).control.report).partial.first().copied();
                    self.choices = route;
                    if self.adopt(reopened.unwrap_or(0), state) {
                        return Poll::Ready(Ok(()));
                    } else if began == *state {
                        return Poll::Ready(Err(crate::job::fault(
                            "a repair does not do its tasks",
                        )
                        .into()));
                    }
                }
                // A limit may not be met the next time.
                Some(Err(stop @ NoPlan::Stopped(_))) => return Poll::Ready(Err(stop)),
                Some(Err(verdict)) => self.failure = Some((began, strategy, verdict)),
            }
        }
    }

    /// Forgets the steps that are behind us, and keeps only the place that they have led to.
    fn move_origin_here(&mut self) {
        if self.steps.take().is_none() || self.taken == 0 {
            return;
        }
        let (position, start) = &self.origin;
        let errand = Errand::new(&self.situation, self.binding).from(start, position.as_ref());
        let (mut walk, mut choices) = (Walk::new(errand, false), &self.choices[..]);
        (0..self.taken).for_each(|_| _ = walk.advance(&mut choices, false));
        let (position, choices) = (walk.into_position(), Route::from_slice(choices));
        (self.origin, self.choices, self.taken) = ((Some(position), self.here.clone()), choices, 0);
    }

    /// Takes the choices for its plan, if they do the rest of the tasks from `state` once so many of
    /// the open ones have been begun again.
    fn adopt(&mut self, reopened: u32, state: &State) -> bool {
        let errand = Errand::new(&self.situation, self.binding);
        let mut position = self.origin.0.clone();
        (0..reopened).for_each(|_| _ = reopen(errand, &mut position));
        let (mut walk, mut choices) = (
            Walk::new(errand.from(state, position.as_ref()), false),
            &self.choices[..],
        );
        walk.machine.steps = Some(Vec::new());
        let mut progress = Progress::Stepped;
        while progress == Progress::Stepped {
            progress = walk.advance(&mut choices, true);
        }
        self.steps = walk
            .machine
            .steps
            .take()
            .filter(|_| progress == Progress::Done);
        drop(walk);
        if self.steps.is_some() {
            (self.origin, self.here, self.taken) = ((position, state.clone()), state.clone(), 0);
        }
        self.steps.is_some()
    }

    fn start_repair(&self, state: &State, strategy: Strategy, limits: &Limits) -> Run {
        let (situation, binding) = (self.situation.clone(), self.binding);
        let (state, position) = (state.clone(), self.origin.0.clone());
        Run::of(limits, &self.situation, move |control| async move {
            repair(
                Errand::new(&situation, binding),
                &state,
                position,
                strategy,
                &control,
            )
            .await
        })
    }
}

/// Begins the innermost open task again, and says whether there was one. Tasks that are all done
/// begin again from the first, since only a goal that has stopped holding can have brought that about.
fn reopen(errand: Errand<'_>, position: &mut Option<Position>) -> bool {
    match position {
        Some(at) if at.is_at_the_end(errand.program) => position.take().is_some(),
        Some(at) => at.reopen(errand.program),
        None => false,
    }
}

/// The choices that do the rest of the tasks, with as few of them begun again as it takes. It
/// reports that number as its partial route.
async fn repair(
    errand: Errand<'_>,
    state: &State,
    mut position: Option<Position>,
    strategy: Strategy,
    control: &Control,
) -> Result<Route, NoPlan> {
    let (mut verdict, mut reopened) = (NoPlan::Unsolvable, 0_u32);
    loop {
        lock(&control.report).partial = Route::from_slice(&[reopened]);
        match errand
            .from(state, position.as_ref())
            .pursue(strategy, control)
            .await
        {
            Err(NoPlan::Unsolvable) => {}
            Err(failure @ (NoPlan::GaveUp | NoPlan::Invalid(_))) => verdict = failure,
            outcome => return outcome,
        }
        let stride = reopened.saturating_sub(MOST_REOPENED_SINGLY).max(1);
        match (0..stride)
            .take_while(|_| reopen(errand, &mut position))
            .count() as u32
        {
            0 => return Err(verdict),
            1 => reopened += 1,
            more => (reopened, verdict) = (reopened + more, NoPlan::GaveUp),
        }
        control
            .pace
            .work(position.as_ref().map_or(0, |it| it.records.len()))
            .await;
    }
}
