"""What a detector finds."""

import json
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native


class Region:
    """A block, a line, a word or a character, in the pixels of the image as it is displayed."""

    #: N × 2 of x and y, clockwise from the text's own top left. Only curved text has more than four.
    polygon: NDArray[np.float32]
    #: How sure the detector is, from 0 to 1.
    score: float
    #: The reading direction, in degrees clockwise from the x axis.
    angle: float
    #: How sure it is that the text is not the other way up, from 0 to 1.
    direction_score: float
    #: What it holds, at each level below its own. Only `unet-gcn` finds characters.
    lines: tuple["Region", ...]
    words: tuple["Region", ...]
    chars: tuple["Region", ...]

    def __init__(self, entry: dict[str, Any]) -> None:
        """Takes a region as the command's JSON has it. Only its `polygon` is needed."""
        self._entry = entry
        self.polygon = np.array(entry["polygon"], np.float32)
        self.polygon.flags.writeable = False
        self.score = entry.get("score", 1.0)
        self.angle = entry.get("angle", 0.0)
        self.direction_score = entry.get("direction_score", 0.0)
        self.lines = tuple(map(Region, entry.get("lines", ())))
        self.words = (*map(Region, entry.get("words", ())), *(w for line in self.lines for w in line.words))
        self.chars = (*map(Region, entry.get("chars", ())), *(c for word in self.words for c in word.chars))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Region) and self._entry == other._entry

    def __hash__(self) -> int:
        return hash(self.polygon.tobytes())

    def __repr__(self) -> str:
        return f"Region(polygon={self._entry['polygon']}, score={self.score}, angle={self.angle})"


def dumps(value: object) -> str:
    """JSON, in which regions and NumPy's values are plain."""

    def plain(own: object) -> object:
        if isinstance(own, Region):
            return own._entry
        if isinstance(own, np.ndarray | np.generic):
            return own.tolist()
        raise TypeError(f"{own!r} is neither a number, a text nor a region")

    return json.dumps(value, default=plain, allow_nan=False)


class Detections:
    """All the text of one image, in reading order. It can be pickled."""

    def __init__(self, found: _native.Found) -> None:
        self._found = found

    @staticmethod
    def from_json(text: str) -> "Detections":
        """Reads `to_json`, or a line of `scenetext detect --format jsonl`."""
        return Detections(_native.Found(text))

    @staticmethod
    def from_words(width: int, height: int, words: Iterable[Region]) -> "Detections":
        """Groups loose words of an image of this size into lines and blocks."""
        return Detections(_native.Found.of_words(width, height, dumps(list(words))))

    def to_json(self) -> str:
        """The JSON of `scenetext detect --level block`."""
        return self._found.json()

    def filter(self, keep: Callable[[Region], object]) -> "Detections":
        """Only the words that `keep` is true of, in lines that have shrunk to them."""
        return Detections(self._found.retained([bool(keep(word)) for word in self.words]))

    @cached_property
    def _document(self) -> dict[str, Any]:
        return dict(json.loads(self.to_json()))

    @property
    def width(self) -> int:
        """The image's width."""
        return int(self._document["width"])

    @property
    def height(self) -> int:
        """The image's height."""
        return int(self._document["height"])

    @property
    def orientation(self) -> int:
        """The degrees clockwise that make most of the text upright: 0, 90, 180 or 270."""
        return int(self._document["orientation"])

    @cached_property
    def blocks(self) -> tuple[Region, ...]:
        """Paragraphs, headings, captions and the cells of tables."""
        return tuple(map(Region, self._document["regions"]))

    @cached_property
    def lines(self) -> tuple[Region, ...]:
        """The lines, block by block."""
        return tuple(line for block in self.blocks for line in block.lines)

    @cached_property
    def words(self) -> tuple[Region, ...]:
        """The words, line by line."""
        return tuple(word for line in self.lines for word in line.words)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Detections) and self.to_json() == other.to_json()

    def __reduce__(self) -> tuple[Callable[[str], "Detections"], tuple[str]]:
        return Detections.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        counts = f"{len(self.blocks)} blocks, {len(self.lines)} lines, {len(self.words)} words"
        return f"<Detections in {self.width}×{self.height}: {counts}>"
