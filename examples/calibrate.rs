//! Gives a weight file the ranges that let it run in int8, measured on folders of pictures. With
//! `--general`, it also marks the weights as finding all text, which makes pages quicker.
//!
//! ```text
//! cargo run --release --example calibrate -- [--general] WEIGHTS OUT FOLDER…
//! ```

use std::error::Error;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use rayon::prelude::*;
use scenetext::image::DynamicImage;
use scenetext::image::imageops::FilterType;
use scenetext::input::image_files;
use scenetext::{Image, Kind, Weights};

/// The most pictures that are taken from a folder.
const EACH: usize = 48;
const SIDE: u32 = 384;

/// The middle of a picture, by turns as a first look sees it and as a closer one does.
fn middle(path: &Path, turn: usize) -> scenetext::Result<Image<'static>> {
    let picture = DynamicImage::from(scenetext::open(path)?.to_rgb8());
    let (width, height) = (picture.width(), picture.height());
    let side = (SIDE * width.max(height) / [900, 1800][turn % 2]).clamp(1, width.min(height));
    let part = picture.crop_imm((width - side) / 2, (height - side) / 2, side, side);
    part.resize_exact(SIDE, SIDE, FilterType::Triangle).try_into()
}

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, arguments): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument == "--general");
    let [weights, out, folders @ ..] = &arguments[..] else {
        return Err("usage: calibrate [--general] WEIGHTS OUT FOLDER…".into());
    };
    let (weights, mut paths) = (Weights::open(weights)?, Vec::new());
    let weights = weights.with_general(weights.is_general() || !flags.is_empty())?;
    for folder in folders {
        let all = image_files(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
        paths.extend(all.iter().step_by(all.len().div_ceil(EACH).max(1)).cloned());
    }
    let pictures = paths.par_iter().enumerate().map(|(i, path)| middle(path, i));
    let calibrated =
        weights.detector().parse::<Kind>()?.calibrate(&weights, &pictures.collect::<Result<Vec<_>, _>>()?)?;
    File::create_new(out)?.write_all(calibrated.as_bytes())?;
    Ok(())
}
