//! The instructions that methods are compiled to.

use std::ops::Range;

use smallvec::SmallVec;

use super::bound::{Bound, Bounds};
use super::formula::{Expr, Guard, Register, Selection};
use super::join::Query;
use crate::model::{Condition, Extent, SymbolId, Term};
use crate::task::Lists;

/// The position of an instruction in a [`Program`].
pub(crate) type Pc = u32;

/// When a method's own parameters are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// Where it begins, in dictionary order.
    Early,
    /// Each where it is first needed, when the state says most about it.
    Late,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    /// The least that is left of the method from here, apart from the entries in `lists`.
    pub rest: Bound,
    /// The registers of the loops around it.
    pub(super) lists: SmallVec<[Register; 2]>,
    /// The number of registers in scope.
    pub depth: u32,
    /// A bit for each of the first parameters that is bound by now.
    pub bound: u64,
    /// Likewise for those that nothing reads from here on, or that are not bound yet.
    pub idle: u64,
    /// The instructions of the method that may still run.
    pub later: Range<Pc>,
}

#[derive(Debug)]
pub(crate) enum Op {
    /// The first instruction of a task, or else of a problem's own tasks.
    Methods(Option<u32>, Box<[Candidate]>),
    Choose(Query),
    Require(Guard),
    Pay(Expr),
    Step(u32, Box<[Operand]>),
    Call {
        task: u32,
        args: Box<[Operand]>,
        /// Nothing follows it in the method.
        is_last: bool,
    },
    /// With its position among those of the method, and the registers of the variables around it.
    BeginAchieve(u32, Box<[Register]>),
    /// Goes on if its condition holds, and otherwise takes any step and stays here.
    Achieve(Box<Gap>),
    /// Jumps unless the guard holds.
    Branch(Guard, Pc),
    Jump(Pc),
    /// Lists the entries of the loop that follows.
    Gather,
    /// Takes an entry off the list and jumps to it, or else leaves the loop.
    Turn(Box<Loop>),
    Return,
}

/// A method, with the part of its precondition that needs only the task's arguments.
#[derive(Debug)]
pub(crate) struct Candidate {
    pub(super) guard: Guard,
    pub start: Pc,
    /// The number of its parameters, the task's included.
    pub(super) params: u32,
}

#[derive(Debug)]
pub(crate) struct Gap {
    pub(super) guard: Guard,
    pub condition: Condition,
    /// The register and the extent of each variable around the condition.
    pub scope: Box<[(Register, Extent)]>,
}

#[derive(Debug)]
pub(crate) struct Loop {
    pub(super) list: Register,
    pub(super) parts: Box<[Part]>,
    /// For each part, those that must be done before it. A `for` has none of this, and no choice.
    pub(super) before: Option<Lists<u32>>,
    /// The language would let the steps of two entries interleave.
    pub may_interleave: bool,
    pub(super) exit: Pc,
}

/// One entry of a loop, or one for each selected binding.
#[derive(Debug)]
pub(super) struct Part {
    pub rounds: Option<Selection>,
    pub start: Pc,
    pub bound: Bound,
}

#[derive(Debug)]
pub(crate) struct Operand {
    pub source: Source,
    /// What the callee's parameter ranges over, unless the argument is sure to be in that.
    pub(super) extent: Option<Extent>,
}

#[derive(Debug)]
pub(crate) enum Source {
    Term(Term),
    Read(SymbolId, Box<[Source]>),
    Number(Box<Expr>),
}

/// The instructions of a domain's tasks, or of a problem's own.
#[derive(Debug, Default)]
pub(crate) struct Code {
    pub instructions: Vec<Instruction>,
    /// The position of the first of them.
    pub first: Pc,
    /// The first instruction of each task.
    pub entries: Vec<Pc>,
    /// Whether each task can be reached from itself.
    pub is_recursive: Vec<bool>,
    pub has_recursion: bool,
    pub(super) bounds: Bounds,
    /// The most registers that a frame needs.
    pub width: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub tasks: &'a Code,
    pub root: &'a Code,
}

impl<'a> Program<'a> {
    #[inline(always)]
    pub fn at(self, pc: Pc) -> &'a Instruction {
        match self.tasks.instructions.get(pc as usize) {
            Some(instruction) => instruction,
            None => &self.root.instructions[(pc - self.root.first) as usize],
        }
    }

    /// The task and the method that an instruction belongs to, unless it is the problem's own.
    pub fn owner(self, pc: Pc) -> Option<(usize, Option<usize>)> {
        (pc < self.root.first).then_some(())?;
        let task = self.tasks.entries.partition_point(|&entry| entry <= pc) - 1;
        let Op::Methods(_, methods) = &self.at(self.tasks.entries[task]).op else {
            unreachable!("a task begins with its methods")
        };
        Some((task, methods.iter().rposition(|method| method.start <= pc)))
    }
}
