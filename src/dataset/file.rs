//! The text of a file, and its lines.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::error::about;
use crate::{Error, Result};

/// A file is held in memory whole.
const MAX_BYTES: u64 = 2_000_000_000;
/// What is looked at before the rest is read.
const START: u64 = 4096;

/// The text of a file, without a byte order mark and with one kind of line end.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let too_large = || {
        Error::InvalidLabels(format!("it is over the limit of {} GB for text", MAX_BYTES as f64 / 1e9).into())
    };
    about(path, || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        let length = file.metadata()?.len();
        if length > MAX_BYTES {
            return Err(too_large());
        }
        file.by_ref().take(START).read_to_end(&mut bytes)?;
        if encoding_rs::UTF_8.decode(&bytes).0.contains('\0') {
            return Err(Error::InvalidLabels("it is not text in UTF-8".into()));
        }
        bytes.reserve_exact(length as usize);
        // A pipe has no length.
        if file.take(MAX_BYTES).read_to_end(&mut bytes)? as u64 + START > MAX_BYTES {
            return Err(too_large());
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        if malformed {
            let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER));
            return Err(bad_line(1 + line.unwrap_or(0), "it is not UTF-8: save the file as UTF-8"));
        }
        Ok(clean(text.into_owned()))
    })
}

/// Without a byte order mark, and with one kind of line end.
pub(super) fn clean(mut text: String) -> String {
    text.drain(..text.len() - text.trim_start_matches('\u{feff}').len());
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// The lines that are not blank, trimmed, with their numbers.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub(crate) fn bad_line(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::InvalidLabels(format!("line {line}: {cause}").into())
}
