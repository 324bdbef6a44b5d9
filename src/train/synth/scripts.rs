//! The writing systems, and made-up words in them.

use std::ops::RangeInclusive;

use crate::net::Rng;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Latin,
    /// For fonts that have nothing else, such as those of seven segments.
    Digits,
    /// Letters that stand apart.
    Apart,
    /// Letters that are joined or have marks, so that they can't be spaced out or stacked.
    Joined,
    /// Square signs, often stacked, with no spaces between words.
    Square,
    /// Not text.
    Symbols,
}

pub(super) struct Script {
    /// How often it is drawn, if there is a font for it.
    pub(super) weight: f32,
    pub(super) style: Style,
    pub(super) letters: RangeInclusive<char>,
    /// Vowel signs and tone marks, one of which may follow a letter, between spaces.
    marks: &'static str,
}

const fn script(weight: f32, style: Style, letters: RangeInclusive<char>, marks: &'static str) -> Script {
    Script { weight, style, letters, marks }
}

const DEVANAGARI: &str = "\u{93e} \u{93e} \u{93f} \u{940} \u{941} \u{942} \u{943} \u{947} \u{948} \u{94b} \u{94d} \u{94d} \
    \u{902} \u{947}\u{902} \u{942}\u{901} \u{93c}";
const THAI: &str = "\u{e32} \u{e31} \u{e34} \u{e35} \u{e38} \u{e39} \u{e48} \u{e49} \u{e35}\u{e48} \u{e37}\u{e49} \
    \u{e39}\u{e48} \u{e38}\u{e49} \u{e49}\u{e33} \u{e31}\u{e4b}";
const ARABIC: &str = "\u{64e} \u{64e} \u{64f} \u{650} \u{652} \u{64c} \u{651}\u{64e}";
const HEBREW: &str = "\u{5b0} \u{5b4} \u{5b5} \u{5b6} \u{5b7} \u{5b8} \u{5b9} \u{5bc}\u{5b7}";

pub(super) static SCRIPTS: [Script; 19] = [
    script(66.0, Style::Latin, 'a'..='z', ""),
    script(1.0, Style::Digits, '0'..='9', ""),
    script(2.5, Style::Apart, 'а'..='я', ""),
    script(0.7, Style::Apart, 'α'..='ω', ""),
    script(2.0, Style::Apart, 'א'..='ת', ""),
    script(2.5, Style::Joined, 'א'..='ת', HEBREW),
    script(0.3, Style::Apart, 'ა'..='ჰ', ""),
    script(8.0, Style::Square, '一'..='龥', ""),
    script(3.0, Style::Square, 'ぁ'..='ん', ""),
    script(2.5, Style::Square, '가'..='힣', ""),
    script(1.5, Style::Joined, 'ا'..='غ', ""),
    script(1.0, Style::Joined, 'ف'..='ي', ARABIC),
    script(1.2, Style::Joined, 'ا'..='غ', ARABIC),
    script(2.0, Style::Joined, 'क'..='ह', DEVANAGARI),
    script(0.5, Style::Joined, 'ক'..='ন', "\u{9be} \u{9bf} \u{9c0} \u{9c1} \u{9c7} \u{9cd}"),
    script(0.5, Style::Joined, 'ம'..='வ', "\u{bbe} \u{bbf} \u{bc1} \u{bc6} \u{bcd}"),
    script(0.4, Style::Joined, 'క'..='న', "\u{c3e} \u{c3f} \u{c41} \u{c46} \u{c4d}"),
    script(2.0, Style::Joined, 'ก'..='ฮ', THAI),
    script(0.0, Style::Symbols, '☀'..='✒', ""),
];

const SHORT: &str = "the of and to a a A I I in is for on at by it we be or no all new our up my &";
const ONSETS: &str =
    "b c c d d f g h j k l l m m n n p p r r s s s t t v w y z br ch cl dr fl gr pl pr qu sh st th tr";
const VOWELS: &str = "a a a e e e e i i i o o o u y ai ea ee ou oo";
const CODAS: &str = "n n r r s s t t l d m x g ck ll ng nt st";
const ACCENTED: &str = "àáâãäåąçčćđèéêëęěìíîïłñńòóôõöőøřśšşùúûüůűýžżạảấầẩẫậắằẵặẹẻếềểễệịọốồổỗộớờởợụứừửữựỳ";
/// The letters and digits that can't be taken for a line or a ring when they stand alone.
pub(super) const LONE: &[u8] = b"ABCDEFGHJKLMNPRSTUVWXYZ123456789123456789123456789";

/// What words in Latin letters say.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Matter {
    Words,
    /// Words with many accents.
    Accented,
    Numbers,
    /// What plates, parts and packets are marked with.
    Serials,
    /// What a display of seven segments shows.
    Readings,
    Code,
    /// A machine-readable row.
    Passport,
}

fn one_of(rng: &mut Rng, choices: &'static str) -> &'static str {
    let last = choices.split(' ').count() - 1;
    choices.split(' ').nth(rng.count(0, last)).unwrap_or(choices)
}

impl Matter {
    /// In a form, `9` stands for any digit, `A` for any capital, `w` for a word, `W` for one in
    /// capitals and `~` for a run of fillers.
    pub(super) fn form(self, rng: &mut Rng) -> &'static str {
        let forms = match self {
            Self::Words | Self::Accented => "w",
            Self::Numbers => {
                "9 9 99 99 999 9999 99999 9.9 9.99 9.99 19.99 99.99 999.9 9,999.99 1,199.90 1,999.99 19,999 $99.99 €9,99 99% 99:99 \
                 99/99/9999 999-9999 (99) (9.9) #99 0.00 100 9999999999 -9 −9 –9 -9.99 −0.9 –99.9 -.99 .999 +9.9 +99% \
                 -999 -9,999 −99° ±9"
            }
            Self::Serials => {
                "AA99 AAA 9999 99999 AA-999 A9 AA9999 9AAA999 AA99A9999A99 99/9999 99.99.99 9999A9 W W W"
            }
            Self::Readings => {
                "99 999 9999 1999 9.9 99.9 19.9 999.9 9.99 99:99 19:91 -9.9 9191 9919 91.9 91:19 9119 99.1"
            }
            Self::Code => {
                "w w w w w w w w w_w w_w w.w w(w) w(w, w); w-w w-w-9 w.w.w W_W w::w w[9] w[w]; w: w; -w --w ./w/w /w/w.w \"w\" 'w', (w w) <w> </w> \
                 $w w=9 99; 9 9.99.9.999 = = == != += -> => * | && { } $ # + < //"
            }
            Self::Passport => "A<AAAW<<W~~ AAAAAW<W<<W~ A99999999<9AAA9999999A9999999~99 99999999A~9 W<<W~~",
        };
        one_of(rng, forms)
    }

    pub(super) fn filled(rng: &mut Rng, form: &str) -> String {
        let fill = |sign| match sign {
            '9' => rng.count(0, 9).to_string(),
            'A' => char::from(b'A' + rng.count(0, 25) as u8).into(),
            'w' => syllables(rng),
            'W' => syllables(rng).to_uppercase(),
            '~' => "<".repeat(rng.count(3, 14)),
            other => other.into(),
        };
        form.chars().map(fill).collect()
    }

    pub(super) fn word(self, rng: &mut Rng) -> String {
        match self {
            Self::Words => latin_word(rng),
            Self::Accented => {
                let accented: Vec<_> = ACCENTED.chars().collect();
                let known = if rng.chance(0.5) { &accented[..] } else { &accented[..42] };
                let word = syllables(rng);
                word.chars().map(|sign| if rng.chance(0.3) { rng.of(known) } else { sign }).collect()
            }
            _ => {
                let form = self.form(rng);
                Self::filled(rng, form)
            }
        }
    }
}

/// Something that could be said aloud, with the letters about as common as in English.
fn syllables(rng: &mut Rng) -> String {
    let mut word = String::new();
    for _ in 0..rng.of(&[1, 1, 2, 2, 2, 3, 3, 4]) {
        for (probability, part) in [(0.85, ONSETS), (1.0, VOWELS), (0.4, CODAS)] {
            word += if rng.chance(probability) { one_of(rng, part) } else { "" };
        }
    }
    word
}

fn latin_word(rng: &mut Rng) -> String {
    if rng.chance(0.25) {
        return one_of(rng, SHORT).into();
    }
    let word = syllables(rng);
    match rng.between(0.0, 1.0) {
        ..0.01 => format!("www.{word}.com"),
        ..0.03 => word + "-" + &latin_word(rng),
        ..0.04 => format!("({word})"),
        ..0.12 => word + one_of(rng, ", . , . : ! ?"),
        _ => word,
    }
}

impl Script {
    pub(super) fn letter(&self, rng: &mut Rng) -> char {
        let code = rng.count(*self.letters.start() as usize, *self.letters.end() as usize);
        char::from_u32(code as u32).unwrap_or(*self.letters.start())
    }

    pub(super) fn word(&self, rng: &mut Rng) -> String {
        let length = match self.style {
            Style::Latin => return latin_word(rng),
            Style::Digits => return Matter::Readings.word(rng),
            Style::Symbols => 1,
            _ => rng.count(2, 8),
        };
        let mut word = String::new();
        for _ in 0..length {
            word.push(self.letter(rng));
            word += if !self.marks.is_empty() && rng.chance(0.65) { one_of(rng, self.marks) } else { "" };
        }
        word
    }
}
