//! Times, with the order of what happens at one of them folded in.

use crate::model::{Domain, Ticks};
use crate::temporal::compile::Span;

/// Four times a tick, plus 0 for an end, 1 for an event and 2 for a start.
pub(crate) type Time = i64;

const PHASES: Time = 4;
pub(super) const LATEST: Time = PHASES * search_model::LATEST as Time;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Clock {
    /// PDDL has no order within one time, and keeps what interferes this far apart instead.
    separation: Time,
}

impl Clock {
    pub fn of(domain: &Domain) -> Self {
        Self {
            separation: PHASES * domain.separation() as Time,
        }
    }

    fn start_phase(self) -> Time {
        if self.separation == 0 { 2 } else { 0 }
    }

    pub fn length(ticks: Ticks) -> Time {
        PHASES * ticks as Time
    }

    pub fn ticks(time: Time) -> Ticks {
        (time / PHASES) as Ticks
    }

    pub fn start(self, ticks: Ticks) -> Time {
        Self::length(ticks) + self.start_phase()
    }

    /// The first time from this one on at which a step can start.
    #[inline]
    pub fn start_from(self, time: Time) -> Time {
        let phase = self.start_phase();
        ((time.clamp(0, LATEST + PHASES) - phase + PHASES - 1) & !(PHASES - 1)) + phase
    }

    /// When an event begins and finishes.
    pub fn event(self, ticks: Ticks) -> (Time, Time) {
        let time = Self::length(ticks) + self.start_phase() / 2;
        (time, time + self.separation)
    }

    /// When a part of a step begins and finishes, counted from its start. Of two parts that
    /// interfere, one must finish before the other begins.
    #[inline]
    pub fn span(self, span: Span, duration: Ticks) -> (Time, Time) {
        let (end, gap) = (
            (Self::length(duration) - self.start_phase()).max(0),
            self.separation,
        );
        match span {
            Span::Start => (0, gap),
            Span::Plain => (0, end + gap),
            Span::During => (gap, end),
            Span::End => (end, end + gap),
        }
    }

    pub fn separation(self) -> Time {
        self.separation
    }
}
