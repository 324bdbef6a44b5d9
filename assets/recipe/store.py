"""Reads and writes sets of pictures in PaddleOCR's format."""

import json
from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np
from labels import IGNORE, Label, Picture


def encode(labels: list[Label]) -> str:
    entries = [{"transcription": one.text, "points": one.points.round(1).tolist()} for one in labels]
    return json.dumps(entries, ensure_ascii=False, separators=(",", ":"))


def decode(text: str) -> list[Label]:
    return [Label(entry["transcription"], np.array(entry["points"], float)) for entry in json.loads(text)]


def write(folder: Path, pictures: Iterable[tuple[str, Picture]]) -> None:
    """Writes a set, which is whole after each picture."""
    (folder / "images").mkdir(parents=True, exist_ok=True)
    count = total = 0
    with (
        open(folder / "labels.txt", "w", buffering=1, encoding="utf-8") as words,
        open(folder / "lines.tsv", "w", buffering=1, encoding="utf-8") as lines,
    ):
        for name, picture in pictures:
            path = f"images/{name}.png"
            if not cv2.imwrite(str(folder / path), picture.image, [cv2.IMWRITE_PNG_COMPRESSION, 1]):
                raise OSError(f"can't write {folder / path}")
            words.write(f"{path}\t{encode(picture.words)}\n")
            lines.write(f"{path}\t{encode(picture.lines)}\n")
            count += 1
            total += sum(word.text != IGNORE for word in picture.words)
    print(f"{folder}: {count} pictures, {total} words", flush=True)


class Stored:
    """A set that was written before."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.words, self.lines = self.table("labels.txt"), self.table("lines.tsv")

    def table(self, name: str) -> dict[str, str]:
        with open(self.folder / name, encoding="utf-8") as file:
            return dict(line.split("\t", 1) for line in file)

    def read(self, path: str) -> Picture:
        image = cv2.imread(str(self.folder / path))
        if image is None:
            raise OSError(f"can't read {self.folder / path}")
        return Picture(np.asarray(image, np.uint8), decode(self.words[path]), decode(self.lines[path]))
