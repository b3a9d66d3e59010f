//! Text to be read, and where it came from.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::{Error, ErrorKind};
use crate::meter::Meter;
use crate::sexpr::{MAX_BYTES, SyntaxErrorKind};

/// The bytes that are read between two looks at the limits.
const PIECE: u64 = 1 << 18;

/// A domain, problem or plan as text, with the name that errors call it by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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

    /// Bytes as [`open`](Self::open) would read them.
    #[doc(hidden)]
    pub fn decode(name: &str, bytes: &[u8]) -> Self {
        Self::new(name, encoding_rs::UTF_8.decode(bytes).0)
    }

    #[doc(hidden)]
    #[must_use]
    pub fn renamed(self, name: &str) -> Self {
        Self::new(name, self.text)
    }

    /// The contents of a file. Comments may hold any bytes.
    ///
    /// # Errors
    /// Fails if the file cannot be read or is larger than 256 MiB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_within(path.as_ref(), &Meter::default())
    }

    #[doc(hidden)]
    pub fn open_within(path: &Path, meter: &Meter) -> Result<Self, Error> {
        let name = path.display().to_string();
        let unreadable = |error| Error::new(ErrorKind::Io, format!("cannot read {name}: {error}"));
        let refused = |kind, why| Error::new(kind, format!("{name}: {why}"));
        let stopped = |limit| refused(ErrorKind::Stopped(limit), SyntaxErrorKind::Stopped(limit));
        let mut file = File::open(path).map_err(unreadable)?;
        // A pipe states no length.
        let stated = file.metadata().map_err(unreadable)?.len();
        let mut bytes = Vec::new();
        while stated.max(bytes.len() as u64) <= MAX_BYTES as u64 {
            let piece = (&mut file).take(PIECE).read_to_end(&mut bytes);
            match piece.map_err(unreadable)? {
                0 => return Ok(Self::decode(&name, &bytes)),
                // The text will be a copy.
                length => meter.hold(2 * length).map_err(stopped)?,
            }
        }
        Err(refused(ErrorKind::TooLarge, SyntaxErrorKind::TooLarge))
    }
}
