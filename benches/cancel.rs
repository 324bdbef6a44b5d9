//! How long a detection of a 12-megapixel picture takes to return once it is cancelled.

use std::thread;
use std::time::{Duration, Instant};

use scenetext::image::imageops::{FilterType, resize};
use scenetext::{Cancel, Image, Kind, Options, Request};

fn main() -> scenetext::Result<()> {
    let shop = scenetext::decode(include_bytes!("../assets/shop.jpg"))?.to_rgb8();
    let large = resize(&shop, 4032, 3024, FilterType::Triangle);
    let image = Image::try_from(&large)?;
    // Without `--bench`, it only shows that it runs.
    let rounds = if std::env::args().any(|argument| argument == "--bench") { 20 } else { 1 };
    for kind in Kind::ALL {
        let (detector, mut delays) = (kind.build(&Options::default())?, Vec::new());
        let start = Instant::now();
        detector.detect(&image)?;
        let whole = start.elapsed();
        for round in 0..rounds {
            let cancel = Cancel::default();
            let request = Request::default().with_cancel(&cancel);
            delays.push(thread::scope(|scope| {
                let work = scope.spawn(|| (detector.detect_with(&image, &request), Instant::now()).1);
                thread::sleep(whole * round / (rounds + 5) + Duration::from_millis(1));
                let asked = Instant::now();
                cancel.cancel();
                work.join().map_or(Duration::MAX, |ended| ended - asked)
            }));
        }
        delays.sort();
        println!(
            "{kind}: median {:.1?}, worst {:.1?}, of {whole:.0?}",
            delays[delays.len() / 2],
            delays[delays.len() - 1]
        );
    }
    Ok(())
}
