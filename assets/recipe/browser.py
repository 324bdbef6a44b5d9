"""Renders and labels pages in Chromium."""

import base64
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from labels import Image, Picture, Word, label
from playwright.sync_api import Page, sync_playwright

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
# Only the recipe's fonts are known, so pictures don't depend on what is installed.
FONTCONFIG = """<fontconfig><dir>{fonts}</dir><cachedir>{cache}</cachedir>
<alias><family>sans-serif</family><prefer><family>Liberation Sans</family></prefer></alias>
<alias><family>system-ui</family><prefer><family>Roboto</family></prefer></alias>
<alias><family>serif</family><prefer><family>Liberation Serif</family></prefer></alias>
<alias><family>monospace</family><prefer><family>DejaVu Sans Mono</family></prefer></alias>
<alias binding="same"><family>Times New Roman</family>
  <accept><family>Liberation Serif</family></accept></alias>
<alias binding="same"><family>Arial</family><accept><family>Liberation Sans</family></accept></alias>
<selectfont><rejectfont><glob>*.t1</glob><glob>*.pfb</glob><glob>*.afm</glob></rejectfont></selectfont>
<match target="font"><edit name="hintstyle"><const>hintslight</const></edit></match>
</fontconfig>"""


@dataclass(frozen=True)
class View:
    """A viewport in CSS pixels, scrolled to a share of the page's height."""

    width: int
    height: int
    ratio: float = 1.0
    scroll: float = 0.0


class Browser:
    def __init__(self, page: Page, folder: Path) -> None:
        self.page, self.folder = page, folder
        self.session = page.context.new_cdp_session(page)

    def shoot(self, source: Path | str, view: View, style: str = "") -> Picture:
        """Labels a view of an HTML file or of generated HTML, to which `style` is added."""
        generated = isinstance(source, str)
        if isinstance(source, str):
            markup, source = source, self.folder / "page.html"
            source.write_text(f'<!doctype html><meta charset="utf-8">{markup}', encoding="utf-8")
        metrics = {"width": view.width, "height": view.height, "deviceScaleFactor": view.ratio}
        self.session.send("Emulation.setDeviceMetricsOverride", {**metrics, "mobile": False})
        self.page.goto(source.as_uri())
        self.page.evaluate("recipe.prepare", {"style": style, "scroll": view.scroll, "generated": generated})
        image = self.capture()
        words = []
        for found in json.loads(self.page.evaluate("recipe.findWords")):
            x0, y0, x1, y1 = (view.ratio * value for value in found["box"])
            scaled = {key: view.ratio * found[key] for key in ("baseline", "size")}
            words.append(Word(**found | scaled | {"box": (x0, y0, x1, y1)}))
        self.page.evaluate("recipe.hideText")
        return label(image, self.capture(), words)

    def capture(self) -> Image:
        data = self.session.send("Page.captureScreenshot", {"optimizeForSpeed": True})["data"]
        image = cv2.imdecode(np.frombuffer(base64.b64decode(data), np.uint8), cv2.IMREAD_COLOR)
        return np.asarray(image, np.uint8)


@contextmanager
def launch(material: Path) -> Iterator[Browser]:
    """Starts the Chromium on PATH, offline."""
    # The shell draws the same with much less work.
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not program:
        raise SystemExit("chromium is not on PATH")
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        config = Path(folder, "fonts.conf")
        config.write_text(
            FONTCONFIG.format(fonts=material / "debian/usr/share/fonts", cache=material / "cache")
        )
        environment: dict[str, str | float | bool] = {**os.environ, "FONTCONFIG_FILE": str(config)}
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS, env=environment)
        context = chromium.new_context(offline=True, no_viewport=True)
        context.add_init_script(path=Path(__file__).with_name("page.js"))
        yield Browser(context.new_page(), Path(folder))
        chromium.close()
