//! Chooses how a block of text is written, and what it says.

use std::path::Path;

use super::art::Art;
use super::display::{Dots, Segments};
use super::fonts::{Face, Letter, Shaped, Shelf, shelves};
use super::outline::Outline;
use super::scripts::{Matter, Script, Style};
use crate::dataset::read_text;
use crate::geometry::{Point, Rect};
use crate::net::Dice;
use crate::{Error, Result};

/// The fonts and the user's words.
pub(super) struct Hands {
    shelves: Vec<Shelf>,
    /// How often each shelf is written from.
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
pub(super) struct Hand<'a> {
    face: &'a Face,
    script: Option<&'static Script>,
    words: &'a [String],
    case: Case,
    medium: Medium,
    /// Between letters, in ems.
    pub(super) tracking: f32,
    pub(super) matter: Matter,
    /// The share of words that are numbers.
    numbers: f32,
    /// The share of words that have a raised or lowered mark.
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

impl Hands {
    pub(super) fn new(art: &Art) -> Result<Self> {
        let words = art.words.as_deref().map(read_words).transpose()?.unwrap_or_default();
        let shelves = shelves(&art.fonts, art.system_fonts, &words)?;
        let weight = |shelf: &Shelf| {
            shelf.script.map_or(1.0, |script| if words.is_empty() { script.weight } else { 0.0 })
        };
        let weights: Vec<_> =
            shelves.iter().map(weight).zip(0..).filter(|&(weight, _)| weight > 0.0).collect();
        match (&art.words, art.fonts.first()) {
            (Some(path), _) if weights.is_empty() => {
                Err(Error::InvalidArt("none of the fonts can write its words".into()).in_file(path))
            }
            (None, Some(path)) if weights.is_empty() => Err(Error::InvalidArt(
                "the fonts have no script that words can be made up in: give a list of words".into(),
            )
            .in_file(path)),
            _ => Ok(Self { shelves, weights, words }),
        }
    }

    /// With `prose`, it is the manner of running text, and otherwise that of a sign.
    pub(super) fn any(&self, dice: &mut Dice, prose: bool) -> Hand<'_> {
        let shelf = &self.shelves[dice.weighted(&self.weights)];
        let face = dice.among(&shelf.faces);
        self.hand(dice, shelf, face, prose)
    }

    fn shelves(&self, style: Style) -> impl Iterator<Item = &Shelf> {
        let written = self.weights.iter().map(|&(_, i)| &self.shelves[i]);
        written.filter(move |shelf| shelf.script.is_some_and(|script| script.style == style))
    }

    /// For running text in a script of this style, if there is a font for one.
    pub(super) fn of_style(&self, dice: &mut Dice, style: Style) -> Option<Hand<'_>> {
        let shelves = Some(Vec::from_iter(self.shelves(style))).filter(|shelves| !shelves.is_empty())?;
        let shelf = dice.of(&shelves);
        let face = dice.among(&shelf.faces);
        Some(self.hand(dice, shelf, face, true))
    }

    /// For Latin letters of one width, if there is such a font.
    pub(super) fn monospaced(&self, dice: &mut Dice) -> Option<Hand<'_>> {
        let shelf = self.shelves(Style::Latin).next()?;
        let faces: Vec<_> = shelf.faces.iter().filter(|face| face.monospaced).collect();
        let face = (!faces.is_empty()).then(|| dice.of(&faces))?;
        Some(Hand { tracking: 0.0, ..self.hand(dice, shelf, face, true) })
    }

    fn hand<'a>(
        &'a self,
        dice: &mut Dice,
        Shelf { script, .. }: &Shelf,
        face: &'a Face,
        prose: bool,
    ) -> Hand<'a> {
        let [upper, title, lower] = if prose { [1.0, 1.0, 6.0] } else { [4.0, 3.0, 2.0] };
        let cases: [(f32, Case); 3] = [(upper, str::to_uppercase), (title, titled), (lower, str::to_owned)];
        let trackings = [
            (6.0, 0.0),
            (3.0, dice.between(-0.04, 0.12)),
            (if prose { 0.0 } else { 1.2 }, dice.between(0.1, 0.7)),
        ];
        let mut hand = Hand {
            face,
            medium: Medium::Type,
            matter: if dice.chance(0.08) { Matter::Accented } else { Matter::Words },
            indices: if prose && dice.chance(0.12) { 0.4 } else { 0.0 },
            script: *script,
            words: &self.words,
            case: if script.is_some() { dice.weighted(&cases) } else { str::to_owned },
            tracking: dice.weighted(&trackings),
            numbers: dice.of(&[0.05, 0.1, 0.2]),
        };
        if hand.style() == Style::Joined {
            hand.tracking = 0.0;
        }
        hand
    }

    /// Something of about an em that is not text, with its foot on the baseline.
    pub(super) fn icon(&self, dice: &mut Dice) -> Outline {
        let symbols = self.shelves.iter().find_map(|shelf| {
            Some((shelf.script.filter(|script| script.style == Style::Symbols)?, &shelf.faces))
        });
        let symbol = symbols
            .filter(|_| dice.chance(0.6))
            .and_then(|(script, faces)| dice.among(faces).shape(&script.word(dice), 0.0));
        symbol.map(|mut shaped| shaped.letters.remove(0).outline).unwrap_or_else(|| {
            let (corners, pull) = (dice.count(3, 16), dice.of(&[0.0, 0.25, 0.55]));
            let mut icon =
                Outline::round(Rect::new(0.0, -0.85, 0.95, 0.95), corners, |i| pull * (i % 2) as f32);
            if dice.chance(0.4) {
                // Mirrored, so that it winds the other way and makes a hole.
                let hole = Outline::round(Rect::new(-0.15, -0.15, 0.3, 0.3), dice.count(3, 6), |_| 0.0);
                icon.add(hole.moved(|point| Point::new(0.475 - point.x, point.y - 0.375)));
            }
            icon
        })
    }
}

impl Hand<'_> {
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
    pub(super) fn in_segments(self, dice: &mut Dice) -> Self {
        Self {
            medium: Medium::Segments(Segments::any(dice)),
            matter: Matter::Readings,
            tracking: 0.0,
            ..self
        }
    }

    /// Perhaps in segments or in dots, if an em of `height` pixels can show them.
    pub(super) fn on_display(self, dice: &mut Dice, height: f32) -> Self {
        match dice.between(0.0, 1.0) {
            ..0.45 => self.in_segments(dice),
            ..0.7 if height > 18.0 => Self { medium: Medium::Dots(Dots::any(dice)), tracking: 0.06, ..self },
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
    fn indexed(&self, dice: &mut Dice, (text, mut word): (String, Shaped)) -> Option<(String, Shaped)> {
        let form = dice.of(&["9", "9", "9", "99", "9,9", "*", "†", "a", "b", "n", "i"]);
        let ((mark, shaped), size) = (self.write(&Matter::filled(dice, form))?, dice.between(0.55, 0.72));
        let origin =
            Point::new(word.advance + 0.04, if dice.chance(0.7) { dice.between(-0.48, -0.32) } else { 0.2 });
        let small = |letter: Letter| Letter {
            outline: letter.outline.moved(|point| origin + point * size),
            ..letter
        };
        word.letters.extend(shaped.letters.into_iter().map(small));
        word.advance = origin.x + shaped.advance * size;
        Some((text + &mark, word))
    }

    /// A word that the face can write, if one is soon found.
    pub(super) fn word(&self, dice: &mut Dice) -> Option<(String, Shaped)> {
        (0..12).find_map(|_| {
            let text = match self.script {
                Some(script) if script.style == Style::Latin => match self.matter {
                    Matter::Words | Matter::Accented if dice.chance(self.numbers) => {
                        Matter::Numbers.word(dice)
                    }
                    Matter::Words | Matter::Accented => {
                        let word = self.matter.word(dice);
                        let word = self.write(&(self.case)(&word))?;
                        return if dice.chance(self.indices) { self.indexed(dice, word) } else { Some(word) };
                    }
                    matter => matter.word(dice),
                },
                Some(script) if script.style == Style::Square => {
                    let signs = script.word(dice) + &script.word(dice);
                    signs.chars().filter(|&sign| self.face.has(sign)).take(dice.count(2, 9)).collect()
                }
                Some(script) => (self.case)(&script.word(dice)),
                None => dice.among(self.words).clone(),
            };
            self.write(&text)
        })
    }
}
