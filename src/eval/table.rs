//! Evaluations side by side, as text or JSON.

use std::io::{self, Write};

use serde_json::json;

use super::Evaluation;

pub(super) const HEADINGS: [&str; 6] = ["", "precision", "recall", "F", "95% interval", "ms"];

/// An evaluation under [`HEADINGS`].
pub(super) fn cells(evaluation: &Evaluation) -> [String; 6] {
    let (scores, percent) = (evaluation.scores(), |fraction: f64| format!("{:.1}", 100.0 * fraction));
    let interval = evaluation
        .f_interval()
        .map_or("–".into(), |[low, high]| format!("{} – {}", percent(low), percent(high)));
    let time = evaluation.milliseconds().map_or("–".into(), |time| format!("{time:.1}"));
    [
        evaluation.name().into(),
        percent(scores.precision()),
        percent(scores.recall()),
        percent(scores.f()),
        interval,
        time,
    ]
}

pub(super) fn caption(evaluation: &Evaluation) -> String {
    format!(
        "Images: {}. Labels that count: {}. Protocol: {}.",
        evaluation.images.len(),
        evaluation.scores().labels,
        evaluation.protocol
    )
}

/// Writes one table of precision, recall and F in percent, for a person to read.
pub fn write_table(mut out: impl Write, evaluations: &[Evaluation]) -> io::Result<()> {
    let Some(first) = evaluations.first() else { return Ok(()) };
    writeln!(out, "{}\n", caption(first))?;
    let rows: Vec<_> =
        [HEADINGS.map(String::from)].into_iter().chain(evaluations.iter().map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    for row in &rows {
        write!(out, "{:1$}", row[0], width(0))?;
        (1..row.len()).try_for_each(|column| write!(out, "   {:>1$}", row[column], width(column)))?;
        writeln!(out)?;
    }
    Ok(())
}

/// Writes a line of JSON for each evaluation, with its figures from 0 to 1.
pub fn write_json(mut out: impl Write, evaluations: &[Evaluation]) -> io::Result<()> {
    evaluations.iter().try_for_each(|evaluation| {
        let scores = evaluation.scores();
        let row = json!({
            "name": evaluation.name(),
            "protocol": evaluation.protocol.name(),
            "precision": scores.precision(),
            "recall": scores.recall(),
            "f": scores.f(),
            "f_interval": evaluation.f_interval(),
            "ms": evaluation.milliseconds(),
            "images": evaluation.images.len(),
            "labels": scores.labels,
            "detections": scores.detections,
            "notes": evaluation.notes(),
        });
        writeln!(out, "{row}")
    })
}
