//! The times that a node of the search stands for: of now, and of the end of each running step.
//!
//! In general they form a zone, kept as a difference bound matrix as for timed automata (Bengtsson
//! and Yi, 2004). Where steps need start only when something has just happened, they are one point.

use smallvec::SmallVec;

use crate::model::Ticks;

const UNBOUNDED: i64 = i64::MAX / 2;
const ORIGIN: usize = 0;
const NOW: usize = 1;
/// The ends follow, and then the recent instants.
const FIRST_END: usize = 2;

#[derive(Clone, Debug)]
pub(super) enum Zone {
    Point {
        now: Ticks,
        ends: SmallVec<[Ticks; 6]>,
    },
    Matrix(Matrix),
}

/// The next instant.
pub(super) struct Instant {
    pub zone: Zone,
    /// The running steps that end then.
    pub ending: SmallVec<[usize; 4]>,
    /// Whether it is the time of the next event, and of the next deadline.
    pub is_at: [bool; 2],
}

/// For each pair of times, the most that the first exceeds the second by. No bound can be tightened.
#[derive(Clone, Debug)]
pub(super) struct Matrix {
    size: usize,
    bounds: Vec<i64>,
}

impl Matrix {
    fn get(&self, one: usize, other: usize) -> i64 {
        self.bounds[one * self.size + other]
    }

    /// Demands that `one - other <= most`.
    fn bound(&mut self, one: usize, other: usize, most: i64) -> Option<()> {
        (self.get(other, one) + most >= 0).then_some(())?;
        if most < self.get(one, other) {
            for from in 0..self.size {
                for to in 0..self.size {
                    let (head, tail) = (self.get(from, one), self.get(other, to));
                    if head < UNBOUNDED
                        && tail < UNBOUNDED
                        && head + most + tail < self.get(from, to)
                    {
                        self.bounds[from * self.size + to] = head + most + tail;
                    }
                }
            }
        }
        Some(())
    }

    /// The matrix of some of its times, each moved by an amount.
    fn select(&self, times: &[(usize, i64)]) -> Self {
        let pairs = times
            .iter()
            .flat_map(|one| times.iter().map(move |other| (one, other)));
        let bounds = pairs.map(|(one, other)| match self.get(one.0, other.0) {
            UNBOUNDED => UNBOUNDED,
            bound => bound + one.1 - other.1,
        });
        Self {
            size: times.len(),
            bounds: bounds.collect(),
        }
    }

    fn times(&self) -> Vec<(usize, i64)> {
        (0..self.size).map(|time| (time, 0)).collect()
    }
}

impl Zone {
    pub fn new(is_point: bool) -> Self {
        match is_point {
            true => Self::Point {
                now: 0,
                ends: SmallVec::new(),
            },
            false => Self::Matrix(Matrix {
                size: FIRST_END,
                bounds: vec![0; FIRST_END * FIRST_END],
            }),
        }
    }

    /// The earliest that it can be.
    pub fn now(&self) -> Ticks {
        match self {
            Self::Point { now, .. } => *now,
            Self::Matrix(matrix) => matrix.get(ORIGIN, NOW).unsigned_abs(),
        }
    }

    /// Likewise for the end of a running step.
    pub fn end(&self, place: usize) -> Ticks {
        match self {
            Self::Point { ends, .. } => ends[place],
            Self::Matrix(matrix) => matrix.get(ORIGIN, FIRST_END + place).unsigned_abs(),
        }
    }

    pub fn start(&mut self, place: usize, duration: Ticks) {
        match self {
            Self::Point { now, ends } => ends.insert(place, *now + duration),
            Self::Matrix(matrix) => {
                let mut times = matrix.times();
                times.insert(FIRST_END + place, (NOW, duration as i64));
                *matrix = matrix.select(&times);
            }
        }
    }

    pub fn forget(&mut self, place: usize) {
        match self {
            Self::Point { ends, .. } => _ = ends.remove(place),
            Self::Matrix(matrix) => {
                let mut times = matrix.times();
                times.remove(FIRST_END + place);
                *matrix = matrix.select(&times);
            }
        }
    }

    /// Demands that a recent instant, counted back from the latest, lies at least so far back.
    pub fn keep_from(&mut self, recent: usize, gap: Ticks) -> Option<()> {
        match self {
            Self::Point { .. } => Some(()),
            Self::Matrix(matrix) => matrix.bound(matrix.size - 1 - recent, NOW, -(gap as i64)),
        }
    }

    /// Every way that the next instant can be, at a distance in `gap`. If that has an upper end, the
    /// present one is kept as recent. `fixed` are the times of the next event and deadline.
    pub fn instants(
        &self,
        running: usize,
        gap: (Ticks, Option<Ticks>),
        fixed: [Option<Ticks>; 2],
    ) -> Vec<Instant> {
        let matrix = match self {
            Self::Point { ends, .. } => {
                let next = ends
                    .iter()
                    .copied()
                    .chain(fixed.into_iter().flatten())
                    .min();
                let instant = |now| Instant {
                    zone: Self::Point {
                        now,
                        ends: ends.clone(),
                    },
                    ending: (0..ends.len())
                        .filter(|&place| ends[place] == now)
                        .collect(),
                    is_at: fixed.map(|time| time == Some(now)),
                };
                return next.map(instant).into_iter().collect();
            }
            Self::Matrix(matrix) => matrix,
        };
        let mut times = matrix.times();
        times.push((NOW, 0));
        let (mut later, last) = (matrix.select(&times), matrix.size);
        for other in (0..later.size).filter(|&other| other != NOW) {
            later.bounds[NOW * later.size + other] = UNBOUNDED;
        }
        let is_possible = later.bound(last, NOW, -(gap.0 as i64)).is_some()
            && gap
                .1
                .is_none_or(|most| later.bound(NOW, last, most as i64).is_some());
        if gap.1.is_none() {
            later = later.select(&later.times()[..FIRST_END + running]);
        }
        // Each end and each fixed time is either at the next instant or after it.
        let marks = (0..running).map(|place| (place, FIRST_END + place, 0));
        let fixed_marks = fixed
            .iter()
            .zip(running..)
            .filter_map(|(time, id)| Some((id, ORIGIN, (*time)? as i64)));
        let mut ways = Vec::from_iter(is_possible.then(|| (later, SmallVec::<[usize; 4]>::new())));
        for (id, time, offset) in marks.chain(fixed_marks) {
            for (mut after, met) in std::mem::take(&mut ways) {
                let mut at = after.clone();
                if at
                    .bound(NOW, time, offset)
                    .and_then(|()| at.bound(time, NOW, -offset))
                    .is_some()
                {
                    ways.push((at, met.iter().copied().chain([id]).collect()));
                }
                ways.extend(after.bound(NOW, time, offset - 1).map(|()| (after, met)));
            }
        }
        let instant = |(matrix, met): (Matrix, SmallVec<[usize; 4]>)| Instant {
            zone: Self::Matrix(matrix),
            is_at: [running, running + 1].map(|id| met.contains(&id)),
            ending: met.into_iter().filter(|&id| id < running).collect(),
        };
        ways.into_iter().map(instant).collect()
    }

    /// Once no fixed time lies ahead, anything may as well happen later. That keeps the zones finite.
    pub fn let_slip(&mut self) {
        if let Self::Matrix(matrix) = self {
            (1..matrix.size)
                .for_each(|time| matrix.bounds[time * matrix.size + ORIGIN] = UNBOUNDED);
        }
    }

    /// Whether it can do all that another of the same shape can, and no later.
    pub fn dominates(&self, other: &Self) -> bool {
        match (self, other) {
            (
                Self::Point { now, ends },
                Self::Point {
                    now: then,
                    ends: others,
                },
            ) => now <= then && ends.iter().zip(others).all(|(own, other)| own <= other),
            (Self::Matrix(own), Self::Matrix(other)) => own
                .bounds
                .iter()
                .zip(&other.bounds)
                .all(|(own, other)| own >= other),
            _ => false,
        }
    }

    pub fn heap_bytes(&self) -> usize {
        match self {
            Self::Point { ends, .. } => usize::from(ends.spilled()) * 8 * ends.capacity(),
            Self::Matrix(matrix) => size_of_val(&*matrix.bounds),
        }
    }
}
