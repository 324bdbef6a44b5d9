//! From labels at one level to the truth at both.
//!
//! A network whose word maps see only background on some kind of picture learns to find no words in
//! such pictures, and the same goes for lines. So the level that is missing is always filled in:
//! lines by where the words lie, and words by the built-in detector.

use crate::dataset::{Label, Mark, Truth, letter_width};
use crate::geometry::{Band, Bands, Point, Rect};
use crate::post::group;
use crate::{Candidates, Level, Region, Result};

/// A label, and whether its set is one of lines.
pub(super) type Given<'a> = (&'a Label, bool);

pub(super) fn has_spaces(label: &Label) -> bool {
    label.text().is_some_and(|text| text.split_whitespace().nth(1).is_some())
}

/// Many formats start a polygon at any corner, so a band's direction is believed only where it runs
/// lengthwise and more or less to the right.
fn mark(level: Level, label: &Label) -> Mark {
    let mut band = Band::of_polygon(label.polygon());
    let short = label.text().is_some_and(|text| text.chars().count() <= 2);
    let directed = (short || band.length() > band.height()) && band.direction().x > 0.3;
    if !short && band.height() > 1.5 * band.length() {
        band = band.facing(band.direction().turned());
    }
    Mark { text: label.text().unwrap_or_default().into(), ..Mark::new(level, band, directed) }
}

/// Where the words of `text` would be, by the usual widths of letters.
fn spans_of_text(text: &str) -> Vec<[f32; 2]> {
    let (mut spans, mut at) = (Vec::new(), 0.0_f32);
    for word in text.split_whitespace() {
        let end = at + word.chars().map(letter_width).sum::<f32>();
        spans.push([at, end]);
        at = end + 0.3;
    }
    let total = spans.last().map_or(1.0, |last| last[1]);
    if spans.is_empty() {
        vec![[0.0, 1.0]]
    } else {
        spans.into_iter().map(|span| span.map(|at| at / total)).collect()
    }
}

fn part(line: &Mark, [from, to]: [f32; 2]) -> Mark {
    Mark::new(Level::Word, line.band.part(from, to), line.directed)
}

/// The words of `line`, cut where `found` ones end. Stretches that none of those lies on are unknown.
fn words_as_found<'a>(line: &Mark, found: impl Iterator<Item = &'a Band>) -> Vec<Mark> {
    let (spine, height) = (line.band.spine(), line.band.height());
    let (length, mut marks, mut spans) = (spine.length().max(1.0), Vec::new(), Vec::new());
    for word in found {
        let extent = spine.extent(word.points());
        spans.push([extent.left, extent.right].map(|at| (at / length).clamp(0.0, 1.0)));
        // A label around several rows can't be cut across.
        let own = (word.height() < 0.55 * height).then(|| Mark::new(Level::Word, word.clone(), false));
        marks.push(own.unwrap_or_else(|| part(line, spans[spans.len() - 1])));
    }
    spans.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let mut reached = 0.0_f32;
    for [from, to] in spans.into_iter().chain([[1.0; 2]]) {
        if (from - reached) * length > 0.6 * height {
            marks.push(Mark::unknown(Level::Word, line.band.part(reached, from)));
        }
        reached = reached.max(to);
    }
    marks
}

/// The lines that `words` make by where they lie.
fn lines_of(words: Vec<Band>) -> Vec<Mark> {
    let rightwards =
        |band: Band| if band.direction().dot(Point::new(1.0, 0.2)) < 0.0 { band.reversed() } else { band };
    let words = words.into_iter().map(|band| Region::new(rightwards(band), 1.0));
    let mut marks = Vec::new();
    for line in group(Candidates::new(words, Vec::new()), 0.0, None) {
        let (spine, height) = (line.band.spine(), line.band.height());
        let tallest = line.words.iter().map(|word| word.band.height()).fold(0.0, f32::max);
        // Where a bent line ends can't be told from its words alone.
        if line.band.area() < 0.85 * line.band.rotated_rect().area() {
            let reach = Rect::new(-1.2 * height, -height / 2.0, spine.length() + 2.4 * height, height);
            marks.push(Mark::unknown(Level::Line, spine.band(reach)));
        }
        marks.push(Mark { known: height < 1.5 * tallest, ..Mark::new(Level::Line, line.region.band, false) });
    }
    marks
}

/// The truth of one picture. `detect` gives the words that a detector finds in it, and is called
/// only if there is a line whose words are not known.
pub(super) fn truth(labels: &[Given<'_>], detect: impl FnOnce() -> Result<Vec<Band>>) -> Result<Truth> {
    let (ignored, labels): (Vec<Given<'_>>, Vec<_>) =
        labels.iter().partition(|(label, _)| label.is_ignored());
    let unknown = |(label, _): &Given<'_>| {
        [Level::Word, Level::Line].map(|level| Mark::unknown(level, Band::of_polygon(label.polygon())))
    };
    let mut marks: Vec<_> = ignored.iter().flat_map(unknown).collect();

    let own: Vec<_> = labels.iter().map(|(label, _)| mark(Level::Word, label)).collect();
    let bands = Bands::new(own.iter().map(|mark| mark.band.clone()).collect());
    // A label is a line with its words if others fill most of it. Of two alike, that is the one
    // from a set of lines, or else the first.
    let rank = |i: usize| (labels[i].1, bands[i].area(), usize::MAX - i);
    let (mut held, mut filled) = (vec![false; own.len()], vec![false; own.len()]);
    for (i, Mark { band, .. }) in own.iter().enumerate() {
        let mut inner = bands.inside(band);
        inner.retain(|&j| rank(j) < rank(i));
        filled[i] = inner.iter().map(|&j| bands[j].area()).sum::<f32>() > 0.5 * band.area();
        inner.into_iter().for_each(|j| held[j] |= filled[i]);
    }
    let is_line = |i: usize| filled[i] || (labels[i].1 && !held[i]);
    let needs_words = |i: usize| !filled[i] && (is_line(i) || has_spaces(labels[i].0));
    let undivided = (0..own.len()).any(|i| needs_words(i) && labels[i].0.word_spans.is_empty());
    let found = Bands::new(if undivided { detect()? } else { Vec::new() });

    marks.extend(lines_of(
        (0..own.len()).filter(|&i| !is_line(i) && !held[i]).map(|i| bands[i].clone()).collect(),
    ));
    for (i, mark) in own.into_iter().enumerate() {
        if needs_words(i) {
            let (spans, inside) = (&labels[i].0.word_spans, found.inside(&mark.band));
            if spans.is_empty() && !inside.is_empty() {
                marks.extend(words_as_found(&mark, inside.into_iter().map(|j| &found[j])));
            } else {
                let spans = if spans.is_empty() { &spans_of_text(&mark.text) } else { spans };
                marks.extend(spans.iter().map(|&span| part(&mark, span)));
            }
        }
        if is_line(i) || !needs_words(i) {
            marks.push(Mark { level: if is_line(i) { Level::Line } else { Level::Word }, ..mark });
        }
    }
    Ok(Truth(marks))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(left: f32, width: f32, text: &str) -> Label {
        Label::new(Rect::new(left, 10.0, width, 20.0).corners().into(), Some(text)).unwrap()
    }

    /// The left and right ends of the known words and lines.
    fn ends(labels: &[Given<'_>], found: &[[f32; 2]]) -> [Vec<[i32; 2]>; 2] {
        let found = found.iter().map(|&[left, right]| Rect::new(left, 11.0, right - left, 18.0).into());
        let truth = truth(labels, || Ok(found.collect())).unwrap();
        [Level::Word, Level::Line].map(|level| {
            let bounds = truth.at(level).filter(|mark| mark.known).map(|mark| mark.band.bounds());
            let mut ends: Vec<_> =
                bounds.map(|rect| [rect.left, rect.right].map(|at| at.round() as i32)).collect();
            ends.sort();
            ends
        })
    }

    #[test]
    fn words_make_lines() {
        let labels = [
            label(0.0, 50.0, "one"),
            label(60.0, 50.0, "two"),
            label(300.0, 50.0, "far"),
            label(400.0, 50.0, "###"),
        ];
        let [words, lines] = ends(&labels.each_ref().map(|label| (label, false)), &[]);
        assert_eq!((words, lines), (vec![[0, 50], [60, 110], [300, 350]], vec![[0, 110], [300, 350]]));
    }

    #[test]
    fn a_line_always_gets_words() {
        let line = label(0.0, 200.0, "");
        let spanned = Label { word_spans: vec![[0.0, 0.4], [0.5, 1.0]], ..line.clone() };
        assert_eq!(ends(&[(&spanned, true)], &[[0.0, 200.0]]), [vec![[0, 80], [100, 200]], vec![[0, 200]]]);
        assert_eq!(
            ends(&[(&line, true)], &[[2.0, 60.0], [70.0, 199.0], [300.0, 350.0]])[0],
            [[2, 60], [70, 199]]
        );
        assert_eq!(ends(&[(&label(0.0, 63.0, "abcd ab"), true)], &[])[0], [[0, 40], [43, 63]]);
        assert_eq!(ends(&[(&line, true)], &[])[0], [[0, 200]]);
    }

    #[test]
    fn a_word_that_the_detector_missed_is_not_background() {
        let truth =
            truth(&[(&label(0.0, 200.0, ""), true)], || Ok(vec![Rect::new(0.0, 10.0, 90.0, 20.0).into()]))
                .unwrap();
        let unknown: Vec<_> =
            truth.at(Level::Word).filter(|mark| !mark.known).map(|mark| mark.band.bounds()).collect();
        assert_eq!(unknown, [Rect::new(90.0, 10.0, 110.0, 20.0)]);
    }

    #[test]
    fn both_levels_are_taken_as_they_are() {
        let (line, first, second, lone) = (
            label(0.0, 200.0, "a b"),
            label(0.0, 60.0, "a"),
            label(120.0, 80.0, "b"),
            label(300.0, 40.0, "c"),
        );
        for apart in [true, false] {
            let labels = [(&first, false), (&line, apart), (&second, false), (&lone, false), (&lone, apart)];
            assert_eq!(
                ends(&labels, &[]),
                [vec![[0, 60], [120, 200], [300, 340]], vec![[0, 200], [300, 340]]]
            );
        }
    }
}
