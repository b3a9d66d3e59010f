//! The objects of one problem, by id and by value.

use std::any::Any;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use search_model::codec::Module;

use super::given::{GivenType, Givens};
use super::imported::{ANY_OBJECT, Import, Name};
use super::named::{Part, Parts};
use super::object::{Erased, ObjectType};
use super::reals::block_word;
use super::schema::{Block, Schema};
use crate::ProblemError;
use crate::model::{Args, GroundAtom, Host, Instance, ObjectId, TypeId};

/// The [`Host`] of a `problem!`. The variants of the enums have the first ids, and each listed
/// object the next.
pub struct Objects {
    pub(super) schema: &'static Schema,
    pub(super) decoded: &'static Module,
    listed: Vec<(TypeId, Box<dyn Erased>)>,
    /// Positions in `listed`.
    index: HashTable<u32>,
    pub(super) givens: Givens,
    /// If the domain comes from a PDDL file.
    pub(super) import: Option<Box<Import>>,
}

fn hash(ty: TypeId, object: &dyn Erased) -> u64 {
    object
        .fingerprint()
        .wrapping_add(u64::from(ty).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

impl Objects {
    pub(super) fn new(schema: &'static Schema) -> Self {
        let mut objects = Self {
            schema,
            decoded: schema.decoded(),
            listed: Vec::new(),
            index: HashTable::new(),
            givens: Givens::default(),
            import: None,
        };
        if let Some(file) = schema.file {
            objects.begin_import(file);
        }
        objects
    }

    /// The objects of an instance, if a `problem!` built it.
    #[inline]
    pub(super) fn find(instance: &Instance) -> Option<&Self> {
        (&*instance.host as &dyn Any).downcast_ref()
    }

    #[inline]
    pub(super) fn of(instance: &Instance) -> &Self {
        Self::find(instance).expect("a `problem!` struct holds only a situation that it built")
    }

    /// Gives a new object the next id.
    pub(super) fn add(
        &mut self,
        ty: TypeId,
        object: Box<dyn Erased>,
    ) -> Result<ObjectId, ProblemError> {
        let listed = &self.listed;
        let is_it =
            |&at: &u32| listed[at as usize].0 == ty && object.equals(&*listed[at as usize].1);
        let rehash = |&at: &u32| hash(listed[at as usize].0, &*listed[at as usize].1);
        let Entry::Vacant(entry) = self.index.entry(hash(ty, &*object), is_it, rehash) else {
            return Err(ProblemError::DuplicateObject {
                type_name: self.type_name(ty),
                object: format!("{object:?}"),
            });
        };
        let position = listed.len() as u32;
        entry.insert(position);
        self.listed.push((ty, object));
        Ok(self.first_listed() + position)
    }

    pub(super) fn type_name(&self, ty: TypeId) -> String {
        self.decoded.domain.types[ty as usize].clone()
    }

    fn first_listed(&self) -> ObjectId {
        self.decoded.variants.len() as ObjectId
    }

    fn listed(&self, id: ObjectId) -> &dyn Erased {
        &*self.listed[(id - self.first_listed()) as usize].1
    }

    /// The id of an object, if this problem has it.
    #[inline]
    pub(super) fn known(&self, object: Part<'_>) -> Option<ObjectId> {
        match object {
            Part::Variant(id) => Some(id),
            Part::Listed(ty, object) => match &self.import {
                None => self.position(ty, object),
                Some(import) => (self.position(ANY_OBJECT, object))
                    .filter(|&id| ty == ANY_OBJECT || import.is_a(id, ty)),
            },
            Part::Integer(_) => None,
        }
    }

    #[inline]
    pub(super) fn position(&self, ty: TypeId, object: &dyn Erased) -> Option<ObjectId> {
        let is_it = |&at: &u32| {
            self.listed[at as usize].0 == ty && object.equals(&*self.listed[at as usize].1)
        };
        self.index
            .find(hash(ty, object), is_it)
            .map(|at| self.first_listed() + at)
    }

    #[inline]
    pub(super) fn id(&self, object: Part<'_>) -> Result<ObjectId, ProblemError> {
        self.known(object).ok_or_else(|| self.unknown(object))
    }

    #[cold]
    fn unknown(&self, object: Part<'_>) -> ProblemError {
        let type_name = if let Part::Listed(ty, _) = object {
            self.type_name(ty)
        } else {
            "i64".to_owned()
        };
        ProblemError::UnknownObject {
            type_name,
            object: format!("{:?}", object.shown(self.decoded)),
        }
    }

    /// A fact, number or object-valued state, if this problem has all its arguments.
    pub(super) fn known_atom(&self, parts: &Parts<'_>) -> Option<GroundAtom> {
        let mut args = Args::new();
        for &part in &parts.args {
            args.push(self.known(part)?);
        }
        Some(GroundAtom {
            symbol: parts.index,
            args,
        })
    }

    pub(super) fn atom(&self, parts: &Parts<'_>) -> Result<GroundAtom, ProblemError> {
        let mut args = Args::new();
        for &part in &parts.args {
            args.push(self.id(part)?);
        }
        Ok(GroundAtom {
            symbol: parts.index,
            args,
        })
    }

    /// Whether `Fact` has a variant for it. A PDDL task may have further state, which no file names.
    pub(super) fn is_declared(&self, atom: &GroundAtom) -> bool {
        (atom.symbol as usize) < self.decoded.facts.len()
    }

    #[inline]
    pub(super) fn copy<T>(&self, ty: &ObjectType<T>, id: ObjectId) -> T {
        let Some(from_name) = ty.from_name else {
            return ty.copy(self.get(ty, id));
        };
        let name: Option<&Name> = (self.listed(id) as &dyn Any).downcast_ref();
        from_name(name.expect("the objects of a PDDL task are names").clone())
    }

    #[inline]
    pub(super) fn get<T>(&self, ty: &ObjectType<T>, id: ObjectId) -> &T {
        match &ty.variants {
            Some(variants) => &variants.all[(id - variants.first) as usize],
            None => (self.listed(id) as &dyn Any)
                .downcast_ref()
                .expect("an id stands for an object of its own type"),
        }
    }
}

impl Host for Objects {
    fn object_name(&self, object: ObjectId) -> String {
        match self.decoded.variants.get(object as usize) {
            Some(variant) => variant.clone(),
            None => format!("{:?}", self.listed(object)),
        }
    }

    fn call(&self, block: u32, args: &[u32]) -> i64 {
        let bindings = Bindings {
            objects: self,
            args,
        };
        match self.schema.blocks[block as usize] {
            Block::Truth(run) => run(bindings).into(),
            Block::Number(run) => run(bindings),
            Block::Real(run) => block_word(run(bindings)),
            Block::Candidates(_) => {
                let (listed, inputs) = args.split_last().expect("it is given the candidate");
                let mut found = Vec::new();
                self.candidates(block, inputs, &mut found);
                found.contains(listed).into()
            }
        }
    }

    fn replaced(&self) -> Option<&dyn Host> {
        self.import.as_ref()?.reader_host()
    }

    fn counterpart(
        &self,
        other: &dyn Host,
        object: ObjectId,
        _: &mut dyn Iterator<Item = ObjectId>,
    ) -> Option<ObjectId> {
        let other: &Self = (other as &dyn Any).downcast_ref()?;
        let Some(position) = object.checked_sub(other.first_listed()) else {
            return Some(object);
        };
        let (ty, listed) = &other.listed[position as usize];
        self.known(Part::Listed(*ty, &**listed))
    }

    fn candidates(&self, block: u32, args: &[u32], found: &mut Vec<u32>) {
        let Block::Candidates(run) = self.schema.blocks[block as usize] else {
            unreachable!("the model says which blocks give candidates")
        };
        let objects = self;
        run(Bindings { objects, args }, found);
        found.sort_unstable();
        found.dedup();
    }
}

/// The values of some variables.
#[derive(Clone, Copy)]
pub struct Bindings<'a> {
    pub(super) objects: &'a Objects,
    pub(super) args: &'a [u32],
}

impl<'a> Bindings<'a> {
    #[inline]
    pub fn object<T>(self, position: usize, ty: &ObjectType<T>) -> &'a T {
        self.objects.get(ty, self.args[position])
    }

    #[inline]
    pub fn given<T: ?Sized + 'static>(self, ty: &GivenType<T>) -> &'a T {
        self.objects.givens.get(ty)
    }

    // One copy for each type keeps a domain with many operators quick to compile.
    #[inline(never)]
    pub fn copy<T>(&self, position: usize, ty: &ObjectType<T>) -> T {
        self.objects.copy(ty, self.args[position])
    }

    pub fn integer(&self, position: usize, first: i64) -> i64 {
        first + i64::from(self.args[position])
    }
}
