//! A domain as one string, which costs the compiler next to nothing.
//!
//! It is a sequence of words in prefix order, with each list after its length. The library's
//! `typed::decode` reads it, one function for each function here.

use std::fmt::{Display, Write};

use crate::check::resolved::{
    Atom, Condition, Domain, Effect, Extent, Fixed, Number, SymbolKind, Term, Variable,
};
use crate::names::{plain, variant};

pub fn of(domain: &Domain) -> String {
    let mut code = Code {
        domain,
        text: String::new(),
    };
    code.word(plain(&domain.syntax.name));
    code.list(&domain.types, |code, ty| {
        code.word(plain(&ty.syntax.name));
        code.list(&ty.variants, |code, variant| {
            code.word(plain(&variant.name))
        });
    });
    code.list(&domain.symbols, |code, symbol| {
        code.word(plain(&symbol.syntax.name));
        code.word(variant(&symbol.syntax.name));
        code.list(&symbol.params, |code, param| {
            if let Extent::Objects(ty) = param.extent {
                code.word(ty);
            }
        });
        match symbol.kind {
            SymbolKind::Fact | SymbolKind::Unknown => code.word("fact"),
            SymbolKind::Derived => code.word("derived"),
            SymbolKind::Number => code.word("number"),
            SymbolKind::Object(ty) => code.word(format_args!("object {ty}")),
        }
        match symbol.default {
            None => code.word("none"),
            Some(Fixed::Number(value)) => code.word(format_args!("number {value}")),
            Some(Fixed::Object(id)) => code.word(format_args!("object {id}")),
        }
    });
    code.list(&domain.operators, |code, operator| {
        code.word(plain(&operator.syntax.name));
        code.word(variant(&operator.syntax.name));
        code.variables(&operator.params);
        code.condition(&operator.pre);
        code.list(&operator.effects, Code::effect);
        code.number(&operator.cost);
    });
    code.list(&domain.rules, |code, rule| {
        code.word(rule.symbol);
        code.variables(&domain.symbols[rule.symbol].params);
        code.condition(&rule.body);
    });
    code.list(&domain.constraints, |code, constraint| {
        code.word(plain(&constraint.syntax.name));
        code.variables(&constraint.params);
        code.condition(&constraint.body);
    });
    code.text
}

struct Code<'a> {
    domain: &'a Domain<'a>,
    text: String,
}

impl Code<'_> {
    fn word(&mut self, word: impl Display) {
        write!(self.text, "{word} ").expect("a string takes any text");
    }

    fn list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.word(items.len());
        items.iter().for_each(|each| item(self, each));
    }

    fn variables(&mut self, variables: &[Variable]) {
        self.list(variables, |code, variable| {
            code.word(variable.id);
            code.word(plain(&variable.name));
            match variable.extent {
                Extent::Objects(ty) => code.word(format_args!("of {ty}")),
                Extent::Integers { first, count } => {
                    code.word(format_args!("from {first} {count}"))
                }
                Extent::Unknown => {}
            }
        });
    }

    fn term(&mut self, term: &Term) {
        match term {
            Term::Variable(id) => self.word(format_args!("variable {id}")),
            Term::Object(id) => self.word(format_args!("object {id}")),
            Term::Read(atom) => self.atom("read", atom),
        }
    }

    fn atom(&mut self, tag: &str, atom: &Atom) {
        self.word(format_args!("{tag} {}", atom.symbol));
        self.list(&atom.args, Self::term);
    }

    fn block(&mut self, block: usize) {
        self.word(format_args!("rust {block}"));
        self.list(&self.domain.blocks[block].args, |code, variable| {
            code.word(variable.id)
        });
    }

    fn condition(&mut self, condition: &Condition) {
        match condition {
            Condition::Fact(atom) => self.atom("fact", atom),
            Condition::Same(left, right) => {
                self.word("same");
                self.term(left);
                self.term(right);
            }
            Condition::Compare(sign, left, right) => self.binary(sign, left, right),
            Condition::Not(inner) => {
                self.word("not");
                self.condition(inner);
            }
            Condition::And(parts) | Condition::Or(parts) => {
                self.word(if matches!(condition, Condition::And(_)) {
                    "and"
                } else {
                    "or"
                });
                self.list(parts, Self::condition);
            }
            Condition::All(variables, body) | Condition::Any(variables, body) => {
                self.word(if matches!(condition, Condition::All(..)) {
                    "all"
                } else {
                    "any"
                });
                self.variables(variables);
                self.condition(body);
            }
            Condition::Rust(block) => self.block(*block),
        }
    }

    fn binary(&mut self, sign: &str, left: &Number, right: &Number) {
        self.word(sign);
        self.number(left);
        self.number(right);
    }

    fn number(&mut self, number: &Number) {
        match number {
            Number::Constant(value) => self.word(format_args!("constant {value}")),
            Number::Variable(id) => self.word(format_args!("variable {id}")),
            Number::State(atom) => self.atom("state", atom),
            Number::Binary(sign, left, right) => self.binary(sign, left, right),
            Number::Abs(inner) => {
                self.word("abs");
                self.number(inner);
            }
            Number::Sum(variables, filter, term) => {
                self.word("sum");
                self.variables(variables);
                self.condition(filter);
                self.number(term);
            }
            Number::Rust(block) => self.block(*block),
        }
    }

    fn effect(&mut self, effect: &Effect) {
        match effect {
            Effect::Add(atom) => self.atom("add", atom),
            Effect::Delete(atom) => self.atom("del", atom),
            Effect::Assign(atom, value) => {
                self.atom("assign", atom);
                self.term(value);
            }
            Effect::Update(atom, sign, value) => {
                self.atom(sign, atom);
                self.number(value);
            }
            Effect::If(condition, then, otherwise) => {
                self.word("if");
                self.condition(condition);
                self.list(then, Self::effect);
                self.list(otherwise, Self::effect);
            }
            Effect::For(variables, body) => {
                self.word("for");
                self.variables(variables);
                self.list(body, Self::effect);
            }
        }
    }
}
