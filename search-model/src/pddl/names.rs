//! What objects and operators are called in PDDL.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::origin::Origin;
use super::spellings::Spellings;
use crate::{Extent, Instance};

/// Words with a meaning of their own, in PDDL or to common planners.
const RESERVED: &str = "and or not imply forall exists when either object number define domain \
    problem increase decrease assign scale-up scale-down total-cost total-time minimize maximize \
    preference";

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
pub(super) struct Names<'a> {
    pub(super) operators: Vec<String>,
    /// Each with the names of its methods.
    pub(super) tasks: Vec<(String, Vec<String>)>,
    /// Borrowed if they come from PDDL.
    pub(super) objects: Cow<'a, Spellings>,
}

impl<'a> Names<'a> {
    pub(super) fn of(instance: &'a Instance) -> Self {
        let operators = instance.domain.operators.iter().map(|op| &op.name);
        let tasks = |name: &mut dyn FnMut(&str) -> String| {
            let with_methods = |task: &crate::CompoundTask| {
                (
                    name(&task.name),
                    task.methods.iter().map(|it| name(&it.name)).collect(),
                )
            };
            instance.domain.tasks.iter().map(with_methods).collect()
        };
        if let Some(origin) = Origin::of(instance) {
            return Self {
                operators: operators.cloned().collect(),
                tasks: tasks(&mut str::to_owned),
                objects: Cow::Borrowed(&origin.objects),
            };
        }
        let mut namer = Namer::new();
        Self {
            operators: operators.map(|name| namer.fresh("op", name)).collect(),
            tasks: tasks(&mut |name| namer.fresh("task", name)),
            objects: Cow::Owned(legal_object_names(instance)),
        }
    }

    /// Whether they come from PDDL, which has no integer ranges.
    pub(super) fn is_verbatim(&self) -> bool {
        matches!(self.objects, Cow::Borrowed(_))
    }

    pub(super) fn binding(&self, extent: Extent, binding: u32) -> Cow<'_, str> {
        match extent {
            Extent::Objects(_) => self.objects.name(binding).into(),
            Extent::Integers { first, .. } => format!("int{}", first + i64::from(binding)).into(),
        }
    }
}

fn legal_object_names(instance: &Instance) -> Spellings {
    let types = instance.domain.types.iter();
    let kinds: Vec<_> = types.map(|ty| Namer::new().fresh("a", ty)).collect();
    let last = instance.members.iter().filter_map(|members| members.last());
    let mut kind_of = vec!["a"; last.max().map_or(0, |&last| last as usize + 1)];
    for (kind, members) in kinds.iter().zip(&instance.members).rev() {
        for &object in members {
            kind_of[object as usize] = kind;
        }
    }
    let (mut namer, mut names) = (Namer::new(), Spellings::with_capacity(kind_of.len()));
    for (object, kind) in (0..).zip(kind_of) {
        let name = namer.fresh(kind, &instance.host.object_name(object));
        names.intern(&match integer_named(&name) {
            Some(_) => namer.fresh(kind, &name),
            None => name,
        });
    }
    names
}

/// The integer that an object such as `int3` or `int-1` stands for.
pub(super) fn integer_named(name: &str) -> Option<i64> {
    name.strip_prefix("int")?.parse().ok()
}
