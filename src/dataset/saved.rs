//! Detections that were saved, by this crate or by another tool, and perhaps corrected since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Dataset, Label, Sample, bad_line, lines, parse_json, read_text};
use crate::error::about;
use crate::geometry::{Band, Point};
use crate::{Detections, Error, Image, Line, Region, Result, Word, parallel};

/// One image's or one page's result.
#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Row {
    pub(crate) image: String,
    #[serde(skip)]
    stem_only: bool,
    page: Option<usize>,
    width: Option<f64>,
    height: Option<f64>,
    /// `None` if the image failed.
    pub(crate) regions: Option<Vec<Entry>>,
    error: Option<String>,
    pub(crate) detect_ms: Option<f64>,
}

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Entry {
    /// Clockwise.
    pub(crate) polygon: Vec<Point>,
    pub(crate) score: Option<f32>,
    angle: Option<f32>,
    pub(crate) words: Option<Vec<Entry>>,
}

impl Row {
    pub(crate) fn size(&self) -> Option<[u32; 2]> {
        Some([self.width? as u32, self.height? as u32])
    }
}

impl Entry {
    fn check(&mut self) -> Result<()> {
        self.polygon = Label::new(std::mem::take(&mut self.polygon), None)?.polygon;
        self.words.iter_mut().flatten().try_for_each(Self::check)
    }

    fn region(&self) -> Region {
        // This crate's own outlines, which have an angle, are a top edge and then a bottom edge.
        let (top, bottom) = self.polygon.split_at(self.polygon.len() / 2);
        let own = Band::new(top.into(), bottom.iter().rev().copied().collect())
            .filter(|_| self.angle.is_some() && top.len() <= 256);
        Region::new(own.unwrap_or_else(|| Band::of_polygon(&self.polygon)), self.score.unwrap_or(1.0))
    }
}

fn from_jsonl(text: &str) -> Result<Vec<Row>> {
    let row = |(number, line): (usize, &str)| {
        let mut row: Row = parse_json(line, number, "a row of detections")?;
        if row.regions.is_none() && row.error.is_none() {
            return Err(bad_line(number, "it has neither `regions` nor `error`"));
        }
        row.regions
            .iter_mut()
            .flatten()
            .try_for_each(Entry::check)
            .map_err(|cause| bad_line(number, cause))?;
        Ok(Row { image: row.image.replace('\\', "/"), ..row })
    };
    parallel::try_map(lines(text), row)
}

/// Detections that are written as labels. If every text is a number from 0 to 1, it is the score.
fn from_labels(path: &Path) -> Result<Vec<Row>> {
    let dataset = Dataset::open(path)?;
    let score = |label: &Label| label.text()?.parse().ok().filter(|score| (0.0..=1.0).contains(score));
    let scored =
        dataset.samples().iter().filter_map(Sample::labels).flatten().all(|label| score(label).is_some());
    let entry = |label: &Label| Entry {
        polygon: label.polygon.clone(),
        score: score(label).filter(|_| scored),
        angle: None,
        words: None,
    };
    let row = |sample: &Sample| {
        let [width, height] =
            [0, 1].map(|axis| Some(sample.size.filter(|size| !size.contains(&0))?[axis].into()));
        let regions = Some(sample.labels_at(None)?.iter().map(entry).collect());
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

/// Reads JSON Lines, or a file or folder in any label format. Each row comes with the one of
/// `samples` that it is for, if any, and with how many parts of their names agree.
pub(crate) fn rows_for(path: &Path, samples: &[Sample]) -> Result<Vec<(Row, Option<[usize; 2]>)>> {
    let text = if path.is_dir() { String::new() } else { read_text(path)? };
    let is_row =
        |line: &str| line.starts_with('{') && line.contains("\"image\"") && !line.contains("\"images\"");
    let is_jsonl = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"))
        || lines(&text).next().is_some_and(|(_, line)| is_row(line));
    let rows = if is_jsonl { from_jsonl(&text)? } else { from_labels(path)? };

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
            Some((fitting.take(2).collect::<Vec<_>>(), end)).filter(|(fitting, _)| !fitting.is_empty())
        };
        match (2..=own.len()).rev().find_map(alike) {
            Some((fitting, _)) if fitting.len() > 1 => {
                Err(Error::InvalidLabels(format!("`{}` could be more than one of the images", row.image)))
            }
            found => Ok((row, found.map(|(fitting, agreed)| [fitting[0], agreed]))),
        }
    };
    rows.into_iter().map(placed).collect()
}

/// Saved detections in place of a detector, so that corrected ones can be redacted, cropped or
/// converted.
#[derive(Debug)]
pub struct SavedDetections {
    path: PathBuf,
    /// By image and page: the rows whose names agree with it best, and in how many parts.
    rows: HashMap<(PathBuf, usize), (usize, Vec<Row>)>,
}

impl SavedDetections {
    /// Reads the JSON Lines of `scenetext detect`, or a file or folder in any label format, for some
    /// `images`. Rows meet those by file name, and by their folders where names repeat.
    pub fn open<'a>(path: impl AsRef<Path>, images: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let (path, mut images) = (path.as_ref(), Vec::from_iter(images));
        images.sort_unstable();
        images.dedup();
        let sample = |image: &&Path| Sample { stem_only: false, ..Sample::without_text(image.into()) };
        let mut rows = HashMap::<_, (usize, Vec<_>)>::new();
        for (row, place) in about(path, || rows_for(path, &Vec::from_iter(images.iter().map(sample))))? {
            let Some([i, agreed]) = place else { continue };
            let best = rows.entry((images[i].into(), row.page.unwrap_or(1))).or_default();
            match agreed.cmp(&best.0) {
                std::cmp::Ordering::Greater => *best = (agreed, vec![row]),
                std::cmp::Ordering::Equal => best.1.push(row),
                std::cmp::Ordering::Less => {}
            }
        }
        Ok(Self { path: path.into(), rows })
    }

    /// What was saved for `image`, which is from `file`, or a `page` of it. To have nothing for it is
    /// an error, and not the same as no text.
    pub fn of(&self, file: &Path, page: Option<usize>, image: &Image<'_>) -> Result<Detections> {
        let unusable = |cause: &str| Err(Error::InvalidLabels(format!("{} {cause}", self.path.display())));
        let (row, entries) = match self.rows.get(&(file.into(), page.unwrap_or(1))).map(|rows| &rows.1[..]) {
            Some([row @ Row { regions: Some(entries), .. }]) => (row, entries),
            Some([_, _, ..]) => return unusable("has more than one result that could be for it"),
            _ => return unusable("has no result for it"),
        };
        // The checks that labels get, of whether they are for an image of this size.
        let labels =
            entries.iter().filter_map(|entry| Label::new(entry.polygon.clone(), None).ok()).collect();
        if let Some(misfit) =
            (Sample { size: row.size(), ..Sample::named("", labels) }).misfit([image.width, image.height])
        {
            return unusable(&format!(
                "has detections that don't fit its {}×{}: {misfit}",
                image.width, image.height
            ));
        }
        let line = |entry: &Entry| {
            Line::new(
                entry.region(),
                entry.words.iter().flatten().map(|word| Word::from(word.region())).collect(),
            )
        };
        Ok(Detections::new(image.width, image.height, entries.iter().map(line).collect()))
    }
}
