//! The kinds of picture on which detectors fail, with default options.

use scenetext::image::{GrayImage, Luma};
use scenetext::{Detector, Image};

use crate::common::{PSE, Sheet, lettering};

const WORDS: [&str; 8] = ["Library", "bridge", "SALE", "pharmacy", "Theatre", "south", "STOP", "yellow"];

fn scattered(width: u32, height: u32, size: f32, spots: impl IntoIterator<Item = (u32, u32)>) -> Sheet {
    let mut sheet = Sheet::new(width, height);
    for ((x, y), word) in spots.into_iter().zip(WORDS.iter().cycle()) {
        sheet.put(word, size, x, y);
    }
    sheet
}

#[test]
fn a_long_screenshot_is_read_from_top_to_bottom() {
    let sheet = scattered(500, 7000, 22.0, (0..78).map(|i| (30 + i * 47 % 300, 20 + i * 89)));
    let places = sheet.assert_found(&PSE.detect(&sheet.image()).unwrap());
    assert!(places.is_sorted(), "{places:?}");
}

#[test]
fn a_thin_strip() {
    scattered(4000, 34, 22.0, (0..12).map(|i| (20 + i * 330, 5))).check();
}

#[test]
fn crops_with_no_room_around_the_ink() {
    for (word, size) in [("58", 22.0), ("EXIT", 24.0), ("Library", 16.0), ("bridge", 180.0)] {
        let ink = lettering(word, size);
        let mut sheet = Sheet::new(ink.width(), ink.height());
        sheet.put(word, size, 0, 0);
        sheet.check();
    }
}

#[test]
fn words_that_touch_the_borders() {
    let mut sheet = Sheet::new(701, 433);
    for (word, corner) in WORDS.iter().zip([(0, 0), (1, 0), (0, 1), (1, 1)]) {
        let ink = lettering(word, 24.0);
        sheet.put(word, 24.0, corner.0 * (701 - ink.width()), corner.1 * (433 - ink.height()));
    }
    sheet.check();
}

#[test]
fn huge_letters_and_small_print_together() {
    let mut sheet = Sheet::new(2400, 1200);
    sheet.put("OPEN", 760.0, 80, 100);
    sheet.put("Library", 18.0, 900, 1050);
    sheet.check();
}

#[test]
fn small_print_alone_in_a_large_picture_plain_or_grainy() {
    let mut sheet = scattered(3200, 2400, 14.0, (0..8).map(|i| (150 + i * 380, 120 + i * 290)));
    sheet.check();
    for (i, pixel) in (0_u64..).zip(sheet.picture.pixels_mut()) {
        pixel[0] =
            (u32::from(pixel[0]) * 3 / 4) as u8 + (i.pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 61) as u8;
    }
    sheet.check();
}

#[test]
fn faint_print_in_a_large_picture() {
    let mut sheet = scattered(2600, 1800, 22.0, (0..6).map(|i| (150 + i * 380, 120 + i * 270)));
    sheet.picture.pixels_mut().for_each(|pixel| pixel[0] = 215 + pixel[0] / 10);
    sheet.check();
}

#[test]
fn tight_rows() {
    assert_eq!(scattered(300, 260, 22.0, (0..8).map(|i| (50, 20 + i * 26))).check().lines().len(), 8);
}

#[test]
fn lone_digits_free_and_in_a_table() {
    let mut sheet = Sheet::new(1040, 130);
    for digit in 0..10 {
        sheet.put(&digit.to_string(), 26.0, 50 + 100 * digit, 52);
    }
    sheet.check();
    for (x, y, pixel) in sheet.picture.enumerate_pixels_mut() {
        if (8..=1008).contains(&x) && (38..=86).contains(&y) && (x % 100 == 8 || y == 38 || y == 86) {
            pixel[0] = 0;
        }
    }
    sheet.check();
}

#[test]
fn a_calendar() {
    let mut sheet = Sheet::new(480, 310);
    for day in 0..31 {
        sheet.put(&(day + 1).to_string(), 20.0, 25 + 62 * (day % 7), 25 + 56 * (day / 7));
    }
    sheet.check();
}

#[test]
fn words_at_every_angle() {
    let mut sheet = Sheet::new(1200, 520);
    for (i, degrees) in
        [20.0, 44.0, 45.0, 46.0, 90.0, 130.0, 180.0, 225.0, 270.0, 320.0].into_iter().enumerate()
    {
        sheet.put_turned(
            WORDS[i % 8],
            34.0,
            (130.0 + 230.0 * (i % 5) as f32, 130.0 + 260.0 * (i / 5) as f32),
            degrees,
        );
    }
    sheet.check();
}

#[test]
fn a_turned_page_starts_each_word_at_its_own_top_left_and_keeps_its_order() {
    let lines = ["Bicycles travel", "without charge", "Tickets are sold", "aboard the ferry"];
    for degrees in [0.0_f32, 30.0, 90.0, 180.0, -90.0] {
        let (mut sheet, (sin, cos)) = (Sheet::new(520, 520), degrees.to_radians().sin_cos());
        for (line, down) in lines.iter().zip([-75.0, -25.0, 25.0, 75.0]) {
            let mut along = -130.0;
            for word in line.split(' ') {
                let half = lettering(word, 30.0).width() as f32 / 2.0;
                along += half;
                sheet.put_turned(
                    word,
                    30.0,
                    (260.0 + along * cos - down * sin, 260.0 + along * sin + down * cos),
                    degrees,
                );
                along += half + 14.0;
            }
        }
        let found = PSE.detect(&sheet.image()).unwrap();
        assert!(sheet.assert_found(&found).is_sorted(), "{degrees}");
        for word in found.words() {
            let (first, centre) = (word.polygon()[0], word.bounds().centre());
            let (x, y) = (first.x() - centre.x(), first.y() - centre.y());
            assert!((word.angle() - degrees).to_radians().cos() > 0.97, "{} for {degrees}", word.angle());
            assert!(x * cos + y * sin < 0.0 && y * cos - x * sin < 0.0, "{degrees}");
        }
    }
}

#[test]
fn stacked_characters_read_downwards_from_the_top_right() {
    // 大, 木, 下, 人 and 天, as strokes on a grid of 9 by 9.
    let glyphs: [&[[u8; 4]]; 5] = [
        &[[0, 3, 8, 3], [4, 0, 4, 4], [4, 4, 0, 8], [4, 4, 8, 8]],
        &[[0, 2, 8, 2], [4, 0, 4, 8], [4, 2, 0, 7], [4, 2, 8, 7]],
        &[[0, 0, 8, 0], [4, 0, 4, 8], [4, 3, 7, 5]],
        &[[4, 0, 4, 3], [4, 3, 0, 8], [4, 3, 8, 8]],
        &[[1, 0, 7, 0], [0, 3, 8, 3], [4, 0, 4, 4], [4, 4, 0, 8], [4, 4, 8, 8]],
    ];
    let mut picture = GrayImage::from_pixel(300, 320, Luma([255]));
    for (left, column) in [(190, [0, 2, 4, 1, 3]), (70, [4, 1, 3, 2, 0])] {
        for (top, glyph) in (50..).step_by(44).zip(column) {
            for ([x0, y0, x1, y1], step) in
                glyphs[glyph].iter().flat_map(|stroke| (0..=32).map(move |step| (stroke, step)))
            {
                let at = |from: &u8, to: &u8| (u32::from(*from) * (32 - step) + u32::from(*to) * step) / 8;
                for dot in 0..9 {
                    picture[(left + at(x0, x1) + dot % 3, top + at(y0, y1) + dot / 3)] = Luma([0]);
                }
            }
        }
    }
    let found = PSE.detect(&Image::try_from(&picture).unwrap()).unwrap();
    assert_eq!(found.lines().len(), 2);
    for (line, right) in found.lines().zip([225.0, 105.0]) {
        let first = line.polygon()[0];
        assert!((line.angle() - 90.0).abs() < 5.0, "{}", line.angle());
        assert!((right..right + 20.0).contains(&first.x()) && (30.0..50.0).contains(&first.y()), "{first:?}");
    }
}

#[test]
fn a_page_larger_than_a_tile_has_each_word_once_and_its_lines_whole() {
    let mut sheet = Sheet::new(2700, 2100);
    let mut words = WORDS.iter().cycle();
    let baselines: Vec<_> = (60..2080).step_by(67).collect();
    for &baseline in &baselines {
        let mut x = 20 + baseline % 53;
        while x < 2480 {
            x = sheet.write(words.next().unwrap(), 32.0, x, baseline);
        }
    }
    let found = PSE.detect(&sheet.image()).unwrap();
    assert!(sheet.assert_found(&found).is_sorted());
    assert_eq!(found.lines().len(), baselines.len());
}

#[test]
fn black_and_noise_have_no_text() {
    let noise = |x: u32, y: u32| {
        165 + (u64::from(x + 641 * y).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as u8
    };
    for picture in [GrayImage::new(333, 217), GrayImage::from_fn(641, 479, |x, y| Luma([noise(x, y)]))] {
        assert!(PSE.detect(&Image::try_from(&picture).unwrap()).unwrap().is_empty());
    }
}
