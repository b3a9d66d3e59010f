//! Turns what the Rust in `x: T in { … }` yields into bindings.

use std::borrow::Borrow;

use super::builder::Builder;
use super::object::{IntoObject, ObjectType};
use super::objects::{Bindings, Objects};

/// A type, or a range of integers, with what is offered for a variable over it.
pub struct Offer<Extent, I>(pub Extent, pub I);

/// The first of a range, and how many there are.
pub struct Range(pub i64, pub u32);

impl<T, I: IntoIterator> Offer<&'static ObjectType<T>, I> {
    fn ids(self, objects: &Objects, ids: &mut Vec<u32>)
    where
        I::Item: IntoObject<T>,
    {
        let Self(ty, offered) = self;
        let id = |object: I::Item| objects.known(ty.part(&object.into_object()));
        ids.extend(offered.into_iter().filter_map(id));
    }

    /// For a domain's block.
    pub fn bind(self, bindings: Bindings<'_>, found: &mut Vec<u32>)
    where
        I::Item: IntoObject<T>,
    {
        self.ids(bindings.objects, found);
    }

    /// For a quantifier in a goal: each once, in the order of the problem's list.
    pub fn values(self, builder: &Builder) -> Vec<T>
    where
        I::Item: IntoObject<T>,
    {
        let (ty, objects, mut ids) = (self.0, builder.known_objects(), Vec::new());
        self.ids(objects, &mut ids);
        ids.sort_unstable();
        ids.dedup();
        let value = |id| ty.copy(objects.get(ty, id));
        ids.into_iter().map(value).collect()
    }
}

impl<I: IntoIterator> Offer<Range, I> {
    fn offsets(self) -> impl Iterator<Item = u32>
    where
        I::Item: Borrow<i64>,
    {
        let Self(Range(first, count), offered) = self;
        let offset = move |value: I::Item| u32::try_from(value.borrow().checked_sub(first)?).ok();
        (offered.into_iter().filter_map(offset)).filter(move |&offset| offset < count)
    }

    pub fn bind(self, _: Bindings<'_>, found: &mut Vec<u32>)
    where
        I::Item: Borrow<i64>,
    {
        found.extend(self.offsets());
    }

    pub fn values(self, _: &Builder) -> Vec<i64>
    where
        I::Item: Borrow<i64>,
    {
        let (first, mut offsets) = (self.0.0, self.offsets().collect::<Vec<_>>());
        offsets.sort_unstable();
        offsets.dedup();
        let value = |offset| first + i64::from(offset);
        offsets.into_iter().map(value).collect()
    }
}
