//! The executors against the outputs of the PyTorch reference, which are not in the repository.

use safetensors::SafeTensors;
use scenetext::ndarray::{ArrayView3, Axis, concatenate};
use scenetext::net::available;
use scenetext::{Executor, Options, Precision, Pse};

const CHECKPOINTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/checkpoints");

/// The greatest difference from the reference, over the logits and the directions.
fn greatest_error(options: &Options) -> f32 {
    let image = scenetext::open(format!("{CHECKPOINTS}/golden.png")).unwrap();
    let bytes = std::fs::read(format!("{CHECKPOINTS}/golden.safetensors")).unwrap();
    let golden = SafeTensors::deserialize(&bytes).unwrap();
    let error = |name: &str, found: ArrayView3<'_, f32>| {
        let expected = golden.tensor(name).unwrap();
        assert_eq!(found.shape(), &expected.shape()[1..]);
        let expected = expected.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
        found.iter().zip(expected).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap()
    };
    let maps = Pse::new(options).unwrap().maps(&image).unwrap();
    let kernels = concatenate(Axis(0), &[maps.words(), maps.lines()]).unwrap();
    error("pse.kernels", kernels.view()).max(error("pse.direction", maps.direction()))
}

#[test]
#[ignore = "needs ../shared"]
fn every_native_kernel_set_matches() {
    for (set, precision) in available() {
        let error =
            greatest_error(&Options::default().with_max_instruction_set(set).with_precision(precision));
        println!("{set} {precision}: {error}");
        assert!(error < if precision == Precision::F32 { 0.01 } else { 0.5 }, "{set} {precision}: {error}");
    }
}

#[test]
#[ignore = "needs ../shared and the feature burn"]
fn burn_matches() {
    let error = greatest_error(&Options::default().with_executor(Executor::Burn));
    println!("burn: {error}");
    assert!(error < 0.01, "{error}");
}
