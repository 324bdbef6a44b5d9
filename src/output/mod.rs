//! Results for people and for other programs.

mod draw;
mod folder;
mod report;

pub use draw::draw;
pub(crate) use folder::write_atomically;
pub use folder::{OutputFolder, save_png};
pub use report::Report;
