//! Says what the planner decides, if the feature `log` is on.

use super::Job;

/// Logs a message with the work that the run has done. The arguments are read only if it is wanted.
macro_rules! decided {
    (in $control:expr, $($message:tt)*) => {{
        #[cfg(feature = "log")]
        ::log::info!("[work {}] {}", $control.pace.spent(), format_args!($($message)*));
        #[cfg(not(feature = "log"))]
        let _ = || _ = (&$control, format!($($message)*));
    }};
    ($job:expr, $($message:tt)*) => {
        decided!(in $job.control, $($message)*)
    };
}
pub(crate) use decided;

/// A construct that a heuristic may draw no guidance from.
#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Numbers,
    Consumption,
    Constraints,
    DerivedFacts,
    VaryingCosts,
}

impl Job<'_> {
    pub fn log_heuristic(&self, name: &str, is_blind_to: &[Feature]) {
        let unseen = || {
            let present = is_blind_to.iter().filter_map(|&it| self.name_if_used(it));
            present.fold(String::new(), |text, it| text + "; it cannot see " + it)
        };
        decided!(self, "using {name}{}", unseen());
    }

    fn name_if_used(&self, feature: Feature) -> Option<&'static str> {
        let (task, has_numbers) = (self.task, !self.task.numbers.is_empty());
        let mut extras = task.ops.extras();
        match feature {
            Feature::Numbers => has_numbers.then_some("numbers"),
            Feature::Consumption => has_numbers.then_some("what steps use up of a number"),
            Feature::Constraints => (!task.constraints.is_empty()).then_some("`never`"),
            Feature::DerivedFacts => (!task.rules.is_empty()).then_some("derived facts"),
            Feature::VaryingCosts => {
                (extras.any(|it| it.cost.is_some())).then_some("how costs depend on the state")
            }
        }
    }
}
