//! The `scenetext` command.

mod args;
mod detect;
mod eval;
mod export;
mod inputs;
mod interrupt;
mod label_files;
mod ordered;
mod outcome;
mod printing;
mod saving;
mod stderr;
mod stream;
#[cfg_attr(not(feature = "train"), path = "no_train.rs")]
mod train;
mod video;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::Parser;
use scenetext::Error;
use scenetext::output::OutputFile;

use crate::args::{Arguments, Command};
use crate::stderr::complain;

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
