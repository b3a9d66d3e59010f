//! Potential heuristics (Pommerening and others, 2015): a number for each fact, such that no step
//! lowers a state's sum by more than it costs.
//!
//! They are the dual prices of the net flow, solved for the mean of some states (Seipp, Pommerening
//! and Helmert, 2015). So one linear program bounds every state, at the cost of a few additions. They
//! are admissible for every feature, since the prices have a certificate.

use crate::analysis::numeric::certificate::Certificate;
use crate::analysis::numeric::linear::Quantity;
use crate::analysis::numeric::net_flow::NetFlow;
use crate::analysis::numeric::simplex::{Program, Simplex};
use crate::job::Job;
use crate::pace::{Held, apart};
use crate::task::{FactId, Variables};

/// So many sets of potentials are summed side by side.
const LANES: usize = 4;
/// The bits of a potential after the point.
const PRECISION: u32 = 20;
/// No potential is farther from 0, so that no sum overflows.
const MOST: i128 = 1 << 44;
/// Stating the linear program takes about this much work for each part of the task.
const SETUP_WORK: u64 = 16;
/// On a larger task, the program would hardly ever be solved in time.
const MOST_SIZE: u64 = 1 << 18;
/// One program serves the mean of this many states. For a single state, it leaves the rest to chance.
const GROUP: usize = 16;
/// After potentials that raise no estimate, it waits for a round with this many times the work.
const REST: u64 = 16;

/// A sum of potentials in each lane.
pub(crate) type Sums = [i64; LANES];

/// Several sets of potentials, of which the greatest sum counts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Potentials {
    /// By fact. It is empty if there are none.
    of_facts: Vec<Sums>,
    offsets: Sums,
}

impl Potentials {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.of_facts.is_empty()
    }

    /// The sums of the state that has these facts.
    pub fn sums(&self, facts: impl Iterator<Item = FactId>) -> Sums {
        let potentials = facts.filter_map(|fact| self.of_facts.get(fact as usize));
        potentials.fold(self.offsets, |sums, more| {
            std::array::from_fn(|lane| sums[lane] + more[lane])
        })
    }

    /// Brings sums up to date when one fact gives way to another.
    #[inline]
    pub fn exchange(&self, sums: &mut Sums, old: FactId, new: FactId) {
        let (old, new) = (self.of_facts[old as usize], self.of_facts[new as usize]);
        *sums = std::array::from_fn(|lane| sums[lane] + new[lane] - old[lane]);
    }

    #[inline]
    pub fn estimate(sums: &Sums) -> u64 {
        whole(sums.iter().copied().fold(0, i64::max))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.of_facts)
    }
}

/// Every plan costs whole units, so a bound can be rounded up.
#[inline]
fn whole(sum: i64) -> u64 {
    (sum.max(0) as u64).div_ceil(1 << PRECISION)
}

/// Finds potentials for the states that a search meets, for as long as that pays.
pub(crate) struct Appraiser<'a> {
    job: Job<'a>,
    held: Held<'a>,
    model: Option<Model<'a>>,
    /// A program is begun and not yet solved.
    is_solving: bool,
    /// It rests until a round has this much work.
    next_round: u64,
    pub potentials: Potentials,
}

struct Model<'a> {
    flow: NetFlow<'a>,
    program: Program,
    targets: Vec<Option<i128>>,
    simplex: Simplex,
}

impl<'a> Appraiser<'a> {
    pub fn new(job: Job<'a>) -> Self {
        // With numbers, operator counting solves the program for each state.
        let suits = job.task.numbers.is_empty() && job.task.size() <= MOST_SIZE;
        Self {
            job,
            held: job.pace.hold(0),
            model: None,
            is_solving: false,
            next_round: if suits {
                4 * SETUP_WORK * job.task.size()
            } else {
                u64::MAX
            },
            potentials: Potentials::default(),
        }
    }

    /// Spends a part of a `round` of work on raising estimates above the `known` ones, and says how
    /// many of the samples' it has raised.
    pub async fn improve(&mut self, samples: &[&[u64]], known: &[u64], round: u64) -> usize {
        let Job { task, pace, .. } = self.job;
        if round < self.next_round {
            return 0;
        }
        // It gets less until it has shown its worth.
        let until = pace.spent() + round / if self.potentials.is_empty() { 4 } else { 2 };
        let mut scores = self.scores(samples).await;
        let best = |scores: &[Sums], at: usize| known[at].max(Potentials::estimate(&scores[at]));
        let before = Vec::from_iter((0..samples.len()).map(|at| best(&scores, at)));
        for group in samples.chunks(GROUP) {
            let Some((of_facts, offset)) = self.solve(group, until).await else {
                break;
            };
            let sum = |state| {
                let facts = task.vars.facts_in(state);
                facts.fold(offset, |sum, fact| sum + of_facts[fact as usize])
            };
            let sums = Vec::from_iter(samples.iter().map(|state| sum(state)));
            pace.work(samples.len() * (task.vars.vars.len() + 32)).await;
            // The total of the estimates if it takes the place of one lane, or of none.
            let total = |lane: Option<usize>| -> u64 {
                let with = |at: usize| {
                    let mut own = scores[at];
                    lane.inspect(|&lane| own[lane] = sums[at]);
                    known[at].max(Potentials::estimate(&own))
                };
                (0..samples.len()).map(with).fold(0, u64::saturating_add)
            };
            let lanes = (0..LANES).map(Some).chain([None]);
            let Some(lane) = lanes.max_by_key(|&lane| total(lane)).flatten() else {
                if self.potentials.is_empty() {
                    self.next_round = round.saturating_mul(REST);
                    break;
                }
                continue;
            };
            (scores.iter_mut().zip(sums)).for_each(|(score, sum)| score[lane] = sum);
            let Potentials {
                of_facts: all,
                offsets,
            } = &mut self.potentials;
            all.resize(of_facts.len(), Sums::default());
            (all.iter_mut().zip(of_facts)).for_each(|(row, own)| row[lane] = own);
            offsets[lane] = offset;
        }
        let is_used = |at: usize| best(&scores, at) > known[at];
        if !self.is_solving && !(0..samples.len()).any(is_used) {
            (self.potentials, self.next_round) =
                (Potentials::default(), round.saturating_mul(REST));
        }
        (0..samples.len())
            .filter(|&at| best(&scores, at) > before[at])
            .count()
    }

    async fn scores(&self, samples: &[&[u64]]) -> Vec<Sums> {
        let (vars, mut scores) = (&self.job.task.vars, Vec::new());
        for state in samples {
            scores.push(self.potentials.sums(vars.facts_in(state)));
            self.job.pace.work(vars.vars.len()).await;
        }
        scores
    }

    /// The potentials of the facts that are best for the mean of some states, and their offset. If
    /// the pace reads `until` first, the next call goes on with the same program.
    async fn solve(&mut self, states: &[&[u64]], until: u64) -> Option<(Vec<i64>, i64)> {
        let (job, pace) = (self.job, self.job.pace);
        (pace.spent() < until).then_some(())?;
        let model = match &mut self.model {
            Some(model) => model,
            model => model.insert(Model::new(job).await),
        };
        let Model {
            flow,
            program,
            targets,
            simplex,
        } = model;
        if !std::mem::replace(&mut self.is_solving, true) {
            let mut lacks = vec![0.0; flow.rows.len()];
            for state in states {
                let own = lacks.iter_mut().zip(flow.lacks(targets, state));
                own.for_each(|(mean, lack)| *mean += lack / states.len() as f64);
                pace.work(4 * flow.rows.len()).await;
            }
            simplex.begin(program, lacks.into_iter(), pace);
        }
        while simplex.resume(program, pace).is_none() {
            self.held.set(flow.bytes() + simplex.bytes());
            pace.work(0).await;
            (pace.spent() < until).then_some(())?;
        }
        self.is_solving = false;
        self.held.set(flow.bytes() + simplex.bytes());
        // However the method has ended, its prices give a bound.
        let mut certificate = Certificate::default();
        certificate.adopt_prices(program, simplex.prices(), pace);
        let none = || (vec![0; job.task.vars.facts.len()], 0);
        Some(
            model
                .potentials(&certificate, &job.task.vars)
                .unwrap_or_else(none),
        )
    }
}

impl<'a> Model<'a> {
    async fn new(job: Job<'a>) -> Self {
        let flow = apart(NetFlow::new(job)).await;
        job.pace.work(8 * flow.size()).await;
        Self {
            program: flow.sound_program(),
            targets: flow.sound_targets(),
            flow,
            simplex: Simplex::default(),
        }
    }

    /// Spreads the prices of the rows over their facts, rounding down.
    fn potentials(&self, certificate: &Certificate, vars: &Variables) -> Option<(Vec<i64>, i64)> {
        let (prices, denominator) = certificate.prices();
        let (mut of_facts, mut offset) = (vec![0_i128; vars.facts.len()], 0_i128);
        for &(row, price) in prices {
            offset = offset.checked_add(price.checked_mul(self.targets[row as usize]?)?)?;
            for &(quantity, weight) in &self.flow.rows[row as usize].terms {
                let Quantity::Fact(fact) = quantity else {
                    return None;
                };
                let potential = &mut of_facts[fact as usize];
                *potential = potential.checked_sub(price.checked_mul(weight.into())?)?;
            }
        }
        let fixed = |value: i128| {
            let value = value.checked_mul(1 << PRECISION)?.div_euclid(denominator);
            (-MOST..=MOST).contains(&value).then_some(value as i64)
        };
        Some((
            of_facts.into_iter().map(fixed).collect::<Option<_>>()?,
            fixed(offset)?,
        ))
    }
}
