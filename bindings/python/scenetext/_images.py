"""Images going in, and pictures coming out."""

import io
import os
from pathlib import Path
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from . import _native

Pixels: TypeAlias = NDArray[np.uint8]


@runtime_checkable
class PillowImage(Protocol):
    """What is used of a Pillow image, so that Pillow need not be installed."""

    @property
    def mode(self) -> str: ...
    def convert(self, mode: str) -> "PillowImage": ...
    def save(self, fp: io.BytesIO, format: str) -> None: ...


class Picture:
    """Pixels to look at. `numpy.asarray` and `PIL.Image.fromarray` take it, and a notebook shows it."""

    def __init__(self, array: Pixels, bgr: bool = False) -> None:
        #: Height × width × 3, in BGR if `bgr`, and otherwise in RGB.
        self.array = array
        self.bgr = bgr

    @property
    def __array_interface__(self) -> dict[str, Any]:
        # With strides, Pillow asks for `tobytes` and not for a buffer.
        return {**self.array.__array_interface__, "strides": self.array.strides}

    def tobytes(self) -> bytes:
        """The pixels, row by row."""
        return self.array.tobytes()

    def to_png(self) -> bytes:
        """The bytes of a PNG file."""
        return _native.encode_png((self.array, self.bgr))

    _repr_png_ = to_png

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes a PNG file."""
        if Path(path).suffix.lower() != ".png":
            raise ValueError(f"{path}: pictures are saved as PNG, so the name must end in .png")
        Path(path).write_bytes(self.to_png())


#: A path, the bytes of a file, an array of height × width (× 1 to 4 channels), or a Pillow image.
ImageLike: TypeAlias = (
    str | os.PathLike[str] | bytes | bytearray | memoryview | Pixels | PillowImage | Picture
)


def source(image: ImageLike, bgr: bool) -> tuple[Pixels, bool] | bytes | str:
    """An image as the native module takes it. `bgr` says something only of an array."""
    if isinstance(image, np.ndarray):
        return _pixels(image, bgr)
    if isinstance(image, str | os.PathLike):
        return os.fsdecode(image)
    if isinstance(image, bytes | bytearray | memoryview):
        return bytes(image)
    if isinstance(image, Picture):
        return _pixels(image.array, image.bgr)
    if not isinstance(image, PillowImage):
        raise TypeError(
            f"an image is a path, bytes, a NumPy array or a Pillow image, not {type(image).__name__}"
        )
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these at 255.
        image.save(file := io.BytesIO(), "TIFF")
        return file.getvalue()
    return _pixels(
        np.asarray(image if image.mode in ("L", "LA", "RGB", "RGBA") else image.convert("RGBA")), False
    )


def _pixels(array: Pixels, bgr: bool) -> tuple[Pixels, bool]:
    if array.dtype != np.uint8:
        raise TypeError(f"an array's type must be uint8, not {array.dtype}")
    if array.ndim not in (2, 3):
        raise ValueError(f"the array's shape is {array.shape}, and must be height × width × 1 to 4 channels")
    array = np.atleast_3d(array)
    # `frame[..., ::-1]` is read where it lies.
    return (array[..., ::-1], not bgr) if array.shape[2] == 3 and array.strides[2] < 0 else (array, bgr)
