//! `sigma` as something to train.

use burn::tensor::Tensor;

use super::network::Config;
use crate::dataset::Truth;
use crate::detectors::design::{Design, PART};
use crate::detectors::kernel_head;
use crate::detectors::learning::{Objective, losses};
use crate::net::Backprop;
use crate::{Image, Result};

impl Objective for Config {
    fn adjust_start(&self, name: &str, values: &mut [f32]) {
        // σ changes most for points in and near the unit cube.
        if name.ends_with(".norm.weight") {
            values.fill(0.2);
        }
        kernel_head::adjust_start(name, values);
    }

    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        if self.is_paper() {
            let mask = backprop.run(PART, crops)?.remove(0);
            losses::plain_dice(backprop, mask, truths)
        } else {
            losses::of_kernel_head(backprop, crops, truths, losses::gap_weighted)
        }
    }
}
