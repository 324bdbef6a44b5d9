//! PaddleOCR and PPOCRLabel.

use serde::Deserialize;

use super::{Record, label_set, parse};
use crate::Result;
use crate::dataset::{Format, Label, Sample, bad_line, lines};
use crate::geometry::Point;

#[derive(Deserialize)]
struct Region {
    points: Vec<Point>,
    transcription: Option<String>,
    #[serde(default)]
    word_spans: Vec<[f32; 2]>,
}

impl Record for Region {
    type Read = Label;

    fn read(self) -> Result<Label, String> {
        let text = self.transcription.as_deref().map(|text| if text == "*" { "###" } else { text });
        if let Some(span) =
            self.word_spans.iter().find(|[from, to]| !(0.0 <= *from && from <= to && *to <= 1.0))
        {
            return Err(format!("the word span {span:?} does not rise within 0 to 1"));
        }
        Ok(Label { word_spans: self.word_spans, ..Label::checked(self.points, text, false)? })
    }
}

/// A line's path and its list. An editor may have made spaces of the tab between them.
pub(in crate::dataset) fn fields(line: &str) -> Option<(&str, &str)> {
    let spaced =
        || line.find(" [{").or_else(|| line.strip_suffix(" []").map(str::len)).map(|at| line.split_at(at));
    line.split_once('\t').or_else(spaced)
}

pub(in crate::dataset) fn read(text: &str) -> Result<Vec<Sample>> {
    let sample = |(number, line): (usize, &str)| {
        let (name, regions) = fields(line)
            .ok_or_else(|| bad_line(number, "not paddle: it has no tab after the image's path"))?;
        Ok(Sample::named(name, label_set::<Region>(parse(regions, number, Format::Paddle)?)))
    };
    lines(text).map(sample).collect()
}
