//! A plan as a graph of which step enables which.

use std::collections::BTreeMap;

use super::{Edge, Node, Picture, Stroke};
use crate::PlanCost;
use crate::plural::counted;
use crate::tools::wishes::missed_text;
use crate::{CheckError, Planning};

const MOST_STEPS: usize = 100;
/// Long arrows are what makes a layout slow, so they are the first to be left out.
const MOST_SPANNED_LAYERS: usize = 1500;

/// Draws a plan's steps, with an arrow from each to those that it enables, labelled with what it
/// gives them. A dashed arrow joins two steps that would disturb each other in the other order.
/// Steps with no path between them may run in either order.
///
/// Only the first 100 steps are drawn. What holds from the start has no arrow.
///
/// ```
/// use search_core::{picture, prelude::*};
///
/// ops! {
///     mod kitchen {
///         state { water; tea; }
///         op boil() { add: water; }
///         op pour() { pre: water; add: tea; }
///     }
/// }
/// problem! { struct Break for kitchen { goal: tea; } }
///
/// let problem = Break::new()?;
/// let graph = picture::plan_graph(&problem, problem.solve()?.actions())?;
/// assert!(graph.dot().contains(r#"n0 -> n1 [label="water""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Fails if the actions are not a plan, as [`Planning::check`] does.
pub fn plan_graph<P: Planning<C>, C: PlanCost>(
    problem: &P,
    actions: &[P::Action],
) -> Result<Picture, CheckError> {
    let rationale = problem.why_this(actions)?;
    let (situation, has_wishes) = (
        problem.situation(),
        !problem.situation().wishes().is_empty(),
    );
    let shown = actions.len().min(MOST_STEPS);
    let step = |(number, action): (usize, &P::Action)| Node {
        tag: format!("step {number}"),
        label: action.to_string(),
        stroke: Stroke::Plain,
        is_goal: false,
    };
    let mut nodes: Vec<_> = (1..).zip(&actions[..shown]).map(step).collect();
    nodes.push(Node {
        tag: String::new(),
        label: if has_wishes {
            "goal and wishes"
        } else {
            "goal"
        }
        .to_owned(),
        stroke: Stroke::Marked,
        is_goal: true,
    });

    let mut given = BTreeMap::<(usize, usize), Vec<&str>>::new();
    for link in rationale.links() {
        if link.from < shown && link.to.is_none_or(|to| to < shown) {
            let ends = (link.to.unwrap_or(shown), link.from);
            let conditions = given.entry(ends).or_default();
            if !conditions.contains(&&*link.condition) {
                conditions.push(&link.condition);
            }
        }
    }
    // An ordering that others imply needs no arrow.
    let (mut earlier, mut layers) = (Vec::<u128>::new(), Vec::<usize>::new());
    for step in 0..shown {
        let waits = rationale.waits_for(step);
        let implied = waits.iter().fold(0, |set, &before| set | earlier[before]);
        for &before in waits.iter().filter(|&&before| implied >> before & 1 == 0) {
            given.entry((step, before)).or_default();
        }
        earlier.push(waits.iter().fold(implied, |set, &before| set | 1 << before));
        let latest = waits.iter().map(|&before| layers[before]).max();
        layers.push(latest.map_or(0, |latest| latest + 1));
    }
    layers.push(layers.iter().max().map_or(0, |last| last + 1));

    let edge = |((to, from), conditions): ((usize, usize), Vec<&str>)| Edge {
        from,
        to,
        label: conditions.join("\n"),
        back: None,
        stroke: if conditions.is_empty() {
            Stroke::Dashed
        } else {
            Stroke::Plain
        },
    };
    let mut edges: Vec<_> = given.into_iter().map(edge).collect();
    let span = |edge: &Edge| layers[edge.to].saturating_sub(layers[edge.from]);
    edges.sort_by_key(span);
    let (count, mut spanned) = (edges.len(), 0);
    edges.retain(|edge| {
        spanned += span(edge);
        spanned <= MOST_SPANNED_LAYERS
    });

    let mut caption = "An arrow shows what one step gives to another.".to_owned();
    if edges.iter().any(|edge| edge.stroke == Stroke::Dashed) {
        caption += " A dashed arrow only keeps two steps in order.";
    }
    let take = |state, action| problem.apply(&state, action).ok();
    if has_wishes
        && let Some(end) = actions.iter().try_fold(problem.start(), take)
        && let Some(missed) = missed_text(situation, &end)
    {
        caption += &format!(" The plan misses {missed}.");
    }
    if shown < actions.len() {
        caption += &format!(" These are the first {shown} of {} steps.", actions.len());
    }
    if edges.len() < count {
        caption += &format!(" Left out: {}.", counted(count - edges.len(), "long arrow"));
    }
    Ok(Picture {
        nodes,
        edges,
        caption,
        is_wide: false,
    })
}
