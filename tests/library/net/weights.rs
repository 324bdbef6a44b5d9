//! Weight files, whole and otherwise.

use std::collections::HashMap;

use safetensors::tensor::{Dtype, SafeTensors, TensorView};
use scenetext::{Detector, Error, Kind, Options, Precision, Pse, Weights};

use crate::common;
use crate::common::Sheet;

fn shipped() -> Vec<u8> {
    Pse::pretrained_weights().unwrap().as_bytes().to_vec()
}

fn metadata() -> HashMap<String, String> {
    SafeTensors::read_metadata(&shipped()).unwrap().1.metadata().clone().unwrap()
}

/// The shipped network as a plain state dict, after `change` has had its tensors.
fn state_dict(change: impl FnOnce(&mut HashMap<String, TensorView<'_>>)) -> Vec<u8> {
    let bytes = shipped();
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors().into_iter();
    let mut tensors = tensors.map(|(name, tensor)| (name["net.".len()..].to_owned(), tensor)).collect();
    change(&mut tensors);
    safetensors::serialize(tensors, None).unwrap()
}

fn made(detector: &str, config: &str, net: &[u8]) -> Vec<u8> {
    Weights::from_parts(detector, config, &[("net", net)]).unwrap().as_bytes().to_vec()
}

/// The error from a file of these bytes, which must name the file.
fn error(bytes: &[u8]) -> Error {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tuned.safetensors");
    std::fs::write(&path, bytes).unwrap();
    let error = Weights::open(&path)
        .and_then(|weights| Pse::new(&Options::default().with_weights(weights)))
        .unwrap_err();
    assert!(error.to_string().starts_with(&format!("{}: ", path.display())), "{error}");
    error
}

#[track_caller]
fn assert_says(bytes: &[u8], cause: &str) {
    let message = error(bytes).to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_huge_file_is_refused_by_its_length() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(3 << 30).unwrap();
    let message = Weights::open(file.path()).unwrap_err().to_string();
    assert!(message.contains("2 GB") && message.contains(&*file.path().to_string_lossy()), "{message}");
}

#[test]
fn damage_is_found_wherever_it_is() {
    let whole = shipped();
    assert_says(&[], "empty");
    assert_says(b"<html>404</html>", "damaged");
    assert_says(&whole[..100], "cut short");
    assert_says(&whole[..whole.len() - 1], "cut short");
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    assert_says(&flipped, "checksum");
}

#[test]
fn a_plain_state_dict_is_not_taken_for_ours() {
    assert_says(&state_dict(|_| ()), "no `format_version`");
}

#[test]
fn another_detectors_weights_are_refused() {
    let error = error(&made("sigma", "{}", &state_dict(|_| ())));
    assert!(
        matches!(error.cause(), Error::WrongDetector { found, expected, .. } if found == "sigma" && expected == "pse")
    );
}

#[test]
fn a_newer_format_is_refused() {
    let (bytes, mut fields) = (shipped(), metadata());
    fields.insert("format_version".into(), "99".into());
    let newer =
        safetensors::serialize(SafeTensors::deserialize(&bytes).unwrap().tensors(), Some(fields)).unwrap();
    assert!(matches!(error(&newer).cause(), Error::NewerFormat { found: 99, .. }));
}

#[test]
fn tensors_must_fit_the_config() {
    static NANS: [u8; 26 * 4] = [0xff; 26 * 4];
    let (config, net) = (&metadata()["config"], state_dict(|_| ()));
    assert_says(
        &made("pse", config, &state_dict(|net| drop(net.remove("head.out.bias")))),
        "no tensor `net.head.out.bias`",
    );
    let nans = state_dict(|net| {
        drop(net.insert("head.out.bias".into(), TensorView::new(Dtype::F32, vec![26], &NANS).unwrap()))
    });
    assert_says(&made("pse", config, &nans), "not finite");
    assert_says(&made("pse", &config.replace("[16,32]", "[16,48]"), &net), "its config needs [48, 16, 3, 3]");
    assert_says(&made("pse", &config.replace("\"scales\":4", "\"scales\":0"), &net), "make no network");
    assert_says(&made("pse", "[]", &net), "config can't be read");
}

#[test]
fn other_parts_and_int8_scales_have_room() {
    let scale = state_dict(|net| {
        net.insert(
            "head.out.input_scale".into(),
            TensorView::new(Dtype::F32, vec![1], &[0, 0, 128, 63]).unwrap(),
        );
    });
    let other =
        safetensors::serialize([("table", TensorView::new(Dtype::I8, vec![2], &[1, 2]).unwrap())], None)
            .unwrap();
    let weights =
        Weights::from_parts("pse", &metadata()["config"], &[("net", &scale), ("other", &other)]).unwrap();
    assert_eq!(
        SafeTensors::deserialize(weights.as_bytes()).unwrap().tensor("other.table").unwrap().data(),
        [1, 2]
    );

    let mut sheet = Sheet::new(200, 80);
    sheet.put("Tickets", 30.0, 30, 25);
    let plain = Weights::from_parts("pse", &metadata()["config"], &[("net", &state_dict(|_| ()))]).unwrap();
    let [found, expected] = [weights, plain].map(|weights| {
        Pse::new(&Options::default().with_weights(weights)).unwrap().detect(&sheet.image()).unwrap()
    });
    assert!(found == expected && !found.is_empty());
}

#[test]
fn weights_without_ranges_run_in_floats_until_they_are_calibrated() {
    let net = state_dict(|tensors| tensors.retain(|name, _| !name.starts_with("ranges.")));
    let plain = Weights::from_bytes(made("pse", &metadata()["config"], &net)).unwrap();
    let image = scenetext::open(common::SHOP).unwrap();
    let logits = |weights: &Weights, precision| {
        let options = Options::default().with_weights(weights.clone()).with_precision(precision);
        Pse::new(&options).unwrap().maps(&image).unwrap().words().to_owned()
    };
    assert!(!plain.is_general() && Pse::pretrained_weights().unwrap().is_general());
    let floats = logits(&plain, Precision::Bf16);
    assert!(logits(&plain, Precision::Auto) == floats);

    let calibrated =
        Kind::Pse.calibrate(&plain.with_general(true).unwrap(), std::slice::from_ref(&image)).unwrap();
    assert!(calibrated.is_general() && logits(&calibrated, Precision::Bf16) == floats);
    let error = ((logits(&calibrated, Precision::Auto) - &floats).pow2().sum() / floats.pow2().sum()).sqrt();
    let has_int8 = scenetext::InstructionSet::available().iter().any(|unit| unit.1 == Precision::Int8);
    assert!(error < 0.02 && (error > 0.0) == has_int8, "{error}");
}
