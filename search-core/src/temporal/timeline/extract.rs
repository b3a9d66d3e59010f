//! Reads a schedule, and what each step waits for, off a timeline.

use rustc_hash::FxHashMap;

use super::network::{Kind, NodeId, Point};
use super::{Clock, Time, Timeline};
use crate::ground::PHANTOM;
use crate::task::{Lists, Write};
use crate::temporal::compile::Span;
use crate::temporal::timetable::{After, Slot};

/// Moving steps apart can bring others together. This many rounds of that are tried.
const MOST_ROUNDS: usize = 1024;

impl Timeline<'_> {
    /// The steps in the order of their starts. If the goal needs an event, the step at the position
    /// `waiting` is held back until it ends after the last that was counted on.
    pub fn slots(&mut self, waiting: Option<usize>) -> Option<Vec<Slot>> {
        let mark = self.network.mark();
        let slots = self
            .hold_back(waiting)
            .and_then(|()| self.separate())
            .map(|()| self.read_slots());
        self.network.undo(mark);
        self.pace.charge(std::mem::take(&mut self.network.work));
        slots
    }

    fn hold_back(&mut self, waiting: Option<usize>) -> Option<()> {
        let Some(node) = waiting.map(|at| self.entries[at].node) else {
            return Some(());
        };
        let Kind::Step(_, duration) = self.network.nodes[node as usize].kind else {
            return None;
        };
        let time = self.timed.events[self.events.checked_sub(1)? as usize].0;
        let event = Point {
            node: self.network.add(Kind::Fixed, self.clock.event(time).0)?,
            offset: 0,
        };
        self.network.order(
            event,
            Point {
                node,
                offset: self.clock.span(Span::End, duration).0,
            },
        )
    }

    pub fn has_events(&self) -> bool {
        self.events > 0
    }

    /// Steps that share a gauge, or only mention an atom, have no order. But PDDL lets no read coincide with a write.
    fn separate(&mut self) -> Option<()> {
        let (timed, gap) = (self.timed, self.clock.separation());
        if !timed.is_pddl() {
            return Some(());
        }
        let mut loose = rustc_hash::FxHashSet::<u32>::default();
        // For each resource, the points that touch it, and whether each reads it and writes it.
        let mut touches = std::collections::BTreeMap::<_, Vec<(Point, bool, bool)>>::new();
        for (node, own) in (0..).zip(&self.network.nodes) {
            let Kind::Step(op, duration) = own.kind else {
                continue;
            };
            let activity = timed.activity(op, self.pace).ok()?;
            let end = self.clock.span(Span::End, duration).0;
            for (moment, offset) in [
                (&activity.start, 0),
                (&activity.plain, 0),
                (&activity.end, end),
            ] {
                let writes = moment.whens.iter().flat_map(|when| &when.writes);
                let phantoms = writes
                    .filter_map(Write::fact)
                    .filter(|&fact| fact >= PHANTOM);
                let writes = moment.written(timed).chain(phantoms).map(|it| (it, false));
                for (resource, is_read) in moment.reads.iter().map(|&it| (it, true)).chain(writes) {
                    let (point, all) =
                        (Point { node, offset }, touches.entry(resource).or_default());
                    let (_, reads, writes) = all
                        .pop_if(|last| last.0 == point)
                        .unwrap_or((point, false, false));
                    all.push((point, reads || is_read, writes || !is_read));
                }
                if moment.reads.len() > moment.exact_reads.len() {
                    loose.extend(
                        moment
                            .reads
                            .iter()
                            .filter(|it| moment.exact_reads.binary_search(it).is_err()),
                    );
                }
            }
        }
        touches.retain(|resource, _| loose.contains(resource));
        for _ in 0..MOST_ROUNDS {
            let edges = self.network.edges.len();
            for all in touches.values_mut() {
                all.sort_by_key(|touch| (self.network.time(touch.0), touch.0.node));
                self.network.work += 8 * all.len();
                for later in 1..all.len() {
                    for earlier in (0..later).rev() {
                        let [(one, reads, writes), (other, also_reads, also_writes)] =
                            [all[earlier], all[later]];
                        let distance = self.network.time(other) - self.network.time(one);
                        if distance >= gap {
                            break;
                        }
                        if distance > -gap
                            && one.node != other.node
                            && (reads && also_writes || writes && also_reads)
                        {
                            self.part(one, other, gap)?;
                        }
                    }
                }
            }
            if self.network.edges.len() == edges {
                return Some(());
            }
        }
        None
    }

    fn part(&mut self, one: Point, other: Point, gap: Time) -> Option<()> {
        let (mark, after) = (self.network.mark(), |point: Point| Point {
            offset: point.offset + gap,
            ..point
        });
        self.network.order(after(one), other).or_else(|| {
            self.network.undo(mark);
            self.network.order(after(other), one)
        })
    }

    fn incoming(&self) -> Lists<u32> {
        let edges = self
            .network
            .edges
            .iter()
            .zip(0..)
            .map(|(edge, at)| (edge.to.node, at));
        Lists::grouped(self.network.nodes.len(), edges)
    }

    /// For each position, the earlier ones whose steps it waits for.
    pub fn waits(&self) -> Vec<Vec<usize>> {
        let places = self
            .entries
            .iter()
            .map(|entry| entry.node)
            .zip(0..)
            .collect();
        let (incoming, mut seen) = (self.incoming(), vec![NodeId::MAX; self.network.nodes.len()]);
        let steps = |wait| match wait {
            After::Ended(step) | After::Started(step) => Some(step),
            After::Time(_) => None,
        };
        let all = self
            .entries
            .iter()
            .map(|entry| tidied(self.waits_of(entry.node, &places, (&incoming, &mut seen))));
        all.map(|waits| waits.into_iter().filter_map(steps).collect())
            .collect()
    }

    /// What the start of a step waits for. `seen` holds the last step for which each join was opened.
    fn waits_of(
        &self,
        node: NodeId,
        places: &FxHashMap<NodeId, usize>,
        (incoming, seen): (&Lists<u32>, &mut [NodeId]),
    ) -> Vec<After> {
        let nodes = &self.network.nodes;
        let start = Clock::ticks(nodes[node as usize].time);
        let (mut after, mut awaited) = (Vec::new(), 0);
        let is_of_start =
            |&&edge: &&u32| self.network.edges[edge as usize].to.offset <= self.clock.separation();
        let mut open: Vec<u32> = incoming[node].iter().filter(is_of_start).copied().collect();
        while let Some(edge) = open.pop() {
            let from = self.network.edges[edge as usize].from;
            let other = &nodes[from.node as usize];
            match other.kind {
                Kind::Join if std::mem::replace(&mut seen[from.node as usize], node) != node => {
                    open.extend_from_slice(&incoming[from.node]);
                }
                Kind::Join => {}
                Kind::Fixed => after.push(After::Time(Clock::ticks(other.time))),
                Kind::Step(..) if places[&from.node] >= places[&node] => {}
                Kind::Step(_, lasts) => {
                    let has_ended = from.offset >= self.clock.span(Span::End, lasts).0;
                    after.push(if has_ended {
                        After::Ended
                    } else {
                        After::Started
                    }(places[&from.node]));
                }
            }
            awaited = awaited.max(self.network.time(from));
        }
        if self.clock.start_from(awaited) < nodes[node as usize].time {
            after.push(After::Time(start));
        }
        after
    }

    fn read_slots(&self) -> Vec<Slot> {
        let nodes = &self.network.nodes;
        let mut ranks = FxHashMap::default();
        let mut order = Vec::new();
        for (entry, at) in self.entries.iter().zip(0..) {
            if matches!(nodes[entry.node as usize].kind, Kind::Step(..))
                && ranks.insert(entry.node, at).is_none()
            {
                order.push(entry.node);
            }
        }
        order.sort_by_key(|&node| nodes[node as usize].time);
        let places: FxHashMap<NodeId, usize> = order.iter().copied().zip(0..).collect();
        let (incoming, mut seen) = (self.incoming(), vec![NodeId::MAX; nodes.len()]);
        let slots = order.iter().filter_map(|&node| {
            let Kind::Step(op, duration) = nodes[node as usize].kind else {
                return None;
            };
            let start = Clock::ticks(nodes[node as usize].time);
            let after = self.waits_of(node, &places, (&incoming, &mut seen));
            self.pace.charge(64 + 16 * after.len());
            Some(Slot {
                op,
                start,
                end: start + duration,
                end_rank: ranks[&node],
                after: tidied(after),
            })
        });
        slots.collect()
    }

    /// The positions of a chain of operators, each of which holds up the one before it in the list.
    /// It begins with one that ends last. `choose` picks one of so many.
    pub fn critical_chain(&self, mut choose: impl FnMut(usize) -> usize) -> Vec<usize> {
        let (network, incoming) = (&self.network, self.incoming());
        let mut positions = vec![usize::MAX; network.nodes.len()];
        for (at, entry) in self.entries.iter().enumerate().rev() {
            positions[entry.node as usize] = at;
        }
        self.pace.charge(4 * network.edges.len());
        let is_last = |node: &&super::network::Node| matches!(node.kind, Kind::Step(_, duration) if Clock::ticks(node.time) + duration == network.makespan);
        let mut options: Vec<_> = (0..)
            .zip(&network.nodes)
            .filter(|it| is_last(&it.1))
            .map(|it| it.0)
            .collect();
        let (mut chain, mut seen) = (Vec::new(), vec![false; network.nodes.len()]);
        while !options.is_empty() {
            let node: NodeId = options[choose(options.len())];
            seen[node as usize] = true;
            chain.extend(Some(positions[node as usize]).filter(|&at| at != usize::MAX));
            let edges = incoming[node]
                .iter()
                .map(|&edge| &network.edges[edge as usize]);
            let tight = edges
                .filter(|edge| network.time(edge.to) - network.time(edge.from) < Clock::length(1));
            options = tight
                .map(|edge| edge.from.node)
                .filter(|&from| !seen[from as usize])
                .collect();
        }
        chain
    }

    /// For each position, whether the operator at `last` waits for it, other than through the
    /// one at `direct`. Only the positions after `first` are looked at.
    pub fn ancestors_between(&self, first: usize, last: usize, direct: usize) -> Vec<bool> {
        let (network, incoming) = (&self.network, self.incoming());
        let floor = self.entries[first].node;
        let mut is_awaited = vec![false; network.nodes.len()];
        let mut open = vec![self.entries[last].node];
        while let Some(node) = open.pop() {
            if node > floor
                && node != self.entries[direct].node
                && !std::mem::replace(&mut is_awaited[node as usize], true)
            {
                open.extend(
                    incoming[node]
                        .iter()
                        .map(|&edge| network.edges[edge as usize].from.node),
                );
            }
        }
        self.pace.charge(4 * network.edges.len());
        self.entries
            .iter()
            .map(|entry| is_awaited[entry.node as usize])
            .collect()
    }
}

/// Sorted, and without what the rest implies.
fn tidied(mut after: Vec<After>) -> Vec<After> {
    after.sort_unstable();
    after.dedup();
    let (all, last) = (after.clone(), after.last().copied());
    after.retain(|wait| match *wait {
        After::Ended(_) => true,
        After::Started(step) => all.binary_search(&After::Ended(step)).is_err(),
        After::Time(time) => time > 0 && Some(*wait) == last,
    });
    after
}
