//! Turns a PyTorch state dict, saved as safetensors, into a weight file.
//!
//! ```text
//! cargo run --release --example import_checkpoint -- pse|sigma|unet-gcn CHECKPOINT OUT [CONFIG.json]
//! ```

use std::error::Error;
use std::fs::{self, File};
use std::io::Write;

use safetensors::tensor::{SafeTensors, TensorView};
use scenetext::{Kind, Options, Weights};

/// A tensor of a 2×2 transposed convolution, as the shape and bytes of one of a 1×1 convolution that
/// has a run of outputs for each of the four places.
fn unfolded(tensor: &TensorView<'_>) -> (Vec<usize>, Vec<u8>) {
    let &[inputs, outputs, 2, 2] = tensor.shape() else {
        return (vec![4 * tensor.shape()[0]], tensor.data().repeat(4));
    };
    let values: Vec<_> = tensor.data().chunks(tensor.dtype().bitsize() / 8).collect();
    let value = |i: usize| values[(i % inputs * outputs + i / inputs % outputs) * 4 + i / inputs / outputs];
    (vec![4 * outputs, inputs, 1, 1], (0..values.len()).flat_map(value).copied().collect())
}

/// A state dict with its layers as the crate's graphs have them.
pub(crate) fn converted(bytes: &[u8]) -> Result<Vec<u8>, Box<dyn Error>> {
    let tensors = SafeTensors::deserialize(bytes)?.tensors();
    let changed: Vec<_> =
        tensors.iter().map(|(name, tensor)| name.contains(".enlarge.").then(|| unfolded(tensor))).collect();
    let views = tensors.into_iter().zip(&changed).map(|((name, tensor), changed)| match changed {
        Some((shape, data)) => Ok((name, TensorView::new(tensor.dtype(), shape.clone(), data)?)),
        None => Ok((name, tensor)),
    });
    Ok(safetensors::serialize(views.collect::<Result<Vec<_>, Box<dyn Error>>>()?, None)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let (kind, checkpoint, out, config) = match &arguments[..] {
        [kind, checkpoint, out] => (kind, checkpoint, out, r#"{"config": "compact"}"#.to_owned()),
        [kind, checkpoint, out, config] => (kind, checkpoint, out, fs::read_to_string(config)?),
        _ => return Err("usage: import_checkpoint DETECTOR CHECKPOINT OUT [CONFIG.json]".into()),
    };
    let (kind, bytes): (Kind, _) = (kind.to_string_lossy().parse()?, fs::read(checkpoint)?);
    let weights = Weights::from_parts(kind.name(), &config, &[("net", &converted(&bytes)?)])?;
    // Building the detector checks every tensor. `unet-gcn` can't be built until its GCN is trained.
    if kind != Kind::UnetGcn {
        kind.build(&Options::default().with_weights(weights.clone()))?;
    }
    File::create_new(out)?.write_all(weights.as_bytes())?;
    Ok(())
}
