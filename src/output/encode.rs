//! Pictures as the bytes of a file.

use std::io;
use std::path::Path;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, RgbImage};

use super::write_atomically;
use crate::Result;
use crate::error::about;
use crate::pixels::luma;

pub(super) fn png(
    pixels: &[u8],
    (width, height): (u32, u32),
    colour: ExtendedColorType,
    profile: Option<&[u8]>,
) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = PngEncoder::new(&mut bytes);
    profile.map_or(Ok(()), |profile| encoder.set_icc_profile(profile.into())).map_err(io::Error::other)?;
    encoder.write_image(pixels, width, height, colour).map_err(io::Error::other)?;
    Ok(bytes)
}

/// Whether an ICC profile is for grey pixels, by the colour space in its header.
fn is_grey(profile: &[u8]) -> bool {
    profile.get(16..20) == Some(b"GRAY")
}

/// A PNG that has the pixels of `picture`, its ICC colour `profile` if there is one, and nothing else.
/// With a grey profile it is grey, since PNG allows that with no other pixels.
///
/// [`Pages::with_icc_profiles`](crate::input::Pages::with_icc_profiles) gives an image's profile.
pub fn encode_png(picture: &RgbImage, profile: Option<&[u8]>) -> Result<Vec<u8>> {
    if profile.is_some_and(is_grey) {
        let grey: Vec<_> = picture.pixels().map(|pixel| luma(pixel.0)).collect();
        return Ok(png(&grey, picture.dimensions(), ExtendedColorType::L8, profile)?);
    }
    Ok(png(picture, picture.dimensions(), ExtendedColorType::Rgb8, profile)?)
}

/// Saves the pixels of `picture`, and nothing else, so that the file at `path` is either whole or
/// as it was.
pub fn save_png(picture: &RgbImage, path: impl AsRef<Path>) -> Result<()> {
    about(path.as_ref(), || Ok(write_atomically(path.as_ref(), &encode_png(picture, None)?)?))
}

pub(crate) fn jpeg(picture: &RgbImage, quality: u8) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, quality).encode_image(picture).map_err(io::Error::other)?;
    Ok(bytes)
}
