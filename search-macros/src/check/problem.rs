//! The mistakes in a `problem!` that show without its domain. Names and types are left to rustc.

use std::collections::HashSet;

use super::contradiction::{self, spelling};
use super::time::deadlines;
use crate::names;
use crate::report::Report;
use crate::syntax::tree::{Entry, Expr, Kind, Preference, Problem};

pub fn problem(problem: &Problem, report: &mut Report) {
    for entries in [&problem.objects, &problem.given] {
        for (at, (name, _)) in entries.iter().enumerate() {
            if let Some((first, _)) = entries[..at]
                .iter()
                .find(|(other, _)| names::plain(other) == names::plain(name))
            {
                report.duplicate(first, name);
            }
        }
    }
    super::tasks::problem(problem, report);
    init(&problem.init, report);
    goal(&problem.goal, report);
    (problem.goal.iter()).for_each(|part| deadlines(part, None, report));
    for wish in Preference::conditions(&problem.wishes) {
        contradiction::in_goal("this wish", std::slice::from_ref(wish), report);
        deadlines(wish, Some("in a wish"), report);
    }
}

fn init(entries: &[Entry], report: &mut Report) {
    let mut given = HashSet::new();
    for entry in entries {
        match entry {
            Entry::Fact(_) | Entry::Denial(_) => {}
            Entry::Event(_, changes) => init(changes, report),
            Entry::Value(state, _) => {
                if let Some(text) = spelling(state)
                    && let Some(text) = given.replace(text)
                {
                    report.help(
                        state.at,
                        format!("`{text}` is given a value twice"),
                        "remove one of the two",
                    );
                }
            }
            Entry::Control(control) => control
                .branches
                .iter()
                .for_each(|branch| init(&branch.body, report)),
        }
    }
}

fn goal(parts: &[Expr], report: &mut Report) {
    contradiction::in_goal("this goal", parts, report);
    for part in parts {
        if let Kind::Control(control) = &part.kind {
            control
                .branches
                .iter()
                .for_each(|branch| goal(&branch.body, report));
        }
    }
}
