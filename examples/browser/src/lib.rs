//! scenetext for `worker.js`. Bytes go in and out through one buffer, so no binding tool is needed.

use std::error::Error;
use std::io::Cursor;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use scenetext::image::ImageFormat;
use scenetext::input::Decoder;
use scenetext::output::{Redactor, Report, draw};
use scenetext::{Detections, Detector, Image, Level, Options, Pse};

/// A browser gives a module at most 4 GiB, and often less.
const MAX_PIXELS: u64 = 100_000_000;

#[derive(Default)]
struct State {
    buffer: Vec<u8>,
    image: Option<Image<'static>>,
    found: Option<Detections>,
    /// To outline, and to redact.
    detectors: [Option<Pse>; 2],
}

fn state() -> MutexGuard<'static, State> {
    static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
    STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Leaves the result of `work` in the buffer, or else its error, and says which.
fn step(work: impl FnOnce(&mut State) -> Result<Vec<u8>, Box<dyn Error>>) -> bool {
    let state = &mut *state();
    let result = work(state);
    let worked = result.is_ok();
    state.buffer = result.unwrap_or_else(|error| error.to_string().into());
    worked
}

/// Makes the buffer this long, and gives its address.
#[unsafe(no_mangle)]
pub extern "C" fn buffer(length: usize) -> *mut u8 {
    let buffer = &mut state().buffer;
    buffer.resize(length, 0);
    buffer.as_mut_ptr()
}

/// The length of the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn length() -> usize {
    state().buffer.len()
}

/// Decodes the file that is in the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn decode() -> bool {
    step(|state| {
        (state.image, state.found) = (None, None);
        state.image = Some(Decoder::default().with_max_pixels(MAX_PIXELS).decode(&state.buffer)?.single()?);
        Ok(Vec::new())
    })
}

/// Finds the image's text, and leaves a line of JSON.
#[unsafe(no_mangle)]
pub extern "C" fn detect(redact: bool) -> bool {
    step(|State { image, found, detectors, .. }| {
        let detector = match &mut detectors[usize::from(redact)] {
            Some(detector) => detector,
            none => none.insert(Pse::new(&Options::default().with_high_recall(redact))?),
        };
        let found = found.insert(detector.detect(image.as_ref().ok_or("there is no image")?)?);
        let mut json = Vec::new();
        Report::new("".as_ref(), Ok(found)).write_jsonl(&mut json, Level::Word)?;
        Ok(json)
    })
}

/// Leaves a PNG of the image, with what was found outlined or hidden.
#[unsafe(no_mangle)]
pub extern "C" fn render(redact: bool) -> bool {
    step(|state| {
        let (image, found) =
            state.image.as_ref().zip(state.found.as_ref()).ok_or("nothing is detected yet")?;
        let picture =
            if redact { Redactor::default().redact(image, found)? } else { draw(image, found, Level::Word) };
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png)?;
        Ok(png.into_inner())
    })
}
