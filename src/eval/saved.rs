//! Detections that were saved, by this crate or by another tool.

use std::collections::HashMap;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use super::predictions::Found;
use super::{Prediction, Predictions};
use crate::dataset::{Dataset, Label, Sample, bad_line, lines, parse_json, read_text};
use crate::error::{about, all_or_first_error};
use crate::geometry::Point;
use crate::{Error, Level, Result};

#[derive(Deserialize)]
struct Row {
    image: String,
    width: Option<f64>,
    height: Option<f64>,
    regions: Option<Vec<Entry>>,
    error: Option<String>,
    detect_ms: Option<f64>,
}

#[derive(Deserialize)]
struct Entry {
    polygon: Vec<Point>,
    score: Option<f32>,
    words: Option<Vec<Entry>>,
}

/// An image's name, whether that is only a stem, and what was found in it unless it failed.
type Saved = (String, bool, Option<Found>);

fn from_jsonl(text: &str, level: Option<Level>) -> Result<Vec<Saved>> {
    let saved = |(number, line): (usize, &str)| {
        let row: Row = parse_json(line, number, "a row of detections")?;
        let name = row.image.replace('\\', "/");
        let Some(mut entries) = row.regions else {
            return row
                .error
                .map(|_| (name, false, None))
                .ok_or_else(|| bad_line(number, "it has neither `regions` nor `error`"));
        };
        if level == Some(Level::Word) {
            entries = entries
                .into_iter()
                .flat_map(|mut entry| entry.words.take().unwrap_or_else(|| vec![entry]))
                .collect();
        }
        let regions = entries.into_iter().map(|entry| Prediction::new(entry.polygon, entry.score));
        let regions = regions.collect::<Result<_>>().map_err(|cause| bad_line(number, cause))?;
        Ok((
            name,
            false,
            Some(Found {
                regions,
                size: row.width.zip(row.height).map(|(width, height)| [width as u32, height as u32]),
                milliseconds: row.detect_ms,
            }),
        ))
    };
    all_or_first_error(lines(text).collect::<Vec<_>>().into_par_iter().map(saved))
}

/// Detections that are written as labels. If every text is a number from 0 to 1, it is the score.
fn from_labels(path: &Path) -> Result<Vec<Saved>> {
    let dataset = Dataset::open(path)?;
    let score = |label: &Label| label.text()?.parse().ok().filter(|score| (0.0..=1.0).contains(score));
    let scored =
        dataset.samples().iter().filter_map(Sample::labels).flatten().all(|label| score(label).is_some());
    let saved = |sample: &Sample| {
        let labels = sample.labels_at(None)?;
        let regions = labels.iter().map(|label| Prediction {
            polygon: label.polygon.clone(),
            score: score(label).filter(|_| scored),
        });
        Ok((
            sample.name().into(),
            sample.stem_only,
            Some(Found { regions: regions.collect(), ..Found::default() }),
        ))
    };
    dataset.samples().iter().map(saved).collect()
}

/// A name's folders, stem and ending, from the ending backwards. The ending is empty if unknown.
fn parts(name: &str, stem_only: bool) -> Vec<String> {
    let mut folders = name.rsplit('/').filter(|part| !matches!(*part, "" | "."));
    let file = folders.next().unwrap_or_default();
    let (stem, ending) = file.rsplit_once('.').filter(|_| !stem_only).unwrap_or((file, ""));
    [ending.to_lowercase(), stem.into()].into_iter().chain(folders.map(String::from)).collect()
}

impl Predictions {
    /// Reads the JSON Lines of `scenetext detect`, or a file or folder in any label format. No
    /// images are needed.
    ///
    /// Rows meet labels by the image's file name, or by its stem where either has no more, and by
    /// its folders where names repeat. With `Some(Level::Word)`, saved lines give their words.
    pub fn open(path: impl AsRef<Path>, dataset: &Dataset, level: Option<Level>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let text = if path.is_dir() { String::new() } else { read_text(path)? };
            let is_row = |line: &str| {
                line.starts_with('{') && line.contains("\"image\"") && !line.contains("\"images\"")
            };
            let is_jsonl = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"))
                || lines(&text).next().is_some_and(|(_, line)| is_row(line));
            let saved = if is_jsonl { from_jsonl(&text, level)? } else { from_labels(path)? };
            let (images, notes) = assign(saved, dataset)?;
            Ok(Self { name: path.display().to_string(), images, level, notes })
        })
    }
}

fn assign(saved: Vec<Saved>, dataset: &Dataset) -> Result<(Vec<Found>, Vec<String>)> {
    // Each sample under its stem, under its stem and folder, and so on outwards.
    let names: Vec<_> = (dataset.samples().iter())
        .map(|sample| {
            sample.path().map_or(parts(sample.name(), sample.stem_only), |path| {
                parts(&path.to_string_lossy().replace('\\', "/"), false)
            })
        })
        .collect();
    let mut index = HashMap::<&[String], Vec<usize>>::new();
    for (i, name) in names.iter().enumerate() {
        (2..=name.len()).for_each(|end| index.entry(&name[1..end]).or_default().push(i));
    }
    let (mut images, mut strays, mut failed) = (vec![None; names.len()], 0, 0);
    for (name, stem_only, found) in saved {
        let own = parts(&name, stem_only);
        let alike = |end: usize| {
            let (any_ending, all) = (own[0].is_empty(), index.get(&own[1..end])?.iter().copied());
            let fitting =
                all.filter(|&i| any_ending || dataset.samples()[i].stem_only || names[i][0] == own[0]);
            Some(fitting.take(2).collect::<Vec<_>>()).filter(|fitting| !fitting.is_empty())
        };
        match (2..=own.len()).rev().find_map(alike).as_deref() {
            None => strays += 1,
            Some(&[i]) if images[i].is_none() => {
                failed += usize::from(found.is_none());
                images[i] = Some(found.unwrap_or_default());
            }
            Some(&[i]) => {
                return Err(Error::InvalidLabels(format!(
                    "`{name}` is a second result for the image `{}`",
                    dataset.samples()[i].name()
                )));
            }
            Some(_) => {
                return Err(Error::InvalidLabels(format!(
                    "`{name}` could be more than one of the labelled images"
                )));
            }
        }
    }
    let missing = images.iter().filter(|found| found.is_none()).count();
    if missing == images.len() {
        return Err(Error::InvalidLabels(format!(
            "none of its images is labelled; the labels begin with `{}`",
            dataset.samples()[0].name()
        )));
    }
    let notes = [
        (missing, "labelled images with no result, whose text counts as missed"),
        (failed, "images that failed, whose text counts as missed"),
        (strays, "results for images with no labels, which are left out"),
    ];
    let notes = notes.into_iter().filter(|note| note.0 > 0).map(|(count, what)| format!("{what}: {count}"));
    Ok((images.into_iter().map(Option::unwrap_or_default).collect(), notes.collect()))
}
