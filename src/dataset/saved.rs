//! Detections that were saved, by this crate or by another tool, and perhaps corrected since.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::images::{Name, key_of, real, shared_folders};
use super::label_set::LabelSet;
use super::owner::Owners;
use super::rows::{from_jsonl, have_scores};
use super::shapes::has_area;
use super::{Format, Label, Reader, Row, Sample};
use crate::detections::Entry;
use crate::error::about;
use crate::{Detections, Error, Image, Result};

/// One image's or one page's result.
#[derive(Debug)]
struct Saved {
    /// What it says of its image, and its regions if they are from labels.
    sample: Sample,
    row: Option<Row>,
    /// Two of the images that it could be for, if there is more than one.
    doubt: Option<[PathBuf; 2]>,
}

/// Saved detections in place of a detector, so that corrected ones can be redacted, cropped or
/// converted.
#[derive(Debug)]
pub struct SavedDetections {
    path: PathBuf,
    results: Vec<Saved>,
    /// The results that could be for each page of each image, by its real path.
    claims: HashMap<(PathBuf, usize), Vec<usize>>,
    /// The results that name each stem, for each page.
    namesakes: HashMap<(String, usize), Vec<usize>>,
    /// Whether the labels' texts are scores.
    scored: bool,
}

impl SavedDetections {
    /// Reads the JSON Lines of `scenetext detect`, or a file or folder in any label format, for some
    /// `images`. A result is for the one file that its name leads to, as `docs/labels.md` describes.
    pub fn open<'a>(path: impl AsRef<Path>, images: impl IntoIterator<Item = &'a Path>) -> Result<Self> {
        let path = path.as_ref();
        let (results, printed, scored) = about(path, || {
            if let Some(rows) = from_jsonl(path)? {
                let saved = |row: Row| {
                    let (name, size, stem_only) = (row.image.clone(), row.size(), row.stem_only);
                    (Sample { name, size, stem_only, source: path.into(), ..Sample::default() }, Some(row))
                };
                return Ok((Vec::from_iter(rows.into_iter().map(saved)), true, false));
            }
            let (format, samples) = Reader::default().read(path)?;
            let (printed, scored) = (matches!(format, Format::Paddle | Format::Coco), have_scores(&samples));
            Ok((samples.into_iter().map(|sample| (sample, None)).collect(), printed, scored))
        })?;
        let (claims, namesakes, mut owners) = (HashMap::new(), HashMap::new(), Owners::new(images, printed));
        let mut all = Self { path: path.into(), results: Vec::new(), claims, namesakes, scored };
        for (i, (sample, row)) in results.into_iter().enumerate() {
            let page = row.as_ref().and_then(|row| row.page).unwrap_or(1);
            let mut files = Vec::from_iter(owners.of(&sample));
            files.sort();
            let doubt = files.first_chunk().cloned();
            files.into_iter().for_each(|file| all.claims.entry((file, page)).or_default().push(i));
            all.namesakes.entry((Name::of(&sample).key(), page)).or_default().push(i);
            all.results.push(Saved { sample, row, doubt });
        }
        Ok(all)
    }

    /// What was saved for `image`, which is from `file`, or a `page` of it: every region that is marked,
    /// also those that are not scored.
    ///
    /// To have nothing for it is an error, and not the same as no text. So is a result that could be
    /// another image's, and a label that has no area, such as a line through a word.
    pub fn of(&self, file: &Path, page: Option<usize>, image: &Image<'_>) -> Result<Detections> {
        let entries = self.result_for(file, page.unwrap_or(1)).and_then(|saved| self.entries(saved, image));
        let entries = entries
            .map_err(|cause| Error::InvalidLabels(format!("{} {cause}", self.path.display()).into()))?;
        Ok(Entry::detections(&entries, image.width, image.height))
    }

    fn result_for(&self, file: &Path, page: usize) -> Result<&Saved, String> {
        let listed = |places: Option<&Vec<usize>>| {
            Vec::from_iter(places.into_iter().flatten().map(|&i| &self.results[i]))
        };
        let mut claims = listed(self.claims.get(&(real(file), page)));
        // Of files for each image, `2024/a.txt` is for `2024/a.png`, and `2023/a.txt` is not.
        let likeness = |saved: &Saved| shared_folders(&saved.sample.source, file);
        let most = claims.iter().map(|saved| likeness(saved)).max();
        claims.retain(|saved| !saved.sample.stem_only || Some(likeness(saved)) == most);
        let name = |saved: &Saved| saved.sample.name.clone();
        Err(match (&claims[..], &listed(self.namesakes.get(&(key_of(file), page)))[..]) {
            ([saved @ Saved { doubt: None, .. }], _) => return Ok(saved),
            ([saved @ Saved { doubt: Some([a, b]), .. }], _) => format!(
                "has a result for `{}`, which could be {} or {}: give its whole path there, or keep each label file beside its image",
                name(saved),
                a.display(),
                b.display()
            ),
            ([_, _, ..], _) => "has more than one result that could be for it".into(),
            ([], []) => "has no result for it".into(),
            ([], [other]) => {
                format!("has no result for it: `{}` can't be told to be this image", name(other))
            }
            ([], [other, ..]) => {
                format!(
                    "has more than one result of its name, such as `{}`, and none can be told to be for it",
                    name(other)
                )
            }
        })
    }

    fn entries(&self, Saved { sample, row, .. }: &Saved, image: &Image<'_>) -> Result<Vec<Entry>, String> {
        let (width, height) = (image.width, image.height);
        let label_set = sample.marks_on(width, height);
        if let Some(kind) = &label_set.shapeless {
            return Err(format!(
                "marks it with a `{kind}`, which has no outline: draw a box or a polygon in its place"
            ));
        }
        let entries = match row {
            Some(row) => row.regions.clone().ok_or("has no result for it")?,
            None => entries_of(&label_set, self.scored),
        };
        if let Some(flat) = entries.iter().find(|entry| !has_area(&entry.polygon)) {
            return Err(format!("marks it at {:?} with a region that has no area", flat.polygon[0]));
        }
        // The checks that labels get, of whether they are for an image of this size.
        let labels = entries.iter().filter_map(|entry| Label::new(entry.polygon.clone(), None).ok());
        match (Sample { size: sample.size, ..Sample::named("", labels.collect()) }).misfit([width, height]) {
            Some(misfit) => Err(format!("has detections that don't fit its {width}×{height}: {misfit}")),
            None => Ok(entries),
        }
    }
}

fn entries_of(label_set: &LabelSet, scored: bool) -> Vec<Entry> {
    let entry = |label: &Label| Entry::of(label, scored);
    let lines = label_set.lines.iter().map(|(line, words)| Entry {
        words: Some(label_set.labels[words.clone()].iter().map(entry).collect()),
        ..entry(line)
    });
    let alone = label_set.labels.iter().filter(|_| label_set.lines.is_empty()).chain(&label_set.unscored);
    lines.chain(alone.map(entry)).collect()
}
