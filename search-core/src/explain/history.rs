//! Which steps of a plan made a condition true.

use rustc_hash::FxHashSet;

use super::resources::{bodies, resource, writes};
use crate::task::{Lists, OpId, Scratch, Task, Test};

/// The states along a plan.
pub(super) struct History<'a> {
    task: &'a Task,
    states: Lists<u64>,
    /// For each resource, the steps that may have changed it.
    changes: Lists<usize>,
    bodies: Vec<Option<&'a Test>>,
}

impl<'a> History<'a> {
    pub fn new(task: &'a Task, start: &[u64], ops: &[OpId]) -> Self {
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
            bodies: bodies(task),
            changes: Lists::grouped(task.vars.vars.len() + task.words, changes.iter().copied()),
        }
    }

    /// Whether a test holds before a step.
    pub fn holds(&self, test: &Test, step: usize) -> bool {
        test.holds(&self.task.vars, &self.states[step as u32]) == Ok(true)
    }

    /// Each step that provided some part of `needs` for the step `user`, with that part.
    pub fn supports<'t>(&'t self, needs: &'t [Test], user: usize) -> Vec<(usize, &'t Test)> {
        let (mut found, mut seen, mut credited) =
            (Vec::new(), FxHashSet::default(), FxHashSet::default());
        // Each with whether it lies inside a derived fact.
        let mut open: Vec<_> = needs.iter().rev().map(|need| (need, false)).collect();
        while let Some((need, is_inner)) = open.pop() {
            if !seen.insert(need) {
                continue;
            }
            if let Test::And(parts) = need {
                open.extend(parts.iter().rev().map(|part| (part, is_inner)));
                continue;
            }
            let providers = self.providers(need, user);
            match need {
                _ if providers.is_empty() => {}
                Test::Or(cases) => {
                    let case = cases.iter().find(|case| self.holds(case, user));
                    open.extend(case.map(|case| (case, is_inner)));
                }
                _ => {
                    // The step that completes a derived fact is credited with that, and not again.
                    let fresh = providers
                        .into_iter()
                        .filter(|&step| credited.insert(step) || !is_inner);
                    found.extend(fresh.map(|step| (step, need)));
                    if let &Test::Fact(fact) = need {
                        let body = self.bodies[self.task.vars.var_id(fact) as usize];
                        open.extend(
                            body.filter(|body| self.holds(body, user))
                                .map(|body| (body, true)),
                        );
                    }
                }
            }
        }
        found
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
