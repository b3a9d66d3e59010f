//! Keeps a `macro_rules!` fragment one operand.
//!
//! rustc ignores the invisible brackets around a fragment once a procedural macro has passed them
//! on, so `2 * $sum` would become `2 * 1 + 2`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// The tokens with real brackets around each fragment that needs them, if any does.
pub fn bracket(tokens: TokenStream) -> Option<TokenStream> {
    let mut trees: Vec<_> = tokens.into_iter().collect();
    let mut has_changed = false;
    for at in 0..trees.len() {
        let TokenTree::Group(group) = &trees[at] else {
            continue;
        };
        let needs_brackets = group.delimiter() == Delimiter::None
            && would_come_apart(group, trees[..at].last(), trees.get(at + 1));
        let (delimiter, inner) = match (needs_brackets, bracket(group.stream())) {
            (true, inner) => (
                Delimiter::Parenthesis,
                inner.unwrap_or_else(|| group.stream()),
            ),
            (false, Some(inner)) => (group.delimiter(), inner),
            (false, None) => continue,
        };
        let mut replaced = Group::new(delimiter, inner);
        replaced.set_span(group.span());
        (trees[at], has_changed) = (replaced.into(), true);
    }
    has_changed.then(|| trees.into_iter().collect())
}

/// Others are left as they are, since they may be types, patterns or the ranges of parameters.
fn would_come_apart(
    fragment: &Group,
    before: Option<&TokenTree>,
    after: Option<&TokenTree>,
) -> bool {
    use syn::Expr;
    let is = |tree: Option<&TokenTree>, signs: &str| matches!(tree, Some(TokenTree::Punct(sign)) if signs.contains(sign.as_char()));
    let has_suffix = is(after, ".?")
        || matches!(after, Some(TokenTree::Group(group)) if matches!(group.delimiter(), Delimiter::Parenthesis | Delimiter::Bracket));
    let mut parsed = syn::parse2(fragment.stream());
    while let Ok(Expr::Group(inner)) = parsed {
        parsed = Ok(*inner.expr);
    }
    match parsed {
        Ok(Expr::Binary(_) | Expr::Cast(_)) => true,
        Ok(Expr::Range(_)) => has_suffix || is(before, "&"),
        Ok(Expr::Unary(_) | Expr::Reference(_) | Expr::Closure(_)) => has_suffix,
        _ => false,
    }
}
