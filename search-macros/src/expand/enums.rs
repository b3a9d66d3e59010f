//! `Action`, `Fact`, `Task`, `Method`, and the hidden `Key` that names a number or an object-valued state.
//!
//! Each enum is taken apart by one `match` and put together by another. The library does the rest
//! from the parts, which compiles much faster than a derive for each trait. Variants are
//! named through their enum, since rustc finds `Self::Variant` by a linear search.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Attribute;

use super::attributes::{documented, serde};
use super::tasks::MethodVariant;
use crate::check::resolved::{Domain, Extent, SymbolKind, Variable};
use crate::names;
use crate::syntax::tree::Param;

struct Enum<'a> {
    domain: &'a Domain<'a>,
    path: TokenStream,
    family: Family,
    variants: Vec<Variant<'a>>,
}

/// What an enum's variants stand for. All but state have named fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Family {
    State,
    Action,
    Task,
    Method,
}

struct Variant<'a> {
    /// Its position among the operators or the state declarations.
    index: Literal,
    name: Ident,
    declared: (&'a Ident, &'a [Attribute], &'a [Param]),
    fields: &'a [Variable],
}

/// The public enums, and the hidden code.
pub fn all(domain: &Domain) -> (TokenStream, TokenStream) {
    let operators = domain
        .operators
        .iter()
        .enumerate()
        .map(|(index, operator)| Variant {
            index: Literal::usize_unsuffixed(index),
            name: names::variant(&operator.syntax.name),
            declared: (
                &operator.syntax.name,
                &operator.syntax.attrs,
                &operator.syntax.params,
            ),
            fields: &operator.params,
        });
    let states = |are_facts: bool| {
        let symbols = domain.symbols.iter().enumerate();
        let chosen = symbols.filter(|(_, symbol)| {
            symbol.kind != SymbolKind::Unknown && symbol.kind.is_fact() == are_facts
        });
        let variants = chosen.map(|(index, symbol)| Variant {
            index: Literal::usize_unsuffixed(index),
            name: if are_facts {
                names::variant(&symbol.syntax.name)
            } else {
                key_variant(index)
            },
            declared: (
                &symbol.syntax.name,
                &symbol.syntax.attrs,
                &symbol.syntax.params,
            ),
            fields: &symbol.params,
        });
        variants.collect()
    };
    let action = Enum {
        domain,
        path: quote!(Action),
        family: Family::Action,
        variants: operators.collect(),
    };
    let fact = Enum {
        domain,
        path: quote!(Fact),
        family: Family::State,
        variants: states(true),
    };
    let key = Enum {
        domain,
        path: quote!(Key),
        family: Family::State,
        variants: states(false),
    };

    let (public_hierarchy, hidden_hierarchy) = hierarchy(domain);
    let public = [
        public_hierarchy,
        action.public("One step of a plan: an operator with its arguments."),
        fact.public("Something that is true or false of a state."),
    ];
    let hidden = [
        hidden_hierarchy,
        key.hidden(),
        action.traits(),
        fact.traits(),
        key.traits(),
        action.assembly(),
        fact.assembly(),
    ];
    (
        public.into_iter().collect(),
        quote!(#(#hidden)* impl __search::Vocabulary for Fact { type Key = Key; type Task = Task; type Method = Method; }),
    )
}

/// Likewise for `Task` and `Method`, which only a domain with tasks has.
fn hierarchy(domain: &Domain) -> (TokenStream, TokenStream) {
    if domain.syntax.tasks.is_empty() {
        return (
            TokenStream::new(),
            quote!(
                use __search::{NoTask as Task, NoTask as Method};
            ),
        );
    }
    let tasks = domain
        .tasks
        .iter()
        .enumerate()
        .map(|(index, task)| Variant {
            index: Literal::usize_unsuffixed(index),
            name: names::variant(&task.syntax.name),
            declared: (&task.syntax.name, &task.syntax.attrs, &task.syntax.params),
            fields: &task.params,
        });
    let methods = super::tasks::method_variants(domain)
        .into_iter()
        .enumerate();
    let methods = methods.map(|(index, MethodVariant { name, method, .. })| Variant {
        index: Literal::usize_unsuffixed(index),
        name,
        declared: (
            &method.syntax.name,
            &method.syntax.attrs,
            &method.syntax.params,
        ),
        fields: &method.params,
    });
    let [task, method] = [
        (quote!(Task), Family::Task, tasks.collect()),
        (quote!(Method), Family::Method, methods.collect()),
    ]
    .map(|(path, family, variants)| Enum {
        domain,
        path,
        family,
        variants,
    });
    let public = [
        task.public("Something to be done: a task with its arguments."),
        method.public("One way to do a task: a method with its own arguments."),
    ];
    let hidden = [
        task.traits(),
        task.assembly(),
        method.traits(),
        method.assembly(),
    ];
    let hidden = quote! {
        use super::{Task, Method};
        #(#hidden)*
        impl __search::Hierarchy for Task {}
        impl __search::Hierarchy for Method {}
    };
    (public.into_iter().collect(), hidden)
}

pub fn key_variant(symbol: usize) -> Ident {
    format_ident!("State{symbol}")
}

impl Enum<'_> {
    /// A variant's fields in its own brackets, each as `field` gives it.
    fn fields(
        &self,
        variant: &Variant,
        field: impl Fn(usize, &Variable) -> TokenStream,
    ) -> TokenStream {
        let values = variant
            .fields
            .iter()
            .enumerate()
            .map(|(at, variable)| field(at, variable));
        let names = variant
            .fields
            .iter()
            .map(|variable| names::rust(&variable.name));
        match variant.fields {
            [] => TokenStream::new(),
            _ if self.family != Family::State => quote!({ #(#names: #values),* }),
            _ => quote!((#(#values),*)),
        }
    }

    fn extents(&self) -> impl Iterator<Item = Extent> {
        self.variants
            .iter()
            .flat_map(|variant| variant.fields)
            .map(|field| field.extent)
    }

    /// The types of its fields that are declared with `type`.
    fn listed_types(&self) -> Vec<Ident> {
        let domain = self.domain;
        let is_used = |&ty: &usize| {
            domain.listed_type(ty).is_some()
                && self.extents().any(|extent| extent == Extent::Objects(ty))
        };
        (0..domain.types.len())
            .filter(is_used)
            .map(|ty| domain.type_ident(ty))
            .collect()
    }

    fn public(&self, doc: &str) -> TokenStream {
        let (domain, here) = (self.domain, TokenStream::new());
        let variants = self.variants.iter().map(|variant| {
            let ((declared, attrs, params), name) = (variant.declared, &variant.name);
            let kind = match self.family {
                Family::State => "fact",
                Family::Action => "operator",
                Family::Task => "task",
                Family::Method => "method",
            };
            let attrs = documented(attrs, || {
                format!("The {kind} `{}`.", names::plain(declared))
            });
            if self.family == Family::State || variant.fields.is_empty() {
                let fields = self.fields(variant, |_, field| domain.rust_type(field.extent, &here));
                return quote!(#attrs #name #fields);
            }
            let fields = variant.fields.iter().zip(params).map(|(field, param)| {
                let attrs = documented(&param.attrs, || "A parameter.".to_owned());
                let (name, ty) = (
                    names::rust(&field.name),
                    domain.rust_type(field.extent, &here),
                );
                quote!(#attrs #name: #ty)
            });
            quote!(#attrs #name { #(#fields),* })
        });
        let (serde, path) = (serde(&[], &self.listed_types()), &self.path);
        quote!(#[doc = #doc] #serde pub enum #path { #(#variants),* })
    }

    fn hidden(&self) -> TokenStream {
        let variants = self.variants.iter().map(|variant| {
            let (name, fields) = (
                &variant.name,
                self.fields(variant, |_, field| {
                    self.domain.rust_type(field.extent, &quote!(super::))
                }),
            );
            quote!(#name #fields)
        });
        let path = &self.path;
        quote!(pub enum #path { #(#variants),* })
    }

    /// A `match` on `self` that binds each field by reference to [`binding`].
    fn matching(&self, arm: impl Fn(&Variant) -> TokenStream) -> TokenStream {
        let path = &self.path;
        let arms = self.variants.iter().map(|variant| {
            let (name, body) = (&variant.name, arm(variant));
            let pattern = self.fields(variant, |at, _| {
                let field = binding(at);
                quote!(ref #field)
            });
            quote!(#path::#name #pattern => #body)
        });
        match_in_parts(&quote!(*self), &arms.collect::<Vec<_>>(), None)
    }

    fn traits(&self) -> TokenStream {
        let (domain, path) = (self.domain, &self.path);
        let parts = self.matching(|variant| {
            let parts = variant.fields.iter().enumerate().map(|(at, field)| {
                let (value, converter) = (binding(at), self.converter(field));
                converter.map_or_else(
                    || quote!(__search::Part::Integer(*#value)),
                    |converter| quote!(#converter.part(#value)),
                )
            });
            let index = &variant.index;
            quote!(__search::Parts::new(#index, &[#(#parts),*]))
        });
        let (copy, clone) = if self.extents().all(|extent| domain.is_copy(extent)) {
            (
                quote!(impl ::core::marker::Copy for #path {}),
                quote!(*self),
            )
        } else {
            let clone = self.matching(|variant| {
                let fields = self.fields(variant, |at, field| {
                    let value = binding(at);
                    let converter = self
                        .converter(field)
                        .filter(|_| !domain.is_copy(field.extent));
                    converter.map_or_else(
                        || quote!(*#value),
                        |converter| quote!(#converter.copy(#value)),
                    )
                });
                let name = &variant.name;
                quote!(#path::#name #fields)
            });
            // Rust refuses a bound that plainly fails, unless a lifetime makes it generic.
            let listed = self.listed_types();
            let copy = quote!(impl ::core::marker::Copy for #path where #(for<'any> super::#listed: ::core::marker::Copy),* {});
            (copy, clone)
        };
        let family = format_ident!("{}", format!("{:?}", self.family));
        quote! {
            impl __search::Named for #path {
                const FAMILY: __search::Family = __search::Family::#family;
                fn schema() -> &'static __search::Schema { &SCHEMA }
                fn parts(&self) -> __search::Parts<'_> { #parts }
            }
            #copy
            #[automatically_derived]
            impl ::core::clone::Clone for #path {
                fn clone(&self) -> Self { #clone }
            }
            __search::traits_from_parts!(#path);
        }
    }

    fn assembly(&self) -> TokenStream {
        let path = &self.path;
        let arms = self.variants.iter().map(|variant| {
            let fields = self.fields(variant, |at, field| {
                let at = Literal::usize_unsuffixed(at);
                match (field.extent, self.converter(field)) {
                    (_, Some(converter)) => quote!(bindings.copy(#at, #converter)),
                    (Extent::Integers { first, .. }, _) => quote!(bindings.integer(#at, #first)),
                    _ => quote!(bindings.integer(#at, 0)),
                }
            });
            let (index, name) = (&variant.index, &variant.name);
            quote!(#index => #path::#name #fields)
        });
        let assembled = match_in_parts(
            &quote!(index),
            &arms.collect::<Vec<_>>(),
            Some(&quote!(_ => __search::no_such_variant())),
        );
        quote! {
            impl __search::Assembled for #path {
                fn assemble(index: ::core::primitive::u32, bindings: __search::Bindings<'_>) -> Self {
                    #assembled
                }
            }
        }
    }

    fn converter(&self, field: &Variable) -> Option<TokenStream> {
        match field.extent {
            Extent::Objects(ty) => Some(self.domain.converter(ty)),
            Extent::Integers { .. } | Extent::Unknown => None,
        }
    }
}

/// A function body that is one `match`. A long one is split among closures that are tried in turn,
/// since the time to check a `match` grows with the square of its length.
fn match_in_parts(
    subject: &TokenStream,
    arms: &[TokenStream],
    last: Option<&TokenStream>,
) -> TokenStream {
    const PART: usize = 100;
    if arms.len() <= PART {
        return quote!(match #subject { #(#arms,)* #last });
    }
    let parts = arms.chunks(PART).map(|arms| {
        quote! {
            let part = || ::core::option::Option::Some(match #subject { #(#arms,)* _ => return ::core::option::Option::None });
            if let ::core::option::Option::Some(found) = __search::apart(part) { return found; }
        }
    });
    quote!(#(#parts)* __search::no_such_variant())
}

fn binding(position: usize) -> Ident {
    format_ident!("field{position}")
}
