//! From files, bytes, pixel buffers and raw video to an upright [`Image`](crate::Image).

mod alpha;
mod animation;
mod buffers;
mod camera;
mod codec;
mod decode;
mod depth;
mod folder;
mod generic;
mod jpeg;
pub(crate) mod orientation;
mod pages;
mod png;
mod signature;
mod tiff;
mod y4m;

pub use buffers::PixelFormat;
pub use camera::Yuv;
pub use decode::{Decoder, decode, open};
pub use folder::image_files;
pub(crate) use folder::{files_in, has_image_ending};
pub use pages::Pages;
pub use y4m::{Frame, Y4m};
