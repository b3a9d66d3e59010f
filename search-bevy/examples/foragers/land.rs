//! The game: trees and bushes that are used up and grow elsewhere, and the bodies of the foragers.

use bevy_ecs::prelude::*;
use fastrand::Rng;

use crate::life::life::Action;

const SIZE: i32 = 100;
const SITES_OF_A_KIND: usize = 30;
const STOCK: u32 = 25;
/// In each frame, a storm takes a plant with this chance.
const STORMS: f64 = 0.2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position(i32, i32);

impl Position {
    fn random(rng: &mut Rng) -> Self {
        Self(rng.i32(0..SIZE), rng.i32(0..SIZE))
    }

    /// The number of steps, which may be diagonal.
    pub fn distance(self, to: Self) -> u32 {
        self.0.abs_diff(to.0).max(self.1.abs_diff(to.1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tree,
    Bush,
    Camp,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Tree, Self::Bush, Self::Camp];
}

#[derive(Component)]
pub struct Site {
    pub kind: Kind,
    pub at: Position,
    stock: u32,
}

#[derive(Component)]
pub struct Body {
    pub at: Position,
    /// The site that it has walked up to.
    pub site: Option<Entity>,
    pub wood: i64,
    pub berries: i64,
    pub has_stew: bool,
    pub meals: u32,
}

#[derive(Resource)]
pub struct Chance(pub Rng);

impl Body {
    pub fn new(rng: &mut Rng) -> Self {
        Self {
            at: Position::random(rng),
            site: None,
            wood: 0,
            berries: 0,
            has_stew: false,
            meals: 0,
        }
    }

    /// Goes on with an action for a frame. Once that has ended, it says whether it worked.
    pub fn carry_out(&mut self, action: &Action, sites: &mut Query<&mut Site>) -> Option<bool> {
        let mut take = |site| {
            let site = sites.get_mut(site).ok().filter(|site| site.stock > 0);
            site.map(|mut site| site.stock -= 1).is_some()
        };
        match *action {
            Action::Walk { to } => {
                let Ok(&Site {
                    at: Position(x, y), ..
                }) = sites.get(to)
                else {
                    return Some(false);
                };
                self.at.0 += (x - self.at.0).signum();
                self.at.1 += (y - self.at.1).signum();
                self.site = (self.at == Position(x, y)).then_some(to);
                return self.site.map(|_| true);
            }
            Action::Chop { site } if take(site) => self.wood += 1,
            Action::Pick { site } if take(site) => self.berries += 1,
            Action::Chop { .. } | Action::Pick { .. } => return Some(false),
            Action::Cook { .. } => {
                (self.wood, self.berries, self.has_stew) = (self.wood - 2, self.berries - 3, true);
            }
            Action::Eat => (self.has_stew, self.meals) = (false, self.meals + 1),
        }
        Some(true)
    }
}

/// Despawns the plants that are used up or blown down, and spawns as many new ones.
pub fn grow(sites: Query<(Entity, &Site)>, mut chance: ResMut<Chance>, mut commands: Commands) {
    let (rng, mut counts) = (&mut chance.0, [0; Kind::ALL.len()]);
    for (entity, site) in &sites {
        let is_hit = site.kind != Kind::Camp && rng.f64() < STORMS / (2 * SITES_OF_A_KIND) as f64;
        if site.stock == 0 || is_hit {
            commands.entity(entity).despawn();
        } else {
            counts[site.kind as usize] += 1;
        }
    }
    for kind in Kind::ALL {
        for _ in counts[kind as usize]..SITES_OF_A_KIND {
            commands.spawn(Site {
                kind,
                at: Position::random(rng),
                stock: STOCK,
            });
        }
    }
}
