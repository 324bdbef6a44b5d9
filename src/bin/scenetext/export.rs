//! `scenetext export`.

use std::io::Write;
use std::process::ExitCode;

use scenetext::output::OutputFile;
use scenetext::{Error, Kind, Result, Weights};

use crate::args::Export;

pub fn run(Export { file, kind, weights: path }: Export) -> Result<ExitCode> {
    let weights = path.as_ref().map(Weights::open).transpose()?;
    let kind = kind.or_else(|| weights.as_ref()?.detector().parse::<Kind>().ok()).unwrap_or_default();
    let (model, mut out) =
        (kind.to_onnx(weights.as_ref())?, OutputFile::create(&file, "onnx", path.as_deref())?);
    out.write_all(&model).map_err(|error| Error::from(error).in_file(&file))?;
    out.finish().map(|()| ExitCode::SUCCESS)
}
