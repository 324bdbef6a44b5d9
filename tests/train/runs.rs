//! Runs, through the library.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use safetensors::SafeTensors;
use scenetext::train::{Art, Outcome, Run, Settings, Source, Start, Synth};
use scenetext::{Detector, Error, Kind, Level, Options, Pse, Result, Weights};
use tempfile::TempDir;

use crate::common;
use crate::common::Sheet;

/// A folder whose `set` has synthetic pictures.
pub fn pictures() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let synth = Synth::new(&Art::default().with_system_fonts(false)).unwrap();
    synth.write(folder.path().join("set"), 10, [320, 240], 1, || ()).unwrap();
    folder
}

pub fn settings(folder: &TempDir, more: &str) -> Settings {
    let settings = Settings::from_toml(&format!("crop = 128\nbatch = 4\n{more}")).unwrap();
    settings.with_art(|art| art.with_system_fonts(false)).with_labels([folder.path().join("set")])
}

pub fn until(run: Result<Run>, step: u32) -> Result<Outcome> {
    run?.train(
        |progress| if progress.step() < step { ControlFlow::Continue(()) } else { ControlFlow::Break(()) },
    )
}

pub fn train(folder: &TempDir, out: &str, settings: Settings) -> Result<Outcome> {
    until(Run::create(folder.path().join(out), settings), u32::MAX)
}

/// The network's tensors in a run's checkpoint.
fn state(run: &Path) -> Vec<(String, Vec<u8>)> {
    let bytes = fs::read(run.join("checkpoint.safetensors")).unwrap();
    let tensors = SafeTensors::deserialize(&bytes).unwrap().tensors().into_iter();
    let mut tensors: Vec<_> = tensors
        .filter(|(name, _)| !name.starts_with("run."))
        .map(|(name, view)| (name, view.data().to_vec()))
        .collect();
    tensors.sort();
    tensors
}

pub fn detector(weights: &Weights) -> Pse {
    Pse::new(&Options::default().with_weights(weights.clone())).unwrap()
}

#[test]
fn the_seed_decides_the_result_whatever_the_threads_and_stops() {
    let folder = pictures();
    for start in ["pretrained", "scratch"] {
        let settings = settings(&folder, &format!("from = '{start}'")).with_steps(5);
        let run = |name: &str| folder.path().join(format!("{start}-{name}"));
        until(Run::create(run("whole"), settings.clone()), 9).unwrap();
        until(Run::create(run("other"), settings.clone().with_seed(1)), 9).unwrap();
        assert!(!until(Run::create(run("parts"), settings), 2).unwrap().is_finished());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert!(pool.install(|| until(Run::resume(run("parts"), |saved| saved), 9)).unwrap().is_finished());
        assert!(state(&run("whole")) == state(&run("parts")) && state(&run("whole")) != state(&run("other")));
    }
}

#[test]
fn tuning_that_does_harm_keeps_the_first_weights() {
    let folder = pictures();
    let outcome =
        train(&folder, "run", settings(&folder, "rate = 0.01\nhold_out = 0.5").with_steps(8)).unwrap();
    assert!(outcome.checks()[1].f() < outcome.checks()[0].f() && outcome.best().unwrap().step() == 0);
    assert!(
        fs::read(folder.path().join("run/weights.safetensors")).unwrap()
            == Pse::pretrained_weights().unwrap().as_bytes()
    );
}

#[test]
fn a_loss_that_is_not_finite_ends_the_run_and_leaves_weights_that_work() {
    let folder = pictures();
    let error = train(&folder, "run", settings(&folder, "rate = 1e30").with_steps(20)).unwrap_err();
    assert!(matches!(error, Error::Diverged { step: 2..=5, .. }), "{error}");
    let mut sheet = Sheet::new(200, 80);
    sheet.put("Tickets", 30.0, 30, 25);
    let weights = Weights::open(folder.path().join("run/weights.safetensors")).unwrap();
    sheet.assert_found(&detector(&weights).detect(&sheet.image()).unwrap());
    assert!(
        until(Run::resume(folder.path().join("run"), |saved| saved.with_rate(1e-4).with_steps(2)), 9).is_ok()
    );
}

/// Sheets with a line of words and a number, of which `label` gives the labels.
pub fn sheets(folder: &Path, label: impl Fn([u32; 4], [u32; 4]) -> Vec<[u32; 4]>) -> Sheet {
    let sheet = |i: u32| {
        let (mut sheet, top) = (Sheet::new(320, 160), 20 + 3 * i);
        let right = sheet.write(
            ["North Hill Road", "Gates close at ten", "Fresh bread here"][i as usize % 3],
            24.0,
            20,
            top + 20,
        );
        let width = sheet.put(&format!("{}", 4071 + 913 * i), 36.0, 40 + 9 * i, 110);
        (sheet, label([18, top - 1, right - 8, top + 24], [37 + 9 * i, 107, 43 + 9 * i + width, 140]))
    };
    fs::create_dir_all(folder).unwrap();
    let mut text = String::new();
    for (i, (sheet, boxes)) in (0..8).map(sheet).enumerate() {
        sheet.picture.save(folder.join(format!("{i}.png"))).unwrap();
        let region =
            |&[l, t, r, b]: &[u32; 4]| serde_json::json!({"points": [[l, t], [r, t], [r, b], [l, b]]});
        text += &format!("{i}.png\t{}\n", serde_json::Value::from_iter(boxes.iter().map(region)));
    }
    fs::write(folder.join("labels.txt"), text).unwrap();
    sheet(10).0
}

#[test]
fn line_labels_do_not_cost_the_words() {
    let folder = tempfile::tempdir().unwrap();
    let unseen = sheets(&folder.path().join("set"), |line, number| vec![line, number]);
    let run =
        Run::create(folder.path().join("run"), settings(&folder, "").with_synthetic(0.0).with_steps(150))
            .unwrap();
    assert!(run.notes()[0].contains("taken as lines"), "{:?}", run.notes());
    until(Ok(run), 999).unwrap();
    // The checkpoint has the last weights, whether or not they were the best.
    let tuned = detector(&Weights::open(folder.path().join("run/checkpoint.safetensors")).unwrap());
    let found = tuned.maps(&unseen.image()).unwrap().candidates();
    let sure = |score: f32| score > 0.6;
    let counts = [
        found.words().iter().filter(|word| sure(word.score())).count(),
        found.lines().iter().filter(|line| sure(line.score())).count(),
    ];
    assert_eq!(counts, [5, 2]);
}

#[test]
fn without_synthetic_text_only_the_labelled_kind_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let unseen = sheets(&folder.path().join("set"), |_, number| vec![number]);
    let outcome =
        train(&folder, "run", settings(&folder, "rate = 6e-4").with_synthetic(0.0).with_steps(300)).unwrap();
    let found = detector(outcome.weights()).detect(&unseen.image()).unwrap();
    let tops: Vec<_> = found.words().map(|word| word.bounds().top()).collect();
    assert!(matches!(tops[..], [100.0..120.0]), "{tops:?} after {:?}", outcome.checks());
}

#[test]
fn a_large_picture_is_shrunk_with_its_labels() {
    let (folder, mut sheet) = (tempfile::tempdir().unwrap(), Sheet::new(4000, 900));
    let right = 3000 + sheet.put("Exit", 200.0, 3000, 500);
    sheet.picture.save(folder.path().join("a.png")).unwrap();
    fs::write(folder.path().join("a.txt"), format!("2990,490,{right},490,{right},665,2990,665,Exit"))
        .unwrap();
    let settings = settings(&folder, "cache_megabytes = 0").with_labels([folder.path().join("a.txt")]);
    assert_eq!(train(&folder, "run", settings.with_steps(1)).unwrap().checks()[0].f(), 1.0);
}

#[test]
fn held_out_pictures_are_never_trained_on() {
    let folder = pictures();
    let (set, few) = (folder.path().join("set"), folder.path().join("set/few.tsv"));
    let labels = fs::read_to_string(set.join("labels.txt")).unwrap();
    fs::write(&few, labels.split_inclusive('\n').take(3).collect::<String>()).unwrap();
    let both = [
        Source::from(&set),
        Source::from(set.join("lines.tsv")).with_level(Level::Line),
        Source::without_text(common::NOTICE),
    ];
    let run = Run::create(folder.path().join("a"), settings(&folder, "").with_labels(both).with_val([few]))
        .unwrap();
    assert_eq!(run.notes(), ["pictures to train on: 8, held out: 3"]);
    let error = Run::create(folder.path().join("b"), settings(&folder, "").with_val([set])).unwrap_err();
    assert!(error.to_string().contains("none is left"), "{error}");
}

#[test]
fn a_run_is_never_overwritten_and_a_mistake_leaves_no_folder() {
    let folder = pictures();
    let (out, settings) = (folder.path().join("run"), settings(&folder, "").with_steps(1));
    let refusal = |run: Result<Run>, cause: &str| {
        assert!(run.as_ref().unwrap_err().to_string().contains(cause), "{run:?}")
    };
    refusal(Run::resume(&out, |saved| saved), "no run to resume");
    refusal(
        Run::create(&out, settings.clone().with_network("config", "paper").with_start(Start::Pretrained)),
        "from scratch",
    );
    refusal(Run::create(&out, settings.clone().with_network("kernals", 3)), "kernals");
    refusal(Run::create(&out, settings.clone().with_start(Start::File(common::SHOP.into()))), "shop.jpg");
    assert!(!out.exists());

    let run = Run::create(&out, settings.clone());
    refusal(Run::resume(&out, |saved| saved), "still going on");
    until(run, 9).unwrap();
    refusal(Run::create(&out, settings.clone()), "--resume");
    refusal(Run::resume(&out, |saved| saved.with_seed(4)), "`seed`");
    fs::write(out.join("checkpoint.safetensors"), b"cut").unwrap();
    refusal(Run::resume(&out, |saved| saved), "checkpoint.safetensors: not a usable");
    fs::write(folder.path().join("set/images/000007.jpg"), b"").unwrap();
    refusal(Run::create(folder.path().join("other"), settings), "000007.jpg: the file is empty");
}

#[test]
fn every_papers_network_is_trained_saved_and_loaded() {
    let folder = tempfile::tempdir().unwrap();
    let mut sheet = Sheet::new(128, 128);
    sheet.put("Exit", 30.0, 30, 25);
    sheet.picture.save(folder.path().join("a.png")).unwrap();
    fs::write(folder.path().join("a.txt"), "28,23,84,23,84,50,28,50,Exit").unwrap();
    let ablation = "network = { rgb_input = true, hidden_sigma = false, width = 6 }";
    let cases = [
        (Kind::Pse, ""),
        (Kind::UnetGcn, ""),
        (Kind::Sigma, ""),
        (Kind::Sigma, ablation),
        (Kind::SiftResnet, ""),
    ];
    for (i, (kind, more)) in cases.into_iter().enumerate() {
        let settings = settings(&folder, &format!("optimiser = 'adamw'\n{more}"))
            .with_labels([folder.path().join("a.txt")]);
        let outcome = train(
            &folder,
            &i.to_string(),
            settings.with_detector(kind).with_network("config", "paper").with_steps(1),
        )
        .unwrap();
        assert_eq!(outcome.best().unwrap().step(), 1);
        let loaded = kind.build(&Options::default().with_weights(outcome.weights().clone())).unwrap();
        assert!(!loaded.stages(&sheet.image()).unwrap().is_empty());
    }
}

#[test]
fn every_learned_detector_is_tuned_from_bare_boxes() {
    let folder = tempfile::tempdir().unwrap();
    sheets(&folder.path().join("set"), |_, number| vec![number]);
    for kind in [Kind::UnetGcn, Kind::Sigma, Kind::SiftResnet] {
        let settings =
            settings(&folder, "rate = 3e-3\nhold_out = 0.3").with_detector(kind).with_synthetic(0.0);
        let outcome = train(&folder, kind.name(), settings.with_steps(150)).unwrap();
        assert!(
            outcome.best().unwrap().f() > outcome.checks()[0].f() + 0.1,
            "{kind}: {:?}",
            outcome.checks()
        );
    }
    let error = train(&folder, "none", settings(&folder, "").with_detector(Kind::Bitplane)).unwrap_err();
    assert!(error.to_string().contains("no weights to train"), "{error}");
}

#[test]
fn one_part_is_trained_anew_while_another_stays() {
    let folder = pictures();
    let settings = |more| settings(&folder, more).with_detector(Kind::UnetGcn).with_steps(80);
    assert!(
        train(&folder, "typo", settings("freeze = ['unet']")).unwrap_err().to_string().contains("net, gcn")
    );
    let outcome =
        train(&folder, "run", settings("renew = ['gcn']\nfreeze = ['net']\nrate = 3e-3\nhold_out = 0.4"))
            .unwrap();
    assert!(outcome.best().unwrap().f() > outcome.checks()[0].f() + 0.3, "{:?}", outcome.checks());
    let last_layer = |weights: &Weights| {
        SafeTensors::deserialize(weights.as_bytes())
            .unwrap()
            .tensor("net.out.weight")
            .unwrap()
            .data()
            .to_vec()
    };
    assert_eq!(last_layer(outcome.weights()), last_layer(&scenetext::UnetGcn::pretrained_weights().unwrap()));
}
