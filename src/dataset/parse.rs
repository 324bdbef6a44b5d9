//! Gives the text of a label file to the parser of its format.

use std::path::Path;

use super::file::clean;
use super::{Format, Sample, guess, json, text, xml};
use crate::Result;

impl Format {
    /// Reads the text of one label file, without looking at any other file. `path` names the file
    /// in errors, and its image in the formats that have a file for each image.
    pub fn parse(self, text: &str, path: impl AsRef<Path>) -> Result<Vec<Sample>> {
        self.parse_clean(&clean(text.into()), path.as_ref())
    }

    /// [`Self::parse`] for text that has been through [`clean`].
    pub(super) fn parse_clean(self, text: &str, path: &Path) -> Result<Vec<Sample>> {
        let samples = match self {
            Self::Paddle => json::paddle::read(text),
            Self::Coco => json::coco::read(text),
            Self::CocoText | Self::TextOcr => json::coco_text::read(text, self),
            Self::Mmocr => json::mmocr::read(text),
            Self::Doctr => json::doctr::read(text),
            Self::LabelMe => json::labelme::read(text),
            Self::HierText => json::hiertext::read(text),
            Self::LabelStudio => json::label_studio::read(text),
            Self::Page | Self::Alto | Self::Voc | Self::Cvat => xml::read(text, self),
            Self::Ctw1500 if text.trim_start().starts_with('<') => xml::read(text, self),
            _ => text::labels(self, text)
                .map(|labels| vec![Sample::of_file(path, labels.into_iter().collect(), self == Self::Yolo)]),
        };
        let placed = |mut sample: Sample| {
            if self.is_document_per_image() {
                let own = Sample::of_file(path, Default::default(), false);
                if sample.name.is_empty() {
                    (sample.name, sample.stem_only) = (own.name, own.stem_only);
                } else {
                    sample.alias = Some(own.name);
                }
            }
            Sample { source: path.into(), ..sample }
        };
        Ok(samples.map_err(|error| error.in_file(path))?.into_iter().map(placed).collect())
    }

    /// The formats that one file's text looks like: one, or none, or more if it can't be told.
    pub fn guess(text: &str) -> Vec<Self> {
        guess::formats(&[clean(text.into())], false)
    }
}
