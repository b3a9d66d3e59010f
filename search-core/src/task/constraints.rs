//! Checks `never` constraints, looking only at those that a step could have broken.

use super::{Failure, Lists, OpId, Operators, Read, Test, Variables};
use crate::pace::Pace;

/// The work of a step is judged from this many operators.
const SAMPLE: usize = 32;

/// The ground constraints of a task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    /// No step may make one of these true.
    pub violations: Vec<Test>,
    /// For each fact, then each word, the violations that its being written can cause.
    watchers: Lists<u32>,
    /// The violations that read derived facts, and so are checked after every step.
    always: Vec<u32>,
    /// The usual work of checking a step.
    pub(super) work: usize,
}

impl Constraints {
    pub async fn new(
        violations: Vec<Test>,
        vars: &Variables,
        ops: &Operators,
        words: usize,
        pace: &Pace,
    ) -> Self {
        if violations.is_empty() {
            return Self::default();
        }
        let first_word = vars.facts.len() as u32;
        let (mut pairs, mut always, mut causes) = (Vec::new(), Vec::new(), Vec::new());
        let mut sizes = Vec::with_capacity(violations.len());
        for (violation, index) in violations.iter().zip(0..) {
            // Any change to what it reads may uncover an error.
            let can_fail = violation.can_fail();
            let mut derived = false;
            causes.clear();
            violation.for_each_read(&mut |read| match read {
                Read::Needs(fact) | Read::Variable(fact) if vars.var_of(fact).derived => {
                    derived = true
                }
                Read::Needs(fact) if !can_fail => causes.push(fact),
                Read::Needs(fact) | Read::Variable(fact) => {
                    causes.extend(vars.var_of(fact).facts())
                }
                Read::Number(word) => causes.push(first_word + word),
            });
            sizes.push(2 + causes.len() / 2);
            pace.work(8 + 8 * causes.len()).await;
            if derived {
                always.push(index);
            } else {
                causes.sort_unstable();
                causes.dedup();
                pairs.extend(causes.iter().map(|&cause| (cause, index)));
            }
        }
        let mut constraints = Self {
            violations,
            watchers: Lists::grouped_at(pace, vars.facts.len() + words, &pairs).await,
            always,
            work: 0,
        };
        let (sample, mut total) = (ops.ids().step_by(ops.len() / SAMPLE + 1), 0);
        for op in sample.clone() {
            let work = constraints
                .at_risk(vars, ops, op)
                .map(|index| sizes[index as usize])
                .sum();
            total += work;
            pace.work(work).await;
        }
        constraints.work = total / sample.len().max(1);
        constraints
    }

    /// The violations that a step by `op` could cause.
    #[inline]
    fn at_risk(&self, vars: &Variables, ops: &Operators, op: OpId) -> impl Iterator<Item = u32> {
        let causes = ops.causes(op, vars.facts.len() as u32);
        causes
            .flat_map(|cause| &self.watchers[cause])
            .chain(&self.always)
            .copied()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.violations.is_empty()
    }

    /// Whether the step by `op` from `before` to `after` causes no new violation.
    pub(super) fn allow(
        &self,
        vars: &Variables,
        (ops, op): (&Operators, OpId),
        before: &[u64],
        after: &[u64],
    ) -> Result<bool, Failure> {
        for index in self.at_risk(vars, ops, op) {
            let violation = &self.violations[index as usize];
            if violation.holds(vars, after)? && !violation.holds(vars, before)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
