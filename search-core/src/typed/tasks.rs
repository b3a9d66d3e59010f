//! Tasks and decompositions in the user's own types.

use std::fmt::{self, Debug, Display};
use std::hash::Hash;

use super::builder::root;
use super::named::{Assembled, Family, Named, Parts, Vocabulary, bindings_of};
use super::objects::{Bindings, Objects};
use super::schema::Schema;
use crate::hierarchy::Tree;
use crate::model::{Argument, Extent, Number, Subtask, Term};
use crate::search::PlanFor;
use crate::{PlanCost, ProblemError, Typed};

/// What a [`problem!`](crate::problem) struct can do with the tasks of its domain.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod camp {
///         state { wood: i64; }
///         op chop() { set: wood += 1; }
///         task gather(n: i64) {
///             method enough { pre: n <= 0; }
///             method more { pre: n > 0; chop(); gather(n - 1); }
///         }
///     }
/// }
/// problem! { struct Camp for camp { init: wood = 0; } }
///
/// let problem = Camp::new()?.with_tasks([camp::Task::Gather { n: 1 }])?;
/// let tree = problem.tree(&problem.solve()?);
/// assert_eq!(tree.to_string(), "gather(1): more\n  chop\n  gather(0): enough");
/// assert!(tree.methods().eq(&[camp::Method::More, camp::Method::Enough]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Hierarchical<C: PlanCost = u64>: Typed<C> {
    /// The `Task` enum of the domain.
    type Task: Hierarchy;
    /// Its `Method` enum.
    type Method: Hierarchy;

    /// A cheap copy of this problem that has these tasks to do, in order. It keeps its goal.
    ///
    /// # Errors
    /// Refuses a task that names an unlisted object or an integer out of range, and a problem with time.
    fn with_tasks(
        &self,
        tasks: impl IntoIterator<Item = Self::Task>,
    ) -> Result<Self, ProblemError> {
        let situation = self.situation();
        let objects = Objects::of(situation.instance());
        let calls = tasks.into_iter().map(|task| call(objects, &task.parts()));
        Ok(self.with_situation(situation.performing(root(calls.collect::<Result<_, _>>()?))?))
    }

    /// How a plan of this problem comes from its tasks. That of a plan for no tasks is just its steps.
    ///
    /// # Panics
    /// May panic if the plan belongs to a problem with other objects.
    #[must_use]
    fn tree(&self, plan: &PlanFor<Self>) -> Tree<Self::Task, Self::Method, Self::Action> {
        let objects = Objects::of(self.situation().instance());
        let variants = &objects.decoded.method_variants;
        Tree::of(self.situation(), plan, |task, method, [shared, own]| {
            let variant = variants[task as usize][method as usize];
            (
                Assembled::assemble(
                    task,
                    Bindings {
                        objects,
                        args: shared,
                    },
                ),
                Assembled::assemble(variant, Bindings { objects, args: own }),
            )
        })
    }

    /// Makes a plan again of one that was stored, with the decomposition that it had.
    ///
    /// # Errors
    /// Those of [`restore`](Typed::restore). It also refuses a decomposition that does not fit this
    /// problem's tasks, or its list of objects.
    #[cfg(feature = "serde")]
    fn restore_stored(
        &self,
        stored: crate::StoredPlan<Self::Action>,
    ) -> Result<PlanFor<Self>, crate::CheckError> {
        stored.restored(self)
    }
}

impl<P: Typed<C>, C: PlanCost> Hierarchical<C> for P {
    type Task = <P::Fact as Vocabulary>::Task;
    type Method = <P::Fact as Vocabulary>::Method;
}

fn call(objects: &Objects, task: &Parts<'_>) -> Result<Subtask, ProblemError> {
    let params = &objects.decoded.domain.tasks[task.index as usize].params;
    let bindings = bindings_of(objects, params, task)?;
    let args = params
        .iter()
        .zip(bindings)
        .map(|(param, binding)| match param.extent {
            Extent::Objects(_) => Argument::Term(Term::Object(binding)),
            Extent::Integers { first, .. } => {
                Argument::Number(Number::Constant(first + i64::from(binding)))
            }
        });
    Ok(Subtask::Task(task.index, args.collect()))
}

/// The `Task` or the `Method` enum of a domain. Only [`ops!`](crate::ops) implements it.
pub trait Hierarchy:
    Named + Assembled + Clone + Eq + Hash + Debug + Display + Send + Sync + 'static
{
}

/// Stands for both in a domain that has no tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum NoTask {}

impl Hierarchy for NoTask {}

impl Display for NoTask {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

impl Named for NoTask {
    const FAMILY: Family = Family::Task;

    fn schema() -> &'static Schema {
        unreachable!("only a value is asked for its schema, and there is none")
    }

    fn parts(&self) -> Parts<'_> {
        match *self {}
    }
}

impl Assembled for NoTask {
    fn assemble(_: u32, _: Bindings<'_>) -> Self {
        super::named::no_such_variant()
    }
}
