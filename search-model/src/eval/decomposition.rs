//! Validates a plan's decomposition.

use std::collections::VecDeque;
use std::iter::Peekable;

use super::world::{Bindings, World, object};
use super::{CheckError, Fault, Interpreter, Snapshot};
use crate::costs::Price;
use crate::{
    Args, Argument, Condition, Costs, Decomposition, Extent, GroundAtom, Mark, Method, Real, Step,
    Subtask, Value, Variable,
};

/// An entry of an `any_order` or a round of a `for`: its position, its subtasks and its bindings.
type Entry<'m> = (u32, &'m [Subtask], Args);

/// What is still owed. The validator keeps these on the heap, since a tree may be very deep.
enum Debt<'m> {
    Body(&'m [Subtask], Args),
    /// With the pairs that order them, or else in turn.
    Entries(VecDeque<Entry<'m>>, Option<&'m [(u32, u32)]>),
    End,
}

struct Judge<'i, 'w, 'm, Marks: Iterator> {
    interpreter: &'i Interpreter<'m>,
    world: World<'w>,
    marks: Peekable<Marks>,
    debts: Vec<Debt<'m>>,
    taken: usize,
    total: Price,
}

impl<'m> Interpreter<'m> {
    /// Checks that a decomposition does `tasks` by the domain's methods, and that its steps lead
    /// from `start` to the goal. Gives its cost in [units](Costs::scale).
    ///
    /// ```
    /// # use search_core::{model::eval::Interpreter, prelude::*};
    /// # ops! { mod camp { state { fed; } op eat() { add: fed; } task dine() { method now { eat(); } } } }
    /// # problem! { struct Lunch for camp { tasks: dine(); } }
    /// let lunch = Lunch::new()?;
    /// let (plan, instance) = (lunch.solve()?, lunch.situation().to_instance());
    /// let (judge, tasks) = (Interpreter::new(&instance), instance.tasks.as_ref().unwrap());
    /// let tree = plan.decomposition().unwrap();
    /// assert_eq!(judge.validate_tree(&judge.start(), tasks, tree, &instance.goal), Ok(1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// Names the first step that cannot be taken, the first place where the tree departs from the
    /// methods, or what is wrong with the last state.
    pub fn validate_tree(
        &self,
        start: &Snapshot,
        tasks: &'m Method,
        tree: &Decomposition,
        goal: &Condition,
    ) -> Result<u64, CheckError> {
        self.price_tree(start, tasks, tree, goal).map(Price::units)
    }

    /// Like [`validate_tree`](Self::validate_tree), with a cost of either kind.
    #[doc(hidden)]
    pub fn price_tree(
        &self,
        start: &Snapshot,
        tasks: &'m Method,
        tree: &Decomposition,
        goal: &Condition,
    ) -> Result<Price, CheckError> {
        let mut judge = Judge {
            interpreter: self,
            world: self.world(start),
            marks: tree.marks().peekable(),
            debts: Vec::new(),
            taken: 0,
            total: self.instance.domain.costs.nothing(),
        };
        match judge.marks.next() {
            Some(Mark::Root(args)) => {
                judge.begin(tasks, args, &|| "the problem's tasks".to_owned())?
            }
            _ => return Err(judge.departs("the problem's tasks should begin")),
        }
        while let Some(debt) = judge.debts.pop() {
            judge.settle(debt)?;
        }
        if judge.marks.next().is_some() {
            return Err(judge.departs("the tasks are done, but the plan goes on"));
        }
        if !self.instance.domain.constraints.is_empty() {
            self.price(start, &Vec::from_iter(tree.steps().map(Step::from)), goal)?;
        }
        match judge.world.unmet(goal, &[], &[])? {
            Some(condition) => Err(CheckError::GoalUnmet { condition }),
            None => (judge.total.plus(self.missed_price_in(&mut judge.world)?))
                .ok_or(CheckError::CostOverflow),
        }
    }
}

impl<'m, 't, Marks: Iterator<Item = Mark<'t>>> Judge<'_, '_, 'm, Marks> {
    fn departs(&self, reason: impl std::fmt::Display) -> CheckError {
        CheckError::Undecomposed {
            reason: format!(
                "after {}, {reason}",
                crate::plural::counted(self.taken, "step")
            ),
        }
    }

    fn pay(&mut self, price: Price) -> Result<(), CheckError> {
        self.total = self.total.plus(price).ok_or(CheckError::CostOverflow)?;
        Ok(())
    }

    fn begin(
        &mut self,
        method: &'m Method,
        args: &[u32],
        name: &dyn Fn() -> String,
    ) -> Result<(), CheckError> {
        let instance = self.interpreter.instance;
        let mut bound = method.params.iter().zip(args);
        if args.len() != method.params.len()
            || !bound.all(|(it, &arg)| instance.admits(it.extent, arg))
        {
            return Err(self.departs(format_args!("{} cannot have those arguments", name())));
        }
        self.world.tried = 0;
        if let Some(condition) = self.world.unmet(&method.pre, &method.params, args)? {
            return Err(self.departs(format_args!("{} needs `{condition}`", name())));
        }
        let cost = self.world.number(&method.cost, &mut args.to_vec())?;
        let real = Real::from_word(cost);
        self.pay(match (instance.domain.costs, cost) {
            (Costs::Real, ..0) => return Err(Fault::NegativeRealCost { cost: real }.into()),
            (Costs::Real, _) => Price::Real(real.get()),
            (_, ..0) => return Err(Fault::NegativeCost { cost }.into()),
            (_, _) => Price::Units(cost.unsigned_abs()),
        })?;
        self.debts
            .extend([Debt::End, Debt::Body(&method.body, args.into())]);
        Ok(())
    }

    fn settle(&mut self, debt: Debt<'m>) -> Result<(), CheckError> {
        match debt {
            Debt::End if self.marks.next() == Some(Mark::End) => {}
            Debt::End => return Err(self.departs("a method is done, but the plan has more in it")),
            Debt::Body([], _) => {}
            Debt::Body([first, rest @ ..], args) => {
                let mut bindings = args.to_vec();
                self.debts.push(Debt::Body(rest, args));
                self.subtask(first, &mut bindings)?;
            }
            Debt::Entries(entries, _) if entries.is_empty() => {}
            Debt::Entries(mut entries, before) => {
                let turn = match before.map(|_| self.marks.next()) {
                    None => 0,
                    Some(Some(Mark::Turn(turn))) if (turn as usize) < entries.len() => {
                        turn as usize
                    }
                    Some(_) => return Err(self.departs("an `any_order` has entries left")),
                };
                let (position, body, args) = entries.remove(turn).expect("it is in range");
                let is_left = |other| entries.binary_search_by_key(other, |it| it.0).is_ok();
                let mut pairs = before.unwrap_or_default().iter();
                if pairs.any(|(first, then)| *then == position && is_left(first)) {
                    return Err(self.departs("a subtask comes before one that it must follow"));
                }
                self.debts
                    .extend([Debt::Entries(entries, before), Debt::Body(body, args)]);
            }
        }
        Ok(())
    }

    fn subtask(&mut self, subtask: &'m Subtask, bindings: &mut Bindings) -> Result<(), CheckError> {
        let instance = self.interpreter.instance;
        let owed = |body: &'m [Subtask], bindings: &[u32]| Debt::Body(body, bindings.into());
        match subtask {
            &Subtask::Operator(operator, ref args) => {
                let declared = &instance.domain.operators[operator as usize];
                let args = self.arguments(&declared.name, &declared.params, args, bindings)?;
                let due = Step { operator, args };
                if self.marks.next() != Some(Mark::Step((&due).into())) {
                    return Err(self.departs(format_args!("`{}` is due", instance.step_name(&due))));
                }
                self.take(&due)?;
            }
            &Subtask::Task(id, ref args) => {
                let declared = &instance.domain.tasks[id as usize];
                let due = self.arguments(&declared.name, &declared.params, args, bindings)?;
                let name = || instance.bound_name(&declared.name, &declared.params, &due);
                match self.marks.next() {
                    Some(Mark::Task { task, method, args })
                        if task == id
                            && args.starts_with(&due)
                            && let Some(method) = declared.methods.get(method as usize) =>
                    {
                        let name = || format!("the method `{}` of `{}`", method.name, name());
                        self.begin(method, args, &name)?;
                    }
                    _ => return Err(self.departs(format_args!("`{}` is due", name()))),
                }
            }
            Subtask::Achieve(condition) => {
                if !matches!(self.marks.next(), Some(Mark::Achieve { .. })) {
                    return Err(self.departs("an `achieve` is due"));
                }
                while !self.world.holds(condition, bindings)? {
                    match self.marks.next() {
                        Some(Mark::Step(step)) => self.take(&step.into())?,
                        _ => {
                            return Err(
                                self.departs("an `achieve` ends before its condition holds")
                            );
                        }
                    }
                }
                self.debts.push(Debt::End);
            }
            Subtask::If(condition, then, otherwise) => {
                let holds = self.world.holds(condition, bindings)?;
                self.debts
                    .push(owed(if holds { then } else { otherwise }, bindings));
            }
            Subtask::InOrder(body) => self.debts.push(owed(body, bindings)),
            Subtask::For(..) => self.owe_entries(std::slice::from_ref(subtask), None, bindings)?,
            Subtask::AnyOrder(entries, before) => {
                self.owe_entries(entries, Some(before), bindings)?
            }
        }
        Ok(())
    }

    fn owe_entries(
        &mut self,
        entries: &'m [Subtask],
        before: Option<&'m [(u32, u32)]>,
        bindings: &mut Bindings,
    ) -> Result<(), Fault> {
        let mut all = VecDeque::new();
        for (entry, position) in entries.iter().zip(0..) {
            let Subtask::For(variables, filter, body) = entry else {
                all.push_back((position, std::slice::from_ref(entry), bindings[..].into()));
                continue;
            };
            (self.world).for_each(variables, filter, bindings, &mut |_, bindings| {
                all.push_back((position, &body[..], bindings[..].into()));
                Ok(())
            })?;
        }
        self.debts.push(Debt::Entries(all, before));
        Ok(())
    }

    fn take(&mut self, step: &Step) -> Result<(), CheckError> {
        let (index, taken) = (self.taken, self.interpreter.take(&mut self.world, step));
        self.taken += 1;
        self.pay(taken.map_err(|error| CheckError::Step { index, error })?)
    }

    fn arguments(
        &mut self,
        callee: &str,
        params: &[Variable],
        args: &[Argument],
        bindings: &mut Bindings,
    ) -> Result<Args, CheckError> {
        let mut passed = Args::new();
        for (param, arg) in params.iter().zip(args) {
            let Some(binding) = self.world.pass(arg, param.extent, bindings)? else {
                let name = &param.name;
                return Err(
                    self.departs(format_args!("`{callee}` is due with `{name}` out of range"))
                );
            };
            passed.push(binding);
        }
        Ok(passed)
    }
}

impl World<'_> {
    /// The binding that an argument gives a parameter over `extent`, if that admits it.
    fn pass(
        &mut self,
        arg: &Argument,
        extent: Extent,
        bindings: &mut Bindings,
    ) -> Result<Option<u32>, Fault> {
        let first = match extent {
            Extent::Integers { first, .. } => first,
            Extent::Objects(_) => 0,
        };
        let offset = self.argument(arg, bindings)?.checked_sub(first);
        let binding = offset.and_then(|offset| u32::try_from(offset).ok());
        Ok(binding.filter(|&binding| self.instance.admits(extent, binding)))
    }

    pub(super) fn argument(
        &mut self,
        arg: &Argument,
        bindings: &mut Bindings,
    ) -> Result<i64, Fault> {
        match arg {
            Argument::Term(term) => Ok(object(*term, bindings).into()),
            Argument::Number(number) => self.number(number, bindings),
            &Argument::Read(symbol, ref args) => {
                let args = args
                    .iter()
                    .map(|arg| Ok(self.argument(arg, bindings)? as u32));
                let args = args.collect::<Result<_, Fault>>()?;
                let atom = GroundAtom { symbol, args };
                match self.state.get(&atom) {
                    Some(Value::Object(object)) => Ok(object.into()),
                    _ => Err(Fault::Unstated {
                        atom: self.instance.atom_name(&atom),
                    }),
                }
            }
        }
    }
}
