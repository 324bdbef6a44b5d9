//! Which image a saved result belongs to. To hide text by the result of another image would leave it in
//! view, so a name counts only if it leads to one file.

use std::collections::{HashMap, HashSet};
use std::path::{Component, Path, PathBuf};

use super::Sample;
use super::images::{Finder, Name, folder_of, key_of, likest, real, shared_folders};

pub(super) struct Owners {
    finder: Finder<'static>,
    /// The images that results are wanted for, by stem.
    wanted: HashMap<String, Vec<PathBuf>>,
    /// Whether paths may start from the working folder, as those do that a command has printed.
    printed: bool,
}

fn absolute(file: &Path) -> PathBuf {
    std::path::absolute(file).unwrap_or(file.into())
}

/// Whether `file` has the stem of `name`, letter for letter, and is in all the folders that it gives.
fn agrees(name: Name<'_>, file: &Path) -> bool {
    let stem = if name.stem_only { name.path.file_name() } else { name.path.file_stem() };
    let parts = name.path.components().rev().take_while(|part| matches!(part, Component::Normal(_))).count();
    stem.map(|stem| stem.to_string_lossy()) == file.file_stem().map(|stem| stem.to_string_lossy())
        && 1 + shared_folders(name.path, &absolute(file)) >= parts
}

impl Owners {
    pub(super) fn new<'a>(images: impl IntoIterator<Item = &'a Path>, printed: bool) -> Self {
        let mut wanted = HashMap::<_, Vec<_>>::new();
        images.into_iter().for_each(|image| wanted.entry(key_of(image)).or_default().push(absolute(image)));
        Self { finder: Finder::new(None), wanted, printed }
    }

    /// The real paths of the images that `sample` could be for.
    pub(super) fn of(&mut self, sample: &Sample) -> HashSet<PathBuf> {
        let (name, source) = (Name::of(sample), &sample.source);
        let mut found = self.by(name, source);
        match Name::alias_of(sample) {
            // A file that is named after one image and names another has been copied or renamed.
            Some(own) if own.stem_only && (found.is_empty() || own.key() != name.key()) => {
                found.extend(self.finder.named(own, (folder_of(source), 1), &|file| agrees(own, file)));
            }
            Some(alias) if found.is_empty() => found = self.by(alias, source),
            _ => {}
        }
        found.iter().map(|file| real(file)).collect()
    }

    fn by(&mut self, name: Name<'_>, source: &Path) -> Vec<PathBuf> {
        let here = (self.printed && !name.stem_only && name.path.is_file()).then(|| real(name.path));
        if let Some(written) = self.finder.as_written(name, source) {
            return [written].into_iter().chain(here).collect();
        }
        let fit = |file: &Path| name.has_ending_of(file) && agrees(name, file);
        let searched = self.finder.search(name, source, &fit);
        // If namesakes are as near to the results as this one, they may have been printed in another folder.
        if let Some(here) = here.filter(|here| !searched.iter().any(|file| real(file) == *here)) {
            return vec![here];
        }
        if !searched.is_empty() {
            return searched;
        }
        // The results are far from the images. A namesake in a folder beside one has as good a claim.
        let wanted = self.wanted.get(&name.key()).into_iter().flatten();
        let mut found = Vec::from_iter(wanted.filter(|file| fit(file)).cloned());
        let around: HashSet<_> =
            found.iter().filter_map(|file| Some(folder_of(file).parent()?.to_owned())).collect();
        around.into_iter().for_each(|folder| found.extend(self.finder.named(name, (folder, 2), &fit)));
        likest(found, source)
    }
}
