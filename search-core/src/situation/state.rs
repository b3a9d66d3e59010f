//! The state that a user holds and edits.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::world::World;
use crate::ground::{Content, Grounding, Layout, Meter, ProblemError, atom_of, key};
use crate::model::eval::{Interpreter, Snapshot};
use crate::model::{Condition, Extent, GroundAtom, Instance, SymbolKind, Value};
use crate::task::{Failure, Field, Packed, Scratch};

const INLINE_WORDS: usize = 6;

/// A state of a planning problem: its true facts, its numbers and its object-valued state.
///
/// It can hold anything that the domain can say, reachable or not. Read and edit it through the
/// problem that it came from, or any copy of that problem.
///
/// ```
/// # use search_core::prelude::*;
/// # ops! { mod mine { state { gold: i64; } op dig() { set: gold += 10; } } }
/// # problem! { struct Rush for mine { init: gold = 0; goal: gold >= 500; } }
/// let rush = Rush::new()?;
/// let mut now = rush.start();
/// rush.set_value(&mut now, mine::gold(), 7)?;
/// assert_eq!(now.to_string(), "{gold = 7}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct State {
    pub(super) world: Arc<World>,
    /// The packed state, exclusive-or the initial one, without trailing zeros. In this form it
    /// stays the same as the layout grows.
    delta: SmallVec<[u64; INLINE_WORDS]>,
}

impl State {
    pub(super) fn initial(world: Arc<World>) -> Self {
        Self {
            world,
            delta: SmallVec::new(),
        }
    }

    /// The problem that this is a state of, as it was first built.
    pub fn instance(&self) -> &Instance {
        &self.world.instance
    }

    /// What an atom holds. A fact always has a truth; a number or object may never have been
    /// given. A derived fact that cannot be evaluated is false.
    ///
    /// # Panics
    /// May panic on an id or an arity that does not fit this problem.
    #[must_use]
    pub fn get(&self, atom: &GroundAtom) -> Option<Value> {
        let kind = self.instance().domain.symbol(atom.symbol).kind;
        if kind == SymbolKind::Derived {
            return Some(Value::Truth(self.satisfies(&Condition::Fact(atom.into()))));
        }
        let atom = key(atom.symbol, &atom.args);
        let from = |layout: &Layout| {
            let slot = &layout.slots[layout.atoms.find(&atom)? as usize];
            Some(slot.read(|field| self.bits(layout, field)))
        };
        // The first layout needs no lock, but a later one may know more objects for its slots.
        let first =
            (!matches!(kind, SymbolKind::Object(_))).then(|| from(&self.world.first.layout));
        first
            .flatten()
            .or_else(|| self.world.read_layout(from))
            .unwrap_or_else(|| self.world.initial(&atom))
    }

    /// The true facts and the given values, sorted. Derived facts are left out.
    #[must_use]
    pub fn entries(&self) -> Vec<(GroundAtom, Value)> {
        let mut entries: Vec<_> = self.world.read_layout(|layout| {
            let fixed = self
                .world
                .given
                .iter()
                .filter(|(atom, _)| layout.atoms.find(atom).is_none());
            let slots = layout.atoms.lists.iter().zip(&layout.slots);
            let varying = slots.filter_map(|(atom, slot)| {
                Some((atom, slot.read(|field| self.bits(layout, field))?))
            });
            let stated = fixed
                .chain(varying)
                .filter(|entry| entry.1 != Value::Truth(false));
            stated.map(|(atom, value)| (atom_of(atom), value)).collect()
        });
        entries.sort_unstable();
        entries
    }

    /// The atoms on which another state of the same problem differs, sorted.
    #[cfg(any(feature = "explorer", feature = "picture"))]
    pub(crate) fn differing_atoms(&self, other: &Self) -> Vec<GroundAtom> {
        let mut atoms: Vec<_> = self.world.read_layout(|layout| {
            let slots = layout.atoms.lists.iter().zip(&layout.slots);
            let differing = slots.filter(|(_, slot)| {
                let [here, there] = [self, other].map(|s| slot.read(|field| s.bits(layout, field)));
                here != there
            });
            differing.map(|(atom, _)| atom_of(atom)).collect()
        });
        atoms.sort_unstable();
        atoms
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        self.entries().into_iter().collect()
    }

    /// Whether a condition with no free variables holds. It does not if it cannot be evaluated.
    pub(crate) fn satisfies(&self, condition: &Condition) -> bool {
        let ground = || {
            let grounding = self.world.existing_grounding_for(self)?;
            let (guard, needs) = grounding.goal(condition, &Meter::default()).ok()??;
            self.gives(grounding.needs.iter().chain(&needs).map(|need| &need.atom))
                .then_some(())?;
            guard
                .holds(&grounding.task.vars, &self.pack(&grounding).ok()?)
                .ok()
        };
        ground().unwrap_or_else(|| {
            Interpreter::new(self.instance()).holds(&self.snapshot(), condition) == Ok(true)
        })
    }

    /// Whether all of these numbers and objects have values.
    pub(super) fn gives<'a>(&self, mut atoms: impl Iterator<Item = &'a GroundAtom>) -> bool {
        atoms.all(|atom| self.get(atom).is_some())
    }

    #[inline]
    fn bits(&self, layout: &Layout, field: Field) -> u64 {
        let delta = self.delta.get(field.word as usize).copied().unwrap_or(0);
        field.get(&layout.initial) ^ (delta & field.mask) >> field.shift
    }

    pub(super) fn write(&mut self, atom: &GroundAtom, value: Value) -> Result<(), ProblemError> {
        let Self { world, delta } = self;
        let instance = &world.instance;
        match (instance.domain.symbol(atom.symbol).kind, value) {
            (SymbolKind::Fact, Value::Truth(_)) | (SymbolKind::Number, Value::Number(_)) => {}
            (SymbolKind::Object(ty), Value::Object(object))
                if instance.admits(Extent::Objects(ty), object) => {}
            (SymbolKind::Derived, _) => {
                return Err(ProblemError::Derived {
                    name: instance.atom_name(atom),
                });
            }
            _ => {
                return Err(ProblemError::WrongKind {
                    name: instance.atom_name(atom),
                    value: instance.value_name(value),
                });
            }
        }
        let atom = key(atom.symbol, &atom.args);
        let mut store = |layout: &Layout| {
            let slot = layout.atoms.find(&atom)?;
            let bits = layout.bits(slot, value)?;
            let slot = &layout.slots[slot as usize];
            if delta.len() <= slot.field.word as usize {
                delta.resize(slot.field.word as usize + 1, 0);
            }
            slot.field
                .set(delta, bits ^ slot.field.get(&layout.initial));
            if let Content::Number { given: Some(given) } = slot.content {
                given.set(delta, 1);
            }
            Some(())
        };
        if store(&world.first.layout).is_none() {
            // An atom with no slot has its initial value in every state.
            let stored = world.read_layout(|layout| {
                let unchanged =
                    || layout.atoms.find(&atom).is_none() && world.initial(&atom) == Some(value);
                store(layout).is_some() || unchanged()
            });
            if !stored {
                world.make_room(&atom, value);
                world.read_layout(store);
            }
        }
        self.trim();
        Ok(())
    }

    #[inline]
    fn trim(&mut self) {
        while self.delta.last() == Some(&0) {
            self.delta.pop();
        }
    }

    /// Whether a grounding of this world allowed for this state.
    #[inline]
    pub(super) fn fits(&self, grounding: &Grounding) -> bool {
        let used = self.delta.last().map_or(0, |last| {
            64 * self.delta.len() - last.leading_zeros() as usize
        });
        let known = |&(field, codes): &(Field, u64)| self.bits(&grounding.layout, field) < codes;
        used <= grounding.layout.packer.bits && grounding.codes.iter().all(known)
    }

    /// This state in the form of a task that it [`fits`](Self::fits).
    #[inline]
    pub(crate) fn pack(&self, grounding: &Grounding) -> Result<Packed, Failure> {
        let mut packed = Packed::from_elem(0, grounding.task.words);
        let delta = self.delta.iter().chain(std::iter::repeat(&0));
        for (word, (initial, delta)) in packed
            .iter_mut()
            .zip(grounding.layout.initial.iter().zip(delta))
        {
            *word = initial ^ delta;
        }
        grounding
            .task
            .derive(&mut packed, &mut Scratch::default())?;
        Ok(packed)
    }

    /// The state of the same world that a task's state stands for.
    #[inline]
    pub(crate) fn unpack(&self, grounding: &Grounding, packed: &[u64]) -> Self {
        let words = grounding
            .layout
            .initial
            .iter()
            .zip(packed)
            .map(|(initial, word)| initial ^ word);
        let len = words
            .clone()
            .rposition(|word| word != 0)
            .map_or(0, |last| last + 1);
        let delta = if len <= INLINE_WORDS {
            // Collecting would call `memcpy`, and check for room at each word.
            let mut inline = [0; INLINE_WORDS];
            inline
                .iter_mut()
                .zip(words)
                .for_each(|(to, word)| *to = word);
            SmallVec::from_buf_and_len(inline, len)
        } else {
            words.take(len).collect()
        };
        Self {
            world: Arc::clone(&self.world),
            delta,
        }
    }

    /// Each entry as text, such as `on(A, B)` or `fuel = 7`.
    fn lines(&self) -> Vec<String> {
        let instance = self.instance();
        let line = |(atom, value)| instance.entry_name(&atom, value);
        self.entries().into_iter().map(line).collect()
    }
}

impl PartialEq for State {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        // Two builds of one problem have equal states, so that their plans can be compared.
        self.delta.iter().eq(&other.delta)
            && (Arc::ptr_eq(&self.world, &other.world) || self.lines() == other.lines())
    }
}

impl Eq for State {}

impl Hash for State {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_usize(self.delta.len());
        self.delta.iter().for_each(|&word| hasher.write_u64(word));
    }
}

/// Lists the entries, as in `{on(A, B), fuel = 7}`.
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{{}}}", self.lines().join(", "))
    }
}

impl fmt::Debug for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
