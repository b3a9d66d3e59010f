//! A thousand foragers cook one meal after another, among trees and bushes that spawn and vanish.
//! It needs no window.
//!
//!     cargo run --release -p search-bevy --example foragers

mod land;
mod life;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use fastrand::Rng;
use search_bevy::prelude::*;

use land::{Body, Chance};
use life::Meal;

const FORAGERS: usize = 1000;

/// How many actions have ended, by their `Outcome`.
#[derive(Resource, Default)]
struct Tally([u32; 4]);

fn game(budget: PlanningBudget) -> App {
    let (mut app, mut rng) = (App::new(), Rng::with_seed(7));
    app.add_plugins(PlanningPlugin::<Meal>::new(life::read))
        .insert_resource(budget)
        .init_resource::<Tally>()
        .add_systems(Startup, land::grow)
        .add_systems(Update, (life::act, land::grow).chain())
        .add_observer(|ended: On<ActionEnded<Meal>>, mut tally: ResMut<Tally>| {
            tally.0[ended.outcome as usize] += 1;
        });
    for _ in 0..FORAGERS {
        app.world_mut()
            .spawn((Agent::<Meal>::new(), Body::new(&mut rng)));
    }
    app.insert_resource(Chance(rng));
    app
}

fn meals(world: &mut World) -> Vec<u32> {
    let mut bodies = world.query::<&Body>();
    bodies.iter(world).map(|body| body.meals).collect()
}

fn main() {
    let mut app = game(PlanningBudget::default().on_task_pool());
    println!("Frame  Meals  Finished  Failed  Target gone  Interrupted  Waiting  Planning");
    for frame in (100..=1000).step_by(100) {
        (0..100).for_each(|_| app.update());
        let meals: u32 = meals(app.world_mut()).iter().sum();
        let [finished, failed, gone, interrupted] = app.world().resource::<Tally>().0;
        let PlanningStats { waiting, time, .. } = app.world().resource();
        println!(
            "{frame:5}  {meals:5}  {finished:8}  {failed:6}  {gone:11}  {interrupted:11}  {waiting:7}  {time:8.1?}"
        );
    }
}

#[test]
fn foragers_eat_while_their_targets_vanish() {
    let mut app = game(PlanningBudget::UNLIMITED.on_task_pool());
    // Between planning and the game's own systems, no action may name a site that is gone.
    let check = |agents: Query<(&Agent<Meal>, Option<&Doing<Meal>>)>, sites: Query<&land::Site>| {
        use life::life::Action::{Chop, Cook, Eat, Pick, Walk};
        for (agent, doing) in &agents {
            match *doing.unwrap_or_else(|| panic!("{agent:?}")).action() {
                Walk { to: site } | Chop { site } | Pick { site } | Cook { site } => {
                    assert!(sites.contains(site));
                }
                Eat => {}
            }
        }
    };
    app.add_systems(PreUpdate, check.after(PlanningSystems::Plan));
    (0..40).for_each(|_| app.update());
    let fed = meals(app.world_mut())
        .into_iter()
        .filter(|&meals| meals > 0)
        .count();
    assert!(fed > FORAGERS / 10, "{fed}");
    assert!(app.world().resource::<Tally>().0[Outcome::TargetGone as usize] > 100);
}
