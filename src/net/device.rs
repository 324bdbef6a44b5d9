//! Where a network runs, and on what.

use crate::macros::named_enum;

named_enum! {
    /// What runs a network.
    #[derive(Default)]
    Executor, "executor" {
        /// This crate's own kernels for the CPU.
        #[default]
        Native = "native",
        /// burn on the CPU, in f32. It needs the feature `burn`, and is several times slower.
        Burn = "burn",
    }
}

named_enum! {
    /// Where a network runs.
    #[derive(Default)]
    Device, "device" {
        /// The processor.
        #[default]
        Cpu = "cpu",
        /// The best graphics adapter there is, or a software one if that is all. It needs the
        /// feature `wgpu`, and runs on burn in f32.
        Gpu = "gpu",
    }
}

/// The error for `what`, which needs a feature that this build does not have.
#[cfg(not(feature = "wgpu"))]
pub(super) fn lacks(feature: &str, what: &str) -> crate::Error {
    crate::Error::InvalidOption(format!("{what} needs a scenetext that is built with `--features {feature}`"))
}
