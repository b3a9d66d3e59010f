//! What a `problem!` has rustc check against the constants of its domain.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use crate::names::{self, fingerprint};
use crate::syntax::tasks::Duty;
use crate::syntax::tree::{Entry, Expr, Kind, Preference, Problem};

pub fn of(problem: &Problem) -> TokenStream {
    let place = |keyword: &Option<Ident>| keyword.as_ref().unwrap_or(&problem.name).span();
    [
        list_check("TYPES", &problem.objects, place(&problem.objects_keyword)),
        list_check("GIVEN", &problem.given, place(&problem.given_keyword)),
        reachability_check(problem),
        metric_check(problem),
        tasks_check(problem),
    ]
    .into_iter()
    .collect()
}

/// Checks that a section has the entries which the domain's constant `summary` asks for.
fn list_check(summary: &str, entries: &[(Ident, TokenStream)], at: Span) -> TokenStream {
    let listed = entries.iter().map(|(name, _)| fingerprint(name));
    let summary = Ident::new(summary, at);
    let complaint = Ident::new("complaint", Span::mixed_site().located_at(at));
    quote_spanned! {at=>
        const _: () = if let ::core::option::Option::Some(#complaint) = __domain::#summary.complaint(&[#(#listed),*]) {
            ::core::panic!("{}", #complaint)
        };
    }
}

/// Warns of each kind of fact that the goal or a wish requires and that nothing leads to.
fn reachability_check(problem: &Problem) -> TokenStream {
    let (mut given, mut required) = (BTreeSet::new(), Vec::new());
    given_facts(&problem.init, &mut given);
    required_facts(&problem.goal, &mut required);
    let in_goal = required.len();
    for wish in Preference::conditions(&problem.wishes) {
        required_facts(std::slice::from_ref(wish), &mut required);
    }
    let verdict = |at| {
        if at < in_goal {
            "goal can never be reached"
        } else {
            "wish can never hold"
        }
    };
    let mut required: Vec<_> = required.into_iter().zip((0..).map(verdict)).collect();
    let mut seen = given.clone();
    required.retain(|(name, _)| seen.insert(fingerprint(name)));
    if required.is_empty() {
        return TokenStream::new();
    }
    let checks = required.into_iter().map(|(name, verdict)| {
        let note = format!(
            "this {verdict}: no chain of operators leads to `{}` from the kinds of fact in `init`",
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

fn metric_check(problem: &Problem) -> TokenStream {
    let Some((direction, _)) = &problem.metric else {
        return TokenStream::new();
    };
    let complaint =
        "only a domain from a PDDL file takes a metric; give this one's operators a `cost`";
    quote_spanned!(direction.span()=> const _: () = ::core::assert!(__domain::IS_IMPORTED, #complaint);)
}

fn tasks_check(problem: &Problem) -> TokenStream {
    let Some((word, _)) = problem.tasks.as_ref().filter(|(_, list)| has_call(list)) else {
        return TokenStream::new();
    };
    let complaint = "`tasks` can list steps only if the domain declares a `task`; declare one whose method takes them";
    quote_spanned!(word.span()=> const _: () = ::core::assert!(__domain::HAS_TASKS, #complaint);)
}

fn has_call(list: &[Duty]) -> bool {
    list.iter().any(|duty| match duty {
        Duty::Call(_) => true,
        Duty::Achieve(_) => false,
        Duty::AnyOrder(entries) => has_call(entries),
        Duty::Control(control) => control.branches.iter().any(|it| has_call(&it.body)),
    })
}

fn given_facts(entries: &[Entry], facts: &mut BTreeSet<u64>) {
    for entry in entries {
        match entry {
            Entry::Fact(fact) => facts.extend(fact.as_atom().map(|(name, _)| fingerprint(name))),
            Entry::Value(..) | Entry::Denial(_) => {}
            Entry::Event(_, changes) => given_facts(changes, facts),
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
            Kind::Quantified(_, _, body) | Kind::Due(body, _) => {
                required_facts(std::slice::from_ref(body), facts)
            }
            Kind::Control(control) => control
                .branches
                .iter()
                .for_each(|branch| required_facts(&branch.body, facts)),
            _ => {}
        }
    }
}
