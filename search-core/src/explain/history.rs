//! Which steps of a plan made a condition true.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use super::resources::{bodies, resource, writes};
use crate::task::{Cursor, Field, Lists, OpId, Task, Test};

/// The states along a plan, kept as their differences so that a long plan takes little memory.
pub(super) struct History<'a> {
    task: &'a Task,
    start: Vec<u64>,
    /// For each resource, the steps that may have changed it, and the value that each left.
    changes: Lists<(usize, u64)>,
    bodies: Vec<Option<&'a Test>>,
    /// Room for a state, of which only what a test reads is filled in.
    partial: RefCell<Vec<u64>>,
}

impl<'a> History<'a> {
    pub fn new(task: &'a Task, start: &[u64], ops: &[OpId]) -> Self {
        let (mut cursor, mut changes) = (Cursor::new(task, start), Vec::new());
        let heads = task.rules.rules.iter().map(|rule| rule.head);
        let mut truths: Vec<bool> = heads
            .clone()
            .map(|head| task.vars.holds(head, start))
            .collect();
        for (at, &op) in ops.iter().enumerate() {
            let outcome = cursor.step(op);
            debug_assert!(matches!(outcome, Ok(Some(_))), "the plan has been checked");
            let state = cursor.state();
            let flipped = heads.clone().zip(&mut truths).filter_map(|(head, truth)| {
                (std::mem::replace(truth, task.vars.holds(head, state)) != *truth)
                    .then(|| task.vars.var_id(head))
            });
            let changed = writes(task, op).map(|write| write.0).chain(flipped);
            changes.extend(changed.map(|changed| (changed, (at, field(task, changed).get(state)))));
        }
        Self {
            task,
            start: start.to_vec(),
            bodies: bodies(task),
            changes: Lists::grouped(task.vars.vars.len() + task.words, changes.iter().copied()),
            partial: start.to_vec().into(),
        }
    }

    /// The last step before another that may have changed a resource, and the value that it left.
    fn last_change(&self, resource: u32, before: usize) -> Option<(usize, u64)> {
        let changes = &self.changes[resource];
        changes[..changes.partition_point(|change| change.0 < before)]
            .last()
            .copied()
    }

    /// Reads a test in the state before a step.
    fn read<T>(&self, test: &Test, step: usize, read: impl FnOnce(&[u64]) -> T) -> T {
        let mut state = self.partial.borrow_mut();
        test.for_each_read(&mut |what| {
            let resource = resource(self.task, what);
            let (field, change) = (field(self.task, resource), self.last_change(resource, step));
            field.set(
                &mut state,
                change.map_or(field.get(&self.start), |change| change.1),
            );
        });
        read(&state)
    }

    /// Whether a test holds before a step.
    pub fn holds(&self, test: &Test, step: usize) -> bool {
        self.read(test, step, |state| {
            test.holds(&self.task.vars, state) == Ok(true)
        })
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
            let latest = |&resource: &u32| Some(self.last_change(resource, *before)?.0);
            resources.iter().filter_map(latest).max()
        };
        let gap = |step: usize| self.read(need, step, |state| need.gap(&self.task.vars, state));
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

/// Where a resource lies in a state.
fn field(task: &Task, resource: u32) -> Field {
    let vars = &task.vars.vars;
    vars.get(resource as usize).map_or_else(
        || Field::whole(resource - vars.len() as u32),
        |var| var.field,
    )
}
