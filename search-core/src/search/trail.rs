//! The states that a plan passes through.

use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::{Arc, OnceLock};

/// Lists all of a plan's states, given the first. It changes nothing, so a panic spoils nothing.
struct Lister<State>(AssertUnwindSafe<Arc<ListFn<State>>>);

type ListFn<State> = dyn Fn(&State) -> Vec<State> + Send + Sync;

impl<State> Clone for Lister<State> {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(Arc::clone(&self.0)))
    }
}

/// The start, and the state after each action.
#[derive(Clone)]
pub(crate) struct Trail<State>(Form<State>);

#[derive(Clone)]
enum Form<State> {
    Listed(Vec<State>),
    Deferred {
        ends: [State; 2],
        lister: Lister<State>,
        listed: OnceLock<Vec<State>>,
    },
}

impl<State> Trail<State> {
    pub fn listed(states: Vec<State>) -> Self {
        Self(Form::Listed(states))
    }

    /// Most callers want only the actions, and a long plan's states may not fit in memory.
    pub fn deferred(
        ends: [State; 2],
        list: impl Fn(&State) -> Vec<State> + Send + Sync + 'static,
    ) -> Self {
        Self(Form::Deferred {
            ends,
            lister: Lister(AssertUnwindSafe(Arc::new(list))),
            listed: OnceLock::new(),
        })
    }

    pub fn states(&self) -> &[State] {
        match &self.0 {
            Form::Listed(states) => states,
            Form::Deferred {
                ends,
                lister,
                listed,
            } => listed.get_or_init(|| (*lister.0)(&ends[0])),
        }
    }

    /// The first state and the last.
    pub fn ends(&self) -> [&State; 2] {
        match &self.0 {
            Form::Listed(states) => [&states[0], &states[states.len() - 1]],
            Form::Deferred { ends, .. } => ends.each_ref(),
        }
    }
}

impl<State: PartialEq> Trail<State> {
    /// Whether two trails of the same actions are the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            (Form::Listed(own), Form::Listed(others)) => own == others,
            // The start and the actions decide the rest.
            _ => self.ends() == other.ends(),
        }
    }
}

impl<State: fmt::Debug> fmt::Debug for Trail<State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Form::Listed(states) => states.fmt(f),
            Form::Deferred {
                ends: [start, end], ..
            } => f.debug_list().entry(start).entry(&..).entry(end).finish(),
        }
    }
}
