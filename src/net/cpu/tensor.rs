//! How activations lie in memory, and how a step's output is shared among threads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use rayon::prelude::*;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

/// Memory that starts on a cache line, so that no vector straddles two.
#[derive(Default)]
pub(super) struct Aligned(Vec<CacheLine>);

impl Aligned {
    /// Room for `count` values, which hold whatever was there before, or zero if it is new.
    pub(super) fn reserve<T: Pod>(&mut self, count: usize) -> &mut [T] {
        let lines = (count * size_of::<T>()).div_ceil(size_of::<CacheLine>());
        if self.0.len() < lines {
            // Freed first, so that the old and the new are never held together.
            self.0 = Vec::new();
            self.0 = vec![CacheLine::zeroed(); lines];
        }
        &mut cast_slice_mut(&mut self.0)[..count]
    }

    pub(super) fn values<T: Pod>(&self) -> &[T] {
        cast_slice(&self.0)
    }
}

/// Rows of pixels with their channels last, inside a border of one zero pixel. The border is the
/// padding of a 3×3 convolution, so the kernels have no edge cases.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub(super) height: usize,
    pub(super) width: usize,
    pub(super) channels: usize,
    /// The byte that a zero is made of.
    pub(super) zero: u8,
}

impl Layout {
    /// Pixels from one row to the next.
    #[inline(always)]
    pub(super) fn pitch(self) -> usize {
        self.width + 2
    }

    pub(super) fn values(self) -> usize {
        (self.height + 2) * self.pitch() * self.channels
    }

    /// The index of a pixel's first value.
    #[inline(always)]
    pub(super) fn at(self, y: usize, x: usize) -> usize {
        ((y + 1) * self.pitch() + x + 1) * self.channels
    }
}

/// Some of the channels of a buffer.
#[derive(Clone, Copy)]
pub(super) struct Source<'a, T> {
    /// The buffer, from the first of these channels on.
    pub(super) values: &'a [T],
    pub(super) layout: Layout,
    pub(super) channels: usize,
}

/// Zeroes the border of `out` and calls `fill` on runs of its rows, in parallel. A run's slice
/// starts with its first row's left border. `work` is about the multiplications for a pixel.
pub(super) fn fill_rows<T: Pod + Send>(
    out: &mut [T],
    layout: Layout,
    work: usize,
    fill: impl Fn(Range<usize>, &mut [T]) + Sync,
) {
    /// Enough that a last, part-filled register tile wastes little.
    const RUN_PIXELS: usize = 64;
    /// Some ten microseconds: less is not worth waking a thread for.
    const TASK_WORK: usize = 1 << 21;
    let row = layout.pitch() * layout.channels;
    let (top, rest) = out.split_at_mut(row);
    let (body, bottom) = rest.split_at_mut(layout.height * row);
    let clear = |values: &mut [T]| cast_slice_mut(values).fill(layout.zero);
    clear(top);
    clear(bottom);
    let rows = RUN_PIXELS.div_ceil(layout.width);
    let runs = body.par_chunks_mut(rows * row).with_min_len(TASK_WORK.div_ceil(rows * layout.width * work));
    runs.enumerate().for_each(|(i, run)| {
        for line in run.chunks_exact_mut(row) {
            clear(&mut line[..layout.channels]);
            clear(&mut line[row - layout.channels..]);
        }
        fill(i * rows..i * rows + run.len() / row, run);
    });
}
