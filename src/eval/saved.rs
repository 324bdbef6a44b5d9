//! Saved detections as predictions.

use std::path::Path;

use super::predictions::Found;
use super::{Prediction, Predictions};
use crate::dataset::{Dataset, Row, rows_for};
use crate::detections::Entry;
use crate::error::about;
use crate::{Error, Level, Result};

fn found(row: Row, level: Option<Level>) -> Found {
    let (size, milliseconds) = (row.size(), row.detect_ms);
    let lines = |mut entry: Entry| {
        entry
            .lines
            .take()
            .filter(|_| matches!(level, Some(Level::Line | Level::Word)))
            .unwrap_or_else(|| vec![entry])
    };
    let words = |mut entry: Entry| {
        entry.words.take().filter(|_| level == Some(Level::Word)).unwrap_or_else(|| vec![entry])
    };
    let entries = row.regions.into_iter().flatten().flat_map(lines).flat_map(words);
    Found {
        regions: entries.map(|Entry { polygon, score, .. }| Prediction { polygon, score }).collect(),
        size,
        milliseconds,
    }
}

impl Predictions {
    /// Reads the JSON Lines of `scenetext detect`, or a file or folder in any label format. No
    /// images are needed.
    ///
    /// Rows meet labels by the image's file name, or by its stem where either has no more, and by
    /// its folders where names repeat. With a `level`, saved blocks and lines give their parts.
    pub fn open(path: impl AsRef<Path>, dataset: &Dataset, level: Option<Level>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let (images, notes) =
                assign(rows_for(path, dataset.samples(), level.unwrap_or_default())?, dataset, level)?;
            Ok(Self { name: path.display().to_string(), images, level, notes })
        })
    }
}

fn assign(
    rows: Vec<(Row, Option<usize>)>,
    dataset: &Dataset,
    level: Option<Level>,
) -> Result<(Vec<Found>, Vec<String>)> {
    let (mut images, mut strays, mut failed) = (vec![None; dataset.samples().len()], 0, 0);
    for (row, place) in rows {
        match place {
            None => strays += 1,
            Some(i) if images[i].is_none() => {
                failed += usize::from(row.regions.is_none());
                images[i] = Some(found(row, level));
            }
            Some(i) => {
                let (name, image) = (row.image, dataset.samples()[i].name());
                return Err(Error::InvalidLabels(
                    format!("`{name}` is a second result for the image `{image}`").into(),
                ));
            }
        }
    }
    let missing = images.iter().filter(|found| found.is_none()).count();
    if missing == images.len() {
        return Err(Error::InvalidLabels(
            format!(
                "none of its images is labelled; the labels begin with `{}`",
                dataset.samples()[0].name()
            )
            .into(),
        ));
    }
    let notes = [
        (missing, "labelled images with no result, whose text counts as missed"),
        (failed, "images that failed, whose text counts as missed"),
        (strays, "results for images with no labels, which are left out"),
    ];
    let notes = notes.into_iter().filter(|note| note.0 > 0).map(|(count, what)| format!("{what}: {count}"));
    Ok((images.into_iter().map(Option::unwrap_or_default).collect(), notes.collect()))
}
