//! Refits the score of a weight file of `pse` or `sigma`, or that of `bitplane`, on crops of the labelled
//! pictures that a training run's settings name. For `bitplane` it writes all the constants as JSON.
//!
//! ```text
//! cargo run --release --features train --example refit -- WEIGHTS|bitplane OUT SETTINGS.toml [CROPS]
//! ```

use std::error::Error;
use std::fs::File;
use std::io::Write;

use scenetext::train::{Settings, refit_bitplane, refit_score};
use scenetext::{BitplaneConstants, Weights};

const CROPS: usize = 512;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (subject, out, settings, crops) = match &arguments[..] {
        [subject, out, settings] => (subject, out, settings, CROPS),
        [subject, out, settings, crops] => (subject, out, settings, crops.to_string_lossy().parse()?),
        _ => return Err("usage: refit WEIGHTS|bitplane OUT SETTINGS.toml [CROPS]".into()),
    };
    let settings = Settings::open(settings)?;
    let bytes = if subject == "bitplane" {
        serde_json::to_vec(&refit_bitplane(BitplaneConstants::default(), settings, crops)?)?
    } else {
        refit_score(&Weights::open(subject)?, settings, crops)?.as_bytes().to_vec()
    };
    File::create_new(out)?.write_all(&bytes)?;
    Ok(())
}
