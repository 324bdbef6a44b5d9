//! What a detector finds: blocks, their lines and words, and characters where the method knows them.

mod entry;
mod region;
mod result;

pub(crate) use entry::{Document, Entry, rounded};
pub use region::{Line, Region, Word};
pub(crate) use result::dominant_turns;
pub use result::{Block, Detections, Level};
