//! The executors against the outputs of the PyTorch reference, which are not in the repository.

use safetensors::SafeTensors;
use scenetext::ndarray::{ArrayView3, Axis, concatenate};
use scenetext::post::KernelMaps;
use scenetext::{Executor, InstructionSet, Kind, Options, Precision, Pse, Sigma, UnetGcn, Weights};

const CHECKPOINTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/checkpoints");

/// The greatest difference from the reference, over all the maps of three networks.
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
    let of_head = |name: &str, maps: KernelMaps| {
        let kernels = concatenate(Axis(0), &[maps.words(), maps.lines()]).unwrap();
        error(&format!("{name}.kernels"), kernels.view())
            .max(error(&format!("{name}.direction"), maps.direction()))
    };
    // The built-in `pse` has been trained further since.
    let net = std::fs::read(format!("{CHECKPOINTS}/pse.safetensors")).unwrap();
    let first = Weights::from_parts("pse", r#"{"config": "compact"}"#, &[("net", &net)]).unwrap();
    let first = Kind::Pse.calibrate(&first, std::slice::from_ref(&image)).unwrap();
    let errors = [
        of_head("pse", Pse::new(&options.clone().with_weights(first)).unwrap().maps(&image).unwrap()),
        of_head("sigma", Sigma::new(options).unwrap().maps(&image).unwrap()),
        error("unet.maps", UnetGcn::new(options).unwrap().maps(&image).unwrap().view()),
    ];
    println!("{errors:?}");
    errors.into_iter().fold(0.0, f32::max)
}

#[test]
#[ignore = "needs ../shared"]
fn every_native_kernel_set_matches() {
    for (set, precision) in InstructionSet::available() {
        // Only the weights of `pse` are calibrated here.
        let precision = if precision == Precision::Int8 { Precision::Auto } else { precision };
        let error =
            greatest_error(&Options::default().with_max_instruction_set(set).with_precision(precision));
        println!("{set} {precision}: {error}");
        assert!(error < if precision == Precision::F32 { 0.01 } else { 1.0 }, "{set} {precision}: {error}");
    }
}

#[test]
#[ignore = "needs ../shared and the feature burn"]
fn burn_matches() {
    let error = greatest_error(&Options::default().with_executor(Executor::Burn));
    println!("burn: {error}");
    assert!(error < 0.01, "{error}");
}
