//! Entries: who waits for a call, and the states that it ends in.

use super::{Chart, Entry, Item, Line, Link, NONE, Next, ROOT, fingerprint};
use crate::hierarchy::prospects::Goals;
use crate::hierarchy::versions::Version;
use crate::lifted::{Bound, Frame};

impl Chart<'_> {
    /// Begins a task with the machine's arguments, and gives its line, unless it has begun before
    /// or cannot lead to the goal.
    pub(super) fn call(&mut self, line: Line, task: u32, is_last: bool) -> Option<Line> {
        let later = self.goals_after_call(line);
        let (unmet, call) = (
            &self.machine.store.unmet,
            (self.frame.pc, &*self.frame.registers),
        );
        self.prospects
            .are_open(unmet, &later, Some(call))
            .then_some(())?;
        let mut callee = line;
        if !is_last {
            let words = std::iter::once(&task).chain(&self.machine.arguments);
            let words = words.map(|&word| word.into()).chain(later.iter().copied());
            let key = fingerprint(self.machine.store.fingerprint, words);
            let fresh = self.entries.len() as u32;
            let entry = *self.table.entry(key).or_insert(fresh);
            if entry == fresh {
                self.open_entry(line, &later);
            }
            self.wait_for(entry, line);
            (entry == fresh).then_some(())?;
            callee = self.first_line(entry);
        }
        let first = self.errand.program.tasks.entries[task as usize];
        self.frame.load(first, &self.machine.arguments);
        Some(callee)
    }

    /// The goals that may still be brought about once the frame's call has ended.
    pub(super) fn goals_after_call(&mut self, line: Line) -> Goals {
        let mut later = Goals::from_slice(self.goals_after(line.entry));
        let Frame { pc, registers, .. } = &self.frame;
        self.machine.work += 24 + self.prospects.add_after(*pc, registers, &mut later);
        later
    }

    pub(super) fn goals_after(&self, entry: u32) -> &[u64] {
        let first = self.entries[entry as usize].later as usize;
        &self.goal_sets[first..][..self.machine.store.unmet.len()]
    }

    pub(super) fn open_entry(&mut self, caller: Line, later: &[u64]) -> u32 {
        let (outer, tariff) = (
            &self.entries[caller.entry as usize],
            self.errand.library.tariff,
        );
        let rest = (self.machine).rest(
            self.errand.program,
            self.frame.pc + 1,
            &self.frame.registers,
        );
        let is_the_same = self.goals_after(caller.entry) == later;
        let entry = Entry {
            caller: NONE,
            answer: NONE,
            outside: outer.outside.plus(caller.spent, tariff).plus(rest, tariff),
            unfinished: self.unfinished(caller),
            standing: caller.standing,
            later: if is_the_same {
                outer.later
            } else {
                self.goal_sets.len() as u32
            },
        };
        if !is_the_same {
            self.goal_sets.extend_from_slice(later);
        }
        self.entries.push(entry);
        self.entries.len() as u32 - 1
    }

    pub(super) fn first_line(&mut self, entry: u32) -> Line {
        (self.frame.cost, self.frame.steps) = (0, 0);
        let version = self.versions.commit(&mut self.machine.store);
        Line {
            entry,
            link: NONE,
            spent: Bound::default(),
            standing: self.entries[entry as usize].standing.since(version),
        }
    }

    /// Has the frame, which is at a call, go on from each state that an entry ends in.
    pub(super) fn wait_for(&mut self, entry: u32, line: Line) {
        let mut caller = self.item(line, Next::Run);
        caller.pc += 1;
        let own = &mut self.entries[entry as usize];
        let earlier = std::mem::replace(&mut own.caller, self.callers.len() as u32);
        self.callers.push((caller, earlier));
        let mut next = own.answer;
        while let Some(&(answer, version, earlier)) = self.answers.get(next as usize) {
            self.hand_back(caller, answer, version);
            next = earlier;
        }
    }

    /// Ends the frame's entry in the machine's state.
    pub(super) fn answer(&mut self, mut line: Line) {
        if line.entry == ROOT {
            let total = self.ending.total(&mut self.machine, line.spent.cost);
            if let Some(total) = total.filter(|&it| self.best.is_none_or(|best| it < best.0)) {
                self.best = Some((total, Some(line.link)));
            }
            return;
        }
        let key = fingerprint(
            self.machine.store.fingerprint,
            [line.entry.into(), u64::MAX],
        );
        let (unmet, later) = (&self.machine.store.unmet, self.goals_after(line.entry));
        if !(self.prospects.are_open(unmet, later, None) && self.improves(key, line.spent.cost)) {
            return;
        }
        self.assess(&mut line, false);
        let version = self.versions.commit(&mut self.machine.store);
        let own = &mut self.entries[line.entry as usize];
        let earlier = std::mem::replace(&mut own.answer, self.answers.len() as u32);
        self.answers.push((line, version, earlier));
        let mut next = own.caller;
        while let Some(&(caller, earlier)) = self.callers.get(next as usize) {
            self.hand_back(caller, line, version);
            next = earlier;
        }
    }

    pub(super) fn hand_back(&mut self, mut caller: Item, answer: Line, version: Version) {
        let (line, tariff) = (&mut caller.line, self.errand.library.tariff);
        if tariff.add(line.spent.cost, answer.spent.cost).is_none() {
            return self
                .machine
                .set_aside(crate::lifted::Trouble::CostOverflow, |_| String::new());
        }
        line.spent = line.spent.plus(answer.spent, tariff);
        line.standing = line.standing.after(
            self.entries[answer.entry as usize].standing,
            answer.standing,
        );
        let (earlier, last) = (line.link, answer.link);
        line.link = self.links.len() as u32;
        self.links.push(Link::Task { earlier, last });
        self.push(Item { version, ..caller }, None);
    }
}
