//! What is suspect in a task that could still be read.

use std::fmt;

use super::origin::Origin;
use super::{Error, Location};
use crate::Instance;

/// Something that was read, but may not be what its author meant. It prints as an [`Error`] does.
/// [`warnings`] has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    pub(super) kind: WarningKind,
    pub(super) cause: Error,
}

/// What sort of [`Warning`] it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WarningKind {
    /// The problem names another domain than the one that it was read with.
    OtherDomain,
    /// `:init` states a derived fact, which only its rules can make true.
    DerivedFactStated,
    /// `:init` gives a value to a function that the domain does not declare.
    UndeclaredFunction,
    /// No costs stand for the metric, so plans can be found and [scored](fn@super::score) but not
    /// optimised.
    MetricIgnored,
    /// `:init` gives a function two values in a task with durative actions, and the later stands.
    /// In any other task that is an error.
    ValueReplaced,
}

impl Warning {
    /// What sort of warning it is.
    pub fn kind(&self) -> WarningKind {
        self.kind
    }

    /// The cause in one line, without the source.
    pub fn message(&self) -> &str {
        self.cause.message()
    }

    /// Where it is, if it has a place.
    pub fn location(&self) -> Option<&Location> {
        self.cause.location()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cause.fmt(f)
    }
}

/// The warnings from reading a task. A problem that did not come from PDDL has none.
///
/// ```
/// use search_core::pddl::{self, Source, WarningKind};
///
/// let domain = Source::new("lamp.pddl", "(define (domain lamp))");
/// let problem = Source::new("dark.pddl", "(define (problem dark) (:domain torch) (:goal (and)))");
/// let instance = pddl::read(&domain, &problem)?;
/// let [warning] = pddl::warnings(&instance) else { panic!() };
/// assert_eq!(warning.kind(), WarningKind::OtherDomain);
/// assert_eq!(warning.location().unwrap().to_string(), "dark.pddl:1:33");
/// # Ok::<(), pddl::Error>(())
/// ```
pub fn warnings(instance: &Instance) -> &[Warning] {
    Origin::of(instance).map_or(&[], |origin| &origin.warnings)
}
