//! Depth-first decomposition, with the methods in the order written.
//!
//! It keeps nothing but the open choices. A task that recurs with the same arguments in the same
//! state is cut off, and an `achieve` gets one cheapest plan, so it is not complete.

use rustc_hash::FxHashSet;

use super::walk::{NO_NOTE, Walk};
use super::{Account, Ending, achieve, verdict};
use crate::engines::Strategy;
use crate::job::Control;
use crate::lifted::{Op, Options, Pc, Stop, scramble};
use crate::pace::{QUANTUM, apart};
use crate::search::{Limit, NoPlan};

/// A choice that has options left, with all that it takes to go back to it.
struct Alternative {
    options: Options,
    pc: Pc,
    top: u32,
    mark: u32,
    cost: u64,
    /// Where its registers are among the rows. Its options come before them.
    registers: u32,
    /// The lengths of all that grows.
    trail: u32,
    marks: u32,
    choices: u32,
    records: u32,
    journal: u32,
}

struct Backtracker<'w, 'a> {
    walk: &'w mut Walk<'a>,
    account: Account<'w>,
    ending: Ending,
    alternatives: Vec<Alternative>,
    rows: Vec<u32>,
    /// The calls of recursive tasks that have not ended, each with its state.
    open: FxHashSet<u128>,
    /// Each call that has entered or left that set.
    journal: Vec<u128>,
    is_complete: bool,
}

enum Interruption {
    Done,
    Exhausted,
    Achieve,
    Pause,
}

/// Leaves `walk` at the end of the first plan.
pub(super) async fn first(walk: &mut Walk<'_>, control: &Control) -> Result<(), NoPlan> {
    walk.machine.store.is_hashing = walk.errand.program.tasks.has_recursion;
    let mut search = Backtracker {
        account: Account::new(control, &control.pace),
        ending: Ending::new(walk.errand),
        walk,
        alternatives: Vec::new(),
        rows: Vec::new(),
        open: FxHashSet::default(),
        journal: Vec::new(),
        is_complete: true,
    };
    let mut has_failed = false;
    loop {
        has_failed = match search.run(has_failed)? {
            Interruption::Done => {
                return (search.walk.machine.fatal.take()).map_or(Ok(()), |it| Err(it.into()));
            }
            Interruption::Exhausted => {
                return Err(verdict(&mut search.walk.machine, search.is_complete));
            }
            Interruption::Achieve => !apart(search.achieve()).await?,
            Interruption::Pause => {
                let bytes = search.bytes();
                search
                    .account
                    .settle(&mut search.walk.machine, bytes)
                    .await?;
                false
            }
        };
    }
}

impl Backtracker<'_, '_> {
    fn run(&mut self, mut has_failed: bool) -> Result<Interruption, Limit> {
        let (program, script) = (self.walk.errand.program, self.walk.errand.script);
        loop {
            if has_failed && !self.backtrack() {
                return Ok(Interruption::Exhausted);
            }
            let walk = &mut *self.walk;
            if walk.machine.work > QUANTUM as usize {
                return Ok(Interruption::Pause);
            }
            let stop = walk.machine.run(program, &mut walk.position.frame, script);
            has_failed = match stop {
                Stop::Stepped => false,
                Stop::Failed => true,
                Stop::Call { task, .. } => !(self.call(task) && self.choose()?),
                Stop::Return => match walk.end() {
                    Some(NO_NOTE) => false,
                    Some(note) => {
                        self.toggle(self.journal[note as usize]);
                        false
                    }
                    None if walk.conclude(&mut self.ending) => return Ok(Interruption::Done),
                    None => true,
                },
                Stop::Choice => match &program.at(walk.position.frame.pc).op {
                    Op::Achieve(_) => return Ok(Interruption::Achieve),
                    op => {
                        self.is_complete &= !matches!(op, Op::Turn(it) if it.may_interleave);
                        !self.choose()?
                    }
                },
            };
        }
    }

    /// Begins a task, unless it recurs with nothing changed.
    #[inline]
    fn call(&mut self, task: u32) -> bool {
        let (machine, mut note) = (&self.walk.machine, NO_NOTE);
        if self.walk.errand.program.tasks.is_recursive[task as usize] {
            let words = std::iter::once(&task).chain(&machine.arguments);
            let state = machine.store.fingerprint;
            let call = words.fold(state, |hash, &word| scramble(hash ^ u128::from(word)));
            if !self.open.insert(call) {
                self.is_complete = false;
                return false;
            }
            note = self.journal.len() as u32;
            self.journal.push(call);
            self.walk.machine.work += 16;
        }
        self.walk.call(task, note);
        true
    }

    fn toggle(&mut self, call: u128) {
        if !self.open.remove(&call) {
            self.open.insert(call);
        }
        self.journal.push(call);
    }

    /// Takes the first option that is allowed at the frame's instruction, if there is one.
    #[inline]
    fn choose(&mut self) -> Result<bool, Limit> {
        self.account.expand()?;
        let (walk, rows) = (&mut *self.walk, &mut self.rows);
        let options = (walk.machine).options(walk.errand.program, &walk.position.frame, rows, None);
        Ok(self.take_first(options))
    }

    #[inline]
    fn take_first(&mut self, mut options: Options) -> bool {
        let (program, pc) = (self.walk.errand.program, self.walk.position.frame.pc);
        if let Op::Methods(task, methods) = &program.at(pc).op {
            while let Some(at) = options.pop_number() {
                let (method, walk) = (&methods[at as usize], &mut *self.walk);
                if walk
                    .machine
                    .admits(program, method, &mut walk.position.frame)
                {
                    self.keep(options);
                    let walk = &mut *self.walk;
                    walk.note_choice(pc, &[at]);
                    walk.machine
                        .begin(*task, at, method, &mut walk.position.frame);
                    return true;
                }
            }
            return false;
        }
        options.pop(&self.rows).is_some_and(|option| {
            self.keep(options);
            self.walk.take(&option)
        })
    }

    /// Remembers the options that are left at the frame's instruction.
    #[inline]
    fn keep(&mut self, options: Options) {
        self.account.stats.generated += 1;
        if options.is_empty() {
            return;
        }
        let (walk, at) = (&*self.walk, &self.walk.position);
        if self.alternatives.capacity() == 0 {
            self.alternatives.reserve(16);
        }
        self.alternatives.push(Alternative {
            options,
            pc: at.frame.pc,
            top: at.top,
            mark: walk.mark,
            cost: at.frame.cost,
            registers: self.rows.len() as u32,
            trail: walk.machine.store.trail.len() as u32,
            marks: walk.marks_end(),
            choices: walk.choices.as_ref().map_or(0, |it| it.len() as u32),
            records: at.records.len() as u32,
            journal: self.journal.len() as u32,
        });
        (at.frame.scope(walk.errand.program).iter()).for_each(|&it| self.rows.push(it));
    }

    /// Goes back to the latest choice that has an option which is allowed, and takes that.
    fn backtrack(&mut self) -> bool {
        while let Some(to) = self.alternatives.pop() {
            for call in self.journal.drain(to.journal as usize..) {
                if !self.open.remove(&call) {
                    self.open.insert(call);
                }
            }
            let (walk, registers) = (&mut *self.walk, to.registers as usize);
            let depth = walk.errand.program.at(to.pc).depth as usize;
            walk.position
                .frame
                .load(to.pc, &self.rows[registers..][..depth]);
            self.rows.truncate(registers);
            walk.machine.work += 16 + 4 * (walk.machine.store.trail.len() - to.trail as usize);
            walk.machine.store.undo(to.trail as usize);
            if let Some(marks) = &mut walk.machine.marks {
                marks.truncate(to.marks as usize);
            }
            if let Some(choices) = &mut walk.choices {
                choices.truncate(to.choices as usize);
            }
            walk.position.records.truncate(to.records as usize);
            (walk.position.top, walk.position.frame.cost, walk.mark) = (to.top, to.cost, to.mark);
            if self.take_first(to.options) {
                return true;
            }
        }
        false
    }

    /// Takes the steps of a cheapest plan for the frame's `achieve`, if it has one.
    async fn achieve(&mut self) -> Result<bool, NoPlan> {
        let (walk, account) = (&mut *self.walk, &mut self.account);
        let (errand, frame) = (walk.errand, &walk.position.frame);
        let found = achieve::plan(errand, &mut walk.machine, frame, Strategy::Optimal, account);
        let steps = match found.await? {
            achieve::Found::Steps(steps) => steps,
            achieve::Found::Nothing { is_proved } => {
                self.is_complete &= is_proved;
                return Ok(false);
            }
        };
        self.is_complete = false;
        for step in steps.iter() {
            if walk
                .machine
                .is_achieved(errand.program, &mut walk.position.frame)
            {
                break;
            }
            if !walk.take(step) {
                return Ok(false);
            }
        }
        Ok(walk
            .machine
            .is_achieved(errand.program, &mut walk.position.frame))
    }

    fn bytes(&self) -> usize {
        let words = self.rows.len()
            + self.walk.position.records.len()
            + self.walk.choices.as_ref().map_or(0, |it| it.len());
        let calls = self.open.capacity() + self.journal.len();
        size_of_val(&*self.alternatives) + 4 * words + size_of::<u128>() * calls
    }
}
