//! The pictures of a run: batches from most of them, and scores from those that are held out.

mod corpus;
mod crop;
mod levels;
mod split;

use rayon::prelude::*;

use self::corpus::Corpus;
use self::crop::Labelled;
use self::split::Split;
use super::history::Inputs;
use super::learner::Batch;
use super::synth::canvas::{Canvas, colour};
use super::{Check, Settings, Synth, augment};
use crate::dataset::{Label, Truth};
use crate::eval::{Prediction, Protocol, Scores};
use crate::geometry::Rect;
use crate::net::Rng;
use crate::{Detector, Image, Level, Result};

pub(super) struct Data {
    settings: Settings,
    corpus: Corpus,
    synth: Option<Synth>,
    split: Split,
}

impl Data {
    /// `start` has the weights that the run tunes, and `earlier` is what it has been given so far.
    pub(super) fn open(
        settings: &Settings,
        start: Option<&dyn Detector>,
        earlier: Option<&Inputs>,
    ) -> Result<Self> {
        let synth = (settings.synthetic > 0.0).then(|| Synth::new(&settings.art)).transpose()?;
        let corpus = Corpus::open(settings)?;
        let mut split = Split::new(&corpus, settings, start, earlier.map_or(&[], |inputs| &inputs.held_out))?;
        let sources = settings.labels.iter().chain(&settings.val).zip(&corpus.levels);
        let guessed = sources.filter(|(source, level)| source.level.is_none() && **level == Level::Line);
        let notes = guessed.map(|(source, _)| {
            format!(
                "{}: the labels are taken as lines; if they are words, give --level word",
                source.path.display()
            )
        });
        split.notes.splice(..0, notes);
        Ok(Self { settings: settings.clone(), corpus, synth, split })
    }

    pub(super) fn inputs(&self) -> Inputs {
        let held_out =
            self.split.scored.iter().filter(|&&i| self.split.trained.iter().all(|trained| trained.0 != i));
        Inputs {
            checksum: self.corpus.checksum(),
            held_out: held_out.map(|&i| self.corpus.entries[i].checksum()).collect(),
            settings: self.settings.recipe(),
        }
    }

    pub(super) fn notes(&self) -> &[String] {
        &self.split.notes
    }

    /// The batch of a step. It is the same whenever it is asked for.
    pub(super) fn batch(&self, step: u32) -> Result<Batch> {
        let crop = |i: usize| self.crop(&mut Rng::new([self.settings.seed.into(), step.into(), i as u64]));
        let results: Vec<_> = (0..self.settings.batch).into_par_iter().map(crop).collect();
        let (crops, truths) = results.into_iter().collect::<Result<_>>()?;
        Ok(Batch { crops, truths })
    }

    /// At least this many crops that no step has, on which weights are calibrated and scores are fitted.
    pub(super) fn unseen(&self, crops: usize) -> Result<Batch> {
        let mut all = Batch::default();
        for step in (0..=u32::MAX).rev().take(crops.div_ceil(self.settings.batch)) {
            let batch = self.batch(step)?;
            all.crops.extend(batch.crops);
            all.truths.extend(batch.truths);
        }
        Ok(all)
    }

    fn crop(&self, rng: &mut Rng) -> Result<(Image<'static>, Truth)> {
        let side = self.settings.crop;
        let Canvas { mut picture, mut truth, .. } = match &self.synth {
            Some(synth) if rng.chance(self.settings.synthetic as f32) => synth.scene(rng, [side; 2])?,
            _ => self.real(rng)?,
        };
        augment::recolour(rng, &mut picture);
        // The grey with which detection pads an image to the network's alignment.
        if rng.chance(0.1) {
            let (axis, edge) = (rng.count(0, 1), side - rng.count(1, 31) as u32);
            picture
                .enumerate_pixels_mut()
                .filter(|&(x, y, _)| [x, y][axis] >= edge)
                .for_each(|(.., pixel)| pixel.0 = [128; 3]);
            let [right, bottom] = [0, 1].map(|own| if own == axis { edge } else { side } as f32);
            truth = truth.cut_to(Rect::new(0.0, 0.0, right, bottom));
        }
        Ok((Image::packed(picture.into_raw(), side, side, 3), truth))
    }

    /// Calls `work` with one of the user's pictures.
    fn with_picture<R>(&self, rng: &mut Rng, work: impl FnOnce(&mut Rng, Labelled<'_>) -> R) -> Result<R> {
        let trained = &self.split.trained;
        let drawn = f64::from(rng.between(0.0, 1.0)) * trained[trained.len() - 1].1;
        let (i, _) = trained[trained.partition_point(|&(_, total)| total <= drawn).min(trained.len() - 1)];
        let (image, flat) = (
            self.corpus.image(i)?,
            self.corpus.entries[i].sources().any(|source| self.settings.labels[source].flat),
        );
        Ok(work(rng, Labelled { image: &image, truth: self.corpus.truth(i, &image)?, flat }))
    }

    /// Part of one of the user's pictures, now and then with synthetic signs in it, or a mosaic of several.
    fn real(&self, rng: &mut Rng) -> Result<Canvas> {
        let mut canvas = Canvas::plain([self.settings.crop; 2], colour(rng));
        // Only weights that are to find all text are shown it without its surroundings.
        if self.synth.is_some() && rng.chance(0.1) {
            let afar = rng.chance(0.5);
            crop::mosaic(rng, afar, &mut canvas, |rng, work| self.with_picture(rng, work))?;
            return Ok(canvas);
        }
        self.with_picture(rng, |rng, picture| {
            let turn = if picture.flat && rng.chance(0.6) { 0.0 } else { rng.turn() };
            let signs = self.synth.as_ref().filter(|_| !picture.flat && rng.chance(0.3));
            let on_text = rng.chance(if signs.is_some() { 0.5 } else { 0.85 });
            picture.cut(rng, turn, on_text, &mut canvas);
            if let Some(synth) = signs {
                let count = rng.of(&[1, 2, 5, 8]);
                synth.add_signs(rng, &mut canvas, count, turn);
            }
            if picture.flat {
                augment::scan(rng, &mut canvas.picture, false)
            } else {
                augment::photograph(rng, &mut canvas.picture, 0.1)
            }
        })??;
        Ok(canvas)
    }

    /// How `detector` does on the held-out pictures.
    pub(super) fn check(&self, detector: &dyn Detector, step: u32) -> Result<Check> {
        let score = |&i: &usize| {
            let image = self.corpus.image(i)?;
            let (found, truth) = (detector.detect(&image)?, self.corpus.truth(i, &image)?);
            let at = |level: Level| {
                let labels: Vec<_> = truth
                    .at(level)
                    .filter_map(|mark| Label::new(mark.band.polygon(), (!mark.known).then_some("###")).ok())
                    .collect();
                Protocol::Icdar2015.score(
                    &labels,
                    &found.regions(level).into_iter().map(Prediction::from).collect::<Vec<_>>(),
                )
            };
            let (words, lines) = (at(Level::Word), at(Level::Line));
            let labelled = self.corpus.entries[i]
                .sources()
                .map(|source| if self.corpus.levels[source] == Level::Line { lines } else { words });
            Ok([labelled.sum(), words, lines])
        };
        let scores: Vec<_> = self.split.scored.par_iter().map(score).collect();
        let scores = scores.into_iter().collect::<Result<Vec<_>>>()?;
        let [labelled, words, lines] =
            [0, 1, 2].map(|k| scores.iter().map(|scores| scores[k]).sum::<Scores>());
        Ok(Check {
            step,
            f: labelled.f(),
            word_f: words.f(),
            line_f: lines.f(),
            errors: labelled.errors(),
            kept: false,
        })
    }
}
