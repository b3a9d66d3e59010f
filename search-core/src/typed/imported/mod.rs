//! Domains that `ops!` takes from a PDDL file.
//!
//! What a PDDL action means depends on the problem: its numbers set the units of the functions, and
//! its metric the costs. So the program keeps the file, and each problem is read with it. A `problem!`
//! is first built against the file's declarations, and then handed to the same reader.

mod name;
#[cfg(feature = "pddl")]
mod read;
#[cfg(feature = "pddl")]
mod text;
mod units;

use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

pub use name::{Kind, Name, NameOf};
#[cfg(feature = "pddl")]
pub use read::{load, read_as_pddl};

use super::mention::{AFormula, Mention};
use super::object::Erased;
use super::objects::Objects;
use crate::ProblemError;
use crate::model::{Domain, Host, Number, ObjectId, TypeId, Unary};

/// The type `object`, under which every name is looked up.
pub(super) const ANY_OBJECT: TypeId = 0;

/// Stands for PDDL's `total-time` in a metric, where there are no real variables.
const TOTAL_TIME: Number = Number::Variable { slot: 0, first: 0 };

#[doc(hidden)]
pub fn total_time() -> Mention<AFormula> {
    Number::Unary(Unary::ToReal, TOTAL_TIME.into()).into()
}

/// A domain file as `ops!` leaves it. Types are counted as the module's Rust types are: those that
/// the file declares, and then each `either`.
#[doc(hidden)]
pub struct File {
    pub path: &'static str,
    pub bytes: &'static [u8],
    /// The PDDL name of each declared type.
    pub declared: &'static [&'static str],
    /// For each type, those that have all its objects, itself included.
    pub supertypes: &'static [&'static [TypeId]],
    /// The type that stands for each of those in the reader's model.
    pub modelled: &'static [TypeId],
    /// By id, with the types that they are listed as.
    pub constants: &'static [(&'static str, &'static [TypeId])],
    /// Whether steps cost what they add to `total-cost`, where no problem file gives a metric.
    pub has_total_cost: bool,
    pub has_real_costs: bool,
}

/// What one problem of such a domain knows beside its objects' names.
pub(super) struct Import {
    pub file: &'static File,
    /// The types that each object is listed as.
    kinds: Vec<SmallVec<[TypeId; 2]>>,
    /// Whether the metric of a `problem!` is maximized, and its formula.
    pub metric: Option<(bool, Number)>,
    reading: OnceLock<Reading>,
}

/// What the reader made of the problem.
struct Reading {
    domain: Arc<Domain>,
    host: Arc<dyn Host>,
    /// For each declared symbol, whether it left the state to become the steps' costs.
    is_priced: Vec<bool>,
}

impl Import {
    pub fn is_a(&self, object: ObjectId, ty: TypeId) -> bool {
        let is_within = |&kind: &TypeId| self.file.supertypes[kind as usize].contains(&ty);
        self.kinds[object as usize].iter().any(is_within)
    }

    pub fn reader_host(&self) -> Option<&dyn Host> {
        Some(&*self.reading.get()?.host)
    }

    fn reading(&self) -> &Reading {
        self.reading.get().expect("a built problem has been read")
    }
}

impl Objects {
    /// Gives an empty problem the file's constants.
    pub(super) fn begin_import(&mut self, file: &'static File) {
        for (name, _) in file.constants {
            (self.add(ANY_OBJECT, Box::new(Name::constant(name)))).expect("constants differ");
        }
        let kinds = file.constants.iter().map(|&(_, types)| types.into());
        self.import = Some(Box::new(Import {
            file,
            kinds: kinds.collect(),
            metric: None,
            reading: OnceLock::new(),
        }));
    }

    /// The objects that each type has so far.
    pub(super) fn imported_members(&self) -> Option<Vec<Vec<ObjectId>>> {
        let import = self.import.as_ref()?;
        let of_type =
            |ty| (0..import.kinds.len() as ObjectId).filter(move |&id| import.is_a(id, ty));
        let types = 0..import.file.supertypes.len() as TypeId;
        Some(types.map(|ty| of_type(ty).collect()).collect())
    }

    /// Lists a name as a `ty`, and so as each of its supertypes. As in PDDL, one object may be listed
    /// under several types.
    pub(super) fn add_name(
        &mut self,
        ty: TypeId,
        name: Box<dyn Erased>,
        members: &mut [Vec<ObjectId>],
    ) -> Result<(), ProblemError> {
        let (file, type_name) = (
            self.import.as_ref().expect("it is imported").file,
            |of: &Self| of.type_name(ty),
        );
        if ty as usize >= file.declared.len() {
            let message = format!(
                "`{}` is an `either`: list its objects under their own types",
                type_name(self)
            );
            return Err(ProblemError::Pddl { message });
        }
        let id = match self.position(ANY_OBJECT, &*name) {
            Some(id) => id,
            None => self.add(ANY_OBJECT, name)?,
        };
        let import = self.import.as_mut().expect("it is imported");
        if id as usize == import.kinds.len() {
            import.kinds.push(SmallVec::new());
        }
        if import.kinds[id as usize].contains(&ty) && id as usize >= file.constants.len() {
            let (type_name, object) = (type_name(self), self.object_name(id));
            return Err(ProblemError::DuplicateObject { type_name, object });
        }
        for &supertype in file.supertypes[ty as usize] {
            if !import.is_a(id, supertype) {
                members[supertype as usize].push(id);
            }
        }
        import.kinds[id as usize].push(ty);
        Ok(())
    }
}
