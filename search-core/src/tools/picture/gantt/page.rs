//! One HTML page with a schedule's chart and its steps.

use std::fmt::{self, Formatter};

use super::super::text::Markup;
use super::draw::Drawing;
use super::gantt;
use crate::api::schedule::{ticks_of, timed_steps_of};
use crate::plural::counted;
use crate::tools::waits::waits_text;
use crate::{PlanCost, Planning, Schedule, ScheduleError};

/// A self-contained HTML page with a schedule's [`gantt`] chart, and a table of its steps with what
/// each waits for. It has no script, and loads nothing from anywhere.
///
/// ```
/// use search_core::{picture, prelude::*};
///
/// ops! { mod kettle { state { hot; } op boil() { add: hot; duration: 3; } } }
/// problem! { struct Tea for kettle { goal: hot; } }
///
/// let problem = Tea::new()?;
/// assert!(picture::schedule_page(&problem, &problem.schedule()?)?.contains("1 step, makespan 3"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// Those of [`gantt`].
pub fn schedule_page<P: Planning<C>, C: PlanCost>(
    problem: &P,
    schedule: &Schedule<P::Action, C>,
) -> Result<String, ScheduleError> {
    let (chart, instance) = (gantt(problem, schedule)?, problem.situation().instance());
    let steps = timed_steps_of(problem, schedule)?;
    let time = |ticks| instance.domain.time_name(ticks);
    let mut is_critical = vec![false; steps.len()];
    chart.critical.iter().for_each(|&at| is_critical[at] = true);
    let rows = |f: &mut Formatter<'_>| {
        for (at, timed) in steps.iter().enumerate() {
            let (number, name) = (at + 1, instance.step_name(&timed.step));
            let class = if is_critical[at] { "critical" } else { "" };
            write!(f, r#"<tr id="step-{number}" class="{class}">"#)?;
            write!(f, r##"<td><a href="#bar-{number}">{number}</a></td>"##)?;
            write!(
                f,
                "<td>{}</td><td>{}</td>",
                time(timed.start),
                time(timed.end)
            )?;
            let link = |number| format!(r##"<a href="#step-{number}">{number}</a>"##);
            let given = |when| time(ticks_of(&instance.domain, when).unwrap_or(0));
            let waits = waits_text(schedule.steps()[at].after(), given, link);
            writeln!(f, "<td>{}</td><td>{waits}</td></tr>", Markup(&name))?;
        }
        Ok(())
    };
    Ok(format!(
        include_str!("page.html"),
        name = Markup(&instance.name),
        length = counted(is_critical.len(), "step"),
        makespan = time(chart.makespan),
        chart = Drawing::new(&chart, true),
        rows = fmt::from_fn(rows),
        style = concat!(include_str!("../page/common.css"), include_str!("page.css")),
    ))
}
