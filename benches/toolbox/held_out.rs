//! Spaces that no tuning has looked at. They show what a new problem can expect.

use crate::spaces::Space;

/// A knight crosses a board on which some squares are taken.
pub struct Knight {
    side: i16,
    is_free: Vec<bool>,
}

impl Knight {
    pub fn new(side: i16) -> Self {
        let (mut rng, squares) = (fastrand::Rng::with_seed(1), (side as usize).pow(2));
        let is_free = (0..squares).map(|square| square == squares - 1 || rng.f64() > 0.2);
        Self {
            side,
            is_free: is_free.collect(),
        }
    }
}

impl Space for Knight {
    type State = (i16, i16);
    type Cost = u32;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.is_free.len()
    }

    #[inline]
    fn index(&self, &(x, y): &(i16, i16)) -> usize {
        y as usize * self.side as usize + x as usize
    }

    fn ends(&self) -> [(i16, i16); 2] {
        [(2, 2), (self.side - 1, self.side - 1)]
    }

    #[inline]
    fn moves<'a>(
        &'a self,
        &(x, y): &(i16, i16),
    ) -> impl Iterator<Item = ((i16, i16), u32)> + use<'a> {
        const JUMPS: [(i16, i16); 8] = [
            (1, 2),
            (2, 1),
            (2, -1),
            (1, -2),
            (-1, -2),
            (-2, -1),
            (-2, 1),
            (-1, 2),
        ];
        JUMPS.iter().filter_map(move |&(dx, dy)| {
            let (to, inside) = ((x + dx, y + dy), 0..self.side);
            let is_free =
                inside.contains(&to.0) && inside.contains(&to.1) && self.is_free[self.index(&to)];
            is_free.then_some((to, 1))
        })
    }

    #[inline]
    fn estimate(&self, &(x, y): &(i16, i16)) -> u32 {
        (2 * (self.side - 1) - x - y) as u32 / 3
    }
}

/// A drone flies through a cube of air, each part of which takes its own `f32` of energy.
pub struct Voxels {
    side: u8,
    energies: Vec<f32>,
}

impl Voxels {
    pub fn new(side: u8) -> Self {
        let mut rng = fastrand::Rng::with_seed(2);
        // Such fractions add up exactly, so the libraries agree whichever path they take.
        let energies = (0..usize::from(side).pow(3)).map(|_| f32::from(rng.u16(256..1024)) / 256.0);
        Self {
            side,
            energies: energies.collect(),
        }
    }
}

impl Space for Voxels {
    type State = [u8; 3];
    type Cost = f32;
    const IS_INDEXED: bool = true;

    fn index_count(&self) -> usize {
        self.energies.len()
    }

    #[inline]
    fn index(&self, place: &[u8; 3]) -> usize {
        (place.iter()).fold(0, |index, &along| {
            index * usize::from(self.side) + usize::from(along)
        })
    }

    fn ends(&self) -> [[u8; 3]; 2] {
        [[0; 3], [self.side - 1; 3]]
    }

    #[inline]
    fn moves<'a>(&'a self, &[x, y, z]: &[u8; 3]) -> impl Iterator<Item = ([u8; 3], f32)> + use<'a> {
        const STEPS: [[i8; 3]; 6] = [
            [1, 0, 0],
            [0, 1, 0],
            [0, 0, 1],
            [-1, 0, 0],
            [0, -1, 0],
            [0, 0, -1],
        ];
        STEPS.iter().filter_map(move |&[dx, dy, dz]| {
            let to = [
                x.wrapping_add_signed(dx),
                y.wrapping_add_signed(dy),
                z.wrapping_add_signed(dz),
            ];
            (to.iter().all(|&along| along < self.side))
                .then(|| (to, self.energies[self.index(&to)]))
        })
    }

    #[inline]
    fn estimate(&self, place: &[u8; 3]) -> f32 {
        place
            .iter()
            .map(|&along| f32::from(self.side - 1 - along))
            .sum()
    }
}

/// Switch off a board of four by four lights, where a press flips a cross of them.
pub struct Lights(pub u16);

impl Lights {
    const CROSSES: [u16; 16] = {
        let (mut crosses, mut at) = ([0; 16], 0);
        while at < 16 {
            let own = 1 << at;
            crosses[at] = own | own << 4 | own >> 4 | (own << 1 & 0xeeee) | (own >> 1 & 0x7777);
            at += 1;
        }
        crosses
    };
}

impl Space for Lights {
    type State = u16;
    type Cost = u32;

    /// It holds the presses that made the start.
    fn ends(&self) -> [u16; 2] {
        let pressed = (0..16).filter(|at| self.0 >> at & 1 == 1);
        [pressed.fold(0, |lit, at| lit ^ Self::CROSSES[at]), 0]
    }

    #[inline]
    fn moves<'a>(&'a self, &lit: &u16) -> impl Iterator<Item = (u16, u32)> + use<'a> {
        Self::CROSSES.iter().map(move |cross| (lit ^ cross, 1))
    }

    #[inline]
    fn estimate(&self, lit: &u16) -> u32 {
        lit.count_ones().div_ceil(5)
    }
}

/// Pour among four jugs, of which the largest begins full, until the two largest hold half each.
/// A pour costs the water that it moves.
pub struct Jugs(pub [u32; 4]);

impl Space for Jugs {
    type State = [u32; 4];
    type Cost = u64;

    fn ends(&self) -> [[u32; 4]; 2] {
        [[self.0[0], 0, 0, 0], [self.0[0] / 2, self.0[0] / 2, 0, 0]]
    }

    #[inline]
    fn moves<'a>(&'a self, &jugs: &[u32; 4]) -> impl Iterator<Item = ([u32; 4], u64)> + use<'a> {
        (0..16).filter_map(move |pair| {
            let (from, to, mut next) = (pair / 4, pair % 4, jugs);
            let poured = jugs[from].min(self.0[to] - jugs[to]);
            next[from] -= poured;
            next[to] += poured;
            (from != to && poured > 0).then_some((next, poured.into()))
        })
    }

    #[inline]
    fn estimate(&self, jugs: &[u32; 4]) -> u64 {
        (jugs[2] + jugs[3]).into()
    }
}

/// Sort a `Vec` by swapping any two numbers, at the cost of their sum.
pub struct Swaps(Vec<u16>);

impl Swaps {
    pub fn shuffled(count: u16) -> Self {
        let mut numbers: Vec<u16> = (0..count).collect();
        fastrand::Rng::with_seed(4).shuffle(&mut numbers);
        Self(numbers)
    }
}

impl Space for Swaps {
    type State = Vec<u16>;
    type Cost = u32;

    fn ends(&self) -> [Vec<u16>; 2] {
        [self.0.clone(), (0..self.0.len() as u16).collect()]
    }

    #[inline]
    fn moves<'a>(&'a self, numbers: &Vec<u16>) -> impl Iterator<Item = (Vec<u16>, u32)> + use<'a> {
        let numbers = numbers.clone();
        let pairs = (0..numbers.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(move |(a, b)| {
            let mut next = numbers.clone();
            next.swap(a, b);
            (next, u32::from(numbers[a] + numbers[b]))
        })
    }

    #[inline]
    fn estimate(&self, numbers: &Vec<u16>) -> u32 {
        let misplaced = numbers
            .iter()
            .zip(0..)
            .filter(|&(&number, at)| number != at);
        misplaced.map(|(&number, _)| u32::from(number)).sum()
    }
}
