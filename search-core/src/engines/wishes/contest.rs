//! Shares work between the proofs that the record cannot be beaten, and the methods that try to.

use super::bound::Bound;
use super::compiled::Compiled;
use super::relaxed::Relaxed;
use super::subsets::{self, Subsets};
use super::tariff::Tariff;
use super::tour::Tours;
use super::weave::Weaver;
use super::{WishJob, branch};
use crate::engines::{optimal, satisficing};
use crate::job::lanes::Lanes;
use crate::pace::{Pace, apart};
use crate::search::NoPlan;

/// A method's turn is due when its work, times this and divided by its share, is least.
const WHOLE: u64 = 48;
/// After this much work, a second or so, a local search has found most of what it will.
const TIRING_WORK: u64 = 1 << 28;
/// With few wishes, it has after this much for each pair of them: in tours, and in the others.
const TIRING_WORK_PER_PAIR: [u64; 2] = [1 << 15, 1 << 18];
/// It then gets one part in this many of its share.
const TIRED_SHARE: u64 = 16;

/// What the first tour has shown of a problem.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    /// A budget keeps plans from some wishes.
    pub is_oversubscribed: bool,
    /// Some wish needs more than going somewhere and acting there.
    pub has_errands: bool,
}

struct Shares {
    branching: u64,
    proving: u64,
    touring: u64,
    weaving: u64,
    choosing: u64,
    /// The ordinary `anytime`, on the compiled task.
    lowering: u64,
}

impl Shape {
    fn shares(self) -> Shares {
        let (branching, proving) = if self.is_oversubscribed {
            (6, 1)
        } else {
            (1, 6)
        };
        let [touring, weaving, choosing, lowering] =
            match (self.has_errands, self.is_oversubscribed) {
                (false, true) => [48, 2, 1, 1],
                (false, false) => [16, 8, 4, 4],
                (true, _) => [2, 24, 4, 4],
            };
        Shares {
            branching,
            proving,
            touring,
            weaving,
            choosing,
            lowering,
        }
    }
}

pub(super) struct Contest<'a> {
    pub it: WishJob<'a>,
    pub tariff: &'a Tariff<'a>,
    pub shape: Shape,
    /// What one search for a part of the problem gets.
    pub search_work: u64,
}

impl Contest<'_> {
    /// Ends with a proof, or once the better suited proof has had `work`. With `tours`, it looks for
    /// better plans too.
    pub async fn run(self, tours: Option<Tours<'_>>, work: u64) -> Result<(), NoPlan> {
        let Self {
            it,
            tariff,
            search_work,
            ..
        } = self;
        let (shares, paces) = (self.shape.shares(), <[Pace; 7]>::default());
        let [
            branching,
            proving,
            touring,
            weaving,
            choosing,
            lowering,
            waiting,
        ] = paces.each_ref().map(|pace| it.on(pace));
        let steady = |share: u64| move |spent: u64| spent * (WHOLE / share);
        let pairs = (it.wishes.len() as u64).saturating_pow(2);
        let [soon, late] =
            TIRING_WORK_PER_PAIR.map(|work| pairs.saturating_mul(work).min(TIRING_WORK));
        let tiring = |share: u64, after: u64| {
            move |spent: u64| steady(share)(spent + (TIRED_SHARE - 1) * spent.saturating_sub(after))
        };
        // Each says whether it has ended the contest.
        let mut lanes = Lanes::<Result<bool, NoPlan>>::new(it.job.pace);
        lanes.add_by(branching.job.pace, steady(shares.branching), async {
            let bound = Bound::new(branching, tariff.budgets, true).await;
            let _held = branching.job.pace.hold(bound.bytes());
            branch::exhaust(branching, Some(&bound), u64::MAX).await
        });
        lanes.add_by(proving.job.pace, steady(shares.proving), async {
            let compiled = Compiled::new(proving).await;
            compiled
                .search(proving, &|job| apart(optimal::optimal(job)))
                .await?;
            Ok(true)
        });
        if let Some(mut tours) = tours {
            lanes.add_by(touring.job.pace, tiring(shares.touring, soon), async move {
                tours.improve(touring, u64::MAX).await.map(|()| false)
            });
            lanes.add_by(weaving.job.pace, tiring(shares.weaving, late), async {
                let relaxed = Relaxed::new(weaving).await;
                Weaver::new(weaving, tariff, &relaxed)
                    .await
                    .improve([u64::MAX; 2])
                    .await;
                Ok(false)
            });
            lanes.add_by(choosing.job.pace, tiring(shares.choosing, late), async {
                let relaxed = Relaxed::new(choosing).await;
                let mut subsets = Subsets::new(choosing, subsets::FAST, &relaxed);
                subsets.vary(search_work).await.map(|()| false)
            });
            lanes.add_by(lowering.job.pace, steady(shares.lowering), async {
                let compiled = Compiled::new(lowering).await;
                let first = compiled.completed(lowering, it.record.route());
                (compiled.search(lowering, &|job| {
                    apart(satisficing::anytime_from(job, first.clone()))
                }))
                .await?;
                Ok(true)
            });
        }
        let limit = work.saturating_mul(WHOLE / shares.branching.max(shares.proving));
        lanes.add_by(waiting.job.pace, move |_| limit, async { Ok(true) });
        while let Some(has_ended) = lanes.next().await {
            if has_ended? {
                break;
            }
        }
        Ok(())
    }
}
