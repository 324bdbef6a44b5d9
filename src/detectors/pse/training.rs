//! `pse` as something to train.

use burn::tensor::Tensor;

use super::config::Config;
use crate::dataset::Truth;
use crate::detectors::learning::{Objective, losses};
use crate::detectors::{backbone, kernel_head};
use crate::net::Backprop;
use crate::{Image, Result};

impl Objective for Config {
    fn adjust_start(&self, name: &str, values: &mut [f32]) {
        // Each block starts close to doing nothing.
        if name.ends_with(".project.norm.weight") {
            values.fill(0.2);
        }
        backbone::adjust_start(name, values);
        kernel_head::adjust_start(name, values);
    }

    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        let of_maps = if let Self::Paper(_) = self { losses::mined_dice } else { losses::gap_weighted };
        losses::of_kernel_head(backprop, crops, truths, of_maps)
    }
}
