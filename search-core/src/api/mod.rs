//! The types through which a program asks for plans.

mod alternatives;
mod building;
mod dispatcher;
mod follower;
pub(crate) mod plan_cost;
pub(crate) mod planner;
pub(crate) mod planning;
mod run;
pub(crate) mod schedule;
mod schedule_run;
pub(crate) mod tasks;

pub use alternatives::{Alternatives, CountRun, PlanCount};
pub use building::Building;
pub use dispatcher::{Dispatcher, Ticket};
pub use follower::{FollowError, Follower};
pub use plan_cost::PlanCost;
pub use planner::Planner;
pub use planning::Planning;
pub use run::{PlannerPlans, PlannerRun};
pub use schedule::{Schedule, ScheduleFor, ScheduledStep};
pub use schedule_run::{ScheduleRun, Schedules};
