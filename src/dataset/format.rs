//! The label formats.

use crate::macros::named_enum;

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
