//! The loop-free paths in order of cost (Yen, 1971, with the partition of Lawler, 1972).
//!
//! A path is a list of choices: a start, then a move from each state. The paths not yet given are
//! split into branches, each of which follows a known path for a while and then avoids some
//! choices. One A* search finds the best of a branch.

use super::estimate::Estimate;
use super::graph_search::Ordered;
use super::{AStar, Context, Drive, Status};
use crate::search::graph::{ByCost, GraphRun};
use crate::search::route::{Route, cheapest_move};
use crate::search::rules::{Repeats, Ruling};
use crate::search::store::StateSet;
use crate::search::{Cost, Invalid, Observer, Problem, Search, Stats, WholeState};
use std::collections::BTreeMap;
use std::ops::ControlFlow;

/// The strategy of [`Search::cheapest_paths`].
#[derive(Clone, Copy, Debug)]
pub struct CheapestPaths<H>(AStar<H>);

impl<H, F> Search<AStar<H>, WholeState, F> {
    /// Makes [`plans`](Self::plans) give the loop-free paths in order of cost, so that `take(k)`
    /// gives the k cheapest (Yen, 1971). A path ends at its first goal.
    ///
    /// Each plan after the first takes up to one search per step of the plan before it. Such a search
    /// may have no goal to find, so the space should be finite or the search limited.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// let stairs = FnProblem::new(0, |&n: &u32| [(1, n + 1, 2), (2, n + 2, 3)], |&n| n == 4);
    /// let search = Search::uniform_cost().prune(|&n| n > 4).cheapest_paths();
    /// let costs: Vec<u32> = search.plans(&stairs).map(|plan| plan.cost()).collect();
    /// assert_eq!(costs, [6, 7, 7, 7, 8]);
    /// ```
    pub fn cheapest_paths(mut self) -> Search<CheapestPaths<H>, WholeState, F> {
        self.rules.repeats = Repeats::Merged;
        Search {
            strategy: CheapestPaths(self.strategy),
            rules: self.rules,
            limits: self.limits,
        }
    }
}

/// The paths that share the first `kept` states of the last path given, and then make none of the
/// `banned` choices.
#[derive(Clone, Default)]
struct Branch {
    kept: usize,
    banned: Vec<u32>,
}

#[derive(Clone)]
struct Step<State, C> {
    state: State,
    /// The place of the start among the starts, or of the move among the moves.
    choice: u32,
    cost_so_far: C,
}

/// A branch as a problem.
struct Detour<'a, P: Problem, R> {
    problem: &'a P,
    rules: &'a R,
    starts: &'a [P::State],
    last_path: &'a StateSet<P::State>,
    branch: &'a Branch,
}

impl<P: Problem, R: Ruling<P::State>> Detour<'_, P, R> {
    fn fork(&self) -> Option<&P::State> {
        self.last_path.states[..self.branch.kept].last()
    }

    /// Tells, for each move from `from` in turn, whether the branch may make it.
    fn allowing(&self, from: &P::State) -> impl FnMut(&P::State) -> bool {
        let banned = if self.fork() == Some(from) {
            &self.branch.banned[..]
        } else {
            &[]
        };
        let mut place = 0;
        move |to| {
            let is_banned = banned.contains(&place);
            place += 1;
            let position = self.last_path.find(to, self.rules);
            !is_banned && position.is_none_or(|at| at as usize >= self.branch.kept)
        }
    }
}

impl<P: Problem, R: Ruling<P::State>> Problem for Detour<'_, P, R> {
    type State = P::State;
    type Action = P::Action;
    type Cost = P::Cost;

    fn start(&self) -> P::State {
        self.fork()
            .map_or_else(|| self.problem.start(), Clone::clone)
    }

    fn starts(&self, mut emit: impl FnMut(P::State)) {
        if let Some(fork) = self.fork() {
            return emit(fork.clone());
        }
        let allowed = (0..)
            .zip(self.starts)
            .filter(|(place, _)| !self.branch.banned.contains(place));
        allowed.for_each(|(_, start)| emit(start.clone()));
    }

    fn is_goal(&self, state: &P::State) -> bool {
        self.problem.is_goal(state)
    }

    fn try_is_goal(&self, state: &P::State) -> Result<bool, Invalid> {
        self.problem.try_is_goal(state)
    }

    fn successors(&self, from: &P::State, mut emit: impl FnMut(P::Action, P::State, P::Cost)) {
        let mut allows = self.allowing(from);
        self.problem.successors(from, |action, to, cost| {
            if allows(&to) {
                emit(action, to, cost);
            }
        });
    }

    fn successors_while(
        &self,
        from: &P::State,
        mut emit: impl FnMut(P::Action, P::State, P::Cost) -> ControlFlow<()>,
    ) -> Result<(), Invalid> {
        let mut allows = self.allowing(from);
        self.problem.successors_while(from, |action, to, cost| {
            if allows(&to) {
                return emit(action, to, cost);
            }
            ControlFlow::Continue(())
        })
    }

    fn heap_bytes(&self, state: &P::State) -> usize {
        self.problem.heap_bytes(state)
    }
}

/// A branch and its best path.
type Candidate<State, C> = (Branch, Vec<Step<State, C>>);

pub struct Branches<State, Action, C: Cost> {
    starts: StateSet<State>,
    last_path: Vec<Step<State, C>>,
    last_states: StateSet<State>,
    unsearched: Vec<Branch>,
    /// The search of the last of `unsearched`, once begun.
    run: Option<GraphRun<State, Action, C, ByCost<C>>>,
    /// By cost, then by age.
    candidates: BTreeMap<(C::Key, usize), Candidate<State, C>>,
    candidates_made: usize,
    candidate_bytes: usize,
    /// Whether a path was left out because its cost overflowed.
    has_overflowed: bool,
    finished_work: Stats,
}

impl<State: Clone + Eq, Action, C: Cost> Branches<State, Action, C> {
    /// Records `detour`, which begins at the fork, as the best path of `branch`.
    fn add_candidate<P: Problem<State = State, Cost = C>>(
        &mut self,
        problem: &P,
        rules: &impl Ruling<State>,
        branch: Branch,
        detour: Vec<State>,
    ) -> Result<(), Invalid> {
        let mut path = self.last_path[..branch.kept].to_vec();
        for state in detour.into_iter().skip(path.len().min(1)) {
            let (choice, cost_so_far) = match path.last() {
                None => {
                    let start = self.starts.find(&state, rules);
                    (start.expect("it begins at a start"), C::ZERO)
                }
                Some(last) => {
                    let allowed =
                        |place| path.len() > branch.kept || !branch.banned.contains(&place);
                    let chosen = cheapest_move(problem, &last.state, &state, allowed, None)?;
                    let Ok(cost_so_far) = last.cost_so_far.plus(chosen.cost) else {
                        self.has_overflowed = true;
                        return Ok(());
                    };
                    (chosen.place, cost_so_far)
                }
            };
            path.push(Step {
                state,
                choice,
                cost_so_far,
            });
        }
        self.candidates_made += 1;
        self.candidate_bytes += path_bytes(problem, &path);
        let key = (path[path.len() - 1].cost_so_far.key(), self.candidates_made);
        self.candidates.insert(key, (branch, path));
        Ok(())
    }

    /// Makes the best candidate the last path given, and splits what is left of its branch.
    fn choose<P: Problem<State = State>>(
        &mut self,
        problem: &P,
        rules: &impl Ruling<State>,
    ) -> Result<Status, Invalid> {
        let Some((_, (mut branch, path))) = self.candidates.pop_first() else {
            return match self.has_overflowed {
                true => Err(Invalid::CostOverflow),
                false => Ok(Status::Exhausted),
            };
        };
        self.candidate_bytes -= path_bytes(problem, &path);
        let later = (branch.kept + 1..path.len()).rev();
        self.unsearched.extend(later.map(|kept| Branch {
            kept,
            banned: vec![path[kept].choice],
        }));
        branch.banned.push(path[branch.kept].choice);
        self.unsearched.push(branch);
        self.last_states = StateSet::default();
        for step in &path {
            self.last_states.insert(&step.state, rules);
        }
        self.last_path = path;
        Ok(Status::Found)
    }
}

fn path_bytes<P: Problem, C>(problem: &P, path: &[Step<P::State, C>]) -> usize {
    let owned = path.iter().map(|step| problem.heap_bytes(&step.state));
    size_of_val(path) + owned.sum::<usize>()
}

impl<P: Problem, H: Estimate<P::State, P::Cost>> Drive<P> for CheapestPaths<H> {
    type Engine = Branches<P::State, P::Action, P::Cost>;
    const LISTS_PATHS: bool = true;

    fn engine(&self) -> Self::Engine {
        Branches {
            starts: StateSet::default(),
            last_path: Vec::new(),
            last_states: StateSet::default(),
            unsearched: vec![Branch::default()],
            run: None,
            candidates: BTreeMap::new(),
            candidates_made: 0,
            candidate_bytes: 0,
            has_overflowed: false,
            finished_work: Stats::default(),
        }
    }

    fn begin<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        branches: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
    ) -> Result<(), Invalid> {
        context.starts(|context, start| {
            branches.starts.insert(&start, context.rules);
            Ok(())
        })
    }

    fn advance<R: Ruling<P::State>, O: Observer<P::State, P::Action, P::Cost>>(
        &self,
        branches: &mut Self::Engine,
        context: &mut Context<'_, P, R, O>,
        steps: u64,
    ) -> Result<Status, Invalid> {
        let Context { problem, rules, .. } = *context;
        let branch = branches
            .unsearched
            .last()
            .expect("giving a path leaves a branch to search");
        let detour = Detour {
            problem,
            rules,
            starts: &branches.starts.states,
            last_path: &branches.last_states,
            branch,
        };
        let context = &mut context.about(&detour);
        let is_new = branches.run.is_none();
        let (run, settings) = (branches.run.get_or_insert_default(), &self.0.0);
        if is_new {
            settings.ready(&mut run.order, O::PRESENT)?;
            run.begin(settings.heuristic(), context)?;
        }
        let found = match run.advance(settings.heuristic(), context, steps) {
            // A path must not be traced through a list that may be endless.
            _ if context.guard.cut().is_some() => return Ok(Status::Paused),
            Ok(Status::Paused) => return Ok(Status::Paused),
            Ok(Status::Found) => Some(run.route_to(run.goal).states),
            Ok(Status::Exhausted | Status::GaveUp) => {
                branches.has_overflowed |= run.has_overflowed();
                None
            }
            Err(fault) => return Err(fault),
        };
        branches.finished_work += run.graph.stats;
        branches.run = None;
        if let (Some(branch), Some(detour)) = (branches.unsearched.pop(), found) {
            branches.add_candidate(problem, rules, branch, detour)?;
        }
        if !branches.unsearched.is_empty() {
            return Ok(Status::Paused);
        }
        branches.choose(problem, rules)
    }

    fn found(branches: &Self::Engine) -> Route<P::State> {
        let moves = &branches.last_path[1..];
        Route {
            states: branches.last_states.states.clone(),
            places: moves.iter().map(|step| step.choice).collect(),
        }
    }

    fn partial(&self, branches: &Self::Engine) -> Option<Route<P::State>> {
        if branches.last_path.is_empty() {
            self.0.partial_of(branches.run.as_ref()?)
        } else {
            Some(<Self as Drive<P>>::found(branches))
        }
    }

    fn stats(branches: &Self::Engine) -> Stats {
        let mut stats = branches.finished_work;
        if let Some(run) = &branches.run {
            stats += run.graph.stats;
        }
        stats
    }

    fn bytes(branches: &Self::Engine) -> usize {
        let run = branches.run.as_ref().map_or(0, GraphRun::bytes);
        let last = size_of_val(&branches.last_path[..]) + branches.last_states.bytes();
        // Each branch has a small allocation for what it bans.
        let unsearched = branches.unsearched.len() * 2 * size_of::<Branch>();
        run.saturating_add(last + unsearched + branches.candidate_bytes)
    }
}
