//! Tells which way up a line is, by looking at it lying on each of its sides.
//!
//! A network that has mostly seen upright text takes many an upside-down word for an upright one.
//! Between the two quarter turns it has no such habit, so there it judges by the letters.

use image::{RgbImage, imageops};
use rayon::prelude::*;

use super::look::{Look, Window};
use super::{frame, scan_all};
use crate::geometry::{Point, Rect};
use crate::{Candidates, Image, Line, Needs, Result, Scan};

/// Lines that are shown to the scan at once.
const BATCH: usize = 64;
/// The most of a line that is looked at, in text heights.
const LENGTH: f32 = 6.0;
/// The height at which it is shown, as a multiple of the scan's least.
const SHOWN: f32 = 5.0;
/// A line that seems upright is questioned only if the scan's doubt is above this.
const DOUBTFUL: f32 = 0.12;
/// The weights, beside 1 for the second look, of the first look and of what parallel lines show.
const FIRST_SIGHT: f32 = 0.4;
const PARALLELS: f32 = 1.5;
/// The way that text runs if nothing tells: rightwards, or down a column or the spine of a book.
const USUAL: Point = Point::new(0.1, 0.3);
/// Lines count as parallel if they are in the same or the next of this many parts of a half turn.
const SECTORS: usize = 18;

/// Turns round those of `lines` that read better the other way up.
pub(super) fn turn_upright(scan: &impl Scan, image: &Image<'_>, lines: &mut [Line]) -> Result<()> {
    let needs = scan.needs();
    let doubts: Vec<_> = lines.iter().map(doubt).collect();
    // Of a method that tells no direction, there is nothing to ask.
    let in_question =
        |&i: &usize| doubts[i] < 1.0 && (doubts[i] > DOUBTFUL || lines[i].band.direction().x < 0.85);
    let questioned: Vec<_> = (0..lines.len()).filter(in_question).collect();

    // For each line: positive if it has the right way up, and negative if not.
    let mut evidence: Vec<_> = doubts.iter().map(|doubt| 1.0 - doubt).collect();
    for batch in questioned.chunks(BATCH) {
        let views =
            batch.par_iter().map(|&i| both_ways(image, &lines[i], &needs)).collect::<Result<Vec<_>>>()?;
        let found = scan_all(scan, views.as_flattened())?;
        for ((&i, views), found) in batch.iter().zip(&views).zip(found.chunks(2)) {
            let agreement = (downwards(&views[0], &found[0]) - downwards(&views[1], &found[1])) / 2.0;
            evidence[i] = agreement + FIRST_SIGHT * evidence[i];
        }
    }

    // Parallel lines are nearly always the same way up, and so is most text in an upright picture.
    let sector = |line: &Line| (line.angle().rem_euclid(180.0) / 180.0 * SECTORS as f32) as usize;
    let mut sectors = [(Point::default(), 0.0); SECTORS];
    for (line, &evidence) in lines.iter().zip(&evidence) {
        for near in [SECTORS - 1, 0, 1] {
            let (sum, count) = &mut sectors[(sector(line) + near) % SECTORS];
            (*sum, *count) = (*sum + line.band.direction() * evidence, *count + 1.0);
        }
    }
    for i in questioned {
        let ((sum, count), direction) = (sectors[sector(&lines[i]) % SECTORS], lines[i].band.direction());
        let others = (sum.dot(direction) - evidence[i]) / count;
        if evidence[i] + PARALLELS * others + USUAL.dot(direction) < 0.0 {
            lines[i].turn_round();
        }
    }
    Ok(())
}

fn doubt(line: &Line) -> f32 {
    let length: f32 = line.words.iter().map(|word| word.band.length()).sum();
    line.words.iter().map(|word| word.doubt * word.band.length()).sum::<f32>() / length
}

/// The middle of a line, turned so that it should read downwards, and so that it should read upwards.
fn both_ways(image: &Image<'_>, line: &Line, needs: &Needs) -> Result<[Image<'static>; 2]> {
    let (spine, height) = (line.band.spine(), line.band.height().max(1.0));
    let scale = (SHOWN * needs.heights.start() / height).min(4.0);
    let size = Point::new(spine.length().min(LENGTH * height) + height, 2.0 * height);
    let (centre, along) = spine.at(spine.length() / 2.0);
    let place = |offset: Point| centre + along * offset.x + along.turned() * offset.y;

    let corners = Rect::around([size * 0.5, size * -0.5]).corners().map(place);
    let window =
        Window::new(image, Look { area: Rect::around(corners).intersection(frame(image)), scale }, 1);
    let source = window.cut(image)?.to_rgb8();
    let last = Rect::new(0.0, 0.0, (source.width() - 1) as f32, (source.height() - 1) as f32);
    let [width, height] = [size.x, size.y].map(|side| ((side * scale).round() as u32).max(1));
    let level = RgbImage::from_fn(width, height, |x, y| {
        let offset = Point::new(x as f32 + 0.5, y as f32 + 0.5) * scale.recip() - size * 0.5;
        let at = last.nearest(window.locate(place(offset)) - Point::new(0.5, 0.5));
        imageops::interpolate_bilinear(&source, at.x, at.y).unwrap_or([128; 3].into())
    });
    let views = [imageops::rotate90(&level), imageops::rotate270(&level)];
    Ok(views.map(|view| Image::packed(view.into_raw(), height, width, 3)))
}

/// From -1 to 1: how surely the text along the middle of a view reads downwards.
fn downwards(view: &Image<'_>, found: &Candidates) -> f32 {
    let middle = view.width as f32 / 2.0;
    let regions = found.words.iter().map(|word| &word.region).chain(&found.lines);
    let (mut sum, mut total) = (0.0, f32::MIN_POSITIVE);
    for region in regions.filter(|region| (region.bounds().left..region.bounds().right).contains(&middle)) {
        let weight = region.band.length() * region.score;
        (sum, total) = (sum + weight * (1.0 - region.doubt) * region.band.direction().y, total + weight);
    }
    sum / total
}
