//! Pictures of a method's stages.

use image::{Rgb, RgbImage};
use ndarray::ArrayView2;

use crate::geometry::{Band, Point};
use crate::pixels::canvas::{circle, paint, stroke};
use crate::{Image, Stage};

pub(super) const GREEN: Rgb<u8> = Rgb([40, 255, 90]);
pub(super) const ORANGE: Rgb<u8> = Rgb([255, 170, 30]);
pub(super) const BLUE: Rgb<u8> = Rgb([90, 170, 255]);
pub(super) const RED: Rgb<u8> = Rgb([255, 60, 60]);

pub(super) struct Sketch(RgbImage);

impl Sketch {
    /// `window` in dark grey, to draw on.
    pub(super) fn dimmed(window: &Image<'_>) -> Self {
        let grey = window.to_luma8();
        Self(RgbImage::from_fn(window.width, window.height, |x, y| Rgb([grey[(x, y)][0] / 2; 3])))
    }

    /// A map with a value for each pixel, in the grey that `level` gives.
    pub(super) fn of<T: Copy>(map: ArrayView2<'_, T>, level: impl Fn(T) -> u8) -> Self {
        Self(RgbImage::from_fn(map.ncols() as u32, map.nrows() as u32, |x, y| {
            Rgb([level(map[[y as usize, x as usize]]); 3])
        }))
    }

    /// With a map from 0 to 1 laid over it, whose cells are `stride` pixels.
    pub(super) fn glowing(mut self, map: ArrayView2<'_, f32>, stride: f32) -> Self {
        for (x, y, pixel) in self.0.enumerate_pixels_mut() {
            let value = map.get([y, x].map(|at| (at as f32 / stride) as usize)).copied().unwrap_or(0.0);
            let (glow, fraction) = ([255.0, 255.0 * value * value, 30.0], (1.5 * value).min(0.9));
            pixel
                .0
                .iter_mut()
                .zip(glow)
                .for_each(|(own, glow)| *own = (glow * fraction + f32::from(*own) * (1.0 - fraction)) as u8);
        }
        self
    }

    pub(super) fn dot(&mut self, [y, x]: [usize; 2], colour: Rgb<u8>) {
        self.0[(x as u32, y as u32)] = colour;
    }

    pub(super) fn line(&mut self, from: Point, to: Point, colour: Rgb<u8>) {
        paint(&mut self.0, &stroke(&[from, to], 0.5), colour);
    }

    pub(super) fn outline(&mut self, band: &Band, colour: Rgb<u8>) {
        paint(&mut self.0, &stroke(&band.polygon(), 0.5), colour);
    }

    pub(super) fn ring(&mut self, centre: Point, radius: f32, colour: Rgb<u8>) {
        paint(&mut self.0, &stroke(&circle(centre, radius), 0.5), colour);
    }

    pub(super) fn named(self, name: &str) -> Stage {
        Stage::new(name, self.0)
    }
}
