//! The one serialised form of detections, which the library, the command and the bindings share.

use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::region::{Line, Region, Word};
use super::result::{Block, Detections, Level, dominant_turns};
use crate::geometry::{Band, Point, RotatedRect, polygon};

/// A region of any level, with the regions that it holds.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Entry {
    pub(crate) polygon: Vec<Point>,
    pub(crate) score: Option<f32>,
    pub(crate) angle: Option<f64>,
    pub(crate) direction_score: Option<f32>,
    pub(crate) lines: Option<Vec<Self>>,
    pub(crate) words: Option<Vec<Self>>,
    pub(crate) chars: Option<Vec<Self>>,
    /// What stands for `polygon` and `angle` in JSON that the library used to write.
    pub(crate) band: Option<Band>,
}

/// The result for one image.
#[derive(Serialize, Deserialize)]
pub(crate) struct Document {
    width: u32,
    height: u32,
    /// Degrees clockwise.
    #[serde(default)]
    orientation: u16,
    #[serde(alias = "lines")]
    regions: Vec<Entry>,
}

pub(crate) fn rounded(value: f64, places: i32) -> f64 {
    // Adding zero turns -0 into 0.
    (value * 10_f64.powi(places)).round() / 10_f64.powi(places) + 0.0
}

impl Serialize for Entry {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A binary format may know fields only by their places, so none can be left out of it.
        let every = !serializer.is_human_readable();
        macro_rules! fields {
            ($($name:ident),+) => {{
                let count = [$(self.$name.is_some()),+].into_iter().filter(|&some| some || every).count();
                let mut out = serializer.serialize_struct("Entry", count + 1)?;
                out.serialize_field("polygon", &self.polygon)?;
                $(if every || self.$name.is_some() {
                    out.serialize_field(stringify!($name), &self.$name)?;
                })+
                out.end()
            }};
        }
        fields!(score, angle, direction_score, lines, words, chars, band)
    }
}

impl From<&Region> for Entry {
    fn from(region: &Region) -> Self {
        let angle = rounded(region.angle().into(), 1);
        Self {
            polygon: region.polygon(),
            score: Some(region.score),
            angle: Some(if angle == -180.0 { 180.0 } else { angle }),
            direction_score: Some(region.direction_score),
            ..Self::default()
        }
    }
}

impl From<&Word> for Entry {
    fn from(word: &Word) -> Self {
        let chars = (!word.chars.is_empty()).then(|| word.chars.iter().map(Self::from).collect());
        Self { chars, ..Self::from(&word.region) }
    }
}

impl From<&Line> for Entry {
    fn from(line: &Line) -> Self {
        Self { words: Some(line.words.iter().map(Self::from).collect()), ..Self::from(&line.region) }
    }
}

impl From<&Block<'_>> for Entry {
    fn from(block: &Block<'_>) -> Self {
        Self { lines: Some(block.lines().iter().map(Self::from).collect()), ..Self::from(&**block) }
    }
}

impl Entry {
    /// The regions one level down, if it has them.
    pub(crate) fn parts(&mut self) -> impl Iterator<Item = &mut Self> {
        [&mut self.lines, &mut self.words, &mut self.chars].into_iter().flatten().flatten()
    }

    /// Gives it and all that it holds a polygon, or fails if one can't have any.
    pub(crate) fn complete(&mut self) -> Result<(), &'static str> {
        if let Some(band) = self.band.take() {
            (self.polygon, self.angle) = (band.polygon(), Some(band.angle().into()));
        }
        if self.polygon.len() < 3 || !self.polygon.iter().all(|corner| corner.is_finite()) {
            return Err("a region needs a `polygon` of at least three finite corners");
        }
        self.parts().try_for_each(Self::complete)
    }

    fn region(&self) -> Region {
        // This crate's own outlines, which have an angle, are a top edge and then a bottom edge.
        let (top, bottom) = self.polygon.split_at(self.polygon.len() / 2);
        let own = Band::new(top.into(), bottom.iter().rev().copied().collect())
            .filter(|_| self.angle.is_some() && top.len() <= 256);
        Region {
            band: own.unwrap_or_else(|| covering(&self.polygon)),
            score: self.score.unwrap_or(1.0),
            direction_score: self.direction_score.unwrap_or(0.0),
        }
    }

    fn word(&self) -> Word {
        Word::new(self.region(), self.chars.iter().flatten().map(Self::region).collect())
    }

    fn line(&self) -> Line {
        let words = self.words.as_deref().unwrap_or(std::slice::from_ref(self));
        Line::new(self.region(), words.iter().map(Self::word).collect())
    }

    /// The detections that `entries` stand for. A word is a line of its own, and a line a block.
    pub(crate) fn detections(entries: &[Self], width: u32, height: u32) -> Detections {
        let block = |entry: &Self| match entry.lines.as_deref() {
            Some(lines @ [_, ..]) => (Some(entry.region()), lines.iter().map(Self::line).collect()),
            _ => (None, vec![entry.line()]),
        };
        Detections::of_blocks(width, height, entries.iter().map(block))
    }
}

/// A band that holds all of `outline`, to a pixel. The one that fits best may cut its corners.
fn covering(outline: &[Point]) -> Band {
    let band = Band::of_polygon(outline);
    if band.polygon() == outline {
        return band;
    }
    let holds = |margin: &f32| {
        let around = band.grown(margin + 1.0).polygon();
        polygon::edges(outline).all(|(a, b)| {
            let along: [Point; 16] = std::array::from_fn(|i| a.lerp(b, i as f32 / 16.0));
            polygon::contains_each::<16>(&around, &along) == [true; 16]
        })
    };
    match [0.0, 1.0, 2.0, 4.0, 8.0].into_iter().find(holds) {
        Some(margin) => band.grown(margin),
        None => Band::from_quad(RotatedRect::smallest(outline).facing(band.direction()).corners()),
    }
}

impl Document {
    /// With the regions of `level` outermost.
    pub(crate) fn new(found: &Detections, level: Level) -> Self {
        let regions = match level {
            Level::Block => found.blocks().map(|block| Entry::from(&block)).collect(),
            Level::Line => found.lines().map(Entry::from).collect(),
            Level::Word => found.words().map(Entry::from).collect(),
            Level::Char => found.chars().map(Entry::from).collect(),
        };
        let orientation = [0, 270, 180, 90][dominant_turns(found.lines().as_slice())];
        Self { width: found.width(), height: found.height(), orientation, regions }
    }
}

impl Serialize for Detections {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Document::new(self, Level::Block).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Detections {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Document { width, height, mut regions, .. } = Document::deserialize(deserializer)?;
        regions.iter_mut().try_for_each(Entry::complete).map_err(de::Error::custom)?;
        Ok(Entry::detections(&regions, width, height))
    }
}

impl Serialize for Block<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Entry::from(self).serialize(serializer)
    }
}

macro_rules! as_entries {
    ($($type:ty => $read:ident),+) => {$(
        impl Serialize for $type {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Entry::from(self).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut entry = Entry::deserialize(deserializer)?;
                entry.complete().map_err(de::Error::custom)?;
                Ok(entry.$read())
            }
        }
    )+};
}

as_entries!(Region => region, Word => word, Line => line);
