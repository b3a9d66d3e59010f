//! How a plan's steps come from its tasks.

use crate::StepRef;

/// The tree of a plan's tasks, methods and steps, written out flat in the order that they begin.
///
/// ```
/// # use search_core::model::*;
/// let marks = [Mark::Root(&[]), Mark::Step(StepRef { operator: 3, args: &[1] }), Mark::End];
/// let tree: Decomposition = marks.into_iter().collect();
/// assert!(tree.marks().eq(marks));
/// assert_eq!(tree.steps().count(), 1);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decomposition {
    /// Each mark is a word with its kind and its number of arguments, two ids, and the arguments.
    words: Vec<u32>,
}

/// A piece of a [`Decomposition`], which has an example.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark<'a> {
    /// The problem's own tasks begin, with these bindings of their parameters.
    Root(&'a [u32]),
    /// A task begins.
    Task {
        /// A position in [`Domain::tasks`](crate::Domain::tasks).
        task: u32,
        /// A position among that task's methods.
        method: u32,
        /// The bindings of the method's parameters, of which the task's come first.
        args: &'a [u32],
    },
    /// An `achieve` begins.
    Achieve {
        /// Which of its method's it is, in the order written.
        position: u32,
        /// The bindings of the variables around it.
        args: &'a [u32],
    },
    /// The innermost of those three ends.
    End,
    /// A step is taken.
    Step(StepRef<'a>),
    /// An `any_order` turns to the entry at this position among those that it has left.
    Turn(u32),
}

const KIND_BITS: u32 = 3;
/// The words of a mark before its arguments.
const HEAD: usize = 3;

impl Decomposition {
    /// An empty one, with room for this much before its [`end`](Self::end).
    #[doc(hidden)]
    #[inline]
    pub fn with_capacity(end: usize) -> Self {
        let words = Vec::with_capacity(end);
        Self { words }
    }

    /// Adds a mark at the end.
    #[inline]
    pub fn push(&mut self, mark: Mark<'_>) {
        let (kind, first, second, args) = match mark {
            Mark::Root(args) => (0, 0, 0, args),
            Mark::Task { task, method, args } => (1, task, method, args),
            Mark::Achieve { position, args } => (2, position, 0, args),
            Mark::End => (3, 0, 0, &[][..]),
            Mark::Step(step) => (4, step.operator, 0, step.args),
            Mark::Turn(entry) => (5, entry, 0, &[][..]),
        };
        let head = [kind | (args.len() as u32) << KIND_BITS, first, second];
        self.words.extend_from_slice(&head);
        args.iter().for_each(|&arg| self.words.push(arg));
    }

    /// Its marks, in order.
    #[inline]
    pub fn marks(&self) -> impl Iterator<Item = Mark<'_>> + Clone {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let (&[head, first, second], tail) = rest.split_first_chunk::<HEAD>()?;
            let args;
            (args, rest) = tail.split_at((head >> KIND_BITS) as usize);
            Some(match head % (1 << KIND_BITS) {
                0 => Mark::Root(args),
                1 => Mark::Task {
                    task: first,
                    method: second,
                    args,
                },
                2 => Mark::Achieve {
                    position: first,
                    args,
                },
                3 => Mark::End,
                4 => Mark::Step(StepRef {
                    operator: first,
                    args,
                }),
                _ => Mark::Turn(first),
            })
        })
    }

    /// The plan's steps, in order.
    #[inline]
    pub fn steps(&self) -> impl Iterator<Item = StepRef<'_>> + Clone {
        self.marks().filter_map(|mark| match mark {
            Mark::Step(step) => Some(step),
            _ => None,
        })
    }

    /// Where the next mark will be.
    #[doc(hidden)]
    #[inline]
    pub fn end(&self) -> usize {
        self.words.len()
    }

    /// Goes back to an earlier [`end`](Self::end).
    #[doc(hidden)]
    #[inline]
    pub fn truncate(&mut self, end: usize) {
        self.words.truncate(end);
    }

    /// Replaces the arguments of the mark that was put at an earlier [`end`](Self::end).
    #[doc(hidden)]
    #[inline]
    pub fn rebind(&mut self, mark: usize, bindings: &[u32]) {
        let count = (self.words[mark] >> KIND_BITS) as usize;
        self.words[mark + HEAD..][..count].copy_from_slice(&bindings[..count]);
    }
}

impl<'a> FromIterator<Mark<'a>> for Decomposition {
    fn from_iter<I: IntoIterator<Item = Mark<'a>>>(marks: I) -> Self {
        let mut decomposition = Self::default();
        marks.into_iter().for_each(|mark| decomposition.push(mark));
        decomposition
    }
}
