//! How long a crate that depends on the library takes to compile, with incremental compilation off.
//!
//! `cargo bench --bench compile -- [PART...]` measures the parts that it is given, or all of them:
//!
//! - `debug`, `override` and `release`: a clean build of `small.rs` in that profile, and then the
//!   time that it takes to plan.
//! - A number: what a domain with 200 operators, 200 kinds of state and 2,000 facts for each unit
//!   adds to `cargo check` and to a release build. The defaults are 1 and 10.

mod large;

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const EMPTY: &str = "use search_core as _;\nfn main() {}";
/// What the README recommends.
const OVERRIDE: &str =
    "[profile.dev.package.search-core]\nopt-level = 3\ndebug = false\ndebug-assertions = false\n";
/// Other programs only ever add time, so the least of these runs is reported.
const RUNS: usize = 2;

fn main() -> Result<()> {
    let mut parts: Vec<_> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    if parts.is_empty() {
        parts.extend(["debug", "override", "release", "1", "10"].map(String::from));
    }
    for part in &parts {
        match part.as_str() {
            "debug" => clean_build(part, "", "dev")?,
            "override" => clean_build(part, OVERRIDE, "dev")?,
            "release" => clean_build(part, "", "release")?,
            scale => large_domain(scale.parse()?)?,
        }
    }
    Ok(())
}

fn clean_build(title: &str, settings: &str, profile: &str) -> Result<()> {
    let package = Package::new("clean", settings)?;
    package.write(include_str!("small.rs"))?;
    package.cargo(&["clean"])?;
    package.cargo(&["fetch"])?;
    let seconds = package.cargo(&["build", "--profile", profile])?;
    println!("{title}: {seconds:.1} s to build");
    package.cargo(&["run", "--profile", profile]).map(drop)
}

fn large_domain(scale: usize) -> Result<()> {
    let (package, program) = (Package::new("large", "")?, large::program(scale)?);
    let added = |args: &[&str]| -> Result<f64> {
        let least = |source| {
            (0..RUNS).try_fold(f64::INFINITY, |least, _| -> Result<f64> {
                package.write(source)?;
                Ok(least.min(package.cargo(args)?))
            })
        };
        let baseline = least(EMPTY)?;
        Ok(least(&program)? - baseline)
    };
    println!(
        "{} operators and {} facts add {:.2} s to a check and {:.2} s to a release build",
        200 * scale,
        2000 * scale,
        added(&["check"])?,
        added(&["build", "--release"])?
    );
    Ok(())
}

/// A crate outside the workspace.
struct Package(PathBuf);

impl Package {
    fn new(name: &str, settings: &str) -> Result<Self> {
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (library, root) = (
            workspace.join("search-core"),
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(name),
        );
        std::fs::create_dir_all(root.join("src"))?;
        let manifest = format!(
            "[workspace]\n[package]\nname = {name:?}\nedition = \"2024\"\n[dependencies]\nsearch-core.path = {library:?}\n{settings}"
        );
        std::fs::write(root.join("Cargo.toml"), manifest)?;
        std::fs::copy(workspace.join("Cargo.lock"), root.join("Cargo.lock"))?;
        Ok(Self(root))
    }

    fn write(&self, source: &str) -> std::io::Result<()> {
        std::fs::write(self.0.join("src/main.rs"), source)
    }

    /// Runs a command, and gives its time in seconds.
    fn cargo(&self, args: &[&str]) -> Result<f64> {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args).arg("--quiet").current_dir(&self.0);
        // Its own directory, since `clean` empties it.
        cargo
            .env("CARGO_TARGET_DIR", self.0.join("target"))
            .env("CARGO_INCREMENTAL", "0");
        let start = Instant::now();
        if !cargo.status()?.success() {
            return Err(format!("`cargo {}` failed", args.join(" ")).into());
        }
        Ok(start.elapsed().as_secs_f64())
    }
}
