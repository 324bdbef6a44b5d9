//! Names files so that they harm neither the inputs nor each other.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::Result;
use crate::error::about;

/// A folder that gives each input an output name of its own, which is never that of an input.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    /// In lower case, since some file systems don't tell cases apart.
    taken: HashSet<String>,
    /// The last number that was tried for each name.
    numbers: HashMap<String, usize>,
}

impl OutputFolder {
    /// Creates the folder if it is not there. `inputs` are all the files that the job reads.
    pub fn create<'a>(path: impl Into<PathBuf>, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let path = path.into();
        let real = about(&path, || Ok(fs::create_dir_all(&path).and_then(|()| path.canonicalize())?))?;
        let name_here = |file: &Path| {
            let folder = std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?;
            (folder == real).then_some(file.file_name()?.to_string_lossy().to_lowercase())
        };
        // An input that is a link is safe under both its names.
        let names = inputs.into_iter().flat_map(|input| {
            [name_here(input), input.canonicalize().ok().and_then(|target| name_here(&target))]
        });
        Ok(Self { taken: names.flatten().collect(), numbers: HashMap::new(), path })
    }

    /// A path for an output of `input`: its stem and `ending`, as in `street.outlined.png`, or
    /// `street-2.outlined.png` if that is taken.
    pub fn reserve(&mut self, input: &Path, ending: &str) -> PathBuf {
        let stem = input.file_stem().unwrap_or_default().to_string_lossy();
        let number = self.numbers.entry(format!("{stem}.{ending}")).or_default();
        loop {
            *number += 1;
            let name =
                if *number == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{number}.{ending}") };
            if self.taken.insert(name.to_lowercase()) {
                return self.path.join(name);
            }
        }
    }

    /// A path with this very name, unless that is taken.
    pub fn reserve_exactly(&mut self, name: &str) -> Option<PathBuf> {
        self.taken.insert(name.to_lowercase()).then(|| self.path.join(name))
    }
}
