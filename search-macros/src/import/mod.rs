//! `mod name from "file.pddl";`. The file's declarations take the place of inline ones.

mod declarations;
mod expand;
mod kinds;
mod spelling;

use std::path::PathBuf;

use proc_macro2::{TokenStream, TokenTree};
use search_model::pddl::{DomainFile, Source, read_domain};
use syn::LitStr;

use crate::report::{Report, with_help};
use crate::syntax::tree;
use declarations::Declarations;

/// The module, unless the file cannot be used. Then the report says why.
pub fn module(
    library: &TokenTree,
    header: &tree::Domain,
    path: &LitStr,
    report: &mut Report,
) -> Option<TokenStream> {
    let root = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
    let location = PathBuf::from(root).join(path.value());
    let imported = read(&location, &path.value()).and_then(|file| {
        let declarations = Declarations::of(&file, header, path.span())
            .map_err(|clash| format!("{}: {clash}", path.value()))?;
        let domain = declarations.resolve(&file);
        let parts = expand::parts(library, &file, &declarations, &domain, (path, &location));
        Ok(crate::expand::module(library, &domain, &parts))
    });
    imported
        .map_err(|message| report.error(path.span(), message))
        .ok()
}

/// Messages call the file by the path that was written.
fn read(location: &std::path::Path, written: &str) -> Result<DomainFile, String> {
    let source = Source::open(location).map_err(|error| {
        let message = error
            .to_string()
            .replace(&location.display().to_string(), written);
        with_help(
            message,
            "a relative path starts at the folder of the crate's `Cargo.toml`",
        )
    })?;
    read_domain(&source.renamed(written)).map_err(|error| error.to_string())
}
