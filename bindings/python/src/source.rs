//! What Python gives as an image.

use std::path::PathBuf;

use numpy::PyReadonlyArray3;
use numpy::ndarray::ArrayView3;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use scenetext::{Image, PixelFormat, Result};

use crate::pool::run;

#[derive(FromPyObject)]
pub(crate) enum Source<'py> {
    /// With whether blue comes first.
    Pixels(PyReadonlyArray3<'py, u8>, bool),
    Encoded(PyBackedBytes),
    File(PathBuf),
}

fn of_pixels(view: ArrayView3<'_, u8>, bgr: bool) -> Result<Image<'_>> {
    let (height, width, channels) = view.dim();
    let (Ok(rows), Ok(columns), true, 3 | 4) = (height.try_into(), width.try_into(), bgr, channels) else {
        return view.try_into();
    };
    let (pixels, format) =
        (view.as_standard_layout(), if channels == 3 { PixelFormat::Bgr } else { PixelFormat::Bgra });
    Ok(Image::from_pixels(pixels.as_slice().unwrap_or_default(), columns, rows, width * channels, format)?
        .into_owned())
}

impl Source<'_> {
    /// Reads the image and gives it to `work`, all without the GIL.
    pub(crate) fn with_image<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Image<'_>) -> Result<T> + Send,
    ) -> PyResult<T> {
        match self {
            Self::Pixels(array, bgr) => {
                let (view, bgr) = (array.as_array(), *bgr);
                run(py, || work(&of_pixels(view, bgr)?))
            }
            Self::Encoded(bytes) => run(py, || work(&scenetext::decode(bytes)?)),
            Self::File(path) => run(py, || work(&scenetext::open(path)?)),
        }
    }
}
