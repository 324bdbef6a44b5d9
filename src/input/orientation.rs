//! How a stored image is turned to be displayed.

use image::metadata::Orientation;
use rayon::prelude::*;

use crate::Image;

/// Rows that are made together, so that a column of the stored image is read in whole cache lines.
const RUN: usize = 32;

/// The orientation in EXIF data, which may still have the name that it had in a JPEG.
pub(super) fn from_exif(exif: &[u8]) -> Option<Orientation> {
    Orientation::from_exif_chunk(exif.strip_prefix(b"Exif\0\0").unwrap_or(exif))
}

/// Whether the stored image is mirrored across, whether down, and whether its axes are then swapped.
pub(crate) fn steps(orientation: Orientation) -> [bool; 3] {
    let value = orientation.to_exif();
    [matches!(value, 2 | 3 | 7 | 8), matches!(value, 3 | 4 | 6 | 7), value >= 5]
}

fn turned<const N: usize>(image: &Image<'_>, [across, down, swapped]: [bool; 3]) -> Image<'static> {
    let stored = [image.width as usize, image.height as usize];
    let [width, height] = if swapped { [stored[1], stored[0]] } else { stored };
    let mut data = vec![0; width * height * N];
    data.par_chunks_mut(RUN * width * N).enumerate().for_each(|(run, out)| {
        let (out, rows) = (out.as_chunks_mut::<N>().0, run * RUN..height.min((run + 1) * RUN));
        let line = |y: usize| image.row(if down { stored[1] - 1 - y } else { y }).as_chunks::<N>().0;
        let column = |x: usize| if across { stored[0] - 1 - x } else { x };
        if swapped {
            for (x, line) in (0..width).map(line).enumerate() {
                rows.clone().enumerate().for_each(|(i, y)| out[i * width + x] = line[column(y)]);
            }
        } else {
            for (out, line) in out.chunks_exact_mut(width).zip(rows.map(line)) {
                out.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = line[column(x)]);
            }
        }
    });
    Image::packed(data, width as u32, height as u32, N)
}

impl Image<'_> {
    /// The image turned or mirrored, as a camera's frame must be to stand upright. Detections are then
    /// in its pixels.
    #[doc(alias("rotate", "flip"))]
    pub fn oriented(self, orientation: Orientation) -> Self {
        match (steps(orientation), self.channels) {
            ([false, false, false], _) => self,
            (steps, 1) => turned::<1>(&self, steps),
            (steps, _) => turned::<3>(&self, steps),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_image_crate() {
        for (value, channels) in (1..=8).flat_map(|value| [(value, 1), (value, 3)]) {
            let image =
                Image::packed((0..70 * 33 * channels).map(|i| (i % 251) as u8).collect(), 70, 33, channels);
            let (orientation, mut theirs) =
                (Orientation::from_exif(value).unwrap(), image::DynamicImage::from(image.to_rgb8()));
            theirs.apply_orientation(orientation);
            assert!(image.oriented(orientation).to_rgb8() == theirs.into_rgb8(), "{value} {channels}");
        }
    }
}
