//! LabelMe, and X-AnyLabeling, which has more shapes and more keys.

use serde::Deserialize;
use serde_json::Value;

use super::{Checked, Record, is_set, label_set, parse};
use crate::Result;
use crate::dataset::label_set::LabelSet;
use crate::dataset::sample::{Place, stated_size};
use crate::dataset::shapes::ellipse;
use crate::dataset::{Format, Label, Sample};
use crate::geometry::{Point, Rect, polygon};

#[derive(Deserialize)]
struct Shape {
    label: Option<String>,
    shape_type: Option<String>,
    points: Vec<Point>,
    /// Only X-AnyLabeling has this.
    difficult: Option<Value>,
    /// X-AnyLabeling's transcription. In LabelMe it is a note.
    description: Option<String>,
}

impl Record for Shape {
    type Read = LabelSet;

    fn read(self) -> Result<LabelSet, String> {
        let polygon = match (self.shape_type.as_deref().unwrap_or("polygon"), &self.points[..]) {
            ("polygon" | "quadrilateral" | "rotation" | "oriented_rectangle", _) => self.points,
            ("rectangle", [_, _, ..]) => Rect::around(self.points).corners().into(),
            ("circle", &[centre, edge]) => ellipse(centre, [(edge - centre).length(); 2], 0.0),
            // The first and the last pixel of its box.
            ("mask", &[first, last]) => Rect::around([first, last + Point::new(1.0, 1.0)]).corners().into(),
            ("cuboid", corners) => polygon::hull(corners),
            (kind @ ("rectangle" | "circle" | "mask"), _) => return Err(format!("a {kind} needs 2 points")),
            (kind @ ("line" | "linestrip" | "point" | "points"), _) => {
                return Ok(LabelSet::shapeless(kind));
            }
            (other, _) => return Err(format!("`{other:.30}` is not a known shape")),
        };
        let ignored = self.difficult.as_ref().is_some_and(is_set) || self.label.as_deref() == Some("###");
        let transcription = self.description.filter(|text| self.difficult.is_some() && !text.is_empty());
        Label::checked(polygon, transcription.or(self.label).as_deref(), ignored).map(LabelSet::from)
    }
}

pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        shapes: Vec<Checked<Shape>>,
        image_path: String,
        image_data: Option<String>,
        image_width: Option<f64>,
        image_height: Option<f64>,
    }
    let file: File = parse(text, 1, Format::LabelMe)?;
    let size = stated_size(file.image_width, file.image_height);
    let place = file.image_data.map_or(Place::Missing, Place::Embedded);
    Ok(vec![Sample { size, place, ..Sample::named(&file.image_path, label_set(file.shapes)) }])
}
