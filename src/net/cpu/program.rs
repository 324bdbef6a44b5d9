//! A plan with packed weights, and the memory in which it runs.

use std::iter::repeat;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bytemuck::bytes_of;
use rayon::prelude::*;

use super::cells::{mix, upsample};
use super::conv::convolve;
use super::ends::{export, import, import_quantized, import_values};
use super::epilogue::Epilogue;
use super::filters::Filters;
use super::microkernel::Microkernel;
use super::plan::{Plan, Step, View, Work};
use super::pool::pool;
use super::quantization::{Quantization, Requantization};
use super::sigma::{AXES, by_axes};
use super::tensor::{Aligned, Layout, Source};
use crate::net::params::ConvParams;
use crate::net::{Feed, Graph, Input, Network, Outputs, Tensors};
use crate::{Cancel, Error, Result};

/// One slot of memory for each of the plan's.
type Workspace = Vec<Aligned>;

/// Workspaces, each with the most pixels that it has served, from least to most.
type Spare = Vec<(usize, Workspace)>;

fn requantization(
    step: &Step,
    filters: Option<&Filters>,
    quantizations: &[Quantization],
    output: &Quantization,
) -> Requantization {
    let of = |view| Quantization::of(quantizations, view, output.scales.len());
    let (addend, Quantization { scales, zero_point, .. }) =
        (step.addend.map(|(view, _)| of(view)), of(step.sources[0]));
    match filters {
        _ if matches!(step.work, Work::ConvSigma(_)) => Requantization::new(repeat([1.0, 0.0]), None, output),
        Some(Filters { gains, bias, .. }) => {
            Requantization::new(gains.iter().zip(bias).map(|(&gain, &bias)| [gain, bias]), addend, output)
        }
        None => Requantization::new(scales.iter().map(|scale| [*scale, -scale * zero_point]), addend, output),
    }
}

pub(super) struct Program<M, const VECTORS: usize, const PIXELS: usize> {
    simd: M,
    graph: Graph,
    plan: Plan,
    /// For each buffer, if the microkernel is int8.
    quantizations: Vec<Quantization>,
    /// For each step: its filters if it is a convolution, and how its results are requantized.
    packed: Vec<(Option<Filters>, Requantization)>,
    /// Workspaces that no run is using. The lock is never held while a network runs.
    spare: Mutex<Spare>,
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Program<M, VECTORS, PIXELS> {
    /// `None` if the microkernel is int8, and the network is not calibrated for that.
    pub(super) fn load(simd: M, graph: &Graph, tensors: &Tensors<'_>) -> Result<Option<Self>> {
        let plan = Plan::new(graph)?;
        let quantizations =
            if M::QUANTIZED { Quantization::of_buffers(graph, &plan, tensors) } else { Some(Vec::new()) };
        let Some(quantizations) = quantizations else { return Ok(None) };
        let filters = |step: &Step, channels: usize| {
            let (Work::Conv(layer) | Work::ConvSigma(layer)) = step.work else { return Ok(None) };
            let (_, conv, shape) =
                graph.convs().find(|conv| conv.0 == layer).expect("the plan names a convolution");
            let params = ConvParams::load(conv, shape, tensors)?;
            let (params, outputs, vectors) = match step.work {
                Work::ConvSigma(_) => (by_axes::<M>(params, channels), AXES * channels, AXES),
                _ => (params, channels, VECTORS),
            };
            Ok::<_, Error>(Some(Filters::pack(
                simd,
                (conv, params),
                (&step.sources, &quantizations),
                outputs,
                vectors,
            )))
        };
        let pack = |(i, step): (usize, &Step)| {
            let filters = filters(step, plan.buffers[i + 1].channels)?;
            let requantization = M::QUANTIZED
                .then(|| requantization(step, filters.as_ref(), &quantizations, &quantizations[i + 1]));
            Ok((filters, requantization.unwrap_or_default()))
        };
        let packed: Vec<_> = plan.steps.par_iter().enumerate().map(pack).collect();
        let packed = packed.into_iter().collect::<Result<_>>()?;
        Ok(Some(Self { simd, graph: graph.clone(), plan, quantizations, packed, spare: Mutex::default() }))
    }

    fn spare(&self) -> MutexGuard<'_, Spare> {
        self.spare.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run_in(&self, slots: &mut Workspace, feed: Feed<'_>, cancel: &Cancel) -> Result<Outputs> {
        let size = feed.size();
        let [height, width] = self.graph.padded(size);
        let buffers = &self.plan.buffers;
        let layouts: Vec<_> = buffers
            .iter()
            .enumerate()
            .map(|(i, buffer)| Layout {
                zero: self
                    .quantizations
                    .get(i)
                    .map_or(0, |quantization| bytes_of(&M::narrow(quantization.zero_point))[0]),
                height: height.div_ceil(buffer.stride),
                width: width.div_ceil(buffer.stride),
                channels: buffer.channels,
            })
            .collect();
        let input = slots[buffers[0].slot].reserve(layouts[0].values());
        match feed {
            Feed::Image(image) if M::QUANTIZED && self.graph.input() == Input::Rgb => {
                import_quantized(self.simd, image, input, layouts[0])
            }
            Feed::Image(image) => import(self.simd, image, self.graph.input(), input, layouts[0]),
            Feed::Values(values) => import_values::<M>(values, input, layouts[0]),
        }
        for (i, (step, (filters, requantization))) in self.plan.steps.iter().zip(&self.packed).enumerate() {
            cancel.check()?;
            let (slot, layout) = (buffers[i + 1].slot, layouts[i + 1]);
            let mut memory = std::mem::take(&mut slots[slot]);
            let out = memory.reserve(layout.values());
            let sources: Vec<_> =
                step.sources.iter().map(|&view| self.source(slots, &layouts, view)).collect();
            let addend = step.addend.map(|(view, shift)| (self.source(slots, &layouts, view), shift));
            let epilogue = Epilogue { addend, relu: step.relu, requantization };
            let (simd, filters) = (self.simd, || filters.as_ref().expect("a convolution has filters"));
            match step.work {
                Work::Conv(_) => {
                    convolve::<M, VECTORS, PIXELS>(simd, filters(), &sources, epilogue, out, layout)
                }
                // Only AVX-512 has the registers for three vectors of each of its usual pixels.
                Work::ConvSigma(_) if const { M::LANES >= 16 } => {
                    convolve::<M, AXES, PIXELS>(simd, filters(), &sources, epilogue, out, layout)
                }
                Work::ConvSigma(_) if const { M::LANES < 16 } => {
                    convolve::<M, AXES, 4>(simd, filters(), &sources, epilogue, out, layout)
                }
                Work::Pool(window) => pool(simd, window, sources[0], epilogue, out, layout),
                Work::Upsample(shift, unfold) => upsample::<M>(shift, unfold, sources[0], out, layout),
                Work::Mix if const { !M::QUANTIZED } => {
                    mix(simd, [sources[0], sources[1]], epilogue, out, layout)
                }
                Work::ConvSigma(_) | Work::Mix => unreachable!("a plan that mixes is not quantized"),
            }
            slots[slot] = memory;
        }
        let outputs = self.plan.outputs.iter().zip(&self.graph.outputs);
        Ok(outputs
            .map(|(output, &node)| {
                let source = self.source(slots, &layouts, output.view);
                let cells = size.map(|side| side.div_ceil(self.graph.layer(node).stride));
                let quantization = M::QUANTIZED
                    .then(|| Quantization::of(&self.quantizations, output.view, output.view.channels));
                let export = if output.shuffled { export::<M, 2> } else { export::<M, 1> };
                export(self.simd, source, quantization, cells)
            })
            .collect())
    }

    fn source<'a>(&self, slots: &'a Workspace, layouts: &[Layout], view: View) -> Source<'a, M::Value> {
        let values = &slots[self.plan.buffers[view.buffer].slot].values()[view.start..];
        Source { values, layout: layouts[view.buffer], channels: view.channels }
    }
}

impl<M: Microkernel, const VECTORS: usize, const PIXELS: usize> Network for Program<M, VECTORS, PIXELS> {
    fn feed(&self, feed: Feed<'_>) -> Result<Outputs> {
        self.feed_until(feed, &Cancel::default())
    }

    fn feed_until(&self, feed: Feed<'_>, cancel: &Cancel) -> Result<Outputs> {
        let pixels = feed.size().iter().product();
        // The smallest that will do, so that they don't all grow to the size of the largest window.
        let (served, mut slots) = {
            let mut spare = self.spare();
            let fitting = spare.partition_point(|(served, _)| *served < pixels);
            spare.len().checked_sub(1).map(|last| spare.remove(fitting.min(last))).unwrap_or_default()
        };
        slots.resize_with(self.plan.slots, Aligned::default);
        // Entering the pool once saves a sleep and a wake-up at every step.
        let outputs = rayon::scope(|_| self.run_in(&mut slots, feed, cancel));
        let mut spare = self.spare();
        let place = spare.partition_point(|other| other.0 <= served.max(pixels));
        spare.insert(place, (served.max(pixels), slots));
        if spare.len() > rayon::current_num_threads() {
            spare.remove(0);
        }
        outputs
    }
}
