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


# A point below what is measured. The other detectors, whose results differ more between processors,
# and MSRA-TD500, whose outlines are more often near a tie, get a point more each.
BARS = [
    Bar("icdar2015", "word", None, 83, 87.3),
    Bar("icdar2013", "word", None, 88.3, 93.7),
    Bar("totaltext", "word", None, 81.6, 87.7),
    Bar("funsd", "word", None, 85.9, 93.6),
    Bar("funsd", "line", None, 0, 97.8),
    Bar("msra_td500", "line", None, 85.2, 90.6),
    Bar("msra_td500", "word", None, 0, 90.8),
    Bar("handwriting", "line", None, 95.3, 98.3),
    Bar("charts", "word", None, 95.9, 97.7),
    Bar("screens", "word", None, 93.9, 98.3),
    Bar("pages", "word", None, 93.4, 99),
    Bar("icdar2015", "word", 1280, 80.2, 86.5),
    Bar("icdar2013", "word", 960, 87.5, 93.7),
    Bar("totaltext", "word", 960, 78.2, 85.2),
    Bar("msra_td500", "line", 960, 84, 91.6),
    Bar("funsd", "word", 1280, 85.4, 93.7),
    Bar("icdar2015", "word", None, 77.7, 78.5, "unet-gcn"),
    Bar("icdar2013", "word", None, 86, 90.8, "unet-gcn"),
    Bar("totaltext", "word", None, 78.3, 80.5, "unet-gcn"),
    Bar("msra_td500", "line", None, 80.1, 84.8, "unet-gcn"),
    Bar("icdar2015", "word", None, 70.8, 84.4, "sigma"),
    Bar("icdar2013", "word", None, 79.2, 91.8, "sigma"),
    Bar("totaltext", "word", None, 74.2, 84.8, "sigma"),
    Bar("msra_td500", "line", None, 73.5, 84.9, "sigma"),
    Bar("charts", "word", None, 92.3, 0, "sigma"),
    Bar("icdar2015", "word", None, 73, 71.5, "sift-resnet"),
    Bar("icdar2013", "word", None, 83.7, 86.4, "sift-resnet"),
    Bar("totaltext", "word", None, 65.4, 69.8, "sift-resnet"),
    Bar("msra_td500", "line", None, 59.3, 72.5, "sift-resnet"),
    Bar("icdar2015", "word", None, 29, 44.6, "bitplane"),
    Bar("icdar2013", "word", None, 68.9, 79.4, "bitplane"),
    Bar("totaltext", "word", None, 36.5, 59.5, "bitplane"),
    Bar("msra_td500", "line", None, 40.8, 66, "bitplane"),
]
MOST_FALSE_ALARMS = 26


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
