//! Grounds the commonest kind of move quickly: `walk(from, to)`, which only takes the actor from
//! the one to the other, and depends on nothing that changes.

use super::atlas::Road;
use super::binder::Binder;
use super::sources::Source;
use super::{BINDING_WORK, Declined, Outcome};
use crate::model::{Number, Slot};
use crate::task::Expr;

impl Binder<'_> {
    /// Adds the roads from the present place. `slot` is the parameter that they lead to, and the
    /// other one is the place. This is asked once for each place.
    pub fn roads(&mut self, index: usize, slot: Slot, roads: &mut Vec<Road>) -> Outcome<()> {
        let (operator, schema) = (
            &self.instance.domain.operators[index],
            &self.outline.schemas[index],
        );
        let (from, extent) = (1 - slot, operator.params[slot as usize].extent);
        if !self
            .instance
            .admits(operator.params[from as usize].extent, self.here)
        {
            return Ok(());
        }
        self.binding.clear();
        self.binding.extend_from_slice(&[self.here; 2]);
        let source = self.source_of(schema, slot as usize, Some(from), extent);
        let is_listed = matches!(source, Some(Source::Listed(_)));
        let bindings = self.bindings(source, extent, true)?;
        let met = schema.here.map(|(_, at)| at);
        let needs_listings = schema.listings.len() > usize::from(is_listed);
        self.is_guarded = false;
        let add = |binder: &mut Self| {
            binder.pace.charge(BINDING_WORK);
            let to = binder.binding[slot as usize];
            if to == binder.here
                || !schema.goes_anywhere && !binder.require(&schema.tests, met)?
                || needs_listings && !binder.require(&schema.listings, None)?
                || !schema.block_tests.is_empty() && !binder.require(&schema.block_tests, None)?
            {
                return Ok(false);
            }
            let cost = match &operator.cost {
                Number::Rust(call) => binder.run_block(call, call.args.len() == 2),
                cost => match binder.number(cost)? {
                    Expr::Constant(word) => word,
                    _ => return Err(Declined),
                },
            };
            let (cost, label) = (binder.steps.cost(cost)?, binder.label(index));
            roads.push(Road { to, label, cost });
            Ok(false)
        };
        self.draft.parts.clear();
        self.for_each((slot as usize, extent), bindings, add)?;
        // Nothing that a road reads can change, so what is left cannot be evaluated.
        self.draft.parts.is_empty().then_some(()).ok_or(Declined)
    }
}
