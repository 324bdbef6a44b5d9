//! Keeps the words that the options ask for, and makes their outlines and scores final.

use rayon::prelude::*;

use super::options::Options;
use crate::detections::rounded;
use crate::geometry::{Band, Point, Rect};
use crate::{Line, Region, Word};

/// Pixels around a line, whose outline would otherwise cross those of its words here and there.
const LINE_MARGIN: f32 = 1.0;

/// Points all over a word's letters, without the rim that an outline has around them.
fn core(band: &Band) -> Vec<Point> {
    let (length, rim) = (band.length().max(1.0), 0.25 * band.height().min(band.length()).max(1.0));
    let steps = ((length / rim) as usize).clamp(2, 1024);
    let ribs = band.ribs_at((1..steps).map(|i| i as f32 / steps as f32));
    ribs.flat_map(|[top, bottom]| [0.25, 0.5, 0.75].map(|fraction| top.lerp(bottom, fraction))).collect()
}

/// A word is where its middle is. With high recall, any part of it that is asked for is enough, or
/// redaction would leave that part in view.
fn is_in_place(band: &Band, options: &Options) -> bool {
    let asked_for = |point: Point| {
        let inside = |rects: &[Rect]| rects.iter().any(|rect| rect.contains(point));
        (options.search.is_empty() || inside(&options.search)) && !inside(&options.ignore)
    };
    asked_for(band.centre()) || (options.high_recall && core(band).into_iter().any(asked_for))
}

pub(super) fn select(lines: Vec<Line>, options: &Options, frame: Rect) -> Vec<Line> {
    let wanted = |word: &Word| {
        let height = word.band.height();
        is_in_place(&word.band, options)
            && options.min_height.is_none_or(|least| height >= least)
            && options.max_height.is_none_or(|most| height <= most)
    };
    let finish = |band: &Band| band.grown(options.margin * band.height()).confined(frame);
    let finished = |line: Line| {
        let words: Vec<_> = line.words.into_iter().filter_map(|word| word.map_bands(finish)).collect();
        let band =
            finish(&line.region.band.grown(LINE_MARGIN)).or_else(|| Some(words.first()?.band.clone()))?;
        let mut line = Line::new(Region { band, ..line.region }, words);
        for Region { score, direction_score, .. } in line.regions_mut() {
            [*score, *direction_score] = [*score, *direction_score].map(|own| rounded(own.into(), 3) as f32);
        }
        Some(line)
    };
    let parts = lines.into_par_iter().with_min_len(16).flat_map_iter(|line| line.split(wanted, |_, _| false));
    parts.filter_map(finished).collect()
}
