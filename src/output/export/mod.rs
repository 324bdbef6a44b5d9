//! Detections in the formats of other tools. `docs/exports.md` describes each.

mod format;
mod json;
mod list;
mod mask;
mod record;
mod write;
mod xml;

pub use self::format::Format;
#[cfg(feature = "train")]
pub(crate) use self::json::paddle_line;
pub use self::list::LabelList;
pub use self::mask::mask;
pub use self::record::Export;
pub use super::folder::relative_path;
