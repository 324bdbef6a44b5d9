//! Raw video in YUV4MPEG2, as ffmpeg pipes it with `-f yuv4mpegpipe`.

use std::io::{self, BufRead, Read, Write};

use super::Yuv;
use crate::pixels::canvas::Canvas;
use crate::{Error, Image, Result};

/// The longest header that is read.
const MAX_LINE: u64 = 4096;
/// The most pixels in a frame, which is twice those of 8K.
const MAX_PIXELS: u64 = 1 << 26;

#[derive(Clone, Copy, Debug)]
struct Shape {
    size: [u32; 2],
    /// How many times fewer columns and rows the two planes of colour have, if there are any.
    shrunk: Option<[u32; 2]>,
}

impl Shape {
    /// The size of each, and how much it is shrunk.
    fn planes(self) -> impl Iterator<Item = [[u32; 2]; 2]> {
        let all = [Some([1, 1]), self.shrunk, self.shrunk].into_iter().flatten();
        all.map(move |shrunk| [[0, 1].map(|axis| self.size[axis].div_ceil(shrunk[axis])), shrunk])
    }

    fn bytes(self) -> usize {
        self.planes().map(|[size, _]| count(size)).sum()
    }
}

fn count([width, height]: [u32; 2]) -> usize {
    width as usize * height as usize
}

/// The frames of a y4m stream with 8 bits a sample. It ends after its first error.
///
/// To write a stream like it, write its [header](Self::header) and then each [`Frame`].
#[derive(Debug)]
pub struct Y4m<R> {
    source: Option<R>,
    header: Vec<u8>,
    shape: Shape,
    frames: u64,
}

/// One frame of video, as planes of brightness and colour.
#[derive(Clone)]
pub struct Frame {
    header: Vec<u8>,
    data: Vec<u8>,
    shape: Shape,
}

fn line(source: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut line = Vec::new();
    source.take(MAX_LINE).read_until(b'\n', &mut line).map(|_| line)
}

impl<R: BufRead> Y4m<R> {
    /// Reads the stream's header. Frames of over 67 megapixels are refused.
    pub fn new(mut source: R) -> Result<Self> {
        let header = line(&mut source)?;
        if header.is_empty() {
            return Err(Error::Empty);
        }
        let text = String::from_utf8_lossy(&header);
        let unsupported = |cause: &str| {
            Error::UnsupportedImage(
                format!("{cause}: convert it with `ffmpeg -i FILE -pix_fmt yuv420p -f yuv4mpegpipe -`")
                    .into(),
            )
        };
        let fields = text.strip_prefix("YUV4MPEG2 ").and_then(|rest| rest.strip_suffix('\n'));
        let fields = fields.ok_or_else(|| unsupported("it is not y4m video"))?;
        let field = |tag: char| fields.split_whitespace().find_map(|field| field.strip_prefix(tag));
        let [Some(width), Some(height)] =
            ['W', 'H'].map(|tag| field(tag)?.parse::<u32>().ok().filter(|&side| side > 0))
        else {
            return Err(Error::DamagedImage("its header has no usable width and height".into()));
        };
        if u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(Error::TooLarge { width, height, limit: MAX_PIXELS });
        }
        let shrunk = match field('C').unwrap_or("420") {
            "420" | "420jpeg" | "420mpeg2" | "420paldv" => Some([2, 2]),
            "411" => Some([4, 1]),
            "422" => Some([2, 1]),
            "444" => Some([1, 1]),
            "mono" => None,
            other => {
                return Err(unsupported(&format!(
                    "its pixels are `{other:.20}`, which is not opaque with 8 bits a sample"
                )));
            }
        };
        Ok(Self { source: Some(source), header, shape: Shape { size: [width, height], shrunk }, frames: 0 })
    }

    /// The stream's first line, with its line end.
    pub fn header(&self) -> &[u8] {
        &self.header
    }

    /// Frames a second, if the stream says.
    pub fn frame_rate(&self) -> Option<f64> {
        let mut fields = str::from_utf8(&self.header).ok()?.split_whitespace();
        let (frames, seconds) = fields.find_map(|field| field.strip_prefix('F'))?.split_once(':')?;
        Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?)
            .filter(|rate| rate.is_normal() && *rate > 0.0)
    }

    /// The memory that each of its frames takes.
    pub fn frame_bytes(&self) -> usize {
        self.shape.bytes()
    }

    fn read(&self, source: &mut R) -> Result<Option<Frame>> {
        let (header, damaged) =
            (line(source)?, |what| Err(Error::DamagedImage(format!("frame {} {what}", self.frames).into())));
        if header.is_empty() {
            return Ok(None);
        }
        if !header.starts_with(b"FRAME") || !header.ends_with(b"\n") {
            return damaged("does not start with `FRAME`");
        }
        let length = self.frame_bytes();
        let mut data = Vec::with_capacity(length);
        if source.take(length as u64).read_to_end(&mut data)? < length {
            return damaged("is cut short");
        }
        Ok(Some(Frame { header, data, shape: self.shape }))
    }
}

impl<R: BufRead> Iterator for Y4m<R> {
    type Item = Result<Frame>;

    fn next(&mut self) -> Option<Result<Frame>> {
        let mut source = self.source.take()?;
        let frame = self.read(&mut source).transpose()?;
        (self.source, self.frames) = (frame.is_ok().then_some(source), self.frames + 1);
        Some(frame)
    }
}

impl Frame {
    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.shape.size[0]
    }

    /// The number of rows.
    pub fn height(&self) -> u32 {
        self.shape.size[1]
    }

    /// The frame for a detector. A stream does not say which colours it means, so they are only
    /// about right: those of BT.601, with brightness as it is stored.
    pub fn to_image(&self) -> Image<'_> {
        let ([width, height], (brightness, colours)) =
            (self.shape.size, self.data.split_at(count(self.shape.size)));
        let Some([[across, _], [wide, high]]) = self.shape.planes().nth(1) else {
            return self.brightness();
        };
        // 4:1:1 goes as 4:2:2, with each sample twice.
        let doubled = (wide == 4).then(|| Vec::from_iter(colours.iter().flat_map(|&sample| [sample; 2])));
        let (colours, stride) = doubled.as_deref().map_or((colours, across), |doubled| (doubled, 2 * across));
        let (blues, reds) = colours.split_at(colours.len() / 2);
        let planes = [(brightness, width), (blues, stride), (reds, stride)]
            .map(|(data, stride)| (data, stride as usize));
        Yuv::planar([width, height], planes, [wide.min(2), high])
            .try_into()
            .expect("the planes have these sizes")
    }

    /// Its brightness alone, which is not copied.
    pub fn brightness(&self) -> Image<'_> {
        self.plane_images().next().expect("every frame has that plane").0
    }

    /// Writes the frame as it stands in a stream.
    pub fn write_to(&self, mut out: impl Write) -> io::Result<()> {
        out.write_all(&self.header).and_then(|()| out.write_all(&self.data))
    }

    /// Each plane as a grey image, with how many times fewer columns and rows it has than the frame.
    pub(crate) fn plane_images(&self) -> impl Iterator<Item = (Image<'_>, [u32; 2])> {
        let mut rest = &self.data[..];
        self.shape.planes().filter_map(move |[size @ [width, height], shrunk]| {
            let data = rest.split_off(..count(size))?.into();
            Some((Image { data, width, height, channels: 1, stride: width as usize }, shrunk))
        })
    }

    /// Its brightness, and then its two planes of colour if it has them.
    pub(crate) fn planes(&mut self) -> impl Iterator<Item = Canvas<'_>> {
        let mut rest = &mut self.data[..];
        self.shape.planes().filter_map(move |[size, shrunk]| {
            let scale = shrunk.map(|times| 1.0 / times as f32);
            Some(Canvas { data: rest.split_off_mut(..count(size))?, size, channels: 1, scale })
        })
    }
}

impl std::fmt::Debug for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Frame({}×{})", self.width(), self.height())
    }
}
