//! Checks a domain, declaration by declaration.

use std::collections::HashMap;

use proc_macro2::Ident;
use search_model::{self as model, Constraint, Number, Rule};

use super::resolved::{Domain, Extent, Object, Operator, Symbol, SymbolKind, Type, Variable};
use super::scope::{Checker, Scope};
use super::{lower, recursion};
use crate::names;
use crate::report::{Report, with_help};
use crate::syntax::tree::{self, Holds, Objects};

pub fn domain<'a>(syntax: &'a tree::Domain, report: &mut Report) -> Domain<'a> {
    let domain = Domain {
        syntax,
        model: model::Domain::new(names::plain(&syntax.name)),
        types: Vec::new(),
        givens: Vec::new(),
        symbols: Vec::new(),
        operators: Vec::new(),
        tasks: Vec::new(),
        blocks: Vec::new(),
        unknown_type: None,
        is_sound: false,
    };
    let mut checker = Checker {
        report,
        domain,
        type_ids: HashMap::new(),
        symbol_ids: HashMap::new(),
        variants: HashMap::new(),
        used_symbols: Vec::new(),
        scope: Scope::default(),
    };
    checker.costs();
    checker.types();
    checker.givens();
    checker.symbols();
    checker.defaults();
    checker.rules();
    checker.constraints();
    checker.operators();
    checker.tasks();
    checker.warn_of_unused_state();
    checker.warn_of_unused_givens();
    checker.domain.is_sound = checker.report.error_count() == 0;
    checker.domain
}

/// Names that must differ.
#[derive(Default)]
pub struct Namespace(HashMap<String, Ident>);

impl Namespace {
    /// Whether `name` is new. If not, that is reported.
    pub fn admits(&mut self, name: &Ident, report: &mut Report) -> bool {
        let Some(first) = self.clash(names::plain(name), name) else {
            return true;
        };
        report.duplicate(&first, name);
        false
    }

    /// Whether `name` makes a new variant of the enum `of`. If not, that is reported.
    pub fn admits_variant(&mut self, name: &Ident, of: &str, report: &mut Report) -> bool {
        let variant = names::variant(name);
        let Some(first) = self.clash(variant.to_string(), name) else {
            return true;
        };
        if names::plain(&first) == names::plain(name) {
            report.duplicate(&first, name);
        } else {
            report.help(
                name,
                format!("`{first}` and `{name}` would both be `{of}::{variant}`"),
                "rename one of them",
            );
        }
        false
    }

    fn clash(&mut self, key: String, name: &Ident) -> Option<Ident> {
        let first = self.0.get(&key).cloned();
        self.0.entry(key).or_insert_with(|| name.clone());
        first
    }
}

impl Checker<'_, '_> {
    fn costs(&mut self) {
        let Some(ty) = self.domain.syntax.costs.as_ref().filter(|&ty| ty != "u64") else {
            return;
        };
        if ty != "f64" {
            let help = "write `costs: f64;`, or leave the line out for integers";
            self.report
                .help(ty, format!("costs cannot be `{ty}`"), help);
        }
        self.domain.model.costs = model::Costs::Real;
    }

    fn types(&mut self) {
        let mut taken = Namespace::default();
        let mut object_count = 0;
        for syntax in &self.domain.syntax.types {
            let (id, text) = (self.domain.types.len(), names::plain(&syntax.name));
            if !taken.admits(&syntax.name, self.report) {
                continue;
            }
            if self.domain.generates(&text) {
                self.report.help(
                    &syntax.name,
                    format!("`ops!` generates its own `{text}`"),
                    "rename this type",
                );
            }
            let mut variants = Vec::new();
            match &syntax.objects {
                Objects::Variants(declared) => {
                    let mut taken = Namespace::default();
                    variants.extend(
                        declared
                            .iter()
                            .filter(|variant| taken.admits(&variant.name, self.report)),
                    );
                }
                Objects::Listed(_) => {}
                Objects::Broken(error) => self.lose_type(error.clone()),
            }
            for (offset, variant) in variants.iter().enumerate() {
                self.variants
                    .entry(names::plain(&variant.name))
                    .or_default()
                    .push((id, object_count + offset));
            }
            self.domain.model.types.push(text.clone());
            self.type_ids.insert(text, id);
            let first = object_count;
            object_count += variants.len();
            self.domain.types.push(Type {
                syntax,
                variants,
                first,
            });
        }
    }

    fn givens(&mut self) {
        let mut taken = Namespace::default();
        let givens = self.domain.syntax.givens.iter();
        (self.domain.givens).extend(givens.filter(|given| taken.admits(&given.name, self.report)));
    }

    fn symbols(&mut self) {
        let (mut taken, mut facts) = (Namespace::default(), Namespace::default());
        for syntax in &self.domain.syntax.states {
            self.enter(&syntax.attrs);
            let mut params = match syntax.holds {
                Holds::Derived(_) => self.variables_with_candidates(&syntax.params),
                _ => self.variables(&syntax.params),
            };
            for param in &syntax.params {
                if let tree::Extent::Integers { at, .. } = param.extent {
                    let help = "name a type, as in `type Level = i64;`, and list its objects in each problem";
                    self.lose_type(at.error(with_help(
                        "the arguments of state are objects, not ranges",
                        help,
                    )));
                }
            }
            for param in params
                .iter_mut()
                .filter(|param| matches!(param.extent, Extent::Integers { .. }))
            {
                param.extent = Extent::Unknown;
            }
            let mut kind = self.symbol_kind(syntax);
            if !taken.admits(&syntax.name, self.report) {
                continue;
            }
            if kind.is_fact() && !facts.admits_variant(&syntax.name, "Fact", self.report) {
                kind = SymbolKind::Unknown;
            }
            if !kind.is_fact() && tree::is_builtin(&syntax.name, params.len()) {
                self.report.help(
                    &syntax.name,
                    format!("`{}` is built in", syntax.name),
                    "rename this state",
                );
            }
            self.symbol_ids
                .insert(names::plain(&syntax.name), self.domain.symbols.len());
            self.domain.symbols.push(Symbol {
                syntax,
                params,
                kind,
                default: None,
            });
        }
        self.domain.model.symbols = self.domain.symbols.iter().map(lower::symbol).collect();
        self.used_symbols = vec![false; self.domain.symbols.len()];
    }

    fn symbol_kind(&mut self, state: &tree::State) -> SymbolKind {
        let is_number = |ty: &Ident| names::INTEGERS.iter().any(|name| ty == name);
        let error = match &state.holds {
            Holds::Fact => return SymbolKind::Fact,
            Holds::Derived(_) => return SymbolKind::Derived,
            Holds::Value(ty) if ty == "i64" => return SymbolKind::Number,
            Holds::Value(ty) if ty == "f64" => return SymbolKind::Real,
            Holds::Value(ty) if ty == "f32" => {
                self.report
                    .help(ty, "a state number cannot be `f32`", "write `f64`");
                return SymbolKind::Real;
            }
            Holds::Value(ty) if ty == "bool" => {
                self.report
                    .help(ty, "a fact has no type", "remove `: bool`");
                return SymbolKind::Fact;
            }
            Holds::Value(ty) if is_number(ty) => {
                self.report.help(
                    ty,
                    format!("a state number cannot be `{ty}`"),
                    "write `i64`",
                );
                return SymbolKind::Number;
            }
            Holds::Value(ty) => {
                return self
                    .object_type(ty)
                    .map_or(SymbolKind::Unknown, SymbolKind::Object);
            }
            Holds::Broken(error) => error.clone(),
        };
        self.lose_type(error);
        SymbolKind::Unknown
    }

    fn defaults(&mut self) {
        for symbol in 0..self.domain.symbols.len() {
            let Symbol { syntax, kind, .. } = self.domain.symbols[symbol];
            let Some(expr) = &syntax.default else {
                continue;
            };
            self.enter(&syntax.attrs);
            let errors = self.report.error_count();
            let default = match kind {
                SymbolKind::Number => match self.integer(expr, "declare the state as an `f64`") {
                    Number::Constant(value) => Some(model::Value::Number(value)),
                    _ => None,
                },
                SymbolKind::Real => match self.real(expr) {
                    Number::Real(value) => Some(model::Value::Real(value)),
                    _ => None,
                },
                SymbolKind::Object(ty) => match self.object(expr, ty) {
                    Some(Object::Variant(object)) => Some(model::Value::Object(object as u32)),
                    _ => None,
                },
                SymbolKind::Fact | SymbolKind::Derived => {
                    let help = "it is false unless `init` lists it";
                    self.report.help(expr.at, "a fact has no default", help);
                    continue;
                }
                SymbolKind::Unknown => continue,
            };
            if default.is_none() && self.report.error_count() == errors {
                let message = "a default is a literal number or a variant";
                self.report
                    .help(expr.at, message, "give any other value in `init`");
            }
            self.domain.symbols[symbol].default = default;
        }
    }

    fn rules(&mut self) {
        let mut reads = Vec::new();
        for symbol in 0..self.domain.symbols.len() {
            let Symbol {
                syntax, ref params, ..
            } = self.domain.symbols[symbol];
            let Holds::Derived(body) = &syntax.holds else {
                reads.push(Vec::new());
                continue;
            };
            let params = params.clone();
            self.enter(&syntax.attrs);

            let body = self.with(&params, Some(&syntax.name), |checker| {
                checker.body(&params, body)
            });
            let rule = Rule::new(symbol as u32, lower::variables(&params), body);
            self.domain.model.rules.push(rule);
            reads.push(std::mem::take(&mut self.scope.reads));
        }
        recursion::check(&self.domain.symbols, &reads, self.report);
    }

    /// The condition of a `derive` or a `never`.
    fn body(&mut self, params: &[Variable], body: &tree::Expr) -> model::Condition {
        let body = self.narrowed(params, |checker| Some(checker.condition(body)));
        body.unwrap_or(model::Condition::TRUE)
    }

    fn constraints(&mut self) {
        let mut taken = Namespace::default();
        for syntax in &self.domain.syntax.constraints {
            taken.admits(&syntax.name, self.report);
            self.enter(&syntax.attrs);
            let params = self.variables_with_candidates(&syntax.params);

            let body = self.with(&params, Some(&syntax.name), |checker| {
                checker.body(&params, &syntax.body)
            });
            let constraint =
                Constraint::new(names::plain(&syntax.name), lower::variables(&params), body);
            self.domain.model.constraints.push(constraint);
        }
    }

    fn operators(&mut self) {
        let mut taken = Namespace::default();
        for syntax in &self.domain.syntax.operators {
            let is_new = taken.admits_variant(&syntax.name, "Action", self.report);
            let (params, lowered) = self.operator(syntax);
            if is_new {
                self.domain.operators.push(Operator { syntax, params });
                self.domain.model.operators.push(lowered);
            }
        }
    }

    fn warn_of_unused_givens(&mut self) {
        for (position, given) in self.domain.givens.iter().enumerate() {
            let text = names::plain(&given.name);
            let is_read = (self.domain.blocks.iter()).any(|it| it.givens.contains(&position));
            if !is_read && !text.starts_with('_') {
                let scopes = [&self.domain.syntax.attrs[..], &given.attrs];
                let message = format!("no Rust block reads `{text}`");
                (self.report).warn("unused_given", &given.name, &scopes, message);
            }
        }
    }

    fn warn_of_unused_state(&mut self) {
        for (symbol, &is_used) in self.domain.symbols.iter().zip(&self.used_symbols) {
            let text = names::plain(&symbol.syntax.name);
            // A derived fact may be there for goals alone.
            if !is_used && symbol.kind != SymbolKind::Derived && !text.starts_with('_') {
                let message = format!("no operator, `derive` or `never` mentions `{text}`");
                let scopes = [&self.domain.syntax.attrs[..], &symbol.syntax.attrs];
                self.report
                    .warn("unused_state", &symbol.syntax.name, &scopes, message);
            }
        }
    }
}
