//! The pixels along a band, as a level picture.

use super::frame;
use super::resize::resized;
use crate::geometry::{Band, Point};
use crate::{Image, Result};

/// What lies on `band`, with its top edge at the top and its start on the left. Beyond the image,
/// its edge goes on.
pub(crate) fn straightened(image: &Image<'_>, band: &Band, size: [u32; 2]) -> Result<Image<'static>> {
    let [width, height] = size.map(|side| side as usize);
    let scale = (width as f32 / band.length()).max(height as f32 / band.height());
    let part = frame(image).intersection(band.bounds().grown(2.0 / scale));
    // Interpolation alone would alias where the image shrinks.
    let (shrunk, moved);
    let (image, band) = if scale < 0.75 && part.width().min(part.height()) >= 1.0 {
        let [across, down] = [part.width(), part.height()].map(|side| (side * scale * 1.2).ceil());
        let span = [[part.left, part.width()], [part.top, part.height()]].map(|span| span.map(f64::from));
        shrunk = resized(image, span, [across as u32, down as u32])?;
        moved = band.map(|point| {
            Point::new(
                (point.x - part.left) * across / part.width(),
                (point.y - part.top) * down / part.height(),
            )
        });
        (&shrunk, &moved)
    } else {
        (image, band)
    };
    let middle = |i: usize, of: usize| (i as f32 + 0.5) / of as f32;
    let ribs: Vec<_> = band.ribs_at((0..width).map(|x| middle(x, width))).collect();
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
    Ok(Image::packed(data, size[0], size[1], image.channels))
}
