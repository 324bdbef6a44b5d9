"""Generated documents: articles in many scripts, and typed forms."""

from pathlib import Path
from random import Random

from browser import Browser, View
from labels import Picture
from prose import SANS, SERIF, TYPEWRITER, Prose


def table(text: Prose, rng: Random, rows: int) -> str:
    columns = [text.phrase, *rng.choices([text.figure, text.figure, text.word], k=rng.randint(1, 3))]
    head = "".join(f"<th>{text.word()}" for _ in columns)
    body = "".join("<tr>" + "".join(f"<td>{cell()}" for cell in columns) for _ in range(rows))
    return f"<table><tr>{head}{body}</table>"


def section(text: Prose, rng: Random) -> str:
    kind = rng.choices(["text", "heading", "list", "table", "note"], [8, 3, 2, 1, 1])[0]
    if kind == "heading":
        return f"<h3>{rng.randint(1, 9)}.{rng.randint(1, 9)} {text.phrase()}</h3>"
    if kind == "list":
        tag = rng.choice(["ul", "ol"])
        return f"<{tag}>{''.join(f'<li>{text.sentence()}' for _ in range(rng.randint(2, 5)))}</{tag}>"
    if kind == "table":
        return table(text, rng, rng.randint(2, 6))
    if kind == "note":
        return f"<aside>{text.paragraph(3)}</aside>"
    tag = rng.choice(["b", "i", "u", "span", "span"])
    return f"<p>{text.paragraph(4)} <{tag}>{text.phrase()}</{tag}> {text.paragraph(3)}</p>"


def article(browser: Browser, material: Path, rng: Random, script: str, held_out: bool = False) -> Picture:
    text = Prose(material, rng, script, held_out)
    size, columns = rng.uniform(12, 22), rng.choice([1, 1, 2, 2, 3])
    width = int(min(1000, size * rng.uniform(45, 62)))
    leading = rng.uniform(1.45, 1.9) if script in ("arabic", "thai", "devanagari") else rng.uniform(1.2, 1.7)
    style = f"""body {{ font: {size:.1f}px/{leading:.2f} '{text.font}', 'Noto Sans'; margin: 5% 8%;
        background: {rng.choice(["#fff", "#fff", "#fff", "#f8f3e6"])};
        color: {rng.choice(["#000", "#222"])} }}
      section {{ columns: {columns}; column-gap: {rng.uniform(1.5, 3):.1f}em;
        text-align: {rng.choice(["start", "justify"])}; overflow-wrap: anywhere;
        column-rule: {rng.choice(["none", "none", "1px solid"])} }}
      header {{ display: flex; justify-content: space-between; border-bottom: 1px solid; font-size: .85em }}
      h1, h3 {{ color: {rng.choice(["inherit", "inherit", "#135", "#822"])}; text-align: start }}
      p {{ {rng.choice(["margin: .6em 0", "margin: 0; text-indent: 1.5em"])} }}
      aside {{ background: #e8ecf0; padding: .6em; margin: .5em 0; font-size: .9em }}
      table {{ border-collapse: collapse; margin: .6em 0; width: 100%; font-size: .9em; text-align: start }}
      td, th {{ {rng.choice(["border", "border-bottom"])}: 1px solid; padding: .15em .5em; min-width: 3em}}"""
    parts = "".join(
        f"<section>{''.join(section(text, rng) for _ in range(rng.randint(3, 7)))}</section>"
        for _ in range(4)
    )
    header = f"<header><span>{text.phrase()}</span><span>{rng.randint(1, 300)}</span></header>"
    markup = f"<body dir={text.direction}>{header}<h1>{text.phrase()}</h1>{parts}"
    return browser.shoot(markup, View(width, int(width * 1.35)), style)


def form_row(text: Prose, rng: Random) -> str:
    def typed() -> str:
        value = rng.choice([text.phrase(), text.phrase().upper(), text.figure(), text.figure(), ""])
        return f"<tt>{value}</tt>"

    def several(least: int, most: int) -> range:
        return range(rng.randint(least, most))

    kind = rng.choices(["blanks", "cells", "ticks", "text", "grid", "bar", "dots"], [6, 3, 2, 2, 1, 1, 1])[0]
    if kind == "blanks":
        cells = [f"<b>{text.phrase()}:</b><span class=blank>{typed()}</span>" for _ in several(1, 2)]
    elif kind == "cells":
        cells = [
            f"<span class=cell><small>{text.phrase()}</small><br>{typed()}</span>" for _ in several(2, 4)
        ]
    elif kind == "ticks":
        cells = [f"<span class=tick></span><span>{text.word()}</span>" for _ in several(2, 5)]
    elif kind == "text":
        cells = [f"<tt>{text.paragraph(4)}</tt>"]
    elif kind == "grid":
        cells = [table(text, rng, rng.randint(2, 6))]
    elif kind == "bar":
        cells = [f"<b class=bar>{rng.randint(1, 9)}. {text.phrase()}</b>"]
    else:
        cells = [f"<tt>{text.phrase()} {rng.choice('._') * rng.randint(12, 36)} {text.figure()}</tt>"]
    return f"<div class={kind}>{''.join(cells)}</div>"


def form(browser: Browser, material: Path, rng: Random) -> Picture:
    text = Prose(material, rng, rng.choice(["", "", "", "latin"]))
    size = rng.uniform(13, 19)
    width = int(min(1050, size * rng.uniform(52, 62)))
    rule = f"{rng.choice([1, 1, 2])}px solid"
    style = f"""
      body {{ font: {size:.1f}px/{rng.uniform(1.1, 1.4):.2f}
        '{rng.choice(SANS + SERIF + TYPEWRITER)}';
        margin: 6% 8% }}
      tt, td {{ font: {rng.choice([400, 400, 700])} 1em '{rng.choice(TYPEWRITER)}' }}
      b, small, th, h2 {{ font-weight: {rng.choice([400, 700])};
        text-transform: {rng.choice(["none", "uppercase"])} }}
      h2 {{ text-align: center; text-decoration: {rng.choice(["none", "underline"])} }}
      div {{ display: flex; gap: .7em; margin: {rng.uniform(0.5, 1.6):.1f}em 0; align-items: baseline }}
      .blank {{ flex: 1; border-bottom: {rng.choice([rule, rule, "1px dotted"])}; padding-left: 1em;
        line-height: {rng.uniform(0.8, 1.2):.2f} }}
      .cells {{ gap: 0; align-items: stretch }}
      .cell {{ flex: 1; border: {rule}; margin-right: -1px; padding: .1em .4em .3em }}
      .tick {{ width: .8em; height: .8em; border: {rule}; margin-left: 1em }}
      b.bar {{ flex: 1; padding: .2em .5em;
        {rng.choice(["background: #000; color: #fff", "background: #ccc"])} }}
      table {{ border-collapse: collapse; width: 100% }}
      td, th {{ border: {rule}; padding: .2em .4em }}"""
    rows = "".join(form_row(text, rng) for _ in range(rng.randint(12, 26)))
    return browser.shoot(
        f"<h2>{text.phrase()} {text.word()}</h2>{rows}", View(width, int(width * 1.3)), style
    )
