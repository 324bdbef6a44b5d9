//! Gradients from this crate's kernels and from the GPU, against those of stock burn-flex.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::backend::read;
use crate::net::Rng;
use crate::net::naive::{noise, picture, tensors};
use crate::net::{Backprop, Conv, Engine, Executor, Frozen, Graph, InstructionSet, Pool, Precision, Trainee};
use crate::{Image, Kind};

const STOCK: Engine =
    Engine { device: crate::Device::Cpu, executor: Executor::Burn, precision: Precision::F32, cap: None };

/// Each gradient and batch statistic, with its name.
fn gradients(
    graph: &Graph,
    engine: Engine,
    frozen: [bool; 2],
    images: &[Image<'_>],
) -> Vec<(String, Vec<f32>)> {
    let trainee = Trainee::new(
        vec![("net", graph.clone())],
        &tensors,
        engine,
        Frozen { parts: &[], encoders: frozen[0], statistics: frozen[1] },
    )
    .unwrap();
    let snapshot = trainee.snapshot().unwrap();
    let mut backprop = Backprop::new(&snapshot, Rng::new([0]));
    let sums = backprop.run("net", images).unwrap().into_iter().map(|output| {
        let weights = (0..output.shape().num_elements()).map(noise).collect();
        (backprop.constant(weights, output.dims()) * output).sum()
    });
    let loss = sums.reduce(|a, b| a + b).unwrap();
    let found = trainee.parameters.iter().zip(snapshot.sum(vec![backprop.finish(&loss, 1.0)]).unwrap());
    let found = found
        .inspect(|(parameter, found)| assert_eq!(parameter.learns, found.is_some(), "{}", parameter.name));
    found.filter_map(|(parameter, found)| Some((parameter.name.clone(), read(found?).unwrap()))).collect()
}

/// `tolerance` is a fraction of each tensor's length. A ReLU that is at 0 can tip either way, so single
/// values may differ by more.
fn check(graph: &Graph, engines: &[Engine], frozen: [bool; 2], [width, height]: [u32; 2], tolerance: f32) {
    let images = [picture(width, height, 3), picture(width, height, 1)];
    let expected = gradients(graph, STOCK, frozen, &images);
    let length =
        |values: &mut dyn Iterator<Item = f32>| values.map(|value| value * value).sum::<f32>().sqrt();
    // Some gradients are zero but for rounding.
    let floor = 1e-9 + 1e-3 * length(&mut expected.iter().flat_map(|(_, values)| values.iter().copied()));
    for &engine in engines {
        for ((name, found), (_, expected)) in gradients(graph, engine, frozen, &images).iter().zip(&expected)
        {
            let error = length(&mut found.iter().zip(expected).map(|(a, b)| a - b));
            let error = error / length(&mut expected.iter().copied()).max(floor);
            assert!(found.len() == expected.len() && error < tolerance, "{engine:?} {name}: {error}");
        }
    }
}

fn native(wanted: Precision) -> Vec<Engine> {
    let sets = InstructionSet::available().into_iter().filter(|&(_, precision)| precision == wanted);
    sets.map(|(set, precision)| Engine { precision, cap: Some(set), ..Engine::default() }).collect()
}

fn pse(config: serde_json::Value) -> Graph {
    (Kind::Pse.trainable().unwrap().objective)(config).unwrap().graphs().remove(0).1
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_convolution(
        size in [3..=19_u32, 3..=12_u32],
        (groups, inputs, outputs) in select(vec![
            (1, 1, 1), (1, 7, 33), (1, 26, 26), (1, 48, 16), (1, 16, 65),
            (3, 16, 16), (2, 32, 32), (32, 1, 1), (12, 4, 4), (5, 3, 3), (2, 24, 8),
        ]),
        side in select(vec![1, 2, 3, 7]),
        stride in 1..=2_usize,
        frozen_norm: bool,
        with_bias: bool,
    ) {
        let mut graph = Graph::new(1);
        let x = graph.conv(Graph::INPUT, Conv::new("widen", groups * inputs, 3).with_bias());
        let conv = Conv::new("conv", groups * outputs, side).stride(stride).groups(groups);
        let y = graph.conv_relu(x, if with_bias { conv.with_bias() } else { conv });
        graph.output(y);
        check(&graph, &native(Precision::F32), [false, frozen_norm], size, 1e-3);
        if inputs > 1 && size[0] * size[1] >= 40 {
            check_bf16(&graph, frozen_norm, size, 0.9);
        }
    }
}

#[test]
fn a_patch_convolution() {
    let mut graph = Graph::new(16);
    let x = graph.conv_relu(Graph::INPUT, Conv::new("stem", 32, 4).stride(4));
    let y = graph.conv(x, Conv::new("conv", 16, 4).stride(4));
    graph.output(y);
    check(&graph, &native(Precision::F32), [false, true], [48, 32], 1e-3);
}

#[test]
fn the_whole_of_pse() {
    let graph = pse(serde_json::json!({"config": "compact"}));
    for frozen in [[false, false], [false, true], [true, true]] {
        check(&graph, &native(Precision::F32)[..1], frozen, [192, 160], 2e-2);
    }
}

/// Rounding tips some ReLUs, so the gradients are compared by their directions.
fn check_bf16(graph: &Graph, frozen_norm: bool, [width, height]: [u32; 2], least_cosine: f32) {
    // A word holds two images, so one is left over.
    let images = [1, 3, 3].map(|channels| picture(width, height, channels));
    let expected = gradients(graph, native(Precision::F32)[0], [false, frozen_norm], &images);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    for engine in native(Precision::Bf16) {
        let found = gradients(graph, engine, [false, frozen_norm], &images);
        for ((name, a), (_, b)) in found.iter().zip(&expected).filter(|((_, a), _)| a.len() >= 64) {
            let cosine = dot(a, b) / (dot(a, a) * dot(b, b)).sqrt();
            assert!(!name.ends_with("weight") || cosine > least_cosine, "{engine:?} {name}: {cosine}");
        }
    }
}

/// With batch statistics, a deep network of random weights would magnify the rounding beyond all likeness.
#[test]
fn the_whole_of_pse_in_bf16() {
    check_bf16(&pse(serde_json::json!({"config": "compact"})), true, [96, 64], 0.85);
}

fn every_kind_of_layer() -> Graph {
    let mut graph = Graph::new(8);
    let g = &mut graph;
    let x = g.conv_relu(Graph::INPUT, Conv::new("stem", 8, 7).stride(2));
    let x = g.pool(x, Pool::sliding(3, 3).stride(2).max());
    let (part, blocks, strip) =
        (g.slice(x, 4, 4), g.pool(x, Pool::blocks(2)), g.pool(x, Pool::sliding(1, 5)));
    let parts = [
        g.conv(part, Conv::new("grouped", 4, 3).groups(2)),
        g.upsample(blocks, 2),
        g.conv_in_bins(strip, [3, 5], Conv::new("bins", 4, 3)),
        g.conv_in_bins(x, [usize::MAX, 1], Conv::new("rows", 4, 1)),
    ];
    let joined = g.concat(&parts);
    let points = g.conv_relu(joined, Conv::new("points", 12, 2));
    let (sigmas, weights) = (g.sigma(points), g.conv(x, Conv::new("weights", 16, 1)));
    let mixed = g.mix(sigmas, weights);
    let pooled = g.pool(mixed, Pool::blocks(2));
    let unfolded = g.unfold(pooled);
    let joined = g.concat(&[unfolded, mixed]);
    let head = g.conv(joined, Conv::new("head", 8, 1).with_bias());
    let sum = g.add_relu(head, x);
    let maps = g.shuffle(sum);
    g.output(maps);
    graph
}

#[test]
fn every_kind_of_layer_on_the_cpu() {
    for frozen_norm in [false, true] {
        check(&every_kind_of_layer(), &native(Precision::F32), [false, frozen_norm], [48, 32], 1e-3);
        check_bf16(&every_kind_of_layer(), frozen_norm, [48, 32], 0.9);
    }
}

#[cfg(feature = "wgpu")]
#[test]
#[ignore = "needs a GPU adapter, if only a software one"]
fn every_kind_of_layer_on_the_gpu() {
    for frozen_norm in [false, true] {
        let gpu = Engine { device: crate::Device::Gpu, ..STOCK };
        check(&every_kind_of_layer(), &[gpu], [false, frozen_norm], [48, 32], 1e-3);
    }
}
