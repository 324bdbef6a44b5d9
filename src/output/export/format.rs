//! The export formats.

use crate::macros::named_enum;

named_enum! {
    /// A format to export to.
    Format, "export format" {
        /// PaddleOCR's and PPOCRLabel's labels, with all the images in one [`LabelList`](super::LabelList).
        Paddle = "paddle",
        /// COCO JSON, with all the images in one [`LabelList`](super::LabelList).
        Coco = "coco",
        /// LabelMe JSON.
        LabelMe = "labelme",
        /// A submission to ICDAR 2013: upright boxes.
        Icdar2013 = "icdar2013",
        /// A submission to ICDAR 2015: four corners.
        Icdar2015 = "icdar2015",
        /// A submission to ICDAR MLT: four corners and a score.
        Mlt = "mlt",
        /// PAGE XML 2019, with regions, lines, words and the reading order.
        Page = "page",
        /// The image with outlines over it.
        Svg = "svg",
        /// A grey PNG that is white on text and black elsewhere.
        Mask = "mask",
        /// hOCR 1.2, with paragraphs, lines and words.
        Hocr = "hocr",
        /// ALTO 4.4, with blocks, lines and words.
        Alto = "alto",
    }
}

impl Format {
    /// What a file's name has before and after its image's stem and a dot. For a format that has one
    /// file for all images, that is its own stem and its ending.
    pub fn affixes(self) -> [&'static str; 2] {
        match self {
            Self::Paddle => ["Label", "txt"],
            Self::Coco => ["coco", "json"],
            Self::LabelMe => ["", "json"],
            Self::Icdar2013 | Self::Icdar2015 | Self::Mlt => ["res_", "txt"],
            Self::Page => ["", "xml"],
            Self::Hocr => ["", "hocr"],
            Self::Alto => ["", "alto.xml"],
            Self::Svg => ["", "svg"],
            Self::Mask => ["", "mask.png"],
        }
    }

    /// Whether all the images go in one [`LabelList`](super::LabelList).
    pub fn is_list(self) -> bool {
        matches!(self, Self::Paddle | Self::Coco)
    }

    /// Whether it shows an image, and does not label one. Labels can't refer to one page of a file.
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Svg | Self::Mask)
    }
}
