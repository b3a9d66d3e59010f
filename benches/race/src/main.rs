//! Races `search-plan` against Fast Downward on a suite of tasks. See docs/command.md.

mod options;
mod plot;
mod process;
mod run;
mod suite;
mod summary;
mod table;

use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use anyhow::Result;
use clap::Parser;

use options::{Options, Side};
use run::{Outcome, Runner};
use suite::Task;

/// Both sides' results on one task.
struct Row<'a> {
    task: &'a Task,
    ours: Option<Outcome>,
    peer: Option<Outcome>,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse().checked()?;
    let tasks = suite::read(&options)?;
    let interrupted = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&interrupted);
    ctrlc::set_handler(move || flag.store(true, Ordering::Relaxed))?;
    let runner = Runner {
        options: &options,
        interrupted: &interrupted,
    };

    let rows = race(&runner, &tasks)?;
    println!("\n{}", summary::write(&options, &rows));
    if let Some(path) = &options.plot {
        plot::draw(path, &options, &rows)?;
    }
    let mut outcomes = rows.iter().flat_map(|row| [&row.ours, &row.peer]).flatten();
    let faulty = outcomes.any(|outcome| outcome.status.is_fault());
    Ok(ExitCode::from(u8::from(faulty)))
}

/// Each job takes the next task and runs both sides on it in turn.
fn race<'a>(runner: &Runner<'_>, tasks: &'a [Task]) -> Result<Vec<Row<'a>>> {
    let next = AtomicUsize::new(0);
    let (finished, results) = mpsc::channel();
    thread::scope(|scope| {
        for _ in 0..runner.options.jobs.get() {
            let (finished, next) = (finished.clone(), &next);
            scope.spawn(move || {
                while let Some(task) = tasks.get(next.fetch_add(1, Ordering::Relaxed))
                    && finished.send(row(runner, task)).is_ok()
                {}
            });
        }
        drop(finished);
        let mut table = table::Table::start(runner.options)?;
        let rows = results.into_iter();
        rows.map(|row| row.and_then(|row| table.add(&row).map(|()| row)))
            .collect()
    })
}

fn row<'a>(runner: &Runner<'_>, task: &'a Task) -> Result<Row<'a>> {
    let run = |side| {
        let wanted = runner.options.runs(side);
        wanted.then(|| runner.run(side, task)).transpose()
    };
    let ours = run(Side::Ours)?;
    let peer = run(Side::Downward)?.or_else(|| task.listed(runner.options));
    Ok(Row { task, ours, peer })
}
