//! The formats that have a text file for each image and a line for each region.

mod arrays;
pub(super) mod fields;

use self::fields::{Fields, number};
use super::shapes::{points, turned_box, upright};
use super::{Format, Label, bad_line, lines};
use crate::Result;
use crate::geometry::{Point, Rect};

type Parsed<T> = Result<T, String>;

pub(super) fn labels(format: Format, text: &str) -> Result<Vec<Label>> {
    if format == Format::TotalText && text.trim_start().starts_with("x:") {
        return arrays::labels(text);
    }
    // A spreadsheet saves an empty row as its separators.
    let regions = lines(text).filter(|(_, line)| !line.trim_matches([',', ';']).is_empty());
    let bare = format == Format::TotalText && regions.clone().all(|(_, line)| Fields::of(line).is_bare());
    let label = |fields: Fields<'_>| match format {
        Format::Icdar2013 => icdar2013(fields),
        Format::Icdar2015 => {
            let (numbers, rest) = fields.leading(8)?;
            transcribed(points(&numbers), &unquoted(rest.rest()), false)
        }
        Format::Mlt => {
            let (numbers, mut rest) = fields.leading(8)?;
            let script = rest.next().unwrap_or_default();
            transcribed(points(&numbers), rest.rest(), script == "###")
        }
        Format::Rctw => {
            let (numbers, mut rest) = fields.leading(8)?;
            let difficult = flag(rest.next().unwrap_or_default())?;
            transcribed(points(&numbers), &unquoted(rest.rest()), difficult)
        }
        Format::Dota => dota(fields),
        Format::MsraTd500 => msra(fields),
        Format::Ctw1500 => ctw1500(fields),
        Format::Yolo => yolo(fields),
        _ => {
            let (numbers, rest) = fields.leading(fields.coordinates(bare))?;
            transcribed(points(&numbers), rest.rest(), false)
        }
    };
    regions
        .filter(|(_, line)| !(format == Format::Dota && is_dota_header(line)))
        .map(|(number, line)| {
            label(Fields::of(line)).map_err(|cause| bad_line(number, format_args!("not {format}: {cause}")))
        })
        .collect()
}

/// Separators may be left after the text. They can be told from it only after `###`.
fn transcribed(polygon: Vec<Point>, text: &str, ignored: bool) -> Parsed<Label> {
    let is_dont_care = unquoted(text.trim_end_matches([',', ';', ' ', '\t'])) == "###";
    Label::checked(polygon, Some(if is_dont_care { "###" } else { text }), ignored)
}

fn unquoted(text: &str) -> String {
    let Some(inner) = text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) else {
        return text.into();
    };
    inner.split("\\\\").map(|part| part.replace("\\\"", "\"")).collect::<Vec<_>>().join("\\")
}

fn flag(field: &str) -> Parsed<bool> {
    match number(field) {
        Ok(value @ (0.0 | 1.0)) => Ok(value == 1.0),
        _ => Err(format!("the difficult flag is `{field:.30}`, and must be 0 or 1")),
    }
}

pub(super) fn icdar2013(fields: Fields<'_>) -> Parsed<Label> {
    let (sides, rest) = fields.leading(4)?;
    if rest.numeric() >= 2 {
        return Err("it has more than 4 numbers; if the others are text, put that in quotes".into());
    }
    if sides[2] < sides[0] || sides[3] < sides[1] {
        return Err(
            "its numbers must be left, top, right and bottom, and the box ends before it starts".into()
        );
    }
    transcribed(upright(&sides), &unquoted(rest.rest()), false)
}

pub(super) fn is_dota_header(line: &str) -> bool {
    ["imagesource:", "gsd:", "acquisition dates:"].iter().any(|start| line.starts_with(start))
}

fn dota(fields: Fields<'_>) -> Parsed<Label> {
    let (numbers, rest) = fields.leading(8)?;
    let difficult = rest.skip(1).map(number).collect::<Parsed<Vec<_>>>();
    // Tools that cut images into tiles write 2 for what they have cut.
    let difficult = match difficult.as_deref() {
        Ok([] | [0.0]) => false,
        Ok([1.0 | 2.0]) => true,
        _ => return Err("its corners must be followed by a category, and by 0, 1 or 2 for difficult".into()),
    };
    Label::checked(points(&numbers), None, difficult || rest.rest().starts_with("###"))
}

fn msra(fields: Fields<'_>) -> Parsed<Label> {
    let (numbers, written) = (fields.numbers()?, Vec::from_iter(fields));
    match numbers[..] {
        [_index, _, x, y, width, height, angle] => {
            Label::checked(turned_box(Rect::new(x, y, width, height), angle), None, flag(written[1])?)
        }
        [ref corners @ .., _] if corners.len() == 8 => {
            Label::checked(points(corners), None, flag(written[8])?)
        }
        _ => Err("it needs 7 numbers: index, difficult, x, y, width, height and angle".into()),
    }
}

fn ctw1500(fields: Fields<'_>) -> Parsed<Label> {
    if fields.rest().contains('#') {
        let (numbers, rest) = fields.leading(28)?;
        let text = rest.rest().strip_prefix("####").ok_or("`####` must follow the 28 numbers")?;
        return transcribed(points(&numbers), text, false);
    }
    let (numbers, rest) = fields.leading(32)?;
    if !rest.rest().is_empty() {
        return Err("there is more after its 32 numbers".into());
    }
    let corner = Point::new(numbers[0], numbers[1]);
    Label::checked(points(&numbers[4..]).into_iter().map(|offset| corner + offset).collect(), None, false)
}

pub(super) fn yolo(fields: Fields<'_>) -> Parsed<Label> {
    let numbers = fields.numbers()?;
    let [class, fractions @ ..] = &numbers[..] else { return Err("it is empty".into()) };
    if *class < 0.0 || class.fract() != 0.0 {
        return Err(format!("{class} is not the number of a class"));
    }
    if let Some(value) = fractions.iter().find(|value| !(-0.5..=1.5).contains(*value)) {
        return Err(format!("{value} is not a share of the image's size"));
    }
    // A detector's own output has its score last.
    let (pairs, score) = fractions.as_chunks::<2>();
    if let Some(score) = score.iter().find(|score| !(0.0..=1.0).contains(*score)) {
        return Err(format!("{score} is not a score"));
    }
    let polygon = match *pairs {
        [[x, y], [width, height]] => {
            Rect::new(x - width / 2.0, y - height / 2.0, width, height).corners().into()
        }
        [_, _, _, ..] => points(pairs.as_flattened()),
        _ => return Err("it needs a class, and then a box or pairs of coordinates".into()),
    };
    Label::checked(polygon, None, false)
}
