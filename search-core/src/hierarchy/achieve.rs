//! Hands an `achieve` to the planners for goals.

use std::pin::pin;
use std::task::Poll;

use search_model::real::decode;
use search_model::substitution::Substitution;

use super::{Account, Errand};
use crate::engines::{Strategy, Worker};
use crate::ground::ProblemError;
use crate::job::Control;
use crate::lifted::{Frame, Machine, Op};
use crate::model::{
    Args, CompoundTask, Condition, Extent, Instance, Number, Real, RustCall, Term, Variable,
};
use crate::search::{Invalid, NoPlan};
use crate::task::Lists;

pub(super) enum Found {
    /// Each is an operator followed by its arguments. The condition may hold before the last.
    Steps(Lists<u32>),
    Nothing {
        is_proved: bool,
    },
}

/// Plans for the condition of the frame's `achieve`, from the machine's state.
pub(super) async fn plan(
    errand: Errand<'_>,
    machine: &mut Machine<'_>,
    frame: &Frame,
    strategy: Strategy,
    account: &mut Account<'_>,
) -> Result<Found, NoPlan> {
    let Op::Achieve(gap) = &errand.program.at(frame.pc).op else {
        unreachable!("the frame is at an `achieve`")
    };
    if errand.situation.is_lifted() {
        // Only tasks that were set later can have an `achieve` here. It is searched step by step.
        return Ok(Found::Nothing { is_proved: false });
    }
    let scope = gap.scope.iter();
    let scope: Vec<_> =
        (scope.map(|&(at, extent)| (frame.registers[at as usize], extent))).collect();
    let goal = closed(machine.instance(), &gap.condition, &scope)?;
    let situation = match errand
        .situation
        .errand_to(&errand.start.after(machine), &goal)
    {
        Ok(situation) => situation,
        Err(ProblemError::Stopped(limit)) => return Err(limit.into()),
        Err(error) => {
            let fault = Invalid::message(format_args!("in `achieve`, {error}"));
            machine.fault.get_or_insert(fault);
            return Ok(Found::Nothing { is_proved: false });
        }
    };
    account.report();
    let (start, control) = (situation.packed_start(), Control::new(account.allowed));
    let mut search = pin!(strategy.pursue(situation.goal.request(&start), &control, Worker::ALONE));
    let (mut held, mut charged) = (account.pace.hold(0), 0);
    let outcome = loop {
        let progress = control.pace.resume(search.as_mut());
        held.set(control.pace.bytes());
        let spent = control.pace.spent() - std::mem::replace(&mut charged, control.pace.spent());
        account.pace.charge(spent as usize + 64 * start.len());
        match progress {
            Poll::Ready(outcome) => break outcome,
            Poll::Pending => account.pace.pause().await,
        }
    };
    account.stats += control.stats();
    account.report();
    account.pace.work(0).await;
    match outcome {
        Ok(route) => {
            let mut steps = Lists::default();
            for step in route.iter().map(|&op| situation.goal.grounding.step(op)) {
                steps.push([step.operator].into_iter().chain(step.args.iter().copied()));
            }
            Ok(Found::Steps(steps))
        }
        Err(stop @ NoPlan::Stopped(_)) => Err(stop),
        Err(verdict) => {
            // In a recovery the planner must also repair every violation, which `achieve` need not.
            let is_proved = verdict == NoPlan::Unsolvable && situation.violations().is_empty();
            if let NoPlan::Invalid(fault) = verdict {
                machine.fault.get_or_insert(fault);
            }
            Ok(Found::Nothing { is_proved })
        }
    }
}

/// A condition with each variable around it replaced by its binding.
pub(crate) fn closed(
    instance: &Instance,
    condition: &Condition,
    scope: &[(u32, Extent)],
) -> Result<Condition, Invalid> {
    let (mut condition, count) = (condition.clone(), scope.len() as u32);
    let mut folder = Folder {
        instance,
        scope,
        kept: vec![false; scope.len()],
    };
    folder.condition(&mut condition);
    // A block that also reads an inner variable keeps its arguments, each pinned to its binding.
    let kept: Vec<_> = (0..count)
        .filter(|&slot| folder.kept[slot as usize])
        .collect();
    let replacement = |slot: u32| match kept.binary_search(&slot) {
        Ok(at) => Term::Variable(at as u32),
        Err(_) if slot < count => Term::Object(scope[slot as usize].0),
        Err(_) => Term::Variable(slot - count + kept.len() as u32),
    };
    Substitution::new(0, replacement).condition(&mut condition);
    for (at, &slot) in kept.iter().enumerate().rev() {
        let (binding, extent) = scope[slot as usize];
        let pin = match extent {
            CompoundTask::INTEGERS => {
                return Err(Invalid::message(
                    "in `achieve`, one Rust block cannot read both a task's `i64` and a quantified variable",
                ));
            }
            Extent::Objects(_) => Condition::Same(Term::Variable(at as u32), Term::Object(binding)),
            Extent::Integers { .. } => Condition::Compare(
                crate::model::Comparison::Equal,
                Number::Variable {
                    slot: at as u32,
                    first: 0,
                }
                .into(),
                Number::Constant(binding.into()).into(),
            ),
        };
        let body = Condition::And(vec![pin, condition]);
        condition = Condition::Any(vec![Variable::new("argument", extent)], body.into());
    }
    Ok(condition)
}

/// Works out the integers and the Rust blocks that depend only on the variables of a scope.
struct Folder<'a> {
    instance: &'a Instance,
    scope: &'a [(u32, Extent)],
    /// Whether each is read by a block that could not be run.
    kept: Vec<bool>,
}

impl Folder<'_> {
    fn call(&mut self, call: &RustCall) -> Option<i64> {
        let bindings = (call.args.iter()).map(|&slot| Some(self.scope.get(slot as usize)?.0));
        let Some(args) = bindings.collect::<Option<Args>>() else {
            let outer = call
                .args
                .iter()
                .filter(|&&slot| (slot as usize) < self.scope.len());
            outer.for_each(|&slot| self.kept[slot as usize] = true);
            return None;
        };
        Some(self.instance.host.call(call.block, &args))
    }

    fn condition(&mut self, condition: &mut Condition) {
        match condition {
            Condition::Fact(_) | Condition::Is(..) | Condition::Same(..) => {}
            Condition::Compare(_, left, right) => {
                self.number(left);
                self.number(right);
            }
            Condition::Not(inner) | Condition::All(_, inner) | Condition::Any(_, inner) => {
                self.condition(inner);
            }
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter_mut().for_each(|part| self.condition(part));
            }
            Condition::Rust(call) => match self.call(call) {
                Some(0) => *condition = Condition::Or(Vec::new()),
                Some(_) => *condition = Condition::TRUE,
                None => {}
            },
        }
    }

    fn number(&mut self, number: &mut Number) {
        match number {
            Number::Constant(_) | Number::Real(_) | Number::State(_) => {}
            Number::Variable { slot, first } => {
                if let Some(&(offset, _)) = self.scope.get(*slot as usize) {
                    *number = Number::Constant(*first + i64::from(offset));
                }
            }
            Number::Binary(_, left, right) => {
                self.number(left);
                self.number(right);
            }
            Number::Abs(inner) | Number::Unary(_, inner) => self.number(inner),
            Number::Sum(_, filter, term) => {
                self.condition(filter);
                self.number(term);
            }
            Number::Rust(call) => match (self.call(call), call.gives_real) {
                (Some(word), true) => {
                    // A value that is not finite must still fail where it is read.
                    let failing = || {
                        let [one, zero] = [1, 0].map(|it| Number::Real(Real::from(it)));
                        Number::binary(crate::model::Arithmetic::RealDivide, one, zero)
                    };
                    *number = Real::new(decode(word)).map_or_else(failing, Number::Real);
                }
                (Some(integer), false) => *number = Number::Constant(integer),
                (None, _) => {}
            },
        }
    }
}
