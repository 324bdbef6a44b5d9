//! The pixels along a band, as a level picture.

use super::for_sampling;
use crate::Image;
use crate::geometry::Band;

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
