//! Measures what int8 needs to know of a network: how large each channel's values get.

use ndarray::Axis;
use rayon::prelude::*;

use super::dispatch::load;
use super::plan::{Plan, Work};
use super::precision::Precision;
use super::quantization::{tensor_name, zero_points};
use crate::net::params::Named;
use crate::net::{Graph, Node, Tensors};
use crate::{Image, Result};

/// Pictures are run in tiles of this side, since every layer of one is held at once.
const TILE: u32 = 512;
/// Sizes are counted by the top bits of their floats: eight bins to each power of two.
const SHIFT: u32 = 20;
const FIRST_BIN: u32 = (1.0_f32 / 65536.0).to_bits() >> SHIFT;
const BINS: usize = 256;
/// How much more an error from clipping counts than one from rounding. Those cancel, and these don't.
const CLIPPING: f64 = 4.0;
/// The least range, as a fraction of its layer's mean: what was quiet here may not be so elsewhere.
const LEAST_RANGE: f32 = 0.1;

/// A network that is further off than this in int8 stays in floats.
const MOST_ERROR: f32 = 0.08;

#[derive(Clone)]
struct Tally {
    bins: [u64; BINS],
    sum: f64,
}

impl Tally {
    fn count(&mut self, values: &[f32]) {
        for value in values {
            self.bins[((value.abs().to_bits() >> SHIFT).saturating_sub(FIRST_BIN) as usize).min(BINS - 1)] +=
                1;
        }
        self.sum += values.iter().map(|&value| f64::from(value)).sum::<f64>();
    }

    /// The range for which `levels` steps have the least squared error.
    fn range(&self, levels: f32) -> f32 {
        let edge = |bin: usize| f64::from(f32::from_bits((FIRST_BIN + bin as u32) << SHIFT));
        let error = |range: f64| {
            let rounding = (range / f64::from(levels)).powi(2) / 12.0;
            let each = |size: f64| rounding.min(size * size) + CLIPPING * (size - range).max(0.0).powi(2);
            (1..BINS).map(|bin| self.bins[bin] as f64 * each((edge(bin) + edge(bin + 1)) / 2.0)).sum::<f64>()
        };
        let last = self.bins.iter().rposition(|&count| count > 0).unwrap_or(0);
        let errors = (last.saturating_sub(31)..=last).map(|bin| (error(edge(bin + 1)), edge(bin + 1)));
        errors.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(1.0, |(_, range)| range as f32)
    }

    fn mean(&self) -> f32 {
        (self.sum / self.bins.iter().sum::<u64>().max(1) as f64) as f32
    }
}

fn tiles<'a>(picture: &'a Image<'_>) -> impl Iterator<Item = Image<'a>> {
    let spans = |side: u32| (0..side).step_by(TILE as usize).map(move |at| (at, TILE.min(side - at)));
    spans(picture.height).flat_map(move |(top, height)| {
        spans(picture.width).map(move |(left, width)| picture.crop(left, top, width, height))
    })
}

/// The tensors with which `graph` runs in int8. There are none if it can't, or is too far off so.
pub(in crate::net) fn calibration(
    graph: &Graph,
    tensors: &Tensors<'_>,
    pictures: &[Image<'_>],
) -> Result<Vec<Named>> {
    let ranges = ranges(graph, tensors, pictures)?;
    let good = !ranges.is_empty() && error(graph, &with_ranges(tensors, &ranges), pictures)? <= MOST_ERROR;
    Ok(if good { ranges } else { Vec::new() })
}

pub(in crate::net) fn with_ranges<'a>(tensors: &'a Tensors<'a>, ranges: &'a [Named]) -> Box<Tensors<'a>> {
    Box::new(move |name, shape| {
        ranges
            .iter()
            .find(|tensor| tensor.0 == name)
            .map_or_else(|| tensors(name, shape), |tensor| Ok(tensor.2.clone()))
    })
}

pub(in crate::net) fn ranges(
    graph: &Graph,
    tensors: &Tensors<'_>,
    pictures: &[Image<'_>],
) -> Result<Vec<Named>> {
    let planned = Plan::new(graph).ok().and_then(|plan| Some((zero_points(graph, &plan)?, plan)));
    let Some((zero_points, plan)) = planned.filter(|_| !pictures.is_empty()) else { return Ok(Vec::new()) };
    let measured = (1..plan.buffers.len()).filter(|&i| !matches!(plan.steps[i - 1].work, Work::Upsample(..)));
    let layers: Vec<_> = measured.map(|i| (plan.buffers[i].layer, zero_points[i])).collect();
    let mut open = graph.clone();
    open.outputs = layers.iter().map(|&(layer, _)| Node(layer)).collect();
    let empty =
        |&(layer, _): &(usize, _)| vec![Tally { bins: [0; BINS], sum: 0.0 }; graph.layers[layer].channels];
    let mut tallies: Vec<_> = layers.iter().map(empty).collect();

    let network = load(&open, tensors, Precision::F32, None)?;
    for tile in pictures.iter().flat_map(tiles) {
        tallies.par_iter_mut().zip(network.run(&tile)?).for_each(|(tallies, maps)| {
            for (tally, map) in tallies.iter_mut().zip(maps.axis_iter(Axis(0))) {
                tally.count(map.as_slice().unwrap_or_default());
            }
        });
    }
    let tensor = |(tallies, (layer, zero_point)): (Vec<Tally>, (usize, f32))| {
        let ranges: Vec<_> = tallies.iter().map(|tally| tally.range(255.0 - zero_point)).collect();
        let least = LEAST_RANGE * ranges.iter().sum::<f32>() / ranges.len() as f32;
        let values = ranges.iter().map(|range| range.max(least)).chain(tallies.iter().map(Tally::mean));
        (tensor_name(layer), vec![2, tallies.len()], values.collect())
    };
    Ok(tallies.into_par_iter().zip(layers).map(tensor).collect())
}

/// The size of the difference between the outputs in int8 and in f32, as a fraction of theirs.
fn error(graph: &Graph, tensors: &Tensors<'_>, pictures: &[Image<'_>]) -> Result<f32> {
    let [exact, quantized] =
        [Precision::F32, Precision::Auto].map(|precision| load(graph, tensors, precision, None));
    let (exact, quantized, mut differences, mut sizes) = (exact?, quantized?, 0.0, f32::MIN_POSITIVE);
    for tile in pictures.iter().step_by(pictures.len().div_ceil(8)).flat_map(tiles) {
        for (exact, quantized) in exact.run(&tile)?.iter().zip(quantized.run(&tile)?) {
            differences += (exact - quantized).pow2().sum();
            sizes += exact.pow2().sum();
        }
    }
    Ok((differences / sizes).sqrt())
}
