//! Masks, their connected components, and progressive scale expansion.

use ndarray::{Array2, ArrayView2, s};

use crate::geometry::Point;

/// The cells of `map` that are above `level`.
pub fn threshold<T: PartialOrd + Copy>(map: ArrayView2<'_, T>, level: T) -> Array2<bool> {
    map.mapv(|value| value > level)
}

/// The middle of the cell at a row and a column.
pub(super) fn centre([y, x]: [usize; 2]) -> Point {
    Point::new(x as f32 + 0.5, y as f32 + 0.5)
}

/// The first and the last cell of each row, which have the same convex hull as all the cells.
pub(super) fn row_ends(cells: impl Iterator<Item = [usize; 2]> + Clone) -> Vec<Point> {
    let (top, bottom) =
        cells.clone().fold((usize::MAX, 0), |(top, bottom), [y, _]| (top.min(y), bottom.max(y)));
    let mut rows = vec![(usize::MAX, 0); (bottom + 1).saturating_sub(top)];
    for [y, x] in cells {
        let (first, last) = &mut rows[y - top];
        (*first, *last) = (x.min(*first), x.max(*last));
    }
    rows.into_iter().zip(top..).flat_map(|((first, last), y)| [[y, first], [y, last]].map(centre)).collect()
}

/// A connected set of cells.
#[derive(Clone, Debug)]
pub struct Component {
    /// Row and column, in the order in which they joined.
    cells: Vec<[u32; 2]>,
    kernel: usize,
}

impl Component {
    /// The row and column of every cell.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = [usize; 2]> + Clone {
        self.cells.iter().map(|cell| cell.map(|at| at as usize))
    }

    /// The cells that it had before any expansion.
    pub fn kernel(&self) -> impl ExactSizeIterator<Item = [usize; 2]> + Clone {
        self.cells().take(self.kernel)
    }
}

/// The components of a mask. Cells that share a side are connected.
#[derive(Clone, Debug)]
pub struct Components {
    components: Vec<Component>,
    /// Rows and columns.
    size: [usize; 2],
}

/// The cells of a mask that no component has yet, inside a border of cells that none can have.
struct Free {
    cells: Vec<bool>,
    pitch: usize,
}

impl Free {
    fn new(mask: ArrayView2<'_, bool>, [rows, columns]: [usize; 2]) -> Self {
        let mut cells = Array2::from_elem((rows + 2, columns + 2), false);
        let [height, width] = [rows.min(mask.nrows()), columns.min(mask.ncols())];
        let lines = cells.rows_mut().into_iter().skip(1).zip(mask.rows()).take(height);
        lines.for_each(|(mut line, row)| line.slice_mut(s![1..=width]).assign(&row.slice(s![..width])));
        Self { cells: cells.into_raw_vec_and_offset().0, pitch: columns + 2 }
    }

    fn place(&self, [y, x]: [u32; 2]) -> usize {
        (y as usize + 1) * self.pitch + x as usize + 1
    }

    /// Moves the free neighbours of `cells[i]` to the end of `cells`. Which are free can't be
    /// foreseen, so they are gathered without a branch for each.
    #[inline(always)]
    fn claim(&mut self, cells: &mut Vec<[u32; 2]>, i: usize) {
        let ([y, x], pitch, at) = (cells[i], self.pitch, self.place(cells[i]));
        let (near, places) = (&mut self.cells[at - pitch..=at + pitch], [0, 2 * pitch, pitch - 1, pitch + 1]);
        if places.iter().fold(false, |any, &place| any | near[place]) {
            let neighbours = [[y.wrapping_sub(1), x], [y + 1, x], [y, x.wrapping_sub(1)], [y, x + 1]];
            let mut count = cells.len();
            cells.extend(neighbours);
            for (place, neighbour) in places.into_iter().zip(neighbours) {
                cells[count] = neighbour;
                count += usize::from(std::mem::take(&mut near[place]));
            }
            cells.truncate(count);
        }
    }
}

impl Components {
    /// Finds the components that have at least `min_cells` cells, in the order of their first cells.
    pub fn of(mask: ArrayView2<'_, bool>, min_cells: usize) -> Self {
        /// Text is sparse, so the search skips this many empty cells at a time.
        const LEAP: usize = 32;
        let size = [mask.nrows(), mask.ncols()];
        let (mut free, mut components, mut cells) = (Free::new(mask, size), Vec::new(), Vec::new());
        for leap in (0..free.cells.len()).step_by(LEAP) {
            let run = leap..free.cells.len().min(leap + LEAP);
            if !free.cells[run.clone()].iter().fold(false, |any, &on| any | on) {
                continue;
            }
            for start in run {
                if !std::mem::take(&mut free.cells[start]) {
                    continue;
                }
                cells.clear();
                cells.push([start / free.pitch, start % free.pitch].map(|at| at as u32 - 1));
                let mut tried = 0;
                while tried < cells.len() {
                    free.claim(&mut cells, tried);
                    tried += 1;
                }
                if cells.len() >= min_cells {
                    components.push(Component { kernel: cells.len(), cells: cells.clone() });
                }
            }
        }
        Self { components, size }
    }

    /// One step of progressive scale expansion: all the components flood `mask` breadth first, and
    /// the first to reach a cell keeps it. So words whose outer masks touch stay apart.
    pub fn expand(&mut self, mask: ArrayView2<'_, bool>) {
        let mut free = Free::new(mask, self.size);
        for &cell in self.components.iter().flat_map(|component| &component.cells) {
            let at = free.place(cell);
            free.cells[at] = false;
        }
        // Each growing component, with the number of its cells whose neighbours have been tried.
        let mut growing: Vec<_> =
            self.components.iter_mut().map(|component| (&mut component.cells, 0)).collect();
        while !growing.is_empty() {
            growing.retain_mut(|(cells, tried)| {
                let front = *tried..cells.len();
                *tried = cells.len();
                front.for_each(|i| free.claim(cells, i));
                cells.len() > *tried
            });
        }
    }

    /// The components.
    pub fn as_slice(&self) -> &[Component] {
        &self.components
    }

    /// Each component in turn.
    pub fn iter(&self) -> std::slice::Iter<'_, Component> {
        self.components.iter()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    fn labels(components: &Components) -> Array2<usize> {
        let mut labels = Array2::zeros(components.size);
        for (i, component) in components.iter().enumerate() {
            component.cells().for_each(|cell| labels[cell] = i + 1);
        }
        labels
    }

    #[test]
    fn corners_do_not_connect_and_specks_are_dropped() {
        let map = array![[1, 1, 0, 1], [0, 0, 1, 0], [0, 1, 1, 0]];
        let components = Components::of(threshold(map.view(), 0).view(), 2);
        assert_eq!(labels(&components), array![[1, 1, 0, 0], [0, 0, 2, 0], [0, 2, 2, 0]]);
    }

    #[test]
    fn expansion_splits_a_shared_mask_halfway_and_takes_in_specks() {
        let depth = array![[2, 2, 1, 1, 1, 1, 2, 2, 0, 1], [2, 1, 2, 0, 0, 1, 1, 2, 0, 1]];
        let mut components = Components::of(threshold(depth.view(), 1).view(), 2);
        components.expand(threshold(depth.view(), 0).view());
        assert_eq!(
            labels(&components),
            array![[1, 1, 1, 1, 2, 2, 2, 2, 0, 0], [1, 1, 1, 0, 0, 2, 2, 2, 0, 0]]
        );
        assert_eq!(components.iter().map(|component| component.kernel().len()).collect::<Vec<_>>(), [3, 3]);
    }

    #[test]
    fn any_memory_order_and_size_will_do() {
        let mask = array![[true, false], [true, false], [false, true]];
        assert_eq!(labels(&Components::of(mask.t(), 1)), array![[1, 1, 0], [0, 0, 2]]);
        assert_eq!(Components::of(mask.slice(s![.., ..0]), 1).iter().len(), 0);
    }
}
