//! What a domain's tasks add to its module, and the code that lists a problem's own.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::goal::Goal;
use super::operands::{self, call_builder, in_parts};
use crate::check::resolved::{Domain, Extent, Method, Variable};
use crate::names;
use crate::syntax::tasks::Duty;

/// A variant of `Method`.
pub struct MethodVariant<'a> {
    pub name: Ident,
    pub method: &'a Method<'a>,
    /// The positions of each task and method that it stands for.
    pub positions: Vec<(u32, u32)>,
}

/// Methods of one name share a variant if they have the same parameters. If they do not, each has
/// its task's name in front.
pub fn method_variants<'a>(domain: &'a Domain) -> Vec<MethodVariant<'a>> {
    let methods = || domain.tasks.iter().flat_map(|task| &task.methods);
    let signature = |method: &Method| {
        let params = method
            .params
            .iter()
            .map(|it| (names::plain(&it.name), it.extent));
        params.collect::<Vec<_>>()
    };
    let mut variants: Vec<MethodVariant> = Vec::new();
    for (task, id) in domain.tasks.iter().zip(0..) {
        for (method, at) in task.methods.iter().zip(0..) {
            let mut name = names::variant(&method.syntax.name);
            let differs = |other: &Method| signature(other) != signature(method);
            let is_taken = |name: &Ident| {
                methods().any(|it| names::variant(&it.syntax.name) == *name && differs(it))
            };
            if is_taken(&name) {
                name = format_ident!(
                    "{}{name}",
                    names::variant(&task.syntax.name),
                    span = name.span()
                );
            }
            while variants
                .iter()
                .any(|it| it.name == name && differs(it.method))
            {
                name = format_ident!("{name}_");
            }
            match variants.iter_mut().find(|it| it.name == name) {
                Some(shared) => shared.positions.push((id, at)),
                None => variants.push(MethodVariant {
                    name,
                    method,
                    positions: vec![(id, at)],
                }),
            }
        }
    }
    variants
}

/// `calls`, with a function for each thing that a problem's `tasks` can list.
pub fn calls(domain: &Domain) -> TokenStream {
    let function = |name: &Ident, params: &[Variable], kind: &str, id: usize| {
        let (params, operands): (Vec<_>, Vec<_>) = (params.iter())
            .map(|param| {
                let name = names::rust(&param.name);
                let Extent::Objects(id) = param.extent else {
                    return (
                        quote_spanned!(name.span()=> #name: impl __search::Amount),
                        quote!(#name.amount()),
                    );
                };
                let (ty, converter) = (
                    domain.rust_type(param.extent, &quote!(super::super::)),
                    domain.converter(id),
                );
                let argument = domain.argument_trait(name.span());
                (
                    quote_spanned!(name.span()=> #name: impl #argument<#ty>),
                    quote!(#name.operand(#converter)),
                )
            })
            .unzip();
        let (name, kind) = (names::rust(name), Ident::new(kind, Span::call_site()));
        let id = Literal::usize_unsuffixed(id);
        quote_spanned! {name.span()=>
            #[inline(never)]
            pub fn #name(#(#params),*) -> __search::Call { __search::Call::#kind(#id, ::std::vec![#(#operands),*]) }
        }
    };
    // A domain without tasks is spared the time to compile these.
    let operators = domain
        .operators
        .iter()
        .enumerate()
        .filter(|_| !domain.tasks.is_empty());
    let operators = operators.map(|(id, it)| function(&it.syntax.name, &it.params, "Operator", id));
    let tasks = domain.tasks.iter().enumerate();
    let tasks = tasks.map(|(id, it)| function(&it.syntax.name, &it.params, "Task", id));
    quote! {
        pub mod operators_and_tasks {
            use super::{__domain, __search};
            #(#operators)*
            #(#tasks)*
        }
    }
}

impl Goal<'_> {
    /// The statements that hand a problem's tasks to the builder.
    pub fn tasks(&mut self, word: &Ident, list: &[Duty]) -> TokenStream {
        let (begin, list) = (
            call_builder("open_group", word.span(), []),
            self.duties(list, false),
        );
        quote!(#begin; #list)
    }

    /// In an `any_order`, what one round or one branch lists is one entry.
    fn duties(&mut self, list: &[Duty], is_unordered: bool) -> TokenStream {
        let grouped = |close: &str, statements: TokenStream| {
            let (first, at) = (Ident::new("first", Span::mixed_site()), Span::call_site());
            let (open, close) = (
                call_builder("open_group", at, []),
                call_builder(close, at, [quote!(#first)]),
            );
            quote!({ let #first = #open; #statements #close; })
        };
        let statement = |duty: &Duty| match duty {
            Duty::Call(call) => {
                let (name, args) = call.as_atom().expect("the parser admits only calls");
                let (name, args) = (names::rust(name), args.iter().map(|arg| self.argument(arg)));
                let args = quote_spanned!(call.at.end=> (#(#args),*));
                let call = quote_spanned!(name.span()=> __domain::operators_and_tasks::#name #args);
                let call = call_builder("perform", name.span(), [call]);
                quote!(#call;)
            }
            Duty::Achieve(condition) => {
                let call = call_builder("achieve", condition.at.start, [self.condition(condition)]);
                quote!(#call;)
            }
            Duty::AnyOrder(entries) => grouped("close_any_order", self.duties(entries, true)),
            Duty::Control(control) => operands::control(control, |branch| {
                self.with_rust(&branch.locals, |goal| {
                    match is_unordered && branch.body.len() > 1 {
                        true => grouped("close_in_order", goal.duties(&branch.body, false)),
                        false => goal.duties(&branch.body, is_unordered),
                    }
                })
            }),
        };
        in_parts(list.iter().map(statement).collect())
    }
}
