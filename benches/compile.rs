//! What a large domain and problem add to the time of `cargo check` and of a release build.
//!
//! `cargo bench --bench compile -- [SCALE...]` writes a crate with 200 operators, 200 kinds of
//! state and 2,000 facts for each unit of scale, and compiles it with its dependencies already
//! built and incremental compilation off. The default scales are 1 and 10.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

const COMMANDS: [&[&str]; 2] = [&["check"], &["build", "--release"]];

fn main() -> Result<(), Box<dyn Error>> {
    let given = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let mut scales = given
        .map(|scale| scale.parse())
        .collect::<Result<Vec<usize>, _>>()?;
    if scales.is_empty() {
        scales = vec![1, 10];
    }

    let (workspace, package) = (
        Path::new(env!("CARGO_MANIFEST_DIR")),
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile"),
    );
    std::fs::create_dir_all(package.join("src"))?;
    let library = workspace.join("search-core");
    let manifest = format!(
        "[workspace]\n[package]\nname = \"large\"\nedition = \"2024\"\n[dependencies]\nsearch-core.path = {library:?}\n"
    );
    std::fs::write(package.join("Cargo.toml"), manifest)?;
    if !package.join("Cargo.lock").exists() {
        std::fs::copy(workspace.join("Cargo.lock"), package.join("Cargo.lock"))?;
    }

    let empty = "use search_core as _;\nfn main() {}";
    compile(&package, empty)?;
    let baseline = compile(&package, empty)?;
    println!(
        "an empty program: {:.2?} to check, {:.2?} to build",
        baseline[0], baseline[1]
    );
    println!("operators   facts  added to check  added to release build");
    for scale in scales {
        let times = compile(&package, &program(scale)?)?;
        let [check, build] = [0, 1].map(|at| times[at].saturating_sub(baseline[at]).as_secs_f64());
        println!(
            "{:>9} {:>7} {check:>13.2} s {build:>21.2} s",
            200 * scale,
            2000 * scale
        );
    }
    Ok(())
}

fn compile(package: &Path, source: &str) -> Result<Vec<Duration>, Box<dyn Error>> {
    std::fs::write(package.join("src/main.rs"), source)?;
    let time = |args: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(args)
            .arg("--quiet")
            .current_dir(package)
            .env("CARGO_INCREMENTAL", "0");
        let start = Instant::now();
        match cargo.status()?.success() {
            true => Ok(start.elapsed()),
            false => Err("the generated crate does not compile".into()),
        }
    };
    COMMANDS.into_iter().map(time).collect()
}

/// A program with both kinds of object type, numbers and Rust blocks. Its facts are written out
/// one by one, and it prints its plan, so that none of the generated code is dead.
fn program(scale: usize) -> Result<String, std::fmt::Error> {
    let (operators, facts, numbers, things) = (200 * scale, 180 * scale, 20 * scale, 50 * scale);
    let mut text = String::from(
        "use search_core::prelude::*;\nops! { pub mod large {\ntype Place = u32;\nenum Thing { ",
    );
    (0..things).try_for_each(|thing| write!(text, "T{thing}, "))?;
    text.push_str("}\nstate {\n");
    (0..facts).try_for_each(|fact| writeln!(text, "f{fact}(Thing, Place);"))?;
    (0..numbers).try_for_each(|number| writeln!(text, "n{number}: i64;"))?;
    text.push_str("}\n");
    for op in 0..operators {
        let ([a, b, c], n) = (
            [op, op + 1, op * 7 + 3].map(|fact| fact % facts),
            op % numbers,
        );
        let cost = if op % 10 == 0 {
            "{ i64::from(from.abs_diff(*to)) }"
        } else {
            "2"
        };
        writeln!(
            text,
            "op step{op}(thing: Thing, from: Place, to: Place) {{
                pre: f{a}(thing, from), f{c}(thing, to), !f{b}(thing, to), from != to, n{n} < 9;
                add: f{b}(thing, to); del: f{a}(thing, from); set: n{n} += 1; cost: {cost};
            }}"
        )?;
    }
    text.push_str("} }\nproblem! { pub struct Large(home: u32) for large {\nobjects { Place: 0..40; }\ninit:\n");
    (0..numbers).try_for_each(|number| writeln!(text, "n{number} = 0,"))?;
    for at in 0..2000 * scale {
        let place = if at % 4 == 0 {
            "home".to_owned()
        } else {
            (at % 37).to_string()
        };
        writeln!(
            text,
            "f{}(T{}, {place}),",
            at % (facts - 1),
            at / 7 % things
        )?;
    }
    writeln!(text, ";\ngoal: f{}(T0, home), n0 < 5;\n}} }}", facts - 1)?;
    text.push_str("fn main() { println!(\"{:?}\", Large::new(0).map(|problem| problem.solve().map(|plan| plan.to_string()))); }\n");
    Ok(text)
}
