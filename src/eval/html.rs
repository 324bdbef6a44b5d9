//! The report: one HTML page that needs no other file.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::matching::Fate;
use super::overlap::Overlaps;
use super::table::{HEADINGS, caption, cells};
use super::{Evaluation, Scores};
use crate::Result;
use crate::dataset::{Dataset, Sample};
use crate::error::about;
use crate::error::in_order;
use crate::geometry::{Point, Rect};
use crate::output::markup::{embedded, escaped, points};
use crate::output::write_atomically;

const WORST: usize = 12;
/// The long side to which pictures are shrunk.
const PICTURE: f32 = 1100.0;
const COLOURS: [&str; 6] = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"];

/// Writes `folder/index.html`, and returns that path. It has the table, the curves of the
/// evaluations that have one, and each evaluation's worst images.
pub fn write_report(
    folder: impl AsRef<Path>,
    dataset: &Dataset,
    evaluations: &[Evaluation],
) -> Result<PathBuf> {
    let style = include_str!("report.css");
    let mut page = format!(
        "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\"><title>Text detection scores</title><style>{style}</style>\n<h1>Text detection scores</h1>\n"
    );
    page += &table(evaluations);
    page += &curves(evaluations);
    for evaluation in evaluations {
        evaluation.predictions.check_for(dataset)?;
        page += &worst_images(dataset, evaluation)?;
    }
    let path = folder.as_ref().join("index.html");
    about(&path, || {
        Ok(std::fs::create_dir_all(&folder).and_then(|()| write_atomically(&path, page.as_bytes()))?)
    })?;
    Ok(path)
}

fn colour(i: usize) -> &'static str {
    COLOURS[i % COLOURS.len()]
}

fn table(evaluations: &[Evaluation]) -> String {
    let headings: String = HEADINGS
        .iter()
        .chain(&["best threshold", "F there"])
        .map(|heading| format!("<th>{heading}"))
        .collect();
    let mut html = format!(
        "<p>{}</p><div class=\"wide\"><table><tr>{headings}\n",
        evaluations.first().map(caption).unwrap_or_default()
    );
    for (i, evaluation) in evaluations.iter().enumerate() {
        let best = evaluation
            .best_threshold()
            .map(|(threshold, scores)| format!("<td>{threshold:.2}<td>{:.1}", 100.0 * scores.f()));
        let (cells, best) =
            (cells(evaluation).map(|cell| escaped(&cell)).join("<td>"), best.unwrap_or("<td>–<td>–".into()));
        html += &format!("<tr><td><span style=\"color:{}\">●</span> {cells}{best}\n", colour(i));
    }
    html += "</table></div>\n";
    for evaluation in evaluations {
        html.extend(evaluation.notes().iter().map(|note| {
            format!("<p class=\"note\">{}: {}</p>\n", escaped(evaluation.name()), escaped(note))
        }));
    }
    html
}

fn curves(evaluations: &[Evaluation]) -> String {
    let place = |recall: f64, precision: f64| (50.0 + 480.0 * recall, 370.0 - 360.0 * precision);
    let at = |scores: Scores| place(scores.recall(), scores.precision());
    let mut svg = String::from(
        "<h2>Precision against recall</h2><p>A dot is the score in the table, and a ring the best threshold.</p><svg class=\"curve\" viewBox=\"0 0 560 420\" role=\"img\" text-anchor=\"middle\">",
    );
    for percent in (0..=100).step_by(20) {
        let (x, y) = place(f64::from(percent) / 100.0, f64::from(percent) / 100.0);
        svg += &format!(
            "<line x1=\"{x}\" x2=\"{x}\" y1=\"10\" y2=\"370\"/><line x1=\"50\" x2=\"530\" y1=\"{y}\" y2=\"{y}\"/>"
        );
        svg += &format!(
            "<text x=\"{x}\" y=\"388\">{percent}</text><text x=\"34\" y=\"{y}\" dy=\"4\">{percent}</text>\n"
        );
    }
    svg += "<text x=\"290\" y=\"410\">recall</text><text transform=\"translate(12 190) rotate(-90)\">precision</text>";
    for (i, evaluation) in evaluations.iter().enumerate() {
        let (colour, (x, y)) = (colour(i), at(evaluation.scores()));
        let points: String = evaluation
            .curve()
            .iter()
            .map(|point| at(point.1))
            .map(|(x, y)| format!("{x:.1},{y:.1} "))
            .collect();
        svg += &format!(
            "<polyline stroke=\"{colour}\" points=\"{points}\"/><circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"4\" fill=\"{colour}\"/>\n"
        );
        if let Some((x, y)) = evaluation.best_threshold().map(|best| at(best.1)) {
            svg += &format!(
                "<circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"7\" fill=\"none\" stroke=\"{colour}\" stroke-width=\"2\"/>\n"
            );
        }
    }
    svg + "</svg>\n"
}

fn worst_images(dataset: &Dataset, evaluation: &Evaluation) -> Result<String> {
    let errors = |i: usize| evaluation.images[i].errors();
    let mut worst: Vec<_> = (0..evaluation.images.len()).filter(|&i| errors(i) > 1e-6).collect();
    worst.sort_by(|&a, &b| errors(b).total_cmp(&errors(a)));
    worst.truncate(WORST);
    let figures =
        in_order(worst.into_par_iter().map(|i| figure(&dataset.samples()[i], evaluation, i)))?.concat();
    let keys =
        [("hit", "hit"), ("miss", "missed label"), ("alarm", "false alarm"), ("ignored", "don’t care")];
    let keys = keys.map(|(class, meaning)| format!("<span class=\"key {class}\">{meaning}</span> ")).concat();
    let body = if figures.is_empty() {
        "<p>No image has an error.</p>".into()
    } else {
        format!("<p>{keys}</p><div class=\"images\">{figures}</div>")
    };
    Ok(format!("<h2>The worst images for {}</h2>{body}\n", escaped(evaluation.name())))
}

fn figure(sample: &Sample, evaluation: &Evaluation, i: usize) -> Result<String> {
    let found = &evaluation.predictions.images[i];
    let sample = sample.at_level(evaluation.predictions.level.unwrap_or_default());
    let labels = sample.labels_at(found.size)?;
    let matching = Overlaps::new(evaluation.protocol, &labels, &found.regions).matched(f32::MIN);
    let label_shapes = labels.iter().zip(&matching.labels).filter_map(|(label, fate)| {
        let class = [(Fate::Unmatched, "miss"), (Fate::Ignored, "ignored")]
            .into_iter()
            .find(|kind| kind.0 == *fate)?
            .1;
        Some((class, &label.polygon, label.text().unwrap_or_default().to_owned()))
    });
    let found_shapes = found.regions.iter().zip(&matching.found).filter_map(|(region, fate)| {
        let class =
            [(Fate::Matched, "hit"), (Fate::Unmatched, "alarm")].into_iter().find(|kind| kind.0 == *fate)?.1;
        Some((
            class,
            &region.polygon,
            region.score.map(|score| format!("score {score:.2}")).unwrap_or_default(),
        ))
    });
    let shapes: Vec<_> = found_shapes.chain(label_shapes).collect();

    // Saved detections may be scored without the images, and are then drawn on a blank.
    let image = sample.check_image().ok().map(|()| sample.image()).transpose()?;
    let size = image.as_ref().map(|image| [image.width, image.height]).or(found.size);
    let drawn = Rect::around(shapes.iter().flat_map(|shape| shape.1.clone()).chain([Point::default()]));
    let [width, height] =
        size.map_or([drawn.right + 10.0, drawn.bottom + 10.0], |size| size.map(|side| side as f32));
    let mut svg = format!(
        "<svg viewBox=\"0 0 {width} {height}\" role=\"img\">{}",
        image.as_ref().map(|image| embedded(image, PICTURE)).transpose()?.unwrap_or_default()
    );
    for (class, polygon, title) in &shapes {
        let points = points(polygon);
        svg += &format!(
            "<polygon class=\"{class}\" points=\"{points}\"><title>{}</title></polygon>\n",
            escaped(title)
        );
    }
    let [hits, misses, alarms] =
        ["hit", "miss", "alarm"].map(|class| shapes.iter().filter(|shape| shape.0 == class).count());
    let name = escaped(sample.name()) + if image.is_some() { "" } else { " (not found)" };
    // Many labels have no transcription.
    let missed = shapes.iter().filter(|shape| shape.0 == "miss" && !shape.2.is_empty());
    let missed: String = missed.map(|shape| format!("<li><bdi>{}</bdi>", escaped(&shape.2))).collect();
    let missed = if missed.is_empty() {
        missed
    } else {
        format!("<ul class=\"missed\" aria-label=\"Missed\">{missed}</ul>")
    };
    Ok(format!(
        "<figure style=\"--width:{width}px\"><label><input type=\"checkbox\"> Enlarge<span class=\"wide\">{svg}</svg></span></label>\
         <figcaption><b>{name}</b> · hits {hits} · missed {misses} · false alarms {alarms}{missed}</figcaption></figure>\n"
    ))
}
