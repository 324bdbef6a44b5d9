//! PAGE XML: regions of lines of words.

use super::element::{Node, Read, at, children, field, local_path, numbers, only_page, point_list, size};
use crate::dataset::label_set::{LabelSet, line};
use crate::dataset::{Label, Sample};
use crate::geometry::Point;

fn outline(node: Node<'_>) -> Read<Vec<Point>> {
    match children(node, "Coords").next() {
        Some(coords) if coords.has_attribute("points") => point_list(coords, "points"),
        // Before 2013, each corner was an element.
        Some(coords) => {
            children(coords, "Point").map(|point| numbers(point, ["x", "y"]).map(Point::from)).collect()
        }
        None => Ok(Vec::new()),
    }
}

/// Of several readings, the main one has the lowest index.
fn text(node: Node<'_>) -> Option<&str> {
    let index = |reading: &Node<'_>| field(*reading, "index").and_then(|index| index.parse::<i64>().ok());
    field(children(node, "TextEquiv").min_by_key(index)?, "Unicode")
}

pub(super) fn read(root: Node<'_>) -> Read<Sample> {
    let (page, mut lines) = (only_page(root)?, Vec::new());
    let is_undivided =
        |region| children(region, "TextLine").chain(children(region, "TextRegion")).next().is_none();
    for node in page.descendants() {
        let is_line = node.has_tag_name("TextLine");
        if is_line || (node.has_tag_name("TextRegion") && is_undivided(node)) {
            let word = |word| at(word, Label::lenient(outline(word)?, text(word), false));
            let words = children(node, "Word").map(word).collect::<Read<_>>()?;
            lines.push(at(node, line(outline(node)?, text(node), !is_line, words))?);
        }
    }
    let name = local_path(field(page, "imageFilename").unwrap_or_default());
    Ok(Sample {
        size: size(page, ["imageWidth", "imageHeight"]),
        ..Sample::named(&name, LabelSet::of_lines(lines))
    })
}
