//! The methods. Each folder holds what is particular to one paper.

pub(crate) mod backbone;
mod bitplane;
mod design;
mod fitted;
mod kernel_head;
mod kind;
mod learned;
#[cfg(feature = "train")]
pub(crate) mod learning;
mod pse;
mod registry;
mod sift_resnet;
mod sigma;
mod sketch;
mod unet_gcn;

pub use bitplane::{Bitplane, BitplaneConstants};
#[cfg(all(test, feature = "train"))]
pub(crate) use design::Design;
#[cfg(feature = "train")]
pub(crate) use design::PART;
#[cfg(feature = "train")]
pub(crate) use fitted::Fitted;
pub use kind::Kind;
pub use pse::Pse;
pub use sift_resnet::SiftResnet;
pub use sigma::Sigma;
pub use unet_gcn::UnetGcn;
