//! Encoded images, known by their content.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Read, Seek};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::orientation::oriented;
use super::signature::{SIGNATURE_BYTES, format_of};
use super::{jpeg, tiff};
use crate::error::about;
use crate::{Error, Image, Result};

/// Reads an image file, whatever its name says that it is, and turns it upright.
///
/// For a TIFF of several pages, or more than 300 megapixels, see [`Decoder`].
pub fn open(path: impl AsRef<Path>) -> Result<Image<'static>> {
    Decoder::default().open(path)?.single()
}

/// Decodes the bytes of an image file, and turns the image upright.
///
/// For a TIFF of several pages, or more than 300 megapixels, see [`Decoder`].
pub fn decode(bytes: &[u8]) -> Result<Image<'static>> {
    Decoder::default().decode(bytes)?.single()
}

/// Reads images page by page, within a limit on their size.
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

/// A page as its file has it.
pub(super) struct Stored {
    pub(super) image: DynamicImage,
    pub(super) orientation: Option<Orientation>,
    pub(super) profile: Option<Vec<u8>>,
}

/// A page, and the bytes of its ICC colour profile.
type Profiled = (Image<'static>, Option<Vec<u8>>);

impl Decoder {
    /// Refuses any page with more pixels than this, by its header and before it is decoded. The
    /// default is 300 million.
    pub fn with_max_pixels(self, max_pixels: u64) -> Self {
        Self { max_pixels }
    }

    /// The pages of a file.
    pub fn open(self, path: impl AsRef<Path>) -> Result<Pages<'static>> {
        let path = path.as_ref();
        let pages = about(path, || {
            let mut file = File::open(path)?;
            let mut start = Vec::new();
            file.by_ref().take(SIGNATURE_BYTES).read_to_end(&mut start)?;
            let format = format_of(&start)?;
            if file.rewind().is_ok() {
                return self.pages(Box::new(BufReader::with_capacity(1 << 16, file)), format);
            }
            // A pipe can't be read twice.
            file.read_to_end(&mut start)?;
            self.pages(Box::new(Cursor::new(start)), format)
        })?;
        Ok(Pages { path: Some(path.into()), ..pages })
    }

    /// The pages in the bytes of a file.
    pub fn decode(self, bytes: &[u8]) -> Result<Pages<'_>> {
        self.pages(Box::new(Cursor::new(bytes)), format_of(bytes)?)
    }

    fn pages<'a>(self, mut source: Box<dyn Source + 'a>, format: ImageFormat) -> Result<Pages<'a>> {
        let directories =
            if format == ImageFormat::Tiff { guarded(|| tiff::pages(&mut source))? } else { vec![0] };
        Ok(Pages { decoder: self, source, format, directories, next: 0, path: None })
    }

    pub(super) fn check(self, (width, height): (u32, u32)) -> Result<()> {
        let limit = self.max_pixels;
        if u64::from(width) * u64::from(height) > limit {
            Err(Error::TooLarge { width, height, limit })
        } else {
            Ok(())
        }
    }

    fn decoder<'a>(self, source: &'a mut dyn Source, format: ImageFormat) -> Result<impl ImageDecoder + 'a> {
        let mut reader = ImageReader::with_format(source, format);
        // What a decoder needs beside the pixels. The limit on those is ours.
        let mut limits = image::Limits::default();
        limits.max_alloc =
            limits.max_alloc.map(|bytes| bytes.saturating_add(self.max_pixels.saturating_mul(8)));
        reader.limits(limits);
        reader.into_decoder().map_err(failure)
    }

    fn read(self, source: &mut dyn Source, format: ImageFormat) -> Result<Stored> {
        let mut decoder = self.decoder(source, format)?;
        self.check(decoder.dimensions())?;
        let orientation = Some(decoder.orientation().map_err(failure)?);
        let profile = decoder.icc_profile().unwrap_or_default();
        Ok(Stored { image: DynamicImage::from_decoder(decoder).map_err(failure)?, orientation, profile })
    }
}

/// The pages of an image file, each decoded when it is reached. Only a TIFF can have more than one;
/// an animation gives its first frame.
pub struct Pages<'a> {
    decoder: Decoder,
    source: Box<dyn Source + 'a>,
    format: ImageFormat,
    /// Where each page's directory is, in a TIFF.
    directories: Vec<u64>,
    next: usize,
    path: Option<PathBuf>,
}

impl Pages<'_> {
    /// The one page. It is an error if there are more, which would otherwise be lost unnoticed.
    pub fn single(mut self) -> Result<Image<'static>> {
        let count = self.len();
        (count == 1).then(|| self.next()).flatten().unwrap_or_else(|| {
            let cause =
                format!("the file has {count} pages: read each of them with `scenetext::input::Decoder`");
            Err(self.named(Error::UnsupportedImage(cause)))
        })
    }

    /// Each page with the bytes of its ICC colour profile, if it has one that applies to the pixels
    /// as they are given: an RGB profile with a colour page, or a grey one with a grey page. So a
    /// page that was converted from CMYK has none.
    pub fn with_icc_profiles(mut self) -> impl ExactSizeIterator<Item = Result<Profiled>> {
        (0..self.len()).map(move |_| self.advance())
    }

    /// The size at which the image is stored, and how it is turned to be displayed, by its header.
    pub(crate) fn stored(mut self) -> Result<((u32, u32), Orientation)> {
        let mut decoder = self.decoder.decoder(&mut self.source, self.format)?;
        Ok((decoder.dimensions(), decoder.orientation().map_err(failure)?))
    }

    fn named(&self, error: Error) -> Error {
        self.path.iter().fold(error, Error::in_file)
    }

    /// The next page, of which there must be one.
    fn advance(&mut self) -> Result<Profiled> {
        let directory = self.directories[self.next];
        self.next += 1;
        let (page, several) = (self.next, self.directories.len() > 1);
        let on_page = |cause| if several { Error::Page { page, cause: Box::new(cause) } } else { cause };
        guarded(|| self.read(directory)).map_err(|error| self.named(on_page(error)))
    }

    fn read(&mut self, directory: u64) -> Result<Profiled> {
        let (decoder, source) = (self.decoder, &mut self.source);
        let Stored { image, orientation, profile } = match self.format {
            ImageFormat::Tiff => tiff::read(source, directory, decoder)?,
            ImageFormat::Jpeg => jpeg::read(source, decoder)?,
            format => decoder.read(source, format)?,
        };
        // Flattened first, so that turning it copies 3 bytes a pixel at most.
        let image = oriented(Image::try_from(image)?, orientation.unwrap_or(Orientation::NoTransforms));
        // A profile's header names the colour space that it describes.
        let space = if image.channels == 1 { b"GRAY" } else { b"RGB " };
        Ok((image, profile.filter(|profile| profile.get(16..20) == Some(&space[..]))))
    }
}

impl Iterator for Pages<'_> {
    type Item = Result<Image<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.len() > 0).then(|| Ok(self.advance()?.0))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.directories.len() - self.next;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Pages<'_> {}

impl std::fmt::Debug for Pages<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pages({:?}, {} left)", self.format, self.len())
    }
}

/// Runs a decoder, which is others' code on users' bytes, so that one file can't end a whole job.
fn guarded<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode))
        .unwrap_or_else(|_| Err(Error::DamagedImage("its decoder gave up".into())))
}

fn failure(error: ImageError) -> Error {
    match error {
        ImageError::Unsupported(cause) => Error::UnsupportedImage(cause.to_string()),
        other => Error::DamagedImage(other.to_string()),
    }
}
