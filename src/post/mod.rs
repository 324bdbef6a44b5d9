//! From a method's maps to words and lines. Every detector uses these steps, and yours can too:
//! see `examples/own_detector.rs`.
//!
//! 1. [`threshold`] makes a mask of a map.
//! 2. [`Components::of`] finds the mask's connected parts.
//! 3. [`Components::expand`] grows them into a wider mask and keeps them apart.
//! 4. [`Component::outline`] fits a straight or a curved band to each.
//! 5. [`group`] puts words into lines, and [`reading_order`] sorts those block by block. [`Passes`](crate::Passes)
//!    does both for a [`Scan`](crate::Scan).
//!
//! [`KernelMaps`] does the first four for networks that predict nested kernels.

mod blocks;
mod components;
mod curve;
mod group;
mod kernels;
mod links;
mod order;
mod outline;

pub use components::{Component, Components, threshold};
pub use group::group;
pub(crate) use kernels::Decoding;
pub use kernels::KernelMaps;
pub(crate) use links::connected;
pub(crate) use order::in_blocks;
pub use order::{Order, reading_order};

/// The chance that a logit stands for.
pub(crate) fn sigmoid(logit: f32) -> f32 {
    1.0 / (1.0 + (-logit).exp())
}
