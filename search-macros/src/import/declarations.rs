//! A file's declarations, in the form that `expand` takes from an inline domain.

use proc_macro2::{Ident, Span};
use quote::format_ident;
use search_model::pddl::DomainFile;
use search_model::{self as model, Costs};

use super::kinds::Kinds;
use super::spelling::{Distinct, camel, snake};
use crate::check::resolved::{self, Extent, SymbolKind, Variable};
use crate::names;
use crate::syntax::{tasks, tree};

pub struct Declarations {
    /// It has names and signatures, but no bodies.
    pub syntax: tree::Domain,
    pub kinds: Kinds,
    at: Span,
}

impl Declarations {
    /// Fails if two names of the file would be one in Rust.
    pub fn of(file: &DomainFile, header: &tree::Domain, at: Span) -> Result<Self, String> {
        let syntax = tree::Domain {
            file: header.file.clone(),
            costs: header.costs.clone(),
            ..tree::Domain::new(
                header.attrs.clone(),
                header.vis.clone(),
                header.name.clone(),
            )
        };
        let mut this = Self {
            syntax,
            kinds: Kinds::of(file),
            at,
        };
        this.types(file)?;
        this.states(file)?;
        this.operators_and_tasks(&file.domain)?;
        Ok(this)
    }

    fn types(&mut self, file: &DomainFile) -> Result<(), String> {
        let mut distinct = Distinct::new("types", "");
        for union in &self.kinds.unions {
            let parts: Vec<_> = union
                .iter()
                .map(|&ty| file.hierarchy[ty].name.as_str())
                .collect();
            let mut name = camel(&parts.join("-or-"), self.at);
            let has_tasks = !file.domain.tasks.is_empty();
            if ["Action", "Fact", "Problem"].iter().any(|own| name == own)
                || has_tasks && (name == "Task" || name == "Method")
            {
                name = format_ident!("{name}Object");
            }
            distinct.admit(&parts.join(" or "), &name)?;
            let doc = format!(
                "The name of an object of the PDDL type `{}`.",
                parts.join("` or `")
            );
            self.syntax.types.push(tree::Type {
                attrs: vec![syn::parse_quote!(#[doc = #doc])],
                objects: tree::Objects::Listed(syn::parse_quote!(#name)),
                name,
            });
        }
        Ok(())
    }

    fn states(&mut self, file: &DomainFile) -> Result<(), String> {
        let mut functions = Distinct::new("predicates or functions", "");
        let mut facts = Distinct::new("predicates", "Fact::");
        let symbols = &file.domain.symbols[..file.declared_symbols];
        for symbol in symbols {
            // PDDL lets a function have a predicate's name.
            let is_namesake =
                |other: &model::Symbol| !other.kind.is_number() && other.name == symbol.name;
            let name = match symbol.kind.is_number() && symbols.iter().any(is_namesake) {
                true => snake(&format!("{}-value", symbol.name), self.at),
                false => snake(&symbol.name, self.at),
            };
            if !symbol.kind.is_number() {
                facts.admit(&symbol.name, &names::variant(&name))?;
            }
            functions.admit(&symbol.name, &name)?;
            let params = (symbol.params.iter().zip(1_usize..))
                .map(|(&ty, position)| self.param(format_ident!("arg{position}"), ty));
            let params = params.collect();
            let holds = match symbol.kind.is_number() {
                true => tree::Holds::Value(format_ident!("f64")),
                false => tree::Holds::Fact,
            };
            (self.syntax.states).push(tree::State {
                attrs: Vec::new(),
                name,
                params,
                holds,
                default: None,
            });
        }
        Ok(())
    }

    fn operators_and_tasks(&mut self, domain: &model::Domain) -> Result<(), String> {
        let (mut actions, mut tasks) = (
            Distinct::new("actions", "Action::"),
            Distinct::new("tasks", "Task::"),
        );
        let (mut calls, mut methods) = (
            Distinct::new("actions or tasks", ""),
            Distinct::new("methods", "Method::"),
        );
        for operator in &domain.operators {
            let name = snake(&operator.name, self.at);
            actions.admit(&operator.name, &names::variant(&name))?;
            calls.admit(&operator.name, &name)?;
            let params = self.params(&operator.params)?;
            (self.syntax.operators).push(tree::Operator {
                attrs: Vec::new(),
                name,
                params,
                clauses: Vec::new(),
            });
        }
        for task in &domain.tasks {
            let name = snake(&task.name, self.at);
            tasks.admit(&task.name, &names::variant(&name))?;
            calls.admit(&task.name, &name)?;
            let method = |method: &model::Method| {
                let name = snake(&method.name, self.at);
                methods.admit(&method.name, &names::variant(&name))?;
                let params = self.params(&method.params[task.params.len()..])?;
                Ok(tasks::Method {
                    attrs: Vec::new(),
                    name,
                    params,
                    body: Vec::new(),
                })
            };
            let methods = task
                .methods
                .iter()
                .map(method)
                .collect::<Result<_, String>>()?;
            let params = self.params(&task.params)?;
            (self.syntax.tasks).push(tasks::Task {
                attrs: Vec::new(),
                name,
                params,
                methods,
                is_broken: false,
            });
        }
        Ok(())
    }

    fn params(&self, variables: &[model::Variable]) -> Result<Vec<tree::Param>, String> {
        let mut distinct = Distinct::new("parameters", "");
        let param = |variable: &model::Variable| {
            let name = snake(&variable.name, self.at);
            distinct.admit(&format!("?{}", variable.name), &name)?;
            Ok(self.param(name, type_of(variable)))
        };
        variables.iter().map(param).collect()
    }

    fn param(&self, name: Ident, ty: model::TypeId) -> tree::Param {
        let ty = &self.syntax.types[self.kinds.modelled[ty as usize]].name;
        tree::Param {
            attrs: Vec::new(),
            name,
            extent: tree::Extent::Type(ty.clone()),
            candidates: None,
        }
    }

    fn variables(
        &self,
        params: &[tree::Param],
        types: impl Iterator<Item = model::TypeId>,
    ) -> Vec<Variable> {
        let variable = |((param, ty), slot): ((&tree::Param, model::TypeId), _)| Variable {
            slot,
            name: param.name.clone(),
            extent: Extent::Objects(self.kinds.modelled[ty as usize]),
            candidates: None,
        };
        params.iter().zip(types).zip(0..).map(variable).collect()
    }

    pub fn resolve(&self, file: &DomainFile) -> resolved::Domain<'_> {
        let (syntax, domain) = (&self.syntax, &file.domain);
        let typed = |params, variables: &[model::Variable]| {
            self.variables(params, variables.iter().map(type_of))
        };
        let symbols =
            (syntax.states.iter().zip(&domain.symbols)).map(|(syntax, symbol)| resolved::Symbol {
                syntax,
                params: self.variables(&syntax.params, symbol.params.iter().copied()),
                kind: match symbol.kind {
                    model::SymbolKind::Fact => SymbolKind::Fact,
                    model::SymbolKind::Derived => SymbolKind::Derived,
                    _ => SymbolKind::Real,
                },
                default: None,
            });
        let operators =
            (syntax.operators.iter().zip(&domain.operators)).map(|(syntax, operator)| {
                resolved::Operator {
                    syntax,
                    params: typed(&syntax.params, &operator.params),
                }
            });
        let tasks = syntax
            .tasks
            .iter()
            .zip(&domain.tasks)
            .map(|(syntax, task)| {
                let methods = (syntax.methods.iter().zip(&task.methods)).map(|(syntax, method)| {
                    resolved::Method {
                        syntax,
                        params: typed(&syntax.params, &method.params[task.params.len()..]),
                    }
                });
                resolved::Task {
                    syntax,
                    params: typed(&syntax.params, &task.params),
                    methods: methods.collect(),
                }
            });
        let types = (syntax.types.iter()).map(|syntax| resolved::Type {
            syntax,
            variants: Vec::new(),
            first: 0,
        });
        resolved::Domain {
            syntax,
            model: self.model(file),
            types: types.collect(),
            givens: Vec::new(),
            symbols: symbols.collect(),
            operators: operators.collect(),
            tasks: tasks.collect(),
            blocks: Vec::new(),
            unknown_type: None,
            is_sound: true,
        }
    }

    /// The model that a `problem!` is stated against, before it is read with the file. It has the
    /// module's types, fields and `f64`s, and is never planned with.
    fn model(&self, file: &DomainFile) -> model::Domain {
        let mut domain = file.domain.clone();
        domain.types = self
            .syntax
            .types
            .iter()
            .map(|ty| ty.name.to_string())
            .collect();
        domain.costs = if self.has_real_costs(file) {
            Costs::Real
        } else {
            Costs::Whole
        };
        for symbol in &mut domain.symbols {
            (symbol.params.iter_mut())
                .for_each(|ty| *ty = self.kinds.modelled[*ty as usize] as model::TypeId);
            if symbol.kind.is_number() {
                (symbol.kind, symbol.scale) = (model::SymbolKind::Real, 1);
            }
        }
        let of_tasks = domain.tasks.iter_mut().flat_map(|task| {
            let of_methods = task
                .methods
                .iter_mut()
                .flat_map(|method| &mut method.params);
            task.params.iter_mut().chain(of_methods)
        });
        for param in (domain.operators.iter_mut())
            .flat_map(|operator| &mut operator.params)
            .chain(of_tasks)
        {
            param.name = snake(&param.name, self.at).to_string();
        }
        domain
    }

    /// A problem may give any function a fraction, and its metric may then make a cost of it.
    fn has_real_costs(&self, file: &DomainFile) -> bool {
        let domain = &file.domain;
        let is_function =
            |symbol: &model::Symbol| symbol.kind.is_number() && symbol.name != "total-cost";
        self.syntax.costs.is_some()
            || domain.costs != Costs::Whole
            || domain.symbols.iter().any(is_function)
            || domain
                .operators
                .iter()
                .any(|operator| operator.timing.is_some())
    }
}

fn type_of(variable: &model::Variable) -> model::TypeId {
    match variable.extent {
        model::Extent::Objects(ty) => ty,
        model::Extent::Integers { .. } => unreachable!("PDDL's variables range over objects"),
    }
}
