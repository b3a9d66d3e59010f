//! Why a problem's tasks cannot be done.
//!
//! Once that is proved, the tasks are tried one after another until one fails. Then each of its
//! methods is followed in the same way, to the condition that stops it.

use std::collections::BTreeSet;
use std::fmt;

use search_model::substitution::noting;

use crate::engines::Strategy;
use crate::hierarchy::{Errand, binding_for, closed};
use crate::model::eval::{Fault, Interpreter};
use crate::model::{
    Args, Argument, Condition, Extent, Instance, Method, Number, Step, Subtask, Term, Variable,
};
use crate::search::{Invalid, Limit, Limits, NoPlan, Watch};
use crate::situation::{Situation, State};

/// How many levels of tasks are explained, and how many tasks in all.
const MOST_DEPTH: usize = 6;
const MOST_TASKS: usize = 32;
/// How many bindings of a method's parameters are followed, to see which gets furthest.
const MOST_BINDINGS: usize = 8;
/// A part of a problem can be harder than the whole. It gets this many expansions.
const MOST_EXPANSIONS: u64 = 200_000;

/// What stops a task or a method. It prints as an outline.
///
/// ```
/// use search_core::{Obstacle, prelude::*};
///
/// ops! {
///     mod camp {
///         state { has_bow; coins: i64; fed; }
///         op hunt() { add: fed; }
///         op buy() { pre: coins >= 5; add: fed; }
///         task dine() {
///             method by_hunting { pre: has_bow; hunt(); }
///             method by_buying { buy(); }
///         }
///     }
/// }
/// problem! { struct Evening for camp { init: coins = 2; tasks: dine(); } }
///
/// let Some(WhyNot::Stuck(obstacle)) = Evening::new()?.why_not() else { panic!() };
/// assert!(matches!(&obstacle, Obstacle::Task { task, methods } if task == "dine" && methods.len() == 2));
/// assert_eq!(obstacle.to_string(), "\
/// `dine` cannot be done:
///   `by_hunting` needs `has_bow`
///   `by_buying` stops, since `buy` needs `coins >= 5`");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Obstacle {
    /// A task cannot be done where it is due.
    Task {
        /// The task, with its arguments.
        task: String,
        /// Each of its methods, with what stops it. They are left out where a task recurs, and deep
        /// in a long explanation.
        methods: Vec<(String, Obstacle)>,
    },
    /// This part of a method's precondition is false.
    Precondition(String),
    /// A step cannot be taken where it is due, for this reason.
    Step(String),
    /// No steps make this condition of an `achieve` true.
    Achieve(String),
    /// The tasks can be done, but never so that the goal holds. One way leaves this part false.
    Goal(String),
}

impl Obstacle {
    fn write(&self, f: &mut fmt::Formatter<'_>, depth: usize) -> fmt::Result {
        match self {
            Self::Precondition(condition) => write!(f, "the tasks need `{condition}`"),
            Self::Step(reason) => f.write_str(reason),
            Self::Achieve(condition) => write!(f, "no steps achieve `{condition}`"),
            Self::Goal(condition) => {
                write!(
                    f,
                    "no way to do the tasks ends in the goal; one leaves `{condition}` false"
                )
            }
            Self::Task { task, methods } => {
                write!(
                    f,
                    "`{task}` cannot be done{}",
                    if methods.is_empty() { "" } else { ":" }
                )?;
                for (method, obstacle) in methods {
                    write!(f, "\n{:indent$}`{method}` ", "", indent = 2 * depth + 2)?;
                    if let Self::Precondition(condition) = obstacle {
                        write!(f, "needs `{condition}`")?;
                    } else {
                        f.write_str("stops, since ")?;
                        obstacle.write(f, depth + 1)?;
                    }
                }
                Ok(())
            }
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0)
    }
}

/// What stops the tasks of a situation that has some, unless it has a plan.
pub(super) fn obstacle(situation: &Situation, limits: &Limits) -> Result<Option<Obstacle>, NoPlan> {
    let (watch, strategy) = (limits.watch(), Strategy::Fast);
    match Errand::new(situation, binding_for(strategy)).run(strategy, &watch, limits.expansions) {
        Ok(_) => return Ok(None),
        Err(NoPlan::Unsolvable) => {}
        Err(other) => return Err(other),
    }
    let (instance, start) = (situation.instance(), situation.start_state());
    let mut inquiry = Inquiry {
        free: (situation.errand_to(start, &Condition::TRUE)).map_err(Invalid::message)?,
        instance,
        interpreter: Interpreter::new(instance),
        watch,
        open: Vec::new(),
        explained: 0,
    };
    let root = situation.tasks().expect("the problem has tasks");
    let (_, outcome) = inquiry.method(root, &[], start)?;
    Ok(Some(outcome.map_or_else(
        |obstacle| obstacle,
        |end| {
            let unmet = (inquiry.interpreter).unmet(&end.snapshot(), situation.goal(), (&[], &[]));
            let violation = || {
                Some(format!(
                    "!{}",
                    instance.violation_name(situation.violations().first()?)
                ))
            };
            Obstacle::Goal(unmet.ok().flatten().or_else(violation).unwrap_or_default())
        },
    )))
}

struct Inquiry<'a> {
    /// The problem without its goal and wishes.
    free: Situation,
    instance: &'a Instance,
    interpreter: Interpreter<'a>,
    watch: Watch,
    /// The tasks that are being explained.
    open: Vec<String>,
    explained: usize,
}

/// How far one method has come.
#[derive(Clone)]
struct Attempt {
    start: State,
    /// The subtasks that it has done, with no variables.
    done: Vec<Subtask>,
    now: State,
}

/// Why an attempt goes no further.
enum Halt {
    /// This subtask, which has no variables, cannot be done.
    At(Subtask),
    Fault(Fault),
    Run(NoPlan),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

type Scope<'s> = (&'s [Variable], &'s [u32]);

impl Inquiry<'_> {
    /// A method with the bindings that get furthest, and the state that it ends in or what stops it.
    fn method(
        &mut self,
        method: &Method,
        args: &[u32],
        start: &State,
    ) -> Result<(String, Result<State, Obstacle>), NoPlan> {
        let (own, state) = (&method.params[args.len()..], start.snapshot());
        let mut bound = method.params.iter().zip(args);
        if let Some((param, &arg)) = bound.find(|(it, arg)| !self.instance.admits(it.extent, **arg))
        {
            let (arg, ty) = (
                self.instance.binding_name(param.extent, arg),
                self.instance.extent_name(param.extent),
            );
            return Ok((
                method.name.clone(),
                Err(Obstacle::Precondition(format!("{arg}: {ty}"))),
            ));
        }
        let mut furthest: Option<(Args, Attempt, Halt)> = None;
        let choices = self
            .interpreter
            .extensions(&state, (own, &method.pre), args, MOST_BINDINGS);
        let name = |this: &Self, all: &[u32]| {
            this.instance
                .bound_name(&method.name, own, &all[args.len()..])
        };
        for bindings in choices.map_err(Invalid::message)? {
            let mut attempt = Attempt {
                start: start.clone(),
                done: Vec::new(),
                now: start.clone(),
            };
            match self.body(&method.body, (&method.params, &bindings), &mut attempt) {
                Ok(()) => return Ok((name(self, &bindings), Ok(attempt.now))),
                Err(Halt::Run(stop)) => return Err(stop),
                Err(halt)
                    if furthest
                        .as_ref()
                        .is_none_or(|it| it.1.done.len() < attempt.done.len()) =>
                {
                    furthest = Some((bindings, attempt, halt));
                }
                Err(_) => {}
            }
        }
        Ok(match furthest {
            Some((bindings, attempt, halt)) => {
                (name(self, &bindings), Err(self.blame(halt, &attempt.now)?))
            }
            None => {
                let condition = self
                    .failing_part(method, args, start)
                    .map_err(Invalid::message)?;
                (method.name.clone(), Err(Obstacle::Precondition(condition)))
            }
        })
    }

    /// The first part of a method's precondition that no binding gets past.
    fn failing_part(&self, method: &Method, args: &[u32], state: &State) -> Result<String, Fault> {
        let (own, state, mut parts) = (&method.params[args.len()..], state.snapshot(), Vec::new());
        method.pre.conjuncts(true, &mut parts);
        let (mut passed, mut mentioned, mut witness) = (Vec::new(), BTreeSet::new(), None::<Args>);
        for (part, truth) in parts {
            let (mut part, mut slots) = (
                if truth { part.clone() } else { !part.clone() },
                BTreeSet::new(),
            );
            noting(&mut slots).condition(&mut part);
            slots.retain(|&slot| (args.len()..method.params.len()).contains(&(slot as usize)));
            passed.push(part.clone());
            let so_far = Condition::And(passed.clone());
            if let Some(bindings) = self
                .interpreter
                .extensions(&state, (own, &so_far), args, 1)?
                .pop()
            {
                mentioned.extend(slots);
                witness = Some(bindings);
                continue;
            }
            let bindings = witness.as_deref().unwrap_or(args);
            let exact = match slots.is_subset(&mentioned) && bindings.len() == method.params.len() {
                true => self
                    .interpreter
                    .unmet(&state, &part, (&method.params, bindings))?,
                false => None,
            };
            return Ok(
                exact.unwrap_or_else(|| self.instance.condition_name(&part, &method.params, args))
            );
        }
        let empty = own
            .iter()
            .find(|it| self.instance.bindings(it.extent).len() == 0);
        Ok(empty.map_or_else(String::new, |it| {
            format!("{}: {}", it.name, self.instance.extent_name(it.extent))
        }))
    }

    fn blame(&mut self, halt: Halt, state: &State) -> Result<Obstacle, NoPlan> {
        let (instance, domain) = (self.instance, &self.instance.domain);
        Ok(match halt {
            Halt::Run(stop) => return Err(stop),
            Halt::Fault(fault) => Obstacle::Step(fault.to_string()),
            Halt::At(Subtask::Achieve(condition)) => {
                Obstacle::Achieve(instance.condition_name(&condition, &[], &[]))
            }
            Halt::At(Subtask::Operator(operator, args)) => {
                let args = bindings(&domain.operators[operator as usize].params, &args);
                let taken = self
                    .interpreter
                    .apply(&state.snapshot(), &Step { operator, args });
                Obstacle::Step(
                    taken
                        .err()
                        .map_or_else(String::new, |error| error.to_string()),
                )
            }
            Halt::At(Subtask::Task(task, args)) => {
                let declared = &domain.tasks[task as usize];
                let args = bindings(&declared.params, &args);
                let (task, mut methods) = (
                    instance.bound_name(&declared.name, &declared.params, &args),
                    Vec::new(),
                );
                if !self.open.contains(&task)
                    && self.open.len() < MOST_DEPTH
                    && self.explained < MOST_TASKS
                {
                    self.explained += 1;
                    self.open.push(task.clone());
                    for method in &declared.methods {
                        let (name, outcome) = self.method(method, &args, state)?;
                        methods.extend(outcome.err().map(|obstacle| (name, obstacle)));
                    }
                    self.open.pop();
                }
                Obstacle::Task { task, methods }
            }
            Halt::At(_) => unreachable!("only calls and `achieve` are attempted"),
        })
    }

    fn body(&self, body: &[Subtask], scope: Scope<'_>, attempt: &mut Attempt) -> Result<(), Halt> {
        body.iter()
            .try_for_each(|subtask| self.subtask(subtask, scope, attempt))
    }

    fn subtask(
        &self,
        subtask: &Subtask,
        scope: Scope<'_>,
        attempt: &mut Attempt,
    ) -> Result<(), Halt> {
        let (state, domain) = (attempt.now.snapshot(), &self.instance.domain);
        let settled = |args: &[Argument], params: &[Variable]| {
            let values = args.iter().zip(params).map(|(arg, param)| {
                let value = self.interpreter.argument(&state, arg, scope.1)?;
                Ok(match param.extent {
                    Extent::Objects(_) => Argument::Term(Term::Object(value as u32)),
                    Extent::Integers { .. } => Argument::Number(Number::Constant(value)),
                })
            });
            values.collect::<Result<Vec<_>, Fault>>()
        };
        let plain = match subtask {
            &Subtask::Operator(at, ref args) => {
                Subtask::Operator(at, settled(args, &domain.operators[at as usize].params)?)
            }
            &Subtask::Task(at, ref args) => {
                Subtask::Task(at, settled(args, &domain.tasks[at as usize].params)?)
            }
            Subtask::Achieve(condition) => {
                let scope =
                    Vec::from_iter(scope.1.iter().zip(scope.0).map(|(&at, it)| (at, it.extent)));
                Subtask::Achieve(
                    closed(self.instance, condition, &scope).map_err(|it| Halt::Run(it.into()))?,
                )
            }
            Subtask::If(condition, then, otherwise) => {
                let holds = self.interpreter.unmet(&state, condition, scope)?.is_none();
                return self.body(if holds { then } else { otherwise }, scope, attempt);
            }
            Subtask::InOrder(body) => return self.body(body, scope, attempt),
            Subtask::For(..) => {
                return self.entries(std::slice::from_ref(subtask), None, scope, attempt);
            }
            Subtask::AnyOrder(entries, before) => {
                return self.entries(entries, Some(before), scope, attempt);
            }
        };
        // It may need the earlier ones to be done in another way.
        let all = || [&attempt.done[..], std::slice::from_ref(&plain)].concat();
        attempt.now = match self.end_of(vec![plain.clone()], &attempt.now)? {
            Some(end) => end,
            None if attempt.done.is_empty() => return Err(Halt::At(plain)),
            None => self
                .end_of(all(), &attempt.start)?
                .ok_or_else(|| Halt::At(plain.clone()))?,
        };
        attempt.done.push(plain);
        Ok(())
    }

    /// Does the first entry that can be done, again and again. Without `before`, only the first may be.
    fn entries(
        &self,
        entries: &[Subtask],
        before: Option<&[(u32, u32)]>,
        scope: Scope<'_>,
        attempt: &mut Attempt,
    ) -> Result<(), Halt> {
        let mut left = Vec::new();
        for (entry, position) in entries.iter().zip(0..) {
            let Subtask::For(variables, filter, body) = entry else {
                left.push((
                    position,
                    std::slice::from_ref(entry),
                    scope.0.to_vec(),
                    scope.1.into(),
                ));
                continue;
            };
            let rounds = (self.interpreter).extensions(
                &attempt.now.snapshot(),
                (variables, filter),
                scope.1,
                usize::MAX,
            )?;
            left.extend(
                rounds
                    .into_iter()
                    .map(|it| (position, &body[..], [scope.0, variables].concat(), it)),
            );
        }
        'next: while !left.is_empty() {
            let mut first = None;
            for at in 0..before.map_or(1, |_| left.len()) {
                let (position, body, variables, bindings) = &left[at];
                let mut pairs = before.unwrap_or_default().iter();
                if pairs.any(|pair| pair.1 == *position && left.iter().any(|it| it.0 == pair.0)) {
                    continue;
                }
                let mut trial = attempt.clone();
                match self.body(body, (variables, bindings), &mut trial) {
                    Ok(()) => {
                        *attempt = trial;
                        left.remove(at);
                        continue 'next;
                    }
                    Err(stop @ Halt::Run(_)) => return Err(stop),
                    Err(halt) => _ = first.get_or_insert((trial, halt)),
                }
            }
            let halt;
            (*attempt, halt) = first.expect("the first entry waits for no other");
            return Err(halt);
        }
        Ok(())
    }

    /// Where some way to do these subtasks ends, if one is found.
    fn end_of(&self, body: Vec<Subtask>, start: &State) -> Result<Option<State>, Halt> {
        let tasks = Method::new("tasks", Vec::new(), Condition::TRUE, body);
        let situation = self
            .free
            .performing(tasks)
            .expect("the problem has had tasks");
        let errand = Errand::new(&situation, binding_for(Strategy::Fast)).from(start, None);
        match errand
            .leaving_violations()
            .run(Strategy::Fast, &self.watch, MOST_EXPANSIONS)
        {
            Ok((solution, _)) => Ok(start.along(solution.marks.steps(), false).pop()),
            Err(NoPlan::Stopped(limit)) if limit != Limit::Expansions => {
                Err(Halt::Run(limit.into()))
            }
            Err(_) => Ok(None),
        }
    }
}

/// The bindings that some arguments without variables give. One out of range gets none that is valid.
fn bindings(params: &[Variable], args: &[Argument]) -> Args {
    let binding = |(param, arg): (&Variable, &Argument)| match (param.extent, arg) {
        (_, &Argument::Term(Term::Object(object))) => Some(object),
        (Extent::Integers { first, .. }, Argument::Number(number)) => {
            u32::try_from(number.literal()?.checked_sub(first)?).ok()
        }
        _ => None,
    };
    params
        .iter()
        .zip(args)
        .map(|pair| binding(pair).unwrap_or(u32::MAX))
        .collect()
}
