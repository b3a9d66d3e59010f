//! Writes a picture as SVG.

use std::fmt::{self, Formatter};

use super::layout::{Layout, MARGIN, Pair};
use super::text::{Block, Markup};
use super::{Edge, FAINT_INK, INK, Node, Picture, Stroke};

const FONTS: &str = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
const COLUMNS: usize = 44;
pub(super) const LINES: usize = 10;
const PADDING: Pair = [10.0, 7.0];
const HEAD_LENGTH: f64 = 8.0;
const CAPTION_FONT: f64 = 12.0;
const LEAST_WIDTH: f64 = 360.0;

pub(super) struct Svg<'p> {
    picture: &'p Picture,
    /// The tag and the label of each node.
    nodes: Vec<[Block; 2]>,
    labels: Vec<Block>,
    layout: Layout,
}

fn box_size([tag, label]: &[Block; 2]) -> Pair {
    let width = tag.width().max(label.width());
    let height = tag.height() + label.height();
    [width + 2.0 * PADDING[0], height + 2.0 * PADDING[1]]
}

fn label_size(label: &Block) -> Pair {
    if label.lines.is_empty() {
        [0.0; 2]
    } else {
        [label.width() + 6.0, label.height() + 2.0]
    }
}

impl<'p> Svg<'p> {
    pub fn new(picture: &'p Picture) -> Self {
        let block = |text: &str, font_size| Block::new(text, font_size, COLUMNS, LINES);
        let node = |node: &Node| [block(&node.tag, 10.0), block(&node.label, 13.0)];
        let nodes = Vec::from_iter(picture.nodes.iter().map(node));
        let boxes = Vec::from_iter(nodes.iter().map(box_size));
        // The size of a label is the same either way.
        let size = |edge| label_size(&block(&picture.edge_text(edge, false), 12.0));
        let sizes = Vec::from_iter(picture.edges.iter().map(size));
        let mut svg = Self {
            picture,
            nodes,
            labels: Vec::new(),
            layout: Layout::new(picture, &boxes, &sizes),
        };
        let label = |edge| block(&svg.edge_text(edge), 12.0);
        svg.labels = picture.edges.iter().map(label).collect();
        svg
    }

    /// A cycle can make an edge run against the flow, and its label's arrows must follow.
    fn edge_text(&self, edge: &Edge) -> String {
        let (along, centres) = (usize::from(!self.picture.is_wide), &self.layout.centres);
        self.picture
            .edge_text(edge, centres[edge.to][along] < centres[edge.from][along])
    }

    fn arrow(&self, f: &mut Formatter<'_>, at: usize) -> fmt::Result {
        let edge = &self.picture.edges[at];
        let mut points = self.layout.routes[at].points.clone();
        // The way back is no part of a plan.
        for stroke in [Some(edge.stroke), edge.back.as_ref().map(|_| Stroke::Plain)] {
            if let ([.., before, tip], Some(stroke)) = (&mut points[..], stroke) {
                *tip = head(f, *before, *tip, stroke.colour())?;
            }
            points.reverse();
        }
        let (curve, pen) = (Curve(&points), Pen(edge.stroke));
        writeln!(f, r#"<path d="{curve}" fill="none" {pen}/>"#)
    }

    fn label(&self, f: &mut Formatter<'_>, at: usize) -> fmt::Result {
        let (edge, label) = (&self.picture.edges[at], &self.labels[at]);
        if label.lines.is_empty() {
            return Ok(());
        }
        let [x, y] = self.layout.routes[at].label_centre;
        let colour = if edge.stroke == Stroke::Marked {
            edge.stroke.colour()
        } else {
            FAINT_INK
        };
        write!(f, "<g><title>{}</title>", Markup(&self.edge_text(edge)))?;
        let backdrop = Rectangle([x, y], label_size(label));
        write!(f, r##"<rect {backdrop} rx="3" fill="#fff"/>"##)?;
        lines(f, label, [x, y - label.height() / 2.0], colour)?;
        writeln!(f, "</g>")
    }

    fn node(&self, f: &mut Formatter<'_>, at: usize) -> fmt::Result {
        let (node, [tag, label]) = (&self.picture.nodes[at], &self.nodes[at]);
        let ([x, y], size) = (self.layout.centres[at], box_size(&self.nodes[at]));
        let (fill, pen) = (node.stroke.fill(), Pen(node.stroke));
        let (title, outer) = (Markup(&node.label), Rectangle([x, y], size));
        write!(f, r#"<g class="node"><title>{title}</title>"#)?;
        write!(f, r#"<rect {outer} rx="7" fill="{fill}" {pen}/>"#)?;
        if node.is_goal {
            let inner = Rectangle([x, y], size.map(|side| side - 7.0));
            let colour = node.stroke.colour();
            write!(f, r#"<rect {inner} rx="4" fill="none" stroke="{colour}"/>"#)?;
        }
        let top = y - size[1] / 2.0 + PADDING[1];
        lines(f, tag, [x, top], FAINT_INK)?;
        lines(f, label, [x, top + tag.height()], INK)?;
        writeln!(f, "</g>")
    }
}

impl fmt::Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [graph_width, graph_height] = self.layout.size;
        let width = graph_width.max(LEAST_WIDTH).ceil();
        let columns = ((width - 2.0 * MARGIN) / Block::column_width(CAPTION_FONT)) as usize;
        let caption = Block::new(&self.picture.caption, CAPTION_FONT, columns, usize::MAX);
        let height = (graph_height + caption.height() + MARGIN / 2.0).ceil();
        open(f, [width, height])?;
        let indent = (width - graph_width) / 2.0;
        writeln!(f, r#"<g transform="translate({indent:.0})">"#)?;
        (0..self.labels.len()).try_for_each(|at| self.arrow(f, at))?;
        (0..self.labels.len()).try_for_each(|at| self.label(f, at))?;
        (0..self.nodes.len()).try_for_each(|at| self.node(f, at))?;
        writeln!(f, "</g>")?;
        lines(f, &caption, [width / 2.0, graph_height], FAINT_INK)?;
        writeln!(f, "\n</svg>")
    }
}

/// Begins a document with a white ground.
pub(super) fn open(f: &mut Formatter<'_>, [width, height]: Pair) -> fmt::Result {
    writeln!(
        f,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" font-family="{FONTS}" text-anchor="middle">"#
    )?;
    writeln!(
        f,
        r##"<rect width="{width}" height="{height}" rx="8" fill="#fff"/>"##
    )
}

/// Centred lines, below a point.
pub(super) fn lines(
    f: &mut Formatter<'_>,
    block: &Block,
    [x, top]: Pair,
    colour: &str,
) -> fmt::Result {
    let size = block.font_size;
    (0..).zip(&block.lines).try_for_each(|(row, line)| {
        let (y, line) = (top + f64::from(row) * block.line_height() + size, Markup(line));
        write!(f, r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{colour}" xml:space="preserve">{line}</text>"#)
    })
}

/// Draws an arrowhead, and gives the middle of its base.
fn head(f: &mut Formatter<'_>, from: Pair, [x, y]: Pair, colour: &str) -> Result<Pair, fmt::Error> {
    let [dx, dy] = [x - from[0], y - from[1]];
    let scale = HEAD_LENGTH / (dx * dx + dy * dy).sqrt().max(f64::EPSILON);
    let [bx, by] = [x - dx * scale, y - dy * scale];
    let [sx, sy] = [0.45 * dy * scale, -0.45 * dx * scale];
    let corners = [[x, y], [bx + sx, by + sy], [bx - sx, by - sy]];
    let points = corners.map(|[x, y]| format!("{x:.1},{y:.1}")).join(" ");
    write!(f, r#"<polygon points="{points}" fill="{colour}"/>"#)?;
    Ok([bx, by])
}

/// A path along points, with its corners rounded.
struct Curve<'a>(&'a [Pair]);

impl fmt::Display for Curve<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [[x, y], .., [last_x, last_y]] = self.0 else {
            return Ok(());
        };
        write!(f, "M{x:.1} {y:.1}")?;
        for &[before, [x, y], after] in self.0.array_windows() {
            let near = |other: Pair| {
                let [dx, dy] = [other[0] - x, other[1] - y];
                let share = (24.0 / (dx * dx + dy * dy).sqrt()).min(0.5);
                format!("{:.1} {:.1}", x + dx * share, y + dy * share)
            };
            write!(f, "L{}Q{x:.1} {y:.1} {}", near(before), near(after))?;
        }
        write!(f, "L{last_x:.1} {last_y:.1}")
    }
}

/// The attributes for a centre and a size.
struct Rectangle(Pair, Pair);

impl fmt::Display for Rectangle {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self([x, y], [width, height]) = self;
        let (left, top) = (x - width / 2.0, y - height / 2.0);
        write!(
            f,
            r#"x="{left:.1}" y="{top:.1}" width="{width:.1}" height="{height:.1}""#
        )
    }
}

struct Pen(Stroke);

impl fmt::Display for Pen {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (colour, width) = (self.0.colour(), self.0.width());
        write!(f, r#"stroke="{colour}" stroke-width="{width}""#)?;
        if self.0 == Stroke::Dashed {
            f.write_str(r#" stroke-dasharray="4 3""#)?;
        }
        Ok(())
    }
}
