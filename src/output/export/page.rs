//! PAGE XML 2019.

use std::time::SystemTime;

use super::Export;
use super::layout::{Element, blocks};
use crate::Result;
use crate::output::markup::{escaped, points};

pub(super) fn page(export: Export<'_>) -> Result<String> {
    let (frame, name) = (export.frame(), escaped(&export.name()?));
    // WebAssembly has no clock of its own.
    let now = if cfg!(target_os = "unknown") { SystemTime::UNIX_EPOCH } else { SystemTime::now() };
    let now = humantime::format_rfc3339_seconds(now);
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <PcGts xmlns=\"http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15\">\n\
         <Metadata><Creator>scenetext</Creator><Created>{now}</Created><LastChange>{now}</LastChange></Metadata>\n\
         <Page imageFilename=\"{name}\" imageWidth=\"{}\" imageHeight=\"{}\">\n",
        frame.width(),
        frame.height()
    );
    let coords =
        |own: &Element| format!("<Coords points=\"{}\" conf=\"{:.3}\"/>", points(&own.outline), own.score);
    let blocks = blocks(export.found);
    // The schema allows no empty group.
    if !blocks.is_empty() {
        text += "<ReadingOrder><OrderedGroup id=\"order\">\n";
        text.extend(
            (0..blocks.len())
                .map(|i| format!("<RegionRefIndexed index=\"{i}\" regionRef=\"r{}\"/>\n", i + 1)),
        );
        text += "</OrderedGroup></ReadingOrder>\n";
    }
    for (b, block) in (1..).zip(&blocks) {
        text += &format!("<TextRegion id=\"r{b}\">{}\n", coords(block));
        for (l, line) in block.numbered() {
            text += &format!("<TextLine id=\"l{b}_{l}\">{}\n", coords(line));
            text.extend(
                line.numbered()
                    .map(|(w, word)| format!("<Word id=\"w{b}_{l}_{w}\">{}</Word>\n", coords(word))),
            );
            text += "</TextLine>\n";
        }
        text += "</TextRegion>\n";
    }
    Ok(text + "</Page>\n</PcGts>\n")
}

/// What a PAGE file has before and after the times at which it was made and changed.
pub(super) fn undated(page: &[u8]) -> Option<[&str; 2]> {
    let (before, rest) = str::from_utf8(page).ok()?.split_once("<Created>")?;
    Some([before, rest.split_once("</LastChange>")?.1])
}
