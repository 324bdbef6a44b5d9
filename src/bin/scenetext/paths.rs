//! The files that the PATH arguments stand for.

use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use scenetext::input::image_files;
use scenetext::{Error, Result};

pub type Files = Box<dyn Iterator<Item = Result<PathBuf>> + Send>;

pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn files_of(path: PathBuf) -> Files {
    if !is_stdin(&path) {
        return Box::new(image_files(path).into_iter());
    }
    // A line that is not UTF-8 is an error of its own. Any other failure to read ends the list.
    let mut readable = true;
    let lines = BufReader::new(io::stdin()).lines().take_while(move |line| {
        let goes_on = line.as_ref().err().is_none_or(|error| error.kind() == io::ErrorKind::InvalidData);
        std::mem::replace(&mut readable, goes_on)
    });
    Box::new(lines.flat_map(|line| match line.as_ref().map(|line| line.trim_start_matches('\u{feff}')) {
        // Spaces around a path are a slip of the hand, unless the file really has them.
        Ok(line) if Path::new(line).exists() => image_files(line),
        Ok(line) => {
            line.split('\r').map(str::trim).filter(|path| !path.is_empty()).flat_map(image_files).collect()
        }
        Err(error) => vec![Err(Error::Io(io::Error::new(error.kind(), error.to_string())).in_file("-"))],
    }))
}
