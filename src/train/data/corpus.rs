//! The user's pictures, each with all the labels that any set has for it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::levels::{self, has_spaces};
use crate::dataset::{Label, Sample, Truth};
use crate::geometry::{Band, Bands, Rect, RectIndex, RotatedRect};
use crate::pixels::resized;
use crate::train::store::Store;
use crate::train::{Settings, Source};
use crate::{Detector, Image, Level, Pse, Region, Result};

/// A large picture is shrunk to this long side, so that many fit in memory and need not be decoded
/// for every crop. It is shrunk less if that would make its small text lower than `LEAST_HEIGHT`.
const LONG_SIDE: f32 = 1600.0;
const LEAST_HEIGHT: f32 = 28.0;

#[derive(Default)]
pub(super) struct Entry {
    /// Each with the number of its source.
    samples: Vec<(Sample, usize)>,
    /// In the pixels of the picture as it is loaded, each with the number of its source.
    labels: OnceLock<Vec<(Label, usize)>>,
    /// Of its pixels, by which it is known wherever it is moved to.
    checksum: OnceLock<u32>,
    /// Worked out when it is first needed, since that may take a detector's time.
    truth: OnceLock<Truth>,
}

impl Entry {
    pub(super) fn sources(&self) -> impl Iterator<Item = usize> {
        self.samples.iter().map(|sample| sample.1)
    }

    pub(super) fn checksum(&self) -> u32 {
        *self.checksum.get().expect("every picture is loaded at the start")
    }

    fn labels(&self) -> &[(Label, usize)] {
        self.labels.get().expect("every picture is loaded at the start")
    }

    fn load(&self) -> Result<Image<'static>> {
        self.samples.iter().try_for_each(|(sample, _)| sample.check_image())?;
        let (mut image, mut labels) = (self.samples[0].0.image()?, Vec::new());
        self.checksum.get_or_init(|| crc32fast::hash(&image.data));
        for (sample, source) in &self.samples {
            labels.extend(
                sample.labels_on(image.width, image.height)?.iter().map(|label| (label.clone(), *source)),
            );
        }
        let texts = labels.iter().filter(|(label, _)| !label.is_ignored());
        let mut heights: Vec<_> =
            texts.map(|(label, _)| RotatedRect::smallest(label.polygon()).height()).collect();
        heights.sort_by(f32::total_cmp);
        let size = [image.width, image.height];
        let scale = (LONG_SIDE / size[0].max(size[1]) as f32)
            .max(heights.get(heights.len() / 10).map_or(0.0, |small| LEAST_HEIGHT / small));
        if scale < 0.8 {
            let shrunk = size.map(|side| (side as f32 * scale).ceil() as u32);
            image = resized(&image, shrunk);
            for point in labels.iter_mut().flat_map(|(label, _)| &mut label.polygon) {
                (point.x, point.y) = (
                    point.x * shrunk[0] as f32 / size[0] as f32,
                    point.y * shrunk[1] as f32 / size[1] as f32,
                );
            }
        }
        self.labels.get_or_init(|| labels);
        Ok(image)
    }
}

pub(super) struct Corpus {
    pub(super) entries: Vec<Entry>,
    /// Of each source: the settings' `labels`, then their `val`.
    pub(super) levels: Vec<Level>,
    store: Store,
    /// Finds the words in labelled lines.
    labeller: Pse,
}

impl Corpus {
    pub(super) fn open(settings: &Settings) -> Result<Self> {
        let sources: Vec<&Source> = settings.labels.iter().chain(&settings.val).collect();
        let (mut entries, mut places) = (Vec::<Entry>::new(), HashMap::new());
        let real = |path: &Path| path.canonicalize().unwrap_or(path.into());
        for (number, source) in sources.iter().enumerate() {
            for sample in source.samples()? {
                let place =
                    *places.entry(real(sample.path().unwrap_or(&sample.source))).or_insert(entries.len());
                entries.resize_with(entries.len().max(place + 1), Entry::default);
                let samples = &mut entries[place].samples;
                // A file that is named twice, as when `val` is part of `labels`, counts once.
                samples.retain(|(other, _)| real(&other.source) != real(&sample.source));
                samples.push((sample, number));
            }
        }
        let store = Store::fill(entries.len(), settings.cache_megabytes, |i| entries[i].load())?;
        let mut corpus = Self { entries, levels: Vec::new(), store, labeller: Pse::pretrained()? };
        for (number, source) in sources.iter().enumerate() {
            corpus.levels.push(source.level.map_or_else(|| corpus.guess_level(number), Ok)?);
        }
        Ok(corpus)
    }

    pub(super) fn image(&self, i: usize) -> Result<Cow<'_, Image<'static>>> {
        self.store.get(i, || self.entries[i].load())
    }

    /// Of all the pictures and their labels, in any order.
    pub(super) fn checksum(&self) -> u32 {
        let of_entry = |entry: &Entry| {
            let mut crc = crc32fast::Hasher::new_with_initial(entry.checksum());
            for (label, source) in entry.labels() {
                crc.update(&[u8::from(label.is_ignored()), self.levels[*source] as u8, *source as u8]);
                let numbers =
                    label.polygon().iter().map(|&point| point.into()).chain(label.word_spans.iter().copied());
                numbers.flatten().for_each(|number| crc.update(&number.to_le_bytes()));
                crc.update(label.text().unwrap_or_default().as_bytes());
            }
            crc.finalize()
        };
        self.entries.iter().map(of_entry).fold(0, u32::wrapping_add)
    }

    /// Whether entry `i` has labels, and they are what `detector` finds but for rounding.
    pub(super) fn is_labelled_by(&self, i: usize, detector: &dyn Detector) -> Result<bool> {
        let sample = &self.entries[i].samples[0].0;
        if self.entries[i].labels().is_empty() {
            return Ok(false);
        }
        // As it was when it was labelled, and so not shrunk.
        let found = detector.detect(&sample.image()?)?;
        let labels = sample.labels_on(found.width(), found.height())?;
        let bounds: Vec<_> =
            labels.iter().map(|label| Rect::around(label.polygon().iter().copied())).collect();
        let index = RectIndex::new(bounds.iter().copied());
        let is_labelled = |region: &&Region| {
            let own = region.bounds();
            let is_near = |j: usize| {
                own.corners().into_iter().zip(bounds[j].corners()).all(|(a, b)| (a - b).length() < 0.9)
            };
            index.touching(own).into_iter().any(is_near)
        };
        let agrees = |regions: Vec<&Region>| regions.len() == bounds.len() && regions.iter().all(is_labelled);
        Ok(agrees(found.regions(Level::Word)) || agrees(found.regions(Level::Line)))
    }

    fn words_in(&self, image: &Image<'_>) -> Result<Vec<Band>> {
        Ok(self.labeller.detect(image)?.words().map(|word| word.band.clone()).collect())
    }

    /// Labels are lines if more than a few hold several words: by their own account, or as the
    /// detector sees it, since transcriptions may be missing or mere placeholders.
    fn guess_level(&self, source: usize) -> Result<Level> {
        const PICTURES: usize = 24;
        const SHARE: f32 = 0.15;
        let own = |i: usize| {
            self.entries[i].labels().iter().filter(move |(label, own)| *own == source && !label.is_ignored())
        };
        let pictures: Vec<_> = (0..self.entries.len()).filter(|&i| own(i).next().is_some()).collect();
        let count = |&i: &usize| {
            let words = Bands::new(self.words_in(&*self.image(i)?)?);
            let several = |(label, _): &(Label, usize)| {
                has_spaces(label)
                    || label.word_spans.len() > 1
                    || words.inside(&Band::of_polygon(label.polygon())).len() > 1
            };
            Ok(own(i).map(several).collect())
        };
        let spread = pictures.par_iter().step_by(pictures.len().div_ceil(PICTURES).max(1));
        let several = spread.map(count).collect::<Result<Vec<Vec<bool>>>>()?.concat();
        let lines = several.iter().filter(|&&several| several).count() as f32 > SHARE * several.len() as f32;
        Ok(if lines { Level::Line } else { Level::Word })
    }

    /// `image` is the picture of entry `i`.
    pub(super) fn truth(&self, i: usize, image: &Image<'_>) -> Result<&Truth> {
        let entry = &self.entries[i];
        if let Some(truth) = entry.truth.get() {
            return Ok(truth);
        }
        let labels: Vec<_> = entry
            .labels()
            .iter()
            .map(|(label, source)| (label, self.levels[*source] == Level::Line))
            .collect();
        // Not inside `get_or_init`: a thread that waits for the detector's work may take up this picture again.
        let truth = levels::truth(&labels, || self.words_in(image))?;
        Ok(entry.truth.get_or_init(|| truth))
    }
}
