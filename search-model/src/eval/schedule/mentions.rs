//! What a happening reads, in PDDL 2.1's sense: all that it mentions, whether or not that matters.

use std::collections::BTreeSet;

use crate::eval::world::{Bindings, bind};
use crate::{Condition, Effect, GroundAtom, Instance, Number, Variable};

impl Instance {
    /// The atoms that one moment of a step mentions, and those that they are derived from. The
    /// planner and the validator must agree on them.
    #[doc(hidden)]
    pub fn mentions(
        &self,
        (pre, effects): (&Condition, &[Effect]),
        duration: Option<&Number>,
        args: &[u32],
    ) -> BTreeSet<GroundAtom> {
        let (mut atoms, bindings) = (BTreeSet::new(), &mut args.to_vec());
        let mut reads = Reads(self, &mut atoms);
        reads.condition(pre, bindings);
        reads.effects(effects, bindings);
        duration.inspect(|duration| reads.number(duration, bindings));
        reads.add_sources();
        atoms
    }
}

struct Reads<'a>(&'a Instance, &'a mut BTreeSet<GroundAtom>);

impl Reads<'_> {
    fn each(
        &mut self,
        variables: &[Variable],
        bindings: &mut Bindings,
        visit: &dyn Fn(&mut Self, &mut Bindings),
    ) {
        let Some((variable, rest)) = variables.split_first() else {
            return visit(self, bindings);
        };
        for binding in self.0.bindings(variable.extent) {
            bindings.push(binding);
            self.each(rest, bindings, visit);
            bindings.pop();
        }
    }

    /// Adds all that the derived facts among them are derived from.
    fn add_sources(&mut self) {
        let (instance, rules) = (self.0, &self.0.domain.rules);
        let mut open = Vec::from_iter(self.1.iter().filter(|_| !rules.is_empty()).cloned());
        while let Some(fact) = open.pop() {
            let mut more = BTreeSet::new();
            for rule in rules.iter().filter(|rule| rule.symbol == fact.symbol) {
                Reads(instance, &mut more).condition(&rule.body, &mut fact.args.to_vec());
            }
            open.extend(more.into_iter().filter(|atom| self.1.insert(atom.clone())));
        }
    }

    fn condition(&mut self, condition: &Condition, bindings: &mut Bindings) {
        match condition {
            Condition::Fact(atom) | Condition::Is(atom, _) => {
                self.1.insert(bind(atom, bindings));
            }
            Condition::Compare(_, left, right) => [left, right]
                .iter()
                .for_each(|it| self.number(it, bindings)),
            Condition::Not(inner) => self.condition(inner, bindings),
            Condition::And(parts) | Condition::Or(parts) => {
                parts.iter().for_each(|part| self.condition(part, bindings));
            }
            Condition::All(variables, body) | Condition::Any(variables, body) => {
                self.each(variables, bindings, &|reads, bindings| {
                    reads.condition(body, bindings)
                });
            }
            _ => {}
        }
    }

    fn number(&mut self, number: &Number, bindings: &mut Bindings) {
        match number {
            Number::State(atom) => _ = self.1.insert(bind(atom, bindings)),
            Number::Binary(_, left, right) => [left, right]
                .iter()
                .for_each(|it| self.number(it, bindings)),
            Number::Abs(inner) | Number::Unary(_, inner) => self.number(inner, bindings),
            Number::Sum(variables, filter, term) => {
                self.each(variables, bindings, &|reads, bindings| {
                    reads.condition(filter, bindings);
                    reads.number(term, bindings);
                })
            }
            _ => {}
        }
    }

    fn effects(&mut self, effects: &[Effect], bindings: &mut Bindings) {
        for effect in effects {
            match effect {
                Effect::Update(_, _, amount) => self.number(amount, bindings),
                Effect::If(condition, then, otherwise) => {
                    self.condition(condition, bindings);
                    [then, otherwise]
                        .iter()
                        .for_each(|it| self.effects(it, bindings));
                }
                Effect::For(variables, body) => {
                    self.each(variables, bindings, &|reads, bindings| {
                        reads.effects(body, bindings)
                    });
                }
                Effect::Add(_) | Effect::Delete(_) | Effect::Assign(..) => {}
            }
        }
    }
}
