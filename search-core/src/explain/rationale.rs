//! What each step of a plan is for, and which steps can run at the same time.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::model::Update;
use crate::situation::Situation;
use crate::task::{Lists, OpId, Read, Scratch, Task, Test, Write};

/// One step making true something that a later step, or the goal, needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Link {
    /// The position of the step that provides it.
    pub from: usize,
    /// The position of the step that needs it, or `None` for the goal.
    pub to: Option<usize>,
    /// What is needed, as the macros spell it.
    pub condition: String,
}

/// What each step of a plan is for, and which steps must wait for which. It prints as a list.
///
/// ```
/// use search_core::prelude::*;
///
/// ops! {
///     mod kitchen {
///         state { water; cup; tea; }
///         op boil() { add: water; }
///         op fetch() { add: cup; }
///         op pour() { pre: water, cup; add: tea; }
///     }
/// }
/// problem! { struct Break for kitchen { goal: tea; } }
///
/// let problem = Break::new()?;
/// let rationale = problem.why_this(problem.solve()?.actions())?;
/// assert_eq!(rationale.stages(), [vec![0, 1], vec![2]]);
/// assert_eq!(rationale.to_string(), "\
/// 1. boil gives `water` to step 3
/// 2. fetch gives `cup` to step 3
/// 3. pour gives `tea` to the goal");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rationale {
    steps: Vec<String>,
    links: Vec<Link>,
    waits: Vec<Vec<usize>>,
}

impl Rationale {
    /// Every link, in the order of the steps that provide them. Whatever holds from the start has
    /// none. A number that is built up has one from each step that brought it nearer.
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The earlier steps that must end before this one begins: those that provide for it, and
    /// those that it would disturb. Every order that respects this is a plan with the same end.
    ///
    /// # Panics
    /// If the plan has no such step.
    pub fn waits_for(&self, step: usize) -> &[usize] {
        &self.waits[step]
    }

    /// The steps in groups, each as early as it can be. Those of one group are independent, so they
    /// can run in any order or at the same time.
    pub fn stages(&self) -> Vec<Vec<usize>> {
        let (mut stages, mut stage_of) = (Vec::<Vec<usize>>::new(), Vec::<usize>::new());
        for (step, waits) in self.waits.iter().enumerate() {
            let stage = waits
                .iter()
                .map(|&earlier| stage_of[earlier] + 1)
                .max()
                .unwrap_or(0);
            stage_of.push(stage);
            stages.resize(stages.len().max(stage + 1), Vec::new());
            stages[stage].push(step);
        }
        stages
    }

    /// Explains operators that are known to be a plan.
    pub(crate) fn new(situation: &Situation, ops: &[OpId]) -> Self {
        let grounding = &situation.goal.grounding;
        let history = History::new(&grounding.task, &situation.packed_start(), ops);
        let mut links = Vec::new();
        for at in 0..=ops.len() {
            let mut needs = ops.get(at).map_or_else(
                || grounding.conjuncts(situation.goal(), &[]),
                |&op| grounding.preconditions(op),
            );
            let whens = ops
                .get(at)
                .and_then(|&op| grounding.task.ops.extra(op))
                .into_iter()
                .flat_map(|extra| &extra.whens);
            needs.extend(
                whens
                    .map(|when| &when.test)
                    .filter(|test| history.holds(test, at))
                    .cloned(),
            );
            let mut seen = FxHashSet::default();
            for need in needs.iter().filter(|&need| seen.insert(need)) {
                let to = (at < ops.len()).then_some(at);
                links.extend(history.providers(need, at).into_iter().map(|from| Link {
                    from,
                    to,
                    condition: grounding.test_name(need),
                }));
            }
        }
        links.sort_by_key(|link| link.from);
        let steps = ops.iter().map(|&op| grounding.step_name(op)).collect();
        Self {
            steps,
            links,
            waits: waits(&grounding.task, ops),
        }
    }
}

impl fmt::Display for Rationale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut links = self.links.iter().peekable();
        for (at, step) in self.steps.iter().enumerate() {
            write!(f, "{}{}. {step}", if at == 0 { "" } else { "\n" }, at + 1)?;
            let mut lead = " gives";
            while let Some(link) = links.next_if(|link| link.from == at) {
                write!(f, "{lead} `{}` to ", link.condition)?;
                match link.to {
                    Some(to) => write!(f, "step {}", to + 1)?,
                    None => f.write_str("the goal")?,
                }
                lead = ",";
            }
        }
        Ok(())
    }
}

/// A variable or, numbered after those, a word.
fn resource(task: &Task, read: Read) -> u32 {
    match read {
        Read::Needs(fact) | Read::Variable(fact) => task.vars.var_id(fact),
        Read::Number(word) => task.vars.vars.len() as u32 + word,
    }
}

/// What an operator may write, and whether it only adds to it.
fn writes(task: &Task, op: OpId) -> impl Iterator<Item = (u32, bool)> {
    let numbers = task
        .ops
        .extra(op)
        .into_iter()
        .flat_map(|extra| extra.writes())
        .filter_map(|write| match *write {
            Write::Update(word, update, _) => Some((Read::Number(word), update != Update::Set)),
            _ => None,
        });
    let facts = task
        .ops
        .possible_effects(op)
        .map(|fact| (Read::Variable(fact), false));
    facts
        .chain(numbers)
        .map(move |(target, adds)| (resource(task, target), adds))
}

/// The states along a plan.
struct History<'a> {
    task: &'a Task,
    states: Lists<u64>,
    /// For each resource, the steps that may have changed it.
    changes: Lists<usize>,
}

impl<'a> History<'a> {
    fn new(task: &'a Task, start: &[u64], ops: &[OpId]) -> Self {
        let (mut states, mut next, mut changes) = (Lists::default(), start.to_vec(), Vec::new());
        states.push(start.iter().copied());
        for (at, &op) in ops.iter().enumerate() {
            let before = &states[at as u32];
            let outcome = task.try_step(op, before, &mut next, &mut Scratch::default());
            debug_assert!(matches!(outcome, Ok(Some(_))), "the plan has been checked");
            let heads = task.rules.rules.iter().map(|rule| rule.head);
            let flipped =
                heads.filter(|&head| task.vars.holds(head, before) != task.vars.holds(head, &next));
            changes.extend(
                writes(task, op)
                    .map(|write| write.0)
                    .chain(flipped.map(|head| task.vars.var_id(head)))
                    .map(|changed| (changed, at)),
            );
            states.push(next.iter().copied());
        }
        Self {
            task,
            states,
            changes: Lists::grouped(task.vars.vars.len() + task.words, changes.iter().copied()),
        }
    }

    /// Whether a test holds before a step.
    fn holds(&self, test: &Test, step: usize) -> bool {
        test.holds(&self.task.vars, &self.states[step as u32]) == Ok(true)
    }

    /// The last step before `user` that made `need` true, and those before it that came nearer.
    fn providers(&self, need: &Test, user: usize) -> Vec<usize> {
        let mut resources = Vec::new();
        need.for_each_read(&mut |read| resources.push(resource(self.task, read)));
        let last_change = |before: &usize| {
            let latest = |&resource: &u32| {
                let steps = &self.changes[resource];
                steps[..steps.partition_point(|step| step < before)]
                    .last()
                    .copied()
            };
            resources.iter().filter_map(latest).max()
        };
        let gap = |step: usize| need.gap(&self.task.vars, &self.states[step as u32]);
        let changes = std::iter::successors(last_change(&user), last_change);
        let unmet = changes
            .skip_while(|&step| self.holds(need, step))
            .take_while(|&step| !self.holds(need, step));
        // Only a comparison can be nearly true.
        let unmet = unmet.take(if matches!(need, Test::Within { .. } | Test::Compare(..)) {
            usize::MAX
        } else {
            1
        });
        unmet
            .filter(|&step| self.holds(need, step + 1) || gap(step + 1) < gap(step))
            .collect()
    }
}

/// How a step uses a resource. Steps that use it alike may overlap, unless they write it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Read,
    Accumulate,
    #[default]
    Write,
}

/// The latest steps to use a resource in one way, and those just before them.
#[derive(Clone, Default)]
struct Users {
    access: Access,
    latest: Vec<usize>,
    earlier: Vec<usize>,
}

fn waits(task: &Task, ops: &[OpId]) -> Vec<Vec<usize>> {
    let mut bodies = vec![None; task.vars.vars.len() + task.words];
    for rule in &task.rules.rules {
        bodies[task.vars.var_id(rule.head) as usize] = Some(&rule.body);
    }
    // Reading a derived fact is reading all that it is derived from.
    let sources = |mut open: Vec<Read>| {
        let mut seen = FxHashSet::default();
        while let Some(resource) = open.pop().map(|read| resource(task, read)) {
            if seen.insert(resource) {
                bodies[resource as usize]
                    .iter()
                    .for_each(|body| body.for_each_read(&mut |read| open.push(read)));
            }
        }
        seen
    };
    let mut watched = Lists::default();
    for violation in &task.constraints.violations {
        let mut reads = Vec::new();
        violation.for_each_read(&mut |read| reads.push(read));
        watched.push(sources(reads));
    }
    let watchers = watched.inverted(bodies.len());

    let mut users = vec![Users::default(); bodies.len()];
    let waits_of = |(step, &op): (usize, &OpId)| {
        let mut reads: Vec<Read> = task.ops.pre[op].iter().copied().map(Read::Needs).collect();
        task.ops
            .extra(op)
            .iter()
            .for_each(|extra| extra.for_each_read(&mut |read| reads.push(read)));
        let mut uses: Vec<_> = sources(reads)
            .into_iter()
            .map(|resource| (resource, Access::Read))
            .collect();
        for (resource, adds) in writes(task, op) {
            uses.push((
                resource,
                if adds {
                    Access::Accumulate
                } else {
                    Access::Write
                },
            ));
            // Whether the step is allowed depends on all that such a constraint reads.
            uses.extend(
                watchers[resource]
                    .iter()
                    .flat_map(|&violation| &watched[violation])
                    .map(|&read| (read, Access::Read)),
            );
        }
        uses.sort_unstable();
        uses.dedup();
        let mut waits = Vec::new();
        for ways in uses.chunk_by(|a, b| a.0 == b.0) {
            let (users, access) = (
                &mut users[ways[0].0 as usize],
                if ways.len() == 1 {
                    ways[0].1
                } else {
                    Access::Write
                },
            );
            if access != users.access || access == Access::Write {
                (users.earlier, users.access) = (std::mem::take(&mut users.latest), access);
            }
            waits.extend_from_slice(&users.earlier);
            users.latest.push(step);
        }
        waits.sort_unstable();
        waits.dedup();
        waits
    };
    ops.iter().enumerate().map(waits_of).collect()
}
