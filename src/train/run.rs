//! The loop that trains every learned detector.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::data::Data;
use super::folder::{self, CHECKPOINT, Folder, LOG, PLOT, SETTINGS, WEIGHTS};
use super::history::{Check, History, Record};
use super::learner::Learner;
use super::{Outcome, Progress, Settings, Start, checkpoint, plot, start};
use crate::error::about;
use crate::{Error, Options, Result, Weights};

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
}

impl Run {
    /// Reads and checks all the inputs, and only then makes `folder`, which must be new or empty.
    pub fn create(folder: impl AsRef<Path>, settings: Settings) -> Result<Self> {
        let settings = start::settled(settings)?;
        folder::check_unused(folder.as_ref())?;
        let (learner, weights) = start::begin(&settings)?;
        let (data, text) = (Data::open(&settings)?, settings.to_toml()?);
        let folder = Folder::create(folder.as_ref())?;
        folder.write(SETTINGS, text)?;
        folder.write(WEIGHTS, weights.as_bytes())?;
        Ok(Self { folder, settings, data, learner, history: History::default() })
    }

    /// Opens the run in `folder` at its last checkpoint. `change` is given its settings, and may
    /// change its length, its rate and what it runs on.
    pub fn resume(folder: impl AsRef<Path>, change: impl FnOnce(Settings) -> Settings) -> Result<Self> {
        let path = folder.as_ref();
        if !path.join(SETTINGS).is_file() {
            return Err(
                Error::InvalidRun(format!("there is no run to resume: it has no {SETTINGS}")).in_file(path)
            );
        }
        let (folder, saved) = (Folder::open(path)?, Settings::open(path.join(SETTINGS))?.completed()?);
        let settings = start::settled(change(saved.clone()))?;
        settings.check_follows(&saved)?;
        let (learner, history) = if folder.file(CHECKPOINT).exists() {
            let checkpoint = Weights::open(folder.file(CHECKPOINT))?;
            about(&folder.file(CHECKPOINT), || {
                let objective = start::objective(&settings, Some(&checkpoint))?;
                let mut learner =
                    Learner::new(&settings, objective, &|name, shape| checkpoint.tensor(name, shape))?;
                checkpoint::restore(&mut learner, &checkpoint).map(|history| (learner, history))
            })?
        } else {
            let (learner, weights) = start::begin(&settings)?;
            // Weights that are there may be all that is left of a run whose checkpoint was deleted.
            if folder.file(LOG).exists() {
                return Err(Error::InvalidRun(format!(
                    "its {CHECKPOINT} is gone: start a new run --from its weights"
                ))
                .in_file(path));
            }
            folder.write(WEIGHTS, weights.as_bytes())?;
            (learner, History::default())
        };
        let data = Data::open(&settings)?;
        folder.write(SETTINGS, settings.to_toml()?)?;
        Ok(Self { folder, settings, data, learner, history })
    }

    /// What was made of the labels, for a person to read.
    pub fn notes(&self) -> &[String] {
        self.data.notes()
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
            let (step, rate, was_done) = (self.history.step + 1, self.rate(), self.done());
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
        let by_steps = self.settings.steps.map(|steps| f64::from(self.history.step) / f64::from(steps));
        by_steps
            .or(self.settings.minutes.map(|minutes| self.history.seconds / (60.0 * minutes)))
            .unwrap_or(1.0)
            .min(1.0)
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

    /// It rises over the first steps, and falls to nothing over the last three quarters of the run.
    fn rate(&self) -> f64 {
        let rising = (f64::from(self.history.step + 1) / 50.0).max(10.0 * self.done());
        self.settings.rate.unwrap_or_default() * rising.min((1.0 - self.done()) / 0.75 + 0.005).min(1.0)
    }

    /// Scores the present weights, and keeps them if they are the best.
    fn check(&mut self) -> Result<Check> {
        let (detector, device, step) = (self.settings.detector, self.settings.device, self.history.step);
        let build = || {
            let weights = match step {
                0 => Weights::open(self.folder.file(WEIGHTS))?,
                // Synthetic text is in every kind of place, so it keeps the weights from going by that.
                _ => detector.calibrate(
                    &self.learner.weights()?.with_general(self.settings.synthetic > 0.0)?,
                    &self.data.calibration_crops()?,
                )?,
            };
            Ok((
                detector.build(&Options::default().with_device(device).with_weights(weights.clone()))?,
                weights,
            ))
        };
        let (detector, weights) = match build() {
            // They have outgrown f16.
            Err(Error::InvalidWeights(_)) => return Err(Error::Diverged { step: step.into() }),
            built => built?,
        };
        let mut check = self.data.check(&*detector, step)?;
        check.kept = self.history.is_beaten_by(&check);
        if check.kept && step > 0 {
            self.folder.write(WEIGHTS, weights.as_bytes())?;
        }
        self.history.checks.push(check);
        Ok(check)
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
