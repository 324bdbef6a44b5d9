//! Resamples part of an image.

use fast_image_resize::images::TypedImage;
use fast_image_resize::pixels::{U8, U8x3};
use fast_image_resize::{FilterType, ImageView, PixelTrait, ResizeAlg, ResizeOptions, Resizer};

use crate::{Error, Image, Result};

/// An image's rows as the resizer wants them. Its own types have no stride.
struct Rows<'a, P> {
    image: &'a Image<'a>,
    cast: fn(&[u8]) -> &[P],
}

// SAFETY: the trait asks that each row has at least `width()` pixels, and `Image::row` has that many.
#[allow(unsafe_code)]
unsafe impl<P: PixelTrait> ImageView for Rows<'_, P> {
    type Pixel = P;

    fn width(&self) -> u32 {
        self.image.width
    }

    fn height(&self) -> u32 {
        self.image.height
    }

    fn iter_rows(&self, start: u32) -> impl Iterator<Item = &[P]> {
        (start..self.image.height).map(|y| (self.cast)(self.image.row(y as usize)))
    }
}

/// The part of `image` at left, top, width and height, resampled to `size`.
pub(crate) fn resized(
    image: &Image<'_>,
    part: [f64; 4],
    [width, height]: [u32; 2],
) -> Result<Image<'static>> {
    fn run<P: PixelTrait + bytemuck::Pod>(
        image: &Image<'_>,
        options: &ResizeOptions,
        [width, height]: [u32; 2],
        out: &mut [u8],
    ) -> Result<()> {
        let mut out = TypedImage::<P>::from_pixels_slice(width, height, bytemuck::cast_slice_mut(out))
            .map_err(|error| Error::InvalidPixels(error.to_string()))?;
        let rows = Rows { image, cast: bytemuck::cast_slice };
        Resizer::new()
            .resize_typed(&rows, &mut out, options)
            .map_err(|error| Error::InvalidPixels(error.to_string()))
    }
    let options = ResizeOptions::new()
        .resize_alg(ResizeAlg::Convolution(FilterType::Bilinear))
        .crop(part[0], part[1], part[2], part[3]);
    let mut data = vec![0; width as usize * height as usize * image.channels];
    let run = if image.channels == 1 { run::<U8> } else { run::<U8x3> };
    run(image, &options, [width, height], &mut data)?;
    Ok(Image::packed(data, width, height, image.channels))
}
