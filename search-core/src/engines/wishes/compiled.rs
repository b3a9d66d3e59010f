//! Compiles the wishes away (Keyder and Geffner, 2009), so that the ordinary planners can weigh them.
//!
//! One free step ends the plan proper. Then each wish in turn is collected for nothing if it holds,
//! or else forgone at its worth. The task's own steps and facts keep their ids.

use super::{Valuation, WishJob};
use crate::engines::safeguard::Method;
use crate::job::aside::{Aside, News};
use crate::job::log::decided;
use crate::job::{Job, Route};
use crate::pace::Held;
use crate::search::{Invalid, NoPlan};
use crate::task::{Cursor, Draft, Expr, FactId, Guard, OpId, Packer, Parts, Task, Test, Write};

pub(crate) struct Compiled<'a> {
    task: Task,
    start: Vec<u64>,
    goal: Guard,
    /// The step that ends the plan proper. Two steps for each wish follow it.
    end: OpId,
    _held: Held<'a>,
}

impl<'a> Compiled<'a> {
    pub(super) async fn new(it: WishJob<'a>) -> Self {
        Self::of(it.job, it.job.task, it.wishes).await
    }

    /// `task` is the job's own, in the units of the worths.
    pub(super) async fn of(job: Job<'a>, task: &Task, wishes: &Valuation<'_>) -> Self {
        let pace = job.pace;
        let (mut vars, mut packer) = (task.vars.clone(), Packer::default());
        packer.bits = 64 * task.words;
        // The facts that the plan has ended, and that each wish has been settled.
        let flag = |_| vars.push(packer.field(1), 2, false) + 1;
        let flags: Vec<FactId> = (0..=wishes.len()).map(flag).collect();
        let acting = Test::Fact(flags[0] - 1);

        let (mut parts, mut draft) = (Parts::default(), Draft::default());
        let mut held = pace.hold(0);
        for op in task.ops.ids() {
            parts.ops.push_restricted(&task.ops, op, flags[0] - 1);
            held.set(parts.ops.bytes());
            pace.work(8 + task.ops.extra(op).map_or(0, |_| 64)).await;
        }
        let mut push = |pre: [Test; 3], flag: FactId, cost: u64| {
            draft.pre.assign(pre.into_iter(), &vars);
            draft.writes.push(Write::Add(flag));
            draft.cost = Expr::Constant(cost as i64);
            parts.ops.push(&mut draft, &vars)
        };
        // Settling wishes short of the goal would be of no use.
        let mut ending = [acting, Test::TRUE, Test::TRUE];
        ending[1] = Test::all(job.goal.facts.iter().copied().map(Test::Fact).collect());
        let end = push(ending, flags[0], 0);
        for (wish, pair) in wishes.ids().zip(flags.windows(2)) {
            let holds = wishes.test(wish);
            let is_missed = match holds.can_fail() {
                true => Test::TRUE,
                false => holds.negated(&vars),
            };
            pace.work(64 * holds.size()).await;
            for (test, cost) in [(holds, 0), (is_missed, wishes.worth(wish))] {
                let pre = [Test::Fact(pair[0]), Test::Fact(pair[1] - 1), test];
                push(pre, pair[1], cost);
            }
        }

        let mut goal = job.goal.clone();
        goal.extend(flags.iter().copied().map(Test::Fact), &vars);
        let mut start = job.start.to_vec();
        start.resize(packer.words(), 0);
        let parts = Parts {
            vars,
            numbers: task.numbers.clone(),
            words: start.len(),
            rules: task.rules.rules.clone(),
            violations: task.constraints.violations.clone(),
            lasting: task.constraints.lasting.clone(),
            conflicts_block: task.conflicts_block,
            ..parts
        };
        let task = Task::new(parts, pace).await;
        held.set(task.bytes());
        Self {
            task,
            start,
            goal,
            end,
            _held: held,
        }
    }

    /// The same run as `base`, on this task.
    pub fn job<'j>(&'j self, base: Job<'j>) -> Job<'j> {
        Job {
            task: &self.task,
            start: &self.start,
            goal: &self.goal,
            ..base
        }
    }

    /// A plan of the problem's own task, with the steps that settle its wishes.
    pub(super) fn completed(&self, it: WishJob<'_>, mut route: Route) -> Route {
        let mut cursor = Cursor::new(it.job.task, it.job.start);
        route.iter().for_each(|&op| _ = cursor.step(op));
        let is_missed = |wish| !it.wishes.holds(wish, cursor.state());
        let settle = |wish| self.end + 1 + 2 * wish + u32::from(is_missed(wish));
        route.push(self.end);
        route.extend(it.wishes.ids().map(settle));
        route
    }

    /// Submits each plan of a search that ends with the cheapest.
    pub(super) async fn search(&self, it: WishJob<'_>, search: Method<'_>) -> Result<(), NoPlan> {
        decided!(it.job, "the wishes are compiled into {}", self.task);
        let aside = Aside::new(it.job);
        let mut search = search(aside.job(self.job(it.job)));
        loop {
            let (mut route, is_last) = match aside.advance(it.job, &mut search, u64::MAX).await {
                News::Improved(route) => (route, false),
                News::Ended(result) => (result?, true),
                News::OutOfWork => return Err(NoPlan::GaveUp),
            };
            route.retain(|op| *op < self.end);
            it.submit(&route).await.ok_or(Invalid::CostOverflow)?;
            if is_last {
                return Ok(());
            }
        }
    }
}
