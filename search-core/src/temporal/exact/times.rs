//! Turns a path of the search into a schedule.

use super::{Move, Search};
use crate::model::Ticks;
use crate::temporal::flight::{Flight, Phase, Pilot, Touch, interfere};
use crate::temporal::timetable::{Slot, order_by_times};

impl Search<'_> {
    pub(super) async fn conclude(&mut self, mut id: u32) {
        let mut moves = Vec::new();
        while let Some(trace) = self.traces.get(id as usize) {
            moves.extend(trace.moves.iter().rev());
            id = trace.parent;
        }
        moves.reverse();
        if let Some(slots) = self.slots(&moves) {
            // A schedule that fails its replay leaves the record as it is, and so the search in doubt.
            _ = self.record.offer(self.timed, slots, self.job.pace).await;
        }
    }

    fn slots(&self, moves: &[Move]) -> Option<Vec<Slot>> {
        // Each is an instant, a later one, and the least time between them. Instant 0 is time 0.
        let mut gaps: Vec<(usize, usize, i64)> = Vec::new();
        let (mut slots, mut spans, mut running) =
            (Vec::<Slot>::new(), Vec::new(), Vec::<usize>::new());
        let mut instant = 0;
        for (&step, rank) in moves.iter().zip(0..) {
            match step {
                Move::Start(op, duration) => {
                    if duration > 0 {
                        running.insert(
                            running.partition_point(|&other| slots[other].op <= op),
                            slots.len(),
                        );
                    }
                    slots.push(Slot {
                        op,
                        start: 0,
                        end: duration,
                        end_rank: rank,
                        after: Vec::new(),
                    });
                    spans.push(instant);
                }
                Move::End(place) => {
                    let at = running.remove(place);
                    let duration = slots[at].end as i64;
                    slots[at].end_rank = rank;
                    gaps.extend([
                        (spans[at], instant, duration),
                        (instant, spans[at], -duration),
                    ]);
                }
                Move::Pass(time, least) => {
                    gaps.push((instant, instant + 1, least as i64));
                    instant += 1;
                    gaps.extend(
                        time.into_iter()
                            .flat_map(|it| [(0, instant, it as i64), (instant, 0, -(it as i64))]),
                    );
                }
                Move::Event => {}
            }
        }
        if self.timed.is_pddl() && !self.is_on_grid {
            let (touched, separation) =
                (self.touches(moves)?, self.timed.problem.domain.separation());
            for later in 0..touched.len() {
                let clashes =
                    (0..later).filter(|&earlier| interfere(&touched[earlier], &touched[later]));
                gaps.extend(clashes.map(|earlier| (earlier, later, separation as i64)));
            }
        }
        let times = earliest(instant + 1, &gaps)?;
        self.job.pace.charge(4 * gaps.len() * times.len());
        for (slot, instant) in slots.iter_mut().zip(spans) {
            (slot.start, slot.end) = (times[instant], times[instant] + slot.end);
        }
        order_by_times(self.timed, &mut slots);
        Some(slots)
    }

    /// What is touched at each instant.
    fn touches(&self, moves: &[Move]) -> Option<Vec<Vec<Touch>>> {
        let (mut pilot, mut all) = (Pilot::new(self.timed, self.job.pace), Vec::new());
        pilot.load(&Flight::new(self.timed));
        for &step in moves {
            match step {
                Move::Start(op, _) => pilot.start(op).map(|_| ()),
                Move::End(place) if pilot.flight.running[place].phase == Phase::Open => {
                    pilot.land(place).and_then(|()| pilot.end(place))
                }
                Move::End(place) => pilot.end(place),
                Move::Event => pilot.next_event(),
                Move::Pass(..) => {
                    all.push(pilot.flight.touched.clone());
                    pilot.close(0)
                }
            }
            .ok()?;
        }
        all.push(pilot.flight.touched.clone());
        Some(all)
    }
}

/// The earliest times that keep the gaps, by Bellman and Ford's method.
fn earliest(count: usize, gaps: &[(usize, usize, i64)]) -> Option<Vec<Ticks>> {
    let mut times = vec![0_i64; count];
    for _ in 0..=count {
        let before = times.clone();
        for &(from, to, least) in gaps {
            times[to] = times[to].max(times[from].saturating_add(least));
        }
        if times == before {
            return (times[0] == 0).then(|| times.into_iter().map(i64::unsigned_abs).collect());
        }
    }
    None
}
