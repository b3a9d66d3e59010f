//! Checks `never` constraints, looking only at those that a step could have broken.

use super::{Failure, Lists, OpId, Operators, Read, Reasons, Test, Variables};
use crate::pace::Pace;

/// The work of a step is judged from this many operators.
const SAMPLE: usize = 32;

/// A violation, and one of its [cases](Test::cases) or else [`WHOLE`].
type Risk = (u32, u32);
const WHOLE: u32 = u32::MAX;

/// The ground constraints of a task.
#[derive(Clone, Debug, Default)]
pub(crate) struct Constraints {
    /// No step may make one of these true.
    pub violations: Vec<Test>,
    /// For each fact, then each word, the risks that come with its being written.
    watchers: Lists<Risk>,
    /// Those that read derived facts, and so come with every step.
    always: Vec<Risk>,
    /// The violations that may last, and that no step may worsen.
    pub lasting: Vec<Reasons>,
    /// No state that a step is taken from has any other violation.
    pub knows_start: bool,
    /// The usual work of checking a step.
    pub work: usize,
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
        for (violation, index) in violations.iter().zip(0..) {
            // Any change to what it reads may uncover an error.
            let can_fail = violation.can_fail();
            let cases = if can_fail {
                WHOLE..=WHOLE
            } else {
                0..=violation.cases().len().saturating_sub(1) as u32
            };
            for risk in cases.map(|case| (index, case)) {
                let mut derived = false;
                causes.clear();
                part(&violations, risk).for_each_read(&mut |read| match read {
                    Read::Needs(fact) | Read::Variable(fact) if vars.var_of(fact).derived => {
                        derived = true
                    }
                    Read::Needs(fact) if !can_fail => causes.push(fact),
                    Read::Needs(fact) | Read::Variable(fact) => {
                        causes.extend(vars.var_of(fact).facts())
                    }
                    Read::Number(word) => causes.push(first_word + word),
                });
                pace.work(8 + 8 * causes.len()).await;
                if derived {
                    always.push(risk);
                } else {
                    causes.sort_unstable();
                    causes.dedup();
                    pairs.extend(causes.iter().map(|&cause| (cause, risk)));
                }
            }
        }
        let mut constraints = Self {
            violations,
            watchers: Lists::grouped_at(pace, vars.facts.len() + words, &pairs).await,
            always,
            ..Self::default()
        };
        let (sample, mut total) = (ops.ids().step_by(ops.len() / SAMPLE + 1), 0);
        for op in sample.clone() {
            let size = |risk| 2 + part(&constraints.violations, risk).size() / 2;
            let work = constraints.risks(vars, ops, op).map(size).sum();
            total += work;
            pace.work(work).await;
        }
        constraints.work = total / sample.len().max(1);
        constraints
    }

    pub(super) fn with_lasting(mut self, lasting: Vec<Reasons>, knows_start: bool) -> Self {
        for reasons in &lasting {
            reasons.for_each_read(&mut |_| self.work += 1);
        }
        Self {
            lasting,
            knows_start,
            ..self
        }
    }

    /// See [`watched`].
    pub fn watched(&self) -> impl Iterator<Item = Vec<Read>> {
        watched(&self.violations, &self.lasting)
    }

    /// The violations, or cases of them, that a step by `op` could make true.
    pub fn risks_of(
        &self,
        vars: &Variables,
        ops: &Operators,
        op: OpId,
    ) -> impl Iterator<Item = &Test> {
        let risks = (!self.violations.is_empty()).then(|| self.risks(vars, ops, op));
        (risks.into_iter().flatten()).map(|risk| part(&self.violations, risk))
    }

    /// Whether a step can be judged before the facts that follow from it are derived.
    pub(super) fn are_plain(&self) -> bool {
        self.always.is_empty() && self.lasting.is_empty()
    }

    /// What a step by `op` could make true.
    #[inline]
    fn risks(&self, vars: &Variables, ops: &Operators, op: OpId) -> impl Iterator<Item = Risk> {
        let causes = ops.causes(op, vars.facts.len() as u32);
        causes
            .flat_map(|cause| &self.watchers[cause])
            .chain(&self.always)
            .copied()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.violations.is_empty() && self.lasting.is_empty()
    }

    /// Whether the step by `op` from `before` to `after` neither causes a violation nor worsens one.
    pub(super) fn allow(
        &self,
        vars: &Variables,
        (ops, op): (&Operators, OpId),
        before: &[u64],
        after: &[u64],
    ) -> Result<bool, Failure> {
        if !self.violations.is_empty() {
            for risk in self.risks(vars, ops, op) {
                if !part(&self.violations, risk).holds(vars, after)? {
                    continue;
                }
                let violation = &self.violations[risk.0 as usize];
                if (self.knows_start && self.lasting.is_empty())
                    || !violation.holds(vars, before)?
                {
                    return Ok(false);
                }
                if !self.knows_start && !self.may_last(violation) {
                    return Err(Failure::Broken);
                }
            }
        }
        let is_worse = |reasons: &Reasons| reasons.are_worse(vars, before, after);
        Ok(!self.lasting.iter().any(is_worse))
    }

    /// For each violation that may last, the test that it is gone.
    pub fn repairs(&self, vars: &Variables) -> impl Iterator<Item = Test> {
        (self.lasting.iter()).map(|reasons| reasons.parts[0].test.negated(vars))
    }

    /// Whether this violation's reasons are known.
    pub fn may_last(&self, violation: &Test) -> bool {
        let is_it = |reasons: &Reasons| reasons.parts[0].test == *violation;
        self.lasting.iter().any(is_it)
    }
}

/// For each demand on every step, all that it reads.
pub(crate) fn watched(violations: &[Test], lasting: &[Reasons]) -> impl Iterator<Item = Vec<Read>> {
    fn listed(for_each_read: impl FnOnce(&mut dyn FnMut(Read))) -> Vec<Read> {
        let mut reads = Vec::new();
        for_each_read(&mut |read| reads.push(read));
        reads
    }
    let plain = (violations.iter()).map(|test| listed(|visit| test.for_each_read(visit)));
    plain.chain((lasting.iter()).map(|reasons| listed(|visit| reasons.for_each_read(visit))))
}

#[inline]
fn part(violations: &[Test], (violation, case): Risk) -> &Test {
    let violation = &violations[violation as usize];
    violation.cases().get(case as usize).unwrap_or(violation)
}
