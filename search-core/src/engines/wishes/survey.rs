//! Finds, in one search, the easiest way from a state to each wish nearby and to the goal.
//!
//! It is Dijkstra's algorithm with the states pruned that show nothing new, as in iterated width
//! (Lipovetzky and Geffner, 2012). So it is quick, and it is not complete.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::tariff::{Tariff, Toll};
use super::valuation::{Valuation, WishId};
use crate::job::{Job, Route};
use crate::search::{Limit, NoPlan, Stats};
use crate::support::hash;
use crate::task::changes::Changes;
use crate::task::{Lists, OpId, Read, Scratch, Task, Word};

/// A search for no wish in particular ends once it has been to this many.
const NEAREST: usize = 32;
/// The work of one search: some 0.1 ms, and so many passes over the task.
const WORK: (u64, u64) = (1 << 16, 64);
/// A number is new for this many of its values. Farther ones are left to a planner.
const MOST_VALUES: u32 = 64;

/// A wish, or after those the goal. As the place that a way begins at, the last is the start.
pub(super) type Place = WishId;

/// What a search is for.
#[derive(Clone, Copy)]
pub(super) struct Errand {
    pub wanted: Option<Place>,
    /// A state is new if it has a new pair of facts, and not only if it has a new fact.
    pub is_wide: bool,
}

struct Node {
    parent: u32,
    op: OpId,
    toll: Toll,
    /// The place of its state, which is kept only if the node is to be expanded.
    state: u32,
}

pub(super) struct Surveyor<'a> {
    task: &'a Task,
    wishes: &'a Valuation<'a>,
    tariff: &'a Tariff<'a>,
    /// The wishes that read each variable, and then each word.
    readers: Lists<WishId>,
    /// The numbers that are no budgets.
    numbers: Vec<Word>,
    changes: Changes<'a>,
    nodes: Vec<Node>,
    states: Vec<u64>,
    /// A state in which a wish has come true waits until all others have had their turn.
    open: BinaryHeap<Reverse<(bool, u32, u32)>>,
    seen: FxHashSet<u64>,
    /// How many values each word has shown.
    values: Vec<u32>,
    /// For each place, the best node so far and its effort.
    found: Vec<Option<(u32, f32)>>,
    reached: Vec<Place>,
    /// For each wish, the last node for which it was tested.
    tested: Vec<u32>,
    scratch: Scratch,
}

impl<'a> Surveyor<'a> {
    pub fn new(job: Job<'a>, wishes: &'a Valuation<'a>, tariff: &'a Tariff<'a>) -> Self {
        let (task, mut pairs) = (job.task, Vec::new());
        let first_word = task.vars.vars.len() as u32;
        for (guard, wish) in wishes.guards.iter().zip(0..) {
            guard.for_each_read(&mut |read| match read {
                Read::Needs(fact) | Read::Variable(fact) => {
                    pairs.push((task.vars.var_id(fact), wish))
                }
                Read::Number(word) => pairs.push((first_word + word, wish)),
            });
        }
        job.pace.charge(8 * pairs.len() + 16 * task.words);
        let mut numbers = task.numbers.clone();
        numbers.retain(|&word| tariff.budgets.words().all(|budget| budget != word as usize));
        Self {
            task,
            wishes,
            tariff,
            readers: Lists::grouped(first_word as usize + task.words, pairs.iter().copied()),
            numbers,
            changes: Changes::new(&task.vars, task.words),
            nodes: Vec::new(),
            states: Vec::new(),
            open: BinaryHeap::new(),
            seen: FxHashSet::default(),
            values: vec![0; task.words],
            found: vec![None; wishes.len() + 1],
            reached: Vec::new(),
            tested: vec![0; wishes.len()],
            scratch: Scratch::default(),
        }
    }

    /// The places that the last search reached, each with its way there.
    pub fn ways(&self) -> impl Iterator<Item = (Place, Route, Toll)> {
        self.reached.iter().filter_map(|&place| {
            let (last, _) = self.found[place as usize]?;
            let parent = |&id: &u32| Some(self.nodes[id as usize].parent);
            let path = std::iter::successors(Some(last), parent).take_while(|&id| id != 0);
            let mut route: Route = path.map(|id| self.nodes[id as usize].op).collect();
            route.reverse();
            Some((place, route, self.nodes[last as usize].toll))
        })
    }

    pub fn has_reached(&self, place: Place) -> bool {
        self.found[place as usize].is_some()
    }

    pub async fn search(
        &mut self,
        job: Job<'_>,
        from: &[u64],
        errand: Errand,
    ) -> Result<(), NoPlan> {
        let (task, pace) = (self.task, job.pace);
        let until = pace.spent() + WORK.0 + WORK.1 * task.size();
        self.begin(job, from);
        // The owner counts what earlier searches have allocated.
        let (mut held, counted) = (pace.hold(0), size_of::<u64>() * self.states.capacity());
        let (mut before, mut after, mut ops) = (from.to_vec(), from.to_vec(), Vec::new());
        while let Some(Reverse((is_late, _, id))) = self.open.pop() {
            let effort = self.nodes[id as usize].toll.effort;
            let is_done = match errand.wanted.map(|place| self.found[place as usize]) {
                Some(found) => found.is_some_and(|(_, best)| is_late || best <= effort),
                None => {
                    is_late
                        || self.reached.len() > NEAREST.min(self.wishes.len())
                            && id > 0
                            && self.is_past_the_nearest(effort)
                }
            };
            if is_done || pace.spent() > until {
                break;
            }
            before.copy_from_slice(self.state(id));
            pace.work(24 + task.words).await;
            if !self.is_new(id, errand.is_wide, true) && id > 0 {
                continue;
            }
            task.candidates(&before, &mut self.scratch, &mut ops);
            let stats = Stats {
                expanded: 1,
                generated: ops.len() as u64,
                ..Stats::default()
            };
            if !job.count_if_allowed(stats) {
                return Err(Limit::Expansions.into());
            }
            pace.charge(16 + task.vars.vars.len() / 8);
            for &op in &ops {
                after.copy_from_slice(&before);
                if let Ok(Some(cost)) = task.step(op, &before, &mut after, &mut self.scratch) {
                    let toll = self.nodes[id as usize].toll + self.tariff.toll(op, cost);
                    let (parent, state) = (id, (self.states.len() / task.words.max(1)) as u32);
                    self.visit(
                        job,
                        Node {
                            parent,
                            op,
                            toll,
                            state,
                        },
                        &after,
                        errand,
                    );
                    held.set(size_of_val(&*self.states).saturating_sub(counted));
                }
                pace.work(task.step_work()).await;
            }
        }
        Ok(())
    }

    fn is_past_the_nearest(&self, effort: f32) -> bool {
        let nth = self.reached[NEAREST.min(self.wishes.len())];
        self.found[nth as usize].is_some_and(|(_, best)| best <= effort)
    }

    fn begin(&mut self, job: Job<'_>, from: &[u64]) {
        for place in self.reached.drain(..) {
            self.found[place as usize] = None;
        }
        job.pace
            .charge(32 + self.seen.capacity() / 16 + self.tested.len() / 8);
        self.tested.fill(0);
        self.values.fill(0);
        self.seen.clear();
        self.open.clear();
        self.nodes.clear();
        self.states.clear();
        self.states.extend_from_slice(from);
        self.nodes.push(Node {
            parent: 0,
            op: 0,
            toll: Toll::default(),
            state: 0,
        });
        self.open.push(Reverse((false, 0, 0)));
        if self.task.satisfies(from, job.goal) == Ok(true) {
            self.note(self.wishes.len() as Place, 0, 0.0);
        }
    }

    fn state(&self, id: u32) -> &[u64] {
        &self.states[self.nodes[id as usize].state as usize * self.task.words..][..self.task.words]
    }

    fn note(&mut self, place: Place, id: u32, effort: f32) {
        let found = &mut self.found[place as usize];
        self.reached.extend(found.is_none().then_some(place));
        if found.is_none_or(|(_, best)| effort < best) {
            *found = Some((id, effort));
        }
    }

    /// Stores a state, notes the places that it reaches, and lets it wait if it may be new.
    fn visit(&mut self, job: Job<'_>, node: Node, state: &[u64], errand: Errand) {
        let (task, wishes) = (self.task, self.wishes);
        let (id, effort) = (self.nodes.len() as u32, node.toll.effort);
        self.nodes.push(node);
        self.states.extend_from_slice(state);
        let first = &self.states[..task.words];
        self.changes.compare(first, state);
        let vars = (self.changes.facts.iter()).map(|change| task.vars.var_id(change.0));
        let words = task.numbers.iter().copied();
        let words = words.filter(|&word| first[word as usize] != state[word as usize]);
        let changed = vars.chain(words.map(|word| task.vars.vars.len() as u32 + word));
        let (mut gained, mut lost) = (smallvec::SmallVec::<[WishId; 8]>::new(), 0_u64);
        for &wish in changed.flat_map(|changed| &self.readers[changed]) {
            job.pace.charge(4);
            if std::mem::replace(&mut self.tested[wish as usize], id) != id {
                match (wishes.holds(wish, first), wishes.holds(wish, state)) {
                    (false, true) => gained.push(wish),
                    (true, false) => lost = lost.saturating_add(wishes.worth(wish)),
                    _ => {}
                }
            }
        }
        job.pace
            .charge(32 + task.numbers.len() + 4 * self.changes.facts.len());
        gained.iter().for_each(|&wish| self.note(wish, id, effort));
        // Only at the goal is a wish that has been undone sure to stay so.
        if task.satisfies(state, job.goal) == Ok(true) {
            self.note(
                wishes.len() as Place,
                id,
                effort + self.tariff.fraction(lost),
            );
        }
        let is_late = !gained.is_empty();
        if (errand.wanted.is_some() || !is_late) && self.is_new(id, errand.is_wide, false) {
            self.open.push(Reverse((is_late, effort.to_bits(), id)));
        } else {
            self.states.truncate(self.states.len() - state.len());
        }
    }

    /// Whether a state shows something that no expanded one did. If it `is_expanded`, that is noted.
    fn is_new(&mut self, id: u32, is_wide: bool, is_expanded: bool) -> bool {
        let words = self.task.words;
        let state =
            |id: u32| &self.states[self.nodes[id as usize].state as usize * words..][..words];
        let (before, now) = (state(self.nodes[id as usize].parent), state(id));
        let mut shows = |feature: u64| match is_expanded {
            true => self.seen.insert(feature),
            false => !self.seen.contains(&feature),
        };
        let mut is_new = false;
        for &word in &self.numbers {
            let (value, values) = (now[word as usize], &mut self.values[word as usize]);
            if value != before[word as usize] && *values < MOST_VALUES {
                let is_fresh = shows(hash([word.into(), value].into_iter()));
                *values += u32::from(is_fresh && is_expanded);
                is_new |= is_fresh;
            }
        }
        self.changes.compare(before, now);
        let made: smallvec::SmallVec<[u64; 8]> =
            (self.changes.facts.iter()).map(|it| it.1.into()).collect();
        self.changes.compare(state(0), now);
        for &(_, differing) in &self.changes.facts {
            for &made in &made {
                let differing = u64::from(differing);
                if is_wide || made == differing {
                    is_new |= shows(made.min(differing) << 32 | made.max(differing));
                }
            }
        }
        is_new
    }

    pub fn bytes(&self) -> usize {
        self.readers.bytes()
            + self.nodes.capacity() * (size_of::<Node>() + 12)
            + size_of::<u64>() * self.states.capacity()
            + 9 * self.seen.capacity()
    }
}
