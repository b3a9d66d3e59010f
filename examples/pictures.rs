//! Draws the pictures of the manual. Each argument is a file to write: `river`, `numbers` or `tea`,
//! in any folder, ending in `.svg` or `.dot`; or `river.html` or `tea.html`, to step through a plan.
//! With no argument it prints the river's graph as DOT.

#[path = "explore/crossing.rs"]
mod crossing;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use crossing::Crossing;
use crossing::river::{self, Action, Bank, Cargo};
use search_core::picture::{self, Explored, Picture};
use search_core::prelude::*;

type Outcome<T> = Result<T, Box<dyn Error>>;

const USAGE: &str = "usage: pictures FILE...
where each is river, numbers or tea with .svg or .dot, or river or tea with .html";

ops! {
    mod kitchen {
        state { kettle_full; water_hot; cup_out; bag_in_cup; milk_out; brewed; tea_ready; }

        op fill_kettle() { add: kettle_full; }
        op boil() { pre: kettle_full; add: water_hot; }
        op fetch_cup() { add: cup_out; }
        op add_bag() { pre: cup_out; add: bag_in_cup; }
        op fetch_milk() { add: milk_out; }
        op pour() { pre: water_hot, bag_in_cup; add: brewed; del: water_hot, kettle_full; }
        op add_milk() { pre: brewed, milk_out; add: tea_ready; }
        op put_milk_away() { pre: milk_out; del: milk_out; }
    }
}

problem! {
    struct Tea for kitchen {
        goal: tea_ready, !milk_out;
    }
}

/// Every legal state of the river puzzle, with labels of our own.
fn river() -> Outcome<Picture> {
    let problem = Crossing::new()?;
    let mut explored = Explored::new(&problem);
    let plan = Search::breadth_first()
        .start(&problem)
        .with_observer(&mut explored)
        .finish()?;
    let bank = |state: &State, bank: Bank| {
        let man = problem
            .holds(state, river::man_at(bank))
            .then(|| "Man".to_owned());
        let cargo = Cargo::ALL
            .into_iter()
            .filter(|&cargo| problem.holds(state, river::at(cargo, bank)));
        Vec::from_iter(
            man.into_iter()
                .chain(cargo.map(|cargo| format!("{cargo:?}"))),
        )
        .join(" ")
    };
    let banks = |state: &State| {
        let (left, right) = (bank(state, Bank::Left), bank(state, Bank::Right));
        format!("{left} ≈≈ {right}").trim().to_owned()
    };
    let passenger = |action: &Action| match action {
        Action::Row { .. } => "alone".to_owned(),
        Action::Carry { cargo, .. } => format!("{cargo:?}"),
    };
    let picture = explored.solution(&plan).picture_with(banks, passenger);
    Ok(picture.with_caption("Who is on each side of the river (≈≈), in the order of\na breadth-first search. The plan is blue."))
}

/// A hand-written problem, and a heuristic that leaves most of it unexplored.
fn numbers() -> Outcome<Picture> {
    let moves = |&n: &i32| [("×2", 2 * n, 1), ("-2", n - 2, 1)];
    let problem = FnProblem::new(5, moves, |&n| n == 14);
    let mut explored = Explored::new(&problem);
    let search = Search::best_first(|&n: &i32| n.abs_diff(14));
    let plan = search
        .start(&problem)
        .with_observer(&mut explored)
        .finish()?;
    Ok(explored.solution(&plan).picture().left_to_right())
}

fn tea() -> Outcome<Picture> {
    let problem = Tea::new()?;
    Ok(picture::plan_graph(&problem, problem.solve()?.actions())?)
}

fn page(problem: &impl Planning) -> Outcome<String> {
    Ok(picture::plan_page(problem, problem.solve()?.actions())?)
}

fn contents(path: &Path) -> Outcome<String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (picture, format) = match name.split_once('.').ok_or(USAGE)? {
        ("river", "html") => return page(&Crossing::new()?),
        ("tea", "html") => return page(&Tea::new()?),
        ("river", format) => (river()?, format),
        ("numbers", format) => (numbers()?, format),
        ("tea", format) => (tea()?, format),
        _ => return Err(USAGE.into()),
    };
    match format {
        "svg" => Ok(picture.svg()),
        "dot" => Ok(picture.dot()),
        _ => Err(USAGE.into()),
    }
}

fn run() -> Outcome<()> {
    let paths: Vec<_> = std::env::args_os().skip(1).collect();
    if paths.is_empty() {
        println!("{}", river()?.dot());
    }
    for path in paths.iter().map(Path::new) {
        let written = std::fs::write(path, contents(path)?);
        written.map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_river_has_ten_states_and_ten_crossings_between_them() {
        let dot = river().unwrap().dot();
        assert_eq!(dot.matches("fillcolor").count(), 10);
        assert_eq!(dot.matches(" -> ").count(), 10);
    }

    #[test]
    fn the_readme_shows_what_the_library_draws() {
        let shown = include_str!("../docs/river.svg").replace('\r', "");
        let redraw = "run `cargo run --example pictures docs/river.svg`";
        assert!(shown == river().unwrap().svg(), "{redraw}");
    }
}
