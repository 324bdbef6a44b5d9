//! The rows of saved detections, and the labelled images that they are scored on.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::Deserialize;

use super::images::real;
use super::sample::stated_size;
use super::{Dataset, Format, Label, Sample, bad_line, guess, json, lines, read_text};
use crate::detections::Entry;
use crate::error::in_order;
use crate::{Error, Level, Result};

/// One image's or one page's result.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Row {
    #[serde(default)]
    pub(crate) image: String,
    #[serde(skip)]
    pub(super) stem_only: bool,
    pub(super) page: Option<usize>,
    width: Option<f64>,
    height: Option<f64>,
    /// `None` if the image failed.
    #[serde(alias = "lines")]
    pub(crate) regions: Option<Vec<Entry>>,
    error: Option<String>,
    pub(crate) detect_ms: Option<f64>,
}

impl Row {
    pub(crate) fn size(&self) -> Option<[u32; 2]> {
        stated_size(self.width, self.height)
    }
}

impl Entry {
    fn check(&mut self) -> Result<()> {
        if self.band.is_some() {
            self.complete().map_err(|cause| Error::InvalidLabels(cause.into()))?;
        }
        self.polygon = Label::new(std::mem::take(&mut self.polygon), None)?.polygon;
        self.parts().try_for_each(Self::check)
    }

    /// A label as a detection. If `scored`, its text is its score.
    pub(super) fn of(label: &Label, scored: bool) -> Self {
        Self { polygon: label.polygon.clone(), score: score(label).filter(|_| scored), ..Self::default() }
    }
}

fn score(label: &Label) -> Option<f32> {
    label.text()?.parse().ok().filter(|score| (0.0..=1.0).contains(score))
}

/// Whether every text is a number from 0 to 1, and so a score.
pub(super) fn have_scores(samples: &[Sample]) -> bool {
    samples.iter().flat_map(|sample| &sample.label_set.labels).all(|label| score(label).is_some())
}

/// The rows of a file of JSON Lines, or the one of serialised [`Detections`](crate::Detections). `None` if it is anything else.
pub(super) fn from_jsonl(path: &Path) -> Result<Option<Vec<Row>>> {
    if path.is_dir() {
        return Ok(None);
    }
    let text = read_text(path)?;
    let is_row = |line: &str| {
        line.starts_with('{')
            && line.contains("\"image\"")
            && ["\"regions\"", "\"error\""].iter().any(|key| line.contains(key))
    };
    let is_named_so = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"));
    let is_jsonl = lines(&text).next().is_some_and(|(_, line)| is_row(line))
        || (is_named_so && guess::self_describing(&text) != Some(Format::HierText));
    // What the library writes is one object, which names no image.
    let is_document = text.trim_start().starts_with('{')
        && !text.contains("\"image\"")
        && ["\"orientation\"", "\"band\"", "\"lines\":[]"].iter().any(|key| text.contains(key))
        && guess::self_describing(&text).is_none();
    if !is_jsonl && !is_document {
        return Ok(None);
    }
    let row = |(number, line): (usize, &str)| {
        let mut row: Row = json::parse(line, number, "a row of detections")?;
        if row.regions.is_none() && row.error.is_none() {
            return Err(bad_line(number, "it has neither `regions` nor `error`"));
        }
        row.regions
            .iter_mut()
            .flatten()
            .try_for_each(Entry::check)
            .map_err(|cause| bad_line(number, cause))?;
        if !row.image.is_empty() {
            Ok(Row { image: row.image.replace('\\', "/"), ..row })
        } else if is_document {
            let image = path.file_stem().unwrap_or_default().to_string_lossy().into();
            Ok(Row { image, stem_only: true, ..row })
        } else {
            Err(bad_line(number, "it names no `image`"))
        }
    };
    if is_document && !is_jsonl {
        return Ok(Some(vec![row((1, &text))?]));
    }
    in_order(Vec::from_iter(lines(&text)).into_par_iter().map(row)).map(Some)
}

/// Detections that are written as labels.
fn from_labels(path: &Path, level: Level) -> Result<Vec<Row>> {
    let dataset = Dataset::open(path)?;
    let scored = have_scores(dataset.samples());
    let row = |sample: &Sample| {
        let [width, height] = [0, 1].map(|axis| Some(sample.size?[axis].into()));
        let regions = Some(
            sample.at_level(level).labels_at(None)?.iter().map(|label| Entry::of(label, scored)).collect(),
        );
        Ok(Row {
            image: sample.name().into(),
            stem_only: sample.stem_only,
            width,
            height,
            regions,
            ..Row::default()
        })
    };
    dataset.samples().iter().map(row).collect()
}

/// A name's folders, stem and ending, from the ending backwards. The ending is empty if unknown.
fn parts(name: &str, stem_only: bool) -> Vec<String> {
    let mut folders = name.rsplit('/').filter(|part| !matches!(*part, "" | "."));
    let file = folders.next().unwrap_or_default();
    let (stem, ending) = file.rsplit_once('.').filter(|_| !stem_only).unwrap_or((file, ""));
    [ending.to_lowercase(), stem.into()].into_iter().chain(folders.map(String::from)).collect()
}

/// Whether both files are there, and neither is the other or a copy of it.
fn differ(a: &Path, b: &Path) -> bool {
    real(a) != real(b) && fs::read(a).is_ok_and(|a| fs::read(b).is_ok_and(|b| a != b))
}

/// Reads JSON Lines, or a file or folder in any label format. Each row comes with the one of
/// `samples` that it is for, if any.
pub(crate) fn rows_for(path: &Path, samples: &[Sample], level: Level) -> Result<Vec<(Row, Option<usize>)>> {
    let jsonl = from_jsonl(path)?;
    let has_paths = jsonl.is_some();
    let rows = jsonl.map_or_else(|| from_labels(path, level), Ok)?;

    // Each sample under its stem, under its stem and folder, and so on outwards.
    let name = |sample: &Sample| match sample.path() {
        Some(path) => parts(&path.to_string_lossy().replace('\\', "/"), false),
        None => parts(sample.name(), sample.stem_only),
    };
    let (names, mut index): (Vec<_>, HashMap<&[String], Vec<usize>>) =
        (samples.iter().map(name).collect(), HashMap::new());
    for (i, name) in names.iter().enumerate() {
        (2..=name.len()).for_each(|end| index.entry(&name[1..end]).or_default().push(i));
    }
    let placed = |row: Row| {
        let own = parts(&row.image, row.stem_only);
        let alike = |end: usize| {
            let all = index.get(&own[1..end])?.iter().copied();
            let fitting = all.filter(|&i| own[0].is_empty() || samples[i].stem_only || names[i][0] == own[0]);
            Some(Vec::from_iter(fitting.take(2))).filter(|fitting| !fitting.is_empty())
        };
        match (2..=own.len()).rev().find_map(alike) {
            Some(fitting) if fitting.len() > 1 => Err(Error::InvalidLabels(
                format!("`{}` could be more than one of the images", row.image).into(),
            )),
            found => {
                let is_other = |i: usize| {
                    has_paths && samples[i].path().is_some_and(|own| differ(row.image.as_ref(), own))
                };
                let place = found.map(|fitting| fitting[0]).filter(|&i| !is_other(i));
                Ok((row, place))
            }
        }
    };
    rows.into_iter().map(placed).collect()
}
