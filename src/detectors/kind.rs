//! The names of the built-in detectors.

use crate::macros::named_enum;

named_enum! {
    /// One of the built-in detectors, to be chosen at run time. A program that builds one in this
    /// way has the weights of all of them in it.
    ///
    /// ```
    /// use scenetext::{Kind, Options};
    ///
    /// let detector = "pse".parse::<Kind>()?.build(&Options::default())?;
    /// # Ok::<(), scenetext::Error>(())
    /// ```
    #[derive(Default)]
    Kind, "detector" {
        /// [`Pse`](crate::Pse).
        #[default]
        Pse = "pse",
        /// [`UnetGcn`](crate::UnetGcn).
        UnetGcn = "unet-gcn",
        /// [`Sigma`](crate::Sigma).
        Sigma = "sigma",
        /// [`Bitplane`](crate::Bitplane).
        Bitplane = "bitplane",
        /// [`SiftResnet`](crate::SiftResnet).
        SiftResnet = "sift-resnet",
    }
}
