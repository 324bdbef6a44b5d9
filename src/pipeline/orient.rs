//! Tells which way up a line is, by scanning it lying on each of its sides.
//!
//! A network that has mostly seen upright text takes many an upside-down word for an upright one.
//! Between the two quarter turns it has no such habit, so there it judges by the letters.

use image::metadata::Orientation;
use rayon::prelude::*;

use super::scan::scan_all;
use crate::geometry::{Band, Point, Rect};
use crate::pixels::straightened;
use crate::{Cancel, Candidates, Image, Line, Needs, Result, Scan};

/// Lines that are shown to the scan at once.
const BATCH: usize = 64;
/// The most of a line that is scanned, in text heights.
const LENGTH: f32 = 6.0;
/// The height at which it is shown, as a multiple of the scan's least.
const SHOWN: f32 = 3.2;
/// A line that seems upright is questioned only if the scan is less sure than this.
const SURE: f32 = 0.88;
/// The weights, beside 1 for the second scan, of the first one and of what parallel lines show.
const FIRST_SCAN: f32 = 0.4;
const PARALLELS: f32 = 1.5;
/// The way that text runs if nothing tells: rightwards, or down a column or the spine of a book.
const USUAL: Point = Point::new(0.1, 0.3);
/// Lines count as parallel if they are in the same or the next of this many parts of a half turn.
const SECTORS: usize = 18;

/// Turns round those of `lines` that read better the other way up, and gives all their direction scores.
pub(super) fn orient(scan: &impl Scan, image: &Image<'_>, lines: &mut [Line], cancel: &Cancel) -> Result<()> {
    let needs = scan.needs();
    // For each line: positive if it has the right way up, and negative if not.
    let mut evidence: Vec<_> = lines.iter().map(first_scan).collect();
    let sure =
        |(line, &own): (&Line, &f32)| if own > SURE && line.band.direction().x > 0.85 { own } else { 0.0 };
    let sure: Vec<_> = lines.iter().zip(&evidence).map(sure).collect();
    // No answer could outweigh a page of lines that surely run the same way.
    let backing = backing(lines, &sure);
    // Of a method that tells no direction, there is nothing to ask.
    let in_question =
        |&i: &usize| evidence[i] > 0.0 && sure[i] == 0.0 && FIRST_SCAN * evidence[i] + backing[i] < 1.0;
    let questioned: Vec<_> = (0..lines.len()).filter(in_question).collect();
    for batch in questioned.chunks(BATCH) {
        let views: Vec<_> = batch.par_iter().map(|&i| both_ways(image, &lines[i], &needs)).collect();
        let found = scan_all(scan, views.as_flattened(), cancel)?;
        for ((&i, views), found) in batch.iter().zip(&views).zip(found.chunks(2)) {
            let agreement = (downwards(&views[0], &found[0]) - downwards(&views[1], &found[1])) / 2.0;
            evidence[i] = agreement + FIRST_SCAN * evidence[i];
        }
    }

    let backing = self::backing(lines, &evidence);
    for (i, line) in lines.iter_mut().enumerate().filter(|&(i, _)| evidence[i] != 0.0) {
        let total = evidence[i] + backing[i];
        let turned = total < 0.0 && questioned.binary_search(&i).is_ok();
        if turned {
            line.turn_round();
        }
        let score = if turned { -total } else { total.max(0.0) }.tanh();
        line.regions_mut().for_each(|region| region.direction_score = score);
    }
    Ok(())
}

/// For each line, the evidence from outside it that it has the right way up. Parallel lines are
/// nearly always the same way up, and so is most text in an upright picture.
fn backing(lines: &[Line], evidence: &[f32]) -> Vec<f32> {
    let sector = |line: &Line| (line.angle().rem_euclid(180.0) / 180.0 * SECTORS as f32) as usize;
    let mut sectors = [(Point::default(), 0.0); SECTORS];
    for (line, &evidence) in lines.iter().zip(evidence) {
        for near in [SECTORS - 1, 0, 1] {
            let (sum, count) = &mut sectors[(sector(line) + near) % SECTORS];
            (*sum, *count) = (*sum + line.band.direction() * evidence, *count + 1.0);
        }
    }
    let of_line = |(line, own): (&Line, &f32)| {
        let ((sum, count), direction) = (sectors[sector(line) % SECTORS], line.band.direction());
        PARALLELS * (sum.dot(direction) - own) / count + USUAL.dot(direction)
    };
    lines.iter().zip(evidence).map(of_line).collect()
}

fn first_scan(line: &Line) -> f32 {
    let length: f32 = line.words.iter().map(|word| word.band.length()).sum();
    line.words.iter().map(|word| word.direction_score * word.band.length()).sum::<f32>() / length
}

/// The middle of a line, turned so that it should read downwards, and so that it should read upwards.
fn both_ways(image: &Image<'_>, line: &Line, needs: &Needs) -> [Image<'static>; 2] {
    let (spine, height) = (line.band.spine(), line.band.height().max(1.0));
    let scale = (SHOWN * needs.heights.start() / height).min(4.0);
    let size = Point::new(spine.length().min(LENGTH * height) + height, 2.0 * height);
    let (centre, along) = spine.at(spine.length() / 2.0);
    let place = |offset: Point| centre + along * offset.x + along.turned() * offset.y;
    let [a, b, c, d] = Rect::around([size * 0.5, size * -0.5]).corners().map(place);
    let [width, height] = [size.y, size.x].map(|side| ((side * scale).round() as u32).max(1));
    let down = straightened(image, &Band::from_quad([d, a, b, c]), [width, height]);
    let up = down.clone().oriented(Orientation::Rotate180);
    [down, up]
}

/// From -1 to 1: how surely the text along the middle of a view reads downwards.
fn downwards(view: &Image<'_>, found: &Candidates) -> f32 {
    let middle = view.width as f32 / 2.0;
    let regions = found.words.iter().map(|word| &word.region).chain(&found.lines);
    let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
    for region in regions.filter(|region| (region.bounds().left..region.bounds().right).contains(&middle)) {
        let weight = region.band.length() * region.score;
        (sum, total) = (sum + weight * region.direction_score * region.band.direction().y, total + weight);
    }
    sum / total
}
