//! Samples an image along a band, or under any other warp, without aliasing.

use super::image::Image;
use super::resize::resized;
use crate::geometry::{Band, Point, Rect};

/// What lies on `band`, with its top edge at the top and its start on the left. Beyond the image,
/// its edge goes on.
pub(crate) fn straightened(image: &Image<'_>, band: &Band, size: [u32; 2]) -> Image<'static> {
    let [width, height] = size.map(|side| side as usize);
    let scale = (width as f32 / band.length()).max(height as f32 / band.height());
    let (image, place) = for_sampling(image, band.bounds(), scale);
    let middle = |i: usize, of: usize| (i as f32 + 0.5) / of as f32;
    let ribs: Vec<_> = band.map(place).ribs_at((0..width).map(|x| middle(x, width))).collect();
    let mut data = vec![0; width * height * image.channels];
    for (y, row) in data.chunks_exact_mut(width * image.channels).enumerate() {
        let points = ribs.iter().map(|&[top, bottom]| top.lerp(bottom, middle(y, height)));
        if image.channels == 1 {
            let grey = |point| (image.sample(point, |[grey, ..]| [grey])[0] + 0.5) as u8;
            row.iter_mut().zip(points).for_each(|(pixel, point)| *pixel = grey(point));
        } else {
            let colour = |point| image.sample(point, |colour| colour).map(|value| (value + 0.5) as u8);
            row.as_chunks_mut().0.iter_mut().zip(points).for_each(|(pixel, point)| *pixel = colour(point));
        }
    }
    Image::packed(data, size[0], size[1], image.channels)
}

/// A `part` of `image`, made fit to be interpolated at `scale`, which would alias if it shrinks much.
/// With it comes where a point of `image` is in it.
pub(crate) fn for_sampling<'a>(
    image: &'a Image<'_>,
    part: Rect,
    scale: f32,
) -> (Image<'a>, impl Fn(Point) -> Point + use<>) {
    let part = image.bounds().intersection(part.grown(2.0 / scale));
    let (source, corner, gain) = if scale < 0.75 && part.width().min(part.height()) >= 1.0 {
        let source = image.crop_around(part);
        let size = [source.width, source.height].map(|side| (side as f32 * scale * 1.2).ceil());
        let gain = [size[0] / source.width as f32, size[1] / source.height as f32];
        (resized(&source, size.map(|side| side as u32)), [part.left.floor(), part.top.floor()], gain)
    } else {
        (image.crop(0, 0, image.width, image.height), [0.0; 2], [1.0; 2])
    };
    (source, move |point: Point| Point::new((point.x - corner[0]) * gain[0], (point.y - corner[1]) * gain[1]))
}
