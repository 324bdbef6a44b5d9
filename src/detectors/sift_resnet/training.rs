//! `sift-resnet` as something to train. The regressor learns from what it will be shown: the
//! regions that the filter passes, and its own boxes.

use burn::tensor::Tensor;

use super::cells::{CHANNELS, Cells};
use super::network::{Config, DENSE, WORDS};
use super::slab::{BOX, Guess, OUTPUTS, Pyramid, Slab, promising};
use crate::dataset::{Mark, Truth};
use crate::detectors::design::PART;
use crate::detectors::learning::{Objective, losses};
use crate::geometry::{Band, Point, Rect, RectIndex, iou};
use crate::net::Dice;
use crate::net::{Pass, read};
use crate::{Image, Level, Result};

/// From each crop, the most regions of interest with a word and without, and the most true boxes
/// that are shown out of place.
const REGIONS: [usize; 2] = [10, 8];
const SHIFTED: usize = 10;
/// The most cells of a crop that the filter learns from.
const CELLS: usize = 192;

/// What there is to find in a view.
#[derive(Clone, Copy)]
enum Answer {
    Unknown,
    Nothing,
    Word(Slab),
}

/// The words of one crop.
struct Key<'a> {
    marks: Vec<&'a Mark>,
    index: RectIndex,
    frame: Rect,
}

impl<'a> Key<'a> {
    fn new(truth: &'a Truth, side: f32) -> Self {
        let marks: Vec<_> = truth.at(Level::Word).collect();
        Self {
            index: RectIndex::new(marks.iter().map(|mark| mark.band.bounds())),
            marks,
            frame: Rect::new(0.0, 0.0, side, side),
        }
    }

    /// The box around the part of `band` that is in the crop.
    fn slab(&self, band: &Band) -> Option<Slab> {
        let whole = band.points().all(|point| self.frame.contains(point));
        let band = if whole { band.clone() } else { band.part_in(self.frame.grown(-band.height() / 4.0))? };
        let [a, b, c, d] = band.quad();
        let half = (b + c - a - d) * 0.25;
        Some(Slab {
            centre: (a + b + c + d) * 0.25,
            half,
            height: half.unit().cross(c + d - a - b).abs() / 2.0,
        })
        .filter(|slab| slab.height > 2.0)
    }

    /// The word nearest to the middle of `view`, if it is close and of a size that suits.
    fn answer(&self, view: Slab) -> Answer {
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
                .then(|| self.slab(&mark.band))
                .flatten()
                .map_or(Answer::Unknown, Answer::Word),
            None => Answer::Nothing,
        }
    }

    /// Views of true boxes that have been moved, cut, stretched and turned.
    fn shifted(&self, dice: &mut Dice) -> Vec<Slab> {
        let words: Vec<_> = self
            .marks
            .iter()
            .filter(|mark| mark.is_legible())
            .filter_map(|mark| self.slab(&mark.band))
            .collect();
        let shift = |_| {
            let (word, amount) = (dice.of(&words), dice.between(0.2, 1.3));
            let along = word.half * if word.half.dot(Point::new(1.0, 0.2)) < 0.0 { -1.0 } else { 1.0 };
            let [start, end] = [-1.0, 1.0].map(|side| {
                let aside = along.unit().turned() * dice.normal(0.14 * amount * word.height);
                word.centre
                    + along * (side + dice.normal(0.25 * amount))
                    + along.unit() * dice.normal(0.2 * amount * word.height)
                    + aside
            });
            Slab {
                centre: start.lerp(end, 0.5),
                half: (end - start) * 0.5,
                height: word.height * dice.normal(0.22 * amount).exp(),
            }
            .view()
        };
        (0..SHIFTED.min(3 * words.len())).map(shift).collect()
    }
}

/// The filter's loss on one crop, and some of the regions that it passes.
fn filter(pass: &mut Pass<'_>, cells: &Cells, key: &Key<'_>) -> Result<(Tensor<1>, Vec<Slab>)> {
    let count = cells.keypoints.len();
    let votes = pass
        .feed(WORDS, pass.constant(cells.descriptors.iter().copied().collect(), [1, count, CHANNELS]))?
        .reshape([count, 1]);
    let mut chosen: Vec<_> = (0..cells.cells.len()).collect();
    pass.dice.shuffle(&mut chosen);
    chosen.truncate(CELLS);
    let mut bags = vec![0.0; chosen.len() * count];
    for (row, &i) in bags.chunks_exact_mut(count).zip(&chosen) {
        cells.bag(i).into_iter().for_each(|(k, share)| row[k] = share);
    }
    // A word that the filter drops is lost, and a false alarm costs only time.
    let wanted = chosen.iter().map(|&i| match key.answer(cells.cells[i].view()) {
        Answer::Word(_) => (1.0, 2.0),
        Answer::Nothing => (0.0, 1.0),
        Answer::Unknown => (0.0, 0.0),
    });
    let loss = losses::entropy(
        pass,
        pass.constant(bags, [chosen.len(), count]).matmul(votes.clone()),
        wanted.collect(),
    )? / CELLS as f32;

    let (mut regions, mut room) = (cells.regions(&cells.logits(&read(votes.inner())?)), REGIONS);
    // The better half of those without a word, since they are the ones that mislead.
    let half = regions.len() / 2;
    pass.dice.shuffle(&mut regions[..half]);
    regions.retain(|&view| {
        let room = match key.answer(view) {
            Answer::Word(_) => &mut room[0],
            Answer::Nothing => &mut room[1],
            Answer::Unknown => return false,
        };
        room.checked_sub(1).map(|left| *room = left).is_some()
    });
    Ok((loss, regions))
}

/// A view, and the number of its crop.
type Shown = (usize, Slab);

impl Config {
    /// The regressor's outputs, views × [`OUTPUTS`], and what they mean.
    fn regress(
        &self,
        pass: &mut Pass<'_>,
        pyramids: &[Pyramid],
        views: &[Shown],
    ) -> Result<(Tensor<2>, Vec<Guess>)> {
        let patches: Vec<_> =
            views.iter().map(|&(crop, view)| pyramids[crop].patch(view, self.patch_rows())).collect();
        let features = pass.run(PART, &patches)?.remove(0).reshape([1, views.len() as i64, -1]);
        let outputs = pass.feed(DENSE, features)?.reshape([OUTPUTS, views.len()]).transpose();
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

fn box_loss(pass: &Pass<'_>, outputs: Tensor<2>, lessons: &[(Slab, Guess, Answer)]) -> Result<Tensor<1>> {
    let (mut boxes, mut weights, mut scores) = (Vec::new(), Vec::new(), Vec::new());
    for &(view, guess, answer) in lessons {
        let Answer::Word(word) = answer else {
            boxes.extend([0.0; BOX]);
            weights.extend([0.0; BOX]);
            scores.extend([(0.0, f32::from(matches!(answer, Answer::Nothing))); 2]);
            continue;
        };
        let mut wanted = view.encoded(word);
        // Either end will do for the right one, unless the word lies clearly along the view.
        let [.., along, down, _] = view.encoded(guess.slab);
        if if wanted[2].abs() > 0.3 * wanted[3].abs() {
            wanted[2]
        } else {
            wanted[2] * along + wanted[3] * down
        } < 0.0
        {
            (wanted[2], wanted[3]) = (-wanted[2], -wanted[3]);
        }
        // Errors count as shares of the word's own size.
        let (length, height) =
            ((2.0 * wanted[2].abs()).max(0.25), (0.5 * wanted[4].exp()).max(2.0 * wanted[3].abs()).max(0.25));
        boxes.extend(wanted);
        weights.extend([1.0 / length, 1.0 / height, 1.5 / length, 0.7 / height, 0.8]);
        let fit = iou(&guess.slab.band(), &word.band());
        scores.extend([(1.0, 1.0), (((fit - 0.4) / 0.35).clamp(0.0, 1.0), 1.0)]);
    }
    let shape = [lessons.len(), BOX];
    let errors = (outputs.clone().narrow(1, 0, BOX) - pass.constant(boxes, shape)).abs()
        * pass.constant(weights, shape);
    Ok((errors.sum() * 2.0 + losses::entropy(pass, outputs.narrow(1, BOX, 2), scores)?)
        / (lessons.len() + 16) as f32)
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

    fn loss(&self, pass: &mut Pass<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        let keys: Vec<_> = truths.iter().map(|truth| Key::new(truth, crops[0].width as f32)).collect();
        let (mut loss, mut pyramids, mut first, mut shifted) =
            (pass.constant(vec![0.0], [1]), Vec::new(), Vec::new(), Vec::new());
        for (i, (crop, key)) in crops.iter().zip(&keys).enumerate() {
            let grey = crop.to_luma8();
            let cells = Cells::of(&grey);
            if !cells.keypoints.is_empty() {
                let (own, regions) = filter(pass, &cells, key)?;
                loss = loss + own * (0.5 / crops.len() as f32);
                first.extend(regions.into_iter().map(|view| (i, view)));
            }
            shifted.extend(key.shifted(&mut pass.dice).into_iter().map(|view| (i, view)));
            pyramids.push(Pyramid::new(grey));
        }
        let mut views = [&first[..], &shifted].concat();
        // Normalisation can take no statistics from fewer.
        if views.len() < 4 {
            return Ok(loss);
        }
        if first.len() >= 4 {
            let (_, guesses) = self.regress(pass, &pyramids, &first)?;
            for crop in 0..crops.len() {
                let own =
                    first.iter().zip(&guesses).filter(|(shown, _)| shown.0 == crop).map(|(_, &guess)| guess);
                views
                    .extend(promising(own.collect(), 0.1).into_iter().map(|guess| (crop, guess.slab.view())));
            }
        }
        let (outputs, guesses) = self.regress(pass, &pyramids, &views)?;
        let lessons: Vec<_> = views
            .iter()
            .zip(guesses)
            .map(|(&(crop, view), guess)| (view, guess, keys[crop].answer(view)))
            .collect();
        Ok(loss + box_loss(pass, outputs, &lessons)?)
    }
}
