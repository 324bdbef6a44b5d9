//! TIFF, through the `tiff` crate: `image` gives only the first page, and few kinds of sample.

mod directory;
mod samples;

use std::collections::HashSet;

use image::metadata::Orientation;
use tiff::decoder::Limits;
use tiff::tags::Tag;
use tiff::{TiffError, TiffResult};

use self::directory::{Directory, Patched};
use super::decode::{Decoder, Source, Stored};
use crate::{Error, Result};

/// Where the directory of each page is. Thumbnails and masks are not pages.
pub(super) fn pages(source: &mut impl Source) -> Result<Vec<u64>> {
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

pub(super) fn read(source: &mut impl Source, at: u64, limit: Decoder) -> Result<Stored> {
    let directory = Directory::read(source, at)?;
    let unsupported = |what: &str| {
        Err(Error::UnsupportedImage(format!(
            "{what} can't be read: save the TIFF with Group 4, LZW or Deflate compression"
        )))
    };
    match directory.number(Tag::Compression) {
        Some(2 | 3) => return unsupported("Group 3 fax compression"),
        Some(6) => return unsupported("old-style JPEG compression"),
        _ => {}
    }
    let side = |tag| directory.number(tag).map_or(0, |side| u32::try_from(side).unwrap_or(u32::MAX));
    limit.check((side(Tag::ImageWidth), side(Tag::ImageLength)))?;
    limit.check((side(Tag::TileWidth), side(Tag::TileLength)))?;

    // A strip can be as long as the file. The pixels have their limit above.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size =
        usize::try_from(source.seek(std::io::SeekFrom::End(0))?).unwrap_or(usize::MAX);
    let decode = || -> TiffResult<_> {
        let mut decoder = tiff::decoder::Decoder::new(Patched::new(source, &directory)?)?.with_limits(limits);
        let palette = directory.is_palette().then(|| decoder.get_tag_u16_vec(Tag::ColorMap)).transpose()?;
        let profile = decoder.get_tag_u8_vec(Tag::IccProfile).ok();
        decoder.inner().reverse_bits = directory.number(Tag::FillOrder) == Some(2);
        Ok((decoder, palette, profile))
    };
    let (decoder, palette, profile) = decode().map_err(failure)?;
    let orientation =
        directory.number(Tag::Orientation).and_then(|value| Orientation::from_exif(value.try_into().ok()?));
    let image = samples::read(decoder, palette, directory.number(Tag::ExtraSamples))?;
    Ok(Stored { image, orientation, profile })
}

fn failure(error: TiffError) -> Error {
    match error {
        TiffError::UnsupportedError(cause) => {
            Error::UnsupportedImage(format!("this kind of TIFF can't be read: {cause}"))
        }
        TiffError::LimitsExceeded => Error::DamagedImage("it is cut short, or its sizes are wrong".into()),
        other => Error::DamagedImage(other.to_string()),
    }
}
