//! COCO, also with the Bézier curves of ABCNet.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Checked, Record, is_set, key, parse};
use crate::dataset::label_set::LabelSet;
use crate::dataset::sample::stated_size;
use crate::dataset::shapes::{bezier, has_area, pairs};
use crate::dataset::{Format, Label, Sample};
use crate::geometry::{Point, Rect};
use crate::{Error, Result};

#[derive(Deserialize)]
struct Annotation {
    image_id: Value,
    bbox: Option<[f32; 4]>,
    #[serde(default)]
    segmentation: Value,
    bezier_pts: Option<Vec<f32>>,
    area: Option<f32>,
    #[serde(default)]
    iscrowd: Value,
    #[serde(default)]
    ignore: Value,
    text: Option<String>,
}

impl Annotation {
    /// One polygon or more.
    fn parts(&self) -> Result<Vec<Vec<Point>>, String> {
        match pairs(self.bezier_pts.as_deref().unwrap_or_default())?[..] {
            [] => {}
            // The top edge, and then the bottom edge from its far end.
            [a, b, c, d, e, f, g, h] => return Ok(vec![[[a, b, c, d], [e, f, g, h]].map(bezier).concat()]),
            _ => return Err("`bezier_pts` must have 16 numbers".into()),
        }
        // A mask, which is an object, is no use as an outline.
        let lists = match &self.segmentation {
            Value::Array(lists) if lists.iter().all(Value::is_array) => &lists[..],
            flat @ Value::Array(_) => std::slice::from_ref(flat),
            _ => &[],
        };
        let part = |list: &Value| pairs(&Vec::<f32>::deserialize(list).map_err(|error| error.to_string())?);
        let mut parts = lists.iter().map(part).collect::<Result<Vec<_>, _>>()?;
        parts.retain(|part| has_area(part));
        match self.bbox {
            _ if !parts.is_empty() => Ok(parts),
            Some([x, y, width, height]) => Ok(vec![Rect::new(x, y, width, height).corners().into()]),
            None => Err("an annotation has neither an outline nor a `bbox`".into()),
        }
    }
}

impl Record for Annotation {
    type Read = (String, LabelSet);

    fn read(self) -> Result<Self::Read, String> {
        let slight = self.bbox.is_some_and(|[.., width, height]| width < 1.0 || height < 1.0);
        let passed_over = is_set(&self.ignore) || slight || self.area.is_some_and(|area| area <= 0.0);
        // An annotation counts once, so its later parts are don't-care regions.
        let label = |(i, part)| Label::checked(part, self.text.as_deref(), i > 0 || is_set(&self.iscrowd));
        let labels = self.parts().and_then(|parts| parts.into_iter().enumerate().map(label).collect());
        let labels = match labels {
            Ok(labels) if passed_over => LabelSet::passed_over(labels),
            Err(_) if passed_over => LabelSet::shapeless("annotation"),
            labels => labels?,
        };
        Ok((key(&self.image_id), labels))
    }
}

/// An entry in the list of images, as COCO-Text and TextOCR have it too.
#[derive(Deserialize)]
pub(super) struct Picture {
    id: Value,
    #[serde(alias = "filename")]
    file_name: String,
    width: Option<f64>,
    height: Option<f64>,
}

/// Gives each of `images` the annotations that have its id.
pub(super) fn samples(
    images: impl IntoIterator<Item = Picture>,
    annotations: impl IntoIterator<Item = (String, LabelSet)>,
) -> Result<Vec<Sample>> {
    let (mut samples, mut places) = (Vec::new(), HashMap::new());
    for Picture { id, file_name, width, height } in images {
        if places.insert(key(&id), samples.len()).is_some() {
            return Err(Error::InvalidLabels(format!("two images have the id {id}").into()));
        }
        samples.push(Sample {
            size: stated_size(width, height),
            ..Sample::named(&file_name, LabelSet::default())
        });
    }
    for (id, mut label_set) in annotations {
        let unknown = || {
            Error::InvalidLabels(format!("an annotation is for the image {id}, which is not listed").into())
        };
        let sample = &mut samples[*places.get(&id).ok_or_else(unknown)?];
        if let Some([width, height]) = sample.size {
            let frame = Rect::new(0.0, 0.0, width as f32, height as f32);
            let is_off =
                |label: &mut Label| frame.intersection(Rect::around(label.polygon.clone())).is_empty();
            label_set.unscored.extend(label_set.labels.extract_if(.., is_off));
        }
        sample.label_set.append(label_set);
    }
    Ok(samples)
}

pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    struct File {
        images: Vec<Picture>,
        annotations: Vec<Checked<Annotation>>,
    }
    let File { images, annotations } = parse(text, 1, Format::Coco)?;
    samples(images, annotations.into_iter().map(|checked| checked.0))
}
