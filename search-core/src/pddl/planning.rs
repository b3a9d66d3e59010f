//! PDDL in terms of problems and their own actions.

use std::path::Path;

use search_model::meter::Meter;
use search_model::pddl::{has_plain_metric, is_priced, read_steps_within, read_tree_steps, write};

use super::{Error, ErrorKind, Export, Reader, Source, score, write_steps, write_tree};
use crate::PlanCost;
use crate::model::{Condition, StepRef};
use crate::search::PlanFor;
use crate::{Planning, ProblemError, Situation};

/// Reads and grounds a task from its two files.
///
/// ```no_run
/// use search_core::{pddl, prelude::*};
///
/// let task = pddl::load("domain.pddl", "problem.pddl")?;
/// println!("{}", Planner::fast().run(&task)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Those of [`Source::open`], [`read`](fn@super::read) and [`Situation::new`].
pub fn load(domain: impl AsRef<Path>, problem: impl AsRef<Path>) -> Result<Situation, Error> {
    Reader::default().load(domain, problem)
}

/// Writes a problem, with its current start and goal, as a PDDL domain and problem.
///
/// The result has the same plans at the same costs. `never`, `{ rust }` blocks and object-valued
/// state are compiled away, and numbers that change are written as numeric fluents. Wishes become
/// goal preferences. A timed problem is written more cautiously: every plan of the result is a valid
/// schedule of it.
///
/// ```
/// # use search_core::{pddl, prelude::*};
/// # ops! { mod lamp { state { lit; } op switch_on() { add: lit; } } }
/// # problem! { struct Dark for lamp { goal: lit; } }
/// let export = pddl::export(&Dark::new()?)?;
/// assert!(export.problem.contains("(:goal (lit))"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Names what PDDL cannot express, such as `/` on a number that changes.
pub fn export<C: PlanCost>(problem: &impl Planning<C>) -> Result<Export, Error> {
    write(&problem.situation().to_instance())
}

/// Reads a plan file as the problem's own actions. The names are those that [`export`] gives.
///
/// [`Planning::validate`] tells whether the actions make a plan.
///
/// ```
/// # use search_core::{pddl, prelude::*};
/// # ops! { mod lamp { state { lit; } op switch_on() { add: lit; } } }
/// # problem! { struct Dark for lamp { goal: lit; } }
/// let actions = pddl::read_plan(&Dark::new()?, &pddl::Source::new("plan", "(switch_on)"))?;
/// assert_eq!(actions, [lamp::Action::SwitchOn]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Those of [`read_steps`](super::read_steps). Simultaneous steps are judged from the problem's start.
pub fn read_plan<P: Planning<C>, C: PlanCost>(
    problem: &P,
    plan: &Source,
) -> Result<Vec<P::Action>, Error> {
    let (situation, meter) = (problem.situation(), Meter::default());
    let start = || situation.start_state().snapshot();
    let steps = match situation.tasks() {
        Some(_) => read_tree_steps(situation.instance(), plan)?,
        None => read_steps_within(situation.instance(), &start, plan, &meter)?,
    };
    let actions = steps.iter().map(|step| {
        let (operator, args) = (step.operator, &step.args[..]);
        problem.action(StepRef { operator, args })
    });
    Ok(actions.collect())
}

/// A plan in the competitions' format: a step on each line, then a comment with what it adds to
/// the metric. A plan for tasks comes with its decomposition, as [`write_tree`] gives it.
///
/// ```
/// # use search_core::{pddl, prelude::*};
/// # ops! { mod lamp { state { lit; } op switch_on() { add: lit; } } }
/// # problem! { struct Dark for lamp { goal: lit; } }
/// let dark = Dark::new()?;
/// assert_eq!(pddl::write_plan(&dark, &dark.solve()?)?, "(switch_on)\n; cost = 1 (unit cost)\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Fails if an action is about an object that `problem` lacks.
pub fn write_plan<P: Planning<C>, C: PlanCost>(
    problem: &P,
    plan: &PlanFor<P>,
) -> Result<String, Error> {
    let steps = plan.actions().iter().map(|action| problem.step(action));
    let instance = problem.situation().instance();
    let steps = steps.collect::<Result<Vec<_>, _>>()?;
    let (is_plain, wishes) = (has_plain_metric(instance), problem.situation().wishes());
    let cost = if is_plain {
        plan.cost().to_string()
    } else {
        let mut from_its_start = instance.restated(plan.start().entries(), Condition::TRUE);
        from_its_start.wishes = wishes.to_vec();
        let score = score(&from_its_start, &steps);
        (score.map_err(|wrong| Error::new(ErrorKind::Invalid, wrong.to_string()))?).to_string()
    };
    let is_unit = is_plain && !is_priced(&instance.domain) && wishes.is_empty();
    let kind = if is_unit { "unit" } else { "general" };
    let text = match plan.decomposition() {
        Some(tree) => write_tree(instance, tree),
        None => write_steps(instance, &steps),
    };
    Ok(text + &format!("; cost = {cost} ({kind} cost)\n"))
}

impl From<ProblemError> for Error {
    fn from(error: ProblemError) -> Self {
        let kind = match error {
            ProblemError::TooLarge { .. } => ErrorKind::TooLarge,
            ProblemError::Stopped(limit) => ErrorKind::Stopped(limit),
            _ => ErrorKind::Invalid,
        };
        Self::new(kind, error.to_string())
    }
}
