//! Evaluates parts of a method, for whoever explains why it fails.

use super::candidates::Guards;
use super::{Fault, Interpreter, Snapshot};
use crate::{Args, Argument, Condition, Variable};

#[doc(hidden)]
impl Interpreter<'_> {
    /// The smallest part of a condition that is false, as text, unless it holds.
    pub fn unmet(
        &self,
        state: &Snapshot,
        condition: &Condition,
        (scope, bindings): (&[Variable], &[u32]),
    ) -> Result<Option<String>, Fault> {
        self.world(state).unmet(condition, scope, bindings)
    }

    /// The object or the integer that an argument stands for.
    pub fn argument(
        &self,
        state: &Snapshot,
        arg: &Argument,
        bindings: &[u32],
    ) -> Result<i64, Fault> {
        self.world(state).argument(arg, &mut bindings.to_vec())
    }

    /// The first ways to extend some bindings by `variables` so that a condition holds.
    pub fn extensions(
        &self,
        state: &Snapshot,
        (variables, condition): (&[Variable], &Condition),
        bindings: &[u32],
        most: usize,
    ) -> Result<Vec<Args>, Fault> {
        let (guards, mut found) = (
            Guards::of(&self.instance.domain, condition, true),
            Vec::new(),
        );
        (self.world(state)).find(
            variables,
            &guards,
            &mut bindings.to_vec(),
            &mut |world, all| {
                if world.holds(condition, all)? {
                    found.push(all[..].into());
                }
                Ok((found.len() >= most).then(Args::new))
            },
        )?;
        Ok(found)
    }
}
