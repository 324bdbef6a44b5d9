#!/usr/bin/env python3
"""Renders the pictures that the weights learn from, with exact labels of words and lines.

Run install.sh first. `copies` are made from `screens`, `pages` and `charts`, which must be in OUT by then.
`scripts` is held out, for measuring: never train on it.
"""

import argparse
import math
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from random import Random

import copies
import cv2
import figures
import papers
import pdfs
import plots
import screens
import store
from browser import Browser, launch
from labels import IGNORE, Picture
from playwright.sync_api import Error
from prose import SCRIPTS

SETS = ["screens", "pages", "charts", "copies", "scripts"]
ATTEMPTS = 40

# How many pictures of each kind to make, and how.
Kinds = dict[str, tuple[int, Callable[[Random], Picture | None]]]


def plan(name: str, browser: Browser, material: Path, out: Path) -> dict[str, Kinds]:
    """The folders of a set, and what goes into each."""
    article = partial(papers.article, browser, material)
    kinds: Kinds
    if name == "scripts":
        return {
            f"scripts/{script}": {script: (6, partial(article, script=script, held_out=True))}
            for script in SCRIPTS
            if script not in ("greek", "hebrew")
        }
    if name == "screens":
        kinds = {
            "app": (230, partial(screens.application, browser, material)),
            "site": (150, partial(screens.site, browser, material)),
            "console": (70, partial(screens.console, browser, material)),
        }
    elif name == "pages":
        kinds = {
            "pdf": (170, partial(pdfs.page, material)),
            "form": (45, partial(papers.form, browser, material)),
        }
        for script in SCRIPTS:
            count = 7 if script in ("latin", "cyrillic", "greek", "hebrew") else 15
            kinds[script] = count, partial(article, script=script)
    elif name == "charts":
        kinds = {
            "matplotlib": (300, partial(plots.chart, material)),
            "echarts": (70, partial(figures.chart, browser, material)),
            "graphviz": (35, partial(figures.diagram, browser, material)),
        }
    else:
        copy = partial(copies.copy, {source: store.Stored(out / source) for source in SETS[:3]})
        counts = {"photocopy": 55, "fax": 45, "photo": 60, "halftone": 25, "thin": 35}
        kinds = {kind: (count, partial(copy, kind=kind)) for kind, count in counts.items()}
    return {name: kinds}


def usable(picture: Picture) -> bool:
    return sum(word.text != IGNORE for word in picture.words) >= max(4, len(picture.words) / 2)


def make(kinds: Kinds, seed: str, scale: float) -> Iterator[tuple[str, Picture]]:
    """Each picture has its own seed, so a smaller set is a part of a larger one."""
    for kind, (count, draw) in kinds.items():
        for number in range(math.ceil(count * scale)):
            name = f"{kind}-{number:03}"
            for attempt in range(ATTEMPTS):
                try:
                    picture = draw(Random(f"{seed}/{name}/{attempt}"))
                except Error as error:
                    print(f"{name}: trying another page: {error.message.splitlines()[0]}", file=sys.stderr)
                    continue
                if picture and usable(picture):
                    yield name, picture
                    break
            else:
                raise SystemExit(f"{name}: no usable picture in {ATTEMPTS} attempts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to make the sets in")
    parser.add_argument("--only", nargs="+", choices=SETS, default=SETS, help="the sets to make")
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of pictures")
    parser.add_argument("--seed", type=int, default=0)
    default = Path(__file__).resolve().parents[2] / "target/material"
    parser.add_argument("--material", type=Path, default=default, help="the folder that install.sh filled")
    arguments = parser.parse_args()
    material = arguments.material.resolve()
    if not (material / "npm").is_dir():
        parser.error(f"{material} has no material: run install.sh")
    if "copies" in arguments.only:
        for name in SETS[:3]:
            if name not in arguments.only and not (arguments.out / name / "labels.txt").exists():
                parser.error(f"copies need {name}, which is not in {arguments.out}")
    cv2.setNumThreads(1)
    with launch(material) as browser:
        for name in sorted(arguments.only, key=SETS.index):
            for folder, kinds in plan(name, browser, material, arguments.out).items():
                store.write(
                    arguments.out / folder, make(kinds, f"{arguments.seed}/{folder}", arguments.scale)
                )


if __name__ == "__main__":
    main()
