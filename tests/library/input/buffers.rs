//! Pixels that are already in memory.

use scenetext::image::{DynamicImage, RgbImage};
use scenetext::ndarray::{Array3, ArrayView3, s};
use scenetext::{Error, Image, PixelFormat};

fn colours() -> RgbImage {
    RgbImage::from_fn(5, 3, |x, y| [10 * x as u8, 100 + y as u8, 255 - x as u8].into())
}

#[test]
fn every_layout_with_a_stride_gives_the_same_pixels() {
    type Pack = fn([u8; 3]) -> Vec<u8>;
    let layouts: [(PixelFormat, Pack); 8] = [
        (PixelFormat::Rgb, |[r, g, b]| vec![r, g, b]),
        (PixelFormat::Rgba, |[r, g, b]| vec![r, g, b, 255]),
        (PixelFormat::Rgbx, |[r, g, b]| vec![r, g, b, 0]),
        (PixelFormat::Bgr, |[r, g, b]| vec![b, g, r]),
        (PixelFormat::Bgra, |[r, g, b]| vec![b, g, r, 255]),
        // Screen capture leaves the alpha at zero.
        (PixelFormat::Bgra, |[r, g, b]| vec![b, g, r, 0]),
        (PixelFormat::Rgba, |[r, g, b]| vec![r, g, b, 0]),
        (PixelFormat::Bgrx, |[r, g, b]| vec![b, g, r, 0]),
    ];
    for (format, pack) in layouts {
        let rows: Vec<Vec<u8>> =
            colours().rows().map(|row| row.flat_map(|pixel| pack(pixel.0)).collect()).collect();
        // The last row has no padding after it.
        let data = rows.join(&[9_u8; 7][..]);
        assert_eq!(
            Image::from_pixels(&data, 5, 3, rows[0].len() + 7, format).unwrap().to_rgb8(),
            colours(),
            "{format:?}"
        );
    }
    let grey = Image::from_pixels(&[1, 2, 9, 3, 4][..], 2, 2, 3, PixelFormat::Grey).unwrap();
    assert_eq!(grey.to_luma8().into_raw(), [1, 2, 3, 4]);
}

#[test]
fn alpha_counts_if_any_pixel_has_some() {
    let image = Image::from_pixels(&[9, 9, 9, 0, 0, 0, 0, 255][..], 2, 1, 8, PixelFormat::Bgra).unwrap();
    assert_eq!(image.to_luma8().into_raw(), [255, 0]);
}

#[test]
fn image_buffers_of_any_depth() {
    let dynamic = DynamicImage::from(colours());
    assert_eq!(Image::try_from(&colours()).unwrap().to_rgb8(), colours());
    for buffer in [dynamic.to_rgba8().into(), dynamic.to_rgb16().into(), dynamic.to_rgba32f().into(), dynamic]
    {
        assert_eq!(Image::try_from(&buffer).unwrap().to_rgb8(), colours(), "{:?}", buffer.color());
    }
}

#[test]
fn arrays_in_any_memory_order() {
    let colours = colours();
    let view = ArrayView3::from_shape((3, 5, 3), colours.as_raw()).unwrap();
    let planar = Array3::from_shape_fn((3, 3, 5), |(c, y, x)| view[[y, x, c]]);
    for view in [view, planar.view().permuted_axes([1, 2, 0])] {
        assert_eq!(Image::try_from(view).unwrap().to_rgb8(), colours);
    }
    assert_eq!(Image::try_from(view.slice(s![.., ..1, 1])).unwrap().to_luma8().into_raw(), [100, 101, 102]);
    assert!(matches!(Image::try_from(planar.view()), Err(Error::InvalidPixels(_))));
}

#[test]
fn sizes_that_do_not_fit_are_errors() {
    for (width, height, stride) in
        [(0, 1, 0), (2, 0, 6), (2, 2, 5), (2, 3, 6), (u32::MAX, u32::MAX, usize::MAX)]
    {
        let result = Image::from_pixels(&[0; 12][..], width, height, stride, PixelFormat::Rgb);
        assert!(matches!(result, Err(Error::InvalidPixels(_))), "{width}×{height} at {stride}");
    }
}
