//! Code that only rust-analyzer sees. It repeats each name in a domain's formulas, known or not,
//! where Rust gives it the same meaning, so that the editor can complete it and jump from it.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use crate::check::resolved::Domain;
use crate::names::rust;
use crate::syntax::tasks::Subtask;
use crate::syntax::tree::{Binder, Clause, Expr, Extent, Holds, Kind, Param, Timed};

pub fn of(domain: &Domain) -> TokenStream {
    let syntax = domain.syntax;
    let states = syntax.states.iter().map(|state| {
        let body = match &state.holds {
            Holds::Derived(body) => expr(body),
            Holds::Value(ty) => type_name(ty),
            Holds::Fact | Holds::Broken(_) => TokenStream::new(),
        };
        let default = state.default.as_ref().map(expr);
        scope(&state.params, &quote!(#body #default))
    });
    let constraints = syntax
        .constraints
        .iter()
        .map(|constraint| scope(&constraint.params, &expr(&constraint.body)));
    let operators = syntax
        .operators
        .iter()
        .map(|operator| scope(&operator.params, &clauses(&operator.clauses)));
    let tasks = syntax.tasks.iter().map(|task| {
        let methods =
            (task.methods.iter()).map(|method| scope(&method.params, &subtasks(&method.body)));
        scope(&task.params, &methods.collect())
    });
    let bodies = states.chain(constraints).chain(operators).chain(tasks);
    quote! {
        #[cfg(rust_analyzer)]
        mod editor {
            use super::names::*;
            use super::arguments::*;
            use super::super::*;
            #(const _: fn() = || #bodies;)*
        }
    }
}

fn type_name(name: &Ident) -> TokenStream {
    let name = rust(name);
    quote!(let _: #name;)
}

fn scope(params: &[Param], body: &TokenStream) -> TokenStream {
    let variables = params.iter().map(|param| {
        let ty = match &param.extent {
            Extent::Type(name) => rust(name),
            Extent::Integers { .. } | Extent::Broken(_) => {
                Ident::new("i64", proc_macro2::Span::call_site())
            }
        };
        let name = rust(&param.name);
        quote!(let #name: #ty = loop {};)
    });
    quote!({ #(#variables)* #body })
}

fn bound(binder: &Binder, body: &TokenStream) -> TokenStream {
    let filter = binder.filter.as_deref().map(expr);
    scope(&binder.variables, &quote!(#filter #body))
}

fn clauses(list: &[Clause]) -> TokenStream {
    let clause = |clause: &Clause| match clause {
        Clause::Let(name, _, value) => {
            let (name, value) = (rust(name), expr(value));
            quote!(#value let #name = 0_i64;)
        }
        Clause::Timed(_, Timed::Uses(entries)) => {
            let parts = entries
                .iter()
                .flat_map(|entry| entry.amount.iter().chain([&entry.what]));
            parts.map(expr).collect()
        }
        Clause::Timed(_, Timed::AtStart(body) | Timed::AtEnd(body)) => scope(&[], &clauses(body)),
        Clause::Timed(_, Timed::Duration(length)) => expr(length),
        Clause::Pre(_, parts) | Clause::Timed(_, Timed::During(parts)) => {
            parts.iter().map(expr).collect()
        }
        Clause::Cost(_, value) | Clause::Add(value) | Clause::Del(value) => expr(value),
        Clause::Set(target, _, value) => [target, value].into_iter().map(expr).collect(),
        Clause::For(binder, body) => bound(binder, &clauses(body)),
        Clause::If(condition, then, otherwise) => {
            let (condition, then, otherwise) = (expr(condition), clauses(then), clauses(otherwise));
            quote!(#condition { #then } { #otherwise })
        }
    };
    list.iter().map(clause).collect()
}

fn subtasks(list: &[Subtask]) -> TokenStream {
    let subtask = |subtask: &Subtask| match subtask {
        Subtask::Pre(_, parts) | Subtask::Achieve(parts) => parts.iter().map(expr).collect(),
        Subtask::Cost(_, value) => expr(value),
        Subtask::Call(name, args, _) => {
            let (name, args) = (rust(name), args.iter().map(expr));
            quote!(let _ = super::operators_and_tasks::#name; #(#args)*)
        }
        Subtask::If(condition, then, otherwise) => {
            [expr(condition), subtasks(then), subtasks(otherwise)]
                .into_iter()
                .collect()
        }
        Subtask::For(binder, body) => bound(binder, &subtasks(body)),
        Subtask::AnyOrder(body) => subtasks(body),
    };
    list.iter().map(subtask).collect()
}

fn expr(whole: &Expr) -> TokenStream {
    match &whole.kind {
        Kind::Name(name) => {
            let name = rust(name);
            quote!(let _ = #name;)
        }
        Kind::Variant(ty, variant) => {
            let (ty, variant) = (rust(ty), rust(variant));
            quote!(let _ = #ty::#variant;)
        }
        Kind::Call(name, args) => {
            // The path steps over a variable of the same name.
            let head = (!crate::syntax::tree::is_builtin(name, args.len()))
                .then(|| rust(name))
                .into_iter();
            let args = args.iter().map(expr);
            quote!(#(let _ = super::super::#head;)* #(#args)*)
        }
        Kind::Parenthesized(_, inner) | Kind::Not(inner) | Kind::Negated(inner) => expr(inner),
        Kind::And(parts) | Kind::Or(parts) => parts.iter().map(expr).collect(),
        Kind::Compare(_, left, right) | Kind::Arithmetic(_, left, right) => {
            [expr(left), expr(right)].into_iter().collect()
        }
        Kind::Choice(parts) => parts.iter().map(expr).collect(),
        Kind::Quantified(_, binder, body) => bound(binder, &expr(body)),
        Kind::Integer(..)
        | Kind::Real(_)
        | Kind::Truth(_)
        | Kind::Block(_)
        | Kind::Rust(_)
        | Kind::Due(..)
        | Kind::Control(_)
        | Kind::Broken => TokenStream::new(),
    }
}
