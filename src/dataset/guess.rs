//! Works out the format of label files by what most of their lines look like, so that one bad line
//! is an error of its own and not a doubt about the format.

use super::Format::{self, *};
use super::json::paddle;
use super::shapes::points;
use super::text::fields::{Fields, number};
use super::text::{icdar2013, is_dota_header, yolo};
use super::{lines, xml};
use crate::geometry::polygon;

const SCRIPTS: [&str; 10] =
    ["Arabic", "Latin", "Chinese", "Japanese", "Korean", "Bangla", "Symbols", "Mixed", "None", "Hindi"];
/// Lines beyond these tell nothing new.
const ENOUGH: usize = 5000;
/// The keys that a JSON file of each format has. The first that fits is taken.
const KEYS: [(&[&str], Format); 10] = [
    (&["data_list"], Mmocr),
    (&["shapes"], LabelMe),
    (&["imgs", "anns", "legibility"], CocoText),
    (&["imgs", "anns"], TextOcr),
    (&["data", "result"], LabelStudio),
    (&["images", "file_name"], Coco),
    (&["image_id", "paragraphs"], HierText),
    (&["original_width", "original_height"], LabelStudio),
    (&["annotations"], Coco),
    (&["polygons"], Doctr),
];

/// The format of a file that says what it is by its keys or its tags.
pub(super) fn self_describing(text: &str) -> Option<Format> {
    let start = text.trim_start();
    if start.starts_with('<') {
        return xml::format_of(start);
    }
    let is_list = |rest: &str| {
        rest.trim() == "[]"
            || rest.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
    };
    let is_paddle =
        |line: &str| paddle::fields(line).is_some_and(|(path, rest)| !path.contains('"') && is_list(rest));
    if lines(text)
        .take(10)
        .any(|(_, line)| is_paddle(line) && of_line(line).is_none_or(|format| format == Icdar2013))
    {
        return Some(Paddle);
    }
    let is_key =
        |key: &&str| text.split(&format!("\"{key}\"")).skip(1).any(|rest| rest.trim_start().starts_with(':'));
    let can_start = |format| start.starts_with('{') || (format == LabelStudio && start.starts_with('['));
    KEYS.into_iter()
        .find(|&(keys, format)| can_start(format) && keys.iter().all(is_key))
        .map(|(_, format)| format)
}

fn is_score(field: &str) -> bool {
    field.contains('.') && number(field).is_ok_and(|value| (0.0..=1.0).contains(&value))
}

/// What one line looks like. All lines that start with four corners or more count as ICDAR 2015 here.
pub(super) fn of_line(line: &str) -> Option<Format> {
    let fields = Fields::of(line);
    let is_offsets = |numbers: &[f32]| {
        let size = [numbers[2] - numbers[0], numbers[3] - numbers[1]];
        numbers[4..]
            .iter()
            .zip(size.iter().cycle())
            .all(|(offset, side)| (-0.1 * side - 2.0..=1.1 * side + 2.0).contains(offset))
    };
    // A fifth number may be text, but it may as well be that the first is a class.
    let is_box = |(_, rest): (_, Fields<'_>)| rest.numeric() == 0 || is_score(rest.rest());
    Some(match fields.numbers().as_deref() {
        _ if line.starts_with("x:") => TotalText,
        _ if yolo(fields).is_ok() => Yolo,
        Ok([_, 0.0 | 1.0, _, _, _, _, -6.3..=6.3]) => MsraTd500,
        _ if fields.leading(28).is_ok_and(|(_, rest)| rest.rest().starts_with("####")) => Ctw1500,
        _ if fields
            .leading(32)
            .is_ok_and(|(numbers, rest)| rest.rest().is_empty() && is_offsets(&numbers)) =>
        {
            Ctw1500
        }
        _ if fields.leading(8).is_ok() => Icdar2015,
        _ if icdar2013(fields).is_ok() && fields.leading(4).is_ok_and(is_box) => Icdar2013,
        _ => return None,
    })
}

/// The formats that fit files that belong together. `icdar_names` is whether they are `gt_…`.
pub(super) fn formats(texts: &[impl AsRef<str>], icdar_names: bool) -> Vec<Format> {
    if let Some(format) = texts.first().and_then(|text| self_describing(text.as_ref())) {
        return vec![format];
    }
    let all = texts.iter().flat_map(|text| lines(text.as_ref())).take(ENOUGH);
    if all.clone().any(|(_, line)| is_dota_header(line)) {
        return vec![Dota];
    }
    let guesses: Vec<_> = all.filter_map(|(_, line)| Some((of_line(line)?, Fields::of(line)))).collect();
    let votes = |format: Format| guesses.iter().filter(|guess| guess.0 == format).count();
    let most = Format::ALL.iter().map(|&format| votes(format)).max().unwrap_or(0);
    // Of formats that tie, that of the first line.
    match guesses.iter().map(|guess| guess.0).find(|&format| votes(format) == most) {
        Some(Icdar2015) => {
            let lines = guesses.iter().filter(|guess| guess.0 == Icdar2015).map(|guess| guess.1);
            with_corners(&Vec::from_iter(lines), icdar_names)
        }
        other => other.into_iter().collect(),
    }
}

/// The format that the fields after a line's four corners point to.
fn by_tail(tail: Fields<'_>) -> Option<Format> {
    let is_word = |field: &str| !field.is_empty() && !field.starts_with(|c: char| c.is_ascii_digit());
    let is_text = |field: &str| field.starts_with(['"', '#']) || (tail.separator != ' ' && is_word(field));
    match Vec::from_iter(tail.take(3))[..] {
        [script, _, ..] if SCRIPTS.contains(&script) => Some(Mlt),
        [flag, text, ..] if matches!(number(flag), Ok(0.0 | 1.0)) && is_text(text) => Some(Rctw),
        [category, flag] if is_word(category) && matches!(number(flag), Ok(0.0 | 1.0 | 2.0)) => Some(Dota),
        _ => None,
    }
}

/// Tells apart the formats whose lines are corners and then text, which may itself be numbers.
fn with_corners(lines: &[Fields<'_>], icdar_names: bool) -> Vec<Format> {
    let bare = lines.iter().all(|line| line.is_bare());
    let with_points = |least: usize| lines.iter().filter(|line| line.coordinates(bare) >= 2 * least).count();
    let (quads, tails): (Vec<_>, Vec<_>) = lines.iter().filter_map(|line| line.leading(8).ok()).unzip();
    let most = |count: usize| 2 * count > lines.len();
    let all_end_in = |test: fn(&str) -> bool| tails.iter().all(|tail| test(tail.rest()));
    let spaced = lines.iter().any(|line| line.separator == ' ');
    let has_most_tails =
        |&format: &Format| most(tails.iter().filter(|&&tail| by_tail(tail) == Some(format)).count());
    if let Some(format) = [Mlt, Rctw, Dota].into_iter().find(has_most_tails) {
        vec![format]
    } else if icdar_names && !most(with_points(5)) && 10 * with_points(6) <= lines.len() {
        vec![Icdar2015]
    } else if with_points(6) > 0 && (!spaced || most(with_points(5))) {
        vec![TotalText]
    } else if with_points(5) > 0 {
        // A fifth point, or a text such as 1,000,000.
        vec![Icdar2015, TotalText]
    } else if all_end_in(|tail| tail == "0" || tail == "1") {
        // A difficult flag, or a digit.
        vec![Icdar2015, MsraTd500]
    } else if all_end_in(|tail| number(tail).is_ok() && !is_score(tail))
        && (spaced || !most(quads.iter().filter(|quad| polygon::is_simple(&points(quad))).count()))
    {
        // Nine numbers, of which the first may be a class.
        Vec::new()
    } else {
        vec![Icdar2015]
    }
}
