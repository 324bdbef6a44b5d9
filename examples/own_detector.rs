//! A detector of your own, on the shared post-processing. This one finds dark print on light paper
//! with no network: it smears the ink until the letters of a word run together.
//!
//! ```text
//! cargo run --release --example own_detector
//! ```

use scenetext::geometry::Point;
use scenetext::ndarray::{Array2, s};
use scenetext::post::{Components, threshold};
use scenetext::{Candidates, Detector, Image, Needs, Options, Passes, Region, Scan};

struct Smear;

/// The darkest ink within 6 pixels up or down, and 2 to either side.
fn smeared(ink: &Array2<u8>) -> Array2<u8> {
    let around = |at: usize, reach: usize, limit: usize| at.saturating_sub(reach)..limit.min(at + reach + 1);
    Array2::from_shape_fn(ink.dim(), |(y, x)| {
        ink.slice(s![around(y, 6, ink.nrows()), around(x, 2, ink.ncols())])
            .fold(0, |most, &value| value.max(most))
    })
}

fn words_in(window: &Image<'_>) -> Candidates {
    let grey = window.to_luma8();
    let shape = (grey.height() as usize, grey.width() as usize);
    let ink = Array2::from_shape_fn(shape, |(y, x)| 255 - grey[(x as u32, y as u32)][0]);
    let smear = smeared(&ink);

    // Firm ink makes the kernels, which then grow into the fainter ink around them.
    let mut components = Components::of(threshold(smear.view(), 110).view(), 40);
    components.expand(threshold(smear.view(), 60).view());

    let words = components.iter().map(|component| {
        let darkest = component.kernel().map(|cell| smear[cell]).max().unwrap_or(0);
        Region::new(component.outline(Some(Point::new(1.0, 0.0))).grown(0.5), f32::from(darkest) / 255.0)
    });
    // With no lines given, the words are grouped by where they lie.
    Candidates::new(words, Vec::new())
}

impl Scan for Smear {
    fn needs(&self) -> Needs {
        Needs::default().with_heights(6.0..=60.0)
    }

    fn scan(&self, windows: &[Image<'_>]) -> scenetext::Result<Vec<Candidates>> {
        Ok(windows.iter().map(words_in).collect())
    }
}

fn main() -> scenetext::Result<()> {
    // The smear has a fixed reach, so this method suits one size of print. One that tells good
    // candidates from bad by their scores can leave the scales to `Passes`.
    let detector = Passes::new(Smear, &Options::default().with_scale(1.0))?;
    let found = detector.detect(&scenetext::decode(include_bytes!("../assets/notice.png"))?)?;
    for line in found.lines() {
        println!("{:2} words in {:?}", line.words().len(), line.bounds());
    }
    Ok(())
}
