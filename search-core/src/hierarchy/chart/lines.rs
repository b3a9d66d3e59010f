//! Judges lines, and puts them aside until their turn.

use std::collections::hash_map::Entry::{Occupied, Vacant};

use super::{Chart, Item, Line, Next, fingerprint};
use crate::hierarchy::frontier::Order;
use crate::lifted::{Bound, Pc};

impl Chart<'_> {
    /// Whether no line of this entry has come to the frame's point before, as cheaply.
    pub(super) fn is_new(&mut self, line: Line) -> bool {
        let point = self.frame.point(self.errand.program);
        let key = fingerprint(
            self.machine.store.fingerprint,
            point.chain([line.entry.into()]),
        );
        self.improves(key, self.frame.cost)
    }

    pub(super) fn improves(&mut self, key: u128, cost: u64) -> bool {
        self.machine.work += 32;
        match self.seen.entry(key) {
            Vacant(vacant) => _ = vacant.insert(cost),
            Occupied(mut least) if self.order == Order::Cheapest && cost < *least.get() => {
                least.insert(cost);
            }
            Occupied(_) => return false,
        }
        true
    }

    /// How much of the problem's own list is left.
    pub(super) fn unfinished(&self, line: Line) -> u32 {
        match self.frame.pc >= self.errand.program.root.first {
            true => self.machine.entries_left(self.errand.program, &self.frame),
            false => self.entries[line.entry as usize].unfinished,
        }
    }

    /// Brings a line's standing up to date. It is judged for novelty if it `has_looped`.
    pub(super) fn assess(&mut self, line: &mut Line, has_looped: bool) {
        if self.novelty.is_wanted {
            let version = self.versions.commit(&mut self.machine.store);
            let (unfinished, store) = (self.unfinished(*line), &self.machine.store);
            let standing = &mut line.standing;
            self.novelty
                .measure(standing, unfinished, (&self.versions, version), store);
            if has_looped {
                let point = fingerprint(0, self.frame.point(self.errand.program));
                let changes = self.versions.between(standing.anchor, version);
                self.machine.work +=
                    self.novelty
                        .judge(standing, (line.entry, point), changes, store);
                standing.anchor = version;
            }
        }
    }

    /// A lower bound of the whole of any plan that the frame's line is part of.
    pub(super) fn estimate(&self, line: Line) -> Bound {
        self.estimate_at(line, self.frame.pc, &self.frame.registers)
    }

    pub(super) fn estimate_at(&self, line: Line, pc: Pc, registers: &[u32]) -> Bound {
        let (outside, tariff) = (
            self.entries[line.entry as usize].outside,
            self.errand.library.tariff,
        );
        let rest = self.machine.rest(self.errand.program, pc, registers);
        outside.plus(line.spent, tariff).plus(rest, tariff)
    }

    pub(super) fn item(&mut self, mut line: Line, next: Next) -> Item {
        let registers = self.words.len() as u32;
        self.words
            .extend_from_slice(self.frame.scope(self.errand.program));
        line.spent = self.spent();
        Item {
            line,
            pc: self.frame.pc,
            registers,
            version: self.versions.commit(&mut self.machine.store),
            next,
        }
    }

    pub(super) fn queue(&mut self, line: Line, next: Next) {
        let item = self.item(line, next);
        self.push(item, None);
    }

    pub(super) fn queue_if_new(&mut self, line: Line, next: Next) {
        if self.is_new(line) {
            self.queue(line, next);
        }
    }

    /// Adds an item to the frontier. One that is put off comes with a lower bound of its cost.
    pub(super) fn push(&mut self, item: Item, put_off: Option<u64>) {
        let whole = self.estimate_at(item.line, item.pc, &self.words[item.registers as usize..]);
        if whole.is_endless() || self.best.is_some_and(|best| best.0 <= whole.cost) {
            return;
        }
        let key = match self.order {
            // Where steps are free, the shortest lines go first, so that none waits for ever.
            Order::Cheapest => (whole.cost.max(put_off.unwrap_or(0)), whole.steps),
            Order::Wide => (item.line.standing.rank(), whole.steps),
            Order::Deep | Order::DepthFirst | Order::Shuffled(_) => (item.line.standing.rank(), 0),
        };
        let id = self.free_items.pop().unwrap_or(self.items.len() as u32);
        match self.items.get_mut(id as usize) {
            Some(free) => *free = item,
            None => self.items.push(item),
        }
        self.machine.work += 24;
        match put_off {
            Some(_) => self.frontier.put_off(key, id),
            None => self.frontier.push(key, id),
        }
    }
}
