//! SVG: the image with outlines over it.

use super::Export;
use crate::output::markup::{embedded, escaped, points};
use crate::{Image, Region, Result};

/// The long side to which the picture is shrunk.
const PICTURE: f32 = 2048.0;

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
