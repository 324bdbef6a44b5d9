//! Refits the logistic regressions that score candidates, on training crops.

use rayon::prelude::*;
use serde_json::Value;

use super::data::Data;
use super::learner::Batch;
use super::{Settings, logistic, start};
use crate::dataset::{Mark, Truth};
use crate::detectors::Fitted;
use crate::error::require;
use crate::geometry::{Band, Rect, iou};
use crate::post::KernelMaps;
use crate::{BitplaneConstants, Image, Kind, Level, Options, Pse, Result, Sigma, Weights};

/// A candidate is right if its IoU with a label is above this, as in ICDAR 2015.
const MATCH: f32 = 0.5;
/// A candidate that comes this many pixels close to a crop's edge may be cut by it.
const EDGE: f32 = 2.0;

type Maps = Box<dyn Fn(&Image<'_>) -> Result<KernelMaps> + Sync>;

/// `weights` of `pse` or `sigma`, with the coefficients of their score refitted on this many `crops`.
///
/// The crops are those that a run with `settings` would train on. Training does this itself, so it is
/// for weights that were imported, or whose [thresholds](Weights::with_thresholds) have been changed.
pub fn refit_score(weights: &Weights, settings: Settings, crops: usize) -> Result<Weights> {
    require(has_score(weights)?, "only weights of `pse`, and of the compact `sigma`, have a score to refit")?;
    let settings = start::settled(settings)?;
    refitted(weights, &settings, &Data::open(&settings, None, None)?.unseen(crops)?)
}

/// `constants` with the coefficients of their `score` refitted on this many `crops`, which are those
/// that a run with `settings` would train on. A row is right if it matches a line or a word.
pub fn refit_bitplane(
    constants: BitplaneConstants,
    settings: Settings,
    crops: usize,
) -> Result<BitplaneConstants> {
    constants.check()?;
    let batch = Data::open(&start::settled(settings)?, None, None)?.unseen(crops)?;
    let of_crop = |(crop, truth)| {
        let rows = constants.rows_with_features(crop).into_iter();
        rows.filter_map(move |(row, features)| {
            Some((features, is_right(&row.band, crop, truth, &[Level::Line, Level::Word])?))
        })
    };
    let samples: Vec<_> = batch.crops.par_iter().zip(&batch.truths).flat_map_iter(of_crop).collect();
    let mut refitted = constants.clone();
    refitted.score = logistic::fit(&samples, constants.score);
    Ok(refitted)
}

/// Whether the network of `weights` predicts kernels, and so is scored by a regression.
fn has_score(weights: &Weights) -> Result<bool> {
    match weights.detector().parse()? {
        Kind::Pse => Ok(true),
        Kind::Sigma => weights.build(Kind::Sigma.name(), |config: Value| Ok(config["config"] != "paper")),
        _ => Ok(false),
    }
}

fn maps(weights: &Weights, settings: &Settings) -> Result<Maps> {
    let options = Options::default().with_device(settings.device).with_weights(weights.clone());
    if weights.detector() == Kind::Pse.name() {
        let pse = Pse::new(&options)?;
        Ok(Box::new(move |crop| pse.maps(crop)))
    } else {
        let sigma = Sigma::new(&options)?;
        Ok(Box::new(move |crop| sigma.maps(crop)))
    }
}

/// `weights` with their score refitted on `batch`, or as they are if they have none.
pub(super) fn refitted(weights: &Weights, settings: &Settings, batch: &Batch) -> Result<Weights> {
    if !has_score(weights)? {
        return Ok(weights.clone());
    }
    let (maps, fitted) = (maps(weights, settings)?, Fitted::of(weights)?);
    let of_crop = |(crop, truth): (&Image<'_>, &Truth)| {
        let mut samples = Vec::new();
        for (level, found) in [Level::Word, Level::Line].into_iter().zip(maps(crop)?.with_features()) {
            for (region, features) in found {
                samples.extend(is_right(&region.band, crop, truth, &[level]).map(|right| (features, right)));
            }
        }
        Ok(samples)
    };
    let samples: Vec<_> = batch.crops.par_iter().zip(&batch.truths).map(of_crop).collect();
    let samples = samples.into_iter().collect::<Result<Vec<_>>>()?.concat();
    Fitted { score: Some(logistic::fit(&samples, fitted.decoding().score)), ..fitted }.put_in(weights)
}

/// Whether `band` matches a label at one of `levels`. `None` if that can't be told: where it may be cut
/// by the crop, or lies in a region that is ignored.
fn is_right(band: &Band, crop: &Image<'_>, truth: &Truth, levels: &[Level]) -> Option<bool> {
    let inside = Rect::new(0.0, 0.0, crop.width as f32, crop.height as f32).grown(-EDGE);
    if !band.points().all(|point| inside.contains(point)) {
        return None;
    }
    let bounds = band.bounds();
    let labels = levels.iter().flat_map(|&level| truth.at(level));
    let near = labels.filter(|label| !label.band.bounds().intersection(bounds).is_empty());
    let (legible, ignored): (Vec<&Mark>, Vec<&Mark>) = near.partition(|label| label.is_legible());
    if legible.iter().any(|label| iou(band, &label.band) > MATCH) {
        return Some(true);
    }
    let is_ignored =
        ignored.iter().any(|label| band.ioa(&label.band) > 0.5 || iou(band, &label.band) > MATCH);
    (!is_ignored).then_some(false)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_candidates_outside_ignored_regions_are_judged() {
        let at = |left: f32, top: f32| Band::from(Rect::new(left, top, 40.0, 10.0));
        let crop = Image::packed(vec![0; 100 * 100], 100, 100, 1);
        let truth = Truth(vec![
            Mark::new(Level::Word, at(10.0, 10.0), true),
            Mark::unknown(Level::Word, at(10.0, 50.0)),
        ]);
        let judged = |left, top| is_right(&at(left, top), &crop, &truth, &[Level::Word]);
        assert_eq!([judged(12.0, 11.0), judged(35.0, 10.0)], [Some(true), Some(false)]);
        assert_eq!([judged(12.0, 50.0), judged(0.0, 10.0)], [None; 2]);
    }
}
