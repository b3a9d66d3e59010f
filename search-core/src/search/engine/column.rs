//! A cost for each stored state.

use super::Id;
use crate::search::Cost;

/// Holds wide integers in 32 bits each until one of them needs more.
#[derive(Debug)]
pub struct CostColumn<C> {
    narrow: Vec<u32>,
    wide: Vec<C>,
    widened: bool,
}

impl<C> Default for CostColumn<C> {
    fn default() -> Self {
        Self {
            narrow: Vec::new(),
            wide: Vec::new(),
            widened: false,
        }
    }
}

impl<C: Cost> CostColumn<C> {
    #[inline]
    fn is_wide(&self) -> bool {
        C::IS_FLOAT || size_of::<C>() <= size_of::<u32>() || self.widened
    }

    pub fn clear(&mut self) {
        self.narrow.clear();
        self.wide.clear();
        self.widened = false;
    }

    pub fn reserve(&mut self, states: usize) {
        if self.is_wide() {
            self.wide.reserve(states)
        } else {
            self.narrow.reserve(states)
        }
    }

    #[inline]
    pub fn get(&self, id: Id) -> C {
        if self.is_wide() {
            self.wide[id as usize]
        } else {
            C::widen(self.narrow[id as usize])
        }
    }

    #[inline]
    pub fn push(&mut self, cost: C) {
        match self.narrowed(cost) {
            Some(narrow) => self.narrow.push(narrow),
            None => self.wide.push(cost),
        }
    }

    #[inline]
    pub fn set(&mut self, id: Id, cost: C) {
        match self.narrowed(cost) {
            Some(narrow) => self.narrow[id as usize] = narrow,
            None => self.wide[id as usize] = cost,
        }
    }

    /// The narrow form of `cost`; or none, and then the column is wide.
    #[inline]
    fn narrowed(&mut self, cost: C) -> Option<u32> {
        if self.is_wide() {
            return None;
        }
        if cost.narrow().is_none() {
            self.widen();
        }
        cost.narrow()
    }

    #[cold]
    fn widen(&mut self) {
        self.wide
            .extend(self.narrow.iter().map(|&narrow| C::widen(narrow)));
        self.widened = true;
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.narrow[..]) + size_of_val(&self.wide[..])
    }
}
