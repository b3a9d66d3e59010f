//! A domain as `ops!` leaves it in the user's program.

use std::sync::OnceLock;

use search_model::codec::Module;

use super::objects::Bindings;
use crate::on_demand::Outline;

/// Constant data, which is decoded when it is first needed.
pub struct Schema {
    code: &'static str,
    pub(super) blocks: &'static [Block],
    decoded: OnceLock<Module>,
    outline: OnceLock<Option<Outline>>,
}

/// A `{ rust }` block.
pub enum Block {
    Truth(fn(Bindings<'_>) -> bool),
    Number(fn(Bindings<'_>) -> i64),
    Real(fn(Bindings<'_>) -> f64),
    Candidates(fn(Bindings<'_>, &mut Vec<u32>)),
}

impl Schema {
    pub const fn new(code: &'static str, blocks: &'static [Block]) -> Self {
        Self {
            code,
            blocks,
            decoded: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub(super) fn outline(&self) -> Option<&Outline> {
        let make = || Outline::new(&self.decoded().domain);
        self.outline.get_or_init(make).as_ref()
    }

    pub(super) fn decoded(&self) -> &Module {
        self.decoded.get_or_init(|| Module::decode(self.code))
    }
}
