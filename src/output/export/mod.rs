//! Detections in the formats of other tools. `docs/exports.md` describes each.

mod alto;
mod format;
mod hocr;
mod json;
mod layout;
mod list;
mod mask;
mod page;
mod record;
mod svg;
mod write;

pub use self::format::Format;
#[cfg(feature = "train")]
pub(crate) use self::json::paddle_line;
pub use self::list::LabelList;
pub use self::mask::mask;
pub use self::record::Export;
pub use super::folder::relative_path;
