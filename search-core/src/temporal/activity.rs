//! The ground moments of one step.

use std::sync::Arc;

use smallvec::SmallVec;

use super::change::{self, Deltas, Resource};
use super::gauges::Need;
use super::ground::Timed;
use crate::ground::{PHANTOM, ProblemError, SnapBinder};
use crate::model::{Condition, Effect, Number};
use crate::task::{Expr, Failure, Read, Test, Variables, When, Write};

/// A condition and the effects that follow it.
#[derive(Debug)]
pub(super) struct Moment {
    pub pre: Test,
    pub whens: Vec<When>,
    /// Its changes, if they depend on nothing.
    pub fixed: Option<Deltas>,
    /// All that it reads, sorted. In PDDL, that is all that it mentions.
    pub reads: Vec<Resource>,
    /// Those that it depends on, other than through its `needs`.
    pub exact_reads: Vec<Resource>,
    /// The parts of its condition that only ask for enough of something.
    pub needs: SmallVec<[Need; 1]>,
}

impl Moment {
    pub fn nothing() -> Self {
        let (reads, exact_reads, needs) = Default::default();
        Self {
            pre: Test::TRUE,
            whens: Vec::new(),
            fixed: Some(Deltas::from([])),
            reads,
            exact_reads,
            needs,
        }
    }

    pub fn new(
        timed: &Timed,
        binder: &mut SnapBinder<'_>,
        (pre, effects): (&Condition, &[Effect]),
        duration: Option<&Number>,
        args: &[u32],
    ) -> Result<Self, ProblemError> {
        let (mut reads, mut exact_reads, mut needs) = (Vec::new(), Vec::new(), SmallVec::new());
        if timed.is_pddl() {
            for atom in timed.problem.mentions((pre, effects), duration, args) {
                match binder.read_of(&atom) {
                    Some(Read::Variable(phantom @ PHANTOM..)) => reads.push(phantom),
                    Some(read) => timed.sources(read, &mut reads),
                    None => {}
                }
            }
        }
        let (pre, whens) = binder.snap(pre, effects, args)?;
        for when in &whens {
            when.for_each_read(&mut |read| timed.sources(read, &mut exact_reads));
        }
        let fixed = exact_reads
            .is_empty()
            .then(|| change::resolve(&whens, timed.vars(), &timed.start));
        for part in pre.conjuncts() {
            let known = timed.gauges.needs(part, timed.vars());
            let list = if known.is_some() {
                &mut reads
            } else {
                &mut exact_reads
            };
            part.for_each_read(&mut |read| timed.sources(read, list));
            needs.extend(known.into_iter().flatten());
        }
        let mut moment = Self {
            pre,
            whens,
            fixed: fixed.and_then(Result::ok),
            reads,
            exact_reads,
            needs,
        };
        moment.sort_reads();
        moment.whens.shrink_to_fit();
        Ok(moment)
    }

    fn also_read(&mut self, timed: &Timed, number: &Expr) {
        number.for_each_read(&mut |read| timed.sources(read, &mut self.exact_reads));
        self.sort_reads();
    }

    fn sort_reads(&mut self) {
        self.reads.extend_from_slice(&self.exact_reads);
        for list in [&mut self.reads, &mut self.exact_reads] {
            list.sort_unstable();
            list.dedup();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.whens.is_empty() && self.reads.is_empty() && self.pre == Test::TRUE
    }

    /// The resources that it may write.
    pub fn written(&self, timed: &Timed) -> impl Iterator<Item = Resource> {
        self.whens
            .iter()
            .flat_map(|when| &when.writes)
            .filter_map(|write| match *write {
                Write::Update(word, ..) => Some(timed.resource(Read::Number(word))),
                _ => Some(timed.vars().facts.get(write.fact()? as usize)?.var),
            })
    }

    pub fn deltas(&self, vars: &Variables, state: &[u64]) -> Result<Deltas, Failure> {
        (self.fixed.clone()).map_or_else(|| change::resolve(&self.whens, vars, state), Ok)
    }
}

#[derive(Debug)]
pub(super) struct Activity {
    pub uses: Arc<Moment>,
    /// What undoes `uses`, if that depends on nothing.
    pub gives: Option<Deltas>,
    pub start: Arc<Moment>,
    pub during: Arc<Moment>,
    pub plain: Arc<Moment>,
    pub end: Arc<Moment>,
    pub duration: Expr,
    /// Only if it is written.
    pub cost: Option<Expr>,
    pub has_exact_moments: bool,
}

impl Activity {
    pub fn new(
        timed: &Timed,
        binder: &mut SnapBinder<'_>,
        operator: u32,
        args: &[u32],
    ) -> Result<Self, ProblemError> {
        let lifted = &timed.problem.domain.operators[operator as usize];
        let timing = &timed.compiled.timings[operator as usize];
        let duration = binder.number(&timing.duration, args)?;
        let cost = (lifted.is_cost_written || timed.is_untimed)
            .then(|| binder.number(&lifted.cost, args))
            .transpose()?;
        let has_exact_moments = timing.has_exact_moments();
        let mut moment = |pre: &Condition, effects: &[Effect], reads_numbers: bool| {
            if *pre == Condition::TRUE && effects.is_empty() && !reads_numbers {
                return Ok(Arc::clone(&timed.nothing));
            }
            let mentioned = reads_numbers.then_some(&timing.duration);
            let mut moment = Moment::new(timed, binder, (pre, effects), mentioned, args)?;
            for number in cost.iter().chain([&duration]).filter(|_| reads_numbers) {
                moment.also_read(timed, number);
            }
            Ok::<_, ProblemError>(Arc::new(moment))
        };
        let uses = moment(&timing.uses.pre, &timing.uses.effects, false)?;
        Ok(Self {
            gives: uses.fixed.as_deref().map(change::undone),
            uses,
            start: moment(
                &timing.at_start.pre,
                &timing.at_start.effects,
                has_exact_moments,
            )?,
            during: moment(&timing.during, &[], false)?,
            // With plain clauses, the real start may come at any time, so it counts as their instant.
            plain: moment(&timing.pre, &lifted.effects, !has_exact_moments)?,
            end: moment(&timing.at_end.pre, &timing.at_end.effects, false)?,
            has_exact_moments,
            duration,
            cost,
        })
    }

    pub fn gives(&self, taken: &Deltas) -> Deltas {
        self.gives.clone().unwrap_or_else(|| change::undone(taken))
    }
}
