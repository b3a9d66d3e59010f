//! Makes a smaller task with the same cheapest plans, for one start and one goal.

mod encoding;
mod invariants;
mod live;
mod pairs;
mod rewrite;
#[cfg(test)]
mod tests;

use super::job::Job;
use crate::ground::Grounding;
use crate::pace::Pace;
use crate::search::NoPlan;
use crate::task::{
    Draft, FactId, Guard, Lists, OpId, Operators, Parts, Rule, Task, Test, Variables,
};
use encoding::{Encoding, Fate, Mutexes, Survivors};
use pairs::Pairs;
use rewrite::Rewriter;

/// A refined task. Each of its plans is a plan of the original, at the same cost.
#[derive(Debug)]
pub(crate) struct Refined {
    task: Task,
    start: Vec<u64>,
    goal: Guard,
    origins: Vec<OpId>,
    /// The pairs that h² allows, and what each fact is called there.
    pairs: Option<(Pairs, Vec<FactId>)>,
    thorough: bool,
}

/// Keeps what is reachable and relevant, merges facts that exclude each other into finite-domain
/// variables, and then spends up to `h2_work` units on h². A refined job can be refined again.
pub(crate) async fn refine(job: Job<'_>, h2_work: u64) -> Result<Refined, NoPlan> {
    let pace = job.pace;
    let _held = pace.hold(2 * job.task.ops.bytes());
    let view = View::of(job);
    let own_atoms = job.origins.is_none().then_some(job.grounding);
    let mut stage = Stage::new(&view, vec![true; view.ops.len()], own_atoms, pace).await?;
    stage
        .origins
        .iter_mut()
        .for_each(|op| *op = job.origin(*op));

    let mut live = vec![true; stage.origins.len()];
    let (mut pairs, mut thorough) = (None, false);
    let until = pace.spent().saturating_add(h2_work);
    if let Some(allowed) = pairs::prune(&stage.view(), &mut live, h2_work, pace).await? {
        thorough = pace.spent() < until;
        let mut names: Vec<FactId> = (0..stage.parts.vars.facts.len() as FactId).collect();
        if live.contains(&false) {
            let mut next = Stage::new(&stage.view(), live, None, pace).await?;
            next.origins
                .iter_mut()
                .for_each(|op| *op = stage.origins[*op as usize]);
            for (fate, old) in next.fates.iter().zip(0..) {
                if let Fate::Fact(new) = *fate {
                    names[new as usize] = old;
                }
            }
            stage = next;
        }
        pairs = Some((allowed, names));
    }
    let Stage {
        parts,
        start,
        goal,
        origins,
        ..
    } = stage;
    Ok(Refined {
        task: Task::new(parts, pace).await,
        start,
        goal,
        origins,
        pairs,
        thorough,
    })
}

impl Refined {
    /// The same run as `base`, on this task.
    pub fn job<'a>(&'a self, base: Job<'a>) -> Job<'a> {
        Job {
            task: &self.task,
            start: &self.start,
            goal: &self.goal,
            origins: Some(&self.origins),
            ..base
        }
    }

    /// Whether two facts are known never to hold together on the way from the start to the goal.
    pub fn mutex(&self, a: FactId, b: FactId) -> bool {
        let excluded = |(pairs, names): &(Pairs, Vec<FactId>)| {
            !pairs.allows(names[a as usize], names[b as usize])
        };
        (a != b && self.task.vars.var_id(a) == self.task.vars.var_id(b))
            || self.pairs.as_ref().is_some_and(excluded)
    }

    /// Whether h² ran to its end, so that more work on it would show no more.
    pub fn is_thorough(&self) -> bool {
        self.thorough
    }

    pub fn bytes(&self) -> usize {
        self.task.bytes()
            + size_of_val(&*self.origins)
            + self.pairs.as_ref().map_or(0, |pairs| pairs.0.bytes())
    }
}

/// What the analyses read of a task, which need not have its successor generator yet.
#[derive(Clone, Copy)]
struct View<'a> {
    vars: &'a Variables,
    ops: &'a Operators,
    rules: &'a [Rule],
    violations: &'a [Test],
    words: usize,
    start: &'a [u64],
    goal: &'a Guard,
}

impl<'a> View<'a> {
    fn of(
        Job {
            task, start, goal, ..
        }: Job<'a>,
    ) -> Self {
        let (rules, violations) = (&task.rules.rules, &task.constraints.violations);
        Self {
            vars: &task.vars,
            ops: &task.ops,
            rules,
            violations,
            words: task.words,
            start,
            goal,
        }
    }
}

/// The result of one rewriting.
struct Stage {
    parts: Parts,
    start: Vec<u64>,
    goal: Guard,
    origins: Vec<OpId>,
    fates: Vec<Fate>,
}

impl Stage {
    /// Rewrites a task with at most the `live` operators. If `atoms` names its facts, looks for
    /// invariants too.
    async fn new(
        view: &View<'_>,
        mut live: Vec<bool>,
        atoms: Option<&Grounding>,
        pace: &Pace,
    ) -> Result<Self, NoPlan> {
        let mut facts = live::reachable(view, &mut live, pace).await;
        let groups = match atoms {
            Some(grounding) => invariants::groups(view, grounding, &live, &facts, pace).await,
            None => Lists::default(),
        };
        let mutexes = Mutexes::new(groups, facts.len());
        let is_absurd = |facts: &[FactId]| {
            facts
                .iter()
                .zip(0..)
                .any(|(&fact, at)| mutexes.exclude(&facts[..at], fact))
        };
        let mut dropped = false;
        for op in view.ops.ids().filter(|_| mutexes.groups.len() > 0) {
            if live[op as usize] && is_absurd(&view.ops.pre[op]) {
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
        };

        let mut goal = Guard::TRUE;
        rewriter.guard(&view.goal.facts, &view.goal.rest, &mut goal);
        if goal.rest == Test::FALSE {
            return Err(NoPlan::Unsolvable);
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
                    stratum: rule.stratum,
                });
                pace.work(128).await;
            }
        }
        for violation in view.violations {
            // One that always holds is never new, and the goal already fails for it.
            parts.violations.extend(
                Some(rewriter.test(violation)).filter(|test| !matches!(test, Test::Constant(_))),
            );
            pace.work(64).await;
        }
        let Encoding {
            vars,
            fates,
            numbers,
            start,
            ..
        } = encoding;
        (parts.vars, parts.numbers, parts.words) = (vars, numbers, start.len());
        Ok(Self {
            parts,
            start,
            goal,
            origins,
            fates,
        })
    }

    fn view(&self) -> View<'_> {
        let Parts {
            vars,
            ops,
            rules,
            violations,
            words,
            ..
        } = &self.parts;
        View {
            vars,
            ops,
            rules,
            violations,
            words: *words,
            start: &self.start,
            goal: &self.goal,
        }
    }
}
