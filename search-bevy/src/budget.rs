//! Shares the time of a frame among the agents of every problem type.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use bevy_tasks::{ComputeTaskPool, TaskPool};

/// Long enough for most small plans. In a crowd, equal shares would be too short to get anything done.
const LEAST_SLICE: Duration = Duration::from_micros(200);
/// Enough turns to pay for waking a thread.
const TURNS_FOR_EACH_THREAD: usize = 8;
/// The planner times its slices with the standard library's clock, which browsers lack.
const CAN_SLICE: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// The time that all agents together may plan for in each frame. It is 2 ms unless you set it.
///
/// It covers reading the world, grounding, searching and the observers of the decisions. Agents
/// take turns in the order in which they came to need one, and a search that outlasts its share
/// pauses and goes to the back. Every frame has at least one turn, however small the budget.
///
/// ```
/// # use search_bevy::prelude::*;
/// # use std::time::Duration;
/// # let mut app = bevy_app::App::new();
/// app.insert_resource(PlanningBudget::per_frame(Duration::from_millis(1)).on_task_pool());
/// ```
#[derive(Resource, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanningBudget {
    /// How long a frame waits for planning.
    pub time: Duration,
    /// Whether all threads of Bevy's `ComputeTaskPool` search during that time.
    pub uses_task_pool: bool,
}

impl PlanningBudget {
    /// Every agent decides in the frame in which it needs to, so nothing depends on the clock.
    pub const UNLIMITED: Self = Self::per_frame(Duration::MAX);

    /// So much time on one thread.
    #[must_use]
    pub const fn per_frame(time: Duration) -> Self {
        Self {
            time,
            uses_task_pool: false,
        }
    }

    /// The same time on all threads of the `ComputeTaskPool`. The world is still read on one.
    #[must_use]
    pub const fn on_task_pool(mut self) -> Self {
        self.uses_task_pool = true;
        self
    }
}

impl Default for PlanningBudget {
    fn default() -> Self {
        Self::per_frame(Duration::from_millis(2))
    }
}

/// What planning came to in the last frame.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanningStats {
    /// The time that the turns took.
    pub time: Duration,
    /// How many agents came to a decision, be that a new plan, the old one or none.
    pub decisions: usize,
    /// How many were still planning or waiting at the end. If this stays high, the budget is too small.
    pub waiting: usize,
}

/// One agent's way to a decision, whatever its problem type.
pub(crate) trait Turn: Send + Sync {
    /// Reads the world if that is due, and says whether the turn is still wanted.
    fn prepare(&mut self, world: &mut World, frame: u64) -> bool;
    fn think(&self, slice: Option<Duration>);
    fn conclude(&mut self, world: &mut World, frame: u64) -> Progress;
}

pub(crate) enum Progress {
    Decided,
    Dropped,
    Paused,
    /// It has an answer for a world that has since moved on.
    Outdated,
}

#[derive(Resource, Default)]
pub(crate) struct Turns {
    pub queue: VecDeque<Box<dyn Turn>>,
    pub frame: u64,
}

pub(crate) fn take_turns(world: &mut World) {
    let began = Instant::now();
    let budget = (world.get_resource::<PlanningBudget>().copied()).unwrap_or_default();
    let left = || budget.time.saturating_sub(began.elapsed());
    let pool = (budget.uses_task_pool)
        .then(|| &**ComputeTaskPool::get_or_init(TaskPool::default))
        .filter(|pool| pool.thread_num() > 1);
    let threads = pool.map_or(1, TaskPool::thread_num);
    let batch_size = pool.map_or(1, |_| threads * TURNS_FOR_EACH_THREAD);
    let Turns { mut queue, frame } = std::mem::take(&mut *world.get_resource_or_init::<Turns>());

    let (mut batch, mut decisions, mut has_worked) = (Vec::new(), 0, false);
    while !queue.is_empty() && (!has_worked || !left().is_zero()) {
        let rounds = u32::try_from(queue.len().div_ceil(threads)).unwrap_or(u32::MAX);
        while let Some(mut turn) = queue.pop_front() {
            if turn.prepare(world, frame) {
                batch.push(turn);
                if batch.len() == batch_size || left().is_zero() {
                    break;
                }
            }
        }
        has_worked = true;

        let share = (left() / rounds).max(LEAST_SLICE);
        let is_sliced = CAN_SLICE && budget.time != Duration::MAX;
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some(turn) = batch.get(next.fetch_add(1, Ordering::Relaxed)) {
                turn.think(is_sliced.then(|| share.min(left())));
            }
        };
        match pool.filter(|_| batch.len() > 1) {
            Some(pool) => {
                pool.scope(|scope| (0..threads).for_each(|_| scope.spawn(async { work() })));
            }
            None => work(),
        }

        for mut turn in batch.drain(..) {
            match turn.conclude(world, frame) {
                Progress::Decided => decisions += 1,
                Progress::Dropped => {}
                Progress::Paused => queue.push_back(turn),
                Progress::Outdated => queue.push_front(turn),
            }
        }
    }

    *world.get_resource_or_init::<PlanningStats>() = PlanningStats {
        time: began.elapsed(),
        decisions,
        waiting: queue.len(),
    };
    let frame = frame + 1;
    *world.get_resource_or_init::<Turns>() = Turns { queue, frame };
}
