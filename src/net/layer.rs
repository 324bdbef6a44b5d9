//! The kinds of layer.

/// A layer's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Node(pub(crate) usize);

/// A square convolution. It is padded with zeros, so that a side of n cells becomes n / stride, rounded up.
#[derive(Clone, Debug)]
pub(crate) struct Conv {
    /// What its tensors' names start with.
    pub(crate) name: String,
    pub(crate) outputs: usize,
    pub(crate) size: usize,
    pub(crate) stride: usize,
    pub(crate) groups: usize,
    /// Whether batch normalisation follows. If not, there is a bias.
    pub(crate) norm: bool,
}

impl Conv {
    /// A convolution of stride 1 and one group, followed by batch normalisation.
    pub(crate) fn new(name: impl Into<String>, outputs: usize, size: usize) -> Self {
        Self { name: name.into(), outputs, size, stride: 1, groups: 1, norm: true }
    }

    /// Sets the stride.
    pub(crate) fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Sets the number of groups.
    pub(crate) fn groups(self, groups: usize) -> Self {
        Self { groups, ..self }
    }

    /// Puts a bias in place of the normalisation.
    pub(crate) fn with_bias(self) -> Self {
        Self { norm: false, ..self }
    }

    /// The rows of zeros above its input, and the columns to the left of it.
    pub(crate) fn padding(&self) -> usize {
        if self.stride == 1 { self.size / 2 } else { (self.size - 1) / 2 }
    }
}

/// The mean or the maximum of those of a window's cells that are inside the map.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pool {
    /// Rows and columns.
    pub(crate) size: [usize; 2],
    pub(crate) stride: usize,
    /// Rows and columns that the window reaches above and left of its cell.
    pub(crate) before: [usize; 2],
    pub(crate) max: bool,
}

impl Pool {
    /// Squares that lie side by side.
    pub(crate) fn blocks(side: usize) -> Self {
        Self { size: [side; 2], stride: side, before: [0; 2], max: false }
    }

    /// A window, odd on both sides, around every cell.
    pub(crate) fn sliding(rows: usize, columns: usize) -> Self {
        Self { size: [rows, columns], stride: 1, before: [rows / 2, columns / 2], max: false }
    }

    /// Sets the stride.
    pub(crate) fn stride(self, stride: usize) -> Self {
        Self { stride, ..self }
    }

    /// Makes it a max pool in place of an average pool.
    pub(crate) fn max(self) -> Self {
        Self { max: true, ..self }
    }
}

/// What a graph is given. An image is padded right and below with mid grey to the alignment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    /// An image, as RGB from -1 to 1.
    Rgb,
    /// An image, as the [σ](super::Graph::sigma) of its colour and, if set, its brightness from -1 to 1.
    Sigma(bool),
    /// Rows × columns × this many values.
    Values(usize),
}

#[derive(Clone, Debug)]
pub(crate) enum Op {
    Input(Input),
    Conv(Conv),
    Pool(Pool),
    Relu,
    Add,
    Concat,
    /// The layer's channels, from this one of its input's.
    Slice(usize),
    /// Each cell repeated this many times in both directions.
    Upsample(usize),
    /// Each four channels become one at twice the resolution, as in PyTorch's `pixel_shuffle`.
    Shuffle,
    /// As `Shuffle`, but each of a cell's four places has a run of the channels.
    Unfold,
    Sigma,
    /// In training, a tenth of the values are dropped.
    Dropout,
    /// Each cell becomes a weighted sum of the cells in its row.
    Mix,
    /// The means over at most this many rows and columns of bins, whatever the map's size.
    #[cfg_attr(not(feature = "burn"), allow(dead_code))]
    Bins([usize; 2]),
    /// Bins stretched back to the size of the map that they came from.
    Spread,
}

#[derive(Clone, Debug)]
pub(crate) struct Layer {
    pub(crate) op: Op,
    pub(crate) inputs: Vec<Node>,
    pub(crate) channels: usize,
    /// Input pixels to a cell. A side of n pixels has n / stride cells, rounded up.
    pub(crate) stride: usize,
}
