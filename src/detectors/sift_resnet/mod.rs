//! SIFT keypoints say where to look, and a ResNet finds the word there. `docs/sift-resnet.md`
//! describes it.

mod boxes;
mod cells;
mod network;
mod sift;
#[cfg(feature = "train")]
mod training;

use ndarray::Array3;
use rayon::prelude::*;

use self::boxes::{Prediction, Pyramid, RotatedBox, distinct, promising};
use self::cells::Cells;
use self::network::Config;
use super::learned::{Loaded, learned_detector};
use super::sketch::{BLUE, GREEN, ORANGE, RED, Sketch};
use crate::geometry::Rect;
use crate::net::{Feed, Network};
use crate::{Cancel, Candidates, Error, Image, Needs, Region, Result, Stage};

const MIN_SCORE: f32 = 0.85;
/// A window has at most one region of interest for this many pixels.
const PIXELS_A_REGION: usize = 800;
/// For each refinement of a box, how likely a word must be there.
const REFINEMENTS: [f32; 2] = [0.2, 0.3];
/// Patches that are held at a time.
const PATCHES: usize = 256;

learned_detector! {
    /// SIFT keypoints and a bag of words choose regions of interest, and a small ResNet finds the
    /// box of the word in each.
    ///
    /// It finds straight words, and takes them to read rightwards.
    SiftResnet(SiftScan), Config, "sift-resnet.safetensors"
}

struct SiftScan {
    patch_rows: usize,
    trunk: Box<dyn Network>,
    dense: Box<dyn Network>,
    words: Box<dyn Network>,
}

impl From<Loaded<Config, 3>> for SiftScan {
    fn from(Loaded { config, networks: [trunk, dense, words], .. }: Loaded<Config, 3>) -> Self {
        Self { patch_rows: config.patch_rows(), trunk, dense, words }
    }
}

/// What each stage made of a window.
struct Intermediates {
    cells: Cells,
    regions: Vec<RotatedBox>,
    words: Vec<Prediction>,
}

impl SiftScan {
    fn regress(&self, pyramid: &Pyramid, views: &[RotatedBox], cancel: &Cancel) -> Result<Vec<Prediction>> {
        let mut predictions = Vec::new();
        for views in views.chunks(PATCHES) {
            cancel.check()?;
            let patches: Vec<_> =
                views.par_iter().with_min_len(4).map(|&view| pyramid.patch(view, self.patch_rows)).collect();
            let features: Vec<_> = self
                .trunk
                .run_all(&patches)?
                .into_iter()
                .flatten()
                .flat_map(|maps| maps.into_raw_vec_and_offset().0)
                .collect();
            let features = Array3::from_shape_vec((1, views.len(), features.len() / views.len()), features);
            let outputs = self
                .dense
                .feed(Feed::Values(features.map_err(|error| Error::Network(error.to_string()))?.view()))?
                .remove(0);
            predictions.extend(
                views
                    .iter()
                    .enumerate()
                    .map(|(i, view)| view.decoded(std::array::from_fn(|k| outputs[[k, 0, i]]))),
            );
        }
        Ok(predictions)
    }

    fn work(&self, window: &Image<'_>, cancel: &Cancel) -> Result<Intermediates> {
        cancel.check()?;
        let grey = window.to_luma8();
        let (cells, most) = (Cells::of(&grey), 32 + grey.len() / PIXELS_A_REGION);
        if cells.keypoints.is_empty() {
            return Ok(Intermediates { cells, regions: Vec::new(), words: Vec::new() });
        }
        let votes = self.words.feed(Feed::Values(cells.descriptors.view()))?.remove(0);
        let mut regions = cells.regions(&cells.logits(votes.as_slice().unwrap_or_default()));
        regions.truncate(most);
        let pyramid = Pyramid::new(grey);
        let mut predictions = self.regress(&pyramid, &regions, cancel)?;
        for least in REFINEMENTS {
            let views: Vec<_> = promising(predictions, least)
                .iter()
                .map(|prediction| prediction.rotated_box.view())
                .collect();
            predictions = self.regress(&pyramid, &views, cancel)?;
        }
        predictions.retain(|prediction| prediction.fit > 0.05);
        Ok(Intermediates { cells, regions, words: distinct(predictions) })
    }

    fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        let (work, [mut keypoints, mut regions, mut boxes]) =
            (self.work(window, &Cancel::default())?, [(); 3].map(|()| Sketch::dimmed(window)));
        for keypoint in &work.cells.keypoints {
            keypoints.ring(
                keypoint.centre,
                1.4 * keypoint.scale,
                if keypoint.contrast > 0.0 { BLUE } else { ORANGE },
            );
        }
        work.regions.iter().for_each(|view| {
            regions.outline(&Rect::around([view.centre]).grown(view.height / 8.0).into(), ORANGE)
        });
        work.words.iter().for_each(|word| {
            boxes.outline(&word.rotated_box.band(), if word.fit >= MIN_SCORE { GREEN } else { RED })
        });
        Ok(vec![keypoints.named("keypoints"), regions.named("regions"), boxes.named("boxes")])
    }

    fn needs(&self) -> Needs {
        Needs::default().with_margin(32).with_heights(9.0..=110.0).with_min_score(MIN_SCORE)
    }

    fn candidates(&self, window: &Image<'_>, cancel: &Cancel) -> Result<Candidates> {
        let word = |prediction: Prediction| Region::new(prediction.rotated_box.band(), prediction.fit);
        Ok(Candidates::new(self.work(window, cancel)?.words.into_iter().map(word), Vec::new()))
    }
}
