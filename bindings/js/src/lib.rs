//! The WebAssembly half of the JavaScript package.
//!
//! A call has two buffers, of JSON and of bytes. `module.js` fills them with a command and its image,
//! and then finds the answer in them. The module imports nothing, so it needs no binding tool.

use std::cell::{Cell, RefCell};
use std::error::Error;

use scenetext::image::{DynamicImage, RgbImage};
use scenetext::input::Decoder;
use scenetext::output::{Cropper, Redactor, draw, encode_png};
use scenetext::{Detections, Detector, Image, Level, Options, PixelFormat, Pse, Region};
use serde::Deserialize;
use serde_json::{Value, from_value, to_vec};

/// A browser gives a module at most 4 GiB, and often less.
const MAX_PIXELS: u64 = 100_000_000;

type Outcome<T> = Result<T, Box<dyn Error>>;

thread_local! {
    static BUFFERS: RefCell<[Vec<u8>; 2]> = RefCell::default();
    static DETECTOR: Cell<Option<Pse>> = const { Cell::new(None) };
}

#[derive(Deserialize)]
struct Call {
    /// That of RGBA pixels. Without it, the bytes are a file.
    size: Option<[u32; 2]>,
    command: Command,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Command {
    /// The options.
    Load(Value),
    Detect,
    Crops {
        regions: Vec<Region>,
        height: Option<u32>,
        margin: Option<f32>,
    },
    Redact {
        found: Detections,
        fill: Option<String>,
        margin: Option<f32>,
        png: bool,
    },
    Draw {
        found: Detections,
        level: Option<Level>,
        png: bool,
    },
}

/// The sizes of some pictures, and their RGBA pixels one after the other.
fn pictures(all: impl IntoIterator<Item = RgbImage>) -> Outcome<[Vec<u8>; 2]> {
    let (mut sizes, mut pixels) = (Vec::new(), Vec::new());
    for picture in all {
        sizes.push(picture.dimensions());
        pixels.append(&mut DynamicImage::from(picture).into_rgba8().into_raw());
    }
    Ok([to_vec(&sizes)?, pixels])
}

fn picture(picture: RgbImage, png: bool) -> Outcome<[Vec<u8>; 2]> {
    if png { Ok([b"[]".into(), encode_png(&picture, None)?]) } else { pictures([picture]) }
}

fn answer([json, bytes]: [Vec<u8>; 2]) -> Outcome<[Vec<u8>; 2]> {
    // By way of a value, so that an error has no place in a text that the user never saw.
    let Call { size, command } = from_value(serde_json::from_slice(&json)?)?;
    let image = || match size {
        Some([width, height]) => Image::from_pixels(
            &bytes[..],
            width,
            height,
            (width as usize).saturating_mul(4),
            PixelFormat::Rgba,
        ),
        None => Decoder::default().with_max_pixels(MAX_PIXELS).decode(&bytes)?.still(),
    };
    match command {
        Command::Load(options) => {
            let options: Options = from_value(options)?;
            let weights = (!bytes.is_empty()).then(|| scenetext::Weights::from_bytes(bytes)).transpose()?;
            DETECTOR.set(Some(Pse::new(&weights.into_iter().fold(options, Options::with_weights))?));
            Ok([b"null".into(), Vec::new()])
        }
        Command::Detect => {
            let detector = DETECTOR.take().ok_or("no detector is loaded")?;
            DETECTOR.set(Some(detector.clone()));
            Ok([to_vec(&detector.detect(&image()?)?)?, Vec::new()])
        }
        Command::Crops { regions, height, margin } => {
            let cropper = Cropper::new(height.unwrap_or(Cropper::HEIGHT), margin.unwrap_or(Cropper::MARGIN))?;
            let image = image()?;
            pictures(regions.iter().map(|region| cropper.crop(&image, region)))
        }
        Command::Redact { found, fill, margin, png } => {
            let redactor = Redactor::new(margin.unwrap_or(Redactor::MARGIN))?;
            let redactor =
                fill.map_or(Ok(redactor), |fill| fill.parse().map(|fill| redactor.with_fill(fill)))?;
            picture(redactor.redact(&image()?, &found)?, png)
        }
        Command::Draw { found, level, png } => {
            picture(draw(&image()?, &found, level.unwrap_or_default()), png)
        }
    }
}

/// Makes one of the two buffers this long, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(which: usize, length: usize) -> *mut u8 {
    BUFFERS.with_borrow_mut(|buffers| {
        buffers[which].resize(length, 0);
        buffers[which].as_mut_ptr()
    })
}

/// The length of one of the two buffers.
#[unsafe(no_mangle)]
pub extern "C" fn length(which: usize) -> usize {
    BUFFERS.with_borrow(|buffers| buffers[which].len())
}

/// Leaves the answer in the buffers, or else an error's message in the first, and says which.
#[unsafe(no_mangle)]
pub extern "C" fn call() -> bool {
    let outcome = answer(BUFFERS.take());
    let worked = outcome.is_ok();
    BUFFERS.set(outcome.unwrap_or_else(|error| [error.to_string().into(), Vec::new()]));
    worked
}
