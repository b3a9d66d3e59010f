//! HDDL's tasks and methods, and a problem's `:htn`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Context;
use super::formula::variable_list;
use super::network::{Ordering, arranged};
use super::sections::Sections;
use super::symbols::parameters;
use crate::pddl::ErrorKind;
use crate::pddl::error::Checked;
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::{Expr, Items};
use crate::{
    Argument, CompoundTask, Condition, Domain, Extent, Method, Slot, Subtask, Term, Variable,
};

const LISTS: [&str; 4] = [":subtasks", ":tasks", ":ordered-subtasks", ":ordered-tasks"];
/// Older files give a task these parts too, with nothing in them.
const OF_ACTIONS: [&str; 2] = [":precondition", ":effect"];
const NETWORK: [&str; 4] = [":parameters", ":ordering", ":order", ":constraints"];

/// The keywords of a section, each with what follows it.
struct Parts<'t>(Vec<(Word<'t>, Option<Expr<'t>>)>);

impl<'t> Parts<'t> {
    fn of(mut items: Items<'t>, what: &str, known: &[&[&'static str]]) -> Checked<Self> {
        let (mut parts, known) = (Self(Vec::new()), known.concat());
        while let Some(key) = items.next() {
            let key = Word::of(key, &format!("a part of {what}, such as `:parameters`"))?;
            if !known.contains(&key.text) {
                return Err(key.unknown(&format!("part of {what}"), known));
            }
            let is_key = |next: Expr<'_>| next.word().is_some_and(|word| word.starts_with(':'));
            let has_value = !items.clone().next().is_some_and(is_key);
            parts
                .0
                .push((key, has_value.then(|| items.next()).flatten()));
        }
        Ok(parts)
    }

    /// The part with one of some keywords, which say the same thing.
    fn get(&self, keys: &[&str]) -> Checked<Option<(Word<'t>, Expr<'t>)>> {
        let mut found = self.0.iter().filter(|(key, _)| keys.contains(&key.text));
        match (found.next(), found.next()) {
            (Some((first, _)), Some((again, _))) => {
                Err(again.invalid(match first.text == again.text {
                    true => format!("`{}` is given twice", again.text),
                    false => format!("`{}` cannot stand beside `{}`", again.text, first.text),
                }))
            }
            (first, _) => Ok(first.and_then(|&(key, value)| Some((key, value?)))),
        }
    }

    fn parameters(&self) -> Checked<Items<'t>> {
        let list = self
            .get(&[":parameters"])?
            .map(|(_, list)| variable_list(list));
        Ok(list.transpose()?.unwrap_or_default())
    }
}

/// Each name that a subtask can call, with its number of parameters. It has no arguments yet.
struct Callees<'d>(FxHashMap<&'d str, (Subtask, usize)>);

impl<'d> Callees<'d> {
    fn of(domain: &'d Domain) -> Self {
        let operators = domain.operators.iter().zip(0..);
        let operators =
            operators.map(|(it, id)| (&it.name, Subtask::Operator(id, vec![]), &it.params));
        let tasks = domain.tasks.iter().zip(0..);
        let tasks = tasks.map(|(it, id)| (&it.name, Subtask::Task(id, vec![]), &it.params));
        let all = operators.chain(tasks);
        Self(
            all.map(|(name, call, params)| (&**name, (call, params.len())))
                .collect(),
        )
    }

    fn get(&self, call: &Form<'_>) -> Checked<Subtask> {
        let unknown = || call.head.unknown("task or action", self.0.keys().copied());
        let (callee, arity) = self.0.get(call.head.text).ok_or_else(unknown)?;
        call.check_arity(*arity)?;
        Ok(callee.clone())
    }
}

fn named<'t>(section: &Form<'t>, what: &str) -> Checked<(Word<'t>, Items<'t>)> {
    let mut items = section.args.clone();
    let nameless = || (section.head).mistake(ErrorKind::Syntax, format!("the {what} has no name"));
    let name = Word::name(
        items.next().ok_or_else(nameless)?,
        &format!("the {what}'s name"),
    )?;
    Ok((name, items))
}

/// The parts of `(and ...)`, or of `()`, or else the one form.
fn conjuncts<'t>(expr: Expr<'t>, what: &str) -> Checked<Vec<Expr<'t>>> {
    let mut items = expr.list().ok_or_else(|| expected(expr, what))?;
    Ok(match items.next() {
        None => Vec::new(),
        Some(head) if head.word() == Some("and") => items.collect(),
        Some(_) => vec![expr],
    })
}

impl<'t> Context<'t> {
    /// Adds the tasks to a model that has its operators.
    pub(super) fn tasks(&mut self, sections: &Sections<'t>, model: &mut Domain) -> Checked<()> {
        let mut taken: FxHashSet<_> = model.operators.iter().map(|it| it.name.clone()).collect();
        for section in sections.all(":task") {
            self.meter.hold(2 * size_of::<CompoundTask>())?;
            let (name, items) = named(section, "task")?;
            if !taken.insert(name.text.to_owned()) {
                return Err(name.invalid(format!("`{}` is defined twice", name.text)));
            }
            let parts = Parts::of(items, "a task", &[&[":parameters"], &OF_ACTIONS])?;
            for key in OF_ACTIONS {
                if let Some((key, value)) = parts.get(&[key])?
                    && !conjuncts(value, "`()`")?.is_empty()
                {
                    return Err(key.unsupported("preconditions and effects of compound tasks"));
                }
            }
            let (params, ()) = self.scoped(parts.parameters()?, |_| Ok(()))?;
            (model.tasks).push(CompoundTask::new(name.text, params, Vec::new()));
        }
        let (callees, mut methods) = (Callees::of(model), Vec::new());
        for section in sections.all(":method") {
            self.meter.hold(2 * size_of::<Method>())?;
            methods.push(self.method(section, model, &callees)?);
        }
        for (task, name, method) in methods {
            let task = &mut model.tasks[task as usize];
            if task.methods.iter().any(|other| other.name == method.name) {
                return Err(name.invalid(format!("the method `{}` is defined twice", name.text)));
            }
            task.methods.push(method);
        }
        Ok(())
    }

    /// A method, with the task that it is for and its name.
    fn method(
        &mut self,
        section: &Form<'t>,
        model: &Domain,
        callees: &Callees<'_>,
    ) -> Checked<(u32, Word<'t>, Method)> {
        let (name, items) = named(section, "method")?;
        let parts = Parts::of(
            items,
            "a method",
            &[&NETWORK, &LISTS, &[":task", ":precondition"]],
        )?;
        let Some((_, head)) = parts.get(&[":task"])? else {
            let message = format!("the method `{}` has no `:task`", name.text);
            return Err(name.mistake(ErrorKind::Syntax, message));
        };
        let head = Form::of(head, "a task with its arguments")?;
        let Subtask::Task(task, _) = callees.get(&head)? else {
            let message = format!(
                "`{}` is an action, so it can have no method",
                head.head.text
            );
            return Err(head.head.invalid(message));
        };

        // The model puts the task's arguments first. One that is an object, or is repeated, gets a
        // variable of its own and an equality.
        self.scoped(parts.parameters()?, |_| Ok(()))?;
        let declared = parameters(parts.parameters()?, &mut self.types)?.into_iter();
        let variable = |(word, ty): (Word<'t>, _)| {
            (
                word.text,
                Variable::new(&word.text[1..], Extent::Objects(ty)),
            )
        };
        let (mut own, mut equalities): (Vec<_>, _) = (declared.map(variable).collect(), Vec::new());
        for (arg, param) in head.args.zip(&model.tasks[task as usize].params) {
            let entry = match own.iter().position(|(name, _)| Some(*name) == arg.word()) {
                Some(at) => own.remove(at),
                None => {
                    let slot = Term::Variable(self.scope.len() as Slot);
                    equalities.push(Condition::Same(slot, self.term(arg)?.1));
                    ("", param.clone())
                }
            };
            self.scope.push(entry);
        }
        self.scope.extend(own);
        let (pre, body) = self.network(&parts, equalities, callees)?;
        let params = self.scope.drain(..).map(|(_, variable)| variable).collect();
        Ok((task, name, Method::new(name.text, params, pre, body)))
    }

    /// The problem's tasks, if it has any.
    pub(super) fn htn(
        &mut self,
        problem: &Sections<'t>,
        model: &Domain,
    ) -> Checked<Option<Method>> {
        let Some(section) = problem.only(":htn")? else {
            return Ok(None);
        };
        let parts = Parts::of(section.args, "`:htn`", &[&NETWORK, &LISTS])?;
        let network = |this: &mut Self| this.network(&parts, Vec::new(), &Callees::of(model));
        let (params, (pre, body)) = self.scoped(parts.parameters()?, network)?;
        let mut reads_state = false;
        pre.for_each_read(&mut |_, _| reads_state = true);
        if reads_state {
            let message = "the `:constraints` of `:htn` may only compare its parameters";
            return Err(section.head.invalid(message.to_owned()));
        }
        Ok(Some(Method::new("htn", params, pre, body)))
    }

    /// A condition, or `(sortof ?x - type)`, or the negation of that.
    fn network_constraint(&mut self, expr: Expr<'t>) -> Checked<Condition> {
        let Some(mut form) = Form::unless_empty(expr, "a constraint")? else {
            return Ok(Condition::TRUE);
        };
        let is_negated = form.head.text == "not";
        if is_negated && let Ok([inner]) = form.exactly() {
            form = Form::of(inner, "a constraint")?;
        }
        if form.head.text != "sortof" || self.symbols.is_predicate("sortof") {
            return self.condition(expr);
        }
        let (variables, ()) = self.scoped(form.args.clone(), |_| Ok(()))?;
        let (Some(subject), 1) = (form.args.next(), variables.len()) else {
            return Err(expected(expr, "`(sortof ?x - TYPE)`"));
        };
        let member = Term::Variable(self.scope.len() as Slot);
        let is_it = Condition::Same(member, self.term(subject)?.1);
        let test = Condition::Any(variables, Box::new(is_it));
        Ok(if is_negated { !test } else { test })
    }

    fn network(
        &mut self,
        parts: &Parts<'t>,
        mut pre: Vec<Condition>,
        callees: &Callees<'_>,
    ) -> Checked<(Condition, Vec<Subtask>)> {
        if let Some((_, condition)) = parts.get(&[":precondition"])? {
            pre.push(self.condition(condition)?);
        }
        if let Some((_, constraints)) = parts.get(&[":constraints"])? {
            for constraint in conjuncts(constraints, "a list of constraints")? {
                pre.push(self.network_constraint(constraint)?);
            }
        }
        let (mut subtasks, mut labels) = (Vec::new(), FxHashMap::default());
        let list = parts.get(&LISTS)?;
        let entries = list.map(|(_, list)| conjuncts(list, "a list of subtasks"));
        for entry in entries.transpose()?.unwrap_or_default() {
            self.meter.hold(4 * size_of::<Subtask>())?;
            let mut call = Form::of(entry, "a subtask")?;
            if call
                .args
                .clone()
                .next()
                .is_some_and(|it| it.word().is_none())
            {
                let (label, [inner]) = (call.head, call.exactly()?);
                if labels.insert(label.text, subtasks.len() as u32).is_some() {
                    return Err(
                        label.invalid(format!("two subtasks are labelled `{}`", label.text))
                    );
                }
                call = Form::of(inner, "a subtask")?;
            }
            let mut subtask = callees.get(&call)?;
            if let Subtask::Operator(_, args) | Subtask::Task(_, args) = &mut subtask {
                let terms = call.args.map(|arg| Ok(Argument::Term(self.term(arg)?.1)));
                *args = terms.collect::<Checked<_>>()?;
            }
            subtasks.push(subtask);
        }

        let is_ordered = list.is_some_and(|(key, _)| key.text.starts_with(":ordered"));
        let ordered = (1..subtasks.len() as u32).filter(|_| is_ordered);
        let mut pairs: Ordering = ordered.map(|at| (at - 1, at)).collect();
        let Some((key, ordering)) = parts.get(&[":ordering", ":order"])? else {
            let body = arranged(subtasks, pairs).expect("a chain has no cycle");
            return Ok((Condition::And(pre), body));
        };
        const PAIR: &str = "an ordering, such as `(< first second)`";
        for pair in conjuncts(ordering, PAIR)? {
            let words = pair.list().ok_or_else(|| expected(pair, PAIR))?;
            let words: Vec<_> = words
                .map(|it| Word::of(it, "a label"))
                .collect::<Checked<_>>()?;
            let position = |label: Word<'_>| {
                let unknown = || label.unknown("label", labels.keys().copied());
                labels.get(label.text).copied().ok_or_else(unknown)
            };
            match words[..] {
                [sign, first, then] | [first, sign, then] if sign.text == "<" => {
                    pairs.push((position(first)?, position(then)?));
                }
                _ => return Err(expected(pair, PAIR)),
            }
        }
        let cycle = || key.invalid("this ordering puts a subtask before itself".to_owned());
        Ok((
            Condition::And(pre),
            arranged(subtasks, pairs).ok_or_else(cycle)?,
        ))
    }
}
