//! Times `new` and one plan, with nothing warm but the process, against searches written by hand.
//!
//!     cargo bench --bench cold [-- agents|crowds|frames|start]

mod colony;
mod crowds;
mod soldier;
mod thief;
mod trader;

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;

/// Each agent is timed on this many worlds, for at least this long.
const WORLDS: usize = 100;
const LEAST_TIME: Duration = Duration::from_millis(300);

/// One request for a plan.
trait Agent {
    const NAME: &str;

    fn random(rng: &mut Rng) -> Self;

    /// The cost of the plan that `new` and `solve` give.
    fn planned(&self) -> Option<u64>;

    fn by_hand(&self) -> Option<u64>;
}

/// The mean microseconds that `plan` takes for each of the requests.
#[inline(never)]
fn time<T, R>(requests: &[T], plan: impl Fn(&T) -> R) -> f64 {
    let (began, mut rounds) = (Instant::now(), 0);
    while rounds == 0 || began.elapsed() < LEAST_TIME {
        requests
            .iter()
            .for_each(|it| _ = black_box(plan(black_box(it))));
        rounds += 1;
    }
    began.elapsed().as_secs_f64() * 1e6 / (rounds * requests.len()) as f64
}

/// Prints a row, and gives our time as a multiple of the rival's.
fn race<A: Agent>() -> f64 {
    let mut rng = Rng::with_seed(1);
    let agents: Vec<_> = (0..WORLDS).map(|_| A::random(&mut rng)).collect();
    for agent in &agents {
        assert_eq!(agent.planned(), agent.by_hand(), "both are optimal");
    }
    let (ours, theirs) = (time(&agents, A::planned), time(&agents, A::by_hand));
    println!(
        "| {} | {ours:.1} | {theirs:.1} | {:.2} |",
        A::NAME,
        ours / theirs
    );
    ours / theirs
}

fn agents() {
    println!(
        "| Agent | `new` and `solve`, µs | By hand, µs | Ratio |\n| --- | ---: | ---: | ---: |"
    );
    let ratios = [
        race::<colony::Nearest>(),
        race::<soldier::Soldier>(),
        race::<thief::Thief>(),
        race::<trader::Trader>(),
    ];
    let mean = ratios
        .iter()
        .product::<f64>()
        .powf(1.0 / ratios.len() as f64);
    println!("| Geometric mean | | | {mean:.2} |");
}

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|it| !it.starts_with('-'))
        .collect();
    let parts: [(&str, fn()); 4] = [
        ("agents", agents),
        ("crowds", crowds::crowds),
        ("frames", crowds::frames),
        ("start", crowds::own_start),
    ];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            part();
            println!();
        }
    }
}
