//! Trains the proposal network on the pictures that a training run's settings name.
//!
//! ```text
//! cargo run --release --features train --example train_proposals -- SETTINGS.toml MINUTES OUT [START]
//! ```
//!
//! `START` is `scratch`, the default, `pretrained` or a weight file.

use std::error::Error;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use scenetext::train::{Settings, train_proposals};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [settings, minutes, out, start @ ..] = &arguments[..] else {
        return Err("usage: train_proposals SETTINGS.toml MINUTES OUT [START]".into());
    };
    let start = start.first().map_or("scratch".into(), PathBuf::from);
    let settings = Settings::open(settings)?.with_minutes(minutes.to_string_lossy().parse()?);
    let (mut out, mut sum) = (File::create_new(out)?, 0.0);
    let weights = train_proposals(settings.with_start(start.into()).with_rate(4e-3), |step, loss| {
        sum += loss;
        if step % 200 == 0 {
            println!("step {step}: loss {:.3}", std::mem::take(&mut sum) / 200.0);
        }
    })?;
    out.write_all(weights.as_bytes())?;
    Ok(())
}
