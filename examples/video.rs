//! Hides the text in y4m video, and says when each word first appears.
//!
//! ```text
//! ffmpeg -i in.mp4 -f yuv4mpegpipe - | cargo run --release --example video | ffmpeg -i - out.mp4
//! ```

use std::io::{self, Write};

use scenetext::input::{Frame, Y4m};
use scenetext::output::{Changes, Hold, Redactor, Tracker};
use scenetext::{Detections, Detector, Level, Options, Pse, Result};

fn write((mut frame, hidden): (Frame, Detections)) -> Result<()> {
    Redactor::default().redact_frame(&mut frame, &hidden)?;
    Ok(frame.write_to(io::stdout())?)
}

fn main() -> Result<()> {
    let options = Options::default().with_high_recall(true);
    let detector = Pse::new(&options)?;
    let (mut changes, mut found) = (Changes::default(), Detections::new(0, 0, Vec::new()));
    let (frames, mut tracker, mut hold, mut known) =
        (Y4m::new(io::stdin().lock())?, Tracker::default(), Hold::new(10), 0);
    io::stdout().write_all(frames.header())?;
    for (number, frame) in frames.enumerate() {
        let frame = frame?;
        let change = changes.of(&frame);
        found = match change.merge(&found, change.detect(&detector, &frame)?, &options) {
            Some(merged) => merged,
            None => detector.detect(&frame.to_image())?,
        };
        let words = found.regions(Level::Word);
        for (id, word) in tracker.update_with(&frame.brightness(), &words).into_iter().zip(words) {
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
