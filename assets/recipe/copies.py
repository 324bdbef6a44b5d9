"""Pictures as people get them: photocopied, faxed, photographed, halftoned or printed on thin paper."""

import math
from random import Random

import cv2
import numpy as np
from labels import IGNORE, Label, Picture, Points
from numpy.typing import NDArray
from store import Stored

Shades = NDArray[np.float32]


def shades(values: object) -> Shades:
    return np.asarray(values, np.float32)


def noise(rng: Random, like: Shades, grain: float = 1.0) -> Shades:
    """Noise of about unit strength, in blots of `grain` pixels."""
    height, width = like.shape[:2]
    size = math.ceil(height / grain) + 1, math.ceil(width / grain) + 1
    coarse = np.random.default_rng(rng.getrandbits(32)).standard_normal(size, np.float32)
    return shades(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC))


def blur(image: Shades, sigma: float) -> Shades:
    return shades(cv2.GaussianBlur(image, (0, 0), sigma))


def soil(grey: Shades, rng: Random) -> Shades:
    """Adds specks, streaks and the dark edge of a scanner's lid."""
    height, width = grey.shape
    for _ in range(rng.choice([20, 150, 900])):
        cv2.circle(
            grey, (rng.randrange(width), rng.randrange(height)), rng.choice([0, 0, 0, 1, 1, 2]), (0,), -1
        )
    for _ in range(rng.choice([0, 0, 1, 3])):
        grey[:, rng.randrange(width)] *= rng.uniform(0, 0.7)
    if rng.random() < 0.3:
        grey[:, : rng.randint(2, 8)] *= 0.15
    return grey


def photocopy(grey: Shades, rng: Random) -> Shades:
    toner = blur(grey, rng.uniform(0.4, 0.8)) + 0.04 * noise(rng, grey, 1.5) + 0.03 * noise(rng, grey, 120)
    return soil(shades(np.clip((toner - rng.uniform(0.62, 0.76)) * rng.uniform(2.5, 6) + 0.5, 0, 1)), rng)


def fax(grey: Shades, rng: Random, text_height: float) -> Shades:
    height, width = grey.shape
    size = width, int(height * min(1, rng.uniform(10, 15) / text_height))
    coarse = shades(cv2.resize(blur(grey, 0.45), size, interpolation=cv2.INTER_AREA))
    bits = soil(shades(coarse + 0.05 * noise(rng, coarse) > rng.uniform(0.66, 0.77)), rng).round()
    return shades(cv2.resize(bits, (width, height), interpolation=cv2.INTER_NEAREST_EXACT))


def halftone(grey: Shades, rng: Random, text_height: float) -> Shades:
    """Prints through a screen of dots, on a tint so that the background is dotted too."""
    ys, xs = np.indices(grey.shape, np.float32) * (
        math.tau / min(5, max(2.6, text_height / 5)) / math.sqrt(2)
    )
    screen = 0.5 + 0.25 * (np.cos(xs + ys) + np.cos(xs - ys))
    dots = np.clip((grey * rng.uniform(0.68, 0.95) - screen) * 3 + 0.5, 0, 1)
    return blur(shades(0.65 * dots + 0.35 * grey), rng.uniform(0.4, 0.7))


def show_through(image: Shades, back: Picture, rng: Random) -> Shades:
    mirrored = cv2.resize(cv2.cvtColor(back.image, cv2.COLOR_BGR2GRAY)[:, ::-1], image.shape[1::-1])
    ghost = 1 - rng.uniform(0.07, 0.21) * (
        1 - blur(shades(mirrored / np.float32(255)), rng.uniform(0.8, 1.6))
    )
    paper = shades([rng.uniform(0.75, 0.93), rng.uniform(0.91, 0.95), 0.97])
    return shades(
        (0.12 + 0.88 * blur(image, 0.5)) * (ghost + 0.015 * noise(rng, image, 2))[..., None] * paper
    )


def photograph(image: Shades, rng: Random) -> Shades:
    light = np.clip(rng.uniform(0.7, 0.9) + 0.1 * noise(rng, image, 500), 0.4, 1)
    if rng.random() < 0.4:
        ys, xs = np.indices(light.shape, np.float32)
        edge = xs - rng.uniform(0, light.shape[1]) + rng.uniform(-1, 1) * ys
        light *= 0.8 + 0.2 * np.tanh(edge / rng.uniform(8, 80))
    tint = shades([rng.uniform(0.85, 1.05) for _ in range(3)])
    lit = (0.1 + 0.9 * blur(image, rng.uniform(0.5, 1.0))) * light[..., None] * tint
    return shades(lit + rng.uniform(0.005, 0.025) * noise(rng, image, 1.3)[..., None])


def placement(width: int, height: int, rng: Random, photographed: bool) -> Points:
    """The homography of a sheet that lies a little askew, or that a camera sees from one side."""
    turn = rng.gauss(0, 5 if photographed else 0.9)
    matrix = np.vstack([cv2.getRotationMatrix2D((width / 2, height / 2), turn, 1), (0, 0, 1)])
    if not photographed:
        return np.asarray(matrix, float)
    corners = shades([[0, 0], [width, 0], [width, height], [0, height]])
    moved = corners + shades([[rng.uniform(-0.08, 0.08) * side for side in (width, height)] for _ in corners])
    return np.asarray(matrix @ cv2.getPerspectiveTransform(corners, moved), float)


def move(labels: list[Label], matrix: Points, size: tuple[int, int], spread: float) -> list[Label]:
    """Grows labels by as much as the ink has spread, and warps them."""
    moved = []
    for one in labels:
        along, down = (side / np.linalg.norm(side) for side in one.points[[1, 3]] - one.points[0])
        grown = one.points + spread * np.array([-along - down, along - down, along + down, down - along])
        points = np.asarray(cv2.perspectiveTransform(grown[None], matrix)[0], float)
        if (points.max(0) > 0).all() and (points.min(0) < size).all():
            cut = (points < -2).any() or (points - 2 > size).any()
            moved.append(Label(IGNORE if cut else one.text, points))
    return moved


def copy(sources: dict[str, Stored], rng: Random, kind: str) -> Picture | None:
    """A worn copy of a stored picture, unless that one's text is too small or faint to survive."""
    shares = [("pages", "pdf"), ("pages", "form"), ("pages", ""), ("charts", ""), ("screens", "")]
    name, prefix = rng.choices(shares, [4, 5, 4, 2, 2 * (kind == "photo")])[0]
    source = sources[name].read(rng.choice([path for path in sources[name].words if prefix in path]))
    text_height = float(np.median([np.linalg.norm(word.points[3] - word.points[0]) for word in source.words]))
    height, width = source.image.shape[:2]
    if text_height < 13 or (kind != "photo" and source.image[::8, ::8].mean() < 200):
        return None
    matrix = placement(width, height, rng, kind == "photo")
    # OpenCV puts the centres of pixels on whole numbers, and labels put their corners there.
    half = np.array([[1, 0, 0.5], [0, 1, 0.5], [0, 0, 1]])
    table = [rng.uniform(20, 170) for _ in range(3)] if kind == "photo" else [255.0] * 3
    warped = cv2.warpPerspective(
        source.image,
        np.linalg.inv(half) @ matrix @ half,
        (width, height),
        flags=cv2.INTER_CUBIC,
        borderValue=table,
    )
    image = shades(warped / np.float32(255))
    grey = shades(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
    if kind == "photo":
        worn = photograph(image, rng)
    elif kind == "thin":
        worn = show_through(image, sources["pages"].read(rng.choice(list(sources["pages"].words))), rng)
    elif kind == "halftone":
        worn = halftone(grey, rng, text_height)
    else:
        worn = fax(grey, rng, text_height) if kind == "fax" else photocopy(grey, rng)
    pixels = np.clip(worn * 255, 0, 255).astype(np.uint8)
    if kind in ("photo", "thin"):
        _, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(45, 90)])
        pixels = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR), np.uint8)
    spread = 0.5 if kind in ("thin", "halftone") else 0.75
    words, lines = (move(labels, matrix, (width, height), spread) for labels in (source.words, source.lines))
    if kind in ("fax", "photocopy"):
        for one in words + lines:
            if lost(pixels, one):
                one.text = IGNORE
    return Picture(pixels, words, lines)


def lost(grey: NDArray[np.uint8], one: Label) -> bool:
    """Whether copying has bleached a text or drowned it in its background."""
    (left, top), (right, bottom) = np.maximum([one.points.min(0), one.points.max(0)], 0).astype(int)
    patch = grey[top : bottom + 1, left : right + 1]
    return patch.size == 0 or not 0.04 < (patch < 170).mean() < 0.94
