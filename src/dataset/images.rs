//! Finds the image that labels are for.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Sample;
use super::sample::Place;
use crate::input::{files_in, has_image_ending};

/// Images by their stems in lower case.
type Index = HashMap<String, Vec<PathBuf>>;

/// A folder, and how far down it is searched.
type Scope = (PathBuf, usize);

type Fit<'a> = &'a dyn Fn(&Path) -> bool;

/// What labels call an image.
#[derive(Clone, Copy)]
pub(super) struct Name<'a> {
    pub(super) path: &'a Path,
    pub(super) stem_only: bool,
}

impl<'a> Name<'a> {
    pub(super) fn of(sample: &'a Sample) -> Self {
        Self { path: sample.name.as_ref(), stem_only: sample.stem_only }
    }

    pub(super) fn alias_of(sample: &'a Sample) -> Option<Self> {
        let path = Path::new(sample.alias.as_ref()?);
        Some(Self { path, stem_only: !has_image_ending(path) })
    }

    /// Its stem in lower case.
    pub(super) fn key(self) -> String {
        let stem = if self.stem_only { self.path.file_name() } else { self.path.file_stem() };
        stem.unwrap_or_default().to_string_lossy().to_lowercase()
    }

    pub(super) fn has_ending_of(self, file: &Path) -> bool {
        self.stem_only
            || file.extension().zip(self.path.extension()).is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
    }
}

pub(super) fn key_of(file: &Path) -> String {
    Name { path: file, stem_only: false }.key()
}

/// The folder of a file, in a form that has a parent.
pub(super) fn folder_of(file: &Path) -> PathBuf {
    let folder = file.parent().unwrap_or(file);
    if folder.file_name().is_some() && folder.parent() != Some("".as_ref()) {
        return folder.into();
    }
    Path::new(".").join(folder).canonicalize().unwrap_or(folder.into())
}

/// The one name of a file that may have several.
pub(super) fn real(file: &Path) -> PathBuf {
    file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or(file.into())
}

/// How many of the folders that two files are in have the same names, from the files outwards.
pub(super) fn shared_folders(a: &Path, b: &Path) -> usize {
    a.iter().rev().zip(b.iter().rev()).skip(1).take_while(|(a, b)| a == b).count()
}

/// Those of `images` whose folders are most like those of the labels at `source`.
pub(super) fn likest(mut images: Vec<PathBuf>, source: &Path) -> Vec<PathBuf> {
    let most = images.iter().map(|image| shared_folders(image, source)).max();
    images.retain(|image| Some(shared_folders(image, source)) == most);
    images
}

pub(super) struct Finder<'a> {
    /// The folder that the user named, if any.
    given: Option<&'a Path>,
    /// Each is made when it is first needed.
    indexes: HashMap<Scope, Index>,
}

impl<'a> Finder<'a> {
    pub(super) fn new(given: Option<&'a Path>) -> Self {
        Self { given, indexes: HashMap::new() }
    }

    fn index(&mut self, scope: Scope) -> &Index {
        self.indexes.entry(scope).or_insert_with_key(|(folder, depth)| {
            let mut index = Index::new();
            for path in files_in(folder, *depth).flatten().filter(|path| has_image_ending(path)) {
                index.entry(key_of(&path)).or_default().push(path);
            }
            index
        })
    }

    /// The images that are directly in `folder`.
    pub(super) fn all_in(&mut self, folder: &Path) -> Vec<PathBuf> {
        let mut all: Vec<_> = self.index((folder.into(), 1)).values().flatten().cloned().collect();
        all.sort();
        all
    }

    pub(super) fn find(&mut self, sample: &Sample) -> Place {
        let alias = Name::alias_of(sample).filter(|_| !matches!(sample.place, Place::Embedded(_)));
        // An image that has only the label file's own name must be where its images usually are.
        let (near, anywhere) = (self.near(&sample.source), |_: &Path| true);
        let is_near = |file: &Path| near.iter().any(|folder| file.parent() == Some(folder));
        let alias = alias.map(|alias| (alias, if alias.stem_only { &is_near as Fit<'_> } else { &anywhere }));
        for (name, fit) in [(Name::of(sample), &anywhere as Fit<'_>)].into_iter().chain(alias) {
            if let Some(path) = self.as_written(name, &sample.source) {
                return Place::File(path);
            }
            match &self.search(name, &sample.source, fit)[..] {
                [] => {}
                [only] => return Place::File(only.clone()),
                [one, other, ..] => return Place::Either(one.clone(), other.clone()),
            }
        }
        Place::Missing
    }

    /// The folders from which the paths in the labels at `source` may start, the likeliest first.
    fn near(&self, source: &Path) -> Vec<PathBuf> {
        if let Some(given) = self.given {
            return vec![given.into()];
        }
        let own = folder_of(source);
        // `labels/val` goes with `images/val`, and `train_gts` with `train_images`.
        let usual =
            ["labels", "gts", "gt", "annotations", "Annotation", "labelTxt"].map(|word| (word, "images"));
        let mirrors =
            usual.into_iter().chain([("Annotations", "JPEGImages")]).filter_map(|(word, images)| {
                let (before, after) = own.to_str()?.rsplit_once(word)?;
                Some(PathBuf::from(format!("{before}{images}{after}")))
            });
        let last = [own.join("images"), own.parent().unwrap_or(&own).into()];
        [own.clone()].into_iter().chain(mirrors).chain(last).collect()
    }

    /// The file that `name` is the path of.
    pub(super) fn as_written(&self, name: Name<'_>, source: &Path) -> Option<PathBuf> {
        let near = self.near(source).into_iter().filter(|_| !name.stem_only);
        near.map(|folder| folder.join(name.path)).find(|path| path.is_file())
    }

    /// The images of this name that `fit`, from the nearest place to the labels that has any.
    pub(super) fn search(&mut self, name: Name<'_>, source: &Path, fit: Fit<'_>) -> Vec<PathBuf> {
        let (near, own) = (self.near(source), folder_of(source));
        let wide = match self.given {
            Some(given) => vec![(given.into(), usize::MAX)],
            None => vec![(own.clone(), 3), (own.parent().unwrap_or(&own).into(), 2)],
        };
        // `train/1.jpg` is not to be taken for a missing `test/1.jpg`.
        let scopes: Vec<_> = match name.path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            Some(folder) if near.iter().any(|near| near.join(folder).is_dir()) => {
                near.iter().map(|near| (near.join(folder), 1)).collect()
            }
            _ => near.into_iter().map(|folder| (folder, 1)).chain(wide).collect(),
        };
        let mut found = scopes.into_iter().map(|scope| self.named(name, scope, fit));
        likest(found.find(|found| !found.is_empty()).unwrap_or_default(), source)
    }

    /// The images of this name in one scope that `fit`.
    pub(super) fn named(&mut self, name: Name<'_>, scope: Scope, fit: Fit<'_>) -> Vec<PathBuf> {
        let namesakes = self.index(scope).get(&name.key()).into_iter().flatten();
        namesakes.filter(|path| name.has_ending_of(path) && fit(path)).cloned().collect()
    }
}
