//! Where the bindings of a variable come from, so that not every object has to be tried.

use super::binder::{Binder, Cell, UNKNOWN};
use super::outline::{Mover, Schema, Usage};
use super::steps::Run;
use super::{Declined, Outcome};
use crate::model::{Atom, Condition, Extent, RustCall, Slot, SymbolId, Term, Value};

/// Up to this many bindings are quicker to try than to look up.
pub(super) const FEW: usize = 12;

/// A part of a condition that leaves a variable few bindings.
#[derive(Clone, Copy)]
pub(super) enum Source<'c> {
    /// It is the actor's place.
    Here,
    /// It is the value of this state.
    Value(&'c Atom),
    Listed(&'c RustCall),
    /// It is this argument of facts that no step adds. Another argument may be known.
    Facts(SymbolId, usize, Option<(usize, Key)>),
}

/// An argument that is known.
#[derive(Clone, Copy)]
pub(super) enum Key {
    Term(Term),
    Here,
}

/// What is known when a variable is to be bound.
#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub symbols: &'a [Usage],
    pub mover: Option<Mover>,
    /// The variable. Those before it are bound.
    pub slot: Slot,
    /// A later variable that is the actor's place.
    pub here: Option<Slot>,
    /// The number of variables that the condition can see.
    pub depth: Slot,
}

impl Scope<'_> {
    /// The narrowest source among the conjuncts of a condition.
    pub fn source<'c>(
        self,
        parts: impl Iterator<Item = (&'c Condition, bool)>,
    ) -> Option<Source<'c>> {
        let rank = |source: &Source| match source {
            Source::Here => 0,
            Source::Listed(_) => 1,
            Source::Value(_) => 2,
            Source::Facts(_, _, key) => 3 + u8::from(key.is_none()),
        };
        let needed = parts.filter_map(|(part, truth)| self.in_part(part).filter(|_| truth));
        needed.min_by_key(rank)
    }

    fn key(self, term: Term) -> Option<Key> {
        match term {
            Term::Variable(slot) if self.here == Some(slot) => Some(Key::Here),
            Term::Variable(slot) if slot >= self.slot => None,
            _ => Some(Key::Term(term)),
        }
    }

    fn in_part(self, part: &Condition) -> Option<Source<'_>> {
        let own = Term::Variable(self.slot);
        let place_in = |part| self.mover?.place_in(part);
        match part {
            _ if place_in(part) == Some(own) => Some(Source::Here),
            Condition::Rust(call) if call.listing()?.0 == self.slot => Some(Source::Listed(call)),
            Condition::Is(atom, value) if *value == own => {
                let is_bound = |&arg| matches!(self.key(arg), Some(Key::Term(_)));
                atom.args
                    .iter()
                    .all(is_bound)
                    .then_some(Source::Value(atom))
            }
            Condition::Fact(atom) => {
                let usage = self.symbols[atom.symbol as usize];
                let asked = atom.args.iter().position(|&arg| arg == own)?;
                let mut args = atom.args.iter().enumerate();
                let key = args.find_map(|(at, &arg)| Some((at, self.key(arg)?)));
                (usage.is_fact && !usage.is_added).then_some(Source::Facts(atom.symbol, asked, key))
            }
            // This is how `road(at, to)` is held.
            Condition::Any(variables, body) if variables.len() == 1 => {
                let Condition::And(parts) = &**body else {
                    return None;
                };
                let [place, fact @ Condition::Fact(_)] = &parts[..] else {
                    return None;
                };
                let here = Some(self.depth);
                let inner = Self { here, ..self };
                (place_in(place)? == Term::Variable(self.depth)).then(|| inner.in_part(fact))?
            }
            _ => None,
        }
    }
}

/// The bindings to try for one variable.
pub(super) enum Bindings {
    All,
    One(Option<u32>),
    /// Some of those that blocks have listed, and the block.
    Listed(Run, u32),
    /// Positions in [`Indexes::pairs`].
    Indexed(std::ops::Range<usize>),
}

/// A symbol, the argument that is asked for, and any that is known.
type IndexName = (SymbolId, usize, Option<usize>);

/// For some symbols and two of their arguments, those arguments of all the facts, sorted.
#[derive(Default)]
pub(super) struct Indexes {
    built: Vec<(IndexName, std::ops::Range<usize>)>,
    pub pairs: Vec<(u32, u32)>,
}

impl Indexes {
    pub fn clear(&mut self) {
        self.built.clear();
        self.pairs.clear();
    }
}

impl Binder<'_> {
    /// The source for a parameter of an operator.
    #[inline]
    pub fn source_of<'s>(
        &self,
        schema: &'s Schema,
        slot: usize,
        here: Option<Slot>,
        extent: Extent,
    ) -> Option<Source<'s>> {
        let are_many = self.instance.bindings(extent).len() > FEW;
        let tests = if are_many { &schema.tests[..] } else { &[] };
        let parts = schema.listings.iter().chain(tests);
        (self.scope(slot, here)).source(parts.map(|(part, truth)| (part, *truth)))
    }

    /// At least the bindings that `source` allows, in rising order. It is asked `once` for each place.
    pub fn bindings(
        &mut self,
        source: Option<Source<'_>>,
        extent: Extent,
        once: bool,
    ) -> Outcome<Bindings> {
        let admitted = |object| Some(object).filter(|&it| self.instance.admits(extent, it));
        Ok(match source {
            _ if self.is_left_open(extent) => Bindings::One(Some(UNKNOWN)),
            Some(Source::Here) if self.here != UNKNOWN => Bindings::One(admitted(self.here)),
            Some(Source::Value(atom)) => match self.read(atom)? {
                Cell::Constant(object) => Bindings::One(
                    Some(object as u32).filter(|&it| self.instance.admits(extent, it)),
                ),
                _ => Bindings::All,
            },
            Some(Source::Listed(call)) if self.abstraction.is_none() => Bindings::Listed(
                self.candidates(call, once && call.args.len() > 1)?,
                call.block,
            ),
            Some(Source::Facts(symbol, asked, key))
                if self.abstraction.is_none() && self.instance.bindings(extent).len() > FEW =>
            {
                let all = self.index(symbol, asked, key.map(|key| key.0));
                let known = key.map_or(0, |(_, key)| match key {
                    Key::Term(term) => self.object(term),
                    Key::Here => self.here,
                });
                let pairs = &self.indexes.pairs[all.clone()];
                let first = pairs.partition_point(|pair| pair.0 < known);
                let count = pairs[first..]
                    .iter()
                    .take_while(|pair| pair.0 == known)
                    .count();
                Bindings::Indexed(all.start + first..all.start + first + count)
            }
            _ => Bindings::All,
        })
    }

    fn index(
        &mut self,
        symbol: SymbolId,
        asked: usize,
        known: Option<usize>,
    ) -> std::ops::Range<usize> {
        let (name, Indexes { built, pairs }) = ((symbol, asked, known), &mut *self.indexes);
        if let Some((_, range)) = built.iter().find(|(other, _)| *other == name) {
            return range.clone();
        }
        let entries = self.instance.init.iter().chain(self.start.changes);
        let own =
            entries.filter(|(atom, value)| atom.symbol == symbol && *value == Value::Truth(true));
        let mut found: Vec<_> = own
            .map(|(atom, _)| (known.map_or(0, |at| atom.args[at]), atom.args[asked]))
            .collect();
        found.sort_unstable();
        found.dedup();
        self.pace.charge(self.instance.init.len() + 4 * found.len());
        let range = pairs.len()..pairs.len() + found.len();
        pairs.append(&mut found);
        built.push((name, range.clone()));
        range
    }

    /// Binds the variable in `slot` to each of `bindings` until `visit` says to stop, and says
    /// whether it did.
    #[inline]
    pub fn for_each(
        &mut self,
        (slot, extent): (usize, Extent),
        bindings: Bindings,
        mut visit: impl FnMut(&mut Self) -> Outcome<bool>,
    ) -> Outcome<bool> {
        let instance = self.instance;
        let positions = match &bindings {
            Bindings::All => 0..instance.bindings(extent).len(),
            Bindings::One(only) => 0..usize::from(only.is_some()),
            Bindings::Listed(run, _) => run.start as usize..run.end as usize,
            Bindings::Indexed(range) => range.clone(),
        };
        self.tries_left = self
            .tries_left
            .checked_sub(positions.len())
            .ok_or(Declined)?;
        let trusted = self.listed_by.len();
        if let Bindings::Listed(_, block) = bindings {
            self.listed_by.push(block);
        }
        let mut has_stopped = false;
        for at in positions {
            self.binding[slot] = match (&bindings, extent) {
                (Bindings::All, Extent::Objects(ty)) => instance.members[ty as usize][at],
                (Bindings::All, Extent::Integers { .. }) => at as u32,
                (Bindings::One(only), _) => only.unwrap_or_default(),
                (Bindings::Listed(..), _) => self.blocks.listed[at],
                (Bindings::Indexed(_), _) => match self.indexes.pairs[at].1 {
                    object if instance.admits(extent, object) => object,
                    _ => continue,
                },
            };
            has_stopped = visit(self)?;
            if has_stopped {
                break;
            }
        }
        if let Bindings::Listed(run, _) = bindings {
            self.listed_by.truncate(trusted);
            self.blocks.listed.truncate(run.start as usize);
        }
        Ok(has_stopped)
    }
}
