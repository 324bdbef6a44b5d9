//! All that is annotated in one image, which is more than is scored.

use std::ops::Range;

use super::Label;
use crate::geometry::{Point, polygon};

#[derive(Clone, Debug, Default)]
pub(super) struct LabelSet {
    /// What is scored and trained on.
    pub(super) labels: Vec<Label>,
    /// In a format that has both levels: each line, and which of `labels` it holds. They hold them all.
    pub(super) lines: Vec<(Label, Range<usize>)>,
    /// Regions that the format's own tools pass over. They are still to be hidden.
    pub(super) unscored: Vec<Label>,
    /// The kind of the first annotation that has no outline, so that what it means can't be hidden.
    pub(super) shapeless: Option<String>,
}

/// A line and its words, which may be none.
pub(super) type Worded = (Label, Vec<Label>);

/// A line that has no outline of its own is the hull of its words.
pub(super) fn line(
    outline: Vec<Point>,
    text: Option<&str>,
    ignored: bool,
    words: Vec<Label>,
) -> Result<Worded, String> {
    let hull = || polygon::hull(&Vec::from_iter(words.iter().flat_map(|word| word.polygon.iter().copied())));
    Ok((Label::lenient(if outline.is_empty() { hull() } else { outline }, text, ignored)?, words))
}

impl LabelSet {
    pub(super) fn shapeless(kind: &str) -> Self {
        Self { shapeless: Some(format!("{kind:.30}")), ..Self::default() }
    }

    /// A line without words stands for them. Among lines that have words, it is a don't-care region.
    pub(super) fn of_lines(lines: Vec<Worded>) -> Self {
        let (mut label_set, has_words) = (Self::default(), lines.iter().any(|(_, words)| !words.is_empty()));
        for (line, mut words) in lines {
            if words.is_empty() {
                words.push(Label { ignored: line.ignored || has_words, ..line.clone() });
            }
            label_set.lines.push((line, label_set.labels.len()..label_set.labels.len() + words.len()));
            label_set.labels.append(&mut words);
        }
        label_set
    }

    /// The same labels, of which none is scored.
    pub(super) fn passed_over(mut self) -> Self {
        self.unscored.append(&mut self.labels);
        self
    }

    /// Neither may have lines.
    pub(super) fn append(&mut self, mut other: Self) {
        self.labels.append(&mut other.labels);
        self.unscored.append(&mut other.unscored);
        self.shapeless = self.shapeless.take().or(other.shapeless);
    }

    pub(super) fn move_points(&mut self, to: impl Fn(Point) -> Point) {
        let lines = self.lines.iter_mut().map(|(line, _)| line);
        for label in self.labels.iter_mut().chain(lines).chain(&mut self.unscored) {
            label.polygon.iter_mut().for_each(|point| *point = to(*point));
            polygon::make_clockwise(&mut label.polygon);
        }
    }
}

impl From<Label> for LabelSet {
    fn from(label: Label) -> Self {
        Self { labels: vec![label], ..Self::default() }
    }
}

impl<T: Into<Self>> FromIterator<T> for LabelSet {
    fn from_iter<I: IntoIterator<Item = T>>(parts: I) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.append(part.into()));
        all
    }
}
