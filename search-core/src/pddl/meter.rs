//! Keeps reading within its limits.

use std::cell::Cell;

use crate::search::{Limit, Limits, Watch};

/// About what a hash table of ids takes for each.
pub(super) const TABLE_BYTES: usize = 8;
const WORK_BETWEEN_CHECKS: usize = 1 << 16;

/// The memory that one call has taken, which is also the measure of its work.
pub(super) struct Meter {
    watch: Watch,
    bytes: Cell<usize>,
    unchecked: Cell<usize>,
}

impl Meter {
    pub(super) fn new(limits: &Limits) -> Self {
        Self {
            watch: limits.watch(),
            bytes: Cell::new(0),
            unchecked: Cell::new(WORK_BETWEEN_CHECKS),
        }
    }

    /// Counts memory that is kept until the call ends.
    #[inline]
    pub(super) fn hold(&self, bytes: usize) -> Result<(), Limit> {
        self.bytes.set(self.bytes.get().saturating_add(bytes));
        self.work(bytes)
    }

    /// Counts a pass over this many bytes.
    #[inline]
    pub(super) fn work(&self, bytes: usize) -> Result<(), Limit> {
        self.unchecked.set(self.unchecked.get() + bytes);
        if self.unchecked.get() < WORK_BETWEEN_CHECKS {
            return Ok(());
        }
        self.unchecked.set(0);
        self.watch.check(self.bytes.get(), 0)
    }
}
