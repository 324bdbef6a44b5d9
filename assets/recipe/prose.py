"""Text in many scripts, from the translations of Debian's programs, and fonts to set it in."""

import re
import struct
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from random import Random

SANS = (
    "Inter,Roboto,Open Sans,Lato,Cantarell,Carlito,Liberation Sans,DejaVu Sans,Noto Sans,Nimbus Sans"
).split(",")
SERIF = "Liberation Serif,Noto Serif,DejaVu Serif,Caladea,P052,C059,CMU Serif,URW Bookman".split(",")
TYPEWRITER = "Courier Prime,Nimbus Mono PS,Liberation Mono,CMU Typewriter Text".split(",")
MONO = "DejaVu Sans Mono,Liberation Mono,Fira Code,JetBrains Mono,Hack,Noto Sans Mono".split(",")
EUROPEAN = "Liberation Serif,Noto Serif,DejaVu Serif,CMU Serif,Roboto,Open Sans,Liberation Sans".split(",")

# The languages and the fonts of each script.
SCRIPTS = {
    "latin": (["en", "de", "fr", "es", "pl", "cs", "tr", "vi"], EUROPEAN),
    "cyrillic": (["ru", "uk", "bg"], EUROPEAN),
    "greek": (["el"], EUROPEAN),
    "arabic": (["ar", "ar", "fa"], ["Noto Naskh Arabic", "Noto Sans Arabic", "Amiri", "DejaVu Sans"]),
    "hebrew": (["he"], ["Noto Sans Hebrew", "Noto Serif Hebrew", "Liberation Serif", "DejaVu Sans"]),
    "devanagari": (["hi", "mr", "ne"], ["Noto Sans Devanagari", "Noto Serif Devanagari", "Lohit Devanagari"]),
    "thai": (["th"], ["Noto Sans Thai", "Noto Serif Thai", "Noto Looped Thai", "Garuda", "Norasi"]),
    "chinese": (["zh_CN", "zh_TW"], ["Noto Sans CJK SC", "Noto Serif CJK SC"]),
    "japanese": (["ja"], ["Noto Sans CJK JP", "Noto Serif CJK JP"]),
    "korean": (["ko"], ["Noto Sans CJK KR", "Noto Serif CJK KR", "NanumGothic", "NanumMyeongjo"]),
}


def catalogue(path: Path) -> Iterator[tuple[bytes, bytes]]:
    """The originals and translations in a little-endian gettext file."""
    data = path.read_bytes()
    count, *tables = struct.unpack_from("<3I", data, 8)
    for index in range(count):
        spans = (struct.unpack_from("<2I", data, table + 8 * index) for table in tables)
        original, translation = (data[at : at + length].split(b"\0")[0] for length, at in spans)
        yield original.split(b"\x04")[-1], translation


@cache
def messages(material: Path, language: str, held_out: bool) -> tuple[list[str], list[str]]:
    """A language's short phrases and its sentences. One message in five is held out, in every language."""
    folder = material / "debian/usr/share/locale" / ("de" if language == "en" else language)
    found: dict[str, int] = {}
    for path in sorted(folder.glob("LC_MESSAGES/*.mo")):
        for original, translation in catalogue(path):
            if translation != original and (zlib.crc32(original) % 5 == 0) == held_out:
                text = (original if language == "en" else translation).decode(errors="replace")
                text = " ".join(re.sub(r"\([_&]\w\)|[_&\u200b\u200e\u200f\u202a-\u202e]", "", text).split())
                if text and len(original) > 2 and not re.search(r"""[%<>{}\\$"\ufffd]|^\w+/""", text):
                    found[text] = len(original)
    return [text for text in found if found[text] <= 18], [text for text in found if 30 < found[text] < 400]


class Prose:
    """Random text in one language, which is safe to put in HTML."""

    def __init__(self, material: Path, rng: Random, script: str = "", held_out: bool = False) -> None:
        languages, fonts = SCRIPTS[script] if script else (["en"], SANS)
        self.rng, self.font = rng, rng.choice(fonts)
        self.direction = "rtl" if script in ("arabic", "hebrew") else "ltr"
        self.space = "" if script in ("chinese", "japanese") else " "
        self.stop = {"chinese": "。", "japanese": "。", "devanagari": "।", "thai": ""}.get(script, ".")
        self.phrases, self.sentences = messages(material, rng.choice(languages), held_out)

    def phrase(self) -> str:
        return self.rng.choice(self.phrases).rstrip(":.… ")

    def word(self) -> str:
        return max(self.phrase().split() or ["A"], key=len)[:12]

    def sentence(self) -> str:
        return self.rng.choice(self.sentences).rstrip(".。।:") + self.stop

    def paragraph(self, most: int = 7) -> str:
        return self.space.join(self.sentence() for _ in range(self.rng.randint(1, most)))

    def figure(self) -> str:
        """A number, a date, a price or a code."""
        n = self.rng.randint
        return self.rng.choice(
            [
                f"{n(0, 9)}",
                f"{n(0, 999)}",
                f"{n(0, 100)}%",
                f"${n(100, 999999) / 100:,.2f}",
                f"{n(-999, 999) / 10:+}",
                f"{n(1980, 2030)}-{n(1, 12):02}-{n(1, 28):02}",
                f"{n(1, 12)}/{n(1, 28)}/{n(0, 99):02}",
                f"{n(0, 23)}:{n(0, 59):02}",
                f"#{n(100, 99999)}",
                f"{n(1, 999)} {self.rng.choice(['MB', 'kg', 'ms', 'km'])}",
                f"({n(200, 999)}) {n(100, 999)}-{n(0, 9999):04}",
            ]
        )
