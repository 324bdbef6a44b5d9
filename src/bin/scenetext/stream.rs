//! An output that is written as the job goes on, and whose reader may stop early, as `head` does.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use scenetext::output::OutputFile;
use scenetext::{Error, Result};

use crate::inputs::is_stdin;

enum Target {
    Stdout,
    Draft(OutputFile),
    Open(File),
    Closed,
}

/// Its errors name it. A closed pipe is none: whoever was reading has all that they want, and the
/// job's other outputs still have to be made.
pub struct Stream {
    target: Target,
    name: PathBuf,
}

/// `None` if the reader has gone.
pub fn unless_closed<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(None),
        result => result.map(Some),
    }
}

impl Stream {
    pub fn stdout() -> Self {
        Self { target: Target::Stdout, name: "standard output".into() }
    }

    /// Standard output for `-`, and otherwise as [`OutputFile::create`].
    pub fn create(path: &Path, ending: &str, inputs: &[&Path]) -> Result<Self> {
        if is_stdin(path) {
            return Ok(Self::stdout());
        }
        let file = OutputFile::create(path, ending, inputs.iter().copied())?;
        Ok(Self { target: Target::Draft(file), name: path.into() })
    }

    pub fn of(file: File, path: &Path) -> Self {
        Self { target: Target::Open(file), name: path.into() }
    }

    pub fn is_closed(&self) -> bool {
        matches!(self.target, Target::Closed)
    }

    pub fn write(&mut self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let out: &mut dyn Write = match &mut self.target {
            Target::Stdout => &mut io::stdout().lock(),
            Target::Draft(file) => file,
            Target::Open(file) => file,
            Target::Closed => return Ok(()),
        };
        let written = unless_closed(write(out).and_then(|()| out.flush()));
        if written.map_err(|error| Error::from(error).in_file(&self.name))?.is_none() {
            self.target = Target::Closed;
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        if let Target::Draft(file) = self.target { file.finish() } else { Ok(()) }
    }
}
