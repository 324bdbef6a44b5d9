//! The numbers that `bitplane` works by.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::require;

/// The constants of [`Bitplane`](crate::Bitplane). `docs/bitplane.md` says what each is.
///
/// They are set through serde, in any format, and those that are left out keep their defaults.
///
/// ```
/// use scenetext::{Bitplane, Options};
///
/// let constants = serde_json::from_str(r#"{"planes": 4, "closed": 0.9}"#)?;
/// let detector = Bitplane::with_constants(constants, &Options::default())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BitplaneConstants {
    pub(super) tile: usize,
    pub(super) clip: f32,
    pub(super) otsu_share: f32,
    pub(super) sizes: [f32; 2],
    pub(super) planes: u32,
    pub(super) cell: usize,
    pub(super) offset: u8,
    pub(super) canny: [i16; 2],
    pub(super) closed: f32,
    pub(super) double: f32,
    pub(super) link_gap: f32,
    pub(super) link_ratio: f32,
    pub(super) space: [f32; 2],
    pub(super) margin: f32,
    pub(crate) score: [f32; 10],
}

impl Default for BitplaneConstants {
    fn default() -> Self {
        Self {
            tile: 160,
            clip: 1.2,
            otsu_share: 0.9,
            sizes: [6.0, 130.0],
            planes: 5,
            cell: 6,
            offset: 4,
            canny: [50, 110],
            closed: 0.6,
            double: 0.2,
            link_gap: 1.4,
            link_ratio: 2.4,
            space: [0.16, 1.4],
            margin: 0.09,
            score: [-11.64, 2.6, 2.32, 0.02, -0.21, -4.39, -5.73, 1.16, 0.71, -0.25],
        }
    }
}

impl BitplaneConstants {
    pub(crate) fn check(&self) -> Result<()> {
        let fractions = [
            self.clip,
            self.otsu_share,
            self.closed,
            self.double,
            self.link_gap,
            self.link_ratio,
            self.margin,
        ];
        let mut positive = fractions.iter().chain(&self.sizes).chain(&self.space);
        require(
            (16..=4096).contains(&self.tile)
                && (2..=256).contains(&self.cell)
                && (1..=8).contains(&self.planes),
            "`tile` must be from 16 to 4096, `cell` from 2 to 256 and `planes` from 1 to 8",
        )?;
        require(
            positive.all(|value| (0.0..=1e4).contains(value))
                && self.score.iter().all(|value| value.is_finite()),
            "the constants must be finite, and only those of `score` may be negative",
        )
    }
}
