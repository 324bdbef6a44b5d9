//! Prints a picture's words as labels for another tool, such as `labelme`, `coco` or `page`.
//!
//! ```text
//! cargo run --release --example export [-- FORMAT [IMAGE]]
//! ```

use std::io::Write;
use std::path::PathBuf;

use scenetext::output::export::{Export, Format};
use scenetext::{Detector, Level, Pse};

fn main() -> scenetext::Result<()> {
    let format = std::env::args().nth(1).map_or(Ok(Format::LabelMe), |name| name.parse())?;
    let path = std::env::args_os()
        .nth(2)
        .map_or(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/shop.jpg").into(), PathBuf::from);
    let image = scenetext::open(&path)?;
    let found = Pse::pretrained()?.detect(&image)?;
    Ok(std::io::stdout().write_all(&Export::new(&path, &found, Level::Word).to_bytes(format, &image)?)?)
}
