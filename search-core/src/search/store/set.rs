//! States, each stored once and known by an id.

use crate::search::engine::{Id, IdTable, Vacancy};
use crate::search::footprint::is_heavy;
use crate::search::rules::Ruling;

pub struct StateSet<State> {
    pub states: Vec<State>,
    /// Kept only for heavy states, for when the table grows.
    hashes: Vec<u32>,
    pub table: IdTable,
}

impl<State> Default for StateSet<State> {
    #[inline]
    fn default() -> Self {
        Self {
            states: Vec::new(),
            hashes: Vec::new(),
            table: IdTable::default(),
        }
    }
}

impl<State> StateSet<State> {
    /// Whether a state is slow to copy and to hash.
    pub const IS_HEAVY: bool = is_heavy::<State>();

    /// The table, and what gives it the hash of each state.
    #[inline]
    fn table_and_hashes(
        &mut self,
        rules: &impl Ruling<State>,
    ) -> (&mut IdTable, impl Fn(Id) -> u32) {
        let (states, hashes) = (&self.states, &self.hashes);
        (&mut self.table, |id| match Self::IS_HEAVY {
            true => hashes[id as usize],
            false => rules.hash(&states[id as usize]),
        })
    }

    /// See [`IdTable::grow_in_steps`].
    #[inline]
    pub fn grow_in_steps(&mut self, rules: &impl Ruling<State>) -> bool {
        let stored = self.states.len();
        let (table, hash_of) = self.table_and_hashes(rules);
        table.grow_in_steps(stored, hash_of)
    }

    /// Makes room for one more state, and files its id.
    #[cold]
    #[inline(never)]
    fn grow_and_file(&mut self, hash: u32, rules: &impl Ruling<State>) {
        let stored = self.states.len();
        let (table, hash_of) = self.table_and_hashes(rules);
        table.reserve(stored, 1, hash_of);
        table.insert_new(hash, stored as Id);
        // One step to the size of a small search saves it some copying.
        let first_states = if Self::IS_HEAVY { 16 } else { 128 };
        let more = self.table.room().min(first_states).saturating_sub(stored);
        self.states.reserve(more);
        self.hashes.reserve(if Self::IS_HEAVY { more } else { 0 });
    }

    #[inline]
    pub fn find(&self, state: &State, rules: &impl Ruling<State>) -> Option<Id> {
        self.table
            .find(rules.hash(state), |id| {
                rules.same(&self.states[id as usize], state)
            })
            .ok()
    }

    /// The id of `state`, which is stored after a call of `on_new` if it is new.
    #[inline(always)]
    pub fn intern(
        &mut self,
        state: State,
        hash: u32,
        rules: &impl Ruling<State>,
        on_new: impl FnOnce(&State),
    ) -> Id {
        let found = self
            .table
            .find(hash, |id| rules.same(&self.states[id as usize], &state));
        found.unwrap_or_else(
            #[inline(always)]
            |vacancy| {
                on_new(&state);
                self.add(state, hash, vacancy, rules)
            },
        )
    }

    /// [`Self::intern`] for a copy of `state`, tuned for a table that is seldom large.
    #[inline(always)]
    pub fn intern_copy(&mut self, state: &State, rules: &impl Ruling<State>) -> Id
    where
        State: Clone,
    {
        let (hash, states) = (rules.hash(state), &self.states[..]);
        if self.table.is_large() {
            return self.intern_aside(state.clone(), rules);
        }
        let is_it = |id| rules.same(&states[id as usize], state);
        match self.table.find_by_slot(hash, states.len(), is_it) {
            Ok(id) => id,
            Err(vacancy) => self.add(state.clone(), hash, vacancy, rules),
        }
    }

    #[cold]
    #[inline(never)]
    fn intern_aside(&mut self, state: State, rules: &impl Ruling<State>) -> Id {
        let hash = rules.hash(&state);
        self.intern(state, hash, rules, |_| ())
    }

    #[inline(always)]
    fn add(&mut self, state: State, hash: u32, vacancy: Vacancy, rules: &impl Ruling<State>) -> Id {
        let id = self.states.len() as Id;
        if self.states.len() < self.table.room() {
            self.table.fill(vacancy, id);
        } else {
            self.grow_and_file(hash, rules);
        }
        self.states.push(state);
        if Self::IS_HEAVY {
            self.hashes.push(hash);
        }
        id
    }

    /// Returns whether `state` was new.
    pub fn insert(&mut self, state: &State, rules: &impl Ruling<State>) -> bool
    where
        State: Clone,
    {
        let stored = self.states.len();
        self.intern(state.clone(), rules.hash(state), rules, |_| ()) as usize == stored
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.states[..]) + size_of_val(&self.hashes[..]) + self.table.bytes()
    }
}
