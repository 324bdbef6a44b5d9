//! ALTO 4.4.

use super::Export;
use super::layout::{Element, blocks};
use crate::Result;
use crate::output::markup::{escaped, points};

/// An element's start tag, which has `attributes` and its box, and its shape.
fn opened(tag: &str, attributes: &str, element: &Element) -> String {
    let (bounds, outline) = (element.bounds(), points(&element.outline));
    let (left, top, width, height) = (bounds.left, bounds.top, bounds.width(), bounds.height());
    format!(
        "<{tag} {attributes} HPOS=\"{left}\" VPOS=\"{top}\" WIDTH=\"{width}\" HEIGHT=\"{height}\">\
         <Shape><Polygon POINTS=\"{outline}\"/></Shape>"
    )
}

pub(super) fn alto(export: Export<'_>) -> Result<String> {
    let (width, height, name) = (export.found.width(), export.found.height(), escaped(&export.name()?));
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n\
         <alto xmlns=\"http://www.loc.gov/standards/alto/ns-v4#\" SCHEMAVERSION=\"4.4\">\n\
         <Description><MeasurementUnit>pixel</MeasurementUnit>\
         <sourceImageInformation><fileName>{name}</fileName></sourceImageInformation></Description>\n\
         <Layout><Page ID=\"p1\" PHYSICAL_IMG_NR=\"1\" WIDTH=\"{width}\" HEIGHT=\"{height}\">\n\
         <PrintSpace HPOS=\"0\" VPOS=\"0\" WIDTH=\"{width}\" HEIGHT=\"{height}\">\n"
    );
    for (b, block) in (1..).zip(&blocks(export.found)) {
        text += &(opened("TextBlock", &format!("ID=\"b{b}\""), block) + "\n");
        for (l, line) in block.numbered() {
            text += &(opened("TextLine", &format!("ID=\"l{b}_{l}\""), line) + "\n");
            for (w, word) in line.numbered() {
                let attributes = format!("ID=\"w{b}_{l}_{w}\" CONTENT=\"\" WC=\"{:.3}\"", word.score);
                text += &(opened("String", &attributes, word) + "</String>\n");
            }
            text += "</TextLine>\n";
        }
        text += "</TextBlock>\n";
    }
    Ok(text + "</PrintSpace></Page></Layout></alto>\n")
}
