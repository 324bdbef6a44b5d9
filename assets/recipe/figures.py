"""Charts by ECharts and diagrams by Graphviz, both drawn as SVG in the browser."""

import json
from html import escape
from pathlib import Path
from random import Random
from typing import Any

from browser import Browser, View
from labels import Picture
from plots import categories
from prose import SANS, Prose


def script(material: Path, path: str) -> str:
    return f'<script src="{(material / "npm" / path).as_uri()}"></script>'


def options(text: Prose, rng: Random) -> dict[str, Any]:
    """The settings of a random chart."""
    kind = rng.choices(["bar", "line", "scatter", "pie", "radar", "funnel", "gauge"], [8, 4, 1, 3, 1, 1, 1])[
        0
    ]
    names, top = categories(text, rng, rng.randint(4, 10)), rng.choice([9, 9, 100, 400, 5000])
    chart: dict[str, Any] = {"animation": False, "textStyle": {"fontFamily": text.font}}
    if kind == "gauge":
        return chart | {
            "series": {"type": kind, "data": [{"value": rng.randint(0, 99), "name": text.word()}]}
        }
    if kind in ("pie", "funnel"):
        data = [{"name": name, "value": rng.randint(2, 9)} for name in names]
        series = {"type": kind, "data": data, "radius": [rng.choice([0, "30%"]), "55%"]}
        return chart | {"series": series, "legend": {"show": rng.random() < 0.6}}
    if kind == "radar":
        spokes = {"indicator": [{"name": name} for name in names], "radius": "60%"}
        return chart | {
            "radar": spokes,
            "series": {"type": kind, "data": [[rng.randint(2, 9) for _ in names]]},
        }
    low = rng.choice([0, 0, 0, -top // 2])
    common = {"type": kind, "stack": rng.choice([None, "all"]), "label": {"show": rng.random() < 0.3}}
    groups = [
        common | {"name": text.word(), "data": [rng.randint(low, top) for _ in names]}
        for _ in range(rng.randint(1, 4))
    ]
    flat = kind == "bar" and rng.random() < 0.3
    named = {"data": names, "axisLabel": {"rotate": 0 if flat else rng.choice([0, 0, 0, 30, 45, 90])}}
    counted = {"type": "value", "splitArea": {"show": rng.random() < 0.2}}
    sides = {"xAxis": counted, "yAxis": named} if flat else {"xAxis": named, "yAxis": counted}
    return chart | sides | {"series": groups, "legend": {"show": rng.random() < 0.7}}


def holder(settings: dict[str, Any], height: str, theme: str = "") -> str:
    """An element in which page.js draws a chart."""
    chart = escape(json.dumps(settings))
    return f'<div dir=ltr style="height:{height}" data-theme="{theme}" data-chart="{chart}"></div>'


def view(rng: Random) -> View:
    return View(4 * rng.randint(120, 200), 4 * rng.randint(85, 135), rng.choice([1, 1, 1, 1.25, 1.5, 1.75]))


def chart(browser: Browser, material: Path, rng: Random) -> Picture:
    text = Prose(material, rng, rng.choice(["", "", "", "latin", "cyrillic", "chinese", "japanese"]))
    theme = rng.choice(["v5", "v5", "dark", "dark", "vintage", "macarons", "roma", "shine", "infographic"])
    settings = options(text, rng) | {"title": {"text": text.phrase(), "left": "center", "top": 4}}
    settings["legend"] = settings.get("legend", {"show": False}) | {"top": "bottom"}
    scripts = script(material, "echarts/dist/echarts.min.js") + script(material, f"echarts/theme/{theme}.js")
    return browser.shoot(scripts + holder(settings, "100vh", theme), view(rng), "body { margin: 0 }")


def diagram(browser: Browser, material: Path, rng: Random) -> Picture:
    text, count = Prose(material, rng), rng.randint(5, 14)
    font = rng.choice([*SANS[:3], "Liberation Sans", "Liberation Serif", "Liberation Serif"])
    shapes = rng.sample(["box", "box", "ellipse", "ellipse", "diamond", "note", "cylinder", "hexagon"], 2)
    fills = rng.choice([["white"], ["lightblue", "khaki", "palegreen", "pink", "lightgrey"]])
    parts = [f'rankdir={rng.choice(["TB", "LR"])}; node [fontname="{font}" style=filled margin=".2,.06"]']
    parts.append(f'edge [fontname="{font}" fontsize=12]')
    for node in range(count):
        name = rng.choice([text.word(), text.phrase(), f"{text.word()}\\n{text.figure()}", str(node)])
        parts.append(f'{node} [label="{name}" shape={rng.choice(shapes)} fillcolor={rng.choice(fills)}]')
        for _ in range(rng.choice([1, 1, 2]) if node else 0):
            name = rng.choice(["", "", text.word(), str(rng.randint(0, 20))])
            line = rng.choice(["solid", "solid", "dashed"])
            parts.append(f'{rng.randrange(node)} -> {node} [label="{name}" style={line}]')
    graph = escape(f"digraph {{ {'; '.join(parts)} }}")
    markup = f'{script(material, "@viz-js/viz/dist/viz-global.js")}<div data-graph="{graph}"></div>'
    return browser.shoot(markup, View(rng.randint(700, 1100), rng.randint(550, 800)), "div { height: 96vh }")
