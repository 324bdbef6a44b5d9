//! The `scenetext` command.

mod args;
mod detect;
mod eval;
mod export;
mod inputs;
mod interrupt;
mod label_files;
mod ordered;
mod printing;
mod saving;
mod stream;
#[cfg_attr(not(feature = "train"), path = "no_train.rs")]
mod train;
mod video;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use scenetext::output::OutputFile;
use scenetext::{Error, Kind, Level, Result};

use crate::args::{Arguments, Command};

fn main() -> ExitCode {
    let command = Arguments::parse().command;
    // Training saves its run first, with a handler of its own.
    if !matches!(command, Command::Train(_)) {
        interrupt::clean_up_on_signals();
    }
    let outcome = match command {
        Command::Detect(arguments) => detect::run(*arguments),
        Command::Video(arguments) => video::run(arguments),
        Command::Export(arguments) => export::run(arguments),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Train(arguments) => train::train(*arguments),
        Command::Synth(arguments) => train::synth(arguments),
    };
    // After an error, other threads may be in the middle of a file.
    OutputFile::discard_all();
    match outcome {
        Ok(status) => status,
        // Whoever was reading has all that they want, as `head` does.
        Err(error) if matches!(error.cause(), Error::Io(cause) if cause.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            complain(&error);
            ExitCode::from(if matches!(error, Error::InvalidOption(_)) { 2 } else { 1 })
        }
    }
}

fn complain(error: &Error) {
    // With standard error closed there is nowhere left to say so.
    let _ = writeln!(std::io::stderr(), "error: {error}");
}

fn check_level(kind: Kind, level: Level) -> Result<()> {
    match level {
        Level::Char if !kind.finds_chars() => Err(Error::InvalidOption(format!(
            "`{kind}` finds words and lines, not characters: use `unet-gcn`"
        ))),
        _ => Ok(()),
    }
}

/// A bar on standard error, which shows only on a terminal.
fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(0 | 1) => return ProgressBar::hidden(),
        Some(total) => (ProgressBar::new(total), "{wide_bar} {pos}/{len} images, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {pos} images in {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}
