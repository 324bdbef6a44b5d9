//! Cancellation, areas, and detectors and images on other threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use scenetext::geometry::Rect;
use scenetext::{
    Cancel, Candidates, Detector, Error, Image, Kind, Needs, Options, Passes, PixelFormat, Request, Result,
    Scan,
};

use crate::common::{PSE, Sheet};

/// Cancels at its first batch of windows, and counts them.
struct Quitter(Cancel, AtomicUsize);

impl Scan for Quitter {
    fn needs(&self) -> Needs {
        Needs::default()
    }

    fn scan(&self, windows: &[Image<'_>]) -> Result<Vec<Candidates>> {
        self.0.cancel();
        self.1.fetch_add(1, Ordering::Relaxed);
        Ok(vec![Candidates::default(); windows.len()])
    }
}

fn two_words() -> Sheet {
    let mut sheet = Sheet::new(1400, 900);
    sheet.put("North", 30.0, 100, 100);
    sheet.put("South", 30.0, 900, 700);
    sheet
}

#[test]
fn nothing_more_is_scanned_once_it_is_cancelled() {
    let (cancel, values) = (Cancel::default(), Vec::from_iter((0..9_000_000).map(|i| i as u8)));
    let image = Image::from_pixels(values, 3000, 3000, 3000, PixelFormat::Grey).unwrap();
    let request = Request::default().with_cancel(&cancel);
    let passes = Passes::new(Quitter(cancel, AtomicUsize::new(0)), &Options::default()).unwrap();
    assert!(matches!(passes.detect_with(&image, &request), Err(Error::Cancelled)));
    assert_eq!(passes.scan().1.load(Ordering::Relaxed), 1);
    for kind in Kind::ALL {
        let detector = kind.build(&Options::default()).unwrap();
        assert!(matches!(detector.detect_with(&two_words().image(), &request), Err(Error::Cancelled)));
        assert_eq!(detector.detect(&two_words().image()).unwrap().words().count(), 2, "{kind}");
    }
}

#[test]
fn an_area_gives_its_text_in_the_pixels_of_the_image() {
    let mut sheet = two_words();
    let request = Request::default().with_area(Rect::new(700.0, 600.0, 9000.0, 250.0));
    let found = PSE.detect_with(&sheet.image(), &request).unwrap();
    sheet.inks.remove(0);
    sheet.assert_found(&found);
    let nowhere = Request::default().with_area(Rect::new(-50.0, f32::NAN, 10.0, 10.0));
    assert!(PSE.detect_with(&sheet.image(), &nowhere).unwrap().is_empty());
}

#[test]
fn a_clone_and_an_owned_image_go_to_another_thread() {
    let sheet = two_words();
    let (detector, image) = (PSE.clone(), sheet.image().into_owned());
    assert_eq!(std::thread::spawn(move || detector.detect(&image).unwrap()).join().unwrap(), sheet.check());
}
