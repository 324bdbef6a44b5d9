//! One image's result, as a line of JSON or as text.

use std::borrow::Cow;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;

use super::track::Track;
use crate::detections::{Document, Entry, rounded};
use crate::{Detections, Error, Level, Region};

/// What became of one image.
#[derive(Clone, Copy, Debug)]
pub struct Report<'a> {
    path: &'a Path,
    result: Result<&'a Detections, &'a Error>,
    page: Option<usize>,
    time: Option<Duration>,
    pages: Option<usize>,
    options: Option<&'a str>,
}

#[derive(Serialize)]
struct Row<'a> {
    image: Cow<'a, str>,
    /// The path's own bytes, if JSON can't hold them as text.
    #[serde(skip_serializing_if = "Option::is_none")]
    image_base64: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages: Option<usize>,
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    detect_ms: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Found(Document),
    Failed { error: String },
}

#[derive(Serialize)]
struct Tracked {
    id: u64,
    #[serde(flatten)]
    entry: Entry,
}

/// Writes one line of JSON for a frame of video: its number, and its regions with their `ids`.
pub fn write_tracks(mut out: impl Write, frame: usize, regions: &[&Region], ids: &[u64]) -> io::Result<()> {
    let entries: Vec<_> =
        regions.iter().zip(ids).map(|(region, &id)| Tracked { id, entry: Entry::from(*region) }).collect();
    writeln!(out, r#"{{"frame":{frame},"regions":{}}}"#, serde_json::to_string(&entries)?)
}

/// Writes one line of JSON for each of `tracks`: its id, its first and last frame, and their times in
/// seconds if there is a `frame_rate`.
pub fn write_spans(mut out: impl Write, tracks: &[Track], frame_rate: Option<f64>) -> io::Result<()> {
    for track in tracks {
        let (first, last) = track.frames().into_inner();
        write!(out, r#"{{"id":{},"first_frame":{first},"last_frame":{last}"#, track.id())?;
        if let Some((first, last)) = frame_rate.map(|rate| track.seconds(rate).into_inner()) {
            write!(out, r#","first_time":{first:.3},"last_time":{last:.3}"#)?;
        }
        writeln!(out, "}}")?;
    }
    Ok(())
}

impl<'a> Report<'a> {
    /// The result for the image at `path`.
    pub fn new(path: &'a Path, result: Result<&'a Detections, &'a Error>) -> Self {
        Self { path, result, page: None, time: None, pages: None, options: None }
    }

    /// Adds which page it is, counted from 1, of a file that has several.
    pub fn with_page(self, page: Option<usize>) -> Self {
        Self { page, ..self }
    }

    /// Adds the time from decoded pixels to polygons.
    pub fn with_time(self, time: Option<Duration>) -> Self {
        Self { time, ..self }
    }

    /// Adds to its JSON what [`Done`](super::Done) needs to resume the job safely: the job's `options`,
    /// and how many `pages` the file has, if it has several.
    pub fn resumable(self, options: &'a str, pages: Option<usize>) -> Self {
        Self { options: Some(options), pages, ..self }
    }

    fn milliseconds(&self) -> Option<f64> {
        self.time.map(|time| rounded(time.as_secs_f64() * 1e3, 2))
    }

    /// Writes one line of JSON, in the form that `docs/cli.md` gives.
    pub fn write_jsonl(&self, mut out: impl Write, level: Level) -> io::Result<()> {
        let outcome = match self.result {
            Ok(found) => Outcome::Found(Document::new(found, level)),
            Err(error) => Outcome::Failed { error: error.to_string() },
        };
        let row = Row {
            image: self.path.to_string_lossy(),
            image_base64: (self.path.to_str().is_none())
                .then(|| BASE64_STANDARD.encode(self.path.as_os_str().as_encoded_bytes())),
            page: self.page,
            pages: self.pages,
            options: self.options,
            outcome,
            detect_ms: self.milliseconds(),
        };
        serde_json::to_writer(&mut out, &row)?;
        writeln!(out)
    }

    /// Writes a heading and a table of the regions' upright boxes, for a person to read.
    pub fn write_text(&self, mut out: impl Write, level: Level) -> io::Result<()> {
        let found = match self.result {
            Ok(found) => found,
            Err(error) => return writeln!(out, "error: {error}"),
        };
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let page = self.page.map(|page| format!(", page {page}")).unwrap_or_default();
        write!(out, "{}{page} ({}×{}): ", self.path.display(), found.width(), found.height())?;
        if found.is_empty() {
            write!(out, "no text")?;
        } else {
            write!(
                out,
                "{} in {}",
                count(found.words().count(), "word"),
                count(found.lines().len(), "line")
            )?;
        }
        match self.milliseconds() {
            Some(time) => writeln!(out, ", {time:.1} ms")?,
            None => writeln!(out)?,
        }
        for (i, region) in found.regions(level).into_iter().enumerate() {
            if i == 0 {
                writeln!(out, "{level:>6}   left    top  width height  angle  score")?;
            }
            let (rect, angle) = (region.bounds(), rounded(region.angle().into(), 0));
            let (left, top, width, height) = (rect.left, rect.top, rect.width(), rect.height());
            writeln!(
                out,
                "{:6} {left:6.0} {top:6.0} {width:6.0} {height:6.0} {angle:5}° {:6.2}",
                i + 1,
                region.score
            )?;
        }
        Ok(())
    }
}
