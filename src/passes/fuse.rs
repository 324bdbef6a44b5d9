//! Makes one set of candidates of those that looks at several scales found.
//!
//! Every look that had a candidate in view has a vote on its score, and is trusted as far as the
//! text's height in that look suits the scan. Of the candidates for one piece of text, the one that
//! was seen best gives the outline.

use super::bars::are_bars;
use super::frame;
use super::look::Seen;
use super::seams::{EDGE, clearance};
use crate::geometry::{Rect, RectIndex};
use crate::sorting::SortByFloat;
use crate::{Candidates, Image, Needs, Word, parallel};

/// The weight of another look's vote, against that of the look that found the candidate.
const SECOND_OPINION: f32 = 0.3;
/// A candidate is a duplicate if better ones cover this share of it.
const DUPLICATE: f32 = 0.25;
/// Text whose heights differ by more than this factor is not the same text.
pub(super) const SAME_SIZE: f32 = 2.5;
/// Certain text that is this many times lower than a candidate that it lies in is text of its own.
const NESTED: f32 = 5.0;
/// Text is large from this multiple of the scan's least height.
pub(super) const LARGE_HEIGHT: f32 = 6.0;
/// This many small words beside something large are the labels of a figure.
pub(super) const LABELS: usize = 3;
/// A score that leaves no doubt.
pub(super) const CERTAIN: f32 = 0.9;

struct Entry<'a> {
    word: &'a Word,
    look: usize,
    height: f32,
    area: f32,
}

/// A candidate of another look that overlaps.
struct Rival {
    entry: usize,
    /// The share of the candidate that lies in the rival.
    share: f32,
}

/// All that is known of an image.
#[derive(Clone, Copy)]
pub(super) struct Evidence<'a> {
    pub(super) seen: &'a [Seen],
    pub(super) image: &'a Image<'a>,
    pub(super) needs: &'a Needs,
    /// Whether its ground is plain.
    pub(super) plain: bool,
}

/// A candidate, once the looks have voted on it.
pub(super) struct Verdict {
    pub(super) score: f32,
    pub(super) height: f32,
    pub(super) area: f32,
}

/// Which candidates take part. One that does not can't displace another.
type Admit<'a> = &'a (dyn Fn(Verdict) -> bool + Sync);

struct Fusion<'a> {
    seen: &'a [Seen],
    looks: &'a RectIndex,
    image: &'a Image<'a>,
    frame: Rect,
    needs: &'a Needs,
    plain: bool,
    entries: Vec<Entry<'a>>,
}

impl Evidence<'_> {
    pub(super) fn fuse(self, min_score: f32, admit: Admit<'_>) -> Candidates {
        let Self { seen, image, needs, plain } = self;
        let looks = &RectIndex::new(seen.iter().map(|seen| seen.look.area));
        let level = |level: usize| {
            let entries = seen.iter().enumerate().flat_map(|(look, seen)| {
                seen.found[level].iter().map(move |word| {
                    // A lone, narrow letter is easier to see than its width says, but not by much.
                    let height = word.band.height().min(2.0 * word.band.length());
                    Entry { word, look, height, area: word.band.area() }
                })
            });
            Fusion { seen, looks, image, frame: frame(image), needs, plain, entries: entries.collect() }
                .survivors(min_score, admit)
        };
        let (words, lines) = rayon::join(|| level(0), || level(1));
        Candidates { words, lines: lines.into_iter().map(|line| line.region).collect() }
    }
}

fn odds(score: f32) -> f32 {
    let score = score.clamp(1e-3, 1.0 - 1e-3);
    score / (1.0 - score)
}

impl Fusion<'_> {
    fn survivors(&self, min_score: f32, admit: Admit<'_>) -> Vec<Word> {
        let entries = &self.entries;
        let index = RectIndex::new(entries.iter().map(|entry| entry.word.bounds()));
        let judge = |entry| {
            let rivals = self.rivals(entry, &index);
            (self.vote(entry, &rivals), rivals)
        };
        let (scores, rivals): (Vec<_>, Vec<_>) = parallel::map(entries, 32, judge).into_iter().unzip();

        let single = (0..entries.len()).filter(|&i| {
            let (entry, score) = (&entries[i], scores[i]);
            admit(Verdict { score, height: entry.height, area: entry.area })
                && !self.is_several_rows(entry, &rivals[i])
                && !(self.plain && score < CERTAIN && self.is_figure(entry, score >= min_score, &rivals[i]))
        });
        let mut order: Vec<_> =
            single.map(|i| (scores[i] >= min_score, self.merit(&entries[i]), i)).collect();
        order.sort_by_float(|entry| -entry.1);
        order.sort_by_float(|entry| f32::from(!entry.0));
        let mut kept = vec![false; entries.len()];
        for (sure, _, i) in order {
            // Small print can lie on or in a huge letter.
            let competes = |rival: &&Rival| {
                let (small, large) = if entries[i].height < entries[rival.entry].height {
                    (i, rival.entry)
                } else {
                    (rival.entry, i)
                };
                scores[small] < CERTAIN || entries[large].height < NESTED * entries[small].height
            };
            let standing: Vec<_> =
                rivals[i].iter().filter(|rival| kept[rival.entry]).filter(competes).collect();
            let inside = standing
                .iter()
                .filter(|rival| rival.share * entries[i].area > 0.6 * entries[rival.entry].area);
            let scraps: Vec<_> = inside.map(|rival| rival.entry).collect();
            if standing.iter().map(|rival| rival.share).sum::<f32>() < DUPLICATE
                && (sure || scraps.is_empty())
            {
                scraps.into_iter().for_each(|scrap| kept[scrap] = false);
                kept[i] = true;
            }
        }
        let scored = |i: usize| {
            let mut word = entries[i].word.clone();
            word.region.score = scores[i];
            word
        };
        (0..entries.len()).filter(|&i| kept[i]).map(scored).collect()
    }

    /// In the order of their looks.
    fn rivals(&self, entry: &Entry<'_>, index: &RectIndex) -> Vec<Rival> {
        let share = |other: &Entry<'_>| {
            // Sampled on the smaller of the two, which the larger one's samples could miss.
            let (own, theirs) = (&entry.word.band, &other.word.band);
            if entry.area <= other.area {
                own.share_in(theirs)
            } else {
                theirs.share_in(own) * other.area / entry.area
            }
        };
        let others =
            index.touching(entry.word.bounds()).into_iter().filter(|&i| self.entries[i].look != entry.look);
        others
            .map(|i| Rival { entry: i, share: share(&self.entries[i]) })
            .filter(|rival| rival.share > 0.0)
            .collect()
    }

    /// Whether a candidate may go on beyond the edge of a look.
    fn is_cut(&self, look: usize, entry: &Entry<'_>) -> bool {
        let look = self.seen[look].look;
        !look.alone && clearance(entry.word.bounds(), look.area, self.frame) * look.scale < EDGE
    }

    /// From 0 to 1: how well a look could see a candidate's text.
    fn trust(&self, look: usize, entry: &Entry<'_>) -> f32 {
        let (height, heights) = (entry.height * self.seen[look].look.scale, &self.needs.heights);
        let ramp =
            |value: f32, none: f32, full: f32| ((value / none).ln() / (full / none).ln()).clamp(0.01, 1.0);
        let suits = ramp(height / heights.start(), 0.8, 4.0) * ramp(height / heights.end(), 2.0, 0.7);
        if self.is_cut(look, entry) { suits * 0.05 } else { suits }
    }

    /// The mean of the scores that the looks give to a candidate's place, weighted by trust.
    fn vote(&self, entry: &Entry<'_>, rivals: &[Rival]) -> f32 {
        let own = self.trust(entry.look, entry);
        let (mut sum, mut total) = (own * entry.word.score, own);
        let centre = Rect::around([self.frame.nearest(entry.word.band.centre())]);
        for look in self.looks.touching(centre).into_iter().filter(|&look| look != entry.look) {
            let (mut score, mut share) = (0.0, 0.0_f32);
            for rival in rivals {
                let other = &self.entries[rival.entry];
                if other.look == look
                    && other.height.max(entry.height) < SAME_SIZE * other.height.min(entry.height)
                {
                    (score, share) = (score + rival.share * other.word.score, share + rival.share);
                }
            }
            let weight = SECOND_OPINION * self.trust(look, entry);
            // Outlines differ a little, so covering most of the candidate is full agreement.
            (sum, total) = (sum + weight * score / share.max(0.6), total + weight);
        }
        // Enlarging adds no detail: what has few pixels in the image itself is more often a smudge.
        // On a plain ground there are fewer of those.
        let sure = if self.seen[entry.look].look.alone { 1.2 } else { 1.5 } * self.needs.heights.start();
        let odds = odds(sum / total) * (entry.height / sure).min(1.0).powi(2);
        odds / (1.0 + odds)
    }

    /// How good a candidate's outline is likely to be.
    fn merit(&self, entry: &Entry<'_>) -> f32 {
        let best_height = (self.needs.heights.start() * self.needs.heights.end()).sqrt();
        let misfit = (entry.height * self.seen[entry.look].look.scale / best_height).ln().abs();
        // A long word scores about as well as its pieces do, and is more often right.
        let length = (entry.word.band.length() / entry.height).ln();
        let cut = if self.is_cut(entry.look, entry) { 10.0 } else { 0.0 };
        odds(entry.word.score).ln() - 2.0 * misfit + 0.3 * length - cut
    }

    /// Whether a candidate that is short of certain, on a plain ground, is a chart or a diagram. Its labels
    /// give it away, since a letter that has words all over it is seen without doubt, or else its bars do.
    /// Those are looked for only if it `counts` by its score.
    fn is_figure(&self, entry: &Entry<'_>, counts: bool, rivals: &[Rival]) -> bool {
        let is_label = |rival: &&Rival| {
            let other = &self.entries[rival.entry];
            other.word.score > CERTAIN && NESTED * other.height < entry.height
        };
        let is_large = entry.height > LARGE_HEIGHT * self.needs.heights.start();
        rivals.iter().filter(is_label).count() >= LABELS
            || (counts && is_large && are_bars(self.image, entry.word.bounds()))
    }

    /// Whether another look shows a candidate to be two rows run together, or a whole block of
    /// smaller print that looks like a word from afar.
    fn is_several_rows(&self, entry: &Entry<'_>, rivals: &[Rival]) -> bool {
        // The looks at a page's ink are one between them.
        let look = |rival: &Rival| Some(self.entries[rival.entry].look).filter(|&i| !self.seen[i].look.alone);
        let mut by_look = rivals.chunk_by(|a, b| look(a) == look(b));
        by_look.any(|rivals| {
            let filled_by = |height: f32, count: usize, share: f32| {
                let lower = rivals.iter().filter(|rival| {
                    let other = &self.entries[rival.entry];
                    other.word.score > CERTAIN && other.height < height * entry.height
                });
                lower.clone().count() >= count && lower.map(|rival| rival.share).sum::<f32>() > share
            };
            filled_by(0.7, 2, 0.7) || filled_by(SAME_SIZE.recip(), 4, 0.05)
        })
    }
}
