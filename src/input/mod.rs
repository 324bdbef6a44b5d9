//! From files, bytes and pixel buffers to an upright [`Image`](crate::Image).

mod alpha;
mod buffers;
mod decode;
mod folder;

pub use buffers::PixelFormat;
pub use decode::{decode, open};
pub use folder::image_files;
