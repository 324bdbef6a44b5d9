//! Labels that were made on an image as it is stored, before its EXIF rotation.

use std::path::Path;

use image::metadata::Orientation;
use image::{ImageDecoder, ImageReader, ImageResult};

use super::Sample;
use crate::geometry::{Point, polygon};
use crate::{Error, Result};

fn header(path: &Path) -> ImageResult<(Orientation, (u32, u32))> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    Ok((decoder.orientation()?, decoder.dimensions()))
}

/// Moves a sample's labels to where their text is displayed.
pub(super) fn turn_with_image(sample: &mut Sample) -> Result<()> {
    sample.check_image()?;
    let path = sample.path().unwrap_or(&sample.source);
    let unreadable =
        |error| Error::UnsupportedImage(format!("its EXIF rotation can't be read: {error}")).in_file(path);
    let (orientation, (width, height)) = header(path).map_err(unreadable)?;
    let (right, bottom) = if sample.relative { (1.0, 1.0) } else { (width as f32, height as f32) };
    // EXIF's values from 5 on also swap the axes.
    let value = orientation.to_exif();
    let displayed = |Point { x, y }: Point| {
        let x = if matches!(value, 2 | 3 | 7 | 8) { right - x } else { x };
        let y = if matches!(value, 3 | 4 | 6 | 7) { bottom - y } else { y };
        if value >= 5 { Point::new(y, x) } else { Point::new(x, y) }
    };
    for label in &mut sample.labels {
        label.polygon.iter_mut().for_each(|point| *point = displayed(*point));
        polygon::make_clockwise(&mut label.polygon);
    }
    if let Some(size) = sample.size.as_mut().filter(|_| value >= 5) {
        size.reverse();
    }
    Ok(())
}
