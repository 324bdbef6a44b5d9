//! Frames in YUV, as cameras and video decoders give them.

use yuv::{YuvBiPlanarImage, YuvConversionMode, YuvPlanarImage, YuvRange, YuvStandardMatrix};

use crate::{Error, Image, Result};

/// Rows of bytes, and how many bytes apart they start. The last row need not be padded.
type Plane<'a> = (&'a [u8], usize);

#[derive(Clone, Copy)]
enum Chroma<'a> {
    Uv(Plane<'a>),
    Vu(Plane<'a>),
    /// With how many times fewer columns and rows they have: 1 or 2.
    Planar([Plane<'a>; 2], [u32; 2]),
}

/// A frame in YUV 4:2:0 with 8 bits a sample, to be made an [`Image`] with `try_from`.
///
/// Each plane is its bytes and its stride. Colours are taken as those of BT.601 in full range. A frame
/// in another standard looks a little off, which a detector does not mind.
///
/// ```
/// use scenetext::image::metadata::Orientation;
/// use scenetext::{Image, Yuv};
///
/// let buffer = vec![128; 640 * 480 * 3 / 2];
/// let (luma, chroma) = buffer.split_at(640 * 480);
/// let frame = Yuv::nv21(640, 480, (luma, 640), (chroma, 640));
/// let upright = Image::try_from(frame)?.oriented(Orientation::Rotate90);
/// assert_eq!((upright.width(), upright.height()), (480, 640));
/// # Ok::<(), scenetext::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Yuv<'a> {
    size: [u32; 2],
    luma: Plane<'a>,
    chroma: Chroma<'a>,
}

impl<'a> Yuv<'a> {
    /// A plane of brightness, and one in which U and V alternate.
    pub fn nv12(width: u32, height: u32, y: (&'a [u8], usize), uv: (&'a [u8], usize)) -> Self {
        Self { size: [width, height], luma: y, chroma: Chroma::Uv(uv) }
    }

    /// A plane of brightness, and one in which V and U alternate.
    pub fn nv21(width: u32, height: u32, y: (&'a [u8], usize), vu: (&'a [u8], usize)) -> Self {
        Self { size: [width, height], luma: y, chroma: Chroma::Vu(vu) }
    }

    /// Three planes. YV12 is the same, with V before U in memory.
    pub fn i420(
        width: u32,
        height: u32,
        y: (&'a [u8], usize),
        u: (&'a [u8], usize),
        v: (&'a [u8], usize),
    ) -> Self {
        Self::planar([width, height], [y, u, v], [2, 2])
    }

    pub(super) fn planar(size: [u32; 2], [luma, u, v]: [Plane<'a>; 3], shrunk: [u32; 2]) -> Self {
        Self { size, luma, chroma: Chroma::Planar([u, v], shrunk) }
    }
}

/// Just the bytes of a plane with `rows` of `width`, and its stride.
fn checked<'a>(name: &str, (data, stride): Plane<'a>, [width, rows]: [u32; 2]) -> Result<(&'a [u8], u32)> {
    let needed = stride as u128 * u128::from(rows - 1) + u128::from(width);
    match u32::try_from(stride) {
        Ok(stride) if stride >= width && needed <= data.len() as u128 => {
            Ok((&data[..needed as usize], stride))
        }
        _ => Err(Error::InvalidPixels(format!(
            "the {name} plane has {} bytes with a stride of {stride}, and needs {rows} rows of {width}",
            data.len()
        ))),
    }
}

impl TryFrom<Yuv<'_>> for Image<'static> {
    type Error = Error;

    fn try_from(Yuv { size: [width, height], luma, chroma }: Yuv<'_>) -> Result<Self> {
        let Some(row) = width.checked_mul(3).filter(|_| width > 0 && height > 0) else {
            return Err(Error::InvalidPixels(format!("the image is {width}×{height}")));
        };
        let (y_plane, y_stride) = checked("Y", luma, [width, height])?;
        let (range, matrix) = (YuvRange::Full, YuvStandardMatrix::Bt601);
        let mut rgb = vec![0; row as usize * height as usize];
        let converted = match chroma {
            Chroma::Uv(plane) | Chroma::Vu(plane) => {
                let (uv_plane, uv_stride) =
                    checked("chroma", plane, [width.next_multiple_of(2), height.div_ceil(2)])?;
                let frame = YuvBiPlanarImage { y_plane, y_stride, uv_plane, uv_stride, width, height };
                let convert =
                    if matches!(chroma, Chroma::Uv(_)) { yuv::yuv_nv12_to_rgb } else { yuv::yuv_nv21_to_rgb };
                convert(&frame, &mut rgb, row, range, matrix, YuvConversionMode::Balanced)
            }
            Chroma::Planar([u, v], shrunk) => {
                let size = [width.div_ceil(shrunk[0]), height.div_ceil(shrunk[1])];
                let ((u_plane, u_stride), (v_plane, v_stride)) =
                    (checked("U", u, size)?, checked("V", v, size)?);
                let frame =
                    YuvPlanarImage { y_plane, y_stride, u_plane, u_stride, v_plane, v_stride, width, height };
                let convert = match shrunk {
                    [1, _] => yuv::yuv444_to_rgb,
                    [_, 1] => yuv::yuv422_to_rgb,
                    _ => yuv::yuv420_to_rgb,
                };
                convert(&frame, &mut rgb, row, range, matrix)
            }
        };
        converted.map_err(|error| Error::InvalidPixels(error.to_string()))?;
        Ok(Image::packed(rgb, width, height, 3))
    }
}

impl std::fmt::Debug for Yuv<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Yuv({}×{})", self.size[0], self.size[1])
    }
}
