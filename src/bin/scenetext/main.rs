//! The `scenetext` command.

mod args;
mod detect;
mod ordered;
mod paths;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::Parser;
use scenetext::Error;

use crate::args::{Arguments, Command};

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Detect(arguments) => detect::run(arguments),
    };
    match outcome {
        Ok(status) => status,
        // Whoever was reading has all that they want, as `head` does.
        Err(Error::Io(error)) if error.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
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
