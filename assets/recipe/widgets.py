"""The parts of an application's screen, in Bootstrap's classes."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from random import Random

import figures
from prose import Prose

COLOURS = "primary secondary success danger warning info".split()


@cache
def icons(material: Path) -> list[str]:
    """Icons that show no letters or digits."""
    names = """house gear person people bell search envelope chat folder folder2-open cart bag star heart
        trash pencil download upload cloud lock key camera image flag bookmark clock globe grid list
        bar-chart pie-chart graph-up table layers sliders funnel printer share link eye circle square
        check-lg x-lg plus-lg chevron-right chevron-down arrow-left arrow-repeat three-dots play pause
        wifi battery-half shield tag telephone geo-alt lightning paperclip columns justify power""".split()
    folder = material / "npm/bootstrap-icons/icons"
    paths = [folder / f"{name}{ending}.svg" for name in names for ending in ("", "-fill")]
    return [path.read_text() for path in paths if path.exists()]


class Widgets:
    def __init__(self, material: Path, text: Prose, rng: Random) -> None:
        self.icons, self.text, self.rng = icons(material), text, rng

    def some(self, make: Callable[[], str], least: int, most: int) -> str:
        return "".join(make() for _ in range(self.rng.randint(least, most)))

    def maybe(self, markup: str, chance: float = 0.5) -> str:
        return markup if self.rng.random() < chance else ""

    def colour(self) -> str:
        return self.rng.choice(COLOURS)

    def icon(self) -> str:
        return self.rng.choice(self.icons) + " "

    def badge(self) -> str:
        content = self.rng.choice([self.text.word(), self.rng.randint(1, 9), self.rng.randint(1, 99)])
        return f'<span class="badge text-bg-{self.colour()} {self.maybe("rounded-pill")}">{content}</span> '

    def button(self) -> str:
        kind = f"btn-{self.maybe('outline-', 0.3)}{self.colour()} {self.maybe('btn-sm')}"
        return f'<a class="btn {kind} m-1">{self.maybe(self.icon(), 0.3)}{self.text.phrase()}</a>'

    def link(self) -> str:
        content = f"{self.icon()}<span class='mx-2 me-auto'>{self.text.phrase()}</span>"
        return f'<a class="link">{content}{self.maybe(self.badge(), 0.2)}{self.maybe(self.icon(), 0.2)}</a>'

    def progress(self) -> str:
        kind = f"progress-bar bg-{self.colour()} {self.maybe('progress-bar-striped')}"
        width = self.rng.randint(9, 99)
        return f'<div class="progress my-1"><div class="{kind}" style="width:{width}%"></div></div>'

    def tools(self) -> str:
        kind = self.rng.choice(["p-1", "p-2", "btn btn-sm btn-outline-secondary"])
        return self.some(lambda: f'<span class="{kind}">{self.icon()}</span>', 3, 9)

    def buttons(self) -> str:
        return f"{self.some(self.button, 2, 7)}<p class=my-2>{self.some(self.badge, 0, 6)}</p>{self.tools()}"

    def table(self) -> str:
        text = self.text
        kinds: list[Callable[[], str]] = [
            text.figure,
            text.figure,
            text.word,
            self.badge,
            self.progress,
            lambda: self.some(self.icon, 3, 3),
        ]
        columns = [text.phrase, *self.rng.choices(kinds, k=self.rng.randint(2, 5))]
        head = "".join(f"<th>{text.word()}" for _ in columns)
        rows = self.some(lambda: "<tr>" + "".join(f"<td>{cell()}" for cell in columns), 3, 10)
        style = " ".join(self.maybe(f"table-{name}") for name in ("striped", "bordered", "sm"))
        table = f'<div class=table-responsive><table class="table {style}"><tr>{head}{rows}</table></div>'
        return table + self.maybe(self.pagination())

    def pagination(self) -> str:
        pages = [self.text.word(), *map(str, range(1, self.rng.randint(4, 8))), "»"]
        items = (
            f'<li class="page-item {"active" * (page == "2")}"><a class=page-link>{page}</a>'
            for page in pages
        )
        return f'<ul class="pagination {self.maybe("pagination-sm")}">{"".join(items)}</ul>'

    def field(self) -> str:
        text, rng = self.text, self.rng
        if rng.random() < 0.35:
            kind = rng.choice(["checkbox", "radio"])
            box = f"<input class=form-check-input type={kind} {self.maybe('checked')}>"
            return f'<div class="form-check {self.maybe("form-switch", 0.3)}">{box}{text.phrase()}</div>'
        control = rng.choice(
            [
                f'<input class=form-control value="{rng.choice([text.figure(), text.phrase(), ""])}">',
                f'<input class=form-control placeholder="{text.word().lower()}@example.org">',
                f'<input class=form-control placeholder="{text.phrase()}">',
                f"<select class=form-select><option>{text.phrase()}</select>",
            ]
        )
        hint = self.maybe(f"<div class=form-text>{text.sentence()}</div>", 0.25)
        return f"<div class=mb-2><label class=form-label>{text.phrase()}</label>{control}{hint}</div>"

    def form(self) -> str:
        return self.some(self.field, 3, 6) + self.button()

    def calendar(self) -> str:
        first, today = self.rng.randint(0, 6), self.rng.randint(1, 30)
        names = self.rng.choice(["M T W T F S S", "Su Mo Tu We Th Fr Sa", "Mon Tue Wed Thu Fri Sat Sun"])
        cells = "".join(f"<th>{name}" for name in names.split())
        for at in range(35):
            day = (at - first) % 31 + 1
            cells += "<tr>" * (at % 7 == 0) + f'<td class="{"table-primary" * (day == today)}">{day}'
        rules = self.rng.choice(["bordered", "borderless"])
        return f'<table class="table table-sm text-center table-{rules}">{cells}</table>'

    def tile(self) -> str:
        content = (
            f"<div class=fs-3>{self.text.figure()} {self.icon()}</div><small>{self.text.phrase()}</small>"
        )
        return f'<div class="flex-fill rounded p-3 text-bg-{self.colour()}">{content}</div>'

    def tiles(self) -> str:
        return f'<div class="d-flex flex-wrap gap-2">{self.some(self.tile, 2, 4)}</div>'

    def message(self) -> str:
        colour, sign = self.colour(), self.rng.choice([self.icon(), self.text.word()[0]])
        face = f'<span class="face text-bg-{colour}">{sign}</span>'
        head = f"<b>{self.text.phrase()}</b> <small class='float-end opacity-75'>{self.text.figure()}</small>"
        body = f"<div class=flex-fill>{head}<br>{self.text.sentence()}</div>"
        return f'<div class="d-flex gap-2 mb-2">{face}{body}</div>'

    def feed(self) -> str:
        return self.some(self.message, 2, 5)

    def notes(self) -> str:
        tabs = self.some(lambda: f"<a class=nav-link>{self.text.word()}</a>", 1, 4)
        bar = f'<nav class="nav nav-{self.rng.choice(["tabs", "pills"])} mb-2">'
        alert = f'<div class="alert alert-{self.colour()}">{self.icon()}{self.text.sentence()}</div>'
        active = f'<a class="nav-link active">{self.text.word()}</a>'
        return f"{bar}{active}{tabs}</nav><p>{self.text.paragraph(4)}</p>{alert}"

    def goals(self) -> str:
        return self.some(
            lambda: f"{self.text.phrase()}<b class=float-end>{self.text.figure()}</b>{self.progress()}", 3, 6
        )

    def menu(self) -> str:
        return self.some(self.link, 4, 9)

    def chart(self) -> str:
        settings = figures.options(self.text, self.rng) | {"backgroundColor": "transparent"}
        return figures.holder(settings, "300px", "THEME")

    def card(self) -> str:
        kinds = [self.table, self.form, self.buttons, self.calendar, self.tiles, self.feed]
        kinds += [self.notes, self.goals, self.menu, self.chart]
        body = self.rng.choices(kinds, [9, 6, 4, 2, 4, 4, 4, 2, 2, 1])[0]()
        tools = f"<span class='float-end ms-auto'>{self.some(self.icon, 0, 3)}</span>"
        head = self.maybe(f"<div class=card-header>{self.text.phrase()}{tools}</div>", 0.75)
        return f'<div class="card mb-3">{head}<div class=card-body>{body}</div></div>'
