//! Sums that steps raise and lower, and that conditions need to be high enough.
//!
//! A gauge lets steps overlap although they touch the same numbers: a condition is safe if it holds
//! with all that may have lowered the gauge, and only what has surely raised it. Every `never` is
//! a gauge, if only of one term.

use rustc_hash::FxHashMap;
use search_model::real::decode;
use smallvec::SmallVec;

use super::change::Resource;
use super::ground::Timed;
use crate::analysis::relaxation::thresholds_of;
use crate::model::{Arithmetic, Unary};
use crate::pace::Pace;
use crate::task::{Expr, Lists, Read, Test, Variables};

pub(super) type GaugeId = u32;

/// That a gauge is at least so high.
#[derive(Clone, Copy, Debug)]
pub(super) struct Need {
    pub gauge: GaugeId,
    pub least: f64,
}

/// A weight, times an amount if a test holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Summand {
    weight_bits: u64,
    test: Test,
    amount: Expr,
    is_real: bool,
}

#[derive(Debug)]
pub(super) struct Term {
    pub gauge: GaugeId,
    summand: Summand,
    /// What a step that changes it reads. Without that, the changes of two steps would not add up.
    pub reads: Vec<Resource>,
}

impl Term {
    pub fn value(&self, vars: &Variables, state: &[u64]) -> f64 {
        let Summand {
            weight_bits,
            test,
            amount,
            is_real,
        } = &self.summand;
        match (test.holds(vars, state), amount.value(vars, state)) {
            (Ok(true), Ok(amount)) => f64::from_bits(*weight_bits) * float(amount, *is_real),
            _ => 0.0,
        }
    }
}

#[derive(Debug)]
pub(super) struct Gauge {
    pub initial: f64,
    /// What a `never` demands of it at all times.
    pub floor: Option<f64>,
    /// The violation that it watches, and the case of it.
    pub violation: Option<(u32, u32)>,
}

#[derive(Debug, Default)]
pub(super) struct Gauges {
    pub gauges: Vec<Gauge>,
    pub terms: Vec<Term>,
    /// For each fact and then each word, the terms that may change when it comes, goes or changes.
    pub watchers: Lists<u32>,
    /// Whether a term reads each resource.
    pub is_watched: Vec<bool>,
    by_terms: FxHashMap<Vec<Summand>, GaugeId>,
}

fn float(value: i64, is_real: bool) -> f64 {
    if is_real { decode(value) } else { value as f64 }
}

/// Summands that must come to at least a bound.
#[derive(Default)]
struct Sum {
    summands: Vec<Summand>,
    least: f64,
}

impl Sum {
    fn push(&mut self, weight: f64, test: &Test, amount: &Expr, is_real: bool) {
        let (test, amount) = (test.clone(), amount.clone());
        self.summands.push(Summand {
            weight_bits: weight.to_bits(),
            test,
            amount,
            is_real,
        });
    }

    fn add(&mut self, weight: f64, number: &Expr, is_real: bool) {
        match number {
            &Expr::Constant(value) => self.least -= weight * float(value, is_real),
            Expr::Unary(Unary::ToReal, inner) => self.add(weight, inner, false),
            Expr::Sum(terms) | Expr::RealSum(terms) => {
                terms.iter().for_each(|(test, term)| match test {
                    Test::Constant(true) => self.add(weight, term, is_real),
                    _ => self.push(weight, test, term, is_real),
                })
            }
            Expr::Binary(operation, sides) => match (operation.on_integers(), &**sides) {
                (sign @ (Arithmetic::Add | Arithmetic::Subtract), [left, right]) => {
                    self.add(weight, left, is_real);
                    self.add(
                        if sign == Arithmetic::Add {
                            weight
                        } else {
                            -weight
                        },
                        right,
                        is_real,
                    );
                }
                (
                    Arithmetic::Multiply,
                    [Expr::Constant(factor), other] | [other, Expr::Constant(factor)],
                ) => {
                    self.add(weight * float(*factor, is_real), other, is_real);
                }
                _ => self.push(weight, &Test::TRUE, number, is_real),
            },
            _ => self.push(weight, &Test::TRUE, number, is_real),
        }
    }

    /// The sums that must all be high enough for a comparison to hold, if it is of that kind.
    fn all_for(test: &Test, vars: &Variables) -> Option<SmallVec<[Self; 2]>> {
        let (thresholds, are_all_needed) = thresholds_of(test);
        let sums = thresholds.iter().map(|threshold| {
            let (mut sum, is_real) = (Self::default(), threshold.is_real(vars));
            sum.add(1.0, &threshold.left, is_real);
            sum.add(-1.0, &threshold.right, is_real);
            sum.least = match (threshold.margin, is_real) {
                (1.., true) => sum.least.next_up(),
                (margin, _) => sum.least + margin as f64,
            };
            sum
        });
        (are_all_needed && !thresholds.is_empty()).then(|| sums.collect())
    }

    /// Not all of these tests hold.
    fn not_all(tests: &[Test]) -> Self {
        let mut sum = Self {
            least: 1.0 - tests.len() as f64,
            ..Self::default()
        };
        tests
            .iter()
            .for_each(|test| sum.push(-1.0, test, &Expr::Constant(1), false));
        sum
    }
}

impl Gauges {
    /// Those of the constraints, and of the preconditions of these operators.
    pub async fn new(
        timed: &Timed,
        ops: impl Iterator<Item = crate::task::OpId>,
        pace: &Pace,
    ) -> Self {
        let (task, vars) = (timed.task(), timed.vars());
        let (mut gauges, mut watchers) = (Self::default(), Vec::new());
        gauges.is_watched = vec![false; timed.resources()];
        for (violation, at) in task.constraints.violations.iter().zip(0..) {
            if timed.grounding.violations[at][0] as usize >= timed.problem.domain.constraints.len()
            {
                continue;
            }
            let is_delicate = violation.can_fail() && violation.cases().len() > 1;
            let may_last = task.constraints.may_last(violation);
            let whole = std::slice::from_ref(violation);
            let cases = if is_delicate || may_last {
                whole
            } else {
                violation.cases()
            };
            for (case, place) in cases.iter().zip(0..) {
                let sums = match Sum::all_for(&case.negated(vars), vars) {
                    _ if may_last || case.can_fail() && case.conjuncts().len() > 1 => {
                        [Sum::not_all(std::slice::from_ref(case))]
                            .into_iter()
                            .collect()
                    }
                    Some(sums) => sums,
                    None => [Sum::not_all(case.conjuncts())].into_iter().collect(),
                };
                let place = if cases.len() == 1 { u32::MAX } else { place };
                for sum in sums {
                    let floor = (!may_last).then_some(sum.least);
                    gauges.add(
                        timed,
                        sum.summands,
                        (floor, Some((at, place))),
                        &mut watchers,
                    );
                }
                pace.work(64 + 48 * case.size()).await;
            }
        }
        let mut previous = None;
        let tests: Vec<_> = ops
            .filter_map(|op| task.ops.extra(op))
            .flat_map(|extra| extra.test.conjuncts())
            .collect();
        for part in tests {
            pace.work(4).await;
            if previous.replace(part) == Some(part) {
                continue;
            }
            for sum in Sum::all_for(part, vars).into_iter().flatten() {
                pace.work(64 * sum.summands.len()).await;
                let is_simple = |summand: &Summand| {
                    let reads = Self::reads(timed, summand);
                    reads.len() == 1
                        && !(summand.is_real && timed.is_untimed)
                        && !timed.is_event_written[reads[0] as usize]
                        && matches!(summand.amount, Expr::Number(_) | Expr::Constant(_))
                };
                if !gauges.by_terms.contains_key(&sum.summands)
                    && sum.summands.iter().all(is_simple)
                {
                    gauges
                        .by_terms
                        .insert(sum.summands.clone(), gauges.gauges.len() as GaugeId);
                    gauges.add(timed, sum.summands, (None, None), &mut watchers);
                }
            }
        }
        if watchers.is_empty() {
            return gauges;
        }
        gauges.watchers = Lists::grouped_at(pace, vars.facts.len() + task.words, &watchers).await;
        gauges
    }

    fn reads(timed: &Timed, summand: &Summand) -> Vec<Resource> {
        let mut reads = Vec::new();
        summand
            .test
            .for_each_read(&mut |read| timed.sources(read, &mut reads));
        summand
            .amount
            .for_each_read(&mut |read| timed.sources(read, &mut reads));
        reads.sort_unstable();
        reads.dedup();
        reads
    }

    fn add(
        &mut self,
        timed: &Timed,
        summands: Vec<Summand>,
        (floor, violation): (Option<f64>, Option<(u32, u32)>),
        watchers: &mut Vec<(u32, u32)>,
    ) {
        let (vars, gauge, mut initial) = (timed.vars(), self.gauges.len() as GaugeId, 0.0);
        for summand in summands {
            let (mut reads, id) = (Self::reads(timed, &summand), self.terms.len() as u32);
            let mut needed = Vec::new();
            let mut is_monotone =
                matches!(summand.amount, Expr::Constant(_)) && !summand.test.can_fail();
            summand.test.for_each_read(&mut |read| match read {
                Read::Needs(fact) if !vars.var_of(fact).derived => needed.push(fact),
                _ => is_monotone = false,
            });
            if !is_monotone {
                needed = reads
                    .iter()
                    .flat_map(|&resource| timed.causes(resource))
                    .collect();
            }
            needed.sort_unstable();
            needed.dedup();
            watchers.extend(needed.into_iter().map(|cause| (cause, id)));
            reads
                .iter()
                .for_each(|&resource| self.is_watched[resource as usize] = true);
            // The writers of one variable take turns anyway, and increases of a bare number add up.
            let is_bare = summand.test == Test::TRUE && matches!(summand.amount, Expr::Number(_));
            if is_bare || matches!(reads[..], [only] if (only as usize) < vars.vars.len()) {
                reads.clear();
            }
            let term = Term {
                gauge,
                summand,
                reads,
            };
            initial += term.value(vars, &timed.start);
            self.terms.push(term);
        }
        self.gauges.push(Gauge {
            initial,
            floor,
            violation,
        });
    }

    /// What a part of a precondition needs of the gauges, if that is all that it needs.
    pub fn needs(&self, part: &Test, vars: &Variables) -> Option<SmallVec<[Need; 2]>> {
        matches!(part, Test::Within { .. } | Test::Compare(..)).then_some(())?;
        let need = |sum: Sum| {
            Some(Need {
                gauge: *self.by_terms.get(&sum.summands)?,
                least: sum.least,
            })
        };
        Sum::all_for(part, vars)?.into_iter().map(need).collect()
    }

    pub fn bytes(&self) -> usize {
        2 * size_of_val(&*self.terms) + size_of_val(&*self.gauges) + self.watchers.bytes()
    }
}
