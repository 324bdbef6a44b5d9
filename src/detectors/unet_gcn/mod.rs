//! A U-Net finds characters, and a graph network links them into words and lines.
//! `docs/unet-gcn.md` describes it.

mod chain;
mod components;
#[cfg(feature = "train")]
mod heat;
mod local;
mod map;
mod network;
#[cfg(feature = "train")]
mod training;

use ndarray::{Array3, Axis};
use rayon::prelude::*;

use self::components::{Character, STRIDE, characters};
use self::local::{FeatureMaps, Neighbours};
use self::network::Config;
use super::learned::{Loaded, learned_detector};
use super::sketch::{BLUE, GREEN, ORANGE, RED, Sketch};
use crate::net::{Feed, Network};
use crate::post::{connected, sigmoid};
use crate::{Cancel, Candidates, Error, Image, Needs, Options, Region, Result, Stage, Word};

const MIN_SCORE: f32 = 0.82;
/// The logits above which two characters are in one word, and in one line.
const LINKED: [f32; 2] = [0.0, -0.5];
/// Pivots that the graph network takes at a time, which bounds its memory.
const PIVOTS: usize = 512;

learned_detector! {
    /// A U-Net that finds characters, and a graph convolutional network that links them.
    ///
    /// It finds words and lines at any angle, straight or curved, and the characters of each word.
    UnetGcn(UnetScan), Config, "unet-gcn.safetensors"
}

impl UnetGcn {
    /// The same detector with plain geometry in the place of its graph network, to see what that adds.
    pub fn without_gcn(options: &Options) -> Result<Self> {
        Self::with_scan(options, |scan| UnetScan { gcn: None, ..scan })
    }

    /// The U-Net's raw maps, at half the size at which [`Pse::maps`](crate::Pse::maps) sees an image.
    /// `docs/unet-gcn.md` lists them.
    pub fn maps(&self, image: &Image<'_>) -> Result<Array3<f32>> {
        Ok(self.0.scan().unet.run(&self.0.overview(image).0)?.remove(0))
    }
}

struct UnetScan {
    unet: Box<dyn Network>,
    gcn: Option<Box<dyn Network>>,
}

impl From<Loaded<Config, 2>> for UnetScan {
    fn from(Loaded { networks: [unet, gcn], .. }: Loaded<Config, 2>) -> Self {
        Self { unet, gcn: Some(gcn) }
    }
}

/// The characters of a window, and what is thought of them.
struct Linked {
    characters: Vec<Character>,
    /// For each, the logit that it is one.
    real: Vec<f32>,
    /// For each and each of its neighbours, the logits that they share a word, and a line.
    links: Vec<Vec<(usize, [f32; 2])>>,
}

/// Logits of 2 where two characters are alike and side by side, and otherwise of -2.
fn by_geometry(pivot: &Character, other: &Character) -> [f32; 2] {
    let (offset, height) = (pivot.locate(other.centre), pivot.height.max(other.height));
    let gap = (offset.x.abs() - (pivot.width + other.width) / 2.0) / height;
    let in_row = offset.y.abs() < 0.35 * height && height < 1.6 * pivot.height.min(other.height);
    [0.17, 1.0].map(|widest| if in_row && gap < widest { 2.0 } else { -2.0 })
}

impl Linked {
    /// Those that character `i` is linked to at a level, by the mean of what each says of the other.
    fn linked_to(&self, i: usize, level: usize) -> Vec<usize> {
        let holds = |&(j, logits): &(usize, [f32; 2])| {
            let back = self.links[j]
                .iter()
                .find(|link| link.0 == i)
                .map_or(logits[level] - 1.0, |link| link.1[level]);
            ((logits[level] + back) / 2.0 > LINKED[level]).then_some(j)
        };
        self.links[i].iter().filter_map(holds).collect()
    }

    /// The groups of a level, found by breadth-first search (section 3.4 of the paper).
    fn groups(&self, level: usize) -> Vec<Word> {
        let word = |members: Vec<usize>| {
            let mut characters: Vec<_> = members.iter().map(|&i| self.characters[i]).collect();
            let (band, sure) = chain::outline(&mut characters);
            let score = sigmoid(members.iter().map(|&i| self.real[i]).sum::<f32>() / members.len() as f32);
            let spine = band.spine();
            let facing = |character: &Character| {
                Region::new(
                    Character { direction: spine.direction_near(character.centre), ..*character }.band(),
                    character.heat,
                )
            };
            Word::new(
                Region::new(band, score).with_direction_score(sure),
                characters.iter().map(facing).collect(),
            )
        };
        let groups = connected(self.characters.len(), |i| self.linked_to(i, level));
        groups.into_par_iter().with_min_len(16).map(word).collect()
    }
}

impl UnetScan {
    /// Also returns the maps.
    fn link(&self, window: &Image<'_>, cancel: &Cancel) -> Result<(Linked, Array3<f32>)> {
        let [maps, features] = self
            .unet
            .feed_until(Feed::Image(window), cancel)?
            .try_into()
            .map_err(|_| Error::Network("it must have two outputs".into()))?;
        let characters = characters(maps.view());
        let (neighbours, pivots): (_, Vec<_>) =
            (Neighbours::of(&characters), (0..characters.len()).collect());
        let (mut real, mut links) = (Vec::new(), Vec::new());
        if let Some(gcn) = &self.gcn {
            let feature_maps = FeatureMaps { maps: maps.view(), features: features.view() };
            let appearances = feature_maps.appearances(&characters);
            for pivots in pivots.chunks(PIVOTS) {
                cancel.check()?;
                let logits = gcn
                    .feed(Feed::Values(
                        feature_maps.graphs(&characters, &appearances, &neighbours, pivots).view(),
                    ))?
                    .remove(0);
                for (&pivot, logits) in pivots.iter().zip(logits.axis_iter(Axis(1))) {
                    real.push(logits[[2, 0]]);
                    links.push(
                        neighbours
                            .first(pivot)
                            .zip(1..)
                            .map(|(j, node)| (j, [logits[[0, node]], logits[[1, node]]]))
                            .collect(),
                    );
                }
            }
        } else {
            for (i, pivot) in characters.iter().enumerate() {
                real.push(12.0 * (pivot.heat - 0.45));
                links.push(neighbours.first(i).map(|j| (j, by_geometry(pivot, &characters[j]))).collect());
            }
        }
        Ok((Linked { characters, real, links }, maps))
    }

    fn stages(&self, window: &Image<'_>) -> Result<Vec<Stage>> {
        let (linked, maps) = self.link(window, &Cancel::default())?;
        let heat =
            Sketch::dimmed(window).glowing(maps.index_axis(Axis(0), map::HEAT).mapv(sigmoid).view(), STRIDE);
        let (mut boxes, mut graph) = (Sketch::dimmed(window), Sketch::dimmed(window));
        linked.characters.iter().for_each(|character| boxes.outline(&character.band(), ORANGE));
        for (level, colour) in [(None, RED), (Some(1), BLUE), (Some(0), GREEN)] {
            for (i, character) in linked.characters.iter().enumerate() {
                let others = level.map_or_else(
                    || linked.links[i].iter().map(|link| link.0).collect(),
                    |level| linked.linked_to(i, level),
                );
                others
                    .into_iter()
                    .for_each(|j| graph.line(character.centre, linked.characters[j].centre, colour));
            }
        }
        linked.characters.iter().for_each(|character| graph.ring(character.centre, 2.0, ORANGE));
        Ok(vec![heat.named("heat"), boxes.named("characters"), graph.named("graph")])
    }

    fn needs(&self) -> Needs {
        Needs::default().with_alignment(network::ALIGNMENT as u32).with_margin(32).with_min_score(MIN_SCORE)
    }

    fn candidates(&self, window: &Image<'_>, cancel: &Cancel) -> Result<Candidates> {
        let (linked, _) = self.link(window, cancel)?;
        let (words, lines) = rayon::join(|| linked.groups(0), || linked.groups(1));
        Ok(Candidates::new(words, lines.into_iter().map(|line| line.region).collect()))
    }
}
