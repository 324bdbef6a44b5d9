//! The evaluation protocols, by name.

use crate::macros::named_enum;

named_enum! {
    /// A rule for matching detections to labels.
    #[derive(Default)]
    Protocol, "protocol" {
        /// ICDAR 2015: one to one, at an intersection over union above 0.5.
        #[default]
        Icdar2015 = "icdar2015",
        /// DetEval as in ICDAR 2013: upright boxes, with credit for splits and merges.
        Icdar2013 = "icdar2013",
        /// DetEval as in Total-Text: polygons, with credit for splits and merges.
        TotalText = "total-text",
        /// MSRA-TD500: turned rectangles that agree in IoU and in angle.
        MsraTd500 = "msra-td500",
        /// Tightness-aware IoU: the matches of ICDAR 2015, with credit by how well they fit.
        Tiou = "tiou",
    }
}
