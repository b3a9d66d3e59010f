//! `x: T in { … }`, which the model holds as a condition on `x`.

use search_model::Condition;

use super::formula::Value;
use super::resolved::{Gives, Variable};
use super::scope::{Checker, Meaning};

impl Checker<'_, '_> {
    /// The condition, for each of these variables that has candidates, that it is among them. The
    /// variables are in scope, and each block sees only those before its own.
    pub fn among_candidates(&mut self, variables: &[Variable]) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for variable in variables {
            let Some(code) = &variable.candidates else {
                continue;
            };
            let own = self.scope.locals.iter().rposition(
                |local| matches!(&local.meaning, Meaning::Variable(it) if it.slot == variable.slot),
            );
            let hidden = (self.scope.locals).split_off(own.expect("the variable is in scope"));
            let block = self.block(code);
            self.scope.locals.extend(hidden);
            if let Value::Block(block) = block {
                let gives = Gives::Candidates(variable.extent);
                let mut call = self.settle(block, gives, code.span().into());
                call.args.push(variable.slot);
                call.gives_candidates = true;
                conditions.push(Condition::Rust(call));
            }
        }
        conditions
    }

    /// What `filter` checks, if there is one, after the conditions on the candidates of `variables`.
    pub fn narrowed(
        &mut self,
        variables: &[Variable],
        filter: impl FnOnce(&mut Self) -> Option<Condition>,
    ) -> Option<Condition> {
        let mut parts = self.among_candidates(variables);
        parts.extend(filter(self));
        match parts.len() {
            0 | 1 => parts.pop(),
            _ => Some(Condition::And(parts)),
        }
    }
}
