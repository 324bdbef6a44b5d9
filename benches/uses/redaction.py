#!/usr/bin/env python3
"""Measures redaction: the share of labelled words of which every pixel is black, and what Tesseract reads.

redaction.py DEV [OPTIONS OF scenetext detect]

DEV has the sets icdar2013, icdar2015 and funsd. It needs tesseract, chromium, numpy and pillow.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import screens
from common import Word, labels, letters, pixels_of, scenetext, tesseract
from numpy.typing import NDArray
from PIL import Image


def is_hidden(word: Word, black: NDArray[np.bool_]) -> bool:
    left, top = np.maximum(np.min(word.polygon, axis=0), 0).astype(int)
    right, bottom = np.max(word.polygon, axis=0).astype(int) + 1
    part = black[top:bottom, left:right]
    inside = pixels_of([(x - left, y - top) for x, y in word.polygon], (part.shape[1], part.shape[0]))
    return bool(part[inside].all())


def measure(data: Path, out: Path, options: list[str], pages: bool) -> None:
    scenetext("detect", "--redact", out, *options, data / "images")
    truth, hidden, areas = labels(data), [], []
    pictures = [out / f"{path.stem}.redacted.png" for path in truth]
    for picture, words in zip(pictures, truth.values(), strict=True):
        black = np.asarray(Image.open(picture).convert("L")) == 0
        hidden += [is_hidden(word, black) for word in words]
        areas.append(black.mean())
    print(
        f"{data.name}: {np.mean(hidden):.1%} of {len(hidden)} words, {np.mean(areas):.1%} of the area", end=""
    )
    if pages:
        # It makes a letter or two of the black bars themselves.
        read = [
            [text for text in map(letters, page.split()) if len(text) > 2 and text in known]
            for page, words in zip(tesseract(pictures, 3), truth.values(), strict=True)
            for known in [{letters(word.text) for word in words}]
        ]
        print(f"; Tesseract reads {sum(read, [])}", end="")
    print(flush=True)


def main() -> None:
    dev = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        screens.make(scratch / "screenshots", 24)
        for data in dev / "icdar2013", dev / "icdar2015", dev / "funsd", scratch / "screenshots":
            measure(data, scratch / f"{data.name}.out", sys.argv[2:], not data.name.startswith("icdar"))


if __name__ == "__main__":
    main()
