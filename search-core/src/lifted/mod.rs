//! Runs operators and methods on one state, without grounding them.
//!
//! A [`Library`] is a problem's domain, compiled. A method becomes a short run of instructions, and
//! a [`Machine`] carries those out up to the next point at which a planner has to choose.

mod analysis;
mod assemble;
mod bound;
mod code;
mod compile;
mod evaluate;
mod execute;
mod formula;
mod join;
mod offers;
mod pending;
mod step;
mod store;

use std::sync::{Arc, OnceLock};

pub(crate) use analysis::{Analysis, Outcome};
pub(crate) use bound::{Bound, Tariff};
pub(crate) use code::{Binding, Code, Op, Operand, Pc, Program, Source};
pub(crate) use evaluate::{Machine, Trouble};
pub(crate) use execute::{Frame, Options, Stop};
pub(crate) use formula::Guard;
use join::Literal;
pub(crate) use pending::Pending;
pub(crate) use store::{Change, Store, scramble};

use crate::model::{Condition, Domain, Effect, Instance, Method, SymbolId};
use crate::support::Spares;
use compile::{Compiler, Shape};
use evaluate::Memory;
use formula::{Action, Selection};

/// A problem's operators, rules, constraints and tasks, ready to run.
#[derive(Debug)]
pub(crate) struct Library {
    pub instance: Arc<Instance>,
    pub tariff: Tariff,
    shape: Shape,
    actions: Vec<Action>,
    /// The body of each rule. A recursive one has none, and is left to the interpreter.
    rules: Vec<Option<Guard>>,
    constraints: Vec<Selection>,
    /// The most registers that any of those needs.
    width: usize,
    /// For each operator, the arguments with which its literals hold.
    candidates: OnceLock<Vec<join::Query>>,
    analysis: OnceLock<Analysis>,
    /// The tasks, for each way of [`Binding`].
    code: [OnceLock<Code>; 2],
    spares: Spares<Memory>,
}

impl Library {
    pub fn new(instance: &Arc<Instance>) -> Self {
        let (domain, shape) = (&instance.domain, Shape::new(instance));
        let mut compiler = Compiler::new(instance, &shape);
        let actions = domain.operators.iter().map(|operator| {
            compiler.action(operator, constraints_at_risk(domain, &operator.effects))
        });
        let actions = actions.collect();
        let readers = domain.readers();
        let rules = domain.rules.iter().map(|rule| {
            let mut own = vec![false; domain.symbols.len()];
            own[rule.symbol as usize] = true;
            let is_flat = rule.body.avoids(&readers.spread(own));
            is_flat.then(|| compiler.within(&rule.params, |it| it.guard(&rule.body)))
        });
        let rules = rules.collect();
        let constraints = (domain.constraints.iter()).map(|never| {
            compiler
                .select(&never.params, (&never.body, true), |_| ())
                .0
        });
        Self {
            instance: Arc::clone(instance),
            tariff: Tariff::of(domain),
            actions,
            rules,
            constraints: constraints.collect(),
            width: compiler.width,
            shape,
            candidates: OnceLock::new(),
            analysis: OnceLock::new(),
            code: Default::default(),
            spares: Spares::default(),
        }
    }

    fn compiler(&self) -> Compiler<'_> {
        Compiler::new(&self.instance, &self.shape)
    }

    /// A condition with no free variables, and the number of registers that it needs.
    pub fn closed(&self, condition: &Condition) -> (Guard, usize) {
        let mut compiler = self.compiler();
        (compiler.guard(condition), compiler.width)
    }

    /// The literals that must hold for a condition to.
    pub fn literals(&self, condition: &Condition) -> Vec<Literal> {
        self.shape.literals(condition)
    }

    pub fn analysis(&self) -> &Analysis {
        (self.analysis).get_or_init(|| Analysis::new(&self.instance, &self.shape))
    }

    /// The domain's tasks, followed by a problem's own.
    #[inline]
    pub fn program<'a>(&'a self, root: &'a Root, binding: Binding) -> Program<'a> {
        let tasks = self.code[binding as usize].get_or_init(|| assemble::tasks(self, binding));
        let assemble = || assemble::root(self, binding, tasks, &root.method);
        let root = root.code[binding as usize].get_or_init(assemble);
        Program { tasks, root }
    }
}

/// The constraints that read, perhaps through derived facts, what some effects write.
fn constraints_at_risk(domain: &Domain, effects: &[Effect]) -> Box<[u32]> {
    if domain.constraints.is_empty() {
        return Box::default();
    }
    let mut written = vec![false; domain.symbols.len()];
    let note = &mut |symbol: SymbolId| written[symbol as usize] = true;
    analysis::for_each_write(effects, &mut Vec::new(), &mut |atom, _, _| {
        note(atom.symbol)
    });
    let changing = domain.readers().spread(written);
    let numbered = domain.constraints.iter().zip(0..);
    let at_risk = numbered.filter(|(never, _)| !never.body.avoids(&changing));
    at_risk.map(|(_, at)| at).collect()
}

/// A problem's own tasks, compiled when they are first needed. They serve one [`Library`].
#[derive(Debug)]
pub(crate) struct Root {
    pub method: Arc<Method>,
    code: [OnceLock<Code>; 2],
}

impl Root {
    pub fn new(method: Arc<Method>) -> Arc<Self> {
        let code = Default::default();
        Arc::new(Self { method, code })
    }
}
