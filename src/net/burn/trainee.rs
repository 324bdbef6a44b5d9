//! Graphs whose weights can learn.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use burn::tensor::{Device, Tensor};
use rayon::prelude::*;

use super::backend::{open, read, tensor};
use crate::Result;
use crate::net::cpu::learn::{Allocator, ConvState, Differentiable};
use crate::net::cpu::{self, Kernels};
use crate::net::params::Role;
use crate::net::{self, Engine, Executor, Graph, Precision, Tensors};

/// For each parameter that learns, its gradient, or the batch's value if it is a statistic.
pub(crate) type Gradients = Vec<Option<Tensor<2>>>;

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
    /// The parameters of each convolution, by its layer.
    pub(super) convs: HashMap<usize, Range<usize>>,
}

pub(crate) struct Trainee {
    pub(super) parts: HashMap<&'static str, Part>,
    pub(crate) device: Device,
    /// With none, burn's own kernels are used.
    kernels: Option<Arc<dyn Kernels>>,
    allocator: Allocator,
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
            parts.insert(part, Part { graph, convs });
        }
        let kernels = cpu::kernels(engine.precision.max(Precision::Bf16), engine.cap).find(|_| native);
        Ok(Self { parts, device, kernels, allocator: Allocator::default(), parameters })
    }

    /// The weights as they stand, ready for the micro-batches of one step.
    pub(crate) fn snapshot(&self) -> Result<Snapshot<'_>> {
        let state = |(&layer, places): (&usize, &Range<usize>)| {
            let own = &self.parameters[places.clone()];
            let state = ConvState {
                tensors: own.iter().map(|parameter| read(parameter.value.clone())).collect::<Result<_>>()?,
                learns: own[0].learns,
                batch_statistics: own
                    .iter()
                    .any(|parameter| parameter.learns && parameter.role.is_statistic()),
            };
            Ok((layer, state))
        };
        let mut native = HashMap::new();
        for (kernels, (&name, part)) in self.kernels.iter().cycle().zip(&self.parts) {
            let states = part.convs.par_iter().map(state).collect::<Result<_>>()?;
            native.insert(name, kernels.prepare(&part.graph, states, &self.allocator));
        }
        Ok(Snapshot { trainee: self, native })
    }
}

pub(crate) struct Snapshot<'a> {
    pub(super) trainee: &'a Trainee,
    /// Each part on this crate's kernels, or nothing if burn's own are used.
    pub(super) native: HashMap<&'static str, Arc<dyn Differentiable>>,
}

impl Snapshot<'_> {
    /// The gradients of a batch, from those of its micro-batches. They are added in order, so that the
    /// result does not depend on the threads.
    pub(crate) fn sum(&self, mut microbatches: Vec<Gradients>) -> Result<Gradients> {
        let Trainee { parts, parameters, device, .. } = self.trainee;
        let mut convs = Vec::new();
        for (name, part) in parts {
            for (&layer, places) in &part.convs {
                let terms = |place: usize| {
                    microbatches.iter_mut().filter_map(|gradients| gradients[place].take()).collect()
                };
                let terms: Vec<Vec<_>> = places.clone().map(terms).collect();
                convs.push((places.start, self.native.get(name).map(|network| (network, layer)), terms));
            }
        }
        convs.sort_by_key(|conv| conv.0);
        // The GPU is fed by one thread.
        let least = if self.native.is_empty() { usize::MAX } else { 1 };
        let sums = convs.into_par_iter().with_min_len(least).map(|(first, native, terms)| {
            let mut sums: Gradients =
                terms.into_iter().map(|terms| terms.into_iter().reduce(|a, b| a + b)).collect();
            if let Some((network, layer)) = native.filter(|_| sums[0].is_some()) {
                let packed = sums.iter_mut().filter_map(Option::take).map(read).collect::<Result<_>>()?;
                for (i, values) in network.unpack(layer, packed).into_iter().enumerate() {
                    sums[i] = Some(tensor(values, parameters[first + i].value.dims(), device));
                }
            }
            Ok(sums)
        });
        Ok(sums.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }
}
