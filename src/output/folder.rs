//! Names and saves files so that they harm neither the inputs, nor each other, nor those of other runs.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fs, io};

use super::ledger::{Entry, Ledger, digest};
use super::write_atomically;
use crate::Result;
use crate::error::about;

/// In the ledger, in place of an image or a content.
const NONE: u64 = 0;

/// A folder that gives each input an output name of its own, which is never that of an input.
#[derive(Debug)]
pub struct OutputFolder {
    path: PathBuf,
    real: PathBuf,
    names: Mutex<Names>,
    ledger: Mutex<Ledger>,
}

/// Paths from the folder, by their [`key`].
#[derive(Debug, Default)]
struct Names {
    taken: HashSet<String>,
    /// The last number that was tried for each.
    numbers: HashMap<String, usize>,
}

/// In lower case, since some file systems don't tell cases apart.
fn key(name: &Path) -> String {
    let parts: Vec<_> = name.iter().map(|part| part.to_string_lossy().to_lowercase()).collect();
    parts.join("/")
}

fn name_digest(name: &Path) -> u64 {
    digest(key(name).as_bytes())
}

fn numbered(input: &Path, number: usize, ending: &str) -> String {
    let stem = input.file_stem().unwrap_or_default().to_string_lossy();
    if number == 1 { format!("{stem}.{ending}") } else { format!("{stem}-{number}.{ending}") }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `file` with the links among its folders followed. If it is a link itself, it keeps its own name.
fn resolved(file: &Path) -> Result<PathBuf> {
    let folder = file.parent().unwrap_or(file);
    let real = about(folder, || Ok(Path::new(".").join(folder).canonicalize()?))?;
    Ok(real.join(file.file_name().unwrap_or_default()))
}

fn way(from: &Path, to: &Path) -> PathBuf {
    let shared = from.components().zip(to.components()).take_while(|(a, b)| a == b).count();
    let up = from.components().skip(shared).map(|_| Component::ParentDir);
    if shared == 0 { to.into() } else { up.chain(to.components().skip(shared)).collect() }
}

/// The way from `folder` to `file`, by which labels in that folder can name it.
pub fn relative_path(folder: &Path, file: &Path) -> Result<PathBuf> {
    Ok(way(&about(folder, || Ok(Path::new(".").join(folder).canonicalize()?))?, &resolved(file)?))
}

impl OutputFolder {
    /// Creates the folder if it is not there. `inputs` are all the files that the job reads.
    pub fn create<'a>(path: impl Into<PathBuf>, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let path = path.into();
        let real = about(&path, || Ok(fs::create_dir_all(&path).and_then(|()| path.canonicalize())?))?;
        // An input that is a link is safe under both its names.
        let files = inputs.into_iter().flat_map(|input| [resolved(input).ok(), input.canonicalize().ok()]);
        let taken = files.flatten().filter_map(|file| file.strip_prefix(&real).ok().map(key)).collect();
        let names = Mutex::new(Names { taken, ..Names::default() });
        Ok(Self { ledger: Mutex::new(Ledger::new(&path)), names, path, real })
    }

    /// A path for an output of `input`: its stem and `ending`, as in `street.outlined.png`, or
    /// `street-2.outlined.png` if that is taken.
    pub fn reserve(&self, input: &Path, ending: &str) -> PathBuf {
        self.reserve_in("".as_ref(), input, ending)
    }

    /// The same in a subfolder, which is not made.
    pub fn reserve_in(&self, subfolder: &Path, input: &Path, ending: &str) -> PathBuf {
        let Names { taken, numbers } = &mut *locked(&self.names);
        let name = |number| subfolder.join(numbered(input, number, ending));
        let number = numbers.entry(key(&name(1))).or_default();
        loop {
            *number += 1;
            if taken.insert(key(&name(*number))) {
                return self.path.join(name(*number));
            }
        }
    }

    /// A path with this very name, unless that is taken.
    pub fn reserve_exactly(&self, name: impl AsRef<Path>) -> Option<PathBuf> {
        locked(&self.names).taken.insert(key(name.as_ref())).then(|| self.path.join(name))
    }

    /// A path for each of `inputs`, which are a subfolder and a file. Where several want one name,
    /// those that were [saved](Self::save) in an earlier run keep the numbers that they had.
    pub fn reserve_all(&self, inputs: &[(&Path, &Path)], ending: &str) -> Vec<PathBuf> {
        let name = |i: usize, number| inputs[i].0.join(numbered(inputs[i].1, number, ending));
        let mut rivals = HashMap::<_, Vec<_>>::new();
        (0..inputs.len()).for_each(|i| rivals.entry(key(&name(i, 1))).or_default().push(i));
        let (mut paths, mut ledger) = (vec![None; inputs.len()], locked(&self.ledger));
        // A file that is called `street-2` comes before the second that is called `street`.
        for group in rivals.values().filter(|group| group.len() == 1) {
            paths[group[0]] = self.reserve_exactly(name(group[0], 1));
        }
        if paths.contains(&None) {
            ledger.refresh();
        }
        for group in rivals.values().filter(|group| paths[group[0]].is_none()).collect::<Vec<_>>() {
            let mut waiting: HashMap<_, _> =
                group.iter().rev().map(|&i| (self.identity(inputs[i].1), i)).collect();
            let holders = (1..).map(|number| (number, ledger.holder(name_digest(&name(group[0], number)))));
            for (number, holder) in
                holders.take_while(|&(number, holder)| number <= group.len() || holder.is_some())
            {
                if let Some(i) = holder.and_then(|holder| waiting.remove(&holder)) {
                    paths[i] = self.reserve_exactly(name(i, number));
                }
            }
        }
        let rest = |(path, (subfolder, input)): (Option<_>, &(&Path, &Path))| {
            path.unwrap_or_else(|| self.reserve_in(subfolder, input, ending))
        };
        paths.into_iter().zip(inputs).map(rest).collect()
    }

    /// By its place as seen from the folder, so that the two can be moved together. A pipe has none.
    fn identity(&self, image: &Path) -> u64 {
        let real = image.canonicalize().ok().filter(|real| real.is_file());
        real.map_or(NONE, |real| digest(way(&self.real, &real).as_os_str().as_encoded_bytes()))
    }

    /// Saves the outputs of the file `image`, each a path and its bytes, and makes their subfolder.
    /// `reserved` is the path that the image was given, which need not be among them.
    ///
    /// A file that is there and differs is replaced only if an earlier run made it of the same image.
    /// Otherwise none is written. A hidden file in the folder, `.scenetext`, keeps track of that.
    pub fn save(&self, image: &Path, reserved: &Path, files: &[(PathBuf, Vec<u8>)]) -> Result<()> {
        let (image, name) =
            (self.identity(image), |path: &Path| name_digest(path.strip_prefix(&self.path).unwrap_or(path)));
        let mut entries: Vec<_> = files
            .iter()
            .map(|(path, bytes)| Entry { name: name(path), content: digest(bytes), image })
            .collect();
        let mut ledger = locked(&self.ledger);
        let (mut ledger, mut changed) = (ledger.lock(), Vec::new());
        for (file @ (path, bytes), entry) in files.iter().zip(&mut entries) {
            let Some(old) = about(path, || Ok(read_if_there(path)?))? else {
                changed.push(file);
                continue;
            };
            match ledger.current().source(entry.name, digest(&old)) {
                // It now stands for both images, so neither may replace it.
                Some(other) if old == *bytes && other != image => entry.image = NONE,
                _ if old == *bytes => {}
                Some(source) if source == image && image != NONE => changed.push(file),
                source => return Err(crate::Error::from(occupied(source.is_some())).in_file(path)),
            }
        }
        if files.iter().all(|(path, _)| path != reserved) {
            entries.push(Entry { name: name(reserved), content: NONE, image });
        }
        // Noted first, so that a kill leaves no file that is unaccounted for.
        about(&self.path, || Ok(ledger.add(entries)?))?;
        about(reserved, || Ok(reserved.parent().map_or(Ok(()), fs::create_dir_all)?))?;
        changed.into_iter().try_for_each(|(path, bytes)| about(path, || Ok(write_atomically(path, bytes)?)))
    }

    /// For each of `files`: whether it was [saved](Self::save) in this folder by an earlier run, and
    /// if so, whether that was for another of them.
    pub fn earlier_outputs(&self, files: &[&Path]) -> Vec<Option<bool>> {
        let (mut ledger, mut is_read) = (locked(&self.ledger), false);
        let mut source = |file: &Path| {
            let name = name_digest(resolved(file).ok()?.strip_prefix(&self.real).ok()?);
            if !std::mem::replace(&mut is_read, true) {
                ledger.refresh();
            }
            ledger.holder(name)?;
            ledger.source(name, digest(&read_if_there(file).ok()??))
        };
        let sources: Vec<_> = files.iter().map(|file| source(file)).collect();
        let images = std::cell::LazyCell::new(|| {
            HashSet::<_>::from_iter(files.iter().map(|file| self.identity(file)))
        });
        sources.into_iter().map(|source| source.map(|source| images.contains(&source))).collect()
    }
}

/// Nothing is read from a pipe or a device, which is written to as it is.
fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    path.is_file().then(|| fs::read(path)).transpose()
}

fn occupied(is_known: bool) -> io::Error {
    let what = if is_known {
        "it is the output of another image"
    } else {
        "a file is there that is not known to be this image's output"
    };
    io::Error::new(io::ErrorKind::AlreadyExists, format!("{what}: remove it, or name another folder"))
}
