//! A row for each task, on the screen and in a file, as soon as it is known.

use std::fs::File;

use anyhow::{Context, Result};

use crate::Row;
use crate::options::Options;
use crate::run::Outcome;

const COLUMNS: [&str; 6] = ["status", "s", "own_s", "mib", "expanded", "cost"];

pub struct Table(Option<csv::Writer<File>>);

impl Table {
    pub fn start(options: &Options) -> Result<Self> {
        let file = options.rows.as_ref().map(|path| {
            let writer = csv::WriterBuilder::new().delimiter(b'\t').from_path(path);
            writer.with_context(|| format!("cannot write {}", path.display()))
        });
        let mut table = Self(file.transpose()?);
        println!("{:<48}{:<60}{}", "", "search-plan", options.peer_name());
        show(
            "problem",
            &[COLUMNS.map(Into::into), COLUMNS.map(Into::into)],
        );
        let named = ["ours", "downward"].map(|side| COLUMNS.map(|c| format!("{side}_{c}")));
        table.save("problem", &named)?;
        Ok(table)
    }

    pub fn add(&mut self, row: &Row<'_>) -> Result<()> {
        let sides = [&row.ours, &row.peer].map(|side| cells(side.as_ref()));
        show(&row.task.name, &sides);
        self.save(&row.task.name, &sides)
    }

    fn save(&mut self, name: &str, sides: &[[String; 6]; 2]) -> Result<()> {
        if let Some(file) = &mut self.0 {
            file.write_field(name)?;
            file.write_record(sides.as_flattened())?;
            file.flush()?;
        }
        Ok(())
    }
}

fn show(name: &str, sides: &[[String; 6]; 2]) {
    let [ours, peer] = sides.each_ref().map(|[status, s, own, mib, nodes, cost]| {
        format!("{status:<11}{s:>8}{own:>9}{mib:>9}{nodes:>10}{cost:>9}")
    });
    println!("{name:<48}{ours:<60}{peer}");
}

fn cells(outcome: Option<&Outcome>) -> [String; 6] {
    let cells = outcome.map(|outcome| {
        let mib = outcome.peak_bytes.map(|b| b as f64 / f64::from(1 << 20));
        [
            Some(format!("{:?}", outcome.status)),
            Some(format!("{:.4}", outcome.seconds)),
            outcome.own_seconds.map(|seconds| format!("{seconds:.4}")),
            mib.map(|mib| format!("{mib:.1}")),
            outcome.expanded.map(|count| count.to_string()),
            outcome.cost.map(|cost| cost.to_string()),
        ]
    });
    let cells = cells.unwrap_or_default();
    cells.map(|cell| cell.unwrap_or_else(|| "-".to_owned()))
}
