//! Runs the `scenetext` command in a folder.
#![allow(dead_code, reason = "each test file uses a part")]

use std::fs;
use std::process::{Child, Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use crate::common::Sheet;

pub struct Run {
    pub status: Option<i32>,
    pub out: String,
    pub bytes: Vec<u8>,
    pub errors: String,
}

impl Run {
    pub fn rows(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn images(&self) -> Vec<String> {
        self.rows().iter().map(|row| row["image"].as_str().unwrap().replace('\\', "/")).collect()
    }
}

pub fn start(folder: &TempDir, arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenetext"));
    command.current_dir(folder).args(arguments);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

pub fn finish(child: Child) -> Run {
    let output = child.wait_with_output().unwrap();
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into();
    Run {
        status: output.status.code(),
        out: text(&output.stdout),
        errors: text(&output.stderr),
        bytes: output.stdout,
    }
}

pub fn detect(folder: &TempDir, arguments: &[&str]) -> Run {
    finish(start(folder, &[&["detect"], arguments].concat()))
}

/// A folder with a PNG of one line of two words under each of `names`.
pub fn pictures(names: &[&str]) -> TempDir {
    let (folder, mut sheet) = (tempfile::tempdir().unwrap(), Sheet::new(300, 90));
    sheet.write("North platform", 30.0, 20, 55);
    for path in names.iter().map(|name| folder.path().join(name)) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        sheet.picture.save_with_format(path, scenetext::image::ImageFormat::Png).unwrap();
    }
    folder
}

/// `line` is the arguments, between spaces.
pub fn run(folder: &TempDir, line: &str) -> Run {
    finish(start(folder, &Vec::from_iter(line.split(' '))))
}

/// The same, for a command that must succeed.
#[track_caller]
pub fn succeed(folder: &TempDir, line: &str) -> Run {
    let run = run(folder, line);
    assert_eq!(run.status, Some(0), "{line}: {}", run.errors);
    run
}

/// The same, for one that must fail with this status and give this cause.
#[track_caller]
pub fn fail(folder: &TempDir, line: &str, status: i32, cause: &str) -> Run {
    let run = run(folder, line);
    assert!(
        run.status == Some(status) && run.errors.contains(cause),
        "{line}: {:?} {}",
        run.status,
        run.errors
    );
    run
}

/// The names in a folder, hidden ones too.
pub fn listing(folder: &TempDir, inner: &str) -> Vec<String> {
    let entries = fs::read_dir(folder.path().join(inner)).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}
