//! The native half of the Python package. Options and results cross as JSON, and pixels as arrays.

mod errors;
mod pool;
mod source;

use std::path::PathBuf;

use numpy::ndarray::Array3;
use numpy::{IntoPyArray, PyArray3};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use scenetext::image::RgbImage;
use scenetext::output::{Cropper, Redactor};
use scenetext::{Detections, Kind, Options, Region, Weights};

use crate::errors::{from_json, to_json};
use crate::pool::run;
use crate::source::Source;

type Pixels<'py> = Bound<'py, PyArray3<u8>>;

fn array(py: Python<'_>, picture: RgbImage) -> Pixels<'_> {
    let shape = (picture.height() as usize, picture.width() as usize, 3);
    Array3::from_shape_vec(shape, picture.into_raw()).expect("it has this shape").into_pyarray(py)
}

#[pyclass(frozen)]
struct Detector(Box<dyn scenetext::Detector>);

#[pymethods]
impl Detector {
    #[new]
    fn new(py: Python<'_>, name: Option<&str>, weights: Option<PathBuf>, options: &str) -> PyResult<Self> {
        let options: Options = from_json(options)?;
        run(py, || {
            let weights = weights.map(Weights::open).transpose()?;
            let name = name.or(weights.as_ref().map(Weights::detector));
            let kind = name.map_or(Ok(Kind::default()), str::parse)?;
            kind.build(&weights.into_iter().fold(options, Options::with_weights)).map(Self)
        })
    }

    fn detect(&self, py: Python<'_>, source: Source<'_>) -> PyResult<Found> {
        source.with_image(py, |image| self.0.detect(image)).map(Found)
    }
}

#[pyclass(frozen)]
struct Found(Detections);

#[pymethods]
impl Found {
    #[new]
    fn new(json: &str) -> PyResult<Self> {
        from_json(json).map(Self)
    }

    #[staticmethod]
    fn of_words(py: Python<'_>, width: u32, height: u32, words: &str) -> PyResult<Self> {
        let words: Vec<scenetext::Word> = from_json(words)?;
        run(py, || Ok(Self(Detections::from_words(width, height, words, &Options::default()))))
    }

    /// `keep` has an answer for each word in turn.
    fn retained(&self, py: Python<'_>, keep: Vec<bool>) -> PyResult<Self> {
        let (mut found, mut keep) = (self.0.clone(), keep.into_iter());
        run(py, || {
            found.retain(|_| keep.next().unwrap_or_default());
            Ok(Self(found))
        })
    }

    fn json(&self) -> PyResult<String> {
        to_json(&self.0)
    }

    fn redact<'py>(
        &self,
        py: Python<'py>,
        source: Source<'_>,
        fill: &str,
        margin: Option<f32>,
    ) -> PyResult<Pixels<'py>> {
        let redactor = || -> scenetext::Result<_> {
            Ok(Redactor::new(margin.unwrap_or(Redactor::MARGIN))?.with_fill(fill.parse()?))
        };
        Ok(array(py, source.with_image(py, |image| redactor()?.redact(image, &self.0))?))
    }

    fn draw<'py>(&self, py: Python<'py>, source: Source<'_>, level: &str) -> PyResult<Pixels<'py>> {
        Ok(array(
            py,
            source.with_image(py, |image| Ok(scenetext::output::draw(image, &self.0, level.parse()?)))?,
        ))
    }
}

#[pyfunction]
fn crops<'py>(
    py: Python<'py>,
    source: Source<'_>,
    regions: &str,
    height: Option<u32>,
    margin: Option<f32>,
) -> PyResult<Vec<Pixels<'py>>> {
    let regions: Vec<Region> = from_json(regions)?;
    let crops = source.with_image(py, |image| {
        let cropper = Cropper::new(height.unwrap_or(Cropper::HEIGHT), margin.unwrap_or(Cropper::MARGIN))?;
        Ok(Vec::from_iter(regions.iter().map(|region| cropper.crop(image, region))))
    })?;
    Ok(crops.into_iter().map(|crop| array(py, crop)).collect())
}

#[pyfunction]
fn encode_png<'py>(py: Python<'py>, source: Source<'_>) -> PyResult<Bound<'py, PyBytes>> {
    let png = source.with_image(py, |image| scenetext::output::encode_png(&image.to_rgb8(), None))?;
    Ok(PyBytes::new(py, &png))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{Detector, Found, crops, encode_png};
}
