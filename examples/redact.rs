//! Hides all the text in a picture, and saves that in the folder `out`.
//!
//! ```text
//! cargo run --release --example redact [-- IMAGE]
//! ```

use std::path::PathBuf;

use scenetext::input::Decoder;
use scenetext::output::{OutputFolder, Redactor, encode_png};
use scenetext::{Detector, Options, Pse};

fn main() -> scenetext::Result<()> {
    let path = std::env::args_os()
        .nth(1)
        .map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shop.jpg").into(), PathBuf::from);
    let detector = Pse::new(&Options::default().with_high_recall(true))?;
    let folder = OutputFolder::create("out", [path.as_path()])?;

    // A file may have several pages or frames.
    for (page, number) in Decoder::default().open(&path)?.with_icc_profiles().zip(1..) {
        let (image, profile) = page?;
        let hidden = Redactor::default().redact(&image, &detector.detect(&image)?)?;
        let file = folder.reserve(&path, &format!("redacted.page-{number}.png"));
        folder.save(&path, &file, &[(file.clone(), encode_png(&hidden, profile.as_deref())?)])?;
        println!("saved {}", file.display());
    }
    Ok(())
}
