//! What the detectors that have weights have in common: how they are loaded, and their public types.

use serde::de::DeserializeOwned;

use super::Kind;
use super::design::{Design, check};
use super::fitted::Fitted;
use crate::net::Network;
use crate::{Options, Result, Weights};

/// What a weight file holds, ready to run.
pub(super) struct Loaded<C, const N: usize> {
    pub(super) config: C,
    pub(super) networks: [Box<dyn Network>; N],
    pub(super) fitted: Fitted,
}

pub(super) fn load<C: Design + DeserializeOwned, const N: usize>(
    kind: Kind,
    weights: &Weights,
    options: &Options,
) -> Result<Loaded<C, N>> {
    weights.build(kind.name(), |config: C| {
        check(&config)?;
        let engine = options.engine().on_burn_if(config.is_paper());
        let networks = config
            .graphs()
            .into_iter()
            .map(|part| weights.network(engine, part))
            .collect::<Result<Vec<_>>>()?;
        let networks = networks.try_into().ok().expect("a detector knows how many networks it has");
        Ok(Loaded { config, networks, fitted: Fitted::of(weights)? })
    })
}

/// Defines the type of a detector. Its scan has `needs`, and for one window `candidates`, and `stages`,
/// which draws its work.
macro_rules! detector {
    ($(#[$doc:meta])* $name:ident($scan:ty)) => {
        $(#[$doc])*
        ///
        /// Clones are cheap, and share their weights and memory.
        #[derive(Clone)]
        pub struct $name(std::sync::Arc<$crate::Passes<$scan>>);

        impl $crate::Scan for $scan {
            fn needs(&self) -> $crate::Needs {
                <$scan>::needs(self)
            }

            fn scan(&self, windows: &[$crate::Image<'_>]) -> $crate::Result<Vec<$crate::Candidates>> {
                self.scan_until(windows, &$crate::Cancel::default())
            }

            fn scan_until(&self, windows: &[$crate::Image<'_>], cancel: &$crate::Cancel) -> $crate::Result<Vec<$crate::Candidates>> {
                use rayon::prelude::*;
                $crate::error::in_order(windows.par_iter().map(|window| self.candidates(window, cancel)))
            }
        }

        impl $crate::Detector for $name {
            fn detect(&self, image: &$crate::Image<'_>) -> $crate::Result<$crate::Detections> {
                self.0.detect(image)
            }

            fn detect_with(&self, image: &$crate::Image<'_>, request: &$crate::Request) -> $crate::Result<$crate::Detections> {
                self.0.detect_with(image, request)
            }

            fn stages(&self, image: &$crate::Image<'_>) -> $crate::Result<Vec<$crate::Stage>> {
                self.0.scan().stages(&self.0.overview(image).0)
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    };
}

/// Defines a detector that has weights. Its scan is made `From` what [`load`] gives.
macro_rules! learned_detector {
    ($(#[$doc:meta])* $name:ident($scan:ty), $config:ty, $asset:literal) => {
        $crate::detectors::learned::detector!($(#[$doc])* $name($scan));

        impl $name {
            #[cfg(feature = "train")]
            pub(super) const TRAINABLE: $crate::detectors::learning::Trainable = $crate::detectors::learning::Trainable {
                objective: $crate::detectors::learning::objective::<$config>,
                pretrained: Self::pretrained_weights,
            };

            /// The detector with its built-in weights and default options.
            pub fn pretrained() -> $crate::Result<Self> {
                Self::new(&$crate::Options::default())
            }

            /// The detector with these options, and with its built-in weights unless they name others.
            pub fn new(options: &$crate::Options) -> $crate::Result<Self> {
                Self::with_scan(options, |scan| scan)
            }

            /// The built-in weights.
            pub fn pretrained_weights() -> $crate::Result<$crate::Weights> {
                static BYTES: &[u8] = include_bytes!(concat!("../../../assets/", $asset));
                $crate::Weights::from_bytes(BYTES)
            }

            /// The part of `weights` that looks at pixels, and its graph.
            #[allow(dead_code, reason = "not every detector can be calibrated or exported")]
            pub(super) fn first_graph(weights: &$crate::Weights) -> $crate::Result<(&'static str, $crate::net::Graph)> {
                use $crate::detectors::design::{Design, check};
                weights.build($crate::Kind::$name.name(), |config: $config| check(&config).map(|()| config.graphs().remove(0)))
            }

            fn with_scan(options: &$crate::Options, change: fn($scan) -> $scan) -> $crate::Result<Self> {
                let weights = options.weights.clone().map_or_else(Self::pretrained_weights, Ok)?;
                let loaded = $crate::detectors::learned::load::<$config, _>($crate::Kind::$name, &weights, options)?;
                Ok(Self($crate::Passes::new(change(loaded.into()), options)?.with_patches(weights.is_general()).into()))
            }
        }
    };
}

pub(super) use {detector, learned_detector};
