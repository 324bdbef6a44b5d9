//! Total-Text's printed NumPy arrays, whose records wrap over lines.

use super::fields::number;
use crate::Result;
use crate::dataset::{Label, bad_line, lines};
use crate::geometry::Point;

pub(super) fn labels(text: &str) -> Result<Vec<Label>> {
    let mut records: Vec<(usize, String)> = Vec::new();
    for (number, line) in lines(text) {
        match records.last_mut() {
            Some((_, record)) if !line.starts_with("x:") => record.extend([" ", line]),
            _ => records.push((number, line.into())),
        }
    }
    records
        .iter()
        .map(|(number, record)| {
            array_record(record).map_err(|cause| bad_line(*number, format_args!("not total-text: {cause}")))
        })
        .collect()
}

fn array_record(record: &str) -> Result<Label, String> {
    let (xs, rest) = record.trim_start_matches("x:").split_once("y:").ok_or("it has no `y:`")?;
    let (rest, text) = rest.split_once("transcriptions:").unwrap_or((rest, ""));
    let (ys, kind) = rest.split_once("ornt:").unwrap_or((rest, ""));
    let [xs, ys] = [xs, ys].map(|list| {
        list.replace(['[', ']', ','], " ").split_whitespace().map(number).collect::<Result<Vec<_>, _>>()
    });
    let (xs, ys) = (xs?, ys?);
    if xs.len() != ys.len() {
        return Err(format!("it has {} x and {} y", xs.len(), ys.len()));
    }
    let text = python_string(text);
    let ignored = kind.contains('#') || text.as_deref() == Some("#");
    Label::checked(
        xs.into_iter().zip(ys).map(|(x, y)| Point::new(x, y)).collect(),
        text.as_deref().filter(|&text| text != "#"),
        ignored,
    )
}

/// The one string in a printed list, such as `[u'caf\xe9']`.
fn python_string(list: &str) -> Option<String> {
    let (start, end) = (list.find(['\'', '"'])?, list.rfind(['\'', '"'])?);
    let (mut rest, mut text) = (list.get(start + 1..end)?, String::new());
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let escaped = after.chars().next()?;
        let digits =
            [('x', 2), ('u', 4), ('U', 8)].iter().find(|kind| kind.0 == escaped).map_or(0, |kind| kind.1);
        let code =
            after.get(1..1 + digits).and_then(|hex| char::from_u32(u32::from_str_radix(hex, 16).ok()?));
        text.push(code.unwrap_or(escaped));
        rest = &after[escaped.len_utf8() + code.map_or(0, |_| digits)..];
    }
    Some(text + rest)
}
