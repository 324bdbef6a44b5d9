"""What the measurements of crops, redaction and video share."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

BINARY = Path(__file__).resolve().parents[2] / "target/release/scenetext"

Polygon = list[tuple[float, float]]


class Word(NamedTuple):
    polygon: Polygon
    text: str


def scenetext(*arguments: str | Path) -> bytes:
    return subprocess.run([BINARY, *arguments], check=True, stdout=subprocess.PIPE).stdout


def labels(folder: Path) -> dict[Path, list[Word]]:
    """The words that count in each image of a folder that has a labels.txt in PaddleOCR's format."""
    found = {}
    for line in (folder / "labels.txt").read_text().splitlines():
        name, regions = line.split("\t", 1)
        words = [Word([(x, y) for x, y in r["points"]], r["transcription"]) for r in json.loads(regions)]
        found[folder / name] = [word for word in words if word.text != "###"]
    return found


def pixels_of(polygon: Polygon, size: tuple[int, int]) -> NDArray[np.bool_]:
    mask = Image.new("1", size)
    ImageDraw.Draw(mask).polygon(polygon, fill=1)
    return np.asarray(mask)


def overlap(a: Polygon, b: Polygon) -> float:
    """Intersection over union, on a coarse grid."""
    both = np.array(a + b)
    if (np.min(a, axis=0) > np.max(b, axis=0)).any() or (np.min(b, axis=0) > np.max(a, axis=0)).any():
        return 0.0
    low, scale = both.min(axis=0), 127 / np.maximum(np.ptp(both, axis=0), 1)
    one, other = (pixels_of([(x, y) for x, y in (np.array(p) - low) * scale], (128, 128)) for p in (a, b))
    return float((one & other).sum() / (one | other).sum())


def tesseract(pictures: list[Path], mode: int) -> list[str]:
    """What Tesseract reads in each picture, in one of its page segmentation modes."""
    with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
        listing.write("".join(f"{picture}\n" for picture in pictures))
        listing.flush()
        command = ["tesseract", listing.name, "-", "--psm", str(mode)]
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(command, check=True, capture_output=True, text=True, env=one_thread)
    texts = done.stdout.split("\f")
    return (texts + [""] * len(pictures))[: len(pictures)]


def chromium(folder: Path, *arguments: str) -> list[str]:
    """The command for a headless Chromium that stays off the network, with its profile in a folder."""
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    return ["chromium", *flags.split(), f"--user-data-dir={folder / 'profile'}", *arguments]


def letters(text: str) -> str:
    return "".join(char for char in text.lower() if char.isalnum())
