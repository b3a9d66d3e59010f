//! The colony with all its entities in the problem, and under a budget for each frame.

use std::sync::Arc;
use std::task::Poll;
use std::time::{Duration, Instant};

use fastrand::Rng;
use search_core::prelude::*;

use crate::colony::{Anywhere, Map, Nearby, Tabled, Villager};
use crate::time;

const BUDGET: Duration = Duration::from_millis(2);
const FRAMES: usize = 1000;

pub fn world(entities: usize, side: f32, villagers: usize) -> (Arc<Map>, Vec<Villager>) {
    let mut rng = Rng::with_seed(1);
    let map = Arc::new(Map::random(entities, side, &mut rng));
    (
        map,
        (0..villagers)
            .map(|_| Villager::random(side, &mut rng))
            .collect(),
    )
}

/// Prints the mean time and the longest, and the mean cost.
fn row(name: &str, crowd: &[Villager], plan: impl Fn(&Villager) -> Result<u64, NoPlan>) {
    let (mut total, mut longest) = (0, Duration::ZERO);
    for villager in crowd {
        let began = Instant::now();
        total += plan(villager).expect("there is food");
        longest = longest.max(began.elapsed());
    }
    let (mean, cost) = (time(crowd, plan) / 1e3, total as f64 / crowd.len() as f64);
    println!(
        "| {name} | {mean:.3} | {:.3} | {cost:.1} |",
        longest.as_secs_f64() * 1e3
    );
}

pub fn crowds() {
    println!(
        "| Problem and planner | Mean, ms | Longest, ms | Mean cost |\n| --- | ---: | ---: | ---: |"
    );
    let (map, crowd) = world(100, 100.0, 100);
    let shared = Tabled::new(&map).expect("it is sound");
    row(
        "100 entities, a shared problem with a table, `optimal`",
        &crowd,
        |me| {
            let own = shared.sensed(me, map.closest(me.position, None).id);
            Ok(own.expect("it is sound").solve()?.cost())
        },
    );
    row("100 entities, `new` and `optimal`", &crowd, |me| {
        Ok(Anywhere::new(&map, &map.things, me)
            .expect("it is sound")
            .solve()?
            .cost())
    });
    let cases = [
        ("as dense", 1000.0, "fast", Planner::fast()),
        ("as dense", 1000.0, "optimal", Planner::optimal()),
        ("100 times as dense", 100.0, "fast", Planner::fast()),
    ];
    for (density, side, name, planner) in cases {
        let (map, crowd) = world(10_000, side, 40);
        row(
            &format!("10,000 entities, {density}, 8 candidates, `new` and `{name}`"),
            &crowd,
            |me| {
                let problem = Nearby::new(&map, &map.things, me).expect("it is sound");
                Ok(planner.run(&problem)?.cost())
            },
        );
    }
}

/// Runs frames, before each of which an entity respawns and the mud changes. `think` works for
/// about as long as it is told to, and says whether that gave a plan.
fn play(
    name: &str,
    (mut map, crowd): (Arc<Map>, Vec<Villager>),
    mut think: impl FnMut(&Arc<Map>, &Villager, Duration) -> bool,
) {
    let (mut rng, mut plans, mut times) = (Rng::with_seed(2), 0, Vec::new());
    for _ in 0..FRAMES {
        let (mut things, at) = (map.things.clone(), rng.usize(..map.things.len()));
        things[at].id.generation += 1;
        things[at].position = (map.side * rng.f32(), map.side * rng.f32());
        map = Arc::new(Map::new(things, 1.0 + rng.f32(), map.side));
        let began = Instant::now();
        while let Some(left) = BUDGET.checked_sub(began.elapsed()) {
            plans += usize::from(think(&map, &crowd[plans % crowd.len()], left));
        }
        times.push(began.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    let within = times.iter().filter(|&&time| time <= 2.4).count();
    let (rate, share) = (
        plans as f64 / FRAMES as f64,
        100.0 * within as f64 / FRAMES as f64,
    );
    println!(
        "| {name} | {rate:.1} | {share:.1}% | {:.2} |",
        times[FRAMES * 99 / 100]
    );
}

/// Advances a run, which is begun if there is none, and says whether it has ended.
fn advance<P: Planning>(
    run: &mut Option<PlannerRun<P>>,
    left: Duration,
    problem: impl FnOnce() -> P,
) -> bool {
    let began = Instant::now();
    let own = run.get_or_insert_with(|| Planner::optimal().start(&problem()));
    let has_ended = own
        .advance_for(left.saturating_sub(began.elapsed()))
        .is_ready();
    run.take_if(|_| has_ended).is_some()
}

pub fn frames() {
    println!(
        "| Frames of 2 ms | Plans in each | Within 2.4 ms | 99th percentile, ms |\n| --- | ---: | ---: | ---: |"
    );
    let mut run = None;
    play(
        "100 entities, a problem for each request",
        world(100, 100.0, 500),
        |map, me, left| {
            advance(&mut run, left, || {
                Anywhere::new(map, &map.things, me).expect("it is sound")
            })
        },
    );
    let mut run = None;
    play(
        "1,000 entities, 8 candidates, a problem for each request",
        world(1000, 316.0, 500),
        |map, me, left| {
            advance(&mut run, left, || {
                Nearby::new(map, &map.things, me).expect("it is sound")
            })
        },
    );

    // A quarter of each frame goes on building the next problem, while the last one serves.
    let (mut run, mut building, mut shared, mut frame) = (None, None, None, None::<Arc<Map>>);
    play(
        "100 entities, a shared problem from `building`",
        world(100, 100.0, 500),
        |map, me, left| {
            if frame
                .replace(Arc::clone(map))
                .is_none_or(|last| !Arc::ptr_eq(&last, map))
            {
                let begin = || {
                    (
                        Anywhere::building(map, &map.things, me).expect("it is sound"),
                        Arc::clone(map),
                    )
                };
                let (next, seen) = building.get_or_insert_with(begin);
                if let Poll::Ready(problem) = next.advance_for(left / 4) {
                    shared = Some((problem.expect("it is sound"), Arc::clone(seen)));
                    building = None;
                }
                return false;
            }
            shared.as_ref().is_some_and(|(problem, seen)| {
                let sensed = || problem.sensed(me, seen.closest(me.position, None).id);
                advance(&mut run, left, || sensed().expect("it is sound"))
            })
        },
    );
}

/// Replans a shared problem from its own start, and from the states on the way from there.
pub fn own_start() {
    println!(
        "| Replanning | From its own start, µs | From later states, µs |\n| --- | ---: | ---: |"
    );
    for entities in [6, 100] {
        let (map, crowd) = world(entities, 100.0, 1);
        let problem = Anywhere::new(&map, &map.things, &crowd[0]).expect("it is sound");
        let plan = problem.solve().expect("there is food");
        let replan = |state: &State| {
            problem
                .starting_at(state)
                .expect("it is sound")
                .solve()
                .map(|it| it.cost())
        };
        let (first, later) = plan.states()[..plan.len()].split_at(1);
        println!(
            "| {entities} entities | {:.2} | {:.2} |",
            time(first, replan),
            time(later, replan)
        );
    }
}
