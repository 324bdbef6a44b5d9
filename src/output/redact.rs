//! Hides text.

use image::RgbImage;

use crate::error::require;
use crate::geometry::{Band, Point, Rect, polygon};
use crate::input::Frame;
use crate::pixels::canvas::{Canvas, Shape, stroke};
use crate::pixels::resized;
use crate::{Detections, Error, Image, Level, Result};

/// Pixels that are hidden beyond the margin, for the soft edges of small letters.
const FRINGE: f32 = 2.0;
/// How much further the margin reaches at the ends, where a letter or a stop is most often left out.
const ENDS: f32 = 1.0;
/// Black in the three planes of a frame.
const BLACK: [u8; 3] = [16, 128, 128];

/// Paints over the words and the lines that were found, with a margin.
///
/// A miss costs more here than a false alarm, so find them [with high recall](crate::Options::with_high_recall).
///
/// ```
/// use scenetext::output::Redactor;
/// use scenetext::{Detector, Options, Pse};
///
/// let detector = Pse::new(&Options::default().with_high_recall(true))?;
/// let image = scenetext::open("assets/shop.jpg")?;
/// let hidden = Redactor::default().redact(&image, &detector.detect(&image)?)?;
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[doc(alias("anonymize"))]
pub struct Redactor {
    margin: f32,
    blur: bool,
}

impl Default for Redactor {
    fn default() -> Self {
        Self { margin: Self::MARGIN, blur: false }
    }
}

impl Redactor {
    /// The default margin.
    pub const MARGIN: f32 = 0.3;

    /// `margin` is a fraction of the text's height, from 0 to 10.
    pub fn new(margin: f32) -> Result<Self> {
        require(
            (0.0..=10.0).contains(&margin),
            "the margin of a redaction must be from 0 to 10 text heights",
        )?;
        Ok(Self { margin, blur: false })
    }

    /// Blurs in place of a black fill. Text can sometimes be worked out from a blur.
    pub fn with_blur(self, blur: bool) -> Self {
        Self { blur, ..self }
    }

    /// A copy of `image` with the text hidden. It is an error if `found` is of another size.
    pub fn redact(&self, image: &Image<'_>, found: &Detections) -> Result<RgbImage> {
        let (mut picture, size) = (image.to_rgb8(), [image.width, image.height]);
        check_size(found, size)?;
        self.paint(&mut Canvas { data: &mut picture, size, channels: 3, scale: [1.0; 2] }, found, 0);
        Ok(picture)
    }

    /// Hides the text in a frame of video. Its other pixels stay exactly as they are.
    pub fn redact_frame(&self, frame: &mut Frame, found: &Detections) -> Result<()> {
        check_size(found, [frame.width(), frame.height()])?;
        frame.planes().zip(BLACK).for_each(|(mut plane, black)| self.paint(&mut plane, found, black));
        Ok(())
    }

    fn paint(&self, canvas: &mut Canvas<'_>, found: &Detections, black: u8) {
        let mut regions = found.regions(Level::Line);
        regions.extend(found.lines().flat_map(|line| {
            line.words().iter().map(|word| &word.region).filter(|word| **word != line.region)
        }));
        for region in regions {
            let (band, height) = (&region.band, region.band.height().min(region.band.length()));
            let shape = self.shape(band, height);
            if self.blur { blur(canvas, &shape, height.max(8.0)) } else { canvas.fill(&shape, black) }
        }
    }

    fn shape(&self, band: &Band, height: f32) -> Shape {
        let (margin, outline) = (self.margin * height, band.polygon());
        // Where an outline crosses itself, what is inside twice would count as outside.
        let outline = if polygon::is_simple(&outline) { outline } else { polygon::hull(&outline) };
        let beyond = ENDS * margin / band.length().max(1.0);
        let ends =
            [[-beyond, 0.0], [1.0, 1.0 + beyond]].map(|span| Band::from_ribs(band.ribs_at(span)).polygon());
        let parts = ends.into_iter().chain([outline]);
        parts.flat_map(|part| stroke(&part, margin + FRINGE).into_iter().chain([part])).collect()
    }
}

/// Leaves no detail that is finer than `cell` of the image's pixels.
fn blur(canvas: &mut Canvas<'_>, shape: &[Vec<Point>], cell: f32) {
    let ([width, height], channels) = (canvas.size, canvas.channels);
    let bounds = Rect::around(shape.iter().flatten().map(|&corner| canvas.place(corner)));
    let part = Rect::new(0.0, 0.0, width as f32, height as f32).intersection(bounds.grown(1.0));
    if part.width().min(part.height()) < 1.0 {
        return;
    }
    let image =
        Image { data: canvas.data[..].into(), width, height, channels, stride: width as usize * channels };
    let (sharp, left, top) = (image.crop_around(part), part.left as usize, part.top as usize);
    let size = [sharp.width, sharp.height];
    let cells = [0, 1].map(|axis| (size[axis] as f32 / (cell * canvas.scale[axis]).max(2.0)).ceil() as u32);
    let smooth = resized(&resized(&sharp, cells), size);
    canvas.runs(shape, |y, run, values| {
        values.copy_from_slice(&smooth.row(y - top)[(run.start - left) * channels..][..values.len()]);
    });
}

fn check_size(found: &Detections, [width, height]: [u32; 2]) -> Result<()> {
    if [found.width(), found.height()] == [width, height] {
        return Ok(());
    }
    let (across, down) = (found.width(), found.height());
    Err(Error::InvalidLabels(
        format!("the detections are for {across}×{down}, and the image is {width}×{height}").into(),
    ))
}
