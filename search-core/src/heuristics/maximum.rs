//! The greater of two estimates, which is admissible if both are.

use super::{Boxed, Estimate, Heuristic, Query};
use crate::job::Job;
use crate::search::engine::Id;
use crate::task::OpId;

pub(super) struct Maximum<'a> {
    parts: [Boxed<'a>; 2],
    estimates: [Estimate; 2],
}

impl<'a> Maximum<'a> {
    pub fn new(first: Boxed<'a>, second: Boxed<'a>) -> Self {
        Self {
            parts: [first, second],
            estimates: [Estimate::Unfinished; 2],
        }
    }

    fn combined(&self) -> Estimate {
        use Estimate::{Above, DeadEnd, Finished, Unfinished};
        match self.estimates {
            [DeadEnd, _] | [_, DeadEnd] => DeadEnd,
            [Above(value), _] | [_, Above(value)] => Above(value),
            [Unfinished, _] | [_, Unfinished] => Unfinished,
            [Finished(first), Finished(second)] => Finished(first.max(second)),
        }
    }
}

impl Heuristic for Maximum<'_> {
    fn begin(&mut self, job: &Job<'_>, query: Query<'_>) -> Estimate {
        self.estimates = self.parts.each_mut().map(|part| {
            let step = query.step.filter(|step| part.remembers(step.0));
            part.begin(job, Query { step, ..query })
        });
        self.combined()
    }

    fn resume(&mut self, job: &Job<'_>) -> Estimate {
        let at = usize::from(self.estimates[0] != Estimate::Unfinished);
        self.estimates[at] = self.parts[at].resume(job);
        self.combined()
    }

    fn remembers(&self, id: Id) -> bool {
        self.parts.iter().any(|part| part.remembers(id))
    }

    fn after(&self, ops: &[OpId]) -> u64 {
        self.parts[0].after(ops).max(self.parts[1].after(ops))
    }

    fn bytes(&self) -> usize {
        self.parts.iter().map(|part| part.bytes()).sum()
    }
}
