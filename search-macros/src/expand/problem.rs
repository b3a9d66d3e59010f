//! The struct that `problem!` becomes. Its `new` calls the domain's hidden functions with the
//! user's own tokens, so rustc checks the names, arities and types.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::attributes::{derive, derives, documented};
use super::goal::Goal;
use super::operands::{
    self, PART, builder, call_builder, in_parts, mention, rust_argument, verbatim,
};
use super::{const_checks, given};
use crate::names;
use crate::report::{Report, lint_levels};
use crate::syntax::names_in;
use crate::syntax::tree::{Entry, Expr, Problem, RustParam};

pub fn problem(library: &TokenTree, problem: &Problem, report: &mut Report) -> TokenStream {
    let Problem {
        vis, name, domain, ..
    } = problem;
    let attrs = documented(&problem.attrs, || "A planning problem.".to_owned());
    let derive = derive(&problem.attrs, &[("clone", "Clone")]);
    let levels = lint_levels(&problem.attrs);
    let import = quote_spanned!(domain.segments.last().span()=> use #domain::__domain_declared_with_ops as __domain;);

    let constructors = constructors(library, problem, report);
    let checks = (report.error_count() == 0).then(|| const_checks::of(problem));
    let debug = (!derives(&problem.attrs, "Debug")).then(|| {
        quote! {
            impl ::core::fmt::Debug for #name {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    ::core::fmt::Debug::fmt(&self.situation, f)
                }
            }
        }
    });
    quote! {
        #derive #attrs
        #vis struct #name {
            situation: #library::Situation,
        }

        #[allow(unused_imports, unused_mut, unused_parens, unused_braces)]
        #[allow(clippy::needless_borrows_for_generic_args)]
        #(#levels)*
        const _: () = {
            use #library::__private as __search;
            #import
            // The domain may have a type of the same name.
            type __Problem = #name;
            __search::problem_traits!(#name, __domain::Action, __domain::Fact, __domain::Cost);
            #debug
            #checks

            const _: () = {
                use __domain::names::*;
                use __search::{Fill as _, MirroredEquality as _, RustEquality as _};

                impl __Problem { #constructors }
            };
        };
    }
}

/// `new`, `new_within` and `building`, and the function with the user's Rust that they all call.
fn constructors(library: &TokenTree, problem: &Problem, report: &mut Report) -> TokenStream {
    let Problem {
        generics, preamble, ..
    } = problem;
    let (title, builder) = (names::plain(&problem.name), builder());
    let [limits, goal_name, statement] =
        ["limits", "goal", "statement"].map(|name| Ident::new(name, Span::mixed_site()));
    let lists = problem.objects.iter().map(|(ty, objects)| {
        let converter = quote_spanned!(ty.span()=> __domain::object_types::#ty);
        quote_spanned!(objects.span()=> #converter.list(#objects).fill(&mut #builder);)
    });
    let (mut params, mut plain_params, mut args) = (Vec::new(), Vec::new(), Vec::new());
    for (at, RustParam { attrs, pattern, ty }) in problem.params.iter().enumerate() {
        let name = syn::parse2(pattern.clone())
            .unwrap_or_else(|_| format_ident!("arg{}", at + 1, span = Span::mixed_site()));
        let cfg: Vec<_> = attrs
            .iter()
            .filter(|attr| attr.path().is_ident("cfg"))
            .collect();
        params.push(quote!(#(#attrs)* #pattern: #ty));
        plain_params.push(quote!(#(#cfg)* #name: #ty));
        args.push(quote!(#(#cfg)* #name));
    }
    let generic_args = generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Type(param) => Some(&param.ident),
        syn::GenericParam::Const(param) => Some(&param.ident),
        syn::GenericParam::Lifetime(_) => None,
    });
    let generic_args: Vec<_> = generic_args.collect();
    let init = init(
        &problem.init,
        &names_in(quote!(#generics #(#params)* #preamble)),
    );
    let goal = Goal::new(&problem.locals, report).conjunction(&problem.goal);
    let wishes = Goal::new(&problem.locals, report).wishes(&problem.wishes);
    let tasks = (problem.tasks.as_ref())
        .map(|(word, list)| Goal::new(&problem.locals, report).tasks(word, list));
    let metric = (problem.metric.as_ref())
        .map(|(direction, number)| Goal::new(&problem.locals, report).metric(direction, number));
    // They come last, since each may be moved.
    let given = given::supplied(problem);
    let result = quote!(::core::result::Result<Self, #library::ProblemError>);
    quote! {
        /// Builds the problem.
        ///
        /// # Errors
        /// Refuses an object that is listed twice or not at all, a value that is given twice or
        /// read and never given, a start that breaks a `never`, and a problem that is too large.
        #[allow(dead_code, clippy::used_underscore_binding)]
        pub fn new #generics (#(#plain_params),*) -> #result {
            Self::new_within::<#(#generic_args),*>(&#library::Limits::new(), #(#args),*)
        }

        /// Like [`new`](Self::new), under limits on the time and memory that building takes.
        ///
        /// # Errors
        /// Those of `new`, and `ProblemError::Stopped`.
        #[allow(clippy::too_many_arguments, clippy::used_underscore_binding)]
        pub fn new_within #generics (#limits: &#library::Limits, #(#plain_params),*) -> #result {
            let #statement = Self::__state::<#(#generic_args),*>(#limits, #(#args),*)?;
            ::core::result::Result::Ok(Self { situation: #statement.build(#limits)? })
        }

        /// Runs the Rust that states the problem, and leaves its grounding to be done in slices.
        ///
        /// # Errors
        /// Refuses an object that is listed twice or not at all. The other errors of
        /// [`new`](Self::new) come with the last slice.
        #[allow(dead_code, clippy::used_underscore_binding)]
        pub fn building #generics (#(#plain_params),*) -> ::core::result::Result<#library::Building<Self>, #library::ProblemError> {
            let #statement = Self::__state::<#(#generic_args),*>(&#library::Limits::new(), #(#args),*)?;
            ::core::result::Result::Ok(#statement.building(|situation| Self { situation }))
        }

        #[allow(clippy::too_many_arguments)]
        fn __state #generics (#limits: &#library::Limits, #(#params),*) -> ::core::result::Result<__search::Statement, #library::ProblemError> {
            let mut #builder = __search::Builder::new(#title, &__domain::SCHEMA, #limits);
            #preamble
            #(#lists)*
            #init
            let #goal_name = #goal;
            #wishes
            #tasks
            #metric
            #given
            #builder.finish(#goal_name)
        }
    }
}

/// `signature` holds every name that the problem's parameters and `let` statements might bind.
fn init(entries: &[Entry], signature: &[Ident]) -> TokenStream {
    let atom = |atom: &Expr| {
        atom.as_atom()
            .map(|(name, args)| mention(atom.at, name, args.iter().map(rust_argument)))
            .unwrap_or_default()
    };
    let entry = |entry: &Entry| match entry {
        Entry::Fact(fact) => {
            let call = call_builder("fact", fact.at.start, [atom(fact)]);
            quote!(#call;)
        }
        Entry::Denial(fact) => {
            let call = call_builder("deny", fact.at.start, [atom(fact)]);
            quote!(#call;)
        }
        Entry::Event(time, changes) => {
            let begin = call_builder("begin_event", time.at.start, [operands::time(time)]);
            let (changes, end) = (
                init(changes, signature),
                call_builder("end_event", time.at.start, []),
            );
            quote!(#begin; #changes #end;)
        }
        Entry::Value(state, value) => {
            let call = call_builder("give", value.at.start, [atom(state), rust_argument(value)]);
            quote!(#call;)
        }
        Entry::Control(control) => {
            operands::control(control, |branch| init(&branch.body, signature))
        }
    };

    // Closures share their function's type inference, which slows as it grows. Entries that need
    // no variable can have functions of their own.
    let (constant, others): (Vec<_>, Vec<_>) = entries
        .iter()
        .partition(|entry| entries.len() > PART && is_constant(entry, signature));
    let builder = builder();
    let parts = constant.chunks(PART).map(|part| {
        let statements = part.iter().copied().map(entry);
        quote!({ #[inline(never)] fn __part(#builder: &mut __search::Builder) { #(#statements)* } __part(&mut #builder); })
    });
    let others = in_parts(others.into_iter().map(entry).collect());
    quote!(#(#parts)* #others)
}

/// Whether an entry holds only literals, variants and constants.
fn is_constant(entry: &Entry, signature: &[Ident]) -> bool {
    let is_constant = |expr: &Expr| {
        names_in(verbatim(expr))
            .iter()
            .all(|name| names::is_capitalized(name) && !signature.contains(name))
    };
    let has_constant_args = |atom: &Expr| {
        atom.as_atom()
            .is_some_and(|(_, args)| args.iter().all(is_constant))
    };
    match entry {
        Entry::Fact(fact) | Entry::Denial(fact) => has_constant_args(fact),
        Entry::Value(state, value) => has_constant_args(state) && is_constant(value),
        Entry::Event(..) | Entry::Control(_) => false,
    }
}
