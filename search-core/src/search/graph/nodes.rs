//! The states of a graph search, each with all that is known of it.

use super::slots::{self, Address, BadIndex, Found, Slots};
use crate::search::engine::{Id, IdTable, MAX_STATES, Vacancy, prefetch};
use crate::search::footprint::is_heavy;
use crate::search::guard::Guard;
use crate::search::rules::Ruling;
use std::mem::needs_drop;

const CLOSED: u32 = 1 << 31;
/// Only paths whose costs overflow have reached it.
const OVERFLOWED: u32 = 1 << 30;
const PARENT: u32 = OVERFLOWED - 1;
/// Up to this many slots a table grows at once, in about 0.1 ms, and fourfold or more, which spares
/// most of the refiling.
const QUICK_SLOTS: usize = 1 << 16;
/// A hash table of more slots has left the near caches, and is better made of tagged groups.
const MOST_NEAR_SLOTS: usize = 1 << 20;
/// A table by index is made once it has no more than this many slots for each stored state. Clearing
/// them then costs less than hashing that state did, so a short search on a large map loses nothing.
const INDICES_PER_STATE: usize = 128;
/// So many indices get their table at once.
const FEW_INDICES: usize = 1 << 11;
/// The most nodes that are set aside on the word of `indexed_by`.
const MOST_NODES_AHEAD: usize = 1 << 16;

/// One record, so that a look-up that finds a state has its label in the cache too.
pub struct Node<State, Label> {
    pub state: State,
    pub label: Label,
    /// The parent and two marks. A start is its own parent.
    link: u32,
}

impl<State, Label> Node<State, Label> {
    #[inline(always)]
    pub fn new(state: State, label: Label, parent: Id) -> Self {
        let link = parent;
        Self { state, label, link }
    }

    /// Gives it a better path, and opens it. Returns whether it had been expanded.
    #[inline(always)]
    pub fn relink(&mut self, parent: Id, label: Label) -> bool {
        self.label = label;
        std::mem::replace(&mut self.link, parent) & CLOSED != 0
    }

    /// Returns whether it was open.
    #[inline(always)]
    pub fn close(&mut self) -> bool {
        let was_open = self.is_open();
        self.link |= CLOSED;
        was_open
    }

    #[inline(always)]
    pub fn is_open(&self) -> bool {
        self.link & CLOSED == 0
    }

    pub fn mark_overflowed(&mut self) {
        self.link |= OVERFLOWED;
    }

    #[inline]
    pub fn is_overflowed(&self) -> bool {
        self.link & OVERFLOWED != 0
    }
}

/// Where a new state is to be filed.
pub(super) enum Place {
    Near(usize),
    Far(Vacancy),
}

/// Which table is in use.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Near,
    /// The near one, by index.
    Direct,
    Far,
}

pub struct Nodes<State, Label> {
    pub list: Vec<Node<State, Label>>,
    /// Kept only for heavy states, for when the table grows.
    hashes: Vec<u32>,
    near: Slots,
    far: IdTable,
    form: Form,
    /// How many states fit before the near table must grow.
    room: usize,
}

impl<State, Label> Default for Nodes<State, Label> {
    #[inline]
    fn default() -> Self {
        Self {
            list: Vec::new(),
            hashes: Vec::new(),
            near: Slots::default(),
            far: IdTable::default(),
            form: Form::Near,
            room: 0,
        }
    }
}

/// A near table is kept so sparse that most look-ups end at their first slot. One that grows in steps
/// has a sixteenth to spare, for what comes between two offers of one.
const fn room_in(slots: usize) -> usize {
    slots / 4 + if slots > QUICK_SLOTS { slots / 16 } else { 0 }
}

impl<State, Label> Nodes<State, Label> {
    const MOST_CACHED: usize = match is_heavy::<State>() {
        true => room_in(QUICK_SLOTS),
        false => room_in(MOST_NEAR_SLOTS),
    };

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.list.len()
    }

    #[inline(always)]
    pub fn state(&self, id: Id) -> &State {
        &self.list[id as usize].state
    }

    #[inline(always)]
    fn is_direct<R: Ruling<State>>(&self) -> bool {
        R::IS_INDEXED && self.form == Form::Direct
    }

    /// Whether look-ups wait for memory, and are best made in batches.
    #[inline(always)]
    pub(super) fn is_large(&self) -> bool {
        self.len() > Self::MOST_CACHED
    }

    /// The hash of `state`, if one is needed.
    #[inline(always)]
    pub(super) fn hash<R: Ruling<State>>(&self, state: &State, rules: &R) -> u32 {
        match self.is_direct::<R>() {
            true => 0,
            false => rules.hash(state),
        }
    }

    #[inline(always)]
    fn address<R: Ruling<State>>(&self, state: &State, hash: u32, rules: &R) -> Address {
        match self.is_direct::<R>() {
            true => Address::Index(rules.index(state)),
            false => Address::Hash(hash),
        }
    }

    #[inline(always)]
    fn state_unless<'a>(&'a self, absent: Option<(Id, &'a State)>, id: Id) -> &'a State {
        match absent {
            Some((node, state)) if node == id => state,
            _ => self.state(id),
        }
    }

    /// `absent` is a state that is away from its node. `IS_LARGE` is only a hint.
    #[inline(always)]
    pub(super) fn find<const IS_LARGE: bool>(
        &self,
        (state, hash): (&State, u32),
        absent: Option<(Id, &State)>,
        rules: &impl Ruling<State>,
    ) -> Found<Place> {
        if !(IS_LARGE && self.form == Form::Far) {
            let address = self.address(state, hash, rules);
            // To compare such states is to wait for memory.
            let checks_hashes = needs_drop::<State>() && matches!(address, Address::Hash(_));
            let found = slots::find(
                &self.near.slots,
                address,
                self.len(),
                #[inline(always)]
                |id| {
                    (!checks_hashes || self.hashes[id as usize] == hash)
                        && rules.same(self.state_unless(absent, id), state)
                },
            );
            match found {
                Found::Known(id) => return Found::Known(id),
                Found::New(index) => return Found::New(Place::Near(index)),
                // Beside a far table, the near one has no slots.
                Found::Bad(_) if self.form == Form::Far => std::hint::cold_path(),
                Found::Bad(fault) => return Found::Bad(fault),
            }
        }
        let is_it = |id| rules.same(self.state_unless(absent, id), state);
        let found = self.far.find_by_group(hash, is_it);
        found.map_or_else(|vacancy| Found::New(Place::Far(vacancy)), Found::Known)
    }

    /// The id of `state`, if it is stored.
    #[inline]
    pub fn id_of(&self, state: &State, rules: &impl Ruling<State>) -> Option<Id> {
        match self.find::<true>((state, self.hash(state, rules)), None, rules) {
            Found::Known(id) => Some(id),
            _ => None,
        }
    }

    /// Starts loading what a look-up of `state` reads first.
    #[inline(always)]
    pub(super) fn prefetch(&self, state: &State, hash: u32, rules: &impl Ruling<State>) {
        let near = &self.near.slots;
        match self.form {
            Form::Far => self.far.prefetch(hash),
            _ => prefetch(
                near,
                slots::first_slot(near, self.address(state, hash, rules)),
            ),
        }
    }

    /// Most likely the id of `state`, if it is stored; or else any number.
    #[inline(always)]
    pub(super) fn guess(&self, state: &State, hash: u32, rules: &impl Ruling<State>) -> Id {
        if self.form == Form::Far {
            return self.far.guess(hash);
        }
        let index = slots::first_slot(&self.near.slots, self.address(state, hash, rules));
        self.near.slots.get(index).map_or(0, |&id| id)
    }

    #[inline(always)]
    pub(super) fn add(
        &mut self,
        (place, hash): (Place, u32),
        node: Node<State, Label>,
        rules: &impl Ruling<State>,
    ) -> Id {
        let id = self.list.len();
        if id == self.list.capacity() {
            self.lengthen_list();
        }
        self.list.push(node);
        if const { is_heavy::<State>() } && self.form != Form::Direct {
            self.hashes.push(hash);
        }
        match place {
            Place::Near(index) if id < self.room => self.near.slots[index] = id as Id,
            Place::Far(vacancy) if id < self.far.room() => self.far.fill(vacancy, id as Id),
            _ => self.grow_at_once(rules),
        }
        id as Id
    }

    /// A small search's list grows in step with its table, which saves it some copying.
    #[cold]
    #[inline(never)]
    fn lengthen_list(&mut self) {
        let stored = self.list.len();
        let wanted = match self.form {
            Form::Direct => self.near.count.min(MOST_NODES_AHEAD).max(2 * stored),
            _ if stored < self.room => self.room,
            _ => room_in(self.next_size()),
        };
        if stored < Self::MOST_CACHED && size_of::<State>() <= 256 {
            (self.list).reserve_exact(wanted.min(Self::MOST_CACHED).saturating_sub(stored));
        }
    }

    /// The slots of the next near table.
    #[inline]
    fn next_size(&self) -> usize {
        match self.near.count {
            ..=512 => 8 * self.near.count,
            513..QUICK_SLOTS => QUICK_SLOTS.min(4 * self.near.count),
            slots => 2 * slots,
        }
    }

    /// Makes the first table.
    #[inline]
    pub(super) fn begin<R: Ruling<State>>(&mut self, rules: &R, guard: &Guard) {
        const FIRST_SLOTS: usize = 512;
        let first_states = if const { is_heavy::<State>() } {
            32
        } else {
            128
        };
        (self.near.count, self.room) = (FIRST_SLOTS, room_in(FIRST_SLOTS));
        if self.wants_indices(rules, guard) {
            (self.near.count, self.room, self.form) =
                (rules.index_count(), usize::MAX, Form::Direct);
        } else if const { is_heavy::<State>() } {
            self.hashes = Vec::with_capacity(first_states);
        }
        self.near.make_first(self.near.count);
        self.list = Vec::with_capacity(if size_of::<State>() <= 256 {
            first_states
        } else {
            1
        });
    }

    #[inline]
    fn wants_indices<R: Ruling<State>>(&self, rules: &R, guard: &Guard) -> bool {
        R::IS_INDEXED
            && self.form != Form::Direct
            && rules.index_count().saturating_sub(FEW_INDICES) / INDICES_PER_STATE <= self.len()
            && guard.can_spare(rules.index_count().saturating_mul(size_of::<Id>()))
    }

    fn begin_growth(&mut self) {
        let size = self.next_size();
        if size > MOST_NEAR_SLOTS {
            self.near.begin(0);
            (self.room, self.form) = (0, Form::Far);
            self.far.begin_for(self.list.len());
        } else {
            self.near.begin(size);
            self.room = room_in(size);
        }
    }

    /// Makes a larger table of every stored state.
    #[cold]
    #[inline(never)]
    fn grow_at_once(&mut self, rules: &impl Ruling<State>) {
        if self.form == Form::Near {
            self.begin_growth();
        }
        while self.take_step(rules).is_ok_and(|took_one| took_one) {}
    }

    /// Takes one short step to enlarge or replace the table, if that is due, and says so. After a
    /// step, nothing may be looked up until this gives false.
    #[inline]
    pub(super) fn grow_in_steps<R: Ruling<State>>(
        &mut self,
        rules: &R,
        guard: &Guard,
    ) -> Result<bool, BadIndex> {
        // The first step writes no memory, but `bytes` then counts all that the others will.
        if self.wants_indices(rules, guard) {
            (self.far, self.hashes) = Default::default();
            (self.room, self.form) = (usize::MAX, Form::Direct);
            self.near.begin(rules.index_count());
            return Ok(true);
        }
        if self.form == Form::Near
            && self.near.count > QUICK_SLOTS
            && 4 * self.len() > self.near.count
        {
            self.begin_growth();
            return Ok(true);
        }
        match self.form == Form::Far || self.near.is_unfinished() {
            true => self.take_step(rules),
            false => Ok(false),
        }
    }

    #[inline(never)]
    fn take_step<R: Ruling<State>>(&mut self, rules: &R) -> Result<bool, BadIndex> {
        let (list, hashes) = (&self.list[..], &self.hashes[..]);
        let hash_of = |id: Id| match const { is_heavy::<State>() } {
            true => hashes[id as usize],
            false => rules.hash(&list[id as usize].state),
        };
        match self.form {
            Form::Far => return Ok(self.far.grow_in_steps(list.len(), hash_of)),
            _ if !self.near.is_unfinished() => return Ok(false),
            Form::Direct if R::IS_INDEXED => {
                let index_of = |id: Id| Address::Index(rules.index(&list[id as usize].state));
                self.near.take_step(list.len(), index_of)?
            }
            _ => (self.near).take_step(list.len(), |id| Address::Hash(hash_of(id)))?,
        }
        Ok(true)
    }

    /// `id`, its parent, and so on back to a start.
    #[inline]
    pub fn ancestry(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| {
            Some(self.list[id as usize].link & PARENT).filter(|&parent| parent != id)
        })
    }

    /// Exceeds every limit when the ids are about to run out, so add to it with saturation.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        if self.len() > MAX_STATES {
            return usize::MAX;
        }
        let tables = self.far.bytes() + self.near.count * size_of::<Id>();
        size_of_val(&self.list[..]) + size_of_val(&self.hashes[..]) + tables
    }
}
