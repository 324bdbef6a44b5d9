//! Image files as people save them, and as they get damaged.

use std::io::Cursor;

use proptest::prelude::*;
use scenetext::image::metadata::Orientation;
use scenetext::image::{DynamicImage, GrayImage, ImageBuffer, ImageFormat, Luma, RgbImage, RgbaImage};
use scenetext::input::Decoder;
use scenetext::{Detector, Error, decode};

use crate::common::{PSE, SHOP, Sheet, seeded};

fn sheet() -> Sheet {
    let mut sheet = Sheet::new(403, 201);
    sheet.put("Harbour", 24.0, 30, 30);
    sheet.put("station", 24.0, 220, 120);
    sheet
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn message(bytes: &[u8]) -> String {
    decode(bytes).unwrap_err().to_string()
}

type Tags<'a> = &'a [(u16, &'a [u16])];

/// A little-endian TIFF whose pages each have one strip, and tags of 16-bit numbers.
fn tiff(pages: &[(&[u8], Tags<'_>)]) -> Vec<u8> {
    let mut file = b"II*\0\0\0\0\0".to_vec();
    let mut link = 4;
    for &(strip, tags) in pages {
        let place = [[file.len() as u16], [strip.len() as u16]];
        file.extend(strip);
        let mut entries = Vec::new();
        for &(tag, values) in [(273, &place[0][..]), (279, &place[1][..])].iter().chain(tags) {
            let mut data: Vec<_> = values.iter().flat_map(|value| value.to_le_bytes()).collect();
            if data.len() > 4 {
                let at = (file.len() as u32).to_le_bytes().to_vec();
                file.extend(std::mem::replace(&mut data, at));
            }
            data.resize(4, 0);
            entries.push((
                tag,
                [&tag.to_le_bytes()[..], &[3, 0], &(values.len() as u32).to_le_bytes(), &data].concat(),
            ));
        }
        entries.sort();
        let at = (file.len() as u32).to_le_bytes();
        file[link..link + 4].copy_from_slice(&at);
        file.extend((entries.len() as u16).to_le_bytes());
        file.extend(entries.into_iter().flat_map(|entry| entry.1));
        link = file.len();
        file.extend([0; 4]);
    }
    file
}

const WIDTH: u16 = 256;
const HEIGHT: u16 = 257;
const BITS: u16 = 258;
const COMPRESSION: u16 = 259;
const PHOTOMETRIC: u16 = 262;
const SAMPLES: u16 = 277;
const TWO_GREYS: [(u16, &[u16]); 4] = [(WIDTH, &[2]), (HEIGHT, &[1]), (BITS, &[8]), (PHOTOMETRIC, &[1])];

/// The RGB values of a TIFF of one row.
fn row(width: u16, strip: &[u8], tags: Tags<'_>) -> Vec<u8> {
    let file = tiff(&[(strip, &[&[(WIDTH, &[width][..]), (HEIGHT, &[1])], tags].concat())]);
    decode(&file).unwrap().to_rgb8().into_raw()
}

#[test]
fn a_file_is_known_by_its_content_under_any_name() {
    let (sheet, folder) = (sheet(), tempfile::tempdir().unwrap());
    for format in [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Gif] {
        let path = folder.path().join("图片 café.jpg");
        std::fs::write(&path, encoded(sheet.image().to_rgb8(), format)).unwrap();
        assert_eq!(scenetext::open(&path).unwrap().to_luma8(), sheet.picture, "{format:?}");
    }
}

#[test]
fn all_eight_exif_orientations_are_applied() {
    let plain = std::fs::read(SHOP).unwrap();
    let stored = decode(&plain).unwrap().to_rgb8();
    let (right, bottom) = (stored.width() - 1, stored.height() - 1);
    // The stored pixel that is displayed at (3, 1).
    let sources = [
        (3, 1),
        (right - 3, 1),
        (right - 3, bottom - 1),
        (3, bottom - 1),
        (1, 3),
        (1, bottom - 3),
        (right - 1, bottom - 3),
        (right - 1, 3),
    ];
    for (value, source) in (1..).zip(sources) {
        let exif = [b"Exif\0\0", &tiff(&[(&[], &[(274, &[value])])])[..]].concat();
        let segment = [&[0xff, 0xe1], &(exif.len() as u16 + 2).to_be_bytes(), &exif[..]].concat();
        let shown = decode(&[&plain[..2], &segment, &plain[2..]].concat()).unwrap().to_rgb8();
        let mut expected = DynamicImage::from(stored.clone());
        expected.apply_orientation(Orientation::from_exif(value as u8).unwrap());
        assert!(shown == expected.into_rgb8() && shown[(3, 1)] == stored[source], "{value}");
    }
    let turned = tiff(&[(&[10, 20], &[&TWO_GREYS[..], &[(274, &[8])]].concat())]);
    assert_eq!(decode(&turned).unwrap().to_luma8(), GrayImage::from_raw(1, 2, vec![20, 10]).unwrap());
}

#[test]
fn sixteen_bits_are_scaled_by_those_in_use() {
    let sheet = sheet();
    for shift in [0, 4, 8] {
        let wide =
            ImageBuffer::from_fn(403, 201, |x, y| Luma([u16::from(sheet.picture[(x, y)][0]) << shift]));
        assert_eq!(decode(&encoded(wide, ImageFormat::Png)).unwrap().to_luma8(), sheet.picture, "{shift}");
    }
    assert_eq!(
        row(2, &[0xff, 0x0f, 0x00, 0x08], &[(BITS, &[16]), (PHOTOMETRIC, &[1])]),
        [255, 255, 255, 128, 128, 128]
    );
}

#[test]
fn text_in_the_alpha_channel_shows_and_what_is_under_it_does_not() {
    let (sheet, mut hidden) = (sheet(), Sheet::new(403, 201));
    hidden.put("SECRET", 30.0, 200, 30);
    let colours: [fn(u32) -> [u8; 3]; 5] =
        [|_| [0; 3], |_| [255; 3], |_| [128; 3], |_| [255, 255, 0], |y| [if y < 100 { 0 } else { 255 }; 3]];
    for colour in colours {
        let picture = RgbaImage::from_fn(403, 201, |x, y| {
            let alpha = 255 - sheet.picture[(x, y)][0];
            let [red, green, blue] = if alpha > 0 { colour(y) } else { [hidden.picture[(x, y)][0]; 3] };
            [red, green, blue, alpha].into()
        });
        sheet.assert_found(&PSE.detect(&decode(&encoded(picture, ImageFormat::Png)).unwrap()).unwrap());
    }
}

#[test]
fn tiff_samples_of_each_kind() {
    let greys = |values: &[u8]| values.iter().flat_map(|&value| [value; 3]).collect::<Vec<_>>();
    assert_eq!(row(3, &[0b0100_0000], &[(BITS, &[1]), (PHOTOMETRIC, &[0])]), greys(&[255, 0, 255]));
    assert_eq!(row(3, &[0x0f, 0x80], &[(BITS, &[4]), (PHOTOMETRIC, &[1])]), greys(&[0, 255, 136]));
    let palette = [0xffff, 0, 0, 0x8000, 0, 0xffff];
    assert_eq!(
        row(2, &[0b0100_0000], &[(BITS, &[1]), (PHOTOMETRIC, &[3]), (320, &palette)]),
        [255, 0, 0, 0, 128, 255]
    );
    assert_eq!(
        row(2, &[255, 0, 0, 0, 0, 0, 0, 255], &[(BITS, &[8; 4]), (PHOTOMETRIC, &[5]), (SAMPLES, &[4])]),
        [0, 255, 255, 0, 0, 0]
    );
    // White, premultiplied, at half and at no opacity.
    assert_eq!(
        row(2, &[128, 128, 0, 0], &[(BITS, &[8; 2]), (PHOTOMETRIC, &[1]), (SAMPLES, &[2]), (338, &[1])]),
        greys(&[128, 0])
    );
}

#[test]
fn group_4_fax_in_either_bit_order() {
    // Horizontal mode (001), 2 white (0111) and 3 black (10); then white to the end (1).
    let code = [0b0010_1111_u8, 0b0100_0000, 0b0000_0100, 0b0000_0000, 0b0100_0000];
    let expected = [255, 255, 0, 0, 0, 255, 255, 255].map(|value| [value; 3]).concat();
    for (order, strip) in [(1, code), (2, code.map(u8::reverse_bits))] {
        assert_eq!(
            row(8, &strip, &[(BITS, &[1]), (PHOTOMETRIC, &[0]), (COMPRESSION, &[4]), (266, &[order])]),
            expected
        );
    }
}

#[test]
fn a_group_4_fax_may_be_wider_than_the_longest_run() {
    // Horizontal mode, 2560 + 2560 + 0 white and 3 black; then white to the end. The next row is the same.
    let bits = ["001", "000000011111", "000000011111", "00110101", "10", "1", "111", "000000"].concat();
    let byte = |bits: &[u8]| bits.iter().fold(0, |byte, bit| byte << 1 | (bit - b'0'));
    let strip = Vec::from_iter(bits.as_bytes().chunks(8).map(|bits| byte(bits) << (8 - bits.len())));
    let tags: Tags<'_> =
        &[(WIDTH, &[40_000]), (HEIGHT, &[2]), (BITS, &[1]), (PHOTOMETRIC, &[0]), (COMPRESSION, &[4])];
    let expected =
        GrayImage::from_fn(40_000, 2, |x, _| [if (5120..5123).contains(&x) { 0 } else { 255 }].into());
    assert!(decode(&tiff(&[(&strip, tags)])).unwrap().to_luma8() == expected);
}

#[test]
fn tiles_in_lzw_and_in_planes() {
    let picture = RgbImage::from_fn(40, 20, |x, y| [(x * 6) as u8, (y * 12) as u8, (x * y) as u8].into());
    for together in [3, 1] {
        let planes = Vec::from_iter((0..3).step_by(together).map(|first| first..first + together));
        let (mut data, mut offsets, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for (plane, tile) in planes.iter().flat_map(|plane| (0..6).map(move |tile| (plane, tile))) {
            let pixel = |i: u32| picture.get_pixel_checked(tile % 3 * 16 + i % 16, tile / 3 * 16 + i / 16);
            let samples = Vec::from_iter(
                (0..256).flat_map(|i| pixel(i).map_or([0; 3], |pixel| pixel.0)[plane.clone()].to_vec()),
            );
            let packed = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
                .encode(&samples)
                .unwrap();
            offsets.push(8 + data.len() as u16);
            lengths.push(packed.len() as u16);
            data.extend(packed);
        }
        let configuration = [planes.len().min(2) as u16];
        let page: Tags<'_> =
            &[(WIDTH, &[40]), (HEIGHT, &[20]), (BITS, &[8; 3]), (PHOTOMETRIC, &[2]), (SAMPLES, &[3])];
        let tiles: Tags<'_> = &[
            (COMPRESSION, &[5]),
            (284, &configuration),
            (322, &[16]),
            (323, &[16]),
            (324, &offsets),
            (325, &lengths),
        ];
        assert!(
            decode(&tiff(&[(&data, &[page, tiles].concat())])).unwrap().to_rgb8() == picture,
            "{planes:?}"
        );
    }
}

#[test]
fn subsampled_ycbcr() {
    // Two blocks of four lumas and two chromas: greys, and then red.
    let strip = [10, 20, 30, 40, 128, 128, 76, 76, 76, 76, 85, 255];
    let tags: Tags<'_> = &[
        (WIDTH, &[3]),
        (HEIGHT, &[2]),
        (BITS, &[8; 3]),
        (PHOTOMETRIC, &[6]),
        (SAMPLES, &[3]),
        (530, &[2, 2]),
    ];
    let expected = [[10; 3], [20; 3], [254, 0, 0], [30; 3], [40; 3], [254, 0, 0]].concat();
    assert_eq!(decode(&tiff(&[(&strip, tags)])).unwrap().to_rgb8().into_raw(), expected);
}

#[test]
fn floats_of_any_range() {
    let greys = |values: [f32; 3]| {
        let tags: Tags<'_> = &[(BITS, &[32]), (PHOTOMETRIC, &[1]), (339, &[3])];
        Vec::from_iter(row(3, &values.map(f32::to_le_bytes).concat(), tags).into_iter().step_by(3))
    };
    assert_eq!(greys([0.2, 0.4, 1.0]), [51, 102, 255]);
    assert_eq!(greys([64.0, 200.0, 255.0]), [64, 200, 255]);
    assert_eq!(greys([1000.0, 1400.0, 3000.0]), [0, 51, 255]);
    assert_eq!(greys([f32::NAN, 64.0, 255.0]), [0, 64, 255]);
}

#[test]
fn a_few_bright_pixels_do_not_set_the_scale_of_16_bits() {
    let sheet = sheet();
    for strays in [&[65535][..], &[4095], &[65535; 400], &[9000, 20_000, 41_000, 65535]] {
        let mut wide =
            ImageBuffer::from_fn(403, 201, |x, y| Luma([100 + 3 * u16::from(sheet.picture[(x, y)][0])]));
        (0..).zip(strays).for_each(|(x, &value)| wide[(x, 0)] = Luma([value]));
        let shown = decode(&encoded(wide, ImageFormat::Png)).unwrap().to_luma8();
        let (ink, paper) = (shown.iter().min().unwrap(), shown[(0, 200)][0]);
        assert!(paper - ink > 100, "{ink} on {paper}");
    }
}

#[test]
fn the_orientation_of_a_png_may_follow_its_pixels() {
    let plain = encoded(GrayImage::from_raw(2, 1, vec![10, 20]).unwrap(), ImageFormat::Png);
    let exif = tiff(&[(&[], &[(274, &[8])])]);
    let digits =
        String::from_iter([b"Exif\0\0", &exif[..]].concat().iter().map(|byte| format!("{byte:02x}")));
    let text = format!("tEXtRaw profile type exif\0\nexif\n{}\n{digits}\n", digits.len() / 2);
    for chunk in [[b"eXIf", &exif[..]].concat(), text.into_bytes()] {
        let (before, end) = plain.split_at(plain.len() - 12);
        let [length, sum] = [chunk.len() as u32 - 4, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
        let shown = decode(&[before, &length, &chunk, &sum, end].concat()).unwrap().to_luma8();
        assert_eq!(shown, GrayImage::from_raw(1, 2, vec![20, 10]).unwrap());
    }
}

/// A GIF, an APNG and a WebP of four white pixels, of which a second frame blackens the third.
fn animations() -> [Vec<u8>; 3] {
    let (frames, mut files) = ([(0_u8, &[255_u8; 4][..]), (2, &[0])], [const { Vec::new() }; 3]);
    let mut gif =
        gif::Encoder::new(&mut files[0], 4, 1, &Vec::from_iter((0..=255).flat_map(|grey| [grey; 3])))
            .unwrap();
    for (left, pixels) in frames {
        let frame = gif::Frame::from_indexed_pixels(pixels.len() as u16, 1, pixels, None);
        gif.write_frame(&gif::Frame { left: left.into(), ..frame }).unwrap();
    }
    drop(gif);

    let mut png = png::Encoder::new(&mut files[1], 4, 1);
    png.set_animated(2, 0).unwrap();
    let mut png = png.write_header().unwrap();
    for (left, pixels) in frames {
        png.set_frame_dimension(pixels.len() as u32, 1).unwrap();
        png.set_frame_position(left.into(), 0).unwrap();
        png.write_image_data(pixels).unwrap();
    }
    png.finish().unwrap();

    let chunk = |name: &[u8], data: &[u8]| [name, &(data.len() as u32).to_le_bytes(), data].concat();
    let mut webp =
        [&b"WEBP"[..], &chunk(b"VP8X", &[2, 0, 0, 0, 3, 0, 0, 0, 0, 0]), &chunk(b"ANIM", &[0; 6])].concat();
    for (left, pixels) in frames {
        let still =
            encoded(GrayImage::from_raw(pixels.len() as u32, 1, pixels.into()).unwrap(), ImageFormat::WebP);
        let header = [left / 2, 0, 0, 0, 0, 0, pixels.len() as u8 - 1, 0, 0, 0, 0, 0, 9, 0, 0, 2];
        webp.extend(chunk(b"ANMF", &[&header, &still[12..]].concat()));
    }
    files[2] = chunk(b"RIFF", &webp);
    files
}

#[test]
fn frames_are_pages_and_decode_gives_the_first() {
    let greys = |page: scenetext::Result<scenetext::Image<'_>>| page.unwrap().to_luma8().into_raw();
    for file in animations() {
        let pages = Decoder::default().decode(&file).unwrap();
        assert_eq!(pages.len(), 2, "{pages:?}");
        assert_eq!(Vec::from_iter(pages.map(greys)), [[255; 4], [255, 255, 0, 255]]);
        assert_eq!(greys(decode(&file)), [255; 4]);

        let pages = Decoder::default().decode(&file[..file.len() - 20]);
        assert!(pages.and_then(Iterator::collect::<Result<Vec<_>, _>>).is_err(), "{:?}", &file[..4]);
    }
}

#[test]
fn every_page_is_read_even_after_a_bad_one_and_none_is_lost_in_silence() {
    let with = |tag: u16, value: &'static [u16]| [&TWO_GREYS[..], &[(tag, value)]].concat();
    let file = tiff(&[
        (&[0, 0], &with(COMPRESSION, &[34712])),
        (&[1, 2], &TWO_GREYS),
        (&[9, 9], &with(254, &[1])),
        (&[3, 4], &TWO_GREYS),
    ]);
    let mut pages = Decoder::default().decode(&file).unwrap();
    assert_eq!(pages.len(), 3, "the thumbnail is not a page");
    assert!(pages.next().unwrap().unwrap_err().to_string().starts_with("page 1: JPEG 2000"));
    assert_eq!(pages.map(|page| page.unwrap().to_luma8().into_raw()).collect::<Vec<_>>(), [[1, 2], [3, 4]]);
    assert!(message(&file).contains("3 pages"));
}

#[test]
fn formats_that_are_not_read_are_named() {
    assert!(message(b"%PDF-1.7\n").starts_with("PDF can't be read"));
    assert!(message(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic").starts_with("HEIC can't be read"));
    assert!(message(b"\0\0\0\x18ftypavif\0\0\0\0mif1avif").starts_with("AVIF can't be read"));
    assert!(message(b"BMW dealers, by town and street").starts_with("not a JPEG"));
}

#[test]
fn a_jpeg_that_is_cut_short_is_an_error_unless_only_its_end_mark_is_gone() {
    let whole = std::fs::read(SHOP).unwrap();
    assert_eq!(message(&whole[..whole.len() * 9 / 10]), "the image is damaged: the file is cut short");
    for same in [&whole[..whole.len() - 2], &[&whole[..], b"a video may follow \xff\xda"].concat()] {
        assert!(decode(same).unwrap().to_rgb8() == decode(&whole).unwrap().to_rgb8());
    }
}

#[test]
fn the_limit_is_checked_from_the_header_and_can_be_changed() {
    let huge = tiff(&[(&[0], &[(WIDTH, &[20_000]), (HEIGHT, &[15_001]), (BITS, &[8]), (PHOTOMETRIC, &[1])])]);
    assert_eq!(message(&huge), "the image is 20000×15001, which is over the limit of 300 megapixels");
    for file in [std::fs::read(SHOP).unwrap(), encoded(RgbImage::new(960, 640), ImageFormat::Png)] {
        let within = |limit| Decoder::default().with_max_pixels(limit).decode(&file).unwrap().single();
        assert!(matches!(within(960 * 640 - 1), Err(Error::TooLarge { width: 960, height: 640, .. })));
        assert!(within(960 * 640).is_ok());
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_garbled_file_is_an_error_or_an_image_within_the_limit(kind in 0..9_usize, changes in prop::collection::vec((0..700_usize, any::<u8>()), 1..5)) {
        let small = RgbImage::from_fn(9, 7, |x, y| [(x * 30) as u8, (y * 40) as u8, 7].into());
        let mut file = match [ImageFormat::Png, ImageFormat::WebP, ImageFormat::Bmp, ImageFormat::Gif].get(kind) {
            Some(&format) => encoded(small, format),
            None if kind == 4 => tiff(&[(&[1, 2], &TWO_GREYS), (&[3, 4], &TWO_GREYS)]),
            None if kind > 5 => animations()[kind - 6].clone(),
            None => std::fs::read(SHOP).unwrap()[..2000].to_vec(),
        };
        for (at, byte) in changes {
            let at = at % file.len();
            file[at] = byte;
        }
        for page in Decoder::default().with_max_pixels(1 << 20).decode(&file).into_iter().flatten().flatten() {
            prop_assert!((1..=1 << 20).contains(&page.to_luma8().len()));
        }
    }
}
