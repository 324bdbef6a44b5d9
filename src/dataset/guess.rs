//! Works out the format of label files by what most of their lines look like, so that one bad line
//! is an error of its own and not a doubt about the format.

use super::Format::{self, *};
use super::json::paddle_fields;
use super::lines;
use super::text::{coordinates, is_bare, leading, number, numeric_fields, spaced, yolo};

const SCRIPTS: [&str; 10] =
    ["Arabic", "Latin", "Chinese", "Japanese", "Korean", "Bangla", "Symbols", "Mixed", "None", "Hindi"];
/// Lines beyond these tell nothing new.
const ENOUGH: usize = 5000;

/// The format of a file that says what it is by its keys or its tags.
pub(super) fn self_describing(text: &str) -> Option<Format> {
    if text.trim_start().starts_with('<') {
        return text.contains("<Annotations").then_some(Ctw1500);
    }
    let is_list = |rest: &str| {
        rest.trim() == "[]"
            || rest.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
    };
    let is_paddle =
        |line: &str| paddle_fields(line).is_some_and(|(path, rest)| !path.contains('"') && is_list(rest));
    if lines(text)
        .take(10)
        .any(|(_, line)| is_paddle(line) && of_line(line).is_none_or(|format| format == Icdar2013))
    {
        return Some(Paddle);
    }
    let is_key =
        |key: &str| text.split(&format!("\"{key}\"")).skip(1).any(|rest| rest.trim_start().starts_with(':'));
    let keys = [
        ("data_list", Mmocr),
        ("shapes", LabelMe),
        ("annotations", Coco),
        ("polygons", Doctr),
        ("file_name", Coco),
    ];
    keys.into_iter()
        .find(|(key, _)| text.trim_start().starts_with('{') && is_key(key))
        .map(|(_, format)| format)
}

/// What one line looks like. All lines of numbers between commas count as ICDAR 2015 here.
pub(super) fn of_line(line: &str) -> Option<Format> {
    let fields = numeric_fields(line);
    let is_offsets = |numbers: &[f32]| {
        let size = [numbers[2] - numbers[0], numbers[3] - numbers[1]];
        numbers[4..]
            .iter()
            .zip(size.iter().cycle())
            .all(|(offset, side)| (-0.1 * side - 2.0..=1.1 * side + 2.0).contains(offset))
    };
    Some(match spaced(line).as_deref() {
        _ if line.starts_with("x:") => TotalText,
        _ if yolo(line).is_ok() => Yolo,
        Ok([_, 0.0 | 1.0, _, _, _, _, _]) => MsraTd500,
        _ if leading(line, 28).is_ok_and(|(_, rest)| rest.starts_with("####")) => Ctw1500,
        _ if leading(line, 32).is_ok_and(|(numbers, rest)| rest.is_empty() && is_offsets(&numbers)) => {
            Ctw1500
        }
        _ if fields >= 6 => Icdar2015,
        _ if line
            .split([',', ' ', '\t'])
            .filter(|field| !field.is_empty())
            .take(4)
            .filter_map(|field| number(field).ok())
            .count()
            == 4 =>
        {
            Icdar2013
        }
        _ => return None,
    })
}

/// The formats that fit files that belong together. `icdar_names` is whether they are `gt_…`.
pub(super) fn formats(texts: &[impl AsRef<str>], icdar_names: bool) -> Vec<Format> {
    if let Some(format) = texts.first().and_then(|text| self_describing(text.as_ref())) {
        return vec![format];
    }
    let all = texts.iter().flat_map(|text| lines(text.as_ref())).take(ENOUGH);
    let looks: Vec<_> = all.filter_map(|(_, line)| Some((of_line(line)?, line))).collect();
    let votes = |format: Format| looks.iter().filter(|look| look.0 == format).count();
    let most = Format::ALL.iter().map(|&format| votes(format)).max().unwrap_or(0);
    // Of formats that tie, that of the first line.
    match looks.iter().map(|look| look.0).find(|&format| votes(format) == most) {
        Some(Icdar2015) => between_commas(
            looks.iter().filter(|look| look.0 == Icdar2015).map(|look| look.1).collect(),
            icdar_names,
        ),
        other => other.into_iter().collect(),
    }
}

/// Tells apart the formats whose lines are corners and then text, which may itself be numbers.
fn between_commas(lines: Vec<&str>, icdar_names: bool) -> Vec<Format> {
    let bare = lines.iter().all(|line| is_bare(line));
    let count = |test: &dyn Fn(&str) -> bool| lines.iter().filter(|line| test(line)).count();
    let rest_is = |test: fn(&str) -> bool| count(&|line| leading(line, 8).is_ok_and(|(_, rest)| test(rest)));
    let with_points = |least: usize| count(&|line| coordinates(line, bare) >= 2 * least);
    if 2 * rest_is(|rest| rest.split_once(',').is_some_and(|(script, _)| SCRIPTS.contains(&script.trim())))
        > lines.len()
    {
        vec![Mlt]
    } else if icdar_names && 2 * with_points(5) <= lines.len() && 10 * with_points(6) <= lines.len() {
        vec![Icdar2015]
    } else if with_points(6) > 0 {
        vec![TotalText]
    } else if with_points(5) > 0 {
        // A fifth point, or a text such as 1,000,000.
        vec![Icdar2015, TotalText]
    } else if rest_is(|rest| rest == "0" || rest == "1") == lines.len() {
        // A difficult flag, or a digit.
        vec![Icdar2015, MsraTd500]
    } else {
        vec![Icdar2015]
    }
}
