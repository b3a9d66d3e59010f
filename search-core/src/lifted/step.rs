//! Takes a step in the state of a machine.

use smallvec::SmallVec;

use super::evaluate::{Machine, Trouble};
use super::formula::{Action, Register, Write, object};
use super::store::{CellId, TALLY};
use crate::model::eval::Interpreter;
use crate::model::{Arithmetic, ArithmeticError, Mark, StepRef, Update};

/// A write to a number or an object-valued state, before any of a step's is made.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Assignment {
    cell: CellId,
    update: Update,
    value: i64,
}

impl Machine<'_> {
    /// Takes a step whose arguments are in `arguments`, and gives its cost. If it does not apply,
    /// the state may be left half changed, for the caller to undo.
    #[inline]
    pub fn step(&mut self, operator: u32) -> Option<u64> {
        let (library, mut registers) = (self.library, std::mem::take(&mut self.arguments));
        let arity = registers.len();
        registers.resize(library.width, 0);
        let outcome = self.perform(operator, arity, &mut registers);
        let step = StepRef {
            operator,
            args: &registers[..arity],
        };
        let cost = outcome.unwrap_or_else(|trouble| self.refuse(step, trouble));
        if let (Some(marks), Some(_)) = (&mut self.marks, cost) {
            marks.push(Mark::Step(step));
        }
        if let Some(steps) = &mut self.steps {
            steps.push(step.into());
        }
        registers.truncate(arity);
        self.arguments = registers;
        cost
    }

    #[cold]
    fn refuse(&mut self, step: StepRef<'_>, trouble: Trouble) -> Option<u64> {
        let instance = self.instance();
        let is_inapplicable = matches!(trouble, Trouble::Unstated(_) | Trouble::Conflict(_));
        if !(is_inapplicable && instance.domain.follows_pddl()) {
            self.set_aside(trouble, |_| {
                format!("`{}`", instance.step_name(&step.into()))
            });
        }
        None
    }

    #[inline]
    fn perform(
        &mut self,
        operator: u32,
        arity: usize,
        registers: &mut [u32],
    ) -> Result<Option<u64>, Trouble> {
        let action = &self.library.actions[operator as usize];
        self.work += 8 + 4 * (action.pre.checks.len() + action.adds.len() + action.deletes.len());
        if !self.holds(&action.pre, registers)? {
            return Ok(None);
        }
        let cost = self.number(&action.cost, registers)?;
        let cost = u64::try_from(cost).map_err(|_| Trouble::NegativeCost)?;
        if self.is_recovering && self.is_broken()? {
            let args = &registers[..arity];
            let interpreter = Interpreter::new(self.instance());
            let step = StepRef { operator, args }.into();
            if interpreter.successor(self.snapshot(), &step).is_err() {
                return Ok(None);
            }
            return self.change(action, registers).map(|()| Some(cost));
        }
        self.change(action, registers)?;
        for &constraint in &action.constraints {
            if self.breaks(constraint as usize)? {
                return Ok(None);
            }
        }
        Ok(Some(cost))
    }

    fn breaks(&mut self, constraint: usize) -> Result<bool, Trouble> {
        let mut registers = SmallVec::<[u32; 16]>::from_elem(0, self.library.width);
        self.any(&self.library.constraints[constraint], &mut registers)
    }

    /// Whether the state breaks some constraint.
    pub fn is_broken(&mut self) -> Result<bool, Trouble> {
        let mut constraints = 0..self.library.constraints.len();
        constraints.try_fold(false, |is_broken, at| Ok(is_broken || self.breaks(at)?))
    }

    #[inline(always)]
    fn change(&mut self, action: &Action, registers: &mut [u32]) -> Result<(), Trouble> {
        self.truths.clear();
        self.assignments.clear();
        if !action.writes.is_empty() {
            self.gather(&action.writes, registers)?;
            if action.may_clash {
                self.reconcile()?;
            }
        }
        let memory = &mut **self;
        let store = &mut memory.store;
        for &Assignment {
            cell,
            update,
            value,
        } in &memory.assignments
        {
            let value = updated(store.get(cell), cell, update, value)?;
            store.set(cell, Some(value));
        }
        // An add beats a delete.
        for place in &action.deletes {
            store.set(place.find(store, registers), None);
        }
        for &(cell, _) in memory.truths.iter().filter(|it| !it.1) {
            store.set(cell, None);
        }
        for place in &action.adds {
            let cell = place.make(store, registers);
            store.set(cell, Some(0));
        }
        for &(cell, _) in memory.truths.iter().filter(|it| it.1) {
            store.set(cell, Some(0));
        }
        Ok(())
    }

    fn gather(&mut self, writes: &[Write], registers: &mut [u32]) -> Result<(), Trouble> {
        self.work += 4 * writes.len();
        for write in writes {
            let (place, update, value) = match write {
                Write::Assign(place, to) => (place, Update::Set, object(*to, registers).into()),
                Write::Update(place, update, by) => (place, *update, self.number(by, registers)?),
                Write::Truth(place, truth) => {
                    let cell = place.make(&mut self.store, registers);
                    self.truths.push((cell, *truth));
                    continue;
                }
                Write::If(condition, then, otherwise) => {
                    let holds = self.holds(condition, registers)?;
                    self.gather(if holds { then } else { otherwise }, registers)?;
                    continue;
                }
                Write::For(selection, body) => {
                    self.find(selection, registers, &mut |machine, registers| {
                        machine.gather(body, registers).map(|()| false)
                    })?;
                    continue;
                }
            };
            let cell = place.make(&mut self.store, registers);
            self.assignments.push(Assignment {
                cell,
                update,
                value,
            });
        }
        Ok(())
    }

    /// Leaves one assignment for each cell, which sets it, unless they disagree.
    fn reconcile(&mut self) -> Result<(), Trouble> {
        let memory = &mut **self;
        let signed = |it: &Assignment| match it.update {
            Update::Decrease | Update::RealDecrease => -i128::from(it.value),
            _ => i128::from(it.value),
        };
        let mut all: SmallVec<[_; 8]> = memory.assignments.drain(..).collect();
        all.sort_unstable_by_key(|it| (it.cell, signed(it)));
        for same in all.chunk_by(|a, b| a.cell == b.cell) {
            let cell = same[0].cell;
            let mut total = None;
            for increase in same.iter().filter(|it| it.update != Update::Set) {
                let old = total.or(memory.store.get(cell).map(i128::from));
                let (old, by) = (old.ok_or(Trouble::Unstated(cell))?, signed(increase));
                total = Some(match increase.update {
                    Update::Increase | Update::Decrease => old + by,
                    _ => Arithmetic::RealAdd.apply(old as i64, by as i64)?.into(),
                });
            }
            let total = total.map(i64::try_from).transpose();
            let total = total.map_err(|_| ArithmeticError::Overflow)?;
            let sets = same.iter().filter(|it| it.update == Update::Set);
            let mut values = sets.map(|it| it.value).chain(total);
            let value = values.next().expect("a chunk is not empty");
            if values.any(|other| other != value) {
                return Err(Trouble::Conflict(cell));
            }
            memory.assignments.push(Assignment {
                cell,
                update: Update::Set,
                value,
            });
        }
        Ok(())
    }

    /// The number of registers in which [`list_steps`](Self::list_steps) gives each step.
    pub fn step_width(&self) -> usize {
        let operators = self.instance().domain.operators.iter();
        1 + operators.map(|it| it.params.len()).max().unwrap_or(0)
    }

    /// Appends each step whose precondition's literals hold, as its operator and its arguments.
    pub fn list_steps(&mut self, steps: &mut Vec<u32>) -> Result<(), Trouble> {
        let (library, operators) = (self.library, &self.instance().domain.operators);
        let queries = library.candidates.get_or_init(|| {
            let query = |operator: &crate::model::Operator| {
                let all: Vec<_> = (0..operator.params.len() as Register).collect();
                library.compiler().within(&operator.params, |compiler| {
                    let (literals, tests) = compiler.requirement(&operator.pre);
                    compiler.query((literals, &tests), &all, &all)
                })
            };
            operators.iter().map(query).collect()
        });
        let (width, mut answers) = (self.step_width(), Vec::new());
        let mut registers = vec![0; width];
        for (query, operator) in queries.iter().zip(0..) {
            let mut add = |args: &[u32]| {
                steps.push(operator);
                steps.extend(args.iter().chain(std::iter::repeat(&0)).take(width - 1));
            };
            if !query.wanted.is_empty() {
                answers.clear();
                self.join(query, &mut registers, Some(&mut answers))?;
                answers.chunks(query.wanted.len()).for_each(add);
            } else if self.join(query, &mut registers, None)? {
                add(&[]);
            }
        }
        Ok(())
    }

    /// A number that counts as part of the state, for the planner's own use.
    pub fn tally(&self) -> usize {
        self.store.get(TALLY).unwrap_or(0) as usize
    }
}

#[inline(always)]
fn updated(old: Option<i64>, cell: CellId, update: Update, by: i64) -> Result<i64, Trouble> {
    let operation = match update {
        Update::Set => return Ok(by),
        Update::Increase => Arithmetic::Add,
        Update::Decrease => Arithmetic::Subtract,
        Update::RealIncrease => Arithmetic::RealAdd,
        Update::RealDecrease => Arithmetic::RealSubtract,
    };
    Ok(operation.apply(old.ok_or(Trouble::Unstated(cell))?, by)?)
}
