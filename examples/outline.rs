//! Finds the words in a picture, prints them, and saves the picture with them outlined.
//!
//! ```text
//! cargo run --release --example outline [-- IMAGE]
//! ```

use std::path::PathBuf;

use scenetext::output::{OutputFolder, draw, save_png};
use scenetext::{Detector, Level, Pse};

fn main() -> scenetext::Result<()> {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shop.jpg");
    let path = std::env::args_os().nth(1).map_or(sample.into(), PathBuf::from);

    let image = scenetext::open(&path)?;
    let found = Pse::pretrained()?.detect(&image)?;
    for word in found.words() {
        println!("{:?} {:.2}", word.polygon(), word.score());
    }

    let picture = OutputFolder::create("outlined", [path.as_path()])?.reserve(&path, "outlined.png");
    save_png(&draw(&image, &found, Level::Word), &picture)?;
    println!("saved {}", picture.display());
    Ok(())
}
