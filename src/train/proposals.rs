//! Trains the proposal network, which serves every learned detector.

use std::time::Instant;

use rayon::prelude::*;

use super::data::Data;
use super::learner::{Batch, Learner};
use super::settings::{Settings, Start};
use super::start;
use crate::detectors::PART;
use crate::detectors::learning::proposals::Proposals;
use crate::pipeline::proposer;
use crate::pixels::resized;
use crate::{Result, Weights};

/// After this fraction of a run, normalisation is frozen. The statistics of a few crops differ from
/// those that detection uses.
const FREEZE: f64 = 0.6;
const CALIBRATION_CROPS: usize = 64;

/// Weights of the proposal network, trained as `settings` say and calibrated for int8. They take the
/// place of `assets/proposals.safetensors`. `watch` is given each step's number and loss.
///
/// Every other step is on the same crops at half their size, since the network has to notice text
/// that is too small for a detector. The run has no checks, and can't be resumed.
pub fn train_proposals(settings: Settings, mut watch: impl FnMut(u32, f32)) -> Result<Weights> {
    let mut settings = settings.completed()?;
    let data = Data::open(&settings, None, None)?;
    let first = match &settings.from {
        Some(Start::Scratch) => None,
        Some(Start::File(path)) => Some(Weights::open(path)?),
        _ => Some(proposer::pretrained_weights()?),
    };
    let (mut learner, began) = (learner(&settings, first.as_ref())?, Instant::now());
    let mut batch = Batch::default();
    for step in 1.. {
        let done = settings.done(step - 1, began.elapsed().as_secs_f64());
        if done >= 1.0 {
            break;
        }
        if done > FREEZE && settings.freeze_norm.replace(true) != Some(true) {
            learner = self::learner(&settings, Some(&learner.weights()?))?;
        }
        batch = if step % 2 == 1 { data.batch(step)? } else { halved(batch) };
        watch(step, learner.step(&batch, settings.rate_at(step, done), step)?);
    }
    learner.weights()?.calibrated((PART, proposer::graph()), &data.unseen(CALIBRATION_CROPS)?.crops)
}

fn learner(settings: &Settings, weights: Option<&Weights>) -> Result<Learner> {
    let fresh = start::fresh(settings, &Proposals {})?;
    let tensors = |name: &str, shape: &[usize]| {
        weights.map_or_else(|| Ok(fresh[name].clone()), |weights| weights.tensor(name, shape))
    };
    Learner::new(proposer::NAME, settings, Box::new(Proposals {}), &tensors)
}

fn halved(Batch { crops, truths }: Batch) -> Batch {
    let side = crops[0].width;
    Batch {
        crops: crops.par_iter().map(|crop| resized(crop, [side / 2; 2])).collect(),
        truths: truths.into_iter().map(|truth| truth.moved(|point| point * 0.5)).collect(),
    }
}
