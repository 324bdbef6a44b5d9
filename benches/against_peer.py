#!/usr/bin/env python3
"""Times scenetext and both peers on the same images, in turns, from decoded pixels to polygons.

    against_peer.py PEER.py TINY.onnx FOLDER [--threads 1 2] [--detectors pse sigma] [-- OPTIONS OF detect]

PEER.py runs PP-OCRv6 small, or the tiny one as `--model`, and ends its standard error with
{"median_ms": ...}. It is run by this Python, which needs: pip install rapidocr==3.10.0 onnxruntime openvino
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def time_ours(folder: Path, threads: int, options: list[str]) -> float:
    command = ["cargo", "run", "-q", "--release", "--manifest-path", str(ROOT / "Cargo.toml"), "--"]
    command += ["detect", "--format", "jsonl", "--timings", "--threads", str(threads), *options, str(folder)]
    rows = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return statistics.median(float(json.loads(row)["detect_ms"]) for row in rows)


def time_peer(script: Path, folder: Path, threads: int, engine: str, model: Path | None) -> float:
    command = [sys.executable, str(script), str(folder), "--engine", engine, "--threads", str(threads)]
    command += ["--model", str(model)] if model else []
    no_telemetry = os.environ | {"CI": "true", "ORT_DISABLE_TELEMETRY": "1"}
    done = subprocess.run(command, capture_output=True, text=True, env=no_telemetry)
    if done.returncode:
        sys.exit(done.stderr)
    return float(json.loads(done.stderr.splitlines()[-1])["median_ms"])


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", type=Path)
    parser.add_argument("tiny", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--detectors", nargs="+", default=["pse"])
    parser.add_argument("--engine", default="openvino", choices=["openvino", "onnxruntime"])
    parser.add_argument("--rounds", type=int, default=3, help="turns each; the median is reported")
    args = parser.parse_args(sys.argv[1:split])

    print("| Detector | Threads | scenetext | Tiny | Ratio | Small | Ratio |\n" + "|---" * 7 + "|")
    for threads in args.threads:
        ours: dict[str, list[float]] = {detector: [] for detector in args.detectors}
        peers: dict[Path | None, list[float]] = {args.tiny: [], None: []}
        for _ in range(args.rounds):
            for detector, times in ours.items():
                options = ["--detector", detector, *sys.argv[split + 1 :]]
                times.append(time_ours(args.folder, threads, options))
            for model, times in peers.items():
                times.append(time_peer(args.peer, args.folder, threads, args.engine, model))
        for detector, times in ours.items():
            own, *others = map(statistics.median, [times, *peers.values()])
            cells = "".join(f" {other:.0f} ms | {other / own:.1f}× |" for other in others)
            print(f"| {detector} | {threads} | {own:.1f} ms |{cells}", flush=True)


if __name__ == "__main__":
    main()
