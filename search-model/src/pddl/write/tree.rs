//! PDDL as a tree, and its layout as text.

use std::fmt::{self, Write};

use crate::Real;

const LINE_WIDTH: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sx {
    /// One token, or several that stay on one line, such as `?x - block`.
    Word(String),
    Integer(i64),
    Real(Real),
    Form(String, Vec<Sx>),
    /// A list with no head: some variables.
    List(Vec<Sx>),
    /// A keyword and its value.
    Keyed(&'static str, Box<Sx>),
}

pub(super) fn form(head: &str, args: impl IntoIterator<Item = Sx>) -> Sx {
    Sx::Form(head.to_owned(), args.into_iter().collect())
}

pub(super) fn word(text: impl Into<String>) -> Sx {
    Sx::Word(text.into())
}

pub(super) fn truth(value: bool) -> Sx {
    form(if value { "and" } else { "or" }, [])
}

pub(super) fn and(parts: impl IntoIterator<Item = Sx>) -> Sx {
    junction(true, parts)
}

pub(super) fn or(parts: impl IntoIterator<Item = Sx>) -> Sx {
    junction(false, parts)
}

fn junction(all: bool, parts: impl IntoIterator<Item = Sx>) -> Sx {
    let head = if all { "and" } else { "or" };
    let mut flat = Vec::new();
    for part in parts {
        match part {
            Sx::Form(inner, parts) if inner == head => flat.extend(parts),
            decisive if decisive == truth(!all) => return decisive,
            other => flat.push(other),
        }
    }
    match <[Sx; 1]>::try_from(flat) {
        Ok([only]) => only,
        Err(parts) => form(head, parts),
    }
}

pub(super) fn not(inner: Sx) -> Sx {
    match inner {
        Sx::Form(head, mut args) if head == "not" => args.remove(0),
        constant if constant == truth(true) => truth(false),
        constant if constant == truth(false) => truth(true),
        other => form("not", [other]),
    }
}

pub(super) fn quantified(head: &str, variables: Vec<Sx>, body: Sx) -> Sx {
    if variables.is_empty() || body == truth(head == "forall") {
        return body;
    }
    form(head, [Sx::List(variables), body])
}

impl Sx {
    /// This tree as a file.
    pub(super) fn layout(&self) -> String {
        let mut text = String::new();
        self.lay_out(&mut text, 0);
        text + "\n"
    }

    fn lay_out(&self, text: &mut String, indent: usize) {
        let mut room = Room(LINE_WIDTH.saturating_sub(indent));
        let (head, items) = match self {
            Self::Form(head, items)
                if matches!(&**head, "define" | ":action" | ":durative-action") =>
            {
                (&**head, items)
            }
            _ if write!(room, "{self}").is_ok() => return text.push_str(&self.to_string()),
            Self::Word(_) | Self::Integer(_) | Self::Real(_) => {
                return text.push_str(&self.to_string());
            }
            Self::Form(head, items) => (&**head, items),
            Self::List(items) => ("", items),
            Self::Keyed(key, value) => {
                text.extend([key, " "]);
                return value.lay_out(text, indent);
            }
        };
        text.extend(["(", head]);
        let leads = matches!(
            head,
            "define" | ":action" | ":durative-action" | ":derived" | "forall" | "exists"
        );
        for (at, item) in items.iter().enumerate() {
            if at == 0 && leads {
                text.push(' ');
            } else {
                text.extend(["\n", &" ".repeat(indent + 2)]);
            }
            item.lay_out(text, indent + 2);
        }
        text.push(')');
    }
}

/// Fails as soon as more than this many bytes are written.
struct Room(usize);

impl Write for Room {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}

/// On one line.
impl fmt::Display for Sx {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (head, items) = match self {
            Self::Word(text) => return f.write_str(text),
            Self::Integer(value) => return write!(f, "{value}"),
            // PDDL has no exponents.
            Self::Real(value) => return write!(f, "{}", value.get()),
            Self::Keyed(key, value) => return write!(f, "{key} {value}"),
            Self::Form(head, items) => (&**head, items),
            Self::List(items) => ("", items),
        };
        write!(f, "({head}")?;
        for (at, item) in items.iter().enumerate() {
            let space = if at == 0 && head.is_empty() { "" } else { " " };
            write!(f, "{space}{item}")?;
        }
        f.write_str(")")
    }
}
