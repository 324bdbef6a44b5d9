//! Finds fonts, and shapes words with them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use fontdb::{Database, Source};
use harfrust::{Buffer, Direction, Feature, ShapeOptions, ShaperFont, Tag};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use super::outline::Outline;
use super::scripts::{SCRIPTS, Script, Style};
use crate::error::about;
use crate::geometry::Point;
use crate::net::Rng;
use crate::{Error, Result};

static BUILT_IN: &[u8] = include_bytes!("../../../assets/NotoSans-Latin.ttf");

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

/// A font file, which is read when it is first drawn with.
struct File {
    /// `None` for the built-in font.
    path: Option<PathBuf>,
    bytes: OnceLock<Bytes>,
}

pub(super) struct Face {
    file: Arc<File>,
    index: u32,
    pub(super) monospaced: bool,
    shaper: OnceLock<Option<harfrust::Font>>,
}

/// What a reader takes for one character, in ems from the start of its word's baseline.
pub(super) struct Letter {
    pub(super) text: String,
    pub(super) outline: Outline,
}

impl Letter {
    /// With the middle of its ink on `centre`.
    pub(super) fn centred_on(self, centre: Point) -> Self {
        let shift = self.outline.bounds().map_or(centre, |ink| centre - ink.centre());
        Self { outline: self.outline.moved(|point| point + shift), ..self }
    }
}

/// A word's letters from left to right.
pub(super) struct Shaped {
    pub(super) letters: Vec<Letter>,
    pub(super) advance: f32,
    pub(super) right_to_left: bool,
}

impl Face {
    fn bytes(&self) -> &Bytes {
        self.file.bytes.get_or_init(|| match &self.file.path {
            // A font that has gone since it was found draws nothing, and so labels nothing.
            Some(path) => Arc::new(std::fs::read(path).unwrap_or_default()),
            None => Arc::new(BUILT_IN),
        })
    }

    fn font(&self) -> Option<FontRef<'_>> {
        FontRef::from_index((**self.bytes()).as_ref(), self.index).ok()
    }

    pub(super) fn has(&self, sign: char) -> bool {
        self.font().is_some_and(|font| font.charmap().map(sign).is_some())
    }

    /// `None` unless the font has all of `text`. `tracking` is added between letters, in ems.
    pub(super) fn shape(&self, text: &str, tracking: f32) -> Option<Shaped> {
        let font = self.font()?;
        let shaper = self.shaper.get_or_init(|| harfrust::Font::new(Arc::clone(self.bytes()), self.index));
        let mut buffer = Buffer::new();
        buffer.push_str(text);
        buffer.guess_segment_properties();
        // A ligature would be two characters in one box.
        let features = [Feature::new(Tag::new(b"liga"), 0, ..)];
        harfrust::shape(
            &ShaperFont::new(shaper.as_ref()?),
            &mut buffer,
            ShapeOptions::new().features(&features),
        )
        .ok()?;

        let em =
            f32::from(font.metrics(Size::unscaled(), LocationRef::default()).units_per_em.max(1)).recip();
        let (outlines, infos) = (font.outline_glyphs(), buffer.glyph_infos());
        let (mut letters, mut x) = (Vec::<Letter>::new(), 0.0);
        for (i, (info, place)) in infos.iter().zip(buffer.glyph_positions()).enumerate() {
            if i == 0 || info.cluster != infos[i - 1].cluster {
                let later = infos.iter().map(|other| other.cluster).filter(|&start| start > info.cluster);
                let text =
                    text.get(info.cluster as usize..later.min().map_or(text.len(), |end| end as usize))?;
                x += if i > 0 { tracking } else { 0.0 };
                letters.push(Letter { text: text.into(), outline: Outline::default() });
            }
            let glyph = Some(GlyphId::new(info.glyph_id)).filter(|&glyph| glyph != GlyphId::NOTDEF)?;
            let mut outline = Outline::default();
            outlines.get(glyph)?.draw(Size::unscaled(), &mut outline).ok()?;
            let origin = Point::new(x + place.x_offset as f32 * em, -place.y_offset as f32 * em);
            letters.last_mut()?.outline.add(outline.moved(|point| origin + point * em));
            x += place.x_advance as f32 * em;
        }
        letters.retain(|letter| letter.outline.bounds().is_some());
        let right_to_left = buffer.direction() == Direction::RightToLeft;
        (!letters.is_empty()).then_some(Shaped { letters, advance: x, right_to_left })
    }
}

/// The faces that can write one script, or with none the user's words.
pub(super) struct FontSet {
    pub(super) script: Option<&'static Script>,
    pub(super) faces: Vec<Arc<Face>>,
}

/// Whether `font` has outlines for all of `text`.
fn writes(font: &FontRef<'_>, text: &str) -> bool {
    let (map, outlines) = (font.charmap(), font.outline_glyphs());
    text.chars().all(|sign| map.map(sign).is_some_and(|glyph| outlines.get(glyph).is_some()))
}

/// Whether it has pictures or Greek in the places of the Latin letters.
fn is_in_disguise(font: &FontRef<'_>) -> bool {
    let name = font.charmap().map('b').and_then(|glyph| font.glyph_names().get(glyph));
    font.charmap().is_symbol()
        || name.is_some_and(|name| !name.is_synthesized() && !matches!(name.as_str(), "b" | "B" | "uni0062"))
}

fn suits(font: &FontRef<'_>, script: Option<&Script>, words: &[String]) -> bool {
    let Some(script) = script else {
        return words.iter().step_by(words.len().div_ceil(64).max(1)).any(|word| writes(font, word));
    };
    let mut rng = Rng::new([0]);
    let has = (0..32).filter(|_| writes(font, &script.letter(&mut rng).to_string())).count();
    // Fonts for one language have only part of the Chinese and Korean signs.
    has >= if matches!(script.style, Style::Square | Style::Symbols) { 8 } else { 28 }
        && !(script.style == Style::Digits && font.charmap().mappings().nth(128).is_some())
}

fn load(database: &mut Database, path: &Path) -> Result<()> {
    about(path, || {
        let before = database.len();
        if path.is_dir() {
            database.load_fonts_dir(path)
        } else {
            database.load_font_file(path)?
        }
        if database.len() == before {
            return Err(Error::InvalidArt("there is no TrueType or OpenType font in it".into()));
        }
        Ok(())
    })
}

/// The fonts in `paths`, or if there are none the built-in one and, if asked, the machine's.
/// Only font sets with a face are returned.
pub(super) fn font_sets(paths: &[PathBuf], system: bool, words: &[String]) -> Result<Vec<FontSet>> {
    /// Of each script but Latin, since their fonts can be very large.
    const MOST: usize = 24;
    let mut database = Database::new();
    paths.iter().try_for_each(|path| load(&mut database, path))?;
    if paths.is_empty() {
        database.load_font_source(Source::Binary(Arc::new(BUILT_IN)));
        if system {
            database.load_system_fonts();
        }
    }
    let path = |source: &Source| if let Source::File(path) = source { Some(path.clone()) } else { None };
    let in_order: BTreeMap<_, _> =
        database.faces().map(|face| ((path(&face.source), face.index), face.id)).collect();
    let mut font_sets: Vec<_> =
        SCRIPTS.iter().map(Some).chain([None]).map(|script| FontSet { script, faces: Vec::new() }).collect();
    let mut files = BTreeMap::new();
    for ((path, index), id) in in_order {
        let file =
            files.entry(path.clone()).or_insert_with(|| Arc::new(File { path, bytes: OnceLock::new() }));
        let monospaced = database.face(id).is_some_and(|face| face.monospaced);
        let face = Arc::new(Face { file: Arc::clone(file), index, monospaced, shaper: OnceLock::new() });
        database.with_face_data(id, |bytes, index| {
            for font in FontRef::from_index(bytes, index).iter().filter(|font| !is_in_disguise(font)) {
                let fitting = font_sets.iter_mut().filter(|font_set| suits(font, font_set.script, words));
                fitting.for_each(|font_set| font_set.faces.push(Arc::clone(&face)));
            }
        });
    }
    for font_set in font_sets
        .iter_mut()
        .filter(|font_set| font_set.script.is_some_and(|script| script.style != Style::Latin))
    {
        Rng::new([0]).shuffle(&mut font_set.faces);
        font_set.faces.truncate(MOST);
    }
    font_sets.retain(|font_set| !font_set.faces.is_empty());
    Ok(font_sets)
}
