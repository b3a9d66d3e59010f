//! A schedule as a Gantt chart.

mod draw;
mod page;

use rustc_hash::FxHashMap;

use crate::api::schedule::timed_steps_of;
use crate::model::{Effect, GroundAtom, Instance, Term, Ticks, TimedStep};
use crate::plural::counted;
use crate::{PlanCost, Planning, Schedule, ScheduleError};
pub use page::schedule_page;

/// More lanes than this make a picture that no one scrolls through.
const MOST_LANES: usize = 300;

/// A schedule that is ready to be written as SVG. [`gantt`] makes one, and has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Gantt {
    rows: Vec<Row>,
    bars: Vec<Bar>,
    /// The operators that have a bar, in the order of their colours.
    operators: Vec<String>,
    /// Positions in the schedule, first to last.
    critical: Vec<usize>,
    events: Vec<Ticks>,
    deadlines: Vec<Ticks>,
    makespan: Ticks,
    ticks_per_unit: Ticks,
    caption: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Row {
    name: String,
    /// Steps of one row that overlap lie in different lanes.
    lanes: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Bar {
    /// Its position in the schedule.
    step: usize,
    name: String,
    /// Its start and end as text.
    times: String,
    operator: usize,
    /// Counted from the top of the chart.
    lane: usize,
    start: Ticks,
    end: Ticks,
}

/// Draws a schedule, with its critical path marked. A step's row is that of the first fact that it
/// `uses`, or else of its first argument, or else of its operator.
///
/// ```
/// use search_core::{picture, prelude::*};
///
/// ops! {
///     mod kitchen {
///         state { water; tea; toast; }
///         op boil() { add: water; duration: 3; }
///         op steep() { pre: water; add: tea; duration: 4; }
///         op grill() { add: toast; duration: 5; }
///     }
/// }
/// problem! { struct Breakfast for kitchen { goal: tea, toast; } }
///
/// let problem = Breakfast::new()?;
/// let chart = picture::gantt(&problem, &problem.schedule()?)?;
/// assert!(chart.caption().starts_with("3 steps, makespan 7."));
/// assert!(chart.svg().contains("steep, from 3 to 7, on the critical path"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Fails if a step is about an object that `problem` lacks, or its time is out of range. The
/// schedule need not be valid.
pub fn gantt<P: Planning<C>, C: PlanCost>(
    problem: &P,
    schedule: &Schedule<P::Action, C>,
) -> Result<Gantt, ScheduleError> {
    let (instance, steps) = (
        &problem.situation().to_instance(),
        &timed_steps_of(problem, schedule)?,
    );
    let (domain, makespan) = (
        &instance.domain,
        steps.iter().map(|s| s.end.max(s.start)).max(),
    );
    let makespan = makespan.unwrap_or(0);
    let within = |times: Vec<Ticks>| {
        let times = times.into_iter().filter(|&time| time <= makespan);
        Vec::from_iter(std::collections::BTreeSet::from_iter(times))
    };
    let mut chart = Gantt {
        rows: Vec::new(),
        bars: Vec::new(),
        operators: Vec::new(),
        critical: schedule.critical_path(),
        events: within(instance.events.iter().map(|event| event.time).collect()),
        deadlines: within(instance.deadlines.iter().map(|due| due.time).collect()),
        makespan,
        ticks_per_unit: domain.ticks_per_unit(),
        caption: String::new(),
    };
    for (name, members) in rows(instance, steps) {
        chart.add_row(
            instance,
            name,
            members.into_iter().map(|at| (at, &steps[at])),
        );
    }
    chart.caption = chart.description(steps.len(), &domain.time_name(makespan));
    Ok(chart)
}

/// The name of each row with the positions of its steps, in the order of the rows' objects.
fn rows(instance: &Instance, steps: &[TimedStep]) -> Vec<(String, Vec<usize>)> {
    let mut rows = FxHashMap::<_, Vec<usize>>::default();
    for (at, TimedStep { step, .. }) in steps.iter().enumerate() {
        let operator = &instance.domain.operators[step.operator as usize];
        let mut taken = operator.timing.iter().flat_map(|t| &t.uses.effects);
        let used = taken.find_map(|effect| match effect {
            Effect::Delete(atom) => Some(atom),
            _ => None,
        });
        let key = match (used, operator.params.first()) {
            (Some(atom), _) => {
                let args = atom.args.iter().map(|&term| match term {
                    Term::Variable(slot) => step.args[slot as usize],
                    Term::Object(object) => object,
                });
                let (symbol, args) = (atom.symbol, args.collect());
                let atom = GroundAtom { symbol, args };
                match atom.args[..] {
                    [object] => (Some(object), instance.host.object_name(object)),
                    _ => (atom.args.first().copied(), instance.atom_name(&atom)),
                }
            }
            (None, Some(first)) => {
                let name = instance.binding_name(first.extent, step.args[0]);
                (Some(step.args[0]), name)
            }
            (None, None) => (None, operator.name.clone()),
        };
        rows.entry(key).or_default().push(at);
    }
    let mut rows = Vec::from_iter(rows);
    rows.sort_by_key(|((object, _), members)| (*object, members[0]));
    rows.into_iter()
        .map(|((_, name), members)| (name, members))
        .collect()
}

impl Gantt {
    fn add_row<'s>(
        &mut self,
        instance: &Instance,
        name: String,
        steps: impl Iterator<Item = (usize, &'s TimedStep)>,
    ) {
        let (domain, top) = (&instance.domain, self.lanes());
        let mut ends = Vec::<Ticks>::new();
        for (step, timed) in steps {
            let free = ends.iter().position(|&end| end <= timed.start);
            let lane = free.unwrap_or(ends.len());
            if top + lane >= MOST_LANES {
                continue;
            }
            ends.resize(ends.len().max(lane + 1), 0);
            ends[lane] = timed.end;
            let operator = &domain.operators[timed.step.operator as usize].name;
            if !self.operators.contains(operator) {
                self.operators.push(operator.clone());
            }
            let [start, end] = [timed.start, timed.end].map(|time| domain.time_name(time));
            self.bars.push(Bar {
                step,
                name: instance.step_name(&timed.step),
                times: format!("from {start} to {end}"),
                operator: self.operators.iter().take_while(|o| *o != operator).count(),
                lane: top + lane,
                start: timed.start,
                end: timed.end,
            });
        }
        let lanes = ends.len();
        self.rows.extend((lanes > 0).then_some(Row { name, lanes }));
    }

    fn lanes(&self) -> usize {
        self.rows.iter().map(|row| row.lanes).sum()
    }

    fn description(&self, length: usize, makespan: &str) -> String {
        let mut text = format!("{}, makespan {makespan}.", counted(length, "step"));
        for (is_shown, sentence) in [
            (
                !self.critical.is_empty(),
                " The outlined steps are the critical path.",
            ),
            (!self.events.is_empty(), " A dashed line is an event."),
            (!self.deadlines.is_empty(), " A red line is a deadline."),
        ] {
            text += if is_shown { sentence } else { "" };
        }
        if self.bars.len() < length {
            text += &format!(" Left out: {}.", counted(length - self.bars.len(), "step"));
        }
        text
    }

    /// What the chart shows and leaves out. It is printed below the bars.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// The chart as an SVG document. A label that does not fit its bar is in the bar's tooltip.
    #[must_use]
    pub fn svg(&self) -> String {
        draw::Drawing::new(self, false).to_string()
    }
}
