//! Text and pictures inside XML, SVG and HTML.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::encode::jpeg;
use crate::geometry::Point;
use crate::pixels::resized;
use crate::{Image, Result};

/// `text` as it can stand in an element or between double quotes. What XML can't hold becomes �.
pub(crate) fn escaped(text: &str) -> String {
    let mut out = String::new();
    for char in text.chars() {
        match char {
            '&' => out += "&amp;",
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '"' => out += "&quot;",
            '\t' | '\n' | '\r' => out += &format!("&#{};", u32::from(char)),
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(char),
        }
    }
    out
}

/// Corners as SVG and PAGE have them.
pub(crate) fn points(corners: &[Point]) -> String {
    corners.iter().map(|point| format!("{},{}", point.x, point.y)).collect::<Vec<_>>().join(" ")
}

/// An SVG element of the image's size that has it as a JPEG, shrunk to at most `long_side` pixels.
pub(crate) fn embedded(image: &Image<'_>, long_side: f32) -> Result<String> {
    let (size, scale) =
        ([image.width, image.height], (long_side / image.width.max(image.height) as f32).min(1.0));
    let small = resized(image, size.map(|side| ((side as f32 * scale) as u32).max(1)));
    let bytes = jpeg(&small.to_rgb8(), 80)?;
    let ([width, height], data) = (size, BASE64_STANDARD.encode(bytes));
    Ok(format!(
        "<image width=\"{width}\" height=\"{height}\" preserveAspectRatio=\"none\" href=\"data:image/jpeg;base64,{data}\"/>"
    ))
}
