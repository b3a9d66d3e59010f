//! Text to be read, and where it came from.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use super::{Error, ErrorKind};
use crate::sexpr::{MAX_BYTES, SyntaxErrorKind};

/// A domain, problem or plan as text, with the name that errors call it by.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub(super) name: String,
    pub(super) text: String,
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let (name, text) = (name.into(), text.into());
        Self { name, text }
    }

    /// The contents of a file. Comments may hold any bytes.
    ///
    /// # Errors
    /// Fails if the file cannot be read or is larger than 256 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let name = path.as_ref().display().to_string();
        match bytes_within_limit(path.as_ref()) {
            Ok(Some(bytes)) => Ok(Self::new(name, encoding_rs::UTF_8.decode(&bytes).0)),
            Ok(None) => {
                let message = format!("{name}: {}", SyntaxErrorKind::TooLarge);
                Err(Error::new(ErrorKind::TooLarge, message))
            }
            Err(error) => {
                let message = format!("cannot read {name}: {error}");
                Err(Error::new(ErrorKind::Io, message))
            }
        }
    }
}

fn bytes_within_limit(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let stated = file.metadata()?.len();
    if stated > MAX_BYTES as u64 {
        return Ok(None);
    }
    // A pipe states no length.
    let mut bytes = Vec::with_capacity(stated as usize);
    file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= MAX_BYTES).then_some(bytes))
}
