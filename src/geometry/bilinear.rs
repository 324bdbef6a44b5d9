//! Bilinear interpolation on any grid.

use super::Point;

/// The four cells around a point, and how near it is to each. Beyond the grid, its edge goes on.
#[derive(Clone, Copy)]
pub(crate) struct Bilinear {
    /// As row and column: top left, top right, bottom left and bottom right.
    pub(crate) cells: [[usize; 2]; 4],
    across: f32,
    down: f32,
}

impl Bilinear {
    /// The grid is not empty, and the middle of its first cell is at (0.5, 0.5).
    #[inline(always)]
    pub(crate) fn new(point: Point, [rows, columns]: [usize; 2]) -> Self {
        let between = |at: f32, side: usize| {
            let first = ((at - 0.5) as u32).min(side as u32 - 1);
            let fraction = (at - 0.5 - first as f32).clamp(0.0, 1.0);
            (first as usize, (first as usize + 1).min(side - 1), fraction)
        };
        let (left, right, across) = between(point.x, columns);
        let (top, bottom, down) = between(point.y, rows);
        Self { cells: [[top, left], [top, right], [bottom, left], [bottom, right]], across, down }
    }

    /// The value at the point, from those of its cells.
    #[inline(always)]
    pub(crate) fn mix(self, [a, b, c, d]: [f32; 4]) -> f32 {
        (a + (b - a) * self.across) * (1.0 - self.down) + (c + (d - c) * self.across) * self.down
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_is_exact_inside_and_level_outside() {
        let at = |x, y| {
            let around = Bilinear::new(Point::new(x, y), [2, 3]);
            around.mix(around.cells.map(|[row, column]| (10 * row + column) as f32))
        };
        assert_eq!([at(0.5, 0.5), at(1.75, 1.0), at(-4.0, 9.0), at(9.0, -4.0)], [0.0, 6.25, 10.0, 2.0]);
    }
}
