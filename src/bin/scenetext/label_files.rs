//! The exports that have many images in a file, when they go to `--out`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use scenetext::output::export::{Export, Format, LabelList, relative_path};
use scenetext::output::{OutputFile, OutputFolder};
use scenetext::{Detections, Error, Level, Result};

use crate::inputs::Input;

/// On closing, PPOCRLabel erases from `Label.txt` each image that was not yet checked. Proposals for
/// those it reads from this file, which holds nothing that a person has made.
const CACHE: &str = "Cache.cach";

#[derive(Default)]
struct LabelFile {
    text: String,
    is_beside_images: bool,
}

/// They are saved at the end.
pub struct LabelFiles {
    format: Format,
    list: LabelList,
    out: PathBuf,
    folder: OutputFolder,
    /// By subfolder.
    files: BTreeMap<PathBuf, LabelFile>,
}

/// PPOCRLabel knows an image by its own name and that of its folder.
fn paddle_key(image: &Path) -> Result<PathBuf> {
    let folder = std::path::absolute(image)?.with_file_name("");
    let folder = if folder.file_name().is_some() { folder } else { folder.canonicalize()? };
    Ok(Path::new(folder.file_name().unwrap_or_default()).join(image.file_name().unwrap_or_default()))
}

impl LabelFiles {
    pub fn new(format: Format, out: &Path, inputs: &[&Path]) -> Result<Self> {
        let (list, folder) = (LabelList::new(format)?, OutputFolder::create(out, inputs.iter().copied())?);
        Ok(Self { format, list, out: out.into(), folder, files: BTreeMap::new() })
    }

    pub fn add(&mut self, input: &Input, found: &Detections, level: Level) -> Result<()> {
        // PPOCRLabel opens one folder at a time, and looks for the labels in that.
        let beside = input.below(&self.out).filter(|_| self.format == Format::Paddle);
        let source =
            if beside.is_some() { paddle_key(&input.path)? } else { relative_path(&self.out, &input.path)? };
        let text = self.list.add(Export::new(&source, found, level))?;
        let file = self.files.entry(beside.clone().unwrap_or_default()).or_default();
        file.text += &text;
        file.is_beside_images |= beside.is_some();
        Ok(())
    }

    /// Saves all that it can, and gives the errors.
    pub fn save(self) -> Vec<Error> {
        let Self { format, list, folder, mut files, .. } = self;
        let ([stem, ending], end) = (format.affixes(), list.finish());
        if files.is_empty() {
            files.insert(PathBuf::new(), LabelFile::default());
        }
        let save = |(subfolder, file): (PathBuf, LabelFile)| {
            let (path, text) = (folder.reserve_in(&subfolder, stem.as_ref(), ending), file.text + &end);
            format.save(&path, text.as_bytes())?;
            let Some(path) = folder.reserve_exactly(subfolder.join(CACHE)).filter(|_| file.is_beside_images)
            else {
                return Ok(());
            };
            let mut cache = OutputFile::create(&path, "cach", [])?;
            cache.write_all(text.as_bytes()).map_err(|error| Error::from(error).in_file(path))?;
            cache.finish()
        };
        files.into_iter().map(save).filter_map(Result::err).collect()
    }
}
