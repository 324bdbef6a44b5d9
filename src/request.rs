//! What can differ from one call of a detector to the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::geometry::Rect;
use crate::{Error, Result};

/// A flag by which one thread ends detections that others are waiting for. Clones share it.
///
/// ```
/// use scenetext::{Cancel, Detector, Error, Pse, Request};
///
/// let (detector, image) = (Pse::pretrained()?, scenetext::open("assets/shop.jpg")?);
/// let cancel = Cancel::default();
/// let request = Request::default().with_cancel(&cancel);
/// cancel.cancel(); // From any thread, at any time.
/// assert!(matches!(detector.detect_with(&image, &request), Err(Error::Cancelled)));
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[doc(alias("CancellationToken", "abort"))]
pub struct Cancel(Arc<AtomicBool>);

impl Cancel {
    /// Ends every detection that has this flag, now or later.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// [`Error::Cancelled`] once [`Self::cancel`] has been called.
    pub fn check(&self) -> Result<()> {
        if self.0.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }
}

/// For [`Detector::detect_with`](crate::Detector::detect_with). The default is what `detect` does.
#[derive(Clone, Debug, Default)]
pub struct Request {
    pub(crate) cancel: Cancel,
    pub(crate) areas: Vec<Rect>,
}

impl Request {
    /// Ends the detection with [`Error::Cancelled`] once `cancel` is set.
    pub fn with_cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    /// Saves time by looking only in `area`, and in any other given so. Text that crosses its edge may
    /// be cut, and text outside may be reported too.
    #[doc(alias("roi"))]
    pub fn with_area(mut self, area: Rect) -> Self {
        self.areas.push(area);
        self
    }
}
