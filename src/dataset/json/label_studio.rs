//! Label Studio's tasks, as its JSON export has them.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Checked, Record, is_set, parse};
use crate::Result;
use crate::dataset::label_set::LabelSet;
use crate::dataset::sample::stated_size;
use crate::dataset::shapes::{ellipse, turned};
use crate::dataset::{Format, Label, Sample};
use crate::geometry::{Point, Rect};
use crate::input::has_image_ending;

/// The kinds of result that say something of a region or of the image, and mark nothing.
const REMARKS: [&str; 8] =
    ["choices", "datetime", "labels", "number", "rating", "relation", "taxonomy", "textarea"];

/// In percent of the image's width and height.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    x: Option<f32>,
    y: Option<f32>,
    width: Option<f32>,
    height: Option<f32>,
    radius_x: Option<f32>,
    radius_y: Option<f32>,
    /// In degrees, clockwise about `x` and `y`.
    rotation: Option<f32>,
    points: Option<Vec<Point>>,
    #[serde(default)]
    text: Value,
}

/// What one control says. A region's shape, class and text are separate ones with the same `id`.
#[derive(Deserialize)]
struct Item {
    id: Option<Value>,
    #[serde(default, rename = "type")]
    kind: String,
    original_width: Option<f64>,
    original_height: Option<f64>,
    #[serde(default)]
    value: Content,
}

impl Item {
    fn size(&self) -> Option<[u32; 2]> {
        stated_size(self.original_width, self.original_height)
    }

    fn outline(&self) -> Result<Option<Vec<Point>>, String> {
        let size = self.size().ok_or("a region has no `original_width` and `original_height`");
        let pixels = |x: f32, y: f32| {
            size.map(|[width, height]| Point::new(x * width as f32, y * height as f32) * 0.01)
        };
        let radians = self.value.rotation.unwrap_or(0.0).to_radians();
        Ok(Some(match self.value {
            Content { points: Some(ref points), .. } => {
                points.iter().map(|point| pixels(point.x, point.y)).collect::<Result<_, _>>()?
            }
            Content { x: Some(x), y: Some(y), width: Some(width), height: Some(height), .. } => {
                let (corner, sides) = (pixels(x, y)?, pixels(width, height)?);
                turned(&Rect::new(corner.x, corner.y, sides.x, sides.y).corners(), corner, radians)
            }
            Content { x: Some(x), y: Some(y), radius_x: Some(across), radius_y: Some(down), .. } => {
                ellipse(pixels(x, y)?, pixels(across, down)?.into(), radians)
            }
            _ => return Ok(None),
        }))
    }

    fn text(&self) -> Option<&str> {
        self.value.text.get(0).unwrap_or(&self.value.text).as_str()
    }
}

#[derive(Deserialize)]
struct Annotation {
    result: Vec<Item>,
    #[serde(default)]
    was_cancelled: Value,
    #[serde(default)]
    ground_truth: Value,
}

impl Annotation {
    fn label_set(&self) -> Result<LabelSet, String> {
        let texts = self.result.iter().filter_map(|item| Some((item.id.as_ref()?, item.text()?)));
        let (texts, mut seen, mut labels) =
            (HashMap::<_, _>::from_iter(texts), HashMap::new(), LabelSet::default());
        for item in &self.result {
            let Some(outline) = item.outline()? else {
                if !REMARKS.contains(&&*item.kind) {
                    labels.append(LabelSet::shapeless(&item.kind));
                }
                continue;
            };
            if item.id.as_ref().is_none_or(|id| seen.insert(id, outline.clone()).as_ref() != Some(&outline)) {
                let text = item.text().or_else(|| texts.get(item.id.as_ref()?).copied());
                labels.append(Label::lenient(outline, text, false)?.into());
            }
        }
        Ok(labels)
    }
}

#[derive(Deserialize)]
struct Task {
    data: Option<Map<String, Value>>,
    #[serde(default, alias = "completions")]
    annotations: Vec<Annotation>,
    /// An export may have only their ids.
    #[serde(default)]
    predictions: Vec<Value>,
}

/// The sample that one or more annotations give. The last counts, and the others are not scored.
fn sample(image: &Sample, annotations: &[Annotation]) -> Result<Option<Sample>, String> {
    let Some((last, others)) = annotations.split_last() else { return Ok(None) };
    let others = others.iter().map(|other| other.label_set().map(LabelSet::passed_over));
    let label_set = others.chain([last.label_set()]).collect::<Result<_, _>>()?;
    let size = annotations.iter().flat_map(|annotation| &annotation.result).find_map(Item::size);
    Ok(Some(Sample { label_set, size, ..image.clone() }))
}

/// The image at an address: one that was uploaded, one in local storage, or one on a server.
fn image_at(address: &str) -> Sample {
    let named =
        |path: &str| Sample::named(&percent_decode_str(path).decode_utf8_lossy(), LabelSet::default());
    if let Some((_, query)) = address.split_once("/data/local-files/?d=") {
        return named(query);
    }
    let path = address.split('?').next().unwrap_or_default();
    let file = named(path.rsplit('/').next().unwrap_or_default());
    if path.contains("/data/upload/") || path.starts_with("upload/") {
        // An upload gets eight hexadecimal digits before its name.
        let is_added =
            |prefix: &str| prefix.len() == 8 && prefix.bytes().all(|byte| byte.is_ascii_hexdigit());
        let alias =
            file.name.split_once('-').filter(|(prefix, _)| is_added(prefix)).map(|(_, own)| own.into());
        return Sample { alias, ..file };
    }
    match path.split_once("://") {
        Some((_, on_server)) => Sample { alias: Some(file.name), ..named(on_server) },
        None => Sample::named(address, LabelSet::default()),
    }
}

impl Record for Task {
    /// By its annotations, and by its predictions.
    type Read = [Option<Sample>; 2];

    fn read(mut self) -> Result<Self::Read, String> {
        let data = self.data.ok_or("a task has no `data`: export as JSON, and not as JSON-MIN")?;
        let named = data.values().filter_map(Value::as_str).map(image_at);
        let mut images = Vec::from_iter(named.filter(|image| has_image_ending(image.name.as_ref())));
        if images.len() != 1 {
            let usual = ["image", "ocr"].iter().filter_map(|key| data.get(*key)?.as_str());
            images = usual.map(image_at).collect();
        }
        let [image] = &images[..] else { return Err("a task's `data` must name one image".into()) };
        self.annotations.retain(|annotation| !is_set(&annotation.was_cancelled));
        self.annotations.sort_by_key(|annotation| is_set(&annotation.ground_truth));
        let predictions =
            self.predictions.iter().filter(|one| one.is_object() && self.annotations.is_empty());
        let predictions = predictions.map(Annotation::deserialize).collect::<Result<Vec<_>, _>>();
        Ok([
            sample(image, &self.annotations)?,
            sample(image, &predictions.map_err(|error| error.to_string())?)?,
        ])
    }
}

/// A task that nobody has done is left out. Predictions are read only if that is so of all.
pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    let tasks: Vec<Checked<Task>> = if text.trim_start().starts_with('{') {
        vec![parse(text, 1, Format::LabelStudio)?]
    } else {
        parse(text, 1, Format::LabelStudio)?
    };
    let is_annotated = tasks.iter().any(|Checked([annotated, _])| annotated.is_some());
    let chosen =
        |Checked([annotated, predicted]): Checked<Task>| if is_annotated { annotated } else { predicted };
    Ok(tasks.into_iter().filter_map(chosen).collect())
}
