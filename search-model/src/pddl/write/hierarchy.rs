//! Tasks and methods, as HDDL.

use super::tree::{Sx, and, form, not, word};
use super::vocabulary::ANY_OBJECT;
use super::{Writer, Written};
use crate::pddl::{Error, ErrorKind};
use crate::{Argument, Condition, Extent, Method, Number, Slot, Subtask, Term, Variable};

fn beyond_hddl(what: &str) -> Error {
    Error::new(
        ErrorKind::Unsupported,
        format!("HDDL cannot express {what}"),
    )
}

fn keyed(key: &'static str, value: Sx) -> Sx {
    Sx::Keyed(key, value.into())
}

/// The term and the type of a `sortof`, and whether it is affirmed. Its own variable is in `slot`.
fn sort_of(condition: &Condition, slot: Slot) -> Option<(Term, Extent, bool)> {
    match condition {
        Condition::Not(inner) => sort_of(inner, slot).map(|(term, extent, is)| (term, extent, !is)),
        Condition::Any(variables, body) => match (&variables[..], &**body) {
            ([member], &Condition::Same(own, term))
                if own == Term::Variable(slot) && own != term =>
            {
                Some((term, member.extent, true))
            }
            _ => None,
        },
        _ => None,
    }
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
            let pre = match task {
                Some(_) => this.condition(&method.pre)?,
                None => this.constraints(method)?,
            };
            Ok((head, pre, network))
        })?;
        let confined = declared.confined.into_iter().filter(|_| task.is_some());
        let pre = and(confined.chain([pre]));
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

    /// The problem's own `:constraints`. They can name no predicate, so a parameter is kept to a type
    /// by saying which objects it is not.
    fn constraints(&mut self, root: &Method) -> Written<Sx> {
        let params = (root.params.iter().zip(0..))
            .filter(|(param, _)| self.vocabulary.type_name(param.extent) == ANY_OBJECT);
        let sort = |(param, slot): (&Variable, _)| (Term::Variable(slot), param.extent, true);
        let mut sorts: Vec<_> = params.map(sort).collect();
        let (mut open, mut parts) = (vec![&root.pre], Vec::new());
        while let Some(condition) = open.pop() {
            match (condition, sort_of(condition, root.params.len() as Slot)) {
                (Condition::And(inner), _) => open.extend(inner.iter().rev()),
                (_, Some(sort)) => sorts.push(sort),
                _ => parts.push(self.condition(condition)?),
            }
        }
        for (term, extent, is_member) in sorts {
            let objects = 0..self.vocabulary.names.objects.len() as u32;
            let others = objects.filter(|&it| self.instance.admits(extent, it) != is_member);
            let differs = |it| not(form("=", [term, Term::Object(it)].map(|it| self.term(it))));
            parts.extend(others.map(differs));
        }
        Ok(and(parts))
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
