//! `scenetext export`.

use std::io::Write;
use std::process::ExitCode;

use scenetext::output::OutputFile;
use scenetext::{Error, Result};

use crate::args::{Chosen, Export};

pub fn run(Export { file, method }: Export) -> Result<ExitCode> {
    let Chosen { kind, weights } = method.choose()?;
    let (model, mut out) =
        (kind.to_onnx(weights.as_ref())?, OutputFile::create(&file, "onnx", method.weights.as_deref())?);
    out.write_all(&model).map_err(|error| Error::from(error).in_file(&file))?;
    out.finish().map(|()| ExitCode::SUCCESS)
}
