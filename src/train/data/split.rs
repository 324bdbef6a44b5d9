//! Which pictures are trained on, and by which the best weights are chosen.

use rayon::prelude::*;

use super::corpus::Corpus;
use crate::net::Rng;
use crate::train::Settings;
use crate::{Detector, Error, Result};

/// No more are held out, so that checks stay a small part of a run.
const MOST_HELD_OUT: usize = 100;
/// With fewer corrected pictures, none can be spared.
const FEW: usize = 10;
/// The most that uncorrected pictures count for together, against 1 for the rest. They repeat the
/// very mistakes that were corrected in the others.
const UNCORRECTED: f64 = 0.05;

pub(super) struct Split {
    /// The entries to train on, each with the sum of the weights up to it.
    pub(super) trained: Vec<(usize, f64)>,
    /// The entries that checks are made on.
    pub(super) scored: Vec<usize>,
    pub(super) notes: Vec<String>,
}

/// Those of `entries` whose labels are just what `start` finds, as pre-labelling leaves them. On
/// those it scores 100, and nothing could beat it.
fn uncorrected(corpus: &Corpus, entries: &[usize], start: &dyn Detector) -> Result<Vec<usize>> {
    const SAMPLE: usize = 24;
    let among = |step: usize| -> Result<Vec<usize>> {
        let own = |&i: &usize| Ok(corpus.is_labelled_by(i, start)?.then_some(i));
        let results: Vec<_> = entries.par_iter().step_by(step).map(own).collect();
        results.into_iter().filter_map(Result::transpose).collect()
    };
    let step = entries.len().div_ceil(SAMPLE).max(1);
    let sample = among(step)?;
    if sample.is_empty() || step == 1 { Ok(sample) } else { among(1) }
}

impl Split {
    /// `start` has the weights that the run tunes, and `earlier` the checksums of the pictures that
    /// it has held out so far.
    pub(super) fn new(
        corpus: &Corpus,
        settings: &Settings,
        start: Option<&dyn Detector>,
        earlier: &[u32],
    ) -> Result<Self> {
        let is_val = |&i: &usize| corpus.entries[i].sources().any(|source| source >= settings.labels.len());
        let (mut scored, mut trained): (Vec<_>, Vec<_>) = (0..corpus.entries.len()).partition(is_val);
        let mut copied =
            start.map(|start| uncorrected(corpus, &trained, start)).transpose()?.unwrap_or_default();
        let mut notes = Vec::new();
        if !copied.is_empty() {
            let (count, all) = (copied.len(), trained.len());
            let advice = if count == all {
                "so there is nothing to learn: correct some"
            } else {
                "and count for little"
            };
            notes.push(format!(
                "the labels of {count} of {all} pictures are just what the first weights find, {advice}"
            ));
            copied.retain(|_| count < all);
        }
        trained.retain(|i| copied.binary_search(i).is_err());
        if settings.val.is_empty() && trained.len() > 1 {
            Rng::new([settings.seed.into()]).shuffle(&mut trained);
            if !earlier.is_empty() {
                // Any other picture may have been trained on already.
                (scored, trained) =
                    trained.into_iter().partition(|&i| earlier.contains(&corpus.entries[i].checksum()));
            }
            if scored.is_empty() && (copied.is_empty() || trained.len() >= FEW) {
                let count = (settings.hold_out * trained.len() as f64).ceil() as usize;
                scored = trained.split_off(trained.len() - count.min(MOST_HELD_OUT).min(trained.len() - 1));
            }
        }
        if trained.is_empty() {
            return Err(Error::InvalidOption(
                "every picture is among the held-out ones, so none is left to train on".into(),
            ));
        }
        if scored.is_empty() {
            scored = trained.iter().copied().take(MOST_HELD_OUT).collect();
            notes.push("no picture is held out, so the scores are of pictures that are trained on".into());
        } else {
            notes.push(format!(
                "pictures to train on: {}, held out: {}",
                trained.len() + copied.len(),
                scored.len()
            ));
        }
        let weight = |i: &usize| {
            corpus.entries[*i].sources().map(|source| settings.labels[source].weight).fold(0.0, f64::max)
        };
        let [own, others] = [&trained, &copied].map(|entries| entries.iter().map(weight).sum::<f64>());
        let factor = (UNCORRECTED * own / others).min(1.0);
        let weights =
            trained.iter().map(|i| (*i, weight(i))).chain(copied.iter().map(|i| (*i, factor * weight(i))));
        let cumulative = weights.scan(0.0, |total, (i, weight)| {
            *total += weight;
            Some((i, *total))
        });
        Ok(Self { trained: cumulative.collect(), scored, notes })
    }
}
