"""Writes web pages, and has Chromium make a labelled set of their screenshots."""

import html
import json
import random
import subprocess
from pathlib import Path

from common import chromium

WORDS = """account address amount April balance billing branch Claim code contact current customer Date
delivery due east email expires for from Harbour I in invoice is it Jones July key London meeting minimum
name new no number of on or order owner paid password Payment phone query receipt reference review runs
Settings status summary tax the to total transfer was we Wilson a & - 7 42 2031 $18.50 #4471 (draft)
10:45 03/11/2026 ann@example.com +44 555-0142 97% v2.1 sum: no, yes.""".split()
FONTS = ["sans-serif", "serif", "monospace", "Liberation Sans", "Liberation Serif"]
# The ground, a panel, text, quiet text and an accent.
THEMES = [
    ("#fff", "#f1f3f5", "#1a1a1a", "#777", "#0b5ed7"),
    ("#16181d", "#262a33", "#e6e6e6", "#8b929c", "#3d8bfd"),
]
# Each word's box, as the browser gives it.
SCRIPT = """
const words = [], walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
while (walker.nextNode()) for (const word of walker.currentNode.data.matchAll(/\\S+/g)) {
  const range = new Range();
  range.setStart(walker.currentNode, word.index);
  range.setEnd(walker.currentNode, word.index + word[0].length);
  for (const r of range.getClientRects()) words.push([word[0], r.left, r.top, r.right, r.bottom]);
}
document.title = JSON.stringify(words);
"""
SIZE = (1280, 900)


def page(number: int) -> str:
    dice = random.Random(number)
    (ground, panel, ink, quiet, accent), size = THEMES[number % 2], [10, 11, 12, 13, 14, 16][number // 2 % 6]

    def text(least: int, most: int) -> str:
        return html.escape(" ".join(dice.choices(WORDS, k=dice.randint(least, most))))

    def many(count: int, tag: str, least: int, most: int) -> str:
        return "".join(f"<{tag}>{text(least, most)}</{tag}> " for _ in range(count))

    rows = "".join(f"<tr>{many(5, 'td', 1, 2)}</tr>" for _ in range(6))
    return f"""<!doctype html><meta charset=utf-8><style>
html {{ overflow: hidden }}
body {{ width: {SIZE[0]}px; margin: 0; background: {ground}; color: {ink};
        font: {size}px/{dice.choice([1.2, 1.4, 1.6])} {dice.choice(FONTS)} }}
nav {{ background: {panel}; padding: 12px }} a {{ color: {accent}; margin: 14px; text-decoration: underline }}
aside {{ float: left; width: 190px; padding: 16px; color: {quiet} }} main {{ margin: 0 60px 0 240px }}
td {{ border: 1px solid {quiet}; padding: 4px 10px }} table {{ border-collapse: collapse; width: 90% }}
button {{ font: inherit; color: #fff; background: {accent}; border: 0; border-radius: 5px; padding: 8px }}
small {{ color: {quiet}; font-size: max(10px, 0.8em) }} h1 {{ font-size: {dice.randint(22, 60)}px }}
</style><script>onload = () => {{ {SCRIPT} }}</script>
<nav>{many(6, "a", 1, 2)}</nav><aside>{many(12, "p", 1, 3)}</aside>
<main><h1>{text(2, 4)}</h1>{many(3, "p", 30, 70)}<table>{rows}</table><p>{many(3, "button", 1, 2)}</p>
<ul>{many(4, "li", 2, 9)}</ul><small>{text(20, 40)}</small></main>"""


def make(folder: Path, count: int) -> None:
    (folder / "images").mkdir(parents=True)
    lines = []
    for number in range(count):
        source, name = folder / f"{number}.html", f"images/{number}.png"
        source.write_text(page(number))
        shot = [f"--window-size={SIZE[0]},{SIZE[1] + 200}", f"--screenshot={folder / name}"]
        command = chromium(folder, *shot, "--dump-dom", source.as_uri())
        dom = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        boxes = json.loads(html.unescape(dom.split("<title>")[1].split("</title>")[0]))
        words = [
            {"transcription": text, "points": [[x, y], [right, y], [right, bottom], [x, bottom]]}
            for text, x, y, right, bottom in boxes
            if bottom < SIZE[1] and right > x
        ]
        lines.append(f"{name}\t{json.dumps(words)}\n")
    (folder / "labels.txt").write_text("".join(lines))
