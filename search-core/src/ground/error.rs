//! Why a problem cannot be built or changed.

use crate::search::Limit;

/// Why a problem cannot be built, or a state or goal cannot be used with it.
///
/// ```
/// use search_core::prelude::*;
///
/// let error = ProblemError::Unstated { name: "fuel".into(), reader: "the goal".into() };
/// assert_eq!(error.to_string(), "the goal reads `fuel`, which was never given a value");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ProblemError {
    /// An `objects` list holds an object twice.
    #[error("`{object}` is listed twice among the objects of type `{type_name}`")]
    DuplicateObject {
        /// The object's type.
        type_name: String,
        /// The object.
        object: String,
    },
    /// An object is missing from its `objects` list.
    #[error("`{object}` is not among the objects of type `{type_name}`")]
    UnknownObject {
        /// The object's type.
        type_name: String,
        /// The object.
        object: String,
    },
    /// An action's integer argument lies outside its parameter's range.
    #[error("{value} is outside the range of the parameter `{parameter}`")]
    OutOfRange {
        /// The parameter.
        parameter: String,
        /// The argument.
        value: i64,
    },
    /// The start gives one number or object-valued state two different values.
    #[error("`{name}` is given twice, as {first} and as {second}")]
    GivenTwice {
        /// The number or object-valued state.
        name: String,
        /// Its first value.
        first: String,
        /// Its other value.
        second: String,
    },
    /// A reachable step, the goal or a constraint reads a value that was never given.
    #[error("{reader} reads `{name}`, which was never given a value")]
    Unstated {
        /// The number or object-valued state.
        name: String,
        /// What reads it.
        reader: String,
    },
    /// The start state satisfies a `never`.
    #[error("the start state breaks the constraint `{constraint}`")]
    Violated {
        /// The constraint, with its arguments.
        constraint: String,
    },
    /// A constraint has no value in the start state.
    #[error("{place} cannot be evaluated in the start state: {reason}")]
    Unevaluable {
        /// The constraint.
        place: String,
        /// What goes wrong.
        reason: String,
    },
    /// A problem with tasks also has durations, events or deadlines.
    #[error("tasks and time do not mix: a problem with tasks can have no timed construct")]
    TasksWithTime,
    /// A follower was to carry a copy from `with_tasks` over to another problem.
    #[error("tasks from `with_tasks` cannot be carried to another problem; use `switch_to_goals`")]
    TasksNotCarried,
    /// An `f64` that was given is NaN or an infinity.
    #[error("{place} must be a finite number, but is {value}")]
    NotFinite {
        /// What it was given for.
        place: String,
        /// The value, as text.
        value: String,
    },
    /// A wish is given a worth that is no cost.
    #[error("the wish `{wish}` is worth {worth}, which {reason}")]
    BadWorth {
        /// Its condition.
        wish: String,
        /// Its worth, as text.
        worth: String,
        /// What is wrong with that.
        reason: String,
    },
    /// The time of an event or a deadline is negative, NaN or too late.
    #[error("the time of {place} must be between 0 and {latest}, but is {time}")]
    BadTime {
        /// Which of the two it is.
        place: String,
        /// The time, as text.
        time: String,
        /// The latest time of the domain.
        latest: String,
    },
    /// The events of one time give a state two different values.
    #[error("at the time {time}, events make `{name}` both {first} and {second}")]
    EventsClash {
        /// The state.
        name: String,
        /// The time, as text.
        time: String,
        /// One value.
        first: String,
        /// The other.
        second: String,
    },
    /// A derived fact was to be set.
    #[error("`{name}` is derived from the rest of the state, so it cannot be set")]
    Derived {
        /// The fact.
        name: String,
    },
    /// A PDDL function was to be set that is a divisor or a weight of the metric.
    #[error(
        "`{name}` is a divisor or a metric's weight, so it cannot be set: read the task again with the new value"
    )]
    Fixed {
        /// The function, with its arguments.
        name: String,
    },
    /// A number of a domain from PDDL was to have a value that its problem's unit does not divide.
    #[error(
        "{name} is counted in steps of {unit} in this problem, so it cannot be {value}: round it, or build a new problem"
    )]
    BetweenUnits {
        /// The function with its arguments, or the worth of a wish.
        name: String,
        /// The value.
        value: String,
        /// The unit.
        unit: String,
    },
    /// A problem of a domain from PDDL says something that PDDL refuses or cannot say.
    #[error("{message}")]
    Pddl {
        /// What it is.
        message: String,
    },
    /// A value was to be set that its state declaration cannot hold.
    #[error("`{name}` cannot hold {value}")]
    WrongKind {
        /// What was to be set.
        name: String,
        /// The value.
        value: String,
    },
    /// A derived fact depends on its own negation.
    #[error("the derived fact `{name}` depends on recursion through negation or counting")]
    Unstratified {
        /// The fact.
        name: String,
    },
    /// A state came from a problem that was built by another call to `new`.
    #[error("the state belongs to another problem; states pass only between copies of one problem")]
    ForeignState,
    /// The problem is too large to ground.
    #[error(
        "{place} takes the problem past the limit of {limit} bindings; restrict its variables with facts"
    )]
    TooLarge {
        /// The operator, constraint, derived fact or goal at which the limit was passed.
        place: String,
        /// The limit.
        limit: u64,
    },
    /// A goal nests `and`, `or` and `!` too deeply.
    #[error("the goal is nested more than {limit} levels deep")]
    TooDeep {
        /// The limit.
        limit: u32,
    },
    /// A limit or a cancellation ended grounding.
    #[error("grounding was stopped: {0}")]
    Stopped(Limit),
}
