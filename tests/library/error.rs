//! Errors keep the errors of other libraries that lie behind them.

use std::error::Error as StdError;
use std::{fs, io, iter};

use scenetext::dataset::Format;
use scenetext::image::ImageError;
use scenetext::{Error, Weights};

use crate::common::NOTICE;

#[track_caller]
fn source<T: StdError + 'static>(error: &Error) -> &T {
    let mut chain = iter::successors(error.source(), |&link| link.source());
    chain.find_map(|link| link.downcast_ref()).unwrap_or_else(|| panic!("it is not behind {error:?}"))
}

#[test]
fn a_missing_file_has_its_io_error_and_says_it_once() {
    let error = scenetext::open("missing.png").unwrap_err();
    let cause = source::<io::Error>(&error);
    assert_eq!(cause.kind(), io::ErrorKind::NotFound);
    assert_eq!(error.to_string(), format!("missing.png: {cause}"));
}

#[test]
fn a_damaged_image_has_its_decoder_s_error() {
    let bytes = fs::read(NOTICE).unwrap();
    let error = scenetext::decode(&bytes[..bytes.len() / 2]).unwrap_err();
    let cause = source::<ImageError>(&error).to_string();
    assert!(matches!(&error, Error::DamagedImage(reason) if reason.contains(&cause)), "{error:?}");
    assert_eq!(error.to_string(), format!("the image is damaged: {cause}"));
}

#[test]
fn broken_labels_have_their_parser_s_error() {
    let error = Format::Coco.parse("{\n\"images\": [", "a.json").unwrap_err();
    assert!(source::<serde_json::Error>(&error).is_eof());
    assert!(matches!(error.cause(), Error::InvalidLabels(reason) if reason.starts_with("line 2: not coco")));
    source::<roxmltree::Error>(&Format::Page.parse("<PcGts>", "a.xml").unwrap_err());
}

#[test]
fn broken_weights_have_the_error_of_safetensors() {
    source::<safetensors::SafeTensorError>(&Weights::from_bytes(vec![0xff; 64]).unwrap_err());
}
