//! A network as a graph of layers, its weight files, and the two executors that run it.

#[cfg(feature = "burn")]
mod burn;
mod cpu;
mod device;
mod engine;
mod graph;
mod layer;
#[cfg(test)]
mod naive;
mod network;
mod onnx;
mod params;
mod protobuf;
#[cfg(feature = "train")]
mod rng;
#[cfg(test)]
mod tests;
mod weights;
mod workloads;

#[cfg(feature = "train")]
pub(crate) use self::burn::{
    backend::{read, tensor},
    backprop::Backprop,
    trainee::{Frozen, Gradients, Parameter, Trainee},
};
pub use cpu::{InstructionSet, Precision};
pub use device::{Device, Executor};
pub(crate) use engine::Engine;
pub(crate) use graph::Graph;
#[cfg(test)]
pub(crate) use layer::Op;
pub(crate) use layer::{Conv, Input, Node, Pool};
pub(crate) use network::{Feed, Network, Outputs};
#[cfg(feature = "train")]
pub(crate) use params::Role;
pub(crate) use params::{Named, Tensors};
#[cfg(feature = "train")]
pub(crate) use rng::Rng;
pub use weights::Weights;
#[cfg(feature = "train")]
pub(crate) use weights::values;
pub use workloads::kernel_workloads;
