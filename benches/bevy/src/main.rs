//! The foragers of the example, each of which asks for a new plan as soon as it has one. Both
//! planners get the same game, the same view of it, and the same time in each frame on one thread.

#[allow(dead_code)]
#[path = "../../../search-bevy/examples/foragers/land.rs"]
mod land;
#[path = "../../../search-bevy/examples/foragers/life.rs"]
mod life;
mod peer;

use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use fastrand::Rng;
use search_bevy::prelude::*;

use land::{Body, Chance, Site};
use life::{Meal, View};

const FORAGERS: usize = 1000;
const BUDGET: Duration = Duration::from_millis(2);
const FRAMES: u32 = 1000;

#[derive(Resource, Default)]
struct Plans(usize);

fn game<B: Bundle>(mind: impl Fn() -> B) -> App {
    let (mut app, mut rng) = (App::new(), Rng::with_seed(7));
    for _ in 0..FORAGERS {
        app.world_mut().spawn((mind(), Body::new(&mut rng)));
    }
    app.insert_resource(Chance(rng))
        .init_resource::<Plans>()
        .add_systems(Startup, land::grow)
        .add_systems(PostUpdate, land::grow);
    app
}

fn ours() -> App {
    // After a restart no plan is kept, so each decision is a new plan for a new problem.
    let restart = |mut agents: Query<&mut Agent<Meal>>| {
        for mut agent in agents.iter_mut().filter(|agent| !agent.is_planning()) {
            agent.restart();
        }
    };
    let count = |stats: Res<PlanningStats>, mut plans: ResMut<Plans>| plans.0 += stats.decisions;
    let mut app = game(Agent::<Meal>::new);
    app.add_plugins(PlanningPlugin::<Meal>::new(life::read))
        .insert_resource(PlanningBudget::per_frame(BUDGET))
        .add_systems(Update, (life::act, restart, count));
    app
}

fn theirs() -> App {
    let mut app = game(peer::Doing::default);
    app.add_systems(PreUpdate, peer::think)
        .add_systems(Update, peer::act);
    app
}

/// Checks that both planners are given the same problem, by the costs of their plans.
fn compare(bodies: Query<(Entity, &Body)>, sites: Query<(Entity, &Site)>) {
    for (forager, body) in bodies.iter().step_by(10) {
        let view = View::new(forager, body, &sites);
        let plan = Meal::new(&view, body).unwrap().solve().unwrap();
        assert_eq!(plan.cost(), peer::plan(&view, body).1 as u64);
    }
}

fn main() {
    println!("| Planner | Plans a frame | Whole frame |\n| --- | ---: | ---: |");
    let [ours, theirs] = [("search-bevy", ours()), ("dogoap", theirs())].map(|(name, mut app)| {
        let began = Instant::now();
        (0..FRAMES).for_each(|_| app.update());
        let frame = began.elapsed() / FRAMES;
        let plans = app.world().resource::<Plans>().0 as f64 / f64::from(FRAMES);
        println!("| `{name}` | {plans:.1} | {frame:.2?} |");
        app.world_mut().run_system_cached(compare).unwrap();
        plans
    });
    println!("\n{:.1} times as many", ours / theirs);
}
