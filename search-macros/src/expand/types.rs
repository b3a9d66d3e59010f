//! The object types of a domain, and the names by which Rust code in the macros knows them.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::attributes::{derive, documented, serde};
use crate::check::resolved::{Domain, Extent, Type, TypeId};
use crate::names::{self, PRELUDE_VARIANTS};
use crate::syntax::tree::Objects;

impl Domain<'_> {
    /// The name of a type within the module.
    pub(super) fn type_ident(&self, ty: TypeId) -> Ident {
        let name = names::rust(&self.types[ty].syntax.name);
        // These are mistakes, and must not displace the generated enums.
        if self.generates(&names::plain(&name)) {
            format_ident!("{name}_")
        } else {
            name
        }
    }

    /// The Rust type of a variable, given the path to the module.
    pub(super) fn rust_type(&self, extent: Extent, module: &TokenStream) -> TokenStream {
        match extent {
            Extent::Objects(ty) => {
                let name = self.type_ident(ty);
                quote!(#module #name)
            }
            Extent::Integers { .. } => quote!(::core::primitive::i64),
            Extent::Unknown => quote!(__domain::Unknown),
        }
    }

    /// The trait of what may stand for an object in `problem!`.
    pub(super) fn argument_trait(&self, at: Span) -> TokenStream {
        match self.is_imported() {
            true => quote_spanned!(at=> __search::NameOf),
            false => quote_spanned!(at=> __search::Argument),
        }
    }

    /// The constant that converts the objects of a type.
    pub(super) fn converter(&self, ty: TypeId) -> TokenStream {
        let name = self.type_ident(ty);
        quote!(__domain::object_types::#name)
    }

    /// Whether the values of a variable are plainly `Copy`.
    pub(super) fn is_copy(&self, extent: Extent) -> bool {
        match extent {
            Extent::Objects(ty) => self.listed_type(ty).is_none_or(is_copy),
            Extent::Integers { .. } | Extent::Unknown => true,
        }
    }

    pub(super) fn listed_type(&self, ty: TypeId) -> Option<&syn::Type> {
        match &self.types[ty].syntax.objects {
            Objects::Listed(rust) => Some(rust),
            _ => None,
        }
    }
}

fn is_copy(ty: &syn::Type) -> bool {
    let mut primitives = names::INTEGERS.iter().chain(&["bool", "char"]);
    match ty {
        syn::Type::Path(path) => primitives.any(|name| path.path.is_ident(name)),
        syn::Type::Reference(reference) => reference.mutability.is_none(),
        syn::Type::Tuple(tuple) => tuple.elems.iter().all(is_copy),
        syn::Type::Array(array) => is_copy(&array.elem),
        syn::Type::Group(inner) => is_copy(&inner.elem),
        _ => false,
    }
}

pub fn public(domain: &Domain) -> TokenStream {
    let declare = |(id, ty): (TypeId, &Type)| {
        let name = domain.type_ident(id);
        let attrs = documented(&ty.syntax.attrs, || "A type of object.".to_owned());
        let rust = match &ty.syntax.objects {
            Objects::Variants(_) => return enumeration(&name, ty, &attrs),
            // `type City = City;` means the type outside the module.
            Objects::Listed(rust) if name == rust.to_token_stream().to_string() => {
                quote!(super::#rust)
            }
            Objects::Listed(rust) => rust.to_token_stream(),
            Objects::Broken(_) => quote!(__domain::Unknown),
        };
        quote!(#attrs pub type #name = #rust;)
    };
    let inline = domain.types.iter().filter(|_| !domain.is_imported());
    inline.enumerate().map(declare).collect()
}

fn enumeration(name: &Ident, ty: &Type, attrs: &TokenStream) -> TokenStream {
    const TRAITS: [(&str, &str); 8] = [
        ("clone", "Clone"),
        ("marker", "Copy"),
        ("fmt", "Debug"),
        ("cmp", "PartialEq"),
        ("cmp", "Eq"),
        ("cmp", "PartialOrd"),
        ("cmp", "Ord"),
        ("hash", "Hash"),
    ];
    let (derive, serde) = (
        derive(&ty.syntax.attrs, &TRAITS),
        serde(&ty.syntax.attrs, &[]),
    );
    let variants: Vec<_> = ty
        .variants
        .iter()
        .map(|variant| names::rust(&variant.name))
        .collect();
    let variant_attrs = ty
        .variants
        .iter()
        .map(|variant| documented(&variant.attrs, || "An object.".to_owned()));
    let count = variants.len();
    let declaration =
        quote_spanned!(name.span()=> pub enum #name { #(#variant_attrs #variants),* });
    quote! {
        #derive #serde #attrs #declaration

        #[allow(deprecated, clippy::use_self)]
        impl #name {
            /// Every variant, in order.
            pub const ALL: [Self; #count] = [#(#name::#variants),*];
        }
    }
}

pub fn hidden(domain: &Domain) -> TokenStream {
    let converters = domain.types.iter().enumerate().map(|(id, ty)| {
        let (name, first) = (domain.type_ident(id), ty.first as u32);
        let id = id as u32;
        let converter = match &ty.syntax.objects {
            Objects::Variants(_) => quote! {
                __search::ObjectType::variants(#id, #first, &super::super::#name::ALL, |&variant| variant as ::core::primitive::u32)
            },
            Objects::Listed(_) if domain.is_imported() => quote!(__search::named(#id)),
            Objects::Listed(rust) => {
                // The one place that demands `Hash` and the rest, so that a lack is one error.
                let name = Ident::new(&names::plain(&name), rust.span());
                let name = names::rust(&name);
                quote_spanned!(rust.span()=> __search::listed::<super::super::#name>(#id))
            }
            Objects::Broken(_) => quote!(__search::listed(#id)),
        };
        quote_spanned!(name.span()=> pub const #name: &__search::ObjectType<super::super::#name> = &#converter;)
    });
    let unknown = domain.unknown_type.iter().map(syn::Error::to_compile_error);
    let names = bare_names(domain);
    quote! {
        #(pub type Unknown = <[(); #unknown] as ::core::iter::IntoIterator>::Item;)*
        pub mod object_types {
            use super::__search;
            #(#converters)*
        }
        #names
    }
}

/// `names`, which Rust code in the macros glob-imports, and `arguments`, which says what the
/// prelude's variants mean as arguments.
///
/// The variants that the same enums share become an enum that stands for any of them.
fn bare_names(domain: &Domain) -> TokenStream {
    let mut owners: BTreeMap<String, (Ident, Vec<TypeId>)> = BTreeMap::new();
    for (id, ty) in domain.types.iter().enumerate() {
        for variant in &ty.variants {
            owners
                .entry(names::plain(&variant.name))
                .or_insert_with(|| (names::rust(&variant.name), Vec::new()))
                .1
                .push(id);
        }
    }
    let types: Vec<_> = (0..domain.types.len())
        .map(|ty| domain.type_ident(ty))
        .collect();
    let mut groups: BTreeMap<&[TypeId], Vec<&Ident>> = BTreeMap::new();
    for (variant, owners) in owners.values() {
        groups.entry(owners).or_default().push(variant);
    }
    let (mut shared, mut general, mut special) =
        (TokenStream::new(), TokenStream::new(), TokenStream::new());
    for (owners, variants) in groups {
        let owners: Vec<_> = owners.iter().map(|&ty| &types[ty]).collect();
        let home = if let [owner] = owners[..] {
            quote!(super::super::#owner)
        } else {
            let name = owners
                .iter()
                .map(|owner| names::plain(owner))
                .collect::<Vec<_>>()
                .join("_or_");
            let name = Ident::new(&name, Span::call_site());
            shared.extend(shared_enum(&name, &owners, &variants));
            quote!(super::#name)
        };
        for variant in variants {
            // Importing the variant itself would also hide any type of that name.
            let constant =
                quote_spanned!(variant.span()=> pub const #variant: #home = #home::#variant;);
            let is_in_prelude = PRELUDE_VARIANTS.iter().any(|name| variant == name);
            if is_in_prelude {
                &mut special
            } else {
                &mut general
            }
            .extend(constant);
        }
    }
    quote! {
        #shared
        pub mod names {
            pub use super::super::{#(#types),*};
            #general
        }
        pub mod arguments {
            pub use ::core::option::Option::*;
            #special
        }
    }
}

fn shared_enum(name: &Ident, owners: &[&Ident], variants: &[&Ident]) -> TokenStream {
    let conversions = owners.iter().map(|owner| {
        quote! {
            impl __search::Argument<super::#owner> for #name {
                fn operand(self, ty: &__search::ObjectType<super::#owner>) -> __search::Operand {
                    ty.operand(match self { #(Self::#variants => super::#owner::#variants),* })
                }
            }
        }
    });
    quote! {
        #[derive(::core::clone::Clone, ::core::marker::Copy, ::core::cmp::PartialEq, ::core::cmp::Eq)]
        pub enum #name { #(#variants),* }
        #(#conversions)*
    }
}
