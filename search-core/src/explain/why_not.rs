//! Why a problem has no plan.

use std::fmt;
use std::sync::Arc;

use super::amounts::{self, Excess, Finding, Shortage};
use super::chain::{Missing, Root, Tracer};
use super::lateness::why_late;
use super::obstacle::{Obstacle, obstacle};
use super::series;
use crate::analysis::numeric::IntervalRelaxation;
use crate::engines::Strategy;
use crate::ground::{Leniency, ProblemError};
use crate::model::eval::{Interpreter, Violation};
use crate::model::{Condition, Domain, Step};
use crate::pace::Pace;
use crate::search::{Invalid, Limit, Limits, NoPlan, Watch};
use crate::situation::{Run, Situation};
use crate::temporal::is_serializable;

/// A search works for this many expansions between checks of the limits.
pub(super) const SLICE: u64 = 256;
/// An easier problem gets this many slices, and this many more for each that the real one took.
pub(super) const LEAST_SLICES: u64 = 400;
pub(super) const SLICES_PER_SLICE: u64 = 4;

/// Why a problem has no plan. It prints as a sentence.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod shop {
///         state { coin; bread; milk; }
///         op buy_bread() { pre: coin; add: bread; del: coin; }
///         op buy_milk() { pre: coin; add: milk; del: coin; }
///     }
/// }
/// problem! { struct Errand for shop { init: coin; goal: bread, milk; } }
///
/// let errand = Errand::new()?;
/// assert_eq!(errand.why_not().unwrap().to_string(), "`bread` and `milk` cannot hold together");
///
/// let mut broke = errand.start();
/// errand.set(&mut broke, shop::coin(), false)?;
/// let reason = errand.starting_at(&broke)?.why_not().unwrap();
/// assert_eq!(reason.to_string(), "`bread` needs `coin`, which nothing provides");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WhyNot {
    /// A part of the goal could not hold even if no step ever undid anything.
    Unreachable {
        /// That part, then a condition that it needs, and so on.
        chain: Vec<Missing>,
        /// Why the last of them cannot hold.
        root: Root,
    },
    /// The goal needs more of a number than there can be.
    Short(Shortage),
    /// The goal takes a number beyond its limit.
    Over(Excess),
    /// There would be a plan but for some `never` constraints.
    Blocked {
        /// Their names. These alone leave no plan.
        constraints: Vec<String>,
        /// Each of them is shown to be needed for that.
        minimal: bool,
    },
    /// The start breaks some `never` constraints, and there would be a plan if steps could make that
    /// [worse](crate::Planning::recovering_from) first.
    MustWorsen {
        /// The violations, with their arguments. Every plan has to worsen one of them.
        violations: Vec<String>,
        /// Each of them is shown to be needed for that.
        minimal: bool,
    },
    /// In a PDDL task, there would be a plan but for functions that have no value.
    Undefined {
        /// Those that are read where such a plan first fails.
        values: Vec<String>,
    },
    /// There would be a schedule if time did not run out. With neither deadlines nor events, it is
    /// the durations of the steps that do not fit each other.
    Late {
        /// The deadlines that stand in the way, such as `sent(A) by 9`.
        deadlines: Vec<String>,
        /// The events that do, such as `at 17 { !open(Shop) }`. With the deadlines, they leave no schedule.
        events: Vec<String>,
        /// Each of them is shown to be needed for that.
        minimal: bool,
    },
    /// The problem's tasks cannot be done. This prints on several lines.
    Stuck(Obstacle),
    /// Some parts of the goal cannot all hold in one reachable state.
    Conflict {
        /// Those parts. There may be just one.
        goals: Vec<String>,
        /// Any fewer of them are shown to be reachable.
        minimal: bool,
    },
}

impl fmt::Display for WhyNot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list = |items: &[String], prefix: &str| match items {
            [] => "the goal".to_owned(),
            _ => series(
                items
                    .iter()
                    .map(|item| format!("`{prefix}{item}`"))
                    .collect(),
            ),
        };
        match self {
            Self::Unreachable { chain, root } => {
                let links: Vec<_> = chain
                    .iter()
                    .map(|link| format!("`{}`", link.condition))
                    .collect();
                let (links, lone) = (links.join(" needs "), chain.len() == 1);
                match root {
                    Root::NothingProvides if lone => write!(f, "nothing provides {links}"),
                    Root::NothingProvides => write!(f, "{links}, which nothing provides"),
                    Root::NoStepSuffices if lone => {
                        write!(f, "no step that can be taken makes {links} true")
                    }
                    Root::NoStepSuffices => {
                        write!(f, "{links}, which no step that can be taken makes true")
                    }
                    Root::Circular(at) => {
                        let again = chain.get(*at).map_or("", |link| &link.condition);
                        write!(f, "{links}, which needs `{again}` again")
                    }
                }?;
                let reach = chain.iter().rev().find_map(|link| link.reach.as_ref());
                reach.map_or(Ok(()), |reach| write!(f, ": {reach}"))
            }
            Self::Late {
                deadlines, events, ..
            } => match (deadlines.len(), events.is_empty()) {
                (0, true) => write!(
                    f,
                    "the durations of the steps that reach the goal do not fit each other"
                ),
                (0, false) => write!(f, "there is too little time before {}", list(events, "")),
                (count, _) => {
                    let together = if count == 1 { "" } else { " together" };
                    write!(f, "{} cannot be met{together}", list(deadlines, ""))?;
                    if events.is_empty() {
                        Ok(())
                    } else {
                        write!(f, ", given {}", list(events, ""))
                    }
                }
            },
            Self::Stuck(obstacle) => obstacle.fmt(f),
            Self::Short(shortage) => shortage.fmt(f),
            Self::Over(excess) => excess.fmt(f),
            Self::Blocked { constraints, .. } => {
                let verb = if constraints.len() == 1 {
                    "blocks"
                } else {
                    "together block"
                };
                write!(
                    f,
                    "{} {verb} every way to the goal",
                    list(constraints, "never ")
                )
            }
            Self::MustWorsen { violations, .. } => {
                let which = if violations.len() == 1 { "" } else { "one of " };
                write!(
                    f,
                    "every way to the goal has to make {which}{} worse first",
                    list(violations, "never ")
                )
            }
            Self::Undefined { values } => {
                let verb = if values.len() == 1 { "has" } else { "have" };
                write!(
                    f,
                    "a way to the goal reads {}, which {verb} no value",
                    list(values, "")
                )
            }
            Self::Conflict { goals, .. } if goals.len() < 2 => {
                write!(f, "{} holds in no reachable state", list(goals, ""))
            }
            Self::Conflict { goals, .. } => write!(f, "{} cannot hold together", list(goals, "")),
        }
    }
}

/// `None` if there is a plan.
pub(crate) fn why_not(situation: &Situation, limits: &Limits) -> Result<Option<WhyNot>, NoPlan> {
    if situation.tasks().is_some() {
        return Ok(obstacle(situation, limits)?.map(WhyNot::Stuck));
    }
    if situation.check_sequential().is_err()
        || situation.instance().is_timed() && !is_serializable(situation.instance())
    {
        return why_late(situation, limits);
    }
    let inquiry = Inquiry {
        limits,
        watch: limits.watch(),
        slices: u64::MAX,
    };
    if situation.wishes().is_empty() {
        return inquiry.explain(situation);
    }
    // A wish never stands in the way of a plan.
    let plain = situation.wishing_within(&[], Some(&inquiry.watch));
    inquiry.explain(&plain.map_err(failure)?)
}

struct Inquiry<'a> {
    limits: &'a Limits,
    watch: Watch,
    /// How long a search may take.
    slices: u64,
}

impl Inquiry<'_> {
    fn explain(mut self, situation: &Situation) -> Result<Option<WhyNot>, NoPlan> {
        // A grounding that serves other starts too would show more to be within reach.
        let domain = &situation.instance().domain;
        let fresh = situation
            .rebuilt(domain, Leniency::default(), &self.watch)
            .map_err(failure)?;
        let (grounding, check) = (&fresh.goal.grounding, || self.watch.check(0, 0));
        let (pace, start) = (Pace::default(), fresh.packed_start());
        let intervals = pace.finish(
            IntervalRelaxation::new(&grounding.task, &start, &pace),
            check,
        )?;
        let chain = Tracer::new(grounding, &intervals).trace(fresh.goal(), check)?;
        let (mut slices, mut finding) = (0, None);
        if chain.is_none() {
            finding = amounts::find(&fresh, &self.watch)?;
        }
        if chain.is_none() && finding.is_none() {
            let outcome;
            (outcome, slices) = self.search(&fresh)?;
            match outcome {
                Ok(_) => return Ok(None),
                Err(NoPlan::Unsolvable) => {}
                Err(other) => return Err(other),
            }
        }
        self.slices = LEAST_SLICES + SLICES_PER_SLICE * slices;
        if let Some(values) = self.missing_values(&fresh)? {
            return Ok(Some(WhyNot::Undefined { values }));
        }
        if let Some((chain, root)) = chain {
            return Ok(Some(WhyNot::Unreachable { chain, root }));
        }

        let sparing = |spared: &[Violation]| {
            let others = fresh
                .violations()
                .iter()
                .filter(|other| !spared.contains(other));
            let leniency = Leniency {
                may_worsen: others.cloned().collect(),
                ..Leniency::default()
            };
            fresh.rebuilt(domain, leniency, &self.watch)
        };
        if !fresh.violations().is_empty() && self.is_solvable(sparing(&[]))? == Some(true) {
            let (violations, minimal) = self.minimize(fresh.violations().to_vec(), sparing)?;
            let violations = violations
                .iter()
                .map(|violation| fresh.instance().violation_name(violation));
            return Ok(Some(WhyNot::MustWorsen {
                violations: violations.collect(),
                minimal,
            }));
        }
        if let Some(finding) = finding.take_if(|finding| finding.is_of_constraint) {
            return Ok(Some(self.sharpened(finding, &fresh)?));
        }
        let under = |constraints: &[_]| {
            let mut domain = Domain::clone(domain);
            domain.constraints = constraints.to_vec();
            fresh.rebuilt(&Arc::new(domain), Leniency::default(), &self.watch)
        };
        if !domain.constraints.is_empty() && self.is_solvable(under(&[]))? == Some(true) {
            let (constraints, minimal) = self.minimize(domain.constraints.clone(), under)?;
            let constraints = constraints
                .into_iter()
                .map(|constraint| constraint.name)
                .collect();
            return Ok(Some(WhyNot::Blocked {
                constraints,
                minimal,
            }));
        }
        // Only now, since a `never` that cuts off a supply says more than the shortage does.
        if let Some(finding) = finding {
            return Ok(Some(self.sharpened(finding, &fresh)?));
        }
        let parts = grounding
            .conjuncts(fresh.goal(), &[])
            .iter()
            .map(|part| grounding.condition(part))
            .collect();
        let (goals, minimal) = self.minimize(parts, |parts| {
            fresh.redirected(&Condition::And(parts.to_vec()), Some(&self.watch))
        })?;
        let goals = goals
            .iter()
            .map(|goal| fresh.instance().condition_name(goal, &[], &[]))
            .collect();
        Ok(Some(WhyNot::Conflict { goals, minimal }))
    }

    /// A finding's amount is a bound, and is exact if making it good is enough for a plan.
    fn sharpened(&self, finding: Finding, fresh: &Situation) -> Result<WhyNot, Limit> {
        let mut reason = finding.reason;
        if let Some((atom, value)) = finding.remedy
            && let WhyNot::Short(Shortage { exact, .. }) | WhyNot::Over(Excess { exact, .. }) =
                &mut reason
        {
            let mut start = fresh.start_state().clone();
            let recovering = !fresh.violations().is_empty();
            let eased = (fresh.write(&mut start, &atom, value))
                .and_then(|()| fresh.restarted(&start, recovering, Some(&self.watch)));
            *exact = self.is_solvable(eased)? == Some(true);
        }
        Ok(reason)
    }

    /// The numbers with no value that stop a plan which would otherwise work.
    fn missing_values(&self, fresh: &Situation) -> Result<Option<Vec<String>>, Limit> {
        let leniency = Leniency {
            ignores_missing: true,
            ..Leniency::default()
        };
        let instance = fresh.instance();
        let hopeful = (fresh.goal.grounding.has_gaps)
            .then(|| fresh.rebuilt(&instance.domain, leniency, &self.watch));
        let Some(Ok(hopeful)) = hopeful else {
            return self.watch.check(0, 0).map(|()| None);
        };
        let steps = self.search(&hopeful)?.0.ok();
        let values = steps.map(|steps| Interpreter::new(instance).missing_values(&steps));
        Ok(values.filter(|values| !values.is_empty()))
    }

    /// A plan, and the slices that the search took.
    fn search(&self, situation: &Situation) -> Result<(Result<Vec<Step>, NoPlan>, u64), Limit> {
        let mut run = Run::on_task(Strategy::Fast, self.limits, situation);
        for slice in 0..self.slices {
            self.watch.check(0, 0)?;
            run.work(&mut run.after(SLICE));
            if let Some(result) = run.result() {
                let steps = result.clone().and_then(|route| {
                    situation.trail(&situation.packed_start(), &route, true)?;
                    let steps = route.iter().map(|&op| situation.goal.grounding.step(op));
                    Ok(steps.map(Step::from).collect())
                });
                return Ok((steps, slice));
            }
        }
        Ok((Err(NoPlan::GaveUp), self.slices))
    }

    /// An easier problem may be endless or invalid where the real one is not. Then it is unknown.
    fn is_solvable(
        &self,
        situation: Result<Situation, ProblemError>,
    ) -> Result<Option<bool>, Limit> {
        let Ok(situation) = situation else {
            return self.watch.check(0, 0).map(|()| None);
        };
        Ok(match self.search(&situation)?.0 {
            Ok(_) => Some(true),
            Err(NoPlan::Unsolvable) => Some(false),
            Err(_) => None,
        })
    }

    fn minimize<T: Clone>(
        &self,
        demands: Vec<T>,
        problem: impl Fn(&[T]) -> Result<Situation, ProblemError>,
    ) -> Result<(Vec<T>, bool), Limit> {
        minimize(demands, |rest| self.is_solvable(problem(rest)))
    }
}

/// Drops demands, in ever smaller runs, while the rest leave no plan. Says whether each that
/// remains is shown to be needed.
pub(super) fn minimize<T: Clone>(
    mut demands: Vec<T>,
    is_solvable: impl Fn(&[T]) -> Result<Option<bool>, Limit>,
) -> Result<(Vec<T>, bool), Limit> {
    let (mut run, mut minimal) = (demands.len(), true);
    while run > 1 {
        run = run.div_ceil(2);
        let mut end = demands.len();
        while end > 0 {
            let from = end.saturating_sub(run);
            let rest = [&demands[..from], &demands[end..]].concat();
            match is_solvable(&rest)? {
                Some(false) => demands = rest,
                Some(true) => {}
                None => minimal &= run > 1,
            }
            end = from;
        }
    }
    Ok((demands, minimal))
}

pub(super) fn failure(error: ProblemError) -> NoPlan {
    match error {
        ProblemError::Stopped(limit) => limit.into(),
        other => Invalid::message(other).into(),
    }
}
