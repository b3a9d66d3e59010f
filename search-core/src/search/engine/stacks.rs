//! Many small stacks of ids in one allocation.

use super::Id;

/// Words in a chunk. The first links to the chunk below; the rest hold ids.
const CHUNK: u32 = 8;

/// One stack: the position of its top in the pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stack(u32);

impl Stack {
    /// Looks like a full chunk, so that a push has one case to test for.
    pub const EMPTY: Self = Self(u32::MAX);

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }
}

#[derive(Debug)]
pub(super) struct Pool {
    words: Vec<u32>,
    /// The start of the first free chunk, which links to the next.
    free: u32,
}

const NO_CHUNK: u32 = u32::MAX;

impl Default for Pool {
    #[inline]
    fn default() -> Self {
        Self {
            words: Vec::new(),
            free: NO_CHUNK,
        }
    }
}

impl Pool {
    #[inline]
    pub fn clear(&mut self) {
        self.words.clear();
        self.free = NO_CHUNK;
    }

    pub fn reserve(&mut self, chunks: usize) {
        self.words.reserve(chunks * CHUNK as usize);
    }

    #[inline]
    pub fn push(&mut self, stack: &mut Stack, id: Id) {
        if stack.0 % CHUNK == CHUNK - 1 {
            let chunk = self.allocate();
            self.words[chunk as usize] = stack.0;
            stack.0 = chunk;
        }
        stack.0 += 1;
        self.words[stack.0 as usize] = id;
    }

    #[inline]
    fn allocate(&mut self) -> u32 {
        let chunk = self.free;
        if chunk == NO_CHUNK {
            self.words.extend_from_slice(&[0; CHUNK as usize]);
            return self.words.len() as u32 - CHUNK;
        }
        self.free = self.words[chunk as usize];
        chunk
    }

    /// `stack` must not be empty.
    #[inline]
    pub fn pop(&mut self, stack: &mut Stack) -> Id {
        let id = self.words[stack.0 as usize];
        stack.0 -= 1;
        if stack.0.is_multiple_of(CHUNK) {
            let chunk = stack.0;
            stack.0 = std::mem::replace(&mut self.words[chunk as usize], self.free);
            self.free = chunk;
        }
        id
    }

    /// The ids of `stack`, from the top down.
    pub fn iter(&self, mut stack: Stack) -> impl Iterator<Item = Id> {
        std::iter::from_fn(move || {
            let id = *self.words.get(stack.0 as usize)?;
            stack.0 -= 1;
            if stack.0.is_multiple_of(CHUNK) {
                stack.0 = self.words[stack.0 as usize];
            }
            Some(id)
        })
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..])
    }
}
