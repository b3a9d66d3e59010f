//! Agents for Bevy that plan towards goals, wishes and tasks, with the planner of [`search_core`].
//!
//! 1. Add a [`PlanningPlugin`] for each problem type, with a system that reads the world into a problem.
//! 2. Give entities an [`Agent`].
//! 3. Carry out the action in each agent's [`Doing`], and report how it went.
//!
//! All agents share the frame's [`PlanningBudget`]. The page "Bevy" in the manual of
//! `search_core` has more.
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use search_bevy::prelude::*;
//!
//! ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
//! problem! { struct Rush(purse: i64) for mine { init: gold = purse; goal: gold >= 30; } }
//!
//! #[derive(Component)]
//! struct Purse(i64);
//!
//! fn read(In(miner): In<Entity>, purses: Query<&Purse>) -> Result<Rush> {
//!     Ok(Rush::new(purses.get(miner)?.0)?)
//! }
//!
//! fn dig(mut miners: Query<(&mut Doing<Rush>, &mut Purse)>) {
//!     for (mut doing, mut purse) in &mut miners {
//!         purse.0 += 10;
//!         doing.finish();
//!     }
//! }
//!
//! let mut app = App::new();
//! app.add_plugins(PlanningPlugin::<Rush>::new(read)).add_systems(Update, dig);
//! # app.insert_resource(PlanningBudget::UNLIMITED);
//! let miner = app.world_mut().spawn((Agent::<Rush>::new(), Purse(0))).id();
//! (0..10).for_each(|_| app.update());
//! assert_eq!(app.world().get::<Purse>(miner).unwrap().0, 30);
//! ```

mod agent;
mod budget;
mod doing;
mod events;
mod mind;
mod plugin;
mod reading;
mod turn;

pub use agent::{Agent, AgentError, Status};
pub use budget::{PlanningBudget, PlanningStats};
pub use doing::{Doing, Outcome};
pub use events::{ActionEnded, ActionStarted, AgentIdle, AgentStuck};
pub use plugin::{PlanningPlugin, PlanningSystems};
pub use reading::{AgentProblem, Reading};
pub use search_core;

/// Everything that a game needs. It leaves out the names of [`search_core::prelude`] that Bevy
/// has too, such as `State` and `Schedule`.
pub mod prelude {
    pub use crate::{
        ActionEnded, ActionStarted, Agent, AgentError, AgentIdle, AgentStuck, Doing, Outcome,
        PlanningBudget, PlanningPlugin, PlanningStats, PlanningSystems, Reading, Status,
    };
    pub use search_core::prelude::{
        Building, Goal, Hierarchical, Limits, NoPlan, Plan, Planner, Planning, Problem,
        ProblemError, Typed, WhyNot, ops, problem,
    };
}

// The page is a symbolic link, which a checkout on Windows may hold as a plain file.
#[cfg(all(doctest, not(windows)))]
#[doc = include_str!("../docs/bevy.md")]
mod manual {}
