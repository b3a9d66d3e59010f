//! A `count` that is compared with a fixed number, as derived predicates.
//!
//! The `k`th predicate holds of `x` when at least `k` objects up to `x` are counted.

use super::scope::Declared;
use super::tree::{Sx, and, form, not, or, truth};
use super::{Writer, Written, too_large};
use crate::model::{Args, Comparison, Condition, Number, Slot, Variable};

/// Each number up to the one that a count is compared with takes a rule.
const MAX_THRESHOLD: usize = 10_000;

/// A count of one variable, and the variables from outside that it mentions.
struct Count<'c> {
    variable: &'c Variable,
    filter: &'c Condition,
    outer: Vec<Slot>,
}

impl Writer<'_> {
    /// `None` if the sides are not a count and a fixed number.
    pub(super) fn count_test(
        &mut self,
        comparison: Comparison,
        count: &Number,
        bound: &Number,
    ) -> Written<Option<Sx>> {
        let Number::Sum(variables, filter, term) = count else {
            return Ok(None);
        };
        let ([variable], Number::Constant(1)) = (&variables[..], &**term) else {
            return Ok(None);
        };
        if self.changing.number(bound) {
            return Ok(None);
        }
        let Some(bound) = self.evaluate(bound)?.constant() else {
            return Ok(None);
        };
        let outer = self.free_slots(count);
        let count = Count {
            variable,
            filter,
            outer,
        };
        let mut at_least = |least| self.at_least(&count, least);
        let above = bound.saturating_add(1);
        Ok(Some(match comparison {
            Comparison::AtLeast => at_least(bound)?,
            Comparison::Greater => at_least(above)?,
            Comparison::Less => not(at_least(bound)?),
            Comparison::AtMost => not(at_least(above)?),
            Comparison::Equal => and([at_least(bound)?, not(at_least(above)?)]),
            Comparison::NotEqual => or([not(at_least(bound)?), at_least(above)?]),
        }))
    }

    fn at_least(&mut self, count: &Count<'_>, least: i64) -> Written<Sx> {
        let objects = self.instance.bindings(count.variable.extent).len();
        let least = match usize::try_from(least.max(0)).unwrap_or(usize::MAX) {
            0 => return Ok(truth(true)),
            least if least > objects => return Ok(truth(false)),
            least if least > MAX_THRESHOLD => return Err(too_large("a count of over 10,000")),
            least => least,
        };
        let outside = self.spelled.clone();
        let predicate = self.define_counters(count, least)?;
        self.spelled = outside;
        let mut declared = Declared::default();
        let last = self.declare(count.variable, &mut declared)?;
        let args = count
            .outer
            .iter()
            .map(|&s| self.spelled[s as usize].clone());
        Ok(declared.any(form(&predicate, args.chain([last]))))
    }

    /// Gives the last predicate. The outer variables are left spelled as its parameters.
    fn define_counters(&mut self, count: &Count<'_>, least: usize) -> Written<String> {
        let extent = count.variable.extent;
        let (mut head, mut args, mut extents) = (Declared::default(), Vec::new(), Vec::new());
        for &slot in &count.outer {
            let variable = self.variable(slot).clone();
            let name = self.declare(&variable, &mut head)?;
            self.spelled[slot as usize] = name.clone();
            args.push(name);
            extents.push(variable.extent);
        }
        extents.push(extent);
        let here = self.declare(count.variable, &mut head)?;
        let (variables, names) = (std::slice::from_ref(count.variable), vec![here.clone()]);
        let counted = self.bound(variables, names, |this| this.condition(count.filter))?;

        let order = self.instance.bindings(extent);
        let pairs = order.clone().zip(order.skip(1));
        let pairs = pairs.map(|(before, after)| (Args::from(&[before, after][..]), 1));
        let next = self.vocabulary.table("next", false, &[extent; 2], pairs);
        let mut earlier = Declared::default();
        let before = self.declare(count.variable, &mut earlier)?;
        let held_before = |predicate: &str| {
            let held = form(predicate, args.iter().chain([&before]).cloned());
            let adjacent = form(&next, [before.clone(), here.clone()]);
            earlier.clone().any(and([adjacent, held]))
        };

        let mut fewer: Option<String> = None;
        for reached in 1..=least {
            let helper = self.vocabulary.helper(false, &extents, []);
            let wish = format!("{}-counts-{reached}", self.owner);
            let predicate = self.vocabulary.declare(&wish, helper);
            let one_short = fewer.as_deref().map_or(truth(true), held_before);
            let body = or([held_before(&predicate), and([counted.clone(), one_short])]);
            self.rules.push(head.clone().rule(&predicate, body));
            fewer = Some(predicate);
        }
        Ok(fewer.expect("at least one is counted"))
    }
}
