//! Pascal VOC, with the turned boxes and the polygons that its tools have added.

use super::element::{Node, Read, at, children, descendants, fail, field, numbers, rotation, size};
use crate::dataset::label_set::LabelSet;
use crate::dataset::shapes::{pairs, turned_box};
use crate::dataset::text::fields::number;
use crate::dataset::{Label, Sample};
use crate::geometry::{Point, Rect};
use crate::input::has_image_ending;

/// One of those that CVAT adds to an object.
fn attribute<'a>(object: Node<'a>, name: &str) -> Option<&'a str> {
    field(descendants(object, "attribute").find(|node| field(*node, "name") == Some(name))?, "value")
}

fn outline(object: Node<'_>) -> Read<Vec<Point>> {
    let child = |name| children(object, name).next();
    if let Some(polygon) = child("polygon") {
        let coordinates = polygon.descendants().filter(|node| node.tag_name().name().starts_with(['x', 'y']));
        let numbers = coordinates.map(|node| at(node, number(node.text().unwrap_or_default())));
        at(polygon, pairs(&numbers.collect::<Read<Vec<_>>>()?))
    } else if let Some(turned) = child("robndbox") {
        let [x, y, width, height, radians] = numbers(turned, ["cx", "cy", "w", "h", "angle"])?;
        Ok(turned_box(Rect::new(x - width / 2.0, y - height / 2.0, width, height), radians))
    } else if let Some(upright) = child("bndbox") {
        let [left, top, right, bottom] = numbers(upright, ["xmin", "ymin", "xmax", "ymax"])?;
        // These are the first and the last pixel, counted from 1.
        let rect = Rect::around([Point::new(left, top), Point::new(right, bottom)]);
        let rect = Rect { left: (rect.left - 1.0).max(0.0), top: (rect.top - 1.0).max(0.0), ..rect };
        Ok(turned_box(rect, rotation(object, attribute(object, "rotation"))?))
    } else {
        fail(object, "an object has no `bndbox`")
    }
}

pub(super) fn read(root: Node<'_>) -> Read<Sample> {
    let mut label_set = LabelSet::default();
    for object in children(root, "object") {
        let ignored = matches!(field(object, "difficult"), Some("1" | "true" | "True"))
            || field(object, "name") == Some("###");
        label_set
            .labels
            .push(at(object, Label::checked(outline(object)?, attribute(object, "text"), ignored))?);
        for part in children(object, "part") {
            label_set.unscored.push(at(part, Label::checked(outline(part)?, None, false))?);
        }
    }
    let name = field(root, "filename").unwrap_or_default();
    let size = children(root, "size").next().and_then(|node| size(node, ["width", "height"]));
    Ok(Sample { size, stem_only: !has_image_ending(name.as_ref()), ..Sample::named(name, label_set) })
}
