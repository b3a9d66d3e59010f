//! The [race](super::race) on several threads: the searches go on while the next pattern databases
//! are built, and beside each other.

use std::future::poll_fn;
use std::ops::Range;
use std::pin::Pin;
use std::task::Poll;

use super::Techniques;
use super::race::{Runner, WHOLE, adopt, samples, share_of_lm_cut, table_builder};
use super::space::Reductions;
use crate::analysis::preprocess::Exclusion;
use crate::heuristics::pdb::{Improvement, PdbBuilder};
use crate::job::lanes::Lanes;
use crate::job::shift::{Shift, Stint, ThreadPace};
use crate::job::{Job, Route};
use crate::pace::{Pace, QUANTUM, apart};
use crate::search::NoPlan;
use crate::support::Dice;

/// A shift lasts some 2 ms, beside which starting a thread takes little. Limits wait for its end.
const SHIFT_WORK: u64 = 1 << 20;
/// Shifts begin short, and those with less work than this start no thread. Tests have tiny tasks.
const LEAST_SHARED_WORK: u64 = if cfg!(test) { 1 } else { 1 << 17 };
/// A shift takes at most one part in this many of the work before it.
const SHIFTS: u64 = 8;
/// A round of tables takes one part in this many of the work before it. The searches do not wait
/// for a round, so short ones give them better estimates sooner.
const ROUNDS: u64 = 4;
/// The next round may begin once the work has grown by one part in this many.
const RESTS: u64 = 8;

type Outcome = Result<Option<Route>, NoPlan>;
type Built<'a> = (Box<PdbBuilder<'a>>, Option<Improvement>);

/// The pattern databases, between two rounds or in one.
enum Tables<'a> {
    Resting(Built<'a>),
    Building(Pin<Box<dyn Future<Output = Built<'a>> + Send + 'a>>),
}

/// Like [`race`](super::race::race), but the plan depends on how fast each thread is.
pub(super) async fn race(
    job: Job<'_>,
    mutex: Exclusion<'_>,
    reductions: &Reductions,
    techniques: Techniques,
    work: Range<u64>,
) -> Outcome {
    let pace = job.pace;
    let until = pace.spent().saturating_add(work.end);
    let paces = <[ThreadPace; 3]>::default();
    let paces = paces.each_ref().map(|it| &it.0);
    let jobs = paces.map(|pace| Job { pace, ..job });
    let (mut held, bytes) = (pace.hold(0), || {
        paces
            .map(Pace::bytes)
            .into_iter()
            .fold(0, usize::saturating_add)
    });

    let mut with = alone(
        pace,
        paces[0],
        Runner::new(jobs[0], reductions, techniques, None),
    )
    .await?;
    if let route @ Some(_) = alone(pace, paces[0], with.run(jobs[0], work.start)).await? {
        return Ok(route);
    }
    held.set(bytes());
    let lighter = Techniques {
        lm_cut: false,
        ..techniques
    };
    let mut without = alone(
        pace,
        paces[1],
        Runner::new(jobs[1], reductions, lighter, None),
    )
    .await?;
    let builder = alone(
        pace,
        paces[2],
        table_builder(jobs[2], mutex, reductions, techniques),
    )
    .await;
    let (mut tables, mut dice) = (Tables::Resting((Box::new(builder), None)), Dice::default());

    // The work that one busy thread has done, and how far that is to come before the next round.
    let (mut elapsed, mut next_round) = (work.start, 0);
    let (mut shares, mut clocks) = ([WHOLE, 0, WHOLE], [0; 3]);
    while pace.spent() < until {
        tables = match tables {
            Tables::Resting((mut builder, _)) if elapsed >= next_round => {
                let samples = samples(job, [&with, &without], shares[0], elapsed, &mut dice);
                let samples = Vec::from_iter(samples.into_iter().map(<[u64]>::to_vec));
                (next_round, clocks) = (elapsed + elapsed / RESTS, [0; 3]);
                Tables::Building(apart(async move {
                    let samples = Vec::from_iter(samples.iter().map(Vec::as_slice));
                    let improvement = builder.improve(&samples, elapsed / ROUNDS).await;
                    (builder, improvement)
                }))
            }
            other => other,
        };
        let (shift, mut outcomes) = (Shift::default(), [Ok(None), Ok(None)]);
        let was_building = matches!(tables, Tables::Building(_));
        let [first, second] = &mut outcomes;
        let stints: [Stint<'_>; 3] = [
            (paces[0], apart(search(&mut with, jobs[0], &shift, first))),
            (
                paces[1],
                apart(search(&mut without, jobs[1], &shift, second)),
            ),
            (paces[2], apart(tables.build(&shift))),
        ];
        let length = (elapsed / SHIFTS).min(SHIFT_WORK);
        let threads = if length < LEAST_SHARED_WORK {
            1
        } else {
            techniques.threads
        };
        // Those that are furthest behind their shares get the threads.
        let is_ready = |&(lane, _): &(usize, _)| shares[lane] > 0 && (lane < 2 || was_building);
        let mut stints = Vec::from_iter(stints.into_iter().enumerate().filter(is_ready));
        stints.sort_by_key(|&(lane, _)| clocks[lane]);
        stints.truncate(threads);
        for &(lane, _) in &stints {
            clocks[lane] += length * WHOLE / shares[lane];
        }
        let before = paces.map(Pace::spent);
        shift
            .run(stints.into_iter().map(|it| it.1).collect(), length, pace)
            .await;
        let done = [0, 1, 2].map(|lane| paces[lane].spent() - before[lane]);
        elapsed += done.into_iter().fold(1, u64::max);
        pace.charge(done.iter().sum::<u64>() as usize);
        held.set(bytes());

        for outcome in outcomes {
            if let route @ Some(_) = outcome? {
                return Ok(route);
            }
        }
        with.compete_with(&without);
        without.compete_with(&with);
        if was_building && let Tables::Resting((_, improvement)) = &mut tables {
            let share = share_of_lm_cut(&with, &without);
            let promise = adopt(job, [&mut with, &mut without], improvement.take(), share);
            (shares, clocks) = ([share, WHOLE - share, promise], [0; 3]);
        }
        pace.pause().await;
    }
    Ok(None)
}

impl Tables<'_> {
    async fn build(&mut self, shift: &Shift) {
        let Self::Building(round) = self else {
            return;
        };
        let progress = poll_fn(|context| match shift.is_over() {
            true => Poll::Ready(None),
            false => round.as_mut().poll(context).map(Some),
        });
        if let Some(built) = progress.await {
            *self = Self::Resting(built);
        }
    }
}

async fn search(runner: &mut Runner<'_>, job: Job<'_>, shift: &Shift, outcome: &mut Outcome) {
    while !shift.is_over() && matches!(outcome, Ok(None)) {
        *outcome = runner.run(job, QUANTUM).await;
    }
}

/// Runs a computation that has its `own` pace on this thread.
async fn alone<'a, T>(
    pace: &'a Pace,
    own: &'a Pace,
    computation: impl Future<Output = T> + Send + 'a,
) -> T {
    let mut lanes = Lanes::new(pace);
    lanes.add(own, 1, computation);
    lanes.next().await.expect("it has one lane")
}
