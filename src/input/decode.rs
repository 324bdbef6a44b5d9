//! Encoded images, known by their content.

use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::path::Path;

use super::Pages;
use super::codec::PixelLimit;
use super::signature::{SIGNATURE_BYTES, format_of};
use crate::error::about;
use crate::{Image, Result};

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
    limit: PixelLimit,
}

impl Default for Decoder {
    fn default() -> Self {
        Self { limit: PixelLimit(300_000_000) }
    }
}

impl Decoder {
    /// Refuses any page with more pixels than this, by its header and before it is decoded. The
    /// default is 300 million.
    pub fn with_max_pixels(self, max_pixels: u64) -> Self {
        Self { limit: PixelLimit(max_pixels) }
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
                return Pages::new(self.limit, Box::new(BufReader::with_capacity(1 << 16, file)), format);
            }
            // A pipe can't be read twice.
            file.read_to_end(&mut start)?;
            Pages::new(self.limit, Box::new(Cursor::new(start)), format)
        })?;
        pages.path = Some(path.into());
        Ok(pages)
    }

    /// The pages in the bytes of a file.
    pub fn decode(self, bytes: &[u8]) -> Result<Pages<'_>> {
        Pages::new(self.limit, Box::new(Cursor::new(bytes)), format_of(bytes)?)
    }
}
