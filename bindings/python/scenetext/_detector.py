"""The detector and its options."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, TypedDict, Unpack

from . import _native
from ._images import ImageLike, source
from ._results import Detections, dumps

Name = Literal["pse", "unet-gcn", "sigma", "bitplane", "sift-resnet"]


class Options(TypedDict, total=False):
    """Those of the Rust library. A rectangle is its left, top, width and height."""

    scale: float | None
    long_side: int | None
    search: Sequence[Sequence[float]]
    ignore: Sequence[Sequence[float]]
    min_height: float | None
    max_height: float | None
    min_score: float | None
    high_recall: bool
    margin: float
    max_gap: float | None
    order: Literal["columns", "rows"]
    right_to_left: bool
    precision: Literal["auto", "int8", "bf16", "f32"]
    max_instruction_set: str | None


class Detector:
    """Finds text. Make one and keep it: many threads can call it at once, and it can be pickled.

    `name` is the method, by default that of the file `weights`, or else `pse`.
    """

    def __init__(
        self,
        name: Name | None = None,
        *,
        weights: str | os.PathLike[str] | None = None,
        **options: Unpack[Options],
    ) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(
                f"unknown option `{min(unknown)}`: choose from {', '.join(Options.__annotations__)}"
            )
        path = None if weights is None else os.fsdecode(weights)
        rects = {
            key: [{"left": x, "top": y, "right": x + w, "bottom": y + h} for x, y, w, h in given]
            for key, given in [("search", options.get("search", ())), ("ignore", options.get("ignore", ()))]
        }
        self._native = _native.Detector(name, path, dumps({**options, **rects}))
        self._again = partial(Detector, name, weights=path and os.path.abspath(path), **options)

    def detect(self, image: ImageLike, *, bgr: bool = False) -> Detections:
        """The text in a path, the bytes of a file, a NumPy array or a Pillow image.

        An array is grey, RGB or RGBA, unless `bgr` says that it is OpenCV's.
        """
        return Detections(self._native.detect(source(image, bgr)))

    def __reduce__(self) -> tuple[Callable[[], "Detector"], tuple[()]]:
        return self._again, ()
