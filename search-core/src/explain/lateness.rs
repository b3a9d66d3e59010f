//! Why a timed problem has no schedule.

use std::sync::Arc;

use super::why_not::{LEAST_SLICES, SLICE, SLICES_PER_SLICE, WhyNot, failure, minimize, why_not};
use crate::engines::Strategy;
use crate::model::{Instance, Value};
use crate::search::{Limit, Limits, NoPlan};
use crate::situation::{Scheduling, Situation};
use crate::temporal::{Order, closings, without_time};

/// Something that can make time run out.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    Deadline(usize),
    /// An event, and one of its writes.
    Closing(usize, usize),
}

/// `None` if there is a schedule.
pub(super) fn why_late(situation: &Situation, limits: &Limits) -> Result<Option<WhyNot>, NoPlan> {
    let (mut problem, watch) = (situation.to_instance(), limits.watch());
    problem.wishes.clear();
    let search = |problem: Instance, slices: u64| {
        let (lasting, limits) = (situation.violations().to_vec(), limits.clone());
        let order = Order {
            problem: Arc::new(problem),
            lasting,
            strategy: Strategy::Fast,
            limits,
        };
        let mut scheduling = Scheduling::new(order, situation);
        for slice in 0..slices {
            watch.check(0, 0)?;
            scheduling.run.work(&mut scheduling.run.after(SLICE));
            if let Some(result) = scheduling.best().map(Ok).or_else(|| scheduling.result()) {
                return Ok((result.map(|_| ()), slice));
            }
        }
        Ok::<_, Limit>((Err(NoPlan::GaveUp), slices))
    };
    let slices = match search(problem.clone(), u64::MAX)? {
        (Ok(()), _) => return Ok(None),
        (Err(NoPlan::Unsolvable), slices) => LEAST_SLICES + SLICES_PER_SLICE * slices,
        (Err(other), _) => return Err(other),
    };
    let deadlines = (0..problem.deadlines.len()).map(Demand::Deadline);
    let all: Vec<_> = deadlines
        .chain(
            closings(&problem)
                .into_iter()
                .map(|(event, write)| Demand::Closing(event, write)),
        )
        .collect();
    let is_solvable = |kept: &[Demand]| {
        let mut eased = problem.clone();
        for &demand in all
            .iter()
            .rev()
            .filter(|demand| kept.binary_search(demand).is_err())
        {
            match demand {
                Demand::Deadline(at) => _ = eased.deadlines.remove(at),
                Demand::Closing(event, write) => _ = eased.events[event].writes.remove(write),
            }
        }
        Ok(match search(eased, slices)?.0 {
            Ok(()) => Some(true),
            Err(verdict) => (verdict == NoPlan::Unsolvable).then_some(false),
        })
    };
    let without_any = if all.is_empty() {
        Some(false)
    } else {
        is_solvable(&[])?
    };
    if without_any != Some(true) {
        let timeless = Situation::within(without_time(&problem), limits).map_err(failure)?;
        if let reason @ Some(_) = why_not(&timeless, limits)? {
            return Ok(reason);
        }
    }
    let (demands, minimal) = match without_any {
        Some(false) => (Vec::new(), true),
        _ => minimize(all.clone(), is_solvable)?,
    };
    let (mut deadlines, mut events) = (Vec::new(), Vec::new());
    for demand in demands {
        match demand {
            Demand::Deadline(at) => {
                let (deadline, time) = (
                    &problem.deadlines[at],
                    problem.domain.time_name(problem.deadlines[at].time),
                );
                deadlines.push(format!(
                    "{} by {time}",
                    problem.condition_name(&deadline.condition, &[], &[])
                ));
            }
            Demand::Closing(event, write) => {
                let (atom, value) = &problem.events[event].writes[write];
                let sign = if *value == Value::Truth(false) {
                    "!"
                } else {
                    ""
                };
                let time = problem.domain.time_name(problem.events[event].time);
                events.push(format!(
                    "at {time} {{ {sign}{} }}",
                    problem.entry_name(atom, *value)
                ));
            }
        }
    }
    Ok(Some(WhyNot::Late {
        deadlines,
        events,
        minimal: minimal && without_any.is_some(),
    }))
}
