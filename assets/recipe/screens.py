"""Screenshots: real sites, applications, editors and terminals."""

import re
from collections.abc import Callable
from functools import cache
from html import escape
from pathlib import Path
from random import Random

from browser import Browser, View
from figures import script
from labels import Picture
from prose import MONO, SANS, SCRIPTS, SERIF, Prose
from widgets import Widgets

SITES = {
    "debian/usr/share/doc/python3.11/html": 4,
    "debian/usr/share/doc/postgresql-doc-15/html": 3,
    "debian/usr/share/doc/python-django-doc/html": 2,
    "debian/usr/share/doc/cmake-data/html": 1,
    "debian/usr/share/doc/git-doc": 2,
    "debian/usr/share/doc/sqlite3": 2,
    "debian/usr/share/doc/nodejs/api": 2,
    "debian/usr/share/doc/debian/FAQ": 1,
    "debian/usr/share/debian-reference": 2,
    "debian/usr/share/gtk-doc/html": 2,
    "npm/startbootstrap-modern-business/dist": 2,
    "npm/startbootstrap-blog-home/dist": 0.3,
    "npm/startbootstrap-shop-homepage/dist": 0.3,
    "npm/startbootstrap-resume/dist": 0.3,
}
DARK_THEMES = ("cyborg", "darkly", "slate", "solar", "superhero", "quartz")
# Background, text and highlights.
PALETTES = [
    "#000 #ccc #5f5 #59f #f55 #ff5 #888",
    "#1e1e1e #d4d4d4 #569cd6 #ce9178 #b5cea8 #dcdcaa #6a9955",
    "#300a24 #fff #8ae234 #729fcf #ef2929 #fce94f #aaa",
    "#002b36 #93a1a1 #859900 #2aa198 #d33682 #268bd2 #657b83",
    "#282a36 #f8f8f2 #ff79c6 #f1fa8c #bd93f9 #50fa7b #6272a4",
    "#012456 #eee #ff0 #0ff #0f0 #fff #aaa",
    "#fff #24292e #d73a49 #032f62 #005cc5 #6f42c1 #6a737d",
    "#fdf6e3 #586e75 #859900 #2aa198 #d33682 #268bd2 #93a1a1",
    "#fff #000 #00f #a31515 #098658 #795e26 #008000",
]
TOKENS = re.compile(
    r"""(\b(?:def|class|if|else|for|in|return|import|from|const|let|var|function|new)\b)"""
    r"""|("[^"]*"|'[^']*')|(\b\d+\b)|(\w+(?=\())|(#.*|//.*)"""
)


def view(rng: Random, scroll: float = 0.0) -> View:
    if rng.random() < 0.13:
        return View(rng.choice([360, 392, 412]), rng.choice([720, 800, 844]), rng.choice([1.5, 2, 2]), scroll)
    ratio = rng.choice([1, 1, 1, 1, 1, 1, 1, 1.25, 1.25, 1.5, 2])
    width, height = rng.choice([(1024, 768), (1280, 720), (1280, 800), (1366, 768), (1440, 900)])
    shrink = min(1.0, (1.5e6 / (width * height)) ** 0.5 / ratio)
    return View(int(width * shrink) // 4 * 4, int(height * shrink) // 4 * 4, ratio, scroll)


@cache
def files(folder: Path, ending: str) -> list[Path]:
    """The files that are neither stubs nor slow to lay out."""
    paths = (path for path in folder.rglob(f"*.{ending}") if path.is_file())
    return sorted(path for path in paths if 5_000 < path.stat().st_size < 110_000)


def site(browser: Browser, material: Path, rng: Random) -> Picture:
    folder = rng.choices(list(SITES), list(SITES.values()))[0]
    style = ""
    if rng.random() < 0.7:
        style += f"""
          body, p, li, td, h1, h2, h3 {{ font-family: '{rng.choice(SANS * 2 + SERIF)}' !important }}
          pre, code, tt {{ font-family: '{rng.choice(MONO)}' !important }}"""
    if rng.random() < 0.6:
        style += f"body {{ font-size: {rng.randint(12, 16)}px !important }}"
    if rng.random() < 0.25:
        style += "html { filter: invert(.9) hue-rotate(180deg); background: #fff }"
    scroll = 0 if rng.random() < 0.3 else rng.random()
    return browser.shoot(rng.choice(files(material / folder, "html")), view(rng, scroll), style)


def application(browser: Browser, material: Path, rng: Random) -> Picture:
    text = Prose(material, rng, rng.choice(list(SCRIPTS)) if rng.random() < 0.25 else "")
    parts, seen = Widgets(material, text, rng), view(rng, rng.choice([0, 0, rng.random()]))
    sheets = sorted((material / "npm/bootswatch/dist").glob("*/bootstrap.min.css"))
    sheet = rng.choice(sheets + [material / "npm/@tabler/core/dist/css/tabler.min.css"] * 3)
    dark = sheet.parent.name in DARK_THEMES or rng.random() < 0.2
    columns = max(1, min(rng.randint(2, 3), (seen.width - 220) // 330))
    cards = "".join(f"<div class=stack>{parts.some(parts.card, 3, 4)}</div>" for _ in range(columns))
    shade = rng.choice(["text-bg-dark", "text-bg-dark", "text-bg-primary", "bg-body-tertiary", "bg-body"])
    groups = parts.some(
        lambda: f"<small class='d-block p-2 opacity-75'>{text.word().upper()}</small>{parts.menu()}", 2, 3
    )
    side = parts.maybe(
        f"<aside class='{shade}'><h4 class='p-2 text-reset'>{text.word()}</h4>{groups}</aside>", 0.8
    )
    links = parts.some(lambda: f"<span>{text.word()}</span>", 1, 2 * columns)
    shade = rng.choice(["text-bg-dark", "text-bg-primary", "bg-body-tertiary", "bg-body"])
    bar = f"{parts.icon()}{links}<span class=ms-auto>{parts.tools()}</span>{parts.badge()}"
    top = f"<header class='{shade}'>{bar}</header>"
    popup = parts.maybe(f"<div class='popup bg-body border rounded shadow'>{parts.menu()}</div>", 0.15)
    heading = f"<h{rng.randint(2, 4)} class='px-3 pt-3'>{text.phrase()}</h2>"
    main = f"<main>{top}{heading}<div class='d-flex gap-3 p-3'>{cards}</div></main>"
    body = ((side if seen.width > 700 else "") + main + popup).replace("THEME", "dark" * dark)
    charts = script(material, "echarts/dist/echarts.min.js") if "data-chart" in body else ""
    head = f'<html data-bs-theme={"dark" if dark else "light"}><link rel=stylesheet href="{sheet.as_uri()}">'
    style = f"""html {{ font-size: {rng.choice([12, 13, 14, 14, 15, 16])}px }}
      body {{ display: flex; font-size: 1rem }}
      body * {{ font-family: '{text.font}', 'Noto Sans' }}
      svg.bi {{ width: 1.1em; height: 1.1em; vertical-align: -.15em; flex: none }}
      aside {{ width: 15rem; flex: none; padding: .5rem }}
      main, .stack {{ flex: 1; min-width: 0 }}
      table {{ word-break: keep-all }}
      header {{ display: flex; gap: 1.5em; padding: .7em 1em; align-items: center; white-space: nowrap;
        overflow: hidden }}
      .link {{ display: flex; align-items: center; padding: {rng.uniform(0.15, 0.6):.2f}em .6em;
        text-decoration: none; color: inherit }}
      .face {{ width: 2.4em; height: 2.4em; border-radius: 50%; flex: none; display: grid;
        place-items: center }}
      .popup {{ position: fixed; z-index: 9; top: 3em; left: {rng.randint(20, 60)}% }}"""
    return browser.shoot(f"{head}{charts}<body dir={text.direction}>{body}", seen, style)


def highlight(line: str) -> str:
    pieces = TOKENS.split(line)
    return "".join(
        f"<span class=c{at % 6}>{escape(piece)}</span>" for at, piece in enumerate(pieces) if piece
    )


def listing(material: Path, rng: Random) -> str:
    folder, ending = rng.choice(
        [("npm/echarts/lib", "js"), ("debian/usr/share/doc", "py"), ("npm/@tabler", "scss")]
    )
    lines = rng.choice(files(material / folder, ending)).read_text(errors="replace").splitlines()
    start, numbered = rng.randint(0, max(0, len(lines) - 60)), rng.random() < 0.75
    return "\n".join(
        f"<span class=number>{number}</span> " * numbered + highlight(line[:160])
        for number, line in enumerate(lines[start : start + 70], start + 1)
    )


def session(text: Prose, rng: Random) -> str:
    def name() -> str:
        return text.word().lower() + rng.choice(["", "", ".txt", ".rs", ".tar.gz", "_2.log", "/"])

    def paint(content: str) -> str:
        return f"<span class=c{rng.randint(0, 4)}>{content}</span>"

    n = rng.randint
    outputs: list[Callable[[], str]] = [
        lambda: (
            f"{rng.choice(['-rw-r--r--', 'drwxr-xr-x'])} {n(1, 9):2} root staff "
            f"{n(0, 99999):6} May {n(1, 31):2} {paint(name())}"
        ),
        lambda: (
            f"[{rng.uniform(0, 999):10.5f}] {paint(rng.choice(['INFO', 'WARN', 'error:']))} {text.sentence()}"
        ),
        lambda: (
            f"{n(1, 32000):6} {text.word().lower():13}{n(0, 20):3} {rng.choice('SRI')} "
            f"{rng.uniform(0, 30):5.1f} /usr/bin/{name()}"
        ),
        lambda: f"{paint(f'{rng.getrandbits(28):07x}')} {text.sentence()}",
        lambda: "".join(paint(f"{name():22}") for _ in range(4)),
        lambda: f"{rng.choice(['├──', '│   ├──', '│   └──'])} {name()}",
        lambda: f"{name():20} {paint('█' * n(1, 25))} {n(0, 100)}%",
    ]
    prompt = f"<b class=c1>{text.word().lower()}@host</b>:<b class=c2>~/{name()}</b>{rng.choice('$#')}"
    lines: list[str] = []
    while len(lines) < 70:
        command = rng.choice(["ls -la", "git log", "ps aux", "tail -n 20", "make -j 4", "du -sh"])
        output = rng.choice(outputs)
        lines += [f"{prompt} {command} {name()}", *(output() for _ in range(n(1, 12)))]
    return "\n".join(lines)


def console(browser: Browser, material: Path, rng: Random) -> Picture:
    """A terminal, or an editor with highlighted code."""
    text = Prose(material, rng)
    parts, editor = Widgets(material, text, rng), rng.random() < 0.55
    back, front, *colours = rng.choice(PALETTES).split()
    tabs = parts.some(lambda: f"<span>{parts.icon()}{text.word().lower()}.txt</span>", 1, 4)
    side = parts.maybe(
        f"<aside>{parts.some(lambda: f'<div>{parts.icon()}{text.word()}</div>', 8, 30)}</aside>"
    )
    content = listing(material, rng) if editor else session(text, rng)
    style = "".join(f".c{at} {{ color: {colour} }}" for at, colour in enumerate(colours, 1))
    style += f"""body {{ margin: 0; background: {back}; color: {front}; font: 13px '{text.font}' }}
      header {{ display: flex; gap: 2.5em; padding: .6em 1em; background: #8883; white-space: nowrap }}
      main {{ display: flex }} svg {{ vertical-align: -3px }}
      aside {{ flex: none; width: 170px; padding: .7em; line-height: 1.7; background: #8882 }}
      pre {{ margin: .5em; font: {rng.randint(11, 16)}px/{rng.uniform(1.15, 1.55):.2f} '{rng.choice(MONO)}';
        font-variant-ligatures: none; tab-size: 4 }}
      .number {{ display: inline-block; width: 4ch; margin-right: 1em; text-align: right; opacity: .55 }}"""
    markup = f"<header>{tabs}</header><main>{side * editor}<pre>{content}</pre></main>"
    return browser.shoot(markup, view(rng), style)
