//! The pixel type, and the one resizer, warp, polygon fill and background colour.

mod background;
pub(crate) mod canvas;
mod image;
mod resize;
mod warp;

pub(crate) use self::background::{background, bordered, has_plain_background, on_background};
pub use self::image::Image;
pub(crate) use self::image::luma;
pub(crate) use self::resize::resized;
#[cfg(feature = "train")]
pub(crate) use self::warp::for_sampling;
pub(crate) use self::warp::straightened;
