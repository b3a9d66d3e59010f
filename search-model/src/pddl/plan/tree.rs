//! Plans with their decompositions, in the format of the hierarchical competitions.
//!
//! ```text
//! ==>
//! 0 drive truck a b
//! root 1
//! 1 deliver parcel b -> by-road 0
//! <==
//! ```

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::Vocabulary;
use crate::eval::interleaved::{Kind, Node};
use crate::meter::Meter;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::names::Names;
use crate::pddl::syntax::{Folded, Word};
use crate::pddl::{Error, ErrorKind, Source};
use crate::{Args, Decomposition, Instance, Mark, Step, Variable};

const OPENING: &str = "==>";
const CLOSING: &str = "<==";
/// The task that the PANDA planners put above a problem's own.
const TOP: &str = "__top";

/// A plan and its decomposition, in the competitions' format. The steps of an `achieve` count as
/// subtasks of its method.
///
/// ```
/// # use search_core::{pddl, prelude::*};
/// # ops! { mod camp { state { fed; } op eat() { add: fed; } task dine() { method now { eat(); } } } }
/// # problem! { struct Lunch for camp { tasks: dine(); } }
/// let lunch = Lunch::new()?;
/// let text = pddl::write_tree(lunch.situation().instance(), lunch.solve()?.decomposition().unwrap());
/// assert_eq!(text, "==>\n0 eat\nroot 1\n1 dine -> now 0\n<==\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Panics
/// Panics if the decomposition is not one of `instance`.
#[must_use]
pub fn write_tree(instance: &Instance, tree: &Decomposition) -> String {
    let (names, domain) = (Names::of(instance), &instance.domain);
    let call = |text: &mut String, id: usize, name: &str, params: &[Variable], args: &[u32]| {
        _ = write!(text, "{id} {name}");
        for (param, &arg) in params.iter().zip(args) {
            text.extend([" ", &names.binding(param.extent, arg)]);
        }
    };
    let (mut text, mut root, mut tasks) = (format!("{OPENING}\n"), String::new(), String::new());
    let (mut next_step, mut next_task) = (0, tree.steps().count());
    // Each mark that has not ended, with its id and where its children begin.
    let (mut open, mut children) = (Vec::new(), Vec::new());
    for mark in tree.marks() {
        match mark {
            Mark::Step(step) => {
                let operator = step.operator as usize;
                let params = &domain.operators[operator].params;
                call(
                    &mut text,
                    next_step,
                    &names.operators[operator],
                    params,
                    step.args,
                );
                text.push('\n');
                children.push(next_step);
                next_step += 1;
            }
            Mark::Task { .. } => {
                children.push(next_task);
                open.push((mark, next_task, children.len()));
                next_task += 1;
            }
            Mark::Root(_) | Mark::Achieve { .. } => open.push((mark, 0, children.len())),
            Mark::Turn(_) => {}
            Mark::End => {
                let (begun, id, first) = open.pop().expect("what ends has begun");
                let line = match begun {
                    Mark::Task { task, method, args } => {
                        let (name, methods) = &names.tasks[task as usize];
                        call(
                            &mut tasks,
                            id,
                            name,
                            &domain.tasks[task as usize].params,
                            args,
                        );
                        tasks.extend([" -> ", &methods[method as usize]]);
                        &mut tasks
                    }
                    Mark::Root(_) => &mut root,
                    _ => continue,
                };
                (children.drain(first..)).for_each(|child| _ = write!(line, " {child}"));
                line.push('\n');
            }
        }
    }
    text.extend(["root", &root, &tasks, CLOSING, "\n"]);
    text
}

/// The steps of a plan file that has a decomposition.
pub fn read_tree_steps(instance: &Instance, plan: &Source) -> Result<Vec<Step>, Error> {
    Ok(read_tree(instance, plan, &Meter::default())?.0)
}

/// The steps of a plan file, and its nodes with the root last.
pub(in crate::pddl) fn read_tree(
    instance: &Instance,
    plan: &Source,
    meter: &Meter,
) -> Result<(Vec<Step>, Vec<Node>), Error> {
    let (names, plan) = (Names::of(instance), Folded::new(plan, meter)?);
    let reader = TreeReader {
        vocabulary: Vocabulary::new(instance, &names),
        tasks: names.tasks.iter().map(|it| &*it.0).zip(0..).collect(),
        names: &names,
    };
    plan.locate(reader.read(&plan.text, meter))
}

struct TreeReader<'a> {
    vocabulary: Vocabulary<'a>,
    tasks: FxHashMap<&'a str, u32>,
    names: &'a Names<'a>,
}

impl TreeReader<'_> {
    fn read(&self, text: &str, meter: &Meter) -> Checked<(Vec<Step>, Vec<Node>)> {
        let lacking = |what: &str| {
            let message = format!("the problem has tasks, so the plan needs {what}");
            Mistake::new(ErrorKind::Syntax, 0..0, message)
        };
        // A planner may print other things around its plan.
        let opening = text
            .rfind(OPENING)
            .ok_or_else(|| lacking("its decomposition, after a line `==>`"))?;
        let body = text[opening + OPENING.len()..]
            .split(CLOSING)
            .next()
            .unwrap_or_default();
        let (mut steps, mut nodes, mut ids) = (Vec::new(), Vec::new(), FxHashMap::default());
        // The children of each node, as a range of `listed`.
        let (mut listed, mut ranges, mut root, mut words) =
            (Vec::new(), Vec::new(), None, Vec::new());
        let mut top = None;
        for line in body.split(['\n', '\r']) {
            meter.hold(4 * line.len() + size_of::<Node>())?;
            let line = line.split(';').next().unwrap_or_default();
            let pieces = line.split(|it: char| it.is_whitespace() || "(),[]".contains(it));
            words.clear();
            words.extend(
                pieces
                    .filter(|it| !it.is_empty())
                    .map(|it| Word::inside(text, it)),
            );
            let Some((&id, rest)) = words.split_first() else {
                continue;
            };
            let first = listed.len();
            if id.text == "root" {
                listed.extend_from_slice(rest);
                if root.replace(first..listed.len()).is_some() {
                    return Err(id.mistake(ErrorKind::Syntax, "`root` is given twice".to_owned()));
                }
                continue;
            }
            let arrow = rest.iter().position(|word| word.text == "->");
            let kind = match rest.split_at(arrow.unwrap_or(rest.len())) {
                ([name, args @ ..], []) => {
                    let step = self.vocabulary.call(*name, args.iter().copied().map(Ok));
                    steps.push(step.map_err(|mistake| mistake.in_step(steps.len() + 1))?);
                    Kind::Step(steps.len() - 1)
                }
                ([name], [_, _, children @ ..])
                    if name.text == TOP && top.is_none() && !self.tasks.contains_key(TOP) =>
                {
                    listed.extend_from_slice(children);
                    top = Some((id, first..listed.len()));
                    continue;
                }
                ([name, args @ ..], [_, method, children @ ..]) => {
                    listed.extend_from_slice(children);
                    self.task(*name, args, *method)?
                }
                _ => {
                    let message =
                        "expected `ID ACTION ARGUMENTS` or `ID TASK ARGUMENTS -> METHOD IDS`";
                    return Err(id.mistake(ErrorKind::Syntax, message.to_owned()));
                }
            };
            if ids.insert(id.text, nodes.len() as u32).is_some() {
                return Err(id.invalid(format!("the id `{}` is given twice", id.text)));
            }
            let children = Args::new();
            nodes.push(Node { kind, children });
            ranges.push(first..listed.len());
        }
        let root = root.ok_or_else(|| lacking("a line that begins with `root`"))?;
        ranges.push(match (top, &listed[root.clone()]) {
            (None, _) => root,
            (Some((id, children)), [only]) if only.text == id.text => children,
            (Some((id, _)), _) => return Err(id.invalid(format!("`{TOP}` must be the only root"))),
        });
        let (kind, children) = (Kind::Root, Args::new());
        nodes.push(Node { kind, children });
        let mut has_parent = vec![false; nodes.len()];
        for (node, range) in nodes.iter_mut().zip(ranges) {
            for child in &listed[range] {
                let unknown = || child.invalid(format!("no line has the id `{}`", child.text));
                let &id = ids.get(child.text).ok_or_else(unknown)?;
                if std::mem::replace(&mut has_parent[id as usize], true) {
                    return Err(child.invalid(format!("`{}` is a subtask twice", child.text)));
                }
                node.children.push(id);
            }
        }
        Ok((steps, nodes))
    }

    fn task(&self, name: Word<'_>, args: &[Word<'_>], method: Word<'_>) -> Checked<Kind> {
        let unknown = || name.unknown("task", self.tasks.keys().copied());
        let &task = self.tasks.get(name.text).ok_or_else(unknown)?;
        let methods = self.names.tasks[task as usize].1.iter().map(|it| &**it);
        let unknown = || method.unknown(&format!("method of `{}`,", name.text), methods.clone());
        let method = methods
            .clone()
            .position(|it| it == method.text)
            .ok_or_else(unknown)? as u32;
        let params = &self.vocabulary.instance.domain.tasks[task as usize].params;
        let args = self
            .vocabulary
            .arguments(name, params, args.iter().copied().map(Ok))?;
        Ok(Kind::Task { task, method, args })
    }
}
