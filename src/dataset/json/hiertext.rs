//! HierText: paragraphs of lines of words. Its files end in `.jsonl`, but each is one JSON object.

use serde::Deserialize;
use serde_json::Value;

use super::{Checked, Record, is_set, key, parse};
use crate::Result;
use crate::dataset::label_set::{LabelSet, Worded, line};
use crate::dataset::sample::stated_size;
use crate::dataset::{Format, Label, Sample};
use crate::geometry::Point;
use crate::input::has_image_ending;

/// A paragraph, a line or a word. In results, only words have `vertices`, and nothing has `legible`.
#[derive(Deserialize)]
struct Entity {
    #[serde(default)]
    vertices: Vec<Point>,
    text: Option<String>,
    legible: Option<Value>,
    #[serde(default, rename = "lines", alias = "words")]
    parts: Vec<Entity>,
}

impl Entity {
    fn is_illegible(&self) -> bool {
        self.legible.as_ref().is_some_and(|legible| !is_set(legible))
    }

    fn word(self) -> Result<Label, String> {
        let ignored = self.is_illegible();
        Label::lenient(self.vertices, self.text.as_deref(), ignored)
    }

    fn line(self) -> Result<Worded, String> {
        let ignored = self.is_illegible();
        let words = self.parts.into_iter().map(Self::word).collect::<Result<_, _>>()?;
        line(self.vertices, self.text.as_deref(), ignored, words)
    }
}

/// As a paragraph.
impl Record for Entity {
    type Read = Vec<Worded>;

    fn read(self) -> Result<Self::Read, String> {
        if self.parts.is_empty() && !self.vertices.is_empty() {
            return Ok(vec![line(self.vertices, None, true, Vec::new())?]);
        }
        self.parts.into_iter().map(Self::line).collect()
    }
}

pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    struct Picture {
        image_id: Value,
        image_width: Option<f64>,
        image_height: Option<f64>,
        paragraphs: Vec<Checked<Entity>>,
    }
    #[derive(Deserialize)]
    struct File {
        annotations: Vec<Picture>,
    }
    let sample = |image: Picture| {
        let (name, lines) = (key(&image.image_id), image.paragraphs.into_iter().flat_map(|lines| lines.0));
        Sample {
            stem_only: !has_image_ending(name.as_ref()),
            size: stated_size(image.image_width, image.image_height),
            ..Sample::named(&name, LabelSet::of_lines(lines.collect()))
        }
    };
    Ok(parse::<File>(text, 1, Format::HierText)?.annotations.into_iter().map(sample).collect())
}
