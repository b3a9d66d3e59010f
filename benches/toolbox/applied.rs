//! Spaces of the kinds that programs bring: graphs by index, game maps, and states that are structs
//! or vectors.

use crate::spaces::Space;

/// Junctions by index, each with roads to a few near ones. A road's cost is its length in
/// centimetres times a delay, so hardly two paths cost the same.
pub struct Roads {
    places: Vec<(f64, f64)>,
    roads: Vec<Vec<(usize, u64)>>,
}

impl Roads {
    /// Has `side` squared junctions, numbered in no order.
    pub fn new(side: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(66);
        let count = side * side;
        let mut names: Vec<usize> = (0..count).collect();
        rng.shuffle(&mut names[1..count - 1]);
        let mut map = Self {
            places: vec![(0.0, 0.0); count],
            roads: vec![Vec::new(); count],
        };
        for (cell, &name) in names.iter().enumerate() {
            let mut near = |line: usize| (line as f64 + rng.f64()) * 20_000.0;
            map.places[name] = (near(cell % side), near(cell / side));
        }
        for (cell, &from) in names.iter().enumerate() {
            let (x, y) = (cell % side, cell / side);
            for (dx, dy, chance) in [(1, 0, 0.8), (0, 1, 0.8), (1, 1, 0.2)] {
                let is_ring_road = x == 0 || y == side - 1;
                if x + dx < side && y + dy < side && (is_ring_road || rng.f64() < chance) {
                    let to = names[cell + dx + dy * side];
                    let cost = (map.distance(from, to) * (1.0 + rng.f64())) as u64 + 1;
                    map.roads[from].push((to, cost));
                    map.roads[to].push((from, cost));
                }
            }
        }
        map
    }

    #[inline]
    fn distance(&self, from: usize, to: usize) -> f64 {
        let ((x, y), (u, v)) = (self.places[from], self.places[to]);
        ((x - u) * (x - u) + (y - v) * (y - v)).sqrt()
    }
}

impl Space for Roads {
    type State = usize;
    type Cost = u64;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.places.len()
    }

    #[inline]
    fn index(&self, &place: &usize) -> usize {
        place
    }

    fn ends(&self) -> [usize; 2] {
        [0, self.places.len() - 1]
    }

    #[inline]
    fn moves<'a>(&'a self, &from: &usize) -> impl Iterator<Item = (usize, u64)> + use<'a> {
        self.roads[from].iter().copied()
    }

    #[inline]
    fn estimate(&self, &from: &usize) -> u64 {
        self.distance(from, self.places.len() - 1) as u64
    }
}

/// A game map with walls, where a straight step costs 10 and a diagonal one 14.
pub struct Dungeon {
    side: i32,
    is_open: Vec<bool>,
}

impl Dungeon {
    pub fn new(side: i32) -> Self {
        let mut rng = fastrand::Rng::with_seed(8);
        let is_corridor = |cell| cell < side || cell % side == side - 1;
        let is_open = (0..side * side).map(|cell| is_corridor(cell) || rng.f64() > 0.35);
        Self {
            side,
            is_open: is_open.collect(),
        }
    }
}

impl Space for Dungeon {
    type State = (i32, i32);
    type Cost = u32;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.is_open.len()
    }

    #[inline]
    fn index(&self, &(x, y): &(i32, i32)) -> usize {
        (y * self.side + x) as usize
    }

    fn ends(&self) -> [(i32, i32); 2] {
        [(0, 0), (self.side - 1, self.side - 1)]
    }

    #[inline]
    fn moves<'a>(
        &'a self,
        &(x, y): &(i32, i32),
    ) -> impl Iterator<Item = ((i32, i32), u32)> + use<'a> {
        crate::spaces::DIRECTIONS
            .iter()
            .filter_map(move |&(dx, dy)| {
                let (x, y, inside) = (x + dx, y + dy, 0..self.side);
                let is_open = inside.contains(&x)
                    && inside.contains(&y)
                    && self.is_open[(y * self.side + x) as usize];
                is_open.then_some(((x, y), if dx * dy == 0 { 10 } else { 14 }))
            })
    }

    #[inline]
    fn estimate(&self, &(x, y): &(i32, i32)) -> u32 {
        let (dx, dy) = (self.side - 1 - x, self.side - 1 - y);
        (10 * dx.max(dy) + 4 * dx.min(dy)) as u32
    }
}

/// Sort a `Vec` by turning over its front. The estimate counts neighbours that do not belong together.
pub struct Pancakes(Vec<u8>);

impl Pancakes {
    pub fn shuffled(count: u8) -> Self {
        Self::seeded(count, 3)
    }

    pub fn seeded(count: u8, seed: u64) -> Self {
        let mut stack: Vec<u8> = (0..count).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut stack);
        Self(stack)
    }
}

impl Space for Pancakes {
    type State = Vec<u8>;
    type Cost = u32;

    fn ends(&self) -> [Vec<u8>; 2] {
        [self.0.clone(), (0..self.0.len() as u8).collect()]
    }

    #[inline]
    fn moves<'a>(&'a self, stack: &Vec<u8>) -> impl Iterator<Item = (Vec<u8>, u32)> + use<'a> {
        let copies = std::iter::repeat_n(stack.clone(), stack.len() - 1);
        copies.zip(2..).map(|(mut next, count)| {
            next[..count].reverse();
            (next, 1)
        })
    }

    #[inline]
    fn estimate(&self, stack: &Vec<u8>) -> u32 {
        let gaps = stack
            .windows(2)
            .filter(|pair| pair[0].abs_diff(pair[1]) > 1);
        gaps.count() as u32 + u32::from(usize::from(stack[stack.len() - 1]) + 1 != stack.len())
    }
}

/// Visit every town once, by the shortest way: wide branching, and a struct of 40 bytes.
pub struct Errands {
    towns: usize,
    distances: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Round {
    town: usize,
    to_visit: [bool; 24],
    left: usize,
}

impl Errands {
    pub fn new(towns: usize) -> Self {
        let mut rng = fastrand::Rng::with_seed(9);
        Self {
            towns,
            distances: (0..towns * towns).map(|_| rng.u32(500..5000)).collect(),
        }
    }
}

impl Space for Errands {
    type State = Round;
    type Cost = u32;

    /// The last town is the last stop.
    fn ends(&self) -> [Round; 2] {
        let last = self.towns - 1;
        [(0, last), (last, 0)].map(|(town, left)| Round {
            town,
            to_visit: std::array::from_fn(|other| (1..=left).contains(&other)),
            left,
        })
    }

    #[inline]
    fn moves<'a>(&'a self, &round: &Round) -> impl Iterator<Item = (Round, u32)> + use<'a> {
        let towns = 1..self.towns - usize::from(round.left > 1);
        let open = towns.filter(move |&town| round.to_visit[town]);
        open.map(move |town| {
            let mut next = round;
            (next.town, next.to_visit[town], next.left) = (town, false, round.left - 1);
            (next, self.distances[round.town * self.towns + town])
        })
    }

    #[inline]
    fn estimate(&self, round: &Round) -> u32 {
        500 * round.left as u32
    }
}

/// Points that are each linked to 50 others anywhere, at `f32` costs.
pub struct Network(Vec<[(u32, f32); 50]>);

impl Network {
    pub fn new(points: u32) -> Self {
        let mut rng = fastrand::Rng::with_seed(50);
        // Sixty-fourths add up exactly, so the libraries agree whichever path they take.
        let mut link = |_| (rng.u32(..points), f32::from(rng.u16(64..6400)) / 64.0);
        Self(
            (0..points)
                .map(|_| std::array::from_fn(&mut link))
                .collect(),
        )
    }
}

impl Space for Network {
    type State = u32;
    type Cost = f32;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn index(&self, &point: &u32) -> usize {
        point as usize
    }

    fn ends(&self) -> [u32; 2] {
        [0, 1]
    }

    #[inline]
    fn moves<'a>(&'a self, &point: &u32) -> impl Iterator<Item = (u32, f32)> + use<'a> {
        self.0[point as usize].iter().copied()
    }

    fn estimate(&self, _: &u32) -> f32 {
        0.0
    }
}
