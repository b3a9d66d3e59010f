//! The land: a river with two bridges, and the things that stand on its banks.

/// The map is this many cells wide and high. A cell is twice as high as it is wide.
pub const SIZE: (u8, u8) = (76, 20);
pub const RIVER: u8 = 46;
pub const BRIDGES: [u8; 2] = [4, 15];

/// A cell, which is what the planner knows a place by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Spot(pub u8, pub u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bush,
    Tree,
    Hut,
    Market,
}

#[derive(Clone, Copy, Debug)]
pub struct Thing {
    pub spot: Spot,
    pub kind: Kind,
    /// What can still be taken from a bush or a tree.
    pub stock: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Map {
    pub things: Vec<Thing>,
    /// The one of the bridges that is under water.
    pub flooded: Option<u8>,
}

pub fn distance(from: (f32, f32), to: (f32, f32)) -> f32 {
    let (across, down) = (to.0 - from.0, 2.0 * (to.1 - from.1));
    (across * across + down * down).sqrt()
}

impl Spot {
    pub fn point(self) -> (f32, f32) {
        (self.0.into(), self.1.into())
    }
}

impl Map {
    /// The length of the shortest path, and the bridge that it crosses, if any.
    pub fn path(&self, from: Spot, to: Spot) -> (f32, Option<Spot>) {
        let length = |a: Spot, b: Spot| distance(a.point(), b.point());
        if (from.0 < RIVER) == (to.0 < RIVER) {
            return (length(from, to), None);
        }
        let open = BRIDGES.into_iter().filter(|&row| self.flooded != Some(row));
        let paths = open
            .map(|row| Spot(RIVER, row))
            .map(|it| (length(from, it) + length(it, to), Some(it)));
        paths
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("one bridge is always dry")
    }

    /// The nearest other thing of each kind.
    pub fn sights(&self, from: Spot) -> impl Iterator<Item = Spot> {
        let mut nearest = [(f32::INFINITY, None); 4];
        for thing in self.things.iter().filter(|thing| thing.spot != from) {
            let (length, best) = (
                self.path(from, thing.spot).0,
                &mut nearest[thing.kind as usize],
            );
            if length < best.0 {
                *best = (length, Some(thing.spot));
            }
        }
        nearest.into_iter().filter_map(|(_, spot)| spot)
    }

    pub fn has(&self, spot: Spot) -> bool {
        self.things.iter().any(|thing| thing.spot == spot)
    }
}
