//! MMOCR 1.x.

use serde::Deserialize;
use serde_json::Value;

use super::{Checked, Record, is_set, label_set, parse};
use crate::Result;
use crate::dataset::sample::stated_size;
use crate::dataset::shapes::{pairs, upright};
use crate::dataset::{Format, Label, Sample};

#[derive(Deserialize)]
struct Instance {
    polygon: Option<Vec<f32>>,
    bbox: Option<[f32; 4]>,
    #[serde(default)]
    ignore: Value,
    text: Option<String>,
}

impl Record for Instance {
    type Read = Label;

    fn read(self) -> Result<Label, String> {
        let polygon = self.polygon.as_deref().map(pairs).or(self.bbox.map(|corners| Ok(upright(&corners))));
        let polygon = polygon.ok_or("an instance has neither `polygon` nor `bbox`")??;
        Label::checked(polygon, self.text.as_deref(), is_set(&self.ignore))
    }
}

pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    struct Picture {
        img_path: String,
        width: Option<f64>,
        height: Option<f64>,
        instances: Vec<Checked<Instance>>,
    }
    #[derive(Deserialize)]
    struct File {
        data_list: Vec<Picture>,
    }
    let sample = |image: Picture| Sample {
        size: stated_size(image.width, image.height),
        ..Sample::named(&image.img_path, label_set(image.instances))
    };
    Ok(parse::<File>(text, 1, Format::Mmocr)?.data_list.into_iter().map(sample).collect())
}
