//! The channels of the U-Net's first output: maps at a stride of 2.

/// The logit of a character's centre.
pub(super) const HEAT: usize = 0;
/// The logarithms of its height and its width, over [`UNIT`] pixels.
pub(super) const SIZE: usize = 1;
pub(super) const UNIT: f32 = 32.0;
/// The cosine and the sine of the reading direction.
pub(super) const DIRECTION: usize = 3;
/// The logits of the word and the line kernel. They teach the features to tell a space from a
/// gap between letters.
pub(super) const KERNELS: usize = 5;
pub(super) const COUNT: usize = 7;
