//! The numbers that steps use up and never restore, such as daylight, money or a running clock.
//!
//! It is sound for every feature: each step takes at least what is listed for it, and no plan takes
//! more than is left.

use search_model::real::decode;

use crate::analysis::numeric::linear::change;
use crate::analysis::numeric::ranges;
use crate::job::Job;
use crate::model::Update;
use crate::task::{Expr, Extra, Interval, OpId, Test, Word, Write};

/// Only this many are looked at: those that the most steps draw on.
pub(super) const MOST_BUDGETS: usize = 3;
/// What is left is overstated by this fraction of the numbers' size, to make up for rounding.
const SLACK: f64 = 1e-10;

/// An amount of each budget.
pub(super) type Amounts = [f64; MOST_BUDGETS];

struct Budget {
    word: Word,
    is_real: bool,
    /// 1 if steps lower the number, and -1 if they raise it.
    sign: f64,
    /// No plan ends beyond this.
    limit: f64,
}

#[derive(Default)]
pub(super) struct Budgets {
    budgets: Vec<Budget>,
    /// The least that each step takes. Empty if there are no budgets.
    uses: Vec<Amounts>,
}

impl Budgets {
    pub async fn new(job: Job<'_>) -> Self {
        let Job { task, pace, .. } = job;
        // For each word, how many writes may lower it, and how many may raise it.
        let mut moves = vec![[0_usize; 2]; task.words];
        for extra in task.ops.extras() {
            for (word, range) in extra.writes().filter_map(change) {
                moves[word as usize][0] += usize::from(range.least < 0);
                moves[word as usize][1] += usize::from(range.most > 0);
            }
            pace.work(8 + 8 * extra.whens.len()).await;
        }
        let mut words = task.numbers.clone();
        words.retain(|&word| {
            moves[word as usize]
                .iter()
                .filter(|&&count| count > 0)
                .count()
                == 1
        });
        if words.is_empty() {
            return Self::default();
        }
        words.sort_by_key(|&word| std::cmp::Reverse(moves[word as usize].iter().sum::<usize>()));
        let ranges = ranges(job.start, &task.ops.extras().collect::<Vec<_>>(), pace).await;
        let bounds_a_number = |test: &&Test| matches!(test, Test::Within { .. });
        let violations = task.constraints.violations.iter().filter(bounds_a_number);
        let kept = violations.map(|violation| violation.negated(&task.vars));
        let at_the_end = Test::And(kept.chain([job.goal.rest.clone()]).collect());
        let mut budgets = Vec::new();
        for word in words {
            let Interval { least, most } = at_the_end.narrow(word, ranges[word as usize]);
            let is_real = task.vars.is_real(word);
            let (sign, limit) = match moves[word as usize] {
                [_, 0] => (1.0, least),
                _ => (-1.0, most),
            };
            if !matches!(limit, i64::MIN | i64::MAX) && budgets.len() < MOST_BUDGETS {
                let limit = value(limit, is_real);
                budgets.extend(limit.is_finite().then_some(Budget {
                    word,
                    is_real,
                    sign,
                    limit,
                }));
            }
            pace.work(at_the_end.size()).await;
        }
        let mut uses = Vec::new();
        for op in task.ops.ids().filter(|_| !budgets.is_empty()) {
            let of = |at: usize| Some(budgets.get(at)?.taken_by(task.ops.extra(op)?));
            uses.push(std::array::from_fn(|at| of(at).unwrap_or(0.0)));
            pace.work(12).await;
        }
        Self { budgets, uses }
    }

    pub fn len(&self) -> usize {
        self.budgets.len()
    }

    #[inline]
    pub fn uses(&self, op: OpId) -> Amounts {
        self.uses.get(op as usize).copied().unwrap_or_default()
    }

    /// What the rest of a plan may take of each. It is infinite where there is no budget.
    #[inline]
    pub fn left(&self, state: &[u64]) -> Amounts {
        let left = |budget: &Budget| {
            let level = value(state[budget.word as usize] as i64, budget.is_real);
            budget.sign * (level - budget.limit) + SLACK * (level.abs() + budget.limit.abs())
        };
        std::array::from_fn(|at| self.budgets.get(at).map_or(f64::INFINITY, left))
    }

    /// The words of a state that hold them.
    pub fn words(&self) -> impl Iterator<Item = usize> {
        self.budgets.iter().map(|budget| budget.word as usize)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.uses)
    }
}

impl Budget {
    /// Counts the fixed amounts that have no condition.
    fn taken_by(&self, extra: &Extra) -> f64 {
        let sure = extra.whens.iter().filter(|when| when.test == Test::TRUE);
        let amounts = sure
            .flat_map(|when| &when.writes)
            .map(|write| match *write {
                Write::Update(word, update, Expr::Constant(amount))
                    if word == self.word && update != Update::Set =>
                {
                    value(amount, self.is_real).abs()
                }
                _ => 0.0,
            });
        amounts.sum()
    }
}

fn value(word: i64, is_real: bool) -> f64 {
    if is_real { decode(word) } else { word as f64 }
}
