//! Runs any graph on burn: on the CPU or the GPU, to detect or to train.

pub(super) mod backend;
#[cfg(feature = "train")]
pub(super) mod backprop;
#[cfg(feature = "wgpu")]
mod gpu;
mod layers;
mod load;
mod model;
#[cfg(feature = "train")]
mod native;
#[cfg(all(test, feature = "train"))]
mod tests;
#[cfg(feature = "train")]
pub(super) mod trainee;

pub(super) use self::load::load;
