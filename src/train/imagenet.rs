//! Backbones from the safetensors files of timm.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use safetensors::SafeTensors;

use crate::detectors::backbone::PREFIX;
use crate::error::{about, require};
use crate::net::{Graph, values};
use crate::{Error, Reason, Result};

/// The statistics by which timm's ResNets expect RGB from 0 to 1 to be normalised.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];

/// timm's name for one of a backbone's tensors, such as `layer1.0.bn2.bias` for `layer1.0.conv2.norm.bias`.
fn in_timm(name: &str) -> String {
    let name = name.replace("downsample.conv.", "downsample.0.").replace("downsample.norm.", "downsample.1.");
    match name.split_once(".norm.") {
        Some((layer, tensor)) => format!("{}.{tensor}", layer.replace("conv", "bn")),
        None => name.replace(".conv.", "."),
    }
}

/// The tensors of the backbone of `graph`, by their names there.
pub(super) fn backbone(path: &Path, graph: &Graph) -> Result<HashMap<String, Vec<f32>>> {
    let wanted = graph.convs().filter(|(_, conv, _)| conv.name.starts_with(PREFIX));
    let wanted: Vec<_> = wanted.flat_map(|(_, conv, shape)| conv.tensors(shape)).collect();
    require(!wanted.is_empty(), "backbone weights need the `paper` network")?;
    about(path, || {
        let bytes = std::fs::read(path)?;
        let file = SafeTensors::deserialize(&bytes).map_err(|error| {
            Error::InvalidWeights(Reason::new(
                format!("it is damaged, cut short or not safetensors ({error})"),
                error,
            ))
        })?;
        let other = |cause| {
            Error::InvalidWeights(format!("{cause}. Is `backbone` the kind that the file holds?").into())
        };
        let mut left: BTreeSet<_> = file
            .names()
            .into_iter()
            .filter(|name| !name.starts_with("fc.") && !name.ends_with("num_batches_tracked"))
            .collect();
        let mut tensors = HashMap::new();
        for (_, name, shape) in wanted {
            let theirs = in_timm(&name[PREFIX.len()..]);
            let view = file.tensor(&theirs).map_err(|_| other(format!("it has no tensor `{theirs}`")))?;
            match values(&theirs, &view, &shape) {
                Err(Error::InvalidWeights(cause)) => return Err(other(cause.to_string())),
                values => tensors.insert(name, values?),
            };
            left.remove(&theirs[..]);
        }
        if let Some(name) = left.first() {
            return Err(other(format!("it has more layers than the backbone, such as `{name}`")));
        }
        take_our_input(&mut tensors);
        Ok(tensors)
    })
}

/// Folds the change from our input, which is from -1 to 1, into the first layer.
fn take_our_input(tensors: &mut HashMap<String, Vec<f32>>) {
    let names = ["conv.weight", "norm.running_mean"].map(|name| format!("{PREFIX}conv1.{name}"));
    let [Some(weights), Some(means)] = tensors.get_disjoint_mut(names.each_ref()) else { return };
    let taps = weights.len() / means.len() / 3;
    for (i, filter) in weights.chunks_exact_mut(taps).enumerate() {
        means[i / 3] -= filter.iter().sum::<f32>() * (0.5 - MEAN[i % 3]) / DEVIATION[i % 3];
        filter.iter_mut().for_each(|weight| *weight *= 0.5 / DEVIATION[i % 3]);
    }
}
