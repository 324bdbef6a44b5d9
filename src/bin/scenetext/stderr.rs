//! Errors and progress, on standard error.

use std::io::Write;

use indicatif::{ProgressBar, ProgressStyle};
use scenetext::Error;

pub fn complain(error: &Error) {
    // With standard error closed there is nowhere left to say so.
    let _ = writeln!(std::io::stderr(), "error: {error}");
}

/// A bar on standard error, which shows only on a terminal.
pub fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(0 | 1) => return ProgressBar::hidden(),
        Some(total) => (ProgressBar::new(total), "{wide_bar} {pos}/{len} images, {eta} left"),
        None => (ProgressBar::no_length(), "{spinner} {pos} images in {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is valid"))
}
