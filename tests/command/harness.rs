//! Runs the `scenetext` command in a folder.

use std::fs;
use std::io::Write;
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

fn command(folder: &TempDir) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scenetext"));
    command.current_dir(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

pub fn start(folder: &TempDir, arguments: &[&str]) -> Child {
    command(folder).args(arguments).spawn().unwrap()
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

/// The same, with `input` on standard input.
pub fn feed(folder: &TempDir, line: &str, input: &[u8]) -> Run {
    let mut child = start(folder, &Vec::from_iter(line.split(' ')));
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        // A command that refuses its input need not read all of it.
        scope.spawn(move || stdin.write_all(input).is_ok());
        finish(child)
    })
}

/// The same, with nobody to read what it prints.
pub fn run_unheard(folder: &TempDir, line: &str) -> Run {
    let (_, closed) = std::io::pipe().unwrap();
    finish(command(folder).args(line.split(' ')).stdout(closed).spawn().unwrap())
}

/// The files in and below a folder, hidden ones too, but for the ledger of outputs.
pub fn listing(folder: &TempDir, inner: &str) -> Vec<String> {
    let root = folder.path().join(inner);
    let entries = walkdir::WalkDir::new(&root).sort_by_file_name().into_iter().map(Result::unwrap);
    let files = entries.filter(|entry| !entry.file_type().is_dir() && entry.file_name() != ".scenetext");
    files.map(|file| file.path().strip_prefix(&root).unwrap().to_str().unwrap().replace('\\', "/")).collect()
}

pub fn read(folder: &TempDir, name: &str) -> Vec<u8> {
    fs::read(folder.path().join(name)).unwrap()
}

/// Saves a white picture of the size of [`pictures`].
pub fn put_blank(folder: &TempDir, name: &str) {
    let path = folder.path().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    Sheet::new(300, 90).picture.save(path).unwrap();
}
