//! One set of pictures to train on or to check against.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::dataset::{Format, Reader, Sample};
use crate::{Level, Result};

/// A label file or a folder of them, and how to take it. A path converts to one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub(super) path: PathBuf,
    pub(super) level: Option<Level>,
    format: Option<Format>,
    pub(super) images: Option<PathBuf>,
    #[serde(default)]
    before_exif: bool,
    /// Whether `path` is pictures without text, and not labels.
    #[serde(default)]
    no_text: bool,
    /// Whether its pictures are scans or screens.
    #[serde(default)]
    pub(super) flat: bool,
    #[serde(default = "one")]
    pub(super) weight: f64,
}

fn one() -> f64 {
    1.0
}

impl<P: Into<PathBuf>> From<P> for Source {
    fn from(path: P) -> Self {
        Self {
            path: path.into(),
            level: None,
            format: None,
            images: None,
            before_exif: false,
            no_text: false,
            flat: false,
            weight: one(),
        }
    }
}

impl Source {
    /// A picture that has no text, or a folder of them.
    pub fn without_text(path: impl Into<PathBuf>) -> Self {
        Self { no_text: true, ..path.into().into() }
    }

    /// Says whether the labels are words or lines. By default that is worked out.
    pub fn with_level(self, level: Level) -> Self {
        Self { level: Some(level), ..self }
    }

    /// As [`Reader::with_format`].
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// As [`Reader::with_images`].
    pub fn with_images(self, folder: impl Into<PathBuf>) -> Self {
        Self { images: Some(folder.into()), ..self }
    }

    /// As [`Reader::with_before_exif`].
    pub fn with_before_exif(self, before_exif: bool) -> Self {
        Self { before_exif, ..self }
    }

    /// Draws each of its pictures this many times as often as one of weight 1, the default.
    pub fn with_weight(self, weight: f64) -> Self {
        Self { weight, ..self }
    }

    pub(super) fn samples(&self) -> Result<Vec<Sample>> {
        if self.no_text {
            return crate::input::image_files(&self.path)
                .into_iter()
                .map(|path| path.map(Sample::without_text))
                .collect();
        }
        let reader = self
            .format
            .into_iter()
            .fold(Reader::default().with_before_exif(self.before_exif), Reader::with_format);
        let set = self.images.iter().fold(reader, Reader::with_images).open(&self.path)?;
        let level = self.level.unwrap_or(Level::Word);
        Ok(set.samples().iter().map(|sample| sample.at_level(level).into_owned()).collect())
    }
}
