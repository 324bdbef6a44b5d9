#!/usr/bin/env python3
"""Drops images on the browser example in headless Chromium, and compares what it shows with the command.

browser.py MODULE.wasm SCENETEXT [IMAGE...]

It prints both one's times, with one thread for the command. It needs chromium on PATH, and pillow.
"""

import base64
import io
import json
import queue
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from common import chromium
from PIL import Image, ImageChops

ROOT = Path(__file__).resolve().parents[2]
REPEATS = 7
# Uses the page as a person would, and posts its message and its picture after each drop.
DRIVER = """<!doctype html><iframe src="index.html"></iframe><script>
onload = async () => {
  const page = frames[0].document, results = [];
  const encoded = (blob) => new Promise((done) => {
    const reader = new FileReader();
    reader.onload = () => done(reader.result.split(",")[1]);
    reader.readAsDataURL(blob);
  });
  for (const [name, redact] of await (await fetch("jobs.json")).json()) {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([await (await fetch(encodeURIComponent(name))).blob()], name));
    page.getElementById("redact").checked = redact;
    page.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    const message = page.getElementById("message"), save = page.getElementById("save");
    while (message.textContent === "Working…") await new Promise((done) => setTimeout(done, 20));
    const picture = save.hidden ? "" : await encoded(await (await fetch(save.href)).blob());
    results.push([message.textContent, picture]);
  }
  await fetch("results", { method: "POST", body: JSON.stringify(results) });
};
</script>"""
RESULTS: queue.Queue[list[list[str]]] = queue.Queue()


class Handler(SimpleHTTPRequestHandler):
    def do_POST(self) -> None:
        RESULTS.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(204)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def in_browser(site: Path, jobs: list[tuple[str, bool]]) -> list[list[str]]:
    (site / "driver.html").write_text(DRIVER, encoding="utf-8-sig")
    (site / "jobs.json").write_text(json.dumps(jobs))
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(site)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    command = chromium(
        site, "--remote-debugging-port=0", f"http://127.0.0.1:{server.server_port}/driver.html"
    )
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as browser:
        try:
            return RESULTS.get(timeout=300)
        finally:
            browser.terminate()


def changed_share(png: str, expected: Path) -> float:
    difference = ImageChops.difference(Image.open(io.BytesIO(base64.b64decode(png))), Image.open(expected))
    counts = difference.convert("L").histogram()
    return sum(counts[16:]) / sum(counts)


def main() -> None:
    module, binary, *images = map(Path, sys.argv[1:])
    images = images or [ROOT / "assets/shop.jpg", ROOT / "assets/notice.png"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        site, bad = Path(folder), "<b>not an image.jpg"
        for file in [*(ROOT / "examples/browser").glob("*.[hj]*"), module, *images]:
            shutil.copy(file, site)
        (site / bad).write_text("hello")
        modes = [True] + [False] * REPEATS
        refusal, *results = in_browser(
            site, [(bad, False)] + [(i.name, mode) for i in images for mode in modes]
        )
        assert refusal[0].startswith(f"{bad}: ") and "not a JPEG" in refusal[0] and not refusal[1], refusal

        for number, image in enumerate(images):
            redacted, *outlined = results[number * len(modes) :][: len(modes)]
            native: list[str | Path] = [binary, "detect", "--threads", "1", "--format", "jsonl", "--timings"]
            for (_, png), flag, ending in (
                (redacted, "--redact", "redacted"),
                (outlined[0], "--draw", "outlined"),
            ):
                subprocess.run([*native, flag, site, image], check=True, stdout=subprocess.DEVNULL)
                share = changed_share(png, site / f"{image.stem}.{ending}.png")
                assert share < 0.02, f"{image.name}: {share:.1%} of the {ending} picture differs"
            rows = [
                json.loads(row) for row in subprocess.check_output(native + [image] * REPEATS).splitlines()
            ]
            words, times = zip(
                *(re.findall(r": (\d+) words? in (\d+) ms", text)[0] for text, _ in outlined), strict=True
            )
            expected = len(rows[0]["regions"])
            assert abs(int(words[0]) - expected) <= 0.03 * expected, (
                f"{image.name}: {words[0]} for {expected}"
            )
            ours, theirs = (
                statistics.median(map(int, times)),
                statistics.median(row["detect_ms"] for row in rows),
            )
            print(f"{image.name}: {words[0]} words, {ours} ms in the browser, {theirs:.1f} ms native")


if __name__ == "__main__":
    main()
