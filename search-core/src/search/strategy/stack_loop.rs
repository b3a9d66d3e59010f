//! The loop behind the deepening searches: depth-first passes under a rising bound, over an explicit
//! stack. It holds only the current path and the siblings along it.

use super::{Context, Status};
use crate::search::route::Route;
use crate::search::rules::{Repeats, Ruling};
use crate::search::store::StateSet;
use crate::search::{Cost, Invalid, Observer, Problem, Stats, Visit};

/// What the bound is a bound on.
pub trait Measure<State, C> {
    type Length: Cost;
    const INFORMED: bool;
    /// No step is shorter, so a state this near the bound need not be expanded.
    const LEAST_STEP: Self::Length;

    fn step(cost: C) -> Self::Length;

    /// The length still to go. Unchecked.
    fn estimate(&self, state: &State) -> Self::Length;

    fn allows(&self, bound: Self::Length) -> bool;
}

struct Node<State, L> {
    state: State,
    length: L,
    estimate: L,
    depth: u32,
    /// The place of its move among the parent's successors.
    place: u32,
}

/// A node on the path. Those with one bucket form a chain, from the deepest up.
struct Frame<State, L> {
    node: Node<State, L>,
    hash: u32,
    next_in_bucket: u32,
}

const NO_FRAME: u32 = u32::MAX;
const BUCKETS_PER_FRAME: usize = 8;

pub struct StackLoop<State, L> {
    path: Vec<Frame<State, L>>,
    buckets: Vec<u32>,
    /// Within the bound and not yet taken; the next is last.
    waiting: Vec<Node<State, L>>,
    must_expand: bool,
    round: usize,
    previous_bound: Option<L>,
    bound: L,
    next_bound: Option<L>,
    /// Whether a path was set aside because its length overflowed.
    has_overflowed: bool,
    nearest: Nearest<State, L>,
    /// The most heap memory that one state was seen to own, sampled at each pause.
    heap_bytes: usize,
    pub stats: Stats,
}

/// The path to the least estimate so far.
struct Nearest<State, L> {
    estimate: Option<L>,
    steps: Vec<(State, u32)>,
    /// How much of it is still the current path, and need not be copied again.
    shared: usize,
}

impl<State: Clone, L: Cost> StackLoop<State, L> {
    pub fn new() -> Self {
        Self {
            path: Vec::with_capacity(16),
            buckets: vec![NO_FRAME; 8 * BUCKETS_PER_FRAME],
            waiting: Vec::with_capacity(8),
            must_expand: false,
            round: 0,
            previous_bound: None,
            bound: L::ZERO,
            next_bound: None,
            has_overflowed: false,
            nearest: Nearest {
                estimate: None,
                steps: Vec::new(),
                shared: 0,
            },
            heap_bytes: 0,
            stats: Stats::default(),
        }
    }

    /// Begins a pass, under a bound that is raised if need be to admit a start.
    pub fn begin<P, M, R, O>(
        &mut self,
        measure: &M,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid>
    where
        P: Problem<State = State>,
        M: Measure<State, P::Cost, Length = L>,
        R: Ruling<State>,
        O: Observer<State, P::Action, P::Cost>,
    {
        let mut seen = StateSet::default();
        context.starts(|context, state| {
            // The common single start needs no table.
            if let [only] = &self.waiting[..] {
                seen.insert(&only.state, context.rules);
            }
            if self.waiting.is_empty() || seen.insert(&state, context.rules) {
                self.stats.evaluated += u64::from(M::INFORMED);
                let estimate = measure.estimate(&state).validated()?;
                self.waiting.push(Node {
                    state,
                    length: L::ZERO,
                    estimate,
                    depth: 0,
                    place: 0,
                });
            }
            Ok(())
        })?;
        self.waiting.retain(|start| !start.estimate.is_unbounded());
        self.waiting.reverse();
        let mut least = None;
        for start in &self.waiting {
            lower(&mut least, start.estimate);
        }
        self.bound = least
            .filter(|&least| least > self.bound)
            .unwrap_or(self.bound);
        self.waiting.retain(|start| {
            let is_within = start.estimate <= self.bound;
            if !is_within {
                lower(&mut self.next_bound, start.estimate);
            }
            is_within
        });
        Ok(())
    }

    pub fn advance<P, M, R, O>(
        &mut self,
        measure: &M,
        context: &mut Context<'_, P, R, O>,
        mut steps: u64,
    ) -> Result<Status, Invalid>
    where
        P: Problem<State = State>,
        M: Measure<State, P::Cost, Length = L>,
        R: Ruling<State>,
        O: Observer<State, P::Action, P::Cost>,
    {
        loop {
            if self.must_expand {
                if steps == 0 {
                    let owned = context.problem.heap_bytes(&self.top().state);
                    self.heap_bytes = self.heap_bytes.max(owned);
                    return Ok(Status::Paused);
                }
                steps -= 1;
                self.must_expand = false;
                self.expand(measure, context)?;
            }
            let Some(node) = self.waiting.pop() else {
                return self.deepen(measure, context);
            };
            if !self.enter(node, context.rules) {
                continue;
            }
            if M::INFORMED {
                self.note_nearest();
            }
            if O::PRESENT {
                let waiting = || self.waiting.iter().rev().map(|node| &node.state).collect();
                let visit = Visit {
                    state: &self.top().state,
                    round: self.round,
                    waiting: &waiting,
                };
                context.observer.taken(&visit);
            }
            let least_next = self.top().length.plus_saturating(M::LEAST_STEP);
            self.must_expand = M::LEAST_STEP == L::ZERO || least_next <= self.bound;
            if !self.must_expand {
                lower(&mut self.next_bound, least_next);
            }
            if context.problem.try_is_goal(&self.top().state)? && self.path_is_new() {
                return Ok(Status::Found);
            }
        }
    }

    #[inline(always)]
    fn top(&self) -> &Node<State, L> {
        &self.path[self.path.len() - 1].node
    }

    #[inline(always)]
    fn expand<P, M, R, O>(
        &mut self,
        measure: &M,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid>
    where
        P: Problem<State = State>,
        M: Measure<State, P::Cost, Length = L>,
        R: Ruling<State>,
        O: Observer<State, P::Action, P::Cost>,
    {
        let Self {
            path,
            waiting,
            has_overflowed,
            ..
        } = self;
        let (rules, bound, first) = (context.rules, self.bound, waiting.len());
        let parent = &path[path.len() - 1].node;
        // Undoing the last move is the commonest loop, and catching it here saves an estimate.
        let back = path
            .get(path.len().wrapping_sub(2))
            .filter(|_| rules.repeats() != Repeats::Kept);
        let (mut generated, mut evaluated, mut fault) = (0, 0, None);
        let mut next_bound = self.next_bound;
        context.successors(
            &parent.state,
            #[inline(always)]
            |place, _, state, cost| {
                generated += 1;
                if back.is_some_and(|back| rules.same(&back.node.state, &state)) {
                    return;
                }
                evaluated += u64::from(M::INFORMED);
                let estimate = match measure.estimate(&state).validated() {
                    Ok(estimate) => estimate,
                    Err(error) => return fault = Some(error),
                };
                let length = parent.length.plus_saturating(M::step(cost));
                let total = length.plus_saturating(estimate);
                if total >= L::CEILING {
                    std::hint::cold_path();
                    let is_dead_end = estimate.is_unbounded();
                    if is_dead_end || parent.length.plus(M::step(cost)).is_err() {
                        return *has_overflowed |= !is_dead_end;
                    }
                }
                if total <= bound {
                    waiting.push(Node {
                        state,
                        length,
                        estimate,
                        depth: parent.depth + 1,
                        place,
                    });
                } else {
                    lower(&mut next_bound, total);
                }
            },
        )?;
        waiting[first..].reverse();
        self.next_bound = next_bound;
        self.stats.expanded += 1;
        self.stats.generated += generated;
        self.stats.evaluated += evaluated;
        fault.map_or(Ok(()), |fault| Err(fault.into()))
    }

    /// Backs up to the parent of `node` and steps into it, unless that closes a loop.
    #[inline(always)]
    fn enter(&mut self, node: Node<State, L>, rules: &impl Ruling<State>) -> bool {
        let (depth, mask) = (node.depth as usize, self.buckets.len() - 1);
        for frame in self.path[depth..].iter().rev() {
            self.buckets[frame.hash as usize & mask] = frame.next_in_bucket;
        }
        self.path.truncate(depth);
        self.nearest.shared = self.nearest.shared.min(depth);

        let checks_loops = rules.repeats() != Repeats::Kept;
        let hash = if checks_loops {
            rules.hash(&node.state)
        } else {
            0
        };
        let bucket = &mut self.buckets[hash as usize & mask];
        let mut index = *bucket;
        while checks_loops && let Some(frame) = self.path.get(index as usize) {
            if frame.hash == hash && rules.same(&frame.node.state, &node.state) {
                return false;
            }
            index = frame.next_in_bucket;
        }
        let next_in_bucket = std::mem::replace(bucket, node.depth);
        self.path.push(Frame {
            node,
            hash,
            next_in_bucket,
        });
        if depth * BUCKETS_PER_FRAME > self.buckets.len() {
            self.grow_buckets();
        }
        true
    }

    #[cold]
    fn grow_buckets(&mut self) {
        self.buckets = vec![NO_FRAME; self.buckets.len() * 2];
        let mask = self.buckets.len() - 1;
        for frame in &mut self.path {
            let bucket = &mut self.buckets[frame.hash as usize & mask];
            frame.next_in_bucket = std::mem::replace(bucket, frame.node.depth);
        }
    }

    #[inline(always)]
    fn note_nearest(&mut self) {
        let estimate = self.top().estimate;
        let nearest = &mut self.nearest;
        if nearest.estimate.is_none_or(|least| estimate < least) {
            nearest.estimate = Some(estimate);
            nearest.steps.truncate(nearest.shared);
            nearest
                .steps
                .extend(self.path[nearest.shared..].iter().map(Frame::step));
            nearest.shared = self.path.len();
        }
    }

    /// Whether the current path lay beyond the bound of the pass before.
    fn path_is_new(&self) -> bool {
        let total =
            |frame: &Frame<State, L>| frame.node.length.plus_saturating(frame.node.estimate);
        self.previous_bound
            .is_none_or(|bound| self.path.iter().rev().any(|frame| total(frame) > bound))
    }

    #[cold]
    fn deepen<P, M, R, O>(
        &mut self,
        measure: &M,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<Status, Invalid>
    where
        P: Problem<State = State>,
        M: Measure<State, P::Cost, Length = L>,
        R: Ruling<State>,
        O: Observer<State, P::Action, P::Cost>,
    {
        match self.next_bound.take() {
            Some(bound) if !measure.allows(bound) => Ok(Status::GaveUp),
            Some(bound) => {
                self.previous_bound = Some(std::mem::replace(&mut self.bound, bound));
                self.round += 1;
                self.begin(measure, context).map(|()| Status::Paused)
            }
            None if self.has_overflowed => Err(Invalid::CostOverflow),
            None => Ok(Status::Exhausted),
        }
    }

    pub fn current_route(&self) -> Route<State> {
        route(self.path.iter().map(Frame::step))
    }

    /// The path to the least estimate; or, without estimates, the current one.
    pub fn nearest_route(&self) -> Option<Route<State>> {
        match self.nearest.estimate {
            Some(_) => Some(route(self.nearest.steps.iter().cloned())),
            None => (!self.path.is_empty()).then(|| self.current_route()),
        }
    }

    pub fn bytes(&self) -> usize {
        if self.path.len() >= NO_FRAME as usize / 2 {
            return usize::MAX;
        }
        let states = self.path.len() + self.waiting.len() + self.nearest.steps.len();
        states * (size_of::<Frame<State, L>>() + self.heap_bytes) + size_of_val(&self.buckets[..])
    }
}

impl<State: Clone, L> Frame<State, L> {
    fn step(&self) -> (State, u32) {
        (self.node.state.clone(), self.node.place)
    }
}

fn route<State>(steps: impl Iterator<Item = (State, u32)>) -> Route<State> {
    let (states, mut places): (_, Vec<_>) = steps.unzip();
    // No move leads to the start.
    places.remove(0);
    Route { states, places }
}

#[inline(always)]
fn lower<L: Cost>(least: &mut Option<L>, value: L) {
    *least = Some(least.filter(|&least| least < value).unwrap_or(value));
}
