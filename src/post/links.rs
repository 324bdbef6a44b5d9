//! Groups things that are linked, by breadth-first search.

use petgraph::graph::{NodeIndex, UnGraph};
use petgraph::visit::Bfs;
use rayon::prelude::*;

/// The connected sets of the numbers below `count`, where `links` gives those that one is linked to.
pub(crate) fn connected(count: usize, links: impl Fn(usize) -> Vec<usize> + Send + Sync) -> Vec<Vec<usize>> {
    if count == 0 {
        return Vec::new();
    }
    let mut graph = UnGraph::<(), ()>::default();
    let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
    let links: Vec<_> = (0..count).into_par_iter().with_min_len(64).map(links).collect();
    for (&node, others) in nodes.iter().zip(links) {
        graph.extend_with_edges(others.into_iter().map(|other| (node, nodes[other])));
    }
    // One search goes on from set to set, so that its record of visits is made only once.
    let mut search = Bfs::new(&graph, nodes[0]);
    let mut groups: Vec<Vec<_>> = Vec::new();
    for start in nodes {
        if !search.discovered.put(start.index()) {
            search.stack.push_back(start);
        }
        groups.push(std::iter::from_fn(|| search.next(&graph)).map(NodeIndex::index).collect());
    }
    groups.retain(|members| !members.is_empty());
    groups
}
