//! Greedy non-maximum suppression.

use super::{Band, Rect, RectIndex, Shape};

/// Non-maximum suppression: the positions of the bands that are kept, from the highest score down.
///
/// A band is dropped if its [`iou`](super::iou) with a better one that was kept is above `threshold`.
/// Of equal scores the earlier is better. A band is also dropped if its score is NaN, or if it has a
/// point that is not finite.
///
/// ```
/// use scenetext::geometry::{Band, Rect, nms};
///
/// let bands = [0.0, 5.0, 200.0].map(|left| Band::from(Rect::new(left, 0.0, 60.0, 10.0)));
/// assert_eq!(nms(bands.iter().zip([0.7, 0.9, 0.8]), 0.5), [1, 2]);
/// ```
#[doc(alias = "non_max_suppression", alias = "non_maximum_suppression")]
pub fn nms<'a>(scored: impl IntoIterator<Item = (&'a Band, f32)>, threshold: f32) -> Vec<usize> {
    let numbered = scored.into_iter().enumerate();
    let mut ranked: Vec<_> =
        numbered.filter(|(_, (band, score))| band.is_finite() && !score.is_nan()).collect();
    ranked.sort_by(|(_, (_, a)), (_, (_, b))| b.total_cmp(a));
    let shapes: Vec<_> = ranked.iter().map(|(_, (band, _))| Shape::new(&band.polygon())).collect();
    let bounds: Vec<_> = shapes.iter().map(|shape| shape.bounds).collect();
    let is_duplicate =
        |i: usize, kept: &[usize]| kept.iter().any(|&j| shapes[i].iou(&shapes[j]) > f64::from(threshold));
    suppress(&bounds, is_duplicate).into_iter().map(|i| ranked[i].0).collect()
}

/// Suppression by any rule. `bounds` are those of the items, best first. `is_duplicate` is asked of
/// each in turn, with the kept ones whose bounds touch its own. Returns the kept ones, rising.
pub(crate) fn suppress(bounds: &[Rect], mut is_duplicate: impl FnMut(usize, &[usize]) -> bool) -> Vec<usize> {
    let index = RectIndex::new(bounds.iter().copied());
    let mut kept = vec![false; bounds.len()];
    for (i, &own) in bounds.iter().enumerate() {
        let mut near = index.touching(own);
        near.retain(|&j| kept[j]);
        kept[i] = !is_duplicate(i, &near);
    }
    (0..bounds.len()).filter(|&i| kept[i]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(left: f32) -> Band {
        Rect::new(left, 0.0, 60.0, 10.0).into()
    }

    #[test]
    fn a_band_that_was_dropped_drops_no_other() {
        let chain = [0.0, 15.0, 30.0].map(at);
        assert_eq!(nms(chain.iter().zip([0.9, 0.8, 0.7]), 0.5), [0, 2]);
        assert_eq!(nms(chain.iter().zip([0.5; 3]), 0.7), [0, 1, 2]);
    }

    #[test]
    fn what_is_not_a_number_is_dropped() {
        let bands = [0.0, f32::NAN, 5.0, f32::INFINITY].map(at);
        assert_eq!(nms(bands.iter().zip([0.5, 0.9, f32::NAN, 0.9]), 0.5), [0]);
        assert_eq!(nms([], 0.5), [0; 0]);
    }
}
