//! A row for each task, on the screen and in a file, as soon as it is known.

use std::fs::File;

use anyhow::{Context, Result};

use crate::Row;
use crate::entrant::Entrant;
use crate::options::Options;
use crate::run::Outcome;

const COLUMNS: [&str; 6] = ["status", "s", "own_s", "mib", "expanded", "cost"];

pub struct Table<'a> {
    entrants: &'a [Entrant],
    file: Option<csv::Writer<File>>,
}

impl<'a> Table<'a> {
    pub fn start(options: &Options, entrants: &'a [Entrant]) -> Result<Self> {
        let file = options.rows.as_ref().map(|path| {
            let writer = csv::WriterBuilder::new().delimiter(b'\t').from_path(path);
            writer.with_context(|| format!("cannot write {}", path.display()))
        });
        let mut table = Self {
            entrants,
            file: file.transpose()?,
        };
        show("problem", "planner", &COLUMNS.map(Into::into));
        let named = |entrant: &Entrant| COLUMNS.map(|c| format!("{}_{c}", entrant.planner.name));
        table.save("problem", &Vec::from_iter(entrants.iter().map(named)))?;
        Ok(table)
    }

    pub fn add(&mut self, row: &Row<'_>) -> Result<()> {
        let results: Vec<_> = row.outcomes.iter().map(cells).collect();
        let mut name = &*row.task.name;
        for (entrant, cells) in self.entrants.iter().zip(&results) {
            show(std::mem::take(&mut name), entrant.planner.name, cells);
        }
        self.save(&row.task.name, &results)
    }

    fn save(&mut self, name: &str, results: &[[String; 6]]) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.write_field(name)?;
            file.write_record(results.as_flattened())?;
            file.flush()?;
        }
        Ok(())
    }
}

fn show(name: &str, planner: &str, [status, s, own, mib, nodes, cost]: &[String; 6]) {
    println!("{name:<48} {planner:<13}{status:<11}{s:>8}{own:>9}{mib:>9}{nodes:>10} {cost:>10}");
}

fn cells(outcome: &Outcome) -> [String; 6] {
    let mib = outcome.peak_bytes.map(|b| b as f64 / f64::from(1 << 20));
    let cells = [
        Some(format!("{:?}", outcome.status)),
        Some(format!("{:.4}", outcome.seconds)),
        outcome.own_seconds.map(|seconds| format!("{seconds:.4}")),
        mib.map(|mib| format!("{mib:.1}")),
        outcome.expanded.map(|count| count.to_string()),
        outcome.cost.map(|cost| cost.to_string()),
    ];
    cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
}
