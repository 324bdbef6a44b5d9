//! Prints the text of a picture in reading order, by giving each line to Tesseract, which must be on the path.
//!
//! ```text
//! cargo run --release --example read -- [IMAGE [LANGUAGE]]
//! ```

use std::error::Error;
use std::io::{self, Write};
use std::process::{Command, Stdio};

use rayon::prelude::*;
use scenetext::image::RgbImage;
use scenetext::output::{Cropper, encode_png};
use scenetext::{Detector, Pse};

/// What Tesseract reads in a picture of one line.
fn recognise(crop: &RgbImage, language: &str) -> Result<String, Box<dyn Error + Send + Sync>> {
    let mut tesseract = Command::new("tesseract")
        .args(["stdin", "stdout", "--psm", "7", "-l", language])
        // Lines are read side by side, so its own threads would only get in each other's way.
        .env("OMP_THREAD_LIMIT", "1")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .map_err(|error| format!("`tesseract` can't be started: {error}"))?;
    let written = tesseract.stdin.take().ok_or("it has no input")?.write_all(&encode_png(crop, None)?);
    let output = tesseract.wait_with_output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    written?;
    Ok(String::from_utf8(output.stdout)?.trim().to_owned())
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let mut arguments = std::env::args_os().skip(1);
    let image = scenetext::open(arguments.next().unwrap_or("assets/shop.jpg".into()))?;
    let language = arguments.next().map_or("eng".into(), |name| name.to_string_lossy().into_owned());
    let (found, cropper) = (Pse::pretrained()?.detect(&image)?, Cropper::default());
    for block in found.blocks() {
        let lines = block.lines().par_iter().map(|line| recognise(&cropper.crop(&image, line), &language));
        writeln!(io::stdout(), "{}\n", lines.collect::<Result<Vec<_>, _>>()?.join("\n"))?;
    }
    Ok(())
}
