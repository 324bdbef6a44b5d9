//! A network as a graph of layers, its weight files, and the two executors that run it.
//!
//! This module is public for the benchmarks. Only what the crate's root re-exports is stable.

#[cfg(feature = "burn")]
mod burn;
mod cpu;
mod graph;
mod layer;
#[cfg(test)]
mod naive;
mod onnx;
mod params;
mod protobuf;
#[cfg(test)]
mod tests;
mod weights;

use ndarray::{Array3, ArrayView3};

#[cfg(feature = "train")]
pub(crate) use self::burn::{
    pass::Pass,
    read, tensor,
    trainee::{Frozen, Gradients, Parameter, Trainee},
};
pub use cpu::{InstructionSet, Precision, available};
pub use graph::Graph;
#[cfg(test)]
pub(crate) use layer::Op;
pub use layer::{Conv, Input, Node, Pool};
#[cfg(feature = "train")]
pub(crate) use params::Role;
pub use params::Tensors;
pub use weights::Weights;
#[cfg(feature = "train")]
pub(crate) use weights::values;

use crate::macros::named_enum;
use crate::{Image, Result, parallel};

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

/// How to run a network.
#[derive(Clone, Copy, Debug, Default)]
pub struct Engine {
    /// Where it runs.
    pub device: Device,
    /// What runs it on the CPU.
    pub executor: Executor,
    /// The number format of the native executor.
    pub precision: Precision,
    /// The best instruction set that the native executor may use.
    pub cap: Option<InstructionSet>,
}

/// One input, of the kind that its graph's [`Input`] says.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    /// An image.
    Image(&'a Image<'a>),
    /// Rows × columns × channels.
    Values(ArrayView3<'a, f32>),
}

impl Feed<'_> {
    /// Rows and columns.
    fn size(self) -> [usize; 2] {
        match self {
            Self::Image(image) => [image.height as usize, image.width as usize],
            Self::Values(values) => [values.dim().0, values.dim().1],
        }
    }
}

/// A graph's outputs. Each is channels × rows × columns, without the cells that cover only padding.
pub type Outputs = Vec<Array3<f32>>;

/// A graph with its weights, ready to run.
pub trait Network: Send + Sync {
    /// The outputs for one input, which is not empty.
    fn feed(&self, feed: Feed<'_>) -> Result<Outputs>;

    /// The outputs for an image.
    fn run(&self, image: &Image<'_>) -> Result<Outputs> {
        self.feed(Feed::Image(image))
    }

    /// The outputs for each of many images.
    fn run_all(&self, images: &[Image<'_>]) -> Result<Vec<Outputs>> {
        parallel::try_map(images, |image| self.run(image))
    }
}

impl Engine {
    /// This engine, but on burn if `needed`, as for the networks that only burn has kernels for.
    pub(crate) fn on_burn_if(self, needed: bool) -> Self {
        if needed { Self { executor: Executor::Burn, ..self } } else { self }
    }

    /// Prepares `graph` to run.
    pub fn load(self, graph: Graph, tensors: &Tensors<'_>) -> Result<Box<dyn Network>> {
        match (self.device, self.executor) {
            (Device::Cpu, Executor::Native) => cpu::load(&graph, tensors, self.precision, self.cap),
            #[cfg(feature = "burn")]
            (device, _) => burn::load(graph, tensors, device),
            #[cfg(not(feature = "burn"))]
            (Device::Cpu, _) => Err(lacks("burn", "running this network")),
            #[cfg(not(feature = "burn"))]
            (Device::Gpu, _) => Err(lacks("wgpu", "the GPU")),
        }
    }
}

/// The error for `what`, which needs a feature that this build does not have.
#[cfg(not(feature = "wgpu"))]
fn lacks(feature: &str, what: &str) -> crate::Error {
    crate::Error::InvalidOption(format!("{what} needs a scenetext that is built with `--features {feature}`"))
}
