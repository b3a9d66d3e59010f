//! Carries out tasks along one line of choices, with a stack of the methods that are open.

use super::{Ending, Errand, Solution};
use crate::job::Route;
use crate::lifted::{Frame, Machine, Op, Pc, Pending, Program, Stop};
use crate::model::{Decomposition, Mark};

/// The words of a record before the caller's registers: the record below it, the call's
/// instruction, where the caller's mark is, and a note.
const HEAD: usize = 4;
/// The note of a call that needs none.
pub(super) const NO_NOTE: u32 = u32::MAX;
/// Stands for the record below the first.
const BOTTOM: u32 = u32::MAX;
/// Enough for a plan of a few dozen steps, so that a small one is not moved as it grows.
const WORDS_AT_FIRST: usize = 256;

/// How far some tasks have come.
#[derive(Clone, Debug)]
pub(crate) struct Position {
    pub(super) frame: Frame,
    /// A record for each call that has not returned. With choices to go back to, there are others.
    pub(super) records: Vec<u32>,
    /// The record of the frame's caller.
    pub(super) top: u32,
    /// The lists that its registers name. While it is walked, the machine has them.
    pub(super) pending: Pending,
}

impl Position {
    fn start(program: Program<'_>) -> Self {
        Self {
            frame: Frame::root(program),
            records: Vec::with_capacity(WORDS_AT_FIRST / 4),
            top: BOTTOM,
            pending: Pending::default(),
        }
    }

    /// The instruction and the registers of each open call, from the innermost.
    pub(super) fn callers<'p>(
        &'p self,
        program: Program<'p>,
    ) -> impl Iterator<Item = (Pc, &'p [u32])> {
        let record = |at: u32| self.records.get(at as usize..);
        std::iter::successors(record(self.top), move |own| record(own[0])).map(move |record| {
            let depth = program.at(record[1]).depth as usize;
            (record[1], &record[HEAD..][..depth])
        })
    }

    /// Goes back to the start of the innermost task that has chosen its method, if there is one
    /// beside the problem's own.
    pub fn reopen(&mut self, program: Program<'_>) -> bool {
        if matches!(program.at(self.frame.pc).op, Op::Methods(..)) && !self.leave(program) {
            return false;
        }
        let task = program.owner(self.frame.pc).map(|(task, _)| task);
        task.map(|task| self.frame.pc = program.tasks.entries[task])
            .is_some()
    }

    /// Whether all of the problem's own tasks are done.
    pub fn is_at_the_end(&self, program: Program<'_>) -> bool {
        self.top == BOTTOM && matches!(program.at(self.frame.pc).op, Op::Return)
    }

    /// Goes back to the instruction that called the frame's task, if any did.
    #[inline]
    fn leave(&mut self, program: Program<'_>) -> bool {
        let Some(record) = self.records.get(self.top as usize..) else {
            return false;
        };
        let depth = program.at(record[1]).depth as usize;
        self.frame.load(record[1], &record[HEAD..][..depth]);
        self.top = record[0];
        true
    }
}

pub(crate) struct Walk<'a> {
    pub(super) errand: Errand<'a>,
    pub(super) machine: Machine<'a>,
    pub(super) position: Position,
    /// Where the mark of the frame's method is.
    pub(super) mark: u32,
    /// Records each choice, as its instruction, its length and its option, if that is wanted.
    pub(super) choices: Option<Route>,
}

/// Where [`Walk::advance`] has come to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Progress {
    Stepped,
    /// The tasks are done, and the goal holds.
    Done,
    Failed,
}

impl<'a> Walk<'a> {
    #[inline]
    pub fn new(errand: Errand<'a>, keeps_marks: bool) -> Self {
        let mut machine = errand.machine();
        machine.marks = keeps_marks.then(|| Decomposition::with_capacity(WORDS_AT_FIRST));
        Self {
            errand,
            machine,
            position: (errand.position.cloned()).unwrap_or_else(|| Position::start(errand.program)),
            mark: 0,
            choices: None,
        }
    }

    /// Begins a task with the machine's arguments. The `note` comes back when it ends.
    #[inline]
    pub(super) fn call(&mut self, task: u32, note: u32) {
        let (program, at) = (self.errand.program, &mut self.position);
        let record = at.records.len() as u32;
        (at.records).extend_from_slice(&[at.top, at.frame.pc, self.mark, note]);
        (at.frame.scope(program).iter()).for_each(|&register| at.records.push(register));
        at.top = record;
        (at.frame).load(
            program.tasks.entries[task as usize],
            &self.machine.arguments,
        );
        self.mark = self.marks_end();
    }

    #[inline]
    pub(super) fn marks_end(&self) -> u32 {
        self.machine.marks.as_ref().map_or(0, |it| it.end() as u32)
    }

    /// Ends the frame's method, and gives the note of its call, unless it is the problem's own.
    #[inline]
    pub(super) fn end(&mut self) -> Option<u32> {
        let at = &mut self.position;
        if let Some(marks) = &mut self.machine.marks {
            // Parameters may have been chosen since the method began.
            marks.rebind(self.mark as usize, &at.frame.registers);
            marks.push(Mark::End);
        }
        let record = at.records.get(at.top as usize..)?;
        let note;
        (self.mark, note) = (record[2], record[3]);
        at.leave(self.errand.program);
        at.frame.pc += 1;
        Some(note)
    }

    #[inline]
    pub(super) fn note_choice(&mut self, pc: Pc, option: &[u32]) {
        if let Some(choices) = &mut self.choices {
            choices.extend_from_slice(&[pc, option.len() as u32]);
            choices.extend_from_slice(option);
        }
    }

    #[inline]
    pub(super) fn take(&mut self, option: &[u32]) -> bool {
        let Errand {
            program, script, ..
        } = self.errand;
        self.note_choice(self.position.frame.pc, option);
        (self.machine).take(program, &mut self.position.frame, option, script)
    }

    /// Whether the plan may end here. If so, the wishes that it misses are paid for.
    #[inline]
    pub(super) fn conclude(&mut self, ending: &mut Ending) -> bool {
        let cost = &mut self.position.frame.cost;
        let total = ending.total(&mut self.machine, *cost);
        total.map(|total| *cost = total).is_some()
    }

    /// Makes choices from the front of a list, until a step has been taken. If they were made for
    /// another state, each `is_doubted` and looked for among the options.
    pub fn advance(&mut self, choices: &mut &[u32], is_doubted: bool) -> Progress {
        let Errand {
            program, script, ..
        } = self.errand;
        loop {
            self.machine.store.trail.clear();
            match self.machine.run(program, &mut self.position.frame, script) {
                Stop::Stepped => return Progress::Stepped,
                Stop::Failed => return Progress::Failed,
                Stop::Call { task, .. } => self.call(task, NO_NOTE),
                Stop::Return => {
                    let record = self.position.top;
                    if self.end().is_some() {
                        self.position.records.truncate(record as usize);
                    } else if self.conclude(&mut Ending::new(self.errand)) {
                        return Progress::Done;
                    } else {
                        return Progress::Failed;
                    }
                }
                Stop::Choice => {
                    let pc = self.position.frame.pc;
                    let Some(option) = self.next_option(choices) else {
                        return Progress::Failed;
                    };
                    if is_doubted && !self.offers(option) || !self.take(option) {
                        return Progress::Failed;
                    }
                    if matches!(program.at(pc).op, Op::Achieve(_)) {
                        return Progress::Stepped;
                    }
                }
            }
        }
    }

    /// The next of some choices, if it was made at the frame's instruction. The steps of an
    /// `achieve` that has ended early are passed over.
    fn next_option<'c>(&self, choices: &mut &'c [u32]) -> Option<&'c [u32]> {
        loop {
            let (&[pc, length], rest) = choices.split_first_chunk()?;
            let option;
            (option, *choices) = rest.split_at(length as usize);
            if pc == self.position.frame.pc {
                return Some(option);
            }
            matches!(self.errand.program.at(pc).op, Op::Achieve(_)).then_some(())?;
        }
    }

    fn offers(&mut self, option: &[u32]) -> bool {
        let (program, frame, mut rows) = (self.errand.program, &self.position.frame, Vec::new());
        if !matches!(program.at(frame.pc).op, Op::Choose(_)) {
            return true;
        }
        self.machine.options(program, frame, &mut rows, None);
        rows.chunks(option.len()).any(|row| row == option)
    }

    /// Where it has come to, once it has left each method that has nothing more to do.
    pub(super) fn into_position(mut self) -> Position {
        let program = self.errand.program;
        while self.machine.skip_to_work(program, &mut self.position.frame)
            && self.position.top != BOTTOM
        {
            let record = self.position.top;
            self.end();
            self.position.records.truncate(record as usize);
        }
        self.position.pending = std::mem::take(&mut self.machine.pending);
        self.position.frame.cost = 0;
        self.position
    }

    /// Makes some choices, and says whether that does all the tasks.
    pub fn follow(&mut self, mut choices: &[u32], is_doubted: bool) -> bool {
        loop {
            match self.advance(&mut choices, is_doubted) {
                Progress::Stepped => {}
                progress => return progress == Progress::Done,
            }
        }
    }

    #[inline]
    pub(super) fn solution(&mut self) -> Solution {
        Solution {
            marks: self.machine.marks.take().unwrap_or_default(),
            price: self.errand.library.tariff.price(self.position.frame.cost),
        }
    }
}
