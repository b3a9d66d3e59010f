//! A plan's decomposition as a picture.

use std::fmt::Display;

use super::{Edge, Node, Picture, Stroke};
use crate::Tree;
use crate::plural::counted;

/// A larger tree is too wide to read.
const MOST_NODES: usize = 200;

/// Draws a plan's tasks, each with its method, above the subtasks and the numbered steps that they
/// come to. An `achieve` has a dashed outline. Only the first 200 nodes are drawn.
///
/// ```
/// # use search_core::{picture, prelude::*};
/// # ops! { mod camp { state { fed; } op eat() { add: fed; } task dine() { method now { eat(); } } } }
/// # problem! { struct Lunch for camp { tasks: dine(); } }
/// let lunch = Lunch::new()?;
/// let picture = picture::task_tree(&lunch.tree(&lunch.solve()?));
/// assert!(picture.dot().contains("n0 -> n1") && picture.svg().contains("dine"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn task_tree(tree: &Tree<impl Display, impl Display, impl Display>) -> Picture {
    let (mut nodes, mut edges, mut ancestors, mut steps) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (depth, node) in tree.nodes().iter().take(MOST_NODES) {
        let (tag, label, stroke) = match node {
            crate::Node::Task(task, method) => {
                (String::new(), format!("{task}\n{method}"), Stroke::Marked)
            }
            crate::Node::Achieve(condition) => {
                ("achieve".to_owned(), condition.clone(), Stroke::Dashed)
            }
            crate::Node::Step(action) => {
                steps += 1;
                (format!("step {steps}"), action.to_string(), Stroke::Plain)
            }
        };
        ancestors.truncate(*depth);
        edges.extend(ancestors.last().map(|&from| Edge {
            from,
            to: nodes.len(),
            label: String::new(),
            back: None,
            stroke: Stroke::Plain,
        }));
        ancestors.push(nodes.len());
        nodes.push(Node {
            tag,
            label,
            stroke,
            is_goal: false,
        });
    }
    let mut caption =
        "Each task has its method beneath its name, and arrows to what that does.".to_owned();
    if let Some(more @ 1..) = tree.nodes().len().checked_sub(MOST_NODES) {
        caption += &format!(" Left out: {}.", counted(more, "later node"));
    }
    Picture {
        nodes,
        edges,
        caption,
        is_wide: false,
    }
}
