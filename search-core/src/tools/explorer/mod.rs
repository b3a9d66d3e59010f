//! Opens a problem at a prompt, to take steps by hand, query the state, edit it and plan.
//!
//! ```no_run
//! use search_core::{explorer::explore, prelude::*};
//!
//! ops! { mod lamp { state { lit; } op switch_on() { pre: !lit; add: lit; } } }
//! problem! { struct Dark for lamp { goal: lit; } }
//!
//! explore(&Dark::new()?)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod complete;
mod edit;
mod find;
mod formula;
mod names;
mod planning;
mod schedule;
mod tasks;
mod walk;
mod wishes;

use std::cell::RefCell;
use std::sync::Arc;
use std::{fmt, io};

use super::prompt::{Prompt, Reply};
use crate::PlanCost;
use crate::{Cancel, NamedStep, Planning, Situation, State, Tree};
use names::{Names, unknown};

/// Opens the explorer on standard input and output, and returns when the user leaves.
/// [The module](self) has an example.
///
/// # Errors
/// Those of [`Prompt::run`].
pub fn explore<C: PlanCost>(problem: &impl Planning<C>) -> io::Result<()> {
    Explorer::new(problem).run()
}

/// Why a command was refused. It changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

type Answer<T = String> = Result<T, Error>;

fn refusal(cause: impl fmt::Display) -> Error {
    Error(cause.to_string())
}

/// The most actions or answers that one command lists.
const MOST_LINES: usize = 1000;

/// A session with a problem. Drive it by [`command`](Self::command) to put it in a console of
/// your own.
///
/// ```
/// use search_core::{explorer::Explorer, prelude::*};
///
/// ops! { mod lamp { state { lit; } op switch_on() { pre: !lit; add: lit; } } }
/// problem! { struct Dark for lamp { goal: lit; } }
///
/// let (problem, cancel) = (Dark::new()?, Cancel::new());
/// let mut explorer = Explorer::new(&problem);
/// assert_eq!(explorer.command("actions", &cancel)?, "1. switch_on".into());
/// explorer.command("do 1", &cancel)?;
/// assert!(problem.is_goal(explorer.state()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Explorer {
    names: Names,
    now: Moment,
    /// Each command that can be undone, and the moment before it.
    past: Vec<(String, Moment)>,
}

#[derive(Clone)]
struct Moment {
    /// Holds the goal. Its start may be an earlier state.
    problem: Situation,
    state: State,
    /// The last plan shown, as long as it still leads on from here.
    plan: Option<Ahead>,
}

/// What is left of a plan. Every moment along it shares the steps.
#[derive(Clone)]
struct Ahead {
    plan: Arc<[NamedStep]>,
    /// The whole plan's, if there are tasks.
    tree: Option<Arc<Tree<String, String, NamedStep>>>,
    is_proved_optimal: bool,
    taken: usize,
}

impl Ahead {
    fn steps(&self) -> &[NamedStep] {
        &self.plan[self.taken..]
    }
}

struct Command {
    name: &'static str,
    /// Optional if it is in brackets.
    argument: &'static str,
    summary: &'static str,
    run: fn(&mut Explorer, &str, &Cancel) -> Answer,
}

macro_rules! commands {
    ($($name:literal $argument:literal $summary:literal $run:expr;)*) => {
        [$(Command { name: $name, argument: $argument, summary: $summary, run: $run }),*]
    };
}

const COMMANDS: [Command; 20] = commands! {
    "state"   "[all]"        "show what holds now; `all` adds every unchanging fact" |e, text, _| e.show(text);
    "actions" "[OPERATOR]"   "list the actions that apply" |e, text, _| e.actions(text);
    "do"      "ACTION"       "take an action, by its name or its number in `actions`" |e, text, _| e.take(text);
    "why"     "ACTION"       "say why an action does not apply" |e, text, _| e.why(text);
    "find"    "PATTERNS"     "list the matches of patterns such as (on ?x ?y) (clear ?x)" |e, text, cancel| e.find(text, cancel);
    "set"     "FACTS"        "edit the state, as in on(A, B), !clear(B), fuel = 7" |e, text, _| e.set(text, true);
    "unset"   "FACTS"        "make facts false" |e, text, _| e.set(text, false);
    "goal"    "[CONDITION]"  "show the goal, or replace it" |e, text, _| e.goal(text);
    "prefer"  "[WISH]"       "list the wishes, add one as in fed worth 50, or prefer `nothing`" |e, text, _| e.prefer(text);
    "tasks"   "[TASKS]"      "show the tasks, or replace them, as in go(Home), dine" |e, text, _| e.tasks(text);
    "plan"    "[fast]"       "plan from here: the cheapest plan, or with `fast` any plan" |e, text, cancel| e.plan(text, cancel);
    "schedule" "[fast]"      "schedule from here, so that steps overlap in time" |e, text, cancel| e.schedule(text, cancel);
    "next"    ""             "take the next step of the plan" |e, _, cancel| e.next(cancel);
    "explain" ""             "say what each step is for, or why there is no plan" |e, _, cancel| e.explain(cancel);
    "tree"    ""             "show how the plan comes from the tasks" |e, _, cancel| e.tree(cancel);
    "missed"  "NUMBER"       "say why the plan misses a wish, by its number in `prefer`" |e, text, cancel| e.missed(text, cancel);
    "undo"    ""             "take back the last step or edit" |e, _, _| e.undo();
    "reset"   ""             "go back to the first state, goal and wishes" |e, _, _| Ok(e.reset());
    "history" ""             "list the steps and edits so far" |e, _, _| Ok(e.history());
    "help"    ""             "show this list; `quit` or Ctrl-D leaves" |_, _, _| Ok(help());
};

fn help() -> String {
    let line = |command: &Command| {
        let usage = format!("{} {}", command.name, command.argument);
        format!("{usage:<19} {}\n", command.summary)
    };
    String::from_iter(COMMANDS.iter().map(line))
        + "\nWrite on(A, B) or (on A B). Tab completes, and Ctrl-C stops a command."
}

/// A line's first word, and the rest.
fn split_command(line: &str) -> (&str, &str) {
    let line = line.trim_start();
    line.split_at(
        line.find(|c: char| !c.is_alphanumeric())
            .unwrap_or(line.len()),
    )
}

impl Explorer {
    /// Begins at the problem's start.
    pub fn new<C: PlanCost>(problem: &impl Planning<C>) -> Self {
        let problem = problem.situation().clone();
        Self {
            names: Names::new(&problem),
            now: Moment {
                state: problem.start_state().clone(),
                problem,
                plan: None,
            },
            past: Vec::new(),
        }
    }

    /// The current state, which belongs to the problem that was given.
    pub fn state(&self) -> &State {
        &self.now.state
    }

    /// Answers commands from standard input until the user leaves.
    ///
    /// # Errors
    /// Those of [`Prompt::run`].
    pub fn run(&mut self) -> io::Result<()> {
        let name = self.names.instance().name.clone();
        let explorer = RefCell::new(self);
        Prompt::new(format!("{}> ", name.escape_debug()))
            .greeting("Type `help` for the commands. Tab completes, and Ctrl-D leaves.")
            .completer(|line| explorer.borrow().complete(line))
            .run(|line, cancel| explorer.borrow_mut().command(line, cancel))
    }

    /// Carries out one line. `cancel` stops a search or a query. `#` or `;` starts a comment line.
    ///
    /// # Errors
    /// Says what is wrong with the command, or why it cannot be carried out.
    pub fn command(&mut self, line: &str, cancel: &Cancel) -> Result<Reply, Error> {
        let (word, text) = split_command(line);
        let (word, text) = (word.to_lowercase(), text.trim());
        let name = match (&*word, text.chars().next()) {
            ("", None | Some('#' | ';')) => return Ok("".into()),
            ("", Some('?')) | ("help", _) => return Ok(help().into()),
            ("quit" | "exit", _) => return Ok(Reply::Leave(String::new())),
            ("", _) => return Err(refusal("a line starts with a command; `help` lists them")),
            ("show", _) => "state",
            (name, _) => name,
        };
        let Some(command) = COMMANDS.iter().find(|command| command.name == name) else {
            let error = unknown("a command", name, COMMANDS.iter().map(|c| c.name));
            return Err(refusal(format!("{error} (see `help`)")));
        };
        let is_optional = command.argument.starts_with('[');
        if !is_optional && command.argument.is_empty() != text.is_empty() {
            let usage = format!("usage: {name} {}", command.argument);
            return Err(refusal(usage.trim_end()));
        }
        (command.run)(self, text, cancel).map(Reply::Say)
    }

    /// Moves on to a moment, in a way that can be undone.
    fn advance(&mut self, command: String, next: Moment) {
        let before = std::mem::replace(&mut self.now, next);
        self.past.push((command, before));
    }

    fn undo(&mut self) -> Answer {
        let (command, before) = self.past.pop().ok_or(refusal("there is nothing to undo"))?;
        let undone = std::mem::replace(&mut self.now, before);
        Ok(format!(
            "undid {command}{}",
            self.changes_since(&undone.state)
        ))
    }

    fn reset(&mut self) -> String {
        if let Some((_, first)) = self.past.drain(..).next() {
            self.now = first;
        }
        "back at the start".to_owned()
    }

    fn history(&self) -> String {
        let commands = self.past.iter().map(|(command, _)| command);
        numbered((1..).zip(commands)).unwrap_or_else(|| "nothing has been done".to_owned())
    }
}

/// A line for each, or `None` if there are none.
fn numbered(items: impl Iterator<Item = (usize, impl fmt::Display)>) -> Option<String> {
    let items: Vec<_> = items.collect();
    let width = items.last()?.0.to_string().len();
    let lines = items
        .iter()
        .map(|(number, item)| format!("{number:>width$}. {item}"));
    Some(Vec::from_iter(lines).join("\n"))
}

/// Whether an option that can only be `word` was given.
fn flag(text: &str, word: &str) -> Answer<bool> {
    if text.is_empty() || text.eq_ignore_ascii_case(word) {
        return Ok(!text.is_empty());
    }
    Err(refusal(format!(
        "expected `{word}` or nothing, not `{text}`"
    )))
}

impl fmt::Debug for Explorer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut explorer = f.debug_struct("Explorer");
        explorer
            .field("state", self.state())
            .finish_non_exhaustive()
    }
}
