//! Gives a weight file the ranges that let it run in int8, measured on folders of pictures. With no
//! folder, it keeps the ranges that it has.
//!
//! ```text
//! cargo run --release --example calibrate -- [OPTION…] WEIGHTS OUT [FOLDER…]
//!
//! --general                      marks the weights as finding all text, which makes them quicker
//! --thresholds=KERNEL,WORD,LINE  sets the logits at which the maps of `pse` or `sigma` are cut
//! --min-score=SCORE              sets their default score threshold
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

const USAGE: &str =
    "usage: calibrate [--general] [--thresholds=KERNEL,WORD,LINE] [--min-score=SCORE] WEIGHTS OUT [FOLDER…]";
/// The most pictures that are taken from a folder.
const EACH: usize = 48;
const SIDE: u32 = 384;

/// The middle of a picture, by turns as the first scan sees it and as a refinement pass does.
fn middle(path: &Path, turn: usize) -> scenetext::Result<Image<'static>> {
    let picture = DynamicImage::from(scenetext::open(path)?.to_rgb8());
    let (width, height) = (picture.width(), picture.height());
    let side = (SIDE * width.max(height) / [900, 1800][turn % 2]).clamp(1, width.min(height));
    let part = picture.crop_imm((width - side) / 2, (height - side) / 2, side, side);
    part.resize_exact(SIDE, SIDE, FilterType::Triangle).try_into()
}

fn with_option(weights: Weights, option: &str) -> Result<Weights, Box<dyn Error>> {
    Ok(match option.split_once('=') {
        None if option == "--general" => weights.with_general(true)?,
        Some(("--min-score", score)) => weights.with_min_score(score.parse()?)?,
        Some(("--thresholds", list)) => {
            let logits = list.split(',').map(str::parse).collect::<Result<Vec<f32>, _>>()?;
            weights.with_thresholds(logits.try_into().map_err(|_| "--thresholds takes three numbers")?)?
        }
        _ => return Err(format!("unknown option `{option}`\n{USAGE}").into()),
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (options, arguments): (Vec<_>, Vec<_>) =
        std::env::args_os().skip(1).partition(|argument| argument.to_string_lossy().starts_with("--"));
    let [weights, out, folders @ ..] = &arguments[..] else { return Err(USAGE.into()) };
    let mut weights = Weights::open(weights)?;
    for option in options {
        weights = with_option(weights, &option.to_string_lossy())?;
    }
    let mut paths = Vec::new();
    for folder in folders {
        let all = image_files(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
        paths.extend(all.iter().step_by(all.len().div_ceil(EACH).max(1)).cloned());
    }
    if !folders.is_empty() {
        let pictures = paths.par_iter().enumerate().map(|(i, path)| middle(path, i));
        let pictures = pictures.collect::<Result<Vec<_>, _>>()?;
        weights = weights.detector().parse::<Kind>()?.calibrate(&weights, &pictures)?;
    }
    File::create_new(out)?.write_all(weights.as_bytes())?;
    Ok(())
}
