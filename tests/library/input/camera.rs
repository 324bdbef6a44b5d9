//! Frames in YUV.

use scenetext::image::metadata::Orientation;
use scenetext::{Error, Image, Yuv};

/// Rows that start `stride` apart, of which the last is not padded.
fn plane(width: usize, rows: usize, stride: usize, value: impl Fn(usize, usize) -> u8) -> Vec<u8> {
    (0..stride * (rows - 1) + width)
        .map(|i| if i % stride < width { value(i % stride, i / stride) } else { 7 })
        .collect()
}

#[test]
fn each_layout_gives_the_same_picture_at_any_size_and_stride() {
    for (width, height, padding) in [(1, 1, 0), (2, 2, 0), (7, 5, 3), (70, 34, 0), (71, 33, 26)] {
        let (columns, rows) = (usize::div_ceil(width, 2), usize::div_ceil(height, 2));
        // Grey, with a red corner at the bottom right.
        let red = |x: usize, y: usize| if (x + 1, y + 1) == (columns, rows) { 192 } else { 128 };
        let y = plane(width, height, width + padding, |_, _| 100);
        let [u, v] = [
            plane(columns, rows, columns + padding, |_, _| 128),
            plane(columns, rows, columns + padding, red),
        ];
        let pairs = |at| {
            plane(
                2 * columns,
                rows,
                2 * columns + padding,
                |x, y| if x % 2 == at { red(x / 2, y) } else { 128 },
            )
        };
        let (uv, vu, luma) = (pairs(1), pairs(0), (&y[..], width + padding));
        let [across, down] = [width, height].map(|side| side as u32);
        for frame in [
            Yuv::nv12(across, down, luma, (&uv, 2 * columns + padding)),
            Yuv::nv21(across, down, luma, (&vu, 2 * columns + padding)),
            Yuv::i420(across, down, luma, (&u, columns + padding), (&v, columns + padding)),
        ] {
            let picture = Image::try_from(frame).unwrap().oriented(Orientation::Rotate180).to_rgb8();
            for (x, y, pixel) in picture.enumerate_pixels() {
                let is_red = red((across - 1 - x) as usize / 2, (down - 1 - y) as usize / 2) > 128;
                let expected: [u8; 3] = if is_red { [190, 54, 100] } else { [100; 3] };
                assert!(
                    (0..3).all(|i| pixel[i].abs_diff(expected[i]) <= 1),
                    "{frame:?} has {pixel:?} at {x}, {y}"
                );
            }
        }
    }
}

#[test]
fn planes_that_are_too_small_are_named() {
    let data = [0; 16];
    for (frame, cause) in [
        (Yuv::nv12(4, 5, (&data, 4), (&data, 4)), "the Y plane"),
        (Yuv::nv21(4, 4, (&data, 4), (&data, 3)), "the chroma plane"),
        (Yuv::i420(4, 4, (&data, 4), (&data, 2), (&data, usize::MAX)), "the V plane"),
        (Yuv::nv12(0, 4, (&data, 4), (&data, 4)), "0×4"),
    ] {
        assert!(
            matches!(Image::try_from(frame), Err(Error::InvalidPixels(text)) if text.contains(cause)),
            "{cause}"
        );
    }
}
