//! The maps that a kernel network is trained towards.

use ndarray::{Array2, s};

use crate::Level;
use crate::dataset::{Mark, Truth};
use crate::geometry::{Band, Point, polygon};

/// The depth of a cell that may or may not be text.
pub(crate) const UNKNOWN: u8 = u8::MAX;
/// The scale of the smallest kernel.
const SMALLEST: f32 = 0.5;
/// A word of fewer heights than this is short: a sign, a digit or two letters.
pub(super) const SHORT: f32 = 1.7;

pub(crate) struct Targets {
    /// For words and for lines, how many of the nested kernels each cell of 2 pixels is in.
    pub(crate) depths: [Array2<u8>; 2],
    /// Whether each of those cells is in a short word, or just around one.
    pub(crate) short: Array2<bool>,
    /// The reading direction in each cell of 4 pixels, where it is known.
    pub(crate) direction: Array2<Option<Point>>,
}

/// Sets the cells that `band` reaches into by half or more. That is the rim that outlines leave out.
pub(super) fn paint<T: Copy>(map: &mut Array2<T>, stride: f32, band: &Band, value: T) {
    let outline = band.map(|point| point * stride.recip()).grown(0.5).polygon();
    polygon::fill(&outline, map.dim().into(), |y, xs| map.slice_mut(s![y, xs]).fill(value));
}

/// How many of the nested kernels each cell of a square crop is in.
pub(crate) fn depths(truth: &Truth, level: Level, side: usize, stride: usize, kernels: usize) -> Array2<u8> {
    let mut map = Array2::zeros([side / stride; 2]);
    let (sure, unsure): (Vec<_>, Vec<_>) = truth.at(level).partition(|mark| mark.is_legible());
    unsure.iter().for_each(|mark| paint(&mut map, stride as f32, &mark.band, UNKNOWN));
    for depth in 0..kernels {
        let scale = 1.0 - (1.0 - SMALLEST) * depth as f32 / (kernels - 1).max(1) as f32;
        sure.iter()
            .for_each(|mark| paint(&mut map, stride as f32, &mark.band.kernel(scale), depth as u8 + 1));
    }
    map
}

impl Targets {
    /// For a square crop with this side, and this many kernels, of which the first is the whole text.
    pub(crate) fn new(truth: &Truth, side: usize, kernels: usize) -> Self {
        let depths = [Level::Word, Level::Line].map(|level| depths(truth, level, side, 2, kernels));
        let mut direction = Array2::from_elem([side / 4; 2], None);
        for mark in truth.at(Level::Word).filter(|mark| mark.directed && mark.is_legible()) {
            let ribs: Vec<_> = mark.band.ribs().collect();
            for piece in ribs.windows(2).map(|pair| Band::from_ribs(pair.iter().copied())) {
                paint(&mut direction, 4.0, &piece, Some(piece.direction()));
            }
        }
        let mut short = Array2::from_elem([side / 2; 2], false);
        for Mark { band, .. } in
            truth.at(Level::Word).filter(|mark| mark.band.length() < SHORT * mark.band.height())
        {
            paint(&mut short, 2.0, &band.grown(0.25 * band.height()), band.height() < 0.15 * side as f32);
        }
        Self { depths, short, direction }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;

    use super::*;
    use crate::geometry::Rect;
    use crate::post::KernelMaps;

    #[test]
    fn only_short_words_and_their_surroundings_are_marked() {
        let rects = [Rect::new(20.0, 20.0, 12.0, 16.0), Rect::new(20.0, 80.0, 60.0, 16.0)];
        let truth = Truth(rects.map(|rect| Mark::new(Level::Word, rect.into(), true)).into());
        let short = Targets::new(&truth, 128, 3).short;
        assert!(short[[14, 13]] && short[[14, 8]] && !short[[14, 20]] && !short[[44, 20]]);
    }

    #[test]
    fn the_targets_decode_to_the_labels() {
        let edge = |radius: f32| {
            (0..9)
                .map(move |i| 0.3 + 0.3 * i as f32)
                .map(move |a| Point::new(128.0 - radius * a.cos(), 128.0 - radius * a.sin()))
        };
        let arc = Band::new(edge(100.0).collect(), edge(72.0).collect()).unwrap();
        let bands =
            [arc, Rect::new(20.0, 200.0, 100.0, 24.0).into(), Rect::new(122.0, 200.0, 60.0, 24.0).into()];
        let truth = Truth(bands.iter().map(|band| Mark::new(Level::Word, band.clone(), true)).collect());
        let Targets { depths, direction, .. } = Targets::new(&truth, 256, 3);
        let logits = Array3::from_shape_fn((6, 128, 128), |(k, y, x)| {
            if depths[k / 3][[y, x]] > k as u8 % 3 { 9.0 } else { -9.0 }
        });
        let direction = Array3::from_shape_fn((2, 64, 64), |(k, y, x)| {
            <[f32; 2]>::from(direction[[y, x]].unwrap_or_default())[k]
        });
        let found = KernelMaps::new(logits, direction, [2.0; 2]).unwrap().candidates();
        assert_eq!((found.words().len(), found.lines().len()), (3, 0));
        for (word, band) in found.words().iter().zip(&bands) {
            assert!(word.band.ioa(band) > 0.9 && band.ioa(&word.band) > 0.9, "{word:?}");
            assert!(word.band.direction().dot(band.direction()) > 0.99);
        }
    }
}
