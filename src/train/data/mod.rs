//! The pictures of a run: batches from most of them, and scores from those that are held out.

mod corpus;
mod crop;
mod levels;
mod store;

use self::corpus::Corpus;
pub(super) use self::store::Store;
use super::learner::Batch;
use super::synth::{Canvas, colour};
use super::{Check, Settings, Synth, augment};
use crate::dataset::{Label, Truth};
use crate::dice::Dice;
use crate::eval::{Prediction, Protocol, Scores};
use crate::geometry::Rect;
use crate::{Detector, Error, Image, Level, Result, parallel};

/// No more are held out, so that checks stay a small part of a run.
const MOST_HELD_OUT: usize = 100;

pub(super) struct Data {
    settings: Settings,
    corpus: Corpus,
    synth: Option<Synth>,
    /// The entries to train on, each with the sum of the weights up to it.
    trained: Vec<(usize, f64)>,
    held_out: Vec<usize>,
    notes: Vec<String>,
}

impl Data {
    pub(super) fn open(settings: &Settings) -> Result<Self> {
        let synth = (settings.synthetic > 0.0).then(|| Synth::new(&settings.art)).transpose()?;
        let corpus = Corpus::open(settings)?;
        let is_val = |&i: &usize| corpus.entries[i].sources().any(|source| source >= settings.labels.len());
        let (mut held_out, mut trained): (Vec<_>, Vec<_>) = (0..corpus.entries.len()).partition(is_val);
        let mut notes = Vec::new();
        for (source, level) in settings.labels.iter().chain(&settings.val).zip(&corpus.levels) {
            if source.level.is_none() && *level == Level::Line {
                notes.push(format!(
                    "{}: the labels are taken as lines; if they are words, give --level word",
                    source.path.display()
                ));
            }
        }
        if settings.val.is_empty() && trained.len() > 1 {
            Dice::new([settings.seed.into()]).shuffle(&mut trained);
            let count = (settings.hold_out * trained.len() as f64).ceil() as usize;
            held_out = trained.split_off(trained.len() - count.min(MOST_HELD_OUT).min(trained.len() - 1));
        }
        if trained.is_empty() {
            return Err(Error::InvalidOption(
                "every picture is among the held-out ones, so none is left to train on".into(),
            ));
        }
        if held_out.is_empty() {
            held_out = trained.iter().copied().take(MOST_HELD_OUT).collect();
            notes.push("no picture is held out, so the scores are of pictures that are trained on".into());
        } else {
            notes.push(format!("pictures to train on: {}, held out: {}", trained.len(), held_out.len()));
        }
        let mut total = 0.0;
        let mut weigh = |i: usize| {
            total +=
                corpus.entries[i].sources().map(|source| settings.labels[source].weight).fold(0.0, f64::max);
            (i, total)
        };
        let trained = trained.into_iter().map(&mut weigh).collect();
        Ok(Self { settings: settings.clone(), corpus, synth, trained, held_out, notes })
    }

    pub(super) fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The batch of a step. It is the same whenever it is asked for.
    pub(super) fn batch(&self, step: u32) -> Result<Batch> {
        let crop = |i: usize| self.crop(&mut Dice::new([self.settings.seed.into(), step.into(), i as u64]));
        let (crops, truths) = parallel::try_map(0..self.settings.batch, crop)?.into_iter().unzip();
        Ok(Batch { crops, truths })
    }

    /// The crops on which weights are calibrated for int8: four batches that no step has.
    pub(super) fn calibration_crops(&self) -> Result<Vec<Image<'static>>> {
        let batches = (0..4).map(|i| Ok(self.batch(u32::MAX - i)?.crops));
        Ok(batches.collect::<Result<Vec<_>>>()?.concat())
    }

    fn crop(&self, dice: &mut Dice) -> Result<(Image<'static>, Truth)> {
        let side = self.settings.crop;
        let Canvas { mut picture, mut truth, .. } = match &self.synth {
            Some(synth) if dice.chance(self.settings.synthetic as f32) => synth.scene(dice, [side; 2])?,
            _ => self.real(dice)?,
        };
        augment::recolour(dice, &mut picture);
        // The grey with which detection pads an image to the network's alignment.
        if dice.chance(0.1) {
            let (axis, edge) = (dice.count(0, 1), side - dice.count(1, 31) as u32);
            picture
                .enumerate_pixels_mut()
                .filter(|&(x, y, _)| [x, y][axis] >= edge)
                .for_each(|(.., pixel)| pixel.0 = [128; 3]);
            let [right, bottom] = [0, 1].map(|own| if own == axis { edge } else { side } as f32);
            truth = truth.cut_to(Rect::new(0.0, 0.0, right, bottom));
        }
        Ok((Image::packed(picture.into_raw(), side, side, 3), truth))
    }

    /// Part of one of the user's pictures, now and then with synthetic signs in it.
    fn real(&self, dice: &mut Dice) -> Result<Canvas> {
        let drawn = f64::from(dice.between(0.0, 1.0)) * self.trained[self.trained.len() - 1].1;
        let (i, _) = self.trained
            [self.trained.partition_point(|&(_, total)| total <= drawn).min(self.trained.len() - 1)];
        let (image, turn) = (self.corpus.image(i)?, dice.turn());
        let signs = self.synth.as_ref().filter(|_| dice.chance(0.3));
        let (mut canvas, on_text) = (
            Canvas::plain([self.settings.crop; 2], colour(dice)),
            dice.chance(if signs.is_some() { 0.5 } else { 0.88 }),
        );
        crop::cut(dice, &image, self.corpus.truth(i, &image)?, turn, on_text, &mut canvas);
        if let Some(synth) = signs {
            let count = dice.of(&[1, 2, 5, 8]);
            synth.add_signs(dice, &mut canvas, count, turn);
        }
        augment::photograph(dice, &mut canvas.picture, 0.1)?;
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
        let scores = parallel::try_map(&self.held_out, score)?;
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
