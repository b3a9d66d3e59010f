//! Finds the best schedule, or shows that there is none: A* over starts, ends and events.
//!
//! A node is a [`Flight`] with a [`Zone`] of times, so every start time is covered. With only plain
//! clauses and `uses`, a step can always be moved back to the last time that something happened.
//! The search then starts steps only at such times, and never one that could have started at the
//! time before, as Demeulemeester and Herroelen (1992) do for projects.

mod bound;
mod copies;
mod dominance;
mod successors;
mod times;
mod zone;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use search_model::costs::Price;
use smallvec::SmallVec;

use super::cases::Refusal;
use super::flight::{Flight, Pilot, Touch};
use super::ground::Timed;
use super::record::Record;
use crate::analysis::relaxation::Graph;
use crate::job::Job;
use crate::model::Ticks;
use crate::pace::apart;
use crate::search::NoPlan;
use crate::task::{Constraints, Failure, OpId};
use bound::Bound;
use copies::Copies;
use zone::Zone;

/// What may be taken for granted.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    /// Some best schedule starts each step at time 0, or when something else happens.
    pub is_left_shiftable: bool,
    pub uses_bounds: bool,
    /// It ends with the first schedule.
    pub takes_any: bool,
    /// How many copies of one PDDL action may run at once.
    pub most_copies: usize,
    /// No schedule costs less.
    pub floor: f64,
}

/// What led to a node.
#[derive(Clone, Copy, Debug)]
enum Move {
    Start(OpId, Ticks),
    /// Of the running step at this place.
    End(usize),
    Event,
    /// Time passes: to a fixed time, or by at least so much.
    Pass(Option<Ticks>, Ticks),
}

#[derive(Clone)]
struct Node {
    flight: Flight,
    zone: Zone,
    price: Price,
    /// The present instant is that of the next event, and of the next deadline.
    is_at: [bool; 2],
    /// The last thing to happen was the end of a step, so a schedule could stop here.
    may_stop: bool,
    /// In PDDL, what was touched at each instant that may be nearer than the separation, latest first.
    recent: Vec<Vec<Touch>>,
    /// No lasting step below this one starts at this instant, and none that is asleep.
    floor: OpId,
    asleep: Option<Arc<[OpId]>>,
    /// The soonest that those can start.
    next_instant: Ticks,
}

/// What is kept of every node.
struct Trace {
    parent: u32,
    moves: SmallVec<[Move; 1]>,
}

struct Search<'a> {
    timed: &'a Timed,
    job: Job<'a>,
    record: &'a Record<'a>,
    settings: Settings,
    pilot: Pilot<'a>,
    bound: Option<Bound<'a>>,
    /// Lasting steps that start at one time do so in the order of their operators.
    is_ordered: bool,
    /// All times are multiples of PDDL's separation.
    is_on_grid: bool,
    copies: Copies,
    traces: Vec<Trace>,
    open_nodes: Vec<Option<Box<Node>>>,
    /// By the bits of the bound, which is not negative, and then latest first.
    open: BinaryHeap<(Reverse<u64>, Ticks, u32)>,
    rivals: dominance::Rivals,
    /// The bound of the node in hand.
    least: f64,
    /// The least bound of any node where something valid may have been left out.
    doubt: f64,
    bytes: usize,
}

/// Ends well if the record holds the best schedule or, where any will do, one.
pub(super) async fn search(
    timed: &Timed,
    job: Job<'_>,
    record: &Record<'_>,
    settings: Settings,
) -> Result<(), NoPlan> {
    // The relaxation would take each `never` for a precondition, which is too early for a step's end.
    let mut unconstrained = timed.task().clone();
    unconstrained.constraints = Constraints::default();
    let _held = job.pace.hold(unconstrained.bytes());
    let graph = apart(Graph::new(Job {
        task: &unconstrained,
        ..job
    }))
    .await;
    let separation = timed.problem.domain.separation();
    let mut times = (timed.durations.iter().copied()).chain(timed.events.iter().map(|it| it.0));
    let mut search = Search {
        timed,
        job,
        record,
        settings,
        pilot: Pilot::new(timed, job.pace),
        bound: match settings.uses_bounds {
            true => Some(apart(Bound::new(timed, &graph, job.pace)).await?),
            false => None,
        },
        is_ordered: settings.is_left_shiftable && timed.has_fixed_durations,
        is_on_grid: separation > 0
            && timed.has_fixed_durations
            && times.all(|it| it % separation == 0),
        copies: Copies::new(timed, job.pace).await?,
        traces: Vec::new(),
        open_nodes: Vec::new(),
        open: BinaryHeap::new(),
        rivals: Default::default(),
        least: settings.floor,
        doubt: f64::INFINITY,
        bytes: 0,
    };
    search.run().await?;
    match (search.doubt.min(search.copies.doubt()), record.bound()) {
        (f64::INFINITY, f64::INFINITY) => Err(job.qualified(NoPlan::Unsolvable)),
        (doubt, bound) if doubt >= bound || settings.takes_any && bound.is_finite() => Ok(()),
        // More copies may still settle it.
        _ if timed.is_pddl() && settings.most_copies == 1 => Err(NoPlan::GaveUp),
        _ => Err(job.qualified(NoPlan::GaveUp)),
    }
}

impl Search<'_> {
    async fn run(&mut self) -> Result<(), NoPlan> {
        let (timed, mut held) = (self.timed, self.job.pace.hold(0));
        let root = Node {
            flight: Flight::new(timed),
            zone: Zone::new(self.settings.is_left_shiftable),
            price: timed.problem.domain.costs.nothing(),
            is_at: [
                timed.events.first().map(|it| it.0),
                timed.dues.first().map(|it| it.time),
            ]
            .map(|it| it == Some(0)),
            may_stop: true,
            recent: Vec::new(),
            floor: 0,
            asleep: None,
            next_instant: 0,
        };
        self.add(u32::MAX, SmallVec::new(), root).await?;
        while let Some((Reverse(least), _, id)) = self.open.pop() {
            self.least = f64::from_bits(least);
            if self.least >= self.record.bound()
                || self.settings.takes_any && !self.record.is_empty()
            {
                break;
            }
            let Some(node) = self.open_nodes[id as usize].take() else {
                continue;
            };
            self.bytes -= node.bytes();
            let children = self.successors(&node).await?;
            self.record
                .count(children.len() as u64, children.len() as u64)?;
            for (moves, child) in children {
                let states = [&node.flight.state[..], &child.flight.state];
                (self.job.pace).charge(self.copies.note_change(timed, states, self.least));
                self.add(id, moves, child).await?;
            }
            held.set(self.bytes + self.rivals.bytes);
        }
        Ok(())
    }

    async fn add(
        &mut self,
        parent: u32,
        moves: SmallVec<[Move; 1]>,
        mut node: Node,
    ) -> Result<(), NoPlan> {
        let (timed, id) = (self.timed, self.traces.len() as u32);
        self.job.pace.work(160).await;
        if node.flight.events as usize == timed.events.len()
            && node.flight.dues as usize == timed.dues.len()
        {
            node.zone.let_slip();
        }
        let so_far = timed.objective(node.zone.now(), node.price);
        if so_far >= self.record.bound() || node.floor == 0 && self.is_dominated(id, &node) {
            return Ok(());
        }
        self.traces.push(Trace { parent, moves });
        self.open_nodes.push(None);
        self.bytes += size_of::<Trace>() + 8;
        if node.may_stop
            && node.flight.running.is_empty()
            && !(timed.is_pddl() && node.is_at[0])
            && self.job.test_goal(&node.flight.state)?
        {
            let price = timed
                .wishes
                .total(node.price, timed.task(), &node.flight.state);
            let cost = price.map_or(f64::INFINITY, |price| {
                timed.objective(node.zone.now(), price)
            });
            if cost < self.record.bound() {
                apart(self.conclude(id)).await;
                if cost < self.record.bound() {
                    self.doubt = self.doubt.min(cost);
                }
            }
        }
        let (now, floor, asleep, next) = (
            node.zone.now(),
            node.floor,
            node.asleep.as_deref().unwrap_or_default(),
            node.next_instant,
        );
        let release = |op| {
            if timed.durations[op as usize] > 0 && op < floor || asleep.binary_search(&op).is_ok() {
                next
            } else {
                now
            }
        };
        let least = match &mut self.bound {
            Some(bound) => {
                bound
                    .of(&node.flight, &node.zone, node.price, release)
                    .await
            }
            None => Some(so_far),
        };
        if let Some(least) = least
            .map(|it| it.max(self.least))
            .filter(|&it| it < self.record.bound())
        {
            self.bytes += node.bytes();
            self.open.push((Reverse(least.to_bits()), now, id));
            self.open_nodes[id as usize] = Some(Box::new(node));
        }
        Ok(())
    }

    /// Whether a known node can do all that this one can. If not, it becomes known.
    fn is_dominated(&mut self, id: u32, node: &Node) -> bool {
        let Some(beaten) = self.rivals.admit(self.timed, id, node, self.job.pace) else {
            return true;
        };
        for beaten in beaten
            .into_iter()
            .filter_map(|id| self.open_nodes[id as usize].take())
        {
            self.bytes -= beaten.bytes();
        }
        false
    }

    /// Whether a happening went well. One that cannot be evaluated is set aside.
    fn allowed<T>(
        &mut self,
        op: Option<OpId>,
        outcome: Result<T, Refusal>,
    ) -> Result<Option<T>, NoPlan> {
        match outcome {
            Ok(value) => return Ok(Some(value)),
            Err(Refusal::Invalid) => {}
            Err(Refusal::Fault(Failure::Conflict)) if self.timed.is_pddl() => {}
            Err(Refusal::Fault(failure)) => self.job.set_aside(op, failure)?,
            Err(Refusal::Unsure) => self.doubt = self.doubt.min(self.least),
        }
        Ok(None)
    }
}

impl Node {
    fn bytes(&self) -> usize {
        let Flight {
            state,
            running,
            touched,
            ..
        } = &self.flight;
        let spilled =
            usize::from(state.spilled()) * size_of_val(&**state) + size_of_val(&**running);
        size_of::<Self>() + 32 + spilled + size_of_val(&**touched) + self.zone.heap_bytes()
    }
}
