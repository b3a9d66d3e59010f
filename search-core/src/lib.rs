//! Planning and state-space search.
//!
//! Write states, operators and goals inline with [`ops!`] and [`problem!`]. The compiler checks
//! them, and a [`Planner`] returns plans made of your own types.
//!
//! ```
//! use search_core::prelude::*;
//!
//! ops! {
//!     mod house {
//!         enum Room { Hall, Study, Attic }
//!         state { at(Room); door(Room, Room); }
//!
//!         op walk(from: Room, to: Room) {
//!             pre: at(from), door(from, to);
//!             add: at(to);
//!             del: at(from);
//!         }
//!     }
//! }
//!
//! problem! {
//!     struct Climb for house {
//!         init: at(Hall), door(Hall, Study), door(Study, Attic);
//!         goal: at(Attic);
//!     }
//! }
//!
//! let plan = Climb::new()?.solve()?;
//! assert_eq!(plan.to_string(), "1. walk(Hall, Study)\n2. walk(Study, Attic)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! | --- | --- |
//! | Solve a `problem!` | [`Planning::solve`], [`Planner`] |
//! | Plan again as the world changes | [`Typed`], [`Planning`], [`Follower`], [`PlannerRun`] |
//! | Say how things are done, with tasks and methods | [`Hierarchical`], [`Planner::in_order`], [`Tree`] |
//! | List the cheapest plans, or count them | [`Planner::alternatives`], [`Planner::count_cheapest`] |
//! | Learn why there is no plan, or what a step is for | [`WhyNot`], [`Rationale`] |
//! | Search a hand-written state space | [`Problem`], [`Search`] |
//! | Read the tutorial, the language reference and the other guides | [`manual`] |
//!
//! # Features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! | --- | --- |
//! | `pddl` | Reading and writing PDDL. |
//! | `log` | Reporting what the planner decides, through the `log` crate. |
//! | `serde` | Storing actions, facts and plans. |
//! | `pattern` | Matching patterns and queries against S-expressions and states. |
//! | `prompt` | A prompt loop with line editing. |
//! | `explorer` | A prompt for poking at a problem. |
//! | `picture` | Searches and plans as DOT, SVG and HTML. |

pub mod model;
#[cfg(feature = "pddl")]
pub mod pddl;
pub mod search;

mod analysis;
mod api;
mod engines;
mod explain;
mod ground;
mod heuristics;
mod hierarchy;
mod job;
mod lifted;
mod on_demand;
mod pruning;
mod situation;
mod support;
mod task;
mod temporal;
#[cfg(test)]
mod testing;
mod tools;
mod typed;

use search_model::pace;
#[cfg(any(feature = "pattern", feature = "picture"))]
use search_model::plural;
#[cfg(feature = "pattern")]
use search_model::sexpr;

#[cfg(feature = "explorer")]
pub use tools::explorer;
#[cfg(feature = "pattern")]
pub use tools::pattern;
#[cfg(feature = "picture")]
pub use tools::picture;
#[cfg(feature = "prompt")]
pub use tools::prompt;

pub use api::{Alternatives, CountRun, PlanCount};
pub use api::{
    Building, FollowError, Follower, PlanCost, Planner, PlannerPlans, PlannerRun, Planning,
};
pub use api::{Dispatcher, Ticket};
pub use api::{Schedule, ScheduleFor, ScheduleRun, ScheduledStep, Schedules};
pub use explain::{
    Amount, Excess, Link, Missing, Obstacle, Rationale, Reach, Root, Shortage, WhyNot,
};
pub use ground::ProblemError;
pub use hierarchy::{Node, Tree};
pub use job::{Thought, ThoughtKind};
pub use model::StepRef;
pub use model::eval::{Breach, ScheduleError};
pub use model::eval::{CheckError, StepError};
pub use situation::{NamedStep, Situation, State};
pub use temporal::After;
#[doc(hidden)]
pub use typed::__private;
#[cfg(feature = "serde")]
pub use typed::StoredPlan;
pub use typed::{
    Goal, IntoObject, NameOf, Object, StateNumber, StateObject, Typed, Valued, Vocabulary, Worth,
};
pub use typed::{Hierarchical, Hierarchy};

pub use search::{
    Cancel, Cost, Ending, FnProblem, Invalid, Limit, Limits, NoPlan, Plan, Problem, Reversible,
    Search, Stats, Tracer,
};

/// Everything that a program needs to state and solve a problem.
pub mod prelude {
    pub use crate::search::{
        Cancel, Cost, Ending, FnProblem, Invalid, Limit, Limits, NoPlan, Plan, Problem, Reversible,
        Search, Stats, Tracer,
    };
    pub use crate::{After, Dispatcher, Schedule, ScheduleError};
    pub use crate::{
        Building, CheckError, FollowError, Follower, PlanCost, Planner, PlannerRun, Planning,
        ProblemError, State, StepError, WhyNot,
    };
    pub use crate::{Goal, Hierarchical, Typed, ops, problem};
}

// `docs/compiled.rs` in the repository runs the manual's code.
#[cfg(all(doc, not(doctest)))]
pub mod manual;
