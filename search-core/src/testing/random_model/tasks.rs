//! Random hierarchies, with every construct.

use std::sync::Arc;

use super::{Features, Maker, made, pick};
use crate::model::{
    Argument, Arithmetic, Comparison, CompoundTask, Condition, Costs, Extent, Instance, Method,
    Number, Real, Subtask, SymbolKind, Variable,
};

/// A random problem with tasks. Half of them keep their goal.
pub fn random_hierarchy(seed: u64, features: Features) -> Instance {
    let (mut maker, mut instance) = made(seed, features);
    maker.readable = maker.domain.symbols.len() as u32;
    for index in 0..maker.rng.u32(2..=4) {
        let params = (0..maker.rng.u32(..=2)).map(|at| {
            let extent = match maker.chance(15) {
                true => CompoundTask::INTEGERS,
                false => Extent::Objects(maker.any_type()),
            };
            Variable::new(format!("p{at}"), extent)
        });
        let task = CompoundTask::new(format!("task{index}"), params.collect(), Vec::new());
        maker.domain.tasks.push(task);
    }
    for task in 0..maker.domain.tasks.len() {
        for index in 0..maker.rng.u32(1..=3) {
            maker.scope = maker.domain.tasks[task].params.clone();
            let method = maker.method(format!("method{index}"));
            maker.domain.tasks[task].methods.push(method);
        }
    }
    maker.scope.clear();
    let mut body = maker.subtasks(1, 1);
    let first = maker.call(false);
    body.insert(0, first);
    instance.tasks = Some(Method::new("tasks", Vec::new(), Condition::TRUE, body).into());
    if maker.chance(70) {
        instance.goal = Condition::TRUE;
    } else if let Condition::And(parts) = &mut instance.goal {
        parts.truncate(1);
    }
    instance.domain = Arc::new(maker.domain);
    instance
}

impl Maker {
    fn method(&mut self, name: String) -> Method {
        let mut pre = Vec::new();
        // An integer that may fall for ever would leave nothing to enumerate.
        for (variable, slot) in self.scope.iter().zip(0..) {
            if let extent @ Extent::Integers { first, .. } = variable.extent
                && extent == CompoundTask::INTEGERS
            {
                let [own, zero] = [Number::Variable { slot, first }, Number::Constant(0)];
                pre.push(Condition::Compare(
                    Comparison::AtLeast,
                    own.into(),
                    zero.into(),
                ));
            }
        }
        self.bind_some(0);
        if self.chance(50) {
            pre.push(self.conjunction(1, 2));
        }
        let body = self.subtasks(2, 3);
        let mut method = Method::new(
            name,
            std::mem::take(&mut self.scope),
            Condition::And(pre),
            body,
        );
        if self.chance(30) {
            let cost = self.rng.i64(0..3);
            method.cost = match self.domain.costs {
                Costs::Real => Number::Real(Real::from(cost)),
                _ => Number::Constant(cost),
            };
        }
        method
    }

    fn subtasks(&mut self, depth: u32, most: u32) -> Vec<Subtask> {
        (0..self.rng.u32(..=most))
            .map(|_| self.subtask(depth))
            .collect()
    }

    fn subtask(&mut self, depth: u32) -> Subtask {
        match self.rng.u32(..if depth == 0 { 74 } else { 100 }) {
            ..42 => self.call(true),
            42..70 => self.call(false),
            70..74 => Subtask::Achieve(self.condition(0)),
            74..82 => Subtask::If(
                self.condition(1),
                self.subtasks(depth - 1, 2),
                self.subtasks(depth - 1, 1),
            ),
            82..89 => {
                let (variables, (filter, body)) =
                    self.scoped(|it| (it.condition(0), it.subtasks(depth - 1, 1)));
                Subtask::For(variables, filter, body)
            }
            89..91 => Subtask::InOrder(self.subtasks(depth - 1, 2)),
            _ => {
                let entries: Vec<_> = (0..self.rng.u32(2..=3))
                    .map(|_| self.subtask(depth - 1))
                    .collect();
                let before = (entries.len() == 3 && self.chance(40)).then_some((0, 2));
                Subtask::AnyOrder(entries, Vec::from_iter(before))
            }
        }
    }

    fn call(&mut self, is_operator: bool) -> Subtask {
        let count = if is_operator {
            self.domain.operators.len()
        } else {
            self.domain.tasks.len()
        };
        let id = self.rng.usize(..count);
        let params = match is_operator {
            true => self.domain.operators[id].params.clone(),
            false => self.domain.tasks[id].params.clone(),
        };
        let args = params.iter().map(|it| self.argument(it.extent)).collect();
        match is_operator {
            true => Subtask::Operator(id as u32, args),
            false => Subtask::Task(id as u32, args),
        }
    }

    fn argument(&mut self, extent: Extent) -> Argument {
        let ty = match extent {
            Extent::Objects(ty) => ty,
            Extent::Integers { first, .. } => {
                let slots = self
                    .scope
                    .iter()
                    .zip(0..)
                    .filter(|(it, _)| it.extent == extent);
                let slots: Vec<u32> = slots.map(|(_, slot)| slot).collect();
                return Argument::Number(match slots[..] {
                    [] => Number::Constant(self.rng.i64(0..=2)),
                    _ => {
                        let own = Number::Variable {
                            slot: pick(&mut self.rng, &slots),
                            first,
                        };
                        match self.chance(60) {
                            true => Number::binary(Arithmetic::Subtract, own, Number::Constant(1)),
                            false => own,
                        }
                    }
                });
            }
        };
        match self
            .chance(20)
            .then(|| self.atom(|kind| kind == SymbolKind::Object(ty)))
            .flatten()
        {
            Some(atom) => Argument::Read(
                atom.symbol,
                atom.args.into_iter().map(Argument::Term).collect(),
            ),
            None => Argument::Term(self.term(ty)),
        }
    }
}
