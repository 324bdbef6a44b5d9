//! Pixels that are already in memory.

use std::borrow::Cow;
use std::ops::Deref;

use image::{DynamicImage, ImageBuffer, Luma, LumaA, Rgb, Rgba};
use ndarray::{ArrayView2, ArrayView3, Axis};

use super::alpha::flatten;
use super::depth::{Channels, from_16_bits, from_floats};
use crate::{Error, Image, Result};

/// The bytes of one pixel, in the order in which they lie in memory.
///
/// Alpha is straight, not premultiplied. If it is zero throughout, as in many frames from screen capture,
/// it is taken to be unused, and the pixels to be opaque.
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
    pub(super) fn of(colour: bool, alpha: bool) -> Self {
        match (colour, alpha) {
            (false, false) => Self::Grey,
            (false, true) => Self::GreyAlpha,
            (true, false) => Self::Rgb,
            (true, true) => Self::Rgba,
        }
    }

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
        let raw = Self::raw(data.into(), (width, height), stride, format)?;
        let last = format.bytes() - 1;
        let is_clear = |y| raw.row(y).iter().skip(last).step_by(last + 1).all(|&alpha| alpha == 0);
        let unused = || (0..height as usize).all(is_clear);
        Ok(match format {
            PixelFormat::GreyAlpha if unused() => reordered(&raw, |[grey, _]| [grey]),
            PixelFormat::Rgba if unused() => raw.converted(PixelFormat::Rgbx),
            PixelFormat::Bgra if unused() => raw.converted(PixelFormat::Bgrx),
            _ => raw.converted(format),
        })
    }

    /// Pixels in any format, once their sizes are checked.
    fn raw(
        data: Cow<'a, [u8]>,
        (width, height): (u32, u32),
        stride: usize,
        format: PixelFormat,
    ) -> Result<Self> {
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
        Ok(Self { data, width, height, channels: format.bytes(), stride })
    }

    fn converted(self, format: PixelFormat) -> Self {
        let flat = |data, channels| Self::packed(data, self.width, self.height, channels);
        match format {
            PixelFormat::Grey | PixelFormat::Rgb => self,
            PixelFormat::GreyAlpha => {
                flat(flatten(&rows(&self), 1, |[grey, alpha]| [grey, grey, grey, alpha]), 1)
            }
            PixelFormat::Rgba => flat(flatten(&rows(&self), 3, |pixel| pixel), 3),
            PixelFormat::Bgra => flat(flatten(&rows(&self), 3, |[b, g, r, alpha]| [r, g, b, alpha]), 3),
            PixelFormat::Rgbx => reordered(&self, |[r, g, b, _]| [r, g, b]),
            PixelFormat::Bgr => reordered(&self, |[b, g, r]| [r, g, b]),
            PixelFormat::Bgrx => reordered(&self, |[b, g, r, _]| [r, g, b]),
        }
    }

    /// The rows of a file, whose alpha means what it says: what no viewer shows must not come to light.
    pub(super) fn from_file(data: Vec<u8>, size: (u32, u32), format: PixelFormat) -> Result<Self> {
        Ok(Self::raw(data.into(), size, size.0 as usize * format.bytes(), format)?.converted(format))
    }

    /// [`Self::from_file`] at any depth.
    pub(super) fn decoded(image: DynamicImage) -> Result<Self> {
        let (data, size, format) = into_parts(image);
        Self::from_file(data, size, format)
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

fn reordered<const N: usize, const M: usize>(
    raw: &Image<'_>,
    pick: impl Fn([u8; N]) -> [u8; M],
) -> Image<'static> {
    let mut data = Vec::with_capacity(raw.width as usize * raw.height as usize);
    rows(raw).into_iter().for_each(|row| data.extend(row.iter().map(|&pixel| pick(pixel))));
    Image::packed(data.into_flattened(), raw.width, raw.height, M)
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
    PixelFormat::of(image.color().has_color(), image.has_alpha())
}

/// The samples of an image that has more than 8 bits to each, in 8 bits.
fn narrowed(image: &DynamicImage) -> Option<Vec<u8>> {
    let channels =
        Channels { colours: if image.color().has_color() { 3 } else { 1 }, alpha: image.has_alpha() };
    let whole = image.as_flat_samples_u16().map(|flat| from_16_bits(flat.samples, channels));
    whole.or_else(|| Some(from_floats(image.as_flat_samples_f32()?.samples, channels)))
}

fn into_parts(image: DynamicImage) -> (Vec<u8>, (u32, u32), PixelFormat) {
    let (size, format) = ((image.width(), image.height()), format_of(&image));
    (narrowed(&image).unwrap_or_else(|| image.into_bytes()), size, format)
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
        let (data, size, format) = into_parts(image);
        Self::from_rows(data, size, format)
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
        let copied = || {
            let mut data = Vec::with_capacity(view.len());
            for row in view.outer_iter() {
                match row.as_slice() {
                    Some(row) => data.extend_from_slice(row),
                    None => row.iter().for_each(|&value| data.push(value)),
                }
            }
            data.into()
        };
        let data = view.to_slice().map_or_else(copied, Cow::Borrowed);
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
