//! Tracking, holding and `scenetext video`.

use std::fs;

use scenetext::geometry::Rect;
use scenetext::input::Y4m;
use scenetext::output::{Changes, Hold, Tracker};
use scenetext::{Detections, Line, Options, Region};

use crate::common::{PSE, Sheet};
use crate::harness::{fail, feed, listing, read, run_unheard, succeed};

const WIDTH: usize = 401;
const HEIGHT: usize = 151;
const FRAMES: usize = 8;

fn word(left: f32, top: f32, width: f32) -> Region {
    Region::new(Rect::new(left, top, width, 12.0).into(), 0.9)
}

/// Two words that move 9 pixels a frame, in 4:2:0 at an odd size.
fn clip() -> Vec<u8> {
    let mut bytes =
        format!("YUV4MPEG2 W{WIDTH} H{HEIGHT} F30000:1001 Ip A1:1 C420mpeg2 XCOLORRANGE=FULL\n").into_bytes();
    for frame in 0..FRAMES as u32 {
        let mut sheet = Sheet::new(WIDTH as u32, HEIGHT as u32);
        sheet.write("North platform", 24.0, 20 + 9 * frame, 60);
        bytes.extend(
            [&b"FRAME\n"[..], sheet.picture.as_raw(), &vec![120; 2 * WIDTH.div_ceil(2) * HEIGHT.div_ceil(2)]]
                .concat(),
        );
    }
    bytes
}

#[test]
fn ids_survive_a_fast_pan_and_missed_frames_while_a_caption_stands_still() {
    let mut tracker = Tracker::default();
    for frame in 0..20 {
        // Rows 20 pixels apart that scroll by 27, and of which one is missed now and then.
        let rows = (0..6).filter(|&row| row != 2 || frame % 5 < 3);
        let mut words: Vec<_> =
            rows.map(|row| (row, word(10.0, (20 * row + 27 * frame) as f32, (30 << row) as f32))).collect();
        words.push((6, word(2000.0, 50.0, 75.0)));
        let (ids, regions): (Vec<u64>, Vec<_>) = words.iter().map(|(id, region)| (*id, region)).unzip();
        assert_eq!(tracker.update(&regions), ids, "frame {frame}");
    }
    let mut forgetful = Tracker::default().with_patience(1);
    let one = word(0.0, 0.0, 50.0);
    let (seen, none) = (&[&one][..], &[][..]);
    assert_eq!(
        [seen, none, seen, none, none, seen].map(|regions| forgetful.update(regions)).concat(),
        [0, 0, 1]
    );
}

#[test]
fn moving_text_is_held_before_between_and_after_its_sightings() {
    let place = |frame: usize| word(10.0 + 20.0 * frame as f32, 30.0, 60.0);
    let (mut hold, mut held) = (Hold::new(3), Vec::new());
    for frame in 0..20 {
        let lines = [6, 7, 8, 10, 11, 12].contains(&frame).then(|| Line::new(place(frame), Vec::new()));
        held.extend(hold.push(frame, &Detections::new(600, 100, lines.into_iter().collect())));
        assert_eq!(held.len(), frame.saturating_sub(2));
    }
    held.extend(std::iter::from_fn(|| hold.pop()));
    assert_eq!(Vec::from_iter(held.iter().map(|held| held.0)), Vec::from_iter(0..20));
    for (frame, hidden) in held {
        let covered =
            hidden.lines().any(|line| (line.bounds().left() - place(frame).bounds().left()).abs() < 1.0);
        // From frame 3, only one sighting is in reach, which shows no motion.
        assert_eq!(covered, (4..=15).contains(&frame), "frame {frame}");
        assert_eq!(hidden.is_empty(), !(3..=15).contains(&frame), "frame {frame}");
    }
}

#[test]
fn a_pipe_gets_every_frame_with_only_the_text_changed() {
    let (folder, clip) = (tempfile::tempdir().unwrap(), clip());
    let run = feed(&folder, "video --hold 2 --tracks tracks.jsonl", &clip);
    assert_eq!((run.status, run.bytes.len()), (Some(0), clip.len()));
    let pairs = || clip.iter().zip(&run.bytes);
    assert!(
        pairs().all(|(before, after)| before == after || *after == 16 || (*before, *after) == (120, 128))
    );
    assert!(pairs().filter(|(before, after)| before != after).count() < clip.len() / 3);
    for frame in Y4m::new(&run.bytes[..]).unwrap() {
        assert!(frame.unwrap().to_image().to_luma8().iter().all(|&value| !(30..235).contains(&value)));
    }
    let tracks = fs::read_to_string(folder.path().join("tracks.jsonl")).unwrap();
    let ids = |line| {
        Vec::from_iter(
            serde_json::from_str::<serde_json::Value>(line).unwrap()["regions"]
                .as_array()
                .unwrap()
                .iter()
                .map(|region| region["id"].as_u64().unwrap()),
        )
    };
    assert_eq!(Vec::from_iter(tracks.lines().map(ids)), [[0, 1]; FRAMES]);
}

/// A grey screen at 10 frames a second, with a title, and one of `subtitles` in each frame.
fn subtitled(subtitles: &[&str]) -> Vec<u8> {
    let frame = |text: &&str| {
        let mut sheet = Sheet::new(800, 600);
        sheet.write("Evening news", 30.0, 60, 80);
        if !text.is_empty() {
            sheet.write(text, 28.0, 200, 540);
        }
        [&b"FRAME\n"[..], sheet.picture.as_raw()].concat()
    };
    [b"YUV4MPEG2 W800 H600 F10:1 Cmono\n".to_vec(), subtitles.iter().flat_map(frame).collect()].concat()
}

#[test]
fn a_subtitle_that_changes_in_place_gets_a_new_id() {
    let (first, second) = ("Where have they gone", "Nobody would tell us");
    let (folder, clip) =
        (tempfile::tempdir().unwrap(), subtitled(&["", first, first, first, second, second, ""]));
    assert_eq!(feed(&folder, "video --level line --spans spans.jsonl", &clip).status, Some(0));
    let expected = [(0, 0, 6), (1, 1, 3), (2, 4, 5)].map(|(id, first, last)| {
        format!(r#"{{"id":{id},"first_frame":{first},"last_frame":{last},"first_time":0.{first}00,"last_time":0.{last}00}}"#)
    });
    assert_eq!(read(&folder, "spans.jsonl"), (expected.join("\n") + "\n").into_bytes());
}

#[test]
fn only_what_has_changed_is_scanned_and_no_new_word_is_skipped() {
    let clip = subtitled(&["", "", "Where", "Where", "Where have", "Where have they", ""]);
    let (mut changes, mut all, mut counts) =
        (Changes::default(), Detections::new(0, 0, Vec::new()), Vec::new());
    for frame in Y4m::new(&clip[..]).unwrap().map(Result::unwrap) {
        let change = changes.of(&frame);
        let new = change.detect(&*PSE, &frame).unwrap();
        let scanned = new.words().count();
        all = change.merge(&all, new, &Options::default()).unwrap();
        counts.push([scanned, all.words().count()]);
    }
    assert_eq!(counts, [[2, 2], [0, 2], [1, 3], [0, 3], [2, 4], [3, 5], [0, 2]]);
}

#[test]
fn text_that_fades_in_is_noticed() {
    let mut sheet = Sheet::new(800, 600);
    sheet.write("Evening news", 30.0, 60, 80);
    let frame = |step: u32| {
        sheet.picture.iter().map(move |&value| 255 - ((255 - u32::from(value)) * step / 60) as u8)
    };
    let frames = (0..=30).flat_map(|step| b"FRAME\n".iter().copied().chain(frame(step)));
    let clip = Vec::from_iter(b"YUV4MPEG2 W800 H600 Cmono\n".iter().copied().chain(frames));
    let hidden = feed(&tempfile::tempdir().unwrap(), "video --hold 0 --fill white", &clip).bytes;
    assert!(hidden[hidden.len() - 800 * 600..].iter().all(|&value| value >= 235));
}

#[test]
fn every_layout_has_its_colours_in_their_places() {
    for (layout, columns, rows) in [("420jpeg", 4, 2), ("422", 4, 3), ("444", 7, 3), ("411", 2, 3)] {
        let reds =
            Vec::from_iter((0..columns * rows).map(|i| if i + 1 == columns * rows { 192 } else { 128 }));
        let bytes = [
            format!("YUV4MPEG2 W7 H3 C{layout}\nFRAME Ip\n").as_bytes(),
            &[100; 21],
            &vec![128; reds.len()],
            &reds,
        ]
        .concat();
        let picture = Y4m::new(&bytes[..]).unwrap().next().unwrap().unwrap().to_image().to_rgb8();
        assert_eq!(
            [(6, 2), (3, 2), (6, 1)].map(|at| picture[at].0),
            [[190, 54, 100], [100; 3], [100; 3]],
            "{layout}"
        );
    }
}

#[test]
fn bad_video_is_named_and_leaves_no_file() {
    let (folder, clip) = (tempfile::tempdir().unwrap(), clip());
    for (bytes, cause) in [
        (&b""[..], "is empty"),
        (b"\0\0\0\x20ftypisom", "not y4m"),
        (b"YUV4MPEG2 W0 H5\n", "width and height"),
        (b"YUV4MPEG2 W99999 H99999\n", "over the limit"),
        (b"YUV4MPEG2 W8 H8 C420p10\n", "-pix_fmt yuv420p"),
        (b"YUV4MPEG2 W1 H1 Cmono\nFRAME\nabc", "frame 1 does not start"),
        (&clip[..clip.len() - 1], "frame 7 is cut short"),
    ] {
        fs::write(folder.path().join("in.y4m"), bytes).unwrap();
        assert!(fail(&folder, "video in.y4m out.y4m", 1, cause).errors.starts_with("error: in.y4m: "));
        assert_eq!(listing(&folder, "."), ["in.y4m"]);
    }
    assert_eq!(
        Y4m::new(&fail(&folder, "video in.y4m", 1, "cut short").bytes[..]).unwrap().count(),
        FRAMES - 1
    );
}

#[test]
fn the_input_is_safe_and_a_closed_pipe_is_quiet() {
    let (folder, clip) = (tempfile::tempdir().unwrap(), clip());
    fs::write(folder.path().join("in.y4m"), &clip).unwrap();
    fail(&folder, "video in.y4m ./in.y4m", 2, "also an input");
    fail(&folder, "video in.y4m out --tracks ./out", 2, "same place");
    succeed(&folder, "video --draw in.y4m out.y4m");
    let [before, after] = ["in.y4m", "out.y4m"].map(|name| fs::read(folder.path().join(name)).unwrap());
    assert!(before == clip && after != clip && after.len() == clip.len());

    let run = run_unheard(&folder, "video in.y4m");
    assert_eq!((run.status, run.errors.as_str()), (Some(0), ""));
}

#[test]
fn a_closed_pipe_does_not_end_the_other_output() {
    let (folder, clip) = (tempfile::tempdir().unwrap(), clip());
    fs::write(folder.path().join("in.y4m"), &clip).unwrap();
    for line in ["video in.y4m out.y4m --tracks -", "video in.y4m --tracks tracks.jsonl"] {
        assert_eq!(run_unheard(&folder, line).status, Some(0), "{line}");
    }
    assert_eq!(read(&folder, "out.y4m").len(), clip.len());
    assert_eq!(String::from_utf8(read(&folder, "tracks.jsonl")).unwrap().lines().count(), FRAMES);
}

#[test]
fn a_long_hold_of_large_frames_is_refused_before_any_is_read() {
    let (folder, header) = (tempfile::tempdir().unwrap(), b"YUV4MPEG2 W7680 H4320\n");
    let run = feed(&folder, "video --hold 300", header);
    assert!(run.status == Some(2) && run.errors.contains("14.9 GB") && run.errors.contains("the most is 21"));
    assert_eq!(feed(&folder, "video --hold 21", header).status, Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_signal_to_end_leaves_no_file() {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};
    let folder = tempfile::tempdir().unwrap();
    for signal in ["INT", "TERM"] {
        // A shell starts its background jobs, as these tests may be, with Ctrl-C ignored.
        let mut child = Command::new("env")
            .args([
                "--default-signal",
                env!("CARGO_BIN_EXE_scenetext"),
                "video",
                "-",
                "out.y4m",
                "--tracks",
                "tracks.jsonl",
            ])
            .current_dir(&folder)
            .stdin(Stdio::piped())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        input.write_all(b"YUV4MPEG2 W8 H8\n").unwrap();
        while listing(&folder, ".").len() < 2 {
            assert_eq!(child.try_wait().unwrap(), None);
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(child.wait().unwrap().signal().is_some(), "{signal}");
        assert_eq!(listing(&folder, "."), [""; 0], "{signal}");
    }
}

/// The first block of shell in `docs/video.md`.
fn recipe() -> &'static str {
    include_str!("../../docs/video.md").split("```").nth(1).unwrap().strip_prefix("sh").unwrap().trim()
}

#[test]
fn the_help_has_the_documented_recipe() {
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    assert!(words(&succeed(&tempfile::tempdir().unwrap(), "video --help").out).contains(&words(recipe())));
}

#[cfg(unix)]
#[test]
#[ignore = "needs ffmpeg"]
fn the_recipe_keeps_the_sound_and_the_colours() {
    let folder = tempfile::tempdir().unwrap();
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_scenetext")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let shell = |script: &str| {
        let mut bash = std::process::Command::new("bash");
        let output = bash
            .args(["-eo", "pipefail", "-c", script])
            .env("PATH", &path)
            .current_dir(&folder)
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    let mut sheet = Sheet::new(320, 96);
    sheet.write("North platform", 30.0, 40, 60);
    let mut picture = sheet.image().to_rgb8();
    picture.pixels_mut().take(320 * 16).for_each(|pixel| pixel.0 = [191, 47, 49]);
    picture.save(folder.path().join("a.png")).unwrap();

    let hd = "scale=out_color_matrix=bt709,format=yuv420p,setparams=colorspace=bt709:color_trc=bt709:color_primaries=bt709";
    let hdr = "scale=out_color_matrix=bt2020,format=yuv420p10,\
               setparams=colorspace=bt2020nc:color_trc=arib-std-b67:color_primaries=bt2020";
    for (filters, sound) in [(hd, "-f lavfi -i sine"), (hdr, "-f lavfi -i sine"), ("format=yuv420p", "")] {
        shell(&format!("rm -f *.mp4; ffmpeg -loop 1 -i a.png {sound} -t 0.2 -vf {filters} in.mp4"));
        shell(recipe());
        let both = |script: &str| ["in.mp4", "hidden.mp4"].map(|file| shell(&script.replace("FILE", file)));
        let [before, after] = both(
            "ffprobe -show_entries stream=codec_type,nb_frames,color_space,color_transfer,color_primaries -of csv FILE",
        );
        assert_eq!(String::from_utf8(before), String::from_utf8(after));
        if !sound.is_empty() {
            let [before, after] = both("ffmpeg -i FILE -vn -c:a copy -f adts -");
            assert!(!before.is_empty() && before == after);
        }
        let frame = shell("ffmpeg -i hidden.mp4 -frames:v 1 -f rawvideo -pix_fmt rgb24 -");
        let pixel = |x: usize, y: usize| frame.as_chunks::<3>().0[320 * y + x];
        assert!(
            pixel(8, 4).iter().zip([191, 47, 49]).all(|(own, red)| own.abs_diff(red) <= 3),
            "{:?}",
            pixel(8, 4)
        );
        assert!((45..240).all(|x| pixel(x, 50)[0] < 30));
    }
}
