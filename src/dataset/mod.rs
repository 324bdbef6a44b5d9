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
mod label_set;
mod owner;
mod parse;
mod reader;
mod rows;
mod sample;
mod saved;
mod set;
mod shapes;
mod text;
#[cfg(feature = "train")]
mod truth;
mod xml;

pub(crate) use file::{bad_line, lines, read_text};
pub use format::Format;
pub use label::Label;
pub use reader::Reader;
pub(crate) use rows::{Row, rows_for};
pub use sample::Sample;
pub use saved::SavedDetections;
pub use set::Dataset;
#[cfg(feature = "train")]
pub(crate) use truth::{Mark, Truth, letter_width};
