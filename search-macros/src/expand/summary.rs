//! What `problem!` checks at compile time about a domain that may be in another crate: which types
//! need a list of objects, and which kinds of fact lead to which.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use search_model::{Condition, Effect};

use crate::check::resolved::Domain;
use crate::names::{fingerprint, plain};
use crate::syntax::tree::Objects;

pub fn of(domain: &Domain) -> TokenStream {
    // A PDDL problem may leave any type out.
    let listed = domain.types.iter().filter(|_| !domain.is_imported());
    let types = listed.filter_map(|ty| {
        let name = plain(&ty.syntax.name);
        let complaint = match ty.syntax.objects {
            Objects::Variants(_) => format!(
                "`{name}` is an enum, so its objects are its variants; remove it from `objects`"
            ),
            Objects::Listed(_) => format!(
                "this problem does not list the objects of `{name}`; add `objects {{ {name}: …; }}`"
            ),
            Objects::Broken(_) => return None,
        };
        let (print, needs_list) = (fingerprint(&ty.syntax.name), !ty.is_enum());
        Some(quote!((#print, #needs_list, #complaint)))
    });

    let graph = Graph::of(domain);
    let facts = domain
        .symbols
        .iter()
        .enumerate()
        .filter(|(_, symbol)| domain.is_sound && symbol.kind.is_fact());
    let mut facts: Vec<_> = facts
        .map(|(id, symbol)| (fingerprint(&symbol.syntax.name), id))
        .collect();
    facts.sort_unstable();
    let (prints, fact_nodes): (Vec<_>, Vec<_>) = facts.into_iter().unzip();
    let ends = graph.nodes.iter().scan(0, |end, node| {
        *end += node.feeds.len();
        Some(*end)
    });
    let count = graph.nodes.len();
    let (fact_nodes, ends) = (numbers(fact_nodes), numbers(ends));
    let needs = numbers(graph.nodes.iter().map(|node| node.needs));
    let feeds = numbers(
        graph
            .nodes
            .iter()
            .flat_map(|node| node.feeds.iter().copied()),
    );
    quote! {
        pub const TYPES: __search::TypeSummary = __search::TypeSummary(&[#(#types),*]);
        pub type Chains = __search::Chains<#count>;
        pub const CHAINS: Chains = Chains { facts: &[#(#prints),*], fact_nodes: &#fact_nodes, needs: #needs, ends: &#ends, feeds: &#feeds };
    }
}

fn numbers(values: impl IntoIterator<Item = usize>) -> TokenStream {
    let values = values.into_iter().map(Literal::usize_unsuffixed);
    quote!([#(#values),*])
}

/// An and-or graph that ignores arguments, deletes and numbers, so that what it cannot reach, no
/// plan can. The first nodes are the symbols, and the next one always holds.
struct Graph {
    nodes: Vec<Node>,
    always: usize,
}

#[derive(Clone)]
struct Node {
    /// How many of the nodes that feed it must hold for it to hold.
    needs: usize,
    feeds: Vec<usize>,
}

impl Graph {
    fn of(domain: &Domain) -> Self {
        let always = domain.symbols.len().max(domain.model.symbols.len());
        let mut graph = Self {
            nodes: vec![
                Node {
                    needs: 1,
                    feeds: Vec::new()
                };
                always
            ],
            always,
        };
        graph.node(0, &[]);
        for operator in &domain.model.operators {
            let timing = operator.timing();
            let demands = [&timing.pre, &timing.uses.pre, &timing.at_start.pre];
            let demands = demands.map(|demand| graph.condition(demand));
            let applies = graph.all(demands.into());
            graph.effects(applies, &timing.at_start.effects);
            graph.effects(applies, &operator.effects);
            let last = graph.condition(&timing.at_end.pre);
            let ends = graph.all(vec![applies, last]);
            graph.effects(ends, &timing.at_end.effects);
        }
        for rule in &domain.model.rules {
            let body = graph.condition(&rule.body);
            graph.nodes[body].feeds.push(rule.symbol as usize);
        }
        graph
    }

    fn node(&mut self, needs: usize, inputs: &[usize]) -> usize {
        let node = self.nodes.len();
        self.nodes.push(Node {
            needs,
            feeds: Vec::new(),
        });
        inputs
            .iter()
            .for_each(|&input| self.nodes[input].feeds.push(node));
        node
    }

    fn all(&mut self, mut inputs: Vec<usize>) -> usize {
        inputs.retain(|&input| input != self.always);
        match inputs[..] {
            [] => self.always,
            [only] => only,
            _ => self.node(inputs.len(), &inputs),
        }
    }

    fn condition(&mut self, condition: &Condition) -> usize {
        match condition {
            Condition::Fact(atom) => atom.symbol as usize,
            Condition::And(parts) | Condition::Or(parts) => {
                let inputs: Vec<_> = parts.iter().map(|part| self.condition(part)).collect();
                if matches!(condition, Condition::And(_)) {
                    self.all(inputs)
                } else {
                    self.node(1, &inputs)
                }
            }
            Condition::Any(_, body) => self.condition(body),
            _ => self.always,
        }
    }

    fn effects(&mut self, applies: usize, effects: &[Effect]) {
        for effect in effects {
            match effect {
                Effect::Add(atom) => self.nodes[applies].feeds.push(atom.symbol as usize),
                Effect::If(condition, then, otherwise) => {
                    let condition = self.condition(condition);
                    let both = self.all(vec![applies, condition]);
                    self.effects(both, then);
                    self.effects(applies, otherwise);
                }
                Effect::For(_, body) => self.effects(applies, body),
                Effect::Delete(_) | Effect::Assign(..) | Effect::Update(..) => {}
            }
        }
    }
}
