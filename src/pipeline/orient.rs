//! Tells which way up each line is.
//!
//! A network that has mostly seen upright text takes many an upside-down word for an upright one. So
//! doubtful lines are scanned again both ways up, where that habit cancels, and parallel lines vote.

use image::metadata::Orientation;
use rayon::prelude::*;

use super::scan::scan_all;
use crate::detections::dominant_turns;
use crate::geometry::{Band, Point, Rect};
use crate::pixels::straightened;
use crate::{Cancel, Candidates, Image, Line, Needs, Result, Scan};

/// Only so many of the longest doubtful lines are scanned again.
const QUESTIONED: usize = 12;
/// The most of a line that is scanned, in text heights.
const LENGTH: f32 = 6.0;
/// The height at which it is shown, as a multiple of the scan's least.
const SHOWN: f32 = 3.2;
/// A line is doubtful if the first scan was less sure than this of it, and of parallel lines.
const SURE: f32 = 0.86;
/// The direction that the first scan leans to whatever it sees, and that which is likeliest if nothing tells.
const HABIT: Point = Point::new(0.6, 0.3);
const USUAL: Point = Point::new(0.1, 0.0);
/// The weights of a line's own result, and of the mean of parallel lines, in the first scan and the second.
const FIRST: [f32; 2] = [0.25, 1.5];
const SECOND: [f32; 2] = [0.2, 3.0];
/// A line's vote counts by its length in text heights, up to this. As much again abstains.
const FULL_VOTE: f32 = 4.0;
/// Lines count as parallel if they are in the same or the next of this many parts of a half turn.
const SECTORS: usize = 18;

/// Turns round those of `lines` that read better the other way up, and gives all their direction scores.
pub(super) fn orient(scan: &impl Scan, image: &Image<'_>, lines: &mut [Line], cancel: &Cancel) -> Result<()> {
    // Evidence is positive if a line has the right way up. A method that tells no direction gives none.
    let first: Vec<_> = lines.iter().map(first_scan).collect();
    let support = parallel_means(lines, &first, 0.0);
    let is_doubtful = |&i: &usize| {
        let is_upright = lines[i].band.direction().x > 0.85;
        first[i].is_some_and(|own| support[i] < SURE && (own < SURE || !is_upright))
    };
    let mut questioned: Vec<_> = (0..lines.len()).filter(is_doubtful).collect();
    questioned.sort_by(|&a, &b| elongation(&lines[b]).total_cmp(&elongation(&lines[a])));
    questioned.truncate(QUESTIONED);
    let views: Vec<_> = questioned.par_iter().map(|&i| both_ways(image, &lines[i], &scan.needs())).collect();
    let (found, mut second) = (scan_all(scan, views.as_flattened(), cancel)?, vec![None; lines.len()]);
    for ((&i, views), found) in questioned.iter().zip(&views).zip(found.chunks(2)) {
        second[i] = Some((rightwards(&views[0], &found[0]) - rightwards(&views[1], &found[1])) / 2.0);
    }

    let unbiased = |(line, own): (&Line, Option<f32>)| Some(own? - HABIT.dot(line.band.direction()));
    let first: Vec<_> = lines.iter().zip(first).map(unbiased).collect();
    let [firsts, seconds] = [&first, &second].map(|evidence| parallel_means(lines, evidence, FULL_VOTE));
    for (i, line) in lines.iter_mut().enumerate() {
        let Some(own) = first[i] else { continue };
        let total = (FIRST[0] * own + FIRST[1] * firsts[i])
            + (SECOND[0] * second[i].unwrap_or(0.0) + SECOND[1] * seconds[i])
            + USUAL.dot(line.band.direction());
        if total < 0.0 {
            line.turn_round();
        }
        line.regions_mut().for_each(|region| region.direction_score = (2.0 * total.abs()).tanh());
    }
    turn_short_words(lines);
    Ok(())
}

/// On a picture that lies on its side, a word of a letter or two is easily taken for upright.
fn turn_short_words(lines: &mut [Line]) {
    let axis = (0..dominant_turns(lines)).fold(Point::RIGHT, |axis, _| axis.turned());
    let is_short = |line: &&mut Line| axis.x == 0.0 && line.words.len() == 1 && elongation(line) < 2.0;
    for line in lines.iter_mut().filter(is_short).filter(|line| line.band.direction().y.abs() < 0.5) {
        line.regions_mut()
            .for_each(|region| (region.band, region.direction_score) = (region.band.facing(axis), 0.0));
    }
}

fn elongation(line: &Line) -> f32 {
    line.band.length() / line.band.height().max(1.0)
}

/// For each line, the mean `evidence` of the lines that are parallel to it, itself included.
fn parallel_means(lines: &[Line], evidence: &[Option<f32>], abstaining: f32) -> Vec<f32> {
    let sector = |line: &Line| (line.angle().rem_euclid(180.0) / 180.0 * SECTORS as f32) as usize;
    let mut sectors = [(Point::default(), abstaining); SECTORS];
    for (line, own) in lines.iter().zip(evidence).filter_map(|(line, &own)| Some((line, own?))) {
        let vote = elongation(line).min(FULL_VOTE);
        for near in [SECTORS - 1, 0, 1] {
            let (sum, votes) = &mut sectors[(sector(line) + near) % SECTORS];
            (*sum, *votes) = (*sum + line.band.direction() * (vote * own), *votes + vote);
        }
    }
    let mean = |line: &Line| {
        let (sum, votes) = sectors[sector(line) % SECTORS];
        sum.dot(line.band.direction()) / votes
    };
    lines.iter().map(mean).collect()
}

fn first_scan(line: &Line) -> Option<f32> {
    let length: f32 = line.words.iter().map(|word| word.band.length()).sum();
    let sum: f32 = line.words.iter().map(|word| word.direction_score * word.band.length()).sum();
    (sum > 0.0).then_some(sum / length)
}

/// The middle of a line, levelled: as it is taken to read, and upside down.
fn both_ways(image: &Image<'_>, line: &Line, needs: &Needs) -> [Image<'static>; 2] {
    let (spine, height) = (line.band.spine(), line.band.height().max(1.0));
    let scale = (SHOWN * needs.heights.start() / height).min(4.0);
    let size = Point::new(spine.length().min(LENGTH * height) + height, 2.0 * height);
    let (centre, along) = spine.at(spine.length() / 2.0);
    let place = |offset: Point| centre + along * offset.x + along.turned() * offset.y;
    let band = Band::from(Rect::around([size * 0.5, size * -0.5])).map(place);
    let view =
        straightened(image, &band, [size.x, size.y].map(|side| ((side * scale).round() as u32).max(1)));
    [view.clone(), view.oriented(Orientation::Rotate180)]
}

/// From -1 to 1: how surely the text along the middle of a view reads rightwards.
fn rightwards(view: &Image<'_>, found: &Candidates) -> f32 {
    let middle = view.height as f32 / 2.0;
    let regions = found.words.iter().map(|word| &word.region).chain(&found.lines);
    let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
    for region in regions.filter(|region| (region.bounds().top..region.bounds().bottom).contains(&middle)) {
        let weight = region.band.length() * region.score;
        (sum, total) = (sum + weight * region.direction_score * region.band.direction().x, total + weight);
    }
    sum / total
}
