//! The start state.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Context;
use super::TABLE_BYTES;
use super::events::{Events, is_timed};
use super::literal::literal;
use super::ratio::Ratio;
use super::sections::Sections;
use crate::pddl::WarningKind;
use crate::pddl::error::{Checked, Mistake};
use crate::pddl::score::ground;
use crate::pddl::syntax::{Form, Word, expected};
use crate::sexpr::Expr;
use crate::{Args, GroundAtom, SymbolId, SymbolKind, Value};

/// The start state, with its numbers as they were written.
#[derive(Default)]
pub(super) struct Start {
    /// A fraction is given by its numerator.
    pub(super) entries: Vec<(GroundAtom, Value)>,
    /// Those other than 1.
    denominators: FxHashMap<GroundAtom, i64>,
    pub(super) events: Events,
}

impl Start {
    fn number(&self, (atom, value): &(GroundAtom, Value)) -> Option<Ratio> {
        let &Value::Number(numerator) = value else {
            return None;
        };
        Some(Ratio {
            numerator,
            denominator: self.denominators.get(atom).copied().unwrap_or(1),
        })
    }

    pub(super) fn numbers(&self) -> impl Iterator<Item = (&GroundAtom, Ratio)> {
        let entries = self.entries.iter();
        entries.filter_map(|entry| Some((&entry.0, self.number(entry)?)))
    }

    fn push(&mut self, atom: GroundAtom, value: Ratio) {
        if value.denominator != 1 {
            self.denominators.insert(atom.clone(), value.denominator);
        }
        self.entries.push((atom, Value::Number(value.numerator)));
    }

    pub(super) fn push_zero(&mut self, atom: GroundAtom) {
        self.push(atom, Ratio::ZERO);
    }

    /// For a function without arguments.
    pub(super) fn default_to_zero(&mut self, symbol: SymbolId) {
        if self.entries.iter().all(|(atom, _)| atom.symbol != symbol) {
            let args = Args::new();
            self.push_zero(GroundAtom { symbol, args });
        }
    }

    /// Drops the values of the marked symbols.
    pub(super) fn forget(&mut self, symbols: &[bool]) {
        (self.entries).retain(|(atom, _)| !symbols[atom.symbol as usize]);
    }

    /// Gives each number the value that the model holds for it.
    pub(super) fn restate(&mut self, held: impl Fn(SymbolId, Ratio) -> Value) {
        for at in 0..self.entries.len() {
            if let Some(number) = self.number(&self.entries[at]) {
                self.entries[at].1 = held(self.entries[at].0.symbol, number);
            }
        }
        self.denominators.clear();
    }
}

/// What `:init` has said so far.
struct Statements<'t> {
    start: Start,
    /// The positions of the entries that are numbers.
    numbers: HashTable<u32>,
    denied: FxHashMap<GroundAtom, Word<'t>>,
    /// The first mention of each derived predicate that is given as true.
    derived: BTreeMap<SymbolId, Word<'t>>,
    undeclared: Vec<Word<'t>>,
    /// Whether a later value replaces an earlier. Some published temporal tasks rely on that.
    may_replace: bool,
    replaced: Vec<Mistake>,
}

/// How many warnings of one kind `:init` gets. Finding each one's line takes a pass.
const MOST_WARNINGS: usize = 10;

/// The start state, and what is suspect in it.
type Initial = (Start, Vec<(WarningKind, Mistake)>);

impl Statements<'_> {
    /// Gives a number its value. Returns the earlier one, which is `value` if it had none.
    fn give(&mut self, target: &GroundAtom, value: Ratio) -> Ratio {
        let hash = |atom: &GroundAtom| FxBuildHasher.hash_one(atom);
        let atom = |&at: &u32| &self.start.entries[at as usize].0;
        let entry = self
            .numbers
            .entry(hash(target), |at| atom(at) == target, |at| hash(atom(at)));
        let at = *entry.or_insert(self.start.entries.len() as u32).get() as usize;
        if at == self.start.entries.len() {
            self.start.push(target.clone(), value);
        }
        let old = self.start.number(&self.start.entries[at]).unwrap_or(value);
        if old != value {
            self.start.entries[at].1 = Value::Number(value.numerator);
            (self.start.denominators).insert(target.clone(), value.denominator);
        }
        old
    }
}

impl<'t> Context<'t> {
    pub(super) fn init(&mut self, problem: &Sections<'t>, is_durative: bool) -> Checked<Initial> {
        // Growing the table would take long, with no look at the limits.
        let heads = problem
            .items(":init")
            .flatten()
            .filter_map(|e| e.list()?.next()?.word());
        let numbers = heads.filter(|&head| head == "=").count();
        self.meter.hold(numbers * TABLE_BYTES)?;
        let mut said = Statements {
            start: Start::default(),
            numbers: HashTable::with_capacity(numbers),
            denied: FxHashMap::default(),
            derived: BTreeMap::new(),
            undeclared: Vec::new(),
            may_replace: is_durative,
            replaced: Vec::new(),
        };
        for entry in problem.items(":init").flatten() {
            self.entry(entry, &mut said)?;
        }
        match said
            .start
            .entries
            .iter()
            .find_map(|(a, _)| said.denied.get(a))
        {
            Some(name) => {
                let message = format!("this `{}` is given as both true and false", name.text);
                Err(name.invalid(message))
            }
            None => Ok((
                said.start,
                said.derived
                    .into_values()
                    .take(MOST_WARNINGS)
                    .map(ignored)
                    .chain(said.undeclared.into_iter().map(undeclared))
                    .chain(
                        said.replaced
                            .into_iter()
                            .map(|what| (WarningKind::ValueReplaced, what)),
                    )
                    .collect(),
            )),
        }
    }

    fn entry(&mut self, expr: Expr<'t>, said: &mut Statements<'t>) -> Checked<()> {
        self.meter.hold(size_of::<(GroundAtom, Value)>())?;
        let Some(mut form) = Form::unless_empty(expr, "a fact in parentheses")? else {
            return Ok(());
        };
        match form.head.text {
            "and" => form.args.try_for_each(|entry| self.entry(entry, said))?,
            "not" => {
                let [fact] = form.exactly()?;
                let fact = Form::of(fact, "a fact")?;
                let name = fact.head;
                said.denied.insert(ground(&self.fact(fact)?), name);
            }
            "=" => {
                let [target, value] = form.exactly()?;
                let mut function = Form::or_word(target, "a function")?;
                if function.args.next().is_none() && self.symbols.adopt(function.head) {
                    said.undeclared.push(function.head);
                }
                let target = ground(&self.fluent(target)?);
                let word = Word::of(value, "a number")?;
                let value = literal(word).ok_or_else(|| expected(value, "a number"))??;
                self.has_fractions |= value.denominator != 1;
                let old = said.give(&target, value);
                if old != value {
                    let old = match old.denominator {
                        1 => old.numerator.to_string(),
                        _ => old.to_f64().to_string(),
                    };
                    let name = &self.symbols.get(target.symbol).name;
                    let message = format!("this `{name}` was already given the value {old}");
                    if !said.may_replace {
                        return Err(word.invalid(message));
                    } else if said.replaced.len() < MOST_WARNINGS {
                        said.replaced
                            .push(*word.invalid(message + ", which this one replaces"));
                    }
                }
            }
            "at" if is_timed(&form) => self.event(&form, &mut said.start.events)?,
            _ => {
                let name = form.head;
                let fact = ground(&self.fact(form)?);
                if self.symbols.get(fact.symbol).kind == SymbolKind::Derived {
                    said.derived.entry(fact.symbol).or_insert(name);
                } else {
                    said.start.entries.push((fact, Value::Truth(true)));
                }
            }
        }
        Ok(())
    }
}

fn ignored(derived: Word<'_>) -> (WarningKind, Mistake) {
    let name = derived.text;
    let message = format!("`{name}` is derived, so its rules decide it and `:init` does not");
    (WarningKind::DerivedFactStated, *derived.invalid(message))
}

fn undeclared(function: Word<'_>) -> (WarningKind, Mistake) {
    let name = function.text;
    let message = format!("the domain does not declare `{name}`, so no action uses it");
    (WarningKind::UndeclaredFunction, *function.invalid(message))
}
