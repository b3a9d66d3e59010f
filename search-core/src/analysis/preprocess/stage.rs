//! One round of analysing a task and rewriting it.

use super::encoding::{Encoding, Fate, Mutexes, Survivors};
use super::rewrite::Rewriter;
use super::{forbidden, invariants, live, unfold};
use crate::ground::Grounding;
use crate::job::Job;
use crate::pace::Pace;
use crate::search::NoPlan;
use crate::task::{
    Draft, FactId, Guard, Interval, Lists, OpId, Operators, Parts, Reasons, Rule, Task, Test,
    Variables, Word,
};

/// The states that plans may begin in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Starts {
    One,
    /// Any that keeps the invariants which hold in the given one.
    Any,
}

/// What the analyses read of a task, which need not have its successor generator yet.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub vars: &'a Variables,
    pub ops: &'a Operators,
    pub rules: &'a [Rule],
    pub violations: &'a [Test],
    pub lasting: &'a [Reasons],
    pub conflicts_block: bool,
    /// See [`Job::keeps_faults`].
    pub keeps_faults: bool,
    /// See [`Job::keeps_plans`].
    pub keeps_plans: bool,
    pub words: usize,
    pub start: &'a [u64],
    pub starts: Starts,
    pub goal: &'a Guard,
}

impl<'a> View<'a> {
    /// For each word, a range that it stays in under these operators.
    async fn ranges(&self, ops: &[OpId], pace: &Pace) -> Vec<Interval> {
        let known = ops.iter().filter(|_| self.starts != Starts::Any);
        let extras: Vec<_> = known.filter_map(|&op| self.ops.extra(op)).collect();
        crate::analysis::numeric::ranges(self.start, &extras, pace).await
    }

    pub fn of(
        Job {
            task,
            start,
            goal,
            keeps_faults,
            keeps_plans,
            ..
        }: Job<'a>,
    ) -> Self {
        let (rules, violations) = (&task.rules.rules, &task.constraints.violations);
        Self {
            vars: &task.vars,
            ops: &task.ops,
            rules,
            violations,
            lasting: &task.constraints.lasting,
            conflicts_block: task.conflicts_block,
            keeps_faults,
            keeps_plans,
            words: task.words,
            starts: Starts::One,
            start,
            goal,
        }
    }

    /// The body of each fact that is a rule's head. Empty if there are no rules.
    pub fn bodies(&self) -> Vec<Option<&'a Test>> {
        let mut bodies = vec![None; self.rules.len().min(1) * self.vars.facts.len()];
        self.rules
            .iter()
            .for_each(|rule| bodies[rule.head as usize] = Some(&rule.body));
        bodies
    }
}

/// The result of one rewriting.
pub(super) struct Stage {
    pub parts: Parts,
    pub start: Vec<u64>,
    pub goal: Guard,
    pub origins: Vec<OpId>,
    pub fates: Vec<Fate>,
    /// The new word of each number that is kept.
    pub words: Vec<Option<Word>>,
    /// The invariants that the rewriting relies on.
    pub groups: Lists<FactId>,
    /// Derived facts were written out, so that their rules may be needed no more.
    pub has_unfolded: bool,
    keeps_faults: bool,
    keeps_plans: bool,
}

impl Stage {
    /// Rewrites a task with at most the `live` operators. If `atoms` names its facts, looks for
    /// invariants too.
    pub async fn new(
        view: &View<'_>,
        mut live: Vec<bool>,
        atoms: Option<&Grounding>,
        pace: &Pace,
    ) -> Self {
        let mut facts = live::reachable(view, &mut live, pace).await;
        let groups = match atoms {
            Some(grounding) => invariants::groups(view, grounding, &live, &facts, pace).await,
            None => Lists::default(),
        };
        let mutexes = Mutexes::new(groups, facts.len());

        let mut dropped = forbidden::remove(view, &mut live, &facts, pace).await;
        for op in view.ops.ids().filter(|_| mutexes.groups.len() > 0) {
            if live[op as usize] && mutexes.clash(&view.ops.pre[op]) {
                (live[op as usize], dropped) = (false, true);
            }
            pace.work(12).await;
        }
        if dropped {
            facts = live::reachable(view, &mut live, pace).await;
        }
        let relevance = live::relevant(view, &mut live, pace).await;
        let kept = Survivors {
            ops: view.ops.ids().filter(|&op| live[op as usize]).collect(),
            facts,
            relevance,
        };
        let encoding = Encoding::new(view, &kept, &mutexes, pace).await;
        let rewriter = Rewriter {
            view,
            encoding: &encoding,
            ranges: view.ranges(&kept.ops, pace).await,
            meanings: unfold::meanings(view, pace).await,
            has_unfolded: false.into(),
        };

        let mut goal = rewriter.goal(view.goal);
        if mutexes.clash(&view.goal.facts) {
            goal.rest = Test::FALSE;
        }

        let (mut parts, mut origins, mut draft) = (Parts::default(), Vec::new(), Draft::default());
        for &op in &kept.ops {
            if rewriter.operator(op, &mut draft) {
                parts.ops.push(&mut draft, &encoding.vars);
                origins.push(op);
            }
            pace.work(
                64 + view
                    .ops
                    .extra(op)
                    .map_or(0, |extra| 64 * (1 + extra.whens.len())),
            )
            .await;
        }
        for rule in view.rules {
            if let Fate::Fact(head) = encoding.fates[rule.head as usize] {
                parts.rules.push(Rule {
                    head,
                    body: rewriter.test(&rule.body),
                    ..*rule
                });
                pace.work(128).await;
            }
        }
        (parts.knows_start, parts.conflicts_block) = (true, view.conflicts_block);
        let restated = |reasons: &Reasons| {
            reasons.restated(|test| rewriter.test(test), |expr| rewriter.expr(expr))
        };
        parts.lasting = view.lasting.iter().map(restated).collect();
        for violation in view.violations {
            // One that always holds is never new, and the goal already fails for it.
            parts.violations.extend(
                Some(rewriter.test(violation)).filter(|test| !matches!(test, Test::Constant(_))),
            );
            pace.work(64).await;
        }
        let has_unfolded = rewriter.has_unfolded.into_inner();
        let Encoding {
            vars,
            fates,
            words,
            numbers,
            start,
        } = encoding;
        (parts.vars, parts.numbers, parts.words) = (vars, numbers, start.len());
        Self {
            parts,
            start,
            goal,
            origins,
            fates,
            words,
            groups: mutexes.groups,
            has_unfolded,
            keeps_faults: view.keeps_faults,
            keeps_plans: view.keeps_plans,
        }
    }

    /// Rewrites its own task with at most the `live` operators.
    pub async fn next(&self, live: Vec<bool>, pace: &Pace) -> Result<Self, NoPlan> {
        let mut next = Self::new(&self.view(), live, None, pace).await.solvable()?;
        next.origins
            .iter_mut()
            .for_each(|op| *op = self.origins[*op as usize]);
        Ok(next)
    }

    /// Fails if the goal has turned out to be plainly false.
    pub fn solvable(self) -> Result<Self, NoPlan> {
        if self.goal.rest == Test::FALSE {
            Err(NoPlan::Unsolvable)
        } else {
            Ok(self)
        }
    }

    pub fn view(&self) -> View<'_> {
        let Parts {
            vars,
            ops,
            rules,
            violations,
            lasting,
            conflicts_block,
            words,
            ..
        } = &self.parts;
        View {
            vars,
            ops,
            rules,
            violations,
            lasting,
            conflicts_block: *conflicts_block,
            keeps_faults: self.keeps_faults,
            keeps_plans: self.keeps_plans,
            words: *words,
            starts: Starts::One,
            start: &self.start,
            goal: &self.goal,
        }
    }
}

/// A finished stage: a task that can be searched.
#[derive(Debug)]
pub(super) struct Restated {
    pub task: Task,
    pub start: Vec<u64>,
    pub goal: Guard,
    pub origins: Vec<OpId>,
}

impl Restated {
    /// The same run as `base`, on this task.
    #[inline]
    pub fn job<'a>(&'a self, base: Job<'a>) -> Job<'a> {
        Job {
            task: &self.task,
            start: &self.start,
            goal: &self.goal,
            origins: Some(&self.origins),
            ..base
        }
    }
}
