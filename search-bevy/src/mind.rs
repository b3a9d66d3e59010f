//! The part of an agent that plans. It never touches the world, so it can work on any thread.

use std::task::{Poll, ready};
use std::time::Duration;

use search_core::{Follower, Planner};

use crate::reading::{AgentProblem, Reading, Source};
use crate::{AgentError, Outcome};

pub(crate) type Answer<A> = Result<Option<A>, AgentError>;

pub(crate) struct Mind<P: AgentProblem> {
    pub follower: Follower<P>,
    /// The problems of the last reading, in order of priority.
    pub goals: Vec<P>,
    /// A reading that the follower has yet to be given.
    unread: Option<Source<P>>,
    /// What thinking came to, until it is acted on.
    pub answer: Option<Answer<P::Action>>,
    /// The action that the follower gave last.
    given: Option<P::Action>,
    /// That action was reported as finished.
    has_finished: bool,
}

impl<P: AgentProblem> Mind<P> {
    pub fn new(planner: Option<&Planner>) -> Self {
        let mut follower = Follower::prioritized([]);
        if let Some(planner) = planner {
            follower = follower.planner(planner.clone());
        }
        Self {
            follower,
            goals: Vec::new(),
            unread: None,
            answer: None,
            given: None,
            has_finished: false,
        }
    }

    pub fn hear(&mut self, action: &P::Action, outcome: Outcome) {
        self.has_finished = outcome == Outcome::Finished && self.given.as_ref() == Some(action);
    }

    pub fn read(&mut self, reading: Result<Reading<P>, AgentError>) {
        match reading {
            Ok(reading) => self.unread = Some(reading.0),
            Err(error) => (self.unread, self.answer) = (None, Some(Err(error))),
        }
    }

    /// Works towards an answer for about a slice, or with none until it has one.
    pub fn think(&mut self, slice: Option<Duration>) {
        if self.answer.is_none()
            && let Poll::Ready(answer) = self.decide(slice)
        {
            self.given = answer.as_ref().ok().cloned().flatten();
            self.answer = Some(answer);
        }
    }

    fn decide(&mut self, mut slice: Option<Duration>) -> Poll<Answer<P::Action>> {
        if let Some(Source::Building(building)) = &mut self.unread {
            let built = ready!(match slice {
                Some(slice) => {
                    let began = std::time::Instant::now();
                    (building.advance_for(slice)).map(|built| (built, began.elapsed()))
                }
                None => (building.advance(u64::MAX)).map(|built| (built, Duration::ZERO)),
            });
            let problem = built.0.map_err(AgentError::Problem)?;
            slice = slice.map(|slice| slice.saturating_sub(built.1));
            self.unread = Some(Source::Goals(vec![problem]));
        }
        if let Some(Source::Goals(goals)) = self.unread.take() {
            if !std::mem::take(&mut self.has_finished) {
                self.follower.retract();
            }
            self.follower.switch_to_goals(goals.iter().cloned());
            (self.goals, self.given) = (goals, None);
        }
        let Some(state) = self.goals.first().map(P::start) else {
            return Poll::Ready(Ok(None));
        };
        match slice {
            Some(slice) => self.follower.next_action_within(&state, slice),
            None => Poll::Ready(self.follower.next_action(&state)),
        }
        .map_err(AgentError::from)
    }
}
