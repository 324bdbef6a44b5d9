//! The proposal network as something to train.

use burn::tensor::Tensor;
use ndarray::Array2;
use serde::Serialize;

use super::Objective;
use super::losses::entropy;
use super::targets::{SHORT, paint};
use crate::dataset::Truth;
use crate::detectors::design::{Design, PART};
use crate::net::{Backprop, Graph};
use crate::pipeline::proposer::{STRIDE, UNIT_HEIGHT, graph};
use crate::{Image, Level, Result};

/// Text of other heights is neither asked for nor punished. A coarser level of the pyramid finds higher text.
const HEIGHTS: std::ops::Range<f32> = 3.2..104.0;
/// A missed cell costs a word, and a false one only time.
const MISS: f32 = 4.0;

/// The network has no sizes to choose.
#[derive(Serialize)]
pub(crate) struct Proposals {}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Target {
    /// Of the text, as the network gives it. `None` where there is no text.
    height: Option<f32>,
    weight: f32,
}

/// Every cell that text reaches into is text. Small text and short words have few cells, which count for more.
fn targets(truth: &Truth, side: usize) -> Array2<Target> {
    let mut cells = Array2::from_elem([side / STRIDE as usize; 2], Target { height: None, weight: 1.0 });
    let marks = || truth.at(Level::Line).chain(truth.at(Level::Word));
    // Where exactly the text ends matters little.
    for (margin, weight) in [(STRIDE, 0.3), (0.0, 0.0)] {
        let target = Target { height: None, weight };
        marks().for_each(|mark| paint(&mut cells, STRIDE, &mark.band.grown(margin), target));
    }
    for band in marks().filter(|mark| mark.known).map(|mark| &mark.band) {
        let (height, short) = (band.height() / UNIT_HEIGHT, band.length() < SHORT * band.height());
        let weight = MISS * height.recip().clamp(0.35, 1.5) * if short { 3.0 } else { 1.0 };
        if HEIGHTS.contains(&band.height()) {
            paint(&mut cells, STRIDE, &band.grown(-1.0), Target { height: Some(height.log2()), weight });
        }
    }
    cells
}

impl Design for Proposals {
    fn is_possible(&self) -> bool {
        true
    }

    fn is_paper(&self) -> bool {
        false
    }

    fn graphs(&self) -> Vec<(&'static str, Graph)> {
        vec![(PART, graph())]
    }
}

impl Objective for Proposals {
    fn adjust_start(&self, name: &str, values: &mut [f32]) {
        if name == "out.weight" {
            values.iter_mut().for_each(|value| *value *= 0.1);
        }
    }

    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        let maps = backprop.run(PART, crops)?.remove(0);
        let (logits, heights) = (maps.clone().narrow(1, 0, 1), maps.narrow(1, 1, 1));
        let cells: Vec<_> = truths.iter().flat_map(|truth| targets(truth, crops[0].width as usize)).collect();
        let text =
            cells.iter().map(|cell| (f32::from(cell.height.is_some()), cell.weight / cells.len() as f32));
        let count = (cells.iter().filter(|cell| cell.height.is_some()).count() + 20) as f32;
        let height = |cell: &Target| cell.height.map_or((0.0, 0.0), |height| (height, count.recip()));
        let ((wanted, weights), shape) = (cells.iter().map(height).unzip(), heights.dims());
        let errors = (heights - backprop.constant(wanted, shape)).abs() * backprop.constant(weights, shape);
        Ok(entropy(backprop, logits, text.collect())? * 4.0 + errors.sum() * 0.6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::Mark;
    use crate::geometry::Rect;

    #[test]
    fn a_word_teaches_its_height_and_an_ignored_region_nothing() {
        let truth = Truth(vec![
            Mark::new(Level::Word, Rect::new(16.0, 16.0, 80.0, 32.0).into(), true),
            Mark::unknown(Level::Word, Rect::new(16.0, 96.0, 80.0, 16.0).into()),
        ]);
        let cells = targets(&truth, 128);
        assert_eq!(cells[[3, 5]], Target { height: Some(1.0), weight: MISS / 2.0 });
        assert_eq!([cells[[12, 5]].weight, cells[[9, 15]].weight], [0.0, 1.0]);
    }
}
