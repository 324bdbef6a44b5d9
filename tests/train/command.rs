//! `scenetext synth` and `scenetext train`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use tempfile::TempDir;

fn command(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenetext"));
    command.current_dir(folder).args(line.split(' '));
    command
}

/// What it wrote to standard error.
#[track_caller]
fn run(folder: &TempDir, line: &str, status: i32) -> String {
    let output = command(folder, line).output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{errors}");
    errors
}

fn pictures() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    run(&folder, "synth --out set --count 6 --size 320x240 --no-system-fonts", 0);
    fs::write(folder.path().join("small.toml"), "crop = 128\nbatch = 2\n[art]\nsystem_fonts = false")
        .unwrap();
    folder
}

#[test]
fn a_run_leaves_weights_and_the_settings_that_repeat_it() {
    let folder = pictures();
    run(&folder, "train --detector pse --from scratch --config small.toml --out a --steps 3 --seed 2 set", 0);
    run(
        &folder,
        "train --detector pse --from scratch --config small.toml --out a --steps 3 --seed 2 set --resume",
        0,
    );
    run(&folder, "train --config a/settings.toml --out b", 0);
    run(
        &folder,
        "train --from a/weights.safetensors --config small.toml --out c --minutes 0.01 --no-synthetic set",
        0,
    );
    run(&folder, "eval --weights c/weights.safetensors set", 0);
    let read = |path: &str| fs::read_to_string(folder.path().join(path)).unwrap();
    let losses = |log: String| {
        log.lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["loss"].as_f64())
            .collect::<Vec<_>>()
    };
    assert!(matches!(losses(read("a/log.jsonl"))[..], [Some(0.1..9.0), None]));
    assert_eq!(losses(read("a/log.jsonl")), losses(read("b/log.jsonl")));
    assert!(
        roxmltree::Document::parse(&read("c/curves.svg"))
            .unwrap()
            .descendants()
            .any(|node| node.has_tag_name("polyline"))
    );
    assert!(run(&folder, "train --out a set", 1).contains("a: the folder is not empty"));
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    let folder = pictures();
    fs::write(folder.path().join("typo.toml"), "seed = 1\nbatches = 2").unwrap();
    let errors = run(&folder, "train --config typo.toml --out a set", 1);
    assert!(["typo.toml", "line 2", "batches"].iter().all(|part| errors.contains(part)), "{errors}");
    assert!(run(&folder, "train --minutes 0 --out a set", 2).contains("above 0"));
}

#[cfg(unix)]
#[test]
fn a_run_that_is_interrupted_or_killed_goes_on() {
    let folder = pictures();
    for (signal, status) in [("INT", Some(130)), ("KILL", None)] {
        let line = format!("train --config small.toml --out {signal} --steps 600 set");
        let mut child = command(&folder, &line).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        assert!(lines.any(|line| line.starts_with("step 60:")));
        assert!(
            Command::new("kill").args(["-s", signal, &child.id().to_string()]).status().unwrap().success()
        );
        assert_eq!(child.wait().unwrap().code(), status);
        let errors = run(&folder, &format!("train --resume --out {signal} --steps 100"), 0);
        let checks: Vec<_> =
            errors.lines().filter_map(|line| line.strip_prefix("step ")?.split(':').next()).collect();
        assert_eq!(checks, ["100"], "{errors}");
    }
}
