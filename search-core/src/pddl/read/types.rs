//! The type hierarchy and the objects.
//!
//! The model has no hierarchy, only sets of objects. Each type or `either` that a variable or a
//! predicate uses becomes one such set.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::model::{ObjectId, TypeId};
use crate::pddl::error::Checked;
use crate::pddl::syntax::{Word, typed_list};
use crate::sexpr::Items;

/// The position of `object` among the declared types, and among the model's.
const ROOT: usize = 0;
pub(super) const ANY_OBJECT: TypeId = 0;

struct Declared<'t> {
    name: &'t str,
    /// Each with the word that made it a subtype.
    subtypes: Vec<(usize, Word<'t>)>,
    objects: Vec<ObjectId>,
}

struct Used {
    name: String,
    /// The declared types that it includes.
    covers: FxHashSet<usize>,
    members: Vec<ObjectId>,
}

/// How one type's objects lie in another's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    Inside,
    Partly,
    Never,
}

#[derive(Default)]
pub(super) struct Types<'t> {
    declared: Vec<Declared<'t>>,
    declared_ids: FxHashMap<&'t str, usize>,
    objects: Vec<&'t str>,
    object_ids: FxHashMap<&'t str, ObjectId>,
    used: Vec<Used>,
    used_ids: FxHashMap<Vec<usize>, TypeId>,
    fits: FxHashMap<(TypeId, TypeId), Fit>,
}

impl<'t> Types<'t> {
    pub(super) fn declare(sections: impl Iterator<Item = Items<'t>>) -> Checked<Self> {
        let mut types = Self::default();
        types.intern("object");
        for section in sections {
            for group in typed_list(section, "a type")? {
                let parents: Vec<_> = group.types.iter().map(|t| types.intern(t.text)).collect();
                for name in group.names {
                    let child = types.intern(name.as_name("a type")?.text);
                    for &parent in parents.iter().filter(|&&parent| parent != ROOT) {
                        types.declared[parent].subtypes.push((child, name));
                    }
                }
            }
        }
        types.check_acyclic()?;
        Ok(types)
    }

    fn intern(&mut self, name: &'t str) -> usize {
        *self.declared_ids.entry(name).or_insert_with(|| {
            self.declared.push(Declared {
                name,
                subtypes: Vec::new(),
                objects: Vec::new(),
            });
            self.declared.len() - 1
        })
    }

    fn check_acyclic(&self) -> Checked<()> {
        let mut visited = vec![0; self.declared.len()];
        let mut on_path = vec![false; self.declared.len()];
        for first in 0..self.declared.len() {
            let mut path = vec![first];
            while let Some(&ty) = path.last() {
                let next = self.declared[ty].subtypes.get(visited[ty]);
                on_path[ty] = next.is_some();
                let Some(&(subtype, word)) = next else {
                    path.pop();
                    continue;
                };
                if on_path[subtype] || subtype == ROOT {
                    let (name, parent) = (word.text, self.declared[ty].name);
                    return Err(word.invalid(format!(
                        "the types form a cycle: `{name}` is a kind of `{parent}`, \
                         which is a kind of `{name}`"
                    )));
                }
                visited[ty] += 1;
                path.push(subtype);
            }
        }
        Ok(())
    }

    /// An object that is listed again keeps its earlier types too.
    pub(super) fn add_objects(&mut self, sections: impl Iterator<Item = Items<'t>>) -> Checked<()> {
        for section in sections {
            for group in typed_list(section, "an object")? {
                let types = self.lookup(&group.types)?;
                for name in group.names {
                    let name = name.as_name("an object")?.text;
                    let id = *self.object_ids.entry(name).or_insert_with(|| {
                        self.objects.push(name);
                        self.objects.len() as ObjectId - 1
                    });
                    for &ty in &types {
                        self.declared[ty].objects.push(id);
                    }
                }
            }
        }
        Ok(())
    }

    fn lookup(&self, names: &[Word<'_>]) -> Checked<Vec<usize>> {
        let ids = names.iter().map(|name| {
            let id = self.declared_ids.get(name.text).copied();
            id.ok_or_else(|| name.unknown("type", self.declared_ids.keys().copied()))
        });
        let mut ids: Vec<_> = ids.collect::<Checked<_>>()?;
        ids.sort_unstable();
        ids.dedup();
        Ok(ids)
    }

    /// The model's type for the union of `names`. Every object must have been added.
    pub(super) fn resolve(&mut self, names: &[Word<'_>]) -> Checked<TypeId> {
        if self.used.is_empty() {
            self.used.push(Used {
                name: "object".to_owned(),
                covers: (0..self.declared.len()).collect(),
                members: (0..self.objects.len() as ObjectId).collect(),
            });
        }
        let union = self.lookup(names)?;
        if union.is_empty() || union.contains(&ROOT) {
            return Ok(ANY_OBJECT);
        }
        Ok(*self.used_ids.entry(union).or_insert_with_key(|union| {
            self.used.push(Used::union(&self.declared, union));
            self.used.len() as TypeId - 1
        }))
    }

    pub(super) fn object(&self, name: Word<'_>) -> Checked<ObjectId> {
        let id = self.object_ids.get(name.text).copied();
        id.ok_or_else(|| name.unknown("object", self.objects.iter().copied()))
    }

    pub(super) fn is_object(&self, name: &str) -> bool {
        self.object_ids.contains_key(name)
    }

    pub(super) fn name(&self, ty: TypeId) -> &str {
        &self.used[ty as usize].name
    }

    pub(super) fn has(&self, ty: TypeId, object: ObjectId) -> bool {
        ty == ANY_OBJECT
            || self.used[ty as usize]
                .members
                .binary_search(&object)
                .is_ok()
    }

    pub(super) fn fit(&mut self, given: TypeId, wanted: TypeId) -> Fit {
        if given == wanted || wanted == ANY_OBJECT {
            return Fit::Inside;
        }
        if let Some(&fit) = self.fits.get(&(given, wanted)) {
            return fit;
        }
        let (inner, outer) = (&self.used[given as usize], &self.used[wanted as usize]);
        let shared = inner.members.iter().filter(|&&o| self.has(wanted, o));
        let fit = match shared.count() {
            0 if inner.covers.is_disjoint(&outer.covers) => Fit::Never,
            shared if shared == inner.members.len() => Fit::Inside,
            _ => Fit::Partly,
        };
        self.fits.insert((given, wanted), fit);
        fit
    }

    /// The model's types, their members, and the objects' names.
    pub(super) fn finish(self) -> (Vec<String>, Vec<Vec<ObjectId>>, Vec<String>) {
        let (names, members) = self.used.into_iter().map(|t| (t.name, t.members)).unzip();
        let objects = self.objects.into_iter().map(str::to_owned).collect();
        (names, members, objects)
    }
}

impl Used {
    fn union(declared: &[Declared<'_>], union: &[usize]) -> Self {
        let (mut covers, mut members) = (FxHashSet::default(), Vec::new());
        let mut open = union.to_vec();
        while let Some(ty) = open.pop() {
            if covers.insert(ty) {
                members.extend(&declared[ty].objects);
                open.extend(declared[ty].subtypes.iter().map(|(subtype, _)| subtype));
            }
        }
        members.sort_unstable();
        members.dedup();
        let names: Vec<_> = union.iter().map(|&ty| declared[ty].name).collect();
        let name = match names[..] {
            [only] => only.to_owned(),
            _ => format!("(either {})", names.join(" ")),
        };
        Self {
            name,
            covers,
            members,
        }
    }
}
