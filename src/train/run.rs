//! The loop that trains every learned detector.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::data::Data;
use super::folder::{self, CHECKPOINT, Folder, LOG, PLOT, SETTINGS, WEIGHTS};
use super::history::{Check, History, Inputs, Record};
use super::learner::Learner;
use super::{Outcome, Progress, Settings, Start, checkpoint, plot, refit, start};
use crate::error::about;
use crate::{Error, Result, Weights};

const CHECKPOINT_EVERY: Duration = Duration::from_secs(30);
/// The fewest steps between two checks.
const CHECK_STEPS: u32 = 50;

/// A training run that is ready to start or to go on.
pub struct Run {
    folder: Folder,
    settings: Settings,
    data: Data,
    learner: Learner,
    history: History,
    notes: Vec<String>,
}

fn open_data(settings: &Settings, earlier: Option<&Inputs>) -> Result<Data> {
    let start = start::tuned(settings).map(|weights| start::detector(settings, &weights)).transpose()?;
    Data::open(settings, start.as_deref(), earlier)
}

impl Run {
    /// Reads and checks all the inputs, and only then makes `folder`, which must be new or empty.
    pub fn create(folder: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        let settings = start::settled(settings)?;
        folder::check_unused(folder.as_ref())?;
        let (learner, weights) = start::begin(&settings)?;
        let data = open_data(&settings, None)?;
        // Whether they can be saved is known before there is a folder.
        settings.to_toml(folder.as_ref())?;
        let (path, folder) = (folder.as_ref(), Folder::create(folder.as_ref())?);
        folder.write(SETTINGS, settings.to_toml(path)?)?;
        folder.write(WEIGHTS, weights.as_bytes())?;
        let history = History { inputs: Some(data.inputs()), ..History::default() };
        Ok(Self { notes: data.notes().into(), folder, settings, data, learner, history })
    }

    /// Opens the run in `folder` at its last checkpoint. `change` is given its settings, and may
    /// change its length, its rate, its labels and what it runs on. If its labels or pictures are no
    /// longer the same, its weights are scored again.
    pub fn resume(folder: impl AsRef<Path>, change: impl FnOnce(Settings) -> Settings) -> Result<Self> {
        let path = folder.as_ref();
        let refused = |cause: String| Err(Error::InvalidRun(cause).in_file(path));
        if !path.join(SETTINGS).is_file() {
            return refused(format!("there is no run to resume: it has no {SETTINGS}"));
        }
        let (folder, saved) = (Folder::open(path)?, start::settled(Settings::open(path.join(SETTINGS))?)?);
        let settings = start::settled(change(saved.clone()))?;
        let checkpoint =
            folder.file(CHECKPOINT).exists().then(|| Weights::open(folder.file(CHECKPOINT))).transpose()?;
        let history =
            checkpoint.as_ref().map(|file| about(&folder.file(CHECKPOINT), || checkpoint::history(file)));
        let mut history = history.transpose()?.unwrap_or_default();
        let earlier = history.inputs.take();
        // The file of settings may have been edited, so the checkpoint's word counts for more.
        settings.check_follows(
            &earlier.as_ref().map_or_else(|| saved.recipe(), |inputs| inputs.settings.clone()),
        )?;
        let learner = match checkpoint {
            Some(file) => about(&folder.file(CHECKPOINT), || checkpoint::learner(&settings, &file))?,
            // Weights that are there may be all that is left of a run whose checkpoint was deleted.
            None if folder.file(LOG).exists() => {
                return refused(format!("its {CHECKPOINT} is gone: start a new run --from its weights"));
            }
            None => {
                let (learner, weights) = start::begin(&settings)?;
                folder.write(WEIGHTS, weights.as_bytes())?;
                learner
            }
        };
        let data = open_data(&settings, earlier.as_ref())?;
        folder.write(SETTINGS, settings.to_toml(path)?)?;
        let inputs = history.inputs.insert(data.inputs());
        let reason = match earlier {
            _ if !folder.file(WEIGHTS).exists() => Some(format!("its {WEIGHTS} is gone")),
            _ if history.checks.is_empty() => None,
            None => Some("it has no record of its labels".into()),
            Some(earlier) => (earlier != *inputs).then(|| "its labels or pictures have changed".into()),
        };
        let mut run = Self { notes: data.notes().into(), folder, settings, data, learner, history };
        if let Some(reason) = reason {
            run.score_again()?;
            run.notes.push(format!(
                "{}: {reason}, so the weights that there are were scored again",
                path.display()
            ));
        }
        Ok(run)
    }

    /// Forgets the checks so far, and keeps the best of the first weights, the kept ones and the present.
    fn score_again(&mut self) -> Result<()> {
        let kept = self
            .folder
            .file(WEIGHTS)
            .exists()
            .then(|| Weights::open(self.folder.file(WEIGHTS)))
            .transpose()?;
        let kept = kept.zip(self.history.best()).map(|(weights, best)| (weights, best.step));
        let first = start::tuned(&self.settings)
            .filter(|_| kept.as_ref().is_none_or(|kept| kept.1 > 0))
            .map(|weights| (weights, 0));
        let mut best = None;
        self.history.checks.clear();
        for (weights, step) in first.into_iter().chain(kept) {
            best = self.score(&weights, step)?.kept.then_some(weights).or(best);
        }
        if self.history.checks.last().is_none_or(|check| check.step < self.history.step) {
            let weights = self.present_weights()?;
            best = self.score(&weights, self.history.step)?.kept.then_some(weights).or(best);
        }
        best.map_or(Ok(()), |weights| self.folder.write(WEIGHTS, weights.as_bytes()))?;
        self.save().map(drop)
    }

    /// What was made of the labels, for a person to read.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Trains to the end, or until `watch` breaks, which saves a checkpoint first. It is called after
    /// every step, and after the weights that a run tunes have been checked.
    pub fn train(mut self, mut watch: impl FnMut(&Progress) -> ControlFlow<()>) -> Result<Outcome> {
        let (began, before) = (Instant::now(), self.history.seconds);
        let mut progress = Progress {
            step: self.history.step,
            done: self.done(),
            left: Duration::ZERO,
            loss: 0.0,
            check: None,
        };
        let mut flow = ControlFlow::Continue(());
        if self.history.checks.is_empty() && self.settings.from != Some(Start::Scratch) {
            progress.check = Some(self.check()?);
            flow = watch(&progress);
        }
        let (mut saved, mut losses, first) = (self.save()?, Vec::new(), self.history.step);
        let mut batch = self.data.batch(first + 1)?;
        while flow.is_continue() && self.done() < 1.0 {
            let (step, rate, was_done) = (
                self.history.step + 1,
                self.settings.rate_at(self.history.step + 1, self.done()),
                self.done(),
            );
            let mut next = Ok(Default::default());
            let loss = rayon::in_place_scope(|scope| {
                scope.spawn(|_| next = self.data.batch(step + 1));
                self.learner.step(&batch, rate, step)
            });
            losses.push(loss.inspect_err(|_| self.keep_last_good())?);
            (self.history.step, self.history.seconds) = (step, before + began.elapsed().as_secs_f64());
            let done = self.done();
            // A mean over about the last 30 steps.
            progress.loss += (losses[losses.len() - 1] - progress.loss) / (step - first).min(30) as f32;
            // Records thin out, so that a long run's log stays small.
            if step.is_multiple_of(10.max(10_u32.pow(step.ilog10()) / 100)) || done >= 1.0 {
                let loss = losses.iter().sum::<f32>() / std::mem::take(&mut losses).len() as f32;
                self.history.records.push(Record { step, seconds: self.history.seconds, loss, rate });
            }
            let due = self.is_check_due(was_done);
            progress.check = due.then(|| self.check()).transpose()?;
            if due || saved.elapsed() > CHECKPOINT_EVERY {
                saved = self.save()?;
            }
            progress =
                Progress { step, done, left: self.time_left(began.elapsed() / (step - first)), ..progress };
            flow = watch(&progress);
            batch = next?;
        }
        // A run that was shortened on being resumed has not had its last check.
        if self.done() >= 1.0 && self.history.checks.last().is_none_or(|check| check.step < self.history.step)
        {
            self.check()?;
        }
        self.save()?;
        Ok(Outcome {
            weights: Weights::open(self.folder.file(WEIGHTS))?,
            finished: self.done() >= 1.0,
            history: self.history,
        })
    }

    fn done(&self) -> f64 {
        self.settings.done(self.history.step, self.history.seconds)
    }

    /// `pace` is the time that a step takes.
    fn time_left(&self, pace: Duration) -> Duration {
        let seconds = 60.0 * self.settings.minutes.unwrap_or_default() - self.history.seconds;
        self.settings
            .steps
            .map_or(Duration::from_secs_f64(seconds.max(0.0)), |steps| pace * (steps - self.history.step))
    }

    /// Whether the last step, before which the run `was_done` so far, has brought it to a check.
    fn is_check_due(&self, was_done: f64) -> bool {
        let [before, now] =
            [was_done, self.done()].map(|done| (done * f64::from(self.settings.checks)).floor());
        self.done() >= 1.0
            || (now > before
                && self.history.step - self.history.checks.last().map_or(0, Check::step) >= CHECK_STEPS)
    }

    /// As they would be saved.
    fn present_weights(&self) -> Result<Weights> {
        // Synthetic text is in every kind of place, so it keeps the weights from going by that.
        let weights = self.learner.weights()?.with_general(self.settings.synthetic > 0.0)?;
        let batch = self.data.unseen(4 * self.settings.batch)?;
        let calibrated = self.settings.detector().calibrate(&weights, &batch.crops)?;
        refit::refitted(&calibrated, &self.settings, &batch)
    }

    /// Records how `weights` do, which are those after `step`.
    fn score(&mut self, weights: &Weights, step: u32) -> Result<Check> {
        let mut check = self.data.check(&*start::detector(&self.settings, weights)?, step)?;
        check.kept = self.history.is_beaten_by(&check);
        self.history.checks.push(check);
        Ok(check)
    }

    /// Scores the present weights, and keeps them if they are the best.
    fn check(&mut self) -> Result<Check> {
        let step = self.history.step;
        let weights =
            if step == 0 { Weights::open(self.folder.file(WEIGHTS)) } else { self.present_weights() };
        match weights.and_then(|weights| Ok((self.score(&weights, step)?, weights))) {
            // They have outgrown f16.
            Err(Error::InvalidWeights(_)) => Err(Error::Diverged { step: step.into() }),
            Ok((check, weights)) if check.kept && step > 0 => {
                self.folder.write(WEIGHTS, weights.as_bytes()).map(|()| check)
            }
            scored => scored.map(|(check, _)| check),
        }
    }

    /// After a step has failed, the weights before it may still be the best. The checkpoint is left
    /// as it was, since what led to the failure may be in them.
    fn keep_last_good(&mut self) {
        if self.history.checks.last().map_or(0, Check::step) < self.history.step {
            // The step's error is the one to report.
            let _ = self.check().and_then(|_| self.write_log());
        }
    }

    fn write_log(&self) -> Result<()> {
        self.folder.write(LOG, self.history.log())?;
        self.folder.write(PLOT, plot::curves(&self.history))
    }

    /// Writes the checkpoint, the log and the plot, and returns the time.
    fn save(&self) -> Result<Instant> {
        self.folder.write(CHECKPOINT, checkpoint::save(&self.learner, &self.history)?.as_bytes())?;
        self.write_log().map(|()| Instant::now())
    }
}

impl std::fmt::Debug for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Run").field("settings", &self.settings).finish_non_exhaustive()
    }
}
