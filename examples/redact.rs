//! Hides all the text in a picture, and saves that in the folder `out`.
//!
//! ```text
//! cargo run --release --example redact [-- IMAGE]
//! ```

use std::path::PathBuf;

use scenetext::output::{OutputFolder, Redactor, save_png};
use scenetext::{Detector, Options, Pse};

fn main() -> scenetext::Result<()> {
    let path = std::env::args_os()
        .nth(1)
        .map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shop.jpg").into(), PathBuf::from);
    let image = scenetext::open(&path)?;
    let found = Pse::new(&Options::default().with_high_recall(true))?.detect(&image)?;

    let file = OutputFolder::create("out", [path.as_path()])?.reserve(&path, "redacted.png");
    save_png(&Redactor::default().redact(&image, &found)?, &file)?;
    println!("saved {}", file.display());
    Ok(())
}
