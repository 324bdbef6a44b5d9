"""Charts by Matplotlib."""

# Matplotlib has no types for its Agg renderer.
# mypy: allow-untyped-calls

import math
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

import matplotlib.style
import numpy as np
from labels import Image, Picture, Word, axes, label
from matplotlib.axes import Axes
from matplotlib.backend_bases import GraphicsContextBase
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.typing import ColorType
from numpy.random import Generator
from prose import Prose

FONTS = {
    "DejaVu Sans": "DejaVuSans.ttf",
    "DejaVu Serif": "DejaVuSerif.ttf",
    "Liberation Sans": "LiberationSans-Regular.ttf",
    "Liberation Serif": "LiberationSerif-Regular.ttf",
    "Open Sans": "OpenSans-Regular.ttf",
    "Carlito": "Carlito-Regular.ttf",
    "Lato": "Lato-Regular.ttf",
    "Roboto": "Roboto-Regular.ttf",
}
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


class Recorder(RendererAgg):
    """Draws all but the text, which it keeps to draw last."""

    def __init__(self, width: int, height: int, dpi: float) -> None:
        super().__init__(width, height, dpi)
        self.texts: list[tuple[GraphicsContextBase, float, float, str, FontProperties, float, Any]] = []

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: bool | str = False,
        mtext: object = None,
    ) -> None:
        kept = self.new_gc()
        kept.copy_properties(gc)
        self.texts.append((kept, x, y, s, prop, angle, ismath))

    def pixels(self) -> Image:
        return np.asarray(self.buffer_rgba(), np.uint8)[..., 2::-1].copy()

    def finish(self) -> Picture:
        """Draws the text word by word, so that each word is exactly where it is said to be."""
        blank, words = self.pixels(), []
        for block, (gc, x, y, text, font, degrees, ismath) in enumerate(self.texts):
            angle, size = -math.radians(degrees), font.get_size_in_points() * self.dpi / 72
            frame = axes(angle)
            start, baseline = frame @ (x, y)
            end = 0
            for word in [text] if ismath else text.split():
                end = text.index(word, end) + len(word)
                width, height, descent = self.get_text_width_height_descent(word, font, ismath)
                left = start + self.get_text_width_height_descent(text[:end], font, ismath)[0] - width
                at = np.array([left, baseline]) @ frame
                super().draw_text(gc, at[0], at[1], word, font, degrees, ismath)
                box = left, baseline + descent - height, left + width, baseline + descent
                plain = word.replace("\\mathdefault", "").translate(dict.fromkeys(map(ord, "${}")))
                words.append(Word(plain if ismath else word, box, baseline, size, block, angle, tight=False))
        return label(self.pixels(), blank, words)


def categories(text: Prose, rng: Random, count: int) -> list[str]:
    first = rng.randint(1990, 2020)
    kinds: list[Callable[[int], str]] = [
        lambda _: text.word(),
        lambda _: text.word(),
        lambda _: text.phrase(),
        lambda i: MONTHS[i % 12],
        lambda i: str(first + i),
        lambda i: str(i + 1),
        lambda i: chr(65 + i),
        lambda i: f"Q{i % 4 + 1}",
        lambda i: f"{first}-{i % 12 + 1:02}",
    ]
    return list(map(rng.choice(kinds), range(count)))


def name_ticks(ax: Axes, names: list[str], rng: Random) -> None:
    crowded = len(names) * max(map(len, names)) > 40
    turn = rng.choice([30, 45, 45, 90] if crowded else [0, 0, 0, 0, 30, 45, 90])
    ax.set_xticks(range(len(names)), names, rotation=turn, ha="right" if turn in (30, 45) else "center")


def legible_on(colour: ColorType) -> str:
    return "black" if np.dot(to_rgb(colour), (0.3, 0.6, 0.1)) > 0.5 else "white"


def bars(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    count, groups = rng.choice([rng.randint(2, 6), rng.randint(3, 12)]), rng.choice([1, 1, 1, 2, 3, 4])
    stacked, flat, valued = rng.random() < 0.5, rng.random() < 0.3, rng.random() < 0.35
    base, scale = np.zeros(count), rng.choice([1, 8, 50, 100, 3000])
    for group in range(groups):
        values = data.uniform(0.1 if stacked else rng.choice([0.1, 0.1, -0.6]), 1, count) * scale
        width = 0.75 / (1 if stacked else groups)
        at = np.arange(count) + (0 if stacked else (group - (groups - 1) / 2) * width)
        hatch = rng.choice(["//", "||", "xx", "..", "--", "oo"]) if rng.random() < 0.15 else None
        fills = [f"C{bar}" for bar in range(count)] if groups == 1 and rng.random() < 0.4 else None
        draw = ax.barh if flat else ax.bar
        drawn = draw(at, values, width, base, label=text.word(), hatch=hatch, color=fills)
        if valued and (stacked or count * groups < 14):
            form = "%.0f" if scale > 1 else "%.1f"
            shown = ax.bar_label(drawn, fmt=form, label_type="center" if stacked else "edge", size="small")
            for value, bar in zip(shown, drawn, strict=True):
                if stacked:
                    value.set_color(legible_on(bar.get_facecolor()))
        base = base + values * stacked
    if flat:
        ax.set_yticks(range(count), categories(text, rng, count))
    else:
        name_ticks(ax, categories(text, rng, count), rng)


def histogram(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    for _ in range(rng.randint(1, 2)):
        values = data.normal(rng.uniform(-2, 2), rng.uniform(0.5, 3), rng.choice([60, 400]))
        opacity, share = rng.choice([1, 0.7]), rng.choice([1, 1, 0.85, 0.6])
        ax.hist(values, rng.randint(8, 30), alpha=opacity, rwidth=share, label=text.word())


def curves(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    xs = np.arange(rng.randint(6, 50)) * rng.choice([1, 1, 0.1, 10]) + rng.choice([0, 0, -5, 1990])
    scale, logarithmic = rng.choice([0.05, 1, 1, 20, 500]), rng.random() < 0.15
    for _ in range(rng.randint(1, 5)):
        ys = data.normal(size=len(xs)).cumsum()
        style = rng.choice(["-", "-", "--", ":", "-."]) + rng.choice(["", "", "o", "s", "^", "x"])
        ax.plot(xs, np.exp(ys) if logarithmic else ys * scale, style, label=text.phrase())
    if logarithmic:
        ax.set_yscale("log")


def areas(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    ax.stackplot(range(10), data.random((3, 10)), labels=[text.word() for _ in range(3)])


def scatter(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    for _ in range(rng.randint(1, 4)):
        xs, ys = data.normal(rng.uniform(-3, 3), rng.uniform(0.5, 3), (2, rng.randint(8, 120)))
        ax.scatter(xs, ys, rng.uniform(6, 60), marker=rng.choice("ooosx+^D*"), label=text.word())
        if rng.random() < 0.4:
            ax.annotate(text.word(), (xs.max(), ys.max()), (0, 6), textcoords="offset points")


def boxes(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    count = rng.randint(3, 8)
    ax.boxplot(data.standard_t(4, (60, count)), positions=range(count), patch_artist=rng.random() < 0.5)
    name_ticks(ax, categories(text, rng, count), rng)


def heat(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    values = data.random((rng.randint(3, 8), rng.randint(3, 8)))
    shown = ax.imshow(values, rng.choice(["viridis", "Blues", "coolwarm", "magma", "YlGn"]), aspect="auto")
    ax.grid(False)
    low, span, digits = rng.choice([(0, 9, 0), (0, 99, 0), (0, 1, 2), (-1, 2, 1)])
    colours = shown.to_rgba(values)
    for (y, x), value in np.ndenumerate(values if rng.random() < 0.7 else np.empty((0, 0))):
        colour = legible_on(tuple(colours[y, x]))
        ax.text(x, y, f"{low + span * value:.{digits}f}", ha="center", va="center", color=colour)
    name_ticks(ax, categories(text, rng, values.shape[1]), rng)
    if rng.random() < 0.6:
        ax.figure.colorbar(shown, ax=ax)


def pie(ax: Axes, text: Prose, rng: Random, data: Generator) -> None:
    count = rng.randint(3, 7)
    ax.pie(
        data.uniform(0.3, 1, count),
        labels=categories(text, rng, count),
        autopct=rng.choice(["%.0f%%", "%.1f%%"]),
        wedgeprops={"width": rng.choice([1, 1, 0.6])},
    )


@cache
def load_fonts(material: Path) -> None:
    for path in sorted((material / "debian/usr/share/fonts").rglob("*.ttf")):
        if path.name in FONTS.values():
            fontManager.addfont(path)


def chart(material: Path, rng: Random) -> Picture:
    load_fonts(material)
    text, data = Prose(material, rng), np.random.default_rng(rng.getrandbits(32))
    styles = [
        name for name in matplotlib.style.available if not name.startswith("_") and "poster" not in name
    ]
    settings: dict[Any, Any] = {
        "font.family": rng.choice([*FONTS, "DejaVu Sans", "DejaVu Sans"]),
        "font.size": rng.uniform(7, 13),
        "axes.unicode_minus": rng.random() < 0.75,
    }
    style = rng.choice(styles + ["default", "dark_background"] * 4)
    with matplotlib.style.context([style, settings]), warnings.catch_warnings(action="ignore"):
        rows, columns = rng.choice([(1, 1)] * 8 + [(1, 2), (2, 1), (2, 2)])
        inches = rng.uniform(4, 7) + 2.5 * (columns - 1), rng.uniform(3, 5) + 2 * (rows - 1)
        dpi = min(rng.choice([72, 80, 100, 100, 120, 150, 200]), math.sqrt(1.4e6 / math.prod(inches)))
        figure = Figure(inches, dpi)
        canvas = FigureCanvasAgg(figure)
        for ax in figure.subplots(rows, columns, squeeze=False).flat:
            kinds = [bars, histogram, curves, areas, scatter, boxes, heat, pie]
            draw = rng.choices(kinds, [7, 2, 4, 1, 3, 1, 3, 2])[0]
            draw(ax, text, rng, data)
            if rng.random() < 0.8:
                ax.set_title(f"{text.phrase()} {rng.choice([text.word(), text.figure().strip('$'), ''])}")
            if draw is not pie and rng.random() < 0.7:
                ax.set(xlabel=text.phrase(), ylabel=text.phrase() + rng.choice(["", "", " (%)", " [ms]"]))
            if draw not in (pie, heat, boxes) and rng.random() < 0.6:
                corner = rng.choice(["upper left", "upper right", "lower right"])
                ax.legend(loc=corner, ncols=rng.choice([1, 1, 2]), fontsize=rng.choice(["small", "medium"]))
        figure.tight_layout()
        recorder = Recorder(*canvas.get_width_height(), dpi)
        figure.draw(recorder)
        return recorder.finish()
