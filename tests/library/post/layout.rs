//! Blocks and reading order on rendered pages, whose right order is that in which they were written.

use scenetext::geometry::Point;
use scenetext::image::metadata::Orientation;
use scenetext::{Detections, Detector};

use crate::common::{PSE, Sheet, lettering};

const SIZE: f32 = 17.0;
const LEADING: u32 = 23;
const TEXT: &str = "harbour lights were burning along the quay when morning ferries brought their first \
    passengers from the islands and market traders began setting out baskets of apples beside heavy ropes";

/// A sheet, and a point in each line in the order in which they were written.
struct Page {
    sheet: Sheet,
    lines: Vec<Point>,
    words: std::iter::Peekable<std::iter::Cycle<std::str::Split<'static, char>>>,
}

impl Page {
    fn new() -> Self {
        Self { sheet: Sheet::new(1100, 900), lines: Vec::new(), words: TEXT.split(' ').cycle().peekable() }
    }

    fn line(&mut self, text: &str, size: f32, x: u32, baseline: u32) {
        self.sheet.write(text, size, x, baseline);
        self.lines.push(Point::new(x as f32 + size, baseline as f32 - 0.3 * size));
    }

    /// Paragraphs of these many lines, one under the other.
    fn column(&mut self, x: u32, mut baseline: u32, width: u32, paragraphs: &[u32]) {
        for &lines in paragraphs {
            for left in (0..lines).rev() {
                let (mut text, room) = (String::new(), if left == 0 { width * 2 / 3 } else { width });
                while let Some(word) =
                    self.words.next_if(|word| lettering(&format!("{text} {word}"), SIZE).width() < room - 20)
                {
                    text = format!("{text} {word}").trim().into();
                }
                self.line(&text, SIZE, x, baseline);
                baseline += LEADING;
            }
            baseline += LEADING * 2 / 3;
        }
    }

    fn table(&mut self, lefts: &[u32], top: u32, pitch: u32) {
        for row in 0..5 {
            for &left in lefts {
                let word = self.words.find(|word| word.len() > 4).unwrap();
                self.line(word, SIZE, left, top + row * pitch);
            }
        }
    }

    #[track_caller]
    fn assert_order(&self, found: &Detections) {
        let place = |&point: &Point| found.lines().position(|line| line.bounds().contains(point)).unwrap();
        let places: Vec<_> = self.lines.iter().map(place).collect();
        assert!(places.is_sorted(), "{places:?}");
    }

    /// Gives the number of lines in each block.
    #[track_caller]
    fn check(&self) -> Vec<usize> {
        let found = PSE.detect(&self.sheet.image()).unwrap();
        self.assert_order(&found);
        found.blocks().map(|block| block.lines().len()).collect()
    }
}

#[test]
fn two_columns_under_each_of_two_short_headings() {
    let mut page = Page::new();
    for top in [70, 490] {
        page.line("Harbour news", 30.0, 60, top);
        page.column(60, top + 50, 470, &[5, 7]);
        page.column(580, top + 50, 470, &[8, 3]);
    }
    assert_eq!(page.check(), [1, 5, 7, 8, 3].repeat(2));

    let turned = PSE.detect(&page.sheet.image().oriented(Orientation::Rotate90)).unwrap();
    page.assert_order(&turned.map_points(1100, 900, |point| Point::new(point.y(), 900.0 - point.x())));
}

#[test]
fn three_columns_with_their_own_headings_between_a_running_head_and_foot() {
    let mut page = Page::new();
    page.line("Morning ferries and market traders along the quay", 34.0, 60, 70);
    for (left, paragraphs) in [(60, [6, 9]), (400, [6, 5]), (740, [10, 4])] {
        page.line("Islands", 26.0, left, 140);
        page.column(left, 185, 310, &paragraphs);
    }
    page.line("Harbour Gazette", SIZE, 60, 800);
    assert_eq!(page.check(), [1, 1, 6, 9, 1, 6, 5, 1, 10, 4, 1]);
}

#[test]
fn a_sidebar_is_read_apart_from_the_text_beside_it() {
    for pitch in [LEADING, 40] {
        let mut page = Page::new();
        for (row, name) in (0..).zip(["Home", "Timetables", "Tickets", "Harbour", "Contact"]) {
            page.line(name, SIZE, 50, 80 + row * pitch);
        }
        page.column(280, 80, 760, &[6, 4, 5]);
        assert!(page.check().ends_with(&[6, 4, 5]), "{pitch}");
    }
}

#[test]
fn tables_go_row_by_row() {
    for pitch in [LEADING, 36] {
        let mut page = Page::new();
        page.column(60, 60, 950, &[3]);
        page.table(&[60, 320, 580, 840], 190, pitch);
        page.column(60, 440, 470, &[6]);
        page.column(580, 440, 470, &[6]);
        assert_eq!(page.check(), [&[3][..], &[1; 20], &[6, 6]].concat());
    }
}

#[test]
fn a_table_beside_a_column() {
    let mut page = Page::new();
    page.column(60, 60, 400, &[7, 6]);
    page.table(&[560, 740, 920], 70, 36);
    assert_eq!(page.check().len(), 2 + 15);
}
