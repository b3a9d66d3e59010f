//! Leaves states and steps out of a search, and keeps a cheapest plan.

pub(crate) mod dominance;
pub(crate) mod stubborn;
pub(crate) mod symmetry;
pub(crate) mod trips;
