//! docTR's `labels.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Checked, Record, label_set, parse};
use crate::Result;
use crate::dataset::label_set::LabelSet;
use crate::dataset::{Format, Label, Sample};
use crate::geometry::{Point, Rect, polygon};

impl Record for Vec<Point> {
    type Read = Label;

    /// docTR's corners come in any order.
    fn read(self) -> Result<Label, String> {
        let mut corners = self;
        if let [a, b] = corners[..] {
            corners = Rect::around([a, b]).corners().into();
        } else if corners.len() == 4 && !polygon::is_simple(&corners) {
            let centre = corners.iter().fold(Point::default(), |sum, &corner| sum + corner * 0.25);
            corners.sort_by(|&a, &b| (a - centre).degrees().total_cmp(&(b - centre).degrees()));
        }
        Label::checked(corners, None, false)
    }
}

pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    type Polygons = Vec<Checked<Vec<Point>>>;
    /// A list of polygons, or such a list for each class.
    fn polygons<'de, D: Deserializer<'de>>(deserializer: D) -> Result<LabelSet, D::Error> {
        let lists = match Value::deserialize(deserializer)? {
            Value::Object(classes) => classes.into_values().collect(),
            list => vec![list],
        };
        let lists = lists.into_iter().map(|list| Polygons::deserialize(list).map(label_set));
        lists.collect::<Result<_, _>>().map_err(serde::de::Error::custom)
    }
    #[derive(Deserialize)]
    struct Picture {
        #[serde(deserialize_with = "polygons")]
        polygons: LabelSet,
    }
    let images: BTreeMap<String, Picture> = parse(text, 1, Format::Doctr)?;
    Ok(images.into_iter().map(|(name, image)| Sample::named(&name, image.polygons)).collect())
}
