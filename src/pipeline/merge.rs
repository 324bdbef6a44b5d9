//! Makes one set of candidates of those that views at several scales found.
//!
//! Every view that had a candidate's place in it has a vote on its score, and is trusted as far as the
//! text's height in that view suits the scan. Non-maximum suppression then keeps the best outline.

use rayon::prelude::*;

use super::view::{EDGE, Scanned};
use crate::geometry::{Rect, RectIndex, suppress};
use crate::{Candidates, Image, Needs, Word};

/// The weight of another view's vote, against that of the view that found the candidate.
const SECOND_OPINION: f32 = 0.3;
/// A candidate is a duplicate if better ones cover this fraction of it.
const DUPLICATE: f32 = 0.25;
/// Text whose heights differ by more than this factor is not the same text.
pub(super) const SAME_SIZE: f32 = 2.5;
/// A score that leaves no doubt.
const CERTAIN: f32 = 0.9;
/// Under this multiple of the scan's least height, in the image's own pixels, a candidate scores less.
const SMUDGE: f32 = 1.35;
/// What an outline loses in merit for each factor of e by which its text is off the best height.
const MISFIT: f32 = 2.0;
/// And what it loses if it may be cut by its view's edge.
const CUT: f32 = 10.0;
/// This many certain, small words on a candidate make it a figure or a block of print.
const LABELS: usize = 3;
/// If it is certain itself, they must also cover this fraction of it.
const BLOCK: f32 = 0.05;

struct Entry<'a> {
    word: &'a Word,
    view: usize,
    height: f32,
    area: f32,
}

/// A candidate of another view that overlaps, and the fraction of this one that lies in it.
type Rival = (usize, f32);

/// The candidates of one level.
struct Merger<'a> {
    scanned: &'a [Scanned],
    views: &'a RectIndex,
    image: &'a Image<'a>,
    needs: &'a Needs,
    entries: Vec<Entry<'a>>,
}

/// `admit` is given a candidate and its score after the vote. One that it refuses can't displace another.
pub(super) fn merge(
    image: &Image<'_>,
    needs: &Needs,
    scanned: &[Scanned],
    min_score: f32,
    admit: impl Fn(&Word, f32) -> bool + Sync,
) -> Candidates {
    let views = &RectIndex::new(scanned.iter().map(|scanned| scanned.view.area));
    let level = |level: usize| {
        let entries = scanned.iter().enumerate().flat_map(|(view, scanned)| {
            scanned.found[level].iter().map(move |word| Entry {
                word,
                view,
                height: apparent_height(word),
                area: word.band.area(),
            })
        });
        Merger { scanned, views, image, needs, entries: entries.collect() }.survivors(min_score, &admit)
    };
    let (words, lines) = rayon::join(|| level(0), || level(1));
    Candidates { words, lines: lines.into_iter().map(|line| line.region).collect() }
}

/// A lone, narrow letter is easier to see than its width says, but not by much.
pub(super) fn apparent_height(word: &Word) -> f32 {
    word.band.height().min(2.0 * word.band.length())
}

fn odds(score: f32) -> f32 {
    let score = score.clamp(1e-3, 1.0 - 1e-3);
    score / (1.0 - score)
}

impl Merger<'_> {
    fn survivors(&self, min_score: f32, admit: impl Fn(&Word, f32) -> bool) -> Vec<Word> {
        let entries = &self.entries;
        let index = RectIndex::new(entries.iter().map(|entry| entry.word.bounds()));
        let judge = |entry| {
            let rivals = self.rivals(entry, &index);
            ((self.vote(entry, &rivals), self.merit(entry)), rivals)
        };
        let ((scores, merits), rivals): ((Vec<_>, Vec<_>), Vec<_>) =
            entries.par_iter().with_min_len(32).map(judge).unzip();
        let is_text = |&i: &usize| {
            admit(entries[i].word, scores[i]) && !self.is_block(&entries[i], scores[i], &rivals[i])
        };
        let mut order: Vec<_> = (0..entries.len()).filter(is_text).collect();
        // Doubtful candidates never displace those that will be reported.
        let sure = |i: usize| scores[i] >= min_score;
        order.sort_by(|&a, &b| sure(b).cmp(&sure(a)).then(merits[b].total_cmp(&merits[a])));

        let is_duplicate = |at: usize, kept: &[usize]| {
            let standing =
                rivals[order[at]].iter().filter(|rival| kept.iter().any(|&at| order[at] == rival.0));
            standing.map(|rival| rival.1).sum::<f32>() >= DUPLICATE
        };
        let scored = |at: usize| {
            let mut word = entries[order[at]].word.clone();
            word.region.score = scores[order[at]];
            word
        };
        let bounds: Vec<_> = order.iter().map(|&i| entries[i].word.bounds()).collect();
        suppress(&bounds, is_duplicate).into_iter().map(scored).collect()
    }

    fn rivals(&self, entry: &Entry<'_>, index: &RectIndex) -> Vec<Rival> {
        let inside = |other: &Entry<'_>| {
            // Sampled on the smaller of the two, which the larger one's samples could miss.
            let (own, theirs) = (&entry.word.band, &other.word.band);
            if entry.area <= other.area { own.ioa(theirs) } else { theirs.ioa(own) * other.area / entry.area }
        };
        let others =
            index.touching(entry.word.bounds()).into_iter().filter(|&i| self.entries[i].view != entry.view);
        others.map(|i| (i, inside(&self.entries[i]))).filter(|rival| rival.1 > 0.0).collect()
    }

    /// Whether a candidate may go on beyond the edge of a view.
    fn is_cut(&self, view: usize, entry: &Entry<'_>) -> bool {
        let view = self.scanned[view].view;
        !view.isolated && view.clearance(entry.word.bounds(), self.image.bounds()) < EDGE
    }

    /// From 0 to 1: how well a view could show a candidate's text.
    fn trust(&self, view: usize, entry: &Entry<'_>) -> f32 {
        let (height, heights) = (entry.height * self.scanned[view].view.scale, &self.needs.heights);
        let ramp =
            |value: f32, none: f32, full: f32| ((value / none).ln() / (full / none).ln()).clamp(0.01, 1.0);
        let suits = ramp(height / heights.start(), 0.8, 4.0) * ramp(height / heights.end(), 2.0, 0.7);
        if self.is_cut(view, entry) { suits * 0.05 } else { suits }
    }

    /// The mean of the scores that the views give to a candidate's place, weighted by trust.
    fn vote(&self, entry: &Entry<'_>, rivals: &[Rival]) -> f32 {
        let own = self.trust(entry.view, entry);
        let (mut sum, mut total) = (own * entry.word.score, own);
        let centre = Rect::around([self.image.bounds().nearest(entry.word.band.centre())]);
        for view in self.views.touching(centre).into_iter().filter(|&view| view != entry.view) {
            let (mut score, mut covered) = (0.0, 0.0_f32);
            for (other, inside) in rivals.iter().map(|&(i, inside)| (&self.entries[i], inside)) {
                if other.view == view
                    && other.height.max(entry.height) < SAME_SIZE * other.height.min(entry.height)
                {
                    (score, covered) = (score + inside * other.word.score, covered + inside);
                }
            }
            let weight = SECOND_OPINION * self.trust(view, entry);
            // Outlines differ a little, so covering most of the candidate is full agreement.
            (sum, total) = (sum + weight * score / covered.max(0.6), total + weight);
        }
        // Enlarging adds no detail: what has few pixels in the image itself is more often a smudge.
        let odds =
            odds(sum / total) * (entry.height / (SMUDGE * self.needs.heights.start())).min(1.0).powi(2);
        odds / (1.0 + odds)
    }

    /// How good a candidate's outline is likely to be.
    fn merit(&self, entry: &Entry<'_>) -> f32 {
        let best_height = (self.needs.heights.start() * self.needs.heights.end()).sqrt();
        let misfit = (entry.height * self.scanned[entry.view].view.scale / best_height).ln().abs();
        let cut = if self.is_cut(entry.view, entry) { CUT } else { 0.0 };
        odds(entry.word.score).ln() - MISFIT * misfit - cut
    }

    /// Whether a candidate is a chart or a block of smaller print, which looks like a word from afar.
    fn is_block(&self, entry: &Entry<'_>, score: f32, rivals: &[Rival]) -> bool {
        let labels = rivals.iter().filter(|rival| {
            let other = &self.entries[rival.0];
            other.word.score > CERTAIN && SAME_SIZE * other.height < entry.height
        });
        labels.clone().count() >= LABELS
            && (score < CERTAIN || labels.map(|rival| rival.1).sum::<f32>() > BLOCK)
    }
}
