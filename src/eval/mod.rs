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
mod protocol;
mod saved;
mod scores;
mod table;

pub use evaluation::Evaluation;
pub use html::write_report;
pub use predictions::{Prediction, Predictions};
pub use protocol::Protocol;
pub use scores::Scores;
pub use table::{write_json, write_table};
