//! A batch of feature maps, in memory that is used again from step to step.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, PoisonError};

use ndarray::Array4;

use crate::Image;
use crate::net::Graph;
use crate::net::cpu::microkernel::Number;
use crate::net::cpu::plan::GROUP;
use crate::net::cpu::tensor::Aligned;

/// Free buffers by their size, a power of two. The system's allocator would hand them back to the
/// kernel, and faulting them in again takes as long as the arithmetic.
#[derive(Clone, Default)]
pub(in crate::net) struct Allocator(Arc<Mutex<HashMap<usize, Vec<Aligned>>>>);

impl Allocator {
    fn free<R>(&self, bytes: usize, work: impl FnOnce(&mut Vec<Aligned>) -> R) -> R {
        let mut free = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        work(free.entry(bytes.next_power_of_two()).or_default())
    }

    /// It holds whatever was there before.
    pub(super) fn buffer<V: Number>(&self, length: usize) -> Buffer<V> {
        let mut memory = self.free(length * size_of::<V>(), Vec::pop).unwrap_or_default();
        memory.reserve::<V>(length);
        Buffer { memory, length, allocator: self.clone(), number: PhantomData }
    }
}

pub(super) struct Buffer<V> {
    memory: Aligned,
    length: usize,
    pub(super) allocator: Allocator,
    number: PhantomData<V>,
}

impl<V> Drop for Buffer<V> {
    fn drop(&mut self) {
        self.allocator.free(self.length * size_of::<V>(), |free| free.push(std::mem::take(&mut self.memory)));
    }
}

impl<V: Number> Deref for Buffer<V> {
    type Target = [V];

    #[inline(always)]
    fn deref(&self) -> &[V] {
        &self.memory.values()[..self.length]
    }
}

impl<V: Number> DerefMut for Buffer<V> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [V] {
        self.memory.reserve(self.length)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shape {
    pub(super) images: usize,
    /// Rows and columns.
    pub(super) cells: [usize; 2],
    pub(super) channels: usize,
    /// Values from one pixel to the next. Those past the channels are zero.
    pub(super) pitch: usize,
}

impl Shape {
    /// With its channels padded to whole vectors.
    pub(super) fn new(images: usize, cells: [usize; 2], channels: usize) -> Self {
        Self { images, cells, channels, pitch: channels.next_multiple_of(GROUP) }
    }

    pub(super) fn pixels(self) -> usize {
        self.images * self.cells[0] * self.cells[1]
    }

    /// The number of a pixel.
    #[inline(always)]
    pub(super) fn at(self, [image, y, x]: [usize; 3]) -> usize {
        (image * self.cells[0] + y) * self.cells[1] + x
    }

    /// With `border` more pixels on each side.
    pub(super) fn padded(self, border: usize) -> Self {
        Self { cells: self.cells.map(|side| side + 2 * border), ..self }
    }
}

/// Images × rows × columns × channels.
pub(super) struct Maps<V> {
    pub(super) shape: Shape,
    pub(super) values: Buffer<V>,
}

impl<V: Number> Maps<V> {
    /// The caller is to write every channel.
    pub(super) fn new(allocator: &Allocator, shape: Shape) -> Self {
        let mut values = allocator.buffer(shape.pixels() * shape.pitch);
        if shape.pitch > shape.channels {
            bytemuck::fill_zeroes(&mut values);
        }
        Self { shape, values }
    }

    pub(super) fn zeros(allocator: &Allocator, shape: Shape) -> Self {
        let mut values = allocator.buffer(shape.pixels() * shape.pitch);
        bytemuck::fill_zeroes(&mut values);
        Self { shape, values }
    }

    pub(super) fn allocator(&self) -> &Allocator {
        &self.values.allocator
    }

    pub(super) fn copy(&self) -> Self {
        let mut values = self.allocator().buffer(self.values.len());
        values.copy_from_slice(&self.values);
        Self { values, ..*self }
    }

    /// Inside a border of zeros, so that a convolution has no edge cases.
    pub(super) fn padded(&self, border: usize) -> Self {
        let (Shape { cells: [rows, columns], pitch, .. }, shape) = (self.shape, self.shape.padded(border));
        let (mut values, mut done) = (self.allocator().buffer(shape.pixels() * pitch), 0);
        for (i, row) in self.values.chunks_exact(columns * pitch).enumerate() {
            let start = shape.at([i / rows, i % rows + border, border]) * pitch;
            bytemuck::fill_zeroes(&mut values[done..start]);
            done = start + row.len();
            values[start..done].copy_from_slice(row);
        }
        bytemuck::fill_zeroes(&mut values[done..]);
        Self { shape, values }
    }

    /// RGB with a pitch of 4, which only a convolution can read.
    pub(super) fn of_images(allocator: &Allocator, images: &[Image<'_>]) -> Self {
        let cells = [images[0].height, images[0].width].map(|side| side as usize);
        let shape = Shape { images: images.len(), cells, channels: 3, pitch: 4 };
        let mut values = allocator.buffer(shape.pixels() * 4);
        let levels: [V; 256] = std::array::from_fn(|level| V::narrow(Graph::input_value(level as u8)));
        for (i, out) in values.as_chunks_mut::<4>().0.chunks_exact_mut(cells[1]).enumerate() {
            let image = &images[i / cells[0]];
            for (out, pixel) in out.iter_mut().zip(image.row(i % cells[0]).chunks_exact(image.channels)) {
                let level = |channel: usize| levels[usize::from(pixel[channel])];
                *out = [level(0), level(pixel.len() / 2), level(pixel.len() - 1), V::zeroed()];
            }
        }
        Self { shape, values }
    }

    /// From images × channels × rows × columns.
    pub(super) fn of_planes(allocator: &Allocator, planes: &Array4<f32>) -> Self {
        let ((images, channels, rows, columns), planes) = (planes.dim(), planes.as_standard_layout());
        let mut maps = Self::new(allocator, Shape::new(images, [rows, columns], channels));
        let (pitch, out) = (maps.shape.pitch, &mut *maps.values);
        for (i, plane) in planes.as_slice().unwrap_or_default().chunks_exact(rows * columns).enumerate() {
            let pixels = out[i / channels * plane.len() * pitch + i % channels..].chunks_mut(pitch);
            pixels.zip(plane).for_each(|(pixel, &value)| pixel[0] = V::narrow(value));
        }
        maps
    }

    pub(super) fn to_planes(&self) -> Array4<f32> {
        let Shape { images, cells: [rows, columns], channels, pitch } = self.shape;
        let mut planes = Vec::with_capacity(self.shape.pixels() * channels);
        for image in self.values.chunks_exact(rows * columns * pitch) {
            for channel in 0..channels {
                planes.extend(image.chunks_exact(pitch).map(|pixel| pixel[channel].widen()));
            }
        }
        Array4::from_shape_vec((images, channels, rows, columns), planes).expect("it has every value")
    }
}
