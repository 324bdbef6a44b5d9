//! COCO-Text and TextOCR, which keep images and annotations in objects, by their ids.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::coco::{Picture, samples};
use super::{Checked, Record, key, parse};
use crate::Result;
use crate::dataset::shapes::pairs;
use crate::dataset::{Format, Label, Sample};
use crate::geometry::Rect;

#[derive(Deserialize)]
struct Annotation {
    image_id: Value,
    /// TextOCR's outline.
    points: Option<Vec<f32>>,
    /// That of COCO-Text 2.
    mask: Option<Vec<f32>>,
    /// That of COCO-Text 1.
    polygon: Option<Vec<f32>>,
    bbox: Option<[f32; 4]>,
    utf8_string: Option<String>,
    legibility: Option<String>,
}

impl Record for Annotation {
    type Read = (String, Label);

    fn read(self) -> Result<Self::Read, String> {
        let outline =
            [self.points, self.mask, self.polygon].into_iter().flatten().find(|list| list.len() >= 6);
        let polygon = match (outline, self.bbox) {
            (Some(numbers), _) => pairs(&numbers)?,
            (None, Some([x, y, width, height])) => Rect::new(x, y, width, height).corners().into(),
            (None, None) => return Err("an annotation has neither an outline nor a `bbox`".into()),
        };
        let illegible = self.legibility.is_some_and(|legibility| legibility == "illegible");
        Ok((key(&self.image_id), Label::checked(polygon, self.utf8_string.as_deref(), illegible)?))
    }
}

pub(in crate::dataset) fn read(text: &str, format: Format) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    struct File {
        imgs: BTreeMap<String, Picture>,
        anns: BTreeMap<String, Checked<Annotation>>,
    }
    let File { imgs, anns } = parse(text, 1, format)?;
    let annotation = |Checked((image, mut label)): Checked<Annotation>| {
        label.ignored |= label.text.take_if(|text| format == Format::TextOcr && text == ".").is_some();
        (image, label.into())
    };
    samples(imgs.into_values(), anns.into_values().map(annotation))
}
