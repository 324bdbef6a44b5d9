//! What an earlier run has already written as JSON Lines.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::OutputFile;
use crate::dataset::bad_line;
use crate::error::about;
use crate::{Error, Result};

#[derive(Deserialize)]
struct Row {
    image: String,
    image_base64: Option<String>,
    page: Option<usize>,
    pages: Option<usize>,
    regions: Option<IgnoredAny>,
    options: Option<String>,
}

impl Row {
    fn path(&self) -> Vec<u8> {
        let exact = self.image_base64.as_ref().and_then(|text| BASE64_STANDARD.decode(text).ok());
        exact.unwrap_or_else(|| self.image.clone().into())
    }
}

/// The images that have a whole result in the output of a job, which may have been killed.
#[derive(Debug, Default)]
pub struct Done {
    images: HashSet<Vec<u8>>,
    /// The file that a resumed one took the place of. It stays locked for a run that opened it just before.
    _replaced: Option<File>,
}

/// Calls `each` with every line that is not blank, and with its row unless it was cut short.
fn rows(file: &File, mut each: impl FnMut(&[u8], Option<Row>) -> Result<()>) -> Result<()> {
    for (line, number) in BufReader::new(file).split(b'\n').zip(1..) {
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

fn lock(file: &File) -> io::Result<()> {
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(io::Error::new(io::ErrorKind::ResourceBusy, "another run is using it"))
        }
        // Some network file systems have no locks.
        _ => Ok(()),
    }
}

fn other_options(then: &str, now: &str) -> Error {
    let [then, now] = [then, now]
        .map(|options| if options.is_empty() { "the defaults".into() } else { format!("`{options}`") });
    Error::InvalidOption(format!(
        "it was started with {then}, and this run has {now}: give the same options, or name another file"
    ))
}

impl Done {
    /// Reads an output. An image that failed is not done, nor is a file of several pages that comes
    /// last, unless its rows say that it has no more.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        about(path.as_ref(), || Self::read(&File::open(path.as_ref())?))
    }

    fn read(file: &File) -> Result<Self> {
        let (mut images, mut unfinished) = (HashSet::new(), None);
        rows(file, |_, row| {
            if let Some(row) = row {
                unfinished = (row.page != row.pages).then(|| row.path());
                match row.regions {
                    Some(_) if row.page.is_none_or(|page| page == 1) => images.insert(row.path()),
                    Some(_) => true,
                    None => images.remove(&row.path()),
                };
            }
            Ok(())
        })?;
        unfinished.map(|image| images.remove(&image));
        Ok(Self { images, _replaced: None })
    }

    /// The same, and the file opened to be added to, with only the rows of those images left in it.
    /// It is made if it is not there, and locked against other runs for as long as it is open.
    pub fn resume(path: impl AsRef<Path>) -> Result<(Self, File)> {
        about(path.as_ref(), || Self::reopen(path.as_ref(), None))
    }

    /// The same, but it is an error if rows [were made with](super::Report::resumable) other `options`.
    pub fn resume_with_options(path: impl AsRef<Path>, options: &str) -> Result<(Self, File)> {
        about(path.as_ref(), || Self::reopen(path.as_ref(), Some(options)))
    }

    fn reopen(path: &Path, options: Option<&str>) -> Result<(Self, File)> {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        let before = file.metadata()?;
        if !before.is_file() {
            return Err(io::Error::other("it is not a file that can be read back").into());
        }
        lock(&file)?;
        let done = Self::read(&file)?;
        let mut each_kept = |each: &mut dyn FnMut(&[u8], Row) -> Result<()>| {
            file.rewind()?;
            rows(&file, |line, row| {
                let kept = row.filter(|row| row.regions.is_some() && done.images.contains(&row.path()));
                kept.map_or(Ok(()), |row| each(line, row))
            })
        };
        each_kept(&mut |_, row| match row.options.as_deref().zip(options) {
            Some((then, now)) if then != now => Err(other_options(then, now)),
            _ => Ok(()),
        })?;

        // A copy takes its place, so that a kill loses nothing. It is the target's, if `path` is a link.
        let mut kept = OutputFile::open(&path.canonicalize()?)?;
        kept.handle().set_permissions(before.permissions())?;
        let new = kept.handle().try_clone()?;
        lock(&new)?;
        each_kept(&mut |line, _| Ok(kept.write_all(&[line, b"\n"].concat())?))?;
        kept.flush().and_then(|()| new.sync_data())?;
        kept.finish()?;
        Ok((Self { _replaced: Some(file), ..done }, new))
    }

    /// Whether `image` is done, under this very path.
    pub fn contains(&self, image: &Path) -> bool {
        self.images.contains(image.as_os_str().as_encoded_bytes())
    }
}
