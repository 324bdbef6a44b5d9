//! Labelled images, from the label formats that the field uses. `docs/labels.md` describes each.
//!
//! ```no_run
//! use scenetext::dataset::Dataset;
//!
//! for sample in Dataset::open("shops/Label.txt")?.samples() {
//!     let image = sample.image()?;
//!     println!("{}: {} labels", sample.name(), sample.labels_on(image.width(), image.height())?.len());
//! }
//! # Ok::<(), scenetext::Error>(())
//! ```

mod exif;
mod guess;
mod images;
mod json;
mod reader;
mod sample;
mod saved;
mod text;
#[cfg(feature = "train")]
mod truth;
mod xml;

use std::path::Path;

use json::parse as parse_json;
pub use reader::Reader;
pub(crate) use reader::read_text;
pub use sample::{Label, Sample};
pub use saved::SavedDetections;
pub(crate) use saved::{Entry, Row, rows_for};
#[cfg(feature = "train")]
pub(crate) use truth::{Mark, Truth, letter_width};

use crate::names::named_enum;
use crate::{Error, Result};

named_enum! {
    /// A format of label files.
    Format, "label format" {
        /// ICDAR 2013: upright boxes.
        Icdar2013 = "icdar2013",
        /// ICDAR 2015: four corners.
        Icdar2015 = "icdar2015",
        /// ICDAR MLT 2017 and 2019: four corners and a script.
        Mlt = "mlt",
        /// MSRA-TD500: turned boxes around lines.
        MsraTd500 = "msra-td500",
        /// Total-Text, in its official form or as numbers between commas.
        TotalText = "total-text",
        /// CTW1500, in either text form or as XML.
        Ctw1500 = "ctw1500",
        /// PaddleOCR and PPOCRLabel.
        Paddle = "paddle",
        /// COCO JSON.
        Coco = "coco",
        /// MMOCR 1.x JSON.
        Mmocr = "mmocr",
        /// docTR's `labels.json`.
        Doctr = "doctr",
        /// LabelMe JSON.
        LabelMe = "labelme",
        /// YOLO boxes, oriented boxes or polygons.
        Yolo = "yolo",
    }
}

impl Format {
    /// Reads the text of one label file, without looking at any other file. `path` names the file
    /// in errors, and its image in the formats that have a file for each image.
    pub fn parse(self, text: &str, path: impl AsRef<Path>) -> Result<Vec<Sample>> {
        self.parse_clean(&clean(text), path.as_ref())
    }

    /// [`Self::parse`] for text that has been through [`clean`].
    fn parse_clean(self, text: &str, path: &Path) -> Result<Vec<Sample>> {
        let samples = match self {
            Self::Paddle => json::paddle(text),
            Self::Coco => json::coco(text),
            Self::Mmocr => json::mmocr(text),
            Self::Doctr => json::doctr(text),
            Self::LabelMe => json::labelme(text),
            Self::Ctw1500 if text.trim_start().starts_with('<') => xml::ctw1500(text),
            _ => {
                text::labels(self, text).map(|labels| vec![Sample::of_file(path, labels, self == Self::Yolo)])
            }
        };
        let placed = |sample| Sample { source: path.into(), ..sample };
        Ok(samples.map_err(|error| error.in_file(path))?.into_iter().map(placed).collect())
    }

    /// The formats that one file's text looks like: one, or none, or more if it can't be told.
    pub fn guess(text: &str) -> Vec<Self> {
        guess::formats(&[clean(text)], false)
    }
}

/// Without a byte order mark, and with one kind of line end.
fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The lines that are not blank, trimmed, with their numbers.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub(crate) fn bad_line(line: usize, cause: impl std::fmt::Display) -> Error {
    Error::InvalidLabels(format!("line {line}: {cause}"))
}

/// A set of labelled images.
#[derive(Clone, Debug)]
pub struct Dataset {
    samples: Vec<Sample>,
    format: Format,
}

impl Dataset {
    /// Reads a label file, or all those in a folder. It works out the format and finds the images;
    /// a [`Reader`] can be told either.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Reader::default().open(path)
    }

    /// The images, in the order of their files and lines.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }

    /// The format that the labels were in.
    pub fn format(&self) -> Format {
        self.format
    }
}
