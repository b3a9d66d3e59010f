//! Takes one step after another, each in time that follows what it writes.

use smallvec::SmallVec;

use super::{Failure, OpId, Scratch, Task, copy_state};

/// A state of a task, with room for most without allocating.
pub(crate) type Packed = SmallVec<[u64; 16]>;

/// A state that steps are taken from.
pub(crate) struct Cursor<'a> {
    task: &'a Task,
    state: Packed,
    /// The same as `state`, between steps.
    next: Packed,
    scratch: Scratch,
}

impl<'a> Cursor<'a> {
    #[inline]
    pub fn new(task: &'a Task, start: &[u64]) -> Self {
        Self {
            task,
            state: Packed::from_slice(start),
            next: Packed::from_slice(start),
            scratch: Scratch::default(),
        }
    }

    #[inline]
    pub fn state(&self) -> &[u64] {
        &self.state
    }

    /// Takes a step and gives its cost. Without one, it stays where it is.
    #[inline]
    pub fn step(&mut self, op: OpId) -> Result<Option<u64>, Failure> {
        let (task, is_short) = (self.task, !self.state.spilled());
        let (state, next) = (&mut self.state[..], &mut self.next[..]);
        if !task.vars.all_hold(&task.ops.pre[op], state) {
            return Ok(None);
        }
        let outcome = task.step(op, state, next, &mut self.scratch);
        let (from, to) = match outcome {
            Ok(Some(_)) => (next, state),
            _ => (state, next),
        };
        if is_short {
            copy_state(from, to);
        } else {
            let (facts, first_word) = (&task.vars.facts, task.vars.facts.len() as u32);
            let heads = task.rules.rules.iter().map(|rule| rule.head);
            for cause in task.ops.causes(op, first_word).chain(heads) {
                let word = facts
                    .get(cause as usize)
                    .map_or_else(|| cause - first_word, |fact| fact.word);
                to[word as usize] = from[word as usize];
            }
        }
        outcome
    }
}
