//! A picture that shapes are painted on, with what is true of it.

use image::{GrayImage, RgbImage};
use imageproc::filter::gaussian_blur_f32;
use tiny_skia::{FillRule, LineJoin, Mask, Stroke, Transform};

use super::outline::Outline;
use crate::Image;
use crate::dataset::Truth;
use crate::geometry::{Point, Rect, polygon};
use crate::net::Rng;
use crate::pixels::luma;
use crate::pixels::resized;
use crate::train::warp::frame;

/// The side of the cells in which room is kept track of.
const CELL: f32 = 8.0;

pub(in crate::train) type Colour = [f32; 3];

pub(in crate::train) fn colour(rng: &mut Rng) -> Colour {
    let greys = [20.0, 235.0, rng.between(0.0, 255.0)];
    let (grey, vivid) = (rng.of(&greys), rng.chance(0.5));
    [(); 3]
        .map(|()| if vivid { rng.between(0.0, 255.0) } else { (grey + rng.normal(12.0)).clamp(0.0, 255.0) })
}

/// A colour that can be read on `background`.
pub(super) fn against(rng: &mut Rng, background: Colour) -> Colour {
    let brightness = |colour: Colour| luma(colour.map(|value| value as u8));
    loop {
        let ink = colour(rng);
        if brightness(ink).abs_diff(brightness(background)) > rng.of(&[35, 70, 100]) {
            return ink;
        }
    }
}

/// How much of each pixel of a window some shapes cover.
pub(super) struct Cover {
    corner: [u32; 2],
    alphas: GrayImage,
}

impl Cover {
    pub(super) fn blurred(&self, deviation: f32) -> Self {
        Self { alphas: gaussian_blur_f32(&self.alphas, deviation), ..*self }
    }

    /// Less what `other` covers.
    pub(super) fn without(self, other: &Self) -> Self {
        let corner = self.corner;
        self.worn(|x, y| {
            let [x, y] = [0, 1].map(|axis| ([x, y][axis] + corner[axis]).wrapping_sub(other.corner[axis]));
            other.alphas.get_pixel_checked(x, y).map_or(1.0, |alpha| 1.0 - f32::from(alpha[0]) / 255.0)
        })
    }

    /// Thinned by the factor that `left` gives for each pixel.
    pub(super) fn worn(mut self, mut left: impl FnMut(u32, u32) -> f32) -> Self {
        for (x, y, alpha) in self.alphas.enumerate_pixels_mut().filter(|(_, _, alpha)| alpha[0] > 0) {
            alpha[0] = (f32::from(alpha[0]) * left(x, y).min(1.0)) as u8;
        }
        self
    }
}

pub(in crate::train) struct Canvas {
    pub(in crate::train) picture: RgbImage,
    pub(in crate::train) truth: Truth,
    /// The cells that are no longer free.
    taken: ndarray::Array2<bool>,
}

impl Canvas {
    pub(in crate::train) fn plain([width, height]: [u32; 2], colour: Colour) -> Self {
        let taken =
            ndarray::Array2::default([height, width].map(|side| (side as f32 / CELL).ceil() as usize));
        let pixels = colour.map(|value| value as u8).repeat(width as usize * height as usize);
        let picture = RgbImage::from_vec(width, height, pixels).expect("it has every pixel");
        Self { picture, truth: Truth::default(), taken }
    }

    pub(super) fn resized(self, size: [u32; 2]) -> Self {
        let (width, height) = self.picture.dimensions();
        let image = Image::packed(self.picture.into_raw(), width, height, 3);
        let picture = resized(&image, size).to_rgb8();
        let gain = [size[0] as f32 / width as f32, size[1] as f32 / height as f32];
        let truth = self.truth.moved(|point| Point::new(point.x * gain[0], point.y * gain[1]));
        Self { picture, truth, ..Self::plain(size, [0.0; 3]) }
    }

    pub(in crate::train) fn frame(&self) -> Rect {
        frame(&self.picture)
    }

    pub(in crate::train) fn label(&mut self, truth: Truth) {
        self.truth.0.extend(truth.within(self.frame()).0);
    }

    /// Keeps later signs off the text that there is.
    pub(super) fn take_text(&mut self) {
        let areas: Vec<_> = self.truth.0.iter().map(|mark| mark.band.grown(CELL).polygon()).collect();
        areas.iter().for_each(|area| self.take(area));
    }

    fn cells(&self, area: &[Point]) -> Vec<[usize; 2]> {
        let (area, mut cells): (Vec<_>, _) =
            (area.iter().map(|&point| point * CELL.recip()).collect(), Vec::new());
        polygon::fill(&area, self.taken.dim().into(), |y, xs| cells.extend(xs.map(|x| [y, x])));
        cells
    }

    pub(super) fn take(&mut self, area: &[Point]) {
        self.cells(area).into_iter().for_each(|cell| self.taken[cell] = true);
    }

    pub(super) fn is_free(&self, area: &[Point]) -> bool {
        self.cells(area).into_iter().all(|cell| !self.taken[cell])
    }

    /// The mean colour in `area`, and how far its brightness strays.
    pub(super) fn background(&self, area: Rect) -> (Colour, f32) {
        let spots = (0..64).map(|i| {
            let at = Point::new(
                area.left + area.width() * (i % 8) as f32 / 7.0,
                area.top + area.height() * (i / 8) as f32 / 7.0,
            );
            self.picture
                [((at.x as u32).min(self.picture.width() - 1), (at.y as u32).min(self.picture.height() - 1))]
                .0
        });
        let mean = [0, 1, 2].map(|c| spots.clone().map(|pixel| f32::from(pixel[c])).sum::<f32>() / 64.0);
        let middle = f32::from(luma(mean.map(|value| value as u8)));
        (mean, (spots.map(|pixel| (f32::from(luma(pixel)) - middle).powi(2)).sum::<f32>() / 64.0).sqrt())
    }

    /// What `shapes` cover if they are `filled`, and drawn with a `pen` of this width.
    pub(super) fn cover(&self, shapes: &[Outline], filled: bool, pen: f32) -> Cover {
        /// Room for a blur to spread in.
        const MARGIN: f32 = 8.0;
        let shown = |shape: &Outline| {
            Some(shape.bounds()?.grown(pen + MARGIN).intersection(self.frame()))
                .filter(|rect| !rect.is_empty())
        };
        let window =
            shapes.iter().filter_map(shown).reduce(Rect::union).unwrap_or(Rect::new(0.0, 0.0, 1.0, 1.0));
        let corner = [window.left as u32, window.top as u32];
        let (width, height) =
            (window.right.ceil() as u32 - corner[0], window.bottom.ceil() as u32 - corner[1]);
        let mut mask = Mask::new(width, height).expect("the window is not empty");
        let shift = Transform::from_translate(-(corner[0] as f32), -(corner[1] as f32));
        let stroke = Stroke { width: pen, line_join: LineJoin::Round, ..Stroke::default() };
        for path in shapes.iter().filter(|shape| shown(shape).is_some()).filter_map(Outline::path) {
            let rim = (pen > 0.0).then(|| path.stroke(&stroke, 1.0)).flatten();
            rim.iter()
                .chain(filled.then_some(&path))
                .for_each(|path| mask.fill_path(path, FillRule::Winding, true, shift));
        }
        Cover {
            corner,
            alphas: GrayImage::from_vec(width, height, mask.take())
                .expect("a mask has a byte for each pixel"),
        }
    }

    /// Moves each covered value towards what `paint` makes of it, given its channel and its place in
    /// the window, from −½ to ½.
    fn blend(&mut self, cover: &Cover, paint: impl Fn(f32, usize, Point) -> f32) {
        let ([left, top], width) = (cover.corner.map(|at| at as usize), cover.alphas.width() as usize);
        let (height, stride) = (cover.alphas.height() as f32, self.picture.width() as usize);
        let rows = self.picture.as_chunks_mut::<3>().0.chunks_exact_mut(stride).skip(top);
        for (y, (row, alphas)) in rows.zip(cover.alphas.chunks_exact(width)).enumerate() {
            for (x, (pixel, &alpha)) in
                row[left..].iter_mut().zip(alphas).enumerate().filter(|(_, (_, alpha))| **alpha > 0)
            {
                let (place, alpha) = (
                    Point::new(x as f32 / width as f32 - 0.5, y as f32 / height - 0.5),
                    f32::from(alpha) / 255.0,
                );
                for (channel, value) in pixel.iter_mut().enumerate() {
                    let old = f32::from(*value);
                    *value = (old + (paint(old, channel, place) - old) * alpha + 0.5) as u8;
                }
            }
        }
    }

    /// Paints with `colour`, which grows brighter by `slope` from one side of the window to the other.
    pub(super) fn paint(&mut self, cover: &Cover, colour: Colour, slope: Point) {
        self.blend(cover, |_, channel, place| colour[channel] + slope.dot(place));
    }

    /// Paints with a clear ink that has this `colour` on white.
    pub(super) fn tint(&mut self, cover: &Cover, colour: Colour) {
        self.blend(cover, |old, channel, _| old * colour[channel] / 255.0);
    }

    pub(super) fn lighten(&mut self, cover: &Cover, levels: f32) {
        self.blend(cover, |old, _, _| old + levels);
    }

    pub(super) fn fill(&mut self, shapes: &[Outline], colour: Colour, slope: Point) {
        self.paint(&self.cover(shapes, true, 0.0), colour, slope);
    }

    pub(super) fn stroke(&mut self, shapes: &[Outline], colour: Colour, pen: f32) {
        self.paint(&self.cover(shapes, false, pen), colour, Point::default());
    }
}

/// A change of brightness across a shape, of about `spread` levels.
pub(super) fn slope(rng: &mut Rng, spread: f32) -> Point {
    Point::new(rng.normal(spread), rng.normal(spread))
}
