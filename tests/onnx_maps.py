#!/usr/bin/env python3
"""Checks an exported model, runs it in ONNX Runtime, and writes its outputs as raw floats.

onnx_maps.py MODEL IMAGE
"""

import os
import sys

import numpy as np
import onnx
from PIL import Image

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime  # type: ignore[import-untyped]  # noqa: E402


def main() -> None:
    model, image = sys.argv[1:]
    onnx.checker.check_model(model, full_check=True)
    pixels = np.asarray(Image.open(image).convert("RGB"), np.float32).transpose(2, 0, 1) / 255
    # As the second of a batch.
    feed = {"image": np.stack([1 - pixels, pixels])}
    for maps in onnxruntime.InferenceSession(model).run(["logits", "direction"], feed):
        sys.stdout.buffer.write(maps[1].tobytes())


if __name__ == "__main__":
    main()
