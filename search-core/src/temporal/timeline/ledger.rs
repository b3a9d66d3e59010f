//! What the steps so far have done to each resource and gauge, and so what a new one must wait for.

use super::network::{Network, Point};
use crate::temporal::change::{Change, Resource};
use crate::temporal::gauges::GaugeId;
use crate::temporal::ground::Timed;

/// The latest uses of a resource.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Usage {
    /// When the latest writes, which commute with each other, have all finished.
    pub written: Point,
    /// One of them, if more may join them.
    change: Option<Change>,
    /// What they had to wait for.
    earlier: [Point; 2],
    /// When the reads since have all finished.
    pub read: Point,
}

/// A rise in a gauge.
#[derive(Clone, Copy, Debug)]
struct Rise {
    /// When it has surely happened. Once it is counted on, the same of all those before it too.
    done: Point,
    /// Its amount, and likewise their total.
    amount: f64,
}

#[derive(Clone, Copy, Debug)]
struct Level {
    /// The gauge after every fall and no rise.
    worst: f64,
    /// How many of its rises are counted on. They come first, in the order of their use.
    counted: usize,
    /// When the preconditions on it have all been read, and the least that leaves them all true.
    read: Point,
    strictest: f64,
}

enum Undo {
    Usage(Resource, Usage),
    Level(GaugeId, Level),
    Rose(GaugeId),
    /// A rise, as it was, went from one place to another.
    Counted(GaugeId, Rise, usize, usize),
}

pub(super) struct Ledger<'a> {
    timed: &'a Timed,
    pub usages: Vec<Usage>,
    levels: Vec<Level>,
    rises: Vec<Vec<Rise>>,
    trail: Vec<Undo>,
}

impl<'a> Ledger<'a> {
    pub fn new(timed: &'a Timed) -> Self {
        let level = |worst| Level {
            worst,
            counted: 0,
            read: Point::ORIGIN,
            strictest: f64::MIN,
        };
        Self {
            timed,
            usages: vec![Usage::default(); timed.resources()],
            levels: timed
                .gauges
                .gauges
                .iter()
                .map(|gauge| level(gauge.initial))
                .collect(),
            rises: vec![Vec::new(); timed.gauges.gauges.len()],
            trail: Vec::new(),
        }
    }

    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn settle(&mut self) {
        self.trail.clear();
    }

    pub fn undo(&mut self, mark: usize) {
        for undo in self.trail.drain(mark..).rev() {
            match undo {
                Undo::Usage(resource, usage) => self.usages[resource as usize] = usage,
                Undo::Level(gauge, level) => self.levels[gauge as usize] = level,
                Undo::Rose(gauge) => _ = self.rises[gauge as usize].pop(),
                Undo::Counted(gauge, rise, from, to) => {
                    let rises = &mut self.rises[gauge as usize];
                    rises[to] = rise;
                    rises.swap(from, to);
                }
            }
        }
    }

    fn usage(&mut self, resource: Resource) -> &mut Usage {
        let usage = &mut self.usages[resource as usize];
        self.trail.push(Undo::Usage(resource, *usage));
        usage
    }

    fn level(&mut self, gauge: GaugeId) -> &mut Level {
        let level = &mut self.levels[gauge as usize];
        self.trail.push(Undo::Level(gauge, *level));
        level
    }

    fn joins_writers(&self, resource: Resource, change: Change) -> bool {
        let usage = &self.usages[resource as usize];
        // Of two equal assignments, a gauge credits only the first.
        let adds_up = match change {
            Change::Add(_) => true,
            Change::AddReal(_) => !self.timed.is_untimed,
            _ => !self.timed.gauges.is_watched[resource as usize],
        };
        usage.read == Point::ORIGIN
            && adds_up
            && usage
                .change
                .is_some_and(|last| last.commutes(change, self.timed.is_pddl()))
    }

    /// What a write must wait for.
    pub fn before_write(&self, resource: Resource, change: Change) -> [Point; 2] {
        let usage = &self.usages[resource as usize];
        if self.joins_writers(resource, change) {
            usage.earlier
        } else {
            [usage.written, usage.read]
        }
    }

    pub fn note_read(&mut self, resource: Resource, finish: Point, network: &mut Network<'_>) {
        let usage = self.usage(resource);
        usage.read = network.join(usage.read, finish);
    }

    pub fn note_write(
        &mut self,
        resource: Resource,
        change: Change,
        finish: Point,
        network: &mut Network<'_>,
    ) {
        let joins = self.joins_writers(resource, change);
        let usage = self.usage(resource);
        if joins {
            usage.written = network.join(usage.written, finish);
        } else {
            *usage = Usage {
                written: finish,
                change: Some(change),
                earlier: [usage.written, usage.read],
                read: Point::ORIGIN,
            };
        }
    }

    /// Says that a variable which only the classical problem has changes at this point.
    pub fn stamp(&mut self, resource: Resource, point: Point) {
        self.usage(resource).written = point;
    }

    pub fn worst(&self, gauge: GaugeId) -> f64 {
        self.levels[gauge as usize].worst
    }

    /// Counts on the earliest rises until they come to `wanted`, or on all. Gives when they have
    /// happened, and their total.
    pub fn rises_for(
        &mut self,
        gauge: GaugeId,
        wanted: f64,
        network: &mut Network<'_>,
    ) -> (Point, f64) {
        if wanted <= 0.0 {
            return (Point::ORIGIN, 0.0);
        }
        loop {
            let (rises, counted) = (
                &mut self.rises[gauge as usize],
                self.levels[gauge as usize].counted,
            );
            let enough = rises[..counted].partition_point(|rise| rise.amount < wanted);
            let last = rises[..counted].get(enough).or(rises[..counted].last());
            let (done, total) = last.map_or((Point::ORIGIN, 0.0), |rise| (rise.done, rise.amount));
            network.work += rises.len() - counted;
            let next = (counted..rises.len()).min_by_key(|&at| network.time(rises[at].done));
            let Some(next) = next.filter(|_| total < wanted) else {
                return (done, total);
            };
            let rise = rises[next];
            rises.swap(next, counted);
            rises[counted] = Rise {
                done: network.join(done, rise.done),
                amount: total + rise.amount,
            };
            self.trail.push(Undo::Counted(gauge, rise, next, counted));
            self.level(gauge).counted += 1;
        }
    }

    /// What a fall must wait for, if it surely leaves the gauge this high.
    pub fn before_fall(&self, gauge: GaugeId, left: f64) -> Point {
        let level = &self.levels[gauge as usize];
        if left >= level.strictest {
            Point::ORIGIN
        } else {
            level.read
        }
    }

    /// Notes a precondition that stays true while the gauge, with its step's own fall, is at `least`.
    pub fn note_need(
        &mut self,
        gauge: GaugeId,
        least: f64,
        finish: Point,
        network: &mut Network<'_>,
    ) {
        let level = self.level(gauge);
        (level.read, level.strictest) =
            (network.join(level.read, finish), level.strictest.max(least));
    }

    pub fn note_shift(&mut self, gauge: GaugeId, amount: f64, done: Point) {
        if amount < 0.0 {
            self.level(gauge).worst += amount;
        } else {
            self.rises[gauge as usize].push(Rise { done, amount });
            self.trail.push(Undo::Rose(gauge));
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.usages) + 2 * size_of_val(&*self.levels) + size_of_val(&*self.trail)
    }
}
