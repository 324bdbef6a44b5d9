"""Crops, redaction and drawing. With `bgr`, arrays that go in and come out are in OpenCV's order."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from . import _native
from ._images import ImageLike, Picture, Pixels, source
from ._results import Detections, Region, dumps


def _ordered(pixels: Pixels, bgr: bool) -> Pixels:
    return np.ascontiguousarray(pixels[..., ::-1]) if bgr else pixels


def crops(
    image: ImageLike,
    regions: Iterable[Region],
    *,
    height: int | None = None,
    margin: float | None = None,
    bgr: bool = False,
) -> list[Pixels]:
    """Each of `regions`, upright and straightened for a recogniser.

    They are 48 pixels high, with a margin of 0.1 of the text's height, unless those are given.
    """
    return [
        _ordered(crop, bgr)
        for crop in _native.crops(source(image, bgr), dumps(list(regions)), height, margin)
    ]


def redact(
    image: ImageLike,
    found: Detections,
    *,
    fill: str = "black",
    margin: float | None = None,
    bgr: bool = False,
) -> Picture:
    """The image with what was `found` hidden. Find it with `high_recall=True`, and look at the result.

    `fill` is `black`, `white`, `#rrggbb`, `background` or `blur`. The margin is 0.3 of the text's height.
    """
    return Picture(_ordered(found._found.redact(source(image, bgr), fill, margin), bgr), bgr)


def draw(
    image: ImageLike,
    found: Detections,
    *,
    level: Literal["block", "line", "word", "char"] = "word",
    bgr: bool = False,
) -> Picture:
    """The image with the regions of one level outlined."""
    return Picture(_ordered(found._found.draw(source(image, bgr), level), bgr), bgr)
