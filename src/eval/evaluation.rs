//! Predictions scored over a whole data set.

use rayon::prelude::*;

use super::overlap::Overlaps;
use super::scores::interval;
use super::{Predictions, Protocol, Scores};
use crate::dataset::Dataset;
use crate::error::in_order;
use crate::{Level, Result};

/// The thresholds of a curve are this many even steps from 0 to 1.
const STEPS: usize = 50;
/// Labels look like lines if more than this fraction of them are each filled by several detections.
const DIVIDED: f64 = 0.15;

/// How well one detector did on a data set.
#[derive(Clone, Debug)]
pub struct Evaluation {
    pub(super) predictions: Predictions,
    pub(super) protocol: Protocol,
    pub(super) images: Vec<Scores>,
    curve: Vec<(f32, Scores)>,
    notes: Vec<String>,
}

impl Predictions {
    /// Scores them against the data set that they were made or read for.
    pub fn evaluate(self, dataset: &Dataset, protocol: Protocol) -> Result<Evaluation> {
        let (images, divided): (Vec<_>, Vec<_>) = self
            .each(dataset, protocol, |overlaps| {
                (overlaps.matched(f32::MIN).scores, overlaps.divided_labels())
            })?
            .into_iter()
            .unzip();
        let divided =
            divided.iter().sum::<usize>() as f64 / images.iter().copied().sum::<Scores>().labels as f64;
        let mut notes = self.notes.clone();
        if divided > DIVIDED && !matches!(self.level, Some(Level::Line | Level::Block)) {
            let percent = 100.0 * divided;
            notes.push(format!("the labels look like lines, and the detections like words ({percent:.0}% of the labels hold several): try --level line"));
        }
        Ok(Evaluation { predictions: self, protocol, images, curve: Vec::new(), notes })
    }

    fn each<T: Send>(
        &self,
        dataset: &Dataset,
        protocol: Protocol,
        measure: impl Fn(&Overlaps<'_>) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.check_for(dataset)?;
        in_order(dataset.samples().par_iter().zip(&self.images).map(|(sample, found)| {
            let sample = sample.at_level(self.level.unwrap_or_default());
            Ok(measure(&Overlaps::new(protocol, &sample.labels_at(found.size)?, &found.regions)))
        }))
    }
}

impl Evaluation {
    /// Works out the scores at each threshold. A detector reports nothing under its own threshold,
    /// so to see below that, give `wider` predictions that were made with a lower one.
    pub fn with_curve(mut self, dataset: &Dataset, wider: Option<&Predictions>) -> Result<Self> {
        let predictions = wider.unwrap_or(&self.predictions);
        let scores =
            predictions.images.iter().flat_map(|found| &found.regions).filter_map(|region| region.score);
        let Some(least) = scores.reduce(f32::min) else { return Ok(self) };
        let thresholds: Vec<_> = (0..STEPS)
            .map(|step| step as f32 / STEPS as f32)
            .filter(|threshold| threshold + 1.0 / STEPS as f32 > least)
            .collect();
        let sweep = |overlaps: &Overlaps<'_>| {
            thresholds.iter().map(|&threshold| overlaps.matched(threshold).scores).collect::<Vec<_>>()
        };
        let images = predictions.each(dataset, self.protocol, sweep)?;
        self.curve = thresholds
            .iter()
            .enumerate()
            .map(|(i, &threshold)| (threshold, images.iter().map(|image| image[i]).sum()))
            .collect();
        self.curve.retain(|(_, scores)| scores.detections > 0);
        Ok(self)
    }

    /// The name that the predictions were given.
    pub fn name(&self) -> &str {
        &self.predictions.name
    }

    /// Over all the images.
    pub fn scores(&self) -> Scores {
        self.images.iter().copied().sum()
    }

    /// The 95% confidence interval of F, from resampling the images. `None` for a single image.
    pub(super) fn f_interval(&self) -> Option<[f64; 2]> {
        interval(&self.images)
    }

    /// The median time for an image, from decoded pixels to polygons, if times are known.
    pub(super) fn milliseconds(&self) -> Option<f64> {
        let mut times: Vec<_> =
            self.predictions.images.iter().filter_map(|found| found.milliseconds).collect();
        times.sort_by(f64::total_cmp);
        times.get(times.len() / 2).copied()
    }

    /// Rising thresholds and their scores. Empty before [`Self::with_curve`], or if the detections
    /// have no scores.
    #[doc(alias("pr_curve"))]
    pub fn curve(&self) -> &[(f32, Scores)] {
        &self.curve
    }

    /// The point of the curve with the highest F.
    pub fn best_threshold(&self) -> Option<(f32, Scores)> {
        self.curve.iter().copied().max_by(|a, b| a.1.f().total_cmp(&b.1.f()))
    }

    /// What a person should know before they trust the scores.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}
