//! Gives each step of a sequence its earliest safe time, as the steps come.
//!
//! A step waits only for the earlier ones that it interferes with, as in POPF (Coles and others,
//! 2010). Of those that raise a [gauge](super::gauges), it waits for just enough. With plain clauses
//! and `uses`, it is the start of a step that waits, so the order is safe for any real durations.

mod clock;
mod extract;
mod ledger;
mod network;
mod place;

use search_model::costs::Price;

pub(super) use clock::{Clock, Time};

use super::change::{Deltas, Resource};
use super::ground::Timed;
use crate::model::Ticks;
use crate::pace::Pace;
use crate::task::{FactId, OpId, Scratch};
use ledger::Ledger;
use network::{Kind, Network, NodeId, Point};

/// One operator of the sequence.
#[derive(Clone)]
struct Entry {
    op: OpId,
    node: NodeId,
    /// The price of the sequence up to and with it.
    price: Price,
    /// For the start of an envelope, what its end gives back. For the end, where its start is.
    gives: Option<Deltas>,
    closes: Option<usize>,
    marks: (network::Mark, usize, usize),
    /// How many events came before it.
    events: u32,
    /// The entry before it of the same step.
    previous: u32,
}

pub(super) struct Timeline<'a> {
    timed: &'a Timed,
    pace: &'a Pace,
    clock: Clock,
    network: Network<'a>,
    ledger: Ledger<'a>,
    entries: Vec<Entry>,
    /// The state after the last entry, and a copy to take a step in.
    state: Vec<u64>,
    next: Vec<u64>,
    /// The words that the entries have written, each with its value before.
    overwritten: Vec<(u32, u64)>,
    events: u32,
    /// For the representative of each step, its latest entry.
    latest: rustc_hash::FxHashMap<OpId, u32>,
    /// The entries of the envelopes that are open.
    open: Vec<usize>,
    /// For each resource, the entries of envelopes whose ends write it. Some may have closed.
    closers: Vec<Vec<u32>>,
    closer_trail: Vec<(usize, Resource)>,
    is_closed: Vec<bool>,
    /// For each resource, the events that write it.
    event_writers: crate::task::Lists<u32>,
    placing: place::Buffers,
    scratch: Scratch,
}

impl<'a> Timeline<'a> {
    pub fn new(timed: &'a Timed, pace: &'a Pace) -> Self {
        let clock = Clock::of(&timed.problem.domain);
        let writes = timed.events.iter().zip(0..).flat_map(|(event, at)| {
            let deltas = super::change::real(event.1.fixed.as_deref().unwrap_or_default());
            deltas.iter().map(move |delta| (delta.resource, at))
        });
        pace.charge(8 * timed.resources() + 8 * timed.gauges.gauges.len());
        Self {
            timed,
            pace,
            clock,
            network: Network::new(clock, &timed.windows),
            ledger: Ledger::new(timed),
            entries: Vec::new(),
            state: timed.start.clone(),
            next: timed.start.clone(),
            overwritten: Vec::new(),
            events: 0,
            latest: Default::default(),
            open: Vec::new(),
            closers: vec![
                Vec::new();
                if timed.compiled.has_cuts {
                    timed.resources()
                } else {
                    0
                }
            ],
            closer_trail: Vec::new(),
            is_closed: Vec::new(),
            event_writers: crate::task::Lists::grouped(
                if timed.events.is_empty() {
                    0
                } else {
                    timed.resources()
                },
                writes,
            ),
            placing: place::Buffers::new(&timed.start),
            scratch: Scratch::default(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn ops(&self) -> impl ExactSizeIterator<Item = OpId> + DoubleEndedIterator + use<'_, 'a> {
        self.entries.iter().map(|entry| entry.op)
    }

    #[inline]
    pub fn state(&self) -> &[u64] {
        &self.state
    }

    pub fn makespan(&self) -> Ticks {
        self.network.makespan
    }

    fn price(&self) -> Price {
        (self.entries.last()).map_or(self.timed.problem.domain.costs.nothing(), |last| last.price)
    }

    /// The cost so far, without wishes.
    pub fn cost(&self) -> f64 {
        self.timed.objective(self.makespan(), self.price())
    }

    /// The cost if the steps lasted until `time`.
    pub fn cost_until(&self, time: Time) -> f64 {
        self.timed
            .objective(self.makespan().max(Clock::ticks(time)), self.price())
    }

    /// When a fact that holds came to, or else the last of what it is derived from.
    #[inline]
    pub fn since(&self, fact: FactId) -> Time {
        let (var, usages) = (self.timed.vars().var_id(fact), &self.ledger.usages);
        let sources = self.timed.derivation(var).iter().chain([&var]);
        sources
            .map(|&source| self.network.time(usages[source as usize].written))
            .fold(0, Time::max)
    }

    /// When the variables that an operator changes have last been read.
    #[inline]
    pub fn free_to_write(&self, op: OpId) -> Time {
        let vars = self.timed.task().ops.effects[op]
            .iter()
            .map(|&fact| self.timed.vars().var_id(fact));
        vars.map(|var| self.network.time(self.ledger.usages[var as usize].read))
            .fold(0, Time::max)
    }

    /// When the operator at a position begins and ends.
    pub fn interval(&self, at: usize) -> (Time, Time) {
        let (entry, node) = (
            &self.entries[at],
            &self.network.nodes[self.entries[at].node as usize],
        );
        let end = match node.kind {
            Kind::Step(_, duration) => {
                node.time + self.clock.span(super::compile::Span::End, duration).0
            }
            _ => node.time,
        };
        match (&entry.gives, entry.closes) {
            (Some(_), _) => (node.time, node.time),
            (_, Some(_)) => (end, end),
            _ => (node.time, end),
        }
    }

    /// Appends an operator, and says whether it applies and can be given a time.
    pub fn push(&mut self, op: OpId) -> bool {
        let task = self.timed.task();
        if !task.vars.all_hold(&task.ops.pre[op], self.state()) {
            self.pace.charge(2);
            return false;
        }
        self.pace.charge(task.step_work() - task.words);
        if !matches!(
            task.step(op, &self.state, &mut self.next, &mut self.scratch),
            Ok(Some(_))
        ) {
            words_written(self.timed, op).for_each(|word| self.next[word] = self.state[word]);
            return false;
        }
        self.entries.push(Entry {
            op,
            node: Point::ORIGIN.node,
            price: self.price(),
            gives: None,
            closes: None,
            marks: (
                self.network.mark(),
                self.ledger.mark(),
                self.overwritten.len(),
            ),
            events: self.events,
            previous: u32::MAX,
        });
        self.is_closed.push(false);
        let fits = self.place(op).is_some();
        for word in words_written(self.timed, op) {
            let old = std::mem::replace(&mut self.state[word], self.next[word]);
            self.overwritten
                .extend((old != self.next[word]).then_some((word as u32, old)));
        }
        let strayed = self
            .placing
            .strayed
            .drain(..)
            .chain(words_written(self.timed, op));
        strayed.for_each(|word| self.placing.state[word] = self.state[word]);
        self.pace
            .charge(48 + std::mem::take(&mut self.network.work));
        if !fits {
            self.truncate(self.len() - 1);
        }
        fits
    }

    /// Frees what [`truncate`](Self::truncate) would need for the operators so far.
    pub fn settle(&mut self) {
        self.overwritten.clear();
        self.ledger.settle();
        self.network.settle();
    }

    /// Keeps only so many operators.
    pub fn truncate(&mut self, length: usize) {
        let Some(first) = self.entries.get(length) else {
            return;
        };
        self.events = first.events;
        let marks = first.marks;
        self.pace.charge(24 * (self.len() - length));
        for (at, entry) in self.entries.drain(length..).enumerate().rev() {
            if let Some(start) = entry.closes {
                self.is_closed[start] = false;
                self.open.push(start);
            } else if let Kind::Step(step, _) = self.network.nodes[entry.node as usize].kind {
                self.latest.insert(step, entry.previous);
                if entry.gives.is_some() {
                    self.open.retain(|&open| open != length + at);
                }
            }
        }
        while let Some((_, resource)) = self.closer_trail.pop_if(|last| last.0 >= length) {
            self.closers[resource as usize].pop();
        }
        self.network.undo(marks.0);
        self.ledger.undo(marks.1);
        self.is_closed.truncate(length);
        for (word, old) in self.overwritten.drain(marks.2..).rev() {
            for state in [&mut self.state, &mut self.next, &mut self.placing.state] {
                state[word as usize] = old;
            }
        }
    }

    /// Becomes these operators, and says whether all of them fit. It keeps those that do.
    pub async fn replace(&mut self, ops: &[OpId]) -> bool {
        let kept = self
            .ops()
            .zip(ops)
            .take_while(|(own, op)| own == *op)
            .count();
        self.truncate(kept);
        for &op in &ops[kept..] {
            if !self.push(self.timed.grounding.case_in(op, self.state())) {
                return false;
            }
            self.pace.work(0).await;
        }
        true
    }

    pub fn bytes(&self) -> usize {
        let own =
            size_of_val(&*self.entries) + size_of_val(&*self.overwritten) + 16 * self.latest.len();
        own + self.network.bytes() + self.ledger.bytes()
    }
}

/// The words that a step may change, with those of the derived variables.
fn words_written(timed: &Timed, op: OpId) -> impl Iterator<Item = usize> {
    let (task, first_word) = (timed.task(), timed.vars().facts.len() as u32);
    let word = move |cause: u32| {
        task.vars
            .facts
            .get(cause as usize)
            .map_or_else(|| cause - first_word, |fact| fact.word) as usize
    };
    task.ops
        .causes(op, first_word)
        .map(word)
        .chain(timed.grounding.layout.packer.words()..task.words)
}
