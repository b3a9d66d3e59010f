//! Times the Blocks, Depot and Satellite tasks of a suite as PDDL and as macros, building included.
//!
//! `cargo bench --bench forms -- fast|optimal SUITE.tsv TASKS [SECONDS]`

mod data;
mod domains;

use std::error::Error;
use std::path::Path;
use std::time::{Duration, Instant};

use data::Data;
use domains::{Blocks, Depot, Satellite};
use search_core::Situation;
use search_core::pddl::{self, Source};
use search_core::prelude::*;

const USAGE: &str = "usage: forms fast|optimal SUITE.tsv TASKS [SECONDS]";
/// Each task is repeated for this long, and the best time of each form counts.
const REPEAT_FOR: Duration = Duration::from_millis(600);

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Seconds and cost, unless the time limit was reached.
type Timing = Option<(f64, u64)>;

fn time<P: Planning>(planner: &Planner, build: impl Fn() -> Outcome<P>) -> Outcome<Timing> {
    let began = Instant::now();
    let problem = build()?;
    let result = planner.run(&problem);
    let seconds = began.elapsed().as_secs_f64();
    match result {
        Ok(plan) => Ok(Some((seconds, problem.validate(plan.actions())?))),
        Err(NoPlan::Stopped(_)) => Ok(None),
        Err(other) => Err(other.into()),
    }
}

fn main() -> Outcome<()> {
    let args: Vec<_> = std::env::args().filter(|arg| arg != "--bench").collect();
    let [_, mode, suite, tasks, rest @ ..] = &args[..] else {
        eprintln!("{USAGE}");
        return Ok(());
    };
    let planner = match mode.as_str() {
        "fast" => Planner::fast(),
        "optimal" => Planner::optimal(),
        _ => return Err(USAGE.into()),
    };
    let limit = rest.first().map_or(Ok(2.0), |seconds| seconds.parse())?;
    let planner = planner.time_limit(Duration::try_from_secs_f64(limit)?);

    let mut ratios = Vec::new();
    println!("task\tPDDL (ms)\tmacros (ms)\tratio\tPDDL cost\tmacros cost");
    for row in std::fs::read_to_string(suite)?.lines().skip(1) {
        let [domain, problem, ..] = row.split('\t').collect::<Vec<_>>()[..] else {
            continue;
        };
        let time_macros: fn(&Planner, &Data) -> _ = match domain.split('/').next() {
            Some("blocks") => |planner, data| time(planner, || Ok(Blocks::new(data)?)),
            Some("depot") => |planner, data| time(planner, || Ok(Depot::new(data)?)),
            Some("satellite") => |planner, data| time(planner, || Ok(Satellite::new(data)?)),
            _ => continue,
        };
        let open = |name| Source::open(Path::new(tasks).join(name));
        let instance = pddl::read(&open(domain)?, &open(problem)?)?;
        let data = Data::new(&instance).ok_or("the goal is not a list of facts")?;

        let (began, mut best) = (Instant::now(), None);
        while began.elapsed() < REPEAT_FOR {
            let as_pddl = time(&planner, || Ok(Situation::new(instance.clone())?))?;
            if let (Some(one), Some(other)) = (as_pddl, time_macros(&planner, &data)?) {
                let (first, second) = best.get_or_insert((one, other));
                (first.0, second.0) = (first.0.min(one.0), second.0.min(other.0));
            }
        }
        let Some(((as_pddl, pddl_cost), (as_macros, macro_cost))) = best else {
            println!("{problem}\tout of time");
            continue;
        };
        let (one, other, ratio) = (1e3 * as_pddl, 1e3 * as_macros, as_macros / as_pddl);
        println!("{problem}\t{one:.3}\t{other:.3}\t{ratio:.2}\t{pddl_cost}\t{macro_cost}");
        if mode == "optimal" && pddl_cost != macro_cost {
            return Err("the optimal costs differ".into());
        }
        ratios.push(ratio.ln());
    }
    let mean = (ratios.iter().sum::<f64>() / ratios.len() as f64).exp();
    println!(
        "macros / PDDL: {mean:.3} (geometric mean of {})",
        ratios.len()
    );
    Ok(())
}
