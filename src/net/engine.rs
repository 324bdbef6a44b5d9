//! Chooses the executor for a graph.

#[cfg(not(feature = "burn"))]
use super::device::lacks;
use super::{Device, Executor, Graph, InstructionSet, Network, Precision, Tensors, cpu};
use crate::Result;
use crate::error::require;

/// How to run a network.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Engine {
    /// Where it runs.
    pub(crate) device: Device,
    /// What runs it on the CPU.
    pub(crate) executor: Executor,
    /// The number format of the native executor.
    pub(crate) precision: Precision,
    /// The best instruction set that the native executor may use.
    pub(crate) cap: Option<InstructionSet>,
}

impl Engine {
    /// This engine, but on burn if `needed`, as for the networks that only burn has kernels for.
    pub(crate) fn on_burn_if(self, needed: bool) -> Self {
        if needed { Self { executor: Executor::Burn, ..self } } else { self }
    }

    /// Prepares `graph` to run.
    pub(crate) fn load(self, graph: Graph, tensors: &Tensors<'_>) -> Result<Box<dyn Network>> {
        require(
            self.precision != Precision::Int8
                || (self.device, self.executor) == (Device::Cpu, Executor::Native),
            "int8 can't be used: the GPU, burn and the `paper` networks run in f32",
        )?;
        match (self.device, self.executor) {
            (Device::Cpu, Executor::Native) => cpu::load(&graph, tensors, self.precision, self.cap),
            #[cfg(feature = "burn")]
            (device, _) => super::burn::load(graph, tensors, device),
            #[cfg(not(feature = "burn"))]
            (Device::Cpu, _) => Err(lacks("burn", "running this network")),
            #[cfg(not(feature = "burn"))]
            (Device::Gpu, _) => Err(lacks("wgpu", "the GPU")),
        }
    }
}
