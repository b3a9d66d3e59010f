//! Follows a plan through a world that does not always do as it was told.

mod course;
mod mend;
mod missions;
mod switch;

use std::task::{Poll, ready};
use std::time::Duration;

use super::planner::Planner;
use super::planning::Planning;
use super::run::PlannerRun;
use crate::api::PlanCost;
use crate::engines::{Patience, Strategy};
use crate::ground::ProblemError;
use crate::search::NoPlan;
use crate::search::Problem;
use crate::situation::State;
use course::{Course, forgone_by};
use mend::mend;
use missions::Missions;

/// Why a [`Follower`] has no action to give.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FollowError {
    /// No plan can start from the observed state.
    #[error(transparent)]
    Problem(#[from] ProblemError),
    /// Some goals do not hold, and there is a plan for none of them. This is
    /// [`NoPlan::Unsolvable`] only if that was proved of them all.
    #[error(transparent)]
    NoPlan(#[from] NoPlan),
}

/// Takes the observed state, and gives the next action.
///
/// It keeps its plan while that still works, skips the steps that are no longer needed, and
/// otherwise plans again. It never assumes that an action was carried out: it goes by the state.
/// A state that breaks a `never` is [recovered from](Planning::recovering_from).
///
/// It takes the cheapest plan if that is found soon, and otherwise any. If neither is found after a
/// bounded amount of work, it turns to its next goal.
///
/// With tasks, it keeps its place in them and skips no step. After a surprise it plans again for
/// what is left of the tasks that it is in. If that fails it begins the innermost of them again,
/// then the one around that, and so on.
///
/// With wishes, it goes on while it finds a plan that beats stopping, even if the goal holds.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod camp {
///         state { has_wood; fire; }
///         op gather() { add: has_wood; }
///         op light() { pre: has_wood; add: fire; del: has_wood; }
///     }
/// }
/// problem! { struct Evening for camp { goal: fire; } }
///
/// let evening = Evening::new()?;
/// let mut follower = Follower::new(&evening);
/// let mut now = evening.start();
/// assert_eq!(follower.next_action(&now)?, Some(camp::Action::Gather));
///
/// // Someone else brings wood.
/// evening.set(&mut now, camp::has_wood(), true)?;
/// assert_eq!(follower.next_action(&now)?, Some(camp::Action::Light));
/// assert_eq!(follower.searches(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Follower<P: Problem> {
    goals: Vec<P>,
    /// The user's own choice, if there is one.
    planner: Option<Planner>,
    course: Option<Course<P>>,
    missions: Missions<P>,
    search: Option<Attempt<P>>,
    searches: u64,
    /// Why its goals could not be carried over to the problem that it was last switched to.
    refusal: Option<ProblemError>,
    /// For each goal with wishes, a state in which it holds and no plan was found to beat stopping.
    rests: Vec<(usize, State)>,
}

/// A search that a time slice has interrupted.
struct Attempt<P> {
    goal: usize,
    run: PlannerRun<P>,
    /// What the searches for the goals before it came to.
    verdict: Option<NoPlan>,
    /// The world moved while they ran.
    is_doubtful: bool,
    round: Round,
}

/// One pass over the goals.
#[derive(Clone, Copy)]
struct Round {
    patience: Patience,
    /// Some search ran out of that.
    has_given_up: bool,
}

impl Round {
    const fn new(patience: Patience) -> Self {
        Self {
            patience,
            has_given_up: false,
        }
    }
}

type Answer<P> = Result<Option<<P as crate::Problem>::Action>, FollowError>;

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> Follower<P> {
    /// Pursues the problem's goal.
    #[must_use]
    pub fn new(problem: &P) -> Self {
        Self::prioritized([problem.clone()])
    }

    /// Pursues the first goal that does not hold and can be reached. Each is a copy of one problem,
    /// from [`with_goal`](crate::Typed::with_goal).
    ///
    /// A plan is dropped when an earlier goal comes within reach or stops holding, unless the plan
    /// itself was going to undo that goal.
    #[must_use]
    pub fn prioritized(goals: impl IntoIterator<Item = P>) -> Self {
        Self {
            goals: goals.into_iter().collect(),
            planner: None,
            course: None,
            missions: Missions::default(),
            search: None,
            searches: 0,
            refusal: None,
            rests: Vec::new(),
        }
    }

    /// Plans with this planner, for as long as that takes. Its limits apply to each search, and to
    /// grounding again after an edit.
    #[must_use]
    pub fn planner(mut self, planner: Planner) -> Self {
        self.planner = Some(planner);
        self
    }

    /// The action to take in `state`, or `None` if every goal holds and no wish is worth pursuing.
    ///
    /// # Errors
    /// See [`FollowError`].
    pub fn next_action(&mut self, state: &State) -> Result<Option<P::Action>, FollowError> {
        self.search = None;
        match self.decide(state, None) {
            Poll::Ready(answer) => answer,
            Poll::Pending => unreachable!("only a slice leaves a search unfinished"),
        }
    }

    /// Like [`next_action`](Self::next_action), but searches for about `slice` at most, and goes on
    /// from there in the next call. What it finds is checked against the state of that call.
    ///
    /// # Errors
    /// Those of [`next_action`](Self::next_action).
    pub fn next_action_within(
        &mut self,
        state: &State,
        slice: Duration,
    ) -> Poll<Result<Option<P::Action>, FollowError>> {
        self.decide(state, Some((std::time::Instant::now(), slice)))
    }

    /// The position of the goal that is being pursued.
    pub fn goal(&self) -> Option<usize> {
        (self.missions.goal()).or(self.course.as_ref().map(|course| course.goal))
    }

    /// What is left of the plan, beginning with the action that was last given.
    pub fn remaining(&self) -> &[P::Action] {
        let course = self.course.as_ref().map(Course::remaining);
        self.missions.remaining().or(course).unwrap_or_default()
    }

    /// How many searches it has begun.
    pub fn searches(&self) -> u64 {
        self.searches
    }

    fn decide(
        &mut self,
        state: &State,
        slice: Option<(std::time::Instant, Duration)>,
    ) -> Poll<Answer<P>> {
        if let Some(error) = &self.refusal {
            return Poll::Ready(Err(error.clone().into()));
        }
        if let Some(action) = self.missions.go_on(state) {
            return Poll::Ready(Ok(Some(action)));
        }
        let mut resumed = self
            .search
            .take()
            .filter(|attempt| !self.is_overtaken(attempt, state));
        if resumed.is_none()
            && self
                .course
                .as_mut()
                .is_some_and(|course| course.passes_through(state))
        {
            return Poll::Ready(Ok(self.remaining().first().cloned()));
        }
        // A proof about an earlier state is no proof about this one.
        let has_moved = resumed
            .as_ref()
            .is_some_and(|attempt| !attempt.run.problem().situation().starts_at(state));
        let is_doubtful = has_moved || resumed.as_ref().is_some_and(|attempt| attempt.is_doubtful);
        let weakened = |verdict| {
            if has_moved && verdict == NoPlan::Unsolvable {
                NoPlan::GaveUp
            } else {
                verdict
            }
        };
        let mut verdict = resumed
            .as_mut()
            .and_then(|attempt| attempt.verdict.take())
            .map(weakened);
        let mut goal = resumed.as_ref().map_or(0, |attempt| attempt.goal);
        let mut round = resumed
            .as_ref()
            .map_or(Round::new(Patience::Short), |attempt| attempt.round);
        loop {
            if goal == self.goals.len() && round.has_given_up && round.patience == Patience::Short {
                (goal, verdict, round) = (0, None, Round::new(Patience::Long));
            }
            let Some(problem) = self.goals.get(goal) else {
                break;
            };
            let patient = Planner::with(Strategy::Patient(round.patience));
            let planner = self.planner.as_ref().unwrap_or(&patient);
            if problem.situation().tasks().is_some() {
                problem
                    .situation()
                    .owns(state)
                    .then_some(())
                    .ok_or(ProblemError::ForeignState)?;
                let deadline = slice.and_then(|(began, slice)| began.checked_add(slice));
                let (search, searches) = ((planner, deadline), &mut self.searches);
                match ready!(
                    self.missions
                        .pursue((goal, problem), state, search, searches)
                ) {
                    Ok(None) => {}
                    Ok(action) => {
                        self.course = None;
                        return Poll::Ready(Ok(action));
                    }
                    Err(failure) => {
                        round.has_given_up |= failure == NoPlan::GaveUp && self.planner.is_none();
                        verdict = (verdict.filter(|earlier| *earlier != NoPlan::Unsolvable))
                            .or(Some(failure));
                    }
                }
                goal += 1;
                continue;
            }
            let watch = planner.limits.watch();
            let problem =
                problem.with_situation(problem.situation().restarted(state, true, Some(&watch))?);
            let interrupted = resumed.take().map(|attempt| attempt.run);
            let is_sacrificed = self
                .course
                .as_ref()
                .is_some_and(|course| course.sacrifices.get(goal) == Some(&true));
            if is_sacrificed || self.is_content(goal, &problem, state) {
                if self.course.take_if(|course| course.goal == goal).is_some() {
                    // What that plan undid is due again.
                    (goal, verdict) = (0, None);
                } else {
                    goal += 1;
                }
                continue;
            }
            let needs_review = is_doubtful && verdict.is_some();
            if let Some(course) = self.course.take_if(|course| course.goal == goal) {
                if let Some(plan) = mend(&problem, course.remaining(), course.forgone) {
                    return self.adopt(course.mended(problem, plan), needs_review);
                } else if course.sacrifices.contains(&true) {
                    (goal, verdict) = (0, None);
                    continue;
                }
            }

            let is_stale = interrupted.is_some();
            self.searches += u64::from(!is_stale);
            let result = match slice {
                None => planner.run(&problem),
                Some((began, slice)) => {
                    let mut run = interrupted.unwrap_or_else(|| planner.start(&problem));
                    let Poll::Ready(result) =
                        run.advance_for(slice.saturating_sub(began.elapsed()))
                    else {
                        self.search = Some(Attempt {
                            goal,
                            run,
                            verdict,
                            is_doubtful,
                            round,
                        });
                        return Poll::Pending;
                    };
                    result
                }
            };
            if let Ok(plan) = &result
                && plan.is_empty()
                && problem.try_is_goal(state) == Ok(true)
            {
                self.rests.retain(|rest| rest.0 != goal);
                self.rests.push((goal, plan.start().clone()));
                goal += 1;
                continue;
            }
            match result.map(|plan| {
                if is_stale {
                    let forgone = forgone_by(&problem, &plan);
                    mend(&problem, plan.actions(), forgone)
                } else {
                    Some(plan)
                }
            }) {
                Ok(Some(plan)) => {
                    let course = Course::new(problem, plan, &self.goals[..goal]);
                    return self.adopt(course, needs_review);
                }
                // The world has moved on while the search ran, so it starts again.
                Ok(None) => continue,
                Err(failure) => {
                    round.has_given_up |= failure == NoPlan::GaveUp && self.planner.is_none();
                    let failure = if is_stale { weakened(failure) } else { failure };
                    verdict = verdict
                        .filter(|earlier| *earlier != NoPlan::Unsolvable)
                        .or(Some(failure));
                }
            }
            goal += 1;
        }
        self.course = None;
        Poll::Ready(verdict.map_or(Ok(None), |verdict| Err(verdict.into())))
    }

    /// Whether a goal holds, and its wishes are known to give nothing more to do.
    fn is_content(&self, goal: usize, problem: &P, state: &State) -> bool {
        problem.try_is_goal(state) == Ok(true)
            && (problem.missed(state).is_empty()
                || (self.rests.iter()).any(|rest| rest.0 == goal && rest.1 == *state))
    }

    /// Whether an earlier goal has stopped holding since a search began.
    fn is_overtaken(&self, attempt: &Attempt<P>, state: &State) -> bool {
        let began = attempt.run.problem().situation().start_state();
        self.goals[..attempt.goal].iter().any(|earlier| {
            earlier.try_is_goal(began) == Ok(true) && earlier.try_is_goal(state) != Ok(true)
        })
    }

    /// Takes a course, and gives its first action.
    fn adopt(&mut self, mut course: Course<P>, needs_review: bool) -> Poll<Answer<P>> {
        course.needs_review = needs_review;
        self.course = Some(course);
        Poll::Ready(Ok(self.remaining().first().cloned()))
    }
}

impl<P: Planning<C> + Problem<Cost = C>, C: PlanCost> std::fmt::Debug for Follower<P> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let remaining: Vec<_> = self.remaining().iter().map(ToString::to_string).collect();
        f.debug_struct("Follower")
            .field("goal", &self.goal())
            .field("remaining", &remaining)
            .finish_non_exhaustive()
    }
}
