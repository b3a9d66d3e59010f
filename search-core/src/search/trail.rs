//! The states that a plan passes through.

use std::panic::{AssertUnwindSafe, RefUnwindSafe};
use std::sync::{Arc, OnceLock};

/// Lists all of a plan's states, given the first.
type Lister<State> = dyn Fn(&State) -> Vec<State> + Send + Sync + RefUnwindSafe;

/// Lists a plan's states from the first: all of them, or only the last.
type Explorer<State> = dyn Fn(&State, bool) -> Vec<State> + Send + Sync + RefUnwindSafe;

pub(crate) struct Unexplored<State, List: ?Sized> {
    start: State,
    /// The last state alone, and all of them.
    listed: [OnceLock<Vec<State>>; 2],
    list: List,
}

impl<State> Unexplored<State, Explorer<State>> {
    fn listed(&self, wants_all: bool) -> &[State] {
        self.listed[usize::from(wants_all)].get_or_init(|| (self.list)(&self.start, wants_all))
    }
}

/// The start, and the state after each action.
#[derive(Clone)]
pub(crate) enum Trail<State> {
    Listed(Vec<State>),
    Deferred {
        ends: [State; 2],
        lister: Arc<Lister<State>>,
        listed: OnceLock<Vec<State>>,
    },
    /// Not even the last state is known.
    Unexplored(Arc<Unexplored<State, Explorer<State>>>),
}

impl<State> Trail<State> {
    /// Most callers want only the actions, and a long plan's states may not fit in memory.
    pub fn deferred(
        ends: [State; 2],
        list: impl Fn(&State) -> Vec<State> + Send + Sync + 'static,
    ) -> Self {
        // Listing changes nothing, so a panic spoils nothing.
        let list = AssertUnwindSafe(list);
        Self::Deferred {
            ends,
            lister: Arc::new(move |start| (*list)(start)),
            listed: OnceLock::new(),
        }
    }

    pub fn unexplored(
        start: State,
        list: impl Fn(&State, bool) -> Vec<State> + Send + Sync + 'static,
    ) -> Self {
        let list = AssertUnwindSafe(list);
        Self::Unexplored(Arc::new(Unexplored {
            start,
            listed: Default::default(),
            list: move |start: &State, wants_all| (*list)(start, wants_all),
        }))
    }

    pub fn start(&self) -> &State {
        match self {
            Self::Unexplored(trail) => &trail.start,
            _ => self.ends()[0],
        }
    }

    pub fn states(&self) -> &[State] {
        match self {
            Self::Listed(states) => states,
            Self::Deferred {
                ends,
                lister,
                listed,
            } => listed.get_or_init(|| lister(&ends[0])),
            Self::Unexplored(trail) => trail.listed(true),
        }
    }

    /// The first state and the last.
    pub fn ends(&self) -> [&State; 2] {
        match self {
            Self::Listed(states) => [&states[0], &states[states.len() - 1]],
            Self::Deferred { ends, .. } => ends.each_ref(),
            Self::Unexplored(trail) => [&trail.start, &trail.listed(false)[0]],
        }
    }
}

impl<State: PartialEq> Trail<State> {
    /// Whether two trails of the same actions are the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Listed(own), Self::Listed(others)) => own == others,
            // The start and the actions decide the rest.
            _ => self.ends() == other.ends(),
        }
    }
}
