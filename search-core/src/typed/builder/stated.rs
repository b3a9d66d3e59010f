//! A problem whose Rust has run, and that is now to be ground, at once or in slices.

use crate::api::Building;
use crate::model::Instance;
use crate::search::Watch;
use crate::situation::Sketch;
use crate::{Limits, ProblemError, Situation};

pub struct Statement {
    pub(super) instance: Instance,
    pub(super) sketch: Option<Sketch>,
    /// What is left of a limit on time.
    pub(super) rest: Option<Watch>,
}

impl Statement {
    pub fn build(self, limits: &Limits) -> Result<Situation, ProblemError> {
        Situation::sketched(self.instance, self.sketch, limits, self.rest.as_ref())
    }

    pub fn building<P>(self, typed: fn(Situation) -> P) -> Building<P> {
        Building::new(self.instance, self.sketch, typed)
    }
}
