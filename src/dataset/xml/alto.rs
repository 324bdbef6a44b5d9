//! ALTO: blocks of lines of strings.

use super::element::{
    Node, Read, at, children, descendants, fail, field, local_path, numbers, only_page, point_list, rotation,
    size,
};
use crate::dataset::label_set::{LabelSet, Worded, line};
use crate::dataset::shapes::ellipse;
use crate::dataset::{Label, Sample};
use crate::geometry::{Point, Rect};

fn shape(node: Node<'_>) -> Option<Node<'_>> {
    children(node, "Shape").next()?.first_element_child()
}

/// Its shape, or else its box. It may have neither.
fn outline(node: Node<'_>) -> Read<Vec<Point>> {
    Ok(match shape(node).map(|shape| (shape, shape.tag_name().name())) {
        Some((shape, "Circle")) => {
            let [x, y, radius] = numbers(shape, ["HPOS", "VPOS", "RADIUS"])?;
            ellipse(Point::new(x, y), [radius; 2], 0.0)
        }
        Some((shape, "Ellipse")) => {
            let [x, y, width, height] = numbers(shape, ["HPOS", "VPOS", "HLENGTH", "VLENGTH"])?;
            ellipse(
                Point::new(x, y),
                [width / 2.0, height / 2.0],
                -rotation(shape, field(shape, "ROTATION"))?,
            )
        }
        Some((shape, _)) => point_list(shape, "POINTS")?,
        None if ["HPOS", "VPOS", "WIDTH", "HEIGHT"].iter().all(|name| node.has_attribute(*name)) => {
            let [x, y, width, height] = numbers(node, ["HPOS", "VPOS", "WIDTH", "HEIGHT"])?;
            Rect::new(x, y, width, height).corners().into()
        }
        None => Vec::new(),
    })
}

/// Whether a string is a whole line, and not a word, as it is in eScriptorium's files.
fn has_whole_lines(page: Node<'_>) -> bool {
    let is_line = |string: Node<'_>| {
        field(string, "CONTENT").is_some_and(|text| text.contains(' '))
            || (shape(string).is_none() && string.parent().and_then(shape).is_some())
    };
    descendants(page, "TextLine").all(|line| children(line, "String").count() <= 1)
        && descendants(page, "String").any(is_line)
}

fn text_line(node: Node<'_>, is_whole: bool) -> Read<Worded> {
    let (own, mut words) = (outline(node)?, Vec::new());
    for string in children(node, "String").filter(|_| !is_whole || own.is_empty()) {
        let corners = outline(string)?;
        // The line covers a word that has no place of its own.
        if corners.is_empty() && !own.is_empty() {
            words.clear();
            break;
        }
        words.push(at(string, Label::lenient(corners, field(string, "CONTENT"), false))?);
    }
    let text =
        Vec::from_iter(children(node, "String").filter_map(|string| field(string, "CONTENT"))).join(" ");
    at(node, line(own, Some(&text), false, words))
}

pub(super) fn read(root: Node<'_>) -> Read<Sample> {
    let (page, mut lines) = (only_page(root)?, Vec::new());
    let is_whole = has_whole_lines(page);
    for node in page.descendants() {
        if node.has_tag_name("TextLine") {
            lines.push(text_line(node, is_whole)?);
        } else if node.has_tag_name("TextBlock") && children(node, "TextLine").next().is_none() {
            let corners = Some(outline(node)?).filter(|corners| !corners.is_empty());
            lines.extend(at(node, corners.map(|corners| line(corners, None, true, Vec::new())).transpose())?);
        }
    }
    let described = |name| descendants(root, name).next()?.text().map(str::trim);
    let mut sample =
        Sample::named(&local_path(described("fileName").unwrap_or_default()), LabelSet::of_lines(lines));
    match (described("MeasurementUnit"), size(page, ["WIDTH", "HEIGHT"])) {
        (Some("pixel"), size) | (None, size @ None) => sample.size = size,
        // The file does not say how many pixels its unit is, but the page is the whole image.
        (_, Some([width, height])) => {
            sample.relative = true;
            sample.label_set.move_points(|point| Point::new(point.x / width as f32, point.y / height as f32));
        }
        (Some(unit), None) => {
            return fail(page, format_args!("a `Page` in {unit:.30} needs `WIDTH` and `HEIGHT`"));
        }
    }
    Ok(sample)
}
