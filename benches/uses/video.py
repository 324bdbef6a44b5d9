#!/usr/bin/env python3
"""Measures `scenetext video` on clips that pan over labelled photographs: cover, ids, speed and memory.

video.py DATA

DATA has labels.txt and images of 1280×720. It needs ffmpeg, GNU time, numpy and pillow.
"""

import json
import math
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from common import BINARY, Word, labels, overlap, scenetext
from PIL import Image
from redaction import is_hidden

WIDTH, HEIGHT, ZOOM, FRAMES = 1280, 720, 1.3, 60


def corner(frame: int) -> tuple[int, int]:
    """A camera that sways, at up to 20 pixels a frame."""
    room = (ZOOM - 1) / 2
    return int(WIDTH * room * (1 - math.cos(frame / 10))), int(HEIGHT * room * (1 + math.sin(frame / 13)))


def clip(path: Path, out: Path) -> None:
    """It goes through H.264, as real video has."""
    large = Image.open(path).convert("RGB").resize((int(WIDTH * ZOOM), int(HEIGHT * ZOOM)))
    frames = b"".join(
        large.crop((x, y, x + WIDTH, y + HEIGHT)).tobytes() for x, y in map(corner, range(FRAMES))
    )
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{WIDTH}x{HEIGHT}", "-r", "30", "-i", "-"]
    coded = ["-pix_fmt", "yuv420p", "-preset", "ultrafast", "-f", "h264", "-"]
    video = subprocess.run(
        ["ffmpeg", "-v", "error", *raw, *coded], input=frames, check=True, stdout=subprocess.PIPE
    )
    subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", "-", out], input=video.stdout, check=True)


def in_view(words: list[Word], frame: int) -> dict[int, Word]:
    left, top = corner(frame)
    moved = (Word([(x * ZOOM - left, y * ZOOM - top) for x, y in word.polygon], word.text) for word in words)
    return {
        i: w for i, w in enumerate(moved) if all(0 <= x < WIDTH and 0 <= y < HEIGHT for x, y in w.polygon)
    }


def main() -> None:
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        video, tracks = Path(folder) / "clip.y4m", Path(folder) / "tracks.jsonl"
        for path, words in [item for item in labels(Path(sys.argv[1])).items() if len(item[1]) > 3][:10]:
            clip(path, video)
            views = [in_view(words, frame) for frame in range(FRAMES)]
            counts["words"] += sum(map(len, views))
            for name, options in ("alone", ["--hold", "0"]), ("held", ["--tracks", str(tracks)]):
                body = scenetext("video", *options, video).split(b"\n", 1)[1]
                frames = np.frombuffer(body, np.uint8).reshape(FRAMES, -1)[:, len("FRAME\n") :]
                for frame, view in zip(frames, views, strict=True):
                    black = frame[: WIDTH * HEIGHT].reshape(HEIGHT, WIDTH) == 16
                    counts[name] += sum(is_hidden(word, black) for word in view.values())
            last: dict[int, int] = {}
            for row, view in zip(map(json.loads, tracks.read_text().splitlines()), views, strict=True):
                last = {i: id for i, id in last.items() if i in view}
                for i, word in view.items():
                    for region in row["regions"]:
                        if overlap(word.polygon, region["polygon"]) > 0.5:
                            counts[
                                "kept" if last.setdefault(i, region["id"]) == region["id"] else "changed"
                            ] += 1
                            last[i] = region["id"]
        alone, held = (counts[name] / counts["words"] for name in ("alone", "held"))
        print(f"Of {counts['words']} words in frames, {held:.1%} are hidden, and {alone:.1%} with --hold 0")
        print(f"A found word keeps its id {counts['kept']} times, and changes it {counts['changed']} times")
        header, body = video.read_bytes().split(b"\n", 1)
        for times in 5, 30:
            command: list[str | Path] = ["time", "-f", "%e %M", BINARY, "video", "--threads", "2"]
            stream, nowhere = header + b"\n" + body * times, subprocess.DEVNULL
            done = subprocess.run(command, input=stream, check=True, stdout=nowhere, stderr=subprocess.PIPE)
            seconds, peak = map(float, done.stderr.split())
            print(
                f"{times * FRAMES} frames: {times * FRAMES / seconds:.0f} a second, in {peak / 1024:.0f} MiB"
            )


if __name__ == "__main__":
    main()
