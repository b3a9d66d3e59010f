//! What each step of a plan is for, and which steps can run at the same time.

use std::fmt;

use rustc_hash::FxHashMap;

use super::history::History;
use super::series;
use crate::situation::Situation;
use crate::task::OpId;

/// One step making true something that a later step, or the goal, needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Link {
    /// The position of the step that provides it.
    pub from: usize,
    /// The position of the step that needs it, or `None` for the goal or a wish.
    pub to: Option<usize>,
    /// The position of the wish that needs it, if one does.
    pub wish: Option<usize>,
    /// What is needed, as the macros spell it.
    pub condition: String,
}

/// What each step of a plan is for, and which steps must wait for which. It prints as a list.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod kitchen {
///         state { water; cup; tea; }
///         op boil() { add: water; }
///         op fetch() { add: cup; }
///         op pour() { pre: water, cup; add: tea; }
///     }
/// }
/// problem! { struct Break for kitchen { goal: tea; } }
///
/// let problem = Break::new()?;
/// let rationale = problem.why_this(problem.solve()?.actions())?;
/// assert_eq!(rationale.stages(), [vec![0, 1], vec![2]]);
/// assert_eq!(rationale.to_string(), "\
/// 1. boil gives `water` to step 3
/// 2. fetch gives `cup` to step 3
/// 3. pour gives `tea` to the goal");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rationale {
    steps: Vec<String>,
    links: Vec<Link>,
    waits: Vec<Vec<usize>>,
}

impl Rationale {
    /// Every link, in the order of the steps that provide them. Whatever holds from the start has
    /// none. A number that is built up has one from each step that brought it nearer.
    #[must_use]
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The earlier steps that must end before this one begins: those that provide for it, and
    /// those that it would disturb. Of those that raise a number, it waits for just enough. Every order that respects this is a plan with the same end.
    ///
    /// # Panics
    /// If the plan has no such step.
    #[must_use]
    pub fn waits_for(&self, step: usize) -> &[usize] {
        &self.waits[step]
    }

    /// The steps in groups, each as early as it can be. Those of one group are independent, so they
    /// can run in any order or at the same time.
    #[must_use]
    pub fn stages(&self) -> Vec<Vec<usize>> {
        let (mut stages, mut stage_of) = (Vec::<Vec<usize>>::new(), Vec::<usize>::new());
        for (step, waits) in self.waits.iter().enumerate() {
            let stage = waits
                .iter()
                .map(|&earlier| stage_of[earlier] + 1)
                .max()
                .unwrap_or(0);
            stage_of.push(stage);
            stages.resize(stages.len().max(stage + 1), Vec::new());
            stages[stage].push(step);
        }
        stages
    }

    /// Explains operators that are known to be a plan.
    pub(crate) fn new(situation: &Situation, ops: &[OpId]) -> Self {
        let grounding = &situation.goal.grounding;
        let waits = crate::temporal::waits(grounding, &situation.packed_start(), ops);
        let history = History::new(&grounding.task, &situation.packed_start(), ops);
        let mut links = Vec::new();
        for at in 0..=ops.len() {
            let mut needs = ops.get(at).map_or_else(
                || grounding.conjuncts(situation.goal(), &[]),
                |&op| grounding.preconditions(op),
            );
            let whens = ops
                .get(at)
                .and_then(|&op| grounding.task.ops.extra(op))
                .into_iter()
                .flat_map(|extra| &extra.whens);
            needs.extend(
                whens
                    .map(|when| &when.test)
                    .filter(|test| history.holds(test, at))
                    .cloned(),
            );
            let link = |(from, need)| Link {
                from,
                to: (at < ops.len()).then_some(at),
                wish: None,
                condition: grounding.test_name(need),
            };
            links.extend(history.supports(&needs, at).into_iter().map(link));
        }
        for (at, guard) in situation.goal.wishes.guards.iter().enumerate() {
            let need = [guard.to_test()];
            if history.holds(&need[0], ops.len()) {
                let link = |(from, need)| Link {
                    from,
                    to: None,
                    wish: Some(at),
                    condition: grounding.test_name(need),
                };
                links.extend(history.supports(&need, ops.len()).into_iter().map(link));
            }
        }
        links.sort_by_key(|link| link.from);
        let steps = ops.iter().map(|&op| grounding.step_name(op)).collect();
        Self {
            steps,
            links,
            waits,
        }
    }
}

impl fmt::Display for Rationale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut links = self.links.iter().peekable();
        for (at, step) in self.steps.iter().enumerate() {
            write!(f, "{}{}. {step}", if at == 0 { "" } else { "\n" }, at + 1)?;
            // Each condition once, with all that it serves.
            let (mut gifts, mut places) = (Vec::new(), FxHashMap::default());
            while let Some(link) = links.next_if(|link| link.from == at) {
                let place = *places.entry(&link.condition).or_insert_with(|| {
                    gifts.push((&link.condition, Vec::new()));
                    gifts.len() - 1
                });
                let user = match (link.to, link.wish) {
                    (Some(to), _) => format!("step {}", to + 1),
                    (None, Some(_)) => "a wish".to_owned(),
                    (None, None) => "the goal".to_owned(),
                };
                let users = &mut gifts[place].1;
                users.extend((users.last() != Some(&user)).then_some(user));
            }
            for (place, (condition, users)) in gifts.into_iter().enumerate() {
                let lead = if place == 0 { " gives" } else { ";" };
                write!(f, "{lead} `{condition}` to {}", series(users))?;
            }
        }
        Ok(())
    }
}
