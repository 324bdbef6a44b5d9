//! Keeps text hidden in the frames in which it was missed.

use std::collections::{BTreeMap, VecDeque};

use super::Tracker;
use crate::geometry::Point;
use crate::{Detections, Level, Line, Region};

/// What was found in one frame.
#[derive(Debug)]
struct Sighting {
    size: [u32; 2],
    /// Each with its level and its id.
    regions: Vec<((usize, u64), Region)>,
    /// How far the picture has moved since the frame before.
    motion: Point,
    measured: bool,
}

/// Delays frames, so that each can also be redacted where text was found shortly before and after it.
///
/// Text is moved to where it should be in that frame. `T` is the frame, or whatever stands for it.
/// No more are held than the delay, however long the video is.
#[derive(Debug)]
pub struct Hold<T> {
    reach: usize,
    trackers: [Tracker; 2],
    /// Those of the frames that wait, after those of up to `reach` that have gone.
    sightings: VecDeque<Sighting>,
    waiting: VecDeque<T>,
}

impl<T> Hold<T> {
    /// Holds each detection for this many frames before it and as many after.
    pub fn new(frames: usize) -> Self {
        let trackers = [(); 2].map(|()| Tracker::default().with_patience(frames.saturating_mul(2)));
        Self { reach: frames, trackers, sightings: VecDeque::new(), waiting: VecDeque::new() }
    }

    /// Takes the next frame and what was `found` in it. Once the delay is full, it gives back the
    /// oldest, as [`Self::pop`] does.
    pub fn push(&mut self, frame: T, found: &Detections) -> Option<(T, Detections)> {
        let mut regions = Vec::new();
        for (i, level) in [Level::Word, Level::Line].into_iter().enumerate() {
            let own = found.regions(level);
            regions.extend(
                self.trackers[i]
                    .update(&own)
                    .into_iter()
                    .zip(own)
                    .map(|(id, region)| ((i, id), region.clone())),
            );
        }
        let (size, (motion, measured)) = ([found.width(), found.height()], self.trackers[0].motion());
        // Text that comes into view was most likely already moving as it now does.
        let guessed = self.sightings.iter_mut().rev().take_while(|sighting| measured && !sighting.measured);
        guessed.for_each(|sighting| sighting.motion = motion);
        self.sightings.push_back(Sighting { size, regions, motion, measured });
        self.waiting.push_back(frame);
        if self.waiting.len() > self.reach { self.pop() } else { None }
    }

    /// The oldest frame, with all that is to be hidden in it. At the end of a video, call this until
    /// there is none.
    pub fn pop(&mut self) -> Option<(T, Detections)> {
        let now = self.sightings.len() - self.waiting.len();
        let frame = self.waiting.pop_front()?;
        let mut tracks = BTreeMap::<_, Vec<_>>::new();
        for (time, sighting) in self.sightings.iter().enumerate() {
            sighting
                .regions
                .iter()
                .for_each(|(id, region)| tracks.entry(id).or_default().push((time, region)));
        }
        let lines = tracks
            .values()
            .flat_map(|track| self.placed(track, now))
            .map(|region| Line::new(region, Vec::new()));
        let [width, height] = self.sightings[now].size;
        let hidden = Detections::new(width, height, lines.collect());
        if now >= self.reach {
            self.sightings.pop_front();
        }
        Some((frame, hidden))
    }

    /// A text as it was seen `now` and next before and after, since any one outline can be of only a
    /// part of it, and also at its largest. Each is moved to where the text is now.
    fn placed(&self, track: &[(usize, &Region)], now: usize) -> Vec<Region> {
        let (before, after) =
            (track.partition_point(|seen| seen.0 < now), track.partition_point(|seen| seen.0 <= now));
        let near = before.saturating_sub(1)..track.len().min(after + 1);
        let area = |i: &usize| track[*i].1.band.area();
        let largest =
            (0..track.len()).max_by(|a, b| area(a).total_cmp(&area(b))).filter(|i| !near.contains(i));
        let travel = |from: usize, to: usize| {
            let steps = self.sightings.range(from.min(to) + 1..=from.max(to)).map(|sighting| sighting.motion);
            steps.fold(Point::default(), |sum, step| sum + step) * if to < from { -1.0 } else { 1.0 }
        };
        // What it does against the picture: its median step, which a changing outline doesn't sway.
        let drifts = track.windows(2).map(|pair| {
            let [(from, a), (to, b)] = [pair[0], pair[1]];
            (b.bounds().centre() - a.bounds().centre() - travel(from, to)) * ((to - from) as f32).recip()
        });
        let mut drifts: Vec<_> = drifts.collect();
        drifts.sort_by(|a, b| a.length().total_cmp(&b.length()));
        let drift = drifts.get(drifts.len().saturating_sub(1) / 2).copied().unwrap_or_default();
        let moved = |(time, region): (usize, &Region)| {
            let step = if time == now {
                Point::default()
            } else {
                travel(time, now) + drift * (now as f32 - time as f32)
            };
            Region::new(region.band.map(|point| point + step), region.score)
        };
        let mut placed: Vec<_> = near.chain(largest).map(|i| moved(track[i])).collect();
        placed.dedup();
        placed
    }
}
