//! The formats that `image` decodes for us, and the headers of all.

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::codec::{Metadata, PixelLimit, Source, Stored, undecodable};
use super::{orientation, png};
use crate::{Error, Image, Reason, Result};

fn start<'a>(
    source: &'a mut dyn Source,
    format: ImageFormat,
    limit: PixelLimit,
) -> Result<(impl ImageDecoder + 'a, Metadata)> {
    let exif = if format == ImageFormat::Png { png::exif(source)? } else { None };
    source.rewind()?;
    let mut reader = ImageReader::with_format(source, format);
    // What a decoder needs beside the pixels. The limit on those is ours.
    let mut limits = image::Limits::default();
    limits.max_alloc = limits.max_alloc.map(|bytes| bytes.saturating_add(limit.0.saturating_mul(8)));
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(failure)?;
    let exif = exif.or(decoder.exif_metadata().map_err(failure)?);
    let orientation = exif.and_then(|exif| orientation::from_exif(&exif));
    let metadata = Metadata { orientation, profile: decoder.icc_profile().unwrap_or_default() };
    Ok((decoder, metadata))
}

/// The size at which the first page is stored, and its metadata.
pub(super) fn header(
    source: &mut dyn Source,
    format: ImageFormat,
    limit: PixelLimit,
) -> Result<((u32, u32), Metadata)> {
    start(source, format, limit).map(|(decoder, metadata)| (decoder.dimensions(), metadata))
}

pub(super) fn read(source: &mut dyn Source, format: ImageFormat, limit: PixelLimit) -> Result<Stored> {
    let (decoder, metadata) = start(source, format, limit)?;
    limit.check(decoder.dimensions())?;
    let image = DynamicImage::from_decoder(decoder).map_err(failure)?;
    // A BMP is a buffer as it lay in memory, and viewers too take it as opaque if it has no alpha.
    let image = if format == ImageFormat::Bmp { image.try_into() } else { Image::decoded(image) }?;
    Ok(Stored { image, metadata })
}

fn failure(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(_) => Error::UnsupportedImage(Reason::of(error)),
        _ => undecodable(error),
    }
}
