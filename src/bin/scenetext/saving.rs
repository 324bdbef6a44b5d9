//! The files that `scenetext detect` saves for each image.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use scenetext::output::export::{self, Export, relative_path};
use scenetext::output::{Cropper, OutputFolder, Redactor, draw, save_png};
use scenetext::{Detections, Detector, Error, Image, Level, Result};

use crate::args::Detect;

#[derive(Clone, Copy)]
enum Product {
    Drawing,
    Stages,
    Crops(Cropper),
    Redaction(Redactor),
    Export(export::Format),
}

pub struct Saver {
    level: Level,
    products: Vec<(Product, Mutex<OutputFolder>)>,
}

/// For each product, where an image's file goes, or what the names of its files are made from. An
/// export that has only its name to tell its image by has none if that is taken.
pub type Names = Vec<Option<PathBuf>>;

/// An image, or one page of a file that has several, and what was found in it.
pub struct Subject<'a> {
    pub path: &'a Path,
    pub page: Option<usize>,
    pub image: &'a Image<'a>,
    pub found: &'a Detections,
}

/// Labels name a file, so they would be taken to be for its first page.
pub fn check_page(format: export::Format, page: Option<usize>) -> Result<()> {
    match page.filter(|_| !format.is_picture()) {
        Some(page) => Err(Error::InvalidLabels(format!(
            "`{format}` can't name page {page} of a file: save each page as an image"
        ))),
        None => Ok(()),
    }
}

impl Saver {
    /// Makes the folders. `inputs` are all the files that the job reads.
    pub fn new(arguments: &Detect, inputs: &[&Path]) -> Result<Self> {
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
        let open = |(product, folder)| {
            Ok((product, Mutex::new(OutputFolder::create(folder, inputs.iter().copied())?)))
        };
        let products =
            wanted.into_iter().filter_map(|(product, folder)| product.zip(folder.as_ref())).map(open);
        Ok(Self { level: arguments.level, products: products.collect::<Result<_>>()? })
    }

    fn folder(&self, product: usize) -> std::sync::MutexGuard<'_, OutputFolder> {
        self.products[product].1.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// To be called in input order, so that names don't depend on which image is done first.
    pub fn names(&self, input: &Path) -> Names {
        let name = |(i, (product, _)): (usize, &(Product, _))| {
            let [prefix, ending] = match product {
                Product::Drawing => ["", "outlined.png"],
                Product::Stages => ["", "stages.png"],
                Product::Crops(_) => ["", "crops.jsonl"],
                Product::Redaction(_) => ["", "redacted.png"],
                Product::Export(format) => format.affixes(),
            };
            let stem = input.file_stem().unwrap_or_default().to_string_lossy();
            match prefix {
                "" => Some(self.folder(i).reserve(input, ending)),
                _ => self.folder(i).reserve_exactly(&format!("{prefix}{stem}.{ending}")),
            }
        };
        self.products.iter().enumerate().map(name).collect()
    }

    /// Saves all that it can, and gives the errors.
    pub fn save(&self, subject: &Subject<'_>, names: &Names, detector: Option<&dyn Detector>) -> Vec<Error> {
        let save = |(i, name): (usize, &Option<PathBuf>)| {
            let taken = || {
                Error::InvalidLabels(
                    "another image has its stem, which is all that this format tells them by".into(),
                )
            };
            let mut path = name.clone().ok_or_else(taken)?;
            if let Some(page) = subject.page {
                let ending = format!("page-{page}.{}", path.extension().unwrap_or_default().display());
                path = self.folder(i).reserve(&path, &ending);
            }
            self.save_one(i, subject, &path, detector)
        };
        names
            .iter()
            .enumerate()
            .map(save)
            .filter_map(Result::err)
            .map(|error| error.in_file(subject.path))
            .collect()
    }

    fn save_one(
        &self,
        product: usize,
        subject: &Subject<'_>,
        path: &Path,
        detector: Option<&dyn Detector>,
    ) -> Result<()> {
        let Subject { path: source, page, image, found } = *subject;
        let beside = |ending: String| self.folder(product).reserve(path, &ending);
        match self.products[product].0 {
            Product::Drawing => save_png(&draw(image, found, self.level), path),
            Product::Stages => {
                let stages = detector.map_or(Ok(Vec::new()), |detector| detector.stages(image))?;
                let mut numbered = stages.iter().zip(1..);
                numbered.try_for_each(|(stage, i)| {
                    save_png(stage.picture(), beside(format!("{i}-{}.png", stage.name())))
                })
            }
            Product::Crops(cropper) => {
                let crops =
                    found.regions(self.level).into_iter().zip((0..).map(|i| beside(format!("{i:04}.png"))));
                cropper.save(image, (source, page), &Vec::from_iter(crops), path)
            }
            Product::Redaction(redactor) => save_png(&redactor.redact(image, found)?, path),
            Product::Export(format) => {
                check_page(format, page)?;
                let source = relative_path(path.parent().unwrap_or(path), source)?;
                format.save(path, &Export::new(&source, found, self.level).to_bytes(format, image)?)
            }
        }
    }
}
