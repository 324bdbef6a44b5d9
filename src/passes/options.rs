use crate::net::Engine;
use crate::{Error, Executor, InstructionSet, Precision, Result, Weights};

/// The longest side to which an image can be scaled.
const MAX_LONG_SIDE: u32 = 8192;

/// How a detector works. The defaults suit any image.
///
/// ```
/// use scenetext::{Options, Precision, Pse};
///
/// let detector = Pse::new(&Options::default().with_long_side(960).with_precision(Precision::F32))?;
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(crate) long_side: Option<u32>,
    pub(crate) min_score: Option<f32>,
    pub(crate) weights: Option<Weights>,
    pub(crate) engine: Engine,
}

impl Options {
    /// Looks once, with the image enlarged or shrunk so that its longer side has this many pixels.
    pub fn with_long_side(mut self, pixels: u32) -> Self {
        self.long_side = Some(pixels);
        self
    }

    /// Reports text that scores at least this, from 0 to 1. Each detector has its own default.
    pub fn with_min_score(mut self, score: f32) -> Self {
        self.min_score = Some(score);
        self
    }

    /// Uses these weights in place of the built-in ones.
    pub fn with_weights(mut self, weights: Weights) -> Self {
        self.weights = Some(weights);
        self
    }

    /// Sets the number format in which networks run.
    pub fn with_precision(mut self, precision: Precision) -> Self {
        self.engine.precision = precision;
        self
    }

    /// Runs networks on no instruction set beyond `cap`.
    pub fn with_max_instruction_set(mut self, cap: InstructionSet) -> Self {
        self.engine.cap = Some(cap);
        self
    }

    /// Chooses what runs networks.
    pub fn with_executor(mut self, executor: Executor) -> Self {
        self.engine.executor = executor;
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        let require = |ok: bool, rule: &str| if ok { Ok(()) } else { Err(Error::InvalidOption(rule.into())) };
        require(
            self.long_side.is_none_or(|side| (1..=MAX_LONG_SIDE).contains(&side)),
            &format!("the long side must be from 1 to {MAX_LONG_SIDE} pixels"),
        )?;
        require(
            self.min_score.is_none_or(|score| (0.0..=1.0).contains(&score)),
            "the least score must be from 0 to 1",
        )
    }
}
