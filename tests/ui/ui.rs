//! Pins what the compiler says of each mistake. `TRYBUILD=overwrite` rewrites the expectations.

use std::path::Path;
use std::{fs, io};

/// An imported file is found from its crate's manifest, and trybuild makes a crate of its own.
fn copy_domain_files() -> io::Result<()> {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("../tests/trybuild");
    let folder = project.join(env!("CARGO_PKG_NAME")).join("pddl");
    fs::create_dir_all(&folder)?;
    for file in fs::read_dir("pddl")? {
        let file = file?;
        fs::copy(file.path(), folder.join(file.file_name()))?;
    }
    Ok(())
}

#[test]
fn mistakes_are_explained() {
    copy_domain_files().expect("the target folder is writable");
    trybuild::TestCases::new().compile_fail("cases/*.rs");
}
