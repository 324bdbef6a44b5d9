//! What an earlier run has already written as JSON Lines.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::OutputFile;
use crate::Result;
use crate::dataset::bad_line;
use crate::error::about;

#[derive(Deserialize)]
struct Row {
    image: String,
    page: Option<usize>,
    regions: Option<IgnoredAny>,
}

/// The images that have a whole result in the output of a job, which may have been killed.
#[derive(Debug, Default)]
pub struct Done(HashSet<String>);

/// Calls `each` with every line that is not blank, and with its row unless it was cut short.
fn rows(path: &Path, mut each: impl FnMut(&[u8], Option<Row>) -> Result<()>) -> Result<()> {
    for (line, number) in BufReader::new(File::open(path)?).split(b'\n').zip(1..) {
        let line = line?;
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
        let start = br#"{"image":"#;
        // The parser does not count the start of a number as an early end.
        let in_a_number = line.last().is_some_and(|last| b"-+.e".contains(last));
        let row = match serde_json::from_slice(line) {
            Err(error)
                if (error.is_eof() || in_a_number)
                    && (line.starts_with(start) || start.starts_with(line)) =>
            {
                None
            }
            Err(_) => return Err(bad_line(number, "it is not a row of `scenetext detect --format jsonl`")),
            Ok(row) => Some(row),
        };
        if !line.is_empty() {
            each(line, row)?;
        }
    }
    Ok(())
}

impl Done {
    /// Reads an output. An image that failed is not done, nor is a file of several pages that comes
    /// last, since more of its pages may have been to come.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (mut done, mut last) = (HashSet::new(), None);
        let note = |_: &[u8], row: Option<Row>| {
            if let Some(Row { image, page, regions }) = row {
                last = page.map(|_| image.clone());
                match regions {
                    Some(_) if page.is_none_or(|page| page == 1) => done.insert(image),
                    Some(_) => true,
                    None => done.remove(&image),
                };
            }
            Ok(())
        };
        about(path.as_ref(), || rows(path.as_ref(), note))?;
        last.map(|image| done.remove(&image));
        Ok(Self(done))
    }

    /// The same, and the file opened to be added to, with only the rows of those images left in it.
    /// It is made if it is not there.
    pub fn resume(path: impl AsRef<Path>) -> Result<(Self, File)> {
        let path = path.as_ref();
        about(path, || {
            let done = if path.try_exists()? { Self::open(path)? } else { Self::default() };
            let mut kept = OutputFile::open(path)?;
            if !done.0.is_empty() {
                rows(path, |line, row| {
                    match row.filter(|row| row.regions.is_some() && done.0.contains(&row.image)) {
                        Some(_) => Ok(kept.write_all(&[line, b"\n"].concat())?),
                        None => Ok(()),
                    }
                })?;
            }
            kept.finish()?;
            Ok((done, File::options().append(true).open(path)?))
        })
    }

    /// Whether `image` is done, under this very path. One that is not UTF-8 never is, since its row
    /// does not tell it from others.
    pub fn contains(&self, image: &Path) -> bool {
        image.to_str().is_some_and(|name| self.0.contains(name))
    }
}
