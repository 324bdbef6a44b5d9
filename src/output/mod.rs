//! Results for people and for other programs: reports, drawings, crops, redaction, tracks and exports.

mod changes;
mod crop;
mod draw;
mod encode;
pub mod export;
mod file;
mod folder;
mod hold;
mod ledger;
mod likeness;
pub(crate) mod markup;
mod redact;
mod report;
mod resume;
mod track;

pub use changes::{Change, Changes};
pub use crop::Cropper;
pub use draw::{draw, draw_tracks};
#[cfg(feature = "train")]
pub(crate) use encode::jpeg;
pub use encode::{encode_png, save_png};
pub use file::OutputFile;
pub(crate) use file::write_atomically;
#[cfg(feature = "train")]
pub(crate) use file::write_durably;
pub use folder::OutputFolder;
pub use hold::Hold;
pub use redact::{Fill, Redactor};
pub use report::{Report, write_spans, write_tracks};
pub use resume::Done;
pub use track::{Track, Tracker};
