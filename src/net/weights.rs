//! Weight files. `docs/weights.md` describes the format.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use half::f16;
use half::slice::HalfFloatSliceExt;
use safetensors::tensor::{Dtype, Metadata, SafeTensors, TensorView};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::cpu::{RANGES, calibration};
use super::params::{Named, little_endian};
use super::{Engine, Graph, Network};
use crate::error::about;
use crate::{Error, Image, Reason, Result};

const FORMAT_VERSION: u32 = 1;
/// A checkpoint of the largest `paper` network is under half of this.
const MOST_BYTES: u64 = 2_000_000_000;
#[cfg(feature = "train")]
const NOTES: &str = "run.history";

/// The contents of a weight file, checked for damage. Clones share them. They are serialised as
/// the file's bytes in Base64.
#[derive(Clone)]
pub struct Weights(Arc<Contents>);

struct Contents {
    bytes: Cow<'static, [u8]>,
    /// Where the tensors' data starts in `bytes`.
    start: usize,
    header: Metadata,
    detector: String,
    config: String,
    path: Option<PathBuf>,
}

fn invalid(cause: impl fmt::Display) -> Error {
    Error::InvalidWeights(cause.to_string().into())
}

fn damaged(cause: safetensors::SafeTensorError) -> Error {
    Error::InvalidWeights(Reason::new(
        format!("it is damaged, cut short or not safetensors ({cause})"),
        cause,
    ))
}

/// The CRC-32 of the config, then of each tensor's data in the order of their names.
fn checksum(config: &str, mut tensors: Vec<(String, TensorView<'_>)>) -> String {
    tensors.sort_by(|a, b| a.0.cmp(&b.0));
    let mut crc = crc32fast::Hasher::new();
    crc.update(config.as_bytes());
    tensors.iter().for_each(|(_, tensor)| crc.update(tensor.data()));
    format!("{:08x}", crc.finalize())
}

impl Weights {
    /// Reads a weight file of up to 2 GB.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        about(path, || {
            let (file, mut bytes) = (File::open(path)?, Vec::new());
            // A pipe tells no length, so what is read is counted too.
            if file.metadata()?.len() > MOST_BYTES
                || file.take(MOST_BYTES + 1).read_to_end(&mut bytes)? as u64 > MOST_BYTES
            {
                return Err(invalid("it is over the limit of 2 GB"));
            }
            Self::parse(bytes.into(), Some(path.into()))
        })
    }

    /// Takes a weight file's bytes: a `Vec`, or a static slice, which is not copied.
    pub fn from_bytes(bytes: impl Into<Cow<'static, [u8]>>) -> Result<Self> {
        Self::parse(bytes.into(), None)
    }

    /// Makes weights for `detector` from plain safetensors files, such as PyTorch state dicts.
    /// Each comes with the name of the part that it is, and `config` is JSON.
    pub fn from_parts(detector: &str, config: &str, parts: &[(&str, &[u8])]) -> Result<Self> {
        let mut tensors = Vec::new();
        for (part, bytes) in parts {
            let named = SafeTensors::deserialize(bytes).map_err(damaged)?.tensors();
            tensors.extend(named.into_iter().map(|(name, tensor)| (format!("{part}.{name}"), tensor)));
        }
        Self::from_views(detector, config, false, tensors)
    }

    /// Makes weights of tensors, each with its whole name and its shape. With `notes` it is a
    /// checkpoint, which is exact. Otherwise convolutions' weights become f16.
    #[cfg(feature = "train")]
    pub(crate) fn from_values(
        detector: &str,
        config: &str,
        tensors: &[Named],
        notes: Option<&str>,
    ) -> Result<Self> {
        let encoded = |(_, shape, values): &Named| -> (Dtype, Vec<u8>) {
            if notes.is_none() && shape.len() == 4 {
                (Dtype::F16, values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect())
            } else {
                (Dtype::F32, little_endian(values))
            }
        };
        let data: Vec<_> = tensors.iter().map(encoded).collect();
        let views = tensors.iter().zip(&data).map(|((name, shape, _), (dtype, bytes))| {
            Ok((name.clone(), TensorView::new(*dtype, shape.clone(), bytes).map_err(invalid)?))
        });
        let notes = notes.map(|notes| {
            Ok((
                NOTES.into(),
                TensorView::new(Dtype::U8, vec![notes.len()], notes.as_bytes()).map_err(invalid)?,
            ))
        });
        Self::from_views(detector, config, false, views.chain(notes).collect::<Result<_>>()?)
    }

    /// What a checkpoint says of its run.
    #[cfg(feature = "train")]
    pub(crate) fn notes(&self) -> Result<&[u8]> {
        Ok(self.0.view(NOTES)?.data())
    }

    fn from_views(
        detector: &str,
        config: &str,
        general: bool,
        tensors: Vec<(String, TensorView<'_>)>,
    ) -> Result<Self> {
        let metadata = [
            ("format", "scenetext"),
            ("format_version", &FORMAT_VERSION.to_string()),
            ("detector", detector),
            ("config", config),
            ("general", &general.to_string()),
            ("crc32", &checksum(config, tensors.clone())),
        ];
        let metadata = HashMap::from(metadata.map(|(key, value)| (key.to_owned(), value.to_owned())));
        Self::from_bytes(safetensors::serialize(tensors, Some(metadata)).map_err(invalid)?)
    }

    fn parse(bytes: Cow<'static, [u8]>, path: Option<PathBuf>) -> Result<Self> {
        if bytes.is_empty() {
            return Err(Error::Empty);
        }
        let (length, header) = SafeTensors::read_metadata(&bytes).map_err(damaged)?;
        let field = |key: &str| {
            let value = header.metadata().as_ref().and_then(|fields| fields.get(key));
            value.cloned().ok_or_else(|| {
                invalid(format_args!("it has no `{key}` in its metadata, so scenetext did not write it"))
            })
        };
        let version = field("format_version")?;
        if field("format")? != "scenetext" {
            return Err(invalid("it is in another program's format"));
        }
        match version.parse() {
            Ok(FORMAT_VERSION) => {}
            Ok(found) if found > FORMAT_VERSION => {
                return Err(Error::NewerFormat { found, supported: FORMAT_VERSION });
            }
            _ => return Err(invalid(format_args!("`{version}` is not a format version"))),
        }
        let (detector, config, crc) = (field("detector")?, field("config")?, field("crc32")?);
        let contents = Contents { bytes, start: size_of::<u64>() + length, header, detector, config, path };
        if checksum(&contents.config, contents.views()?) != crc {
            return Err(invalid("it is damaged (its contents do not match its checksum)"));
        }
        Ok(Self(Arc::new(contents)))
    }

    /// The name of the detector that the weights are for.
    pub fn detector(&self) -> &str {
        &self.0.detector
    }

    /// Whether they are to find all text, whatever is around it. Such weights are shown
    /// [only the patches](crate::Passes::with_patches) in which text is proposed, which is quicker.
    pub fn is_general(&self) -> bool {
        self.0
            .header
            .metadata()
            .as_ref()
            .and_then(|fields| fields.get("general"))
            .is_some_and(|value| value == "true")
    }

    /// The same weights, marked as [general](Self::is_general) or not.
    pub fn with_general(&self, general: bool) -> Result<Self> {
        Self::from_views(self.detector(), &self.0.config, general, self.0.views()?)
    }

    /// The bytes of the file.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// Checks that the weights are for `detector`, and gives their config to `build`. Any error
    /// names the weights' file.
    pub(crate) fn build<C: DeserializeOwned, T>(
        &self,
        detector: &str,
        build: impl FnOnce(C) -> Result<T>,
    ) -> Result<T> {
        let work = || {
            if self.detector() != detector {
                return Err(Error::WrongDetector {
                    expected: detector.into(),
                    found: self.detector().into(),
                });
            }
            let config = serde_json::from_str(&self.0.config);
            build(config.map_err(|error| {
                Error::InvalidWeights(Reason::new(format!("its config can't be read ({error})"), error))
            })?)
        };
        match &self.0.path {
            Some(path) => about(path, work),
            None => work(),
        }
    }

    /// The values of a tensor, which must have this shape.
    pub(crate) fn tensor(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        values(name, &self.0.view(name)?, shape)
    }

    /// The values of a vector that the file need not have.
    pub(crate) fn optional<const N: usize>(&self, name: &str) -> Result<Option<[f32; N]>> {
        let values = self.0.header.info(name).map(|_| self.tensor(name, &[N])).transpose()?;
        Ok(values.and_then(|values| values.try_into().ok()))
    }

    /// These weights with the ranges that let one part run in int8, measured on `pictures`. They
    /// have none if it has layers that need floats, or is too far off in int8.
    pub(crate) fn calibrated(&self, (part, graph): (&str, Graph), pictures: &[Image<'_>]) -> Result<Self> {
        let ranges =
            calibration(&graph, &|name, shape| self.tensor(&format!("{part}.{name}"), shape), pictures)?;
        let ranges =
            ranges.into_iter().map(|(name, shape, values)| (format!("{part}.{name}"), shape, values));
        self.replaced(&format!("{part}.{RANGES}"), ranges.collect())
    }

    /// These weights with `new` tensors, in F32, in place of all whose names start with `prefix`.
    pub(crate) fn replaced(&self, prefix: &str, new: Vec<Named>) -> Result<Self> {
        let data: Vec<Vec<u8>> = new.iter().map(|(.., values)| little_endian(values)).collect();
        let mut tensors = self.0.views()?;
        tensors.retain(|(name, _)| !name.starts_with(prefix));
        for ((name, shape, _), bytes) in new.into_iter().zip(&data) {
            tensors.push((name, TensorView::new(Dtype::F32, shape, bytes).map_err(invalid)?));
        }
        Self::from_views(self.detector(), &self.0.config, self.is_general(), tensors)
    }

    /// One part as an ONNX model, whose outputs have these `names`.
    pub(crate) fn onnx(&self, (part, graph): (&str, Graph), names: &[&str]) -> Result<Vec<u8>> {
        let model = || {
            super::onnx::model(&graph, &|name, shape| self.tensor(&format!("{part}.{name}"), shape), names)
        };
        self.build(self.detector(), |_: serde::de::IgnoredAny| model())
    }

    /// The network that `graph` makes with the tensors of one part.
    pub(crate) fn network(&self, engine: Engine, (part, graph): (&str, Graph)) -> Result<Box<dyn Network>> {
        engine.load(graph, &|name, shape| self.tensor(&format!("{part}.{name}"), shape))
    }
}

/// The values of the tensor `name`, which must have this shape.
pub(crate) fn values(name: &str, view: &TensorView<'_>, shape: &[usize]) -> Result<Vec<f32>> {
    if view.shape() != shape {
        let found = view.shape();
        return Err(invalid(format_args!(
            "`{name}` has the shape {found:?}, and its config needs {shape:?}"
        )));
    }
    let values: Vec<f32> = match view.dtype() {
        Dtype::F32 => view.data().as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect(),
        Dtype::F16 => {
            let halves: Vec<_> =
                view.data().as_chunks().0.iter().map(|&bytes| f16::from_le_bytes(bytes)).collect();
            halves.to_f32_vec()
        }
        other => return Err(invalid(format_args!("`{name}` is {other}, and not F32 or F16"))),
    };
    if !values.iter().fold(true, |all, value| all & value.is_finite()) {
        return Err(invalid(format_args!("`{name}` has values that are not finite")));
    }
    Ok(values)
}

impl Contents {
    fn views(&self) -> Result<Vec<(String, TensorView<'_>)>> {
        self.header.offset_keys().into_iter().map(|name| self.view(&name).map(|view| (name, view))).collect()
    }

    fn view(&self, name: &str) -> Result<TensorView<'_>> {
        let info =
            self.header.info(name).ok_or_else(|| invalid(format_args!("it has no tensor `{name}`")))?;
        let data = &self.bytes[self.start..][info.data_offsets.0..info.data_offsets.1];
        TensorView::new(info.dtype, info.shape.clone(), data).map_err(damaged)
    }
}

impl Serialize for Weights {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(self.as_bytes()))
    }
}

impl<'de> Deserialize<'de> for Weights {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        Self::from_bytes(bytes).map_err(de::Error::custom)
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Weights({}, {} bytes)", self.detector(), self.as_bytes().len())
    }
}
