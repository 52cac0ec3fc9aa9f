"""Reading the code fences of the README and the manual."""

import re
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]

_FENCE = re.compile(r"^[ \t]*(`{3,}|~{3,})([^`\n]*)\n(.*?)^[ \t]*\1[ \t]*$", re.M | re.S)


class Fence(NamedTuple):
    kind: str
    title: str | None
    text: str


def fences(page):
    """A header that is more than a kind and a title is all kind, and so matches none."""
    found = []
    for _, header, text in _FENCE.findall(page.read_text("utf-8")):
        titled = re.fullmatch(r'(\w+) title="(.+)"', header)
        kind, title = titled.groups() if titled else (header, None)
        found.append(Fence(kind, title, dedent(text)))
    return found


def python_in(page, title=None):
    """The page's blocks for the file `title`, or those that name no file, as one program."""
    return "\n\n".join(f.text for f in fences(page) if (f.kind, f.title) == ("python", title))
