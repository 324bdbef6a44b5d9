//! Follows text from frame to frame.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::likeness::Thumbnail;
use crate::geometry::{Point, Rect, RectIndex, iou};
use crate::{Image, Region};

/// The IoU that a text must have with where it was expected.
const IOU_THRESHOLD: f32 = 0.25;
/// How far, in pixels, the whole picture can move in a frame beyond what was expected.
const JOLT: f32 = 96.0;
/// Shifts count as the same if they are in the same or the next cell of this many pixels.
const BIN: f32 = 4.0;

/// A text that moves less than this many pixels a frame stands in place.
const STILL: f32 = 1.0;

/// One text of a video, from its first sighting to its last so far.
#[derive(Clone, Debug)]
pub struct Track {
    id: u64,
    frames: RangeInclusive<usize>,
    /// Where it was last seen, moved on since with the picture.
    bounds: Rect,
    /// Pixels a frame.
    velocity: Option<Point>,
    missed: usize,
    thumbnail: Option<Thumbnail>,
}

impl Track {
    /// What [`Tracker::update`] gives for it.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The first and the last frame in which it was seen, counted from 0.
    pub fn frames(&self) -> RangeInclusive<usize> {
        self.frames.clone()
    }

    /// The times of those, at this many frames a second.
    pub fn seconds(&self, frame_rate: f64) -> RangeInclusive<f64> {
        *self.frames.start() as f64 / frame_rate..=*self.frames.end() as f64 / frame_rate
    }
}

/// Gives each text in a video an id that stays with it while it moves.
///
/// ```
/// use scenetext::Region;
/// use scenetext::geometry::Rect;
/// use scenetext::output::Tracker;
///
/// let word = |left| Region::new(Rect::new(left, 40.0, 90.0, 30.0).into(), 0.9);
/// let mut tracker = Tracker::default();
/// assert_eq!(tracker.update(&[&word(10.0)]), [0]);
/// assert_eq!(tracker.update(&[&word(400.0), &word(25.0)]), [1, 0]);
/// ```
#[derive(Clone, Debug)]
pub struct Tracker {
    tracks: Vec<Track>,
    ended: Vec<Track>,
    frame: usize,
    next: u64,
    patience: usize,
    motion: Point,
    /// Whether the last frame showed the motion, or it is an earlier one's.
    measured: bool,
}

impl Default for Tracker {
    fn default() -> Self {
        Self {
            tracks: Vec::new(),
            ended: Vec::new(),
            frame: 0,
            next: 0,
            patience: 15,
            motion: Point::default(),
            measured: false,
        }
    }
}

fn are_alike(a: Rect, b: Rect) -> bool {
    let near = |a: f32, b: f32| (a - b).abs() <= 0.15 * a.max(b) + 2.0;
    near(a.width(), b.width()) && near(a.height(), b.height())
}

impl Tracker {
    /// Sets for how many frames a text can be missed and still keep its id. The default is 15.
    pub fn with_patience(self, frames: usize) -> Self {
        Self { patience: frames, ..self }
    }

    /// Takes the regions of the next frame, all of one level, and gives the id of each. Ids count
    /// up from 0 and are never used again. It goes by places alone.
    pub fn update(&mut self, regions: &[&Region]) -> Vec<u64> {
        self.advance(regions, None)
    }

    /// The same, but a text that takes the place of another in `frame`, as a subtitle does, gets a new id.
    pub fn update_with(&mut self, frame: &Image<'_>, regions: &[&Region]) -> Vec<u64> {
        self.advance(regions, Some(frame))
    }

    /// The tracks that may still go on. At the end of a video, these are the last to end.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    /// The tracks that the last update has given up, since they were missed for too long.
    pub fn ended(&self) -> &[Track] {
        &self.ended
    }

    fn advance(&mut self, regions: &[&Region], frame: Option<&Image<'_>>) -> Vec<u64> {
        let thumbnail =
            |region: &&Region| Some(Thumbnail::of(frame?, region.band.confined(frame?.bounds())?));
        let mut thumbnails: Vec<_> = regions.par_iter().with_min_len(16).map(thumbnail).collect();
        let seen: Vec<_> = regions.iter().map(|region| region.bounds()).collect();
        let index = RectIndex::new(seen.iter().copied());
        let motion = self.common_motion(&seen, &index);
        (self.motion, self.measured) = (motion.unwrap_or(self.motion), motion.is_some());

        // A text moves with the picture, or as it did before, or not at all, as a caption does.
        let mut pairs = Vec::new();
        for (t, track) in self.tracks.iter().enumerate() {
            for step in [self.motion, track.velocity.unwrap_or_default()] {
                let expected = track.bounds.moved(step);
                pairs.extend(
                    index
                        .touching(expected)
                        .into_iter()
                        .map(|i| (iou(&expected.into(), &seen[i].into()), t, i)),
                );
            }
        }
        let is_replaced = |track: &Track, i: usize| match (frame, &track.thumbnail, &thumbnails[i]) {
            (Some(frame), Some(old), Some(new))
                if track.velocity.is_none_or(|step| step.length() < STILL) =>
            {
                !old.is_still_in(frame, new, self.motion)
            }
            _ => false,
        };
        pairs.retain(|&(iou, t, i)| iou >= IOU_THRESHOLD && !is_replaced(&self.tracks[t], i));
        pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (mut ids, mut matches) = (vec![None; seen.len()], vec![None; self.tracks.len()]);
        for (_, t, i) in pairs {
            if ids[i].is_none() && matches[t].is_none() {
                (ids[i], matches[t]) = (Some(self.tracks[t].id), Some(seen[i]));
                let track = &mut self.tracks[t];
                (track.frames, track.thumbnail) = (*track.frames.start()..=self.frame, thumbnails[i].take());
            }
        }
        for (track, found) in self.tracks.iter_mut().zip(matches) {
            let expected = track.velocity.unwrap_or(self.motion);
            // An outline that has changed its size says little of how the text moved.
            if let Some(bounds) = found.filter(|&bounds| track.missed == 0 && are_alike(bounds, track.bounds))
            {
                let step = bounds.centre() - track.bounds.centre();
                track.velocity = Some(track.velocity.map_or(step, |before| before.lerp(step, 0.5)));
            }
            track.bounds = found.unwrap_or(track.bounds.moved(expected));
            track.missed = if found.is_some() { 0 } else { track.missed + 1 };
        }
        self.ended = self.tracks.extract_if(.., |track| track.missed > self.patience).collect();
        let frames = self.frame..=self.frame;
        self.frame += 1;
        let mut start = |i: usize| {
            let (frames, thumbnail) = (frames.clone(), thumbnails[i].take());
            self.tracks.push(Track {
                id: self.next,
                frames,
                bounds: seen[i],
                velocity: None,
                missed: 0,
                thumbnail,
            });
            self.next += 1;
            self.next - 1
        };
        ids.into_iter().enumerate().map(|(i, id)| id.unwrap_or_else(|| start(i))).collect()
    }

    /// How the picture as a whole moved into the last frame, and whether that is more than a guess.
    pub(super) fn motion(&self) -> (Point, bool) {
        (self.motion, self.measured)
    }

    /// The step that takes most texts of the last frame onto one of their own size.
    fn common_motion(&self, seen: &[Rect], index: &RectIndex) -> Option<Point> {
        let cell = |step: Point| [step.x, step.y].map(|at| (at / BIN).round() as i32);
        let (mut steps, mut votes) = (Vec::new(), HashMap::<_, u32>::new());
        for track in self.tracks.iter().filter(|track| track.missed == 0) {
            let near =
                index.touching(track.bounds.moved(self.motion).grown(JOLT)).into_iter().map(|i| seen[i]);
            let own = near
                .filter(|&other| are_alike(other, track.bounds))
                .map(|other| other.centre() - track.bounds.centre());
            steps.extend(own.filter(|&step| (step - self.motion).length() <= JOLT));
        }
        for [x, y] in steps.iter().map(|&step| cell(step)) {
            (0..9).for_each(|i| *votes.entry([x + i % 3 - 1, y + i / 3 - 1]).or_default() += 1);
        }
        // Of steps with equal votes, as in a table, the one that changes least.
        let merit = |step: &Point| votes[&cell(*step)] as f32 - (*step - self.motion).length() / JOLT;
        let best = steps.iter().copied().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
        steps.retain(|&step| (step - best).length() <= BIN);
        Some(steps.iter().fold(Point::default(), |sum, &step| sum + step) * (steps.len() as f32).recip())
    }
}
