//! The network that a run trains, and its first values.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::learner::Learner;
use super::{Settings, Start, imagenet};
use crate::detectors::learning::Objective;
use crate::detectors::{Fitted, PART};
use crate::error::{about, require};
use crate::net::Rng;
use crate::net::Role;
use crate::{Detector, Error, Options, Result, Weights};

/// The weights that a run tunes, or `None` if it starts from scratch.
fn weights(settings: &Settings) -> Result<Option<Weights>> {
    match &settings.from {
        Some(Start::File(path)) => Weights::open(path).map(Some),
        Some(Start::Scratch) => Ok(None),
        _ => (settings.detector().trainable()?.pretrained)().map(Some),
    }
}

/// The same if they are tuned whole and can still be read. A resumed run can do without their file.
pub(super) fn tuned(settings: &Settings) -> Option<Weights> {
    weights(settings).ok()?.filter(|_| settings.renew.is_empty())
}

/// The network that `weights` are for, or with none the one that the settings describe.
pub(super) fn objective(settings: &Settings, weights: Option<&Weights>) -> Result<Box<dyn Objective>> {
    let (kind, make) = (settings.detector(), settings.detector().trainable()?.objective);
    let Some(weights) = weights else {
        let mut config = settings.network.clone();
        let of_paper = ["backbone", "mixed_pooling"].iter().any(|&key| config.contains_key(key))
            || settings.backbone_weights.is_some();
        config.entry("config").or_insert(if of_paper { "paper" } else { "compact" }.into());
        return make(config.into()).map_err(|error| match error {
            Error::InvalidWeights(cause) => {
                Error::InvalidOption(format!("the `network` can't be built: {cause}"))
            }
            other => other,
        });
    };
    let objective = weights.build(kind.name(), make)?;
    let config = objective.config();
    let agrees = settings.network.iter().all(|(key, value)| config[key] == *value);
    require(agrees, "the weights to start from are not for this `network`: train it from scratch")?;
    Ok(objective)
}

/// `settings` as they are saved: checked, with absolute paths, and with every default written out.
pub(super) fn settled(settings: Settings) -> Result<Settings> {
    let mut settings = settings.anchored(Path::new(""))?.completed()?;
    if let (None, Some(Start::File(path))) = (settings.detector, &settings.from) {
        settings.detector = Some(about(path, || Weights::open(path)?.detector().parse())?);
    }
    settings.detector = Some(settings.detector());
    if settings.from == Some(Start::Scratch) {
        settings.network = objective(&settings, None)?.config().as_object().cloned().unwrap_or_default();
    }
    Ok(settings)
}

/// Random values for every tensor, and the backbone's from its file if there is one.
pub(super) fn fresh(settings: &Settings, objective: &dyn Objective) -> Result<HashMap<String, Vec<f32>>> {
    let (graphs, mut tensors) = (objective.graphs(), HashMap::new());
    let convs = graphs.iter().flat_map(|(part, graph)| graph.convs().map(move |conv| (part, conv)));
    for (i, (part, (_, conv, shape))) in convs.enumerate() {
        let mut rng = Rng::new([settings.seed.into(), u64::MAX, i as u64]);
        // Without normalisation, the weights themselves must keep the signal from fading.
        let gain: f32 = if conv.norm { 1.0 } else { 3.0 };
        let limit = (gain / shape[1..].iter().product::<usize>() as f32).sqrt();
        for (role, name, shape) in conv.tensors(shape) {
            let value = |_| match role {
                Role::Weight => rng.between(-limit, limit),
                Role::Bias | Role::Mean => 0.0,
                Role::Scale | Role::Variance => 1.0,
            };
            let mut values: Vec<_> = (0..shape.iter().product()).map(value).collect();
            objective.adjust_start(&name, &mut values);
            tensors.insert(format!("{part}.{name}"), values);
        }
    }
    if let Some(path) = &settings.backbone_weights {
        let backbone = imagenet::backbone(path, &graphs[0].1)?;
        tensors.extend(backbone.into_iter().map(|(name, values)| (format!("{PART}.{name}"), values)));
    }
    Ok(tensors)
}

pub(super) fn detector(settings: &Settings, weights: &Weights) -> Result<Box<dyn Detector>> {
    settings.detector().build(&Options::default().with_device(settings.device).with_weights(weights.clone()))
}

/// A learner at the start of a run, and the weights that it stands for.
pub(super) fn begin(settings: &Settings) -> Result<(Learner, Weights)> {
    let weights = weights(settings)?;
    let objective = objective(settings, weights.as_ref())?;
    let parts: Vec<_> = objective.graphs().into_iter().map(|part| part.0).collect();
    let known = settings.freeze.iter().chain(&settings.renew).all(|part| parts.contains(&&part[..]));
    require(known, &format!("the parts of `{}` are: {}", settings.detector(), parts.join(", ")))?;
    let is_new = |name: &str| settings.renew.iter().any(|part| name.split('.').next() == Some(part));
    let whole = weights.as_ref().filter(|_| settings.renew.is_empty());
    let fresh = if whole.is_some() { HashMap::new() } else { fresh(settings, &*objective)? };
    let mut learner =
        Learner::new(settings.detector().name(), settings, objective, &|name, shape| match &weights {
            Some(weights) if !is_new(name) => {
                weights.build(settings.detector().name(), |_: Value| weights.tensor(name, shape))
            }
            _ => Ok(fresh[name].clone()),
        })?;
    learner.fitted = whole.map(Fitted::of).transpose()?.unwrap_or_default();
    let weights = whole.cloned().map_or_else(|| learner.weights(), Ok)?;
    // Sizes that can be trained but not run are refused now, and not at the first check.
    detector(settings, &weights)?;
    Ok((learner, weights))
}
