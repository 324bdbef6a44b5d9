//! One step of training: the loss of a batch, its gradients, and the update.

use burn::tensor::Tensor;
use rayon::prelude::*;

use super::optimiser::OptimiserState;
use super::{Optimiser, Settings};
use crate::dataset::Truth;
use crate::detectors::Fitted;
use crate::detectors::learning::Objective;
use crate::error::require;
use crate::net::Rng;
use crate::net::{Backprop, Engine, Frozen, Gradients, Parameter, Tensors, Trainee, read};
use crate::{Device, Error, Image, Result, Weights};

/// Gradients are scaled down to this length.
const CLIP: f32 = 2.0;
/// With fewer pixels in a micro-batch, the weights' gradients take much of its time to write and add up.
const MICROBATCH_PIXELS: usize = 512 * 512;

#[derive(Default)]
pub(super) struct Batch {
    pub(super) crops: Vec<Image<'static>>,
    pub(super) truths: Vec<Truth>,
}

/// What is kept of a parameter beside its value.
pub(super) struct ParameterState {
    /// An exponential moving average, which is steadier than the last value. The weights are made of these.
    pub(super) ema: Tensor<2>,
    /// Its first value, if the weights are to lean back to that.
    pub(super) origin: Option<Tensor<2>>,
    pub(super) optimiser: OptimiserState,
}

pub(super) struct Learner {
    /// What its files say that they are for.
    name: &'static str,
    pub(super) objective: Box<dyn Objective>,
    pub(super) trainee: Trainee,
    pub(super) states: Vec<ParameterState>,
    /// Those of the weights that it started from. Every file that it makes has them.
    pub(super) fitted: Fitted,
    /// The most crops in one micro-batch.
    microbatch: usize,
    on_gpu: bool,
    /// The fraction of the first values in the weights.
    anchor: f32,
    seed: u32,
}

/// The fraction of a new value in a moving average: large at first, so that the start is soon forgotten.
fn ema_rate(step: u32, least: f32) -> f32 {
    (9.0 / (step as f32 + 8.0)).max(least)
}

fn towards(old: Tensor<2>, new: Tensor<2>, fraction: f32) -> Tensor<2> {
    old * (1.0 - fraction) + new * fraction
}

impl Learner {
    /// `settings` are complete.
    pub(super) fn new(
        name: &'static str,
        settings: &Settings,
        objective: Box<dyn Objective>,
        tensors: &Tensors<'_>,
    ) -> Result<Self> {
        let Settings { device, executor, precision, .. } = *settings;
        let engine = Engine { device, executor, precision, cap: None };
        let [encoders, statistics] =
            [settings.freeze_encoder, settings.freeze_norm].map(|frozen| frozen == Some(true));
        let trainee = Trainee::new(
            objective.graphs(),
            tensors,
            engine,
            Frozen { parts: &settings.freeze, encoders, statistics },
        )?;
        require(trainee.parameters.iter().any(|parameter| parameter.learns), "everything is frozen")?;
        let optimiser = settings.optimiser.unwrap_or(Optimiser::AdamW);
        let anchor = settings.anchor.unwrap_or(0.0) as f32;
        let state = |parameter: &Parameter| ParameterState {
            ema: parameter.value.clone(),
            origin: (anchor > 0.0 && parameter.learns).then(|| parameter.value.clone()),
            optimiser: OptimiserState(
                (0..optimiser.moments(parameter)).map(|_| parameter.value.zeros_like()).collect(),
            ),
        };
        let (states, on_gpu) =
            (trainee.parameters.iter().map(state).collect(), settings.device == Device::Gpu);
        // On the CPU a batch is cut into micro-batches that run side by side. A word of bf16 holds two crops,
        // and normalisation needs a few to take its statistics from.
        let most = if statistics && 2 * settings.crop.pow(2) as usize >= MICROBATCH_PIXELS { 2 } else { 4 };
        let microbatch =
            if on_gpu { settings.batch } else { settings.batch.div_ceil(settings.batch.div_ceil(most)) };
        Ok(Self {
            name,
            objective,
            trainee,
            states,
            fitted: Fitted::default(),
            microbatch,
            on_gpu,
            anchor,
            seed: settings.seed,
        })
    }

    /// How many of a parallel loop's items one thread takes at least. The GPU is fed by one thread.
    fn run_length(&self) -> usize {
        if self.on_gpu { usize::MAX } else { 1 }
    }

    /// The batch's mean loss, and its gradients.
    fn gradients(&self, batch: &Batch, step: u32) -> Result<(f32, Gradients)> {
        let snapshot = self.trainee.snapshot()?;
        let backprop = |(i, (crops, truths)): (usize, (&[Image<'_>], &[Truth]))| {
            let rng = Rng::new([self.seed.into(), step.into(), u64::MAX, i as u64]);
            let (mut backprop, fraction) =
                (Backprop::new(&snapshot, rng), crops.len() as f32 / batch.crops.len() as f32);
            let loss = self.objective.loss(&mut backprop, crops, truths)?;
            let gradients = backprop.finish(&loss, fraction);
            Ok((read(loss.inner())?[0] * fraction, gradients))
        };
        let inputs = batch.crops.par_chunks(self.microbatch).zip(batch.truths.par_chunks(self.microbatch));
        let results: Vec<_> = inputs.enumerate().map(backprop).collect();
        let (losses, microbatches): (Vec<f32>, _) = results.into_iter().collect::<Result<_>>()?;
        Ok((losses.iter().sum(), snapshot.sum(microbatches)?))
    }

    /// Takes step number `step`, counted from 1, and returns its loss. If that or a gradient is not
    /// finite, nothing is changed.
    pub(super) fn step(&mut self, batch: &Batch, rate: f64, step: u32) -> Result<f32> {
        let (loss, found) = self.gradients(batch, step)?;
        let gradients = self
            .trainee
            .parameters
            .iter()
            .zip(&found)
            .filter(|(parameter, _)| !parameter.role.is_statistic());
        let squares = gradients.filter_map(|(_, gradient)| Some(gradient.clone()?.square().sum()));
        let squares = squares.chain([Tensor::zeros([1], &self.trainee.device)]);
        let length = read(Tensor::cat(squares.collect(), 0))?.iter().sum::<f32>().sqrt();
        if !(loss + length).is_finite() {
            return Err(Error::Diverged { step: step.into() });
        }
        let run_length = self.run_length();
        let each = self.trainee.parameters.par_iter_mut().zip(&mut self.states).zip(found);
        each.with_min_len(run_length).for_each(|((parameter, state), found)| {
            let (value, Some(found)) = (parameter.value.clone(), found) else { return };
            parameter.value = if parameter.role.is_statistic() {
                towards(value, found, ema_rate(step, 0.03))
            } else {
                state.optimiser.step(value, found * (CLIP / length).min(1.0), rate, step)
            };
            state.ema = towards(state.ema.clone(), parameter.value.clone(), ema_rate(step, 0.01));
        });
        Ok(loss)
    }

    /// The weights as they stand. A blend of tuned weights and the first ones keeps most of what
    /// either can do.
    pub(super) fn weights(&self) -> Result<Weights> {
        let blend = |(parameter, ParameterState { ema, origin, .. }): (_, &ParameterState)| {
            (
                String::new(),
                parameter,
                origin.iter().fold(ema.clone(), |ema, origin| towards(ema, origin.clone(), self.anchor)),
            )
        };
        self.file(self.trainee.parameters.iter().zip(&self.states).map(blend).collect(), None)
    }

    /// A weight file of `tensors`, each named by a prefix and its parameter. `notes` make it a checkpoint.
    pub(super) fn file(
        &self,
        tensors: Vec<(String, &Parameter, Tensor<2>)>,
        notes: Option<&str>,
    ) -> Result<Weights> {
        let named = tensors.into_iter().map(|(prefix, parameter, tensor)| {
            Ok((prefix + &parameter.name, parameter.shape.clone(), read(tensor)?))
        });
        let named = named.chain(self.fitted.tensors().into_iter().map(Ok)).collect::<Result<Vec<_>>>()?;
        Weights::from_values(self.name, &self.objective.config().to_string(), &named, notes)
    }
}
