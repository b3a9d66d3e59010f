//! What a step of a schedule waits for, as text.

use crate::After;

/// `step` writes the step with a number, counted from 1.
pub(crate) fn waits_text<Time: Copy>(
    waits: &[After<Time>],
    time: impl Fn(Time) -> String,
    step: impl Fn(usize) -> String,
) -> String {
    let each = waits.iter().map(|after| match *after {
        After::Ended(at) => step(at + 1),
        After::Started(at) => format!("the start of {}", step(at + 1)),
        After::Time(when) => format!("the time {}", time(when)),
    });
    Vec::from_iter(each).join(", ")
}
