//! A lower bound on what the rest of a plan costs, with the wishes that it misses.
//!
//! A wish that does not hold has landmarks: sets of steps of which any way to it takes one. Each
//! step's cost and its use of the budgets are shared evenly among the landmarks that have it (Karpas
//! and Domshlak, 2009), so the wishes' needs add up. Which wishes fit a budget is then a knapsack
//! problem, whose Lagrangian bound is taken. A wish that a [`Projection`] shows to be too far away is
//! lost whatever the others take. It is admissible for every feature.

use rustc_hash::FxHashMap;

use super::WishJob;
use super::budgets::{Amounts, Budgets, MOST_BUDGETS};
use super::projection::Projection;
use super::valuation::Valuation;
use crate::job::Job;
use crate::task::{FactId, Guard, Lists, OpId, Read, Task, Test, Var};

/// Preconditions are followed back until a wish has this many landmarks.
const MOST_NEEDS: usize = 16;
/// The sums are of `f64`s, so the bound is lowered by this fraction of the greatest.
const SLACK: f64 = 1e-11;

/// Projections get at most this much work, some 0.1 s.
const MOST_PROJECTING: u64 = 1 << 25;

/// What a [`Projection`] says that a budget must have left.
struct Range {
    budget: usize,
    var: Var,
    /// For each value, what the goal takes and then what each wish does while its first need counts.
    amounts: Vec<f64>,
}

/// What some steps take at least.
#[derive(Clone, Copy, Default)]
struct Share {
    cost: f64,
    uses: Amounts,
}

impl Share {
    const UNREACHABLE: Self = Self {
        cost: f64::INFINITY,
        uses: [0.0; MOST_BUDGETS],
    };

    #[inline]
    fn joined(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            cost: join(self.cost, other.cost),
            uses: std::array::from_fn(|at| join(self.uses[at], other.uses[at])),
        }
    }
}

/// A landmark of one wish. It counts while its fact does not hold and the need that it serves counts.
struct Need {
    /// `None` stands for the part of the wish that is not plain facts.
    fact: Option<FactId>,
    /// The bit of an earlier need of the same wish, or 0.
    serves: u32,
    landmark: usize,
}

/// The steps that write one of some causes.
struct Landmark {
    causes: Vec<u32>,
    /// What they all need.
    preconditions: Vec<FactId>,
    /// The number of needs that it stands for.
    users: u32,
}

pub(super) struct Bound<'a> {
    task: &'a Task,
    goal: &'a Guard,
    wishes: &'a Valuation<'a>,
    budgets: &'a Budgets,
    /// Of each wish, and then of the goal.
    needs: Lists<Need>,
    shares: Vec<Share>,
    ranges: Vec<Range>,
    /// For each budget, the wishes by falling profit for what they take of it at the start.
    orders: Vec<Vec<u32>>,
    /// The work of one estimate.
    pub work: usize,
}

/// For each wish, what meeting it saves and what that takes.
pub(super) type Profits = Vec<(f64, Amounts)>;

impl<'a> Bound<'a> {
    /// Only one that `is_thorough` makes projections.
    pub async fn new(
        WishJob { job, wishes, .. }: WishJob<'a>,
        budgets: &'a Budgets,
        is_thorough: bool,
    ) -> Self {
        let Job { task, pace, .. } = job;
        let mut finder = Finder {
            task,
            makers: task.makers(pace).await,
            landmarks: Vec::new(),
            known: FxHashMap::default(),
        };
        let _held = pace.hold(finder.makers.bytes());
        let mut needs = Lists::default();
        for guard in wishes.guards.iter().copied().chain([job.goal]) {
            needs.push(finder.needs_of(guard, job).await);
        }
        let mut sharers = vec![0.0; task.ops.len()];
        for landmark in &finder.landmarks {
            let add = |op: OpId| sharers[op as usize] += f64::from(landmark.users);
            pace.work(finder.steps(&landmark.causes).map(add).count())
                .await;
        }
        let mut shares = Vec::new();
        for landmark in &finder.landmarks {
            let share = |op: OpId| {
                pace.charge(6);
                let among = sharers[op as usize];
                Share {
                    cost: task.ops.costs[op as usize] as f64 / among,
                    uses: budgets.uses(op).map(|amount| amount / among),
                }
            };
            let each = finder.steps(&landmark.causes).map(share);
            let least = each.reduce(|least, share| least.joined(share, f64::min));
            shares.push(least.unwrap_or(Share::UNREACHABLE));
            pace.work(4).await;
        }
        let mut ranges = Vec::new();
        for budget in (0..budgets.len()).filter(|_| is_thorough) {
            if let Some(projection) = Projection::new(job, budgets, budget).await
                && projection.work() * wishes.len() as u64 <= MOST_PROJECTING
            {
                ranges.push(finder.range(&projection, &needs).await);
            }
        }
        let mut bound = Self {
            task,
            goal: job.goal,
            wishes,
            budgets,
            work: wishes.work + 3 * needs.items().len() + 3 * wishes.len() * budgets.len(),
            needs,
            shares,
            ranges,
            orders: Vec::new(),
        };
        for budget in 0..budgets.len() {
            // With nothing holding, so that the order serves whatever is undone.
            let rate = |wish: u32| {
                let share = bound.share(wish, |_| true);
                (wishes.worth(wish) as f64 - share.cost).max(0.0)
                    / share.uses[budget].max(f64::MIN_POSITIVE)
            };
            let mut order: Vec<_> = wishes.ids().map(|wish| (rate(wish), wish)).collect();
            (pace.sort_by(&mut order, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)))).await;
            bound.orders.push(order.iter().map(|it| it.1).collect());
        }
        bound
    }

    #[inline(always)]
    fn share(&self, wish: u32, lacks: impl Fn(Option<FactId>) -> bool) -> Share {
        let (mut total, mut counting) = (Share::default(), 0_u32);
        for (at, need) in self.needs[wish].iter().enumerate() {
            if counting & need.serves == need.serves && lacks(need.fact) {
                counting |= bit(at);
                total = total.joined(self.shares[need.landmark], |sum, more| sum + more);
            }
        }
        total
    }

    #[inline(always)]
    fn share_in(&self, wish: u32, guard: &Guard, state: &[u64]) -> Share {
        self.share(wish, |fact| self.lacks(guard, fact, state))
    }

    #[inline(always)]
    fn lacks(&self, guard: &Guard, fact: Option<FactId>, state: &[u64]) -> bool {
        match fact {
            Some(fact) => !self.task.vars.holds(fact, state),
            None => guard.rest.holds(&self.task.vars, state) != Ok(true),
        }
    }

    /// The worth that a state misses, and the bound there unless no plan leads on from it.
    pub fn estimate<'s>(&'s self, state: &[u64], profits: &mut Profits) -> (u64, Option<u64>) {
        let wishes = self.wishes;
        let due = self.share_in(wishes.len() as u32, self.goal, state);
        let mut left = self.budgets.left(state);
        let row = |range: &'s Range| {
            let from = range.var.value_in(state) as usize * (1 + wishes.len());
            (&range.amounts[from..][..=wishes.len()], left[range.budget])
        };
        let rows: smallvec::SmallVec<[_; MOST_BUDGETS]> = self.ranges.iter().map(row).collect();
        (left.iter_mut().zip(due.uses)).for_each(|(left, due)| *left -= due);
        let (mut missed, mut lost, mut paid) = (0_u64, 0_u64, due.cost);
        profits.clear();
        profits.resize(wishes.len(), Default::default());
        for wish in wishes.ids().filter(|&wish| !wishes.holds(wish, state)) {
            let worth = wishes.worth(wish);
            missed = missed.saturating_add(worth);
            let guard = wishes.guards[wish as usize];
            if rows
                .iter()
                .any(|(row, left)| row[1 + wish as usize] > *left)
                && self.lacks(guard, self.needs[wish][0].fact, state)
            {
                lost = lost.saturating_add(worth);
                continue;
            }
            let Share { cost, uses } = self.share_in(wish, guard, state);
            let is_beyond = uses.iter().zip(left).any(|(&uses, left)| uses > left);
            if is_beyond || cost * (1.0 - SLACK) >= worth as f64 {
                lost = lost.saturating_add(worth);
            } else {
                paid += cost;
                profits[wish as usize] = ((worth as f64 - cost).max(0.0), uses);
            }
        }
        let is_stranded = rows.iter().any(|(row, left)| row[0] > *left);
        if is_stranded || due.cost == f64::INFINITY || left.iter().any(|&left| left < 0.0) {
            return (missed, None);
        }
        let forgone = (0..self.orders.len()).map(|at| self.forgone(at, left[at], profits));
        let rest = paid + forgone.fold(0.0, f64::max);
        let rest = (rest - SLACK * (paid + missed as f64)).ceil() as u64;
        (missed, Some(lost.saturating_add(rest)))
    }

    /// The least profit that a budget leaves out. Any price for it gives a bound, and that of the
    /// first wish that does not fit gives the best.
    #[inline]
    fn forgone(&self, budget: usize, left: f64, profits: &Profits) -> f64 {
        let mut room = left;
        let in_order = self.orders[budget].iter();
        let Some((profit, uses)) = in_order.map(|&wish| &profits[wish as usize]).find(|item| {
            room -= item.1[budget];
            room < 0.0
        }) else {
            return 0.0;
        };
        let price = profit / uses[budget];
        let least = |(profit, uses): &(f64, Amounts)| profit.min(price * uses[budget]);
        profits.iter().map(least).sum::<f64>() - price * left
    }

    pub fn bytes(&self) -> usize {
        let ranges = self.ranges.iter().map(|range| size_of_val(&*range.amounts));
        self.needs.bytes() + size_of_val(&*self.shares) + ranges.sum::<usize>()
    }
}

/// Only the first needs of a wish are served by others.
#[inline]
fn bit(at: usize) -> u32 {
    u32::from(at < MOST_NEEDS) << (at % MOST_NEEDS)
}

struct Finder<'a> {
    task: &'a Task,
    makers: Lists<OpId>,
    landmarks: Vec<Landmark>,
    known: FxHashMap<Vec<u32>, usize>,
}

impl Finder<'_> {
    fn steps(&self, causes: &[u32]) -> impl Iterator<Item = OpId> {
        causes
            .iter()
            .flat_map(|&cause| &self.makers[cause])
            .copied()
    }

    async fn range(&self, projection: &Projection<'_>, needs: &Lists<Need>) -> Range {
        let (values, columns) = (projection.var.size as usize, needs.len());
        let mut amounts = vec![0.0; values * columns];
        let mut fill = |column: usize, distances: &[f64]| {
            (0..values).for_each(|value| amounts[value * columns + column] = distances[value]);
        };
        fill(0, &projection.to_goal);
        for wish in 0..columns - 1 {
            if let Some(first) = needs[wish as u32].first() {
                let steps = self.steps(&self.landmarks[first.landmark].causes);
                fill(1 + wish, &projection.through(steps).await);
            }
        }
        Range {
            budget: projection.budget,
            var: projection.var,
            amounts,
        }
    }

    async fn needs_of(&mut self, guard: &Guard, job: Job<'_>) -> Vec<Need> {
        let rest = (guard.rest != Test::TRUE).then_some(None);
        let roots = guard.facts.iter().copied().map(Some).chain(rest);
        let mut waiting: Vec<_> = roots.map(|fact| (fact, 0)).collect();
        let (mut needs, mut next) = (Vec::new(), 0);
        while let Some(&(fact, serves)) = waiting.get(next) {
            next += 1;
            job.pace.work(16).await;
            let Some(causes) = self.causes(&fact.map_or_else(|| guard.rest.clone(), Test::Fact))
            else {
                continue;
            };
            let landmark = self.landmark(causes, job);
            for &needed in &self.landmarks[landmark].preconditions {
                if waiting.len() < MOST_NEEDS && waiting.iter().all(|it| it.0 != Some(needed)) {
                    waiting.push((Some(needed), bit(needs.len())));
                }
            }
            needs.push(Need {
                fact,
                serves,
                landmark,
            });
        }
        needs
    }

    /// What a step must write to make a test true. It is `None` if the test reads a derived fact.
    fn causes(&self, test: &Test) -> Option<Vec<u32>> {
        let (vars, mut causes, mut is_derived) = (&self.task.vars, Vec::new(), false);
        let can_fail = test.can_fail();
        test.for_each_read(&mut |read| match read {
            Read::Number(word) => causes.push(vars.facts.len() as u32 + word),
            Read::Needs(fact) | Read::Variable(fact) => {
                is_derived |= vars.var_of(fact).derived;
                match read == Read::Needs(fact) && !can_fail {
                    true => causes.push(fact),
                    false => causes.extend(vars.var_of(fact).facts()),
                }
            }
        });
        causes.sort_unstable();
        causes.dedup();
        (!is_derived).then_some(causes)
    }

    /// Counts one more user of the landmark with these causes.
    fn landmark(&mut self, causes: Vec<u32>, job: Job<'_>) -> usize {
        let fresh = self.landmarks.len();
        let at = *self.known.entry(causes.clone()).or_insert(fresh);
        if at == fresh {
            let mut needed = self.steps(&causes).map(|op| &self.task.ops.pre[op]);
            let mut preconditions = needed.next().unwrap_or_default().to_vec();
            for others in needed {
                preconditions.retain(|fact| others.contains(fact));
                job.pace.charge(2 + others.len());
                if preconditions.is_empty() {
                    break;
                }
            }
            self.landmarks.push(Landmark {
                causes,
                preconditions,
                users: 0,
            });
        }
        self.landmarks[at].users += 1;
        at
    }
}
