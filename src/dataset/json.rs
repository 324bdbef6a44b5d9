//! The formats that are JSON, wholly or in part.
//!
//! Regions are checked while they are deserialised, so that an error has its line and column.

use std::collections::{BTreeMap, HashMap};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::sample::Place;
use super::text::{points, upright};
use super::{Format, Label, Sample, bad_line, lines};
use crate::geometry::{Point, Rect, polygon};
use crate::sorting::SortByFloat;
use crate::{Error, Result};

/// Parses JSON that starts on line `first` of its file.
pub(crate) fn parse<T: DeserializeOwned>(
    text: &str,
    first: usize,
    what: impl std::fmt::Display,
) -> Result<T> {
    serde_json::from_str(text).map_err(|error| {
        let (cause, place) =
            (error.to_string(), format!(" at line {} column {}", error.line(), error.column()));
        let cause = cause.strip_suffix(&place).unwrap_or(&cause);
        bad_line(
            first + error.line().saturating_sub(1),
            format_args!("not {what}: {cause} (column {})", error.column()),
        )
    })
}

/// One format's way of writing a region.
trait Record: DeserializeOwned {
    /// `None` if the format's own tools pass over it.
    fn label(&self) -> Result<Option<Label>, String>;
}

struct Checked<R> {
    record: R,
    label: Option<Label>,
}

impl<'de, R: Record> Deserialize<'de> for Checked<R> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let record = R::deserialize(deserializer)?;
        Ok(Self { label: record.label().map_err(serde::de::Error::custom)?, record })
    }
}

fn labels<R>(records: Vec<Checked<R>>) -> Vec<Label> {
    records.into_iter().filter_map(|checked| checked.label).collect()
}

/// `true` and `false` are also written 1 and 0.
fn is_set(flag: &Value) -> bool {
    flag.as_bool().unwrap_or(flag.as_f64().is_some_and(|number| number != 0.0))
}

fn pairs(numbers: &[f32]) -> Result<Vec<Point>, String> {
    if numbers.len() % 2 == 1 {
        Err("a polygon has an odd count of numbers".into())
    } else {
        Ok(points(numbers))
    }
}

fn size(width: Option<f64>, height: Option<f64>) -> Option<[u32; 2]> {
    Some([width? as u32, height? as u32])
}

#[derive(Deserialize)]
struct PaddleRegion {
    points: Vec<Point>,
    transcription: Option<String>,
    #[serde(default)]
    word_spans: Vec<[f32; 2]>,
}

impl Record for PaddleRegion {
    fn label(&self) -> Result<Option<Label>, String> {
        let text = self.transcription.as_deref().map(|text| if text == "*" { "###" } else { text });
        if let Some(span) =
            self.word_spans.iter().find(|[from, to]| !(0.0 <= *from && from <= to && *to <= 1.0))
        {
            return Err(format!("the word span {span:?} does not rise within 0 to 1"));
        }
        Ok(Some(Label {
            word_spans: self.word_spans.clone(),
            ..Label::checked(self.points.clone(), text, false)?
        }))
    }
}

/// A line's path and its list. An editor may have made spaces of the tab between them.
pub(super) fn paddle_fields(line: &str) -> Option<(&str, &str)> {
    let spaced =
        || line.find(" [{").or_else(|| line.strip_suffix(" []").map(str::len)).map(|at| line.split_at(at));
    line.split_once('\t').or_else(spaced)
}

pub(super) fn paddle(text: &str) -> Result<Vec<Sample>> {
    let sample = |(number, line): (usize, &str)| {
        let (name, regions) = paddle_fields(line)
            .ok_or_else(|| bad_line(number, "not paddle: it has no tab after the image's path"))?;
        Ok(Sample::named(name, labels::<PaddleRegion>(parse(regions, number, Format::Paddle)?)))
    };
    lines(text).map(sample).collect()
}

#[derive(Deserialize)]
struct CocoRegion {
    image_id: Value,
    bbox: Option<[f32; 4]>,
    #[serde(default)]
    segmentation: Value,
    area: Option<f32>,
    #[serde(default)]
    iscrowd: Value,
    #[serde(default)]
    ignore: Value,
    text: Option<String>,
}

impl Record for CocoRegion {
    fn label(&self) -> Result<Option<Label>, String> {
        let slight = self.bbox.is_some_and(|[.., width, height]| width < 1.0 || height < 1.0);
        if is_set(&self.ignore) || slight || self.area.is_some_and(|area| area <= 0.0) {
            return Ok(None);
        }
        // A mask, which is an object, is no use as an outline.
        let outline =
            self.segmentation.get(0).map(|first| if first.is_array() { first } else { &self.segmentation });
        let outline = outline.map(Vec::<f32>::deserialize).transpose().map_err(|error| error.to_string())?;
        let polygon = match (outline.filter(|numbers| !numbers.is_empty()), self.bbox) {
            (Some(numbers), _) => pairs(&numbers)?,
            (None, Some([x, y, width, height])) => Rect::new(x, y, width, height).corners().into(),
            (None, None) => return Err("an annotation has neither `segmentation` nor `bbox`".into()),
        };
        Label::checked(polygon, self.text.as_deref(), is_set(&self.iscrowd)).map(Some)
    }
}

pub(super) fn coco(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    struct Picture {
        id: Value,
        file_name: String,
        width: Option<f64>,
        height: Option<f64>,
    }
    #[derive(Deserialize)]
    struct File {
        images: Vec<Picture>,
        annotations: Vec<Checked<CocoRegion>>,
    }
    let File { images, annotations } = parse(text, 1, Format::Coco)?;
    let mut places = HashMap::new();
    if let Some((_, again)) =
        images.iter().enumerate().find(|(i, image)| places.insert(&image.id, *i).is_some())
    {
        return Err(Error::InvalidLabels(format!("two images have the id {}", again.id)));
    }
    let sample = |image: &Picture| Sample {
        size: size(image.width, image.height),
        ..Sample::named(&image.file_name, Vec::new())
    };
    let mut samples: Vec<_> = images.iter().map(sample).collect();
    for (n, Checked { record, label }) in (1..).zip(annotations) {
        let unknown = || {
            Error::InvalidLabels(format!(
                "annotation {n} is for the image {}, which is not listed",
                record.image_id
            ))
        };
        let sample = &mut samples[*places.get(&record.image_id).ok_or_else(unknown)?];
        let on_the_image = |label: &Label| {
            let frame = sample
                .size
                .filter(|size| !size.contains(&0))
                .map(|[width, height]| Rect::new(0.0, 0.0, width as f32, height as f32));
            frame.is_none_or(|frame| !frame.intersection(Rect::around(label.polygon.clone())).is_empty())
        };
        let label = label.filter(on_the_image);
        sample.labels.extend(label);
    }
    Ok(samples)
}

#[derive(Deserialize)]
struct MmocrRegion {
    polygon: Option<Vec<f32>>,
    bbox: Option<[f32; 4]>,
    #[serde(default)]
    ignore: Value,
    text: Option<String>,
}

impl Record for MmocrRegion {
    fn label(&self) -> Result<Option<Label>, String> {
        let polygon = self.polygon.as_deref().map(pairs).or(self.bbox.map(|corners| Ok(upright(&corners))));
        let polygon = polygon.ok_or("an instance has neither `polygon` nor `bbox`")??;
        Label::checked(polygon, self.text.as_deref(), is_set(&self.ignore)).map(Some)
    }
}

pub(super) fn mmocr(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    struct Picture {
        img_path: String,
        width: Option<f64>,
        height: Option<f64>,
        instances: Vec<Checked<MmocrRegion>>,
    }
    #[derive(Deserialize)]
    struct File {
        data_list: Vec<Picture>,
    }
    let sample = |image: Picture| Sample {
        size: size(image.width, image.height),
        ..Sample::named(&image.img_path, labels(image.instances))
    };
    Ok(parse::<File>(text, 1, Format::Mmocr)?.data_list.into_iter().map(sample).collect())
}

impl Record for Vec<Point> {
    /// docTR's corners come in any order.
    fn label(&self) -> Result<Option<Label>, String> {
        let mut corners = self.clone();
        if let [a, b] = corners[..] {
            corners = Rect::around([a, b]).corners().into();
        } else if corners.len() == 4 && !polygon::is_simple(&corners) {
            let centre = corners.iter().fold(Point::default(), |sum, &corner| sum + corner * 0.25);
            corners.sort_by_float(|&i| (i - centre).degrees());
        }
        Label::checked(corners, None, false).map(Some)
    }
}

pub(super) fn doctr(text: &str) -> Result<Vec<Sample>> {
    type Polygons = Vec<Checked<Vec<Point>>>;
    /// A list of polygons, or such a list for each class.
    fn polygons<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Label>, D::Error> {
        let lists = match Value::deserialize(deserializer)? {
            Value::Object(classes) => classes.into_values().collect(),
            list => vec![list],
        };
        let lists = lists.into_iter().map(|list| Polygons::deserialize(list).map(labels));
        Ok(lists.collect::<Result<Vec<_>, _>>().map_err(serde::de::Error::custom)?.concat())
    }
    #[derive(Deserialize)]
    struct Picture {
        #[serde(deserialize_with = "polygons")]
        polygons: Vec<Label>,
    }
    let images: BTreeMap<String, Picture> = parse(text, 1, Format::Doctr)?;
    Ok(images.into_iter().map(|(name, image)| Sample::named(&name, image.polygons)).collect())
}

#[derive(Deserialize)]
struct LabelMeShape {
    label: Option<String>,
    shape_type: Option<String>,
    points: Vec<Point>,
}

impl Record for LabelMeShape {
    fn label(&self) -> Result<Option<Label>, String> {
        let polygon = match self.shape_type.as_deref().unwrap_or("polygon") {
            "rectangle" if self.points.len() >= 2 => Rect::around(self.points.clone()).corners().into(),
            "rectangle" | "oriented_rectangle" | "polygon" => self.points.clone(),
            "circle" | "line" | "linestrip" | "point" | "points" | "mask" => return Ok(None),
            other => return Err(format!("`{other:.30}` is not a known shape")),
        };
        Label::checked(polygon, self.label.as_deref(), false).map(Some)
    }
}

pub(super) fn labelme(text: &str) -> Result<Vec<Sample>> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct File {
        shapes: Vec<Checked<LabelMeShape>>,
        image_path: String,
        image_data: Option<String>,
        image_width: Option<f64>,
        image_height: Option<f64>,
    }
    let file: File = parse(text, 1, Format::LabelMe)?;
    let (size, place) =
        (size(file.image_width, file.image_height), file.image_data.map_or(Place::Missing, Place::Embedded));
    Ok(vec![Sample { size, place, ..Sample::named(&file.image_path, labels(file.shapes)) }])
}
