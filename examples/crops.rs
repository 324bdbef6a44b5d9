//! Cuts each word of a picture out, upright and ready for a recogniser, into the folder `out`.
//!
//! ```text
//! cargo run --release --example crops [-- IMAGE]
//! ```

use std::path::PathBuf;

use scenetext::output::{Cropper, OutputFolder, save_png};
use scenetext::{Detector, Pse};

fn main() -> scenetext::Result<()> {
    let path = std::env::args_os()
        .nth(1)
        .map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shop.jpg").into(), PathBuf::from);
    let image = scenetext::open(&path)?;
    let (cropper, folder) = (Cropper::new(32, 0.15)?, OutputFolder::create("out", [path.as_path()])?);
    for (i, word) in Pse::pretrained()?.detect(&image)?.words().enumerate() {
        let file = folder.reserve(&path, &format!("word-{i}.png"));
        save_png(&cropper.crop(&image, word), &file)?;
        println!("{} is from {:?}", file.display(), word.quad());
    }
    Ok(())
}
