//! The struct that `problem!` becomes. Its `new` calls the domain's hidden functions with the
//! user's own tokens, so rustc checks the names, arities and types.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;

use super::attributes::{derive, documented};
use super::goal::Goal;
use super::operands::{PART, builder, call_builder, in_parts, mention, rust_argument, verbatim};
use crate::names::{self, fingerprint};
use crate::report::{Report, lint_levels};
use crate::syntax::names_in;
use crate::syntax::tree::{Entry, Expr, Kind, Problem};

pub fn problem(library: &TokenTree, problem: &Problem, report: &mut Report) -> TokenStream {
    let Problem {
        vis,
        name,
        generics,
        params,
        domain,
        ..
    } = problem;
    let title = names::plain(name);
    let attrs = documented(&problem.attrs, || "A planning problem.".to_owned());
    let derive = derive(&problem.attrs, &[("clone", "Clone"), ("fmt", "Debug")]);
    let levels = lint_levels(&problem.attrs);
    let import = quote_spanned!(domain.segments.last().span()=> use #domain::__domain_declared_with_ops as __domain;);

    let (builder, goal_name) = (builder(), Ident::new("goal", Span::mixed_site()));
    let lists = problem.objects.iter().map(|(ty, objects)| {
        let converter = quote_spanned!(ty.span()=> __domain::object_types::#ty);
        quote_spanned!(objects.span()=> #converter.list(#objects).fill(&mut #builder);)
    });
    let init = init(&problem.init, &names_in(quote!(#generics #params)));
    let goal = Goal::new(&problem.locals, report).conjunction(&problem.goal);
    let checks = (report.error_count() == 0)
        .then(|| [object_list_check(problem), reachability_check(problem)]);
    let checks = checks.into_iter().flatten();
    let constructor = quote! {
        /// Builds the problem.
        ///
        /// # Errors
        /// Refuses an object that is listed twice or not at all, a value that is given twice or
        /// read and never given, and a start that breaks a `never`.
        pub fn new #generics (#params) -> ::core::result::Result<Self, #library::ProblemError> {
            let mut #builder = __search::Builder::new(#title, &__domain::SCHEMA);
            #(#lists)*
            #init
            let #goal_name = #goal;
            ::core::result::Result::Ok(Self { situation: #builder.finish(#goal_name)? })
        }
    };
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
            __search::problem_traits!(#name, __domain::Action, __domain::Fact);
            #(#checks)*

            const _: () = {
                use __domain::names::*;
                use __search::{Fill as _, MirroredEquality as _, RustEquality as _};

                impl __Problem { #constructor }
            };
        };
    }
}

/// `signature` holds every name that the problem's parameters might bind.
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
        Entry::Value(state, value) => {
            let call = call_builder("give", value.at.start, [atom(state), rust_argument(value)]);
            quote!(#call;)
        }
        Entry::Control(control) => {
            let branches = control
                .branches
                .iter()
                .map(|branch| (&branch.head, init(&branch.body, signature)));
            branches
                .map(|(head, body)| quote!(#head { #body }))
                .collect()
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
        Entry::Fact(fact) => has_constant_args(fact),
        Entry::Value(state, value) => has_constant_args(state) && is_constant(value),
        Entry::Control(_) => false,
    }
}

fn object_list_check(problem: &Problem) -> TokenStream {
    let listed = problem.objects.iter().map(|(ty, _)| fingerprint(ty));
    let at = problem
        .objects_keyword
        .as_ref()
        .unwrap_or(&problem.name)
        .span();
    let complaint = Ident::new("complaint", Span::mixed_site().located_at(at));
    quote_spanned! {at=>
        const _: () = if let ::core::option::Option::Some(#complaint) = __domain::TYPES.complaint(&[#(#listed),*]) {
            ::core::panic!("{}", #complaint)
        };
    }
}

/// Warns of each kind of fact that the goal requires and that nothing leads to.
fn reachability_check(problem: &Problem) -> TokenStream {
    let (mut given, mut required) = (BTreeSet::new(), Vec::new());
    given_facts(&problem.init, &mut given);
    required_facts(&problem.goal, &mut required);
    let mut seen = given.clone();
    required.retain(|name| seen.insert(fingerprint(name)));
    if required.is_empty() {
        return TokenStream::new();
    }
    let checks = required.into_iter().map(|name| {
        let note = format!(
            "this goal can never be reached: no chain of operators leads to `{}` from the kinds of fact in `init`",
            names::plain(name)
        );
        let (print, warning) = (fingerprint(name), Ident::new("unreachable", name.span()));
        quote! {
            const _: () = {
                struct Goal<const REACHED: ::core::primitive::bool>;
                impl Goal<true> { const fn #warning() {} }
                impl Goal<false> { #[deprecated(note = #note)] const fn #warning() {} }
                Goal::<{ REACHED.includes(#print) }>::#warning();
            };
        }
    });
    quote! {
        #[allow(dead_code, long_running_const_eval)]
        const _: () = {
            const REACHED: __domain::Chains = __domain::CHAINS.followed_from(&[#(#given),*]);
            #(#checks)*
        };
    }
}

fn given_facts(entries: &[Entry], facts: &mut BTreeSet<u64>) {
    for entry in entries {
        match entry {
            Entry::Fact(fact) => facts.extend(fact.as_atom().map(|(name, _)| fingerprint(name))),
            Entry::Value(..) => {}
            Entry::Control(control) => control
                .branches
                .iter()
                .for_each(|branch| given_facts(&branch.body, facts)),
        }
    }
}

fn required_facts<'a>(parts: &'a [Expr], facts: &mut Vec<&'a Ident>) {
    for part in parts {
        match &part.bare().kind {
            Kind::Name(name) | Kind::Call(name, _) => facts.push(name),
            Kind::And(parts) => required_facts(parts, facts),
            Kind::Quantified(_, _, body) => required_facts(std::slice::from_ref(body), facts),
            Kind::Control(control) => control
                .branches
                .iter()
                .for_each(|branch| required_facts(&branch.body, facts)),
            _ => {}
        }
    }
}
