//! Many short lists in two flat arrays.

use std::ops::{Index, Range};

use crate::pace::Pace;

/// A list of lists, indexed by `u32`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lists<T> {
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self::with_capacity(0, 0)
    }
}

impl<T> Lists<T> {
    pub fn with_capacity(lists: usize, items: usize) -> Self {
        let mut starts = Vec::with_capacity(lists + 1);
        starts.push(0);
        Self {
            starts,
            items: Vec::with_capacity(items),
        }
    }

    /// Appends a list and gives its index.
    #[inline]
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) -> u32 {
        self.items.extend(list);
        self.starts.push(self.items.len() as u32);
        self.len() as u32 - 1
    }

    /// The number of lists.
    #[inline]
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// A list, if there is one with this index.
    #[inline]
    pub fn get(&self, list: u32) -> Option<&[T]> {
        ((list as usize) < self.len()).then(|| &self[list])
    }

    /// The items of all lists, in order.
    #[inline]
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// Where a list lies in [`items`](Self::items).
    #[inline]
    pub fn range(&self, list: u32) -> Range<usize> {
        self.starts[list as usize] as usize..self.starts[list as usize + 1] as usize
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len() as u32).map(|list| &self[list])
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.items)
    }
}

impl<T: Copy + Default> Lists<T> {
    /// Makes `count` lists from pairs of a list's index and an item, keeping their order.
    pub fn grouped(count: usize, pairs: impl Iterator<Item = (u32, T)> + Clone) -> Self {
        let mut starts = vec![0_u32; count + 2];
        pairs
            .clone()
            .for_each(|(list, _)| starts[list as usize + 2] += 1);
        for at in 2..starts.len() {
            starts[at] += starts[at - 1];
        }
        let mut items = vec![T::default(); starts[count + 1] as usize];
        pairs.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Like [`grouped`](Self::grouped), for so many pairs that it must pause.
    pub async fn grouped_at(pace: &Pace, count: usize, pairs: &[(u32, T)]) -> Self {
        const STRIDE: usize = 2048;
        let mut starts = vec![0_u32; count + 1];
        for pairs in pairs.chunks(STRIDE) {
            pairs.iter().for_each(|pair| starts[pair.0 as usize] += 1);
            pace.work(pairs.len() / 2).await;
        }
        for at in 1..starts.len() {
            starts[at] += starts[at - 1];
        }
        // Each entry is the end of its list, until the list has been filled from there.
        let mut items = vec![T::default(); pairs.len()];
        for pairs in pairs.rchunks(STRIDE) {
            for &(list, item) in pairs.iter().rev() {
                starts[list as usize] -= 1;
                items[starts[list as usize] as usize] = item;
            }
            pace.work(pairs.len()).await;
        }
        Self { starts, items }
    }
}

impl Lists<u32> {
    /// For each item below `count`, the indices of the lists that hold it.
    pub fn inverted(&self, count: usize) -> Self {
        let lists = self.iter().zip(0..);
        let pairs = lists.flat_map(|(items, list)| items.iter().map(move |&item| (item, list)));
        Self::grouped(count, pairs)
    }

    /// Like [`inverted`](Self::inverted), for so many items that it must pause.
    pub async fn inverted_at(&self, pace: &Pace, count: usize) -> Self {
        let mut pairs = Vec::with_capacity(self.items.len());
        for list in 0..self.len() as u32 {
            pairs.extend(self[list].iter().map(|&item| (item, list)));
            pace.work(1 + self[list].len()).await;
        }
        Self::grouped_at(pace, count, &pairs).await
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: u32) -> &[T] {
        &self.items[self.range(list)]
    }
}
