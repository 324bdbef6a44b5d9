//! What the steps hand each other. All is in the image's pixels.

use crate::Word;
use crate::geometry::Rect;

/// Text that comes this close to a window's edge, in the window's pixels, may go on beyond it.
pub(super) const EDGE: f32 = 6.0;
/// No view enlarges the image more than this: there is no more to see.
pub(super) const MAX_SCALE: f32 = 3.0;

/// Words, then lines. Lines are words without characters here, so that one code serves both.
pub(super) type Levels = [Vec<Word>; 2];

/// A part of the image, and the scale at which to scan it.
#[derive(Clone, Copy, Debug)]
pub(super) struct View {
    pub(super) area: Rect,
    pub(super) scale: f32,
    /// Whether no text crosses its edges, so that it can be packed beside others.
    pub(super) isolated: bool,
    /// Whether small and doubtful text in it is to be scanned again, at a larger scale.
    pub(super) refinable: bool,
}

impl View {
    pub(super) fn of(area: Rect, scale: f32) -> Self {
        Self { area, scale, isolated: false, refinable: false }
    }

    /// How far `rect` is inside those of its edges that are not also edges of `whole`, in its own pixels.
    pub(super) fn clearance(self, rect: Rect, whole: Rect) -> f32 {
        let sides = |rect: Rect| [rect.left, rect.top, -rect.right, -rect.bottom];
        let [inner, own, outer] = [rect, self.area, whole].map(sides);
        let inside = (0..4).filter(|&side| own[side] - outer[side] > 0.25);
        inside.map(|side| (inner[side] - own[side]) * self.scale).fold(f32::INFINITY, f32::min)
    }
}

/// A view and its candidates.
pub(super) struct Scanned {
    pub(super) view: View,
    pub(super) found: Levels,
}
