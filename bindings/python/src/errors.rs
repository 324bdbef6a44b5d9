//! The crate's errors as Python's usual kinds.

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use scenetext::Error;

pub(crate) fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.cause() {
        Error::Io(cause) => std::io::Error::new(cause.kind(), message).into(),
        Error::Network(_) | Error::NoGpu(_) | Error::Other(_) => PyRuntimeError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

pub(crate) fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> PyResult<T> {
    // By way of a value, so that the message has no place in a text that the user never saw.
    let value = serde_json::from_str::<serde_json::Value>(json);
    value.and_then(serde_json::from_value).map_err(|error| PyValueError::new_err(error.to_string()))
}

pub(crate) fn to_json(value: &impl serde::Serialize) -> PyResult<String> {
    serde_json::to_string(value).map_err(|error| PyValueError::new_err(error.to_string()))
}
