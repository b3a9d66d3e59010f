//! What Tab offers.

use super::{COMMANDS, Explorer, MOST_LINES, split_command};
use crate::model::{Extent, SymbolKind};
use crate::tools::pattern::{Sexp, notation};
use crate::tools::prompt::Completion;

impl Explorer {
    /// The ways to go on with a line: commands, the actions that apply, or the names that fit.
    pub fn complete(&self, line: &str) -> Completion {
        let (command, text) = split_command(line);
        if text.is_empty() {
            let names = COMMANDS.iter().map(|command| command.name).chain(["quit"]);
            return Completion::of_last_word(line, names.map(|name| format!("{name} ")));
        }
        let text = text.trim_start();
        let command = command.to_lowercase();
        let is_action = match &*command {
            "do" | "why" | "actions" => true,
            "find" | "set" | "unset" | "goal" | "prefer" => false,
            "state" => return Completion::of_last_word(line, ["all"]),
            "tasks" => {
                let tasks = self.names.instance().domain.tasks.iter();
                return Completion::of_last_word(line, tasks.map(|task| &*task.name));
            }
            "plan" if self.now.problem.tasks().is_some() => {
                return Completion::of_last_word(line, ["fast", "in_order", "optimal"]);
            }
            "plan" | "schedule" => return Completion::of_last_word(line, ["fast", "optimal"]),
            _ => return Completion::default(),
        };
        let start = line.len() - text.len();
        if command == "do" {
            let steps = self.applicable().unwrap_or_default().into_iter();
            let names = steps.map(|(step, _)| self.names.instance().step_name(&step));
            let whole = Completion::from_byte(line, start, names);
            if !whole.candidates.is_empty() {
                return whole;
            }
        }
        let before = match notation::read(text) {
            Err(error) if text[error.span()].starts_with('"') => &text[..error.span().start],
            _ => text.trim_end_matches(|c: char| !c.is_whitespace() && !"(,!=&|".contains(c)),
        };
        let (start, instance) = (start + before.len(), self.names.instance());
        match self.expected(before, is_action) {
            Some(extent) => {
                let bindings = instance.bindings(extent).take(100 * MOST_LINES);
                Completion::from_byte(
                    line,
                    start,
                    bindings.map(|b| instance.binding_name(extent, b)),
                )
            }
            None if is_action => Completion::from_byte(line, start, self.names.operators()),
            None => Completion::from_byte(line, start, self.names.symbols()),
        }
    }

    /// The type of the argument or value that comes after this text, if one does.
    fn expected(&self, before: &str, is_action: bool) -> Option<Extent> {
        let items = innermost(before)?;
        if let [.., state, sign] = &items[..]
            && matches!(sign.as_bare(), Some("=" | "==" | "!="))
        {
            let symbol = self
                .names
                .symbol(state.as_list().map_or(Some(state), <[_]>::first)?)?;
            let SymbolKind::Object(ty) = self.names.instance().domain.symbol(symbol).kind else {
                return None;
            };
            return Some(Extent::Objects(ty));
        }
        let (name, args) = items.split_first()?;
        let extents = if is_action {
            self.names.operator_extents(self.names.operator(name).ok()?)
        } else {
            self.names.symbol_extents(self.names.symbol(name)?)
        };
        extents.get(args.len()).copied()
    }
}

/// The items so far of the last list that is still open, or else of the whole text.
fn innermost(text: &str) -> Option<Vec<Sexp>> {
    let Err(unclosed) = notation::read(text) else {
        return notation::read(text).ok();
    };
    let name = text[..unclosed.span().start]
        .trim_end_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
    let closed = notation::read(&format!("{})", &text[name.len()..])).ok()?;
    Some(closed.last()?.as_list()?.to_vec())
}
