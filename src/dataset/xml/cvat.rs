//! CVAT for images 1.1.

use super::element::{Node, Read, at, children, fail, field, numbers, point_list, required, rotation, size};
use crate::dataset::label_set::LabelSet;
use crate::dataset::shapes::{ellipse, turned_box};
use crate::dataset::{Label, Sample};
use crate::geometry::{Point, Rect};
use crate::input::has_image_ending;

fn shape(node: Node<'_>) -> Read<LabelSet> {
    let radians = rotation(node, field(node, "rotation"))?;
    let outline = match node.tag_name().name() {
        "tag" => return Ok(LabelSet::default()),
        "polygon" => point_list(node, "points")?,
        "box" => {
            let [left, top, right, bottom] = numbers(node, ["xtl", "ytl", "xbr", "ybr"])?;
            turned_box(Rect { left, top, right, bottom }, radians)
        }
        "ellipse" => {
            let [x, y, across, down] = numbers(node, ["cx", "cy", "rx", "ry"])?;
            ellipse(Point::new(x, y), [across, down], radians)
        }
        "mask" => {
            let [left, top, width, height] = numbers(node, ["left", "top", "width", "height"])?;
            Rect::new(left, top, width, height).corners().into()
        }
        other => return Ok(LabelSet::shapeless(other)),
    };
    let attribute = |names: [&str; 2]| {
        let is_named = |own: &str| names.iter().any(|name| own.eq_ignore_ascii_case(name));
        children(node, "attribute")
            .find(|child| field(*child, "name").is_some_and(is_named))?
            .text()
            .map(str::trim)
    };
    let ignored = attribute(["difficult", "ignore"]) == Some("true") || field(node, "label") == Some("###");
    at(node, Label::checked(outline, attribute(["text", "transcription"]), ignored)).map(LabelSet::from)
}

pub(super) fn read(root: Node<'_>) -> Read<Vec<Sample>> {
    if let Some(track) = children(root, "track").next() {
        return fail(track, "it has the tracks of a video: export as `CVAT for images`");
    }
    let sample = |image: Node<'_>| {
        let name = required(image, "name")?;
        let label_set = image.children().filter(Node::is_element).map(shape).collect::<Read<_>>()?;
        // The frames of a video have no ending.
        let stem_only = !has_image_ending(name.as_ref());
        Ok(Sample { size: size(image, ["width", "height"]), stem_only, ..Sample::named(name, label_set) })
    };
    children(root, "image").map(sample).collect()
}
