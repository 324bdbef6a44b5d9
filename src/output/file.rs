//! Writes a file so that it is either whole or as it was.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::Result;
use crate::error::{about, require};

/// The drafts of this process, since a signal ends it without dropping them. `None` once it is ending.
static DRAFTS: Mutex<Option<BTreeSet<PathBuf>>> = Mutex::new(Some(BTreeSet::new()));

fn drafts() -> MutexGuard<'static, Option<BTreeSet<PathBuf>>> {
    DRAFTS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The hidden name of a file that is being written. Dropping it removes what still has that name.
#[derive(Debug)]
struct Draft(PathBuf);

impl Draft {
    fn create(folder: &Path) -> io::Result<(File, Self)> {
        let mut drafts = drafts();
        let drafts = drafts.as_mut().ok_or_else(|| io::Error::other("the program is ending"))?;
        // Opened by `File`, so that it has the usual permissions and not those of a temporary file.
        let (file, path) = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?.keep()?;
        drafts.insert(path.clone());
        Ok((file, Self(path)))
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
        drafts().as_mut().map(|drafts| drafts.remove(&self.0));
    }
}

/// A file that is written under a hidden name, and takes its own only when it is
/// [finished](Self::finish). A pipe or a device is written to directly.
#[derive(Debug)]
pub struct OutputFile {
    file: BufWriter<File>,
    draft: Option<Draft>,
    path: PathBuf,
}

impl OutputFile {
    /// Fails if `path` is one of `inputs`, under any of its names. It also fails if a file is there
    /// whose name does not have this `ending`, since that was more likely meant as an input.
    pub fn create<'a>(
        path: impl AsRef<Path>,
        ending: &str,
        inputs: impl IntoIterator<Item = &'a Path>,
    ) -> Result<Self> {
        let path = path.as_ref();
        if let Some(real) = path.canonicalize().ok().filter(|real| real.is_file()) {
            let is_other = inputs.into_iter().all(|input| input.canonicalize().ok().as_ref() != Some(&real));
            require(is_other, &format!("{}: it is also an input", path.display()))?;
            let same_kind = path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending));
            require(
                same_kind,
                &format!(
                    "{}: it is there already, and only a .{ending} file would be replaced",
                    path.display()
                ),
            )?;
        }
        about(path, || Ok(Self::open(path)?))
    }

    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let (file, draft) = if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            (File::options().write(true).open(path)?, None)
        } else {
            let (file, draft) = Draft::create(path.parent().unwrap_or(Path::new("")))?;
            (file, Some(draft))
        };
        Ok(Self { file: BufWriter::new(file), draft, path: path.into() })
    }

    /// Removes every file that this process has not finished, and lets it start no more. It is for a
    /// program that is about to exit without unwinding, as on Ctrl-C.
    pub fn discard_all() {
        for draft in drafts().take().into_iter().flatten() {
            let _ = fs::remove_file(draft);
        }
    }

    /// The open file, which stays the same one when it takes its name.
    pub(super) fn handle(&self) -> &File {
        self.file.get_ref()
    }

    /// Gives the file its name. If this is never called, nothing is left.
    pub fn finish(self) -> Result<()> {
        let path = self.path.clone();
        about(&path, || Ok(self.persist()?))
    }

    fn persist(mut self) -> io::Result<()> {
        self.file.flush()?;
        drop(self.file);
        self.draft.map_or(Ok(()), |draft| fs::rename(&draft.0, &self.path))
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

fn drafted(path: &Path, bytes: &[u8]) -> io::Result<OutputFile> {
    let mut file = OutputFile::open(path)?;
    file.write_all(bytes).and_then(|()| file.flush()).map(|()| file)
}

pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    drafted(path, bytes)?.persist()
}

/// Atomically even if the power fails, for what can't be quickly made again.
#[cfg(feature = "train")]
pub(crate) fn write_durably(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = drafted(path, bytes)?;
    file.handle().sync_data()?;
    file.persist()
}
