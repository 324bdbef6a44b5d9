//! Detects in pixels that are already in memory, and reads the network's raw maps.
//!
//! ```text
//! cargo run --release --example pixels
//! ```

use scenetext::ndarray::{ArrayView3, s};
use scenetext::{Detector, Image, PixelFormat, Pse};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let detector = Pse::pretrained()?;
    let count = |image: Image<'_>| detector.detect(&image).map(|found| found.words().count());

    let decoded = scenetext::decode(include_bytes!("../assets/shop.jpg"))?;
    let rgb = decoded.to_rgb8();
    let (width, height) = rgb.dimensions();
    println!("a buffer of the image crate: {} words", count(Image::try_from(&rgb)?)?);

    let array = ArrayView3::from_shape((height as usize, width as usize, 3), rgb.as_raw())?;
    println!(
        "the top third of an array: {} words",
        count(array.slice(s![..height as usize / 3, .., ..]).try_into()?)?
    );

    let frame: Vec<u8> = rgb.pixels().flat_map(|pixel| [pixel[2], pixel[1], pixel[0], 0]).collect();
    let stride = 4 * width as usize;
    println!(
        "a BGRX frame: {} words",
        count(Image::from_pixels(&frame, width, height, stride, PixelFormat::Bgrx)?)?
    );

    let maps = detector.maps(&decoded)?;
    let text = maps.words().slice_move(s![0, .., ..]);
    let fraction = text.iter().filter(|&&logit| logit > 0.0).count() as f32 / text.len() as f32;
    println!("the text map is {}×{}, and {:.0}% of it is text", text.ncols(), text.nrows(), 100.0 * fraction);
    Ok(())
}
