//! Scores detections against labels, by the field's own rules. `docs/evaluation.md` gives each.
//!
//! ```no_run
//! use scenetext::dataset::Dataset;
//! use scenetext::eval::{Predictions, Protocol};
//! use scenetext::{Level, Pse};
//!
//! let dataset = Dataset::open("shops/Label.txt")?;
//! let predictions = Predictions::detect("pse", &Pse::pretrained()?, &dataset, Level::Word, || ())?;
//! println!("F is {:.3}", predictions.evaluate(&dataset, Protocol::Icdar2015)?.scores().f());
//! # Ok::<(), scenetext::Error>(())
//! ```

mod evaluation;
mod html;
mod matching;
mod overlap;
mod predictions;
mod saved;
mod scores;
mod table;

pub use evaluation::Evaluation;
pub use html::write_report;
pub use predictions::{Prediction, Predictions};
pub use scores::Scores;
pub use table::{write_json, write_table};

use crate::dataset::Label;
use crate::names::named_enum;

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
        /// MSRA-TD500: turned rectangles that agree in overlap and in angle.
        MsraTd500 = "msra-td500",
        /// Tightness-aware IoU: the matches of ICDAR 2015, with credit by how well they fit.
        Tiou = "tiou",
    }
}

impl Protocol {
    /// The scores of one image. Those of several add up with `sum`.
    pub fn score(self, labels: &[Label], predictions: &[Prediction]) -> Scores {
        overlap::Overlaps::new(self, labels, predictions).matched(f32::MIN).scores
    }
}
