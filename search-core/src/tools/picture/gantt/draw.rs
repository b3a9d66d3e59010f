//! Writes a Gantt chart as SVG.

use std::fmt::{self, Formatter};

use rustc_hash::{FxHashMap, FxHashSet};
use unicode_width::UnicodeWidthStr;

use super::super::layout::MARGIN;
use super::super::svg::{lines, open};
use super::super::text::{Block, Markup, printable};
use super::super::{FAINT_INK, INK};
use super::{Bar, Gantt};
use crate::model::Ticks;

const FONT: f64 = 12.0;
const PLOT_WIDTH: f64 = 900.0;
const LANE: f64 = 26.0;
const BAR: f64 = 19.0;
/// So that a step of no duration can be seen.
const LEAST_BAR_WIDTH: f64 = 3.0;
const TOP: f64 = MARGIN + 18.0;
const NAME_COLUMNS: usize = 24;
const MOST_GRADUATIONS: u64 = 10;
const DEADLINE: &str = "#c62828";
/// Light enough for dark text. They repeat if there are more operators.
const FILLS: [&str; 10] = [
    "#a9cbf7", "#ffd08f", "#a8e0b0", "#dcc0f2", "#f7b6c2", "#9fe0de", "#efe48f", "#d5c0a8",
    "#c9d1db", "#cde59a",
];

pub(super) struct Drawing<'g> {
    chart: &'g Gantt,
    /// Whether each bar links to its step in a page.
    has_links: bool,
    /// Where the time 0 is.
    left: f64,
    bottom: f64,
    critical: FxHashSet<usize>,
}

/// The text on one line, ending in `…` if it has to be cut.
fn cut(text: &str, columns: usize) -> String {
    let mut line = String::new();
    for letter in printable(text) {
        line.push(letter);
        if line.width() > columns {
            while line.width() >= columns && line.pop().is_some() {}
            return line + "…";
        }
    }
    line
}

fn width_of(text: &str) -> f64 {
    text.width() as f64 * Block::column_width(FONT)
}

fn text(
    f: &mut Formatter<'_>,
    [x, y]: [f64; 2],
    anchor: &str,
    ink: &str,
    words: &str,
) -> fmt::Result {
    let words = Markup(words);
    write!(
        f,
        r#"<text x="{x:.1}" y="{y:.1}" font-size="{FONT}" text-anchor="{anchor}" fill="{ink}">{words}</text>"#
    )
}

impl<'g> Drawing<'g> {
    pub fn new(chart: &'g Gantt, has_links: bool) -> Self {
        let names = chart.rows.iter().map(|row| cut(&row.name, NAME_COLUMNS));
        Self {
            chart,
            has_links,
            left: 1.5 * MARGIN + names.map(|name| width_of(&name)).fold(0.0, f64::max),
            bottom: TOP + chart.lanes() as f64 * LANE,
            critical: chart.critical.iter().copied().collect(),
        }
    }

    fn x(&self, time: Ticks) -> f64 {
        self.left + PLOT_WIDTH * time as f64 / self.chart.makespan.max(1) as f64
    }

    fn middle(lane: usize) -> f64 {
        TOP + (lane as f64 + 0.5) * LANE
    }

    fn rows(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (mut lane, width) = (0, self.left + PLOT_WIDTH - MARGIN / 2.0);
        for (at, row) in self.chart.rows.iter().enumerate() {
            let (x, y, height) = (
                MARGIN / 2.0,
                TOP + lane as f64 * LANE,
                row.lanes as f64 * LANE,
            );
            let fill = if at % 2 == 0 { "#f5f7fa" } else { "#fff" };
            write!(f, "<g><title>{}</title>", Markup(&row.name))?;
            write!(
                f,
                r#"<rect x="{x}" y="{y}" width="{width:.1}" height="{height}" fill="{fill}"/>"#
            )?;
            let place = [self.left - MARGIN / 2.0, Self::middle(lane) + FONT / 3.0];
            text(f, place, "end", INK, &cut(&row.name, NAME_COLUMNS))?;
            writeln!(f, "</g>")?;
            lane += row.lanes;
        }
        Ok(())
    }

    fn rule(&self, f: &mut Formatter<'_>, time: Ticks, pen: &str) -> fmt::Result {
        let (x, bottom) = (self.x(time), self.bottom);
        writeln!(f, r#"<path d="M{x:.1} {TOP}V{bottom}" {pen}/>"#)
    }

    fn axis(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (makespan, unit) = (self.chart.makespan, self.chart.ticks_per_unit);
        let round = (0..19).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let gap = { round }.find(|gap| makespan / gap <= MOST_GRADUATIONS);
        let gap = gap.unwrap_or(makespan);
        for time in (0..=makespan / gap).map(|count| count * gap) {
            self.rule(f, time, r##"stroke="#d5dbe3""##)?;
            let label = (time as f64 / unit as f64).to_string();
            text(f, [self.x(time), TOP - 6.0], "middle", FAINT_INK, &label)?;
        }
        Ok(())
    }

    fn bar(&self, f: &mut Formatter<'_>, bar: &Bar) -> fmt::Result {
        let (x, y) = (self.x(bar.start), Self::middle(bar.lane) - BAR / 2.0);
        let width = (self.x(bar.end) - x).max(LEAST_BAR_WIDTH);
        let (remark, ink, pen) = match self.critical.contains(&bar.step) {
            true => (", on the critical path", INK, 2.0),
            false => ("", "#8a96a5", 0.6),
        };
        let (number, fill) = (bar.step + 1, FILLS[bar.operator % FILLS.len()]);
        match self.has_links {
            true => write!(f, r##"<a id="bar-{number}" href="#step-{number}">"##)?,
            false => write!(f, "<g>")?,
        }
        write!(
            f,
            "<title>{number}. {}, {}{remark}</title>",
            Markup(&bar.name),
            bar.times
        )?;
        write!(
            f,
            r#"<rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{BAR}" rx="3" fill="{fill}" stroke="{ink}" stroke-width="{pen}"/>"#
        )?;
        // The colour names the operator, so its arguments say more.
        let operator = &*self.chart.operators[bar.operator];
        let args = bar.name[operator.len()..].strip_prefix('(');
        let args = args.and_then(|args| args.strip_suffix(')'));
        let labels = [&bar.name, args.unwrap_or(operator), &number.to_string()];
        let mut labels = labels
            .into_iter()
            .map(|label| String::from_iter(printable(label)));
        if let Some(label) = labels.find(|label| width_of(label) + 6.0 <= width) {
            text(
                f,
                [x + width / 2.0, y + BAR / 2.0 + FONT / 3.0],
                "middle",
                INK,
                &label,
            )?;
        }
        writeln!(f, "{}", if self.has_links { "</a>" } else { "</g>" })
    }

    /// Joins each step of the critical path to the next.
    fn chain(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let bars = FxHashMap::from_iter(self.chart.bars.iter().map(|bar| (bar.step, bar)));
        for pair in self.chart.critical.windows(2) {
            if let (Some(before), Some(after)) = (bars.get(&pair[0]), bars.get(&pair[1])) {
                let [from, to] =
                    [before.end.min(after.start), after.start].map(|time| self.x(time));
                let [up, down] = [before.lane, after.lane].map(Self::middle);
                writeln!(
                    f,
                    r#"<path d="M{from:.1} {up}V{down}H{to:.1}" fill="none" stroke="{INK}" stroke-width="1.2"/>"#
                )?;
            }
        }
        Ok(())
    }

    /// Where each operator's sample and name go.
    fn legend(&self) -> Vec<([f64; 2], String)> {
        let mut next = [self.left, self.bottom + LANE];
        let entry = |name: &String| {
            let name = cut(name, 2 * NAME_COLUMNS);
            let width = width_of(&name) + 3.0 * FONT;
            if next[0] + width > self.left + PLOT_WIDTH {
                next = [self.left, next[1] + BAR];
            }
            let place = next;
            next[0] += width;
            (place, name)
        };
        self.chart.operators.iter().map(entry).collect()
    }
}

impl fmt::Display for Drawing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (chart, legend) = (self.chart, self.legend());
        let width = (self.left + PLOT_WIDTH + 2.0 * MARGIN).ceil();
        let columns = (PLOT_WIDTH / Block::column_width(FONT)) as usize;
        let caption = Block::new(&chart.caption, FONT, columns, usize::MAX);
        let below = legend.last().map_or(self.bottom, |([_, y], _)| *y) + FONT;
        open(f, [width, (below + caption.height() + MARGIN).ceil()])?;
        self.rows(f)?;
        self.axis(f)?;
        let dashed = format!(r#"stroke="{FAINT_INK}" stroke-dasharray="4 3""#);
        (chart.events.iter()).try_for_each(|&time| self.rule(f, time, &dashed))?;
        let red = format!(r#"stroke="{DEADLINE}" stroke-width="1.5""#);
        (chart.deadlines.iter()).try_for_each(|&time| self.rule(f, time, &red))?;
        self.chain(f)?;
        // What is drawn later lies on top, so thin bars and outlines stay whole.
        let mut bars = Vec::from_iter(&chart.bars);
        bars.sort_by_key(|bar| (bar.start == bar.end, self.critical.contains(&bar.step)));
        bars.into_iter().try_for_each(|bar| self.bar(f, bar))?;
        for (([x, y], name), fill) in legend.iter().zip(FILLS.iter().cycle()) {
            let top = y - FONT + 2.0;
            write!(
                f,
                r#"<rect x="{x:.1}" y="{top}" width="{FONT}" height="{FONT}" rx="2" fill="{fill}"/>"#
            )?;
            text(f, [x + 1.5 * FONT, *y], "start", INK, name)?;
        }
        lines(
            f,
            &caption,
            [self.left + PLOT_WIDTH / 2.0, below],
            FAINT_INK,
        )?;
        writeln!(f, "\n</svg>")
    }
}
