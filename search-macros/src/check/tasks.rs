//! Tasks, their methods, and the calls in those.

use proc_macro2::Ident;
use search_model::{self as model, Argument, CompoundTask, Condition, Number, Term};

use super::declarations::Namespace;
use super::effects::ROUND_IT;
use super::formula::Want;
use super::lower;
use super::resolved::{Extent, Method, Object, Task, Variable};
use super::scope::Checker;
use crate::names;
use crate::report::{Location, Report, did_you_mean};
use crate::syntax::tasks::{self, Subtask};
use crate::syntax::tree::{Entry, Expr, Kind, Problem};

const NO_TIME: &str = "tasks and time do not mix";

impl<'a> Checker<'a, '_> {
    /// Whether some method calls an operator.
    pub fn is_called(&self, operator: &str) -> bool {
        let mut methods = self
            .domain
            .syntax
            .tasks
            .iter()
            .flat_map(|task| &task.methods);
        methods.any(|method| Subtask::any_calls(&method.body, operator))
    }

    pub fn tasks(&mut self) {
        let (mut variants, mut callees) = (Namespace::default(), Namespace::default());
        for operator in &self.domain.operators {
            callees.admits(&operator.syntax.name, self.report);
        }
        for syntax in &self.domain.syntax.tasks {
            self.enter(&syntax.attrs);
            let (params, methods) = (self.variables(&syntax.params), Vec::new());
            if variants.admits_variant(&syntax.name, "Task", self.report)
                && callees.admits(&syntax.name, self.report)
            {
                self.domain.tasks.push(Task {
                    syntax,
                    params,
                    methods,
                });
            }
        }
        let errors = self.report.error_count();
        for at in 0..self.domain.tasks.len() {
            let task = self.task(at);
            self.domain.model.tasks.push(task);
        }
        let is_whole = self.domain.tasks.iter().all(|task| !task.syntax.is_broken);
        if is_whole && self.report.error_count() == errors {
            self.refuse_endless_tasks();
        }
        let mut operators = self.domain.model.operators.iter();
        if let (Some(task), Some(timed)) = (
            self.domain.tasks.first(),
            operators.find(|it| it.timing.is_some()),
        ) {
            let help = format!(
                "`{}` has a duration or another timed clause; remove that, or the tasks",
                timed.name
            );
            self.report.help(&task.syntax.name, NO_TIME, help);
        }
    }

    fn task(&mut self, at: usize) -> CompoundTask {
        let Task {
            syntax, ref params, ..
        } = self.domain.tasks[at];
        let (params, name) = (params.clone(), names::plain(&syntax.name));
        self.enter(&syntax.attrs);
        if syntax.methods.is_empty() && !syntax.is_broken {
            let help = "say how it is done, as in `method name { … }`";
            self.report
                .help(&syntax.name, format!("`{name}` has no method"), help);
        }
        let owner = (!syntax.methods.is_empty() && !syntax.is_broken).then_some(&syntax.name);
        let (mut taken, mut methods) = (Namespace::default(), Vec::new());
        self.with(&params, owner, |checker| {
            for method in &syntax.methods {
                checker.scope.attrs = if method.attrs.is_empty() {
                    &syntax.attrs
                } else {
                    &method.attrs
                };
                checker.scope.bulk = Default::default();
                let (own, lowered) = checker.method(method, &params);
                if taken.admits_variant(&method.name, "Method", checker.report) {
                    let (syntax, params) = (method, own);
                    checker.domain.tasks[at]
                        .methods
                        .push(Method { syntax, params });
                    methods.push(lowered);
                }
            }
            checker.scope.attrs = &syntax.attrs;
        });
        CompoundTask::new(name, lower::variables(&params), methods)
    }

    fn method(
        &mut self,
        syntax: &'a tasks::Method,
        shared: &[Variable],
    ) -> (Vec<Variable>, model::Method) {
        let own = self.variables_with_candidates(&syntax.params);
        for param in &own {
            let is_hidden =
                |other: &&Variable| names::plain(&other.name) == names::plain(&param.name);
            if let Some(first) = shared.iter().find(is_hidden) {
                self.report.duplicate(&first.name, &param.name);
            }
        }
        let is_clause = |it: &&Subtask| matches!(it, Subtask::Pre(..) | Subtask::Cost(..));
        let (head, body) = syntax
            .body
            .split_at(syntax.body.iter().take_while(is_clause).count());
        let (mut comparable, mut cost) = (Vec::new(), None);
        let (pre, body) = self.with(&own, Some(&syntax.name), |checker| {
            let mut pre = checker.among_candidates(&own);
            for clause in head {
                if let Subtask::Pre(_, parts) = clause {
                    pre.extend(checker.conditions(parts));
                    comparable.extend(parts);
                } else if let Subtask::Cost(word, amount) = clause
                    && cost.replace(checker.payment(amount)).is_some()
                {
                    let help = "add the two in one `cost` clause";
                    checker
                        .report
                        .help(word, "this method already has a cost", help);
                }
            }
            (pre, checker.subtasks(body))
        });
        self.refute(comparable);
        let (name, params) = (
            names::plain(&syntax.name),
            lower::variables(&[shared, &own].concat()),
        );
        let mut method = model::Method::new(name, params, Condition::And(pre), body);
        method.cost = cost.unwrap_or(method.cost);
        (own, method)
    }

    fn payment(&mut self, cost: &Expr) -> Number {
        if cost.is_negative_literal() {
            let help = "to favour this method, raise the costs of the others";
            self.report.help(cost.at, "a cost cannot be negative", help);
        }
        self.like_costs(cost, "costs")
    }

    fn subtasks(&mut self, body: &'a [Subtask]) -> Vec<model::Subtask> {
        self.scope.level += 1;
        let body = body.iter().filter_map(|it| self.subtask(it)).collect();
        self.scope.level -= 1;
        body
    }

    fn subtask(&mut self, subtask: &'a Subtask) -> Option<model::Subtask> {
        Some(match subtask {
            Subtask::Pre(word, parts) => return self.misplaced(word, parts, Want::Condition),
            Subtask::Cost(word, cost) => {
                return self.misplaced(word, std::slice::from_ref(cost), Want::Number);
            }
            Subtask::Call(name, args, at) => return self.call_of(name, args, *at),
            Subtask::Achieve(parts) => self.achieve(parts),
            Subtask::If(condition, then, otherwise) => model::Subtask::If(
                self.condition(condition),
                self.subtasks(then),
                self.subtasks(otherwise),
            ),
            Subtask::For(binder, body) => {
                let variables = self.variables_with_candidates(&binder.variables);
                let (filter, body) = self.with(&variables, None, |checker| {
                    let filter = |it: &mut Self| Some(it.condition(binder.filter.as_ref()?));
                    (checker.narrowed(&variables, filter), checker.subtasks(body))
                });
                model::Subtask::For(
                    lower::variables(&variables),
                    filter.unwrap_or(Condition::TRUE),
                    body,
                )
            }
            Subtask::AnyOrder(entries) => {
                model::Subtask::AnyOrder(self.subtasks(entries), Vec::new())
            }
        })
    }

    fn misplaced(&mut self, word: &Ident, parts: &[Expr], want: Want) -> Option<model::Subtask> {
        let message = format!("`{word}` is read where the method begins");
        self.report.help(
            word,
            message,
            "move it to the top of the method, before its first call",
        );
        parts.iter().for_each(|part| drop(self.value(part, want)));
        None
    }

    fn achieve(&mut self, parts: &'a [Expr]) -> model::Subtask {
        let mut parts: Vec<_> = self.conditions(parts);
        model::Subtask::Achieve(match parts.len() {
            1 => parts.remove(0),
            _ => Condition::And(parts),
        })
    }

    fn call_of(&mut self, name: &Ident, args: &'a [Expr], at: Location) -> Option<model::Subtask> {
        let text = names::plain(name);
        let operators = self
            .domain
            .operators
            .iter()
            .map(|it| (&it.syntax.name, &it.params));
        let tasks = self
            .domain
            .tasks
            .iter()
            .map(|it| (&it.syntax.name, &it.params));
        let mut callees = operators.chain(tasks).enumerate();
        let found = callees.find(|(_, (name, _))| names::plain(name) == text);
        let found = found.map(|(id, (_, params))| (id, params.clone()));
        match found {
            None if text == "achieve" && !args.is_empty() => return Some(self.achieve(args)),
            None => self.unknown_callee(name),
            Some((_, ref params)) if params.len() != args.len() => {
                let takes = search_model::plural::counted(params.len(), "argument");
                let takes = if params.is_empty() {
                    "no arguments"
                } else {
                    &takes
                };
                let message = format!("`{text}` takes {takes}, but is given {}", args.len());
                let params: Vec<_> = params.iter().map(|it| self.declaration(it)).collect();
                self.report.help(
                    at,
                    message,
                    format!("it is declared as `{text}({})`", params.join(", ")),
                );
            }
            Some((id, params)) => {
                let args = args
                    .iter()
                    .zip(&params)
                    .map(|(arg, param)| self.argument(arg, param));
                let args = args
                    .collect::<Vec<_>>()
                    .into_iter()
                    .collect::<Option<_>>()?;
                return Some(match id.checked_sub(self.domain.operators.len()) {
                    Some(task) => model::Subtask::Task(task as u32, args),
                    None => model::Subtask::Operator(id as u32, args),
                });
            }
        }
        args.iter()
            .for_each(|arg| drop(self.value(arg, Want::Operand)));
        None
    }

    fn declaration(&self, param: &Variable) -> String {
        let extent = match param.extent {
            Extent::Objects(ty) => self.type_name(ty),
            Extent::Integers {
                count: u32::MAX, ..
            } => "i64".to_owned(),
            Extent::Integers { first, count } => {
                format!("{first}..={}", first + i64::from(count - 1))
            }
            Extent::Unknown => "_".to_owned(),
        };
        format!("{}: {extent}", names::plain(&param.name))
    }

    fn unknown_callee(&mut self, name: &Ident) {
        let (text, syntax) = (names::plain(name), self.domain.syntax);
        let operators = syntax.operators.iter().map(|it| &it.name);
        let known = operators.chain(syntax.tasks.iter().map(|it| &it.name));
        let known: Vec<_> = known.map(names::plain).collect();
        let words = known
            .iter()
            .map(String::as_str)
            .chain(["achieve", "any_order"]);
        let mut methods = syntax
            .tasks
            .iter()
            .flat_map(|task| task.methods.iter().map(move |it| (task, it)));
        let help = if self.symbol_ids.contains_key(&text) {
            format!("`{text}` is state; to make a condition hold, write `achieve` before it")
        } else if let Some((task, _)) = methods.find(|(_, it)| names::plain(&it.name) == text) {
            format!(
                "`{text}` is a method; call its task, `{}`",
                names::plain(&task.name)
            )
        } else if text == "achieve" {
            "give it a condition, as in `achieve fed;`".to_owned()
        } else {
            names::closest(&text, words)
                .map_or_else(|| "declare it with `op` or `task`".to_owned(), did_you_mean)
        };
        self.report
            .help(name, format!("unknown operator or task `{text}`"), help);
    }

    fn argument(&mut self, arg: &Expr, param: &Variable) -> Option<Argument> {
        match param.extent {
            Extent::Objects(ty) => self.object(arg, ty).map(passed),
            Extent::Integers { first, count } => {
                let number = self.integer(arg, ROUND_IT);
                if let Kind::Integer(value, _) = arg.bare().kind
                    && !(0..count.into()).contains(&(value - i128::from(first)))
                {
                    let last = first + i64::from(count - 1);
                    let message = format!(
                        "{value} is outside the range of `{}`",
                        names::plain(&param.name)
                    );
                    self.report
                        .help(arg.at, message, format!("it takes {first} to {last}"));
                }
                Some(Argument::Number(number))
            }
            Extent::Unknown => {
                self.value(arg, Want::Operand);
                None
            }
        }
    }

    /// Reports each task that can never end, unless that is only the fault of those that it calls.
    fn refuse_endless_tasks(&mut self) {
        let tasks = &self.domain.model.tasks;
        let ends = CompoundTask::can_end(tasks);
        let is_recursive = CompoundTask::are_recursive(tasks);
        for at in (0..tasks.len()).filter(|&at| !ends[at] && is_recursive[at]) {
            let name = &self.domain.tasks[at].syntax.name;
            let message = format!(
                "`{}` can never end: each of its methods calls a task that cannot",
                tasks[at].name
            );
            self.report.help(
                name,
                message,
                "add a method for when there is nothing more to do",
            );
        }
    }
}

fn passed(object: Object) -> Argument {
    match object {
        Object::Variable(slot) => Argument::Term(Term::Variable(slot)),
        Object::Variant(id) => Argument::Term(Term::Object(id as u32)),
        Object::Read(atom) => Argument::Read(
            atom.symbol as u32,
            atom.args.into_iter().map(passed).collect(),
        ),
    }
}

/// Refuses a problem that has both tasks and events or deadlines.
pub fn problem(problem: &Problem, report: &mut Report) {
    fn has_event(entry: &Entry) -> bool {
        match entry {
            Entry::Event(..) => true,
            Entry::Control(control) => control
                .branches
                .iter()
                .flat_map(|it| &it.body)
                .any(has_event),
            _ => false,
        }
    }
    fn has_deadline(part: &Expr) -> bool {
        match &part.bare().kind {
            Kind::Due(..) => true,
            Kind::And(parts) => parts.iter().any(has_deadline),
            Kind::Quantified(_, _, body) => has_deadline(body),
            Kind::Control(control) => control
                .branches
                .iter()
                .flat_map(|it| &it.body)
                .any(has_deadline),
            _ => false,
        }
    }
    if let Some((word, _)) = &problem.tasks
        && (problem.init.iter().any(has_event) || problem.goal.iter().any(has_deadline))
    {
        report.help(
            word,
            NO_TIME,
            "remove this problem's events and deadlines, or its tasks",
        );
    }
}
