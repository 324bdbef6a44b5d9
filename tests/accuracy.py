#!/usr/bin/env python3
"""Scores the release build on the dev sets with an independent scorer, and fails below the bars.

It also checks that `scenetext eval` agrees with that scorer to 0.1.

accuracy.py SHARED

SHARED has tools/{score,hard_cases}.py, which need numpy, pillow and shapely, and data/dev/SET.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

BINARY = Path(__file__).resolve().parent.parent / "target/release/scenetext"


class Bar(NamedTuple):
    """The least IoU F and cover F for a set, in percent."""

    name: str
    level: str
    long_side: int | None
    iou: float
    cover: float
    detector: str = "pse"


# A point below what is measured, and two for MSRA-TD500, whose outlines are more often near a tie.
BARS = [
    Bar("icdar2015", "word", None, 82.6, 88.4),
    Bar("icdar2013", "word", None, 88, 93.8),
    Bar("totaltext", "word", None, 82.1, 87.3),
    Bar("funsd", "word", None, 85.7, 93.6),
    Bar("funsd", "line", None, 0, 97.9),
    Bar("msra_td500", "line", None, 85.6, 91.2),
    Bar("msra_td500", "word", None, 0, 91.2),
    Bar("handwriting", "line", None, 95.1, 98.4),
    Bar("charts", "word", None, 95.7, 97.8),
    Bar("screens", "word", None, 94.1, 98.3),
    Bar("pages", "word", None, 93.4, 99),
    Bar("icdar2015", "word", 1280, 80.2, 86.5),
    Bar("icdar2013", "word", 960, 87.5, 93.7),
    Bar("totaltext", "word", 960, 78.2, 85.2),
    Bar("msra_td500", "line", 960, 84, 91.6),
    Bar("funsd", "word", 1280, 85.4, 93.7),
    Bar("icdar2015", "word", None, 78.6, 79.9, "unet-gcn"),
    Bar("icdar2013", "word", None, 86.1, 91.7, "unet-gcn"),
    Bar("totaltext", "word", None, 79.7, 82.1, "unet-gcn"),
    Bar("msra_td500", "line", None, 82.1, 87, "unet-gcn"),
    Bar("icdar2015", "word", None, 72.9, 85.9, "sigma"),
    Bar("icdar2013", "word", None, 81.1, 93.1, "sigma"),
    Bar("totaltext", "word", None, 76.7, 86.2, "sigma"),
    Bar("msra_td500", "line", None, 74.6, 86.2, "sigma"),
    Bar("icdar2015", "word", None, 72.5, 71.1, "sift-resnet"),
    Bar("icdar2013", "word", None, 83.2, 86.6, "sift-resnet"),
    Bar("totaltext", "word", None, 66.5, 71.2, "sift-resnet"),
    Bar("msra_td500", "line", None, 64.4, 73.2, "sift-resnet"),
    Bar("icdar2015", "word", None, 31.7, 44.6, "bitplane"),
    Bar("icdar2013", "word", None, 69.9, 80.4, "bitplane"),
    Bar("totaltext", "word", None, 37.5, 60.5, "bitplane"),
    Bar("msra_td500", "line", None, 41.8, 67, "bitplane"),
]
MOST_FALSE_ALARMS = 22


def detect(folder: Path, *options: str) -> bytes:
    command = [str(BINARY), "detect", "--format", "jsonl", *options, str(folder)]
    return subprocess.run(command, stdout=subprocess.PIPE).stdout


def clears(shared: Path, scratch: Path, bar: Bar) -> bool:
    data, found = shared / "data/dev" / bar.name, scratch / "found.jsonl"
    scale = ["--long-side", str(bar.long_side)] if bar.long_side else []
    found.write_bytes(detect(data / "images", "--detector", bar.detector, "--level", bar.level, *scale))
    command = [sys.executable, str(shared / "tools/score.py"), str(data / "labels.txt"), str(found)]
    scores = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    iou, cover = float(scores["iou"]["f"]), float(scores["cover"]["f"])
    command = [str(BINARY), "eval", "--format", "json", "--detections", str(found), str(data / "labels.txt")]
    ours = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    if any(abs(100 * ours[key] - scores["iou"][key[0]]) > 0.1 for key in ("precision", "recall", "f")):
        print(f"{bar.name}: scenetext eval gives {ours}, and the scorer {scores}")
        return False
    good = iou >= bar.iou and cover >= bar.cover
    verdict = "ok" if good else f"BELOW {bar.iou} / {bar.cover}"
    case = f"{bar.detector:11} {bar.name:11} {bar.level} {bar.long_side or 'auto':>5}"
    print(f"{case}  {iou:5} / {cover:5}  {verdict}")
    return good


def is_quiet_without_text(shared: Path) -> bool:
    rows = detect(shared / "data/dev/no_text/images").splitlines()
    count = sum(len(json.loads(row)["regions"]) for row in rows)
    print(f"no_text: {count} words in {len(rows)} pictures")
    return bool(rows) and count <= MOST_FALSE_ALARMS


def passes_hard_cases(shared: Path, scratch: Path) -> bool:
    tool, found = [sys.executable, str(shared / "tools/hard_cases.py")], scratch / "found.jsonl"
    subprocess.run([*tool, "make", str(scratch)], check=True)
    found.write_bytes(detect(scratch / "images"))
    return subprocess.run([*tool, "check", str(scratch), str(found)]).returncode == 0


def main() -> None:
    shared = Path(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        results = [clears(shared, Path(scratch), bar) for bar in BARS]
        results += [is_quiet_without_text(shared), passes_hard_cases(shared, Path(scratch))]
    print(f"accuracy: {sum(results)} passed, {results.count(False)} failed")
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
