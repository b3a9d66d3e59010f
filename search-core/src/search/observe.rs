//! Watching a search.

use std::fmt::{self, Debug};
use std::io::{self, Write};

/// Sees a search as it goes. `()` is the observer that is absent, and costs nothing.
///
/// ```
/// # use search_core::prelude::*;
/// use search_core::search::Observer;
///
/// struct Edges(Vec<(u32, u32)>);
///
/// impl<A, C> Observer<u32, A, C> for Edges {
///     fn generated(&mut self, from: &u32, _: &A, to: &u32, _: C) {
///         self.0.push((*from, *to));
///     }
/// }
///
/// let problem = FnProblem::new(0, |&n: &u32| [((), n + 1, 1)], |&n| n == 2);
/// let mut edges = Edges(Vec::new());
/// Search::depth_first().start(&problem).with_observer(&mut edges).finish()?;
/// assert_eq!(edges.0, [(0, 1), (1, 2)]);
/// # Ok::<(), NoPlan>(())
/// ```
pub trait Observer<State, Action, Cost> {
    #[doc(hidden)]
    const PRESENT: bool = true;

    /// A state was taken from the frontier, to be tested and then expanded.
    fn taken(&mut self, _visit: &Visit<'_, State>) {}

    /// An expansion produced a move, which may lead to a repeated or a hopeless state. In the
    /// backward half of a bidirectional search, `to` is a predecessor.
    fn generated(&mut self, _from: &State, _action: &Action, _to: &State, _cost: Cost) {}
}

impl<State, Action, Cost> Observer<State, Action, Cost> for () {
    const PRESENT: bool = false;
}

impl<State, Action, Cost, O: Observer<State, Action, Cost>> Observer<State, Action, Cost>
    for &mut O
{
    const PRESENT: bool = O::PRESENT;

    fn taken(&mut self, visit: &Visit<'_, State>) {
        O::taken(self, visit);
    }

    fn generated(&mut self, from: &State, action: &Action, to: &State, cost: Cost) {
        O::generated(self, from, action, to, cost);
    }
}

/// The observer that [`Run::observe`](super::Run::observe) makes of a closure.
#[derive(Clone, Debug)]
pub struct OnTaken<W>(pub(super) W);

impl<State, Action, Cost, W: FnMut(&Visit<'_, State>)> Observer<State, Action, Cost>
    for OnTaken<W>
{
    fn taken(&mut self, visit: &Visit<'_, State>) {
        self.0(visit);
    }
}

/// The moment at which a state is taken from the frontier. See [`Run::observe`](super::Run::observe).
pub struct Visit<'a, State> {
    pub(super) state: &'a State,
    pub(super) round: usize,
    pub(super) waiting: &'a dyn Fn() -> Vec<&'a State>,
}

impl<'a, State> Visit<'a, State> {
    /// The state taken.
    #[must_use]
    pub fn state(&self) -> &'a State {
        self.state
    }

    /// How often the search has begun again, with a deeper bound or a wider beam.
    #[must_use]
    pub fn round(&self) -> usize {
        self.round
    }

    /// The frontier as it was: the state taken, then those that wait, best first. It is listed only
    /// when you ask.
    #[must_use]
    pub fn frontier(&self) -> Vec<&'a State> {
        std::iter::once(self.state)
            .chain((self.waiting)())
            .collect()
    }
}

impl<State: Debug> Debug for Visit<'_, State> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut visit = f.debug_struct("Visit");
        visit
            .field("state", self.state)
            .field("round", &self.round)
            .finish_non_exhaustive()
    }
}

/// An observer that writes the frontier each time a state is taken, with that state first.
///
/// ```
/// # use search_core::prelude::*;
/// let tree = FnProblem::new(1, |&n: &u32| [((), 2 * n, 1), ((), 2 * n + 1, 1)], |&n| n == 3);
/// let mut tracer = Tracer::new(Vec::new()); // or `std::io::stdout()`
/// Search::breadth_first().start(&tree).with_observer(&mut tracer).finish()?;
/// assert_eq!(tracer.finish()?, b"1: [1]\n2: [2, 3]\n3: [3, 4, 5]\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Tracer<W> {
    out: io::Result<W>,
    taken: u64,
    round: usize,
}

impl<W: Write> Tracer<W> {
    /// A tracer that writes to `out`.
    pub fn new(out: W) -> Self {
        Self {
            out: Ok(out),
            taken: 0,
            round: 0,
        }
    }

    /// Gives the writer back.
    ///
    /// # Errors
    /// The first error in writing, after which the tracer was silent and the search went on.
    pub fn finish(self) -> io::Result<W> {
        self.out
    }
}

impl<State: Debug, Action, Cost, W: Write> Observer<State, Action, Cost> for Tracer<W> {
    fn taken(&mut self, visit: &Visit<'_, State>) {
        let Ok(out) = &mut self.out else { return };
        let is_new_round = std::mem::replace(&mut self.round, visit.round) != visit.round;
        let heading = if is_new_round { "starting again\n" } else { "" };
        self.taken += 1;
        if let Err(error) = writeln!(out, "{heading}{}: {:?}", self.taken, visit.frontier()) {
            self.out = Err(error);
        }
    }
}
