//! Draws what a search explored, why a plan works and when steps run, with no outside program.
//!
//! ```
//! use search_core::picture::Explored;
//! use search_core::prelude::*;
//!
//! let moves = |&n: &u32| [("double", 2 * n, 1), ("add 1", n + 1, 1)];
//! let problem = FnProblem::new(1, moves, |&n| n == 6);
//! let mut explored = Explored::new(&problem);
//! let plan = Search::breadth_first().start(&problem).with_observer(&mut explored).finish()?;
//! let picture = explored.solution(&plan).picture();
//! assert!(picture.svg().starts_with("<svg") && picture.dot().starts_with("digraph"));
//! # Ok::<(), NoPlan>(())
//! ```

mod dot;
mod explored;
mod gantt;
mod layout;
mod page;
mod plan;
mod svg;
mod text;
mod tree;

pub use explored::Explored;
pub use gantt::{Gantt, gantt, schedule_page};
pub use page::plan_page;
pub use plan::plan_graph;
pub use tree::task_tree;

/// A graph that is ready to be written as DOT or SVG. Its caption says what was left out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Picture {
    nodes: Vec<Node>,
    edges: Vec<Edge>,
    caption: String,
    is_wide: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Node {
    /// A short line above the label.
    tag: String,
    label: String,
    stroke: Stroke,
    is_goal: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Edge {
    from: usize,
    to: usize,
    label: String,
    /// The label of the way back, if the arrow has two heads.
    back: Option<String>,
    stroke: Stroke,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stroke {
    Plain,
    Marked,
    Dashed,
}

const INK: &str = "#1f2933";
const FAINT_INK: &str = "#5b6776";

impl Stroke {
    fn colour(self) -> &'static str {
        match self {
            Self::Marked => "#1d63d1",
            Self::Plain | Self::Dashed => "#8a96a5",
        }
    }

    fn fill(self) -> &'static str {
        match self {
            Self::Marked => "#e5efff",
            Self::Plain => "#f5f7fa",
            Self::Dashed => "#ffffff",
        }
    }

    fn width(self) -> f64 {
        if self == Self::Marked { 2.0 } else { 1.2 }
    }
}

impl Picture {
    /// Lays the graph out from left to right, and not from the top down.
    pub fn left_to_right(mut self) -> Self {
        self.is_wide = true;
        self
    }

    /// What the picture shows and leaves out. It is printed below the graph.
    pub fn caption(&self) -> &str {
        &self.caption
    }

    /// Replaces the caption.
    pub fn with_caption(mut self, caption: impl Into<String>) -> Self {
        self.caption = caption.into();
        self
    }

    /// The graph in Graphviz's language, with every label in full.
    #[must_use]
    pub fn dot(&self) -> String {
        dot::Dot(self).to_string()
    }

    /// The graph laid out as an SVG document. A label is cut at 10 lines of 44 columns, and its
    /// tooltip has the rest.
    #[must_use]
    pub fn svg(&self) -> String {
        svg::Svg::new(self).to_string()
    }

    /// The text of an edge. Where the two ways differ, each has an arrow.
    fn edge_text(&self, edge: &Edge, is_against_the_flow: bool) -> String {
        let mut arrows = if self.is_wide {
            ['→', '←']
        } else {
            ['↓', '↑']
        };
        arrows.rotate_left(usize::from(is_against_the_flow));
        let [forth, back] = arrows;
        match &edge.back {
            Some(label) if *label != edge.label => {
                format!("{forth} {}\n{back} {label}", edge.label)
            }
            _ => edge.label.clone(),
        }
    }
}
