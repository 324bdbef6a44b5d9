//! What a detector found in each image of a data set.

use std::time::Instant;

use rayon::prelude::*;

use crate::dataset::{Dataset, Label, Sample};
use crate::geometry::Point;
use crate::{Detector, Error, Level, Region, Result};

/// A detection to be scored, from this crate or any other tool.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    pub(super) polygon: Vec<Point>,
    pub(super) score: Option<f32>,
}

impl Prediction {
    /// A polygon of three or more corners, in either winding, and its score if it has one.
    pub fn new(polygon: Vec<Point>, score: Option<f32>) -> Result<Self> {
        Ok(Self { polygon: Label::new(polygon, None)?.polygon, score })
    }

    /// Without a score, it passes any threshold.
    pub(super) fn rank(&self) -> f32 {
        self.score.unwrap_or(f32::MAX)
    }
}

impl From<&Region> for Prediction {
    fn from(region: &Region) -> Self {
        Self { polygon: region.polygon(), score: Some(region.score) }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    pub(super) regions: Vec<Prediction>,
    /// The image's width and height, where they are known.
    pub(super) size: Option<[u32; 2]>,
    pub(super) milliseconds: Option<f64>,
}

/// One detector's results for all the images of a data set.
#[derive(Clone, Debug)]
pub struct Predictions {
    pub(super) name: String,
    /// One for each sample.
    pub(super) images: Vec<Found>,
    /// `None` for saved detections that don't say.
    pub(super) level: Option<Level>,
    pub(super) notes: Vec<String>,
}

impl Predictions {
    /// Runs `detector` on every image, one at a time so that its times are fair, and calls
    /// `progress` after each. An image that is missing is an error before any is run.
    pub fn detect(
        name: impl Into<String>,
        detector: &dyn Detector,
        dataset: &Dataset,
        level: Level,
        mut progress: impl FnMut(),
    ) -> Result<Self> {
        dataset.samples().iter().try_for_each(Sample::check_image)?;
        let mut images = Vec::new();
        for samples in dataset.samples().chunks(rayon::current_num_threads()) {
            let decoded: Vec<_> = samples.par_iter().map(Sample::image).collect();
            for (sample, image) in samples.iter().zip(decoded) {
                let image = image?;
                sample.labels_on(image.width, image.height)?;
                let start = Instant::now();
                let found = detector.detect(&image).map_err(|error| error.in_file(sample.name()))?;
                let milliseconds = Some(start.elapsed().as_secs_f64() * 1e3);
                let regions = found.regions(level).into_iter().map(Prediction::from).collect();
                images.push(Found { regions, size: Some([image.width, image.height]), milliseconds });
                progress();
            }
        }
        Ok(Self { name: name.into(), images, level: Some(level), notes: Vec::new() })
    }

    pub(super) fn check_for(&self, dataset: &Dataset) -> Result<()> {
        let same = self.images.len() == dataset.samples().len();
        if same {
            Ok(())
        } else {
            Err(Error::InvalidOption(format!("the predictions `{}` are for another data set", self.name)))
        }
    }
}
