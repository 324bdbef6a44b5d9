//! What a user can set.

use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::geometry::Rect;
use crate::net::Engine;
use crate::{Device, Executor, InstructionSet, Order, Precision, Result, Weights};

/// How a detector works. The defaults suit any image.
///
/// It is `serde`, with a key for each `with_` method, any of which may be left out.
///
/// ```
/// use scenetext::{Options, Precision, Pse};
///
/// let detector = Pse::new(&Options::default().with_long_side(960).with_precision(Precision::F32))?;
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    scale: Option<f32>,
    long_side: Option<u32>,
    pub(super) search: Vec<Rect>,
    pub(super) ignore: Vec<Rect>,
    pub(super) min_height: Option<f32>,
    pub(super) max_height: Option<f32>,
    pub(super) min_score: Option<f32>,
    pub(super) high_recall: bool,
    pub(super) margin: f32,
    pub(super) max_gap: Option<f32>,
    pub(super) order: Order,
    pub(crate) right_to_left: bool,
    pub(crate) weights: Option<Weights>,
    precision: Precision,
    max_instruction_set: Option<InstructionSet>,
    device: Device,
    executor: Executor,
}

impl Options {
    /// Scans once, with the image enlarged by this factor, which is above 0 and at most 8.
    pub fn with_scale(self, factor: f32) -> Self {
        Self { scale: Some(factor), long_side: None, ..self }
    }

    /// Scans once, with the image scaled so that its longer side has this many pixels, up to 8192.
    pub fn with_long_side(self, pixels: u32) -> Self {
        Self { scale: None, long_side: Some(pixels), ..self }
    }

    /// Reports only the words whose middles are in `rect`, or in any other given so. They are just
    /// those that the whole image gives there, and take as long to find.
    pub fn with_search(mut self, rect: Rect) -> Self {
        self.search.push(rect);
        self
    }

    /// Leaves out the words whose middles are in `rect`, or in any other given so.
    pub fn with_ignore(mut self, rect: Rect) -> Self {
        self.ignore.push(rect);
        self
    }

    /// Leaves out words that are lower than this, in the image's pixels and across the text.
    pub fn with_min_height(self, pixels: f32) -> Self {
        Self { min_height: Some(pixels), ..self }
    }

    /// Leaves out words that are higher than this, in the image's pixels and across the text.
    pub fn with_max_height(self, pixels: f32) -> Self {
        Self { max_height: Some(pixels), ..self }
    }

    /// Widens every region on all sides by this fraction of its height, from 0 to 10.
    #[doc(alias = "unclip")]
    pub fn with_margin(self, fraction: f32) -> Self {
        Self { margin: fraction, ..self }
    }

    /// Sets the widest gap inside a line, in text heights, from 0 to 1000. Lines are parted at wider
    /// gaps and joined across narrower ones. By default the method decides.
    pub fn with_max_gap(self, heights: f32) -> Self {
        Self { max_gap: Some(heights), ..self }
    }

    /// Sets the order of the lines.
    pub fn with_order(self, order: Order) -> Self {
        Self { order, ..self }
    }

    /// Orders columns, the lines of a row and the words of a line from right to left, as in Arabic
    /// and Hebrew. Corners and angles stay as they are.
    pub fn with_right_to_left(self, right_to_left: bool) -> Self {
        Self { right_to_left, ..self }
    }

    /// Reports text that scores at least this, from 0 to 1. Each detector has its own default.
    #[doc(alias = "threshold")]
    pub fn with_min_score(self, score: f32) -> Self {
        Self { min_score: Some(score), ..self }
    }

    /// Leans towards reporting what may be text, as redaction should, at the cost of many more false
    /// alarms. It adds doubtful words to those that are found without it, unless a threshold is set.
    /// It also keeps a word that is only partly in a rectangle to search, or partly outside those to ignore.
    pub fn with_high_recall(self, high_recall: bool) -> Self {
        Self { high_recall, ..self }
    }

    /// Uses these weights in place of the built-in ones.
    pub fn with_weights(self, weights: Weights) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Sets the number format in which networks run.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }
    }

    /// Runs networks on no instruction set beyond `cap`.
    pub fn with_max_instruction_set(self, cap: InstructionSet) -> Self {
        Self { max_instruction_set: Some(cap), ..self }
    }

    /// Chooses where networks run. On the GPU, images that several threads give a detector at once
    /// are run in batches.
    pub fn with_device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// Chooses what runs networks on the CPU.
    pub fn with_executor(self, executor: Executor) -> Self {
        Self { executor, ..self }
    }

    pub(crate) fn engine(&self) -> Engine {
        let Self { device, executor, precision, max_instruction_set: cap, .. } = *self;
        Engine { device, executor, precision, cap }
    }

    /// The scale for an image with this long side, if an option fixes it.
    pub(super) fn fixed_scale(&self, long_side: f32) -> Option<f32> {
        self.scale.or(self.long_side.map(|pixels| pixels as f32 / long_side))
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { scale, long_side, .. } = *self;
        require(scale.is_none() || long_side.is_none(), "a scale and a long side can't both be set")?;
        require(scale.is_none_or(|by| by > 0.0 && by <= 8.0), "the scale must be above 0 and at most 8")?;
        require(matches!(long_side, None | Some(1..=8192)), "the long side must be from 1 to 8192 pixels")?;
        let up_to = |most: f32, value: Option<f32>| value.is_none_or(|value| (0.0..=most).contains(&value));
        require(up_to(1.0, self.min_score), "the least score must be from 0 to 1")?;
        require(up_to(10.0, Some(self.margin)), "the margin must be from 0 to 10 text heights")?;
        require(up_to(1000.0, self.max_gap), "the widest gap must be from 0 to 1000 text heights")?;
        require(
            up_to(f32::INFINITY, self.max_height)
                && up_to(self.max_height.unwrap_or(f32::INFINITY), self.min_height),
            "text heights can't be negative, nor the least above the greatest",
        )?;
        let mut rects = self.search.iter().chain(&self.ignore);
        require(rects.all(|rect| !rect.is_empty()), "a rectangle's width and height must be above 0")
    }
}
