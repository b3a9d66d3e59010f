//! The objects of a domain from PDDL, which are names.

use std::cmp::Ordering;
use std::fmt::{self, Debug, Display, Formatter};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::typed::mention::{Argument, Operand};
use crate::typed::object::{IntoObject, ObjectType};

/// It keeps its spelling, but is compared without regard to letter case, as in PDDL.
#[derive(Clone)]
#[doc(hidden)]
pub struct Name(Text);

#[derive(Clone)]
enum Text {
    Constant(&'static str),
    Shared(Arc<str>),
}

#[doc(hidden)]
impl Name {
    pub const fn constant(text: &'static str) -> Self {
        Self(Text::Constant(text))
    }

    pub fn new(text: &str) -> Self {
        Self(Text::Shared(text.into()))
    }

    pub fn as_str(&self) -> &str {
        match &self.0 {
            Text::Constant(text) => text,
            Text::Shared(text) => text,
        }
    }

    pub fn is(&self, text: &str) -> bool {
        self.as_str().eq_ignore_ascii_case(text)
    }

    fn folded(&self) -> impl Iterator<Item = u8> {
        self.as_str().bytes().map(|byte| byte.to_ascii_lowercase())
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.is(other.as_str())
    }
}

impl Eq for Name {}

impl Ord for Name {
    fn cmp(&self, other: &Self) -> Ordering {
        self.folded().cmp(other.folded())
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Name {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        // No text has the last byte, so it marks the end.
        self.folded()
            .chain([0xff])
            .for_each(|byte| hasher.write_u8(byte));
    }
}

impl Debug for Name {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self.as_str(), f)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Name {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Name {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
    }
}

/// The Rust type that `ops!` declares for a PDDL type.
#[doc(hidden)]
pub trait Kind: Sized {
    fn from_name(name: Name) -> Self;
    fn name(&self) -> &Name;
}

/// What may name an object of the PDDL type `T`: a `T`, a value of one of its subtypes, a string, or a
/// reference to any of these. The manual's page on importing a domain has examples.
#[diagnostic::on_unimplemented(
    message = "expected an object of type `{T}`",
    label = "this is `{Self}`",
    note = "an object of one of its subtypes serves too, and so does a name as a string"
)]
pub trait NameOf<T> {
    #[doc(hidden)]
    fn to_name(&self) -> Name;

    #[doc(hidden)]
    fn into_object(self) -> T
    where
        Self: Sized,
        T: Kind,
    {
        T::from_name(self.to_name())
    }

    #[doc(hidden)]
    fn operand(self, ty: &ObjectType<T>) -> Operand
    where
        Self: Sized,
        T: Kind,
    {
        ty.operand(T::from_name(self.to_name()))
    }
}

#[diagnostic::do_not_recommend]
impl<T> NameOf<T> for str {
    fn to_name(&self) -> Name {
        Name::new(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T> NameOf<T> for String {
    fn to_name(&self) -> Name {
        Name::new(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T, N: NameOf<T> + ?Sized> NameOf<T> for &N {
    fn to_name(&self) -> Name {
        N::to_name(self)
    }
}

/// Lets strings be listed in `objects`, and be compared with a quantified variable.
macro_rules! strings {
    ($($string:ty),*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: Kind> IntoObject<T> for $string {
            fn into_object(self) -> T {
                T::from_name(Name::new(&self))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<T: Kind> Argument<T> for $string {
            fn operand(self, ty: &ObjectType<T>) -> Operand {
                NameOf::operand(self, ty)
            }
        }
    )*};
}

strings!(&str, &&str, &&&str, String, &String, &&String);

/// The traits of the type for a PDDL type, and its conversions into its supertypes.
#[doc(hidden)]
#[macro_export]
macro_rules! __name_traits {
    ($name:ident: $($supertype:ident)*) => {
        impl $name {
            /// The object's name.
            #[must_use]
            pub fn as_str(&self) -> &::core::primitive::str {
                self.name.as_str()
            }
        }

        impl $crate::__private::Kind for $name {
            fn from_name(name: $crate::__private::Name) -> Self {
                Self { name }
            }

            fn name(&self) -> &$crate::__private::Name {
                &self.name
            }
        }

        impl ::core::convert::From<&::core::primitive::str> for $name {
            fn from(name: &::core::primitive::str) -> Self {
                Self { name: $crate::__private::Name::new(name) }
            }
        }

        impl ::core::convert::From<::std::string::String> for $name {
            fn from(name: ::std::string::String) -> Self {
                Self { name: $crate::__private::Name::new(&name) }
            }
        }

        impl ::core::cmp::PartialEq<&::core::primitive::str> for $name {
            fn eq(&self, name: &&::core::primitive::str) -> ::core::primitive::bool {
                self.name.is(name)
            }
        }

        impl ::core::cmp::PartialEq<::core::primitive::str> for $name {
            fn eq(&self, name: &::core::primitive::str) -> ::core::primitive::bool {
                self.name.is(name)
            }
        }

        impl ::core::fmt::Debug for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.name, f)
            }
        }

        impl ::core::fmt::Display for $name {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(&self.name, f)
            }
        }

        $crate::__name_traits!(@serves $name as $name);
        $(
            $crate::__name_traits!(@serves $name as $supertype);

            impl ::core::convert::From<$name> for $supertype {
                fn from(object: $name) -> Self {
                    Self { name: object.name }
                }
            }
        )*
    };
    (@serves $name:ident as $wanted:ident) => {
        #[diagnostic::do_not_recommend]
        impl $crate::NameOf<$wanted> for $name {
            fn to_name(&self) -> $crate::__private::Name {
                ::core::clone::Clone::clone(&self.name)
            }
        }
    };
}
