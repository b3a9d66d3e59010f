//! Small helpers for the code that the macros generate.

use super::Builder;
use crate::typed::object::{IntoObject, ObjectType};

/// One entry of `objects`.
pub struct List<T: 'static, I>(&'static ObjectType<T>, I);

impl<T> ObjectType<T> {
    pub fn list<I: IntoIterator>(&'static self, objects: I) -> List<T, I> {
        List(self, objects)
    }
}

/// Method lookup tries this `fill` first, which is what gives an empty list its type.
impl<T, I: IntoIterator<Item = T>> List<T, I> {
    pub fn fill(self, builder: &mut Builder) {
        Fill::fill(self, builder);
    }
}

pub trait Fill<T, Item> {
    fn fill(self, builder: &mut Builder)
    where
        Item: IntoObject<T>;
}

impl<T, I: IntoIterator> Fill<T, I::Item> for List<T, I> {
    fn fill(self, builder: &mut Builder)
    where
        I::Item: IntoObject<T>,
    {
        builder.list(
            &mut self
                .1
                .into_iter()
                .map(|object| self.0.hold(object.into_object())),
        );
    }
}

/// Clones an argument. Unlike a function, a method keeps rustc from coercing it first.
pub struct Lent<'a, T>(pub &'a T);

impl<T> Lent<'_, T> {
    #[inline]
    pub fn copy(self) -> T
    where
        T: Clone,
    {
        self.0.clone()
    }
}

/// Runs one part of a long function, which is thus compiled by itself.
#[inline(never)]
pub fn apart<T>(part: impl FnOnce() -> T) -> T {
    part()
}

pub fn integers(first: i64, count: u32) -> impl Iterator<Item = i64> {
    (0..count).map(move |offset| first + i64::from(offset))
}
