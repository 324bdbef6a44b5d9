//! `sift-resnet` as something to train. The regressor learns from what it will be shown: the
//! regions that the filter passes, and its own boxes.

use burn::tensor::Tensor;

use super::boxes::{BOX, OUTPUTS, Prediction, Pyramid, RotatedBox, promising};
use super::cells::{CHANNELS, Cells};
use super::network::{Config, DENSE, WORDS};
use crate::dataset::{Mark, Truth};
use crate::detectors::design::PART;
use crate::detectors::learning::{Objective, losses};
use crate::geometry::{Band, Point, Rect, RectIndex, iou};
use crate::net::Rng;
use crate::net::{Backprop, read};
use crate::{Image, Level, Result};

/// From each crop, the most regions of interest with a word and without, and the most true boxes
/// that are shown out of place.
const REGIONS: [usize; 2] = [10, 8];
const SHIFTED: usize = 10;
/// The most cells of a crop that the filter learns from.
const CELLS: usize = 192;

/// What there is to find in a view.
#[derive(Clone, Copy)]
enum Target {
    Unknown,
    Nothing,
    Word(RotatedBox),
}

/// The words of one crop.
struct CropLabels<'a> {
    marks: Vec<&'a Mark>,
    index: RectIndex,
    frame: Rect,
}

impl<'a> CropLabels<'a> {
    fn new(truth: &'a Truth, side: f32) -> Self {
        let marks: Vec<_> = truth.at(Level::Word).collect();
        Self {
            index: RectIndex::new(marks.iter().map(|mark| mark.band.bounds())),
            marks,
            frame: Rect::new(0.0, 0.0, side, side),
        }
    }

    /// The box around the part of `band` that is in the crop.
    fn rotated_box(&self, band: &Band) -> Option<RotatedBox> {
        let whole = band.points().all(|point| self.frame.contains(point));
        let band = if whole { band.clone() } else { band.part_in(self.frame.grown(-band.height() / 4.0))? };
        let [a, b, c, d] = band.quad();
        let half = (b + c - a - d) * 0.25;
        Some(RotatedBox {
            centre: (a + b + c + d) * 0.25,
            half,
            height: half.unit().cross(c + d - a - b).abs() / 2.0,
        })
        .filter(|rotated_box| rotated_box.height > 2.0)
    }

    /// The word nearest to the middle of `view`, if it is close and of a size that suits.
    fn target(&self, view: RotatedBox) -> Target {
        let near = self.index.touching(Rect::around([view.centre]).grown(0.15 * view.height));
        let distance = |mark: &Mark| {
            let (spine, half) = (mark.band.spine(), mark.band.height() / 2.0);
            let at = spine.locate(view.centre);
            (-at.x).max(at.x - spine.length()).max(at.y.abs() - half) / view.height
        };
        let suits =
            |mark: &Mark| !mark.is_legible() || (0.17..1.15).contains(&(mark.band.height() / view.height));
        let near = near
            .into_iter()
            .map(|i| self.marks[i])
            .filter(|mark| suits(mark))
            .map(|mark| (distance(mark), mark));
        match near.filter(|near| near.0 < 0.15).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, mark)) => mark
                .is_legible()
                .then(|| self.rotated_box(&mark.band))
                .flatten()
                .map_or(Target::Unknown, Target::Word),
            None => Target::Nothing,
        }
    }

    /// Views of true boxes that have been moved, cut, stretched and turned.
    fn shifted(&self, rng: &mut Rng) -> Vec<RotatedBox> {
        let words: Vec<_> = self
            .marks
            .iter()
            .filter(|mark| mark.is_legible())
            .filter_map(|mark| self.rotated_box(&mark.band))
            .collect();
        let shift = |_| {
            let (word, amount) = (rng.of(&words), rng.between(0.2, 1.3));
            let along = word.half * if word.half.dot(Point::new(1.0, 0.2)) < 0.0 { -1.0 } else { 1.0 };
            let [start, end] = [-1.0, 1.0].map(|side| {
                let aside = along.unit().turned() * rng.normal(0.14 * amount * word.height);
                word.centre
                    + along * (side + rng.normal(0.25 * amount))
                    + along.unit() * rng.normal(0.2 * amount * word.height)
                    + aside
            });
            RotatedBox {
                centre: start.lerp(end, 0.5),
                half: (end - start) * 0.5,
                height: word.height * rng.normal(0.22 * amount).exp(),
            }
            .view()
        };
        (0..SHIFTED.min(3 * words.len())).map(shift).collect()
    }
}

/// The filter's loss on one crop, and some of the regions that it passes.
fn filter(
    backprop: &mut Backprop<'_>,
    cells: &Cells,
    labels: &CropLabels<'_>,
) -> Result<(Tensor<1>, Vec<RotatedBox>)> {
    let count = cells.keypoints.len();
    let votes = backprop
        .feed(WORDS, backprop.constant(cells.descriptors.iter().copied().collect(), [1, count, CHANNELS]))?
        .reshape([count, 1]);
    let mut chosen: Vec<_> = (0..cells.cells.len()).collect();
    backprop.rng.shuffle(&mut chosen);
    chosen.truncate(CELLS);
    let mut bags = vec![0.0; chosen.len() * count];
    for (row, &i) in bags.chunks_exact_mut(count).zip(&chosen) {
        cells.bag(i).into_iter().for_each(|(k, fraction)| row[k] = fraction);
    }
    // A word that the filter drops is lost, and a false alarm costs only time.
    let wanted = chosen.iter().map(|&i| match labels.target(cells.cells[i].view()) {
        Target::Word(_) => (1.0, 2.0),
        Target::Nothing => (0.0, 1.0),
        Target::Unknown => (0.0, 0.0),
    });
    let loss = losses::entropy(
        backprop,
        backprop.constant(bags, [chosen.len(), count]).matmul(votes.clone()),
        wanted.collect(),
    )? / CELLS as f32;

    let (mut regions, mut room) = (cells.regions(&cells.logits(&read(votes.inner())?)), REGIONS);
    // The better half of those without a word, since they are the ones that mislead.
    let half = regions.len() / 2;
    backprop.rng.shuffle(&mut regions[..half]);
    regions.retain(|&view| {
        let room = match labels.target(view) {
            Target::Word(_) => &mut room[0],
            Target::Nothing => &mut room[1],
            Target::Unknown => return false,
        };
        room.checked_sub(1).map(|left| *room = left).is_some()
    });
    Ok((loss, regions))
}

/// A view, and the number of its crop.
type Shown = (usize, RotatedBox);

impl Config {
    /// The regressor's outputs, views × [`OUTPUTS`], and what they mean.
    fn regress(
        &self,
        backprop: &mut Backprop<'_>,
        pyramids: &[Pyramid],
        views: &[Shown],
    ) -> Result<(Tensor<2>, Vec<Prediction>)> {
        let patches: Vec<_> =
            views.iter().map(|&(crop, view)| pyramids[crop].patch(view, self.patch_rows())).collect();
        let features = backprop.run(PART, &patches)?.remove(0).reshape([1, views.len() as i64, -1]);
        let outputs = backprop.feed(DENSE, features)?.reshape([OUTPUTS, views.len()]).transpose();
        let values = read(outputs.clone().inner())?;
        Ok((
            outputs,
            views
                .iter()
                .zip(values.as_chunks().0)
                .map(|((_, view), &outputs)| view.decoded(outputs))
                .collect(),
        ))
    }
}

fn box_loss(
    backprop: &Backprop<'_>,
    outputs: Tensor<2>,
    samples: &[(RotatedBox, Prediction, Target)],
) -> Result<Tensor<1>> {
    let (mut boxes, mut weights, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for &(view, prediction, target) in samples {
        let Target::Word(word) = target else {
            boxes.extend([0.0; BOX]);
            weights.extend([0.0; BOX]);
            scores.extend([(0.0, f32::from(matches!(target, Target::Nothing))); 2]);
            continue;
        };
        let mut wanted = view.encoded(word);
        // Either end will do for the right one, unless the word lies clearly along the view.
        let [.., along, down, _] = view.encoded(prediction.rotated_box);
        if if wanted[2].abs() > 0.3 * wanted[3].abs() {
            wanted[2]
        } else {
            wanted[2] * along + wanted[3] * down
        } < 0.0
        {
            (wanted[2], wanted[3]) = (-wanted[2], -wanted[3]);
        }
        // Errors count as fractions of the word's own size.
        let (length, height) =
            ((2.0 * wanted[2].abs()).max(0.25), (0.5 * wanted[4].exp()).max(2.0 * wanted[3].abs()).max(0.25));
        boxes.extend(wanted);
        weights.extend([1.0 / length, 1.0 / height, 1.5 / length, 0.7 / height, 0.8]);
        let fit = iou(&prediction.rotated_box.band(), &word.band());
        scores.extend([(1.0, 1.0), (((fit - 0.4) / 0.35).clamp(0.0, 1.0), 1.0)]);
    }
    let shape = [samples.len(), BOX];
    let errors = (outputs.clone().narrow(1, 0, BOX) - backprop.constant(boxes, shape)).abs()
        * backprop.constant(weights, shape);
    Ok((errors.sum() * 2.0 + losses::entropy(backprop, outputs.narrow(1, BOX, 2), scores)?)
        / (samples.len() + 16) as f32)
}

impl Objective for Config {
    fn adjust_start(&self, name: &str, values: &mut [f32]) {
        match name {
            "box.weight" => values.iter_mut().for_each(|value| *value *= 0.05),
            "box.bias" => values[2] = 0.3,
            _ if name.ends_with(".second.norm.weight") => values.fill(0.3),
            _ => {}
        }
    }

    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        let all_labels: Vec<_> =
            truths.iter().map(|truth| CropLabels::new(truth, crops[0].width as f32)).collect();
        let (mut loss, mut pyramids, mut first, mut shifted) =
            (backprop.constant(vec![0.0], [1]), Vec::new(), Vec::new(), Vec::new());
        for (i, (crop, labels)) in crops.iter().zip(&all_labels).enumerate() {
            let grey = crop.to_luma8();
            let cells = Cells::of(&grey);
            if !cells.keypoints.is_empty() {
                let (own, regions) = filter(backprop, &cells, labels)?;
                loss = loss + own * (0.5 / crops.len() as f32);
                first.extend(regions.into_iter().map(|view| (i, view)));
            }
            shifted.extend(labels.shifted(&mut backprop.rng).into_iter().map(|view| (i, view)));
            pyramids.push(Pyramid::new(grey));
        }
        let mut views = [&first[..], &shifted].concat();
        // Normalisation can take no statistics from fewer.
        if views.len() < 4 {
            return Ok(loss);
        }
        if first.len() >= 4 {
            let (_, predictions) = self.regress(backprop, &pyramids, &first)?;
            for crop in 0..crops.len() {
                let own = first
                    .iter()
                    .zip(&predictions)
                    .filter(|(shown, _)| shown.0 == crop)
                    .map(|(_, &prediction)| prediction);
                views.extend(
                    promising(own.collect(), 0.1)
                        .into_iter()
                        .map(|prediction| (crop, prediction.rotated_box.view())),
                );
            }
        }
        let (outputs, predictions) = self.regress(backprop, &pyramids, &views)?;
        let samples: Vec<_> = views
            .iter()
            .zip(predictions)
            .map(|(&(crop, view), prediction)| (view, prediction, all_labels[crop].target(view)))
            .collect();
        Ok(loss + box_loss(backprop, outputs, &samples)?)
    }
}
