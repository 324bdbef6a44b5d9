//! A TIFF page's samples as grey or RGB, with any alpha.

use std::io::{Read, Seek};

use image::{DynamicImage, ImageBuffer};
use tiff::ColorType;
use tiff::decoder::Decoder;
use tiff::tags::SampleFormat;

use super::failure;
use crate::input::buffers::narrow;
use crate::{Error, Result};

/// What the values of the tag `ExtraSamples` say of the sample after the colours.
const PREMULTIPLIED_ALPHA: u64 = 1;
const STRAIGHT_ALPHA: u64 = 2;

/// `palette` is all the reds, then the greens, then the blues, and `extra` the tag `ExtraSamples`.
pub(super) fn read(
    mut decoder: Decoder<impl Read + Seek>,
    palette: Option<Vec<u16>>,
    extra: Option<u64>,
) -> Result<DynamicImage> {
    let ((width, height), colour) =
        (decoder.dimensions().map_err(failure)?, decoder.colortype().map_err(failure)?);
    let unsupported =
        || Error::UnsupportedImage(format!("a TIFF with samples of the kind {colour:?} can't be read"));
    let (colours, alpha) = match colour {
        ColorType::Gray(_) => (1, false),
        ColorType::GrayA(_) => (1, true),
        ColorType::Multiband { num_samples: 2, .. }
            if matches!(extra, Some(PREMULTIPLIED_ALPHA | STRAIGHT_ALPHA)) =>
        {
            (1, true)
        }
        ColorType::RGB(_) | ColorType::YCbCr(_) => (3, false),
        ColorType::RGBA(_) => (3, true),
        ColorType::CMYK(_) => (4, false),
        ColorType::CMYKA(_) => (4, true),
        _ => return Err(unsupported()),
    };
    let channels = colours + usize::from(alpha);
    let layout = decoder.image_buffer_layout().map_err(failure)?;
    let mut data = vec![0; layout.complete_len];
    decoder.read_image_bytes(&mut data).map_err(failure)?;

    // First to one byte a sample, side by side.
    let (bits, pixels) = (colour.bit_depth(), width as usize * height as usize);
    let planar = layout.planes > 1;
    let is_alpha = |i: usize| alpha && if planar { i / pixels == colours } else { i % channels == colours };
    data = match (layout.sample_format, bits) {
        (SampleFormat::Uint, 8) => data,
        (SampleFormat::Uint, 16) if palette.is_none() => {
            narrow(data.as_chunks().0.iter().map(|&bytes| u16::from_ne_bytes(bytes)), is_alpha)
        }
        (SampleFormat::Uint, 1 | 2 | 4) if channels == 1 => {
            let (most, bits) = ((1 << bits) - 1, usize::from(bits));
            let scale = if palette.is_some() { 1 } else { 255 / most };
            let sample =
                move |row: &[u8], x: usize| (row[x * bits / 8] >> (8 - bits - x * bits % 8) & most) * scale;
            let rows = data.chunks_exact((width as usize * bits).div_ceil(8));
            rows.flat_map(|row| (0..width as usize).map(move |x| sample(row, x))).collect()
        }
        (SampleFormat::IEEEFP, 32) => {
            data.as_chunks().0.iter().map(|&bytes| (f32::from_ne_bytes(bytes) * 255.0 + 0.5) as u8).collect()
        }
        _ => return Err(unsupported()),
    };
    if data.len() < pixels * channels {
        return Err(unsupported());
    }
    if planar {
        data = (0..pixels * channels).map(|i| data[i % channels * pixels + i / channels]).collect();
    }

    if let Some(palette) = palette {
        let count = palette.len() / 3;
        // Some writers put 8-bit values in these 16-bit fields.
        let palette = narrow(palette.iter().copied(), |_| false);
        let entry = |index: u8| {
            [0, 1, 2].map(|channel| palette.get(channel * count + usize::from(index)).copied().unwrap_or(0))
        };
        data = data
            .chunks_exact(channels)
            .flat_map(|pixel| entry(pixel[0]).into_iter().chain(pixel.get(1).copied()))
            .collect();
    } else {
        data.chunks_exact_mut(channels)
            .for_each(|pixel| to_straight_rgb(pixel, colour, alpha && extra == Some(PREMULTIPLIED_ALPHA)));
        if colours == 4 {
            let mut place = (0..channels).cycle();
            data.retain(|_| place.next() != Some(3));
        }
    }
    let image = match data.len().checked_div(pixels) {
        Some(1) => ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageLuma8),
        Some(2) => ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageLumaA8),
        Some(3) => ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgb8),
        _ => ImageBuffer::from_raw(width, height, data).map(DynamicImage::ImageRgba8),
    };
    image.ok_or_else(unsupported)
}

/// Converts one pixel where it lies. The fourth sample of CMYK is left over.
fn to_straight_rgb(pixel: &mut [u8], colour: ColorType, premultiplied: bool) {
    if premultiplied && let [colours @ .., alpha] = pixel {
        colours
            .iter_mut()
            .for_each(|value| *value = (u32::from(*value) * 255 / u32::from(*alpha).max(1)).min(255) as u8);
    }
    match (colour, pixel) {
        (ColorType::CMYK(_) | ColorType::CMYKA(_), [cyan, magenta, yellow, black, ..]) => {
            for ink in [cyan, magenta, yellow] {
                *ink = (u32::from(255 - *ink) * u32::from(255 - *black) / 255) as u8;
            }
        }
        // ITU-R BT.601 over the full range, which is the format's default.
        (ColorType::YCbCr(_), pixel @ &mut [y, blue, red]) => {
            let (y, blue, red) = (f32::from(y) + 0.5, f32::from(blue) - 128.0, f32::from(red) - 128.0);
            pixel.copy_from_slice(
                &[y + 1.402 * red, y - 0.344 * blue - 0.714 * red, y + 1.772 * blue].map(|value| value as u8),
            );
        }
        _ => {}
    }
}
