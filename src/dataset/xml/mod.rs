//! The formats that are XML. Elements are known by their local names, in any version's namespace.

mod alto;
mod ctw1500;
mod cvat;
mod page;
mod voc;

use roxmltree::{Document, ParsingOptions};

use super::sample::stated_size;
use super::shapes::pairs;
use super::text::fields::number;
use super::{Format, Sample, bad_line};
use crate::geometry::Point;
use crate::{Error, Result};

type Node<'a> = roxmltree::Node<'a, 'a>;

/// What is wrong, and at which byte its element starts.
struct Fault(usize, String);

type Read<T> = Result<T, Fault>;

/// The format that has this root element.
fn of_root(name: &str) -> Option<Format> {
    Some(match name {
        "PcGts" => Format::Page,
        "alto" => Format::Alto,
        "annotation" => Format::Voc,
        "annotations" => Format::Cvat,
        "Annotations" => Format::Ctw1500,
        _ => return None,
    })
}

/// The format by the first tag alone, so that a broken file is known too.
pub(super) fn format_of(text: &str) -> Option<Format> {
    let mut tag = text.split_once('<')?.1;
    while tag.starts_with(['?', '!']) {
        let after = if tag.starts_with("!--") { tag.split_once("-->")?.1 } else { tag };
        tag = after.split_once('<')?.1;
    }
    of_root(tag.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next()?.rsplit(':').next()?)
}

pub(super) fn read(text: &str, format: Format) -> Result<Vec<Sample>> {
    let (body, options) =
        (text.trim_start(), ParsingOptions { allow_dtd: true, ..ParsingOptions::default() });
    let document = Document::parse_with_options(body, options)
        .map_err(|error| Error::InvalidLabels(format!("not XML: {error}")))?;
    let root = document.root_element();
    let samples = match format {
        _ if of_root(root.tag_name().name()) != Some(format) => {
            fail(root, format_args!("its root is `{:.30}`", root.tag_name().name()))
        }
        Format::Page => page::read(root).map(|sample| vec![sample]),
        Format::Alto => alto::read(root).map(|sample| vec![sample]),
        Format::Voc => voc::read(root).map(|sample| vec![sample]),
        Format::Cvat => cvat::read(root),
        _ => ctw1500::read(root),
    };
    samples.map_err(|Fault(start, cause)| {
        let line = 1 + text[..text.len() - body.len() + start].matches('\n').count();
        bad_line(line, format_args!("not {format}: {cause}"))
    })
}

fn fail<T>(node: Node<'_>, cause: impl std::fmt::Display) -> Read<T> {
    Err(Fault(node.range().start, cause.to_string()))
}

/// `result`, with its error as one of `node`.
fn at<T>(node: Node<'_>, result: Result<T, String>) -> Read<T> {
    result.or_else(|cause| fail(node, cause))
}

fn children<'a>(node: Node<'a>, name: &'static str) -> impl Iterator<Item = Node<'a>> {
    node.children().filter(move |child| child.has_tag_name(name))
}

fn descendants<'a>(node: Node<'a>, name: &'static str) -> impl Iterator<Item = Node<'a>> {
    node.descendants().skip(1).filter(move |child| child.has_tag_name(name))
}

/// An attribute, or else the text of a child.
fn field<'a>(node: Node<'a>, name: &'static str) -> Option<&'a str> {
    node.attribute(name).or_else(|| children(node, name).next()?.text()).map(str::trim)
}

fn required<'a>(node: Node<'a>, name: &'static str) -> Read<&'a str> {
    field(node, name)
        .map_or_else(|| fail(node, format_args!("`{}` has no `{name}`", node.tag_name().name())), Ok)
}

fn numbers<const N: usize>(node: Node<'_>, names: [&'static str; N]) -> Read<[f32; N]> {
    let mut values = [0.0; N];
    for (value, name) in values.iter_mut().zip(names) {
        *value = at(node, number(required(node, name)?))?;
    }
    Ok(values)
}

/// An angle in degrees that may be left out, in radians.
fn rotation(node: Node<'_>, degrees: Option<&str>) -> Read<f32> {
    at(node, degrees.map_or(Ok(0.0), number)).map(f32::to_radians)
}

/// A list of coordinates, with any of the separators that these formats use.
fn point_list(node: Node<'_>, name: &'static str) -> Read<Vec<Point>> {
    let fields = required(node, name)?.split(|c: char| c.is_whitespace() || ",;()".contains(c));
    let numbers = fields.filter(|field| !field.is_empty()).map(number).collect::<Result<Vec<_>, _>>();
    at(node, numbers.and_then(|numbers| pairs(&numbers)))
}

fn size(node: Node<'_>, names: [&'static str; 2]) -> Option<[u32; 2]> {
    let [width, height] = names.map(|name| field(node, name)?.parse().ok());
    stated_size(width, height)
}

/// The one `Page` of a file.
fn only_page(root: Node<'_>) -> Read<Node<'_>> {
    match Vec::from_iter(descendants(root, "Page"))[..] {
        [page] => Ok(page),
        [] => fail(root, "it has no `Page`"),
        [_, second, ..] => fail(second, "it has more than one `Page`: give each a file of its own"),
    }
}

/// The path in a name that may be a `file:` URL.
fn local_path(name: &str) -> String {
    let decoded = |path| percent_encoding::percent_decode_str(path).decode_utf8_lossy();
    name.strip_prefix("file://").map_or(name.into(), decoded).into()
}
