"""Pages of real PDFs."""

import ctypes
import math
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

import numpy as np
import pypdfium2 as pdfium  # type: ignore[import-untyped]
from labels import Image, Picture, Word, axes, label, union

MOST_PIXELS = 1_500_000
LEADER = re.compile(r"(?:[.·…] *){4,}")


@cache
def documents(material: Path) -> tuple[list[Path], list[float]]:
    """The PDFs, weighted so that the hundred manuals of LaTeX's packages don't drown the rest."""
    paths = sorted(path for path in (material / "debian").rglob("*.pdf") if not path.is_symlink())
    paths = [path for path in paths if path.stat().st_size > 90_000]
    weights = [
        min(path.stat().st_size, 1e6) ** 0.4 / (6 if "texlive-doc" in path.parts else 1) for path in paths
    ]
    return paths, weights


def letters(
    page: pdfium.PdfPage, scale: float, shift: tuple[int, int]
) -> Iterator[tuple[Word, float, float]]:
    """Each letter, with where its advance starts and ends."""
    text, raw = page.get_textpage(), pdfium.raw
    left, _, _, top = page.get_bbox()
    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    for index in range(text.count_chars()):
        letter = chr(raw.FPDFText_GetUnicode(text, index))
        if letter in "\r\n" and raw.FPDFText_IsGenerated(text, index):
            continue
        if letter == " ":
            yield Word(" ", (0, 0, 0, 0), 0, 0, 0), 0, 0
            continue
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        angle = -math.atan2(matrix.b, matrix.a)
        size = raw.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d) * scale
        corners = [*text.get_charbox(index), *text.get_charbox(index, loose=True), x.value, y.value]
        points = (np.reshape(corners, (5, 2)) - (left, top)) * (scale, -scale) - shift
        (ax, ay), (bx, by), (start, _), (end, _), (_, baseline) = (points @ axes(angle).T).tolist()
        box = min(ax, bx), min(ay, by), max(ax, bx), max(ay, by)
        # PDFium gives a hyphen at the end of a line as 2, and a glyph without a known meaning by its code.
        letter = "-" if letter == "\x02" else letter if letter.isprintable() else "?"
        yield Word(letter, box, baseline, size, 0, angle), min(start, end), max(start, end)


def find_words(page: pdfium.PdfPage, scale: float, shift: tuple[int, int]) -> list[Word]:
    """The words of a page. A block is a row in the order of drawing, so that no line crosses columns."""
    found = list(letters(page, scale, shift))
    for leader in LEADER.finditer("".join(letter.text for letter, _, _ in found)):
        for letter, _, _ in found[leader.start() : leader.end()]:
            letter.text = " "
    words: list[Word] = []
    spaced, reach = True, 0.0
    for letter, start, end in found:
        if letter.text == " " or letter.ornament:
            spaced = True
            continue
        if words:
            last = words[-1]
            size = max(last.size, letter.size)
            level = (
                abs(letter.baseline - last.baseline) < 0.6 * size and abs(letter.angle - last.angle) < 0.01
            )
            onward = level and start > reach - 1.5 * size
            if onward and not spaced and start - reach < 0.18 * size:
                last.text += letter.text
                last.box, last.size, reach = union(last.box, letter.box), size, max(reach, end)
                continue
            letter.block = last.block + (not onward)
        words.append(letter)
        spaced, reach = False, end
    return words


def may_hide_text(page: pdfium.PdfPage) -> bool:
    """Whether a page has images, or paths so intricate that they may be letters."""
    raw = pdfium.raw
    return any(
        thing.type == raw.FPDF_PAGEOBJ_IMAGE
        or (thing.type == raw.FPDF_PAGEOBJ_PATH and raw.FPDFPath_CountSegments(thing) > 24)
        for thing in page.get_objects()
    )


def render(page: pdfium.PdfPage, scale: float) -> Image:
    return np.array(page.render(scale, draw_annots=False, may_draw_forms=False).to_numpy()[..., :3], np.uint8)


def page(material: Path, rng: Random) -> Picture | None:
    """A random page, unless its text can't be labelled exactly."""
    path = rng.choices(*documents(material))[0]
    with pdfium.PdfDocument(path) as document:
        # Contents and indexes are at the ends.
        sheet = document[min(int(rng.betavariate(0.7, 0.7) * len(document)), len(document) - 1)]
        if sheet.get_rotation() or may_hide_text(sheet):
            return None
        scale = rng.uniform(100 if "ref" in path.stem.lower() else 70, 150) / 72
        image = render(sheet, scale)
        shrink = min(1.0, math.sqrt(MOST_PIXELS / image[..., 0].size))
        height, width = (int(side * shrink) for side in image.shape[:2])
        left, top = (image.shape[1] - width) // 2, rng.randint(0, image.shape[0] - height)
        words = find_words(sheet, scale, (left, top))
        # Bitmap fonts state no true size.
        if (
            len(words) < 40
            or sum(word.box[3] - word.box[1] > 2 * word.size for word in words) > len(words) / 20
        ):
            return None
        for thing in sheet.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
            pdfium.raw.FPDFTextObj_SetTextRenderMode(thing, pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
        window = np.s_[top : top + height, left : left + width]
        return label(image[window], render(sheet, scale)[window], words)
