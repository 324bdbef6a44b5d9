//! Resamples and pads images.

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

/// A part of `image`, given as a start and a length across and down, resampled to a size.
pub(crate) fn resized(
    image: &Image<'_>,
    [across, down]: [[f64; 2]; 2],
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
    // Rounding can put the end a hair outside the image.
    let within = |[start, length]: [f64; 2], side: u32| length.min((f64::from(side) - start).next_down());
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::Bilinear)).crop(
        across[0],
        down[0],
        within(across, image.width),
        within(down, image.height),
    );
    let mut data = vec![0; width as usize * height as usize * image.channels];
    let run = if image.channels == 1 { run::<U8> } else { run::<U8x3> };
    run(image, &options, [width, height], &mut data)?;
    Ok(Image::packed(data, width, height, image.channels))
}

/// `image` inside a border of its ground colour.
pub(super) fn bordered(image: &Image<'_>, border: u32) -> Image<'static> {
    let (channels, last) = (image.channels, image.height as usize - 1);
    // Even where ink touches all four sides, it is seldom most of what lies along the long ones.
    let mut ground: Vec<_> = if image.width >= image.height {
        [0, last].into_iter().flat_map(|y| image.row(y).chunks(channels)).collect()
    } else {
        (0..=last)
            .flat_map(|y| [image.row(y).chunks(channels).next(), image.row(y).rchunks(channels).next()])
            .flatten()
            .collect()
    };
    // It is seldom most of the inside either, and not of both at once.
    let inside = (0..=last).flat_map(|y| image.row(y).chunks(channels));
    ground.extend(inside.step_by(image.width.min(image.height) as usize / 4 + 1));
    let middle = ground.len() / 2;
    let (_, colour, _) = ground
        .select_nth_unstable_by_key(middle, |pixel| pixel.iter().map(|&value| u32::from(value)).sum::<u32>());

    let (width, height) = (image.width + 2 * border, image.height + 2 * border);
    let mut data = colour.repeat(width as usize * height as usize);
    for (y, row) in
        data.chunks_mut(width as usize * channels).skip(border as usize).take(last + 1).enumerate()
    {
        row[border as usize * channels..][..image.row(y).len()].copy_from_slice(image.row(y));
    }
    Image::packed(data, width, height, channels)
}
