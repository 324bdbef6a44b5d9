//! Pixels that are already in memory.

use std::borrow::Cow;
use std::ops::Deref;

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Rgb, Rgba};
use ndarray::{ArrayView2, ArrayView3, Axis};

use super::alpha::flatten;
use crate::{Error, Image, Result};

/// The bytes of one pixel, in the order in which they lie in memory.
///
/// Alpha is straight, not premultiplied. Frames from screen capture often have a fourth byte that
/// is always zero: that is [`Bgrx`](Self::Bgrx), and as `Bgra` it would be wholly transparent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFormat {
    /// Brightness.
    Grey,
    /// Brightness and alpha.
    GreyAlpha,
    /// Red, green and blue.
    Rgb,
    /// Red, green, blue and alpha.
    Rgba,
    /// Red, green, blue and a byte that is ignored.
    Rgbx,
    /// Blue, green and red, as in OpenCV.
    Bgr,
    /// Blue, green, red and alpha.
    Bgra,
    /// Blue, green, red and a byte that is ignored.
    Bgrx,
}

impl PixelFormat {
    /// The size of one pixel.
    pub fn bytes(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::GreyAlpha => 2,
            Self::Rgb | Self::Bgr => 3,
            Self::Rgba | Self::Rgbx | Self::Bgra | Self::Bgrx => 4,
        }
    }
}

impl<'a> Image<'a> {
    /// Takes rows of pixels that start `stride` bytes apart, as a slice or a `Vec`. Grey and RGB
    /// pixels are used where they lie, and the other formats are converted.
    pub fn from_pixels(
        data: impl Into<Cow<'a, [u8]>>,
        width: u32,
        height: u32,
        stride: usize,
        format: PixelFormat,
    ) -> Result<Self> {
        let data = data.into();
        let invalid = |cause: String| Err(Error::InvalidPixels(cause));
        let row = u128::from(width) * format.bytes() as u128;
        if width == 0 || height == 0 {
            return invalid(format!("the image is {width}×{height}"));
        }
        if (stride as u128) < row {
            return invalid(format!("the stride is {stride} bytes, and a row takes {row}"));
        }
        let needed = stride as u128 * u128::from(height - 1) + row;
        if (data.len() as u128) < needed {
            return invalid(format!(
                "there are {} bytes, and {width}×{height} pixels take {needed}",
                data.len()
            ));
        }
        let raw = Self { data, width, height, channels: format.bytes(), stride };
        let (data, channels) = match format {
            PixelFormat::Grey | PixelFormat::Rgb => return Ok(raw),
            PixelFormat::GreyAlpha => (flatten(&rows(&raw), 1, |[grey, alpha]| [grey, grey, grey, alpha]), 1),
            PixelFormat::Rgba => (flatten(&rows(&raw), 3, |pixel| pixel), 3),
            PixelFormat::Bgra => (flatten(&rows(&raw), 3, |[b, g, r, alpha]| [r, g, b, alpha]), 3),
            PixelFormat::Rgbx => (reorder(&raw, |[r, g, b, _]| [r, g, b]), 3),
            PixelFormat::Bgr => (reorder(&raw, |[b, g, r]| [r, g, b]), 3),
            PixelFormat::Bgrx => (reorder(&raw, |[b, g, r, _]| [r, g, b]), 3),
        };
        Ok(Self::packed(data, width, height, channels))
    }

    /// [`Self::from_pixels`] for rows that lie end to end.
    pub(super) fn from_rows(
        data: impl Into<Cow<'a, [u8]>>,
        (width, height): (u32, u32),
        format: PixelFormat,
    ) -> Result<Self> {
        Self::from_pixels(data, width, height, width as usize * format.bytes(), format)
    }
}

fn rows<'a, const N: usize>(raw: &'a Image<'_>) -> Vec<&'a [[u8; N]]> {
    (0..raw.height as usize).map(|y| raw.row(y).as_chunks().0).collect()
}

fn reorder<const N: usize>(raw: &Image<'_>, rgb: impl Fn([u8; N]) -> [u8; 3]) -> Vec<u8> {
    let mut data = Vec::with_capacity(raw.width as usize * raw.height as usize);
    rows(raw).into_iter().for_each(|row| data.extend(row.iter().map(|&pixel| rgb(pixel))));
    data.into_flattened()
}

macro_rules! from_buffers {
    ($($pixel:ident => $format:ident),+) => {$(
        impl<'a, C: Deref<Target = [u8]>> TryFrom<&'a ImageBuffer<$pixel<u8>, C>> for Image<'a> {
            type Error = Error;

            fn try_from(buffer: &'a ImageBuffer<$pixel<u8>, C>) -> Result<Self> {
                Self::from_rows(&**buffer, buffer.dimensions(), PixelFormat::$format)
            }
        }
    )+};
}

from_buffers!(Luma => Grey, LumaA => GreyAlpha, Rgb => Rgb, Rgba => Rgba);

/// The format of a buffer's pixels, once they have 8 bits to a sample.
fn format_of(image: &DynamicImage) -> PixelFormat {
    match (image.color().has_color(), image.has_alpha()) {
        (false, false) => PixelFormat::Grey,
        (false, true) => PixelFormat::GreyAlpha,
        (true, false) => PixelFormat::Rgb,
        (true, true) => PixelFormat::Rgba,
    }
}

/// 16-bit samples in 8 bits. Cameras and scanners store 8, 10, 12 or 14 bits in 16 without scaling
/// them up, so colours are scaled by the bits that are in use.
pub(super) fn narrow(
    samples: impl Iterator<Item = u16> + Clone,
    is_alpha: impl Fn(usize) -> bool,
) -> Vec<u8> {
    let colours = samples.clone().enumerate().filter(|&(i, _)| !is_alpha(i));
    let used = colours.fold(0xff, |bits, (_, sample)| bits | sample);
    let shift = (u16::BITS - used.leading_zeros()).next_multiple_of(2) - 8;
    samples.enumerate().map(|(i, sample)| (sample >> if is_alpha(i) { 8 } else { shift }) as u8).collect()
}

/// The samples of an image that has more than 8 bits to each, in 8 bits.
fn narrowed(image: &DynamicImage) -> Option<Vec<u8>> {
    let channels = usize::from(image.color().channel_count());
    if let Some(flat) = image.as_flat_samples_u16() {
        let is_alpha = |i: usize| image.has_alpha() && i % channels == channels - 1;
        return Some(narrow(flat.samples.iter().copied(), is_alpha));
    }
    let floats = image.as_flat_samples_f32()?.samples;
    Some(floats.iter().map(|sample| (sample * 255.0 + 0.5) as u8).collect())
}

impl<'a> TryFrom<&'a DynamicImage> for Image<'a> {
    type Error = Error;

    fn try_from(image: &'a DynamicImage) -> Result<Self> {
        let data = narrowed(image).map_or(Cow::Borrowed(image.as_bytes()), Cow::Owned);
        Self::from_rows(data, (image.width(), image.height()), format_of(image))
    }
}

impl TryFrom<DynamicImage> for Image<'static> {
    type Error = Error;

    fn try_from(image: DynamicImage) -> Result<Self> {
        let (size, format) = ((image.width(), image.height()), format_of(&image));
        Self::from_rows(narrowed(&image).unwrap_or_else(|| image.into_bytes()), size, format)
    }
}

impl<'a> TryFrom<ArrayView3<'a, u8>> for Image<'a> {
    type Error = Error;

    /// Takes height × width × channels: grey, grey and alpha, RGB or RGBA.
    fn try_from(view: ArrayView3<'a, u8>) -> Result<Self> {
        use PixelFormat::{Grey, GreyAlpha, Rgb, Rgba};
        let (height, width, channels) = view.dim();
        let (Ok(height), Ok(width), 1..=4) = (height.try_into(), width.try_into(), channels) else {
            let shape = view.shape();
            return Err(Error::InvalidPixels(format!(
                "the array's shape is {shape:?}, and must be height × width × 1 to 4 channels"
            )));
        };
        let data = view.to_slice().map_or_else(|| Cow::Owned(view.iter().copied().collect()), Cow::Borrowed);
        Self::from_rows(data, (width, height), [Grey, GreyAlpha, Rgb, Rgba][channels - 1])
    }
}

impl<'a> TryFrom<ArrayView2<'a, u8>> for Image<'a> {
    type Error = Error;

    /// Takes height × width of grey.
    fn try_from(view: ArrayView2<'a, u8>) -> Result<Self> {
        view.insert_axis(Axis(2)).try_into()
    }
}
