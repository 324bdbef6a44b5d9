//! Runs whose labels, settings or place change, and labels that the first weights made.

use std::fs;

use scenetext::geometry::Rect;
use scenetext::train::{Run, Source, Start};
use scenetext::{Detector, Kind, Pse, Sigma, Word};
use serde_json::{Value, json};

use crate::runs::{detector, pictures, settings, sheets, train, until};

#[test]
fn changed_labels_are_noticed_and_the_first_weights_can_win_again() {
    let folder = tempfile::tempdir().unwrap();
    let (set, run) = (folder.path().join("set"), folder.path().join("run"));
    sheets(&set, |_, number| vec![number]);
    let numbers = settings(&folder, "rate = 3e-4").with_synthetic(0.0).with_steps(200);
    assert!(train(&folder, "run", numbers).unwrap().best().unwrap().step() > 0);
    assert!(Run::resume(&run, |saved| saved).unwrap().notes().iter().all(|note| !note.contains("again")));

    sheets(&set, |line, number| vec![line, number]);
    let resumed = Run::resume(&run, |saved| saved).unwrap();
    assert!(resumed.notes().iter().any(|note| note.contains("have changed")), "{:?}", resumed.notes());
    let outcome = until(Ok(resumed), 0).unwrap();
    assert!(outcome.weights().as_bytes() == Pse::pretrained_weights().unwrap().as_bytes());
}

#[test]
fn a_setting_that_was_edited_in_the_file_is_named() {
    let folder = pictures();
    train(&folder, "run", settings(&folder, "").with_steps(1)).unwrap();
    let file = folder.path().join("run/settings.toml");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("crop = 128", "crop = 192")).unwrap();
    let error = Run::resume(folder.path().join("run"), |saved| saved).unwrap_err();
    assert!(error.to_string().contains("`crop`"), "{error}");
}

#[test]
fn a_run_that_moved_with_its_pictures_and_lost_its_weights_goes_on() {
    let (folder, other) = (pictures(), tempfile::tempdir().unwrap());
    until(Run::create(folder.path().join("run"), settings(&folder, "").with_steps(3)), 1).unwrap();
    for name in ["run", "set"] {
        fs::rename(folder.path().join(name), other.path().join(name)).unwrap();
    }
    let weights = other.path().join("run/weights.safetensors");
    fs::remove_file(&weights).unwrap();
    let run = Run::resume(other.path().join("run"), |saved| saved).unwrap();
    assert!(weights.exists() && run.notes().iter().any(|note| note.contains("is gone")));
    assert!(until(Ok(run), 9).unwrap().is_finished());
}

#[test]
fn correcting_a_few_pre_labelled_pictures_ends_in_better_weights() {
    let folder = tempfile::tempdir().unwrap();
    let set = folder.path().join("set");
    let (unseen, first) = (sheets(&set, |_, _| Vec::new()), Pse::pretrained().unwrap());
    // In three pictures, the outlines are made much higher.
    let row = |i: usize| {
        let found = first.detect(&scenetext::open(set.join(format!("{i}.png"))).unwrap()).unwrap();
        let label = |word: &Word| {
            let (own, mut corners) = (word.bounds(), word.polygon());
            if i < 3 {
                let higher =
                    Rect::new(own.left(), own.top() - 0.6 * own.height(), own.width(), 2.2 * own.height());
                corners = higher.corners().into();
            }
            json!({"points": Vec::from_iter(corners.into_iter().map(<[f32; 2]>::from))})
        };
        format!("{i}.png\t{}\n", Value::from_iter(found.words().map(label)))
    };
    fs::write(set.join("labels.txt"), String::from_iter((0..8).map(row))).unwrap();

    let settings = settings(&folder, "rate = 3e-4").with_synthetic(0.0).with_steps(100);
    let run = Run::create(folder.path().join("run"), settings).unwrap();
    assert!(run.notes().iter().any(|note| note.contains("5 of 8")), "{:?}", run.notes());
    let outcome = until(Ok(run), 999).unwrap();
    assert!(outcome.best().unwrap().f() > outcome.checks()[0].f() + 0.3, "{:?}", outcome.checks());
    let highest = |detector: &Pse| {
        let found = detector.detect(&unseen.image()).unwrap();
        found.words().map(|word| word.bounds().height()).fold(0.0, f32::max)
    };
    assert!(highest(&detector(outcome.weights())) > 1.3 * highest(&first));
}

#[test]
fn the_detector_is_that_of_the_first_weights() {
    let folder = pictures();
    let file = folder.path().join("sigma.safetensors");
    fs::write(&file, Sigma::pretrained_weights().unwrap().as_bytes()).unwrap();
    let settings = settings(&folder, "").with_start(Start::File(file)).with_steps(1);
    assert_eq!(train(&folder, "run", settings.clone()).unwrap().weights().detector(), "sigma");
    assert!(train(&folder, "other", settings.with_detector(Kind::Pse)).is_err());
}

#[test]
fn every_bad_picture_is_named() {
    let folder = pictures();
    let bad = ["000002.jpg", "000007.jpg"];
    bad.iter().for_each(|name| fs::write(folder.path().join("set/images").join(name), b"").unwrap());
    let settings = settings(&folder, "").with_labels([Source::from(folder.path().join("set"))]);
    let error = Run::create(folder.path().join("run"), settings).unwrap_err().to_string();
    assert!(bad.iter().all(|name| error.contains(name)), "{error}");
}
