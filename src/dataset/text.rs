//! The formats that have a text file for each image and a line for each region.

use super::{Format, Label, bad_line, lines};
use crate::Result;
use crate::geometry::{Point, Rect};

type Parsed<T> = Result<T, String>;

pub(super) fn labels(format: Format, text: &str) -> Result<Vec<Label>> {
    if format == Format::TotalText && text.trim_start().starts_with("x:") {
        return arrays(text);
    }
    let bare = lines(text).all(|(_, line)| is_bare(line));
    let label = |line: &str| match format {
        Format::Icdar2013 => icdar2013(line),
        Format::Icdar2015 => leading(line, 8)
            .and_then(|(numbers, text)| Label::checked(points(&numbers), Some(&unquoted(text)), false)),
        Format::Mlt => leading(line, 8).and_then(|(numbers, rest)| {
            let (_script, text) = rest.split_once(',').unwrap_or((rest, ""));
            Label::checked(points(&numbers), Some(text.trim()), rest == "###")
        }),
        Format::MsraTd500 => msra(line),
        Format::Ctw1500 => ctw1500(line),
        Format::Yolo => yolo(line),
        _ => leading(line, coordinates(line, bare))
            .and_then(|(numbers, text)| Label::checked(points(&numbers), Some(text), false)),
    };
    lines(text)
        .map(|(number, line)| {
            label(line).map_err(|cause| bad_line(number, format_args!("not {format}: {cause}")))
        })
        .collect()
}

pub(super) fn number(field: &str) -> Parsed<f32> {
    let value = field.trim().parse().ok().filter(|value: &f32| value.is_finite());
    value.ok_or_else(|| format!("`{:.30}` is not a number", field.trim()))
}

pub(super) fn points(numbers: &[f32]) -> Vec<Point> {
    numbers.as_chunks::<2>().0.iter().map(|&pair| pair.into()).collect()
}

/// The first `count` fields as numbers, and the rest of the line, commas and all.
pub(super) fn leading(line: &str, count: usize) -> Parsed<(Vec<f32>, &str)> {
    let mut fields = line.splitn(count + 1, ',');
    let numbers = fields.by_ref().take(count).map(number).collect::<Parsed<Vec<_>>>();
    match numbers {
        Ok(numbers) if numbers.len() == count => Ok((numbers, fields.next().unwrap_or_default().trim())),
        Ok(numbers) => Err(format!("it needs {count} numbers between commas, and has {}", numbers.len())),
        Err(cause) => Err(format!("it needs {count} numbers between commas, and {cause}")),
    }
}

/// How many fields at the start of a line are numbers.
pub(super) fn numeric_fields(line: &str) -> usize {
    line.split(',').take_while(|field| number(field).is_ok()).count()
}

/// Whether a line is only pairs of numbers.
pub(super) fn is_bare(line: &str) -> bool {
    let fields = line.split(',').count();
    fields.is_multiple_of(2) && numeric_fields(line) == fields
}

/// How many fields are coordinates, in a line of any number of points. Unless the whole file is
/// `bare` of transcriptions, the last field is text, even if it is a number.
pub(super) fn coordinates(line: &str, bare: bool) -> usize {
    numeric_fields(line).min(line.split(',').count() - usize::from(!bare)) / 2 * 2
}

fn unquoted(text: &str) -> String {
    let Some(inner) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return text.into();
    };
    inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

fn icdar2013(line: &str) -> Parsed<Label> {
    let is_separator = |c: char| c == ',' || c.is_whitespace();
    let (mut rest, mut sides) = (line, [0.0; 4]);
    for side in &mut sides {
        let (field, after) = rest.split_once(is_separator).unwrap_or((rest, ""));
        *side =
            number(field).map_err(|cause| format!("it needs left, top, right and bottom, and {cause}"))?;
        rest = after.trim_start_matches(is_separator);
    }
    Label::checked(upright(&sides), Some(&unquoted(rest)), false)
}

/// The upright box around some pairs of coordinates.
pub(super) fn upright(numbers: &[f32]) -> Vec<Point> {
    Rect::around(points(numbers)).corners().into()
}

pub(super) fn spaced(line: &str) -> Parsed<Vec<f32>> {
    line.split_whitespace().map(number).collect()
}

fn msra(line: &str) -> Parsed<Label> {
    let flag = |value: f32| {
        (value == 0.0 || value == 1.0)
            .then_some(value == 1.0)
            .ok_or(format!("the difficult flag is {value}, and must be 0 or 1"))
    };
    if line.contains(',') {
        let (numbers, difficult) = leading(line, 8)?;
        return Label::checked(points(&numbers), None, flag(number(difficult)?)?);
    }
    let [_index, difficult, x, y, width, height, angle] = spaced(line)?[..] else {
        return Err("it needs 7 numbers: index, difficult, x, y, width, height and angle".into());
    };
    let (rect, along) = (Rect::new(x, y, width, height), Point::new(angle.cos(), angle.sin()));
    let turned = |offset: Point| rect.centre() + along * offset.x + along.turned() * offset.y;
    Label::checked(rect.corners().map(|corner| turned(corner - rect.centre())).into(), None, flag(difficult)?)
}

fn ctw1500(line: &str) -> Parsed<Label> {
    if line.contains('#') {
        let (numbers, rest) = leading(line, 28)?;
        let text = rest.strip_prefix("####").ok_or("`####` must follow the 28 numbers")?;
        return Label::checked(points(&numbers), Some(text), false);
    }
    let (numbers, "") = leading(line, 32)? else { return Err("there is more after its 32 numbers".into()) };
    let corner = Point::new(numbers[0], numbers[1]);
    Label::checked(points(&numbers[4..]).into_iter().map(|offset| corner + offset).collect(), None, false)
}

pub(super) fn yolo(line: &str) -> Parsed<Label> {
    let numbers = spaced(line)?;
    if let Some(value) = numbers.iter().skip(1).find(|value| !(-0.5..=1.5).contains(*value)) {
        return Err(format!("{value} is not a share of the image's size"));
    }
    let polygon = match numbers[..] {
        // A detector's own output has its score last.
        [_class, x, y, width, height] | [_class, x, y, width, height, _] => {
            Rect::new(x - width / 2.0, y - height / 2.0, width, height).corners().into()
        }
        [_class, ref rest @ ..] if rest.len() >= 6 && rest.len().is_multiple_of(2) => points(rest),
        _ => return Err("it needs a class, and then a box or pairs of coordinates".into()),
    };
    Label::checked(polygon, None, false)
}

/// Total-Text's printed NumPy arrays, whose records wrap over lines.
fn arrays(text: &str) -> Result<Vec<Label>> {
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

fn array_record(record: &str) -> Parsed<Label> {
    let (xs, rest) = record.trim_start_matches("x:").split_once("y:").ok_or("it has no `y:`")?;
    let (rest, text) = rest.split_once("transcriptions:").unwrap_or((rest, ""));
    let (ys, kind) = rest.split_once("ornt:").unwrap_or((rest, ""));
    let [xs, ys] = [xs, ys].map(|list| spaced(&list.replace(['[', ']', ','], " ")));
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
