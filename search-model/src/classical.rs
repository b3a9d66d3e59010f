//! Tells the problems that have only steps, one at a time, and a goal.
//!
//! Each struct is taken apart in full, so that a new field has to be judged here.

use crate::{Domain, Instance, Operator};

#[doc(hidden)]
impl Domain {
    /// Whether its operators are instantaneous, and their costs are what a plan is judged by.
    pub fn is_classical(&self) -> bool {
        let Self {
            name: _,
            types: _,
            symbols: _,
            operators,
            rules: _,
            constraints: _,
            semantics: _,
            costs: _,
            // A problem with no tasks of its own ignores them.
            tasks: _,
            makespan_weight,
            unpriced_metric,
        } = self;
        let is_plain = |operator: &Operator| {
            let Operator {
                name: _,
                params: _,
                pre: _,
                effects: _,
                cost: _,
                is_cost_written: _,
                timing,
            } = operator;
            timing.is_none()
        };
        makespan_weight.is_none() && unpriced_metric.is_none() && operators.iter().all(is_plain)
    }
}

#[doc(hidden)]
impl Instance {
    /// Whether it asks for nothing but its goal. Its domain is judged apart.
    #[inline]
    pub fn is_classical(&self) -> bool {
        let Self {
            name: _,
            domain: _,
            members: _,
            init: _,
            goal: _,
            host: _,
            wishes,
            events,
            deadlines,
            tasks,
        } = self;
        wishes.is_empty() && events.is_empty() && deadlines.is_empty() && tasks.is_none()
    }
}
