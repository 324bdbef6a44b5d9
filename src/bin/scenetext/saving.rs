//! The files that `scenetext detect` saves for each image.

use std::fs;
use std::path::{Path, PathBuf};

use scenetext::output::export::{Export, Format, relative_path};
use scenetext::output::{Cropper, OutputFolder, Redactor, draw, encode_png};
use scenetext::{Detections, Detector, Error, Image, Level, Result};

use crate::args::Detect;
use crate::inputs::Input;

#[derive(Clone, Copy)]
enum Product {
    Drawing,
    Stages,
    Crops(Cropper),
    Redaction(Redactor),
    Export(Format),
}

/// A product, and where it goes.
struct Shelf {
    product: Product,
    path: PathBuf,
    folder: OutputFolder,
    /// Each image's file, or what the names of its files are made from. An export that has only its
    /// name to tell its image by has none if that is taken.
    names: Vec<Option<PathBuf>>,
}

pub struct Saver {
    level: Level,
    shelves: Vec<Shelf>,
}

/// An image, or one page of a file that has several, and what was found in it.
pub struct Subject<'a> {
    /// Its place among the job's images.
    pub number: usize,
    pub input: &'a Input,
    pub page: Option<usize>,
    pub image: &'a Image<'a>,
    /// Its ICC colour profile.
    pub profile: Option<&'a [u8]>,
    pub found: &'a Detections,
}

/// Labels name a file, so they would be taken to be for its first page.
pub fn check_nameable(format: Format, input: &Input, page: Option<usize>) -> Result<()> {
    let what = match page {
        _ if format.is_picture() => return Ok(()),
        Some(page) => format!("page {page} of a file: save each page as an image"),
        None if input.bytes.is_some() => "an image on standard input: save it as a file".into(),
        None => return Ok(()),
    };
    Err(Error::InvalidLabels(format!("`{format}` can't name {what}").into()))
}

impl Shelf {
    /// Names are given before any image is read, so they don't depend on which is done first, or skipped.
    fn new(product: Product, path: &Path, images: &[&Input], inputs: &[&Path]) -> Result<Self> {
        let folder = OutputFolder::create(path, inputs.iter().copied())?;
        let [prefix, ending] = match product {
            Product::Drawing => ["", "outlined.png"],
            Product::Stages => ["", "stages.png"],
            Product::Crops(_) => ["", "crops.jsonl"],
            Product::Redaction(_) => ["", "redacted.png"],
            Product::Export(format) => format.affixes(),
        };
        let subfolder = |input: &&Input| match product {
            // LabelMe looks beside an image, or else in one folder for all.
            Product::Export(Format::LabelMe) => input.below(path).unwrap_or_default(),
            _ => input.subfolder.clone().unwrap_or_default(),
        };
        let subfolders: Vec<_> = images.iter().map(subfolder).collect();
        let files =
            images.iter().map(|input| if input.bytes.is_some() { "stdin".as_ref() } else { &*input.path });
        let names: Vec<_> = if prefix.is_empty() {
            let wanted: Vec<_> = subfolders.iter().map(PathBuf::as_path).zip(files).collect();
            folder.reserve_all(&wanted, ending).into_iter().map(Some).collect()
        } else {
            let stems = files.map(|file| file.file_stem().unwrap_or_default().display());
            stems.map(|stem| folder.reserve_exactly(format!("{prefix}{stem}.{ending}"))).collect()
        };
        Ok(Self { product, path: path.into(), folder, names })
    }

    /// Another name in the same subfolder as `path`, made from its stem.
    fn beside(&self, path: &Path, ending: &str) -> PathBuf {
        let subfolder = path.strip_prefix(&self.path).ok().and_then(Path::parent);
        self.folder.reserve_in(subfolder.unwrap_or("".as_ref()), path, ending)
    }

    fn save(&self, subject: &Subject<'_>, level: Level, detector: Option<&dyn Detector>) -> Result<()> {
        let Subject { number, input, page, image, profile, found } = *subject;
        let taken = "another image has its stem, which is all that this format tells them by";
        let reserved = self.names[number].as_ref().ok_or_else(|| Error::InvalidLabels(taken.into()))?;
        let path = match page {
            Some(page) => self.beside(
                reserved,
                &format!("page-{page}.{}", reserved.extension().unwrap_or_default().display()),
            ),
            None => reserved.clone(),
        };
        let files = match self.product {
            Product::Drawing => {
                // A grey image's profile does not go with outlines in colour.
                let profile = profile.filter(|profile| profile.get(16..20) == Some(b"RGB "));
                vec![(path, encode_png(&draw(image, found, level), profile)?)]
            }
            Product::Stages => {
                let stages = detector.map_or(Ok(Vec::new()), |detector| detector.stages(image))?;
                let files = stages.iter().zip(1..).map(|(stage, i)| {
                    Ok((
                        self.beside(&path, &format!("{i}-{}.png", stage.name())),
                        encode_png(stage.picture(), None)?,
                    ))
                });
                files.collect::<Result<_>>()?
            }
            Product::Crops(cropper) => {
                let crops = found
                    .regions(level)
                    .into_iter()
                    .zip((0..).map(|i| self.beside(&path, &format!("{i:04}.png"))));
                cropper.files(image, profile, (&input.path, page), &Vec::from_iter(crops), &path)?
            }
            Product::Redaction(redactor) => {
                vec![(path, encode_png(&redactor.redact(image, found)?, profile)?)]
            }
            Product::Export(format) => {
                check_nameable(format, input, page)?;
                let folder = path.parent().unwrap_or(&path);
                fs::create_dir_all(folder).map_err(|error| Error::from(error).in_file(folder))?;
                let source = if input.bytes.is_some() {
                    input.path.clone()
                } else {
                    relative_path(folder, &input.path)?
                };
                let bytes = Export::new(&source, found, level).to_bytes(format, image)?;
                if !format.is_picture() {
                    return format.save(path, &bytes);
                }
                vec![(path, bytes)]
            }
        };
        // Standard input is not the file that may be called `-`.
        self.folder.save(if input.bytes.is_some() { "".as_ref() } else { &input.path }, reserved, &files)
    }
}

impl Saver {
    /// Makes the folders. `inputs` are all the files that the job reads.
    pub fn new(arguments: &Detect, images: &[&Input], inputs: &[&Path]) -> Result<Self> {
        let Detect { draw, stages, crops, crop_height, crop_margin, redact, hiding, out, format, .. } =
            arguments;
        let export = format.export().filter(|format| !format.is_list());
        let wanted = [
            (Some(Product::Drawing), draw),
            (Some(Product::Stages), stages),
            (Some(Product::Crops(Cropper::new(*crop_height, *crop_margin)?)), crops),
            (Some(Product::Redaction(hiding.redactor()?)), redact),
            (export.map(Product::Export), out),
        ];
        let wanted = wanted.into_iter().filter_map(|(product, folder)| product.zip(folder.as_ref()));
        let shelves = wanted.map(|(product, folder)| Shelf::new(product, folder, images, inputs));
        Ok(Self { level: arguments.level, shelves: shelves.collect::<Result<_>>()? })
    }

    /// Saves all that it can, and gives the errors.
    pub fn save(&self, subject: &Subject<'_>, detector: Option<&dyn Detector>) -> Vec<Error> {
        let errors = self.shelves.iter().filter_map(|shelf| shelf.save(subject, self.level, detector).err());
        errors.map(|error| error.in_file(&subject.input.path)).collect()
    }
}
