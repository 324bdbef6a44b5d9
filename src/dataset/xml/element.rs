//! Reads values from elements, with errors that say where the element is.

use crate::dataset::sample::stated_size;
use crate::dataset::shapes::pairs;
use crate::dataset::text::fields::number;
use crate::geometry::Point;

pub(super) type Node<'a> = roxmltree::Node<'a, 'a>;

/// What is wrong, and at which byte its element starts.
pub(super) struct Fault(pub(super) usize, pub(super) String);

pub(super) type Read<T> = Result<T, Fault>;

pub(super) fn fail<T>(node: Node<'_>, cause: impl std::fmt::Display) -> Read<T> {
    Err(Fault(node.range().start, cause.to_string()))
}

/// `result`, with its error as one of `node`.
pub(super) fn at<T>(node: Node<'_>, result: Result<T, String>) -> Read<T> {
    result.or_else(|cause| fail(node, cause))
}

pub(super) fn children<'a>(node: Node<'a>, name: &'static str) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

pub(super) fn descendants<'a>(node: Node<'a>, name: &'static str) -> impl Iterator<Item = Node<'a>> {
    node.descendants().skip(1).filter(move |child| child.has_tag_name(name))
}

/// An attribute, or else the text of a child.
pub(super) fn field<'a>(node: Node<'a>, name: &'static str) -> Option<&'a str> {
    node.attribute(name).or_else(|| children(node, name).next()?.text()).map(str::trim)
}

pub(super) fn required<'a>(node: Node<'a>, name: &'static str) -> Read<&'a str> {
    field(node, name)
        .map_or_else(|| fail(node, format_args!("`{}` has no `{name}`", node.tag_name().name())), Ok)
}

pub(super) fn numbers<const N: usize>(node: Node<'_>, names: [&'static str; N]) -> Read<[f32; N]> {
    let mut values = [0.0; N];
    for (value, name) in values.iter_mut().zip(names) {
        *value = at(node, number(required(node, name)?))?;
    }
    Ok(values)
}

/// An angle in degrees that may be left out, in radians.
pub(super) fn rotation(node: Node<'_>, degrees: Option<&str>) -> Read<f32> {
    at(node, degrees.map_or(Ok(0.0), number)).map(f32::to_radians)
}

/// A list of coordinates, with any of the separators that these formats use.
pub(super) fn point_list(node: Node<'_>, name: &'static str) -> Read<Vec<Point>> {
    let fields = required(node, name)?.split(|c: char| c.is_whitespace() || ",;()".contains(c));
    let numbers = fields.filter(|field| !field.is_empty()).map(number).collect::<Result<Vec<_>, _>>();
    at(node, numbers.and_then(|numbers| pairs(&numbers)))
}

pub(super) fn size(node: Node<'_>, names: [&'static str; 2]) -> Option<[u32; 2]> {
    let [width, height] = names.map(|name| field(node, name)?.parse().ok());
    stated_size(width, height)
}

/// The one `Page` of a file.
pub(super) fn only_page(root: Node<'_>) -> Read<Node<'_>> {
    match Vec::from_iter(descendants(root, "Page"))[..] {
        [page] => Ok(page),
        [] => fail(root, "it has no `Page`"),
        [_, second, ..] => fail(second, "it has more than one `Page`: give each a file of its own"),
    }
}

/// The path in a name that may be a `file:` URL.
pub(super) fn local_path(name: &str) -> String {
    let decoded = |path| percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    name.strip_prefix("file://").map_or(name.into(), decoded).into()
}
