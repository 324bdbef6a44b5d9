//! The pages of a file, one at a time.

use std::path::PathBuf;

use image::ImageFormat;
use image::metadata::Orientation;

use super::animation::{self, Player};
use super::codec::{Metadata, PixelLimit, Source, Stored, damaged, guarded};
use super::{generic, jpeg, tiff};
use crate::{Error, Image, Result};

/// A page, and the bytes of its ICC colour profile.
type Profiled = (Image<'static>, Option<Vec<u8>>);

enum State<'a> {
    File(Box<dyn Source + 'a>),
    /// An animation, past its first frame.
    Playing(Player<'a>, Metadata),
    /// An animation after a frame that can't be read, which the later ones are drawn on.
    Broken,
}

/// The pages of a TIFF, the frames of an animation as they are displayed, or the one picture of any other
/// file. Each is decoded when it is reached.
pub struct Pages<'a> {
    limit: PixelLimit,
    state: State<'a>,
    format: ImageFormat,
    /// Where each page's directory is, in a TIFF.
    directories: Vec<u64>,
    count: usize,
    next: usize,
    pub(super) path: Option<PathBuf>,
}

impl<'a> Pages<'a> {
    pub(super) fn new(
        limit: PixelLimit,
        mut source: Box<dyn Source + 'a>,
        format: ImageFormat,
    ) -> Result<Self> {
        let (count, directories) = guarded(|| match format {
            ImageFormat::Tiff => tiff::pages(&mut *source).map(|found| (found.len(), found)),
            _ => Ok((animation::count(&mut *source, format)?, Vec::new())),
        })?;
        Ok(Self { limit, state: State::File(source), format, directories, count, next: 0, path: None })
    }

    /// The one page. It is an error if there are more, which would otherwise be lost unnoticed: iterate over those.
    pub fn single(mut self) -> Result<Image<'static>> {
        let count = self.len();
        (count == 1).then(|| self.next()).flatten().unwrap_or_else(|| {
            let cause = format!("the file has {count} pages: take them one at a time");
            Err(self.named(Error::UnsupportedImage(cause.into())))
        })
    }

    /// The picture that stands for the file: its one page, or the first frame of an animation.
    pub fn still(self) -> Result<Image<'static>> {
        if self.format == ImageFormat::Tiff { self } else { Self { count: 1, ..self } }.single()
    }

    /// Each page with the bytes of its ICC colour profile, if it has one that applies to the pixels
    /// as they are given: an RGB profile with a colour page, or a grey one with a grey page. So a
    /// page that was converted from CMYK has none.
    pub fn with_icc_profiles(mut self) -> impl ExactSizeIterator<Item = Result<Profiled>> {
        (0..self.len()).map(move |_| self.advance())
    }

    /// The size at which the image is stored, and how it is turned to be displayed, without its pixels.
    pub(crate) fn stored(self) -> Result<((u32, u32), Orientation)> {
        let State::File(mut source) = self.state else { return Err(damaged("it has been read already")) };
        let (size, metadata) = generic::header(&mut *source, self.format, self.limit)?;
        Ok((size, metadata.orientation.unwrap_or(Orientation::NoTransforms)))
    }

    fn named(&self, error: Error) -> Error {
        self.path.iter().fold(error, Error::in_file)
    }

    /// The next page, of which there must be one.
    fn advance(&mut self) -> Result<Profiled> {
        self.next += 1;
        let (page, several) = (self.next, self.count > 1);
        let on_page = |cause| if several { Error::Page { page, cause: Box::new(cause) } } else { cause };
        guarded(|| displayed(self.read(page - 1)?)).map_err(|error| self.named(on_page(error)))
    }

    fn read(&mut self, index: usize) -> Result<Stored> {
        let (limit, format) = (self.limit, self.format);
        match (&mut self.state, format) {
            (State::File(source), ImageFormat::Tiff) => {
                tiff::read(&mut **source, self.directories[index], limit)
            }
            (State::File(source), ImageFormat::Jpeg) => jpeg::read(source, limit),
            (State::File(source), _) if index == 0 => generic::read(&mut **source, format, limit),
            _ => self.later_frame(),
        }
    }

    fn later_frame(&mut self) -> Result<Stored> {
        let (mut player, metadata) = match std::mem::replace(&mut self.state, State::Broken) {
            State::File(mut source) => {
                let (size, metadata) = generic::header(&mut *source, self.format, self.limit)?;
                self.limit.check(size)?;
                let mut player = animation::play(source, self.format, self.limit)?;
                player()?;
                (player, metadata)
            }
            State::Playing(player, metadata) => (player, metadata),
            State::Broken => return Err(damaged("an earlier frame can't be read")),
        };
        let image = player()?;
        self.state = State::Playing(player, metadata.clone());
        Ok(Stored { image: Image::decoded(image)?, metadata })
    }
}

fn displayed(Stored { image, metadata }: Stored) -> Result<Profiled> {
    let image = image.oriented(metadata.orientation.unwrap_or(Orientation::NoTransforms));
    // A profile's header names the colour space that it describes.
    let space = if image.channels == 1 { b"GRAY" } else { b"RGB " };
    Ok((image, metadata.profile.filter(|profile| profile.get(16..20) == Some(&space[..]))))
}

impl Iterator for Pages<'_> {
    type Item = Result<Image<'static>>;

    fn next(&mut self) -> Option<Self::Item> {
        (self.len() > 0).then(|| Ok(self.advance()?.0))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.count - self.next;
        (left, Some(left))
    }
}

impl ExactSizeIterator for Pages<'_> {}

impl std::fmt::Debug for Pages<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pages({:?}, {} left)", self.format, self.len())
    }
}
