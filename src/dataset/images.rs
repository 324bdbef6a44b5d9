//! Finds the image that labels are for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Sample;
use super::sample::Place;
use crate::input::{files_in, has_image_ending};

/// Images by their stems in lower case.
type Index = HashMap<String, Vec<PathBuf>>;

pub(super) struct Finder<'a> {
    /// The folder that the user named, if any.
    given: Option<&'a Path>,
    /// By folder and depth, each made when it is first needed.
    indexes: HashMap<(PathBuf, usize), Index>,
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The folder of a file, in a form that has a parent.
fn folder_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    if folder.file_name().is_some() && folder.parent() != Some("".as_ref()) {
        return folder.into();
    }
    Path::new(".").join(folder).canonicalize().unwrap_or(folder.into())
}

impl<'a> Finder<'a> {
    pub(super) fn new(given: Option<&'a Path>) -> Self {
        Self { given, indexes: HashMap::new() }
    }

    fn index(&mut self, folder: &Path, depth: usize) -> &Index {
        self.indexes.entry((folder.into(), depth)).or_insert_with(|| {
            let mut index = Index::new();
            for path in files_in(folder, depth).flatten().filter(|path| has_image_ending(path)) {
                index.entry(stem(&path)).or_default().push(path);
            }
            index
        })
    }

    /// The images that are directly in `folder`.
    pub(super) fn all_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut all: Vec<_> = self.index(folder, 1).values().flatten().cloned().collect();
        all.sort();
        all
    }

    pub(super) fn find(&mut self, sample: &Sample) -> Place {
        let own = folder_of(&sample.source);
        let parent = own.parent().unwrap_or(&own).to_owned();
        // `labels/val` goes with `images/val`, and `train_gts` with `train_images`.
        let mirrors = ["labels", "gts", "gt", "annotations", "Annotation"].into_iter().filter_map(|word| {
            let (before, after) = own.to_str()?.rsplit_once(word)?;
            Some(PathBuf::from(format!("{before}images{after}")))
        });
        let near: Vec<_> = match self.given {
            Some(given) => vec![given.into()],
            None => {
                [own.clone()].into_iter().chain(mirrors).chain([own.join("images"), parent.clone()]).collect()
            }
        };
        let mut as_written =
            near.iter().filter(|_| !sample.stem_only).map(|folder| folder.join(&sample.name));
        if let Some(path) = as_written.find(|path| path.is_file()) {
            return Place::File(path);
        }
        let wide = self.given.map_or(vec![(own, 3), (parent, 2)], |given| vec![(given.into(), usize::MAX)]);
        let name = Path::new(&sample.name);
        let key = if sample.stem_only { sample.name.to_lowercase() } else { stem(name) };
        let same_ending = |path: &Path| {
            path.extension().zip(name.extension()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        // `train/1.jpg` is not to be taken for a missing `test/1.jpg`.
        let named_folder = name.parent().filter(|folder| !folder.as_os_str().is_empty());
        if let Some(folder) = named_folder
            && near.iter().any(|near| near.join(folder).is_dir())
        {
            let folders = near.iter().map(|near| (near.join(folder), 1)).collect();
            return self.search(folders, &key, same_ending);
        }
        let folders = near.into_iter().map(|folder| (folder, 1)).chain(wide).collect();
        self.search(folders, &key, |path| sample.stem_only || same_ending(path))
    }

    /// The image with a stem in the first of `folders` that has one.
    fn search(&mut self, folders: Vec<(PathBuf, usize)>, stem: &str, fits: impl Fn(&Path) -> bool) -> Place {
        for (folder, depth) in folders {
            let mut found =
                self.index(&folder, depth).get(stem).into_iter().flatten().filter(|path| fits(path)).cloned();
            match (found.next(), found.next()) {
                (Some(only), None) => return Place::File(only),
                (Some(one), Some(other)) => return Place::Either(one, other),
                _ => {}
            }
        }
        Place::Missing
    }
}
