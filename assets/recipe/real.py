#!/usr/bin/env python3
"""Brings the public training sets to the label convention of the rendered ones, and unpacks their art."""

import argparse
import json
import lzma
import math
import pickle
from pathlib import Path
from typing import Any

Label = dict[str, Any]

# Their boxes touch the ink, and are given this fraction of their height on each side.
TIGHT = {"icdar2003": 0.07, "icdar2013_borndigital": 0.09}
# They put one rectangle around a curved word.
BOXED_CURVES = {"icdar2003", "mlt2017_en_fr", "mlt2017_subset"}
# Under 1% of their labels are in capitals that seem narrower than this fraction of the box's height. The
# most bent words are among those.
NARROWEST = 0.38
# Text in these is kept for testing.
HELD_OUT_FONTS = ("DSEG", "DancingScript", "Kristi", "dkg")


def sides(label: Label) -> tuple[float, float]:
    """The shorter and the longer side of a quadrilateral."""
    a, b, c, d = label["points"]
    short, long = sorted([math.dist(a, b) + math.dist(c, d), math.dist(b, c) + math.dist(d, a)])
    return short / 2, long / 2


def is_boxed_curve(label: Label) -> bool:
    """Whether a box is too fat for its letters. As a target it would teach a haze inside every arch."""
    text, (short, long) = label["transcription"], sides(label)
    return len(text) >= 5 and text.isascii() and text.isupper() and long < NARROWEST * len(text) * short


def grown(label: Label, fraction: float) -> list[list[float]]:
    xs, ys = zip(*label["points"], strict=True)
    room = fraction * (max(ys) - min(ys))
    left, top, right, bottom = min(xs) - room, min(ys) - room, max(xs) + room, max(ys) + room
    return [
        [round(x, 1), round(y, 1)] for x, y in [(left, top), (right, top), (right, bottom), (left, bottom)]
    ]


def convert(folder: Path, out: Path) -> None:
    rows = []
    for row in (folder / "labels.txt").read_text(encoding="utf-8").splitlines():
        name, labels = row.split("\t", 1)
        parsed: list[Label] = json.loads(labels)
        for label in parsed:
            if folder.name in BOXED_CURVES and is_boxed_curve(label):
                label["transcription"] = "###"
            if folder.name in TIGHT:
                label["points"] = grown(label, TIGHT[folder.name])
        rows.append(f"{name}\t{json.dumps(parsed, ensure_ascii=False)}\n")
    out.mkdir(parents=True, exist_ok=True)
    (out / "labels.txt").write_text("".join(rows), encoding="utf-8")
    link(out / "images", folder / "images")


def link(path: Path, target: Path) -> None:
    path.unlink(missing_ok=True)
    path.symlink_to(target.resolve())


def unpack_fonts(pack: Path, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    with lzma.open(pack) as file:
        for _, name, data, _ in pickle.load(file)["fonts"]:
            if not name.startswith(HELD_OUT_FONTS):
                (out / name).write_bytes(data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "train", type=Path, metavar="TRAIN", help="a folder with a folder for each set, and art/"
    )
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to make the sets in")
    arguments = parser.parse_args()
    for labels in sorted(arguments.train.glob("*/labels.txt")):
        convert(labels.parent, arguments.out / labels.parent.name)
    unpack_fonts(arguments.train / "art/fonts.xz", arguments.out / "fonts")
    link(arguments.out / "walls", arguments.train / "art/walls")


if __name__ == "__main__":
    main()
