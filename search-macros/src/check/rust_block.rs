//! What a `{ rust }` block sees and gives. Its code is for rustc to check.

use std::collections::HashSet;

use proc_macro2::Group;
use search_model::RustCall;

use super::formula::Value;
use super::resolved::{Block, Gives, Variable};
use super::scope::{Checker, Meaning};
use crate::names;
use crate::report::Location;
use crate::syntax::names_in;

impl Checker<'_, '_> {
    pub fn block(&mut self, code: &Group) -> Value {
        let (mentioned, source) = (names_in(code.stream()), code.to_string());
        let mentions = |text: &str| {
            source.contains(&format!("{{{text}}}"))
                || source.contains(&format!("{{{text}:"))
                || mentioned.iter().any(|name| names::plain(name) == text)
        };
        let mut args: Vec<Variable> = Vec::new();
        let mut innermost = HashSet::new();
        for local in self.scope.locals.iter_mut().rev() {
            let text = &local.text;
            if !innermost.insert(text.as_str()) {
                continue;
            }
            if let Meaning::Variable(variable) = &local.meaning
                && mentions(text)
            {
                local.is_used = true;
                args.push(variable.clone());
            }
        }
        args.reverse();
        let given_names = (self.domain.givens.iter()).map(|given| names::plain(&given.name));
        let given_names: Vec<_> = given_names.collect();
        let is_read = |text: &str| !innermost.contains(text) && mentions(text);
        let givens = (0..given_names.len()).filter(|&at| is_read(&given_names[at]));
        let givens = givens.collect();

        // Code that binds names of its own, or calls one, may mean something else by it.
        let may_bind = source.contains("=>") || source.replace("||", "").contains('|');
        if !may_bind && !mentioned.iter().any(|word| word == "let" || word == "for") {
            for name in &mentioned {
                let text = names::plain(name);
                let what = match self.scope.locals.iter().rfind(|local| local.text == text) {
                    _ if ["(", " (", "::", " ::", ":", " :", "!"]
                        .iter()
                        .any(|next| source.contains(&format!("{name}{next}"))) =>
                    {
                        continue;
                    }
                    Some(local) if matches!(local.meaning, Meaning::Let(..)) => "a `let`",
                    None if given_names.contains(&text) => continue,
                    None if self.symbol_ids.contains_key(&text) => "state",
                    _ => continue,
                };
                let help = format!(
                    "a block sees only parameters and bound variables; use `{text}` outside the braces"
                );
                self.report.help(
                    name,
                    format!("`{text}` is {what}, which a Rust block cannot read"),
                    help,
                );
                return Value::Broken;
            }
        }
        self.domain.blocks.push(Block {
            code: code.clone(),
            args,
            givens,
            gives: None,
        });
        Value::Block(self.domain.blocks.len() - 1)
    }

    /// Notes what a use of the block needs it to give, and makes that use.
    pub fn settle(&mut self, block: usize, gives: Gives, at: Location) -> RustCall {
        if *self.domain.blocks[block].gives.get_or_insert(gives) != gives {
            self.report
                .error(at, "this block is used both as a condition and as a number");
        }
        let Block { code, args, .. } = &self.domain.blocks[block];
        let args = args.iter().map(|variable| variable.slot).collect();
        let mut call = RustCall::new(block as u32, args, code.stream().to_string());
        call.gives_real = gives == Gives::Real;
        call
    }
}
