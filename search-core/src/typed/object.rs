//! The user's objects, and how code that does not know their types handles them.

use std::any::Any;
use std::fmt::Debug;
use std::hash::{BuildHasher, Hash, Hasher};

use rustc_hash::FxBuildHasher;

use super::imported::{Kind, Name};
use super::mention::{Argument, Operand};
use super::named::Part;
use crate::model::{ObjectId, TypeId};

/// A Rust type that `type Name = …;` may name in [`ops!`](crate::ops). Every type with these
/// traits is one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an object type",
    label = "objects must be `Clone + Eq + Hash + Debug + Send + Sync + 'static`",
    note = "give a type of your own `#[derive(Clone, Debug, PartialEq, Eq, Hash)]`; for floats, use whole numbers or an index into a table"
)]
pub trait Object: Clone + Eq + Hash + Debug + Send + Sync + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + Eq + Hash + Debug + Send + Sync + 'static> Object for T {}

/// A value that serves for a `T`: a `T`, a reference to one, a `&str` for a `String`, or an `f32`
/// or `i32` for an `f64`.
#[diagnostic::on_unimplemented(
    message = "expected `{T}`, but this gives `{Self}`",
    label = "expected `{T}` or `&{T}`"
)]
pub trait IntoObject<T> {
    /// The value itself, or a clone of what it refers to.
    fn into_object(self) -> T;
}

#[diagnostic::do_not_recommend]
impl<T> IntoObject<T> for T {
    fn into_object(self) -> T {
        self
    }
}

/// Lets a sensor's `f32`, or a literal such as `0`, be the value of an `f64` state.
macro_rules! reals {
    ($($number:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl IntoObject<f64> for $number {
            fn into_object(self) -> f64 {
                self.into()
            }
        }
    )*};
}

reals!(f32, i32);

/// Lets each kind of reference serve for an object, here and as an argument in `problem!`.
macro_rules! references {
    ($([$($generics:tt)*] $reference:ty => $object:ty, by $copy:path;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> IntoObject<$object> for $reference {
            fn into_object(self) -> $object {
                $copy(self)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Argument<$object> for $reference {
            fn operand(self, ty: &ObjectType<$object>) -> Operand {
                ty.operand(self.into_object())
            }
        }
    )*};
}

references! {
    [T: Clone] &T => T, by T::clone;
    [T: Clone] &&T => T, by T::clone;
    [T: Clone] &&&T => T, by T::clone;
    [] &&&str => String, by str::to_owned;
    [] &str => String, by str::to_owned;
    [] &&str => String, by str::to_owned;
}

/// An object of any type.
pub trait Erased: Any + Debug + Send + Sync {
    fn fingerprint(&self) -> u64;
    fn equals(&self, other: &dyn Erased) -> bool;
    fn duplicate(&self) -> Box<dyn Erased>;
}

impl<T: Object> Erased for T {
    fn fingerprint(&self) -> u64 {
        FxBuildHasher.hash_one(self)
    }

    fn equals(&self, other: &dyn Erased) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }

    fn duplicate(&self) -> Box<dyn Erased> {
        Box::new(self.clone())
    }
}

/// An object that has yet to be looked up in a problem.
pub enum Held {
    Variant(ObjectId),
    Listed(TypeId, Box<dyn Erased>),
}

impl Held {
    pub(super) fn part(&self) -> Part<'_> {
        match self {
            Self::Variant(id) => Part::Variant(*id),
            Self::Listed(ty, object) => Part::Listed(*ty, &**object),
        }
    }
}

impl PartialEq for Held {
    fn eq(&self, other: &Self) -> bool {
        self.part() == other.part()
    }
}

impl Eq for Held {}

impl Hash for Held {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.part().hash(hasher);
    }
}

impl Clone for Held {
    fn clone(&self) -> Self {
        match self {
            Self::Variant(id) => Self::Variant(*id),
            Self::Listed(ty, object) => Self::Listed(*ty, object.duplicate()),
        }
    }
}

/// One object type of a domain.
///
/// It carries what the traits of `T` provide, so that generated code demands them in one place.
pub struct ObjectType<T: 'static> {
    pub(super) id: TypeId,
    pub(super) variants: Option<Variants<T>>,
    erase: fn(&T) -> &dyn Erased,
    boxed: fn(T) -> Box<dyn Erased>,
    copy: fn(&T) -> T,
    /// For a type of a PDDL file, whose objects are held as bare names.
    pub(super) from_name: Option<fn(Name) -> T>,
}

pub(super) struct Variants<T: 'static> {
    /// The object id of the first.
    pub first: ObjectId,
    pub all: &'static [T],
    position: fn(&T) -> u32,
}

/// A type whose objects each problem lists.
pub const fn listed<T: Object>(id: TypeId) -> ObjectType<T> {
    ObjectType {
        id,
        variants: None,
        erase: |object| object,
        boxed: |object| Box::new(object),
        copy: T::clone,
        from_name: None,
    }
}

/// A type of a PDDL file.
pub const fn named<T: Kind + Clone>(id: TypeId) -> ObjectType<T> {
    ObjectType {
        id,
        variants: None,
        erase: |object| object.name(),
        boxed: |object| Box::new(object.name().clone()),
        copy: T::clone,
        from_name: Some(T::from_name),
    }
}

#[doc(hidden)]
impl<T> ObjectType<T> {
    /// An enum.
    pub const fn variants(
        id: TypeId,
        first: ObjectId,
        all: &'static [T],
        position: fn(&T) -> u32,
    ) -> Self
    where
        T: Object,
    {
        Self {
            variants: Some(Variants {
                first,
                all,
                position,
            }),
            ..listed(id)
        }
    }

    #[inline]
    pub fn part<'a>(&self, object: &'a T) -> Part<'a> {
        self.variant_id(object).map_or_else(
            || Part::Listed(self.id, (self.erase)(object)),
            Part::Variant,
        )
    }

    #[inline]
    pub fn copy(&self, object: &T) -> T {
        (self.copy)(object)
    }

    pub(super) fn hold(&self, object: T) -> Held {
        self.variant_id(&object).map_or_else(
            || Held::Listed(self.id, (self.boxed)(object)),
            Held::Variant,
        )
    }

    #[inline]
    fn variant_id(&self, object: &T) -> Option<ObjectId> {
        self.variants
            .as_ref()
            .map(|variants| variants.first + (variants.position)(object))
    }
}
