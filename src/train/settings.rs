//! Everything that decides a run, as one TOML file. `docs/training.md` lists the keys.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Art, Optimiser, Source};
use crate::dataset::read_text;
use crate::error::{about, require};
use crate::{Device, Error, Executor, Kind, Level, Precision, Result};

/// The weights that a run starts from. It converts from `pretrained`, `scratch` or a path.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "PathBuf", into = "PathBuf")]
#[non_exhaustive]
pub enum Start {
    /// The built-in weights.
    Pretrained,
    /// Random weights.
    Scratch,
    /// A weight file.
    File(PathBuf),
}

impl From<PathBuf> for Start {
    fn from(path: PathBuf) -> Self {
        match path.to_str() {
            Some("pretrained") => Self::Pretrained,
            Some("scratch") => Self::Scratch,
            _ => Self::File(path),
        }
    }
}

impl From<Start> for PathBuf {
    fn from(start: Start) -> Self {
        match start {
            Start::Pretrained => "pretrained".into(),
            Start::Scratch => "scratch".into(),
            Start::File(path) => path,
        }
    }
}

/// The settings of a run. The common ones have methods, and all can be given as TOML.
///
/// ```
/// use scenetext::train::Settings;
///
/// let settings = Settings::from_toml("batch = 16\nrate = 2e-4")?.with_labels(["shops"]).with_steps(500);
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(super) detector: Option<Kind>,
    pub(super) from: Option<Start>,
    pub(super) backbone_weights: Option<PathBuf>,
    pub(super) minutes: Option<f64>,
    pub(super) steps: Option<u32>,
    pub(super) seed: u32,
    pub(super) hold_out: f64,
    pub(super) checks: u32,
    pub(super) synthetic: f64,
    pub(super) anchor: Option<f64>,
    pub(super) crop: u32,
    pub(super) batch: usize,
    pub(super) optimiser: Option<Optimiser>,
    pub(super) rate: Option<f64>,
    pub(super) renew: Vec<String>,
    pub(super) freeze: Vec<String>,
    pub(super) freeze_encoder: Option<bool>,
    pub(super) freeze_norm: Option<bool>,
    pub(super) device: Device,
    pub(super) executor: Executor,
    pub(super) precision: Precision,
    pub(super) cache_megabytes: usize,
    /// The folder that a run saved them in, from which it can be told that it has moved.
    pub(super) saved_in: Option<PathBuf>,
    pub(super) labels: Vec<Source>,
    pub(super) val: Vec<Source>,
    pub(super) art: Art,
    pub(super) network: serde_json::Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            detector: None,
            from: None,
            backbone_weights: None,
            minutes: None,
            steps: None,
            seed: 0,
            hold_out: 0.12,
            checks: 10,
            synthetic: 0.33,
            anchor: None,
            crop: 384,
            batch: 8,
            optimiser: None,
            rate: None,
            renew: Vec::new(),
            freeze: Vec::new(),
            freeze_encoder: None,
            freeze_norm: None,
            device: Device::Cpu,
            executor: Executor::Native,
            precision: Precision::Auto,
            cache_megabytes: 2048,
            saved_in: None,
            labels: Vec::new(),
            val: Vec::new(),
            art: Art::default(),
            network: serde_json::Map::new(),
        }
    }
}

impl Settings {
    /// The settings in `text`, with defaults for the rest.
    pub fn from_toml(text: &str) -> Result<Self> {
        toml::from_str(text).map_err(|error| Error::InvalidOption(error.to_string().trim_end().into()))
    }

    /// Reads a TOML file, whose paths are taken from its own folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let folder = path.parent().unwrap_or(path);
            let mut settings = Self::from_toml(&read_text(path)?)?.anchored(folder)?;
            if let Some(old) = settings.saved_in.take() {
                let new = folder.join(".").canonicalize()?;
                settings.paths().for_each(|path| follow(path, &old, &new));
            }
            Ok(settings)
        })
    }

    /// As they are saved in `folder`.
    pub(super) fn to_toml(&self, folder: &Path) -> Result<String> {
        toml::to_string(&Self {
            saved_in: folder.canonicalize().ok().filter(|path| path.to_str().is_some()),
            ..self.clone()
        })
        .map_err(|error| Error::InvalidOption(format!("the settings can't be saved: {error}")))
    }

    /// Sets the method. The default is that of the weight file to start from, or else `pse`.
    pub fn with_detector(self, detector: Kind) -> Self {
        Self { detector: Some(detector), ..self }
    }

    pub(super) fn detector(&self) -> Kind {
        self.detector.unwrap_or_default()
    }

    /// Sets the first weights. The default is the built-in ones, or scratch if a network is chosen.
    pub fn with_start(self, start: Start) -> Self {
        Self { from: Some(start), ..self }
    }

    /// Sets one key of the network's config, such as `config` to `"paper"` or `kernels` to `4`.
    pub fn with_network(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.network.insert(key.into(), value.into());
        self
    }

    /// Starts the backbone from the ImageNet weights in a safetensors file of timm's.
    pub fn with_backbone_weights(self, path: impl Into<PathBuf>) -> Self {
        Self { backbone_weights: Some(path.into()), ..self }
    }

    /// Sets the pictures to train on.
    pub fn with_labels(self, sources: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        Self { labels: sources.into_iter().map(Into::into).collect(), ..self }
    }

    /// Sets the pictures by which the best weights are chosen. By default some of the others are
    /// held out.
    pub fn with_val(self, sources: impl IntoIterator<Item = impl Into<Source>>) -> Self {
        Self { val: sources.into_iter().map(Into::into).collect(), ..self }
    }

    /// Trains for this long. The default is 10 minutes.
    pub fn with_minutes(self, minutes: f64) -> Self {
        Self { minutes: Some(minutes), steps: None, ..self }
    }

    /// Trains for this many batches, so that the seed decides the result.
    pub fn with_steps(self, steps: u32) -> Self {
        Self { steps: Some(steps), minutes: None, ..self }
    }

    /// Sets the highest learning rate.
    pub fn with_rate(self, rate: f64) -> Self {
        Self { rate: Some(rate), ..self }
    }

    /// Sets the number of crops in a step. The default is 8.
    pub fn with_batch(self, batch: usize) -> Self {
        Self { batch, ..self }
    }

    /// Sets the side of a crop in pixels, a multiple of 64. The default is 384.
    pub fn with_crop(self, crop: u32) -> Self {
        Self { crop, ..self }
    }

    /// Sets the seed of the split, the crops and any random weights. The default is 0.
    pub fn with_seed(self, seed: u32) -> Self {
        Self { seed, ..self }
    }

    /// Sets the fraction of crops that are synthetic text. With 0 there is none, so that the network
    /// can unlearn all text but the labelled kind.
    pub fn with_synthetic(self, fraction: f64) -> Self {
        Self { synthetic: fraction, ..self }
    }

    /// Changes what the synthetic text is made from.
    pub fn with_art(self, change: impl FnOnce(Art) -> Art) -> Self {
        Self { art: change(self.art), ..self }
    }

    /// Sets where the training runs.
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// The fraction of the run that is over after these steps and seconds.
    pub(super) fn done(&self, steps: u32, seconds: f64) -> f64 {
        let by_steps = self.steps.map(|all| f64::from(steps) / f64::from(all));
        by_steps.or(self.minutes.map(|minutes| seconds / (60.0 * minutes))).unwrap_or(1.0).min(1.0)
    }

    /// The learning rate warms up over the first steps, and decays to nothing over the last three quarters.
    pub(super) fn rate_at(&self, step: u32, done: f64) -> f64 {
        let rising = (f64::from(step) / 50.0).max(10.0 * done);
        self.rate.unwrap_or_default() * rising.min((1.0 - done) / 0.75 + 0.005).min(1.0)
    }

    fn paths(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let sources = self.labels.iter_mut().chain(&mut self.val);
        let start = if let Some(Start::File(path)) = &mut self.from { Some(path) } else { None };
        let labels = sources.flat_map(|source| [&mut source.path].into_iter().chain(&mut source.images));
        labels.chain(start).chain(&mut self.backbone_weights).chain(self.art.paths())
    }

    /// With every path absolute, those that are not being taken from `folder`.
    pub(super) fn anchored(mut self, folder: &Path) -> Result<Self> {
        for path in self.paths() {
            *path = about(path, || Ok(std::path::absolute(folder.join(&path))?))?;
        }
        Ok(self)
    }

    /// With the defaults that depend on other settings filled in, and all of them checked.
    pub(super) fn completed(mut self) -> Result<Self> {
        let own_network = !self.network.is_empty() || self.backbone_weights.is_some();
        let from = self.from.get_or_insert(if own_network { Start::Scratch } else { Start::Pretrained });
        let (tuning, random) =
            (*from != Start::Scratch, *from == Start::Scratch && self.backbone_weights.is_none());
        let optimiser =
            *self.optimiser.get_or_insert(if random { Optimiser::Muon } else { Optimiser::AdamW });
        let rate = *self.rate.get_or_insert(if random && optimiser == Optimiser::Muon { 2e-3 } else { 1e-4 });
        let anchor = *self.anchor.get_or_insert(if tuning && self.renew.is_empty() && self.synthetic > 0.0 {
            0.5
        } else {
            0.0
        });
        let frozen = [
            *self.freeze_encoder.get_or_insert(false),
            *self.freeze_norm.get_or_insert(tuning && self.renew.is_empty()),
        ];
        if self.steps.is_none() {
            self.minutes.get_or_insert(10.0);
        }
        let sources = || self.labels.iter().chain(&self.val);
        for (holds, rule) in [
            (!self.labels.is_empty(), "there are no labels to train on"),
            (self.steps.is_none() || self.minutes.is_none(), "give `minutes` or `steps`, not both"),
            (
                self.steps != Some(0) && self.minutes.is_none_or(|minutes| minutes > 0.0 && minutes < 1e6),
                "a run's length must be above 0",
            ),
            ((0.0..=0.9).contains(&self.hold_out), "`hold_out` must be from 0 to 0.9"),
            (self.precision != Precision::Int8, "training is in floats: `precision` can't be int8"),
            (self.checks > 0, "`checks` must be above 0"),
            ((0.0..1.0).contains(&anchor), "`anchor` must be from 0 to below 1"),
            (tuning || anchor == 0.0, "a run from scratch has no weights to lean back to: unset `anchor`"),
            ((0.0..=1.0).contains(&self.synthetic), "`synthetic` must be from 0 to 1"),
            (
                (64..=2048).contains(&self.crop) && self.crop.is_multiple_of(64),
                "`crop` must be a multiple of 64, up to 2048",
            ),
            ((1..=1024).contains(&self.batch), "`batch` must be from 1 to 1024"),
            (rate > 0.0 && rate.is_finite(), "`rate` must be above 0"),
            (!(tuning && self.backbone_weights.is_some()), "backbone weights are for a run from scratch"),
            (
                !(random && frozen[0]) && (tuning || !frozen[1]),
                "random weights can't be frozen: unset `freeze_encoder` and `freeze_norm`",
            ),
            (
                sources().all(|source| !matches!(source.level, Some(Level::Char | Level::Block))),
                "labels are taken as words or as lines",
            ),
            (
                sources().all(|source| source.weight > 0.0 && source.weight < 1e9),
                "a `weight` must be above 0",
            ),
        ] {
            require(holds, rule)?;
        }
        Ok(self)
    }

    /// What can't change once a run has begun. Files may move, and labels are told by their contents.
    pub(super) fn recipe(&self) -> Value {
        const FREE: [&str; 11] = [
            "minutes",
            "steps",
            "rate",
            "checks",
            "device",
            "executor",
            "precision",
            "cache_megabytes",
            "saved_in",
            "labels",
            "val",
        ];
        let mut settings = self.clone();
        settings.paths().for_each(|path| *path = path.file_name().unwrap_or_default().into());
        let mut recipe = serde_json::to_value(settings).unwrap_or_default();
        recipe.as_object_mut().into_iter().for_each(|keys| keys.retain(|key, _| !FREE.contains(&&key[..])));
        recipe
    }

    /// Fails unless a run that was begun with this `recipe` can go on with these.
    pub(super) fn check_follows(&self, recipe: &Value) -> Result<()> {
        let own = self.recipe();
        match recipe.as_object().into_iter().flatten().find(|&(key, value)| own[key] != *value) {
            Some((key, value)) => Err(Error::InvalidOption(format!(
                "the run was begun with another `{key}` ({value}), which can't change now"
            ))),
            None => Ok(()),
        }
    }
}

/// Makes `path` go along with a folder that has moved from `old` to `new`, if it is there now.
fn follow(path: &mut PathBuf, old: &Path, new: &Path) {
    let shared =
        old.ancestors().zip(new.ancestors()).find_map(|(old, new)| Some((path.strip_prefix(old).ok()?, new)));
    if let Some(moved) = shared.map(|(rest, new)| new.join(rest)).filter(|moved| moved.exists()) {
        *path = moved;
    }
}
