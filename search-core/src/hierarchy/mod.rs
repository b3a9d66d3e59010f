//! The planners for a problem with tasks.
//!
//! All work on the lifted [`Machine`]. `in_order` backtracks, and `chart` is a best-first search
//! that remembers where each task leads from each state. Each gives the choices that it made, and
//! a [`Walk`](walk::Walk) makes a plan of those.

mod achieve;
mod chart;
mod frontier;
mod in_order;
mod mission;
mod novelty;
mod portfolio;
mod prospects;
mod rollout;
mod tree;
mod versions;
mod walk;

use search_model::costs::Price;

pub(crate) use achieve::closed;
pub(crate) use mission::Mission;
pub use tree::{Node, Tree};

use crate::engines::Strategy;
use crate::job::{Control, Route, fault};
use crate::lifted::{Binding, Guard, Library, Machine, Program, Trouble};
use crate::model::{Condition, Decomposition, Step};
use crate::pace::{Pace, apart};
use crate::search::{Invalid, Limit, NoPlan, Stats, Watch};
use crate::situation::{Situation, State};
use crate::support::lock;
use walk::{Position, Walk};

/// A plan, as the tree of its tasks.
pub(crate) struct Solution {
    pub marks: Decomposition,
    pub price: Price,
}

/// Some tasks to do, from a state.
#[derive(Clone, Copy)]
pub(crate) struct Errand<'a> {
    situation: &'a Situation,
    library: &'a Library,
    program: Program<'a>,
    start: &'a State,
    /// How far the tasks have come, if they have begun.
    position: Option<&'a Position>,
    /// The very steps that the plan must take.
    script: Option<&'a [Step]>,
    is_recovering: bool,
    /// Whether a plan may end with a constraint still broken.
    may_end_broken: bool,
}

/// When a strategy chooses a method's parameters. Its routes mean nothing in the other program.
pub(crate) fn binding_for(strategy: Strategy) -> Binding {
    match strategy {
        Strategy::InOrder => Binding::Early,
        _ => Binding::Late,
    }
}

impl<'a> Errand<'a> {
    /// The tasks of a situation that has some, from its start.
    #[inline]
    pub fn new(situation: &'a Situation, binding: Binding) -> Self {
        let (library, root) = situation.hierarchy().expect("the problem has tasks");
        Self {
            situation,
            library,
            program: library.program(root, binding),
            start: situation.start_state(),
            position: None,
            script: None,
            may_end_broken: false,
            is_recovering: !situation.violations().is_empty(),
        }
    }

    /// The same tasks in another state, which may break constraints.
    pub fn from(self, start: &'a State, position: Option<&'a Position>) -> Self {
        Self {
            start,
            position,
            is_recovering: !self.library.instance.domain.constraints.is_empty(),
            ..self
        }
    }

    pub fn following(self, script: &'a [Step]) -> Self {
        let script = Some(script);
        Self { script, ..self }
    }

    /// Whether a position in one's program means the same in the other's.
    fn is_laid_out_like(self, other: Self) -> bool {
        let outline = |program: Program<'a>| {
            let instructions = program
                .tasks
                .instructions
                .iter()
                .chain(&program.root.instructions);
            instructions.map(|it| (std::mem::discriminant(&it.op), it.depth, it.bound))
        };
        outline(self.program).eq(outline(other.program))
            && self.program.root.width == other.program.root.width
    }

    pub fn leaving_violations(self) -> Self {
        let may_end_broken = true;
        Self {
            may_end_broken,
            ..self
        }
    }

    /// Plans to the end. It is not generic, so that the planners are compiled once, in this crate.
    pub fn run(
        self,
        strategy: Strategy,
        watch: &Watch,
        expansions: u64,
    ) -> Result<(Solution, Stats), NoPlan> {
        let (control, shared) = (
            Control::new(expansions),
            self.situation.goal.grounding.bytes(),
        );
        watch.check(0, 0)?;
        let check = || watch.check_holding(control.pace.bytes(), shared);
        let outcome = control.pace.finish(self.solve(strategy, &control), check);
        let mut report = lock(&control.report);
        match outcome.unwrap_or_else(|limit| Err(limit.into())) {
            Ok(solution) => Ok((solution, report.stats)),
            Err(stop @ NoPlan::Stopped(_)) => {
                let best = report.improvement.take().ok_or(stop)?;
                Ok((self.replay(&best, true)?, report.stats))
            }
            Err(verdict) => Err(verdict),
        }
    }

    #[inline]
    fn machine(&self) -> Machine<'a> {
        let mut machine = self.start.machine(self.library);
        machine.is_recovering = self.is_recovering;
        if let Some(position) = self.position {
            machine.pending.clone_from(&position.pending);
        }
        machine
    }

    /// The choices that make a plan.
    pub async fn pursue(self, strategy: Strategy, control: &Control) -> Result<Route, NoPlan> {
        if strategy.is_optimal()
            && let Some(why) = &self.library.instance.domain.unpriced_metric
        {
            return Err(Invalid::message(why).into());
        }
        match strategy {
            Strategy::InOrder => {
                let mut walk = Walk::new(self, false);
                walk.choices = Some(Route::new());
                apart(in_order::first(&mut walk, control)).await?;
                Ok(walk.choices.take().unwrap_or_default())
            }
            Strategy::MeansEnds => Err(Invalid::message(
                "means-ends analysis cannot follow tasks; use `in_order`, `fast` or `optimal`",
            )
            .into()),
            _ => apart(portfolio::run(self, strategy, control)).await,
        }
    }

    /// Like [`pursue`](Self::pursue) and then [`replay`](Self::replay).
    async fn solve(self, strategy: Strategy, control: &Control) -> Result<Solution, NoPlan> {
        if strategy != Strategy::InOrder {
            return Ok(self.replay(&apart(self.pursue(strategy, control)).await?, true)?);
        }
        // Backtracking ends with the one walk that has not failed, which needs no repeating.
        let mut walk = Walk::new(self, true);
        in_order::first(&mut walk, control).await?;
        Ok(walk.solution())
    }

    /// The plan that some choices make. If it is to be `whole`, they must do all the tasks.
    pub fn replay(self, choices: &[u32], whole: bool) -> Result<Solution, Invalid> {
        let mut walk = Walk::new(self, true);
        match walk.follow(choices, false) || !whole {
            true => Ok(walk.solution()),
            false => Err(fault("the plan does not do its tasks")),
        }
    }
}

/// What must hold, and what is paid, when the tasks are done.
struct Ending {
    goal: Guard,
    wishes: Vec<(Guard, u64)>,
    registers: Vec<u32>,
    /// The number of steps that must have been taken, if there is a script.
    length: usize,
    must_be_repaired: bool,
}

impl Ending {
    #[inline]
    fn new(errand: Errand<'_>) -> Self {
        let (library, mut width) = (errand.library, 0);
        let mut compile = |condition: &Condition| match condition {
            Condition::And(parts) if parts.is_empty() => Guard::default(),
            _ => {
                let (guard, registers) = library.closed(condition);
                width = registers.max(width);
                guard
            }
        };
        let goal = compile(errand.situation.goal());
        let wishes = errand.situation.wishes().iter().map(|wish| {
            let price = wish.price(library.instance.domain.costs);
            let worth = library
                .tariff
                .cost(price.expect("grounding has checked it"));
            (compile(&wish.condition), worth)
        });
        Self {
            goal,
            wishes: wishes.collect(),
            registers: vec![0; width],
            must_be_repaired: errand.is_recovering && !errand.may_end_broken,
            length: errand.script.map_or(0, <[Step]>::len),
        }
    }

    /// The cost of a plan that has paid this much so far, if it may end in the machine's state.
    #[inline]
    fn total(&mut self, machine: &mut Machine<'_>, paid: u64) -> Option<u64> {
        let mut total = || {
            if machine.tally() != self.length
                || !machine.holds(&self.goal, &mut self.registers)?
                || self.must_be_repaired && machine.is_broken()?
            {
                return Ok(None);
            }
            let mut total = paid;
            for (wish, worth) in &self.wishes {
                if machine.holds(wish, &mut self.registers) != Ok(true) {
                    let sum = machine.library.tariff.add(total, *worth);
                    total = sum.ok_or(Trouble::CostOverflow)?;
                }
            }
            Ok(Some(total))
        };
        total().unwrap_or_else(|trouble| {
            machine.set_aside(trouble, |_| "the goal".to_owned());
            None
        })
    }
}

/// Puts a search's work on its pace, and its statistics on its run.
struct Account<'a> {
    control: &'a Control,
    pace: &'a Pace,
    /// What has not been reported yet.
    stats: Stats,
    /// The expansions that the limit still allowed when that was last asked.
    allowed: u64,
}

impl<'a> Account<'a> {
    #[inline]
    fn new(control: &'a Control, pace: &'a Pace) -> Self {
        Self {
            control,
            pace,
            stats: Stats::default(),
            allowed: control.expansion_limit,
        }
    }

    /// Counts an expansion, unless the limit forbids it.
    #[inline]
    fn expand(&mut self) -> Result<(), Limit> {
        (self.stats.expanded < self.allowed)
            .then_some(())
            .ok_or(Limit::Expansions)?;
        self.stats.expanded += 1;
        Ok(())
    }

    fn report(&mut self) {
        let stats = &mut lock(&self.control.report).stats;
        *stats += std::mem::take(&mut self.stats);
        self.allowed = self.control.expansion_limit.saturating_sub(stats.expanded);
    }

    /// Reports all that a machine has done, and lets the run's owner look at its limits.
    async fn settle(&mut self, machine: &mut Machine<'_>, bytes: usize) -> Result<(), Invalid> {
        self.report();
        self.pace.set_bytes(machine.bytes() + bytes);
        self.pace.work(std::mem::take(&mut machine.work)).await;
        machine.fatal.take().map_or(Ok(()), Err)
    }
}

impl Drop for Account<'_> {
    #[inline]
    fn drop(&mut self) {
        self.report();
    }
}

/// Why a search that has run dry has no plan.
fn verdict(machine: &mut Machine<'_>, is_complete: bool) -> NoPlan {
    match machine.fatal.take().or(machine.fault.take()) {
        Some(fault) => fault.into(),
        None if is_complete => NoPlan::Unsolvable,
        None => NoPlan::GaveUp,
    }
}
