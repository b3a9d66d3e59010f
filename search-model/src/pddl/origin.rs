//! What a task keeps of the files that it was read from.

use std::any::Any;

use super::Warning;
use super::score::Metric;
use super::spellings::Spellings;
use crate::{Host, Instance, ObjectId};

/// The host of a problem that was read from PDDL.
pub(super) struct Origin {
    pub(super) objects: Spellings,
    pub(super) metric: Option<Metric>,
    pub(super) warnings: Vec<Warning>,
}

impl Origin {
    pub(super) fn of(instance: &Instance) -> Option<&Self> {
        (instance.host.replaced().unwrap_or(&*instance.host) as &dyn Any).downcast_ref()
    }
}

impl Host for Origin {
    fn object_name(&self, object: ObjectId) -> String {
        self.objects.name(object).to_owned()
    }

    fn call(&self, _: u32, _: &[u32]) -> i64 {
        unreachable!("PDDL has no Rust blocks")
    }
}
