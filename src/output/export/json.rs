//! The formats that are JSON, wholly or in part.

use serde_json::{Value, json};

use super::Export;
use crate::detections::rounded;
use crate::geometry::Point;
use crate::{Error, Region, Result};

/// The outline without the digits that an f32 gains as an f64.
fn corners(outline: &[Point]) -> Vec<[f64; 2]> {
    outline.iter().map(|point| [point.x, point.y].map(|at| rounded(at.into(), 2))).collect()
}

pub(super) fn paddle(export: Export<'_>) -> Result<String> {
    let name = export.name()?;
    if name.contains(['\t', '\n', '\r']) {
        return Err(Error::InvalidLabels(
            "paddle labels can't name a file that has a tab or a line break in its name".into(),
        ));
    }
    Ok(paddle_line(&name, export.regions().into_iter().map(|region| ("", region.polygon()))))
}

/// An image's line in PaddleOCR's format, from the text and the outline of each of its labels.
pub(crate) fn paddle_line<'a>(
    name: &str,
    labels: impl Iterator<Item = (&'a str, impl AsRef<[Point]>)>,
) -> String {
    let labels = labels.map(|(text, outline)| json!({"transcription": text, "points": corners(outline.as_ref()), "difficult": false}));
    format!("{name}\t{}\n", Value::from_iter(labels))
}

pub(super) fn labelme(export: Export<'_>) -> Result<String> {
    let shape = |region: &Region| json!({"label": "text", "points": corners(&region.polygon()), "group_id": null, "shape_type": "polygon", "flags": {}});
    let file = json!({
        "version": "5.7.0",
        "flags": {},
        "shapes": Value::from_iter(export.regions().into_iter().map(shape)),
        "imagePath": export.name()?,
        "imageData": null,
        "imageHeight": export.found.height(),
        "imageWidth": export.found.width(),
    });
    Ok(format!("{file:#}\n"))
}

pub(super) fn coco_image(export: Export<'_>, id: usize) -> Result<String> {
    let (width, height) = (export.found.width(), export.found.height());
    Ok(json!({"id": id, "file_name": export.name()?, "width": width, "height": height}).to_string())
}

pub(super) fn coco_annotation(region: &Region, id: usize, image: usize) -> String {
    let bounds = region.bounds();
    let bbox = [bounds.left, bounds.top, bounds.width(), bounds.height()].map(|at| rounded(at.into(), 2));
    let annotation = json!({
        "id": id,
        "image_id": image,
        "category_id": 1,
        "iscrowd": 0,
        "area": rounded(region.band.area().into(), 2),
        "bbox": bbox,
        "segmentation": [corners(&region.polygon()).concat()],
        "score": rounded(region.score.into(), 3),
    });
    annotation.to_string()
}
