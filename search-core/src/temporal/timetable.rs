//! A schedule of ground steps, and its replay.

use search_model::costs::Price;

use super::cases::{Refusal, demand};
use super::flight::{Phase, Pilot};
use super::ground::Timed;
use super::timeline::Clock;
use crate::model::{Ticks, TimedStep};
use crate::pace::Pace;
use crate::task::OpId;

/// What must come before a step starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum After<Time = u64> {
    /// The step at this position of the schedule has ended.
    Ended(usize),
    /// The step at this position has started.
    Started(usize),
    /// This time has come.
    Time(Time),
}

/// A valid schedule, in the order of its starts.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Timetable {
    pub steps: Vec<TimedStep>,
    pub after: Vec<Vec<After<Ticks>>>,
    pub makespan: Ticks,
    /// The written costs and the missed wishes.
    pub price: Price,
    /// The whole cost, in the user's units.
    pub objective: f64,
}

/// A step of a schedule that has not been checked.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub op: OpId,
    pub start: Ticks,
    pub end: Ticks,
    pub end_rank: u32,
    pub after: Vec<After<Ticks>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Happening {
    End(u32, usize),
    Event,
    Start(usize),
    Due,
}

impl Timetable {
    /// Replays some steps, in the order of their starts. So no shortcut of a search can make a wrong
    /// schedule.
    pub(super) async fn checked(
        timed: &Timed,
        slots: &[Slot],
        pace: &Pace,
    ) -> Result<Self, Refusal> {
        let makespan = slots.iter().map(|slot| slot.end).max().unwrap_or(0);
        let (mut pilot, mut price) = (
            Pilot::new(timed, pace),
            timed.problem.domain.costs.nothing(),
        );
        let clock = Clock::of(&timed.problem.domain);
        // For each running step, in the flight's order, its position here.
        let mut running: Vec<usize> = Vec::new();
        for instant in happenings(timed, slots, makespan).chunk_by(|a, b| a.0 == b.0) {
            let place_of = |running: &[usize], at| {
                running
                    .iter()
                    .position(|&it| it == at)
                    .ok_or(Refusal::Invalid)
            };
            for &(_, happening) in instant {
                if let Happening::End(_, at) = happening {
                    pilot.land(place_of(&running, at)?)?;
                }
            }
            for &(time, happening) in instant {
                match happening {
                    Happening::End(_, at) => {
                        let place = place_of(&running, at)?;
                        running.remove(place);
                        pilot.end(place)?;
                    }
                    Happening::Event => pilot.next_event()?,
                    Happening::Start(at) => {
                        let Slot { op, end, .. } = slots[at];
                        let others = &pilot.flight.running;
                        let place = others.partition_point(|other| other.op <= op);
                        let is_alone = others[..place].last().is_none_or(|other| other.op != op);
                        let (duration, own) = pilot.start(op)?;
                        let fits = timed.windows.fit(op, duration, clock.start(time))
                            == Some(clock.start(time));
                        demand(fits && time + duration == end && (is_alone || timed.is_pddl()))?;
                        price = price.plus(own).ok_or(Refusal::Invalid)?;
                        if duration > 0 {
                            running.insert(place, at);
                        }
                    }
                    Happening::Due => {}
                }
                pace.work(32).await;
            }
            let dues = timed.dues.partition_point(|due| due.time <= instant[0].0);
            pilot.close(dues as u32)?;
            debug_assert!(
                pilot
                    .flight
                    .running
                    .iter()
                    .all(|it| it.phase == Phase::Open)
            );
        }
        let state = &pilot.cases.state;
        demand(timed.task().satisfies(state, &timed.goal)?)?;
        let price = timed
            .wishes
            .total(price, timed.task(), state)
            .ok_or(Refusal::Invalid)?;
        let steps = slots.iter().map(|slot| {
            let mut step = TimedStep::new(timed.step(slot.op), slot.start, slot.end);
            step.end_rank = slot.end_rank;
            step
        });
        Ok(Self {
            steps: steps.collect(),
            after: slots.iter().map(|slot| slot.after.clone()).collect(),
            makespan,
            price,
            objective: timed.objective(makespan, price),
        })
    }

    /// Likewise, and leaves out each step that the others can do without.
    pub(super) async fn trimmed(
        timed: &Timed,
        mut slots: Vec<Slot>,
        pace: &Pace,
    ) -> Result<Self, Refusal> {
        /// Trying each step takes a replay, so longer schedules rely on the search to have done it.
        const MOST_STEPS: usize = 48;
        let mut best = Self::checked(timed, &slots, pace).await?;
        let (mut at, mut failures) = (0, 0);
        while failures < slots.len() && slots.len() <= MOST_STEPS {
            at = (at + slots.len() - 1) % slots.len();
            let mut fewer = slots.clone();
            fewer.remove(at);
            failures += 1;
            if let Ok(other) = Self::checked(timed, &fewer, pace).await
                && other.objective <= best.objective
            {
                order_by_times(timed, &mut fewer);
                let after = fewer.iter().map(|slot| slot.after.clone()).collect();
                (best, slots, failures) = (Self { after, ..other }, fewer, 0);
            }
        }
        drop_implied(&mut best.after);
        pace.charge(
            best.after
                .iter()
                .map(|after| after.len() * best.after.len() / 64)
                .sum(),
        );
        Ok(best)
    }
}

/// Leaves out each wait that follows from another.
fn drop_implied(all: &mut [Vec<After>]) {
    /// The table has a bit for each pair of steps.
    const MOST_STEPS: usize = 1 << 13;
    let words = all.len().div_ceil(64);
    if all.len() > MOST_STEPS {
        return;
    }
    // For each step, those that have surely ended when it starts.
    let mut ended = vec![0_u64; words * all.len()];
    for (at, after) in all.iter_mut().enumerate() {
        let (earlier, rest) = ended.split_at_mut(at * words);
        let own = &mut rest[..words];
        for &wait in &*after {
            if let After::Ended(other) | After::Started(other) = wait
                && other < at
            {
                own.iter_mut()
                    .zip(&earlier[other * words..])
                    .for_each(|(own, other)| *own |= other);
            }
        }
        after.retain(|&wait| match wait {
            After::Ended(other) | After::Started(other) => own[other / 64] >> (other % 64) & 1 == 0,
            After::Time(_) => true,
        });
        for &wait in &*after {
            if let After::Ended(other) = wait {
                own[other / 64] |= 1 << (other % 64);
            }
        }
    }
}

fn happenings(timed: &Timed, slots: &[Slot], makespan: Ticks) -> Vec<(Ticks, Happening)> {
    let mut all = Vec::with_capacity(2 * slots.len());
    for (at, slot) in slots.iter().enumerate() {
        all.push((slot.start, Happening::Start(at)));
        all.extend(
            (slot.end > slot.start).then_some((slot.end, Happening::End(slot.end_rank, at))),
        );
    }
    let is_last_reached = timed.is_pddl() || slots.iter().any(|slot| slot.start == makespan);
    let events = timed.events.iter().map(|event| (event.0, Happening::Event));
    all.extend(events.filter(|event| event.0 < makespan + Ticks::from(is_last_reached)));
    let dues = timed.dues.iter().map(|due| (due.time, Happening::Due));
    all.extend(dues.filter(|due| due.0 < makespan));
    all.sort_unstable();
    all
}

/// Makes each step wait for all that end before it starts. No new overlap can then arise.
pub(super) fn order_by_times(timed: &Timed, slots: &mut [Slot]) {
    let is_plain = !timed
        .compiled
        .timings
        .iter()
        .any(|timing| timing.has_exact_moments());
    for at in 0..slots.len() {
        let start = slots[at].start;
        let ended: Vec<_> = (0..at).filter(|&other| slots[other].end <= start).collect();
        // Whatever ended before one of these started is implied.
        let last = ended.last().copied();
        let is_implied = |&other: &usize| {
            last.is_some_and(|last| other < last && slots[other].end <= slots[last].start)
        };
        let mut after: Vec<_> = ended
            .iter()
            .copied()
            .filter(|it| !is_implied(it))
            .map(After::Ended)
            .collect();
        if !is_plain {
            let is_together = at > 0 && slots[at - 1].start == start && slots[at - 1].end > start;
            after.extend(is_together.then(|| After::Started(at - 1)));
        } else if slots[at].end > start {
            // A step of no duration at this time comes before the plain effects of this one.
            after.extend(
                (at..slots.len())
                    .filter(|&other| slots[other].end == start)
                    .map(After::Ended),
            );
        }
        if ended
            .iter()
            .map(|&other| slots[other].end)
            .max()
            .unwrap_or(0)
            < start
        {
            after.push(After::Time(start));
        }
        slots[at].after = after;
    }
}
