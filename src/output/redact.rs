//! Hides text.

use std::str::FromStr;

use image::RgbImage;
use rayon::prelude::*;

use crate::error::require;
use crate::geometry::{Band, Point, Rect, polygon};
use crate::input::Frame;
use crate::pixels::canvas::{Canvas, Shape, stroke};
use crate::pixels::{background, resized, straightened};
use crate::{Detections, Error, Image, Level, Result};

/// Pixels that are hidden beyond the margin, for the soft edges of small letters.
const FRINGE: f32 = 2.0;
/// How much further the margin reaches at the ends, where a letter or a stop is most often left out.
const ENDS: f32 = 1.0;

/// What hidden text is painted with. It parses from `black`, `white`, `#rrggbb`, `background` and `blur`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fill {
    /// Red, green and blue.
    Colour([u8; 3]),
    /// The one colour that is most usual around each text, so that it seems never to have been there.
    Background,
    /// A blur, from which text can sometimes be worked out.
    Blur,
}

impl Fill {
    const BLACK: Self = Self::Colour([0; 3]);
}

impl FromStr for Fill {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let digits = name.strip_prefix('#').unwrap_or(name);
        let is_hex = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        match (&name.to_ascii_lowercase()[..], u32::from_str_radix(digits, 16).map(u32::to_be_bytes)) {
            ("black", _) => Ok(Self::BLACK),
            ("white", _) => Ok(Self::Colour([255; 3])),
            ("background", _) => Ok(Self::Background),
            ("blur", _) => Ok(Self::Blur),
            (_, Ok([_, colour @ ..])) if is_hex => Ok(Self::Colour(colour)),
            _ => Err(Error::InvalidOption(format!(
                "unknown fill `{name}`: choose from black, white, #rrggbb, background, blur"
            ))),
        }
    }
}

/// The values of a colour in the three planes of a frame: those of BT.601 in limited range.
fn in_planes(colour: [u8; 3]) -> [u8; 3] {
    let rows = [(16, [66, 129, 25]), (128, [-38, -74, 112]), (128, [112, -94, -18])];
    rows.map(|(zero, weights)| {
        let sum: i32 = weights.iter().zip(colour).map(|(weight, value)| weight * i32::from(value)).sum();
        (zero + ((sum + 128) >> 8)) as u8
    })
}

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
    fill: Fill,
}

impl Default for Redactor {
    fn default() -> Self {
        Self { margin: Self::MARGIN, fill: Fill::BLACK }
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
        Ok(Self { margin, fill: Fill::BLACK })
    }

    /// Blurs in place of a black fill. Text can sometimes be worked out from a blur.
    pub fn with_blur(self, blur: bool) -> Self {
        self.with_fill(if blur { Fill::Blur } else { Fill::BLACK })
    }

    /// Paints with this in place of black.
    pub fn with_fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// A copy of `image` with the text hidden. It is an error if `found` is of another size.
    pub fn redact(&self, image: &Image<'_>, found: &Detections) -> Result<RgbImage> {
        let (mut picture, size) = (image.to_rgb8(), [image.width, image.height]);
        check_size(found, size)?;
        self.paint(
            &mut Canvas { data: &mut picture, size, channels: 3, scale: [1.0; 2] },
            &self.shapes(found),
            |rgb| rgb,
        );
        Ok(picture)
    }

    /// Hides the text in a frame of video. Its other pixels stay exactly as they are.
    pub fn redact_frame(&self, frame: &mut Frame, found: &Detections) -> Result<()> {
        check_size(found, [frame.width(), frame.height()])?;
        let (shapes, planes) = (self.shapes(found), Vec::from_iter(frame.planes()));
        planes
            .into_par_iter()
            .enumerate()
            .for_each(|(i, mut plane)| self.paint(&mut plane, &shapes, |rgb| [in_planes(rgb)[i]; 3]));
        Ok(())
    }

    /// Each line and word, and what is to be hidden of the image for it.
    fn shapes<'a>(&self, found: &'a Detections) -> Vec<(&'a Band, Shape)> {
        let mut regions = found.regions(Level::Line);
        regions.extend(found.lines().flat_map(|line| {
            line.words().iter().map(|word| &word.region).filter(|word| **word != line.region)
        }));
        regions
            .into_par_iter()
            .with_min_len(32)
            .map(|region| (&region.band, self.shape(&region.band)))
            .collect()
    }

    /// `values` gives a colour as the canvas has it.
    fn paint(&self, canvas: &mut Canvas<'_>, shapes: &[(&Band, Shape)], values: impl Fn([u8; 3]) -> [u8; 3]) {
        // All are taken before anything is painted.
        let colour = |(band, _): &(&Band, _)| match self.fill {
            Fill::Colour(colour) => Some(values(colour)),
            Fill::Background => {
                let around =
                    band.grown(self.margin * size_of_letters(band) + FRINGE).map(|point| canvas.place(point));
                let sample = straightened(&canvas.image(), &around, [48, 16]);
                let colour = background(&sample);
                Some(std::array::from_fn(|channel| colour[channel % colour.len()]))
            }
            Fill::Blur => None,
        };
        for ((band, shape), colour) in shapes.iter().zip(Vec::from_iter(shapes.iter().map(colour))) {
            match colour {
                Some(colour) => canvas.paint(shape, colour),
                None => blur(canvas, shape, size_of_letters(band).max(8.0)),
            }
        }
    }

    fn shape(&self, band: &Band) -> Shape {
        let margin = self.margin * size_of_letters(band);
        // Nearly all are rectangles, which need one polygon and not fifteen.
        let rect = band.rotated_rect();
        if band.is_straight() && rect.area() - band.area() < 0.1 * (rect.width() + rect.height()) {
            let ([a, b, c, d], beyond) = (rect.corners(), rect.direction() * (ENDS * margin));
            let longer = Band::from_quad([a - beyond, b + beyond, c + beyond, d - beyond]);
            return vec![longer.grown(margin + FRINGE).polygon()];
        }
        let outline = band.polygon();
        // Where an outline crosses itself, what is inside twice would count as outside.
        let outline = if polygon::is_simple(&outline) { outline } else { polygon::hull(&outline) };
        let beyond = ENDS * margin / band.length().max(1.0);
        let ends =
            [[-beyond, 0.0], [1.0, 1.0 + beyond]].map(|span| Band::from_ribs(band.ribs_at(span)).polygon());
        let parts = ends.into_iter().chain([outline]);
        parts.flat_map(|part| stroke(&part, margin + FRINGE).into_iter().chain([part])).collect()
    }
}

fn size_of_letters(band: &Band) -> f32 {
    band.height().min(band.length())
}

/// Leaves no detail that is finer than `cell` of the image's pixels.
fn blur(canvas: &mut Canvas<'_>, shape: &[Vec<Point>], cell: f32) {
    let ([width, height], channels) = (canvas.size, canvas.channels);
    let bounds = Rect::around(shape.iter().flatten().map(|&corner| canvas.place(corner)));
    let part = Rect::new(0.0, 0.0, width as f32, height as f32).intersection(bounds.grown(1.0));
    if part.width().min(part.height()) < 1.0 {
        return;
    }
    let image = canvas.image();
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
