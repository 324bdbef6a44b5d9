//! Makes a network of a graph on one of burn's devices.

use super::backend::open;
use super::model::Model;
use crate::Result;
use crate::net::{Device, Graph, Network, Tensors};

pub(in crate::net) fn load(graph: Graph, tensors: &Tensors<'_>, device: Device) -> Result<Box<dyn Network>> {
    let model = Model::load(graph, tensors, open(device)?)?;
    #[cfg(feature = "wgpu")]
    if device == Device::Gpu {
        return Ok(Box::new(super::gpu::Queue::start(model)?));
    }
    Ok(Box::new(model))
}
