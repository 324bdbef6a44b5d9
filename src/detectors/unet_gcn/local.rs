//! The local graph around each character, as the graph network takes it (sections 3.2 and 3.3 of
//! the paper).

use ndarray::{Array3, ArrayView3, ArrayViewMut2};
use petgraph::graph::{DiGraph, NodeIndex};
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use super::components::{Character, STRIDE};
use super::map;
use crate::geometry::{Bilinear, Point};

/// A pivot's neighbours, and how many more each of those brings.
pub(super) const FIRST: usize = 4;
const SECOND: usize = 2;
pub(super) const NODES: usize = 1 + FIRST + FIRST * SECOND;
/// The channels that a node's row of the adjacency matrix is given: a whole vector.
pub(super) const ADJACENCY: usize = 16;

/// Where RRoI-align samples a character, in fractions of its width and its height.
const BINS: [[f32; 2]; 6] = [[-0.5, -0.2], [0.0, -0.2], [0.5, -0.2], [-0.5, 0.2], [0.0, 0.2], [0.5, 0.2]];
/// The measures of a node against its pivot, and the octaves of sines and cosines of each.
const MEASURES: usize = 7;
const OCTAVES: usize = 4;
/// What the maps say of a character, and of the way from the pivot to it.
const OWN: usize = 4;
const WAY: usize = 4;

/// The channels of a node, for a U-Net with this many `features`.
pub(super) fn channels(features: usize) -> usize {
    ADJACENCY + BINS.len() * features + OWN + WAY + 2 * OCTAVES * MEASURES
}

/// An edge from each character to each of its first neighbours.
pub(super) struct Neighbours(DiGraph<(), ()>);

impl Neighbours {
    /// The nearest two ahead of each character and the nearest two behind it, where distance across
    /// the text counts for more. By plain distance, the rows above and below would crowd out the
    /// next word.
    pub(super) fn of(characters: &[Character]) -> Self {
        const CONSIDERED: usize = 20;
        const ACROSS: f32 = 2.5;
        /// In text heights.
        const FARTHEST: f32 = 4.0;
        let points = characters
            .iter()
            .enumerate()
            .map(|(i, character)| GeomWithData::new(<[f32; 2]>::from(character.centre), i));
        let tree = RTree::bulk_load(points.collect());
        let nearest = |(i, pivot): (usize, &Character)| {
            let others = tree
                .nearest_neighbor_iter(pivot.centre.into())
                .map(|point| point.data)
                .take(CONSIDERED)
                .filter(|&j| j != i);
            let measured = |j: usize| {
                let offset = pivot.locate(characters[j].centre) * pivot.height.recip();
                (
                    offset.x.hypot(ACROSS * offset.y) + (characters[j].height / pivot.height).ln().abs(),
                    offset.x > 0.0,
                    j,
                )
            };
            let mut others: Vec<_> = others.map(measured).filter(|other| other.0 < FARTHEST).collect();
            others.sort_by(|a, b| a.0.total_cmp(&b.0));
            let mut taken = [0; 2];
            let (near, rest): (Vec<_>, Vec<_>) = others.into_iter().partition(|&(_, ahead, _)| {
                taken[usize::from(ahead)] += 1;
                taken[usize::from(ahead)] <= FIRST / 2
            });
            near.into_iter().chain(rest).take(FIRST).map(|(.., j)| j).collect::<Vec<_>>()
        };
        let mut graph = DiGraph::new();
        let nodes: Vec<_> = characters.iter().map(|_| graph.add_node(())).collect();
        let lists: Vec<_> = characters.par_iter().enumerate().with_min_len(128).map(nearest).collect();
        for (&node, list) in nodes.iter().zip(lists) {
            // petgraph lists the last edge first.
            graph.extend_with_edges(list.into_iter().rev().map(|j| (node, nodes[j])));
        }
        Self(graph)
    }

    /// Nearest first. They are nodes 1 and on of the pivot's local graph.
    pub(super) fn first(&self, pivot: usize) -> impl Iterator<Item = usize> {
        self.0.neighbors(NodeIndex::new(pivot)).map(NodeIndex::index)
    }

    fn members(&self, pivot: usize) -> Vec<usize> {
        let mut members: Vec<_> = [pivot].into_iter().chain(self.first(pivot)).collect();
        for first in self.first(pivot) {
            let more: Vec<_> =
                self.first(first).filter(|second| !members.contains(second)).take(SECOND).collect();
            members.extend(more);
        }
        members
    }

    /// Writes the normalised adjacency matrix, D^-½ A D^-½ (equations 6 and 7 of the paper).
    fn adjacency(&self, members: &[usize], mut nodes: ArrayViewMut2<'_, f32>) {
        let mut degrees = [0.0_f32; NODES];
        for (a, &member) in members.iter().enumerate() {
            for b in self.first(member).filter_map(|other| members.iter().position(|&member| member == other))
            {
                if std::mem::replace(&mut nodes[[a, b]], 1.0) == 0.0 {
                    (nodes[[b, a]], degrees[a], degrees[b]) = (1.0, degrees[a] + 1.0, degrees[b] + 1.0);
                }
            }
        }
        for (a, b) in (0..members.len()).flat_map(|a| (0..members.len()).map(move |b| (a, b))) {
            nodes[[a, b]] /= (degrees[a] * degrees[b]).max(1.0).sqrt();
        }
    }
}

/// The U-Net's outputs for one window.
#[derive(Clone, Copy)]
pub(super) struct FeatureMaps<'a> {
    pub(super) maps: ArrayView3<'a, f32>,
    pub(super) features: ArrayView3<'a, f32>,
}

/// Each channel of `maps` at a pixel, interpolated.
fn sampled<'a>(maps: &'a ArrayView3<'_, f32>, point: Point) -> impl Fn(usize) -> f32 + 'a {
    let around = Bilinear::new(point * STRIDE.recip(), [maps.dim().1, maps.dim().2]);
    move |channel| around.mix(around.cells.map(|[y, x]| maps[[channel, y, x]]))
}

/// A logit, brought into about -1 to 1.
fn tamed(logit: f32) -> f32 {
    logit / (3.0 + logit.abs()) * 1.5
}

impl FeatureMaps<'_> {
    /// RRoI-align, and what the maps say at the character.
    fn appearance(&self, character: &Character) -> Vec<f32> {
        let bins = BINS.map(|[along, down]| {
            character.place(Point::new(along * character.width, down * character.height))
        });
        let mut values: Vec<_> = bins
            .into_iter()
            .flat_map(|bin| (0..self.features.dim().0).map(sampled(&self.features, bin)))
            .collect();
        let kernels = [map::KERNELS, map::KERNELS + 1].map(sampled(&self.maps, character.centre)).map(tamed);
        values.extend([4.0 * character.heat - 2.0, character.direction.length(), kernels[0], kernels[1]]);
        values
    }

    pub(super) fn appearances(&self, characters: &[Character]) -> Vec<Vec<f32>> {
        characters.par_iter().with_min_len(64).map(|character| self.appearance(character)).collect()
    }

    /// The least and the mean of both kernel maps on the way between two points.
    fn way(&self, from: Point, to: Point) -> [f32; WAY] {
        const STEPS: usize = 8;
        let mut found = [f32::MAX, f32::MAX, 0.0, 0.0];
        for step in 0..STEPS {
            let at = sampled(&self.maps, from.lerp(to, (step as f32 + 0.5) / STEPS as f32));
            for level in 0..2 {
                let logit = at(map::KERNELS + level);
                (found[level], found[2 + level]) =
                    (found[level].min(logit), found[2 + level] + logit / STEPS as f32);
            }
        }
        found.map(tamed)
    }

    /// For each of `pivots`, a row of [`NODES`] nodes with their [`channels`]. Missing nodes are zero.
    /// `appearances` are the characters' [`Self::appearances`].
    pub(super) fn graphs(
        &self,
        characters: &[Character],
        appearances: &[Vec<f32>],
        neighbours: &Neighbours,
        pivots: &[usize],
    ) -> Array3<f32> {
        let channels = channels(self.features.dim().0);
        let mut graphs = Array3::zeros((pivots.len(), NODES, channels));
        let rows = graphs.as_slice_mut().unwrap_or_default().par_chunks_mut(NODES * channels);
        rows.zip(pivots).with_min_len(32).for_each(|(row, &i)| {
            let (pivot, members) = (&characters[i], neighbours.members(i));
            for (place, (node, &j)) in row.chunks_exact_mut(channels).zip(&members).enumerate() {
                let (appearance, rest) = node[ADJACENCY..].split_at_mut(appearances[j].len());
                appearance.copy_from_slice(&appearances[j]);
                if place <= FIRST {
                    rest[..WAY].copy_from_slice(&self.way(pivot.centre, characters[j].centre));
                }
                embed(measures(pivot, &characters[j]), &mut rest[WAY..]);
            }
            neighbours.adjacency(
                &members,
                ArrayViewMut2::from_shape((NODES, channels), row).expect("a row has this shape"),
            );
        });
        graphs
    }
}

/// The geometry of `node` as `pivot` sees it, so that it is the same at any place and angle.
fn measures(pivot: &Character, node: &Character) -> [f32; MEASURES] {
    let offset = pivot.locate(node.centre) * pivot.height.recip();
    let gap = offset.x.abs() - (pivot.width + node.width) / 2.0 / pivot.height;
    let turn = pivot.direction.unit().dot(node.direction.unit());
    [
        offset.x / 2.0,
        offset.y,
        gap,
        (node.height / pivot.height).ln(),
        (node.width / node.height).ln(),
        turn,
        (pivot.height / map::UNIT).ln() / 2.0,
    ]
}

/// Sines and cosines at several frequencies, after equations 3 and 4 of the paper.
fn embed(measures: [f32; MEASURES], out: &mut [f32]) {
    for (measure, out) in measures.into_iter().zip(out.as_chunks_mut::<{ 2 * OCTAVES }>().0) {
        let (mut sine, mut cosine) = measure.sin_cos();
        for pair in out.as_chunks_mut().0 {
            *pair = [sine, cosine];
            (sine, cosine) = (2.0 * sine * cosine, cosine * cosine - sine * sine);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_lie_along_the_row_however_close_the_next_row_is() {
        let at = |x: f32, y: f32| Character {
            centre: Point::new(x, y),
            width: 10.0,
            height: 20.0,
            direction: Point::RIGHT,
            heat: 1.0,
        };
        let characters: Vec<_> =
            [0.0, 21.0].into_iter().flat_map(|y| [0.0, 10.0, 20.0, 48.0, 58.0].map(|x| at(x, y))).collect();
        let neighbours = Neighbours::of(&characters);
        assert_eq!(neighbours.first(2).collect::<Vec<_>>(), [1, 0, 3, 4]);
        let members = neighbours.members(2);
        let mut matrix = ndarray::Array2::zeros((NODES, ADJACENCY));
        neighbours.adjacency(&members, matrix.view_mut());
        assert!(
            members.len() <= NODES
                && matrix[[0, 0]] == 0.0
                && matrix[[0, 1]] == matrix[[1, 0]]
                && matrix[[0, 1]] > 0.0
        );
    }
}
