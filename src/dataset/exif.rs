//! Labels that were made on an image as it is stored, before its EXIF rotation.

use super::Sample;
use crate::geometry::Point;
use crate::input::Decoder;
use crate::input::orientation::steps;
use crate::{Error, Reason, Result};

/// Moves a sample's labels to where their text is displayed.
pub(super) fn turn_with_image(sample: &mut Sample) -> Result<()> {
    sample.check_image()?;
    let path = sample.path().unwrap_or(&sample.source);
    let unreadable = |error: Error| {
        Error::UnsupportedImage(Reason::new(format!("its EXIF rotation can't be read: {error}"), error))
            .in_file(path)
    };
    let ((width, height), orientation) = Decoder::default().open(path)?.stored().map_err(unreadable)?;
    let (right, bottom) = if sample.relative { (1.0, 1.0) } else { (width as f32, height as f32) };
    let [across, down, swapped] = steps(orientation);
    let displayed = |Point { x, y }: Point| {
        let (x, y) = (if across { right - x } else { x }, if down { bottom - y } else { y });
        if swapped { Point::new(y, x) } else { Point::new(x, y) }
    };
    sample.label_set.move_points(displayed);
    if let Some(size) = sample.size.as_mut().filter(|_| swapped) {
        size.reverse();
    }
    Ok(())
}
