//! What a name means, and what it was meant to be when it means nothing.

use proc_macro2::Ident;
use search_model::{Number, Unary};

use super::formula::{Value, Want};
use super::lower::deepening;
use super::resolved::{Atom, Extent, Gives, Object, Symbol, SymbolId, SymbolKind};
use super::scope::{Checker, Meaning};
use crate::names;
use crate::report::{Location, did_you_mean};
use crate::syntax::tree::{Expr, Holds, Objects};

impl Checker<'_, '_> {
    /// A bare name. A variable hides a state, except that it cannot stand for a fact.
    pub fn name(&mut self, name: &Ident, want: Want) -> Value {
        let text = names::plain(name);
        let symbol = self
            .symbol_ids
            .get(&text)
            .map(|&symbol| &self.domain.symbols[symbol]);
        let is_wanted_fact =
            want == Want::Condition && symbol.is_some_and(|symbol| symbol.kind.is_fact());
        if let Some(at) = self
            .scope
            .locals
            .iter()
            .rposition(|local| local.text == text)
            && !(is_wanted_fact && matches!(self.scope.locals[at].meaning, Meaning::Variable(_)))
        {
            return match self.local(at, name) {
                // Where it was bound, nothing said that it is an `f64`.
                Value::Block(block) if want == Want::Real => {
                    Value::Number(Number::Rust(self.settle(block, Gives::Number, name.into())))
                }
                other => other,
            };
        }
        match self.variants.get(&text).map(Vec::as_slice) {
            _ if symbol.is_some() => self.read(name.into(), name, &[], want),
            Some(&[(ty, object)]) => Value::Object(Object::Variant(object), ty),
            Some(owners) => Value::Shared(owners.to_vec()),
            None => {
                self.unknown(name, 0, want);
                Value::Broken
            }
        }
    }

    fn local(&mut self, at: usize, name: &Ident) -> Value {
        self.scope.locals[at].is_used = true;
        if let Meaning::Let(_, bulk, _) = self.scope.locals[at].meaning
            && !self.grow(bulk, name.into())
        {
            return Value::Broken;
        }
        match &self.scope.locals[at].meaning {
            Meaning::Let(value, _, depth) => {
                let (mut value, mut moved) = (value.clone(), deepening(*depth, self.scope.depth));
                match &mut value {
                    Value::Condition(condition) => moved.condition(condition),
                    Value::Number(number) => moved.number(number),
                    _ => {}
                }
                value
            }
            Meaning::Variable(variable) => match variable.extent {
                Extent::Objects(ty) => Value::Object(Object::Variable(variable.slot), ty),
                Extent::Integers { first, .. } => Value::Number(Number::Variable {
                    slot: variable.slot,
                    first,
                }),
                Extent::Unknown => Value::Broken,
            },
        }
    }

    /// `Bank::Left`.
    pub fn qualified(&mut self, ty: &Ident, variant: &Ident) -> Value {
        let (type_text, text) = (names::plain(ty), names::plain(variant));
        let Some(&id) = self.type_ids.get(&type_text) else {
            let meant = names::closest(&type_text, self.type_ids.keys().map(String::as_str));
            let help = meant.map_or_else(
                || format!("a Rust value goes in braces: `{{ {ty}::{variant} }}`"),
                did_you_mean,
            );
            self.report
                .help(ty, format!("unknown object type `{type_text}`"), help);
            return Value::Broken;
        };
        let owners = self.variants.get(&text).into_iter().flatten();
        if let Some(&(_, object)) = owners.into_iter().find(|&&(owner, _)| owner == id) {
            return Value::Object(Object::Variant(object), id);
        }
        if self.object_type(ty).is_some() {
            let help = self.variant_help(&text, id);
            self.report.help(
                variant,
                format!("`{type_text}` has no variant `{text}`"),
                help,
            );
        }
        Value::Broken
    }

    fn variant_help(&self, text: &str, ty: usize) -> String {
        let variants: Vec<_> = self.domain.types[ty]
            .variants
            .iter()
            .map(|variant| names::plain(&variant.name))
            .collect();
        let variants = variants.iter().map(String::as_str);
        match names::closest(text, variants.clone()) {
            Some(meant) => did_you_mean(meant),
            None if variants.len() > 0 => format!("expected {}", names::alternatives(variants)),
            None => format!(
                "operators cannot name the objects of `{}`; take one as a parameter",
                self.type_name(ty)
            ),
        }
    }

    /// A state with its arguments, if there is no mistake in them.
    pub fn atom(&mut self, at: Location, name: &Ident, args: &[Expr], want: Want) -> Option<Atom> {
        let symbol = self.symbol_ids.get(&names::plain(name)).copied();
        match symbol {
            Some(symbol) => self.used_symbols[symbol] = true,
            None => self.unknown(name, args.len(), want),
        }
        let fitting = symbol.filter(|&symbol| self.arity_fits(at, symbol, args.len()));
        let mut terms = Vec::new();
        for (position, arg) in args.iter().enumerate() {
            match fitting.map(|symbol| self.domain.symbols[symbol].params[position].extent) {
                Some(Extent::Objects(ty)) => terms.extend(self.object(arg, ty)),
                // The arguments of an unknown name may be those of a Rust function.
                _ if symbol.is_none() && arg.as_atom().is_none() => {}
                _ => drop(self.value(arg, Want::Operand)),
            }
        }
        let symbol = fitting.filter(|_| terms.len() == args.len())?;
        let atom = Atom {
            symbol,
            args: terms,
        };
        self.scope.mentions.push((atom.clone(), at));
        Some(atom)
    }

    fn arity_fits(&mut self, at: Location, symbol: SymbolId, given: usize) -> bool {
        let declared = &self.domain.symbols[symbol];
        let arity = declared.params.len();
        if declared.kind != SymbolKind::Unknown && arity != given {
            let takes = match arity {
                0 => "no arguments".to_owned(),
                1 => "1 argument".to_owned(),
                _ => format!("{arity} arguments"),
            };
            let message = format!(
                "`{}` takes {takes}, but is given {given}",
                names::plain(&declared.syntax.name)
            );
            let help = format!("it is declared as `{}`", self.signature(declared));
            self.report.help(at, message, help);
        }
        arity == given
    }

    fn signature(&self, symbol: &Symbol) -> String {
        let type_name = |extent| {
            if let Extent::Objects(ty) = extent {
                self.type_name(ty)
            } else {
                "_".to_owned()
            }
        };
        let params: Vec<_> = symbol
            .params
            .iter()
            .map(|param| type_name(param.extent))
            .collect();
        let params = if params.is_empty() {
            String::new()
        } else {
            format!("({})", params.join(", "))
        };
        let value = match symbol.kind {
            SymbolKind::Number => ": i64".to_owned(),
            SymbolKind::Real => ": f64".to_owned(),
            SymbolKind::Object(ty) => format!(": {}", self.type_name(ty)),
            _ => String::new(),
        };
        format!("{}{params}{value}", names::plain(&symbol.syntax.name))
    }

    /// Reports a name that means nothing, once in each declaration.
    fn unknown(&mut self, name: &Ident, arity: usize, want: Want) {
        let text = names::plain(name);
        let syntax = self.domain.syntax;
        let could_be_lost = (syntax.types.iter())
            .any(|ty| matches!(ty.objects, Objects::Broken(_)))
            || (names::PRELUDE_VARIANTS.contains(&text.as_str())
                && syntax
                    .states
                    .iter()
                    .any(|state| matches!(state.holds, Holds::Broken(_))));
        if self.scope.reported.contains(&text) || (could_be_lost && names::is_capitalized(name)) {
            return;
        }
        self.scope.reported.push(text.clone());
        if let (Want::Object(ty), true) = (want, names::is_capitalized(name)) {
            let message = format!("`{}` has no variant `{text}`", self.type_name(ty));
            return self
                .report
                .help(name, message, self.variant_help(&text, ty));
        }
        let noun = match want {
            Want::Condition => "fact",
            Want::Number | Want::Real => "number",
            Want::Object(_) if arity == 0 => "variable",
            _ if arity == 0 => "name",
            _ => "state",
        };
        if (self.domain.givens.iter()).any(|given| names::plain(&given.name) == text) {
            let message = format!("`{text}` is a `given`, which only Rust can read");
            let help = format!("put the Rust that reads it in braces: `{{ {text}… }}`");
            return self.report.help(name, message, help);
        }
        let help = self
            .suggestion(&text, arity, want)
            .map_or_else(|| self.remedy(name, arity, want), did_you_mean);
        self.report
            .help(name, format!("unknown {noun} `{text}`"), help);
    }

    fn suggestion(&self, text: &str, arity: usize, want: Want) -> Option<&str> {
        let suits = |symbol: &Symbol| match want {
            Want::Condition => symbol.kind.is_fact(),
            _ => !symbol.kind.is_fact(),
        };
        let states = |suitable| {
            let chosen = self
                .symbol_ids
                .iter()
                .filter(move |&(_, &id)| suits(&self.domain.symbols[id]) == suitable);
            chosen.map(|(name, _)| name.as_str())
        };
        let locals = self.scope.locals.iter().map(|local| local.text.as_str());
        let bare = locals
            .chain(self.variants.keys().map(String::as_str))
            .filter(|_| arity == 0);
        let builtins = ["min", "max", "abs"]
            .into_iter()
            .chain(Unary::NAMED.map(|(name, _)| name))
            .filter(|_| arity > 0 && want != Want::Condition);
        names::closest(text, states(true).chain(bare).chain(builtins))
            .or_else(|| names::closest(text, states(false)))
    }

    fn remedy(&self, name: &Ident, arity: usize, want: Want) -> String {
        match want {
            Want::Object(ty) if arity == 0 => {
                format!(
                    "add the parameter `{name}: {0}`, or bind it with `any({name}: {0}) {{ … }}`",
                    self.type_name(ty)
                )
            }
            _ if names::is_capitalized(name) && arity == 0 => {
                format!("a Rust constant goes in braces: `{{ {name} }}`")
            }
            _ if arity == 0 => "declare it under `state`".to_owned(),
            _ => format!(
                "declare it under `state`, or call a Rust function in braces: `{{ {name}(…) }}`"
            ),
        }
    }
}
