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
mod file;
mod format;
mod guess;
mod images;
mod json;
mod label;
mod marks;
mod owner;
mod reader;
mod rows;
mod sample;
mod saved;
mod shapes;
mod text;
#[cfg(feature = "train")]
mod truth;
mod xml;

use std::path::Path;

pub(crate) use file::{bad_line, lines, read_text};
pub use format::Format;
pub use label::Label;
pub use reader::Reader;
pub(crate) use rows::{Entry, Row, rows_for};
pub use sample::Sample;
pub use saved::SavedDetections;
#[cfg(feature = "train")]
pub(crate) use truth::{Mark, Truth, letter_width};

use crate::Result;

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
