#!/usr/bin/env python3
"""Measures crops: how many Tesseract reads, and how many come out upright from turned pictures.

crops.py DEV [OPTIONS OF scenetext detect]

DEV has the sets totaltext and icdar2013. It needs tesseract, numpy and pillow.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from common import Word, labels, letters, overlap, scenetext, tesseract
from PIL import Image


def reading(data: Path, scratch: Path, options: list[str]) -> None:
    scenetext("detect", "--crops", scratch, *options, data / "images")
    truths, pictures = [], []
    for path, words in labels(data).items():
        image = Image.open(path).convert("RGB")
        for row in map(json.loads, (scratch / f"{path.stem}.crops.jsonl").read_text().splitlines()):
            word = next((word for word in words if overlap(word.polygon, row["polygon"]) > 0.5), None)
            if word and letters(word.text):
                low, high = np.min(row["polygon"], axis=0), np.max(row["polygon"], axis=0)
                margin = 0.1 * min(high - low)
                plain = image.crop((*(low - margin), *(high + margin)))
                plain = plain.resize((max(1, 48 * plain.width // plain.height), 48))
                plain.save(scratch / f"plain-{row['crop']}")
                truths.append(letters(word.text))
                pictures.append(row["crop"])
    for name, prefix in ("our crops", ""), ("upright rectangles", "plain-"):
        texts = tesseract([scratch / f"{prefix}{picture}" for picture in pictures], 8)
        read = sum(letters(text) == truth for text, truth in zip(texts, truths, strict=True))
        print(f"{data.name}: Tesseract reads {read} of {len(truths)} found words from {name}")


def direction(data: Path, scratch: Path, turns: int) -> tuple[int, int]:
    """How many found words have the right way up when the pictures are turned clockwise, and of how many."""
    scratch.mkdir()
    turned = {}
    for path, words in labels(data).items():
        image: Image.Image = Image.open(path)
        for _ in range(turns):
            words = [Word([(image.height - y, x) for x, y in word.polygon], word.text) for word in words]
            image = image.transpose(Image.Transpose.ROTATE_270)
        image.save(scratch / f"{path.stem}.bmp")
        turned[path.stem] = words
    right = []
    for row in map(json.loads, scenetext("detect", "--format", "jsonl", scratch).splitlines()):
        for region in row["regions"]:
            if any(
                overlap(word.polygon, region["polygon"]) > 0.5 for word in turned[Path(row["image"]).stem]
            ):
                right.append(abs((region["angle"] - 90 * turns + 180) % 360 - 180) < 45)
    return sum(right), len(right)


def main() -> None:
    dev = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        reading(dev / "totaltext", Path(scratch), sys.argv[2:])
        counts = [direction(dev / "icdar2013", Path(scratch) / str(turns), turns) for turns in range(4)]
    shares = ", ".join(f"{right / count:.1%}" for right, count in counts)
    right, count = np.sum(counts, axis=0)
    print(f"icdar2013: {right / count:.1%} of found words are upright; by quarter turns {shares}")


if __name__ == "__main__":
    main()
