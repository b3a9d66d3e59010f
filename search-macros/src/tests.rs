//! What must hold of the macros whatever they are given.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;

use crate::invocation::{ops, problem};

fn domain_block() -> TokenStream {
    quote! {
        /// A domain with one of everything.
        pub mod courier {
            enum Gear { Low, #[default] High }
            enum Tide { Low, None }
            type Place = (i32, i32);
            state { van: Place; gear: Gear; road(Place, Place); seen(place: Place); toll(Place): i64; fuel: i64 = -1; }
            derive served(p: Place): seen(p) || any(q: Place if road(q, p)) { served(q) };
            never broke: sum(p: Place if !seen(p), served(p)) { toll(p) } > 100;
            op move(to: Place, cans: -1..=3) {
                let km = { to.0 as i64 } * 2 - toll(van);
                pre: road(van, to), gear != Gear::Low && (fuel >= km || true), count(t: Tide) { t == Low } < 4;
                set: van = to, fuel -= min(km, abs(-cans)) % 7;
                for p: Place if p != to { if seen(p) { del: seen(p); } else if { p.1 > 0 } { add: seen(p); } else {} }
                cost: 2 + if seen(to) { cans } else if fuel > 0 { 1 } else { 2 };
            }
        }
    }
}

fn problem_block() -> TokenStream {
    quote! {
        #[allow(unused)]
        pub struct Round<'a>(places: &'a [(i32, i32)], (a, b): (usize, usize)) for crate::courier {
            let (c, _) = places[0];
            objects { Place: places.iter().copied(); }
            init: van = places[a], gear = High, fuel = f::<u8, u8>(1),
                  for (i, p) in places.iter().enumerate() { if let Some(q) = places.get(i + 1) { road(p, q) } else { seen(*p) } }
                  match c { 0 | 1 if a > b => seen(van), d => { let e = (d, d); seen(e) } };
            goal: !seen(van) || van == (0, 1), -fuel + toll(places[b]) >= max(a as i64, 2),
                  all(p: Place, n: 0..2 if { p.0 > 0 }) { sum(q: Place) { toll(q) } != n }, if a < b { gear == None };
        }
    }
}

fn expand(run: fn(TokenStream) -> TokenStream, block: &TokenStream) -> TokenStream {
    run(quote!(library [] { #block }))
}

/// Every token tree at every depth.
fn trees(tokens: TokenStream) -> Vec<TokenTree> {
    let with_contents = |tree: TokenTree| match &tree {
        TokenTree::Group(group) => [trees(group.stream()), vec![tree]].concat(),
        _ => vec![tree],
    };
    tokens.into_iter().flat_map(with_contents).collect()
}

fn words(tokens: TokenStream) -> BTreeSet<String> {
    let words = trees(tokens)
        .into_iter()
        .filter(|tree| matches!(tree, TokenTree::Ident(_)));
    words.map(|word| word.to_string()).collect()
}

/// Deletes, repeats, swaps, wraps or replaces one tree, at a random depth.
fn mutate(tokens: TokenStream, spares: &[TokenTree], rng: &mut fastrand::Rng) -> TokenStream {
    let mut trees: Vec<_> = tokens.into_iter().collect();
    let spare = spares[rng.usize(..spares.len())].clone();
    let weight = |tree: &TokenTree| {
        if let TokenTree::Group(group) = tree {
            1 + group.to_string().len() / 4
        } else {
            1
        }
    };
    let tickets: Vec<_> = trees
        .iter()
        .enumerate()
        .flat_map(|(at, tree)| (0..weight(tree)).map(move |ticket| (at, ticket)))
        .collect();
    let Some((at, ticket)) = rng.choice(tickets) else {
        return spare.into();
    };
    match (trees[at].clone(), rng.u8(..6)) {
        (TokenTree::Group(group), _) if ticket > 0 => {
            trees[at] = Group::new(group.delimiter(), mutate(group.stream(), spares, rng)).into()
        }
        (_, 0) => drop(trees.remove(at)),
        (tree, 1) => trees.insert(at, tree),
        (_, 2) => trees.swap(at, at.saturating_sub(1)),
        (_, 3) => trees.truncate(at),
        (tree, 4) => {
            trees[at] = Group::new(
                rng.choice([Delimiter::None, Delimiter::Parenthesis, Delimiter::Brace])
                    .unwrap(),
                tree.into(),
            )
            .into()
        }
        _ => trees[at] = spare,
    }
    trees.into_iter().collect()
}

#[test]
fn no_mutation_of_a_valid_block_causes_a_panic() {
    const MUTANTS: u64 = 1000;
    let oddities = quote!(r#type self Self _ __ _1 ß 'a 1.5 "s" 99999999999999999999999999999999999999999 #[cfg(x)] Action);
    for (run, block) in [
        (ops as fn(_) -> _, domain_block()),
        (problem, problem_block()),
    ] {
        let valid = expand(run, &block);
        assert!(!valid.to_string().contains("compile_error"), "{valid}");
        syn::parse2::<syn::File>(valid).unwrap();

        let spares = trees(quote!(#block #oddities));
        let is_refused = |&seed: &u64| {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mutant = (0..rng.u8(1..4))
                .fold(block.clone(), |tokens, _| mutate(tokens, &spares, &mut rng));
            let outcome =
                std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| expand(run, &mutant)));
            let expansion = outcome.unwrap_or_else(|_| panic!("seed {seed}: {mutant}"));
            expansion
                .into_iter()
                .any(|tree| matches!(tree, TokenTree::Ident(word) if word == "compile_error"))
        };
        let refused = (0..MUTANTS).filter(is_refused).count() as u64;
        assert!((MUTANTS / 3..MUTANTS).contains(&refused), "{refused}");
    }
}

#[test]
fn no_nesting_overflows_the_stack() {
    let shapes = [
        ("(", "a", ")"),
        ("!", "a", ""),
        ("-", "1", ""),
        ("a + ", "a", ""),
        ("f(", "a", ")"),
        ("any(x: T) {", "a", "}"),
        ("if a > 0 { 1 } else ", "{ 2 }", ""),
        ("& ", "a", ""),
        ("", "a", ".b"),
    ];
    // As large as the compiler's own.
    let thread = std::thread::Builder::new()
        .stack_size(8 << 20)
        .spawn(move || {
            for ((open, core, close), depth) in shapes
                .into_iter()
                .flat_map(|shape| [(shape, 60), (shape, 500), (shape, 1000), (shape, 3000)])
            {
                let deep: TokenStream =
                    format!("{}{core}{}", open.repeat(depth), close.repeat(depth))
                        .parse()
                        .unwrap();
                let domain = expand(
                    ops,
                    &quote!(mod d { state { a: i64; } op go() { pre: #deep > 0, { #deep }; } }),
                );
                let problem = expand(
                    problem,
                    &quote!(struct P for d { init: a = #deep; goal: #deep > 0; }),
                );
                for expansion in [domain, problem].map(|tokens| tokens.to_string()) {
                    assert!(
                        depth < 3000 || expansion.contains("more than"),
                        "{open}{core}{close}"
                    );
                }
            }
        });
    thread.unwrap().join().unwrap();
}

#[test]
fn half_typed_names_reach_the_expansion() {
    let domain = quote! {
        mod d {
            enum Block { A }
            state { on(Block, Blo); }
            op go(block: Bloc) { pre: cle(bl), Block::Ab == fu; for x: Ty if gu { set: he += wi; } }
        }
    };
    let problem_block = quote!(struct P for d { objects { Pl: ite; } init: cle(Ab, items.le); goal: he > wa, any(x: Ty) { fo }; });
    let keywords = words(quote!(op go pre set if objects init goal any));
    for (expansion, block) in [
        (expand(ops, &domain), domain),
        (expand(problem, &problem_block), problem_block),
    ] {
        let lost = &(&words(block) - &words(expansion)) - &keywords;
        assert!(lost.is_empty(), "{lost:?}");
    }
}
