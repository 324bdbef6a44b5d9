//! Scans only the rows of a video that have changed.

use crate::geometry::{Rect, RectIndex};
use crate::input::Frame;
use crate::{Detections, Detector, Line, Options, Request, Result};

/// Rows are compared in strips of this many.
const STRIP: u32 = 8;
/// A sample has changed if it differs by more than this. Text that is fainter can't be seen.
const NOISE: u8 = 6;
/// The rows above and below a change that are scanned with it.
const CONTEXT: f32 = 48.0;
/// Text that comes this close to the edge of what was scanned may go on beyond it.
const EDGE: f32 = 4.0;

/// Tells what has changed in each frame of a video since it was last scanned.
///
/// A frame is compared with what was there at that scan, and not with the frame before, so text that
/// fades in slowly is noticed too. `examples/video.rs` shows the three steps.
#[derive(Debug, Default)]
pub struct Changes {
    /// The size, and each plane as it was last scanned.
    scanned: Option<([u32; 2], Vec<Vec<u8>>)>,
}

/// What is new in one frame.
#[derive(Clone, Debug)]
pub struct Change {
    /// Runs of rows, or `None` for the whole frame.
    rows: Option<Vec<Rect>>,
}

impl Changes {
    /// The change that the next frame brings.
    pub fn of(&mut self, frame: &Frame) -> Change {
        let size @ [width, height] = [frame.width(), frame.height()];
        let planes: Vec<_> = frame.plane_images().collect();
        let alike = |(own, old): &&mut (_, Vec<Vec<u8>>)| {
            *own == size && old.iter().map(Vec::len).eq(planes.iter().map(|(plane, _)| plane.data.len()))
        };
        let Some((_, scanned)) = self.scanned.as_mut().filter(alike) else {
            self.scanned = Some((size, planes.iter().map(|(plane, _)| plane.data.to_vec()).collect()));
            return Change { rows: None };
        };
        let mut changed = vec![false; height.div_ceil(STRIP) as usize];
        for ((plane, [_, shrunk]), scanned) in planes.iter().zip(scanned) {
            let strip = (plane.width * STRIP / shrunk) as usize;
            for ((new, old), changed) in
                plane.data.chunks(strip).zip(scanned.chunks_mut(strip)).zip(&mut changed)
            {
                if *changed || new.iter().zip(&*old).map(|(a, b)| a.abs_diff(*b)).fold(0, u8::max) > NOISE {
                    old.copy_from_slice(new);
                    *changed = true;
                }
            }
        }
        let mut rows: Vec<Rect> = Vec::new();
        for strip in (0..changed.len()).filter(|&strip| changed[strip]) {
            let strip = Rect::new(0.0, (strip as u32 * STRIP) as f32, width as f32, STRIP as f32);
            match rows.last_mut() {
                Some(last) if strip.top - last.bottom < 2.0 * CONTEXT => *last = last.union(strip),
                _ => rows.push(strip),
            }
        }
        let to_scan: f32 = rows.iter().map(|run| run.height() + 2.0 * CONTEXT).sum();
        Change { rows: (to_scan < 0.6 * height as f32).then_some(rows) }
    }
}

impl Change {
    /// The text in and around what has changed in `frame`. Frames can take this step side by side.
    pub fn detect(&self, detector: &dyn Detector, frame: &Frame) -> Result<Detections> {
        if self.rows.as_ref().is_some_and(Vec::is_empty) {
            return Ok(Detections::new(frame.width(), frame.height(), Vec::new()));
        }
        let areas = self.rows.iter().flatten().map(|run| run.grown(CONTEXT));
        detector.detect_with(&frame.to_image(), &areas.fold(Request::default(), Request::with_area))
    }

    /// All the text of the frame, from that of the frame `before` and what [`Self::detect`] has `found`.
    /// It is in the order that `options` set. `None` if text that has changed reaches beyond what was
    /// scanned, so that the whole frame must be.
    pub fn merge(&self, before: &Detections, found: Detections, options: &Options) -> Option<Detections> {
        let Some(rows) = &self.rows else { return Some(found) };
        if rows.is_empty() {
            return Some(before.clone());
        }
        let has_changed = |line: &&Line| rows.iter().any(|run| !run.intersection(line.bounds()).is_empty());
        let is_whole = |line: &&Line| {
            rows.iter().map(|run| run.grown(CONTEXT - EDGE)).any(|area| area.union(line.bounds()) == area)
        };
        if !before.lines().chain(&found).filter(has_changed).all(|line| is_whole(&line)) {
            return None;
        }
        let fresh: Vec<_> = found.lines().filter(is_whole).collect();
        let index = RectIndex::new(fresh.iter().map(|line| line.bounds()));
        let stays = |line: &&Line| {
            let found_again =
                index.touching(line.bounds()).into_iter().map(|i| line.band.ioa(&fresh[i].band));
            !has_changed(line) && found_again.sum::<f32>() < 0.5
        };
        let mut lines: Vec<_> = before.lines().filter(stays).chain(fresh.iter().copied()).cloned().collect();
        // They are put in order anew.
        lines.iter_mut().filter(|_| options.right_to_left).for_each(Line::reverse_order);
        Some(Detections::from_lines(found.width(), found.height(), lines, options))
    }
}
