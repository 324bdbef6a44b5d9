//! TIFF, with a library for each kind of compression. The `tiff` crate refuses or panics on too many
//! valid files: palettes, subsampled YCbCr, wide faxes, and tiles with LZW or in planes.

mod chunks;
mod colour;
mod compression;
mod directory;
mod layout;

use std::collections::HashSet;

use image::metadata::Orientation;

use self::directory::{Directory, Tag};
use self::layout::Layout;
use super::codec::{Metadata, PixelLimit, Source, Stored};
use crate::Result;

/// Where the directory of each page is. Thumbnails and masks are not pages.
pub(super) fn pages(source: &mut dyn Source) -> Result<Vec<u64>> {
    const THUMBNAIL_OR_MASK: u64 = 0b101;
    let (mut pages, mut visited) = (Vec::new(), HashSet::new());
    let first = Directory::first(source)?;
    let mut next = first;
    while next != 0 && visited.insert(next) {
        // A directory that can't be read is still a page, which gets its error in its turn.
        let directory = Directory::read(source, next).ok();
        if directory
            .as_ref()
            .and_then(|found| found.number(Tag::NewSubfileType))
            .is_none_or(|kind| kind & THUMBNAIL_OR_MASK == 0)
        {
            pages.push(next);
        }
        next = directory.map_or(0, |directory| directory.next);
    }
    Ok(if pages.is_empty() { vec![first] } else { pages })
}

pub(super) fn read(source: &mut dyn Source, at: u64, limit: PixelLimit) -> Result<Stored> {
    let mut directory = Directory::read(source, at)?;
    let layout = Layout::of(&mut directory, limit)?;
    let samples = chunks::read(directory.source, &layout)?;
    let image = colour::image(samples, &layout, &mut directory)?;
    let orientation =
        directory.number(Tag::Orientation).and_then(|value| Orientation::from_exif(value.try_into().ok()?));
    Ok(Stored { image, metadata: Metadata { orientation, profile: directory.bytes(Tag::IccProfile).ok() } })
}
