//! burn's optimisers, chosen for each tensor, with state that can be saved.

use burn::optim::decay::WeightDecayConfig;
use burn::optim::momentum::MomentumState;
use burn::optim::{
    AdamWConfig, AdamWState, AdaptiveMomentumState, AdjustLrFn, MuonConfig, MuonState, Optimizer,
    RecordState, StateSink,
};
use burn::tensor::Tensor;

use crate::macros::named_enum;
use crate::net::{Parameter, Role};

named_enum! {
    /// How gradients become changes of the weights.
    Optimiser, "optimiser" {
        /// AdamW for every tensor.
        AdamW = "adamw",
        /// Muon for the inner convolutions and AdamW for the rest. From scratch it learns much more
        /// from each crop.
        Muon = "muon",
    }
}

/// What an optimiser remembers of one tensor: Muon's momentum, or Adam's two moments.
pub(super) struct OptimiserState(pub(super) Vec<Tensor<2>>);

impl Optimiser {
    /// How many tensors the state of `parameter` has.
    pub(super) fn moments(self, parameter: &Parameter) -> usize {
        match self {
            _ if !parameter.learns || parameter.role.is_statistic() => 0,
            Self::Muon if parameter.inner && parameter.role == Role::Weight => 1,
            _ => 2,
        }
    }
}

impl OptimiserState {
    /// `value` after the update that is number `step`, counted from 1.
    pub(super) fn step(&mut self, value: Tensor<2>, gradient: Tensor<2>, rate: f64, step: u32) -> Tensor<2> {
        let mut moments = std::mem::take(&mut self.0).into_iter();
        match (moments.next(), moments.next()) {
            (Some(first), Some(second)) => {
                let adam =
                    AdamWConfig::new().with_beta_2(0.99).with_epsilon(1e-8).with_weight_decay(0.005).build();
                let state = AdamWState::new(AdaptiveMomentumState::new(step as usize - 1, first, second));
                let (value, state) = adam.step(rate, value, gradient, Some(state));
                self.0.extend(
                    state.into_iter().flat_map(|state| [state.momentum.moment_1, state.momentum.moment_2]),
                );
                value
            }
            (momentum, _) => {
                let muon = MuonConfig::new().with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW);
                let muon = muon.with_weight_decay(Some(WeightDecayConfig::new(0.05))).build();
                let (value, state) =
                    muon.step(rate, value, gradient, momentum.map(MomentumState::new).map(MuonState::new));
                // burn gives the momentum up in no other way.
                let mut sink = StateSink::default();
                state.inspect(|state| state.state_flatten("", &mut sink));
                self.0.extend(
                    sink.tensors.into_iter().map(|(_, data)| Tensor::from_data(data, &value.device())),
                );
                value
            }
        }
    }
}
