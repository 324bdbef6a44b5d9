//! Each loss, from scratch, with networks that are small enough for seconds. And runs of older releases.

use std::ops::ControlFlow;

use burn::tensor::Tensor;
use serde::Serialize;
use serde_json::json;

use super::folder::{CHECKPOINT, SETTINGS};
use super::learner::{Batch, Learner};
use super::{Art, Progress, Run, Settings, Start, Synth, checkpoint, refit_score, start};
use crate::dataset::Truth;
use crate::detectors::learning::targets::{Targets, UNKNOWN};
use crate::detectors::learning::{Objective, losses};
use crate::detectors::{Design, Fitted, PART};
use crate::geometry::Point;
use crate::net::Rng;
use crate::net::{Backprop, Conv, Graph, read};
use crate::{Image, Kind, Pse, Result, Weights};

const SIDE: usize = 128;

/// A few convolutions with the outputs of the kernel head.
#[derive(Serialize)]
struct Small {
    kernels: usize,
    #[serde(skip)]
    loss: losses::KernelLoss,
}

impl Design for Small {
    fn is_possible(&self) -> bool {
        true
    }

    fn is_paper(&self) -> bool {
        false
    }

    fn graphs(&self) -> Vec<(&'static str, Graph)> {
        let mut g = Graph::new(4);
        let layer = |x, (i, stride)| g.conv_relu(x, Conv::new(format!("{i}"), 32, 3).stride(stride));
        let x = [2, 2, 1, 1, 1].into_iter().enumerate().fold(Graph::INPUT, layer);
        let head = g.conv(x, Conv::new("maps", 8 * self.kernels, 1).with_bias());
        let outputs = [g.shuffle(head), g.conv(x, Conv::new("direction", 2, 1).with_bias())];
        outputs.into_iter().for_each(|output| g.output(output));
        vec![(PART, g)]
    }
}

impl Objective for Small {
    fn adjust_start(&self, _: &str, _: &mut [f32]) {}

    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        losses::of_kernel_head(backprop, crops, truths, self.loss)
    }
}

/// Trains on four pictures, and asserts that the loss falls to `fraction` of what it was.
fn learns(objective: Box<dyn Objective>, steps: u32, fraction: f32) -> (Learner, Batch) {
    let synth = Synth::new(&Art::default().with_system_fonts(false)).unwrap();
    let scenes = (0..).map(|i| synth.scene(&mut Rng::new([i]), [SIDE as u32; 2]).unwrap());
    let text =
        |truth: &Truth| Targets::new(truth, SIDE, 1).depths[0].iter().filter(|&&depth| depth == 1).count();
    let scenes = scenes.filter(|scene| (300..1500).contains(&text(&scene.truth))).take(4);
    let (crops, truths) = scenes
        .map(|scene| (Image::packed(scene.picture.into_raw(), SIDE as u32, SIDE as u32, 3), scene.truth))
        .unzip();
    let batch = Batch { crops, truths };

    let settings = Settings::default().with_labels(["none"]).with_start(Start::Scratch).completed().unwrap();
    let fresh = start::fresh(&settings, &*objective).unwrap();
    let mut learner =
        Learner::new(settings.detector().name(), &settings, objective, &|name, _| Ok(fresh[name].clone()))
            .unwrap();
    let rate = |step: u32| 0.03 * f64::from(steps + 1 - step) / f64::from(steps);
    let losses: Vec<_> = (1..=steps).map(|step| learner.step(&batch, rate(step), step).unwrap()).collect();
    assert!(losses[losses.len() - 3..].iter().sum::<f32>() / 3.0 < fraction * losses[0], "{losses:?}");
    (learner, batch)
}

fn learns_the_maps(kernels: usize, loss: losses::KernelLoss) {
    let (learner, batch) = learns(Box::new(Small { kernels, loss }), 150, 0.2);
    let [maps, direction] = Backprop::new(&learner.trainee.snapshot().unwrap(), Rng::new([0]))
        .run(PART, &batch.crops)
        .unwrap()
        .try_into()
        .unwrap();
    let (maps, direction, cells) = (read(maps).unwrap(), read(direction).unwrap(), SIDE * SIDE / 4);
    for (i, targets) in batch.truths.iter().map(|truth| Targets::new(truth, SIDE, kernels)).enumerate() {
        let map = |k: usize| &maps[(i * 2 * kernels + k) * cells..][..cells];
        for k in [0, kernels - 1] {
            let each = (0..cells).zip(&targets.depths[0]).filter(|&(_, &depth)| depth != UNKNOWN);
            let votes: Vec<_> = each
                .map(|(c, &depth)| {
                    u8::from(map(0)[c].min(map(k)[c]) > 0.0) + u8::from(usize::from(depth) > k)
                })
                .collect();
            let [both, either] = [2, 1].map(|least| votes.iter().filter(|&&votes| votes >= least).count());
            assert!(both as f32 > 0.8 * either as f32, "picture {i}, kernel {k}: {both} of {either}");
        }
        let found =
            |c: usize| Point::from([0, 1].map(|axis| direction[(2 * i + axis) * cells / 4 + c])).unit();
        let agreements: Vec<_> = targets
            .direction
            .iter()
            .enumerate()
            .filter_map(|(c, wanted)| Some((*wanted)?.dot(found(c))))
            .collect();
        assert!(agreements.iter().sum::<f32>() > 0.9 * agreements.len() as f32);
    }
}

fn objective(kind: Kind, config: serde_json::Value) -> Box<dyn Objective> {
    (kind.trainable().unwrap().objective)(config).unwrap()
}

#[test]
fn the_compact_kernel_loss_learns_a_few_pictures() {
    learns_the_maps(3, losses::gap_weighted);
}

#[test]
fn the_loss_of_the_pse_paper_learns_a_few_pictures() {
    learns_the_maps(6, losses::mined_dice);
}

#[test]
fn the_loss_of_the_sigma_paper_learns_a_few_pictures() {
    learns(objective(Kind::Sigma, json!({"config": "paper", "width": 6})), 40, 0.5);
}

#[test]
fn the_losses_of_unet_gcn_learn_a_few_pictures() {
    learns(objective(Kind::UnetGcn, json!({"config": "compact", "widths": [16, 16, 16, 16, 16]})), 80, 0.3);
}

#[test]
fn the_losses_of_sift_resnet_learn_a_few_pictures() {
    learns(objective(Kind::SiftResnet, json!({"config": "compact", "dense": [64, 64, 32]})), 100, 0.7);
}

#[test]
fn tuning_keeps_the_thresholds_and_refits_the_score() {
    let folder = tempfile::tempdir().unwrap();
    let [set, run, file] = ["set", "run", "start.safetensors"].map(|name| folder.path().join(name));
    let art = Art::default().with_system_fonts(false);
    Synth::new(&art).unwrap().write(&set, 8, [320, 240], 1, || ()).unwrap();
    let first = Pse::pretrained_weights().unwrap().with_thresholds([-0.1, 0.1, 0.05]).unwrap();
    let first = first.with_min_score(0.6).unwrap();
    std::fs::write(&file, first.as_bytes()).unwrap();
    let settings = Settings::default().with_labels([set]).with_art(|_| art).with_crop(192).with_steps(1);

    let before = Fitted::of(&first).unwrap();
    let after = Fitted::of(&refit_score(&first, settings.clone(), 16).unwrap()).unwrap();
    assert_eq!(Fitted { score: before.score, ..after }, before);
    let changes = before.decoding().score.into_iter().zip(after.decoding().score).map(|(a, b)| (a - b).abs());
    let change = changes.fold(0.0, f32::max);
    assert!(change > 0.0 && change < 2.0, "{after:?}");

    let tuning = Run::create(&run, settings.with_start(Start::File(file))).unwrap();
    tuning.train(|_| ControlFlow::Continue(())).unwrap();
    assert_eq!(Fitted::of(&Weights::open(run.join(CHECKPOINT)).unwrap()).unwrap(), before);
}

/// Runs of format version 1 may have no `inputs` in their history, and none of the later settings.
#[test]
fn a_run_that_has_no_record_of_its_inputs_is_resumed() {
    let folder = tempfile::tempdir().unwrap();
    let (set, run, art) =
        (folder.path().join("set"), folder.path().join("run"), Art::default().with_system_fonts(false));
    Synth::new(&art).unwrap().write(&set, 8, [320, 240], 1, || ()).unwrap();
    let settings = Settings::default().with_labels([set]).with_art(|_| art).with_crop(128).with_steps(2);
    Run::create(&run, settings).unwrap().train(|_| ControlFlow::Continue(())).unwrap();

    let (file, settings) = (Weights::open(run.join(CHECKPOINT)).unwrap(), Settings::open(run.join(SETTINGS)));
    let learner = checkpoint::learner(&settings.unwrap(), &file).unwrap();
    let mut history: serde_json::Value = serde_json::from_slice(file.notes().unwrap()).unwrap();
    history.as_object_mut().unwrap().remove("inputs").unwrap();
    let file = checkpoint::save(&learner, &history).unwrap();
    std::fs::write(run.join(CHECKPOINT), file.as_bytes()).unwrap();
    let text = std::fs::read_to_string(run.join(SETTINGS)).unwrap();
    let is_later = |line: &str| ["precision", "saved_in", "flat"].iter().any(|key| line.starts_with(key));
    let text: String = text.split_inclusive('\n').filter(|line| !is_later(line)).collect();
    std::fs::write(run.join(SETTINGS), text).unwrap();

    let resumed = Run::resume(&run, |saved| saved.with_steps(3)).unwrap();
    assert!(resumed.notes().iter().any(|note| note.contains("no record")), "{:?}", resumed.notes());
    let mut steps = Vec::new();
    let watch = |progress: &Progress| {
        steps.push(progress.step());
        ControlFlow::Continue(())
    };
    assert!(resumed.train(watch).unwrap().is_finished());
    assert_eq!(steps, [3]);
}

/// A backbone that is wired as it was trained gives each normalisation about the means that it saw then.
#[test]
#[ignore = "needs timm's weights in target/timm: see .ci/timm.py"]
fn imagenet_backbones_see_what_they_were_trained_on() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let synth = Synth::new(&Art::default().with_system_fonts(false)).unwrap();
    let crops: Vec<_> = (0..8).map(|i| synth.picture([128; 2], 0, i).unwrap().image().clone()).collect();
    for (backbone, model) in [("resnet", "resnet50.a1_in1k"), ("resnext", "resnext50_32x4d.a1h_in1k")] {
        let path = root.join(format!("target/timm/{model}.safetensors"));
        let of = |backbone: &str| {
            Settings::default()
                .with_labels(["none"])
                .with_backbone_weights(&path)
                .with_network("backbone", backbone)
        };
        let fresh = |settings: &Settings| start::fresh(settings, &*start::objective(settings, None).unwrap());
        let refusal = fresh(&of("res2net")).unwrap_err().to_string();
        assert!(refusal.contains(model) && refusal.contains("`backbone`"), "{refusal}");

        let settings = of(backbone).completed().unwrap();
        let (fresh, objective) = (fresh(&settings).unwrap(), start::objective(&settings, None).unwrap());
        let learner =
            Learner::new(
                settings.detector().name(),
                &settings,
                objective,
                &|name, _| Ok(fresh[name].clone()),
            )
            .unwrap();
        let snapshot = learner.trainee.snapshot().unwrap();
        let mut backprop = Backprop::new(&snapshot, Rng::new([0]));
        let loss = backprop.run(PART, &crops).unwrap().remove(0).mean();
        let found =
            learner.trainee.parameters.iter().zip(snapshot.sum(vec![backprop.finish(&loss, 1.0)]).unwrap());
        let means = found.filter(|(parameter, _)| {
            parameter.name.starts_with("net.backbone.layer") && parameter.name.ends_with("mean")
        });
        for (parameter, found) in means {
            let (found, saved) = (read(found.unwrap()).unwrap(), &fresh[&parameter.name]);
            let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
            let cosine = dot(&found, saved) / (dot(&found, &found) * dot(saved, saved)).sqrt();
            assert!(cosine > 0.9, "{model} {}: {cosine}", parameter.name);
        }
    }
}
