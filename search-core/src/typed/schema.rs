//! A domain as `ops!` leaves it in the user's program.

use std::sync::OnceLock;

use search_model::codec::Module;

use super::imported::File;
use super::objects::Bindings;
use crate::on_demand::Outline;

/// Constant data, which is decoded when it is first needed.
pub struct Schema {
    code: &'static str,
    pub(super) blocks: &'static [Block],
    pub(super) file: Option<&'static File>,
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
            file: None,
            decoded: OnceLock::new(),
            outline: OnceLock::new(),
        }
    }

    pub const fn of_file(mut self, file: &'static File) -> Self {
        self.file = Some(file);
        self
    }

    /// A domain from a file has none, since its operators depend on the problem.
    pub(super) fn outline(&self) -> Option<&Outline> {
        let make = || {
            self.file
                .is_none()
                .then(|| Outline::new(&self.decoded().domain))?
        };
        self.outline.get_or_init(make).as_ref()
    }

    pub(super) fn decoded(&self) -> &Module {
        self.decoded.get_or_init(|| Module::decode(self.code))
    }
}
