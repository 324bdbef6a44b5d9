//! Pictures of made-up text, with exact labels for every character, word and line.
//!
//! Text stays curves until it has been bent and placed, and its labels go through the same map.

mod art;
mod background;
pub(super) mod canvas;
mod display;
mod export;
mod fonts;
mod lettering;
mod outline;
mod page;
mod paper;
mod renderer;
mod scripts;
mod sign;
mod symbols;
mod tables;
mod typeset;

use std::path::PathBuf;

pub use self::art::Art;
use self::canvas::Canvas;
use self::renderer::FontLibrary;
use super::augment;
use super::store::Store;
use crate::dataset::{Label, Mark, Truth};
use crate::error::require;
use crate::geometry::Rect;
use crate::net::Rng;
use crate::{Image, Level, Result};

/// Makes labelled pictures of signs, badges and pages.
///
/// ```
/// use scenetext::Level;
/// use scenetext::train::{Art, Synth};
///
/// let picture = Synth::new(&Art::default())?.picture([640, 480], 7, 0)?;
/// for word in picture.labels(Level::Word) {
///     println!("{:?} at {:?}", word.text(), word.polygon());
/// }
/// # Ok::<(), scenetext::Error>(())
/// ```
pub struct Synth {
    library: FontLibrary,
    backgrounds: Vec<PathBuf>,
    store: Store,
}

/// One synthetic picture.
#[derive(Clone, Debug)]
pub struct Picture {
    image: Image<'static>,
    truth: Truth,
}

impl Picture {
    /// Its pixels.
    pub fn image(&self) -> &Image<'static> {
        &self.image
    }

    /// Its text at one level, each clockwise from its own top left. Text that the picture's edge
    /// cuts is marked as ignored.
    pub fn labels(&self, level: Level) -> Vec<Label> {
        let frame = Rect::new(0.0, 0.0, self.image.width as f32, self.image.height as f32);
        let label = |mark: &Mark| {
            let whole = mark.band.points().all(|point| frame.grown(0.1 * mark.band.height()).contains(point));
            Label::new(mark.band.confined(frame)?.polygon(), Some(if whole { &mark.text } else { "###" }))
                .ok()
        };
        self.truth.at(level).filter_map(label).collect()
    }
}

impl Synth {
    /// Finds the fonts, and checks the backgrounds and the words.
    pub fn new(art: &Art) -> Result<Self> {
        /// Of decoded backgrounds that are kept in memory.
        const MEGABYTES: usize = 512;
        let backgrounds =
            art.backgrounds.iter().flat_map(crate::input::image_files).collect::<Result<Vec<_>>>()?;
        let store = Store::fill(backgrounds.len(), MEGABYTES, |i| crate::open(&backgrounds[i]))?;
        Ok(Self { library: FontLibrary::new(art)?, backgrounds, store })
    }

    /// A picture of this width and height, each from 32 to 4096. The same `seed` and `number` give
    /// the same one, as long as the art is the same.
    pub fn picture(&self, size: [u32; 2], seed: u64, number: u64) -> Result<Picture> {
        check_size(size)?;
        let rng = &mut Rng::new([seed, number]);
        let Canvas { picture, truth, .. } = self.scene(rng, size)?;
        Ok(Picture { image: Image::packed(picture.into_raw(), size[0], size[1], 3), truth })
    }

    /// Signs on a background, a page, or now and then no text at all.
    pub(super) fn scene(&self, rng: &mut Rng, size: [u32; 2]) -> Result<Canvas> {
        let turn = rng.turn();
        if rng.chance(0.55) {
            let (turn, usual) = (if rng.chance(0.45) { turn } else { 0.0 }, rng.factor(12.0, 30.0));
            // Detection enlarges small print, which leaves it soft.
            let zoom = if rng.chance(0.5) { rng.between(1.0, 2.2).min(usual / 9.0) } else { 1.0 };
            let small = size.map(|side| (side as f32 / zoom).round() as u32);
            let mut canvas = page::page(rng, &self.library, small, usual / zoom, turn);
            augment::scan(rng, &mut canvas.picture, true)?;
            return Ok(if small == size { canvas } else { canvas.resized(size) });
        }
        let mut canvas = self.background(rng, size)?;
        if rng.chance(0.5) {
            background::clutter(rng, &mut canvas);
        }
        let count = rng.weighted(&[(1.0, 0), (1.0, 1), (2.0, 4), (3.0, 8), (3.0, 14)]);
        self.add_signs(rng, &mut canvas, count, turn);
        augment::photograph(rng, &mut canvas.picture, 0.25)?;
        Ok(canvas)
    }

    /// A background without text.
    pub(super) fn background(&self, rng: &mut Rng, size: [u32; 2]) -> Result<Canvas> {
        if self.backgrounds.is_empty() {
            return Ok(background::procedural(rng, size));
        }
        let i = rng.count(0, self.backgrounds.len() - 1);
        Ok(background::photograph(rng, &*self.store.get(i, || crate::open(&self.backgrounds[i]))?, size))
    }

    /// Tries `count` signs for each 512 × 512 pixels, the largest first, and some icons.
    pub(super) fn add_signs(&self, rng: &mut Rng, canvas: &mut Canvas, count: usize, turn: f32) {
        canvas.take_text();
        let frame = canvas.frame();
        let (area, short) =
            (frame.width() * frame.height() / (512.0 * 512.0), frame.width().min(frame.height()));
        let height = |rng: &mut Rng| {
            if rng.chance(0.94) { rng.factor(12.0, 60.0) } else { rng.factor(60.0, 340.0) }
        };
        let mut heights: Vec<_> =
            (0..(count as f32 * area).ceil() as usize).map(|_| height(rng).min(0.7 * short)).collect();
        heights.sort_by(|a, b| b.total_cmp(a));
        heights.into_iter().for_each(|height| sign::sign(rng, &self.library, canvas, height, turn));
        (0..(rng.between(0.0, 4.0) * area).round() as usize)
            .for_each(|_| sign::icon(rng, &self.library, canvas, turn));
    }
}

fn check_size(size: [u32; 2]) -> Result<()> {
    require(
        size.iter().all(|side| (32..=4096).contains(side)),
        "a picture's sides must be from 32 to 4096 pixels",
    )
}

impl std::fmt::Debug for Synth {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Synth").finish_non_exhaustive()
    }
}
