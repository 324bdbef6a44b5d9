//! Every executor and every kernel that this machine can run, against a naive interpreter.

use ndarray::Array3;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::naive::{naive, picture, tensors};
use super::*;
use crate::{Error, Image};

/// As fractions of the largest value. The worst errors in these tests are 1.38% and 1.79%.
const BF16_TOLERANCE: f32 = 0.017;
const INT8_TOLERANCE: f32 = 0.02;
/// σ magnifies the rounding of its input, and the places of an unfolded map share one scale.
const COARSE_INT8_TOLERANCE: f32 = 0.08;

/// Checks every engine on a graph whose first layer widens the input to `channels`.
fn check(image: &Image<'_>, alignment: usize, channels: usize, build: impl FnOnce(&mut Graph, Node) -> Node) {
    let mut graph = Graph::new(alignment);
    let x = graph.conv(Graph::INPUT, Conv::new("widen", channels, 3).with_bias());
    let y = build(&mut graph, x);
    graph.output(y);
    check_graph(&graph, image, 2e-5);
}

/// `tolerance` is for f32, as a fraction of the largest value.
fn check_graph(graph: &Graph, image: &Image<'_>, tolerance: f32) {
    let expected = naive(graph, image).remove(0);
    let largest = expected.fold(1.0_f32, |largest, value| largest.max(value.abs()));
    let native = InstructionSet::available().into_iter().map(|(set, precision)| Engine {
        precision,
        cap: Some(set),
        ..Engine::default()
    });
    let burn = cfg!(feature = "burn").then_some(Engine {
        executor: Executor::Burn,
        precision: Precision::F32,
        ..Engine::default()
    });
    let has_bins = graph.layers.iter().any(|layer| matches!(layer.op, Op::Bins(_)));
    let is_coarse = graph.layers.iter().any(|layer| matches!(layer.op, Op::Sigma | Op::Unfold));
    // A tiny image alone would not show the ranges that its padding reaches.
    let ranges = cpu::ranges(graph, &tensors, &[image.clone(), picture(16, 16, 3)]).unwrap();
    let mut quantized: Option<Array3<f32>> = None;
    let can_run = |engine: &Engine| !(has_bins || engine.precision == Precision::Int8 && ranges.is_empty());
    for engine in native.filter(can_run).chain(burn) {
        let network = engine.load(graph.clone(), &cpu::with_ranges(&tensors, &ranges)).unwrap();
        // A larger image first, so that the buffers hold stale values wherever a kernel might stray.
        network.run(&picture(image.width + 5, image.height + 3, 3)).unwrap();
        let found = network.run(image).unwrap().remove(0);
        assert_eq!(found.dim(), expected.dim(), "{engine:?}");
        let in_int8 = engine.precision == Precision::Int8;
        let tolerance = match engine.precision {
            Precision::Int8 if is_coarse => COARSE_INT8_TOLERANCE,
            Precision::Int8 => INT8_TOLERANCE,
            Precision::Bf16 => BF16_TOLERANCE,
            _ => tolerance,
        } * largest;
        // σ is worked out in floats, whose square roots differ from one instruction set to the next.
        if in_int8 && graph.input() == Input::Rgb {
            assert!(
                found == *quantized.get_or_insert(found.clone()),
                "{engine:?} differs from the first int8 microkernel"
            );
        }
        for ((at, found), expected) in found.indexed_iter().zip(&expected) {
            assert!((found - expected).abs() <= tolerance, "{engine:?} at {at:?}: {found} for {expected}");
        }
    }
}

/// Sizes below, on and above the tiles of 5, 6 and 8 pixels, the strips of 8 tiles, and the runs of 64.
fn pictures() -> impl Strategy<Value = Image<'static>> {
    let widths = prop_oneof![1..=9_u32, select(vec![15, 16, 17, 39, 40, 41, 47, 48, 49, 63, 64, 65])];
    (widths, 1..=9_u32, select(vec![1, 3]))
        .prop_map(|(width, height, channels)| picture(width, height, channels))
}

/// Counts below, on and above the blocks of 8, 16 and 32 channels.
fn channels() -> impl Strategy<Value = usize> {
    select(vec![1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 48, 65])
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn dense_convolution(image in pictures(), inputs in channels(), outputs in channels(), size in select(vec![1, 3]), stride in 1..=2_usize, relu: bool) {
        check(&image, 1, inputs, |g, x| {
            let conv = Conv::new("conv", outputs, size).stride(stride);
            if relu { g.conv_relu(x, conv) } else { g.conv(x, conv) }
        });
    }

    #[test]
    fn patch_convolution_of_the_input(image in pictures(), outputs in channels(), alignment in select(vec![4, 32])) {
        let mut graph = Graph::new(alignment);
        let y = graph.conv_relu(Graph::INPUT, Conv::new("stem", outputs, 4).stride(4));
        graph.output(y);
        check_graph(&graph, &image, 2e-5);
    }

    #[test]
    fn grouped_convolution_of_a_slice(image in pictures(), groups in 2..=5_usize, start in select(vec![0, 16]), stride in 1..=2_usize) {
        check(&image, 1, 16 * groups + 16, |g, x| {
            let part = g.slice(x, start, 16 * groups);
            g.conv_relu(part, Conv::new("conv", 16 * groups, 3).groups(groups).stride(stride))
        });
    }

    #[test]
    fn convolution_of_joined_inputs_with_a_residual(image in pictures(), first in channels(), second in channels(), size in select(vec![1, 3])) {
        check(&image, 1, first, |g, x| {
            let other = g.conv_relu(x, Conv::new("other", second, 1));
            let joined = g.concat(&[other, x, Graph::INPUT]);
            let y = g.conv(joined, Conv::new("conv", first, size));
            g.add_relu(x, y)
        });
    }

    #[test]
    fn pooled_and_upsampled_addend(image in pictures(), count in channels(), side in select(vec![2, 4]), fused: bool) {
        check(&image, 1, count, |g, x| {
            let pooled = g.pool(x, Pool::blocks(side));
            let upsampled = g.upsample(pooled, side);
            let base = if fused { g.conv(x, Conv::new("conv", count, 1)) } else { x };
            g.add(upsampled, base)
        });
    }

    #[test]
    fn strip_pools_and_a_sum_after_relu(image in pictures(), count in channels(), length in select(vec![3, 15])) {
        check(&image, 1, count, |g, x| {
            let (row, column) = (g.pool(x, Pool::sliding(1, length)), g.pool(x, Pool::sliding(length, 1)));
            let (row, column) = (g.relu(row), g.relu(column));
            g.add(row, column)
        });
    }

    #[test]
    fn max_and_strided_pools(image in pictures(), count in channels(), pool in select(vec![Pool::blocks(2), Pool::sliding(3, 3).stride(2)]), max: bool) {
        check(&image, 2, count, |g, x| g.pool(x, if max { pool.max() } else { pool }));
    }

    #[cfg(feature = "burn")]
    #[test]
    fn convolution_in_bins(image in pictures(), bins in select(vec![[18, 18], [3, 10], [usize::MAX, 1], [1, usize::MAX]])) {
        check(&image, 1, 8, |g, x| g.conv_in_bins(x, bins, Conv::new("conv", 8, 3)));
    }

    #[test]
    fn sigma_of_the_input_and_of_a_convolution(image in pictures(), points in select(vec![1, 8, 16, 17, 48]), brightness: bool) {
        let mut graph = Graph::of(Input::Sigma(brightness), 4);
        let x = graph.conv_relu(Graph::INPUT, Conv::new("conv", 3 * points, 3));
        let y = graph.sigma(x);
        graph.output(y);
        check_graph(&graph, &image, 2e-4);
    }

    #[test]
    fn upsampled_and_unfolded_maps_in_a_join(image in pictures(), count in channels()) {
        check(&image, 2, count, |g, x| {
            let pooled = g.pool(x, Pool::blocks(2));
            let (dropped, upsampled) = (g.dropout(pooled), g.upsample(pooled, 2));
            let places = g.conv(dropped, Conv::new("places", 4 * 32, 1));
            let parts = [g.unfold(places), upsampled, x];
            let joined = g.concat(&parts);
            g.conv(joined, Conv::new("conv", 16, 3))
        });
    }

    #[test]
    fn cells_mixed_along_their_rows(width in 1..=11_u32, height in 1..=9_u32, count in channels()) {
        check(&picture(width, height, 3), 1, count, |g, x| {
            let weights = g.conv(x, Conv::new("weights", 16, 1));
            g.mix(x, weights)
        });
    }

    #[test]
    fn padded_input_and_shuffled_output(image in pictures(), maps in 1..=6_usize, alignment in select(vec![2, 8])) {
        check(&image, alignment, 16, |g, x| {
            let head = g.conv(x, Conv::new("head", 4 * maps + 2, 3).stride(2).with_bias());
            let logits = g.slice(head, 2, 4 * maps);
            g.shuffle(logits)
        });
    }
}

#[test]
fn the_processors_own_instruction_set_is_among_those_tested() {
    let sets: Vec<_> = InstructionSet::available().into_iter().map(|(set, _)| set).collect();
    assert_eq!(sets.last(), Some(&InstructionSet::Portable));
    assert_eq!(sets.contains(&InstructionSet::Neon), cfg!(target_arch = "aarch64"));
    #[cfg(target_arch = "x86_64")]
    assert_eq!(sets.contains(&InstructionSet::Avx2), is_x86_feature_detected!("avx2"));
}

#[test]
fn values_are_fed_as_an_image_is() {
    let image = picture(7, 5, 3);
    let values = Array3::from_shape_fn((5, 7, 3), |(y, x, c)| Graph::input_value(image.row(y)[3 * x + c]));
    for executor in
        [Executor::Native, Executor::Burn].into_iter().take(1 + usize::from(cfg!(feature = "burn")))
    {
        let output = |input, feed| {
            let mut graph = Graph::of(input, 1);
            let y = graph.conv(Graph::INPUT, Conv::new("conv", 5, 3));
            graph.output(y);
            let engine = Engine { executor, precision: Precision::F32, ..Engine::default() };
            engine.load(graph, &tensors).unwrap().feed(feed).unwrap().remove(0)
        };
        let difference =
            output(Input::Values(3), Feed::Values(values.view())) - output(Input::Rgb, Feed::Image(&image));
        assert!(difference.iter().all(|error| error.abs() < 1e-5));
    }
}

#[test]
fn int8_that_is_not_possible_is_an_error_that_says_why() {
    let refusal = |input, engine: Engine| {
        let mut graph = Graph::of(input, 1);
        let y = graph.conv(Graph::INPUT, Conv::new("conv", 16, 3));
        graph.output(y);
        let uncalibrated = |name: &str, shape: &[usize]| {
            if name.starts_with(cpu::RANGES) { Err(Error::Empty) } else { tensors(name, shape) }
        };
        Engine { precision: Precision::Int8, ..engine }.load(graph, &uncalibrated).err().unwrap().to_string()
    };
    let usual = Engine::default();
    assert!(
        refusal(Input::Rgb, Engine { cap: Some(InstructionSet::Portable), ..usual }).contains("processor")
    );
    assert!(refusal(Input::Rgb, Engine { executor: Executor::Burn, ..usual }).contains("burn"));
    if InstructionSet::available().iter().any(|&(_, precision)| precision == Precision::Int8) {
        assert!(refusal(Input::Rgb, usual).contains("not calibrated"));
        assert!(refusal(Input::Values(3), usual).contains("need floats"));
    }
}

#[test]
fn a_layer_without_a_kernel_is_an_error() {
    let mut graph = Graph::new(1);
    let y = graph.conv(Graph::INPUT, Conv::new("conv", 16, 7));
    graph.output(y);
    assert!(matches!(Engine::default().load(graph, &tensors), Err(Error::Network(_))));
}
