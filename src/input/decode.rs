//! Encoded images, known by their content.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::signature::{SIGNATURE_BYTES, format_of};
use super::{Pages, orientation, png};
use crate::error::about;
use crate::{Error, Image, Result};

/// Reads an image file, whatever its name says that it is, and turns it upright.
///
/// An animation gives its first frame. For the others, for a TIFF of several pages, or for more than 300
/// megapixels, see [`Decoder`].
pub fn open(path: impl AsRef<Path>) -> Result<Image<'static>> {
    Decoder::default().open(path)?.still()
}

/// Decodes the bytes of an image file, and turns the image upright.
///
/// An animation gives its first frame. For the others, for a TIFF of several pages, or for more than 300
/// megapixels, see [`Decoder`].
pub fn decode(bytes: &[u8]) -> Result<Image<'static>> {
    Decoder::default().decode(bytes)?.still()
}

/// Reads images page by page, or frame by frame, within a limit on their size.
///
/// ```
/// use scenetext::input::Decoder;
///
/// for page in Decoder::default().with_max_pixels(1_000_000_000).open("assets/notice.png")? {
///     println!("{:?}", page?);
/// }
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Decoder {
    max_pixels: u64,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { max_pixels: 300_000_000 }
    }
}

pub(super) trait Source: BufRead + Seek + Send {}

impl<T: BufRead + Seek + Send> Source for T {}

/// What a file says of how a page is displayed.
#[derive(Clone)]
pub(super) struct Metadata {
    pub(super) orientation: Option<Orientation>,
    pub(super) profile: Option<Vec<u8>>,
}

/// A page before it is turned. It is flattened first, so that turning it copies 3 bytes a pixel at most.
pub(super) struct Stored {
    pub(super) image: Image<'static>,
    pub(super) metadata: Metadata,
}

impl Decoder {
    /// Refuses any page with more pixels than this, by its header and before it is decoded. The
    /// default is 300 million.
    pub fn with_max_pixels(self, max_pixels: u64) -> Self {
        Self { max_pixels }
    }

    /// The pages of a file.
    pub fn open(self, path: impl AsRef<Path>) -> Result<Pages<'static>> {
        let path = path.as_ref();
        let mut pages = about(path, || {
            let mut file = File::open(path)?;
            let mut start = Vec::new();
            file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
            let format = format_of(&start)?;
            if file.rewind().is_ok() {
                return Pages::new(self, Box::new(BufReader::with_capacity(1 << 16, file)), format);
            }
            // A pipe can't be read twice.
            file.read_to_end(&mut start)?;
            Pages::new(self, Box::new(Cursor::new(start)), format)
        })?;
        pages.path = Some(path.into());
        Ok(pages)
    }

    /// The pages in the bytes of a file.
    pub fn decode(self, bytes: &[u8]) -> Result<Pages<'_>> {
        Pages::new(self, Box::new(Cursor::new(bytes)), format_of(bytes)?)
    }

    pub(super) fn check(self, (width, height): (u32, u32)) -> Result<()> {
        let limit = self.max_pixels;
        if u64::from(width) * u64::from(height) > limit {
            Err(Error::TooLarge { width, height, limit })
        } else {
            Ok(())
        }
    }

    fn start<'a>(
        self,
        source: &'a mut dyn Source,
        format: ImageFormat,
    ) -> Result<(impl ImageDecoder + 'a, Metadata)> {
        let exif = if format == ImageFormat::Png { png::exif(source)? } else { None };
        source.rewind()?;
        let mut reader = ImageReader::with_format(source, format);
        // What a decoder needs beside the pixels. The limit on those is ours.
        let mut limits = image::Limits::default();
        limits.max_alloc =
            limits.max_alloc.map(|bytes| bytes.saturating_add(self.max_pixels.saturating_mul(8)));
        reader.limits(limits);
        let mut decoder = reader.into_decoder().map_err(failure)?;
        let exif = exif.or(decoder.exif_metadata().map_err(failure)?);
        let orientation = exif.and_then(|exif| orientation::from_exif(&exif));
        let metadata = Metadata { orientation, profile: decoder.icc_profile().unwrap_or_default() };
        Ok((decoder, metadata))
    }

    /// The size at which the first page is stored, and its metadata.
    pub(super) fn header(
        self,
        source: &mut dyn Source,
        format: ImageFormat,
    ) -> Result<((u32, u32), Metadata)> {
        self.start(source, format).map(|(decoder, metadata)| (decoder.dimensions(), metadata))
    }

    pub(super) fn read(self, source: &mut dyn Source, format: ImageFormat) -> Result<Stored> {
        let (decoder, metadata) = self.start(source, format)?;
        self.check(decoder.dimensions())?;
        let image = DynamicImage::from_decoder(decoder).map_err(failure)?;
        // A BMP is a buffer as it lay in memory, and viewers too take it as opaque if it has no alpha.
        let image = if format == ImageFormat::Bmp { image.try_into() } else { Image::decoded(image) }?;
        Ok(Stored { image, metadata })
    }
}

/// Runs a decoder, which is others' code on users' bytes, so that one file can't end a whole job.
pub(super) fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| Err(damaged("its decoder gave up")))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::DamagedImage(cause.to_string())
}

fn failure(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(cause) => Error::UnsupportedImage(cause.to_string()),
        other => damaged(other),
    }
}
