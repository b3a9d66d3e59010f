//! What the Rust in `x: T in { … }` has given. It may be dear, so each list is made once.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::model::{Args, Instance};

/// Beyond this many, the lists are forgotten.
const MOST_KEPT: usize = 1 << 18;

#[derive(Debug, Default)]
pub(crate) struct Offers(FxHashMap<(u32, Args), Arc<[u32]>>);

impl Offers {
    /// The candidates of a block for the bindings that it reads, in rising order.
    pub(super) fn of(&mut self, instance: &Instance, block: u32, inputs: Args) -> Arc<[u32]> {
        if self.0.len() == MOST_KEPT {
            self.0.clear();
        }
        let list = self
            .0
            .entry((block, inputs))
            .or_insert_with_key(|(_, inputs)| {
                let mut found = Vec::new();
                instance.host.candidates(block, inputs, &mut found);
                found.into()
            });
        Arc::clone(list)
    }
}
