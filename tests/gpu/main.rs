//! Detection and training on wgpu. A software adapter, such as Mesa's lavapipe, will do.

#[path = "../common/mod.rs"]
mod common;

use common::{NOTICE, SHOP};
use rayon::prelude::*;
use scenetext::{Device, Kind, Level, Options, Precision};

#[test]
#[ignore = "needs a GPU adapter, if only a software one"]
fn the_gpu_and_the_cpu_find_the_same_regions() {
    find_the_same(Kind::Pse, 0..5);
    [Kind::UnetGcn, Kind::Sigma, Kind::SiftResnet].into_iter().for_each(|kind| find_the_same(kind, 0..1));
}

fn find_the_same(kind: Kind, which: std::ops::Range<usize>) {
    // The precision is also that of the proposal network, which chooses the windows.
    let options = Options::default().with_precision(Precision::F32);
    let [cpu, gpu] =
        [Device::Cpu, Device::Gpu].map(|device| kind.build(&options.clone().with_device(device)).unwrap());
    let shop = scenetext::open(SHOP).unwrap().to_rgb8();
    // Pictures that differ and are padded to one size, so that they share batches.
    let parts =
        (0..4).map(|i| scenetext::image::imageops::crop_imm(&shop, 60 * i, 40, 380 - i, 250 + i).to_image());
    let pictures: Vec<_> = parts.chain([scenetext::open(NOTICE).unwrap().to_rgb8()]).collect();
    let compare = |picture: &scenetext::image::RgbImage| {
        let [a, b] = [&gpu, &cpu].map(|detector| detector.detect(&picture.try_into().unwrap()).unwrap());
        assert!(!b.is_empty());
        for [a, b] in [Level::Word, Level::Line].map(|level| [a.regions(level), b.regions(level)]) {
            assert_eq!(a.len(), b.len(), "{kind}");
            for (a, b) in a.into_iter().zip(b) {
                let apart =
                    a.quad().into_iter().zip(b.quad()).map(|(a, b)| (a.x() - b.x()).hypot(a.y() - b.y()));
                assert!(
                    apart.fold(0.0, f32::max) < 1.0 && (a.score() - b.score()).abs() < 0.01,
                    "{kind}: {a:?} {b:?}"
                );
            }
        }
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(5)
        .build()
        .unwrap()
        .install(|| pictures[which].par_iter().for_each(compare));
}

#[cfg(feature = "train")]
#[test]
#[ignore = "needs a GPU adapter, if only a software one"]
fn training_takes_the_same_steps_on_both() {
    use scenetext::train::{Art, Run, Settings, Synth};
    let folder = tempfile::tempdir().unwrap();
    let art = Art::default().with_system_fonts(false);
    Synth::new(&art).unwrap().write(folder.path().join("set"), 3, [128, 128], 1, || ()).unwrap();
    let tuned = ["pse", "unet-gcn", "sigma", "sift-resnet"].map(|detector| (detector, "pretrained"));
    for (detector, start) in tuned.into_iter().chain([("pse", "scratch")]) {
        // The native executor has its channels last, and so drops out other values of `sigma`.
        let executor = if detector == "sigma" { "burn" } else { "native" };
        let losses = [Device::Cpu, Device::Gpu].map(|device| {
            let settings = Settings::from_toml(&format!(
                "crop = 128\nbatch = 2\nsteps = 2\ndetector = '{detector}'\nfrom = '{start}'\nexecutor = '{executor}'"
            ))
            .unwrap();
            let settings = settings
                .with_labels([folder.path().join("set")])
                .with_art(|_| art.clone())
                .with_device(device);
            let (run, mut loss) = (
                Run::create(folder.path().join(format!("{detector}-{start}-{device}")), settings).unwrap(),
                0.0,
            );
            let watch = |progress: &scenetext::train::Progress| {
                loss = progress.loss();
                std::ops::ControlFlow::Continue(())
            };
            assert!(run.train(watch).unwrap().is_finished());
            loss
        });
        assert!((losses[0] / losses[1] - 1.0).abs() < 0.05, "{detector} from {start}: {losses:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn without_an_adapter_the_error_says_so() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_scenetext"));
    for drivers in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"] {
        command.env(drivers, "/nonexistent.json");
    }
    let output = command.args(["detect", "--device", "gpu", SHOP]).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && errors.contains("no usable GPU adapter"), "{errors}");
}
