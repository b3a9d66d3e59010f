//! The planners that can race, with all that differs between them.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::options::Mode;
use crate::process::Finished;
use crate::run::Status;

/// Where a planner is told to write its plan, in the run's folder.
pub const PLAN: &str = "plan";

/// What a planner says of its own run: the seconds of its search or translator, and its expansions.
type Figures = (Option<f64>, Option<u64>);

pub struct Planner {
    /// For `--peer`, and for the columns of suites and of saved rows.
    pub name: &'static str,
    pub title: &'static str,
    /// Its best form for each mode that it has.
    pub forms: &'static [Form],
    /// What a run that ended in time claims.
    pub claim: fn(&Finished) -> Status,
    /// The best plan that a run left in its folder or printed.
    pub plan: fn(&Path, &Finished) -> Option<String>,
    pub figures: fn(Mode, &str) -> Figures,
}

pub struct Form {
    pub mode: Mode,
    pub title: &'static str,
    /// `DOMAIN`, `PROBLEM`, `PLAN`, `THREADS` and `SECONDS` are filled in.
    pub arguments: &'static str,
}

const fn form(mode: Mode, title: &'static str, arguments: &'static str) -> Form {
    Form {
        mode,
        title,
        arguments,
    }
}

#[rustfmt::skip]
pub static OURS: Planner = Planner {
    name: "ours",
    title: "search-plan",
    forms: &[
        form(Mode::Optimal, "", "solve --json DOMAIN PROBLEM --optimal --plan-file PLAN --threads THREADS"),
        form(Mode::Fast, "", "solve --json DOMAIN PROBLEM --fast --plan-file PLAN --threads THREADS"),
        form(Mode::Anytime, "", "solve --json DOMAIN PROBLEM --anytime --plan-file PLAN --threads THREADS"),
        form(Mode::Translate, "", "check --json DOMAIN PROBLEM"),
    ],
    claim: |run| by_code(run, &[1], &[3]),
    plan: last_whole_plan,
    figures: |_, output| {
        let report = json(output);
        (report["seconds"]["search"].as_f64(), report["stats"]["expanded"].as_u64())
    },
};

#[rustfmt::skip]
pub static PEERS: [Planner; 8] = [
    Planner {
        name: "downward",
        title: "Fast Downward",
        forms: &[
            form(Mode::Optimal, "astar(lmcut())", "--plan-file PLAN DOMAIN PROBLEM --search astar(lmcut())"),
            form(Mode::Fast, "lama-first", "--plan-file PLAN --alias lama-first DOMAIN PROBLEM"),
            form(Mode::Anytime, "lama", "--plan-file PLAN --alias lama DOMAIN PROBLEM"),
            form(Mode::Translate, "translator", "--plan-file PLAN --translate DOMAIN PROBLEM"),
        ],
        claim: |run| by_code(run, &[10, 11], &[12, 20, 21, 22, 23, 24, 34]),
        plan: last_whole_plan,
        figures: downward_figures,
    },
    Planner {
        name: "kairos",
        title: "Kairos",
        forms: &[
            form(Mode::Fast, "", "DOMAIN PROBLEM --threads 1 --no-anytime --timeout SECONDS --output PLAN"),
        ],
        claim: |run| by_code(run, &[10], &[11, 12, 13, 14]),
        plan: plan_file,
        figures: no_figures,
    },
    Planner {
        name: "ferroplan",
        title: "ferroplan",
        forms: &[
            form(Mode::Optimal, "optimal", "-o DOMAIN -f PROBLEM --threads 1 --json --mode optimal"),
            form(Mode::Fast, "", "-o DOMAIN -f PROBLEM --threads 1 --json"),
        ],
        claim: |run| by_code(run, &[], &[1]),
        plan: ferroplan_plan,
        figures: no_figures,
    },
    Planner {
        name: "enhsp",
        title: "ENHSP",
        forms: &[
            form(Mode::Optimal, "opt-hrmax", "-o DOMAIN -f PROBLEM -planner opt-hrmax -sp PLAN"),
            form(Mode::Fast, "sat-hmrphj", "-o DOMAIN -f PROBLEM -planner sat-hmrphj -sp PLAN"),
        ],
        // It exits with 0 either way, and calls a task unsolvable after a search that prunes.
        claim: |run| match by_code(run, &[], &[]) {
            Status::Solved if !run.stdout.contains("Problem Solved") => Status::GaveUp,
            claim => claim,
        },
        plan: plan_file,
        figures: no_figures,
    },
    Planner {
        name: "lpg",
        title: "LPG-td",
        forms: &[form(Mode::Fast, "", "-o DOMAIN -f PROBLEM -n 1 -seed 1 -out PLAN")],
        claim: |run| if run.stdout.contains("Plan file:") { Status::Solved } else { Status::GaveUp },
        plan: lpg_plan,
        figures: no_figures,
    },
    Planner {
        name: "optic",
        title: "OPTIC",
        forms: &[form(Mode::Fast, "", "-N DOMAIN PROBLEM")],
        claim: |run| if run.stdout.contains(OPTIC_PLAN) { Status::Solved } else { Status::GaveUp },
        plan: |_, run| Some(run.stdout.rsplit_once(OPTIC_PLAN)?.1.to_owned()),
        figures: no_figures,
    },
    only_listed("panda", "PandaDealer"),
    only_listed("hypertension", "HyperTensioN"),
];

/// A planner that is a pipeline of several programs. The race only reads its times from a suite.
const fn only_listed(name: &'static str, title: &'static str) -> Planner {
    const FORMS: &[Form] = &[form(Mode::Fast, "", "")];
    Planner {
        name,
        title,
        forms: FORMS,
        claim: |_| Status::Failed,
        plan: plan_file,
        figures: no_figures,
    }
}

/// What OPTIC prints above its plan.
const OPTIC_PLAN: &str = ";;;; Solution Found";

/// LPG-td ends each step with a `)` too many.
fn lpg_plan(folder: &Path, _: &Finished) -> Option<String> {
    let plan = fs::read_to_string(folder.join(format!("{PLAN}_1.SOL"))).ok()?;
    Some(plan.replace("])", "]"))
}

fn by_code(run: &Finished, unsolvable: &[i32], gave_up: &[i32]) -> Status {
    match run.code {
        Some(0) => Status::Solved,
        Some(code) if unsolvable.contains(&code) => Status::Unsolvable,
        Some(code) if gave_up.contains(&code) => Status::GaveUp,
        _ => Status::Failed,
    }
}

pub fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_default()
}

fn plan_file(folder: &Path, _: &Finished) -> Option<String> {
    fs::read_to_string(folder.join(PLAN)).ok()
}

/// Fast Downward numbers its anytime plans, and may be killed while it writes one. A whole plan
/// ends with its cost.
fn last_whole_plan(folder: &Path, _: &Finished) -> Option<String> {
    let whole = |name: &str| {
        let plan = fs::read_to_string(folder.join(name)).ok();
        plan.filter(|plan| plan.contains("; cost"))
    };
    let numbered = (1..).map_while(|number| whole(&format!("{PLAN}.{number}")));
    numbered.last().or_else(|| whole(PLAN))
}

fn ferroplan_plan(_: &Path, run: &Finished) -> Option<String> {
    let line = |step: &Value| {
        let words = [&step["action"]]
            .into_iter()
            .chain(step["args"].as_array()?);
        let words: Option<Vec<_>> = words.map(Value::as_str).collect();
        let action = words?.join(" ").to_lowercase();
        Some(match (step["time"].as_f64(), step["duration"].as_f64()) {
            (Some(time), Some(length)) => format!("{time:.6}: ({action}) [{length:.6}]\n"),
            (Some(time), None) => format!("{time:.6}: ({action})\n"),
            _ => format!("({action})\n"),
        })
    };
    let report = json(&run.stdout);
    report["plan"]["steps"]
        .as_array()?
        .iter()
        .map(line)
        .collect()
}

fn no_figures(_: Mode, _: &str) -> Figures {
    (None, None)
}

fn downward_figures(mode: Mode, output: &str) -> Figures {
    let last = |before: &str, after: char| {
        let rests = output.split(before).skip(1);
        let figures = rests.filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        Some(figures.last()?.split_once(after)?.0)
    };
    if mode == Mode::Translate {
        let done = last("Done! [", ']').and_then(|times| times.split_once("CPU, "));
        let seconds = done.and_then(|(_, wall)| wall.strip_suffix("s wall-clock"));
        return (seconds.and_then(|s| s.parse().ok()), None);
    }
    (
        last("Total time: ", 's').and_then(|s| s.parse().ok()),
        last("Expanded ", ' ').and_then(|n| n.parse().ok()),
    )
}
