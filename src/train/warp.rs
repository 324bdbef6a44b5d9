//! Perspective maps of points and of pictures.

use image::RgbImage;
use imageproc::geometric_transformations::Projection;

use crate::Image;
use crate::geometry::{Point, Rect};
use crate::net::Rng;
use crate::pixels::for_sampling;

/// Pixels of a row that are drawn together.
const RUN: usize = 16;

/// What [`Image::sample`] gives for points a `step` apart in an RGB image, several times as fast: in
/// fixed point, with a pixel's channels side by side in a word. `None` if one is near the edge.
fn sample_run(image: &Image<'_>, start: Point, step: Point, out: &mut [[u8; 3]]) -> Option<()> {
    let inner = Rect::new(0.6, 0.6, image.width as f32 - 2.2, image.height as f32 - 1.2);
    (inner.contains(start) && inner.contains(start + step * RUN as f32)).then_some(())?;
    let fixed = |point: Point| [point.x, point.y].map(|at| (at * 65536.0) as i64);
    let ([mut x, mut y], [across, down]) = (fixed(start - Point::new(0.5, 0.5)), fixed(step));
    // Red and green share a word, and blue has its own.
    let spread = |pixel: u64| [pixel & 0xff | (pixel & 0xff00) << 24, pixel >> 16 & 0xff];
    for pixel in out {
        let at = (y >> 16) as usize * image.stride + (x >> 16) as usize * 3;
        let pair = |at: usize| Some(u64::from_le_bytes(*image.data.get(at..)?.first_chunk()?));
        let (above, below) = (pair(at)?, pair(at + image.stride)?);
        let [right, lower] = [x, y].map(|at| (at >> 8 & 0xff) as u64);
        let corners = [
            (above, (256 - right) * (256 - lower)),
            (above >> 24, right * (256 - lower)),
            (below, (256 - right) * lower),
            (below >> 24, right * lower),
        ];
        let add =
            |sums: [u64; 2], (pixel, weight): (u64, u64)| [0, 1].map(|i| sums[i] + spread(pixel)[i] * weight);
        let [red_green, blue] = corners.into_iter().fold([0x8000_0000_8000; 2], add);
        *pixel = [red_green >> 16, red_green >> 48, blue >> 16].map(|value| value as u8);
        (x, y) = (x + across, y + down);
    }
    Some(())
}

#[derive(Clone, Copy)]
pub(super) struct Warp(Projection);

impl Warp {
    pub(super) fn shift(by: Point) -> Self {
        Self(Projection::translate(by.x, by.y))
    }

    pub(super) fn then(self, next: Self) -> Self {
        Self(self.0.and_then(next.0))
    }

    pub(super) fn shifted(self, by: Point) -> Self {
        Self(self.0.and_then(Self::shift(by).0))
    }

    pub(super) fn scaled(self, across: f32, down: f32) -> Self {
        Self(self.0.and_then(Projection::scale(across, down)))
    }

    pub(super) fn turned(self, degrees: f32) -> Self {
        Self(self.0.and_then(Projection::rotate(degrees.to_radians())))
    }

    /// Seen from aside: sheared, and foreshortened by up to `depth` for each unit from the origin.
    pub(super) fn leaning(self, rng: &mut Rng, shear: f32, depth: f32) -> Self {
        let [across, down] = [(); 2].map(|()| rng.normal(shear).clamp(-0.4, 0.4));
        let matrix =
            [1.0, across, 0.0, down, 1.0, 0.0, rng.between(-depth, depth), rng.between(-depth, depth), 1.0];
        Projection::from_matrix(matrix).map_or(self, |lean| Self(self.0.and_then(lean)))
    }

    pub(super) fn of(self, point: Point) -> Point {
        let (x, y) = self.0 * (point.x, point.y);
        Point::new(x, y)
    }

    /// What is mapped to `area`, and some around it.
    pub(super) fn source(self, area: Rect) -> Rect {
        Rect::around(area.corners().map(|corner| Self(self.0.invert()).of(corner)))
    }

    /// Draws `image` onto `picture`, which stays as it is where the image does not reach. `scale`
    /// is about how much the map enlarges.
    pub(super) fn draw(self, image: &Image<'_>, scale: f32, picture: &mut RgbImage) {
        let whole = Rect::new(0.0, 0.0, image.width as f32, image.height as f32);
        let ((source, place), back) =
            (for_sampling(image, self.source(frame(picture)), scale), Self(self.0.invert()));
        let width = picture.width() as usize;
        for (y, row) in picture.as_chunks_mut::<3>().0.chunks_exact_mut(width).enumerate() {
            // Over a short run a perspective is as good as linear, which saves a division a pixel.
            for (run, x) in row.chunks_mut(RUN).zip((0..).step_by(RUN)) {
                let [from, to] = [x, x + RUN].map(|x| back.of(Point::new(x as f32 + 0.5, y as f32 + 0.5)));
                let (inside, start) = (whole.contains(from) && whole.contains(to), place(from));
                let step = (place(to) - start) * (RUN as f32).recip();
                if inside && source.channels == 3 && sample_run(&source, start, step, run).is_some() {
                    continue;
                }
                for (i, pixel) in run.iter_mut().enumerate() {
                    if whole.contains(from.lerp(to, i as f32 / RUN as f32)) {
                        *pixel = source
                            .sample(start + step * i as f32, |colour| colour)
                            .map(|value| (value + 0.5) as u8);
                    }
                }
            }
        }
    }
}

pub(super) fn frame(picture: &RgbImage) -> Rect {
    Rect::new(0.0, 0.0, picture.width() as f32, picture.height() as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_is_sampled_as_its_points_are() {
        let image = Image::packed((0..40 * 30 * 3_u32).map(|i| (i * i % 251) as u8).collect(), 40, 30, 3);
        let (start, step, mut run) = (Point::new(3.3, 27.1), Point::new(1.7, -0.9), [[0; 3]; RUN]);
        sample_run(&image, start, step, &mut run).unwrap();
        for (i, pixel) in run.iter().enumerate() {
            let exact = image.sample(start + step * i as f32, |colour| colour);
            assert!((0..3).all(|c| (f32::from(pixel[c]) - exact[c]).abs() < 2.5), "{pixel:?} {exact:?}");
        }
        assert!(sample_run(&image, start, step * 2.0, &mut run).is_none());
    }
}
