//! The formats that are JSON, wholly or in part.
//!
//! Regions are checked while they are deserialised, so that an error has its line and column.

pub(super) mod coco;
pub(super) mod coco_text;
pub(super) mod doctr;
pub(super) mod hiertext;
pub(super) mod label_studio;
pub(super) mod labelme;
pub(super) mod mmocr;
pub(super) mod paddle;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::label_set::LabelSet;
use crate::{Error, Reason, Result};

/// Parses JSON that starts on line `first` of its file.
pub(crate) fn parse<T: DeserializeOwned>(
    text: &str,
    first: usize,
    what: impl std::fmt::Display,
) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let (cause, place) =
            (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        let cause = cause.strip_suffix(&place).unwrap_or(&cause);
        let line = first + error.line().saturating_sub(1);
        let message = format!("line {line}: not {what}: {cause} (column {})", error.column());
        Error::InvalidLabels(Reason::new(message, error))
    })
}

/// One format's way of writing a region or an image.
trait Record: DeserializeOwned {
    type Read;

    fn read(self) -> Result<Self::Read, String>;
}

struct Checked<R: Record>(R::Read);

impl<'de, R: Record> Deserialize<'de> for Checked<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        R::deserialize(deserializer)?.read().map(Self).map_err(serde::de::Error::custom)
    }
}

fn label_set<R: Record<Read: Into<LabelSet>>>(records: Vec<Checked<R>>) -> LabelSet {
    records.into_iter().map(|checked| checked.0).collect()
}

/// `true` and `false` are also written 1 and 0.
fn is_set(flag: &Value) -> bool {
    flag.as_bool().unwrap_or(flag.as_f64().is_some_and(|number| number != 0.0))
}

/// An id, which one file may write as a number here and as a string there.
fn key(id: &Value) -> String {
    id.as_str().map_or_else(|| id.to_string(), String::from)
}
