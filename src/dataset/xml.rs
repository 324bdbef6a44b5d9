//! The XML of CTW1500's training set.

use roxmltree::{Document, Node};

use super::text::{number, points};
use super::{Label, Sample, bad_line};
use crate::{Error, Result};

pub(super) fn ctw1500(text: &str) -> Result<Vec<Sample>> {
    let document = Document::parse(text.trim_start())
        .map_err(|error| Error::InvalidLabels(format!("not XML: {error}")))?;
    let skipped = text[..text.len() - text.trim_start().len()].matches('\n').count();
    let bad = |node: Node<'_, '_>, cause: String| {
        bad_line(document.text_pos_at(node.range().start).row as usize + skipped, cause)
    };
    let label = |node: Node<'_, '_>| {
        let field = |name: &str| {
            node.children().find(|child| child.has_tag_name(name)).and_then(|child| child.text())
        };
        let read = || {
            let numbers = field("segs")
                .ok_or("a box has no `segs`")?
                .split(',')
                .map(number)
                .collect::<Result<Vec<_>, _>>()?;
            if numbers.len() % 2 == 1 {
                return Err("`segs` has an odd count of numbers".into());
            }
            Label::checked(points(&numbers), field("label"), false)
        };
        read().map_err(|cause| bad(node, cause))
    };
    let sample = |image: Node<'_, '_>| {
        let name = image.attribute("file").ok_or_else(|| bad(image, "an image has no `file`".into()))?;
        Ok(Sample::named(
            name,
            image.children().filter(|child| child.has_tag_name("box")).map(label).collect::<Result<_>>()?,
        ))
    };
    document.descendants().filter(|node| node.has_tag_name("image")).map(sample).collect()
}
