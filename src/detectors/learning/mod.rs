//! What a detector brings to the training loop, and the targets and losses that several share.

mod dice;
pub(crate) mod losses;
pub(crate) mod proposals;
pub(crate) mod targets;

use burn::tensor::Tensor;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::design::{Design, check};
use crate::dataset::Truth;
use crate::net::Backprop;
use crate::{Error, Image, Reason, Result, Weights};

pub(crate) struct Trainable {
    /// From a config, in which what is left out has its default.
    pub(crate) objective: fn(Value) -> Result<Box<dyn Objective>>,
    pub(crate) pretrained: fn() -> Result<Weights>,
}

pub(super) fn objective<C: Objective + DeserializeOwned + 'static>(
    config: Value,
) -> Result<Box<dyn Objective>> {
    let config: C =
        serde_json::from_value(config).map_err(|error| Error::InvalidWeights(Reason::of(error)))?;
    check(&config)?;
    Ok(Box::new(config))
}

pub(crate) trait Json {
    /// In full, as weight files carry it.
    fn config(&self) -> Value;
}

impl<C: Serialize> Json for C {
    fn config(&self) -> Value {
        serde_json::to_value(self).expect("a config is plain data")
    }
}

/// One config of a learned detector, as something to train.
pub(crate) trait Objective: Design + Json + Send + Sync {
    /// Changes the values that a part's tensor `name` starts from, where the usual ones don't suit.
    fn adjust_start(&self, name: &str, values: &mut [f32]);

    /// The mean loss over square crops of one size, each with what is true of it.
    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>>;
}
