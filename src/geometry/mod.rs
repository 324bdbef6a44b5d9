//! Points, rectangles, polygons and bands, in pixels: the origin is top left and y runs down.

mod band;
mod bands;
mod fit;
mod join;
mod point;
pub(crate) mod polygon;
mod rect;
mod rotated;
mod spine;

pub use band::Band;
pub(crate) use bands::Bands;
pub use point::Point;
pub use rect::Rect;
pub(crate) use rect::RectIndex;
pub use rotated::RotatedRect;
pub(crate) use spine::Spine;
