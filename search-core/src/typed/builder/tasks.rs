//! A problem's `tasks`.

use super::Builder;
use crate::ProblemError;
use crate::model::{Argument, Condition, Extent, Method, Number, Subtask, Term, Variable};
use crate::typed::mention::Operand;

/// An entry of `tasks`, before its objects are looked up.
pub enum Call {
    Operator(u32, Vec<Operand>),
    Task(u32, Vec<Operand>),
}

/// The method that stands for a problem's own list.
pub(in crate::typed) fn root(body: Vec<Subtask>) -> Method {
    Method::new("tasks", Vec::new(), Condition::TRUE, body)
}

impl Builder {
    fn listed_tasks(&mut self) -> &mut Vec<Subtask> {
        self.tasks.get_or_insert_default()
    }

    /// Where the next entry will be. From the first call on, the problem has tasks.
    pub fn open_group(&mut self) -> usize {
        self.listed_tasks().len()
    }

    /// Lets the entries from the `first` on be done in any order.
    pub fn close_any_order(&mut self, first: usize) {
        self.group(first, |entries| Subtask::AnyOrder(entries, Vec::new()));
    }

    /// Makes one entry of those from the `first` on.
    pub fn close_in_order(&mut self, first: usize) {
        self.group(first, Subtask::InOrder);
    }

    fn group(&mut self, first: usize, join: fn(Vec<Subtask>) -> Subtask) {
        let tasks = self.listed_tasks();
        if tasks.len() > first + 1 {
            let entries = tasks.split_off(first);
            tasks.push(join(entries));
        }
    }

    pub fn achieve(&mut self, condition: Condition) {
        self.listed_tasks().push(Subtask::Achieve(condition));
    }

    #[inline(never)]
    pub fn perform(&mut self, call: Call) {
        let domain = self.domain();
        let subtask = match call {
            Call::Operator(id, args) => {
                Subtask::Operator(id, self.passed(args, &domain.operators[id as usize].params))
            }
            Call::Task(id, args) => {
                Subtask::Task(id, self.passed(args, &domain.tasks[id as usize].params))
            }
        };
        self.listed_tasks().push(subtask);
    }

    fn passed(&self, args: Vec<Operand>, params: &[Variable]) -> Vec<Argument> {
        let pass = |(arg, param): (Operand, &Variable)| match param.extent {
            Extent::Objects(_) => self.object_argument(arg),
            Extent::Integers { first, count } => {
                let number = self.as_number(arg);
                if let Number::Constant(value) = number
                    && !(0..count.into()).contains(&(i128::from(value) - i128::from(first)))
                {
                    let parameter = param.name.clone();
                    self.fail(ProblemError::OutOfRange { parameter, value });
                }
                Argument::Number(number)
            }
        };
        args.into_iter().zip(params).map(pass).collect()
    }

    fn object_argument(&self, arg: Operand) -> Argument {
        match arg {
            Operand::State(symbol, args) => Argument::Read(
                symbol,
                args.into_iter()
                    .map(|it| self.object_argument(it))
                    .collect(),
            ),
            object => Argument::Term(Term::Object(self.id(&object))),
        }
    }
}
