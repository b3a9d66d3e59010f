//! Explanations, in the user's own names: why there is no plan, and why a plan is as it is.

mod amounts;
mod chain;
mod history;
mod lateness;
mod missed;
mod obstacle;
mod providers;
mod rationale;
mod resources;
mod why_not;

pub use amounts::{Amount, Excess, Reach, Shortage};
pub use chain::{Missing, Root};
pub(crate) use missed::why_missed;
pub use obstacle::Obstacle;
pub use rationale::{Link, Rationale};
pub use why_not::WhyNot;
pub(crate) use why_not::why_not;

/// `a`, `a and b`, or `a, b and c`.
fn series(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() {
        last
    } else {
        format!("{} and {last}", items.join(", "))
    }
}
