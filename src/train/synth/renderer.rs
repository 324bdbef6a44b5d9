//! Chooses how a block of text is written, and what it says.

use std::path::Path;

use super::art::Art;
use super::display::{Dots, Segments};
use super::fonts::{Face, FontSet, Letter, Shaped, font_sets};
use super::outline::Outline;
use super::scripts::{Matter, Script, Style};
use crate::dataset::read_text;
use crate::geometry::{Point, Rect};
use crate::net::Rng;
use crate::{Error, Result};

/// The fonts and the user's words.
pub(super) struct FontLibrary {
    font_sets: Vec<FontSet>,
    /// How often each font set is written from.
    weights: Vec<(f32, usize)>,
    words: Vec<String>,
}

type Case = fn(&str) -> String;

#[derive(Clone, Copy)]
enum Medium {
    Type,
    Dots(Dots),
    Segments(Segments),
}

/// One face and one manner.
#[derive(Clone, Copy)]
pub(super) struct TextRenderer<'a> {
    face: &'a Face,
    script: Option<&'static Script>,
    words: &'a [String],
    case: Case,
    medium: Medium,
    /// Between letters, in ems.
    pub(super) tracking: f32,
    pub(super) matter: Matter,
    /// The fraction of words that are numbers.
    numbers: f32,
    /// The fraction of words that have a raised or lowered mark.
    indices: f32,
}

fn titled(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

fn read_words(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let cause = match text.split_whitespace().map(String::from).collect::<Vec<_>>() {
        _ if text.contains('\0') => "it is not UTF-8: save the file as UTF-8",
        words if words.is_empty() => "there are no words in it",
        words => return Ok(words),
    };
    Err(Error::InvalidArt(cause.into()).in_file(path))
}

impl FontLibrary {
    pub(super) fn new(art: &Art) -> Result<Self> {
        let words = art.words.as_deref().map(read_words).transpose()?.unwrap_or_default();
        let font_sets = font_sets(&art.fonts, art.system_fonts, &words)?;
        let weight = |font_set: &FontSet| {
            font_set.script.map_or(1.0, |script| if words.is_empty() { script.weight } else { 0.0 })
        };
        let weights: Vec<_> =
            font_sets.iter().map(weight).zip(0..).filter(|&(weight, _)| weight > 0.0).collect();
        match (&art.words, art.fonts.first()) {
            (Some(path), _) if weights.is_empty() => {
                Err(Error::InvalidArt("none of the fonts can write its words".into()).in_file(path))
            }
            (None, Some(path)) if weights.is_empty() => Err(Error::InvalidArt(
                "the fonts have no script that words can be made up in: give a list of words".into(),
            )
            .in_file(path)),
            _ => Ok(Self { font_sets, weights, words }),
        }
    }

    /// With `prose`, it is the manner of running text, and otherwise that of a sign.
    pub(super) fn any(&self, rng: &mut Rng, prose: bool) -> TextRenderer<'_> {
        let font_set = &self.font_sets[rng.weighted(&self.weights)];
        let face = rng.among(&font_set.faces);
        self.renderer(rng, font_set, face, prose)
    }

    fn font_sets(&self, style: Style) -> impl Iterator<Item = &FontSet> {
        let written = self.weights.iter().map(|&(_, i)| &self.font_sets[i]);
        written.filter(move |font_set| font_set.script.is_some_and(|script| script.style == style))
    }

    /// For running text in a script of this style, if there is a font for one.
    pub(super) fn of_style(&self, rng: &mut Rng, style: Style) -> Option<TextRenderer<'_>> {
        let font_sets =
            Some(Vec::from_iter(self.font_sets(style))).filter(|font_sets| !font_sets.is_empty())?;
        let font_set = rng.of(&font_sets);
        let face = rng.among(&font_set.faces);
        Some(self.renderer(rng, font_set, face, true))
    }

    /// For Latin letters of one width, if there is such a font.
    pub(super) fn monospaced(&self, rng: &mut Rng) -> Option<TextRenderer<'_>> {
        let font_set = self.font_sets(Style::Latin).next()?;
        let faces: Vec<_> = font_set.faces.iter().filter(|face| face.monospaced).collect();
        let face = (!faces.is_empty()).then(|| rng.of(&faces))?;
        Some(TextRenderer { tracking: 0.0, ..self.renderer(rng, font_set, face, true) })
    }

    fn renderer<'a>(
        &'a self,
        rng: &mut Rng,
        FontSet { script, .. }: &FontSet,
        face: &'a Face,
        prose: bool,
    ) -> TextRenderer<'a> {
        let [upper, title, lower] = if prose { [1.0, 1.0, 6.0] } else { [4.0, 3.0, 2.0] };
        let cases: [(f32, Case); 3] = [(upper, str::to_uppercase), (title, titled), (lower, str::to_owned)];
        let trackings = [
            (6.0, 0.0),
            (3.0, rng.between(-0.04, 0.12)),
            (if prose { 0.0 } else { 1.2 }, rng.between(0.1, 0.7)),
        ];
        let mut renderer = TextRenderer {
            face,
            medium: Medium::Type,
            matter: if rng.chance(0.08) { Matter::Accented } else { Matter::Words },
            indices: if prose && rng.chance(0.12) { 0.4 } else { 0.0 },
            script: *script,
            words: &self.words,
            case: if script.is_some() { rng.weighted(&cases) } else { str::to_owned },
            tracking: rng.weighted(&trackings),
            numbers: rng.of(&[0.05, 0.1, 0.2]),
        };
        if renderer.style() == Style::Joined {
            renderer.tracking = 0.0;
        }
        renderer
    }

    /// Something of about an em that is not text, with its foot on the baseline.
    pub(super) fn icon(&self, rng: &mut Rng) -> Outline {
        let symbols = self.font_sets.iter().find_map(|font_set| {
            Some((font_set.script.filter(|script| script.style == Style::Symbols)?, &font_set.faces))
        });
        let symbol = symbols
            .filter(|_| rng.chance(0.6))
            .and_then(|(script, faces)| rng.among(faces).shape(&script.word(rng), 0.0));
        symbol.map(|mut shaped| shaped.letters.remove(0).outline).unwrap_or_else(|| {
            let (corners, pull) = (rng.count(3, 16), rng.of(&[0.0, 0.25, 0.55]));
            let mut icon =
                Outline::round(Rect::new(0.0, -0.85, 0.95, 0.95), corners, |i| pull * (i % 2) as f32);
            if rng.chance(0.4) {
                // Mirrored, so that it winds the other way and makes a hole.
                let hole = Outline::round(Rect::new(-0.15, -0.15, 0.3, 0.3), rng.count(3, 6), |_| 0.0);
                icon.add(hole.moved(|point| Point::new(0.475 - point.x, point.y - 0.375)));
            }
            icon
        })
    }
}

impl TextRenderer<'_> {
    /// The user's words may be in any script, so they are taken to be joined.
    pub(super) fn style(&self) -> Style {
        self.script.map_or(Style::Joined, |script| script.style)
    }

    pub(super) fn is_square(&self) -> bool {
        self.style() == Style::Square
    }

    pub(super) fn saying(self, matter: Matter) -> Self {
        Self { matter, ..self }
    }

    /// Sets it in capitals, with this much between them.
    pub(super) fn space_out(&mut self, tracking: f32) {
        (self.tracking, self.case, self.numbers, self.indices) = (tracking, str::to_uppercase, 0.0, 0.0);
    }

    /// It then writes only numbers.
    pub(super) fn in_segments(self, rng: &mut Rng) -> Self {
        Self { medium: Medium::Segments(Segments::any(rng)), matter: Matter::Readings, tracking: 0.0, ..self }
    }

    /// Perhaps in segments or in dots, if an em of `height` pixels can show them.
    pub(super) fn on_display(self, rng: &mut Rng, height: f32) -> Self {
        match rng.between(0.0, 1.0) {
            ..0.45 => self.in_segments(rng),
            ..0.7 if height > 18.0 => Self { medium: Medium::Dots(Dots::any(rng)), tracking: 0.06, ..self },
            _ => self,
        }
    }

    /// The face's own space, in ems. Narrower ones would teach a network to break words apart.
    pub(super) fn space(&self) -> f32 {
        if let Medium::Segments(_) = self.medium {
            return 1.2;
        }
        let width = |text| Some(self.face.shape(text, 0.0)?.advance);
        width("1 1").zip(width("11")).map_or(0.0, |(apart, together)| apart - together).clamp(0.26, 0.7)
    }

    pub(super) fn write(&self, text: &str) -> Option<(String, Shaped)> {
        let shaped = match self.medium {
            Medium::Type => self.face.shape(text, self.tracking),
            Medium::Dots(dots) => dots.of(self.face.shape(text, self.tracking)?),
            Medium::Segments(segments) => segments.shape(text),
        };
        Some((text.into(), shaped?))
    }

    /// `word` with a footnote's mark or an index, which is part of it.
    fn indexed(&self, rng: &mut Rng, (text, mut word): (String, Shaped)) -> Option<(String, Shaped)> {
        let form = rng.of(&["9", "9", "9", "99", "9,9", "*", "†", "a", "b", "n", "i"]);
        let ((mark, shaped), size) = (self.write(&Matter::filled(rng, form))?, rng.between(0.55, 0.72));
        let origin =
            Point::new(word.advance + 0.04, if rng.chance(0.7) { rng.between(-0.48, -0.32) } else { 0.2 });
        let small = |letter: Letter| Letter {
            outline: letter.outline.moved(|point| origin + point * size),
            ..letter
        };
        word.letters.extend(shaped.letters.into_iter().map(small));
        word.advance = origin.x + shaped.advance * size;
        Some((text + &mark, word))
    }

    /// A word that the face can write, if one is soon found.
    pub(super) fn word(&self, rng: &mut Rng) -> Option<(String, Shaped)> {
        (0..12).find_map(|_| {
            let text = match self.script {
                Some(script) if script.style == Style::Latin => match self.matter {
                    Matter::Words | Matter::Accented if rng.chance(self.numbers) => Matter::Numbers.word(rng),
                    Matter::Words | Matter::Accented => {
                        let word = self.matter.word(rng);
                        let word = self.write(&(self.case)(&word))?;
                        return if rng.chance(self.indices) { self.indexed(rng, word) } else { Some(word) };
                    }
                    matter => matter.word(rng),
                },
                Some(script) if script.style == Style::Square => {
                    let signs = script.word(rng) + &script.word(rng);
                    signs.chars().filter(|&sign| self.face.has(sign)).take(rng.count(2, 9)).collect()
                }
                Some(script) => (self.case)(&script.word(rng)),
                None => rng.among(self.words).clone(),
            };
            self.write(&text)
        })
    }
}
