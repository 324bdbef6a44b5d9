//! `unet-gcn` as something to train. The graph network learns from the characters that the U-Net
//! really finds, false ones and all.

use burn::tensor::Tensor;
use ndarray::{Array2, Array4, Axis};

use super::components::{Character, characters};
use super::heat::{self, Cell};
use super::local::{FeatureMaps, NODES, Neighbours, channels};
use super::map;
use super::network::{Config, GCN};
use crate::dataset::Truth;
use crate::detectors::backbone;
use crate::detectors::design::PART;
use crate::detectors::learning::targets::Targets;
use crate::detectors::learning::{Objective, losses};
use crate::geometry::{Bands, Rect};
use crate::net::{Backprop, read};
use crate::{Error, Image, Level, Result};

/// The most pivots from one crop, so that pages don't drown out signs.
const PIVOTS: usize = 64;

/// What a character is part of at one level.
#[derive(Clone, Copy, PartialEq)]
enum Instance {
    Unknown,
    Nothing,
    Text(usize),
}

fn instances(truth: &Truth, level: Level, characters: &[Character]) -> Vec<Instance> {
    let marks: Vec<_> = truth.at(level).collect();
    let bands = Bands::new(marks.iter().map(|mark| mark.band.clone()).collect());
    let instance = |character: &Character| {
        let around = bands.around(character.centre);
        // Where labels overlap, it is in the one whose middle line it is nearest to.
        let aside = |&i: &usize| bands[i].spine().locate(character.centre).y.abs() / bands[i].height();
        let known = around
            .iter()
            .copied()
            .filter(|&i| marks[i].is_legible())
            .min_by(|a, b| aside(a).total_cmp(&aside(b)));
        match known {
            Some(i) if (0.4..2.5).contains(&(character.height / bands[i].height())) => Instance::Text(i),
            None if !around.is_empty() => Instance::Unknown,
            _ => Instance::Nothing,
        }
    };
    characters.iter().map(instance).collect()
}

/// The graph network's inputs and what it should say of them.
#[derive(Default)]
struct GraphTargets {
    graphs: Vec<f32>,
    /// For each of its three outputs, a value for every node: the target, and whether it counts.
    wanted: [Vec<(f32, f32)>; 3],
}

impl GraphTargets {
    fn add(
        &mut self,
        backprop: &mut Backprop<'_>,
        feature_maps: FeatureMaps<'_>,
        characters: &[Character],
        truth: &Truth,
    ) {
        let instances = [Level::Word, Level::Line].map(|level| instances(truth, level, characters));
        // At a crop's edge the U-Net sees only part of a character.
        let inside = Rect::new(
            0.0,
            0.0,
            2.0 * feature_maps.maps.dim().2 as f32,
            2.0 * feature_maps.maps.dim().1 as f32,
        )
        .grown(-4.0);
        let mut pivots: Vec<_> = (0..characters.len())
            .filter(|&i| instances[0][i] != Instance::Unknown && inside.contains(characters[i].centre))
            .collect();
        backprop.rng.shuffle(&mut pivots);
        pivots.truncate(PIVOTS);
        let neighbours = Neighbours::of(characters);
        self.graphs.extend(feature_maps.graphs(
            characters,
            &feature_maps.appearances(characters),
            &neighbours,
            &pivots,
        ));
        for pivot in pivots {
            let mut rows = [[(0.0, 0.0); NODES]; 3];
            rows[2][0] = (f32::from(instances[0][pivot] != Instance::Nothing), 1.0);
            for (level, instances) in instances.iter().enumerate() {
                for (other, node) in neighbours.first(pivot).zip(1..) {
                    rows[level][node] = match (instances[pivot], instances[other]) {
                        (Instance::Unknown, _)
                        | (_, Instance::Unknown)
                        | (Instance::Nothing, Instance::Nothing) => (0.0, 0.0),
                        (a, b) => (f32::from(a == b), 0.5),
                    };
                }
            }
            self.wanted.iter_mut().zip(rows).for_each(|(wanted, row)| wanted.extend(row));
        }
    }

    fn loss(self, backprop: &mut Backprop<'_>, channels: usize, crops: usize) -> Result<Tensor<1>> {
        let pivots = self.graphs.len() / (NODES * channels);
        if pivots == 0 {
            return Ok(backprop.constant(vec![0.0], [1]));
        }
        let logits = backprop.feed(GCN, backprop.constant(self.graphs, [pivots, NODES, channels]))?;
        Ok(losses::entropy(backprop, logits, self.wanted.concat())? / (pivots + 8 * crops) as f32)
    }
}

fn unet_loss(
    backprop: &Backprop<'_>,
    maps: Tensor<4>,
    cells: &[Array2<Cell>],
    truths: &[Truth],
) -> Result<Tensor<1>> {
    let [images, _, rows, columns] = maps.dims();
    let heats = |i: usize| cells[i].iter().map(|cell| (cell.heat, f32::from(!cell.unknown))).unzip();
    let heat = losses::dice_and_entropy(backprop, maps.clone().narrow(1, map::HEAT, 1), |i| {
        (heats(i), (images as f32).recip())
    })?;
    let targets: Vec<_> = truths.iter().map(|truth| Targets::new(truth, 2 * rows, 2)).collect();
    let kernels = losses::smallest_kernels(backprop, maps.clone().narrow(1, map::KERNELS, 2), &targets)?;

    // Sizes and directions count as far as a cell is hot.
    let (mut wanted, mut weights) = (Vec::new(), Vec::new());
    for cells in cells {
        let fraction = 1.0 / ((cells.iter().map(|cell| cell.heat).sum::<f32>() + 20.0) * images as f32);
        for (channel, weight) in [0.5, 0.25, 0.2, 0.2].into_iter().enumerate() {
            let value = |cell: &Cell| {
                cell.size
                    .get(channel)
                    .copied()
                    .or_else(|| Some(<[f32; 2]>::from(cell.direction?)[channel - 2]))
            };
            wanted.extend(cells.iter().map(|cell| value(cell).unwrap_or(0.0)));
            weights
                .extend(cells.iter().map(|cell| value(cell).map_or(0.0, |_| weight * fraction * cell.heat)));
        }
    }
    let shape = [images, 4, rows, columns];
    let (errors, weights) =
        (maps.narrow(1, map::SIZE, 4) - backprop.constant(wanted, shape), backprop.constant(weights, shape));
    let errors = Tensor::cat(vec![errors.clone().narrow(1, 0, 2).abs(), errors.narrow(1, 2, 2).square()], 1);
    Ok(heat + kernels * 0.6 + (errors * weights).sum())
}

impl Objective for Config {
    fn adjust_start(&self, name: &str, values: &mut [f32]) {
        if name == "out.bias" {
            [map::HEAT, map::KERNELS, map::KERNELS + 1].into_iter().for_each(|logit| values[logit] = -3.0);
        }
        backbone::adjust_start(name, values);
    }

    fn loss(&self, backprop: &mut Backprop<'_>, crops: &[Image<'_>], truths: &[Truth]) -> Result<Tensor<1>> {
        let outputs: [_; 2] = backprop.run(PART, crops)?.try_into().expect("the U-Net has two outputs");
        let on_host = |x: &Tensor<4>| {
            Array4::from_shape_vec(x.dims(), read(x.clone().inner())?)
                .map_err(|error| Error::Network(error.to_string()))
        };
        let (maps, features) = (on_host(&outputs[0])?, on_host(&outputs[1])?);
        let (mut graph_targets, mut cells) = (GraphTargets::default(), Vec::new());
        for (i, truth) in truths.iter().enumerate() {
            let feature_maps =
                FeatureMaps { maps: maps.index_axis(Axis(0), i), features: features.index_axis(Axis(0), i) };
            let characters = characters(feature_maps.maps);
            graph_targets.add(backprop, feature_maps, &characters, truth);
            cells.extend(
                backprop.learns(PART).then(|| heat::targets(truth, crops[i].width as usize, &characters)),
            );
        }
        let [maps, _] = outputs;
        let of_unet = if cells.is_empty() {
            backprop.constant(vec![0.0], [1])
        } else {
            unet_loss(backprop, maps, &cells, truths)?
        };
        Ok(of_unet + graph_targets.loss(backprop, channels(features.dim().1), crops.len())?)
    }
}
