"""Turns the places where a renderer says its words are into outlines around their ink."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
Points = NDArray[np.float64]
Box = tuple[float, float, float, float]

IGNORE = "###"
# In font sizes: the room around the ink, and the widest gap within a line.
ROOM, LINE_GAP = 0.08, 1.2
LEAST_ROOM = 0.8
# Differences in brightness: below the first nothing shows, and below the second it is barely legible.
INVISIBLE, FAINT = 6, 22
ORNAMENTS = frozenset("•◦▪▫■□●○◆◇▶▷►▸▾▼▲△▽◀◁★☆✓✔✗☐☑☒⋮·∙‣")


@dataclass
class Word:
    """A word in its own frame, which is the picture's turned clockwise by `angle` radians, in pixels."""

    text: str
    box: Box
    baseline: float
    size: float
    block: int
    angle: float = 0.0
    # Cut off, partly covered or illegible.
    spoiled: bool = False
    # Whether `box` comes from the glyphs' outlines, so that less ink means that some is covered.
    tight: bool = True

    @property
    def ornament(self) -> bool:
        """Bullets, dot leaders and icons own their ink, but get no label."""
        return all(
            c in ORNAMENTS or "\ue000" <= c <= "\uf8ff" or "\u2500" <= c <= "\u259f" for c in self.text
        )

    def corners(self, room: float = 0.0) -> Points:
        x0, y0, x1, y1 = np.add(self.box, (-room, -room, room, room))
        return np.asarray([[x0, y0], [x1, y0], [x1, y1], [x0, y1]] @ axes(self.angle), float)


@dataclass
class Label:
    text: str
    points: Points


@dataclass
class Picture:
    """An image in OpenCV's order of colours, with its labels."""

    image: Image
    words: list[Label]
    lines: list[Label]


def axes(angle: float) -> Points:
    """The directions along and down a text, as rows."""
    return np.array([[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]])


def union(a: Box, b: Box) -> Box:
    return min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3])


def label(image: Image, blank: Image, words: list[Word]) -> Picture:
    """Labels `image`, given the same rendering without its text."""
    blue, green, red = cv2.split(cv2.absdiff(image, blank))
    ink = np.asarray(cv2.max(cv2.max(blue, green), red), np.uint8)
    # Glyphs are snapped to pixels, so a word also owns the free pixels just around it.
    owners = np.zeros(ink.shape, np.int32)
    for reach in (1.0, 0.0):
        for number, word in enumerate(words, 1):
            points = word.corners(reach * (1 + 0.06 * word.size)) - 0.5
            cv2.fillConvexPoly(owners, np.rint(points * 16).astype(np.int32), (number,), cv2.LINE_8, 4)
    fitted = (fit(word, number, ink, owners) for number, word in enumerate(words, 1) if not word.ornament)
    seen = [word for word in fitted if word]
    spoil_collisions(seen)
    return Picture(image, [outline([word]) for word in seen], [outline(row) for row in rows(seen)])


def fit(word: Word, number: int, ink: Image, owners: NDArray[np.int32]) -> Word | None:
    """Shrinks or grows a word to its ink, if any shows."""
    around = word.corners(2 + 0.06 * word.size)
    left, top = np.maximum(around.min(0), 0).astype(int)
    right, bottom = np.maximum(around.max(0) + 1, 0).astype(int)
    own = ink[top:bottom, left:right] * (owners[top:bottom, left:right] == number)
    contrast = int(own.max(initial=0))
    if contrast < INVISIBLE:
        return None
    ys, xs = np.nonzero(own > 0.22 * contrast)
    pixels = np.column_stack([xs + left + 0.5, ys + top + 0.5]) @ axes(word.angle).T
    (x0, y0), (x1, y1) = pixels.min(0) - 0.5, pixels.max(0) + 0.5
    missing = max(x0 - word.box[0], y0 - word.box[1], word.box[2] - x1, word.box[3] - y1)
    covered = word.tight and missing > 2 + 0.15 * word.size
    corners = word.corners(-1)
    cut = bool((corners < 0).any() or (corners > ink.shape[::-1]).any())
    spoiled = word.spoiled or covered or cut or contrast < FAINT or word.size < 5
    return replace(word, box=(x0, y0, x1, y1), spoiled=spoiled)


def spoil_collisions(words: list[Word]) -> None:
    """Marks words that are drawn over each other."""
    if not words:
        return
    quads = np.array([word.corners() for word in words], np.float32)
    low, high = quads.min(1), quads.max(1)
    before = (low[:, None, 0] < high[None, :, 0]) & (low[:, None, 1] < high[None, :, 1])
    for i, j in np.argwhere(np.triu(before & before.T, 1)):
        shared, _ = cv2.intersectConvexConvex(quads[i], quads[j])
        if shared > 0.2 * min(cv2.contourArea(quads[i]), cv2.contourArea(quads[j])):
            words[i].spoiled = words[j].spoiled = True


def rows(words: list[Word]) -> list[list[Word]]:
    """Groups words into lines, each in the order in which its words were given."""
    blocks: dict[tuple[int, float], list[list[Word]]] = defaultdict(list)
    for word in sorted(words, key=lambda word: word.box[0]):
        block = blocks[word.block, round(word.angle, 2)]
        for row in block:
            last = row[-1]
            size = max(last.size, word.size)
            near = word.box[0] - last.box[2] <= LINE_GAP * size
            if near and abs(word.baseline - last.baseline) < 0.5 * size and word.spoiled == last.spoiled:
                row.append(word)
                break
        else:
            block.append([word])
    order = {id(word): index for index, word in enumerate(words)}
    found = [sorted(row, key=lambda word: order[id(word)]) for block in blocks.values() for row in block]
    return sorted(found, key=lambda row: order[id(row[0])])


def outline(row: list[Word]) -> Label:
    """The label of a word or of a line. Punctuation on its own is neither text nor background."""
    boxes = np.array([word.box for word in row])
    room = np.array([[max(LEAST_ROOM, ROOM * word.size)] for word in row])
    (x0, y0), (x1, y1) = (boxes[:, :2] - room).min(0), (boxes[:, 2:] + room).max(0)
    text = " ".join(word.text for word in row)
    legible = not row[0].spoiled and any(c.isalnum() for c in text)
    return Label(text if legible else IGNORE, replace(row[0], box=(x0, y0, x1, y1)).corners())
