//! Points, rectangles, polygons and bands, with [`iou`] and [`nms`]. All is in pixels: the origin is top
//! left and y runs down.

mod band;
#[cfg(feature = "train")]
mod bands;
mod bilinear;
mod fit;
mod join;
mod overlap;
mod point;
pub(crate) mod polygon;
mod rect;
mod rotated;
mod spine;
mod suppression;

pub use band::Band;
#[cfg(feature = "train")]
pub(crate) use bands::Bands;
pub(crate) use bilinear::Bilinear;
pub(crate) use overlap::Shape;
pub use overlap::iou;
pub use point::Point;
pub use rect::Rect;
pub(crate) use rect::RectIndex;
pub use rotated::RotatedRect;
pub(crate) use spine::Spine;
pub use suppression::nms;
pub(crate) use suppression::suppress;
