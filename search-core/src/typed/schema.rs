//! A domain as `ops!` leaves it in the user's program.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::decode::decode;
use super::objects::Bindings;
use crate::model::{Domain, ObjectId, SymbolId, Value};

/// Constant data, which is decoded when it is first needed.
pub struct Schema {
    code: &'static str,
    pub(super) blocks: &'static [Block],
    decoded: OnceLock<Decoded>,
}

/// A `{ rust }` block, with its source.
pub enum Block {
    Truth(&'static str, fn(Bindings<'_>) -> bool),
    Number(&'static str, fn(Bindings<'_>) -> i64),
}

pub struct Decoded {
    pub(super) domain: Arc<Domain>,
    /// The name of each object that is a variant, by id.
    pub(super) variants: Vec<&'static str>,
    /// The ids of each type's variants.
    pub(super) variant_ids: Vec<Range<ObjectId>>,
    /// The variant of `Fact` for each symbol.
    pub(super) facts: Vec<&'static str>,
    /// The variant of `Action` for each operator.
    pub(super) actions: Vec<&'static str>,
    /// The symbols that have a value where `init` gives none.
    pub(super) defaults: Vec<(SymbolId, Value)>,
}

impl Schema {
    pub const fn new(code: &'static str, blocks: &'static [Block]) -> Self {
        Self {
            code,
            blocks,
            decoded: OnceLock::new(),
        }
    }

    pub(super) fn decoded(&self) -> &Decoded {
        self.decoded.get_or_init(|| decode(self.code, self.blocks))
    }
}
