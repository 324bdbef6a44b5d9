//! All that a run needs to go on, as a weight file with more parts. `docs/weights.md` lists them.

use super::history::History;
use super::learner::Learner;
use super::{Settings, start};
use crate::detectors::Fitted;
use crate::net::tensor;
use crate::{Error, Reason, Result, Weights};

/// The prefix of the weights as the last step left them.
const LIVE: &str = "live.";
const ORIGIN: &str = "origin.";

fn moment(i: usize) -> String {
    format!("moment{}.", i + 1)
}

pub(super) fn save(learner: &Learner, history: &impl serde::Serialize) -> Result<Weights> {
    let mut tensors = Vec::new();
    for (parameter, state) in learner.trainee.parameters.iter().zip(&learner.states) {
        tensors.push((String::new(), parameter, state.ema.clone()));
        tensors.extend(state.origin.clone().map(|origin| (ORIGIN.to_owned(), parameter, origin)));
        tensors.extend(parameter.learns.then(|| (LIVE.to_owned(), parameter, parameter.value.clone())));
        tensors.extend(
            state.optimiser.0.iter().enumerate().map(|(i, tensor)| (moment(i), parameter, tensor.clone())),
        );
    }
    learner.file(tensors, Some(&serde_json::to_string(history).map_err(std::io::Error::other)?))
}

/// The learner as it was saved.
pub(super) fn learner(settings: &Settings, checkpoint: &Weights) -> Result<Learner> {
    let objective = start::objective(settings, Some(checkpoint))?;
    let mut learner = Learner::new(settings.detector().name(), settings, objective, &|name, shape| {
        checkpoint.tensor(name, shape)
    })?;
    learner.fitted = Fitted::of(checkpoint)?;
    let device = learner.trainee.device.clone();
    for (parameter, state) in learner.trainee.parameters.iter_mut().zip(&mut learner.states) {
        let dims = parameter.value.dims();
        let load = |prefix: &str| {
            Ok::<_, Error>(tensor(
                checkpoint.tensor(&format!("{prefix}{}", parameter.name), &parameter.shape)?,
                dims,
                &device,
            ))
        };
        for (i, tensor) in state.optimiser.0.iter_mut().enumerate() {
            *tensor = load(&moment(i))?;
        }
        state.origin = state.origin.is_some().then(|| load(ORIGIN)).transpose()?;
        parameter.value = load(if parameter.learns { LIVE } else { "" })?;
    }
    Ok(learner)
}

pub(super) fn history(checkpoint: &Weights) -> Result<History> {
    serde_json::from_slice(checkpoint.notes()?).map_err(|error| {
        Error::InvalidWeights(Reason::new(format!("its history can't be read ({error})"), error))
    })
}
