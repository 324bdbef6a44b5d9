//! A TIFF page's samples as grey or RGB.

use super::compression::Compression;
use super::directory::{Directory, Tag};
use super::layout::{Layout, Photometric};
use crate::input::PixelFormat;
use crate::input::codec::damaged;
use crate::{Image, Result};

/// `data` has a byte for each sample.
pub(super) fn image(
    mut data: Vec<u8>,
    layout: &Layout,
    directory: &mut Directory<'_>,
) -> Result<Image<'static>> {
    let count = layout.channels.count();
    if layout.premultiplied && layout.photometric != Photometric::Palette {
        for pixel in data.chunks_exact_mut(count) {
            let alpha = u32::from(pixel[count - 1]).max(1);
            pixel[..count - 1]
                .iter_mut()
                .for_each(|value| *value = (u32::from(*value) * 255 / alpha).min(255) as u8);
        }
    }
    match layout.photometric {
        Photometric::BlackIsZero | Photometric::Rgb => {}
        Photometric::WhiteIsZero => data.iter_mut().step_by(count).for_each(|grey| *grey = !*grey),
        Photometric::Palette => {
            let palette = palette(directory)?;
            let colour = |index: u8| palette.get(usize::from(index)).copied().unwrap_or_default();
            let pixels = data.chunks_exact(count);
            data =
                pixels.flat_map(|pixel| colour(pixel[0]).into_iter().chain(pixel.get(1).copied())).collect();
        }
        Photometric::Cmyk => {
            for pixel in data.chunks_exact_mut(count) {
                let paper = u32::from(!pixel[3]);
                pixel[..3].iter_mut().for_each(|ink| *ink = (u32::from(!*ink) * paper / 255) as u8);
            }
            let mut place = (0..count).cycle();
            data.retain(|_| place.next() != Some(3));
        }
        Photometric::YCbCr => {
            let rgb = from_ycbcr(layout, directory)?;
            for pixel in data.chunks_exact_mut(count) {
                let converted = rgb([pixel[0], pixel[1], pixel[2]]);
                pixel[..3].copy_from_slice(&converted);
            }
        }
    }
    let grey = matches!(layout.photometric, Photometric::WhiteIsZero | Photometric::BlackIsZero);
    let [width, height] = layout.size.map(|side| side as u32);
    Image::from_file(data, (width, height), PixelFormat::of(!grey, layout.channels.alpha))
}

fn palette(directory: &mut Directory<'_>) -> Result<Vec<[u8; 3]>> {
    // All the reds, then the greens, then the blues.
    let values = directory.numbers(Tag::ColorMap)?;
    let count = values.len() / 3;
    if count == 0 {
        return Err(damaged("it has no ColorMap"));
    }
    // Some writers put 8-bit values in these 16-bit fields.
    let shift = if values.iter().any(|&value| value > 255) { 8 } else { 0 };
    Ok((0..count).map(|i| [0, 1, 2].map(|channel| (values[channel * count + i] >> shift) as u8)).collect())
}

/// By default it is ITU-R BT.601 over the full range, as it always is in JPEG.
fn from_ycbcr(layout: &Layout, directory: &mut Directory<'_>) -> Result<impl Fn([u8; 3]) -> [u8; 3] + use<>> {
    let [red, green, blue] = directory.fractions(Tag::YCbCrCoefficients)?.unwrap_or([0.299, 0.587, 0.114]);
    let applies = layout.bits == 8 && !matches!(layout.compression, Compression::Jpeg(_));
    let stated = directory.fractions::<6>(Tag::ReferenceBlackWhite)?;
    let ranges = stated
        .filter(|ranges| applies && ranges.as_chunks().0.iter().all(|[zero, full]| zero < full))
        .unwrap_or([0.0, 255.0, 128.0, 255.0, 128.0, 255.0]);
    let gains = [0, 1, 2].map(|i| [255.0, 127.0, 127.0][i] / (ranges[2 * i + 1] - ranges[2 * i]));
    Ok(move |pixel: [u8; 3]| {
        let [y, cb, cr] = [0, 1, 2].map(|i| (f32::from(pixel[i]) - ranges[2 * i]) * gains[i]);
        let (r, b) = (y + cr * (2.0 - 2.0 * red), y + cb * (2.0 - 2.0 * blue));
        [r, (y - red * r - blue * b) / green, b].map(|value| (value + 0.5) as u8)
    })
}
