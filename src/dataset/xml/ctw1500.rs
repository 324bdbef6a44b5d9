//! The XML of CTW1500's training set.

use super::element::{Node, Read, at, children, descendants, field, point_list, required};
use crate::dataset::{Label, Sample};

pub(super) fn read(root: Node<'_>) -> Read<Vec<Sample>> {
    let label = |node| at(node, Label::checked(point_list(node, "segs")?, field(node, "label"), false));
    let sample = |image| {
        Ok(Sample::named(required(image, "file")?, children(image, "box").map(label).collect::<Read<_>>()?))
    };
    descendants(root, "image").map(sample).collect()
}
