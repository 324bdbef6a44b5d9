#!/usr/bin/env python3
"""Times the whole `scenetext` process for every detector, output and command, on inputs of five sizes.

breadth.py SCENETEXT PHOTOGRAPHS [ROW...]

PHOTOGRAPHS is a folder of JPEGs of 1280×720. With ROWs, only those whose names have one are run.
`train` and `synth` need a build with that feature. It needs pillow.
"""

import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

INPUTS = ["crop.jpg", "720p.jpg", "12mp.jpg", "page.png", "folder"]
WORDS = (
    "the of and to in is that for with as was on be by this are from or an which harbour invoice 2027".split()
)


def make_inputs(photographs: list[Path], folder: Path) -> None:
    first = Image.open(photographs[0])
    first.crop((600, 200, 664, 232)).save(folder / "crop.jpg")
    shutil.copy(photographs[0], folder / "720p.jpg")
    mosaic = Image.new("RGB", (4000, 3000))
    for i, path in enumerate(photographs[:6]):
        mosaic.paste(Image.open(path).resize((2000, 1000)), (i % 2 * 2000, i // 2 * 1000))
    mosaic.save(folder / "12mp.jpg", quality=92)
    # A4 at 200 dots an inch, with some 1,700 words.
    page, dice = Image.new("L", (1654, 2339), 255), random.Random(0)
    text = "\n".join(" ".join(dice.choices(WORDS, k=26)) for _ in range(66))
    ImageDraw.Draw(page).multiline_text((100, 100), text, 0, ImageFont.load_default(24), spacing=9)
    page.save(folder / "page.png")
    (folder / "folder").mkdir()
    for i in range(1000):
        shutil.copy(photographs[i % len(photographs)], folder / f"folder/{i:04}.jpg")


def seconds(command: list[str], folder: Path) -> float:
    """The median of as many runs as fit in a second, up to nine."""
    times: list[float] = []
    while sum(times) < 1 and len(times) < 9:
        shutil.rmtree(folder / "out", ignore_errors=True)
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    binary, photographs, wanted = str(Path(sys.argv[1]).resolve()), Path(sys.argv[2]), sys.argv[3:]
    detectors = ["pse", "unet-gcn", "sigma", "bitplane", "sift-resnet"]
    formats = ["paddle", "coco", "labelme", "icdar2015", "page", "svg", "mask"]
    rows = {name: f"detect --format jsonl --detector {name} {{}}" for name in detectors}
    rows |= {flag: f"detect {flag} out {{}}" for flag in ["--draw", "--crops", "--redact", "--blur --redact"]}
    rows |= {f"--format {name}": f"detect --format {name} --out out {{}}" for name in formats}
    rows |= {"eval": "eval {}.txt", "train --steps 10": "train --steps 10 --out out {}.txt"}
    sizes = ["64x32 --count 1", "1280x720 --count 1", "4000x3000 --count 1", "1654x2339 --count 1"]
    synth = [f"synth --out out --size {size}" for size in [*sizes, "1280x720 --count 1000"]]
    commands = {name: [line.format(path) for path in INPUTS] for name, line in rows.items()} | {
        "synth": synth
    }

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_inputs(sorted(photographs.glob("*.jpg")), folder)
        for path in INPUTS:
            labels = subprocess.check_output([binary, "detect", "--format", "paddle", path], cwd=folder)
            (folder / f"{path}.txt").write_bytes(labels)
        print("| | 64×32 | 720p | 12 megapixels | Dense page | 1,000 of 720p |\n|---|---|---|---|---|---|")
        for name, lines in commands.items():
            if not wanted or any(word in name for word in wanted):
                times = [seconds([binary, *line.split()], folder) for line in lines]
                cells = [f"{1000 * each:.0f} ms" if each < 1 else f"{each:.1f} s" for each in times]
                print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
