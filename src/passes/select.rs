//! Keeps the words that the options ask for, and makes their outlines final.

use super::Options;
use crate::geometry::{Band, Rect};
use crate::{Line, Region, Word, parallel};

/// Pixels around a line, whose outline would otherwise cross those of its words here and there.
const LINE_MARGIN: f32 = 1.0;

pub(super) fn select(lines: Vec<Line>, options: &Options, frame: Rect) -> Vec<Line> {
    let wanted = |word: &Word| {
        let (centre, height) = (word.band.centre(), word.band.height());
        let inside = |rects: &[Rect]| rects.iter().any(|rect| rect.contains(centre));
        (options.search.is_empty() || inside(&options.search))
            && !inside(&options.ignore)
            && options.min_height.is_none_or(|least| height >= least)
            && options.max_height.is_none_or(|most| height <= most)
    };
    let finish = |band: &Band| band.grown(options.margin * band.height()).confined(frame);
    let finished = |line: Line| {
        let settled = |word: Word| Word::new(Region::new(word.region.band, word.region.score), word.chars);
        let words: Vec<_> =
            line.words.into_iter().filter_map(|word| word.map_bands(finish)).map(settled).collect();
        let band =
            finish(&line.region.band.grown(LINE_MARGIN)).or_else(|| Some(words.first()?.band.clone()))?;
        Some(Line::new(Region::new(band, line.region.score), words))
    };
    let parts = lines.into_iter().flat_map(|line| line.split(wanted, |_, _| false));
    parallel::map(parts, 16, finished).into_iter().flatten().collect()
}
