//! The image type that detectors take. `input` has the ways to make one.

use std::borrow::Cow;
use std::fmt;

use image::{GrayImage, RgbImage};

use crate::geometry::{Bilinear, Point, Rect};

/// An upright, opaque image of 8-bit grey or RGB pixels, owned or borrowed. It is never empty.
///
/// | From | With |
/// |---|---|
/// | a file | [`open`](crate::open) |
/// | encoded bytes | [`decode`](crate::decode) |
/// | a buffer of the `image` crate | `Image::try_from(&buffer)` |
/// | an `ndarray` view, height × width or height × width × channels | `Image::try_from(view)` |
/// | raw pixels with a stride | [`Image::from_pixels`] |
/// | a camera's frame | [`Yuv`](crate::Yuv), and [`Image::oriented`] |
#[derive(Clone)]
pub struct Image<'a> {
    pub(crate) data: Cow<'a, [u8]>,
    pub(crate) width: u32,
    pub(crate) height: u32,
    /// 1 or 3.
    pub(crate) channels: usize,
    /// Bytes from one row to the next. The last row may end with its last pixel.
    pub(crate) stride: usize,
}

impl Image<'_> {
    /// An image that owns its rows, which lie end to end.
    pub(crate) fn packed(data: Vec<u8>, width: u32, height: u32, channels: usize) -> Image<'static> {
        Image { data: data.into(), width, height, channels, stride: width as usize * channels }
    }

    /// The image with pixels of its own, to be kept or sent to another thread. Only borrowed ones are copied.
    pub fn into_owned(self) -> Image<'static> {
        let Self { width, height, channels, stride, .. } = self;
        match self.data {
            Cow::Owned(data) => Image { data: data.into(), width, height, channels, stride },
            Cow::Borrowed(_) => {
                let rows: Vec<_> = (0..height as usize).map(|y| self.row(y)).collect();
                Image::packed(rows.concat(), width, height, channels)
            }
        }
    }

    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    pub(crate) fn bounds(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width as f32, self.height as f32)
    }

    pub(crate) fn row(&self, y: usize) -> &[u8] {
        &self.data[y * self.stride..][..self.width as usize * self.channels]
    }

    /// A view of a part of the image, which must lie inside it.
    pub(crate) fn crop(&self, left: u32, top: u32, width: u32, height: u32) -> Image<'_> {
        let start = top as usize * self.stride + left as usize * self.channels;
        Image { data: Cow::Borrowed(&self.data[start..]), width, height, ..*self }
    }

    /// A view of the pixels that `part` touches, which must lie inside the image and not be empty.
    pub(crate) fn crop_around(&self, part: Rect) -> Image<'_> {
        let (left, top) = (part.left as u32, part.top as u32);
        let (right, bottom) =
            (self.width.min(part.right.ceil() as u32), self.height.min(part.bottom.ceil() as u32));
        self.crop(left, top, right - left, bottom - top)
    }

    #[inline(always)]
    fn pixel(&self, x: usize, y: usize) -> [u8; 3] {
        match self.row(y)[x * self.channels..] {
            [red, green, blue, ..] if self.channels == 3 => [red, green, blue],
            ref grey => [grey[0]; 3],
        }
    }

    /// What `measure` gives for the pixels around a point, interpolated. Beyond the image, its edge
    /// goes on.
    #[inline(always)]
    pub(crate) fn sample<const N: usize>(
        &self,
        point: Point,
        measure: impl Fn([u8; 3]) -> [u8; N],
    ) -> [f32; N] {
        let around = Bilinear::new(point, [self.height as usize, self.width as usize]);
        let [a, b, c, d] = around.cells.map(|[y, x]| measure(self.pixel(x, y)));
        std::array::from_fn(|i| around.mix([a[i], b[i], c[i], d[i]].map(f32::from)))
    }

    /// A copy in colour.
    pub fn to_rgb8(&self) -> RgbImage {
        let mut picture = RgbImage::new(self.width, self.height);
        for (y, out) in picture.chunks_exact_mut(3 * self.width as usize).enumerate() {
            match self.channels {
                1 => out
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(self.row(y))
                    .for_each(|(out, &grey)| *out = [grey; 3]),
                _ => out.copy_from_slice(self.row(y)),
            }
        }
        picture
    }

    /// A copy in grey.
    pub fn to_luma8(&self) -> GrayImage {
        let mut grey = GrayImage::new(self.width, self.height);
        grey.chunks_exact_mut(self.width as usize).enumerate().for_each(|(y, out)| self.grey_row(y, out));
        grey
    }

    pub(crate) fn grey_row(&self, y: usize, out: &mut [u8]) {
        match self.channels {
            1 => out.copy_from_slice(self.row(y)),
            _ => out.iter_mut().zip(self.row(y).as_chunks().0).for_each(|(out, &pixel)| *out = luma(pixel)),
        }
    }
}

/// Brightness by the weights of ITU-R BT.601.
pub(crate) fn luma([red, green, blue]: [u8; 3]) -> u8 {
    ((77 * u32::from(red) + 150 * u32::from(green) + 29 * u32::from(blue)) >> 8) as u8
}

impl fmt::Debug for Image<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colour = if self.channels == 1 { "grey" } else { "RGB" };
        write!(f, "Image({}×{} {colour})", self.width, self.height)
    }
}
