//! Exported models in ONNX Runtime, which `tests/onnx_maps.py` runs.

use std::process::Command;

use scenetext::image::imageops::crop_imm;
use scenetext::ndarray::{Axis, concatenate};
use scenetext::{Image, Kind, Options, Precision, Pse, Sigma};

use crate::common;

#[test]
#[ignore = "needs a Python with onnx, onnxruntime and pillow, named by PYTHON"]
fn onnx_runtime_gives_the_same_maps_at_any_size() {
    let (folder, shop) = (tempfile::tempdir().unwrap(), scenetext::open(common::SHOP).unwrap().to_rgb8());
    let [model, file] = ["model.onnx", "picture.png"].map(|name| folder.path().join(name));
    let options = Options::default().with_precision(Precision::F32);
    for kind in [Kind::Pse, Kind::Sigma] {
        std::fs::write(&model, kind.to_onnx(None).unwrap()).unwrap();
        for (width, height) in [(256, 128), (333, 161), (5, 3)] {
            let picture = crop_imm(&shop, 100, 40, width, height).to_image();
            picture.save(&file).unwrap();
            let image = Image::try_from(&picture).unwrap();
            let maps = match kind {
                Kind::Pse => Pse::new(&options).unwrap().maps(&image).unwrap(),
                _ => Sigma::new(&options).unwrap().maps(&image).unwrap(),
            };
            let logits = concatenate(Axis(0), &[maps.words(), maps.lines()]).unwrap();
            let ours = Vec::from_iter(logits.iter().chain(maps.direction()).copied());

            let mut python = Command::new(std::env::var_os("PYTHON").unwrap_or("python3".into()));
            let output = python.arg("tests/onnx_maps.py").args([&model, &file]).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            let theirs =
                Vec::from_iter(output.stdout.as_chunks().0.iter().map(|&bytes| f32::from_ne_bytes(bytes)));
            let error = ours.iter().zip(&theirs).map(|(a, b)| (a - b).abs()).max_by(f32::total_cmp).unwrap();
            println!("{kind} {width}×{height}: {error}");
            assert!(ours.len() == theirs.len() && error < 0.005);
        }
    }
}
