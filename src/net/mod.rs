//! A network as a graph of layers, its weight files, and the two executors that run it.
//!
//! This module is public for the benchmarks. Only what the crate's root re-exports is stable.

#[cfg(feature = "burn")]
mod burn;
mod cpu;
mod graph;
mod params;
#[cfg(test)]
mod tests;
mod weights;

use ndarray::Array3;

pub use cpu::{InstructionSet, Precision, available};
pub use graph::{Conv, Graph, Node, Pool};
pub use params::Tensors;
pub use weights::Weights;

use crate::names::named_enum;
use crate::{Image, Result};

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

/// How to run a network.
#[derive(Clone, Copy, Debug, Default)]
pub struct Engine {
    /// What runs it.
    pub executor: Executor,
    /// The number format of the native executor.
    pub precision: Precision,
    /// The best instruction set that the native executor may use.
    pub cap: Option<InstructionSet>,
}

/// A graph with its weights, ready to run.
pub trait Network: Send + Sync {
    /// The graph's outputs for an image: each is channels × rows × columns, without the cells that
    /// cover only padding.
    fn run(&self, image: &Image<'_>) -> Result<Vec<Array3<f32>>>;
}

impl Engine {
    /// Prepares `graph` to run.
    pub fn load(self, graph: Graph, tensors: &Tensors<'_>) -> Result<Box<dyn Network>> {
        match self.executor {
            Executor::Native => cpu::load(graph, tensors, self.precision, self.cap),
            #[cfg(feature = "burn")]
            Executor::Burn => Ok(Box::new(burn::Model::load(graph, tensors)?)),
            #[cfg(not(feature = "burn"))]
            Executor::Burn => {
                Err(crate::Error::InvalidOption("the burn executor needs the crate's feature `burn`".into()))
            }
        }
    }
}
