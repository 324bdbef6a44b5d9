//! The label formats, and the reader of each.

use std::path::Path;

use super::file::clean;
use super::{Sample, guess, json, text, xml};
use crate::Result;
use crate::names::named_enum;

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
        /// LabelMe JSON, also as X-AnyLabeling writes it.
        LabelMe = "labelme",
        /// YOLO boxes, oriented boxes or polygons.
        Yolo = "yolo",
        /// RCTW-17: four corners and a difficult flag.
        Rctw = "rctw",
        /// DOTA: four corners, a category and a difficult flag.
        Dota = "dota",
        /// HierText, with words and lines.
        HierText = "hiertext",
        /// TextOCR.
        TextOcr = "textocr",
        /// COCO-Text.
        CocoText = "coco-text",
        /// PAGE XML, with words and lines.
        Page = "page",
        /// ALTO XML, with words and lines.
        Alto = "alto",
        /// Pascal VOC XML.
        Voc = "voc",
        /// CVAT's XML for images.
        Cvat = "cvat",
        /// Label Studio's JSON.
        LabelStudio = "label-studio",
    }
}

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

    /// Whether it has a text file for each image, and a line for each region.
    pub(super) fn is_by_lines(self) -> bool {
        use Format::*;
        matches!(self, Icdar2013 | Icdar2015 | Mlt | MsraTd500 | TotalText | Ctw1500 | Yolo | Rctw | Dota)
    }

    /// Whether it has a JSON or XML file for each image.
    pub(super) fn is_document_per_image(self) -> bool {
        matches!(self, Self::LabelMe | Self::Ctw1500 | Self::Page | Self::Alto | Self::Voc)
    }
}
