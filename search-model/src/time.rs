//! Durations, exact moments, events and deadlines.
//!
//! A time is a whole number of *ticks*. [`Domain::ticks_per_unit`] says how many make 1.

use super::{Condition, Costs, Domain, Effect, GroundAtom, Instance, Number, Operator};
use super::{Real, Step, Value};

/// A time, or a length of time.
pub type Ticks = u64;

/// The latest time. A few such times can be added up in an `i64`.
#[doc(hidden)]
pub const LATEST: Ticks = 1 << 60;

/// PDDL's times are kept to millionths, which is finer than its validators tell apart.
pub(crate) const PDDL_TICKS: Ticks = 1_000_000;

/// A condition and the effects that follow it at one instant: a snap action.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Snap {
    /// What must hold.
    pub pre: Condition,
    /// What changes. Every effect reads the state before the instant.
    pub effects: Vec<Effect>,
}

impl Snap {
    /// A snap action.
    ///
    /// ```
    /// # use search_core::model::*;
    /// assert!(Snap::new(Condition::TRUE, vec![]).is_empty());
    /// ```
    pub fn new(pre: Condition, effects: Vec<Effect>) -> Self {
        Self { pre, effects }
    }

    /// Whether it asks and does nothing. [`new`](Self::new) has an example.
    pub fn is_empty(&self) -> bool {
        self.pre == Condition::TRUE && self.effects.is_empty()
    }
}

impl Default for Snap {
    fn default() -> Self {
        Self::new(Condition::TRUE, Vec::new())
    }
}

/// How an operator's steps lie in time. [`Operator::timed`] has an example.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Timing {
    /// Read at the start. An `i64` counts ticks. An `f64` counts whole units, and is rounded to
    /// ticks.
    pub duration: Number,
    /// The plain precondition. It holds at the start, and at the unknown instant inside the
    /// interval at which [`Operator::effects`] take place. [`Operator::timed`] fills it in.
    pub pre: Condition,
    /// What is taken at the start: its effects only delete and decrease, and are undone at the end.
    pub uses: Snap,
    /// What happens at the start.
    pub at_start: Snap,
    /// What holds strictly between the start and the end.
    pub during: Condition,
    /// What happens at the end.
    pub at_end: Snap,
}

impl Timing {
    /// A duration, and no other timed clause.
    ///
    /// ```
    /// # use search_core::model::*;
    /// assert!(!Timing::lasting(Number::Constant(5)).has_exact_moments());
    /// ```
    pub fn lasting(duration: Number) -> Self {
        Self {
            duration,
            pre: Condition::TRUE,
            uses: Snap::default(),
            at_start: Snap::default(),
            during: Condition::TRUE,
            at_end: Snap::default(),
        }
    }

    /// Whether it has `at_start`, `during` or `at_end`. [`lasting`](Self::lasting) has an example.
    pub fn has_exact_moments(&self) -> bool {
        !self.at_start.is_empty() || self.during != Condition::TRUE || !self.at_end.is_empty()
    }
}

impl Operator {
    /// The operator with a timing.
    ///
    /// Its precondition moves to [`Timing::pre`]. What stays in [`pre`](Self::pre) is for taking
    /// steps one at a time: it includes `uses`, and is false if there are exact moments.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let wait = Operator::new("wait", vec![], Condition::TRUE, vec![], Number::Constant(0));
    /// assert!(wait.timed(Timing::lasting(Number::Constant(5))).timing.is_some());
    /// ```
    #[must_use]
    pub fn timed(mut self, mut timing: Timing) -> Self {
        timing.pre = self.pre.clone();
        if timing.has_exact_moments() {
            self.pre = Condition::Or(Vec::new());
        } else if timing.uses.pre != Condition::TRUE {
            self.pre = Condition::And(vec![self.pre, timing.uses.pre.clone()]);
        }
        self.timing = Some(Box::new(timing));
        self
    }

    /// Its timing, which is that of an instantaneous step if it has none.
    #[doc(hidden)]
    pub fn timing(&self) -> std::borrow::Cow<'_, Timing> {
        match &self.timing {
            Some(timing) => std::borrow::Cow::Borrowed(timing),
            None => std::borrow::Cow::Owned(Timing {
                pre: self.pre.clone(),
                ..Timing::lasting(Number::Constant(0))
            }),
        }
    }

    /// Its effects at every moment, and those of `uses`.
    #[doc(hidden)]
    pub fn all_effects(&self) -> impl Iterator<Item = &Effect> {
        let snaps = (self.timing.iter()).flat_map(|t| [&t.uses, &t.at_start, &t.at_end]);
        (self.effects.iter()).chain(snaps.flat_map(|snap| &snap.effects))
    }
}

impl Domain {
    /// How many ticks make one unit of time.
    ///
    /// ```
    /// # use search_core::model::*;
    /// assert_eq!(Domain::new("lamp").ticks_per_unit(), 1);
    /// ```
    pub fn ticks_per_unit(&self) -> Ticks {
        match self.follows_pddl() {
            true => PDDL_TICKS,
            false => self.costs.scale().unsigned_abs(),
        }
    }

    /// How far apart a planner puts happenings that interfere: PDDL's 0.001, and else nothing.
    #[doc(hidden)]
    pub fn separation(&self) -> Ticks {
        Ticks::from(self.follows_pddl()) * PDDL_TICKS / 1000
    }

    /// So many units of time, unless that is negative or past [`LATEST`]. Only 0 becomes 0.
    #[doc(hidden)]
    pub fn ticks(&self, units: f64) -> Option<Ticks> {
        let ticks = (units * self.ticks_per_unit() as f64).round();
        (units >= 0.0 && ticks <= LATEST as f64).then(|| (ticks as Ticks).max((units > 0.0).into()))
    }

    /// A time in units.
    #[doc(hidden)]
    pub fn units(&self, time: Ticks) -> f64 {
        time as f64 / self.ticks_per_unit() as f64
    }

    /// A time as text.
    #[doc(hidden)]
    pub fn time_name(&self, time: Ticks) -> String {
        match (self.costs, self.follows_pddl()) {
            (Costs::Whole, false) => time.to_string(),
            _ => self.units(time).to_string(),
        }
    }

    /// What a unit of makespan costs.
    #[doc(hidden)]
    pub fn price_of_time(&self) -> f64 {
        self.makespan_weight.map_or(1.0, Real::get)
    }
}

/// Changes that the world makes by itself, all at once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Event {
    /// When they happen.
    pub time: Ticks,
    /// The new values. No atom is there twice.
    pub writes: Vec<(GroundAtom, Value)>,
}

impl Event {
    /// An event.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let open = GroundAtom { symbol: 0, args: Default::default() };
    /// let opening = Event::new(480, vec![(open, Value::Truth(true))]);
    /// ```
    pub fn new(time: Ticks, writes: Vec<(GroundAtom, Value)>) -> Self {
        Self { time, writes }
    }
}

/// A part of the goal that must hold from a time on: once all has happened that happens then.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Deadline {
    /// It has no free variables, and [`Instance::goal`] includes it.
    pub condition: Condition,
    /// The time.
    pub time: Ticks,
}

impl Deadline {
    /// A deadline.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let by_noon = Deadline::new(Condition::Fact(Atom { symbol: 0, args: vec![] }), 720);
    /// ```
    pub fn new(condition: Condition, time: Ticks) -> Self {
        Self { condition, time }
    }
}

impl Instance {
    /// Whether it has durations, `uses`, exact moments, events or deadlines.
    #[doc(hidden)]
    pub fn is_timed(&self) -> bool {
        self.domain.operators.iter().any(|op| op.timing.is_some())
            || !self.events.is_empty()
            || !self.deadlines.is_empty()
    }

    /// The construct that keeps its steps from being taken one at a time, if there is one.
    #[doc(hidden)]
    pub fn needs_schedule(&self) -> Option<&'static str> {
        let mut timings = self.domain.operators.iter().flat_map(|op| &op.timing);
        if timings.any(|timing| timing.has_exact_moments()) {
            Some("exact moments")
        } else if !self.events.is_empty() {
            Some("events")
        } else {
            (!self.deadlines.is_empty()).then_some("deadlines")
        }
    }
}

/// A step of a schedule. Steps that start at one time do so in the order of the schedule.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct TimedStep {
    /// What is done.
    pub step: Step,
    /// When it starts.
    pub start: Ticks,
    /// When it ends.
    pub end: Ticks,
    /// Steps that end at one time do so in the order of this, and then of the schedule.
    pub end_rank: u32,
}

impl TimedStep {
    /// A step between two times.
    ///
    /// ```
    /// # use search_core::model::*;
    /// let first = TimedStep::new(Step { operator: 0, args: Default::default() }, 0, 5);
    /// ```
    pub fn new(step: Step, start: Ticks, end: Ticks) -> Self {
        Self {
            step,
            start,
            end,
            end_rank: 0,
        }
    }
}
