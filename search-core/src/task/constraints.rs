//! Checks `never` constraints, looking only at those that a step could have broken.

use super::{Failure, Lists, OpId, Operators, Read, Test, Variables};

/// The ground constraints of a task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    /// No step may make one of these true.
    pub violations: Vec<Test>,
    /// For each fact, then each word, the violations that its being written can cause.
    watchers: Lists<u32>,
    /// The violations that read derived facts, and so are checked after every step.
    always: Vec<u32>,
}

impl Constraints {
    pub fn new(violations: Vec<Test>, vars: &Variables, words: usize) -> Self {
        if violations.is_empty() {
            return Self::default();
        }
        let first_word = vars.facts.len() as u32;
        let (mut pairs, mut always, mut causes) = (Vec::new(), Vec::new(), Vec::new());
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
            if derived {
                always.push(index);
            } else {
                causes.sort_unstable();
                causes.dedup();
                pairs.extend(causes.iter().map(|&cause| (cause, index)));
            }
        }
        Self {
            violations,
            watchers: Lists::grouped(vars.facts.len() + words, pairs.iter().copied()),
            always,
        }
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
        let causes = ops.causes(op, vars.facts.len() as u32);
        for &index in causes
            .flat_map(|cause| &self.watchers[cause])
            .chain(&self.always)
        {
            let violation = &self.violations[index as usize];
            if violation.holds(vars, after)? && !violation.holds(vars, before)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
