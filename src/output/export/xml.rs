//! PAGE XML and SVG.

use std::time::SystemTime;

use super::Export;
use crate::geometry::{Point, Rect, polygon};
use crate::output::markup::{embedded, escaped, points};
use crate::{Image, Line, Region, Result};

/// The long side to which the picture in an SVG is shrunk.
const PICTURE: f32 = 2048.0;

/// In whole pixels, and without crossing itself.
fn outline(corners: &[Point], frame: Rect) -> Vec<Point> {
    let whole =
        |corner: &Point| frame.nearest(Point::new(corner.x.round(), corner.y.round())) + Point::default();
    let rounded: Vec<_> = corners.iter().map(whole).collect();
    let hull = Some(polygon::hull(&rounded)).filter(|hull| hull.len() >= 3 && !polygon::is_simple(&rounded));
    hull.unwrap_or(rounded)
}

/// PAGE wants each outline inside its parent's. So that of a line of several words is the hull of
/// its own and theirs, unless it holds them as it is.
fn line_outline(line: &Line, words: &[Vec<Point>], frame: Rect) -> Vec<Point> {
    if let [only] = words {
        return only.clone();
    }
    let own = outline(&line.polygon(), frame);
    let held =
        line.band.is_straight() && words.iter().flatten().all(|&corner| polygon::contains(&own, corner));
    let hull =
        Some(polygon::hull(&[own.clone(), words.concat()].concat())).filter(|hull| !held && hull.len() >= 3);
    hull.unwrap_or(own)
}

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
    let coords = |corners: &[Point], region: &Region| {
        format!("<Coords points=\"{}\" conf=\"{:.3}\"/>", points(corners), region.score)
    };
    for (line, i) in export.found.lines().zip(1..) {
        let words: Vec<_> = line.words.iter().map(|word| outline(&word.polygon(), frame)).collect();
        let around = coords(&line_outline(line, &words, frame), line);
        text += &format!("<TextRegion id=\"r{i}\">{around}<TextLine id=\"l{i}\">{around}\n");
        for ((word, corners), j) in line.words.iter().zip(&words).zip(1..) {
            text += &format!("<Word id=\"w{i}_{j}\">{}</Word>\n", coords(corners, word));
        }
        text += "</TextLine></TextRegion>\n";
    }
    Ok(text + "</Page>\n</PcGts>\n")
}

/// What a PAGE file has before and after the times at which it was made and changed.
pub(super) fn undated(page: &[u8]) -> Option<[&str; 2]> {
    let (before, rest) = str::from_utf8(page).ok()?.split_once("<Created>")?;
    Some([before, rest.split_once("</LastChange>")?.1])
}

pub(super) fn svg(export: Export<'_>, image: &Image<'_>) -> Result<String> {
    let (width, height, name) = (image.width, image.height, escaped(&export.source.to_string_lossy()));
    let shape = |region: &Region| {
        format!(
            "<polygon points=\"{}\"><title>score {:.2}</title></polygon>\n",
            points(&region.polygon()),
            region.score
        )
    };
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\">\n\
         <title>{name}</title>\n{}\n\
         <g fill=\"#00e646\" fill-opacity=\"0.15\" stroke=\"#00c03c\" stroke-width=\"{:.1}\" stroke-linejoin=\"round\">\n{}</g>\n</svg>\n",
        embedded(image, PICTURE)?,
        (width.max(height) as f32 / 700.0).max(1.0),
        export.regions().into_iter().map(shape).collect::<String>(),
    ))
}
