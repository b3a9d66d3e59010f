//! Tasks and methods, as HDDL.

use super::tree::{Sx, and, form, word};
use super::{Writer, Written};
use crate::pddl::{Error, ErrorKind};
use crate::{Argument, Extent, Method, Number, Subtask, Term, Variable};

fn beyond_hddl(what: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("HDDL cannot express {what}"),
    )
}

fn keyed(key: &'static str, value: Sx) -> Sx {
    Sx::Keyed(key, value.into())
}

/// Some calls, and the pairs of their positions that are ordered.
#[derive(Default)]
struct Network {
    calls: Vec<Sx>,
    before: Vec<(usize, usize)>,
}

impl Writer<'_> {
    /// The domain's tasks and methods, and the problem's `:htn`, if the problem has tasks.
    pub(super) fn hierarchy(&mut self) -> Written<(Vec<Sx>, Option<Sx>)> {
        let Some(root) = &self.instance.tasks else {
            return Ok((Vec::new(), None));
        };
        let (mut tasks, mut methods) = (Vec::new(), Vec::new());
        let names = self.vocabulary.names.tasks.clone();
        for (task, (name, method_names)) in self.instance.domain.tasks.iter().zip(names) {
            let is_number = |it: &Variable| it.extent == crate::CompoundTask::INTEGERS;
            if task.params.iter().any(is_number) {
                return Err(beyond_hddl(&format!(
                    "the `i64` that `{}` takes",
                    task.name
                )));
            }
            let (declared, ()) = self.item(&task.name, &task.params, |_| Ok(()))?;
            let params = keyed(":parameters", Sx::List(declared.variables));
            tasks.push(form(":task", [word(&name), params]));
            for (method, own_name) in task.methods.iter().zip(method_names) {
                let parts = self.method(method, Some((&name, task.params.len())))?;
                methods.push(form(":method", [word(own_name)].into_iter().chain(parts)));
            }
        }
        tasks.extend(methods);
        Ok((tasks, Some(form(":htn", self.method(root, None)?))))
    }

    /// The parts of a method, which is for a task with so many parameters, or else is the problem's.
    fn method(&mut self, method: &Method, task: Option<(&str, usize)>) -> Written<Vec<Sx>> {
        let (declared, (head, pre, network)) = self.item(&method.name, &method.params, |this| {
            if method.cost.literal() != Some(0) {
                return Err(beyond_hddl("the cost of a method"));
            }
            let head = task.map(|(name, count)| form(name, this.spelled[..count].to_vec()));
            let mut network = Network::default();
            this.in_turn(&method.body, Vec::new(), &mut network)?;
            Ok((head, this.condition(&method.pre)?, network))
        })?;
        let pre = and(declared.confined.into_iter().chain([pre]));
        let label = |at: usize| format!("t{at}");
        let calls = network.calls.into_iter().enumerate();
        let calls = calls.map(|(at, call)| form(&label(at), [call]));
        let pairs = network.before.iter();
        let pairs = pairs.map(|&(first, then)| form("<", [first, then].map(|at| word(label(at)))));
        let key = if head.is_some() {
            ":precondition"
        } else {
            ":constraints"
        };
        let parts = [
            Some(keyed(":parameters", Sx::List(declared.variables))),
            head.map(|head| keyed(":task", head)),
            (pre != super::tree::truth(true)).then(|| keyed(key, pre)),
            Some(keyed(":subtasks", form("and", calls))),
            (!network.before.is_empty()).then(|| keyed(":ordering", form("and", pairs))),
        ];
        let mut parts: Vec<_> = parts.into_iter().flatten().collect();
        // The problem's constraints come last.
        if task.is_none() && matches!(parts[1], Sx::Keyed(":constraints", _)) {
            parts[1..].rotate_left(1);
        }
        Ok(parts)
    }

    /// Adds some subtasks after the calls at `last`, and gives the calls that end them.
    fn in_turn(
        &mut self,
        body: &[Subtask],
        mut last: Vec<usize>,
        network: &mut Network,
    ) -> Written<Vec<usize>> {
        let domain = &self.instance.domain;
        for subtask in body {
            let names = &self.vocabulary.names;
            let (name, params, args) = match subtask {
                &Subtask::Operator(at, ref args) => (
                    &names.operators[at as usize],
                    &domain.operators[at as usize].params,
                    args,
                ),
                &Subtask::Task(at, ref args) => (
                    &names.tasks[at as usize].0,
                    &domain.tasks[at as usize].params,
                    args,
                ),
                Subtask::InOrder(body) => {
                    last = self.in_turn(body, last, network)?;
                    continue;
                }
                Subtask::AnyOrder(entries, before) => {
                    last = self.in_any_order(entries, before, last, network)?;
                    continue;
                }
                Subtask::Achieve(_) => return Err(beyond_hddl("`achieve`")),
                Subtask::If(..) => {
                    return Err(beyond_hddl(
                        "an `if` among subtasks; give each case a method",
                    ));
                }
                Subtask::For(..) => {
                    return Err(beyond_hddl("a `for` among subtasks; use a recursive task"));
                }
            };
            let args = args
                .iter()
                .zip(params)
                .map(|(arg, param)| self.argument(arg, param));
            let call = form(name, args.collect::<Written<Vec<_>>>()?);
            (network.before).extend(last.iter().map(|&first| (first, network.calls.len())));
            last = vec![network.calls.len()];
            network.calls.push(call);
        }
        Ok(last)
    }

    fn in_any_order(
        &mut self,
        entries: &[Subtask],
        before: &[(u32, u32)],
        last: Vec<usize>,
        network: &mut Network,
    ) -> Written<Vec<usize>> {
        let is_step = |entry: &Subtask| matches!(entry, Subtask::Operator(..));
        if !(self.instance.domain.follows_pddl()
            || entries.len() < 2
            || entries.iter().all(is_step))
        {
            return Err(beyond_hddl(
                "an `any_order` of tasks, since it would let their steps interleave",
            ));
        }
        let mut ends: Vec<Vec<usize>> = Vec::new();
        for (entry, at) in entries.iter().zip(0..) {
            let earlier = before.iter().filter(|pair| pair.1 == at);
            let earlier = earlier.flat_map(|pair| &ends[pair.0 as usize]).chain(&last);
            let earlier = earlier.copied().collect();
            ends.push(self.in_turn(std::slice::from_ref(entry), earlier, network)?);
        }
        Ok(if ends.is_empty() { last } else { ends.concat() })
    }

    fn argument(&self, arg: &Argument, param: &Variable) -> Written<Sx> {
        match (arg, param.extent) {
            (Argument::Term(term), _) => Ok(self.term(*term)),
            (Argument::Number(Number::Variable { slot, .. }), _) => {
                Ok(self.term(Term::Variable(*slot)))
            }
            (
                &Argument::Number(Number::Constant(value)),
                extent @ Extent::Integers { first, count },
            ) if let Some(offset) = value
                .checked_sub(first)
                .filter(|it| (0..count.into()).contains(it)) =>
            {
                Ok(word(self.vocabulary.names.binding(extent, offset as u32)))
            }
            _ => Err(beyond_hddl(
                "an argument that is computed, or read from the state",
            )),
        }
    }
}
