//! What objects and operators are called in PDDL.

use std::any::Any;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::model::{Extent, Host, Instance, ObjectId};

/// Words with a meaning of their own, in PDDL or to common planners.
const RESERVED: &str = "and or not imply forall exists when either object number define domain \
    problem increase decrease assign scale-up scale-down total-cost total-time minimize maximize \
    preference";

/// The host of a problem that was read from PDDL: its objects' names.
pub(super) struct Spellings(pub(super) Vec<String>);

impl Host for Spellings {
    fn object_name(&self, object: ObjectId) -> String {
        self.0[object as usize].clone()
    }

    fn call(&self, _: u32, _: &[u32]) -> i64 {
        unreachable!("PDDL has no Rust blocks")
    }
}

/// Hands out legal names, each once.
#[derive(Clone)]
pub(super) struct Namer {
    /// Each name in use, with the last number that was put after it.
    taken: FxHashMap<String, u32>,
}

impl Namer {
    pub(super) fn new() -> Self {
        let taken = RESERVED.split(' ').map(|word| (word.to_owned(), 1));
        let taken = taken.collect();
        Self { taken }
    }

    pub(super) fn reserve(&mut self, name: &str) {
        self.taken.entry(name.to_ascii_lowercase()).or_insert(1);
    }

    /// A name like `wish`. One that would not start with a letter starts with `kind`.
    pub(super) fn fresh(&mut self, kind: &str, wish: &str) -> String {
        let wish = wish.to_ascii_lowercase();
        let pieces = wish.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
        let mut pieces: Vec<_> = pieces.filter(|piece| !piece.is_empty()).collect();
        let is_letter = |first: char| first.is_ascii_alphabetic();
        if !pieces.first().is_some_and(|p| p.starts_with(is_letter)) {
            pieces.insert(0, kind);
        }
        let stem = pieces.join("-");
        let mut name = stem.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}-{number}");
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// The names that plans use. They depend only on the domain and the objects.
pub(super) struct Names {
    pub(super) operators: Vec<String>,
    pub(super) objects: BTreeMap<ObjectId, String>,
    /// Whether they come from PDDL, which has no integer ranges.
    pub(super) is_verbatim: bool,
}

impl Names {
    pub(super) fn of(instance: &Instance) -> Self {
        let operators = instance.domain.operators.iter().map(|op| &op.name);
        if let Some(Spellings(objects)) = (&*instance.host as &dyn Any).downcast_ref() {
            return Self {
                operators: operators.cloned().collect(),
                objects: (0..).zip(objects.iter().cloned()).collect(),
                is_verbatim: true,
            };
        }
        let mut namer = Namer::new();
        let operators = operators.map(|name| namer.fresh("op", name)).collect();
        let mut namer = Namer::new();
        let mut objects = BTreeMap::new();
        for (ty, members) in instance.domain.types.iter().zip(&instance.members) {
            let kind = Namer::new().fresh("a", ty);
            for &object in members {
                objects.entry(object).or_insert_with(|| {
                    let name = namer.fresh(&kind, &instance.host.object_name(object));
                    match integer_named(&name) {
                        Some(_) => namer.fresh(&kind, &name),
                        None => name,
                    }
                });
            }
        }
        Self {
            operators,
            objects,
            is_verbatim: false,
        }
    }

    pub(super) fn binding(&self, extent: Extent, binding: u32) -> String {
        match extent {
            Extent::Objects(_) => self.objects[&binding].clone(),
            Extent::Integers { first, .. } => format!("int{}", first + i64::from(binding)),
        }
    }
}

/// The integer that an object such as `int3` or `int-1` stands for.
pub(super) fn integer_named(name: &str) -> Option<i64> {
    name.strip_prefix("int")?.parse().ok()
}
