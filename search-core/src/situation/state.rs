//! The state that a user holds and edits.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use smallvec::SmallVec;

use super::Variant;
use super::edits::{Edits, Entries};
use super::world::World;
use crate::ground::{Layout, Meter, ProblemError, Slot, atom_of, key};
use crate::model::eval::{Interpreter, Snapshot};
use crate::model::{Condition, Extent, GroundAtom, Instance, SymbolKind, Value};
use crate::task::{Field, Packed, Scratch};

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
    pub(super) edits: Arc<Edits>,
    /// The state in the problem's first layout, exclusive-or the initial one, without trailing
    /// zeros. An atom that has an entry among the edits is at its initial value here.
    delta: SmallVec<[u64; INLINE_WORDS]>,
}

impl State {
    pub(super) fn initial(world: World) -> Self {
        Self {
            edits: Arc::new(Edits::of(Arc::new(world))),
            delta: SmallVec::new(),
        }
    }

    #[inline]
    pub(super) fn world(&self) -> &Arc<World> {
        &self.edits.world
    }

    /// Whether it is the start of the problem as it was built.
    #[inline]
    pub(super) fn is_initial(&self) -> bool {
        self.delta.is_empty() && self.edits.is_empty()
    }

    /// How it differs from that start.
    #[inline]
    pub(super) fn changes(&self) -> Vec<(GroundAtom, Value)> {
        let mut changes = Vec::new();
        if !self.is_initial() {
            self.for_each_change(|atom, value| changes.push((atom.clone(), value)));
        }
        changes
    }

    #[inline]
    fn layout(&self) -> &Layout {
        &self.world().first().grounding.layout
    }

    /// The problem that this is a state of, as it was first built.
    pub fn instance(&self) -> &Instance {
        &self.world().instance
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
        // No other state can be made without grounding.
        if !self.world().is_ground()
            && let Some(sketch) = self.world().sketch()
        {
            return sketch.table.get(self.instance(), atom);
        }
        self.edits.get(atom).or_else(|| {
            let (layout, atom) = (self.layout(), key(atom.symbol, &atom.args));
            match layout.atoms.find(&atom) {
                Some(slot) => self.read(&layout.slots[slot as usize]),
                None => self.world().initial(&atom),
            }
        })
    }

    /// The true facts and the given values, sorted. Derived facts are left out.
    #[must_use]
    pub fn entries(&self) -> Vec<(GroundAtom, Value)> {
        if !self.world().is_ground() {
            let mut entries = self.instance().init.clone();
            entries.sort_unstable();
            entries.dedup();
            return entries;
        }
        let layout = self.layout();
        let given = self.world().given().iter();
        let fixed = given.filter(|(atom, _)| layout.atoms.find(atom).is_none());
        let slots = layout.atoms.lists.iter().zip(&layout.slots);
        let varying = slots.filter_map(|(atom, slot)| Some((atom, self.read(slot)?)));
        let unedited = (fixed.chain(varying))
            .map(|(atom, value)| (atom_of(atom), value))
            .filter(|(atom, _)| self.edits.get(atom).is_none());
        let edited = self
            .edits
            .iter()
            .map(|(atom, &value)| (atom.clone(), value));
        let stated = unedited
            .chain(edited)
            .filter(|entry| entry.1 != Value::Truth(false));
        let mut entries: Vec<_> = stated.collect();
        entries.sort_unstable();
        entries
    }

    /// The atoms on which another state of the same problem differs, sorted.
    #[cfg(any(feature = "explorer", feature = "picture"))]
    pub(crate) fn differing_atoms(&self, other: &Self) -> Vec<GroundAtom> {
        let layout = self.layout();
        let slots = layout.atoms.lists.iter().zip(&layout.slots);
        let differing = slots.filter(|(_, slot)| self.read(slot) != other.read(slot));
        let mut atoms: Vec<_> = differing.map(|(atom, _)| atom_of(atom)).collect();
        if !Arc::ptr_eq(&self.edits, &other.edits) {
            let edited = self.edits.iter().chain(other.edits.iter());
            let differing = edited.filter(|(atom, _)| self.get(atom) != other.get(atom));
            atoms.extend(differing.map(|(atom, _)| atom.clone()));
        }
        atoms.sort_unstable();
        atoms.dedup();
        atoms
    }

    /// Visits each atom that may differ from the start of the problem as it was built.
    #[inline]
    pub(super) fn for_each_change(&self, mut visit: impl FnMut(&GroundAtom, Value)) {
        let layout = self.layout();
        let slots = if self.delta.is_empty() {
            &[][..]
        } else {
            &layout.slots
        };
        for (slot, id) in slots.iter().zip(0..) {
            let value = self.read(slot);
            if let Some(changed) =
                value.filter(|_| value != slot.read(|it| it.get(&layout.initial)))
            {
                visit(&atom_of(&layout.atoms.lists[id]), changed);
            }
        }
        (self.edits.iter()).for_each(|(atom, &value)| visit(atom, value));
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        self.entries().into_iter().collect()
    }

    /// Whether a condition with no free variables holds. It does not if it cannot be evaluated.
    pub(crate) fn satisfies(&self, condition: &Condition) -> bool {
        let ground = || {
            let variant = self.world().variant(|variant| variant.holds(&self.edits))?;
            let grounding = &variant.grounding;
            let (guard, needs) = grounding.goal(condition, &Meter::default()).ok()??;
            self.gives(grounding.needs.iter().chain(&needs).map(|need| &need.atom))
                .then_some(())?;
            guard.holds(&grounding.task.vars, &self.pack(&variant)).ok()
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
    fn read(&self, slot: &Slot) -> Option<Value> {
        slot.read(|field| {
            let delta = self.delta.get(field.word as usize).copied().unwrap_or(0);
            field.get(&self.layout().initial) ^ (delta & field.mask) >> field.shift
        })
    }

    pub(super) fn write(&mut self, atom: &GroundAtom, value: Value) -> Result<(), ProblemError> {
        let Self { edits, delta } = self;
        let (world, instance) = (&edits.world, &edits.world.instance);
        let name = || instance.atom_name(atom);
        let symbol = instance.domain.symbol(atom.symbol);
        match (symbol.kind, value) {
            _ if symbol.is_fixed => return Err(ProblemError::Fixed { name: name() }),
            (SymbolKind::Fact, Value::Truth(_))
            | (SymbolKind::Number, Value::Number(_))
            | (SymbolKind::Real, Value::Real(_)) => {}
            (SymbolKind::Object(ty), Value::Object(object))
                if instance.admits(Extent::Objects(ty), object) => {}
            (SymbolKind::Derived, _) => return Err(ProblemError::Derived { name: name() }),
            _ => {
                let (name, value) = (name(), instance.value_name(value));
                return Err(ProblemError::WrongKind { name, value });
            }
        }
        let (layout, key) = (
            &world.first().grounding.layout,
            key(atom.symbol, &atom.args),
        );
        let mut store = |field: Field, bits: u64| {
            if delta.len() <= field.word as usize {
                delta.resize(field.word as usize + 1, 0);
            }
            field.set(delta, bits ^ field.get(&layout.initial));
        };
        let entry = match layout.atoms.find(&key) {
            None => Some(value).filter(|&value| world.initial(&key) != Some(value)),
            Some(id) => {
                let (slot, bits) = (&layout.slots[id as usize], layout.bits(id, value));
                slot.write(bits.unwrap_or(slot.field.get(&layout.initial)), &mut store);
                bits.is_none().then_some(value)
            }
        };
        if edits.get(atom) != entry {
            Arc::make_mut(edits).set(atom, entry);
        }
        while self.delta.last() == Some(&0) {
            self.delta.pop();
        }
        Ok(())
    }

    /// This state in the form of a variant that holds it.
    #[inline]
    pub(crate) fn pack(&self, variant: &Variant) -> Packed {
        let (task, layout) = (&variant.grounding.task, &variant.grounding.layout);
        let mut packed = Packed::from_elem(0, task.words);
        let delta = self.delta.iter().chain(std::iter::repeat(&0));
        for (word, (initial, delta)) in packed.iter_mut().zip(layout.initial.iter().zip(delta)) {
            *word = initial ^ delta;
        }
        if !self.edits.is_empty() {
            for (atom, &value) in variant.varying(&self.edits) {
                if let Some((slot, bits)) = layout.place(&key(atom.symbol, &atom.args), value) {
                    slot.write(bits, |field, bits| field.set(&mut packed, bits));
                }
            }
        }
        task.derive(&mut packed, &mut Scratch::default());
        packed
    }

    /// The state that a variant's state stands for, if steps lead to that from this one.
    #[inline]
    pub(crate) fn unpack(&self, variant: &Variant, packed: &[u64]) -> Self {
        if !variant.is_edited() {
            return self.with_words(&self.edits, packed);
        }
        let (first, layout) = (self.layout(), &variant.grounding.layout);
        let mut words = Packed::from_slice(&packed[..first.initial.len()]);
        // The variant's own slots may begin in the last word.
        let (last, used) = (words.len() - 1, first.packer.bits % 64);
        if used > 0 || first.packer.bits == 0 {
            words[last] &= (1 << used) - 1;
        }
        let mut moving = Entries::new();
        for &id in &variant.spilling {
            let slot = &layout.slots[id as usize];
            let is_in_first = (id as usize) < first.slots.len();
            match slot.read(|field| field.get(packed)) {
                None | Some(Value::Truth(false)) => continue,
                Some(value) if is_in_first && first.bits(id, value).is_some() => continue,
                Some(value) => moving.insert(atom_of(&layout.atoms.lists[id]), value),
            };
            if is_in_first {
                slot.field.set(&mut words, slot.field.get(&first.initial));
            }
        }
        if moving == self.edits.moving {
            self.with_words(&self.edits, &words)
        } else {
            self.with_words(&Arc::new(self.edits.with_moving(moving)), &words)
        }
    }

    /// Becomes what [`unpack`](Self::unpack) gives, in place if it can.
    #[inline]
    pub(super) fn assign(&mut self, variant: &Variant, packed: &[u64]) -> &Self {
        if variant.is_edited() {
            *self = self.unpack(variant, packed);
        } else {
            self.delta = self.delta_of(packed);
        }
        self
    }

    /// The state of the same problem with these edits, and these words in the first layout.
    #[inline]
    fn with_words(&self, edits: &Arc<Edits>, words: &[u64]) -> Self {
        Self {
            edits: Arc::clone(edits),
            delta: self.delta_of(words),
        }
    }

    #[inline]
    fn delta_of(&self, words: &[u64]) -> SmallVec<[u64; INLINE_WORDS]> {
        let words = (self.layout().initial.iter().zip(words)).map(|(initial, word)| initial ^ word);
        let len = words
            .clone()
            .rposition(|word| word != 0)
            .map_or(0, |last| last + 1);
        if len <= INLINE_WORDS {
            // Collecting would call `memcpy`, and check for room at each word.
            let mut inline = [0; INLINE_WORDS];
            inline
                .iter_mut()
                .zip(words)
                .for_each(|(to, word)| *to = word);
            SmallVec::from_buf_and_len(inline, len)
        } else {
            words.take(len).collect()
        }
    }

    /// The memory that it does not share with the states before it.
    pub(super) fn heap_bytes(&self) -> usize {
        /// A node of the map, which has room for eleven entries and is often half full.
        const NODE_BYTES: usize = 640;
        let (words, entries) = (self.delta.len(), self.edits.moving.len());
        let own_edits = size_of::<Edits>() + NODE_BYTES * entries.div_ceil(6);
        usize::from(words > INLINE_WORDS) * (8 * words + 16) + usize::from(entries > 0) * own_edits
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
        let (own, others) = (&self.edits, &other.edits);
        self.delta.iter().eq(&other.delta)
            && (Arc::ptr_eq(own, others)
                || own.fixed == others.fixed
                    && own.moving == others.moving
                    // Two builds of one problem have equal states, so that their plans can be compared.
                    && (Arc::ptr_eq(&own.world, &others.world) || self.lines() == other.lines()))
    }
}

impl Eq for State {}

impl Hash for State {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.edits.fingerprint ^ self.delta.len() as u64);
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
