//! hOCR 1.2, as XHTML. No element closes itself, since a parser of HTML would nest those.

use super::Export;
use super::layout::{Element, blocks};
use crate::Result;
use crate::geometry::Rect;
use crate::output::markup::{escaped, points};

fn properties(element: &Element) -> String {
    let Rect { left, top, right, bottom } = element.bounds();
    format!("bbox {left} {top} {right} {bottom}; poly {}", points(&element.outline).replace(',', " "))
}

pub(super) fn hocr(export: Export<'_>) -> Result<String> {
    let (width, height, name) = (export.found.width(), export.found.height(), export.name()?);
    let (title, image) = (escaped(&name), escaped(&format!("\"{}\"", name.replace('"', "\\\""))));
    let mut text = format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE html>\n\
         <html xmlns=\"http://www.w3.org/1999/xhtml\"><head><meta charset=\"utf-8\"/><title>{title}</title>\n\
         <meta name=\"ocr-system\" content=\"scenetext\"/>\n\
         <meta name=\"ocr-capabilities\" content=\"ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_poly ocrp_wconf\"/>\n\
         </head><body>\n\
         <div class=\"ocr_page\" id=\"p1\" title=\"image {image}; bbox 0 0 {width} {height}; ppageno 0\">\n"
    );
    for (b, block) in (1..).zip(&blocks(export.found)) {
        let around = properties(block);
        text += &format!(
            "<div class=\"ocr_carea\" id=\"b{b}\" title=\"{around}\"><p class=\"ocr_par\" title=\"{around}\">\n"
        );
        for (l, line) in block.numbered() {
            text += &format!("<span class=\"ocr_line\" id=\"l{b}_{l}\" title=\"{}\">\n", properties(line));
            for (w, word) in line.numbered() {
                let title = format!("{}; x_wconf {:.0}", properties(word), 100.0 * word.score);
                text += &format!("<span class=\"ocrx_word\" id=\"w{b}_{l}_{w}\" title=\"{title}\"></span>\n");
            }
            text += "</span>\n";
        }
        text += "</p></div>\n";
    }
    Ok(text + "</div>\n</body></html>\n")
}
