//! Graphs whose weights can learn.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use burn::tensor::{Device, Tensor};

use super::{open, tensor};
use crate::Result;
use crate::net::cpu::{self, Kernels};
use crate::net::params::Role;
use crate::net::{self, Engine, Executor, Graph, Input, Network, Node, Precision, Tensors};

/// One of the networks' tensors.
pub(crate) struct Parameter {
    /// As in a weight file: its part comes first.
    pub(crate) name: String,
    pub(crate) shape: Vec<usize>,
    pub(crate) role: Role,
    /// Whether its layer maps features to features: it neither reads pixels nor is the last.
    pub(crate) inner: bool,
    /// Whether training changes it.
    pub(crate) learns: bool,
    /// With a row for each output channel.
    pub(crate) value: Tensor<2>,
}

/// What training leaves as it is. Frozen layers also keep their normalisation's statistics.
#[derive(Clone, Copy, Default)]
pub(crate) struct Frozen<'a> {
    pub(crate) parts: &'a [String],
    pub(crate) encoders: bool,
    pub(crate) statistics: bool,
}

pub(super) struct Part {
    pub(super) graph: Graph,
    /// The frozen layers on the native executor, and the nodes that they give.
    pub(super) encoder: Option<(Box<dyn Network>, Vec<Node>)>,
    /// The parameters of each convolution, by its layer.
    pub(super) convs: HashMap<usize, Range<usize>>,
}

pub(crate) struct Trainee {
    pub(super) parts: HashMap<&'static str, Part>,
    pub(crate) device: Device,
    /// With none, burn's own kernels are used.
    pub(super) kernels: Option<Arc<dyn Kernels>>,
    pub(crate) parameters: Vec<Parameter>,
}

impl Trainee {
    pub(crate) fn new(
        graphs: Vec<(&'static str, Graph)>,
        tensors: &Tensors<'_>,
        engine: Engine,
        frozen: Frozen<'_>,
    ) -> Result<Self> {
        let (device, native) =
            (open(engine.device)?, (engine.device, engine.executor) == (net::Device::Cpu, Executor::Native));
        let (mut parameters, mut parts) = (Vec::new(), HashMap::new());
        for (part, mut graph) in graphs {
            if frozen.parts.iter().any(|name| name == part) {
                graph.end_encoder();
            } else if !frozen.encoders {
                graph.encoder = 1;
            }
            let (mut convs, last) = (HashMap::new(), graph.convs().last().map(|conv| conv.0));
            for (layer, conv, shape) in graph.convs() {
                let (first, inner) = (parameters.len(), shape[1] * conv.groups > 3 && Some(layer) != last);
                for (role, name, shape) in conv.tensors(shape) {
                    let name = format!("{part}.{name}");
                    let value =
                        tensor(tensors(&name, &shape)?, [shape[0], shape[1..].iter().product()], &device);
                    let learns = layer >= graph.encoder && !(frozen.statistics && role.is_statistic());
                    parameters.push(Parameter { name, shape, role, inner, learns, value });
                }
                convs.insert(layer, first..parameters.len());
            }
            let outright = native && graph.encoder > 1 && !matches!(graph.input(), Input::Values(_));
            let encoder = outright.then(|| graph.only_encoder()).and_then(|encoder| {
                // One that the native executor has no kernels for runs on burn, without gradients.
                let outputs = encoder.outputs.clone();
                Some((
                    Engine { precision: engine.precision.max(Precision::Bf16), ..engine }
                        .load(encoder, &|name, shape| tensors(&format!("{part}.{name}"), shape))
                        .ok()?,
                    outputs,
                ))
            });
            parts.insert(part, Part { graph, encoder, convs });
        }
        Ok(Self {
            parts,
            device,
            kernels: cpu::kernels(Precision::F32, engine.cap).find(|_| native),
            parameters,
        })
    }
}
