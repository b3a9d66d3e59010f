//! The events and deadlines of a `problem!`.

use std::cell::RefCell;
use std::fmt::Display;

use search_model::LATEST;

use super::Builder;
use crate::ProblemError;
use crate::model::{Condition, Deadline, Event, GroundAtom, Instance, Ticks, Value};
use crate::typed::junction::{Junction, truth};
use crate::typed::mention::{Mention, Stated};

/// A time as the user gave it.
#[derive(Clone, Copy)]
pub enum Time {
    Whole(i128),
    Real(f64),
}

/// A Rust value in the place of a time, in a domain whose costs are `C`s.
#[diagnostic::on_unimplemented(
    message = "expected a time",
    label = "this is `{Self}`",
    note = "a time is an integer, or also an `f64` if the domain has `costs: f64;`"
)]
pub trait AsTime<C> {
    fn as_time(&self) -> Time;
}

macro_rules! times {
    (integers $($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<C> AsTime<C> for $ty {
            fn as_time(&self) -> Time {
                Time::Whole(*self as i128)
            }
        }
    )*};
    (floats $($ty:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl AsTime<f64> for $ty {
            fn as_time(&self) -> Time {
                Time::Real((*self).into())
            }
        }
    )*};
}

times!(integers u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
times!(floats f32 f64);

#[diagnostic::do_not_recommend]
impl<C, T: AsTime<C>> AsTime<C> for &T {
    fn as_time(&self) -> Time {
        T::as_time(self)
    }
}

#[derive(Default)]
pub(super) struct Timetable {
    /// The time of the event whose changes are being given.
    pub(super) now: Option<Ticks>,
    pub(super) writes: Vec<(Ticks, GroundAtom, Value)>,
    deadlines: RefCell<Vec<Deadline>>,
}

impl Timetable {
    /// Gives the instance its events and deadlines.
    pub(super) fn enter(mut self, instance: &mut Instance) -> Result<(), ProblemError> {
        self.writes.sort();
        self.writes.dedup();
        for pair in self.writes.windows(2) {
            let [(time, atom, first), (other_time, other, second)] = [&pair[0], &pair[1]];
            if (time, atom) == (other_time, other) {
                return Err(ProblemError::EventsClash {
                    name: instance.atom_name(atom),
                    time: instance.domain.time_name(*time),
                    first: instance.value_name(*first),
                    second: instance.value_name(*second),
                });
            }
        }
        for writes in self.writes.chunk_by(|a, b| a.0 == b.0) {
            let values = writes.iter().map(|(_, atom, value)| (atom.clone(), *value));
            (instance.events).push(Event::new(writes[0].0, values.collect()));
        }
        instance.deadlines = self.deadlines.into_inner();
        Ok(())
    }
}

impl Builder {
    /// Until [`end_event`](Self::end_event), facts and values are given for this time.
    pub fn begin_event(&mut self, time: Time) {
        self.timetable.now = Some(self.ticks(time, "an event"));
    }

    pub fn end_event(&mut self) {
        self.timetable.now = None;
    }

    #[inline(never)]
    pub fn deny<K: Stated>(&mut self, fact: Mention<K>) {
        self.state(fact.operand, Value::Truth(false));
    }

    /// Notes a deadline, and gives its condition back for the goal.
    #[inline(never)]
    pub fn due(&self, condition: Condition, time: Time) -> Condition {
        let time = self.ticks(time, "a deadline");
        if condition != Condition::TRUE {
            let deadline = Deadline::new(condition.clone(), time);
            self.timetable.deadlines.borrow_mut().push(deadline);
        }
        condition
    }

    /// `exemption || body`, where the exemption also excuses each deadline in the body.
    pub fn unless(&self, exemption: Condition, body: impl FnOnce() -> Condition) -> Condition {
        if exemption == truth(true) {
            return exemption;
        }
        let excused = |condition| {
            let mut either = Junction::any();
            either.push(exemption.clone());
            either.push(condition);
            either.finish()
        };
        let earlier = self.timetable.deadlines.borrow().len();
        let body = body();
        for deadline in &mut self.timetable.deadlines.borrow_mut()[earlier..] {
            deadline.condition = excused(deadline.condition.clone());
        }
        excused(body)
    }

    fn ticks(&self, time: Time, place: &str) -> Ticks {
        let domain = self.domain();
        let (ticks, shown): (_, &dyn Display) = match &time {
            Time::Whole(units) => {
                let ticks = Ticks::try_from(units * i128::from(domain.ticks_per_unit()));
                (ticks.ok().filter(|&ticks| ticks <= LATEST), units)
            }
            Time::Real(units) => (domain.ticks(*units), units),
        };
        ticks.unwrap_or_else(|| {
            self.fail(ProblemError::BadTime {
                place: place.to_owned(),
                time: shown.to_string(),
                latest: domain.time_name(LATEST),
            });
            0
        })
    }
}
