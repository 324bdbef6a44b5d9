//! How a page's samples are stored.

use super::compression::Compression;
use super::directory::{Directory, Tag};
use crate::input::codec::{PixelLimit, damaged};
use crate::input::depth::Channels;
use crate::{Error, Result};

/// More bands than this are not a picture, and would take memory that the limit on pixels doesn't count.
const MAX_SAMPLES: u64 = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Photometric {
    WhiteIsZero,
    BlackIsZero,
    Rgb,
    Palette,
    Cmyk,
    YCbCr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum SampleFormat {
    Unsigned,
    Signed,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Predictor {
    None,
    Horizontal,
    Float,
}

pub(super) struct Layout {
    pub(super) size: [usize; 2],
    pub(super) photometric: Photometric,
    /// The samples of a pixel that are used, which come first.
    pub(super) channels: Channels,
    pub(super) premultiplied: bool,
    pub(super) format: SampleFormat,
    pub(super) bits: usize,
    pub(super) big_endian: bool,
    /// Whether each sample has strips or tiles of its own.
    pub(super) planar: bool,
    /// The samples that lie side by side in a strip or a tile.
    pub(super) interleaved: usize,
    /// The pixels across and down that share their chroma.
    pub(super) subsampling: [usize; 2],
    pub(super) predictor: Predictor,
    pub(super) compression: Compression,
    /// Whether bits run from the low end of each byte, as those of many faxes do.
    pub(super) reversed: bool,
    /// The size of a strip or a tile.
    pub(super) chunk_size: [usize; 2],
    /// The offset and the length of each, by plane, row and column.
    pub(super) chunks: Vec<(u64, u64)>,
}

/// The value of a field that has one for each sample.
fn for_all_samples(directory: &mut Directory<'_>, tag: Tag) -> Result<u64> {
    let mut values = directory.numbers(tag)?;
    values.dedup();
    match values[..] {
        [] => Ok(1),
        [value] => Ok(value),
        _ => Err(unsupported(format_args!("samples that differ in {tag:?}"))),
    }
}

fn photometric(directory: &Directory<'_>) -> Result<(Photometric, usize)> {
    Ok(match directory.number(Tag::PhotometricInterpretation) {
        Some(0) => (Photometric::WhiteIsZero, 1),
        Some(1) => (Photometric::BlackIsZero, 1),
        Some(2) => (Photometric::Rgb, 3),
        Some(3) => (Photometric::Palette, 1),
        Some(5) => (Photometric::Cmyk, 4),
        Some(6) => (Photometric::YCbCr, 3),
        Some(8..=10) => return Err(unsupported("Lab colour")),
        Some(other) => return Err(unsupported(format_args!("the photometric interpretation {other}"))),
        None => return Err(damaged("it has no PhotometricInterpretation")),
    })
}

/// The size of the page, and that of its strips or tiles.
fn sizes(directory: &Directory<'_>, limit: PixelLimit) -> Result<[[usize; 2]; 2]> {
    let side = |tag| directory.number(tag).map(|side| u32::try_from(side).unwrap_or(u32::MAX));
    let [width, height] = [Tag::ImageWidth, Tag::ImageLength].map(|tag| side(tag).unwrap_or(0));
    let strip = (width, side(Tag::RowsPerStrip).map_or(height, |rows| rows.min(height)));
    let (across, down) = side(Tag::TileWidth).zip(side(Tag::TileLength)).unwrap_or(strip);
    if [width, height, across, down].contains(&0) {
        return Err(damaged("a size is missing or zero"));
    }
    limit.check((width, height))?;
    // A tile's padding is decoded too.
    limit.check((across, down.max(height)))?;
    Ok([[width, height], [across, down]].map(|size| size.map(|side| side as usize)))
}

impl Layout {
    pub(super) fn of(directory: &mut Directory<'_>, limit: PixelLimit) -> Result<Self> {
        let [size, chunk_size] = sizes(directory, limit)?;
        let compression = Compression::of(directory)?;
        let (photometric, colours) = photometric(directory)?;
        let samples = directory.number(Tag::SamplesPerPixel).unwrap_or(1);
        if !(colours as u64..=MAX_SAMPLES).contains(&samples) {
            return Err(unsupported(format_args!("these colours in {samples} samples")));
        }
        let samples = samples as usize;
        // 1 is premultiplied alpha, and 2 straight. Some writers of RGBA don't say.
        let extra = directory.numbers(Tag::ExtraSamples)?.first().copied();
        let alpha = samples > colours && extra.map_or(colours > 1, |kind| matches!(kind, 1 | 2));

        let format = match for_all_samples(directory, Tag::SampleFormat)? {
            1 | 4 => SampleFormat::Unsigned,
            2 => SampleFormat::Signed,
            3 => SampleFormat::Float,
            _ => return Err(unsupported("complex samples")),
        };
        let bits = match (format, for_all_samples(directory, Tag::BitsPerSample)?) {
            (SampleFormat::Unsigned, bits @ 1..=8) => bits,
            (SampleFormat::Unsigned, bits @ 9..=16)
            | (SampleFormat::Signed, bits @ 8)
            | (_, bits @ (16 | 32 | 64))
                if photometric != Photometric::Palette =>
            {
                bits
            }
            (_, bits) => return Err(unsupported(format_args!("samples of the kind {format:?}({bits})"))),
        } as usize;

        let planar = samples > 1 && directory.number(Tag::PlanarConfiguration) == Some(2);
        // The JPEG decoder upsamples whatever is interleaved.
        let upsampled = !planar && matches!(compression, Compression::Jpeg(_));
        let subsampling = match directory.numbers(Tag::YCbCrSubSampling)?[..] {
            _ if photometric != Photometric::YCbCr || upsampled => [1, 1],
            [] => [2, 2],
            [across @ (1 | 2 | 4), down @ (1 | 2 | 4)] => [across as usize, down as usize],
            _ => return Err(damaged("its YCbCrSubSampling is not by 1, 2 or 4")),
        };
        let predictor = match directory.number(Tag::Predictor).unwrap_or(1) {
            _ if !matches!(compression, Compression::Lzw | Compression::Deflate) => Predictor::None,
            1 => Predictor::None,
            2 if bits.is_multiple_of(8) => Predictor::Horizontal,
            3 if format == SampleFormat::Float => Predictor::Float,
            other => return Err(unsupported(format_args!("the predictor {other} on these samples"))),
        };
        if subsampling != [1, 1] && (bits, samples) != (8, 3) {
            return Err(unsupported("subsampling on other than three samples of 8 bits"));
        }
        if subsampling != [1, 1] && !planar && predictor != Predictor::None {
            return Err(unsupported("both subsampling and a predictor"));
        }

        let mut either = |tiles, strips| match directory.numbers(tiles)? {
            numbers if numbers.is_empty() => directory.numbers(strips),
            numbers => Ok(numbers),
        };
        let offsets = either(Tag::TileOffsets, Tag::StripOffsets)?;
        let chunks =
            Vec::from_iter(offsets.into_iter().zip(either(Tag::TileByteCounts, Tag::StripByteCounts)?));
        let [across, down] = [0, 1].map(|axis| size[axis].div_ceil(chunk_size[axis]));
        if chunks.len() < across.saturating_mul(down).saturating_mul(if planar { samples } else { 1 }) {
            return Err(damaged("it has too few strips or tiles for its size"));
        }
        Ok(Self {
            size,
            photometric,
            channels: Channels { colours, alpha },
            premultiplied: alpha && extra == Some(1),
            format,
            bits,
            big_endian: directory.is_big_endian(),
            planar,
            interleaved: if planar { 1 } else { samples },
            subsampling,
            predictor,
            reversed: directory.number(Tag::FillOrder) == Some(2)
                && !matches!(compression, Compression::Jpeg(_)),
            compression,
            chunk_size,
            chunks,
        })
    }
}

fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::UnsupportedImage(format!("a TIFF with {what} can't be read").into())
}
