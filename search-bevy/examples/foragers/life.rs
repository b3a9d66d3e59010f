//! What a forager can do, and how it sees the land.

use bevy_ecs::prelude::*;
use search_bevy::prelude::*;

use crate::land::{Body, Kind, Position, Site};

/// A forager knows this many of the nearest sites of each kind.
const KNOWN: usize = 2;

ops! {
    pub mod life {
        type Place = Entity;
        state {
            at: Place;
            tree(Place); bush(Place); camp(Place);
            distance(Place, Place): i64;
            wood: i64; berries: i64;
            stew; fed;
        }

        op walk(to: Place) { pre: at != to; set: at = to; cost: distance(at, to); }
        op chop(site: Place) { pre: at == site, tree(site), wood < 2; set: wood += 1; cost: 4; }
        op pick(site: Place) { pre: at == site, bush(site), berries < 3; set: berries += 1; cost: 2; }
        op cook(site: Place) {
            pre: at == site, camp(site), wood >= 2, berries >= 3;
            set: wood -= 2, berries -= 3;
            add: stew;
            cost: 5;
        }
        op eat() { pre: stew; del: stew; add: fed; }
    }
}

/// The places that a forager knows. The open ground that it stands on has its own entity, and no kind.
pub struct View {
    pub places: Vec<(Entity, Option<Kind>, Position)>,
    /// The position of the one where it is.
    pub here: usize,
}

impl View {
    pub fn new(forager: Entity, body: &Body, sites: &Query<(Entity, &Site)>) -> Self {
        let mut nearest = [[(u32::MAX, None); KNOWN]; Kind::ALL.len()];
        for (entity, site) in sites {
            let (best, distance) = (&mut nearest[site.kind as usize], body.at.distance(site.at));
            if distance < best[KNOWN - 1].0 {
                best[KNOWN - 1] = (distance, Some((entity, Some(site.kind), site.at)));
                best.sort_by_key(|it| it.0);
            }
        }
        let mut places: Vec<_> = nearest.iter().flatten().filter_map(|it| it.1).collect();
        let here = places.iter().position(|it| Some(it.0) == body.site);
        let here = here.unwrap_or_else(|| {
            places.push((forager, None, body.at));
            places.len() - 1
        });
        Self { places, here }
    }
}

problem! {
    pub struct Meal(view: &View, body: &Body) for life {
        objects { Place: view.places.iter().map(|place| place.0); }
        init: at = view.places[view.here].0, wood = body.wood, berries = body.berries,
            if body.has_stew { stew }
            for &(place, kind, position) in &view.places {
                match kind {
                    Some(Kind::Tree) => tree(place),
                    Some(Kind::Bush) => bush(place),
                    Some(Kind::Camp) => camp(place),
                    None => {}
                }
                for &(other, _, there) in &view.places {
                    distance(place, other) = i64::from(position.distance(there)) + 1
                }
            };
        goal: fed;
    }
}

pub fn read(
    In(forager): In<Entity>,
    bodies: Query<&Body>,
    sites: Query<(Entity, &Site)>,
) -> Result<Meal> {
    let body = bodies.get(forager)?;
    Ok(Meal::new(&View::new(forager, body, &sites), body)?)
}

pub fn act(mut foragers: Query<(&mut Doing<Meal>, &mut Body)>, mut sites: Query<&mut Site>) {
    for (mut doing, mut body) in &mut foragers {
        match body.carry_out(doing.action(), &mut sites) {
            Some(true) => doing.finish(),
            Some(false) => doing.fail(),
            None => {}
        }
    }
}
