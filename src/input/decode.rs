//! Encoded images.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::error::about;
use crate::{Error, Image, Result};

const MAX_PIXELS: u64 = 300_000_000;

/// Reads an image file, whatever its name says that it is, and turns it upright.
pub fn open(path: impl AsRef<Path>) -> Result<Image<'static>> {
    about(path.as_ref(), || decode(&std::fs::read(&path)?))
}

/// Decodes the bytes of an image file, and turns the image upright.
pub fn decode(bytes: &[u8]) -> Result<Image<'static>> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    if reader.format().is_none() {
        return Err(Error::UnsupportedImage("not a JPEG, PNG, WebP, TIFF, BMP or GIF image".into()));
    }
    reader.no_limits();
    let mut decoder = reader.into_decoder().map_err(failure)?;
    let (width, height) = decoder.dimensions();
    if u64::from(width) * u64::from(height) > MAX_PIXELS {
        return Err(Error::TooLarge { width, height, limit: MAX_PIXELS });
    }
    let orientation = decoder.orientation().map_err(failure)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(failure)?;
    image.apply_orientation(orientation);
    image.try_into()
}

fn failure(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(cause) => Error::UnsupportedImage(cause.to_string()),
        other => Error::DamagedImage(other.to_string()),
    }
}
