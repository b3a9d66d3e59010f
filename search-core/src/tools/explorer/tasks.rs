//! `tasks` and `tree`.

use super::names::{read, unknown};
use super::planning::NO_PLAN;
use super::{Answer, Explorer, MOST_LINES, Moment, refusal};
use crate::Cancel;
use crate::model::{Argument, Condition, Extent, Method, Number, Subtask, Term, applied};
use crate::tools::pattern::Sexp;

impl Explorer {
    pub(super) fn tasks(&mut self, text: &str) -> Answer {
        if !text.is_empty() {
            let calls = read(text)?.into_iter().map(|item| self.call(&item));
            let tasks = Method::new(
                "tasks",
                Vec::new(),
                Condition::TRUE,
                calls.collect::<Answer<_>>()?,
            );
            let next = Moment {
                problem: self.now.problem.performing(tasks).map_err(refusal)?,
                state: self.now.state.clone(),
                plan: None,
            };
            self.advance(format!("tasks {text}"), next);
        }
        Ok(match self.now.problem.tasks() {
            None => "there are no tasks, so a plan may take any steps".to_owned(),
            Some(tasks) if tasks.body.is_empty() => "there is nothing to do".to_owned(),
            Some(tasks) => shortened(tasks.body.iter().map(|it| self.listed(it, tasks))),
        })
    }

    fn call(&self, item: &Sexp) -> Answer<Subtask> {
        let words = item.as_list().unwrap_or(std::slice::from_ref(item));
        let (name, args) = words.split_first().ok_or(refusal("expected a task"))?;
        let (name, tasks) = (name.to_string(), &self.names.instance().domain.tasks);
        let known = tasks.iter().map(|task| &*task.name);
        let at = super::names::position(&name, known.clone())
            .ok_or_else(|| unknown("a task", &name, known))?;
        let extents: Vec<_> = tasks[at].params.iter().map(|param| param.extent).collect();
        let bindings = self.names.bindings(&tasks[at].name, &extents, args)?;
        let args = extents
            .iter()
            .zip(bindings)
            .map(|(extent, binding)| match *extent {
                Extent::Objects(_) => Argument::Term(Term::Object(binding)),
                Extent::Integers { first, .. } => {
                    Argument::Number(Number::Constant(first + i64::from(binding)))
                }
            });
        Ok(Subtask::Task(at as u32, args.collect()))
    }

    /// An entry of a problem's own tasks.
    fn listed(&self, subtask: &Subtask, root: &Method) -> String {
        let (instance, domain) = (self.names.instance(), &self.names.instance().domain);
        let call = |name: &str, args: &[Argument]| {
            applied(name, args.iter().map(|it| self.argument(it, root)))
        };
        let all = |entries: &[Subtask]| {
            Vec::from_iter(entries.iter().map(|it| self.listed(it, root))).join(", ")
        };
        match subtask {
            Subtask::Operator(at, args) => call(&domain.operators[*at as usize].name, args),
            Subtask::Task(at, args) => call(&domain.tasks[*at as usize].name, args),
            Subtask::Achieve(condition) => format!(
                "achieve {}",
                instance.condition_name(condition, &root.params, &[])
            ),
            Subtask::InOrder(entries) => format!("{{ {} }}", all(entries)),
            Subtask::AnyOrder(entries, before) if before.is_empty() => {
                format!("any_order {{ {} }}", all(entries))
            }
            Subtask::AnyOrder(entries, _) => format!("partly ordered {{ {} }}", all(entries)),
            Subtask::If(..) => "if …".to_owned(),
            Subtask::For(..) => "for …".to_owned(),
        }
    }

    fn argument(&self, arg: &Argument, root: &Method) -> String {
        let instance = self.names.instance();
        match arg {
            Argument::Term(Term::Object(object)) => instance.host.object_name(*object),
            Argument::Term(Term::Variable(slot)) => {
                format!("?{}", root.params[*slot as usize].name)
            }
            Argument::Read(symbol, args) => applied(
                &instance.domain.symbol(*symbol).name,
                args.iter().map(|it| self.argument(it, root)),
            ),
            Argument::Number(number) => {
                number.literal().map_or("…".to_owned(), |it| it.to_string())
            }
        }
    }

    pub(super) fn tree(&mut self, cancel: &Cancel) -> Answer {
        if self.now.problem.tasks().is_none() {
            return Err(refusal("there are no tasks, so a plan has no tree"));
        }
        let plan = self.current_plan(cancel)?.ok_or(refusal(NO_PLAN))?;
        let tree = plan.tree.as_ref().expect("a plan for tasks has a tree");
        let (outline, mut steps) = (tree.to_string(), 0..);
        let mut nodes = tree.nodes().iter();
        let lines = outline.lines().map(|line| {
            let is_step = matches!(nodes.next(), Some((_, crate::Node::Step(_))));
            let is_next = is_step && steps.next() == Some(plan.taken);
            format!("{line}{}", if is_next { "  [next]" } else { "" })
        });
        Ok(shortened(lines))
    }
}

fn shortened(mut lines: impl Iterator<Item = String>) -> String {
    let text = Vec::from_iter(lines.by_ref().take(MOST_LINES)).join("\n");
    match lines.count() {
        0 => text,
        more => format!("{text}\n… and {more} more"),
    }
}
