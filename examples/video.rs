//! Hides the text in y4m video, and says when each word first appears.
//!
//! ```text
//! ffmpeg -i in.mp4 -f yuv4mpegpipe - | cargo run --release --example video | ffmpeg -i - out.mp4
//! ```

use std::io::{self, Write};

use scenetext::input::{Frame, Y4m};
use scenetext::output::{Hold, Redactor, Tracker};
use scenetext::{Detections, Detector, Level, Options, Pse, Result};

fn write((mut frame, hidden): (Frame, Detections)) -> Result<()> {
    Redactor::default().redact_frame(&mut frame, &hidden)?;
    Ok(frame.write_to(io::stdout())?)
}

fn main() -> Result<()> {
    let detector = Pse::new(&Options::default().with_high_recall(true))?;
    let (frames, mut tracker, mut hold, mut known) =
        (Y4m::new(io::stdin().lock())?, Tracker::default(), Hold::new(10), 0);
    io::stdout().write_all(frames.header())?;
    for (number, frame) in frames.enumerate() {
        let frame = frame?;
        let found = detector.detect(&frame.to_image())?;
        let words = found.regions(Level::Word);
        for (id, word) in tracker.update(&words).into_iter().zip(words) {
            if id >= known {
                eprintln!("word {id} appears in frame {number}, at {:?}", word.quad());
                known = id + 1;
            }
        }
        hold.push(frame, &found).map_or(Ok(()), write)?;
    }
    std::iter::from_fn(|| hold.pop()).try_for_each(write)?;
    Ok(io::stdout().flush()?)
}
