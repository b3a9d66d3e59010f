//! A plan's decomposition, to look at.

use std::fmt::{self, Display};

use crate::model::{Instance, Mark, Method, Subtask, Variable};
use crate::search::{Cost, Plan, PlanFor};
use crate::situation::{NamedStep, Situation, State};

/// Beyond this depth, an outline gives the depth as a number, so that its size stays linear.
const MOST_INDENTED: usize = 40;

/// How a plan's steps come from its tasks. [`Hierarchical::tree`](crate::Hierarchical::tree) makes
/// one, and has an example.
///
/// It prints as an outline, with each task and its method above what that method did.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree<Task, Method, Action> {
    /// Each comes before those beneath it, with its depth.
    nodes: Vec<(usize, Node<Task, Method, Action>)>,
}

/// An entry of a [`Tree`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node<Task, Method, Action> {
    /// A task, and the method that did it.
    Task(Task, Method),
    /// An `achieve`, with its condition as text. The steps beneath it are the planner's own.
    Achieve(String),
    /// A step of the plan.
    Step(Action),
}

impl<T, M, A: Clone> Tree<T, M, A> {
    /// `name` is given a task, its method, and the arguments of each.
    pub(crate) fn of<C: Cost>(
        situation: &Situation,
        plan: &Plan<State, A, C>,
        mut name: impl FnMut(u32, u32, [&[u32]; 2]) -> (T, M),
    ) -> Self {
        let mut steps = plan.iter().cloned().map(Node::Step);
        let Some(decomposition) = plan.decomposition() else {
            let nodes = steps.map(|step| (0, step)).collect();
            return Self { nodes };
        };
        let instance = situation.instance();
        // The method of each mark that has not ended.
        let (mut open, mut nodes) = (Vec::new(), Vec::new());
        for mark in decomposition.marks() {
            let depth = open.len().saturating_sub(1);
            match mark {
                Mark::Root(_) => open.push(situation.tasks()),
                Mark::Task { task, method, args } => {
                    let declared = &instance.domain.tasks[task as usize];
                    let (task, named) =
                        name(task, method, args.split_at(declared.params.len()).into());
                    nodes.push((depth, Node::Task(task, named)));
                    open.push(Some(&declared.methods[method as usize]));
                }
                Mark::Achieve { position, args } => {
                    let method = open.last().copied().flatten();
                    let condition = method.and_then(|it| aim(instance, it, position, args));
                    nodes.push((depth, Node::Achieve(condition.unwrap_or_default())));
                    open.push(None);
                }
                Mark::Step(_) => nodes.extend(steps.next().map(|step| (depth, step))),
                Mark::End => _ = open.pop(),
                Mark::Turn(_) => {}
            }
        }
        Self { nodes }
    }
}

/// The condition of the `achieve` at a position among those of a method, as text.
fn aim(instance: &Instance, method: &Method, mut position: u32, args: &[u32]) -> Option<String> {
    fn find<'m>(
        body: &'m [Subtask],
        position: &mut u32,
        scope: &mut Vec<Variable>,
    ) -> Option<&'m Subtask> {
        body.iter().find_map(|subtask| match subtask {
            Subtask::Achieve(_) if *position == 0 => Some(subtask),
            Subtask::Achieve(_) => (None, *position -= 1).0,
            Subtask::If(_, then, other) => {
                find(then, position, scope).or_else(|| find(other, position, scope))
            }
            Subtask::For(variables, _, body) => {
                scope.extend_from_slice(variables);
                find(body, position, scope)
                    .or_else(|| (None, scope.truncate(scope.len() - variables.len())).0)
            }
            Subtask::InOrder(body) | Subtask::AnyOrder(body, _) => find(body, position, scope),
            Subtask::Operator(..) | Subtask::Task(..) => None,
        })
    }
    let mut scope = method.params.clone();
    let Subtask::Achieve(condition) = find(&method.body, &mut position, &mut scope)? else {
        return None;
    };
    // A parameter that is chosen later has no binding yet, and the condition does not read it.
    let sound = scope.iter().zip(args).map(|(variable, &arg)| {
        let mut choices = [arg].into_iter().chain(instance.bindings(variable.extent));
        choices.find(|&it| instance.admits(variable.extent, it))
    });
    Some(instance.condition_name(condition, &scope, &sound.collect::<Option<Vec<_>>>()?))
}

impl<T, M, A> Tree<T, M, A> {
    /// Each node with its depth, in the order that they begin. The problem's own tasks have depth 0,
    /// and a node's children are the nodes one deeper that follow it.
    pub fn nodes(&self) -> &[(usize, Node<T, M, A>)] {
        &self.nodes
    }

    /// The tasks, in the order that they begin.
    pub fn tasks(&self) -> impl Iterator<Item = &T> {
        self.choices().map(|(task, _)| task)
    }

    /// The method of each of those.
    pub fn methods(&self) -> impl Iterator<Item = &M> {
        self.choices().map(|(_, method)| method)
    }

    fn choices(&self) -> impl Iterator<Item = (&T, &M)> {
        self.nodes.iter().filter_map(|(_, node)| match node {
            Node::Task(task, method) => Some((task, method)),
            _ => None,
        })
    }
}

impl<T: Display, M: Display, A: Display> Display for Node<T, M, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task(task, method) => write!(f, "{task}: {method}"),
            Self::Achieve(condition) => write!(f, "achieve {condition}"),
            Self::Step(action) => write!(f, "{action}"),
        }
    }
}

impl<T: Display, M: Display, A: Display> Display for Tree<T, M, A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.nodes.is_empty() {
            return f.write_str("(nothing to do)");
        }
        for (at, (depth, node)) in self.nodes.iter().enumerate() {
            let (separator, indent) = (
                if at == 0 { "" } else { "\n" },
                2 * MOST_INDENTED.min(*depth),
            );
            write!(f, "{separator}{:indent$}", "")?;
            if *depth > MOST_INDENTED {
                write!(f, "[{depth}] ")?;
            }
            write!(f, "{node}")?;
        }
        Ok(())
    }
}

impl Situation {
    /// How a plan comes from the problem's tasks, with those and their methods as text.
    ///
    /// ```
    /// # use search_core::prelude::*;
    /// # ops! { mod camp { state { fed; } op eat() { add: fed; } task dine() { method now { eat(); } } } }
    /// # problem! { struct Lunch for camp { tasks: dine(); } }
    /// let untyped = Lunch::new()?.situation().clone();
    /// assert_eq!(untyped.tree(&untyped.solve()?).to_string(), "dine: now\n  eat");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Panics
    /// May panic if the plan belongs to another problem.
    #[must_use]
    pub fn tree(&self, plan: &PlanFor<Self>) -> Tree<String, String, NamedStep> {
        self.outline(plan)
    }

    /// Likewise for a plan in any types.
    pub(crate) fn outline<A: Clone, C: Cost>(
        &self,
        plan: &Plan<State, A, C>,
    ) -> Tree<String, String, A> {
        let instance = self.instance();
        Tree::of(self, plan, |task, method, [shared, own]| {
            let task = &instance.domain.tasks[task as usize];
            let method = &task.methods[method as usize];
            (
                instance.bound_name(&task.name, &task.params, shared),
                instance.bound_name(&method.name, &method.params[shared.len()..], own),
            )
        })
    }
}
