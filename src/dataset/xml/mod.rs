//! The formats that are XML. Elements are known by their local names, in any version's namespace.

mod alto;
mod ctw1500;
mod cvat;
mod element;
mod page;
mod voc;

use roxmltree::{Document, ParsingOptions};

use self::element::{Fault, fail};
use super::{Format, Sample, bad_line};
use crate::{Error, Reason, Result};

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
        .map_err(|error| Error::InvalidLabels(Reason::new(format!("not XML: {error}"), error)))?;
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
