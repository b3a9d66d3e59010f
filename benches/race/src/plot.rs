//! The number of tasks solved within each time, as SVG.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;

use crate::Row;
use crate::options::Options;
use crate::run::Outcome;

/// The left edge, in seconds.
const EARLIEST: f64 = 0.001;

pub fn draw(path: &Path, options: &Options, rows: &[Row<'_>]) -> Result<()> {
    let limit = options.time_limit.as_secs_f64().max(10.0 * EARLIEST);
    let canvas = SVGBackend::new(path, (720, 440)).into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .margin(20)
        .x_label_area_size(44)
        .y_label_area_size(52)
        .build_cartesian_2d((EARLIEST..limit).log_scale(), 0..rows.len())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .label_style(("sans-serif", 16))
        .x_label_formatter(&|seconds| format!("{}", *seconds as f32))
        .x_desc("seconds for the whole run")
        .y_desc(format!("tasks solved, of {}", rows.len()))
        .draw()?;
    let ours = rows.iter().filter_map(|row| row.ours.as_ref());
    let peer = rows.iter().filter_map(|row| row.peer.as_ref());
    for (name, outcomes, colour) in [
        ("search-plan".into(), ours.collect(), RGBColor(0, 114, 178)),
        (options.peer_name(), peer.collect(), RGBColor(213, 94, 0)),
    ] {
        let (outcomes, style): (Vec<_>, _) = (outcomes, colour.stroke_width(2));
        if !outcomes.is_empty() {
            chart
                .draw_series(LineSeries::new(staircase(&outcomes, limit), style))?
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(("sans-serif", 16))
        .draw()?;
    Ok(canvas.present()?)
}

fn staircase(outcomes: &[&Outcome], limit: f64) -> Vec<(f64, usize)> {
    let solved = outcomes.iter().filter_map(|outcome| outcome.solved());
    let mut times: Vec<_> = solved.map(|o| o.seconds.max(EARLIEST)).collect();
    times.sort_by(f64::total_cmp);
    let steps = times.iter().zip(0..);
    let steps = steps.flat_map(|(&time, count)| [(time, count), (time, count + 1)]);
    let (first, last) = ((EARLIEST, 0), (limit, times.len()));
    [first].into_iter().chain(steps).chain([last]).collect()
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;
    use crate::run::Status;
    use crate::suite::Task;

    #[test]
    fn the_plot_has_a_line_for_each_side_that_ran() -> Result<()> {
        let options = Options::parse_from(["race", "fast", "suite", "tasks"]);
        let row = Row {
            task: &Task::default(),
            ours: Some(Outcome::new(Status::Solved, 0.5)),
            peer: None,
        };
        let file = tempfile::NamedTempFile::new()?;
        draw(file.path(), &options, &[row])?;
        let svg = std::fs::read_to_string(file)?;
        assert!(svg.contains("search-plan") && !svg.contains("Downward"));
        Ok(())
    }
}
