//! The images in a folder.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::signature::{SIGNATURE_BYTES, format_of};
use crate::{Error, Result};

/// Files with these endings are taken even if they can't be read, so that they get an error and
/// are not passed over in silence.
const ENDINGS: &[&str] = &[
    "avif", "bmp", "gif", "heic", "heif", "jfif", "jp2", "jpe", "jpeg", "jpg", "jxl", "pdf", "png", "tif",
    "tiff", "webp",
];

/// `path` itself unless it is a folder, and otherwise the images in and below it, sorted by name.
///
/// A file counts as an image by its content or by its ending. Names that start with a dot are left
/// out. A folder that has no images, or that can't be read, gives an error in their place.
pub fn image_files(path: impl AsRef<Path>) -> Vec<Result<PathBuf>> {
    let path = path.as_ref();
    if !path.is_dir() {
        return vec![Ok(path.into())];
    }
    let mut files: Vec<_> =
        files_in(path, usize::MAX).filter(|file| file.as_deref().map_or(true, is_image)).collect();
    if files.is_empty() {
        let cause = io::Error::new(io::ErrorKind::NotFound, "the folder has no images");
        files.push(Err(Error::Io(cause).in_file(path)));
    }
    files
}

fn is_image(path: &Path) -> bool {
    let by_content = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(SIGNATURE_BYTES).read_to_end(&mut start));
        read.is_ok() && format_of(&start).is_ok()
    };
    has_image_ending(path) || by_content()
}

pub(crate) fn has_image_ending(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}

/// The files down to `depth` below `folder`, by name, without those whose names start with a dot.
pub(crate) fn files_in(folder: &Path, depth: usize) -> impl Iterator<Item = Result<PathBuf>> {
    let shown =
        |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let entries = WalkDir::new(folder).max_depth(depth).follow_links(true).sort_by_file_name().into_iter();
    entries.filter_entry(shown).filter_map(move |entry| match entry {
        Ok(entry) => entry.file_type().is_file().then(|| Ok(entry.into_path())),
        Err(error) => {
            let at = error.path().unwrap_or(folder).to_owned();
            // The one error that is not of I/O is a link back to a folder already being read.
            error.into_io_error().map(|cause| Err(Error::Io(cause).in_file(at)))
        }
    })
}
