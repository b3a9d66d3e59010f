//! The times at which each step finds its windows open.

use rustc_hash::FxHashMap;

use super::compile::{Role, Span};
use super::ground::Timed;
use super::timeline::{Clock, Time};
use crate::model::{GroundAtom, Term, Ticks, Value};
use crate::pace::Pace;
use crate::task::{Lists, OpId};

#[derive(Debug, Default)]
pub(super) struct Windows {
    /// For each literal, when it holds: a read may begin at the first time, and must finish by the second.
    openings: Vec<Vec<(Time, Time)>>,
    /// For each operator, the literals that it needs and when. Empty if none needs any.
    needs: Lists<(u32, Span)>,
    clock: Clock,
}

impl Windows {
    pub async fn new(timed: &Timed, pace: &Pace) -> Self {
        let mut windows = Self {
            clock: Clock::of(&timed.problem.domain),
            ..Self::default()
        };
        let literals = &timed.compiled.windows;
        if literals.iter().all(Vec::is_empty) {
            return windows;
        }
        let mut changes = FxHashMap::<&GroundAtom, Vec<_>>::default();
        for (atom, value) in &timed.problem.init {
            changes.entry(atom).or_default().push((None, *value));
        }
        for event in &timed.problem.events {
            for (atom, value) in &event.writes {
                changes
                    .entry(atom)
                    .or_default()
                    .push((Some(event.time), *value));
            }
        }
        let mut ids = FxHashMap::default();
        for op in timed.task().ops.ids() {
            let (Role::Whole(operator) | Role::Start(operator)) = timed.role(op) else {
                windows.needs.push([]);
                continue;
            };
            let args = timed.grounding.step(op).args;
            let own = literals[operator as usize].iter().map(|literal| {
                let bound = literal.atom.args.iter().map(|term| match *term {
                    Term::Variable(slot) => args[slot as usize],
                    Term::Object(object) => object,
                });
                let atom = GroundAtom {
                    symbol: literal.atom.symbol,
                    args: bound.collect(),
                };
                let id = ids
                    .entry((
                        atom,
                        literal.truth,
                        timed.is_pddl() && literal.span != Span::During,
                    ))
                    .or_insert_with_key(|(atom, truth, is_touchy)| {
                        let changes = changes.get(atom).map_or(&[][..], Vec::as_slice);
                        windows
                            .openings
                            .push(openings(changes, *truth, *is_touchy, windows.clock));
                        windows.openings.len() as u32 - 1
                    });
                (*id, literal.span)
            });
            windows.needs.push(own);
            pace.work(8 + 16 * windows.needs[op].len()).await;
        }
        windows
    }

    #[inline]
    pub fn bind(&self, op: OpId) -> bool {
        self.needs.get(op).is_some_and(|needs| !needs.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.openings.is_empty()
    }

    /// The first time from `start` on at which a step of this duration fits, if there is one.
    pub fn fit(&self, op: OpId, duration: Ticks, mut start: Time) -> Option<Time> {
        let needs = self.needs.get(op).unwrap_or_default();
        loop {
            let before = start;
            for &(literal, span) in needs {
                if span == Span::During && duration == 0 {
                    continue;
                }
                let (begin, finish) = self.clock.span(span, duration);
                let all = &self.openings[literal as usize];
                let first = all.partition_point(|&(_, to)| to < start.saturating_add(finish));
                start = start.max(self.clock.start_from(all.get(first)?.0 - begin));
            }
            if start == before {
                return Some(start);
            }
        }
    }

    /// The time after which a step surely does not fit.
    pub fn last_chance(&self, op: OpId) -> Time {
        let needs = self.needs.get(op).unwrap_or_default().iter();
        let closings = needs.map(|&(literal, _)| {
            self.openings[literal as usize]
                .last()
                .map_or(0, |last| last.1)
        });
        closings.min().unwrap_or(Time::MAX)
    }
}

/// When a fact has this truth, given its values from each time on. A touchy read may not
/// coincide even with an event that changes nothing.
fn openings(
    changes: &[(Option<Ticks>, Value)],
    truth: bool,
    is_touchy: bool,
    clock: Clock,
) -> Vec<(Time, Time)> {
    let (mut all, mut since) = (Vec::new(), (!truth).then_some(0));
    for &(time, value) in changes {
        let (begin, finish) = time.map_or((-1, 0), |time| clock.event(time));
        match (value == Value::Truth(truth), since) {
            (true, None) => since = Some(finish),
            (false, Some(from)) => {
                all.push((from, begin));
                since = None;
            }
            (true, Some(from)) if is_touchy && time.is_some() => {
                all.push((from, begin));
                since = Some(finish);
            }
            _ => {}
        }
    }
    all.extend(since.map(|from| (from, Time::MAX)));
    all
}
