//! The executors against the outputs of the PyTorch reference, which are not in the repository.

use safetensors::SafeTensors;
use scenetext::ndarray::{ArrayView3, Axis, concatenate};
use scenetext::post::KernelMaps;
use scenetext::{Executor, InstructionSet, Kind, Options, Precision, Pse, Sigma, UnetGcn, Weights};

#[allow(dead_code, reason = "its `main` is not run")]
#[path = "../../../examples/import_checkpoint.rs"]
mod import_checkpoint;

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
    // The built-in `pse` and `sigma` have been trained further since.
    let first = |name: &str| {
        let net = import_checkpoint::converted(
            &std::fs::read(format!("{CHECKPOINTS}/{name}.safetensors")).unwrap(),
        );
        Weights::from_parts(name, r#"{"config": "compact"}"#, &[("net", &net.unwrap())]).unwrap()
    };
    let pse = options
        .clone()
        .with_weights(Kind::Pse.calibrate(&first("pse"), std::slice::from_ref(&image)).unwrap());
    let sigma = options.clone().with_weights(first("sigma"));
    let errors = [
        of_head("pse", Pse::new(&pse).unwrap().maps(&image).unwrap()),
        of_head("sigma", Sigma::new(&sigma).unwrap().maps(&image).unwrap()),
        error("unet.maps", UnetGcn::new(options).unwrap().maps(&image).unwrap().view()),
    ];
    println!("{errors:?}");
    errors.into_iter().fold(0.0, f32::max)
}

#[test]
#[ignore = "needs ../shared"]
fn every_native_kernel_set_matches() {
    for (set, precision) in InstructionSet::available() {
        // The weights of `sigma` are not calibrated here.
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
